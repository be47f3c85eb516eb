//! Templates: text in which each pair of braces is one random choice.
//!
//! `{a|b|}` is one of its alternatives, which may hold choices of their own. `{1..9}` is a whole number, and
//! `{0.1..0.9}` a decimal. `$name` is the template of that name in the vocabulary.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A seeded source of choices.
pub struct Dice {
    random: Pcg64Mcg,
    /// Named templates. A later one hides an earlier one of the same name.
    pub vocabulary: Vec<(&'static str, String)>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { random: Pcg64Mcg::seed_from_u64(seed), vocabulary: Vec::new() }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.random.random_range(least..=most)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        items.choose(&mut self.random).expect("no table is empty")
    }

    /// A template with its choices made.
    pub fn fill(&mut self, template: &str) -> String {
        let Some(at) = template.find(['{', '$']) else { return template.to_owned() };
        let (before, rest) = (&template[..at], &template[at + 1..]);
        let (chosen, after) = if template[at..].starts_with('$') { self.look_up(rest) } else { self.choose(rest) };
        format!("{before}{}{}", self.fill(&chosen), self.fill(after))
    }

    fn look_up<'a>(&self, text: &'a str) -> (String, &'a str) {
        let (name, after) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let entry = self.vocabulary.iter().rfind(|entry| entry.0 == name);
        (entry.unwrap_or_else(|| panic!("`${name}` is not in the vocabulary")).1.clone(), after)
    }

    /// Makes the choice that `text` is inside of, and gives what follows its closing brace too.
    fn choose<'a>(&mut self, text: &'a str) -> (String, &'a str) {
        let (mut alternatives, mut depth, mut start) = (Vec::new(), 0, 0);
        for (at, c) in text.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth > 0 => depth -= 1,
                '|' | '}' if depth == 0 => {
                    alternatives.push(&text[start..at]);
                    start = at + 1;
                    if c == '}' {
                        break;
                    }
                }
                _ => {}
            }
        }
        let chosen = *self.pick(&alternatives);
        (self.number(chosen).unwrap_or_else(|| chosen.to_owned()), &text[start..])
    }

    fn number(&mut self, range: &str) -> Option<String> {
        let (least, most) = range.split_once("..")?;
        if let (Ok(least), Ok(most)) = (least.parse::<i64>(), most.parse()) {
            return Some(self.random.random_range(least..=most).to_string());
        }
        Some(format!("{:.3}", self.random.random_range(least.parse::<f64>().ok()?..=most.parse().ok()?)))
    }
}
