//! Which production can follow which, and the mistakes that only that order shows.
//!
//! A firing settles some slots of the goal and the imaginal chunk: those that it tested and those that it set. Any
//! production whose tests agree with those may be next. That errs towards too many successors, never too few,
//! unless a task changes the buffers in between.

use super::usage::{is_workspace, needs_value, plain_slot};
use super::{Linter, rules_of};
use crate::buffer::BufferId;
use crate::chunk::Op;
use crate::modules::procedural::{Part, ProductionId, Rule, Sign};
use crate::{Session, Symbol, Value, sym};

/// The most productions whose order is worked out, since that compares every pair.
pub const MOST_FOLLOWED: usize = 2000;
/// The buffers that only a request fills.
const ON_REQUEST: [Symbol; 4] = [sym::RETRIEVAL, sym::IMAGINAL, Symbol::of("VISUAL"), Symbol::of("AURAL")];

/// What is certain just after a production has fired.
#[derive(Default)]
struct Aftermath {
    /// Later entries win. `None` is a value that is not known.
    slots: Vec<(BufferId, Symbol, Option<Value>)>,
    /// The buffers whose other slots are empty.
    renewed: Vec<BufferId>,
}

impl Aftermath {
    fn of(session: &Session, id: ProductionId, rule: &Rule) -> Self {
        let mut after = Self::default();
        let tests = rule.tests().filter(|part| part.sign == Sign::Chunk);
        let (changes, others): (Vec<_>, Vec<_>) = rule.effects().partition(|part| part.sign == Sign::Chunk);
        for part in tests.chain(changes).chain(others).filter(|part| is_workspace(session, part.buffer)) {
            let is_spelt_out = part.chunk.is_none() && part.clauses.iter().all(|it| it.slot.variable().is_none());
            let is_prompt = part.sign == Sign::Chunk || session.buffer(part.buffer).name == sym::GOAL;
            let is_new = matches!(part.sign, Sign::Request | Sign::Overwrite);
            if !is_spelt_out || !is_prompt || is_new {
                after.slots.retain(|it| it.0 != part.buffer);
            }
            if is_spelt_out && is_prompt {
                after.renewed.extend(is_new.then_some(part.buffer));
                let settled = part.clauses.iter().filter(|clause| clause.op == Op::Equal);
                let at = after.slots.len();
                after.slots.extend(settled.filter_map(|it| Some((part.buffer, plain_slot(it)?, it.value.constant()))));
                // Of `state start  state =s`, the constant says more.
                after.slots[at..].sort_by_key(|it| it.2.is_some());
            }
        }
        after.slots.retain(|it| !empties(session, id, rule, it.0));
        after
    }

    fn admits(&self, session: &Session, next: &Rule) -> bool {
        next.tests().filter(|part| part.sign == Sign::Chunk).all(|part| {
            part.clauses.iter().all(|clause| {
                let Some(slot) = plain_slot(clause) else { return true };
                let settled = self.slots.iter().rfind(|it| (it.0, it.1) == (part.buffer, slot));
                let held = settled.map_or(self.renewed.contains(&part.buffer).then_some(Value::Nil), |it| it.2);
                match (held, clause.value.constant()) {
                    (None | Some(Value::Cons(_)), _) => true,
                    (Some(held), Some(wanted)) => session.compare(held, clause.op, wanted),
                    (Some(held), None) => held.is_true() || !needs_value(clause),
                }
            })
        })
    }
}

fn fills(rule: &Rule, buffer: BufferId) -> bool {
    rule.effects().any(|part| part.buffer == buffer && matches!(part.sign, Sign::Request | Sign::Overwrite))
}

fn empties(session: &Session, id: ProductionId, rule: &Rule, buffer: BufferId) -> bool {
    let is_cleared = session.mind.procedural.implicit_clearings(id).contains(&buffer)
        || rule.effects().any(|part| (part.sign, part.buffer) == (Sign::Clear, buffer));
    is_cleared && !fills(rule, buffer)
}

fn chunk_test(rule: &Rule, buffer: BufferId) -> Option<&Part> {
    rule.tests().find(|part| (part.sign, part.buffer) == (Sign::Chunk, buffer))
}

/// Which production can follow which.
pub struct Flow<'a> {
    session: &'a Session,
    rules: Vec<(ProductionId, &'a Rule)>,
    /// For each, those that its goal and imaginal slots admit.
    next: Vec<Vec<usize>>,
}

impl<'a> Flow<'a> {
    /// The order of the current model's productions, unless it has more than [`MOST_FOLLOWED`].
    pub fn of(session: &'a Session) -> Option<Self> {
        let rules = Some(rules_of(session)).filter(|rules| rules.len() <= MOST_FOLLOWED)?;
        let successors = |&(id, rule): &(ProductionId, &Rule)| {
            let after = Aftermath::of(session, id, rule);
            (0..rules.len()).filter(|&next| after.admits(session, rules[next].1)).collect()
        };
        Some(Self { session, next: rules.iter().map(successors).collect(), rules })
    }

    /// The productions' names, in order of definition.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.rules.iter().map(|(_, rule)| rule.name)
    }

    /// Each pair of places in [`Flow::names`] of which the second can be the next to fire after the first.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self.next.iter().enumerate().flat_map(|(from, next)| next.iter().map(move |&to| (from, to)));
        let buffers: Vec<_> = ON_REQUEST[..2].iter().filter_map(|&name| self.session.find_buffer(name)).collect();
        pairs.filter(move |&(from, to)| !buffers.iter().any(|&it| self.empties(from, it) && self.needs(to, it)))
    }

    fn empties(&self, at: usize, buffer: BufferId) -> bool {
        empties(self.session, self.rules[at].0, self.rules[at].1, buffer)
    }

    fn needs(&self, at: usize, buffer: BufferId) -> bool {
        chunk_test(self.rules[at].1, buffer).is_some()
    }

    /// For each production, one of `starts` that leads to it through none but those that `passes` accepts.
    fn reach(&self, starts: impl Fn(usize) -> bool, passes: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.rules.len()];
        let mut open: std::collections::VecDeque<_> =
            (0..self.rules.len()).filter(|&at| starts(at)).map(|at| (at, at)).collect();
        while let Some((at, origin)) = open.pop_front() {
            for &next in self.next[at].iter().filter(|&&next| next != origin || at == origin) {
                if origins[next].is_none_or(|known| known == next && origin != next) {
                    origins[next] = Some(origin);
                    open.extend(passes(next).then_some((next, origin)));
                }
            }
        }
        origins
    }
}

impl Linter<'_> {
    pub(super) fn flow(&mut self) {
        let session = self.session;
        let Some(flow) = Flow::of(session) else { return };
        for buffer in ON_REQUEST.iter().filter_map(|&name| session.find_buffer(name)) {
            let name = session.buffer(buffer).name;
            let is_supplied = self.usage.preset.contains(&buffer) || self.usage.task_words.contains(&name);
            match self.usage.filled.contains(&buffer) {
                _ if is_supplied || self.usage.opaque.contains(&buffer) => {}
                true => self.harvested(&flow, buffer),
                false if ON_REQUEST[..2].contains(&name) => self.never_filled(buffer),
                false => {}
            }
        }
        session.find_buffer(sym::RETRIEVAL).inspect(|&buffer| self.unhandled_failures(&flow, buffer));
    }

    fn never_filled(&mut self, buffer: BufferId) {
        if let Some((rule, test)) = self.rules.iter().find_map(|&(_, rule)| Some((rule, chunk_test(rule, buffer)?))) {
            let name = self.buffer_name(buffer);
            let message = format!("production `{}` can never match: nothing fills `{name}`", self.shown(rule.name));
            let help =
                format!("make a request with `+{name}>`; if a task fills it, say so with `declare-buffer-usage`");
            self.hint(test.place, "lint::never_matches", message, help);
        }
    }

    fn harvested(&mut self, flow: &Flow, buffer: BufferId) {
        let fills = |at: usize| fills(flow.rules[at].1, buffer);
        let may_be_full = flow.reach(fills, |at| !flow.empties(at, buffer));
        let emptied_by = flow.reach(|at| flow.empties(at, buffer), |at| !fills(at) && !flow.needs(at, buffer));
        // A production that hands over to just these, all of which need what it has thrown away.
        let is_dead_end = |from: usize| {
            let goal = flow.rules[from].1.effects().find(|it| self.session.buffer(it.buffer).name == sym::GOAL);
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
            let heir = flow.next[from].iter().find(hands_to).copied().filter(|&to| to != from);
            heir.filter(|_| flow.empties(from, buffer) && flow.next[from].iter().all(|&to| flow.needs(to, buffer)))
        };
        let mut culprits: Vec<_> = (0..flow.rules.len())
            .map(|at| emptied_by[at].filter(|&by| by != at && may_be_full[at].is_none()))
            .collect();
        for from in 0..flow.rules.len() {
            is_dead_end(from).inspect(|&to| culprits[to] = Some(from));
        }
        for (&(_, rule), culprit) in flow.rules.iter().zip(culprits) {
            let (Some(test), Some((_, culprit))) = (chunk_test(rule, buffer), culprit.map(|at| flow.rules[at])) else {
                continue;
            };
            let (name, by) = (self.buffer_name(buffer), self.shown(culprit.name));
            let place = culprit.place.map(|place| format!(" ({})", self.session.place_text(place))).unwrap_or_default();
            let (done, help) = match culprit.effects().any(|part| part.buffer == buffer) {
                true => ("cleared", format!("remove `-{name}>` there, or request it again")),
                false => (
                    "harvested",
                    format!("testing a buffer clears it: to keep it, add `={name}>` to the actions of `{by}`"),
                ),
            };
            let message = format!("`{}` tests `{name}` after `{by}`{place} has {done} it", self.shown(rule.name));
            self.hint(test.place, "lint::harvested", message, help);
        }
    }

    fn unhandled_failures(&mut self, flow: &Flow, buffer: BufferId) {
        let notices = |at: usize| {
            let queries = flow.rules[at].1.tests().filter(|it| (it.sign, it.buffer) == (Sign::Query, buffer));
            let said = [(sym::BUFFER, sym::FAILURE), (sym::STATE, sym::ERROR), (sym::ERROR, sym::T)];
            let denies_chunk =
                |part: &Part| part.clauses.iter().any(|it| it.op == Op::Not && it.value.written().is(sym::FULL));
            queries
                .into_iter()
                .any(|part| denies_chunk(part) || said.iter().any(|&(query, value)| part.says(query, value)))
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
            [second] => format!(" or of `{}`", self.shown(second.name)),
            rest => format!(" or of {} more", rest.len()),
        };
        let message =
            format!("no production handles a failure of the retrieval of `{}`{others}", self.shown(first.name));
        let place = first.effects().find(|part| part.buffer == buffer).and_then(|part| part.place);
        self.hint(
            place,
            "lint::unhandled_failure",
            message,
            "if it can fail, add one that tests `?retrieval> buffer failure`",
        );
    }
}
