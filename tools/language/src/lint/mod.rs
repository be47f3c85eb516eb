//! Lints: what a model's productions show to be doubtful without being run.
//!
//! They build on the runtime's own, which `:style-warnings` turns on, and like those are hints. Two are warnings,
//! since what they find cannot work.

mod clash;
mod clause;
mod contradiction;
mod order;
mod requests;
mod retrieval;
mod slips;
mod strings;
mod values;

pub(crate) use clash::{CLASH, clashes};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::lint::Linter;
use mindfield_runtime::{Session, Symbol};
use rustc_hash::FxHashSet;

pub(crate) use self::requests::REFUSED as REFUSED_REQUEST;
pub(crate) use self::slips::LONE_VALUE;
pub(crate) use self::strings::MISTAKEN as NAME_OR_STRING;

/// What code outside the productions mentions, and so may put in a buffer or in memory.
#[derive(Default)]
pub(crate) struct TaskWords {
    /// Its names and strings.
    pub all: Vec<Symbol>,
    /// Its names alone.
    pub names: FxHashSet<Symbol>,
}

/// Every hint about the current model.
pub(crate) fn hints(session: &Session, words: &TaskWords) -> Vec<Diagnostic> {
    let mut linter = Linter::new(session, words.all.iter().copied());
    linter.style();
    for lint in [contradiction::lint, slips::lint, values::lint, retrieval::lint, order::lint] {
        lint(&mut linter);
    }
    let mut found = [requests::lint(&linter), strings::lint(&linter, &words.names)].concat();
    let places: Vec<_> = found.iter().map(|it| it.labels.clone()).collect();
    found.extend(linter.into_hints().into_iter().filter(|hint| !places.contains(&hint.labels)));
    found
}
