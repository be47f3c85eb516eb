//! How text breaks into words, and where each one lies.

/// The measures of type at one size, in pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Font {
    pub advance: f64,
    pub height: f64,
    pub line_height: f64,
}

impl Font {
    /// The size of a button's label, and of text that gives none.
    pub const USUAL_SIZE: f64 = 12.0;

    pub fn sized(size: f64) -> Self {
        let [advance, height] = [7.0, 10.0].map(|usual| (size * usual / Self::USUAL_SIZE).round_ties_even());
        // Lisp rounds a quotient by its remainder, in single floats, which decides the heights that end in a half.
        let whole = (height as f32 / 0.8).trunc();
        let over = height as f32 - whole * 0.8;
        let rounded = whole + f32::from(over > 0.4 || over == 0.4 && whole % 2.0 == 1.0);
        Self { advance, height, line_height: f64::from(rounded).max(height + 1.0) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Mark,
    Space,
}

/// The runs of letters and digits, or of other marks, in one line, each with the column that it starts in.
///
/// As in ACT-R, a gap of several spaces also widens the gaps after it, until a word of several characters comes.
pub(super) fn words<'a>(line: &'a str, letters: &[char]) -> Vec<(usize, &'a str)> {
    let class = |character: char| match character {
        _ if character.is_alphanumeric() || letters.contains(&character) => Class::Letter,
        _ if character == ' ' || character.is_control() => Class::Space,
        _ => Class::Mark,
    };
    let (mut words, mut rest) = (Vec::new(), line);
    let (mut column, mut slack) = (0, 0);
    while let Some(first) = rest.chars().next() {
        let opens_line = rest.len() == line.len();
        let (run, after) = rest.split_at(rest.find(|next| class(next) != class(first)).unwrap_or(rest.len()));
        let length = run.chars().count();
        if class(first) == Class::Space {
            column += slack + length;
            slack += length - usize::from(!opens_line);
        } else {
            words.push((column, run));
            column += length;
            slack = if length > 1 { 0 } else { slack };
        }
        rest = after;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_breaks_between_letters_and_marks() {
        assert_eq!(words("don't go!! ", &[]), [(0, "don"), (3, "'"), (4, "t"), (6, "go"), (8, "!!")]);
        assert_eq!(words("don't", &['\'']), [(0, "don't")]);
    }

    #[test]
    fn a_wide_gap_carries_over_single_letters() {
        assert_eq!(words("A  B  C dog x", &[]), [(0, "A"), (3, "B"), (7, "C"), (11, "dog"), (15, "x")]);
    }
}
