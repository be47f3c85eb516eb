//! The activation equation, term by term, with its hooks and its trace.
//!
//! `A = B + Σ W·S + Σ P·M + ε`: the base level, what spreads from the buffers' slots, the penalty times each
//! requested slot's similarity, and noise. The terms are computed in that order, since hooks can tell.

use smallvec::SmallVec;

use super::hooks::{self, Hook};
use super::index::EntryId;
use super::notes::{Note, Notes};
use super::score::{self, Activation, Score};
use super::traits;
use crate::core::chunk::{Op, Spec, Test};
use crate::lisp::{Error, Result, Session, Symbol, Value};

/// A chunk in a buffer's slot, from which activation spreads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub buffer: Symbol,
    pub slot: Symbol,
    pub chunk: Symbol,
    pub weight: f32,
}

/// Computes the activations for one request.
pub struct Scorer<'a> {
    pub(super) request: &'a Spec,
    pub(super) penalty: Option<f32>,
    /// Whether it draws transient noise.
    pub(super) is_noisy: bool,
    /// `None` if spreading is off.
    sources: Option<SmallVec<[Source; 6]>>,
    pub(super) notes: Notes,
}

fn sources(session: &Session) -> SmallVec<[Source; 6]> {
    let mut sources = SmallVec::<[Source; 6]>::new();
    for buffer in session.mind.buffers.iter().rev().filter(|buffer| buffer.activation != 0.0) {
        let Some(held) = buffer.chunk else { continue };
        let first = sources.len();
        sources.extend(session.chunk(held).slots.iter().filter_map(|&(slot, value)| {
            let chunk = value.symbol().filter(|&name| session.chunk_named(name).is_some())?;
            Some(Source { buffer: buffer.name, slot, chunk, weight: 0.0 })
        }));
        let own = &mut sources[first..];
        let weight = buffer.activation / own.len() as f32;
        own.iter_mut().for_each(|source| source.weight = weight);
        own.sort_by_key(|source| session.mind.types.slot_rank(source.slot));
    }
    sources
}

fn float(number: Value) -> f32 {
    number.float().unwrap_or_default()
}

/// The tests of a request that partial matching weighs.
pub(super) fn weighed(request: &Spec) -> impl Iterator<Item = &Test> {
    request.slot_tests().filter(|test| !test.op.is_ordering())
}

/// What one test adds to an activation, given the similarity of the two values. A `-` test costs the most
/// if they are alike, and nothing otherwise.
#[inline]
pub(super) fn mismatch_term(session: &Session, op: Op, similarity: f32, penalty: f32) -> f32 {
    let tuning = &session.mind.declarative.tuning;
    match op {
        Op::Equal => penalty * similarity,
        _ if similarity == tuning.max_similarity => penalty * tuning.max_difference,
        _ => 0.0,
    }
}

/// An entry's base level now, or what `:bl-hook` makes it.
#[inline]
pub(super) fn base_level(session: &mut Session, id: EntryId, notes: &mut Notes) -> Result<f32> {
    if let Some(hooked) = hooked(session, Hook::BaseLevel, id, notes)? {
        return Ok(hooked);
    }
    let level = checked_base_level(session, id)?;
    notes.add(session, id, |session| Note::base_level(session, id, level))?;
    Ok(level)
}

#[inline(always)]
pub(super) fn checked_base_level(session: &mut Session, id: EntryId) -> Result<f32> {
    let entry = session.mind.declarative.entry(id);
    let level = score::base_level(session, entry, session.now());
    if !level.is_finite() || entry.history.count == 0.0 {
        check_base_level(session, id, level)?;
    }
    Ok(level)
}

#[cold]
fn check_base_level(session: &mut Session, id: EntryId, level: f32) -> Result {
    let name = session.shown(session.remembered(id).name);
    if !level.is_finite() {
        let help = "keep `:bll` below 1 unless `:ol` is `nil`, and give the chunk a use at or after its creation";
        return Err(Error::new("memory::base_level", format!("the base level of `{name}` is not a number"), help));
    }
    if session.mind.declarative.tuning.decay.is_some() {
        let message = format!("`{name}` has no uses, so its base level is too low for it to be retrieved");
        session.complain("memory::no_uses", message, "give it at least one, with `set-base-levels`");
    }
    Ok(())
}

/// The number that a hook for a whole term gives, if it is set and gives one.
#[inline]
fn hooked(session: &mut Session, hook: Hook, id: EntryId, notes: &mut Notes) -> Result<Option<f32>> {
    if hook.is_set(session) { ask_about(session, hook, id, None, notes) } else { Ok(None) }
}

fn ask_about(
    session: &mut Session,
    hook: Hook,
    id: EntryId,
    also: Option<Value>,
    notes: &mut Notes,
) -> Result<Option<f32>> {
    let arguments = [session.remembered(id).name.into(), also.unwrap_or_default()];
    let Some(value) = hooks::ask(session, hook, &arguments[..=usize::from(also.is_some())])? else { return Ok(None) };
    notes.add(session, id, |_| Note::Hooked(hook, float(value)))?;
    Ok(Some(float(value)))
}

impl<'a> Scorer<'a> {
    /// A scorer with the model's own mismatch penalty and activation traces.
    #[inline]
    pub fn new(session: &Session, request: &'a Spec) -> Self {
        let tuning = &session.mind.declarative.tuning;
        let sources = tuning.max_strength.map(|_| sources(session));
        Self { request, penalty: tuning.mismatch_penalty, is_noisy: true, sources, notes: Notes::new(session) }
    }

    #[inline(always)]
    pub(super) fn spreading(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        if self.sources.is_none() { Ok(0.0) } else { self.spread_to(session, id) }
    }

    fn spread_to(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        let Some(sources) = &self.sources else { return Ok(0.0) };
        if let Some(hooked) = hooked(session, Hook::Spreading, id, &mut self.notes)? {
            return Ok(hooked);
        }
        let (chunk, mut total) = (session.mind.declarative.entry(id).chunk, 0.0);
        for source in sources {
            let strength = float(traits::strength(session, source.chunk, chunk)?);
            let hooked = hooks::ask(session, Hook::Weight, &[source.buffer.into(), source.slot.into()])?;
            let weight = hooked.map_or(source.weight, float);
            self.notes.add(session, id, |_| Note::Spread(Source { weight, ..*source }, strength))?;
            total += weight * strength;
        }
        Ok(total)
    }

    #[inline]
    pub(super) fn mismatch(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        let Some(penalty) = self.penalty else { return Ok(0.0) };
        if Hook::Mismatch.is_set(session) {
            let request = session.spec_value(self.request);
            if let Some(hooked) = ask_about(session, Hook::Mismatch, id, Some(request), &mut self.notes)? {
                return Ok(hooked);
            }
        }
        let mut total = 0.0;
        for &test in weighed(self.request) {
            let found = session.remembered(id).get(test.slot);
            let similarity = traits::similarity(session, test.value, found)?;
            let term = mismatch_term(session, test.op, similarity, penalty);
            self.notes.add(session, id, |session| Note::compared(session, test, found, similarity, term))?;
            total += term;
        }
        Ok(total)
    }

    #[inline]
    pub(super) fn noise(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        if let Some(hooked) = hooked(session, Hook::Noise, id, &mut self.notes)? {
            return Ok(hooked);
        }
        let transient = if self.is_noisy { transient_noise(session) } else { 0.0 };
        let permanent = float(traits::permanent_noise(session, session.remembered(id).name));
        self.notes.add(session, id, |_| Note::Noise { transient, permanent })?;
        Ok(transient + permanent)
    }

    fn offset(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        let (name, mut total) = (session.remembered(id).name, 0.0);
        for function in Hook::Offsets.functions(session) {
            if let Some(offset) = hooks::call(session, function, &[name.into()])?.float() {
                self.notes.add(session, id, |_| Note::Hooked(Hook::Offsets, offset))?;
                total += offset;
            }
        }
        Ok(total)
    }

    #[inline]
    fn activation(&mut self, session: &mut Session, id: EntryId) -> Result<Activation> {
        let parts = Activation {
            base_level: base_level(session, id, &mut self.notes)?,
            spreading: self.spreading(session, id)?,
            mismatch: self.mismatch(session, id)?,
            noise: self.noise(session, id)?,
            offset: if Hook::Offsets.is_set(session) { self.offset(session, id)? } else { 0.0 },
        };
        self.notes.add(session, id, |_| Note::Total(parts))?;
        check_total(session, id, parts.total())?;
        Ok(parts)
    }

    /// Computes a candidate's activation for a retrieval.
    #[inline]
    pub(super) fn score(&mut self, session: &mut Session, id: EntryId) -> Result<f32> {
        self.activation(session, id).map(|parts| keep_score(session, id, parts))
    }

    /// Computes an activation for anything but a retrieval.
    pub fn aside(&mut self, session: &mut Session, id: EntryId) -> Result<Activation> {
        let parts = self.activation(session, id)?;
        session.mind.declarative.entry_mut(id).aside = Some(parts.into());
        self.notes.save_beside(session);
        Ok(parts)
    }
}

/// Whether an activation is only a base level and noise, with no hook and no trace, partial matching aside.
#[inline(always)]
pub(super) fn is_plain(session: &Session) -> bool {
    let tuning = &session.mind.declarative.tuning;
    let is_noted = tuning.traced.is_some() || tuning.saved.is_some();
    !is_noted && tuning.hooks == 0 && tuning.max_strength.is_none() && tuning.permanent_noise.is_none()
}

/// What [`Scorer::score`] comes to when that is so.
#[inline(always)]
pub(super) fn score_plainly(session: &mut Session, id: EntryId) -> Result<f32> {
    let base_level = checked_base_level(session, id)?;
    let permanent = match session.mind.declarative.traits {
        Some(_) => float(traits::permanent_noise(session, session.remembered(id).name)),
        None => 0.0,
    };
    let noise = transient_noise(session) + permanent;
    let parts = Activation { base_level, noise, ..Activation::default() };
    check_total(session, id, parts.total())?;
    Ok(keep_score(session, id, parts))
}

#[inline(always)]
fn transient_noise(session: &mut Session) -> f32 {
    session.mind.declarative.tuning.noise.map_or(0.0, |scale| session.mind.random.noise(scale))
}

/// Keeps a candidate's activation, and gives its total.
#[inline(always)]
fn keep_score(session: &mut Session, id: EntryId, parts: Activation) -> f32 {
    let at = session.now();
    let entry = session.mind.declarative.entry_mut(id);
    (entry.score, entry.aside) = (Score { at, parts, settled: true, ..entry.score }, None);
    parts.total()
}

/// Refuses an activation that has overflowed.
#[inline(always)]
pub(super) fn check_total(session: &Session, id: EntryId, total: f32) -> Result {
    if total.is_finite() { Ok(()) } else { Err(overflowed(session, id)) }
}

#[cold]
fn overflowed(session: &Session, id: EntryId) -> Error {
    let message = format!("the activation of `{}` is not a number", session.shown(session.remembered(id).name));
    Error::new("memory::activation", message, "look for an enormous parameter, similarity or value of a hook")
}
