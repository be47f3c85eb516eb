//! Utilities: their noise at selection, and their learning from rewards.

use super::matching::Near;
use super::{MISMATCH_HOOK, ProductionId, UTILITY};
use crate::event::{Detail, Event, EventKind, FIRST, LAST};
use crate::{Millis, Result, Session, Value, sym, time};

static TRIGGER: EventKind = EventKind::new(sym::PROCEDURAL, "TRIGGER-REWARD", Detail::High, |session, event| {
    if session.wants_every_event() || session.monitors.any {
        let name = session.lisp.string("trigger-reward");
        return session.call_hook(name, &event.arguments[..1]).map(drop);
    }
    // The spreading would be the very next event.
    session.running.events += 1;
    propagate(session, event)
});
static PROPAGATE: EventKind = EventKind::new(UTILITY, "PROPAGATE-REWARD", Detail::Medium, propagate);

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
        if let Value::Float(u) = self.u { u } else { self.u.float().unwrap_or_default() }
    }

    #[inline]
    pub(super) fn is_active(&self) -> bool {
        !(self.disabled || self.removed)
    }
}

/// A matching production's utility for this cycle: `U + noise + offsets`, unless a hook gives another.
#[inline]
pub(super) fn draw(session: &mut Session, id: ProductionId, near: &[Near]) -> Result<f32> {
    let tuning = &session.mind.procedural.tuning;
    let utility = match tuning.utility_hook.is_true() || tuning.offsets.is_true() || !near.is_empty() {
        true => adjusted(session, id, near)?,
        false => noisy(session, id),
    };
    session.mind.procedural.standing_mut(id).last_utility = Some(utility);
    Ok(utility)
}

#[inline]
fn noisy(session: &mut Session, id: ProductionId) -> f32 {
    let mind = &mut *session.mind;
    let scale = mind.procedural.tuning.noise;
    let noise = if mind.settings.subsymbolic && scale > 0.0 { mind.random.noise(scale) } else { 0.0 };
    noise + mind.procedural.standing(id).learned()
}

#[cold]
fn adjusted(session: &mut Session, id: ProductionId, near: &[Near]) -> Result<f32> {
    let (tuning, name) = (session.mind.procedural.tuning, session.mind.procedural.rule(id).name.into());
    if let Some(utility) = ask(session, tuning.utility_hook, &[name])? {
        return Ok(utility);
    }
    let (utility, mut offset) = (noisy(session, id), 0.0);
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

#[inline]
pub(super) fn schedule_reward(session: &mut Session, id: ProductionId) {
    if let Some(reward) = session.mind.procedural.standing(id).reward.filled() {
        session.schedule(0, LAST, TRIGGER.event().with(reward));
    }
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
        let new = old + rate * (target - old);
        procedural.standing_mut(id).u = new.into();
        if !procedural.tuning.trace_learning {
            return Ok(());
        }
        self.model_output(|session| {
            let name = session.shown(session.mind.procedural.rule(id).name);
            format!("  utility of {name}: {old:.3} moves {rate} of the way to {target:.3}, and is {new:.3}")
        })
    }
}

fn propagate(session: &mut Session, event: &mut Event) -> Result {
    let given = event.arguments[0];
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
