//! The blended value of one slot: the `V` that minimises `Σ P · similarity(V, value)²` over the candidates.
//!
//! For numbers that is their weighted mean. Otherwise each possible value is tried in turn.

use super::Log;
use super::names::{IDENTITY, TO_MAGNITUDE, TO_VALUE};
use crate::core::chunk::Spec;
use crate::core::declarative::{self, EntryId};
use crate::lisp::{Result, Session, Symbol, Value};

/// A memory that matches, with its weight in the blend.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub entry: EntryId,
    pub parts: declarative::Activation,
    pub activation: f32,
    pub probability: f32,
}

/// A magnitude, and the probability of the candidate that has it.
type Vote = (Value, f32);

/// The weighted mean, in double precision from the first double float on, as Lisp would have it.
fn mean(votes: &[Vote]) -> Value {
    if !votes.iter().any(|(magnitude, _)| matches!(magnitude, Value::Double(_))) {
        return votes
            .iter()
            .fold(0.0, |sum, &(magnitude, share)| sum + magnitude.float().unwrap_or_default() * share)
            .into();
    }
    votes.iter().fold(Value::single(0.0), |sum, &(magnitude, probability)| {
        let single = magnitude.float().unwrap_or_default() * probability;
        match (sum, magnitude) {
            (_, Value::Double(exact)) => {
                Value::double(sum.number().unwrap_or_default() + exact.get() * f64::from(probability))
            }
            (Value::Double(sum), _) => Value::double(sum.get() + f64::from(single)),
            _ => Value::single(sum.float().unwrap_or_default() + single),
        }
    })
}

/// The magnitudes that occur, each at its last place.
fn distinct(session: &Session, votes: &[Vote]) -> Vec<Value> {
    let mut values = Vec::new();
    for &(magnitude, _) in votes.iter().rev() {
        if magnitude.is_true() && !values.iter().any(|&known| session.same(known, magnitude)) {
            values.push(magnitude);
        }
    }
    values.reverse();
    values
}

/// If the values are all chunks, every chunk in memory that fills the slots that they have in common.
fn of_their_kind(session: &Session, values: &[Value]) -> Option<Vec<Value>> {
    let chunks: Vec<_> = values.iter().map(|&value| session.chunk_named(value)).collect::<Option<_>>()?;
    let slots = session.chunk(*chunks.first()?).slots.iter().map(|&(slot, _)| slot);
    let common: Vec<_> = slots.filter(|&slot| chunks.iter().all(|&it| session.chunk(it).get(slot).is_true())).collect();
    let kind = session.mind.declarative.listed(|filled| common.iter().all(|slot| filled.contains(slot)));
    Some(kind.map(|id| session.remembered(id).name.into()).collect())
}

/// The first of the options that is least unlike the votes.
fn closest(session: &mut Session, options: &[Value], votes: &[Vote], log: &mut Log) -> Result<Value> {
    if let &[only] = options {
        return Ok(only);
    }
    let mut best: Option<(Value, f32)> = None;
    for &option in options {
        let mut error = 0.0;
        for &(magnitude, probability) in votes {
            let similarity = declarative::similarity(session, option, magnitude)?;
            error += probability * (similarity * similarity);
        }
        log.add(session, |session| format!("    {} would be off by {error:.3}", session.prin1(option)))?;
        if best.is_none_or(|(_, least)| error < least) {
            best = Some((option, error));
        }
    }
    Ok(best.map_or(Value::Nil, |(option, _)| option))
}

/// The blend of the candidates' values in a slot, unless none has a magnitude. If it `generalises`, a blend of
/// chunks may be one that no candidate holds.
pub(super) fn of_slot(
    session: &mut Session,
    request: &Spec,
    candidates: &[Candidate],
    slot: Symbol,
    generalises: bool,
    log: &mut Log,
) -> Result<Option<Value>> {
    let (to_magnitude, to_value) = (session.parameter(TO_MAGNITUDE), session.parameter(TO_VALUE));
    let (mut votes, mut converts_back) = (Vec::with_capacity(candidates.len()), to_magnitude.is(IDENTITY));
    for candidate in candidates {
        let Some(value) = session.remembered(candidate.entry).get(slot).filled() else { continue };
        let mut magnitude = value;
        if !to_magnitude.is(IDENTITY) {
            magnitude = declarative::call_hook(session, to_magnitude, &[value])?;
            magnitude = session.test_value(magnitude);
            session.lisp.protect(magnitude);
            converts_back |= !session.same(value, magnitude);
        }
        votes.push((magnitude, candidate.probability));
    }
    if votes.iter().all(|(magnitude, _)| magnitude.is_nil()) {
        return Ok(None);
    }
    log.add(session, |session| {
        let shown: Vec<_> = votes.iter().map(|&(magnitude, _)| session.prin1(magnitude)).collect();
        format!("  {} blends {}", session.symbols.name(slot), shown.join(" "))
    })?;
    let mut blend = if votes.iter().all(|(magnitude, _)| magnitude.is_nil() || magnitude.number().is_some()) {
        mean(&votes)
    } else {
        let values = distinct(session, &votes);
        let options = generalises.then(|| of_their_kind(session, &values)).flatten().unwrap_or(values);
        closest(session, &options, &votes, log)?
    };
    if converts_back && to_value.is_true() {
        let request = session.spec_value(request);
        blend = declarative::call_hook(session, to_value, &[blend, request])?;
    }
    log.add(session, |session| format!("    into {}", session.prin1(blend)))?;
    Ok(Some(blend))
}
