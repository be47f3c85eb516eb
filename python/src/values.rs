//! Values and calls between Python and Lisp.
//!
//! A `str` is a name, unless it is a `Text` or stands in single quotes. Nothing here collects garbage, so a value
//! that is being built needs no protection.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mindfield_runtime::{Session, Symbol, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyType};

use crate::raise;
use crate::session::Callback;

const MOST_DEPTH: usize = 100;
const MOST_ITEMS: usize = 10_000_000;

/// A Lisp object that Python has no equal of, such as a hash table. It can be handed back to its session.
#[pyclass(frozen, module = "mindfield")]
pub struct LispObject {
    /// The variable that keeps it alive. No other session has one of that name, except the forks of its own.
    variable: Symbol,
    printed: String,
}

#[pymethods]
impl LispObject {
    fn __repr__(&self) -> &str {
        &self.printed
    }
}

fn text_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static TEXT: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    TEXT.import(py, "mindfield.values", "Text")
}

fn too_large() -> PyErr {
    PyValueError::new_err(format!("a list is circular, over {MOST_DEPTH} deep or over {MOST_ITEMS} long"))
}

/// Whether a Python function may be handed to Lisp. An agent's mind runs on any thread, and takes none.
#[derive(Clone, Copy, PartialEq)]
pub enum Callbacks {
    Allowed,
    Refused,
}

/// Each item of something iterable as a Lisp value.
pub fn all_to_lisp(session: &mut Session, items: &Bound<PyAny>, callbacks: Callbacks) -> PyResult<Vec<Value>> {
    items.try_iter()?.map(|item| to_lisp(session, &item?, callbacks, 0)).collect()
}

/// A Python value as a Lisp one.
pub fn to_lisp(session: &mut Session, value: &Bound<PyAny>, callbacks: Callbacks, depth: usize) -> PyResult<Value> {
    if value.is_none() {
        Ok(Value::Nil)
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Ok(truth.is_true().into())
    } else if value.is_instance_of::<PyInt>() {
        Ok(Value::Int(value.extract()?))
    } else if let Ok(number) = value.cast::<PyFloat>() {
        let single = Some(number.value() as f32).filter(|single| single.is_finite());
        single.map(Value::Float).ok_or_else(|| PyValueError::new_err(format!("{number} is not a finite single float")))
    } else if let Ok(text) = value.cast::<PyString>() {
        let string = session.lisp.string(text.to_str()?);
        let is_text = !value.is_exact_instance_of::<PyString>() && value.is_instance(text_type(value.py())?)?;
        Ok(if is_text { string } else { session.decode_text(string) })
    } else if let Ok(object) = value.cast::<LispObject>() {
        let kept = session.lisp.variable(object.get().variable);
        kept.ok_or_else(|| PyValueError::new_err(format!("{value} belongs to another session")))
    } else if depth == MOST_DEPTH {
        Err(too_large())
    } else if value.is_callable() && callbacks == Callbacks::Allowed {
        Ok(session.lisp.external(Arc::new(Callback(value.clone().unbind()))))
    } else if let Ok(table) = value.cast::<PyDict>() {
        let parts = table.copy()?.into_iter().flat_map(|(key, value)| [key, value]);
        let parts = parts.map(|part| to_lisp(session, &part, callbacks, depth + 1)).collect::<PyResult<Vec<_>>>()?;
        Ok(session.lisp.list(parts))
    } else if let Some(plain) = value.getattr_opt("tolist")? {
        // The numbers and arrays of NumPy and pandas.
        to_lisp(session, &plain.call0()?, callbacks, depth + 1)
    } else if let Ok(items) = value.try_iter() {
        let items = items.take(MOST_ITEMS + 1).map(|item| to_lisp(session, &item?, callbacks, depth + 1));
        let items = items.collect::<PyResult<Vec<_>>>()?;
        if items.len() > MOST_ITEMS { Err(too_large()) } else { Ok(session.lisp.list(items)) }
    } else {
        Err(PyTypeError::new_err(format!("a {} cannot be handed to this model", value.get_type().name()?)))
    }
}

/// Lisp values as a Python list.
pub fn all_to_python<'py>(py: Python<'py>, session: &mut Session, values: &[Value]) -> PyResult<Bound<'py, PyList>> {
    list(py, session, values, 0)
}

fn list<'py>(py: Python<'py>, session: &mut Session, values: &[Value], depth: usize) -> PyResult<Bound<'py, PyList>> {
    if depth > MOST_DEPTH || values.len() > MOST_ITEMS {
        return Err(too_large());
    }
    let list = PyList::empty(py);
    values.iter().try_for_each(|&value| list.append(to_python(py, session, value, depth)?))?;
    Ok(list)
}

fn to_python<'py>(py: Python<'py>, session: &mut Session, value: Value, depth: usize) -> PyResult<Bound<'py, PyAny>> {
    static OBJECTS: AtomicU32 = AtomicU32::new(0);
    match value {
        Value::Nil => return Ok(py.None().into_bound(py)),
        _ if value == Value::T => return true.into_bound_py_any(py),
        Value::Symbol(name) => return session.symbols.lower(name).into_bound_py_any(py),
        Value::Int(number) => return number.into_bound_py_any(py),
        // By way of its digits, so that 0.05 does not become 0.05000000074505806.
        Value::Float(number) => return number.to_string().parse::<f64>()?.into_bound_py_any(py),
        Value::Char(letter) => return text_type(py)?.call1((letter,)),
        Value::Cons(_) => {
            let (mut items, mut rest) = (Vec::new(), value);
            while let Some((first, others)) = session.lisp.uncons(rest).filter(|_| items.len() <= MOST_ITEMS) {
                items.push(first);
                rest = others;
            }
            items.extend(rest.filled());
            return list(py, session, &items, depth + 1).map(Bound::into_any);
        }
        _ => {}
    }
    if let Some(text) = session.str(value) {
        text_type(py)?.call1((text,))
    } else if let Some(number) = session.real(value) {
        py.get_type::<PyInt>().call1((session.princ(value),)).or_else(|_| number.into_bound_py_any(py))
    } else if let Some(items) = session.lisp.vector_items(value).map(<[Value]>::to_vec) {
        list(py, session, &items, depth + 1).map(Bound::into_any)
    } else {
        let variable = session.symbols.intern(&format!("%PYTHON-{}%", OBJECTS.fetch_add(1, Ordering::Relaxed)));
        session.lisp.define_variable(variable, value);
        LispObject { variable, printed: session.shown(value) }.into_bound_py_any(py)
    }
}

/// Evaluates something without the GIL, and gives all its values.
pub fn evaluate<'py>(
    py: Python<'py>,
    session: &mut Session,
    work: impl FnOnce(&mut Session) -> mindfield_runtime::Result<Value> + Send,
) -> PyResult<Bound<'py, PyList>> {
    let first = py.detach(|| work(session)).map_err(raise)?;
    let values = session.lisp.all_values(first);
    all_to_python(py, session, &values)
}

/// Calls a command, or else a Lisp function, with evaluated arguments.
pub fn call<'py>(
    session: &mut Session,
    name: &str,
    arguments: &Bound<'py, PyAny>,
    callbacks: Callbacks,
) -> PyResult<Bound<'py, PyList>> {
    const BY_NAME: Symbol = Symbol::of("CALL-ACT-R-COMMAND");
    let mut values = all_to_lisp(session, arguments, callbacks)?;
    let function = if session.is_command(name) {
        values.insert(0, session.lisp.string(name));
        BY_NAME
    } else {
        session.symbols.read(name)
    };
    evaluate(arguments.py(), session, |session| session.call(function.into(), &values))
}
