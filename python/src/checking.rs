//! What `check` finds, for Python.

use mindfield::check::{as_json, summary};
use mindfield_language::Report;
use pyo3::prelude::*;

/// The findings in words, and as data.
pub fn findings(file: &str, report: &Report) -> String {
    let text: String = report.findings.iter().map(|it| mindfield::text::render_briefly(it, false)).collect();
    let rows: Vec<_> = report.findings.iter().map(|it| as_json(file, it)).collect();
    serde_json::json!([text + &summary(report), rows]).to_string()
}

#[pyfunction]
pub fn check(py: Python, file: &str) -> String {
    py.detach(|| findings(file, &mindfield::check::check(file)))
}

#[pyfunction]
pub fn is_unfinished(text: &str) -> bool {
    mindfield_grammar::is_unfinished(text)
}
