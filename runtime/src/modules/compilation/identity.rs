//! Telling whether the mind already has a rule.
//!
//! Two rules are the same if they differ only in their order and in the names of their variables. So a rule is
//! sorted, each variable is named after the place that first binds it, and the result is flattened into words.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Compilation;
use super::firing::{codes, in_order};
use crate::core::chunk::Op;
use crate::core::procedural::{ProductionId, Rule, Sign, Statement, Term};
use crate::lisp::{Session, Symbol, Value};
use crate::support::Layered;

/// A rule, less whatever makes no difference to it.
pub(super) type Identity = Arc<[u64]>;

/// A production that the mind has.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub id: ProductionId,
    pub learned: bool,
}

/// The mind's productions by their identities.
#[derive(Clone, Default)]
pub(super) struct Catalogue {
    known: Layered<Identity, ProductionId>,
    /// The newest production that is in it. Later ones are added when next one is looked for.
    newest: Option<ProductionId>,
}

pub(super) fn find(session: &mut Session, identity: &Identity) -> Option<Known> {
    let (procedural, newest) = (&session.mind.procedural, session.module::<Compilation>().catalogue.newest);
    let unlisted = procedural.ids().rev().take_while(|&id| Some(id) > newest);
    let unlisted: Vec<_> = unlisted.map(|id| (of(session, procedural.rule(id)), id)).collect();
    for (identity, id) in unlisted.into_iter().rev() {
        record(session, identity, id);
    }
    let procedural = &session.mind.procedural;
    let known = session.module::<Compilation>().catalogue.known.get(identity).copied();
    let known = known.filter(|&id| procedural.find(procedural.rule(id).name) == Some(id));
    known.map(|id| Known { id, learned: procedural.parameters(id).is_learned })
}

pub(super) fn record_learned(session: &mut Session, identity: Identity, id: ProductionId) {
    session.mind.procedural.parameters_mut(id).is_learned = true;
    record(session, identity, id);
}

fn record(session: &mut Session, identity: Identity, id: ProductionId) {
    let catalogue = &mut session.module_mut::<Compilation>().catalogue;
    catalogue.known.insert(identity, id);
    catalogue.newest = Some(id);
}

pub(super) fn of(session: &Session, rule: &Rule) -> Identity {
    let rule = in_order(session, rule);
    let mut speller = Speller { session, origins: Vec::new() };
    speller.find_origins(&rule);
    let mut words = Vec::new();
    for side in [&rule.conditions, &rule.actions] {
        let mut statements: Vec<_> = side.iter().map(|statement| speller.statement(statement)).collect();
        statements.sort_unstable();
        words.push(statements.len() as u64);
        words.extend(statements.into_iter().flatten());
    }
    words.into()
}

struct Speller<'a> {
    session: &'a Session,
    /// For each variable, a word for what binds it.
    origins: Vec<(Symbol, u64)>,
}

impl Speller<'_> {
    fn find_origins(&mut self, rule: &Rule) {
        let tests = rule.tests().filter(|part| part.sign == Sign::Chunk);
        let binds = || codes(&rule.conditions).chain(codes(&rule.actions));
        let mut taken: Vec<_> = tests.clone().filter_map(|part| self.session.buffer_variable(part.buffer)).collect();
        taken.extend(binds().flat_map(|code| &code.binds));
        for part in tests {
            for clause in part.clauses.iter().filter(|clause| clause.op == Op::Equal) {
                if let Some(name) = clause.value.variable().filter(|name| !taken.contains(name)) {
                    taken.push(name);
                    self.origins.push((name, FxBuildHasher.hash_one((part.buffer, clause.slot.written().key()))));
                }
            }
        }
        for code in binds() {
            let word = self.word(code.form, 0);
            self.origins.extend(code.binds.iter().map(|&name| (name, word)));
        }
    }

    fn statement(&self, statement: &Statement) -> Vec<u64> {
        let word = |term: Term| self.word(term.written(), 0);
        match statement {
            Statement::Code(code) => vec![u64::MAX, code.kind as u64, self.word(code.form, 0)],
            Statement::Buffer(part) => {
                let head = [part.sign as u64, part.buffer.index() as u64, part.clauses.len() as u64];
                let clauses = part.clauses.iter().flat_map(|it| [it.op as u64, word(it.slot), word(it.value)]);
                head.into_iter().chain([part.chunk.map_or(0, word)]).chain(clauses).collect()
            }
        }
    }

    fn word(&self, value: Value, depth: usize) -> u64 {
        /// Lists are told apart by this many levels and items, so that a circular one ends too.
        const LIMITS: (usize, usize) = (12, 1000);
        match value {
            Value::Symbol(name) => self.origins.iter().find(|it| it.0 == name).map_or(value.key(), |it| it.1),
            Value::Cons(_) if depth < LIMITS.0 => {
                let items = self.session.lisp.items(value).take(LIMITS.1);
                FxBuildHasher.hash_one(items.map(|item| self.word(item, depth + 1)).collect::<Vec<_>>())
            }
            Value::Object(_) | Value::Char(_) => FxBuildHasher.hash_one(self.session.prin1(value).to_uppercase()),
            _ => value.key(),
        }
    }
}
