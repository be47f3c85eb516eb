//! The activations that memory keeps, for `sdp` and the debugger to read.
//!
//! A candidate that cannot win is left *unsettled*: its noise is still the raw draw, and its base level is not
//! computed. Both follow exactly from what is stored, so long as nothing that they depend on has changed.
//!
//! Invariant: a score is settled before its entry's history or traits change, and before a parameter of the
//! base level or the noise does.

use super::index::EntryId;
use super::store::Entry;
use super::{Declarative, traits};
use crate::core::Millis;
use crate::lisp::{Session, Value};
use crate::support::Random;

/// The base level of a chunk with no uses.
pub(super) const NEVER_USED: f32 = -999_999.0;

/// A chunk's activation, in its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Activation {
    /// From its history of use, or as it was set.
    pub base_level: f32,
    /// From the chunks in buffers.
    pub spreading: f32,
    /// From partial matching: negative for a chunk that differs from the request.
    pub mismatch: f32,
    /// Transient and permanent noise together.
    pub noise: f32,
    /// From `:activation-offsets`.
    pub offset: f32,
}

impl Activation {
    /// The sum of the parts.
    #[inline]
    pub fn total(&self) -> f32 {
        self.base_level + self.spreading + self.mismatch + self.noise + self.offset
    }
}

/// An entry's activation in the last retrieval that it was a candidate for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    pub at: Millis,
    /// While unsettled, `noise` is the uniform draw and `base_level` means nothing.
    pub parts: Activation,
    pub settled: bool,
    /// A value that the base level stays below until [`Declarative::horizon`]; NaN if none is known.
    pub ceiling: f32,
    /// The permanent noise, whenever `ceiling` is known.
    pub permanent_noise: f32,
}

impl Score {
    pub const NONE: Self = Self {
        at: Millis::MIN,
        parts: Activation { base_level: 0.0, spreading: 0.0, mismatch: 0.0, noise: 0.0, offset: 0.0 },
        settled: true,
        ceiling: f32::NAN,
        permanent_noise: 0.0,
    };

    /// When the entry was last a candidate.
    pub fn time(&self) -> Option<Millis> {
        (self.at != Millis::MIN).then_some(self.at)
    }
}

/// The values that were computed last, whatever for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Latest {
    pub activation: Option<f32>,
    pub base_level: f32,
    pub spreading: f32,
}

impl From<Activation> for Latest {
    fn from(parts: Activation) -> Self {
        Self { activation: Some(parts.total()), base_level: parts.base_level, spreading: parts.spreading }
    }
}

/// An entry's base level at a time, hooks aside.
#[inline(always)]
pub(super) fn base_level(session: &Session, entry: &Entry, time: Millis) -> f32 {
    let tuning = &session.mind.declarative.tuning;
    match tuning.decay {
        Some(_) if entry.history.count == 0.0 => tuning.constant + NEVER_USED,
        Some(decay) => tuning.constant + entry.history.base_level(time, decay, tuning.learning),
        None => given_base_level(session, entry).and_then(Value::float).unwrap_or(tuning.constant),
    }
}

/// The base level that was set for an entry, which counts without `:bll`.
#[inline(always)]
pub(super) fn given_base_level(session: &Session, entry: &Entry) -> Option<Value> {
    session.mind.declarative.traits.as_ref()?;
    traits::of(session, session.chunk(entry.chunk).name)?.base_level
}

/// An entry's activation in the last retrieval that it was a candidate for. This draws nothing.
pub(super) fn last(session: &Session, id: EntryId) -> Option<Activation> {
    session.note_noise_read();
    let entry = session.mind.declarative.entry(id);
    let Score { at, parts, settled, permanent_noise, .. } = entry.score;
    entry.score.time().map(|_| {
        if settled {
            return parts;
        }
        let transient = session.mind.declarative.tuning.noise.map_or(0.0, |scale| Random::logistic(parts.noise, scale));
        Activation { base_level: base_level(session, entry, at), noise: transient + permanent_noise, ..parts }
    })
}

/// What was computed for an entry most recently.
pub(super) fn latest(session: &Session, id: EntryId) -> Latest {
    session.mind.declarative.entry(id).aside.or_else(|| last(session, id).map(Latest::from)).unwrap_or_default()
}

/// Finishes the arithmetic of an entry's score, and gives it.
pub(super) fn settle(session: &mut Session, id: EntryId) -> Activation {
    let parts = last(session, id).unwrap_or_default();
    let score = &mut session.mind.declarative.entry_mut(id).score;
    (score.parts, score.settled) = (parts, true);
    parts
}

/// Settles every score and forgets every ceiling, ahead of a change to the equations.
pub(super) fn settle_all(session: &mut Session) {
    if session.mind.declarative.horizon.take().is_some() {
        for id in 0..session.mind.declarative.entries.len() {
            Declarative::entry_to_change(session, id as EntryId);
        }
    }
}

impl Declarative {
    /// An entry whose history or traits are about to change.
    #[inline(always)]
    pub(super) fn entry_to_change(session: &mut Session, id: EntryId) -> &mut Entry {
        if !session.mind.declarative.entry(id).score.settled {
            settle(session, id);
        }
        let entry = session.mind.declarative.entry_mut(id);
        entry.score.ceiling = f32::NAN;
        entry
    }
}
