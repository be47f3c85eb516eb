//! Searched buffers: a production's test of one looks through its set, and takes the first member that fits.
//!
//! While a production is tested, the member stands in the buffer. Invariant: what the buffer held is back there
//! when the test ends, and only a selection leaves a member in it.

use std::ops::Range;

use super::conflict_set::Contender;
use super::matching::Near;
use super::operand::Slot;
use super::program::Check;
use super::utility::Highest;
use super::{ProductionId, Rule, Sign, Statement, matching};
use crate::core::buffer::BufferId;
use crate::core::chunk::ChunkId;
use crate::lisp::{Result, Session, Value};

/// For each buffer that this conflict resolution has searched, its members in the order in which they are tried.
pub(super) type Orders = Vec<(BufferId, Vec<ChunkId>)>;

/// What the buffers held before a test put members of their sets in them.
#[derive(Default)]
pub(super) struct Displaced(smallvec::SmallVec<[(BufferId, Option<ChunkId>); 2]>);

impl Displaced {
    pub fn restore(self, session: &mut Session) {
        self.0.into_iter().rev().for_each(|(buffer, chunk)| session.mind.buffers[buffer.index()].chunk = chunk);
    }
}

/// As in ACT-R, the test of a searched buffer changes places with any test of a plain one that directly follows it.
pub(super) fn put_searches_later(session: &Session, rule: &mut Rule) {
    let is_searched = |test: &Statement| {
        test.part().filter(|part| part.sign == Sign::Chunk).map(|part| session.is_searched(part.buffer))
    };
    let conditions = &mut rule.conditions;
    for start in (0..conditions.len()).rev() {
        let mut at = start;
        while is_searched(&conditions[at]) == Some(true)
            && let Some(next) = (at + 1..conditions.len()).find(|&next| conditions[next].part().is_some())
            && is_searched(&conditions[next]) == Some(false)
        {
            conditions.swap(at, next);
            at = next;
        }
    }
}

/// The place among the orders of a buffer's own, for which its module is asked the first time.
fn order_of(session: &mut Session, buffer: BufferId) -> Result<usize> {
    if let Some(at) = session.mind.procedural.orders.0.iter().position(|order| order.0 == buffer) {
        return Ok(at);
    }
    let described = &session.kernel.registry.buffers[buffer.index()];
    let (search, name) = (described.handlers.search.clone(), described.name);
    let mut order = search(session, name)?.unwrap_or_else(|| session.buffer_set(buffer).rev().collect());
    order.retain(|&chunk| session.buffer_set(buffer).any(|member| member == chunk));
    let orders = &mut session.mind.procedural.orders.0;
    orders.push((buffer, order));
    Ok(orders.len() - 1)
}

/// Runs the search that is a production's check number `at`. The member that passes the most of its checks is left in
/// the buffer and in its variable, for those checks to pass or fail on. False if the set is empty.
///
/// As in ACT-R, the near misses of members that were passed over count against the production too.
pub(super) fn run(
    session: &mut Session,
    id: ProductionId,
    at: usize,
    base: usize,
    near: &mut Vec<Near>,
    displaced: &mut Displaced,
) -> Result<bool> {
    let Check::Search { buffer, variable, checks } = session.mind.procedural.program(id).checks[at] else {
        return Ok(false);
    };
    let order = order_of(session, buffer)?;
    displaced.0.push((buffer, session.buffer(buffer).chunk));
    let mut nearest = None;
    for place in 0..session.mind.procedural.orders.0[order].1.len() {
        let member = session.mind.procedural.orders.0[order].1[place];
        session.mind.buffers[buffer.index()].chunk = Some(member);
        let earlier = near.len();
        let left = checks_left(session, id, at + 1..at + 1 + checks as usize, base, near)?;
        nearest = nearest.filter(|&(_, fewest)| fewest <= left).or(Some((member, left)));
        if left == 0 {
            near.truncate(earlier);
            break;
        }
    }
    let member = nearest.map(|(member, _)| member);
    let name = member.map(|member| session.chunk(member).name).into();
    session.mind.procedural.bindings[base + usize::from(variable)] = name;
    session.mind.buffers[buffer.index()].chunk = member;
    Ok(member.is_some())
}

/// How many of these checks remain from the first that fails. Under `:ppm` a near miss passes.
fn checks_left(
    session: &mut Session,
    id: ProductionId,
    mut checks: Range<usize>,
    base: usize,
    near: &mut Vec<Near>,
) -> Result<usize> {
    loop {
        let mut bindings = std::mem::take(&mut session.mind.procedural.bindings);
        let own = &session.mind.procedural.program(id).checks[checks.clone()];
        let left = matching::View::new(session).run(own, &mut bindings[base..]).len();
        session.mind.procedural.bindings = bindings;
        let (failed, is_exact) = (checks.end - left, session.mind.procedural.tuning.mismatch_scale.is_none());
        if left == 0 || is_exact || !matching::is_near(session, id, failed, base, near)? {
            return Ok(left);
        }
        checks.start = failed + 1;
    }
}

/// The buffers that a production searches, each with the variable that holds what was found.
pub(super) fn searches(session: &Session, id: ProductionId) -> impl Iterator<Item = (BufferId, Slot)> {
    session.mind.procedural.program(id).checks.iter().filter_map(|check| match *check {
        Check::Search { buffer, variable, .. } => Some((buffer, variable)),
        _ => None,
    })
}

/// The members that a contender found, each with its buffer and its place among the bindings.
fn found(session: &Session, contender: Contender) -> smallvec::SmallVec<[(BufferId, ChunkId, usize); 2]> {
    let member = |(buffer, variable): (BufferId, Slot)| {
        let place = contender.base as usize + usize::from(variable);
        Some((buffer, session.chunk_named(session.mind.procedural.bindings[place])?, place))
    };
    searches(session, contender.id).filter_map(member).collect()
}

/// Adds the modules' offsets to the contenders' utilities, and finds the highest again.
///
/// ACT-R's manual has a module rank all the members that matched. ACT-R itself asks about one match at a time, and
/// keeps only the last answer for each buffer, so that is what happens here.
#[cold]
pub(super) fn add_offsets(session: &mut Session) -> Result<Highest> {
    let (contenders, mut offsets) = (session.mind.procedural.contenders.clone(), Vec::new());
    for &contender in contenders.iter().rev() {
        for (buffer, member, _) in found(session, contender) {
            let described = &session.kernel.registry.buffers[buffer.index()];
            let (ask, name) = (described.handlers.offset.clone(), described.name);
            if let Some(offset) = ask(session, name, member)? {
                offsets.retain(|&(other, _, _)| other != buffer);
                offsets.push((buffer, member, offset));
            }
        }
    }
    let mut highest = Highest::NONE;
    for (at, &contender) in contenders.iter().enumerate() {
        let own = found(session, contender);
        let offsets = offsets.iter().filter(|it| own.iter().any(|own| (own.0, own.1) == (it.0, it.1)));
        let utility = offsets.fold(contender.utility, |utility, it| utility + it.2);
        session.mind.procedural.contenders[at].utility = utility;
        highest.offer(at, utility);
    }
    Ok(highest)
}

/// Puts the members that the winner found in their buffers.
#[cold]
pub(super) fn fill_buffers(session: &mut Session, winner: Contender) -> Result {
    for (buffer, member, place) in found(session, winner) {
        let held = session.overwrite_buffer(buffer, member, false)?;
        session.mind.procedural.bindings[place] = Value::from(session.chunk(held).name);
    }
    Ok(())
}
