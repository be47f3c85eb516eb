//! The names in a scenario that stand for something in its rule files.

use mindfield_grammar::{Source, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Heading, Index, Name, Role, Use};

/// The keys whose tables are chunks.
const CHUNKS: [&str; 4] = ["goal", "memories", "message", "slots"];
/// The sections whose entries make the outline.
const OUTLINED: [&str; 4] = ["agents", "metrics", "orders", "conditions"];

pub(super) fn index(source: &Source) -> Index {
    let (mut index, (root, _)) = (Index::default(), DeTable::parse_recoverable(source.text()));
    for (key, value) in root.get_ref() {
        walk(&mut index, source.text(), &mut vec![key.get_ref()], value);
        let entries = value.get_ref().as_table().filter(|_| OUTLINED.contains(&&**key.get_ref()));
        index.headings.extend(entries.into_iter().flatten().map(|(name, _)| {
            let (span, detail) = (name.span().into(), key.get_ref().to_string());
            Heading {
                name: name.get_ref().to_string(),
                role: Role::Model,
                detail,
                whole: span,
                span,
                parts: Vec::new(),
            }
        }));
    }
    index.names.sort_by_key(|name| name.span.start);
    index
}

/// `keys` lead to the value.
fn walk<'a>(index: &mut Index, text: &str, keys: &mut Vec<&'a str>, value: &'a Spanned<DeValue>) {
    let from_end = |back: usize| keys.len().checked_sub(back).map_or("", |at| keys[at]);
    let (key, parent) = (from_end(1), from_end(2));
    match value.get_ref() {
        DeValue::Array(items) => items.iter().for_each(|item| walk(index, text, keys, item)),
        DeValue::Table(entries) => {
            for (name, value) in entries {
                let role = match name.get_ref().as_ref() {
                    "isa" | "choose" | "cycle" | "each" | "remove" => None,
                    _ if key == "parameters" => Some(Role::Parameter),
                    _ => Some(Role::Slot).filter(|_| CHUNKS.contains(&key) && !is_measure(keys)),
                };
                role.into_iter().for_each(|role| note(index, text, name.span(), name.get_ref(), role, None));
                // A draw gives the value of the key that it stands under.
                let is_draw = ["choose", "cycle", "each"].contains(&&**name.get_ref());
                keys.extend((!is_draw).then_some(&**name.get_ref()));
                walk(index, text, keys, value);
                keys.truncate(keys.len() - usize::from(!is_draw));
            }
        }
        DeValue::String(word) if [".lisp", ".toml"].iter().any(|it| word.to_lowercase().ends_with(it)) => {
            index.links.push(word.to_string());
        }
        DeValue::String(word) => {
            let role = match (parent, key) {
                (_, "isa") => Role::Type,
                _ if CHUNKS.contains(&parent) && !is_measure(&keys[..keys.len() - 1]) => Role::Value,
                ("without", _) | (_, "firings" | "utility") => Role::Production,
                (_, "goal") => Role::Slot,
                (_, "is") => Role::Value,
                _ if keys.contains(&"draw") => Role::Quoted,
                _ => return,
            };
            note(index, text, value.span(), word, role, Some(key).filter(|_| CHUNKS.contains(&parent)));
        }
        _ => {}
    }
}

/// Whether some keys end in the name of a metric, which may be `goal` too.
fn is_measure(keys: &[&str]) -> bool {
    matches!(keys, [.., "metrics", _])
}

/// Notes a word at the place of its key or string, inside any quotes.
fn note(index: &mut Index, text: &str, span: std::ops::Range<usize>, word: &str, role: Role, slot: Option<&str>) {
    let Some(at) = text.get(span.clone()).and_then(|written| written.find(word)) else { return };
    let colon = if role == Role::Parameter && !word.starts_with(':') { ":" } else { "" };
    index.names.push(Name {
        span: Span::from(span.start + at..span.start + at + word.len()),
        text: format!("{colon}{}", word.to_lowercase()),
        role,
        usage: if slot.is_some() { Use::Given } else { Use::Mention },
        production: None,
        statement: None,
        slot: slot.map(str::to_owned),
    });
}
