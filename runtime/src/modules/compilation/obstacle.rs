//! Whether one rule could stand for two.
//!
//! A composed rule tests the buffers as the first parent found them, and acts once. So it can stand for both only
//! if whatever the second parent looked at was settled before the first fired or by the first itself, and if
//! doing both parents' actions at one moment neither jams a module nor leaves a buffer in another state.

use super::firing::{Pair, Parent, Role, codes};
use super::reason::Obstacle;
use super::style::{Style, Usage};
use super::{COMPILE_INDIRECT, PARTIAL_MATCHING, RETAIN_INDIRECT};
use crate::core::chunk::Op;
use crate::core::procedural::{Clause, CodeKind, Part, Rule, Sign, Statement, variables};
use crate::core::sym;
use crate::lisp::{Session, Symbol};

/// The reason that goes with the first condition that holds.
fn first_of<const N: usize>(cases: [(bool, &'static str); N]) -> Option<&'static str> {
    cases.into_iter().find(|case| case.0).map(|case| case.1)
}

/// Why a rule can be neither parent, if so.
pub(super) fn in_rule(session: &Session, rule: &Rule) -> Option<&'static str> {
    let all_code = || codes(&rule.conditions).chain(codes(&rule.actions));
    let chained = |side: &[Statement]| {
        let binds = codes(side).filter(|code| code.kind == CodeKind::SafeBind);
        let mut used = binds.clone().flat_map(|code| session.variables_in(code.form));
        used.any(|name| binds.clone().any(|code| code.binds.contains(&name)))
    };
    let computed = |part: &Part| {
        let kept = session.parameter(RETAIN_INDIRECT).is_true() && Style::of(session, part.buffer) == Style::Retrieval;
        let name = part.chunk.and_then(|chunk| chunk.variable());
        !kept && name.is_some_and(|name| all_code().any(|code| code.binds.contains(&name)))
    };
    let mut indirect = rule.effects().filter(|part| part.chunk.is_some());
    first_of([
        (
            all_code().any(|code| matches!(code.kind, CodeKind::Eval | CodeKind::Bind | CodeKind::BindMany)),
            "it runs Lisp that is not marked as safe",
        ),
        (rule.effects().any(|part| part.sign == Sign::Overwrite), "it overwrites a buffer"),
        (
            rule.tests().flat_map(|part| &part.clauses).any(|clause| clause.op != Op::Equal),
            "a condition has a modifier such as `-` or `<`",
        ),
        (chained(&rule.conditions) || chained(&rule.actions), "one `!safe-bind!` uses the result of another"),
        (indirect.clone().any(computed), "an action takes its slots from a chunk that Lisp chooses"),
        (
            indirect.next().is_some() && session.parameter(COMPILE_INDIRECT).is_nil(),
            "an action takes its slots from a chunk, and `:cia` is off",
        ),
    ])
}

/// Why a rule cannot be the first parent, if so.
pub(super) fn in_first_rule(rule: &Rule) -> Option<&'static str> {
    let repeated =
        |part: &Part| rule.effects().filter(|it| (it.sign, it.buffer) == (part.sign, part.buffer)).count() > 1;
    first_of([
        (codes(&rule.actions).any(|code| code.kind == CodeKind::Stop), "it stops the run"),
        (rule.effects().any(|part| part.sign != Sign::Clear && repeated(part)), "it acts twice on one buffer"),
    ])
}

/// What keeps a pair apart, if anything does.
pub(super) fn between(session: &Session, pair: &Pair) -> Option<Obstacle> {
    // As in ACT-R, a buffer that is only ever queried is no obstacle, and the first parent's query stands for both.
    let involves = |usage: Usage| Usage { queries: false, ..usage } != Usage::default();
    pair.roles.iter().filter(|role| involves(role.first) || involves(role.second)).find_map(|role| {
        let reason = misuse(role.style, role.first)
            .or_else(|| misuse(role.style, role.second))
            .or_else(|| in_actions(role))
            .or_else(|| in_queries(pair, role))
            .or_else(|| in_tests(session, pair, role));
        reason.map(|reason| Obstacle::Buffer(role.buffer, reason))
    })
}

/// A use of a buffer that its style does not provide for.
fn misuse(style: Style, usage: Usage) -> Option<&'static str> {
    first_of([
        (usage.clears, "one of them clears it"),
        (usage.modifies && usage.asks_change, "one of them modifies it with both `=` and `*`"),
        (usage.changes() && !(style.is_writable() && usage.tests), "one of them modifies it"),
        (style == Style::Goal && usage.queries, "one of them queries it"),
        (style == Style::Motor && usage.tests, "one of them tests its chunk"),
        (style == Style::Imaginal && usage.asks_change && usage.requests, "one of them has both `*` and `+`"),
    ])
}

/// Whether the first parent leaves the buffer's module at work.
fn is_at_work(role: &Role) -> bool {
    role.first.requests || role.style == Style::Imaginal && role.first.asks_change
}

fn in_actions(role: &Role) -> Option<&'static str> {
    let Role { first, second, style, .. } = *role;
    first_of([
        (is_at_work(role) && second.requests && style != Style::Retrieval, "their requests would come at once"),
        (
            first.modifies && !first.requests && second.asks_change,
            "the first modifies with `=` and the second with `*`",
        ),
    ])
}

fn in_queries(pair: &Pair, role: &Role) -> Option<&'static str> {
    let later = &pair.second.test(Sign::Query, role.buffer)?.clauses;
    if !is_at_work(role) {
        let earlier = &pair.first.test(Sign::Query, role.buffer)?.clauses;
        let same = earlier.len() == later.len() && earlier.iter().zip(later).all(|(a, b)| same_clause(a, b));
        return (!same).then_some("their queries differ");
    }
    let asks = |clause: &Clause, query, value| clause.slot.written().is(query) && clause.value.written().is(value);
    let foreseen = |clause: &Clause| match role.second.tests {
        true => role.style == Style::Retrieval || asks(clause, sym::STATE, sym::FREE),
        false => {
            asks(clause, sym::STATE, sym::BUSY) || role.style != Style::Motor && asks(clause, sym::BUFFER, sym::EMPTY)
        }
    };
    (!later.iter().all(foreseen)).then_some("the second asks how the first one's request turned out")
}

pub(super) fn same_clause(a: &Clause, b: &Clause) -> bool {
    (a.op, a.slot, a.value) == (b.op, b.slot, b.value)
}

fn in_tests(session: &Session, pair: &Pair, role: &Role) -> Option<&'static str> {
    let Role { buffer, style, harvested, first, second } = *role;
    let test = pair.second.test(Sign::Chunk, buffer)?;
    let names_chunk = |side: &[Statement]| {
        session.buffer_variable(buffer).is_some_and(|name: Symbol| variables(session, side).contains(&name))
    };
    let written = pair.first.effect(Sign::Request, buffer).or_else(|| pair.first.change(buffer));
    let only_kept = !first.requests && first.modifies && written.is_some_and(|part| part.clauses.is_empty());
    // ACT-R lets this through when the second parent waits for the imaginal module and asks nothing of it.
    let excused = second.queries && !second.asks_change;
    first_of([
        (first.requests && style == Style::Perceptual, "the second needs what the first asked to perceive"),
        (first.only_reads() && (harvested || style == Style::Retrieval), "the second tests a chunk that came later"),
        (
            style.is_writable() && harvested && second.only_reads() && written.is_some() && !only_kept,
            "the second harvests what the first wrote",
        ),
        (
            first.requests
                && (names_chunk(&pair.second.rule.conditions)
                    || style.is_writable() && !excused && names_chunk(&pair.second.rule.actions)),
            "the second uses the name of a chunk that the first asked for",
        ),
        (
            style.is_writable()
                && session.parameter(PARTIAL_MATCHING).is_nil()
                && written.is_some_and(|written| disagree(session, (&pair.first, written), (&pair.second, test))),
            "something else changed it between the two",
        ),
    ])
}

/// Whether a slot that was written held something else by the time that it was tested.
fn disagree(session: &Session, (writer, written): (&Parent, &Part), (reader, read): (&Parent, &Part)) -> bool {
    written.clauses.iter().any(|put| {
        let mut tests = read.clauses.iter().filter(|test| reader.value(test.slot) == writer.value(put.slot));
        let value = |parent: &Parent, clause: &Clause| session.true_name(parent.value(clause.value).into());
        tests.any(|test| !session.same(value(writer, put), value(reader, test)))
    })
}
