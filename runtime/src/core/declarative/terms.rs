//! The terms of an activation one by one, for modules that reshape them, and a request's own values of parameters.

use super::activation::{self, Scorer};
use super::history::Decay;
use super::parameters::Tuning;
use super::{arguments, score, traits};
use crate::core::chunk::{ChunkId, Op, Spec};
use crate::core::time;
use crate::lisp::{Command, Error, Result, Session, Symbol, Value, arg};

const DECAY: Symbol = Symbol::of(":BLL-VALUE");
const STRENGTH: Symbol = Symbol::of(":MAS-VALUE");
const NOISE: Symbol = Symbol::of(":ANS-VALUE");
const LATENCY: Symbol = Symbol::of(":LF-VALUE");

/// The kept times of a chunk's uses in milliseconds, the newest last.
pub fn uses(session: &Session, chunk: ChunkId) -> &[f64] {
    session.chunk(chunk).entry.map_or(&[], |id| &session.mind.declarative.entry(id).history.times)
}

/// How many seconds old a use counts as at a time.
pub fn age(used: f64, time: f64) -> f32 {
    ((time - used) as f32 / 1000.0).max(0.05)
}

/// The base level now of a chunk in memory, hooks aside.
pub fn base_level(session: &Session, chunk: ChunkId) -> Option<f32> {
    Some(score::base_level(session, session.mind.declarative.entry(session.chunk(chunk).entry?), session.now()))
}

/// A chunk's permanent noise, which is drawn the first time that it is needed.
pub fn permanent_noise(session: &mut Session, chunk: ChunkId) -> f32 {
    traits::permanent_noise(session, session.chunk(chunk).name).float().unwrap_or_default()
}

/// Whether a request parameter stands in for one of the model's, or else what is wrong with it.
pub(super) fn retunes(slot: Symbol, op: Op, value: Value) -> std::result::Result<bool, &'static str> {
    let number = value.float().filter(|number| number.is_finite());
    let (is_valid, why) = match slot {
        DECAY | NOISE => {
            (value.is_nil() || number > Some(0.0), "`:bll-value` and `:ans-value` must be above 0, or `nil`")
        }
        STRENGTH => (value.is_nil() || number.is_some(), "`:mas-value` must be a number or `nil`"),
        LATENCY => (number >= Some(0.0), "`:lf-value` must be a number of seconds"),
        _ => return Ok(false),
    };
    if is_valid && op == Op::Equal { Ok(true) } else { Err(why) }
}

/// Puts a request's own values in the place of the model's, and gives what [`restore`] needs.
#[cold]
pub(super) fn retune(session: &mut Session, request: &Spec) -> Tuning {
    score::settle_all(session);
    let tuning = &mut session.mind.declarative.tuning;
    let usual = *tuning;
    for test in &request.tests {
        match test.slot {
            DECAY => tuning.decay = test.value.float().map(Decay::new),
            STRENGTH => tuning.max_strength = test.value.float(),
            NOISE => tuning.noise = test.value.float(),
            LATENCY => tuning.latency_factor = time::millis_of(test.value).unwrap_or_default(),
            _ => {}
        }
    }
    usual
}

#[cold]
pub(super) fn restore(session: &mut Session, usual: &Tuning) {
    score::settle_all(session);
    let tuning = &mut session.mind.declarative.tuning;
    (tuning.decay, tuning.max_strength) = (usual.decay, usual.max_strength);
    (tuning.noise, tuning.latency_factor) = (usual.noise, usual.latency_factor);
}

/// One term for the chunk and the request that follow the module among a command's arguments.
fn term(
    session: &mut Session,
    given: &[Value],
    compute: fn(&mut Session, &mut Scorer, super::EntryId) -> Result<f32>,
) -> Result<Value> {
    let id = arguments::entry(session, given[1])?;
    let mut request = arg(given, 2).filled().map(|it| session.spec_argument(it)).transpose()?.unwrap_or_default();
    super::normalise(session, &mut request);
    let mut scorer = Scorer::new(session, &request);
    compute(session, &mut scorer, id).map(Value::from)
}

fn base_level_term(session: &mut Session, given: &[Value]) -> Result<Value> {
    for (name, value) in [":BLC", ":BLL", ":OL"].map(Symbol::of).into_iter().zip(given.iter().skip(5)) {
        let own = session.parameter(name);
        if own != *value && (own.float().is_none() || own.float() != value.float()) {
            let message =
                format!("`base-level-activation` was given another `{}` than the model's", session.shown(name));
            return Err(Error::new("memory::settings", message, "put the call inside `with-parameters`"));
        }
    }
    match given.get(3) {
        Some(Value::Nil) => term(session, &given[..2], |session, _, id| activation::checked_base_level(session, id)),
        _ => term(session, &given[..2], |session, scorer, id| activation::base_level(session, id, &mut scorer.notes)),
    }
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new("compute-activation", "module chunk &optional request", "A chunk's activation, now.", |it, given| {
        term(it, given, |session, scorer, id| Ok(scorer.aside(session, id)?.total()))
    }),
    Command::new(
        "base-level-activation",
        "module chunk &optional act hook sact blc bll ol scale",
        "Its base level: without `:bl-hook` if `hook` is `nil`. The settings must be the model's own.",
        base_level_term,
    ),
    Command::new("spreading-activation", "module chunk", "What spreads to it.", |session, given| {
        term(session, given, |session, scorer, id| scorer.spreading(session, id))
    }),
    Command::new("partial-matching", "module chunk request", "What its mismatches cost it.", |session, given| {
        term(session, given, |session, scorer, id| scorer.mismatch(session, id))
    }),
    Command::new("activation-noise", "module chunk", "A new draw of its noise, of both kinds.", |session, given| {
        term(session, given, |session, scorer, id| scorer.noise(session, id))
    }),
    Command::new("compute-activation-latency", "module activation", "The milliseconds that it takes.", |it, given| {
        Ok(it.mind.declarative.latency(it.number_argument(given[1])?).into())
    }),
];
