//! Rewriting two parents so that the same thing has the same term in both.
//!
//! What the first parent left in a slot is what the second found there, so those two terms are made one. A
//! retrieval that the composed rule will skip fixes the values on both sides of it, as does Lisp that it will
//! not run.

use super::PARTIAL_MATCHING;
use super::firing::{EVERYTHING, Pair, Parent, Role, codes, replace};
use super::style::Style;
use crate::core::chunk::Op;
use crate::core::procedural::{Clause, Part, Rule, Sign, Term, variables};
use crate::lisp::{Session, Symbol, Value};

/// That the first term is to be replaced by the second.
type Link = (Term, Term);

pub(super) fn unify(session: &mut Session, pair: &mut Pair) {
    let renamed = rename_apart(session, &pair.first.values, &mut pair.second.values, &pair.chunk_names);
    let Rule { conditions, actions, .. } = &mut pair.second.rule;
    replace(session, conditions.iter_mut().chain(actions), &renamed);
    let chunk_names = &pair.chunk_names;
    let is_open = |term: Term| term.variable().is_some_and(|name| !chunk_names.contains(&name));
    let mut links = Vec::new();
    for role in pair.roles.iter().rev().filter(|role| role.second.tests) {
        match role.style {
            Style::Retrieval if role.first.requests => link_retrieval(session, pair, role, &mut links),
            Style::Goal | Style::Imaginal => link_slots(pair, role, &is_open, &mut links),
            _ => {}
        }
    }
    for code in codes(&pair.first.rule.actions).filter(|code| !code.binds.is_empty()) {
        let used = code.binds.iter().copied().chain(session.variables_in(code.form));
        links.extend(used.filter_map(|name| fix(&pair.first, Term::Variable(name))));
    }
    links.sort_by_key(|&(_, to)| !is_open(to));
    if session.parameter(PARTIAL_MATCHING).is_true() {
        // A constant may have matched only nearly, so a variable keeps to the value that it had.
        for link in links.iter_mut().filter(|link| !is_open(link.1)) {
            *link = fix(&pair.first, link.0).or_else(|| fix(&pair.second, link.0)).unwrap_or(*link);
        }
    }
    let sides = [&pair.first.rule.conditions, &pair.second.rule.conditions];
    let computed: Vec<_> = sides.into_iter().flat_map(|side| codes(side)).flat_map(|it| it.binds.clone()).collect();
    let replacements = solve(&links, &computed);
    for Parent { rule, .. } in [&mut pair.first, &mut pair.second] {
        replace(session, rule.conditions.iter_mut().chain(&mut rule.actions), &replacements);
    }
}

/// Gives the second parent new names for the variables that the first has too.
pub(super) fn rename_apart(
    session: &mut Session,
    first: &[(Symbol, Value)],
    second: &mut [(Symbol, Value)],
    chunk_names: &[Symbol],
) -> Vec<(Symbol, Term)> {
    let has = |values: &[(Symbol, Value)], name: Symbol| values.iter().any(|it| it.0 == name);
    let mut renamed = Vec::new();
    for at in 0..second.len() {
        let old = second[at].0;
        if has(first, old) && !chunk_names.contains(&old) {
            let mut fresh = std::iter::repeat_with(|| session.new_name(old));
            let new = fresh.find(|&name| !has(first, name) && !has(second, name)).unwrap_or(old);
            second[at].0 = new;
            renamed.push((old, Term::Variable(new)));
        }
    }
    renamed
}

/// Links a variable to the value that it had.
fn fix(parent: &Parent, term: Term) -> Option<Link> {
    term.variable().and(parent.value(term)).map(|value| (term, Term::Constant(value)))
}

fn clauses(part: Option<&Part>) -> impl Iterator<Item = &Clause> + Clone {
    part.into_iter().flat_map(|part| &part.clauses)
}

fn link_retrieval(session: &Session, pair: &Pair, role: &Role, links: &mut Vec<Link>) {
    // As in ACT-R, the buffer's variable stands for the retrieved chunk in both parents.
    if let Some(name) = session.buffer_variable(role.buffer).map(Term::Variable) {
        let held = session.buffer_chunk(role.buffer).map(|chunk| (name, Term::Constant(chunk.name.into())));
        let own = fix(&pair.second, name);
        if own.is_none() && pair.first.value(name).is_some() {
            pair.second.read.set(EVERYTHING);
        }
        links.extend(own.or(held));
    }
    for clause in clauses(pair.first.effect(Sign::Request, role.buffer)) {
        links.extend(fix(&pair.first, clause.slot));
        links.extend(fix(&pair.first, clause.value).filter(|_| clause.op == Op::Equal));
    }
    for clause in clauses(pair.second.test(Sign::Chunk, role.buffer)) {
        links.extend([clause.slot, clause.value].into_iter().filter_map(|term| fix(&pair.second, term)));
    }
}

fn link_slots(Pair { first, second, .. }: &Pair, role: &Role, is_open: &dyn Fn(Term) -> bool, links: &mut Vec<Link>) {
    let buffer = role.buffer;
    // ACT-R leaves the goal's variables apart in these two cases, which changes what counts as the same rule.
    let apart = role.first.only_reads() || role.first.asks_change && !role.first.requests && role.second.modifies;
    if role.style == Style::Goal && apart {
        return;
    }
    let request = first.effect(Sign::Request, buffer);
    let written = clauses(request.or_else(|| first.change(buffer)));
    let found = clauses(first.test(Sign::Chunk, buffer).filter(|_| request.is_none()));
    let read = clauses(second.test(Sign::Chunk, buffer));
    let same_slot = |a: &Clause, b: &Clause| first.value(a.slot) == second.value(b.slot);
    let mut link_names = |a: &Clause, b: &Clause| match (a.slot, b.slot) {
        _ if !same_slot(a, b) || role.first.only_reads() => {}
        (Term::Variable(_), _) => links.push((a.slot, b.slot)),
        (_, Term::Variable(_)) => links.push((b.slot, a.slot)),
        _ => {}
    };
    for earlier in found.clone().chain(written.clone()) {
        read.clone().for_each(|later| link_names(earlier, later));
    }
    for earlier in written.clone() {
        clauses(second.change(buffer)).for_each(|later| link_names(earlier, later));
    }
    let untouched = found.filter(|old| written.clone().all(|new| first.value(new.slot) != first.value(old.slot)));
    for left in untouched.chain(written.clone()).filter(|clause| clause.op == Op::Equal) {
        for test in read.clone().filter(|test| same_slot(left, test)) {
            links.push(if is_open(test.value) { (test.value, left.value) } else { (left.value, test.value) });
        }
    }
}

/// What each variable becomes once every link is followed. Those that a condition computes stay.
fn solve(links: &[Link], computed: &[Symbol]) -> Vec<(Symbol, Term)> {
    let mut replacements: Vec<(Symbol, Term)> = Vec::new();
    for &(from, to) in links {
        let current = |term: Term| replacements.iter().find(|it| term == Term::Variable(it.0)).map_or(term, |it| it.1);
        // Of two variables that are linked both ways, the later link chooses the name.
        let reversed = from == current(to) && from.variable().is_some();
        let (from, to) = if reversed { (from, to) } else { (current(from), current(to)) };
        if let Some(name) = from.variable().filter(|name| from != to && !computed.contains(name)) {
            replacements.retain(|it| Term::Variable(it.0) != to);
            replacements.iter_mut().filter(|it| it.1 == from).for_each(|it| it.1 = to);
            replacements.push((name, to));
        }
    }
    replacements
}

/// Fixes each variable in a composed rule's actions that lost the condition which bound it.
pub(super) fn fix_unbound(session: &mut Session, rule: &mut Rule, second: &Parent) {
    let mut bound = variables(session, &rule.conditions);
    bound.extend(codes(&rule.actions).flat_map(|code| &code.binds));
    bound.extend(rule.tests().filter_map(|part| session.buffer_variable(part.buffer)));
    let unbound = variables(session, &rule.actions).into_iter().filter(|name| !bound.contains(name));
    let fixed: Vec<_> = unbound.filter_map(|name| Some((name, fix(second, Term::Variable(name))?.1))).collect();
    replace(session, &mut rule.actions, &fixed);
}
