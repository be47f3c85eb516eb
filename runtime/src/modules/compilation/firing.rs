//! Firings as compilation sees them: a rule in a fixed order, with the values that its variables had.

use std::cell::Cell;
use std::cmp::Ordering;

use super::RETAIN_INDIRECT;
use super::reason::Obstacle;
use super::style::{Style, Usage};
use crate::core::Millis;
use crate::core::buffer::BufferId;
use crate::core::chunk::Op;
use crate::core::procedural::{Clause, Code, Part, ProductionId, Rule, Sign, Statement, Term};
use crate::lisp::{Session, Symbol, Value};

/// A production that fired.
#[derive(Clone, Debug)]
pub(super) struct Firing {
    pub id: ProductionId,
    pub time: Millis,
    pub values: Vec<(Symbol, Value)>,
}

impl Firing {
    pub fn now(session: &Session, id: ProductionId) -> Self {
        Self { id, time: session.now(), values: session.mind.procedural.firing_values(id).collect() }
    }

    pub fn rule<'a>(&self, session: &'a Session) -> &'a Rule {
        session.mind.procedural.rule(self.id)
    }

    pub fn name(&self, session: &Session) -> String {
        session.shown(self.rule(session).name)
    }
}

/// What a parent has read if composition has looked beyond its values.
pub(super) const EVERYTHING: u64 = u64::MAX;

/// A working copy of a firing, whose rule compilation rewrites.
pub(super) struct Parent {
    pub rule: Rule,
    pub values: Vec<(Symbol, Value)>,
    /// A bit for each of the values that has been read.
    pub read: Cell<u64>,
}

impl Parent {
    pub fn test(&self, sign: Sign, buffer: BufferId) -> Option<&Part> {
        self.rule.tests().find(|part| (part.sign, part.buffer) == (sign, buffer))
    }

    pub fn effect(&self, sign: Sign, buffer: BufferId) -> Option<&Part> {
        self.rule.effects().find(|part| (part.sign, part.buffer) == (sign, buffer))
    }

    /// Its `=` or `*` action on a buffer.
    pub fn change(&self, buffer: BufferId) -> Option<&Part> {
        self.effect(Sign::Chunk, buffer).or_else(|| self.effect(Sign::Modify, buffer))
    }

    /// What a term stood for in this firing.
    pub fn value(&self, term: Term) -> Option<Value> {
        let bound = |name| {
            let at = self.values.iter().position(|it| it.0 == name)?;
            self.read.update(|read| read | 1_u64.checked_shl(at as u32).unwrap_or(EVERYTHING));
            Some(self.values[at].1)
        };
        term.constant().or_else(|| bound(term.variable()?))
    }

    /// Writes out the slots of each chunk that an action names, except in the buffers that `keeps`.
    fn write_out(&mut self, session: &mut Session, keeps: impl Fn(&Session, BufferId) -> bool) -> Option<()> {
        let mut fixed = Vec::new();
        for at in 0..self.rule.actions.len() {
            let Some(&Part { buffer, chunk: Some(term), .. }) = self.rule.actions[at].part() else { continue };
            self.read.set(EVERYTHING);
            if keeps(session, buffer) {
                continue;
            }
            if codes(&self.rule.conditions).any(|code| term.variable().is_some_and(|it| code.binds.contains(&it))) {
                return None;
            }
            let name = self.value(term)?;
            let slots = session.ordered_slots(&session.chunk(session.chunk_named(name)?).slots);
            fixed.extend(term.variable().map(|variable| (variable, Term::Constant(name))));
            if let Statement::Buffer(part) = &mut self.rule.actions[at] {
                let clause = |(slot, value): (Symbol, Value)| {
                    let (slot, value) = (Term::Constant(slot.into()), Term::Constant(value));
                    Clause { op: Op::Equal, slot, value, places: [None; 2] }
                };
                part.chunk = None;
                part.clauses.splice(..0, slots.into_iter().map(clause));
            }
        }
        replace(session, self.rule.conditions.iter_mut().chain(&mut self.rule.actions), &fixed);
        Some(())
    }
}

/// One buffer's part in a pair of firings.
#[derive(Clone, Copy)]
pub(super) struct Role {
    pub buffer: BufferId,
    pub style: Style,
    pub harvested: bool,
    pub first: Usage,
    pub second: Usage,
}

/// Two firings in turn.
pub(super) struct Pair {
    pub first: Parent,
    pub second: Parent,
    /// The buffers that either uses, in the order in which the composed rule names them.
    pub roles: Vec<Role>,
    /// The variables that stand for those buffers' chunks.
    pub chunk_names: Vec<Symbol>,
}

impl Pair {
    pub fn new(session: &mut Session, first: &Firing, second: &Firing) -> Result<Self, Obstacle> {
        let [mut first, mut second] = [first, second].map(|firing| Parent {
            rule: in_order(session, firing.rule(session)),
            values: firing.values.clone(),
            read: Cell::new(0),
        });
        let (one, two) = (buffers(session, &first.rule), buffers(session, &second.rule));
        // The order shows in the trace, as that of the clearings, so it is ACT-R's: the buffers that only the
        // busier rule uses, backwards, and then the other rule's.
        let (more, fewer) = if one.len() < two.len() { (two, one) } else { (one, two) };
        let role = |&buffer: &BufferId| Role {
            buffer,
            style: Style::of(session, buffer),
            harvested: session.is_harvested(buffer),
            first: Usage::of(&first.rule, buffer),
            second: Usage::of(&second.rule, buffer),
        };
        let roles: Vec<_> = more.iter().rev().filter(|it| !fewer.contains(it)).chain(&fewer).map(role).collect();
        // Only the request that the composed rule will itself make can stay indirect.
        let retained = |session: &Session, buffer| {
            let role = roles.iter().find(|role| role.buffer == buffer && role.style == Style::Retrieval);
            role.filter(|_| session.parameter(RETAIN_INDIRECT).is_true()).map(|role| role.second)
        };
        first
            .write_out(session, |session, it| retained(session, it).is_some_and(|next| !next.requests && !next.tests))
            .and_then(|()| second.write_out(session, |session, it| retained(session, it).is_some()))
            .ok_or(Obstacle::UnknownChunk)?;
        let chunk_names = roles.iter().filter_map(|role| session.buffer_variable(role.buffer)).collect();
        Ok(Self { first, second, roles, chunk_names })
    }
}

/// The statements between exclamation marks.
pub(super) fn codes(statements: &[Statement]) -> impl DoubleEndedIterator<Item = &Code> + Clone {
    statements.iter().filter_map(Statement::code)
}

/// The buffers that a rule uses, in alphabetical order.
pub(super) fn buffers(session: &Session, rule: &Rule) -> Vec<BufferId> {
    let mut buffers: Vec<_> = rule.tests().chain(rule.effects()).map(|part| part.buffer).collect();
    buffers.sort_by(|&a, &b| session.symbols.alphabetical(session.buffer(a).name, session.buffer(b).name));
    buffers.dedup();
    buffers
}

/// A rule with its statements and clauses in an order that does not depend on how they were written.
pub(super) fn in_order(session: &Session, rule: &Rule) -> Rule {
    let mut rule = rule.clone();
    for side in [&mut rule.conditions, &mut rule.actions] {
        side.sort_by_key(|statement| match statement {
            Statement::Code(code) => (None, code.kind.written()),
            Statement::Buffer(part) => (Some((part.sign as u8, part.buffer)), ""),
        });
        for statement in side {
            if let Statement::Buffer(part) = statement {
                part.declared = None;
                part.clauses.sort_by(|a, b| {
                    let by_slot = (a.op as u8).cmp(&(b.op as u8)).then_with(|| order(session, a.slot, b.slot));
                    by_slot.then_with(|| order(session, a.value, b.value))
                });
            }
        }
    }
    rule
}

/// Names, then strings, then numbers, then the rest.
fn order(session: &Session, a: Term, b: Term) -> Ordering {
    let kind = |value: Value| match value {
        Value::Nil | Value::Symbol(_) => 0,
        Value::Text(_) => 1,
        _ => 2 + u8::from(value.number().is_none()),
    };
    match (a.written(), b.written()) {
        (Value::Symbol(a), Value::Symbol(b)) if a.is_keyword() != b.is_keyword() => {
            let [a, b] = [a, b].map(|name| session.symbols.name(name));
            a.trim_start_matches(':').cmp(b.trim_start_matches(':'))
        }
        (Value::Symbol(a), Value::Symbol(b)) => session.symbols.alphabetical(a, b),
        (a, b) => kind(a).cmp(&kind(b)).then_with(|| match a.number().zip(b.number()) {
            Some((a, b)) => a.total_cmp(&b),
            None => session.princ(a).cmp(&session.princ(b)),
        }),
    }
}

/// Puts terms in the place of variables, all at once.
pub(super) fn replace<'a>(
    session: &mut Session,
    statements: impl IntoIterator<Item = &'a mut Statement>,
    replacements: &[(Symbol, Term)],
) {
    if replacements.is_empty() {
        return;
    }
    let term_for = |name: Symbol| replacements.iter().find(|it| it.0 == name).map(|it| it.1);
    let written = |name| term_for(name).map(Term::written);
    for statement in statements {
        match statement {
            Statement::Code(code) => {
                code.form = session.substitute_in_code(code, &written);
                code.binds
                    .iter_mut()
                    .for_each(|name| *name = term_for(*name).and_then(Term::variable).unwrap_or(*name));
            }
            Statement::Buffer(Part { chunk, clauses, .. }) => {
                for term in chunk.iter_mut().chain(clauses.iter_mut().flat_map(|it| [&mut it.slot, &mut it.value])) {
                    *term = match *term {
                        Term::Variable(name) => term_for(name).unwrap_or(*term),
                        Term::Constant(list @ Value::Cons(_)) => Term::Constant(session.substitute(list, &written)),
                        constant => constant,
                    };
                }
            }
        }
    }
}
