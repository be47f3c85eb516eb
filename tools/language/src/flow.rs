//! Which production can follow which.
//!
//! A firing settles some slots of the goal and the imaginal chunk: those that it tested and those that it set. Any
//! production whose tests agree with those may be next. That errs towards too many successors, never too few,
//! unless a task changes the buffers in between.

use mindfield_runtime::buffer::BufferId;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{is_workspace, needs_value, plain_slot, productions};
use mindfield_runtime::procedural::{Part, Procedural, ProductionId, Rule, Sign};
use mindfield_runtime::{Session, Symbol, Value, sym};

/// The most productions whose order is worked out, since that compares every pair.
pub(crate) const MAX_FOLLOWED: usize = 2000;
/// The buffers that only a request fills.
pub(crate) const ON_REQUEST: [Symbol; 4] = [sym::RETRIEVAL, sym::IMAGINAL, Symbol::of("VISUAL"), Symbol::of("AURAL")];

/// What is certain just after a production has fired.
#[derive(Default)]
struct AfterFiring {
    /// Later entries win. `None` is a value that is not known.
    slots: Vec<(BufferId, Symbol, Option<Value>)>,
    /// The buffers whose other slots are empty.
    renewed: Vec<BufferId>,
}

impl AfterFiring {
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

/// Whether a production puts a new chunk in a buffer, or asks for one.
pub(crate) fn fills(rule: &Rule, buffer: BufferId) -> bool {
    rule.effects().any(|part| part.buffer == buffer && matches!(part.sign, Sign::Request | Sign::Overwrite))
}

fn empties(session: &Session, id: ProductionId, rule: &Rule, buffer: BufferId) -> bool {
    let is_cleared = session.module::<Procedural>().implicit_clearings(id).contains(&buffer)
        || rule.effects().any(|part| (part.sign, part.buffer) == (Sign::Clear, buffer));
    is_cleared && !fills(rule, buffer)
}

/// A production's test of the chunk in a buffer.
pub(crate) fn chunk_test(rule: &Rule, buffer: BufferId) -> Option<&Part> {
    rule.tests().find(|part| (part.sign, part.buffer) == (Sign::Chunk, buffer))
}

/// Which production can follow which.
pub(crate) struct Flow<'a> {
    session: &'a Session,
    pub rules: Vec<(ProductionId, &'a Rule)>,
    /// For each, those that its goal and imaginal slots admit.
    pub next: Vec<Vec<usize>>,
}

impl<'a> Flow<'a> {
    /// The order of the current model's productions, unless it has more than [`MAX_FOLLOWED`].
    pub fn of(session: &'a Session) -> Option<Self> {
        let rules = Some(productions(session)).filter(|rules| rules.len() <= MAX_FOLLOWED)?;
        let successors = |&(id, rule): &(ProductionId, &Rule)| {
            let after = AfterFiring::of(session, id, rule);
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

    pub fn empties(&self, at: usize, buffer: BufferId) -> bool {
        empties(self.session, self.rules[at].0, self.rules[at].1, buffer)
    }

    pub fn needs(&self, at: usize, buffer: BufferId) -> bool {
        chunk_test(self.rules[at].1, buffer).is_some()
    }

    /// For each production, one of `starts` that leads to it through none but those that `passes` accepts.
    pub fn reach(&self, starts: impl Fn(usize) -> bool, passes: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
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
