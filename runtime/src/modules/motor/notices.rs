//! What passes between the hands and devices, as the lists that `notify-device` and `notify-interface` carry.

use super::cursor::Cursor;
use super::hand::{self, Finger, Pose, Side, hand, parse_place, place_list};
use super::movement::Contact;
use super::{
    CONTROL_ORDER, CURRENT_POSITION, DEVICE_LOCATION, GET_FINGER_POSITION, GET_HAND_DEVICE, GET_HAND_POSITION, HAND,
    LOC, MODEL, MOVE_CURSOR, Motor, NEW_LOC, PECK, PECK_RECOIL, PUNCH, RELEASE, SET_FINGER_OFFSET, SET_HAND_DEVICE,
    SET_HAND_POSITION, SET_POSITION, STYLE, impossible, keyboard, keymap,
};
use crate::lisp::{Result, Session, Symbol, Value, arg};
use crate::modules::device::{self, CURSOR, Device, KEYBOARD};

/// Tells a device what a hand did to it.
pub(super) fn touch(session: &mut Session, device: Device, side: Side, contact: Contact) -> Result {
    if !device::is_installed(session, device) {
        let message = format!("the {} hand is on a device that has been removed", session.shown(side.name()));
        return Err(impossible(session, message, "install it again, or move the hand to another"));
    }
    match (device.kind, contact) {
        (KEYBOARD, Contact::Strike(_, place)) => keyboard::report(session, place, &keyboard::OUTPUT),
        (KEYBOARD, Contact::Release(place)) => keyboard::report(session, place, &keyboard::RELEASED),
        (KEYBOARD, Contact::Steer(_)) => Err(impossible(session, "a keyboard has no cursor", "notify a cursor")),
        (CURSOR, Contact::Strike(_, place) | Contact::Release(place)) => {
            Cursor::parse(session, device.detail)?.report(session, side, place, matches!(contact, Contact::Release(_)))
        }
        (CURSOR, Contact::Steer(point)) => Cursor::parse(session, device.detail)?.steer(session, point),
        _ => {
            let location = match contact {
                Contact::Strike(_, place) | Contact::Release(place) => place_list(session, place),
                Contact::Steer(point) => session.lisp.list(point),
            };
            let model = session.current_model().into();
            let features =
                [(MODEL, model), (STYLE, contact.style().into()), (HAND, side.name().into()), (LOC, location)];
            let features = features.map(|(name, value)| session.lisp.list([name.into(), value]));
            let features = session.lisp.list(features);
            device::notify(session, device, features).map(drop)
        }
    }
}

/// A point on the screen, at the viewing distance unless a third number says otherwise.
pub(super) fn parse_point(session: &Session, parts: &[Value]) -> Result<[Value; 3]> {
    let depth = arg(parts, 2).filled().unwrap_or(device::viewing_distance(session).into());
    let point = [arg(parts, 0), arg(parts, 1), depth];
    point.iter().try_for_each(|&part| session.number_argument(part).map(drop))?;
    Ok(point)
}

/// A device that must be installed for the hands.
pub(super) fn hand_device(session: &mut Session, list: Value) -> Result<Device> {
    let device = Device::parse(session, list)?;
    let usable = device.interface == device::MOTOR && device::is_installed(session, device);
    if usable { Ok(device) } else { Err(session.expected("a device that is installed for \"motor\"", list)) }
}

/// Answers `notify-device` for the keyboard or a cursor.
pub(super) fn to_device(session: &mut Session, device: Device, features: Value) -> Result<Value> {
    let items: Vec<_> = session.lisp.items(features).collect();
    if let Some(question) = arg(&items, 0).symbol().filter(|_| device.kind == CURSOR) {
        let cursor = Cursor::parse(session, device.detail)?;
        return match question {
            CURRENT_POSITION => Ok(session.lisp.list(cursor.position(session))),
            DEVICE_LOCATION => Ok(place_list(session, cursor.place())),
            CONTROL_ORDER => Ok(Value::Int(cursor.order().into())),
            SET_POSITION => cursor.jump(session, parse_point(session, &items[1..])?),
            _ => {
                Err(session
                    .expected("`current-position`, `device-location`, `control-order` or `set-position`", items[0]))
            }
        };
    }
    let feature = |name: Symbol| {
        let mut entries = items.iter().filter_map(|&entry| session.lisp.uncons(entry));
        session.lisp.items(entries.find(|(first, _)| first.is(name))?.1).next()
    };
    let location: Vec<_> = session.lisp.items(feature(LOC).or_else(|| feature(NEW_LOC)).unwrap_or_default()).collect();
    let contact = match feature(STYLE).and_then(Value::symbol) {
        Some(MOVE_CURSOR) => Contact::Steer(parse_point(session, &location)?),
        Some(style @ (PUNCH | PECK | PECK_RECOIL)) => {
            Contact::Strike(style, parse_place(session, arg(&location, 0), arg(&location, 1))?)
        }
        Some(RELEASE) if session.module::<Motor>().holds => {
            Contact::Release(parse_place(session, arg(&location, 0), arg(&location, 1))?)
        }
        _ if device.kind == KEYBOARD && keymap::own(session)?.is_some() => {
            return keymap::notify(session, device, features);
        }
        _ => return Err(session.expected("a list such as `((style punch) (hand left) (loc (4 4)))`", features)),
    };
    let side = feature(HAND).map_or(Ok(Side::Right), |name| Side::parse(session, name))?;
    touch(session, device, side, contact).map(|()| Value::Nil)
}

/// Answers `notify-interface` for the hands.
pub(crate) fn to_interface(session: &mut Session, features: Value) -> Result<Value> {
    let items: Vec<_> = session.lisp.items(features).collect();
    let side = Side::parse(session, arg(&items, 1))?;
    let (hand, third) = (*hand(session, side), arg(&items, 2));
    let pose = match items[0].symbol() {
        Some(GET_HAND_DEVICE) => return Ok(hand.device.map_or(Value::Nil, |device| device.to_list(session))),
        Some(GET_HAND_POSITION) => return Ok(place_list(session, hand.pose.at)),
        Some(GET_FINGER_POSITION) => {
            return Ok(place_list(session, hand.pose.fingertip(Finger::parse(session, third)?)));
        }
        Some(SET_HAND_DEVICE) => {
            let device = hand_device(session, third)?;
            return hand::set_device(session, side, Some(device)).map(|()| Value::Nil);
        }
        Some(SET_HAND_POSITION) => Pose::resting(side, parse_place(session, third, arg(&items, 3))?),
        Some(SET_FINGER_OFFSET) => {
            let offsets = session.lisp.list(items[2..].iter().copied());
            hand.pose.with_offsets(session, offsets)?
        }
        _ => {
            let actions = "`set-hand-device`, `set-hand-position`, `set-finger-offset`, `get-hand-device`, \
                           `get-hand-position` or `get-finger-position`";
            return Err(session.expected(actions, items[0]));
        }
    };
    hand::set_pose(session, side, pose);
    Ok(Value::T)
}
