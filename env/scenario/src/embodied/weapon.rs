//! The `weapon` buffer: firing and throwing.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::{BodyId, FireMode, Vec2, World};

use super::words::*;
use super::{Ask, Embodiment, Refusal, Situation, Target, packed, trace_request};

/// One request that is being prepared. Without a mode it is a throw.
#[derive(Clone, Copy, Debug)]
struct Attack {
    ready_at: u64,
    target: Target,
    mode: Option<FireMode>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Arms {
    waiting: Option<Attack>,
    working: bool,
    pub failed: bool,
}

impl Arms {
    pub fn is_busy(&self) -> bool {
        self.working || self.waiting.is_some()
    }

    pub fn is_aiming(&self) -> bool {
        self.waiting.is_some()
    }

    pub fn review(&mut self, situation: &Situation, world: &World) {
        self.working = self.working && world.body(BodyId(situation.me as u32)).weapon_busy();
    }

    pub fn act(&mut self, situation: &mut Situation, world: &mut World, now: u64) {
        let Some(Attack { target, mode, .. }) = self.waiting.take_if(|attack| attack.ready_at <= now) else { return };
        let id = BodyId(situation.me as u32);
        situation.glance(world, [target.agent(), None]);
        // Only a figure in view can be aimed at; otherwise the shot goes to where it was last seen.
        let in_view = match target {
            Target::Agent(agent, Vec2::ZERO) => situation.figure(agent).filter(|figure| figure.in_view),
            _ => None,
        };
        self.working = situation.locate(target).is_some_and(|point| {
            let body = in_view.map(|figure| mindfield_world::Target::Body(BodyId(figure.agent as u32)));
            match mode {
                Some(mode) => world.fire(id, body.unwrap_or(mindfield_world::Target::Point(point)), mode).is_ok(),
                None => world.throw_grenade(id, point).is_ok(),
            }
        });
        self.failed = !self.working;
    }
}

#[derive(Clone, Default)]
pub(super) struct Weapon;

impl Module for Weapon {
    const NAME: &'static str = "WEAPON";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("WEAPON").queries(&["LOADED", "GRENADES"])];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let now = session.now() as u64;
        let own = session.module_mut::<Embodiment>();
        if own.arms.is_busy() {
            let message = "the weapon is still busy, so this request is ignored";
            session.complain("module::jammed", message, "add `?weapon> state free` to the production's conditions");
            return Ok(());
        }
        let attack = attack(&own.situation, &Ask(request), now);
        (own.arms.waiting, own.arms.failed) = (attack.clone().ok(), attack.is_err());
        match attack {
            Ok(_) => trace_request(session, WEAPON, request),
            Err(refusal) => refusal.report(session, buffer, request),
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let own = session.module::<Embodiment>();
        match query {
            sym::STATE => state_is(value, own.arms.is_busy(), own.arms.failed),
            LOADED => (own.situation.own.ammunition > 0) == value.is_true(),
            _ => (own.situation.own.grenades > 0) == value.is_true(),
        }
    }
}

fn attack(situation: &Situation, ask: &Ask, now: u64) -> std::result::Result<Attack, Refusal> {
    const COMMANDS: &str = "fire or throw (given by `isa`)";
    let command = ask.choice(CMD, &[FIRE, THROW], COMMANDS)?.ok_or(Refusal::Malformed(CMD, COMMANDS))?;
    let is_hasty = ask.choice(MODE, &[AIMED, HASTY], "aimed or hasty")? == Some(HASTY);
    let mode = (command == FIRE).then_some(if is_hasty { FireMode::Hasty } else { FireMode::Aimed });
    Ok(Attack { ready_at: now + u64::from(situation.timings.prepare), target: situation.target(ask, AT)?, mode })
}

pub(super) fn answers(own: &Embodiment) -> u32 {
    packed([own.arms.is_busy(), own.arms.failed, own.situation.own.ammunition > 0, own.situation.own.grenades > 0])
}
