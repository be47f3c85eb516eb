//! Utility learning: a reward moves the utility of every production that was selected since the last one.

use super::{ProductionId, UTILITY, hooks, utility};
use crate::core::event::{Detail, Event, EventKind, FIRST, LAST, Priority};
use crate::core::run::Step;
use crate::core::{sym, time};
use crate::lisp::{Result, Session, Value};

static TRIGGER: EventKind = EventKind::new(sym::PROCEDURAL, "TRIGGER-REWARD", Detail::High, |session, event| {
    if session.kernel.monitors.any {
        let name = session.lisp.string("trigger-reward");
        return session.call_hook(name, &event.arguments[..1]).map(drop);
    }
    session.schedule_step(Propagation(event.arguments[0]))
});
static PROPAGATE: EventKind = EventKind::new(UTILITY, "PROPAGATE-REWARD", Detail::Medium, |session, event| {
    propagate(session, event.arguments[0])
});

/// The reward of a production that has fired.
pub(super) struct Reward(pub Value);

impl Step for Reward {
    type Output = ();

    const PRIORITY: Priority = LAST;
    /// Itself, and its propagation.
    const EVENTS: u64 = 2;

    #[inline(always)]
    fn is_observed(&self, session: &Session) -> bool {
        session.mind.procedural.tuning.watches_rewards || session.kernel.monitors.any
    }

    #[inline(always)]
    fn event(self, _: &mut Session) -> Event {
        TRIGGER.event().with(self.0)
    }

    #[inline(always)]
    fn run(self, session: &mut Session) -> Result {
        propagate(session, self.0)
    }
}

/// A reward on its way to the productions.
struct Propagation(Value);

impl Step for Propagation {
    type Output = ();

    const PRIORITY: Priority = FIRST;

    fn event(self, _: &mut Session) -> Event {
        PROPAGATE.event().with(self.0)
    }

    #[inline(always)]
    fn run(self, session: &mut Session) -> Result {
        propagate(session, self.0)
    }
}

impl super::Procedural {
    /// The productions that have been selected since the last reward, with the times.
    pub fn unrewarded(&self) -> impl Iterator<Item = (crate::lisp::Symbol, time::Millis)> + '_ {
        self.unrewarded.iter().map(|&(id, selected)| (self.rule(id).name, selected))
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
        let (old, rate) = (procedural.parameters(id).learned(), procedural.tuning.rate);
        let new = procedural.parameters_mut(id).approach(target, rate);
        utility::check(self, id, new)?;
        if !self.mind.procedural.tuning.trace_learning {
            return Ok(());
        }
        self.model_output(|session| {
            let name = session.shown(session.mind.procedural.rule(id).name);
            format!("  utility of {name}: {old:.3} moves {rate} of the way to {target:.3}, and is {new:.3}")
        })
    }
}

/// Passes a reward to the productions that were selected since the last. Each earns it less the seconds since then.
#[inline(always)]
fn propagate(session: &mut Session, given: Value) -> Result {
    let (now, mind) = (session.now(), &mut *session.mind);
    let (procedural, settings) = (&mut mind.procedural, &mind.settings);
    let tuning = &procedural.tuning;
    let is_plain = settings.subsymbolic && tuning.learning && !tuning.watches_rewards;
    let Some(reward) = given.float().filter(|_| is_plain) else { return propagate_with_hooks(session, given) };
    let all = &mut procedural.parameters[..];
    for &(id, selected) in &procedural.unrewarded {
        let parameters = &mut all[id.index()];
        if !parameters.fixed && !parameters.approach(reward - time::seconds(now - selected), tuning.rate).is_finite() {
            procedural.unrewarded.clear();
            return Err(utility::overflowed(session, id));
        }
    }
    procedural.unrewarded.clear();
    Ok(())
}

/// The same, with whatever hooks, trace and warnings there are.
#[inline(never)]
fn propagate_with_hooks(session: &mut Session, given: Value) -> Result {
    hooks::call_all(session, session.mind.procedural.tuning.notify_hooks, &[given], |_, _| {})?;
    if given.number().is_some() && !(session.mind.settings.subsymbolic && session.mind.procedural.tuning.learning) {
        session.complain("rule::reward", "a reward has no effect without utility learning", "set `:esc t` and `:ul t`");
        return Ok(());
    }
    let mut history = std::mem::take(&mut session.mind.procedural.unrewarded);
    for (id, selected) in history.drain(..) {
        let procedural = &session.mind.procedural;
        let Some(reward) = given.float().filter(|_| !procedural.parameters(id).fixed) else { continue };
        let (hook, elapsed) = (procedural.tuning.reward_hook, time::seconds(session.now() - selected));
        let earned = hooks::ask(session, hook, &[procedural.rule(id).name.into(), given, elapsed.into()])?;
        session.move_utility(id, earned.unwrap_or(reward - elapsed))?;
    }
    session.mind.procedural.unrewarded = history;
    Ok(())
}
