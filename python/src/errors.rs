//! Faults as Python's exceptions.

use mindfield_runtime::Diagnostic;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(mindfield, Error, PyException, "A fault in a model, a scenario, some data or a request.");

/// The exception for a fault, with its source beside it.
pub fn raise(fault: impl Into<Diagnostic>) -> PyErr {
    let fault = fault.into();
    Error::new_err(match fault.source {
        Some(_) => format!("{}\n\n{}", fault.message, mindfield::text::render(&fault, false).trim_end()),
        None => fault.one_line(),
    })
}
