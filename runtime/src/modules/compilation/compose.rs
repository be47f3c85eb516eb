//! Joining two unified parents into one rule.
//!
//! The rule tests what the first parent tested, and whatever the second tested that the first did not bring
//! about. It does what both did, with the second's writing on top of the first's, less a retrieval that the second
//! used up or replaced.

use super::firing::{Pair, Role, codes, replace};
use super::obstacle::same_clause;
use super::style::Style;
use super::unify::fix_unbound;
use crate::core::chunk::Op;
use crate::core::procedural::{Clause, Code, CodeKind, Part, Rule, Sign, Statement, Term};
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

pub(super) fn compose(session: &mut Session, pair: &Pair, name: Symbol) -> Rule {
    let place = pair.first.rule.place;
    let mut rule = Rule { name, documentation: Value::Nil, conditions: Vec::new(), actions: Vec::new(), place };
    for role in &pair.roles {
        rule.conditions.extend([test(pair, role), query(pair, role)].into_iter().flatten().map(Statement::Buffer));
        rule.actions.extend(actions(pair, role).into_iter().flatten().map(Statement::Buffer));
    }
    add_code(session, pair, &mut rule);
    fix_unbound(session, &mut rule, &pair.second);
    rule
}

/// The slot that a clause of either parent named.
fn slot(pair: &Pair, clause: &Clause) -> Option<Value> {
    pair.first.value(clause.slot).or_else(|| pair.second.value(clause.slot))
}

fn writes(pair: &Pair, action: Option<&Part>, clause: &Clause) -> bool {
    action.is_some_and(|action| action.clauses.iter().any(|own| slot(pair, own) == slot(pair, clause)))
}

fn test(pair: &Pair, role: &Role) -> Option<Part> {
    let earlier = pair.first.test(Sign::Chunk, role.buffer);
    let later = pair.second.test(Sign::Chunk, role.buffer).filter(|_| !role.first.requests);
    let (Some(earlier), Some(later)) = (earlier, later) else { return earlier.or(later).cloned() };
    let unwritten = later.clauses.iter().filter(|clause| !writes(pair, pair.first.change(role.buffer), clause));
    let mut clauses: Vec<Clause> = Vec::new();
    for clause in earlier.clauses.iter().chain(unwritten) {
        clauses.retain(|old| !same_clause(old, clause));
        clauses.push(*clause);
    }
    Some(Part { clauses, ..*earlier })
}

fn query(pair: &Pair, role: &Role) -> Option<Part> {
    if role.style == Style::Goal {
        return None;
    }
    let earlier = pair.first.test(Sign::Query, role.buffer);
    if earlier.is_some() || role.first.requests || role.first.asks_change && role.second.tests {
        return earlier.cloned();
    }
    let mut later = pair.second.test(Sign::Query, role.buffer)?.clone();
    // The buffer was empty only because the first parent had harvested it. For the imaginal, ACT-R takes it so
    // even if the first parent never looked there.
    if role.harvested && (role.first.only_reads() || role.style == Style::Imaginal && !role.first.tests) {
        later.clauses.retain(|it| !(it.slot.written().is(sym::BUFFER) && it.value.written().is(sym::EMPTY)));
    }
    Some(later).filter(|later| !later.clauses.is_empty())
}

/// The modification and the request.
fn actions(pair: &Pair, role: &Role) -> [Option<Part>; 2] {
    let [(change, request), (next_change, next_request)] = [&pair.first, &pair.second]
        .map(|parent| (parent.change(role.buffer), parent.effect(Sign::Request, role.buffer)));
    match (change, request) {
        (_, Some(_)) if role.style == Style::Retrieval && (role.second.tests || role.second.requests) => {
            [None, next_request.cloned()]
        }
        (_, Some(request)) => [change.cloned(), Some(overlaid(pair, request, next_change))],
        // The first parent only kept the chunk for the second to harvest.
        (Some(_), None) if role.harvested && role.second.only_reads() => [None, None],
        (Some(change), None) => [Some(overlaid(pair, change, next_change)), next_request.cloned()],
        (None, None) => [next_change.cloned(), next_request.cloned()],
    }
}

/// An action that also writes what a later one wrote.
fn overlaid(pair: &Pair, under: &Part, over: Option<&Part>) -> Part {
    let kept = under.clauses.iter().filter(|clause| clause.op != Op::Equal || !writes(pair, over, clause));
    Part { clauses: kept.chain(over.iter().flat_map(|over| &over.clauses)).copied().collect(), ..*under }
}

/// Adds the parents' Lisp, in ACT-R's order. What both would evaluate is evaluated once, and the first parent's
/// actions bind nothing, since their results have become constants.
fn add_code(session: &mut Session, Pair { first, second, .. }: &Pair, rule: &mut Rule) {
    let pick = |side: &[Statement], binds: bool| -> Vec<Code> {
        codes(side).rev().filter(|code| code.binds.is_empty() != binds).cloned().collect()
    };
    let (later_binds, mut earlier_binds) = (pick(&second.rule.conditions, true), pick(&first.rule.conditions, true));
    let mut twins = Vec::new();
    earlier_binds.retain(|code| {
        let twin = later_binds.iter().find(|later| session.equalp(later.form, code.form));
        twins.extend(twin.map(|twin| (code.binds[0], Term::Variable(twin.binds[0]))));
        twin.is_none()
    });
    let conditions =
        [pick(&first.rule.conditions, false), earlier_binds, later_binds, pick(&second.rule.conditions, false)];
    let actions =
        [pick(&first.rule.actions, false), pick(&second.rule.actions, true), pick(&second.rule.actions, false)];
    let counts = [conditions[0].len(), actions[0].len()];
    rule.conditions.splice(..0, conditions.into_iter().flatten().map(Statement::Code));
    rule.actions.splice(..0, actions.into_iter().flatten().map(Statement::Code));
    replace(session, rule.conditions.iter_mut().chain(&mut rule.actions), &twins);
    for (side, count) in [&mut rule.conditions, &mut rule.actions].into_iter().zip(counts) {
        for at in (0..count).rev() {
            let test = side[at].code().filter(|code| code.kind == CodeKind::SafeEval);
            let repeats =
                |code: &Code| test.is_some_and(|it| it.kind == code.kind && session.equal(it.form, code.form));
            if codes(&side[at + 1..]).any(repeats) {
                side.remove(at);
            }
        }
    }
}
