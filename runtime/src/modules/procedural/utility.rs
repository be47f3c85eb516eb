//! Utilities: their noise at selection, and their learning from rewards.

use super::matching::Near;
use super::select::Highest;
use super::{MISMATCH_HOOK, ProductionId, Tuning, UTILITY};
use crate::event::{Detail, EventKind, FIRST, LAST};
use crate::{Error, Millis, Mind, Result, Session, Settings, Value, sym, time};

static TRIGGER: EventKind = EventKind::new(sym::PROCEDURAL, "TRIGGER-REWARD", Detail::High, |session, event| {
    if session.wants_every_event() || session.monitors.any {
        let name = session.lisp.string("trigger-reward");
        return session.call_hook(name, &event.arguments[..1]).map(drop);
    }
    // The spreading would be the very next event.
    session.running.events += 1;
    propagate(session, event.arguments[0])
});
static PROPAGATE: EventKind = EventKind::new(UTILITY, "PROPAGATE-REWARD", Detail::Medium, |session, event| {
    propagate(session, event.arguments[0])
});

/// A production's utility and other settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// `:u`, its utility without noise: a number.
    pub u: Value,
    /// `:utility`, its utility with noise when it last matched.
    pub last_utility: Option<f32>,
    /// `:at`, the time from its selection to its firing.
    pub action_time: Millis,
    /// `:reward`: a number, `t` to end the history without one, or `nil`.
    pub reward: Value,
    /// `:fixed-utility`: whether rewards leave it alone.
    pub fixed: bool,
    /// Whether `pdisable` has turned it off.
    pub disabled: bool,
    /// Whether `pbreak` stops the run at its selection.
    pub breaks: bool,
    pub(super) removed: bool,
}

impl Standing {
    pub(super) fn new(u: Value, action_time: Millis) -> Self {
        let (fixed, disabled, breaks, removed) = (false, false, false, false);
        Self { u, last_utility: None, action_time, reward: Value::Nil, fixed, disabled, breaks, removed }
    }

    /// Its utility without noise.
    #[inline]
    pub fn learned(&self) -> f32 {
        match self.u {
            Value::Float(u) => u,
            Value::Int(u) => u as f64 as f32,
            _ => self.unusual_utility(),
        }
    }

    #[cold]
    fn unusual_utility(&self) -> f32 {
        self.u.float().unwrap_or_default()
    }

    /// Moves its utility a part of the way to a target, and gives the result.
    #[inline(always)]
    fn approach(&mut self, target: f32, rate: f32) -> f32 {
        let old = self.learned();
        let new = old + rate * (target - old);
        self.u = new.into();
        new
    }

    #[inline]
    pub(super) fn is_active(&self) -> bool {
        !(self.disabled | self.removed)
    }
}

/// Gives a contender its utility for this cycle: `U + noise + offsets`, unless a hook gives another.
pub(super) fn draw(session: &mut Session, at: usize, near: &[Near]) -> Result {
    let id = session.mind.procedural.contenders[at].id;
    let utility = adjusted(session, id, near)?;
    check(session, id, utility)?;
    let procedural = &mut session.mind.procedural;
    procedural.contenders[at].utility = utility;
    procedural.standing_mut(id).last_utility = Some(utility);
    Ok(())
}

/// Refuses a utility that has overflowed.
#[inline(always)]
fn check(session: &Session, id: ProductionId, utility: f32) -> Result {
    if utility.is_finite() { Ok(()) } else { Err(overflowed(session, id)) }
}

#[cold]
fn overflowed(session: &Session, id: ProductionId) -> Error {
    let message = format!("the utility of `{}` is not a number", session.shown(session.mind.procedural.rule(id).name));
    Error::new("rule::utility", message, "look for an `:alpha` above 1, or an enormous reward or value of a hook")
}

/// Gives every contender its utility, where all matched exactly and no hook has a say. One that is not active gets a
/// utility that is no number, which neither wins nor ties.
#[inline(always)]
pub(super) fn draw_all(Mind { procedural, random, settings, .. }: &mut Mind) -> Highest {
    let mut highest = Highest::NONE;
    if procedural.contenders.is_empty() {
        return highest;
    }
    let (scale, standings) = (procedural.tuning.noise_scale(settings), &mut procedural.standings[..]);
    for (at, contender) in procedural.contenders.iter_mut().enumerate() {
        let standing = &mut standings[contender.id.index()];
        if !standing.is_active() {
            contender.utility = f32::NAN;
            continue;
        }
        let utility = scale.map_or(0.0, |scale| random.noise(scale)) + standing.learned();
        (contender.utility, standing.last_utility) = (utility, Some(utility));
        highest.offer(at, utility);
    }
    highest
}

impl Tuning {
    #[inline]
    fn noise_scale(&self, settings: &Settings) -> Option<f32> {
        (settings.subsymbolic && self.noise > 0.0).then_some(self.noise)
    }
}

fn adjusted(session: &mut Session, id: ProductionId, near: &[Near]) -> Result<f32> {
    let (tuning, name) = (session.mind.procedural.tuning, session.mind.procedural.rule(id).name.into());
    if let Some(utility) = ask(session, tuning.utility_hook, &[name])? {
        return Ok(utility);
    }
    let noise = tuning.noise_scale(&session.mind.settings).map_or(0.0, |scale| session.mind.random.noise(scale));
    let (utility, mut offset) = (noise + session.mind.procedural.standing(id).learned(), 0.0);
    session.call_hooks(tuning.offsets, &[name], |_, answer| offset += answer.float().unwrap_or_default())?;
    if let Some(scale) = tuning.mismatch_scale.filter(|_| !near.is_empty()) {
        let mismatches = near.iter().fold(Value::Nil, |rest, it| {
            let buffer = session.buffer(it.buffer).name.into();
            let entry = session.lisp.list([buffer, it.slot.into(), it.wanted, it.found, it.similarity.into()]);
            session.lisp.cons(entry, rest)
        });
        let cost = ask(session, session.parameter(MISMATCH_HOOK), &[name, mismatches])?;
        offset += cost.unwrap_or_else(|| scale * near.iter().rev().map(|it| it.similarity).sum::<f32>());
    }
    Ok(utility + offset)
}

/// What a hook answers, if there is one and it answers with a number.
#[inline]
fn ask(session: &mut Session, hook: Value, arguments: &[Value]) -> Result<Option<f32>> {
    Ok(if hook.is_nil() { None } else { session.call_hook(hook, arguments)?.float() })
}

#[inline(never)]
pub(super) fn schedule_reward(session: &mut Session, reward: Value) {
    session.schedule(0, LAST, TRIGGER.event().with(reward));
}

impl Session {
    /// Rewards the productions selected since the last reward. Anything but a number only ends that history.
    pub fn trigger_reward(&mut self, reward: Value, maintenance: bool) {
        self.schedule(0, FIRST, PROPAGATE.event().with(reward).maintenance(maintenance));
    }

    /// Moves a production's utility towards `target`: `U += α · (target - U)`, with `α` from `:alpha`.
    #[inline]
    pub fn move_utility(&mut self, id: ProductionId, target: f32) -> Result {
        let procedural = &mut self.mind.procedural;
        let (old, rate) = (procedural.standing(id).learned(), procedural.tuning.rate);
        let new = procedural.standing_mut(id).approach(target, rate);
        check(self, id, new)?;
        if !self.mind.procedural.tuning.trace_learning {
            return Ok(());
        }
        self.model_output(|session| {
            let name = session.shown(session.mind.procedural.rule(id).name);
            format!("  utility of {name}: {old:.3} moves {rate} of the way to {target:.3}, and is {new:.3}")
        })
    }
}

/// Passes a reward to the productions that were selected since the last.
#[inline(always)]
pub(super) fn propagate(session: &mut Session, given: Value) -> Result {
    let (now, Mind { procedural, settings, .. }) = (session.queue.now, &mut *session.mind);
    let tuning = &procedural.tuning;
    let is_plain = settings.subsymbolic && tuning.learning && !tuning.watches_rewards;
    let Some(reward) = given.float().filter(|_| is_plain) else { return propagate_attended(session, given) };
    let standings = &mut procedural.standings[..];
    for &(id, selected) in &procedural.unrewarded {
        let standing = &mut standings[id.index()];
        if !standing.fixed && !standing.approach(reward - time::seconds(now - selected), tuning.rate).is_finite() {
            procedural.unrewarded.clear();
            return Err(overflowed(session, id));
        }
    }
    procedural.unrewarded.clear();
    Ok(())
}

#[inline(never)]
fn propagate_attended(session: &mut Session, given: Value) -> Result {
    session.call_hooks(session.mind.procedural.tuning.notify_hooks, &[given], |_, _| {})?;
    if given.number().is_some() && !(session.mind.settings.subsymbolic && session.mind.procedural.tuning.learning) {
        session.complain("rule::reward", "a reward has no effect without utility learning", "set `:esc t` and `:ul t`");
        return Ok(());
    }
    let mut history = std::mem::take(&mut session.mind.procedural.unrewarded);
    for (id, selected) in history.drain(..) {
        let procedural = &session.mind.procedural;
        let Some(reward) = given.float().filter(|_| !procedural.standing(id).fixed) else { continue };
        let (hook, elapsed) = (procedural.tuning.reward_hook, time::seconds(session.now() - selected));
        let earned = ask(session, hook, &[procedural.rule(id).name.into(), given, elapsed.into()])?;
        session.move_utility(id, earned.unwrap_or(reward - elapsed))?;
    }
    session.mind.procedural.unrewarded = history;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::{Session, Symbol, Value};

    #[test]
    fn a_utility_that_overflows_stops_the_run() {
        for setting in
            [":alpha 3e38", ":alpha 3e38 :ult t", ":utility-hook huge", ":utility-offsets huge", ":reward-hook huge"]
        {
            let model = format!(
                "(defun huge (&rest arguments) -1d300)
                 (define-model m (sgp :v nil :esc t :ul t {setting}) (p again ==>) (spp again :reward 5)) (run 1)"
            );
            let fault = crate::Diagnostic::from(Session::new().eval(&model).unwrap_err());
            assert!(fault.one_line().contains("the utility of `again` is not a number"), "{setting}");
        }
    }

    #[test]
    fn negative_noise_and_rates_are_refused() {
        let mut session = Session::new();
        session.eval("(define-model m (sgp :esc t :egs 0.5) (sgp :egs -1) (sgp :alpha -1))").unwrap();
        assert_eq!(session.console.take_warnings().len(), 2);
        assert_eq!([":EGS", ":ALPHA"].map(|name| session.parameter(Symbol::of(name))), [0.5, 0.2].map(Value::Float));
    }
}
