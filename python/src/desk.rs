//! Python as the place where a person does a task.

use mindfield::live::{Desk, is_asked_for};
use mindfield_study::cell::Cell;
use pyo3::prelude::*;

use crate::session::in_python;

/// Asks the session that is running, which after a fork need not be the one that it was made for.
pub struct PythonDesk;

impl Desk for PythonDesk {
    fn is_attended(&self) -> bool {
        let ask = || in_python(|core| core.call_method0("_is_attended")?.extract());
        is_asked_for().or_else(ask).unwrap_or(false)
    }

    fn invite(&self, address: &str) {
        in_python(|core| core.call_method1("_invite", (address,)).map(drop));
    }

    fn note_response(&self, row: Vec<Cell>) {
        in_python(|core| {
            core.get().note_response(row);
            Ok(())
        });
    }
}
