//! Tracking: attention that moves with one feature, and keeps both buffers up to date with it.
//!
//! A buffer that is empty is filled, one that holds the tracked feature is modified, and any other is left alone.

use super::feature::FeatureId;
use super::names::*;
use super::{Vision, attention, chunks, parameters, state, update};
use crate::core::chunk::{ChunkId, Spec};
use crate::core::event::{Detail, Event, EventKind};
use crate::lisp::{Result, Session, Symbol, Value};

// The location buffer changes first, so that the object can then be pointed at its chunk.
const LOCATION_PRIORITY: i32 = 15;
const OBJECT_PRIORITY: i32 = 14;
const LINK_PRIORITY: i32 = 13;

pub(super) static START: EventKind = EventKind::new(VISION, "START-TRACKING", Detail::Medium, start);
static LINK: EventKind = EventKind::new(VISION, "UPDATE-TRACKING-LOC-CHUNK", Detail::Hidden, link);

#[derive(Clone, Copy, Debug)]
pub(super) struct Tracking {
    feature: FeatureId,
    /// The chunk that stood for it in the location buffer after the last update.
    pub location: Option<Symbol>,
}

fn start(session: &mut Session, _: &mut Event) -> Result {
    let vision = state(session);
    let Some(feature) = vision.attention.object.filter(|&id| vision.visicon.visible(id).is_some()) else {
        let message = "no object on the display is attended, so there is nothing to track";
        session.complain("vision::tracking", message, "move attention to the object first, and wait for its chunk");
        return Ok(());
    };
    (vision.stages.execution, vision.tracking) = (true, Some(Tracking { feature, location: None }));
    follow(session, false)
}

/// Brings the buffers and the focus up to date with the tracked feature, if there is one.
pub(super) fn follow(session: &mut Session, updating: bool) -> Result {
    let Some(tracking) = session.module::<Vision>().tracking else { return Ok(()) };
    let object = attention::make_object(session, tracking.feature)?;
    let Some((object, at)) = object.zip(session.module::<Vision>().visicon.index(tracking.feature)) else {
        return lose(session);
    };
    let (now, location) = (session.now(), chunks::tracked_location(session, at));
    state(session).visicon.add_finst(tracking.feature, now);

    let [held_location, held_object] = [VISUAL_LOCATION, VISUAL].map(|buffer| session.buffer(buffer).chunk);
    let is_tracked = |chunk| chunks::feature_of(session.chunk(chunk)) == Some(tracking.feature);
    let owns_object = held_object.is_none_or(is_tracked);
    let owns_location = held_location
        .is_none_or(|chunk| tracking.location.map_or(is_tracked(chunk), |name| session.chunk(chunk).name == name));
    if owns_location {
        refresh(session, VISUAL_LOCATION, location, LOCATION_PRIORITY);
        if held_location.is_none() && updating {
            update::hold(session, OBJECT_PRIORITY);
        }
    } else if session.chunk(object).get(SCREEN_POS).is_nil() {
        attention::set_location(session, object, Some(location));
    }
    if owns_object {
        refresh(session, VISUAL, object, OBJECT_PRIORITY);
    }
    if owns_location && (owns_object || held_location.is_none()) {
        session.schedule(0, LINK_PRIORITY, LINK.event().flag(owns_object));
    }
    let name = chunks::publish(session, at);
    attention::set_focus(session, attention::focus_on(session, name.into()))
}

/// Makes a buffer hold the same slots as a chunk.
fn refresh(session: &mut Session, buffer: Symbol, chunk: ChunkId, priority: i32) {
    let new = session.chunk(chunk);
    let event = match session.buffer_chunk(buffer) {
        None => Event::set_buffer(buffer, new.name).flag(false),
        Some(old) => {
            let emptied = old.slots.iter().filter(|it| new.get(it.0).is_nil()).map(|&(slot, _)| (slot, Value::Nil));
            Event::modify_buffer(buffer, new.slots.iter().copied().chain(emptied).collect())
        }
    };
    session.schedule(0, priority, event.by(VISION).shown(Detail::High));
}

/// Notes which chunk is in the location buffer, and if the event says so, points the object at it.
fn link(session: &mut Session, event: &mut Event) -> Result {
    let location = session.buffer_chunk(VISUAL_LOCATION).map(|chunk| chunk.name);
    let vision = state(session);
    if let (Some(tracking), Some(focus), Some(location)) = (&mut vision.tracking, &mut vision.attention.focus, location)
    {
        (tracking.location, focus.location) = (Some(location), location);
    }
    if event.flag {
        session.modify_buffer(VISUAL, &Spec::from_iter([(SCREEN_POS, location.into())]));
    }
    Ok(())
}

fn lose(session: &mut Session) -> Result {
    session.schedule(0, LINK_PRIORITY, Event::clear_buffer(VISUAL).by(VISION).shown(Detail::High));
    attention::set_busy(session, false);
    let vision = state(session);
    (vision.tracking, vision.attention.object, vision.attention.failed) = (None, None, true);
    if session.parameter(parameters::TRACKING_CLEAR).is_true() {
        attention::set_focus(session, None)?;
    }
    session.fail_buffer(VISUAL, true);
    Ok(())
}
