//! Checking a file that is given by its name, and the findings as data.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_language::Report;
use mindfield_scenario::Files;
use mindfield_study::layout::count;
use mindfield_study::model::{model_source, names_scenario};
use serde_json::json;

/// Checks a model file, a rule file or a scenario, given by its path or its bundled name.
pub fn check(name: &str) -> Report {
    let files = Files::default();
    let source = if names_scenario(name) { files.open(name, "toml") } else { model_source(name, &files) };
    source.map_or_else(Report::from, |source| mindfield_language::check(&source, &[]))
}

const SEVERITIES: [(Severity, &str); 3] =
    [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Hint, "hint")];

/// A finding as `check --json` gives it. One without a place is put down to `file`.
pub fn as_json(file: &str, finding: &Diagnostic) -> serde_json::Value {
    let spans: Vec<_> = finding.source.iter().flat_map(|source| finding.labels.iter().map(move |label| (source, label))).map(|(source, label)| {
        let ((line, column), (end_line, end_column)) = (source.line_and_column(label.span.start), source.line_and_column(label.span.end));
        json!({ "line": line, "column": column, "end_line": end_line, "end_column": end_column, "label": label.text })
    }).collect();
    let place = finding.place();
    json!({
        "file": place.map_or(file, |place| place.0), "line": place.map(|place| place.1), "column": place.map(|place| place.2),
        "severity": SEVERITIES.iter().find(|(severity, _)| *severity == finding.severity).map(|(_, word)| word),
        "code": finding.code, "message": finding.message, "help": finding.help, "spans": spans,
    })
}

/// How many findings there are of each severity, in words.
pub fn summary(report: &Report) -> String {
    let counts = SEVERITIES.iter().map(|&(severity, word)| (report.count(severity), word));
    let counts = counts.filter(|&(number, _)| number > 0).map(|(number, word)| count(number, word));
    counts.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "nothing found".to_owned())
}
