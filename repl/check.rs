//! Checking a file that is given by its name.

use mindfield_language::Report;
use mindfield_scenario::Files;

use mindfield_study::model::{model_source, names_scenario};

/// Checks a model file, a rule file or a scenario, given by its path or its bundled name.
pub fn check(name: &str) -> Report {
    let files = Files::default();
    let source = if names_scenario(name) { files.open(name, "toml") } else { model_source(name, &files) };
    source.map_or_else(Report::from, |source| mindfield_language::check(&source, &[]))
}
