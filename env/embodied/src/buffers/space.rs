//! The `space` buffer: find-style requests over the rooms, openings and places around an agent.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value};

use super::answer::answer;
use crate::request::{Refusal, Request, Slots, metres};
use crate::state::Embodiment;
use crate::words::*;

static DONE: EventKind = EventKind::new(SPACE, "SEARCH-COMPLETE", Detail::High, |session, event| {
    let space = &mut session.module_mut::<Embodiment>().space;
    (space.pending, space.failed) = (None, event.flag);
    Ok(())
});

#[derive(Clone, Default)]
pub(crate) struct Space;

impl Module for Space {
    const NAME: &'static str = "SPACE";
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("SPACE").request_parameters(&[":ATTENDED", ":FRESH", ":NEAREST", ":FROM"])];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let space = &mut session.module_mut::<Embodiment>().space;
        space.failed = false;
        space.pending.take().into_iter().flatten().for_each(|event| _ = session.cancel(event));
        let found = search(session, request).inspect_err(|refusal| refusal.report(session, buffer, request)).ok();
        let delay = i64::from(session.module::<Embodiment>().situation.timings.space);
        let done = session.schedule(delay, 0, DONE.event().flag(found.is_none()));
        let answer = answer(session, SPACE, buffer, found);
        let pending = [done, session.schedule(delay, 0, answer)];
        session.module_mut::<Embodiment>().space.pending = Some(pending);
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let space = &session.module::<Embodiment>().space;
        state_is(value, space.pending.is_some(), space.failed)
    }
}

fn search(session: &mut Session, request: &Spec) -> std::result::Result<Slots, Refusal> {
    let own = session.module_mut::<Embodiment>();
    // `self`, `leader` and `threat` stand for whoever that is now.
    let mut request = request.clone();
    for test in request.tests.iter_mut().filter(|test| test.slot == NAME) {
        test.value =
            own.situation.agent_called(test.value).map_or(test.value, |agent| own.situation.name_of(agent).into());
    }
    let ask = Request(&request);
    let (kind, mut candidates) = own.situation.candidates(&ask)?;
    if ask.get(KEY_FRESH).is_true() {
        own.space.attended.retain(|(own_kind, _)| *own_kind != kind);
    }
    if let Some(wanted) = ask.given(KEY_ATTENDED) {
        candidates.retain(|candidate| own.space.attended.contains(&(kind, candidate.name)) == wanted.is_true());
    }
    let situation = &own.situation;
    let centre = ask.get(KEY_NEAREST).filled();
    let centre = centre.map(|name| situation.point_called(name).ok_or(Refusal::Cannot)).transpose()?;
    for candidate in &mut candidates {
        candidate.slots.extend([(NAME, candidate.name.into()), (KIND, kind.into())]);
        candidate.slots.extend(situation.whereabouts(candidate.point));
        candidate.slots.extend(centre.map(|centre| (KEY_NEAREST, metres(centre.distance(candidate.point)))));
    }
    if ask.mentions(WALK) {
        let (map, radius) = (situation.ground.map(), situation.kind_of(situation.me).radius);
        candidates.retain_mut(|candidate| {
            let route = map.route(situation.own.position, candidate.point, radius);
            route.map(|route| candidate.slots.push((WALK, metres(route.length)))).is_some()
        });
    }
    if kind == PLACE {
        let ground = std::sync::Arc::clone(&situation.ground);
        for candidate in &mut candidates {
            for (slot, value) in &ground.places()[&candidate.name].slots.0 {
                let slot = session.symbols.read(slot);
                candidate.slots.retain(|(own, _)| *own != slot);
                candidate.slots.push((slot, value.value(&mut session.symbols)));
            }
        }
    }
    let (name, slots) =
        ask.find(candidates.into_iter().map(|candidate| (candidate.name, candidate.slots))).ok_or(Refusal::Cannot)?;
    let attended = &mut session.module_mut::<Embodiment>().space.attended;
    if ask.given(KEY_ATTENDED).is_some() && !attended.contains(&(kind, name)) {
        attended.push((kind, name));
    }
    Ok(slots)
}
