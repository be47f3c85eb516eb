//! The `weapon` buffer: firing and throwing.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::module::{BufferSpec, Description, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::FireMode;

use super::answer::{packed, trace_request};
use crate::request::{Refusal, Request};
use crate::situation::Situation;
use crate::state::{Embodiment, PlannedAttack};
use crate::words::*;

#[derive(Clone, Default)]
pub(crate) struct Weapon;

impl Module for Weapon {
    const NAME: &'static str = "WEAPON";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("WEAPON").queries(&["LOADED", "GRENADES"])];

    fn describe(description: Description) -> Description {
        description.on_activity(|session, _| session.module::<Embodiment>().weapon.activity(session))
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let now = session.now() as u64;
        let own = session.module_mut::<Embodiment>();
        if own.weapon.is_busy() {
            let message = "the weapon is still busy, so this request is ignored";
            session.complain("module::jammed", message, "add `?weapon> state free` to the production's conditions");
            return Ok(());
        }
        let attack = attack(&own.situation, &Request(request), now);
        (own.weapon.waiting, own.weapon.failed) = (attack.clone().ok(), attack.is_err());
        match attack {
            Ok(_) => trace_request(session, WEAPON, request),
            Err(refusal) => refusal.report(session, buffer, request),
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let own = session.module::<Embodiment>();
        match query {
            sym::STATE => state_is(value, own.weapon.is_busy(), own.weapon.failed),
            LOADED => (own.situation.own.ammunition > 0) == value.is_true(),
            _ => (own.situation.own.grenades > 0) == value.is_true(),
        }
    }
}

fn attack(situation: &Situation, ask: &Request, now: u64) -> std::result::Result<PlannedAttack, Refusal> {
    const COMMANDS: &str = "fire or throw (given by `isa`)";
    let command = ask.choice(CMD, &[FIRE, THROW], COMMANDS)?.ok_or(Refusal::Malformed(CMD, COMMANDS))?;
    let is_hasty = ask.choice(MODE, &[AIMED, HASTY], "aimed or hasty")? == Some(HASTY);
    let mode = (command == FIRE).then_some(if is_hasty { FireMode::Hasty } else { FireMode::Aimed });
    Ok(PlannedAttack { ready_at: now + u64::from(situation.timings.prepare), target: situation.target(ask, AT)?, mode })
}

pub(crate) fn answers(own: &Embodiment) -> u32 {
    packed([own.weapon.is_busy(), own.weapon.failed, own.situation.own.ammunition > 0, own.situation.own.grenades > 0])
}
