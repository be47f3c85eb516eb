//! A scenario's values as a mind takes them.

use mindfield_embodied::{Atom, Facts};
use mindfield_grammar::Diagnostic;

use super::node::{Item, Node};

impl Node {
    /// The value as a slot's. Text is a symbol unless it holds a space; `false` is `nil`.
    pub(crate) fn atom(&self) -> Result<Atom, Diagnostic> {
        Ok(match &self.item {
            Item::Flag(flag) => Atom::from(if *flag { "t" } else { "nil" }),
            Item::Integer(number) => Atom::Integer(*number),
            Item::Number(number) => Atom::Number(*number as f32),
            Item::Text(text) => Atom::from(text.as_str()),
            Item::List(_) | Item::Table(_) => return Err(self.expected("a name, a number, `true` or `false`")),
        })
    }

    /// The table as slots and values.
    pub fn facts(&self) -> Result<Facts, Diagnostic> {
        let entries = self.named_entries()?.iter().map(|(slot, value)| Ok((slot.to_lowercase(), value.atom()?)));
        entries.collect::<Result<_, _>>().map(Facts)
    }
}
