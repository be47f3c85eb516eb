//! Utilities at selection: what has been learned, with noise and whatever hooks add.
//!
//! Invariant: contenders draw their noise in the order in which they are listed.

use super::matching::Near;
use super::{MISMATCH_HOOK, ProductionId, conflict_set, hooks};
use crate::lisp::{Error, Result, Session, Value};
use crate::support::Random;

/// The highest utility so far, and the place of the last contender that has it.
#[derive(Clone, Copy)]
pub(super) struct Highest {
    pub utility: f32,
    pub at: usize,
}

impl Highest {
    pub const NONE: Self = Self { utility: f32::NEG_INFINITY, at: usize::MAX };

    #[inline(always)]
    pub fn offer(&mut self, at: usize, utility: f32) {
        self.at = std::hint::select_unpredictable(utility >= self.utility, at, self.at);
        self.utility = if utility > self.utility { utility } else { self.utility };
    }
}

/// The utility that competes: `U + ε`, with `ε` logistic noise of the scale `:egs`.
#[inline(always)]
fn noisy(learned: f32, scale: Option<f32>, random: &mut Random) -> f32 {
    scale.map_or(0.0, |scale| random.noise(scale)) + learned
}

#[inline(always)]
pub(super) fn noise_scale(session: &Session) -> Option<f32> {
    Some(session.mind.procedural.tuning.noise).filter(|&scale| session.mind.settings.subsymbolic && scale > 0.0)
}

/// Gives every contender its utility for this cycle.
#[inline(always)]
pub(super) fn draw<const HAS_HOOKS: bool>(session: &mut Session) -> Result<Highest> {
    if HAS_HOOKS { adjust_all(session, noise_scale(session)) } else { Ok(draw_noisy(session)) }
}

/// A contender that is not active gets a utility that is no number, which neither wins nor ties.
#[inline(always)]
fn draw_noisy(session: &mut Session) -> Highest {
    let mut highest = Highest::NONE;
    if session.mind.procedural.contenders.is_empty() {
        return highest;
    }
    let (scale, mind) = (noise_scale(session), &mut *session.mind);
    let (procedural, random) = (&mut mind.procedural, &mut mind.random);
    let all = &mut procedural.parameters[..];
    for (at, contender) in procedural.contenders.iter_mut().enumerate() {
        let parameters = &mut all[contender.id.index()];
        if !parameters.is_active() {
            contender.utility = f32::NAN;
            continue;
        }
        let utility = noisy(parameters.learned(), scale, random);
        (contender.utility, parameters.last_utility) = (utility, Some(utility));
        highest.offer(at, utility);
    }
    highest
}

/// The same with hooks and near misses, and noise of this scale.
pub(super) fn adjust_all(session: &mut Session, scale: Option<f32>) -> Result<Highest> {
    let mut highest = Highest::NONE;
    for at in 0..session.mind.procedural.contenders.len() {
        let (id, near) = (session.mind.procedural.contenders[at].id, conflict_set::near_misses(session, at).to_vec());
        let utility = adjusted(session, id, &near, scale)?;
        check(session, id, utility)?;
        let procedural = &mut session.mind.procedural;
        procedural.contenders[at].utility = utility;
        procedural.parameters_mut(id).last_utility = Some(utility);
        highest.offer(at, utility);
    }
    Ok(highest)
}

/// A production's noisy utility, with its offsets and the cost of its near misses, unless a hook gives another.
fn adjusted(session: &mut Session, id: ProductionId, near: &[Near], scale: Option<f32>) -> Result<f32> {
    let (tuning, name) = (session.mind.procedural.tuning, session.mind.procedural.rule(id).name.into());
    if let Some(utility) = hooks::ask(session, tuning.utility_hook, &[name])? {
        return Ok(utility);
    }
    let learned = session.mind.procedural.parameters(id).learned();
    let (utility, mut offset) = (noisy(learned, scale, &mut session.mind.random), 0.0);
    hooks::call_all(session, tuning.offsets, &[name], |_, answer| offset += answer.float().unwrap_or_default())?;
    if let Some(scale) = tuning.mismatch_scale.filter(|_| !near.is_empty()) {
        let mismatches = near.iter().fold(Value::Nil, |rest, it| {
            let buffer = session.buffer(it.buffer).name.into();
            let entry = session.lisp.list([buffer, it.slot.into(), it.wanted, it.found, it.similarity.into()]);
            session.lisp.cons(entry, rest)
        });
        let cost = hooks::ask(session, session.parameter(MISMATCH_HOOK), &[name, mismatches])?;
        offset += cost.unwrap_or_else(|| scale * near.iter().rev().map(|it| it.similarity).sum::<f32>());
    }
    Ok(utility + offset)
}

/// What a production's utility would be if it matched exactly now.
pub(super) fn afresh(session: &mut Session, id: ProductionId) -> Result<f32> {
    adjusted(session, id, &[], noise_scale(session))
}

/// Refuses a utility that has overflowed.
#[inline(always)]
pub(super) fn check(session: &Session, id: ProductionId, utility: f32) -> Result {
    if utility.is_finite() { Ok(()) } else { Err(overflowed(session, id)) }
}

#[cold]
pub(super) fn overflowed(session: &Session, id: ProductionId) -> Error {
    let message = format!("the utility of `{}` is not a number", session.shown(session.mind.procedural.rule(id).name));
    Error::new("rule::utility", message, "look for an `:alpha` above 1, or an enormous reward or value of a hook")
}

#[cfg(test)]
mod tests {
    use crate::lisp::{Session, Symbol, Value};

    #[test]
    fn a_utility_that_overflows_stops_the_run() {
        for setting in
            [":alpha 3e38", ":alpha 3e38 :ult t", ":utility-hook huge", ":utility-offsets huge", ":reward-hook huge"]
        {
            let model = format!(
                "(defun huge (&rest arguments) -1d300)
                 (define-model m (sgp :v nil :esc t :ul t {setting}) (p again ==>) (spp again :reward 5)) (run 1)"
            );
            let fault = mindfield_grammar::Diagnostic::from(Session::new().eval(&model).unwrap_err());
            assert!(fault.one_line().contains("the utility of `again` is not a number"), "{setting}");
        }
    }

    #[test]
    fn negative_noise_and_rates_are_refused() {
        let mut session = Session::new();
        session.eval("(define-model m (sgp :esc t :egs 0.5) (sgp :egs -1) (sgp :alpha -1))").unwrap();
        assert_eq!(session.console.take_warnings().len(), 2);
        assert_eq!([":EGS", ":ALPHA"].map(|name| session.parameter(Symbol::of(name))), [0.5, 0.2].map(Value::single));
    }
}
