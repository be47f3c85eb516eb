//! The hints that `:style-warnings` turns on. They take time in proportion to the productions, and none for memory.

use mindfield_grammar::did_you_mean;
use rustc_hash::FxHashSet;

use super::linter::Linter;
use super::usage::{is_workspace, needs_value, plain_slot};
use crate::core::procedural::{Part, Rule, Sign};
use crate::lisp::{Session, Symbol};

const STYLE_WARNINGS: Symbol = Symbol::of(":STYLE-WARNINGS");

/// Warns of the style of a model that has just been defined.
pub(crate) fn warn_of_style(session: &mut Session) {
    if session.mind.settings.model_warnings && session.parameter(STYLE_WARNINGS).is_true() {
        let mut linter = Linter::new(session, []);
        linter.style();
        linter.into_hints().into_iter().for_each(|hint| session.warn(hint));
    }
}

impl Linter<'_> {
    /// Adds the hints that `:style-warnings` asks for, if it is on.
    pub fn style(&mut self) {
        if self.session.parameter(STYLE_WARNINGS).is_nil() {
            return;
        }
        // A slot that no type declares has had a warning of its own.
        let mut said: FxHashSet<Symbol> = self.session.mind.types.extended_slots().collect();
        said.extend(&self.usage.task_words);
        for (_, rule) in self.rules.clone() {
            for part in rule.tests().filter(|part| part.sign == Sign::Chunk) {
                self.idle_isa(rule, part);
                self.never_set(part, &mut said);
            }
            for (at, part) in rule.effects().enumerate() {
                self.never_tested(part, &mut said);
                // Each request to a multi-buffer adds to its set.
                let adds = part.sign == Sign::Request && self.session.multi(part.buffer).is_some();
                if !adds
                    && rule.effects().take(at).any(|earlier| (earlier.sign, earlier.buffer) == (part.sign, part.buffer))
                {
                    let word = format!("{}{}>", part.sign.written(), self.buffer_name(part.buffer));
                    let message = format!("production `{}` has more than one `{word}` action", self.shown(rule.name));
                    self.hint(
                        part.place,
                        "lint::repeated_action",
                        message,
                        "make them one: the second may undo the first",
                    );
                }
            }
        }
    }

    fn idle_isa(&mut self, rule: &Rule, part: &Part) {
        if let Some(declared) = part.declared.filter(|_| part.clauses.is_empty()) {
            let message =
                format!("`isa {}` tests nothing in production `{}`", self.shown(declared), self.shown(rule.name));
            self.hint(part.place, "lint::idle_isa", message, "a chunk does not keep its type: test one of its slots");
        }
    }

    fn never_set(&mut self, part: &Part, said: &mut FxHashSet<Symbol>) {
        for clause in part.clauses.iter().filter(|clause| needs_value(clause)) {
            let Some(slot) = plain_slot(clause).filter(|&slot| !self.usage.given.contains_key(&(part.buffer, slot)))
            else {
                continue;
            };
            if self.usage.is_closed(self.session, part.buffer) && !self.is_full() && said.insert(slot) {
                let (name, buffer) = (self.shown(slot), self.buffer_name(part.buffer));
                let set = self.usage.given.keys().filter(|it| it.0 == part.buffer).map(|it| self.shown(it.1));
                let help = did_you_mean(
                    &name,
                    set,
                    "set it in an action; if a task sets it, say so with `declare-buffer-usage`",
                );
                let message = format!("slot `{name}` of `{buffer}` is tested, but nothing sets it");
                self.hint(clause.places[0], "lint::never_set", message, help);
            }
        }
    }

    fn never_tested(&mut self, part: &Part, said: &mut FxHashSet<Symbol>) {
        if self.usage.reads_any || !is_workspace(self.session, part.buffer) {
            return;
        }
        // A type's defaults stand among the clauses, at the statement's own place.
        for clause in part.clauses.iter().filter(|clause| clause.places[0] != part.place) {
            let Some(slot) = plain_slot(clause).filter(|slot| !self.usage.read.contains(slot)) else { continue };
            if !self.usage.declared.contains(&(part.buffer, slot)) && said.insert(slot) {
                let message = format!(
                    "slot `{}` of `{}` is set, but no production reads it",
                    self.shown(slot),
                    self.buffer_name(part.buffer)
                );
                let help = "if it is for a task or for memory, say so with `declare-buffer-usage`";
                self.hint(clause.places[0], "lint::never_tested", message, help);
            }
        }
    }
}
