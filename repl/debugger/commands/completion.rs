//! Completing a word that is being typed.

use mindfield_runtime::Session;

use super::names::Names;
use super::table;
use crate::debugger::state::Debugger;

/// What a word may become.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Completion {
    /// The name of a file.
    File,
    /// One of some names.
    Names {
        /// The byte at which the word starts.
        start: usize,
        /// The names, in order.
        names: Vec<String>,
    },
}

/// The names that a debugger knows at one point of its run.
pub struct Completions {
    session: Option<Session>,
    agents: Vec<String>,
}

/// The kind of the word that follows `before`.
fn kind_of(before: &str, word: &str) -> Names {
    let form = before.rsplit('(').next().unwrap_or_default();
    let command = form.split_whitespace().next().and_then(|head| table::find(&head.to_lowercase()));
    match command.map(|command| command.names) {
        Some(Names::Files) if !before.contains('(') => Names::Files,
        _ if word.starts_with(':') => Names::Parameters,
        _ if before.trim().is_empty() => Names::Commands,
        _ if before.ends_with('(') || before.ends_with("#'") => Names::Functions,
        _ if before.matches('"').count() % 2 == 1 => Names::Files,
        _ if word.starts_with(['=', '?', '+', '@']) => Names::Statements,
        Some(names) if !before.contains('(') || matches!(names, Names::Productions | Names::Chunks) => names,
        _ => Names::Data,
    }
}

impl Completions {
    /// Those of a debugger as it stands.
    pub fn of(debugger: &Debugger) -> Self {
        let agents = debugger.world().map(|world| world.names().map(str::to_owned).collect()).unwrap_or_default();
        Self { session: debugger.session().ok().cloned(), agents }
    }

    /// Completes the last word of `typed`.
    pub fn complete(&self, typed: &str) -> Completion {
        let word = typed.rsplit([' ', '\t', '\n', '(', ')', '\'', '"', '`', ',']).next().unwrap_or_default();
        let (start, lower) = (typed.len() - word.len(), word.to_lowercase());
        let kind = kind_of(&typed[..start], word);
        if kind == Names::Files {
            return Completion::File;
        }
        let mut names = self.session.as_ref().map(|it| kind.of(it, &table::names(), &self.agents)).unwrap_or_default();
        names.retain(|name| name.starts_with(&lower));
        names.sort();
        names.dedup();
        Completion::Names { start, names }
    }
}
