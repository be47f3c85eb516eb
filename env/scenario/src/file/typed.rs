//! Reading a [`Node`] into any type that serde can deserialise, with errors that keep their line.

use mindfield_grammar::Diagnostic;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};

use super::node::{Item, Node};

impl Node {
    /// The value as a `T`. Mark `T` with `#[serde(deny_unknown_fields)]`, and a stray key is an error that
    /// offers the nearest known one.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        T::deserialize(Reader(self)).map_err(|fault| fault.place(self))
    }

    /// A copy of `base` with this table's keys laid over it.
    pub fn parse_over<T: serde::Serialize + DeserializeOwned>(&self, base: &T) -> Result<T, Diagnostic> {
        self.table()?;
        let base = serde_json::to_value(base).map_err(|fault| self.fault(fault.to_string(), "give every key"))?;
        let mut merged = self.like(base);
        merged.fill(self);
        merged.parse()
    }

    fn fill(&mut self, changes: &Self) {
        match (&mut self.item, &changes.item) {
            (Item::Table(own), Item::Table(changes)) => {
                for (key, change) in changes {
                    own.entry(key.clone()).and_modify(|value| value.fill(change)).or_insert_with(|| change.clone());
                }
            }
            _ => *self = changes.clone(),
        }
    }

    fn like(&self, value: serde_json::Value) -> Self {
        use serde_json::Value;
        self.with(match value {
            Value::Null => Item::Flag(false),
            Value::Bool(flag) => Item::Flag(flag),
            Value::Number(n) => n.as_i64().map_or_else(|| Item::Number(n.as_f64().unwrap_or_default()), Item::Integer),
            Value::String(text) => Item::Text(text),
            Value::Array(items) => Item::List(items.into_iter().map(|item| self.like(item)).collect()),
            Value::Object(entries) => {
                let given = entries.into_iter().filter(|(_, value)| !value.is_null());
                Item::Table(given.map(|(key, value)| (key, self.like(value))).collect())
            }
        })
    }
}

/// Serde raises an error without a place; the innermost node that it passes gives it one.
#[derive(Debug)]
enum Fault {
    Placed(Diagnostic),
    Message(String),
    UnknownKey(String, &'static [&'static str]),
    UnknownChoice(String, &'static [&'static str]),
}

impl Fault {
    fn place(self, node: &Node) -> Diagnostic {
        match self {
            Self::Placed(fault) => fault,
            Self::Message(message) => node.fault(message, "see docs/world/scenarios.md for what belongs here"),
            Self::UnknownKey(key, known) => node.get(&key).unwrap_or(node).key().unknown("key", &key, known),
            Self::UnknownChoice(name, known) => node.unknown("choice", &name, known),
        }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Placed(fault) => fault.fmt(f),
            Self::Message(text) | Self::UnknownKey(text, _) | Self::UnknownChoice(text, _) => text.fmt(f),
        }
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Message(message.to_string())
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::UnknownKey(field.to_owned(), expected)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::UnknownChoice(variant.to_owned(), expected)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Node);

impl<'de> IntoDeserializer<'de, Fault> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn entry<'a>((key, value): (&'a String, &'a Node)) -> (&'a str, Reader<'a>) {
    (key, Reader(value))
}

impl<'de> Reader<'de> {
    /// Reads a value that `fits`. Serde would tell of one that does not by the name of a Rust type.
    fn checked<V: Visitor<'de>>(self, fits: bool, wanted: &str, visitor: V) -> Result<V::Value, Fault> {
        if fits {
            de::Deserializer::deserialize_any(self, visitor)
        } else {
            Err(Fault::Placed(self.0.expected(wanted)))
        }
    }
}

impl<'de> de::Deserializer<'de> for Reader<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &self.0.item {
            Item::Flag(flag) => visitor.visit_bool(*flag),
            Item::Integer(number) => visitor.visit_i64(*number),
            Item::Number(number) => visitor.visit_f64(*number),
            Item::Text(text) => visitor.visit_borrowed_str(text),
            Item::List(items) => SeqDeserializer::new(items.iter().map(Reader)).deserialize_any(visitor),
            Item::Table(entries) => MapDeserializer::new(entries.iter().map(entry)).deserialize_any(visitor),
        }
        .map_err(|fault: Fault| Fault::Placed(fault.place(self.0)))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bool(self.0.flag().map_err(Fault::Placed)?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let count = self.0.count().and_then(|count| count.try_into().ok());
        visitor.visit_u32(count.ok_or_else(|| Fault::Placed(self.0.expected("a whole number from 0 to four billion")))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(self.0.number().map_err(Fault::Placed)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_str(self.0.text().map_err(Fault::Placed)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Fault> {
        let fits = matches!(&self.0.item, Item::List(items) if items.len() == length);
        self.checked(fits, &format!("a list of {length}"), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: &[&str], visitor: V) -> Result<V::Value, Fault> {
        let is_in_order = matches!(&self.0.item, Item::List(items) if items.len() <= keys.len());
        self.checked(is_in_order || self.0.table().is_ok(), "a table", visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match &self.0.item {
            Item::Text(text) => visitor.visit_enum(text.as_str().into_deserializer()),
            Item::Table(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries.iter().map(entry))))
            }
            _ => Err(Fault::Placed(self.0.expected("the name of a choice"))),
        }
        .map_err(|fault: Fault| Fault::Placed(fault.place(self.0)))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u64 u128 f64 char str bytes byte_buf unit unit_struct seq tuple_struct map
        identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use mindfield_grammar::Source;

    use super::*;

    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Settings {
        window: f64,
        depth: Option<u8>,
    }

    fn read(text: &str) -> Result<Settings, String> {
        let node = Node::read(&Source::new("s.toml", text)).expect("the text is TOML");
        node.parse_over(&Settings { window: 5.0, depth: None }).map_err(|fault| fault.one_line())
    }

    #[test]
    fn typed_sections_keep_defaults_and_point_at_faults() {
        assert_eq!(read("depth = 2"), Ok(Settings { window: 5.0, depth: Some(2) }));
        assert_eq!(read("\nwindw = 2"), Err("s.toml:2:1: there is no key `windw` (did you mean `window`?)".into()));
        assert!(read("depth = -1").is_err_and(|fault| fault.starts_with("s.toml:1:9: invalid value")));
    }
}
