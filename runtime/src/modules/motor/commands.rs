//! The commands that place hands and cursors, which take no time.

use super::cursor::Cursor;
use super::hand::{self, Pose, Side, parse_place};
use super::{Motor, extension, keyboard, keymap, notices, requests};
use crate::lisp::{Command, Result, Session, Value, arg};

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "start-hands-at-home",
        "",
        "Puts both hands on the home row, installing a keyboard if there is none.",
        |session, _| {
            for side in [Side::Right, Side::Left] {
                let home = keymap::home(session, side)?;
                keyboard::start_hand(session, side, home)?;
            }
            Ok(Value::T)
        },
    ),
    Command::new(
        "start-hand-at-keypad",
        "",
        "Puts the right hand on the keypad, installing a keyboard if there is none.",
        |session, _| {
            keymap::keypad(session).and_then(|pose| keyboard::start_hand(session, Side::Right, pose)).map(|()| Value::T)
        },
    ),
    Command::new(
        "start-hand-at-key",
        "hand key",
        "Puts a hand's index finger over a key, installing a keyboard if there is none.",
        |session, arguments| {
            let (side, key) = (side(session, arguments[0])?, keymap::place(session, arguments[1])?);
            keyboard::start_hand(session, side, Pose::resting(side, key)).map(|()| Value::T)
        },
    ),
    Command::new(
        "start-hand-at-mouse",
        "",
        "Puts the right hand on the mouse, installing one if there is none.",
        |session, _| Cursor::Mouse.start_hand(session),
    ),
    Command::new(
        "start-hand-at-joystick1",
        "",
        "Puts the right hand on the joystick that sets its cursor's speed, installing it if need be.",
        |session, _| Cursor::Joystick1.start_hand(session),
    ),
    Command::new(
        "start-hand-at-joystick2",
        "",
        "Puts the right hand on the joystick that sets its cursor's acceleration, installing it if need be.",
        |session, _| Cursor::Joystick2.start_hand(session),
    ),
    Command::new(
        "set-hand-location",
        "hand x &optional y device",
        "Puts a hand at a column and row of the grid of keys, and on a device if one is given. `x` and `y` may be \
         given as one list.",
        set_hand_location,
    )
    .quoting(),
    Command::new(
        "set-cursor-position",
        "x &optional y z cursor",
        "Puts the cursor of the mouse, or of the named device, at a point on the screen. `x`, `y` and `z` may be \
         given as one list.",
        set_cursor_position,
    )
    .quoting(),
    Command::new(
        "prepare-motor",
        "style &rest features",
        "Counts a movement as already prepared, as in `(prepare-motor punch :hand left :finger index)`.",
        prepare_motor,
    )
    .quoting_rest(),
    Command::new(
        "extend-manual-requests",
        "chunk-type function",
        "Adds a request to `manual` for models defined from now on. The function is given the module and \
         the request's spec, and does all the work.",
        extension::add,
    )
    .quoting()
    .without_model(),
    Command::new("remove-manual-request", "name", "Takes such a request away again.", extension::remove)
        .quoting()
        .without_model(),
];

fn side(session: &mut Session, name: Value) -> Result<Side> {
    let name = session.name_from_text(name);
    Side::parse(session, name)
}

/// Splits off coordinates that are given as one sequence, or else as the first `count` arguments.
fn coordinates<'a>(session: &Session, arguments: &'a [Value], count: usize) -> (Vec<Value>, &'a [Value]) {
    match (arguments[0], session.lisp.vector_items(arguments[0])) {
        (_, Some(parts)) => (parts.to_vec(), &arguments[1..]),
        (list @ Value::Cons(_), _) => (session.lisp.items(list).collect(), &arguments[1..]),
        _ => {
            let (parts, rest) = arguments.split_at(count.min(arguments.len()));
            (parts.to_vec(), rest)
        }
    }
}

fn set_hand_location(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let side = side(session, arguments[0])?;
    let (parts, rest) = coordinates(session, &arguments[1..], 2);
    let place = parse_place(session, arg(&parts, 0), arg(&parts, 1))?;
    let device = arg(rest, 0).filled().map(|list| notices::hand_device(session, list)).transpose()?;
    hand::set_pose(session, side, Pose::resting(side, place));
    if !rest.is_empty() {
        hand::set_device(session, side, device)?;
    }
    Ok(Value::T)
}

fn set_cursor_position(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (parts, rest) = coordinates(session, arguments, 3);
    let point = notices::parse_point(session, &parts)?;
    let cursor = rest.first().map_or(Ok(Cursor::Mouse), |&name| Cursor::parse(session, name))?;
    cursor.installed(session)?;
    cursor.jump(session, point)
}

fn prepare_motor(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let slots = requests::keyword_slots(session, arguments[1])?;
    let (movement, now) = (requests::movement(session, arguments[0], &slots)?, session.now());
    session.module_mut::<Motor>().pipeline.preset(movement, now);
    Ok(Value::T)
}
