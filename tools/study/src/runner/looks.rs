//! What a run learned from `probe-file` and `directory`, written as sources so that fingerprints cover it too.
//!
//! `PATH?` holds the names that answered to the path or pattern. `PATH!` says that the run found no file and made one.

use mindfield_grammar::Source;
use mindfield_runtime::{Inputs, Session};

pub(crate) const LOOKED_FOR: char = '?';
pub(crate) const MADE: char = '!';

/// The text of the source for a path that was looked for.
pub(crate) fn answer(inputs: &Inputs, path: &std::path::Path) -> String {
    inputs.matching(path).join("\n")
}

/// The looks of a run whose files are yet to be committed.
pub(super) fn of(session: &Session, inputs: &Inputs) -> Vec<Source> {
    let sources = session.lisp.files_looked_for().flat_map(|(path, is_made)| {
        let source = |mark, text: &str| Source::new(&format!("{}{mark}", path.display()), text);
        [source(LOOKED_FOR, &answer(inputs, path))].into_iter().chain(is_made.then(|| source(MADE, "")))
    });
    sources.collect()
}
