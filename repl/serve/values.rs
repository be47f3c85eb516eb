//! Values between JSON and Lisp. Strings stay strings here: each command knows which of them are names.

use mindfield_runtime::command::Plain;
use mindfield_runtime::{Error, Result, Session, Value};
use serde_json::Value as Json;

/// JSON as Lisp. An object is a list of pairs. Nothing is collected meanwhile.
pub fn to_lisp(session: &mut Session, json: &[Json]) -> Result<Vec<Value>> {
    json.iter().map(|json| one_to_lisp(session, json)).collect()
}

fn one_to_lisp(session: &mut Session, json: &Json) -> Result<Value> {
    let items = match json {
        Json::Null => return Ok(Value::Nil),
        Json::Bool(truth) => return Ok((*truth).into()),
        Json::String(text) => return Ok(session.lisp.string(text)),
        Json::Number(number) => {
            let single = number.as_f64().map(|number| number as f32).filter(|single| single.is_finite());
            return number.as_i64().map(Value::Int).or(single.map(Value::single)).ok_or_else(|| {
                Error::new("remote::number", format!("{number} is not a finite single float"), "send a smaller number")
            });
        }
        Json::Array(items) => to_lisp(session, items)?,
        Json::Object(fields) => {
            let pair = |(name, json): (&String, _)| {
                let pair = [session.lisp.string(name), one_to_lisp(session, json)?];
                Ok(session.lisp.list(pair))
            };
            fields.iter().map(pair).collect::<Result<_>>()?
        }
    };
    Ok(session.lisp.list(items))
}

/// Lisp as JSON. What JSON has no equal of is sent as it prints.
pub fn to_json(session: &Session, values: &[Value]) -> Result<Vec<Json>> {
    values.iter().map(|&value| session.plain(value).map(|plain| from_plain(session, plain))).collect()
}

fn from_plain(session: &Session, plain: Plain) -> Json {
    match plain {
        Plain::Nil => Json::Null,
        Plain::True => true.into(),
        Plain::Int(number) => number.into(),
        Plain::Float(number) => number.into(),
        Plain::Text(text) => text.into(),
        Plain::List(items) => items.into_iter().map(|item| from_plain(session, item)).collect(),
        Plain::Other(value) => session.prin1(value).into(),
    }
}
