//! What a run comes to: a form's value, or a trial's metrics, as named and typed cells.

use std::fmt;

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Session, Value};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The most cells in one row.
pub(crate) const MAX_RESULTS: usize = 10_000;
const MAX_DEPTH: usize = 16;
/// The name of a result that has none of its own.
pub(crate) const UNNAMED: &str = "value";

/// One value in a table. It serialises to the plain JSON value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    /// Lisp's `nil`, or a metric without a value.
    #[default]
    Nil,
    /// Lisp's `t`, or `nil` where that is known to mean no.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// Any other finite number.
    Number(f64),
    /// A string, or a name in lower case.
    Text(String),
}

/// A run's results by name.
pub type Results = IndexMap<String, Cell>;

impl Cell {
    /// The cell of a Lisp value that is taken whole.
    pub fn of(session: &Session, value: Value) -> Self {
        match value {
            Value::Nil => Self::Nil,
            _ if value == Value::T => Self::Flag(true),
            Value::Int(number) => Self::Integer(number),
            // A single float means the short decimal that it prints as, and not that of its exact double.
            Value::Float(number) => Self::real(number.get().to_string().parse().unwrap_or(f64::NAN)),
            Value::Symbol(name) => Self::Text(session.symbols.lower(name)),
            other => session.real(other).map_or_else(|| Self::Text(session.princ(other)), Self::real),
        }
    }

    fn real(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Text(number.to_string()) }
    }

    /// The number that a text spells, or else the text.
    pub fn parse(text: &str) -> Self {
        let other = || number(text).map_or_else(|| Self::Text(text.to_owned()), Self::Number);
        text.parse().map_or_else(|_| other(), Self::Integer)
    }

    /// Its number. A string that spells one counts, as `format` may have made it.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Number(number) => Some(*number),
            Self::Text(text) => number(text),
            Self::Nil | Self::Flag(_) => None,
        }
    }

    /// Whether it is `t` or `nil`.
    pub fn is_yes_or_no(&self) -> bool {
        matches!(self, Self::Nil | Self::Flag(_))
    }
}

/// A number in its shortest form, `t`, and nothing for `nil`.
impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil | Self::Flag(false) => Ok(()),
            Self::Flag(true) => out.write_str("t"),
            Self::Integer(number) => number.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// The finite number that a text spells, if it does.
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The list that a result is an item of, such as `latency` for `latency_3`, or else its own name.
pub fn stem(mut name: &str) -> &str {
    while let Some((stem, _)) = name.rsplit_once('_').filter(|(_, index)| index.parse::<usize>().is_ok()) {
        name = stem;
    }
    name
}

/// Names the parts of a value: a property list's by their keys, and a list's by their places.
pub(crate) fn results_of(session: &Session, value: Value) -> Result<Results> {
    let mut results = Results::new();
    gather(session, value, None, 0, &mut results)?;
    Ok(results)
}

fn gather(session: &Session, value: Value, name: Option<&str>, depth: usize, results: &mut Results) -> Result {
    if depth > MAX_DEPTH || results.len() >= MAX_RESULTS {
        let message = format!("the result has over {MAX_RESULTS} parts, or lists over {MAX_DEPTH} deep");
        return Err(Diagnostic::error("sweep::result", message).with_help("sum it up in the form"));
    }
    let Some(items) = items(session, value) else {
        // A property list's first value for a key is the one that counts.
        results.entry(name.unwrap_or(UNNAMED).to_owned()).or_insert_with(|| Cell::of(session, value));
        return Ok(());
    };
    let pairs = items.chunks(2).map(|pair| Some((pair[0].symbol()?, *pair.get(1)?)));
    let is_key = |(key, value): &(mindfield_runtime::Symbol, Value)| {
        key.is_keyword() || Value::from(*key) != Value::T && session.real(*value).is_some()
    };
    match pairs.map(|pair| pair.filter(is_key)).collect::<Option<Vec<_>>>() {
        Some(pairs) => pairs.into_iter().try_for_each(|(key, value)| {
            let key = session.symbols.lower(key).trim_start_matches(':').to_owned();
            let name = name.map_or_else(|| key.clone(), |name| format!("{name}_{key}"));
            gather(session, value, Some(&name), depth + 1, results)
        }),
        None => items.iter().zip(1..).try_for_each(|(&item, place)| {
            gather(session, item, Some(&format!("{}_{place}", name.unwrap_or(UNNAMED))), depth + 1, results)
        }),
    }
}

/// The items of a list or a vector, up to just past the limit. The tail of a dotted list is its last item.
fn items(session: &Session, mut value: Value) -> Option<Vec<Value>> {
    if !matches!(value, Value::Cons(_)) {
        return session.lisp.vector_items(value).filter(|items| !items.is_empty()).map(<[Value]>::to_vec);
    }
    let mut items = Vec::new();
    while let Some((first, rest)) = session.lisp.uncons(value).filter(|_| items.len() <= 2 * MAX_RESULTS) {
        items.push(first);
        value = rest;
    }
    items.extend(value.filled());
    Some(items)
}
