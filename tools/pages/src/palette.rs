//! Which colour goes to what.

/// How many colours `style/theme.css` defines, each with a class `cN`.
const COLOURS: usize = 8;

/// A colour by its number. Past the theme's own, each is a golden angle round the hues from the one before.
#[derive(Clone, Copy)]
pub(crate) struct Colour(pub usize);

impl Colour {
    pub fn class(self) -> String {
        format!("c{}", self.0)
    }

    /// What its element's `style` must say, if the theme does not know its class.
    pub fn style(self) -> Option<String> {
        (self.0 >= COLOURS).then(|| format!("--c:oklch(var(--extra-lightness) 0.13 {})", self.0 as f64 * 137.5))
    }
}

/// Words in a side's name that ask for a colour, the plainest first.
const ASKED_FOR: [(&str, usize); 8] = [
    ("blue", 4),
    ("red", 6),
    ("green", 5),
    ("yellow", 2),
    ("attackers", 4),
    ("defenders", 6),
    ("opfor", 6),
    ("civilians", 2),
];
/// Sides start at the other end from curves and conditions, so that one page seldom gives a colour two meanings.
const FOR_SIDES: [usize; COLOURS] = [4, 6, 2, 5, 7, 3, 1, 0];

/// A colour for each side, so that the side called `red` is never drawn in blue.
pub(crate) fn side_colours(names: &[impl AsRef<str>]) -> Vec<usize> {
    let mut colours = vec![None; names.len()];
    for (word, colour) in ASKED_FOR {
        let says =
            |name: &str| name.split(|letter: char| !letter.is_alphabetic()).any(|part| part.eq_ignore_ascii_case(word));
        let side = names.iter().position(|name| says(name.as_ref())).filter(|_| !colours.contains(&Some(colour)));
        side.inspect(|side| _ = colours[*side].get_or_insert(colour));
    }
    let mut free =
        FOR_SIDES.into_iter().filter(|colour| !colours.contains(&Some(*colour))).chain(FOR_SIDES.into_iter().cycle());
    colours.iter().filter_map(|colour| colour.or_else(|| free.next())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sides_named_for_a_colour_get_it_and_none_is_shared() {
        assert_eq!(side_colours(&["Red team", "hired", "blue"]), [6, 2, 4]);
        assert_eq!(side_colours(&["attackers", "blue"]), [6, 4]);
        assert_eq!(side_colours(&["a"; 20]).len(), 20);
    }
}
