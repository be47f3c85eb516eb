//! Finding the best of many candidates without computing most of their activations.
//!
//! The powers and logarithms of the base level and the noise are nearly all the cost of an activation. So each
//! candidate takes its random draw in turn, as it must, but gets only a cheap upper bound: a base level that
//! was computed earlier and can only have decayed since, and a logarithm read off a float's exponent. Exact
//! arithmetic is left to the few whose bound reaches the best exact activation so far. The winner, the ties and
//! the random stream are those of the full computation, and [`score`] can finish any loser's on demand.

use rustc_hash::FxHashMap;

use super::activation::{self, Scorer};
use super::best::Best;
use super::history::SLACK;
use super::hooks::Hook;
use super::index::EntryId;
use super::notes::Notes;
use super::score::{self, Activation};
use super::traits;
use crate::core::Millis;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::{Random, Shared};

/// With fewer candidates than this, bounds save nothing.
pub(super) const MIN_CANDIDATES: usize = 8;

/// The least time for which ceilings are made to hold.
const MIN_HORIZON: Millis = 1_000_000;

/// One slot of every entry, with its values numbered, so that each distinct value is compared only once.
#[derive(Clone)]
pub(super) struct Column {
    slot: Symbol,
    /// For each entry, where its value is in `values`.
    codes: Vec<u32>,
    values: Vec<Value>,
    by_key: FxHashMap<u64, u32>,
}

impl Column {
    fn push(&mut self, value: Value) {
        let next = self.values.len() as u32;
        let known = *self.by_key.entry(value.key()).or_insert(next);
        let code = if self.values.get(known as usize) == Some(&value) { known } else { next };
        if code == next {
            self.values.push(value);
        }
        self.codes.push(code);
    }
}

/// The column of a slot, brought up to date.
fn column(session: &mut Session, slot: Symbol) -> Shared<Column> {
    let (chunks, memory) = (&session.mind.chunks, &mut session.mind.declarative);
    let at = memory.catalogue.columns.iter().position(|column| column.slot == slot).unwrap_or_else(|| {
        let column = Column { slot, codes: Vec::new(), values: Vec::new(), by_key: FxHashMap::default() };
        memory.catalogue.columns.push(Shared::new(column));
        memory.catalogue.columns.len() - 1
    });
    for id in memory.catalogue.columns[at].codes.len()..memory.entries.len() {
        memory.catalogue.columns[at].push(chunks[memory.entries[id].chunk].get(slot));
    }
    memory.catalogue.columns[at].clone()
}

/// Storage that one retrieval leaves for the next.
#[derive(Default)]
pub(super) struct Scratch {
    mismatches: Vec<f32>,
    bounds: Vec<f32>,
    terms: Vec<f32>,
}

/// Whether bounds may stand in for activations: there are enough candidates, and nobody watches the arithmetic.
#[inline]
pub(super) fn applies(session: &Session, scorer: &Scorer, candidates: usize) -> bool {
    candidates >= MIN_CANDIDATES
        && !scorer.notes.is_wanted()
        && ![Hook::BaseLevel, Hook::Noise, Hook::Offsets].iter().any(|hook| hook.is_set(session))
}

/// At least `ln((1 - p) / p)`. A float's bits, read as an integer, are within 0.087 below its binary logarithm.
#[inline]
fn logistic_bound(draw: f32) -> f32 {
    let logarithm = Random::odds(draw).to_bits() as i32 as f32 / (1 << 23) as f32 - 127.0;
    (logarithm + 0.087) * std::f32::consts::LN_2 + SLACK
}

/// Fills in every candidate's mismatch term, unless a hook must be asked about each.
fn tabulate(session: &mut Session, scorer: &Scorer, candidates: &[EntryId], scratch: &mut Scratch) -> Result {
    scratch.mismatches.clear();
    let hooked = Hook::Mismatch.is_set(session) || Hook::Similarity.is_set(session);
    let Some(penalty) = scorer.penalty.filter(|_| !hooked) else { return Ok(()) };
    scratch.mismatches.resize(candidates.len(), 0.0);
    for test in activation::weighed(scorer.request) {
        let column = column(session, test.slot);
        let Column { codes, values, .. } = &*column;
        scratch.terms.clear();
        scratch.terms.resize(values.len(), f32::NAN);
        for (mismatch, &id) in scratch.mismatches.iter_mut().zip(candidates) {
            let code = codes[id as usize] as usize;
            let term = &mut scratch.terms[code];
            if term.is_nan() {
                let similarity = traits::similarity(session, test.value, values[code])?;
                *term = activation::mismatch_term(session, test.op, similarity, penalty);
            }
            *mismatch += *term;
        }
    }
    Ok(())
}

/// Makes sure that the ceilings that are known hold now, and gives the time until which new ones must hold.
fn horizon(session: &mut Session) -> Millis {
    let now = session.now();
    if session.mind.declarative.horizon.is_some_and(|horizon| horizon < now) {
        score::settle_all(session);
    }
    *session.mind.declarative.horizon.get_or_insert(4 * now + MIN_HORIZON)
}

/// Gives an entry a ceiling that starts from its base level now.
fn set_ceiling(session: &mut Session, id: EntryId) -> Result {
    let (now, horizon) = (session.now(), horizon(session));
    let memory = &session.mind.declarative;
    let (tuning, history) = (&memory.tuning, &memory.entry(id).history);
    let learned = tuning.decay.map(|decay| tuning.constant + history.ceiling(now, horizon, decay, tuning.learning));
    let ceiling = match learned {
        Some(ceiling) if !ceiling.is_nan() && history.count > 0.0 => ceiling,
        _ => activation::base_level(session, id, &mut Notes::default())?,
    };
    let permanent_noise = traits::permanent_noise(session, session.remembered(id).name).float().unwrap_or_default();
    let score = &mut session.mind.declarative.entry_mut(id).score;
    (score.ceiling, score.permanent_noise) = (ceiling, permanent_noise);
    Ok(())
}

/// A candidate's exact activation. Its ceiling was loose enough to get it this far, so that is lowered too.
fn exact(session: &mut Session, id: EntryId) -> Result<f32> {
    let total = score::settle(session, id).total();
    activation::check_total(session, id, total)?;
    set_ceiling(session, id).map(|()| total)
}

/// Gives every candidate a score, and offers `best` all those that could be the most active, in their order.
pub(super) fn choose(session: &mut Session, scorer: &mut Scorer, candidates: &[EntryId], best: &mut Best) -> Result {
    let mut scratch = std::mem::take(&mut session.mind.declarative.scratch.0);
    tabulate(session, scorer, candidates, &mut scratch)?;
    horizon(session);
    let (now, scale) = (session.now(), session.mind.declarative.tuning.noise);
    let (mut highest, mut favourite) = (f32::NEG_INFINITY, candidates[0]);
    scratch.bounds.clear();
    for (at, &id) in candidates.iter().enumerate() {
        let spreading = scorer.spreading(session, id)?;
        let mismatch = match scratch.mismatches.get(at) {
            Some(&mismatch) => mismatch,
            None => scorer.mismatch(session, id)?,
        };
        let draw = if scale.is_some() { session.mind.random.unit() } else { 0.5 };
        let mut entry = session.mind.declarative.entry_mut(id);
        if entry.score.ceiling.is_nan() {
            set_ceiling(session, id)?;
            entry = session.mind.declarative.entry_mut(id);
        }
        let score = &mut entry.score;
        let parts = Activation { spreading, mismatch, noise: draw, ..Activation::default() };
        (score.at, score.parts, score.settled, entry.aside) = (now, parts, false, None);
        // Rounding keeps order, so the same sum of larger parts cannot come out smaller.
        let noise = scale.unwrap_or(0.0) * logistic_bound(draw) + score.permanent_noise;
        let bound = score.ceiling + spreading + mismatch + noise;
        scratch.bounds.push(bound);
        if bound > highest {
            (highest, favourite) = (bound, id);
        }
    }
    let mut floor = exact(session, favourite)?;
    for (&bound, &id) in scratch.bounds.iter().zip(candidates) {
        if bound >= floor {
            let activation = exact(session, id)?;
            floor = floor.max(activation);
            best.offer(id, activation);
        }
    }
    session.mind.declarative.scratch.0 = scratch;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_on_noise_holds_and_is_close() {
        for draw in (0..=200_000).map(|step| step as f32 / 200_000.0) {
            let excess = logistic_bound(draw) - Random::logistic(draw, 1.0);
            assert!((0.0..0.07).contains(&excess), "{excess} at {draw}");
        }
    }
}
