//! From a `weapon` request to a shot or a throw.

use mindfield_runtime::Session;
use mindfield_world::{FireMode, Vec2};

use super::activity;
use crate::orders::Attack;
use crate::percepts::Percepts;
use crate::situation::{Situation, Target};

/// One request that is being prepared. Without a mode it is a throw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlannedAttack {
    pub ready_at: u64,
    pub target: Target,
    pub mode: Option<FireMode>,
}

/// Carries out one agent's `weapon` requests.
#[derive(Clone, Debug, Default)]
pub(crate) struct WeaponControl {
    pub waiting: Option<PlannedAttack>,
    /// The attack that the world has been given, until the weapon is ready again.
    working: Option<PlannedAttack>,
    pub failed: bool,
}

impl WeaponControl {
    pub fn is_busy(&self) -> bool {
        self.working.is_some() || self.waiting.is_some()
    }

    /// What it is doing, in words.
    pub fn activity(&self, session: &Session) -> Option<String> {
        let PlannedAttack { target, mode, .. } = self.waiting.or(self.working)?;
        let stage = if self.waiting.is_some() { "preparing" } else { "busy with" };
        let attack = if mode.is_some() { "a shot" } else { "a throw" };
        Some(format!("{stage} {attack} at {}", activity::of_target(session, target)))
    }

    /// Notices what came of the last attack.
    pub fn review(&mut self, percepts: &Percepts) {
        let was_refused = self.working.is_some() && percepts.refusals.attack.is_some();
        self.failed |= was_refused;
        self.working.take_if(|_| !percepts.own.weapon_busy || was_refused);
    }

    /// This tick's attack, if one is ready.
    pub fn act(&mut self, situation: &Situation, now: u64) -> Option<Attack> {
        let planned @ PlannedAttack { target, mode, .. } = self.waiting.take_if(|attack| attack.ready_at <= now)?;
        // Only a figure in view can be aimed at; otherwise the shot goes to where it was last seen.
        let in_view = |agent: &usize| situation.figure(*agent).is_some_and(|figure| figure.in_view);
        let agent = if let Target::Agent(agent, Vec2::ZERO) = target { Some(agent).filter(in_view) } else { None };
        let at = situation.locate(target);
        (self.working, self.failed) = (at.map(|_| planned), at.is_none());
        at.map(|at| mode.map_or(Attack::Throw { at }, |mode| Attack::Fire { at, agent, mode }))
    }
}
