//! The `visual-location` buffer: searches that a model asks for, and stuffing with what it has not asked for.

use super::feature::FeatureId;
use super::names::*;
use super::search::{Found, search};
use super::{Vision, attention, chunks, parameters, state, update};
use crate::core::chunk::{ChunkId, Op, Spec};
use crate::core::event::{Detail, Event, EventKind, nothing};
use crate::core::time;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::stages;

/// The priority at which vision fills its buffers.
pub(super) const FILLING: i32 = 10;

static FIND: EventKind = EventKind::new(VISION, "Find-location", Detail::Medium, find);
static NOT_FOUND: EventKind = EventKind::new(VISION, "find-loc-failure", Detail::Low, nothing);
static SET_DEFAULT: EventKind = EventKind::new(VISION, "Set-visloc-default", Detail::Medium, |session, event| {
    let now = session.now();
    let vision = state(session);
    vision.stuffing = Some(std::mem::take(&mut event.spec));
    vision.visicon.expire_finsts(now);
    stuff(session);
    Ok(())
});
static UNSTUFF: EventKind = EventKind::new(VISION, "UNSTUFF-BUFFER", Detail::Hidden, |session, _| {
    state(session).unstuffing = None;
    session.schedule(0, 0, ERASE.event().with(VISUAL_LOCATION));
    Ok(())
})
.maintenance()
.only_if(is_still_stuffed);
static ERASE: EventKind = EventKind::new(VISION, "ERASE-BUFFER", Detail::High, |session, _| {
    session.erase_buffer(VISUAL_LOCATION);
    Ok(())
});

/// Handles `+visual-location>`, and gives the command that it amounts to.
pub(super) fn request(session: &mut Session, request: &Spec) -> Symbol {
    let sets_default = stages::mentions(request, SET_VISLOC_DEFAULT);
    let (kind, priority) = if sets_default { (&SET_DEFAULT, FILLING - 1) } else { (&FIND, 0) };
    match flaw(request) {
        Some(help) => stages::refuse(session, VISUAL_LOCATION, help),
        None => {
            let request = session.copy_spec(request);
            session.schedule(0, priority, kind.event().spec(request));
        }
    }
    if sets_default { SET_VISLOC_DEFAULT } else { FIND_LOCATION }
}

/// What keeps a spec from serving as a search, if anything does.
pub(super) fn flaw(request: &Spec) -> Option<&'static str> {
    let tests = |slot| request.tests.iter().filter(move |test| test.slot == slot);
    if [IF_ATTENDED, NEAREST, CENTER, SET_VISLOC_DEFAULT].into_iter().any(|slot| tests(slot).count() > 1) {
        return Some("give `:attended`, `:nearest`, `:center` and `set-visloc-default` at most once each");
    }
    tests(SET_VISLOC_DEFAULT).any(|test| test.op != Op::Equal).then_some("give `set-visloc-default` no modifier")
}

/// Draws one of the features, even if there is only one, and gives its index.
pub(super) fn draw(session: &mut Session, found: &Found) -> Option<usize> {
    let id = (!found.is_empty()).then(|| found[session.mind.random.below(found.len())])?;
    session.module::<Vision>().visicon.index(id)
}

fn find(session: &mut Session, event: &mut Event) -> Result {
    let found = search(session, &event.spec);
    state(session).search_failed = found.is_empty();
    let Some(at) = draw(session, &found) else {
        session.fail_buffer(VISUAL_LOCATION, true);
        session.schedule(0, 0, NOT_FOUND.event());
        return Ok(());
    };
    let location = chunks::location(session, at);
    fill(session, Event::set_buffer(VISUAL_LOCATION, session.chunk(location).name));
    if session.parameter(parameters::AUTO_ATTEND).is_true() {
        let name = session.module::<Vision>().visicon.features[at].id.name();
        session.schedule(0, 0, attention::AUTO_ATTEND.event().with(name));
    }
    Ok(())
}

fn fill(session: &mut Session, event: Event) {
    session.schedule(0, FILLING, event.by(VISION));
    update::hold(session, FILLING - 1);
}

/// The chunk in the buffer, if it was stuffed there and has not been changed since.
fn untouched(session: &Session) -> Option<ChunkId> {
    let buffer = session.buffer(VISUAL_LOCATION);
    buffer.chunk.filter(|&chunk| !buffer.requested && session.chunk(chunk).copied_from.is_some())
}

/// Puts a location that fits the default search in the buffer, if there is one and the buffer is free for it.
pub(super) fn stuff(session: &mut Session) {
    let (vision, old) = (session.module::<Vision>(), session.buffer(VISUAL_LOCATION).chunk);
    let free = old.is_none() || untouched(session).is_some() && session.parameter(parameters::OVERSTUFF).is_true();
    if !free || vision.pending.is_held() || vision.tracking.is_some() {
        return;
    }
    let mut wanted = session.new_spec();
    match &session.module::<Vision>().stuffing {
        Some(spec) => wanted.tests.extend_from_slice(&spec.tests),
        None => drop(wanted.set(SCREEN_X, LOWEST).set(IF_ATTENDED, NEW)),
    }
    let mut found = search(session, &wanted);
    session.recycle(wanted);
    found.sort_unstable_by_key(|id| id.alphabetical());
    let Some(at) = draw(session, &found) else { return };
    let location = chunks::location(session, at);
    let location = session.chunk(location);
    let event = match old {
        Some(old) if session.same_slots(&session.chunk(old).slots, &location.slots) => return,
        Some(_) => Event::overwrite_buffer(VISUAL_LOCATION, location.name),
        None => Event::set_buffer(VISUAL_LOCATION, location.name).flag(false),
    };
    fill(session, event);
    schedule_unstuffing(session, at);
}

fn schedule_unstuffing(session: &mut Session, at: usize) {
    let Some(delay) = session.parameter(parameters::UNSTUFF).filled() else { return };
    let vision = session.module::<Vision>();
    let (delay, id) = (time::millis_of(delay).unwrap_or(vision.visicon.onset_span), vision.visicon.features[at].id);
    if let Some(earlier) = vision.unstuffing {
        session.cancel(earlier);
    }
    let event = UNSTUFF.event().with(VISUAL_LOCATION).and(Value::from(id.name())).data(id.0);
    state(session).unstuffing = Some(session.schedule(delay, 0, event));
}

fn is_still_stuffed(session: &mut Session, event: &Event) -> Result<bool> {
    let tracked = session.module::<Vision>().tracking.and_then(|tracking| tracking.location);
    let stuffed = untouched(session).map(|chunk| session.chunk(chunk)).filter(|chunk| Some(chunk.name) != tracked);
    Ok(stuffed.and_then(chunks::feature_of) == Some(FeatureId(event.data)))
}
