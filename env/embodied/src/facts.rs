//! Slots and values that belong to no session: a goal in a scenario file, or a message between two minds.

use mindfield_runtime::{Symbol, Symbols, Value};
use serde::{Deserialize, Serialize};

/// The symbol that a rule file reads `name` as.
pub fn symbol_of(name: &str) -> Symbol {
    Symbol::of(&name.to_uppercase())
}

/// One slot's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Atom {
    /// An empty slot.
    Nil,
    /// A symbol, in any letter case.
    Name(String),
    /// A string.
    Text(String),
    /// A whole number.
    Integer(i64),
    /// A number with a fraction.
    Number(f32),
}

impl Atom {
    /// A session's value, if it is of a kind that can leave the session.
    pub fn of(value: Value, symbols: &Symbols) -> Option<Self> {
        Some(match value {
            Value::Nil => Self::Nil,
            Value::Symbol(symbol) => Self::Name(symbols.lower(symbol)),
            Value::Text(text) => Self::Text(symbols.str(text).to_owned()),
            Value::Int(number) => Self::Integer(number),
            other => Self::Number(other.float()?),
        })
    }

    /// A word that was typed, which is a number if it spells one.
    pub fn read(word: &str) -> Self {
        let number = || word.parse().ok().filter(|number: &f32| number.is_finite()).map(Self::Number);
        word.parse().ok().map(Self::Integer).or_else(number).unwrap_or_else(|| word.into())
    }

    /// The value in the session that `symbols` belongs to.
    pub fn value(&self, symbols: &mut Symbols) -> Value {
        match self {
            Self::Nil => Value::Nil,
            Self::Name(name) => symbols.read(name).into(),
            Self::Text(text) => symbols.text(text).into(),
            Self::Integer(number) => (*number).into(),
            Self::Number(number) => (*number).into(),
        }
    }
}

impl std::fmt::Display for Atom {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Name(name) => f.write_str(name),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Number(number) => write!(f, "{number:?}"),
        }
    }
}

impl From<&str> for Atom {
    /// Text is a symbol unless it holds a space.
    fn from(text: &str) -> Self {
        match text {
            _ if text.eq_ignore_ascii_case("nil") => Self::Nil,
            _ if text.is_empty() || text.contains(char::is_whitespace) => Self::Text(text.to_owned()),
            _ => Self::Name(text.to_owned()),
        }
    }
}

impl From<f32> for Atom {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<i64> for Atom {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

/// Named values in order: a chunk's slots (`isa` among them), or parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts(pub Vec<(String, Atom)>);

impl Facts {
    /// The same with one more value, which replaces any of that name.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Atom>) -> Self {
        self.0.retain(|(own, _)| own != name);
        self.0.push((name.to_owned(), value.into()));
        self
    }

    /// The values that are names, as rule files read them.
    pub fn words(&self) -> impl Iterator<Item = Symbol> {
        self.0.iter().filter_map(|(_, value)| if let Atom::Name(name) = value { Some(symbol_of(name)) } else { None })
    }

    /// The value of that name.
    pub fn get(&self, name: &str) -> Option<&Atom> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

impl std::fmt::Display for Facts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|(name, value)| format!("{name} {value}")).collect();
        f.write_str(&pairs.join(" "))
    }
}
