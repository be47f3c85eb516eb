//! Which entries a request considers, and in what order they draw their noise.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::index::EntryId;
use super::{Declarative, MP_VALUE, RECENTLY_RETRIEVED, RESET, RT_VALUE};
use crate::core::chunk::{ChunkId, Op, Slots, Spec, Test};
use crate::core::{Millis, sym};
use crate::lisp::{Session, Symbol, Value};

/// Entries, in some order.
pub type Entries = SmallVec<[EntryId; 8]>;

/// A mark on a chunk that was retrieved lately.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finst {
    pub chunk: ChunkId,
    pub time: Millis,
}

impl Declarative {
    /// The marks that have not expired, the newest first.
    #[inline]
    pub(super) fn finsts(&self, now: Millis) -> impl DoubleEndedIterator<Item = &Finst> {
        self.finsts.iter().rev().filter(move |finst| now - finst.time <= self.tuning.finst_span)
    }

    #[inline]
    pub(super) fn mark(&mut self, chunk: ChunkId, time: Millis) {
        let (most, finsts) = (self.tuning.finsts.max(1), &mut self.finsts[..]);
        let count = finsts.len();
        // Each mark takes the place of the one before, back to this chunk's own or to the oldest.
        let mut carried = Finst { chunk, time };
        let was_marked = finsts.iter_mut().rev().any(|finst| {
            std::mem::swap(finst, &mut carried);
            carried.chunk == chunk
        });
        if count < most && !was_marked {
            self.finsts.insert(0, carried);
        }
        if count > most {
            self.finsts.drain(..count - most);
        }
    }
}

/// What a request's parameters and the model's together ask for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Terms {
    /// Whether the chunk must have been retrieved lately, or must not.
    pub recent: Option<bool>,
    pub resets_finsts: bool,
    /// Whether it has values of its own for the parameters of activation or latency.
    pub retunes: bool,
    pub penalty: Option<f32>,
    pub threshold: f32,
}

impl Terms {
    /// Reads a request's parameters, or says what is wrong with them.
    #[inline(always)]
    pub fn read(&mut self, session: &Session, request: &Spec) -> Result<(), &'static str> {
        let tuning = &session.mind.declarative.tuning;
        let penalty = tuning.mismatch_penalty;
        *self = Self { recent: None, resets_finsts: false, retunes: false, penalty, threshold: tuning.threshold };
        if request.tests.iter().any(|test| test.slot.is_keyword()) { Self::amend(self, request) } else { Ok(()) }
    }

    #[inline(never)]
    fn amend(terms: &mut Self, request: &Spec) -> Result<(), &'static str> {
        for (at, test) in request.tests.iter().enumerate().filter(|(_, test)| test.slot.is_keyword()) {
            if request.tests[..at].iter().any(|earlier| earlier.slot == test.slot) {
                return Err("it gives a request parameter twice");
            }
            match (test.slot, test.op, test.value, test.value.float()) {
                (RECENTLY_RETRIEVED, Op::Equal, Value::Symbol(RESET), _) => terms.resets_finsts = true,
                (RECENTLY_RETRIEVED, Op::Equal | Op::Not, Value::Nil | Value::Symbol(sym::T), _) => {
                    terms.recent = Some(test.value.is_true() == (test.op == Op::Equal));
                }
                (RECENTLY_RETRIEVED, ..) => return Err("`:recently-retrieved` must be `t`, `nil` or `reset`"),
                (MP_VALUE, Op::Equal, Value::Nil, penalty) | (MP_VALUE, Op::Equal, _, penalty @ Some(_)) => {
                    terms.penalty = penalty;
                }
                (MP_VALUE, ..) => return Err("`:mp-value` must be a number or `nil`, without a modifier"),
                (RT_VALUE, Op::Equal, _, Some(threshold)) => terms.threshold = threshold,
                (RT_VALUE, ..) => return Err("`:rt-value` must be a number, without a modifier"),
                (slot, op, value, _) => terms.retunes |= super::terms::retunes(slot, op, value)?,
            }
        }
        Ok(())
    }

    /// Whether chunks that differ from the request are candidates.
    pub fn is_partial(&self, session: &Session) -> bool {
        self.penalty.is_some() && session.mind.settings.subsymbolic
    }
}

/// Whether a test needs its slot to be filled, or to be empty, or neither.
#[inline]
fn needs_filled(test: &Test) -> Option<bool> {
    match (test.op, test.value) {
        (Op::Equal, Value::Nil) => Some(false),
        (Op::Not, value) if value.is_true() => None,
        _ => Some(true),
    }
}

/// Whether chunks that fill these slots have those that a request needs, and lack those that it forbids.
pub(super) fn fits_shape(request: &Spec, filled: &[Symbol]) -> bool {
    request.slot_tests().all(|test| needs_filled(test).is_none_or(|needed| filled.contains(&test.slot) == needed))
}

/// The first test that keeps a chunk from being a candidate. Partial matching forgives only a different value.
#[inline]
pub(super) fn failed_test<'a>(session: &Session, slots: &Slots, request: &'a Spec, partial: bool) -> Option<&'a Test> {
    request.slot_tests().find(|test| {
        let found = slots.place(test.slot);
        match partial && !test.op.is_ordering() {
            true => needs_filled(test).is_some_and(|needed| found.is_true() != needed),
            false => !session.relates(found, test.op, &test.value),
        }
    })
}

/// Gives a request's values the form that slots hold them in, and keeps them alive while hooks run.
#[inline(always)]
pub fn normalise(session: &mut Session, request: &mut Spec) {
    let is_on_heap = |test: &Test| matches!(test.value, Value::Cons(_) | Value::Object(_));
    if session.mind.chunks.has_aliases() || request.tests.iter().any(is_on_heap) {
        convert(session, request);
    }
}

#[inline(never)]
fn convert(session: &mut Session, request: &mut Spec) {
    for test in request.tests.iter_mut().filter(|test| !test.slot.is_keyword()) {
        test.value = session.test_value(test.value);
    }
    for test in request.tests.iter().filter(|test| matches!(test.value, Value::Cons(_) | Value::Object(_))) {
        session.lisp.protect(test.value);
    }
}

/// Adds the entries that match a normalised request, exactly or partly, to an empty list in memory order.
#[inline(never)]
pub fn matching(session: &Session, request: &Spec, partial: bool, found: &mut Entries) {
    let memory = &session.mind.declarative;
    let wanted = request.slot_tests().filter(|test| test.op == Op::Equal && test.value.is_true());
    if partial || wanted.clone().next().is_none() {
        return scan(session, request, partial, found);
    }
    let (mut last, mut in_order) = ((u32::MAX, EntryId::MAX), true);
    memory.catalogue.index.holding(
        wanted.map(|test| (test.slot, &test.value)),
        #[inline(always)]
        |id| {
            let entry = memory.entry(id);
            let slots = &session.chunk(entry.chunk).slots;
            for test in &request.tests {
                if !(test.slot.is_keyword() || session.relates(slots.place(test.slot), test.op, &test.value)) {
                    return;
                }
            }
            in_order &= (entry.group, id) < std::mem::replace(&mut last, (entry.group, id));
            found.push(id);
        },
    );
    if !in_order {
        found.sort_unstable_by_key(|&id| Reverse((memory.entry(id).group, id)));
        found.dedup();
    }
}

/// The same where the index is no help.
#[inline(never)]
fn scan(session: &Session, request: &Spec, partial: bool, found: &mut Entries) {
    session.mind.declarative.listed(|filled| fits_shape(request, filled)).for_each(|id| found.push(id));
    if !partial || request.slot_tests().any(|test| test.op.is_ordering()) {
        found.retain(|id| failed_test(session, &session.remembered(*id).slots, request, partial).is_none());
    }
}

/// Replaces `found` by the candidates of a retrieval, in the order that they draw their noise.
#[inline(always)]
pub(super) fn candidates(session: &Session, request: &Spec, terms: &Terms, found: &mut Entries) {
    found.clear();
    if terms.recent.is_none() && terms.penalty.is_none() {
        matching(session, request, false, found);
    } else {
        qualified_candidates(session, request, terms, found);
    }
}

/// The same under partial matching or `:recently-retrieved`.
#[inline(never)]
fn qualified_candidates(session: &Session, request: &Spec, terms: &Terms, found: &mut Entries) {
    let partial = terms.is_partial(session);
    let marked = || session.mind.declarative.finsts(session.now()).filter_map(|finst| session.chunk(finst.chunk).entry);
    if terms.recent == Some(true) {
        let passes = |&id: &EntryId| failed_test(session, &session.remembered(id).slots, request, partial).is_none();
        found.extend(marked().rev().filter(passes));
    } else {
        matching(session, request, partial, found);
    }
    if terms.recent == Some(false) {
        let marked: Entries = marked().collect();
        found.retain(|id| !marked.contains(id));
    }
    if partial {
        found.reverse();
    }
}
