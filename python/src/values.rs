//! Values and calls between Python and Lisp.
//!
//! A `str` is a number if it spells one and otherwise a name, unless it is a `Text` or stands in single quotes.
//! Nothing here collects garbage, so a value that is being built needs no protection.

use std::sync::Arc;

use mindfield_runtime::command::Convention;
use mindfield_runtime::lisp::External;
use mindfield_runtime::{Session, Symbol, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyType};

use crate::errors::raise;
use crate::slots::{Key, Slots};

/// How deeply lists may nest.
pub const MAX_DEPTH: usize = 100;
const MAX_ITEMS: usize = 10_000_000;

/// A Lisp object that Python has no equal of, such as a hash table. It can be handed back to its session.
#[pyclass(frozen, module = "mindfield")]
pub struct LispObject {
    key: Key,
    printed: String,
}

/// The Lisp variable that keeps a [`LispObject`]'s value alive, until its key is given to another.
fn variable(session: &mut Session, key: &Key) -> Symbol {
    session.symbols.intern(&format!("%PYTHON-{}%", key.index()))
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
    PyValueError::new_err(format!("a list is circular, over {MAX_DEPTH} deep or over {MAX_ITEMS} long"))
}

/// What keeps, for one session, the values that cannot be copied between Python and Lisp.
pub trait Owner {
    /// The session's [`LispObject`]s.
    fn objects(&self) -> &Slots<()>;

    /// A Python function as a Lisp one, if the session takes any.
    fn function(&self, function: &Bound<PyAny>) -> Option<Arc<dyn External>>;
}

/// Text that is not marked as a string, as ACT-R's remote interface reads it.
fn read_text(session: &mut Session, text: &str) -> Value {
    let string = session.lisp.string(text);
    session.read_remote_text(string)
}

/// Each item of something iterable as a Lisp value.
pub fn all_to_lisp(session: &mut Session, items: &Bound<PyAny>, owner: &dyn Owner) -> PyResult<Vec<Value>> {
    items.try_iter()?.map(|item| to_lisp(session, &item?, owner, 0)).collect()
}

/// A Python value as a Lisp one.
pub fn to_lisp(session: &mut Session, value: &Bound<PyAny>, owner: &dyn Owner, depth: usize) -> PyResult<Value> {
    if value.is_none() {
        Ok(Value::Nil)
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Ok(truth.is_true().into())
    } else if value.is_instance_of::<PyInt>() {
        Ok(Value::Int(value.extract()?))
    } else if let Ok(number) = value.cast::<PyFloat>() {
        let single = Some(number.value() as f32).filter(|single| single.is_finite());
        single.map(Value::single).ok_or_else(|| PyValueError::new_err(format!("{number} is not a finite single float")))
    } else if let Ok(text) = value.cast::<PyString>() {
        let is_text = !value.is_exact_instance_of::<PyString>() && value.is_instance(text_type(value.py())?)?;
        Ok(if is_text { session.lisp.string(text.to_str()?) } else { read_text(session, text.to_str()?) })
    } else if let Ok(object) = value.cast::<LispObject>() {
        let key = &object.get().key;
        let name = owner.objects().get(key, |()| variable(session, key));
        let kept = name.and_then(|name| session.lisp.variable(name));
        kept.ok_or_else(|| PyValueError::new_err(format!("{value} belongs to another session")))
    } else if depth == MAX_DEPTH {
        Err(too_large())
    } else if value.is_callable()
        && let Some(function) = owner.function(value)
    {
        Ok(session.lisp.external(function))
    } else if let Ok(table) = value.cast::<PyDict>() {
        let parts = table.copy()?.into_iter().flat_map(|(key, value)| [key, value]);
        let parts = parts.map(|part| to_lisp(session, &part, owner, depth + 1)).collect::<PyResult<Vec<_>>>()?;
        Ok(session.lisp.list(parts))
    } else if let Some(plain) = value.getattr_opt("tolist")? {
        // The numbers and arrays of NumPy and pandas.
        to_lisp(session, &plain.call0()?, owner, depth + 1)
    } else if let Ok(items) = value.try_iter() {
        let items = items.take(MAX_ITEMS + 1).map(|item| to_lisp(session, &item?, owner, depth + 1));
        let items = items.collect::<PyResult<Vec<_>>>()?;
        if items.len() > MAX_ITEMS { Err(too_large()) } else { Ok(session.lisp.list(items)) }
    } else {
        Err(PyTypeError::new_err(format!("a {} cannot be handed to this model", value.get_type().name()?)))
    }
}

/// Lisp values as a Python list.
pub fn all_to_python<'py>(
    py: Python<'py>,
    session: &mut Session,
    values: &[Value],
    owner: &dyn Owner,
) -> PyResult<Bound<'py, PyList>> {
    list(py, session, values, owner, 0)
}

fn list<'py>(
    py: Python<'py>,
    session: &mut Session,
    values: &[Value],
    owner: &dyn Owner,
    depth: usize,
) -> PyResult<Bound<'py, PyList>> {
    if depth > MAX_DEPTH || values.len() > MAX_ITEMS {
        return Err(too_large());
    }
    let list = PyList::empty(py);
    values.iter().try_for_each(|&value| list.append(to_python(py, session, value, owner, depth)?))?;
    Ok(list)
}

fn to_python<'py>(
    py: Python<'py>,
    session: &mut Session,
    value: Value,
    owner: &dyn Owner,
    depth: usize,
) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Nil => return Ok(py.None().into_bound(py)),
        _ if value == Value::T => return true.into_bound_py_any(py),
        Value::Symbol(name) => return session.symbols.lower(name).into_bound_py_any(py),
        Value::Int(number) => return number.into_bound_py_any(py),
        // By way of its digits, so that 0.05 does not become 0.05000000074505806.
        Value::Float(number) => return number.get().to_string().parse::<f64>()?.into_bound_py_any(py),
        Value::Char(letter) => return text_type(py)?.call1((letter.get(),)),
        Value::Cons(_) => {
            let (mut items, mut rest) = (Vec::new(), value);
            while let Some((first, others)) = session.lisp.uncons(rest).filter(|_| items.len() <= MAX_ITEMS) {
                items.push(first);
                rest = others;
            }
            items.extend(rest.filled());
            return list(py, session, &items, owner, depth + 1).map(Bound::into_any);
        }
        _ => {}
    }
    if let Some(text) = session.str(value) {
        text_type(py)?.call1((text,))
    } else if let Some(number) = session.real(value) {
        py.get_type::<PyInt>().call1((session.princ(value),)).or_else(|_| number.into_bound_py_any(py))
    } else if let Some(items) = session.lisp.vector_items(value).map(<[Value]>::to_vec) {
        list(py, session, &items, owner, depth + 1).map(Bound::into_any)
    } else {
        let key = owner.objects().insert(());
        let name = variable(session, &key);
        session.lisp.define_variable(name, value);
        LispObject { key, printed: session.shown(value) }.into_bound_py_any(py)
    }
}

/// The name as it was given, if it is a parameter's.
pub fn parameter_name(session: &mut Session, name: String) -> PyResult<String> {
    let symbol = session.symbols.read(&name);
    match session.registry().parameters.contains_key(&symbol) {
        true => Ok(name),
        false => Err(raise(session.unknown_parameter(symbol.into(), None))),
    }
}

/// Evaluates something without the GIL, and gives all its values.
pub fn evaluate<'py>(
    py: Python<'py>,
    session: &mut Session,
    owner: &dyn Owner,
    work: impl FnOnce(&mut Session) -> mindfield_runtime::Result<Value> + Send,
) -> PyResult<Bound<'py, PyList>> {
    let first = py.detach(|| work(session)).map_err(raise)?;
    let values = session.lisp.all_values(first);
    all_to_python(py, session, &values, owner)
}

/// Calls a command, or else a Lisp function, with evaluated arguments.
pub fn call<'py>(
    session: &mut Session,
    name: &str,
    arguments: &Bound<'py, PyAny>,
    owner: &dyn Owner,
) -> PyResult<Bound<'py, PyList>> {
    let values = all_to_lisp(session, arguments, owner)?;
    evaluate(arguments.py(), session, owner, |session| call_by_name(session, name, &values, Convention::Lisp))
}

/// The same, with Lisp's values.
pub fn call_by_name(
    session: &mut Session,
    name: &str,
    arguments: &[Value],
    convention: Convention,
) -> mindfield_runtime::Result<Value> {
    if session.is_command(name) {
        return session.call_named(name, arguments, convention);
    }
    let function = session.symbols.read(name);
    session.call(function.into(), arguments)
}
