//! One blending request: its candidates, their probabilities, and the result with its latency.

use super::consensus::{self, Candidate};
use super::names::{BLEND_ALL, DO_NOT_GENERALIZE, IGNORE_SLOTS, MIN_BL, REQUEST_HOOK, RESULT_HOOK, SET_HOOK, TMP};
use super::{COMPLETE, FAILURE, Log};
use crate::core::Millis;
use crate::core::chunk::{Op, Spec};
use crate::core::declarative::{self, Entries, Scorer, exp, ln, request_text};
use crate::core::event::{Detail, Event};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::logarithm::exp_all;

/// The activation that stands in for one too large to take the exponential of.
const GREATEST_ACTIVATION: f32 = 50.0;

/// The slots that a request parameter lists. If it is given wrongly, there is a warning instead.
fn listed_slots(session: &mut Session, request: &Spec, parameter: Symbol) -> Option<Vec<Symbol>> {
    let mut given = request.tests.iter().filter(|test| test.slot == parameter).map(|test| test.value);
    if let (list @ (Value::Nil | Value::Cons(_)), None) = (given.next().unwrap_or_default(), given.next()) {
        return Some(session.lisp.items(list).filter_map(Value::symbol).collect());
    }
    let message = format!("this blending request is ignored: `{}` is wrong", session.shown(parameter));
    session.warn(session.fault_at(None, "blending::request", message, "give it once, with a list of slots"));
    None
}

/// The entries that match, in the order that they draw their noise.
fn matching(session: &Session, request: &Spec) -> Entries {
    let memory = &session.mind.declarative;
    let partial = session.mind.settings.subsymbolic && memory.mismatch_penalty().is_some();
    let mut found = Entries::new();
    declarative::matching(session, request, partial, &mut found);
    found.retain(|id| !memory.is_dormant(*id));
    if !partial || request.slot_tests().any(|test| test.op.is_ordering()) {
        found.reverse();
    }
    found
}

fn temperature(session: &mut Session) -> f32 {
    let from_noise = session.mind.declarative.noise().map(|scale| std::f32::consts::SQRT_2 * scale);
    session.parameter(TMP).float().or(from_noise).unwrap_or_else(|| {
        let message = "blending has no temperature, so 1 is used";
        session.warn(session.fault_at(None, "blending::temperature", message, "set `:tmp` or `:ans`"));
        1.0
    })
}

/// For each candidate, the exponential of something that its activation gives.
fn exponentials(candidates: &[Candidate], of: impl Fn(f32) -> f32) -> Vec<f32> {
    let mut numbers: Vec<_> = candidates.iter().map(|candidate| of(candidate.activation)).collect();
    exp_all(&mut numbers);
    numbers
}

/// The matches that are active enough to count, each with its probability: `exp(A / t)`, scaled to sum to 1.
fn candidates(session: &mut Session, request: &Spec, matches: &Entries, temperature: f32) -> Result<Vec<Candidate>> {
    let (least, mut scorer) = (session.parameter(MIN_BL).float(), Scorer::new(session, request));
    let mut candidates = Vec::with_capacity(matches.len());
    for &entry in matches {
        let parts = scorer.aside(session, entry)?;
        if least.is_some_and(|least| parts.base_level < least) {
            session.mind.declarative.make_dormant(entry);
        } else {
            candidates.push(Candidate { entry, activation: parts.total(), probability: 0.0 });
        }
    }
    let highest = candidates.iter().map(|candidate| candidate.activation).fold(f32::NEG_INFINITY, f32::max);
    let weights = exponentials(&candidates, |activation| (activation - highest) / temperature);
    let sum: f32 = weights.iter().sum();
    candidates.iter_mut().zip(&weights).for_each(|(candidate, weight)| candidate.probability = weight / sum);
    Ok(candidates)
}

/// The slots that any match fills, but for those that are `fixed`, in the order that they are blended.
fn open_slots(session: &Session, matches: &Entries, fixed: &Spec) -> Vec<Symbol> {
    let (mut slots, mut last) = (Vec::new(), &[][..]);
    for filled in matches.iter().map(|&id| &session.remembered(id).slots[..]) {
        // Nearly every match fills the same slots as the one before it.
        if !filled.iter().map(|it| it.0).eq(std::mem::replace(&mut last, filled).iter().map(|it| it.0)) {
            for &(slot, _) in filled {
                if !slots.contains(&slot) && fixed.get(slot).is_none() {
                    slots.push(slot);
                }
            }
        }
    }
    slots.sort_by_key(|&slot| session.mind.types.slot_rank(slot));
    if !fixed.tests.is_empty() {
        slots.reverse();
    }
    slots
}

fn tell_hooks(session: &mut Session, request: &Spec, matches: &Entries) -> Result {
    if session.parameter(REQUEST_HOOK).is_true() {
        let request = session.spec_value(request);
        declarative::tell_hooks(session, REQUEST_HOOK, request)?;
    }
    if session.parameter(SET_HOOK).is_true() {
        let names: Vec<_> = matches.iter().map(|&id| session.remembered(id).name.into()).collect();
        let names = session.lisp.list(names);
        declarative::tell_hooks(session, SET_HOOK, names)?;
    }
    Ok(())
}

/// Works out a request's result, and gives the event that delivers it after its latency. A request with a
/// faulty parameter has none.
pub(super) fn blend(session: &mut Session, request: &mut Spec, log: &mut Log) -> Result<Option<(Millis, Event)>> {
    let Some(ignored) = listed_slots(session, request, IGNORE_SLOTS) else { return Ok(None) };
    let Some(literal) = listed_slots(session, request, DO_NOT_GENERALIZE) else { return Ok(None) };
    declarative::normalise(session, request);
    let (matches, temperature) = (matching(session, request), temperature(session));
    let candidates = candidates(session, request, &matches, temperature)?;
    log.add(session, |it| format!("Blending at temperature {temperature:.3}: {}", request_text(it, request)))?;
    tell_hooks(session, request, &matches)?;
    let threshold = session.mind.declarative.threshold();
    if candidates.is_empty() {
        log.add(session, |_| "The blend fails: no chunk matches.".to_owned())?;
        declarative::tell_hooks(session, RESULT_HOOK, Value::Nil)?;
        return Ok(Some((session.mind.declarative.latency(threshold), FAILURE.event().shown(Detail::Low))));
    }
    for &Candidate { entry, activation, probability } in if log.is_wanted() { &candidates[..] } else { &[] } {
        log.add(session, |session| {
            let name = session.symbols.name(session.remembered(entry).name);
            format!("  {name}: activation {activation:.3}, probability {probability:.3}")
        })?;
    }
    let mut result = session.new_spec();
    if session.parameter(BLEND_ALL).is_nil() {
        result.tests.extend(request.slot_tests().filter(|test| test.op == Op::Equal));
    }
    for slot in open_slots(session, &matches, &result).into_iter().filter(|slot| !ignored.contains(slot)) {
        let generalises = !literal.contains(&slot);
        if let Some(value) = consensus::of_slot(session, request, &candidates, slot, generalises, log)? {
            session.lisp.protect(value);
            result.set(slot, value);
        }
    }
    let strengths = exponentials(&candidates, |activation| activation).into_iter();
    let activation = ln(strengths.map(|it| if it.is_finite() { it } else { exp(GREATEST_ACTIVATION) }).sum());
    let succeeds = activation >= threshold;
    log.add(session, |session| match succeeds {
        true => format!("The blend has activation {activation:.3}: {}", request_text(session, &result)),
        false => format!("The blend fails: its activation, {activation:.3}, is below {threshold:.3}."),
    })?;
    let event = if succeeds { COMPLETE.event().spec(result) } else { FAILURE.event() };
    Ok(Some((session.mind.declarative.latency(activation.max(threshold)), event)))
}
