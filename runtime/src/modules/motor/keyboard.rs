//! The keyboard: striking keys by name, and moving the hands about on it.

use super::hand::{self, Place, Pose, Side, hand, polar};
use super::movement::{Movement, Style, default_width};
use super::{Motor, STANDARD, impossible, keymap};
use crate::core::event::EventKind;
use crate::lisp::{Result, Session, Value};
use crate::modules::device::{self, Device, KEYBOARD};
use crate::modules::effector;

/// How many keys wide a hand's resting place counts as.
pub(super) const REST_WIDTH: f32 = 4.0;

pub(super) static OUTPUT: EventKind = effector::announcement(KEYBOARD, "output-key").maintenance();
pub(super) static RELEASED: EventKind = effector::announcement(KEYBOARD, "release-key").maintenance();

/// Puts each hand that is on no device on the home row of a keyboard that has just been installed.
pub(super) fn install(session: &mut Session, _: Device) -> Result<bool> {
    keymap::own(session)?;
    for side in [Side::Right, Side::Left] {
        if let Some(keyboard) = find(session).filter(|_| hand(session, side).device.is_none()) {
            let start = keymap::start(session, side)?;
            rest(session, keyboard, side, start)?;
        }
    }
    Ok(true)
}

pub(super) fn find(session: &Session) -> Option<Device> {
    device::installed(session).iter().rfind(|it| it.interface == device::MOTOR && it.kind == KEYBOARD).copied()
}

pub(super) fn required(session: &Session) -> Result<Device> {
    find(session).ok_or_else(|| {
        let help = "install an experiment window, or call `(install-device '(\"motor\" \"keyboard\"))`";
        impossible(session, "no keyboard is installed, so this request is ignored", help)
    })
}

fn rest(session: &mut Session, keyboard: Device, side: Side, pose: Pose) -> Result {
    hand::set_device(session, side, Some(keyboard))?;
    hand::set_pose(session, side, pose);
    Ok(())
}

/// Puts a hand on the keyboard at once, installing one if there is none.
pub(super) fn start_hand(session: &mut Session, side: Side, pose: Pose) -> Result {
    if find(session).is_none() {
        device::install(session, Device::new(device::MOTOR, KEYBOARD))?;
    }
    rest(session, required(session)?, side, pose)
}

fn is_on_keyboard(session: &Session, side: Side) -> bool {
    hand(session, side).next_device().is_some_and(|device| device.kind == KEYBOARD)
}

const WAY_BACK: &str = "request `hand-to-home` first, or `hand-to-keypad` for a key of the keypad";

/// How a key is struck, by a hand that will be on the keyboard.
pub(super) fn habit(session: &mut Session, key: Value) -> Result<keymap::Stroke> {
    required(session)?;
    let Some(stroke) = keymap::stroke(session, key)? else {
        let message = format!("a typist has no habitual movement for `{}`", session.shown(key));
        return Err(impossible(session, message, "move there with `point-hand-at-key`, and then `punch`"));
    };
    if !is_on_keyboard(session, stroke.side) {
        let side = session.shown(stroke.side.name());
        return Err(impossible(
            session,
            format!("the {side} hand is off the keyboard, so no key is pressed"),
            WAY_BACK,
        ));
    }
    Ok(stroke)
}

/// Strikes a key as a touch typist would.
pub(super) fn press(session: &mut Session, key: Value) -> Result {
    let stroke = habit(session, key)?;
    if stroke.from.is_some_and(|from| !hand(session, stroke.side).next_pose().lies_as(&from)) {
        let message = format!("the hand is out of place for `{}`, and may strike another key", session.shown(key));
        session.warn(session.fault_at(None, "motor::misplaced", message, WAY_BACK));
    }
    let movement = stroke.movement.planned(session);
    effector::begin::<Motor>(session, movement);
    Ok(())
}

/// Moves a hand to the home row or the keypad.
pub(super) fn return_hand(session: &mut Session, side: Side, rest: Pose) -> Result {
    let keyboard = required(session)?;
    let there = is_on_keyboard(session, side) && hand(session, side).next_pose().lies_as(&rest);
    carry(session, side, keyboard, (!there).then_some(rest), REST_WIDTH);
    Ok(())
}

/// Moves a hand so that its index finger is over a key. The fingers keep their places unless `offsets` moves them.
pub(super) fn point_at(session: &mut Session, side: Side, key: Value, offsets: Value) -> Result {
    let (keyboard, at) = (required(session)?, keymap::place(session, key)?);
    let (present, standard) = (hand(session, side).next_pose(), Pose::resting(side, at));
    let end = if offsets.is(STANDARD) { standard } else { Pose { at, ..present }.with_offsets(session, offsets)? };
    let there = is_on_keyboard(session, side) && present.lies_as(if offsets.is_nil() { &standard } else { &end });
    carry(session, side, keyboard, (!there).then_some(end), default_width(session));
    Ok(())
}

/// Moves a hand to lie on a device as `goal` does. With no goal it is there already, and the model is warned.
pub(super) fn carry(session: &mut Session, side: Side, device: Device, goal: Option<Pose>, width: f32) {
    let Some(goal) = goal else {
        let message = format!("the {} hand is there already, so it does not move", session.shown(side.name()));
        return session.complain("motor::no_distance", message, "leave the request out");
    };
    let (start, device) = (hand(session, side).next_pose(), Some(device));
    let end = Pose { at: goal.at, fingers: goal.fingers, device, ..start };
    let movement = Movement::aimed(Style::Hand { width, device }, side, polar(start.at, goal.at), end);
    effector::begin::<Motor>(session, movement);
}

/// Reports the key at a place as pressed or released.
pub(super) fn report(session: &mut Session, place: Place, kind: &'static EventKind) -> Result {
    let Some(key) = keymap::key_at(session, place)? else {
        let message = format!("a finger struck column {}, row {}, where there is no key", place[0], place[1]);
        return Err(impossible(session, message, "check `r` and `theta`, and where earlier movements left the hand"));
    };
    let output = effector::announce(session, kind, &[key]);
    session.schedule(0, 0, output);
    Ok(())
}
