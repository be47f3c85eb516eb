//! Whether two runs of one model printed the same thing.
//!
//! Letter case, spacing, blank lines and `#| |#` warnings do not count. Decimals may differ by 0.001, and so may
//! the number that ends a generated name.

/// The first line at which `got` departs from `wanted`, in words. `model` is the model's text: a name that is
/// written there was not generated.
pub fn first_difference(wanted: &str, got: &str, model: &str) -> Option<String> {
    let (wanted, got, model) = (comparable(wanted), comparable(got), model.to_uppercase());
    let written: std::collections::HashSet<_> = words(&model).collect();
    let (mut wanted_lines, mut got_lines) = (lines(&wanted), lines(&got));
    for number in 1.. {
        let (wanted, got) = match (wanted_lines.next(), got_lines.next()) {
            (None, None) => break,
            (wanted, got) => (wanted.unwrap_or(vec!["<end>"]), got.unwrap_or(vec!["<end>"])),
        };
        let agree = |(a, b): (&&str, &&str)| {
            a == b
                || close(a, b)
                || !written.contains(a) && !written.contains(b) && stem(a).is_some_and(|it| stem(b) == Some(it))
        };
        if wanted.len() != got.len() || !wanted.iter().zip(&got).all(agree) {
            return Some(format!("line {number}: wanted `{}`, got `{}`", wanted.join(" "), got.join(" ")));
        }
    }
    None
}

fn comparable(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("#|").and_then(|(a, b)| Some((a, b.split_once("|#")?.1))) {
        kept += before;
        rest = after;
    }
    (kept + rest).to_uppercase()
}

fn lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().map(|line| words(line).collect::<Vec<_>>()).filter(|line| !line.is_empty())
}

/// Words and single brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    const BRACKETS: [char; 4] = ['(', ')', '[', ']'];
    let pieces = text.split(|c: char| c.is_whitespace() || c == ',').flat_map(|word| word.split_inclusive(BRACKETS));
    let split = pieces.map(|piece| piece.split_at(piece.len() - usize::from(piece.ends_with(BRACKETS))));
    split.flat_map(<[&str; 2]>::from).filter(|word| !word.is_empty())
}

fn close(a: &str, b: &str) -> bool {
    let decimal = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains(['.', 'E']));
    decimal(a).zip(decimal(b)).is_some_and(|(a, b)| (a - b).abs() <= 0.001_01)
}

/// A numbered name without its number.
fn stem(word: &str) -> Option<&str> {
    let numbered = word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.ends_with(|c: char| c.is_ascii_digit());
    numbered.then(|| word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_generated_numbers_may_differ_and_content_may_not() {
        assert_eq!(first_difference("#|warning|#\n(A 0.500 CHUNK0-1)", "( a  0.5008 chunk12 )\n\n", ""), None);
        for (wanted, got) in [("A 0.5", "A 0.502"), ("1", "2"), ("FACT1", "FACT2"), ("A\nB", "A")] {
            assert!(first_difference(wanted, got, "(fact1)").is_some(), "{wanted} is not {got}");
        }
    }
}
