//! The mouse and the joysticks: reaching for one, moving its cursor, and clicking.

use std::f64::consts::PI;

use super::hand::{self, Finger, Place, Pose, Side, displaced, hand, polar};
use super::keyboard::{REST_WIDTH, carry};
use super::movement::{Movement, Style};
use super::{CURSOR_NOISE, INCREMENTAL, JOYSTICK1, JOYSTICK2, MOUSE, Motor, impossible};
use crate::core::event::{Event, EventKind};
use crate::core::{Millis, sym};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::device::{self, CURSOR, Device};
use crate::modules::vision::{self, FeatureId};
use crate::modules::{effector, window};

/// A target's width in pixels, over the scale of the noise in where a cursor lands.
const WIDTH_OVER_NOISE: f32 = 7.8;

/// The time between a cursor's steps when `:incremental-mouse-moves` is `t`.
const STEP_TIME: Millis = 50;

/// The most steps that one move is split into.
const MAX_STEPS: Millis = 10_000;

static MOVED: EventKind = effector::announcement(MOUSE, "move-cursor").maintenance();
static CLICKED: EventKind = effector::announcement(MOUSE, "click-cursor").maintenance();
static MOUSE_CLICKED: EventKind = effector::announcement(MOUSE, "click-mouse").maintenance().doing(mouse_clicked);

/// A pointing device, in rising order of control: it sets the cursor's position, speed or acceleration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cursor {
    Mouse,
    Joystick1,
    Joystick2,
}

/// The state of an installed cursor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pointer {
    pub at: [Value; 3],
    /// What stands for it in the visicon, if it is installed for vision.
    feature: Option<FeatureId>,
}

impl Cursor {
    const NAMES: [&str; 3] = ["mouse", "joystick1", "joystick2"];

    /// The cursor that a string or symbol names.
    pub fn parse(session: &Session, name: Value) -> Result<Self> {
        let text = session.str(name).unwrap_or_else(|| session.princ(name).into());
        let all = [Self::Mouse, Self::Joystick1, Self::Joystick2];
        let found = all.into_iter().find(|&cursor| text.eq_ignore_ascii_case(Self::NAMES[cursor as usize]));
        found.ok_or_else(|| session.expected("a cursor: \"mouse\", \"joystick1\" or \"joystick2\"", name))
    }

    fn symbol(self) -> Symbol {
        [MOUSE, JOYSTICK1, JOYSTICK2][self as usize]
    }

    fn name(self, session: &mut Session) -> Value {
        session.symbols.text(Self::NAMES[self as usize]).into()
    }

    /// Its order of control. Each order doubles the slope of Fitts' law.
    pub fn order(self) -> u8 {
        self as u8
    }

    /// Where it lies on the grid of keys.
    pub fn place(self) -> Place {
        [28.0, [2.0, 0.0, 4.0][self as usize]]
    }

    /// It as a device of the hands.
    pub fn device(self, session: &mut Session) -> Device {
        Device::new(device::MOTOR, CURSOR).with(self.name(session))
    }

    fn is(self, session: &Session, device: Device) -> bool {
        device.kind == CURSOR && Self::parse(session, device.detail).is_ok_and(|cursor| cursor == self)
    }

    /// It as a device of the hands, or a warning if it is not installed.
    pub fn installed(self, session: &mut Session) -> Result<Device> {
        let (device, name) = (self.device(session), Self::NAMES[self as usize]);
        if device::is_installed(session, device) {
            return Ok(device);
        }
        let help = format!("call `(start-hand-at-{name})`, or `(install-device '(\"motor\" \"cursor\" \"{name}\"))`");
        Err(impossible(session, format!("no {name} is installed, so nothing is done"), help))
    }

    /// Where its cursor is on the screen.
    pub fn position(self, session: &Session) -> [Value; 3] {
        session.module::<Motor>().cursors[self as usize].map_or_else(|| corner(session), |pointer| pointer.at)
    }

    fn put(self, session: &mut Session, at: [Value; 3]) -> Result {
        let Some(pointer) = &mut session.module_mut::<Motor>().cursors[self as usize] else { return Ok(()) };
        pointer.at = at;
        pointer.feature.map_or(Ok(()), |feature| vision::move_cursor(session, feature, at))
    }

    /// Moves its cursor at once, as a task does, and gives the position as a list.
    pub fn jump(self, session: &mut Session, at: [Value; 3]) -> Result<Value> {
        self.put(session, at)?;
        let arguments = [session.current_model().into(), self.name(session), session.lisp.list(at)];
        session.signal(const { Symbol::of("move-cursor") }, &arguments)?;
        Ok(session.lisp.list(at))
    }

    /// Moves its cursor as a hand does.
    pub fn steer(self, session: &mut Session, at: [Value; 3]) -> Result {
        self.put(session, at)?;
        let arguments = [self.name(session), session.lisp.list(at)];
        let moved = effector::announce(session, &MOVED, &arguments);
        session.schedule(0, 0, moved.by(self.symbol()));
        Ok(())
    }

    /// Clicks the button that lies at a place.
    pub fn strike(self, session: &mut Session, side: Side, place: Place) -> Result {
        let buttons = Pose::resting(side, self.place());
        let Some(finger) = Finger::ALL.into_iter().find(|&finger| buttons.fingertip(finger) == place) else {
            let message = format!("a finger missed the buttons of the {}", Self::NAMES[self as usize]);
            return Err(impossible(session, message, "`punch` with a finger that has not moved from its place"));
        };
        let arguments = [self.name(session), session.lisp.list(self.position(session)), finger.name().into()];
        let clicked = match self {
            Self::Mouse => effector::announce(session, &MOUSE_CLICKED, &arguments[1..]),
            _ => effector::announce(session, &CLICKED, &arguments),
        };
        session.schedule(0, 0, clicked.by(self.symbol()));
        Ok(())
    }

    /// The times and points of the steps before the end of a move, along a path of least jerk:
    /// `D · (10τ³ - 15τ⁴ + 6τ⁵)` after the fraction `τ` of its time.
    pub fn waypoints(self, session: &Session, degrees: f32, direction: f32, time: Millis) -> Vec<(Millis, [Value; 3])> {
        let step = match session.parameter(INCREMENTAL) {
            Value::Nil => return Vec::new(),
            Value::T => STEP_TIME,
            _ => session.time_parameter(INCREMENTAL),
        };
        let (step, start) = (step.max(time / MAX_STEPS).max(1), self.position(session));
        let waypoint = |at: Millis| {
            let part = (at as f64 / time as f64).min(1.0);
            let covered = f64::from(degrees) * part * part * part * (10.0 + part * (6.0 * part - 15.0));
            let pixels = device::angle_to_pixels(session, covered, None);
            (at, point(displaced(flat(start), pixels as f32, direction), start[2]))
        };
        (1..(time as f64 / step as f64).round_ties_even() as Millis).map(|number| waypoint(number * step)).collect()
    }

    /// Moves the right hand to it.
    pub fn reach(self, session: &mut Session) -> Result {
        let (device, right) = (self.installed(session)?, *hand(session, Side::Right));
        let there = right.next_pose().at == self.place() && right.next_device().is_some_and(|on| self.is(session, on));
        carry(session, Side::Right, device, (!there).then(|| Pose::resting(Side::Right, self.place())), REST_WIDTH);
        Ok(())
    }

    /// Puts the right hand on it at once, installing it if need be.
    pub fn start_hand(self, session: &mut Session) -> Result<Value> {
        let device = self.device(session);
        if !device::is_installed(session, device) && !device::install(session, device)? {
            return Ok(Value::Nil);
        }
        hand::set_pose(session, Side::Right, Pose::resting(Side::Right, self.place()));
        hand::set_device(session, Side::Right, Some(device)).map(|()| Value::T)
    }
}

fn corner(session: &Session) -> [Value; 3] {
    point([0.0, 0.0], device::viewing_distance(session).into())
}

fn flat(point: [Value; 3]) -> Place {
    [point[0], point[1]].map(|part| part.float().unwrap_or_default())
}

fn point([x, y]: Place, depth: Value) -> [Value; 3] {
    [Value::Int(x as i64), Value::Int(y as i64), depth]
}

/// Sets up a cursor that has just been installed, for the hands or the eyes. It starts in the screen's corner.
pub(super) fn install(session: &mut Session, device: Device) -> Result<bool> {
    let Ok(cursor) = Cursor::parse(session, device.detail) else {
        let help = "end the device's list with \"mouse\", \"joystick1\" or \"joystick2\"";
        session.warn(session.fault_at(None, "device::cursor", "this cursor cannot be installed", help));
        return Ok(false);
    };
    let at = corner(session);
    let pointer = &mut session.module_mut::<Motor>().cursors[cursor as usize];
    let earlier = pointer.replace(Pointer { at, feature: pointer.and_then(|pointer| pointer.feature) });
    if earlier.is_none() {
        define_names(session, cursor);
        cursor.jump(session, at)?;
    }
    if device.interface == device::VISION {
        let name = cursor.name(session);
        let feature = vision::show_cursor(session, name, at)?;
        session.module_mut::<Motor>().cursors[cursor as usize] = Some(Pointer { at, feature });
    }
    Ok(true)
}

/// Defines the chunk type `cursor`, and chunks named `cursor` and after the device.
fn define_names(session: &mut Session, cursor: Cursor) {
    if session.mind.types.get(CURSOR).is_none() {
        let parent = session.lisp.list([sym::INCLUDE.into(), Symbol::of("VISUAL-OBJECT").into()]);
        let parts = [session.lisp.list([CURSOR.into(), parent]), session.lisp.list([CURSOR.into(), Value::T])];
        let definition = session.lisp.list(parts);
        session.define_chunk_type(definition);
    }
    for name in [CURSOR, cursor.symbol()] {
        if session.chunk_named(name).is_none() {
            let chunk = session.create_chunk(name, []);
            session.mind.chunks[chunk].immutable = true;
        }
    }
}

/// Takes a cursor from the hands or the eyes, and forgets it once neither has it.
pub(super) fn remove(session: &mut Session, device: Device) -> Result {
    let cursor = Cursor::parse(session, device.detail)?;
    let pointer = session.module_mut::<Motor>().cursors[cursor as usize].as_mut();
    if let Some(feature) = pointer.and_then(|pointer| pointer.feature.take_if(|_| device.interface == device::VISION)) {
        vision::delete_feature(session, feature);
    }
    if device::installed(session).iter().any(|&other| other.interface != device.interface && cursor.is(session, other))
    {
        return Ok(());
    }
    session.module_mut::<Motor>().cursors[cursor as usize] = None;
    let arguments = [session.current_model().into(), cursor.name(session)];
    session.signal(const { Symbol::of("delete-cursor") }, &arguments)
}

/// Punches the mouse's first button.
pub(super) fn click(session: &mut Session) -> Result {
    Cursor::Mouse.installed(session)?;
    if held(session, Side::Right)? != Cursor::Mouse {
        return Err(impossible(session, "the right hand is on a joystick, not the mouse", "click with `punch`"));
    }
    effector::begin::<Motor>(session, Movement::punch(Side::Right, Finger::Index));
    Ok(())
}

fn mouse_clicked(session: &mut Session, event: &mut Event) -> Result {
    let at: Vec<_> = session.lisp.items(session.lisp.items(event.arguments[0]).nth(1).unwrap_or_default()).collect();
    session.lisp.protect(event.arguments[0]);
    if let [x, y, _] = at[..] {
        window::click(session, [x, y])?;
    }
    effector::tell_monitors(session, event)
}

/// The cursor that a hand will be on.
fn held(session: &Session, side: Side) -> Result<Cursor> {
    let Some(device) = hand(session, side).next_device().filter(|device| device.kind == CURSOR) else {
        let message = format!("the {} hand is not on a mouse, so this request is ignored", session.shown(side.name()));
        return Err(impossible(session, message, "request `hand-to-mouse` first, or call `(start-hand-at-mouse)`"));
    };
    Cursor::parse(session, device.detail)
}

/// Moves the cursor under a hand to a visual object, or else to a visual location.
pub(super) fn aim(session: &mut Session, side: Side, object: Value, location: Value) -> Result {
    let cursor = held(session, side)?;
    if effector::is_jammed::<Motor>(session) {
        return Ok(());
    }
    let chunks = || [object, location].into_iter().filter_map(|name| session.chunk_named(name));
    let Some((target, centre)) = chunks().next().zip(chunks().find_map(|chunk| vision::position(session, chunk)))
    else {
        let help = "give `loc` a chunk with `screen-x`, `screen-y` and `distance`, or `object` one with `screen-pos`";
        return Err(impossible(session, "the cursor's target has no position, so it does not move", help));
    };
    let pose = hand(session, side).next_pose();
    let start = pose.aim.unwrap_or_else(|| cursor.position(session));
    let (distance, direction) = polar(flat(start), flat(centre));
    if !session.same(start[2], centre[2]) {
        let message = "the cursor and its target are at different distances from the eye, which its time ignores";
        session.complain("motor::depth", message, "give the target the `distance` of the screen");
    } else if distance == 0.0 {
        let message = "the cursor is on its target already, so it does not move";
        session.complain("motor::no_distance", message, "leave the request out");
        return Ok(());
    }
    let width = vision::approach_width(session, target, direction, [start[0], start[1]])?;
    let target = scatter(session, centre, width);
    let (pixels, direction) = polar(flat(start), flat(target));
    let path = (device::pixels_to_angle(session, pixels.into(), None) as f32, direction);
    let movement = Movement::aimed(
        Style::Cursor { width: width as f32, cursor, target },
        side,
        path,
        Pose { aim: Some(target), ..pose },
    );
    effector::prepare::<Motor>(session, movement, false);
    Ok(())
}

/// Where a cursor lands when it is aimed at the centre of a target so many degrees wide.
fn scatter(session: &mut Session, centre: [Value; 3], width: f64) -> [Value; 3] {
    let pixels =
        if session.parameter(CURSOR_NOISE).is_true() { device::angle_to_pixels(session, width, None) } else { 0 };
    if pixels <= 0 {
        return centre;
    }
    let miss = session.mind.random.noise(pixels as f32 / WIDTH_OVER_NOISE);
    let direction = PI * f64::from(session.mind.random.unit());
    point(displaced(flat(centre), miss, direction as f32), centre[2])
}
