//! One model under examination, and the hints that it has been given.

use mindfield_grammar::Diagnostic;

use super::usage::Usage;
use crate::core::buffer::BufferId;
use crate::core::procedural::{Procedural, ProductionId, Rule};
use crate::lisp::{Place, Session, Symbol, Value};

/// The most hints that one model gets.
const MAX_HINTS: usize = 200;

/// The current model of a session, under examination.
pub struct Linter<'a> {
    /// The session.
    pub session: &'a Session,
    /// The model's productions, in order of definition.
    pub rules: Vec<(ProductionId, &'a Rule)>,
    /// What they do with the buffers.
    pub usage: Usage,
    hints: Vec<Diagnostic>,
}

impl<'a> Linter<'a> {
    /// `task_words` are the names that code outside the productions mentions, and so may put in a buffer or in memory.
    pub fn new(session: &'a Session, task_words: impl IntoIterator<Item = Symbol>) -> Self {
        let rules = productions(session);
        Self { session, usage: Usage::of(session, &rules, task_words.into_iter().collect()), rules, hints: Vec::new() }
    }

    /// Whether it takes no more hints.
    pub fn is_full(&self) -> bool {
        self.hints.len() >= MAX_HINTS
    }

    /// Adds a hint, unless it is full.
    pub fn hint(&mut self, place: Option<Place>, code: &'static str, message: String, help: impl Into<String>) {
        if !self.is_full() {
            self.hints.push(self.session.lisp.locate(Diagnostic::hint(code, message).with_help(help), place));
        }
    }

    /// The hints, in the order given.
    pub fn into_hints(self) -> Vec<Diagnostic> {
        self.hints
    }

    /// A value as a message shows it.
    pub fn shown(&self, value: impl Into<Value>) -> String {
        self.session.shown(value)
    }

    /// A buffer's name as a message shows it.
    pub fn buffer_name(&self, buffer: BufferId) -> String {
        self.shown(self.session.buffer(buffer).name)
    }
}

/// The current model's productions, in order of definition.
pub fn productions(session: &Session) -> Vec<(ProductionId, &Rule)> {
    let procedural = session.module::<Procedural>();
    procedural.ids().map(|id| (id, procedural.rule(id))).collect()
}
