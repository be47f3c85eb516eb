//! Calls from `mindfield.actr`, which follow the convention of ACT-R's remote commands and not that of `Session`.

use mindfield_runtime::command::{Convention, Plain};
use mindfield_runtime::{Session, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::errors::raise;
use crate::values::{self, MAX_DEPTH, Owner};

/// Calls a command, or else a Lisp function, and gives all its values.
pub fn call<'py>(
    session: &mut Session,
    name: &str,
    arguments: &Bound<'py, PyTuple>,
    owner: &dyn Owner,
) -> PyResult<Bound<'py, PyAny>> {
    let py = arguments.py();
    let arguments = arguments.iter().map(|it| to_lisp(session, &it, owner, 0)).collect::<PyResult<Vec<_>>>()?;
    let first = py.detach(|| values::call_by_name(session, name, &arguments, Convention::Remote)).map_err(raise)?;
    let results = session.lisp.all_values(first).into_iter().map(|value| session.plain(value));
    let results = Plain::List(results.collect::<Result<_, _>>().map_err(raise)?);
    to_python(py, session, results, owner)
}

/// A value with its strings as they are, and a dictionary as a list of pairs.
fn to_lisp(session: &mut Session, value: &Bound<PyAny>, owner: &dyn Owner, depth: usize) -> PyResult<Value> {
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(session.lisp.string(text.to_str()?));
    }
    let items = if depth == MAX_DEPTH {
        None
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        Some(value.clone())
    } else if let Ok(table) = value.cast::<PyDict>() {
        Some(table.items().into_any())
    } else if value.is_none() || value.extract::<f64>().is_ok() && value.len().is_err() {
        None
    } else if let Some(plain) = value.getattr_opt("tolist")? {
        return to_lisp(session, &plain.call0()?, owner, depth + 1);
    } else {
        // A set, or a view of a dictionary.
        value.len().is_ok().then(|| value.clone())
    };
    let Some(items) = items else { return values::to_lisp(session, value, owner, depth) };
    let items = items.try_iter()?.map(|item| to_lisp(session, &item?, owner, depth + 1));
    let items = items.collect::<PyResult<Vec<_>>>()?;
    Ok(session.lisp.list(items))
}

fn to_python<'py>(
    py: Python<'py>,
    session: &mut Session,
    plain: Plain,
    owner: &dyn Owner,
) -> PyResult<Bound<'py, PyAny>> {
    match plain {
        Plain::Nil => Ok(py.None().into_bound(py)),
        Plain::True => true.into_bound_py_any(py),
        Plain::Int(number) => number.into_bound_py_any(py),
        Plain::Float(number) => number.into_bound_py_any(py),
        Plain::Text(text) => text.into_bound_py_any(py),
        Plain::List(items) => {
            let items = items.into_iter().map(|item| to_python(py, session, item, owner));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Plain::Other(value) => values::all_to_python(py, session, &[value], owner)?.get_item(0),
    }
}
