//! Putting a production together from fragments.
//!
//! Every model's goal has the slots `step`, `a` and `b` (chunks), `n` (a number), `key` (a slot's name) and
//! perhaps `tag`. A fragment may use `=a`, `=b`, `=n` and `=key` freely: the tests that bind them are added.

use std::fmt::Write;

const REGISTERS: [&str; 4] = ["a", "b", "n", "key"];

/// An opening word such as `=goal>` or `!eval!`, and the words after it.
type Statement = (String, Vec<String>);

/// A production in the making.
#[derive(Clone, Default)]
pub struct Draft {
    sides: [Vec<Statement>; 2],
}

fn statements(text: &str) -> Vec<Statement> {
    let mut all: Vec<Statement> = Vec::new();
    for word in text.split_whitespace() {
        let opens = word.len() > 3 && (word.ends_with('>') || word.starts_with('!'));
        match all.last_mut() {
            Some((_, words)) if !opens => words.push(word.to_owned()),
            _ => all.push((word.to_owned(), Vec::new())),
        }
    }
    all
}

/// Whether a production cannot have both statements on one side.
fn clash((a, a_words): &Statement, (b, b_words): &Statement) -> bool {
    let binds = |opening: &str| opening.ends_with("bind!");
    a == b && a != "=goal>" && !a.starts_with('!') || binds(a) && binds(b) && a_words[0] == b_words[0]
}

impl Draft {
    /// Adds `CONDITIONS ==> ACTIONS`, unless it clashes with what is there. A goal slot keeps its first new value.
    pub fn add(&mut self, fragment: &str) {
        let (conditions, actions) = fragment.split_once("==>").unwrap_or((fragment, ""));
        let new = [statements(conditions), statements(actions)];
        if new.iter().flatten().any(|it| it.0.ends_with("bind!") && self.mentions(&it.1[0]))
            || new.iter().zip(&self.sides).any(|(new, old)| new.iter().any(|a| old.iter().any(|b| clash(a, b))))
        {
            return;
        }
        for (at, (side, new)) in self.sides.iter_mut().zip(new).enumerate() {
            for (opening, words) in new {
                match side.iter_mut().find(|old| old.0 == opening && opening == "=goal>") {
                    Some((_, old)) if at == 0 => old.extend(words),
                    Some((_, old)) => {
                        let fresh = words.chunks(2).filter(|pair| old.chunks(2).all(|it| it[0] != pair[0]));
                        old.extend(fresh.flatten().cloned().collect::<Vec<_>>());
                    }
                    None => side.push((opening, words)),
                }
            }
        }
    }

    fn mentions(&self, variable: &str) -> bool {
        let mut words = self.sides.iter().flatten().flat_map(|(_, words)| words);
        words.any(|word| word.trim_matches(['(', ')', '\'']) == variable)
    }

    /// The production, with a statement on each line. `sign` is how it changes the goal: `=`, `*`, `+` or `@`.
    pub fn text(mut self, name: &str, sign: &str) -> String {
        if matches!(sign, "+" | "@") {
            self.add("==> =goal> a =a b =b n =n key =key");
        }
        for register in REGISTERS {
            if self.mentions(&format!("={register}")) {
                self.add(&format!("=goal> {register} ={register}"));
            }
        }
        let mut text = format!("  (p {name}\n");
        for (side, closing) in self.sides.iter().zip(["   ==>", "  )"]) {
            for (opening, words) in side {
                let is_change = closing.ends_with(')') && opening == "=goal>";
                let opening = if is_change { format!("{sign}goal>") } else { opening.clone() };
                let _ = writeln!(text, "{}", format!("     {opening} {}", words.join(" ")).trim_end());
            }
            let _ = writeln!(text, "{closing}");
        }
        text
    }
}
