//! The `mindfield` command, which the wheel installs as a script.

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command with these arguments, and gives its exit status.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mindfield::cli::run(arguments))
}
