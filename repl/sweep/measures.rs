//! What a run comes to: a form's value as named cells of a table.

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Session, Value};

use crate::output::Outcome;

/// The most cells in one row.
pub const MOST_MEASURES: usize = 10_000;
const MOST_DEPTH: usize = 16;
/// The name of a result that has none of its own.
const UNNAMED: &str = "value";

/// A run's results by name, each as a CSV cell spells it. An empty one has no value.
pub type Measures = IndexMap<String, String>;

/// The number in a cell, if it holds one.
pub fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The numbers in a column. One that holds only `t` and `nil` counts as ones and zeros.
pub fn numbers<'a>(cells: impl Iterator<Item = &'a str> + Clone, yes_or_no: bool) -> Vec<f64> {
    if yes_or_no { cells.map(|cell| f64::from(cell == "t")).collect() } else { cells.filter_map(number).collect() }
}

/// Whether a column holds some `t` and otherwise only `nil`.
pub fn is_yes_or_no<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let mut filled = cells.filter(|cell| !cell.is_empty()).peekable();
    filled.peek().is_some() && filled.all(|cell| cell == "t")
}

/// The list that a measure is an item of, such as `latency` for `latency_3`, or else its own name.
pub fn stem(mut name: &str) -> &str {
    while let Some((stem, _)) = name.rsplit_once('_').filter(|(_, index)| index.parse::<usize>().is_ok()) {
        name = stem;
    }
    name
}

/// Names the parts of a value: a property list's by their keys, and a list's by their places.
pub fn of(session: &Session, value: Value) -> Outcome<Measures> {
    let mut measures = Measures::new();
    gather(session, value, None, 0, &mut measures)?;
    Ok(measures)
}

fn gather(session: &Session, value: Value, name: Option<&str>, depth: usize, measures: &mut Measures) -> Outcome {
    if depth > MOST_DEPTH || measures.len() >= MOST_MEASURES {
        let message = format!("the result has over {MOST_MEASURES} parts, or lists over {MOST_DEPTH} deep");
        return Err(Diagnostic::error("sweep::result", message).with_help("sum it up in the form"));
    }
    let Some(items) = items(session, value) else {
        // A property list's first value for a key is the one that counts.
        measures.entry(name.unwrap_or(UNNAMED).to_owned()).or_insert_with(|| cell(session, value));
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
            gather(session, value, Some(&name), depth + 1, measures)
        }),
        None => items.iter().zip(1..).try_for_each(|(&item, place)| {
            gather(session, item, Some(&format!("{}_{place}", name.unwrap_or(UNNAMED))), depth + 1, measures)
        }),
    }
}

/// The items of a list or a vector, up to just past the limit. The tail of a dotted list is its last item.
fn items(session: &Session, mut value: Value) -> Option<Vec<Value>> {
    if !matches!(value, Value::Cons(_)) {
        return session.lisp.vector_items(value).filter(|items| !items.is_empty()).map(<[Value]>::to_vec);
    }
    let mut items = Vec::new();
    while let Some((first, rest)) = session.lisp.uncons(value).filter(|_| items.len() <= 2 * MOST_MEASURES) {
        items.push(first);
        value = rest;
    }
    items.extend(value.filled());
    Some(items)
}

/// A value as a cell: a number in its shortest form, a name in lower case, and nothing for `nil`.
pub fn cell(session: &Session, value: Value) -> String {
    match value {
        Value::Nil => String::new(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Symbol(name) => session.symbols.lower(name),
        other => session.real(other).map_or_else(|| session.princ(other), |number| number.to_string()),
    }
}
