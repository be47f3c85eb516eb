//! Attention: shifting it to a place, and encoding what is there into the `visual` buffer.

use super::chunks::{self, Tag};
use super::feature::FeatureId;
use super::locate::{self, FILLING};
use super::names::*;
use super::search::{Candidates, Found};
use super::{Vision, parameters, place, signals, state};
use crate::core::chunk::{ChunkId, Spec};
use crate::core::event::{Detail, Event, EventKind, FIRST, nothing};
use crate::core::{Millis, sym, time};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::device::{self, Device, Driver};
use crate::modules::stages;

/// How long after a search `:auto-attend` begins its shift: the time of the production that it stands in for.
const AUTO_ATTEND_DELAY: Millis = 50;

/// The slots under which an event carries coordinates.
const CARRIED: [Symbol; 3] = [SCREEN_X, SCREEN_Y, DISTANCE];

static SHIFT: EventKind = EventKind::new(VISION, "Move-attention", Detail::High, shift).described(with_scale);
static AUTO_SHIFT: EventKind = EventKind::new(VISION, "Move-attention", Detail::Medium, shift);
static ENCODE: EventKind = EventKind::new(VISION, "Encoding-complete", Detail::Medium, encode).described(with_scale);
static NOT_FOUND: EventKind = EventKind::new(VISION, "No visual-object found", Detail::Medium, nothing).maintenance();
static BECOME_BUSY: EventKind = EventKind::new(VISION, "CHANGE-STATE", Detail::Hidden, |session, _| {
    state(session).stages.execution = true;
    Ok(())
});
static BECOME_FREE: EventKind = EventKind::new(VISION, "CHANGE-STATE", Detail::Hidden, |session, _| {
    set_busy(session, false);
    Ok(())
});
static ADD_FINST: EventKind = EventKind::new(VISION, "assign-finst", Detail::Medium, assign_finst);
/// Starts the shift that `:auto-attend` asks for.
pub(super) static AUTO_ATTEND: EventKind =
    EventKind::new(VISION, "automatically attending", Detail::High, |session, _| {
        let Some(location) = session.buffer_chunk(VISUAL_LOCATION).map(|chunk| chunk.name) else {
            let message = "`:auto-attend` has nothing to attend: the location was cleared as soon as it was found";
            session.complain("vision::attention", message, "leave the `visual-location` buffer alone after a search");
            return Ok(());
        };
        set_busy(session, true);
        session.schedule(AUTO_ATTEND_DELAY, 0, AUTO_SHIFT.event().with(location));
        session.schedule(AUTO_ATTEND_DELAY, 1, BECOME_FREE.event());
        Ok(())
    });

/// The device whose command makes the object for a feature.
pub const OBJECT_CREATOR: Driver = Driver { install: install_creator, ..Driver::plain(device::OBJECT_CREATOR) };

/// A place that attention is at.
#[derive(Clone, Copy, Debug)]
pub(super) struct Focus {
    /// The chunk that led it there, which may have been deleted since.
    pub location: Symbol,
    pub coordinates: [Value; 3],
}

#[derive(Clone, Copy, Debug)]
struct Encoding {
    focus: Focus,
    scale: Value,
    requested: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Attention {
    pub focus: Option<Focus>,
    /// The feature that was last encoded there.
    pub object: Option<FeatureId>,
    /// Whether the latest shift, or anything since, found nothing.
    pub failed: bool,
    shifting: bool,
    scale: Value,
    /// The encoding whose time the hook has promised to give.
    deferred: Option<Encoding>,
}

impl Attention {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let places = self.focus.into_iter().chain(self.deferred.map(|encoding| encoding.focus));
        places.flat_map(|focus| focus.coordinates).chain([self.scale]).for_each(visit);
    }
}

fn with_scale(session: &Session, event: &Event, line: &mut String) {
    line.push_str(event.kind.name);
    event.arguments.iter().for_each(|&argument| session.add_to_line(argument, line));
}

pub(super) fn set_busy(session: &mut Session, busy: bool) {
    let stages = &mut state(session).stages;
    (stages.execution, stages.processor) = (busy, busy);
}

/// The place that a chunk describes.
pub(super) fn focus_on(session: &Session, location: Value) -> Option<Focus> {
    let coordinates = place::coordinates(session, session.chunk_named(location)?)?;
    Some(Focus { location: location.symbol()?, coordinates })
}

/// The event for a `move-attention` request, or what the request lacks.
pub(super) fn shift_event(session: &Session, request: &Spec) -> std::result::Result<Event, &'static str> {
    let focus = stages::single_value(request, SCREEN_POS).and_then(|location| focus_on(session, location));
    let focus = focus.ok_or("give `screen-pos` one location chunk, such as `=visual-location`")?;
    Ok(SHIFT.event().with(focus.location).and(stages::single_value(request, SCALE)))
}

/// The event for an `assign-finst` request, or what the request lacks.
pub(super) fn finst_event(request: &Spec) -> std::result::Result<Event, &'static str> {
    let given = [OBJECT, LOCATION].into_iter().find_map(|slot| Some((slot, stages::single_value(request, slot)?)));
    let (slot, chunk) = given.ok_or("give `object` or `location` a chunk that came from vision")?;
    Ok(ADD_FINST.event().with(slot).and(chunk))
}

fn assign_finst(session: &mut Session, event: &mut Event) -> Result {
    let (now, chunk) = (session.now(), event.arguments[1]);
    match chunks::feature_named(session, chunk) {
        Some(id) => state(session).visicon.add_finst(id, now),
        None => {
            let message = format!("`{}` stands for no feature, so nothing is marked", session.shown(chunk));
            session.complain("vision::finst", message, "give a chunk from the `visual` or `visual-location` buffer");
        }
    }
    Ok(())
}

/// Puts attention at a place or at none, and tells those who follow it if it has moved.
pub(super) fn set_focus(session: &mut Session, focus: Option<Focus>) -> Result {
    let before = std::mem::replace(&mut state(session).attention.focus, focus);
    let followed =
        session.is_monitored(signals::ATTENTION_MOVED) || session.parameter(parameters::SHOW_FOCUS).is_true();
    let point = |focus: Option<Focus>| focus.map(|focus| focus.coordinates.map(Value::number));
    if !followed || point(before) == point(focus) {
        return Ok(());
    }
    let place = coordinate_list(session, focus);
    session.signal(signals::ATTENTION_MOVED, &[session.current_model().into(), place])?;
    let displays: Vec<_> =
        device::installed(session).iter().rev().copied().filter(|it| it.interface == VISION).collect();
    displays.into_iter().try_for_each(|display| show_focus(session, display))
}

fn coordinate_list(session: &mut Session, focus: Option<Focus>) -> Value {
    session.lisp.list(focus.into_iter().flat_map(|focus| focus.coordinates))
}

/// Tells a task's own display where attention is, if `:show-focus` is set.
fn show_focus(session: &mut Session, display: Device) -> Result {
    let color = session.parameter(parameters::SHOW_FOCUS);
    if color.is_nil() || !device::is_user_defined(session, display) {
        return Ok(());
    }
    let notice = match session.module::<Vision>().attention.focus {
        Some(Focus { coordinates: [x, y, _], .. }) => {
            let color = if color.is(sym::T) { "red".to_owned() } else { session.princ(color).to_lowercase() };
            vec![session.lisp.string("attention"), x, y, session.lisp.string(&color)]
        }
        None => vec![session.lisp.string("clearattention")],
    };
    let notice = session.lisp.list(notice);
    device::notify(session, display, notice).map(drop)
}

/// Greets a device that is being installed for vision.
pub(super) fn connect(session: &mut Session, display: Device) -> Result {
    if session.module::<Vision>().attention.focus.is_some() {
        show_focus(session, display)?;
    }
    if session.is_monitored(signals::INSTALLING) {
        let list = display.to_list(session);
        session.signal(signals::INSTALLING, &[list])?;
    }
    Ok(())
}

/// Stops attending, as a `clear` request does.
pub(super) fn look_away(session: &mut Session) -> Result {
    let attention = &mut state(session).attention;
    (attention.object, attention.failed, attention.deferred) = (None, false, None);
    set_focus(session, None)
}

fn shift(session: &mut Session, event: &mut Event) -> Result {
    let [location, scale] = event.arguments;
    let Some(focus) = focus_on(session, location) else {
        stages::refuse(session, VISUAL, "the location must keep its coordinates until attention moves there");
        return Ok(());
    };
    let vision = state(session);
    if vision.tracking.take().is_none() && vision.stages.execution {
        let message = "attention is still shifting, so this request to move it is ignored";
        session.complain("module::jammed", message, "add `?visual> state free` to the production's conditions");
        return Ok(());
    }
    let before = vision.attention.focus;
    vision.attention = Attention { focus: before, shifting: true, scale, ..Attention::default() };
    set_focus(session, Some(focus))?;
    begin_encoding(session, before, Encoding { focus, scale, requested: true })?;
    set_busy(session, true);
    Ok(())
}

/// Encodes the attended place again if what is there has changed, gone or arrived.
pub(super) fn look_again(session: &mut Session) -> Result {
    // As in ACT-R, an encoding that still waits for its time no longer counts as requested.
    state(session).attention.deferred.iter_mut().for_each(|waiting| waiting.requested = false);
    let vision = session.module::<Vision>();
    let Attention { focus: Some(focus), object, shifting: false, scale, .. } = vision.attention else { return Ok(()) };
    if vision.tracking.is_some() || vision.stages.execution {
        return Ok(());
    }
    let changed = match object {
        Some(id) => vision.visicon.visible(id).is_none_or(|feature| feature.modified),
        None => in_range(session, focus).iter().next().is_some(),
    };
    if !changed {
        return Ok(());
    }
    state(session).stages.execution = true;
    session.schedule(0, FIRST, BECOME_BUSY.event());
    begin_encoding(session, Some(focus), Encoding { focus, scale, requested: false })
}

fn begin_encoding(session: &mut Session, from: Option<Focus>, encoding: Encoding) -> Result {
    state(session).attention.deferred = Some(encoding);
    let mut answer = Value::Nil;
    if let Some(hook) = session.parameter(parameters::ENCODING_HOOK).filled() {
        let [from, to] = [from, Some(encoding.focus)].map(|focus| coordinate_list(session, focus));
        answer = session.call_hook(hook, &[from, to, encoding.focus.location.into(), encoding.scale])?;
    }
    let delay =
        if answer.is_nil() { Some(session.time_parameter(parameters::LATENCY)) } else { time::millis_of(answer) };
    if let Some(delay) = delay {
        finish_encoding_after(session, delay);
    }
    Ok(())
}

/// Schedules the end of the encoding that is waiting for its time. False if none is.
pub(crate) fn finish_encoding_after(session: &mut Session, delay: Millis) -> bool {
    let Some(Encoding { focus, scale, requested }) = state(session).attention.deferred.take() else { return false };
    if delay < 0 {
        session.complain("vision::attention", "an encoding time is negative, so 0 is used", "give 0 or more seconds");
    }
    let (delay, mut place) = (session.mind.vary_millis(delay.max(0)), session.new_spec());
    for (slot, value) in CARRIED.into_iter().zip(focus.coordinates) {
        place.set(slot, value);
    }
    session.schedule(delay, 0, ENCODE.event().with(focus.location).and(scale).flag(requested).spec(place));
    true
}

fn in_range(session: &Session, focus: Focus) -> Candidates<'_> {
    let (point, tolerance) = (place::point(session, focus.coordinates), session.float_parameter(parameters::TOLERANCE));
    Candidates::matching(session.module(), |feature| place::is_near(point, feature.point, tolerance))
}

/// The index of the feature to encode: the one that the location came from, or else a draw among those in
/// range that are most like it, and nearest.
fn choose(session: &mut Session, focus: Focus) -> Option<usize> {
    let (visicon, mut candidates) = (&session.module::<Vision>().visicon, in_range(session, focus));
    let location = session.chunk_named(focus.location);
    let tag = location.and_then(|location| Tag::of(session.chunk(location)));
    if let Some(tag) = tag.filter(|_| location.is_some_and(|it| session.chunk(it).copied_from.is_some()))
        && candidates.iter().any(|feature| (feature.id, feature.renewals) == (tag.feature, tag.renewals))
    {
        return visicon.index(tag.feature);
    }
    if let Some(location) = location.filter(|_| candidates.iter().count() > 1) {
        let (source, axes) =
            (tag.and_then(|it| chunks::appearance(session, it.feature)), place::axes_of(session, location));
        let traits =
            source.as_ref().unwrap_or(&session.chunk(location).slots).iter().filter(|it| !axes.contains(&it.0));
        candidates.keep_least(|it| {
            traits.clone().filter(|&&(slot, value)| !session.same(it.get(slot), value)).count() as f64
        });
    } else {
        candidates.keep_least(|_| 0.0);
    }
    let point = place::point(session, focus.coordinates);
    candidates.keep_least(|feature| place::distance(feature.point, point).into());
    let found: Found = candidates.in_order();
    locate::draw(session, &found)
}

/// The object that would be encoded at a location's place, if its encoding were to end now.
pub(crate) fn preview(session: &mut Session, location: Symbol, coordinates: [Value; 3]) -> Result<Option<ChunkId>> {
    let chosen = choose(session, Focus { location, coordinates });
    let id = chosen.map(|at| session.module::<Vision>().visicon.features[at].id);
    Ok(id.map(|id| make_object(session, id)).transpose()?.flatten())
}

fn encode(session: &mut Session, event: &mut Event) -> Result {
    let coordinates = CARRIED.map(|slot| event.spec.get(slot).unwrap_or_default());
    let focus = Focus { location: event.arguments[0].symbol().unwrap_or(sym::NONE), coordinates };
    state(session).attention.shifting = false;
    set_busy(session, false);
    let chosen = choose(session, focus);
    let id = chosen.map(|at| session.module::<Vision>().visicon.features[at].id);
    let object = id.map(|id| make_object(session, id)).transpose()?.flatten();
    set_focus(session, Some(focus))?;
    state(session).attention.object = id;
    let (Some(id), Some(object)) = (id, object) else {
        session.fail_buffer(VISUAL, event.flag);
        state(session).attention.failed = true;
        session.schedule(0, 0, NOT_FOUND.event());
        return Ok(());
    };
    let location = session.chunk_named(focus.location).or_else(|| chosen.map(|at| chunks::location(session, at)));
    set_location(session, object, location);
    session.schedule(0, FILLING, Event::set_buffer(VISUAL, session.chunk(object).name).flag(event.flag).by(VISION));
    let now = session.now();
    state(session).visicon.add_finst(id, now);
    Ok(())
}

/// Points an object at its location. A merge need not find the name here, since the buffer's copy is made at once.
pub(super) fn set_location(session: &mut Session, object: ChunkId, location: Option<ChunkId>) {
    let name = location.map(|location| session.chunk(location).name);
    if !session.chunk(object).immutable {
        session.mind.chunks[object].slots.set(SCREEN_POS, name.into());
    }
}

/// A chunk for a feature's object, from the task's `object-creator` if it has one and that makes one.
pub(super) fn make_object(session: &mut Session, id: FeatureId) -> Result<Option<ChunkId>> {
    let index = |session: &Session| session.module::<Vision>().visicon.index(id);
    if let (Some(creator), Some(at)) = (creator(session), index(session)) {
        let name = chunks::publish(session, at);
        let answer = session.call_hook(creator.detail, &[name.into()])?;
        let answer = session.name_from_text(answer);
        if let Some((object, at)) = session.chunk_named(answer).zip(index(session)) {
            chunks::tie(session, object, at);
            return Ok(Some(object));
        } else if answer.is_true() {
            let message = format!("the object creator gave `{}`, so the usual object is used", session.shown(answer));
            session.complain("vision::object", message, "have it return a chunk's name, or `nil`");
        }
    }
    Ok(index(session).map(|at| chunks::object(session, at)))
}

fn creator(session: &Session) -> Option<Device> {
    device::installed(session).iter().copied().find(|device| device.kind == device::OBJECT_CREATOR)
}

fn install_creator(session: &mut Session, new: Device) -> Result<bool> {
    if new.interface != VISION || !session.is_hook(new.detail) {
        let help = "write `(\"vision\" \"object-creator\" COMMAND)`, with a function or command that exists";
        return Err(new.fault(session, "cannot make objects", help));
    }
    if let Some(old) = creator(session).filter(|old| !session.same(old.detail, new.detail)) {
        session.complain("device::replaced", "this object creator replaces the earlier one", "remove that one first");
        device::remove(session, old)?;
    }
    Ok(true)
}
