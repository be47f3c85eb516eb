//! A Python function as the task of a sweep.

use std::sync::Arc;

use mindfield_runtime::{Diagnostic, Session};
use mindfield_study::{Point, Task};
use pyo3::prelude::*;

use crate::session::Core;

/// Wraps a `mindfield._task.Task`.
pub fn task_of(task: Option<&Bound<PyAny>>) -> PyResult<Option<Task>> {
    let Some(task) = task else { return Ok(None) };
    let (keys, task) = (task.getattr("keys")?.extract()?, task.clone().unbind());
    let function = move |session: &mut Session, arguments: &Point, seed: u64| {
        let failed = |cause: String| Diagnostic::error("python::exception", cause);
        let reply = Python::attach(|py| {
            let lent = task.bind(py).call_method0("session")?.cast_into::<Core>()?;
            Core::lend(&lent, session, || task.bind(py).call1((&lent, arguments.clone(), seed))?.extract::<String>())
        });
        serde_json::from_str(&reply.map_err(|cause| failed(cause.to_string()))?)
            .map_err(|cause| failed(cause.to_string()))
    };
    Ok(Some(Task { keys, function: Arc::new(function) }))
}
