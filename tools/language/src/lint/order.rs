//! The mistakes that only the order of productions shows.

use mindfield_runtime::buffer::BufferId;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::Linter;
use mindfield_runtime::procedural::{Part, Sign};
use mindfield_runtime::sym;

use crate::flow::{Flow, ON_REQUEST, chunk_test, fills};

pub(super) fn lint(linter: &mut Linter) {
    let session = linter.session;
    let Some(flow) = Flow::of(session) else { return };
    for buffer in ON_REQUEST.iter().filter_map(|&name| session.find_buffer(name)) {
        let name = session.buffer(buffer).name;
        let is_supplied = linter.usage.preset.contains(&buffer) || linter.usage.task_words.contains(&name);
        match linter.usage.filled.contains(&buffer) {
            _ if is_supplied || linter.usage.opaque.contains(&buffer) => {}
            true => harvested(linter, &flow, buffer),
            false if ON_REQUEST[..2].contains(&name) => never_filled(linter, buffer),
            false => {}
        }
    }
    session.find_buffer(sym::RETRIEVAL).inspect(|&buffer| unhandled_failures(linter, &flow, buffer));
}

fn never_filled(linter: &mut Linter, buffer: BufferId) {
    if let Some((rule, test)) = linter.rules.iter().find_map(|&(_, rule)| Some((rule, chunk_test(rule, buffer)?))) {
        let name = linter.buffer_name(buffer);
        let message = format!("production `{}` can never match: nothing fills `{name}`", linter.shown(rule.name));
        let help = format!("make a request with `+{name}>`; if a task fills it, say so with `declare-buffer-usage`");
        linter.hint(test.place, "lint::never_matches", message, help);
    }
}

fn harvested(linter: &mut Linter, flow: &Flow, buffer: BufferId) {
    let fills = |at: usize| fills(flow.rules[at].1, buffer);
    let may_be_full = flow.reach(fills, |at| !flow.empties(at, buffer));
    let emptied_by = flow.reach(|at| flow.empties(at, buffer), |at| !fills(at) && !flow.needs(at, buffer));
    // A production that hands over to just these, all of which need what it has thrown away.
    let is_dead_end = |from: usize| {
        let goal = flow.rules[from].1.effects().find(|it| linter.session.buffer(it.buffer).name == sym::GOAL);
        let hands_to = |&&to: &&usize| {
            let tests = goal.and_then(|goal| Some((goal, chunk_test(flow.rules[to].1, goal.buffer)?)));
            tests.is_some_and(|(set, tested)| {
                let is_set = |slot, value| set.clauses.iter().any(|it| (it.slot, it.value) == (slot, value));
                tested
                    .clauses
                    .iter()
                    .any(|it| it.op == Op::Equal && it.value.variable().is_none() && is_set(it.slot, it.value))
            })
        };
        let successor = flow.next[from].iter().find(hands_to).copied().filter(|&to| to != from);
        successor.filter(|_| flow.empties(from, buffer) && flow.next[from].iter().all(|&to| flow.needs(to, buffer)))
    };
    let mut emptiers: Vec<_> =
        (0..flow.rules.len()).map(|at| emptied_by[at].filter(|&by| by != at && may_be_full[at].is_none())).collect();
    for from in 0..flow.rules.len() {
        is_dead_end(from).inspect(|&to| emptiers[to] = Some(from));
    }
    for (&(_, rule), emptier) in flow.rules.iter().zip(emptiers) {
        let (Some(test), Some((_, emptier))) = (chunk_test(rule, buffer), emptier.map(|at| flow.rules[at])) else {
            continue;
        };
        let (name, by) = (linter.buffer_name(buffer), linter.shown(emptier.name));
        let place = emptier.place.map(|place| format!(" ({})", linter.session.place_text(place))).unwrap_or_default();
        let (done, help) = match emptier.effects().any(|part| part.buffer == buffer) {
            true => ("cleared", format!("remove `-{name}>` there, or request it again")),
            false => (
                "harvested",
                format!("testing a buffer clears it: to keep it, add `={name}>` to the actions of `{by}`"),
            ),
        };
        let message = format!("`{}` tests `{name}` after `{by}`{place} has {done} it", linter.shown(rule.name));
        linter.hint(test.place, "lint::harvested", message, help);
    }
}

fn unhandled_failures(linter: &mut Linter, flow: &Flow, buffer: BufferId) {
    let notices = |at: usize| {
        let queries = flow.rules[at].1.tests().filter(|it| (it.sign, it.buffer) == (Sign::Query, buffer));
        let said = [(sym::BUFFER, sym::FAILURE), (sym::STATE, sym::ERROR), (sym::ERROR, sym::T)];
        let denies_chunk =
            |part: &Part| part.clauses.iter().any(|it| it.op == Op::Not && it.value.written().is(sym::FULL));
        queries.into_iter().any(|part| denies_chunk(part) || said.iter().any(|&(query, value)| part.says(query, value)))
    };
    let is_ever_noticed = (0..flow.rules.len()).any(notices);
    let is_unhandled = |&at: &usize| {
        let waits = |&next: &usize| flow.needs(next, buffer);
        let next = &flow.next[at];
        fills(flow.rules[at].1, buffer)
            && if is_ever_noticed { !next.is_empty() && next.iter().all(waits) } else { next.iter().any(waits) }
    };
    let unhandled: Vec<_> = (0..flow.rules.len()).filter(is_unhandled).map(|at| flow.rules[at].1).collect();
    let Some(first) = unhandled.first() else { return };
    let others = match &unhandled[1..] {
        [] => String::new(),
        [second] => format!(" or of `{}`", linter.shown(second.name)),
        rest => format!(" or of {} more", rest.len()),
    };
    let message = format!("no production handles a failure of the retrieval of `{}`{others}", linter.shown(first.name));
    let place = first.effects().find(|part| part.buffer == buffer).and_then(|part| part.place);
    linter.hint(
        place,
        "lint::unhandled_failure",
        message,
        "if it can fail, add one that tests `?retrieval> buffer failure`",
    );
}
