//! The `space` buffer: find-style requests over the rooms, openings and places around an agent.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventId, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value};

use super::words::*;
use super::{Ask, Embodiment, Refusal, Slots, answer, metres, millis};

#[derive(Clone, Debug, Default)]
pub(super) struct Bearings {
    /// The events that will end the request in progress.
    pending: Option<[EventId; 2]>,
    failed: bool,
    /// What searches have found since the last `:fresh t`, each with its kind.
    attended: Vec<(Symbol, Symbol)>,
}

static DONE: EventKind = EventKind::new(SPACE, "SEARCH-COMPLETE", Detail::High, |session, event| {
    let bearings = &mut session.module_mut::<Embodiment>().bearings;
    (bearings.pending, bearings.failed) = (None, event.flag);
    Ok(())
});

#[derive(Clone, Default)]
pub(super) struct Space;

impl Module for Space {
    const NAME: &'static str = "SPACE";
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("SPACE").request_parameters(&[":ATTENDED", ":FRESH", ":NEAREST", ":FROM"])];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let bearings = &mut session.module_mut::<Embodiment>().bearings;
        bearings.failed = false;
        bearings.pending.take().into_iter().flatten().for_each(|event| _ = session.cancel(event));
        let found = search(session, request).inspect_err(|refusal| refusal.report(session, buffer, request)).ok();
        let delay = millis(session.module::<Embodiment>().situation.timings.space);
        let done = session.schedule(delay, 0, DONE.event().flag(found.is_none()));
        let answer = answer(session, SPACE, buffer, found);
        let pending = [done, session.schedule(delay, 0, answer)];
        session.module_mut::<Embodiment>().bearings.pending = Some(pending);
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let bearings = &session.module::<Embodiment>().bearings;
        state_is(value, bearings.pending.is_some(), bearings.failed)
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
    let ask = Ask(&request);
    let (kind, mut candidates) = own.situation.survey(&ask)?;
    if ask.get(KEY_FRESH).is_true() {
        own.bearings.attended.retain(|(own_kind, _)| *own_kind != kind);
    }
    if let Some(wanted) = ask.given(KEY_ATTENDED) {
        candidates.retain(|candidate| own.bearings.attended.contains(&(kind, candidate.name)) == wanted.is_true());
    }
    let situation = &own.situation;
    let centre = ask.get(KEY_NEAREST).filled();
    let centre = centre.map(|name| situation.point_called(name).ok_or(Refusal::Cannot)).transpose()?;
    for candidate in &mut candidates {
        candidate.slots.extend([(NAME, candidate.name.into()), (KIND, kind.into())]);
        candidate.slots.extend(situation.whereabouts(candidate.point));
        candidate.slots.extend(centre.map(|centre| (KEY_NEAREST, metres(centre.distance(candidate.point)))));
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
    let attended = &mut session.module_mut::<Embodiment>().bearings.attended;
    if ask.given(KEY_ATTENDED).is_some() && !attended.contains(&(kind, name)) {
        attended.push((kind, name));
    }
    Ok(slots)
}
