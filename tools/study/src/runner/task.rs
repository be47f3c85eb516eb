//! A task that is not a Lisp form, such as a Python function.

use std::fmt;
use std::sync::Arc;

use mindfield_runtime::{Session, Value};
use serde_json::Value as Json;

use crate::{Point, Result};

/// Does one run in a loaded session, given the values of the task's own keys and the run's seed.
pub type TaskFunction = dyn Fn(&mut Session, &Point, u64) -> Result<Json> + Send + Sync;

/// What does each run of a model in place of the forms, which then only tell one task from another.
#[derive(Clone)]
pub struct Task {
    /// The keys that are its own arguments, and so neither parameters nor variables.
    pub keys: Vec<String>,
    /// The work. Its result is named as a form's is, with an object for a property list.
    pub function: Arc<TaskFunction>,
}

impl fmt::Debug for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Task").field("keys", &self.keys).finish_non_exhaustive()
    }
}

/// A task's result as the value that a form would have given.
pub(super) fn lisp_value(session: &mut Session, json: &Json) -> Value {
    let mut items = Vec::new();
    match json {
        Json::Null | Json::Bool(false) => return Value::Nil,
        Json::Bool(true) => return Value::T,
        Json::Number(number) => {
            return number.as_i64().map_or(Value::double(number.as_f64().unwrap_or(f64::NAN)), Value::Int);
        }
        Json::String(text) => return session.lisp.string(text),
        Json::Array(parts) => items.extend(parts.iter().map(|part| lisp_value(session, part))),
        Json::Object(parts) => {
            for (key, part) in parts {
                items.extend([session.symbols.read(&format!(":{key}")).into(), lisp_value(session, part)]);
            }
        }
    }
    session.lisp.list(items)
}
