//! Histories as JSON and as Lisp's lists, in which `null` is `nil`.

use serde_json::{Value as Json, json};

use crate::lisp::{Result, Session, Value};

/// How deep the lists of a task's own history may be nested.
const MAX_DEPTH: usize = 100;

/// A single float with the digits that it prints with.
pub fn number(value: f32) -> Json {
    json!(value.to_string().parse::<f64>().unwrap_or_default())
}

/// With `as_names`, strings become symbols.
pub(super) fn as_lisp(session: &mut Session, json: &Json, as_names: bool) -> Value {
    match json {
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| as_lisp(session, item, as_names)).collect();
            session.lisp.list(items)
        }
        Json::String(name) if as_names => session.symbols.intern(name).into(),
        Json::String(text) => session.lisp.string(text),
        Json::Number(number) => {
            number.as_i64().map_or(Value::single(number.as_f64().unwrap_or_default() as f32), Value::Int)
        }
        other => (*other == Json::Bool(true)).into(),
    }
}

/// A value as JSON, in which whatever is no list, number or truth value is a string.
pub fn from_lisp(session: &Session, value: Value) -> Result<Json> {
    nested(session, value, MAX_DEPTH)
        .ok_or_else(|| session.expected("lists that are not nested without end", Value::Nil))
}

fn nested(session: &Session, value: Value, depth: usize) -> Option<Json> {
    Some(match value {
        Value::Nil => Json::Null,
        Value::T => json!(true),
        Value::Int(whole) => json!(whole),
        Value::Float(single) => number(single.get()),
        Value::Cons(_) => {
            let depth = depth.checked_sub(1)?;
            session.lisp.items(value).map(|item| nested(session, item, depth)).collect::<Option<Json>>()?
        }
        other => other.number().map_or_else(|| json!(session.princ(other)), |number| json!(number)),
    })
}
