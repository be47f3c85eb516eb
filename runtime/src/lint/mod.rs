//! Lints: what a model's productions show to be doubtful without being run.
//!
//! Every lint is a hint, since a task may do to the buffers what no production does. Where a value could come from
//! a variable, from a task or from a module, the lints assume that it does, and say nothing.

mod contradiction;
mod flow;
mod retrieval;
mod style;
mod usage;
mod values;

pub use flow::{Flow, MOST_FOLLOWED};
use mindfield_grammar::Diagnostic;
use rustc_hash::FxHashSet;

use self::usage::Usage;
use crate::lisp::Place;
use crate::modules::procedural::{Procedural, ProductionId, Rule};
use crate::{Session, Symbol, Value};

const STYLE_WARNINGS: Symbol = Symbol::of(":STYLE-WARNINGS");
/// The most hints that one model gets.
const MOST_HINTS: usize = 200;

/// One model under examination.
struct Linter<'a> {
    session: &'a Session,
    rules: Vec<(ProductionId, &'a Rule)>,
    usage: Usage,
    hints: Vec<Diagnostic>,
}

impl<'a> Linter<'a> {
    fn new(session: &'a Session, task_words: FxHashSet<Symbol>) -> Self {
        let rules = rules_of(session);
        Self { session, usage: Usage::of(session, &rules, task_words), rules, hints: Vec::new() }
    }

    fn is_full(&self) -> bool {
        self.hints.len() >= MOST_HINTS
    }

    fn hint(&mut self, place: Option<Place>, code: &'static str, message: String, help: impl Into<String>) {
        if !self.is_full() {
            self.hints.push(self.session.lisp.locate(Diagnostic::hint(code, message).with_help(help), place));
        }
    }

    fn shown(&self, value: impl Into<Value>) -> String {
        self.session.shown(value)
    }

    fn buffer_name(&self, buffer: crate::buffer::BufferId) -> String {
        self.shown(self.session.buffer(buffer).name)
    }
}

fn rules_of(session: &Session) -> Vec<(ProductionId, &Rule)> {
    let procedural: &Procedural = &session.mind.procedural;
    procedural.ids().map(|id| (id, procedural.rule(id))).collect()
}

/// Every hint about the current model. `task_words` are the names that code outside its productions mentions, and
/// so may put in a buffer or in memory.
pub fn hints(session: &Session, task_words: impl IntoIterator<Item = Symbol>) -> Vec<Diagnostic> {
    let mut linter = Linter::new(session, task_words.into_iter().collect());
    if session.parameter(STYLE_WARNINGS).is_true() {
        linter.style();
    }
    linter.contradictions();
    linter.values();
    linter.hopeless_retrievals();
    linter.flow();
    linter.hints
}

/// Gives the hints that `:style-warnings` asks for.
pub(crate) fn warn_of_style(session: &mut Session) {
    if session.mind.settings.model_warnings && session.parameter(STYLE_WARNINGS).is_true() {
        let mut linter = Linter::new(session, FxHashSet::default());
        linter.style();
        linter.hints.into_iter().for_each(|hint| session.warn(hint));
    }
}
