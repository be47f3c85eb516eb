//! Lints: what a model's productions show to be doubtful without being run.
//!
//! They build on the runtime's own, which `:style-warnings` turns on, and like those are only hints.

mod clash;
mod clause;
mod contradiction;
mod order;
mod retrieval;
mod values;

pub(crate) use clash::{CLASH, clashes};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::lint::Linter;
use mindfield_runtime::{Session, Symbol};

/// Every hint about the current model. `task_words` are the names that code outside its productions mentions.
pub(crate) fn hints(session: &Session, task_words: &[Symbol]) -> Vec<Diagnostic> {
    let mut linter = Linter::new(session, task_words.iter().copied());
    linter.style();
    for lint in [contradiction::lint, values::lint, retrieval::lint, order::lint] {
        lint(&mut linter);
    }
    linter.into_hints()
}
