//! What the installed keyboard says of its keys: the standard layout, or a class of the task's own.
//!
//! A task's keyboard keeps its tables in Lisp, and is asked each time, so a change to it takes effect at once.

use mindfield_grammar::did_you_mean;

use super::hand::{Place, Pose, Side, parse_place, place_list};
use super::movement::Movement;
use super::styles::call;
use super::{extension, impossible, keyboard, layout, requests};
use crate::lisp::{Result, Session, Value};
use crate::modules::device::Device;

/// How a key is struck.
pub(super) struct Stroke {
    pub side: Side,
    pub movement: Movement,
    /// How the hand must lie beforehand, if the keyboard says.
    pub from: Option<Pose>,
}

/// The keyboard's object, unless it is the standard one as that comes.
pub(super) fn own(session: &mut Session) -> Result<Option<Value>> {
    let default = extension::default_keyboard(session);
    match keyboard::find(session).and_then(|keyboard| keyboard.detail.filled()) {
        None => Ok(default),
        Some(class) if default.is_none() && session.princ(class).eq_ignore_ascii_case("virtual-keyboard") => Ok(None),
        Some(class) => call(session, "%KEYBOARD", &[class])?.filled().map(Some).ok_or_else(|| {
            let message = format!("there is no keyboard layout {}", session.shown(class));
            let help = "install `(\"motor\" \"keyboard\")`, or define it as a subclass of `virtual-keyboard`";
            session.fault_at(None, "device::keyboard", message, help).into()
        }),
    }
}

fn name_of(session: &Session, key: Value) -> String {
    session.str(key).map_or_else(|| session.princ(key), String::from)
}

/// What a function of a task's keyboard says of a key.
fn ask(session: &mut Session, function: &str, keyboard: Value, key: Value) -> Result<Option<Value>> {
    let name = session.lisp.string(&name_of(session, key));
    call(session, function, &[keyboard, name]).map(Value::filled)
}

/// Where the key is that a string, symbol or digit names.
pub(super) fn place(session: &mut Session, key: Value) -> Result<Place> {
    let (name, own) = (name_of(session, key), own(session)?);
    let found = match own {
        None => layout::place_of(&name),
        Some(keyboard) => match ask(session, "KEY->LOC", keyboard, key)?.and_then(|it| session.lisp.vector_items(it)) {
            Some(&[x, y]) => Some(parse_place(session, x, y)?),
            _ => None,
        },
    };
    found.ok_or_else(|| {
        let help = match own {
            None => did_you_mean(&name, layout::names(), "name one key, such as \"a\", \"1\", space or return"),
            Some(_) => "give the keyboard that key with `specify-key`".to_owned(),
        };
        impossible(session, format!("the keyboard has no key `{}`", session.shown(key)), help)
    })
}

/// The name that the key at a place reports.
pub(super) fn key_at(session: &mut Session, place: Place) -> Result<Option<Value>> {
    let Some(keyboard) = own(session)? else {
        return Ok(layout::key_at(place).map(|name| session.symbols.text(name).into()));
    };
    let place = place_list(session, place);
    call(session, "LOC->KEY", &[keyboard, place]).map(Value::filled)
}

/// How a touch typist strikes a key, if there is a habit for it.
pub(super) fn stroke(session: &mut Session, key: Value) -> Result<Option<Stroke>> {
    let place = place(session, key)?;
    let Some(keyboard) = own(session)? else { return Ok(layout::stroke(place)) };
    let Some(command) = ask(session, "KEY->CMD", keyboard, key)? else { return Ok(None) };
    let (style, features) = session.lisp.uncons(command).unwrap_or_default();
    let slots = requests::keyword_slots(session, features)?;
    let movement = requests::movement(session, style, &slots)?;
    let side = movement.side.filter(|_| movement.is_complete());
    let side = side.ok_or_else(|| session.expected("a style with all its features", command))?;
    let from = ask(session, "KEY->HAND-START", keyboard, key)?;
    let from = from.map(|list| Pose::home(side).changed_to(session, list)).transpose()?;
    Ok(Some(Stroke { side, movement, from }))
}

/// How a hand lies when the keyboard is installed.
pub(super) fn start(session: &mut Session, side: Side) -> Result<Pose> {
    resting(session, Pose::home(side), ["LEFT-START", "RIGHT-START"][side as usize], None)
}

/// How a hand lies on the home row.
pub(super) fn home(session: &mut Session, side: Side) -> Result<Pose> {
    let name = ["LEFT-HOME", "RIGHT-HOME"][side as usize];
    resting(session, Pose::home(side), "KEYBOARD-HAND-LOCATION", Some(name))
}

/// How the right hand lies on the keypad.
pub(super) fn keypad(session: &mut Session) -> Result<Pose> {
    resting(session, Pose::KEYPAD, "KEYBOARD-HAND-LOCATION", Some("KEYPAD"))
}

fn resting(session: &mut Session, standard: Pose, function: &str, name: Option<&str>) -> Result<Pose> {
    let Some(keyboard) = own(session)? else { return Ok(standard) };
    let arguments: Vec<_> =
        [keyboard].into_iter().chain(name.map(|name| session.symbols.intern(name).into())).collect();
    let list = call(session, function, &arguments)?;
    standard.changed_to(session, list)
}

/// Passes on what the standard keyboard would not understand.
pub(super) fn notify(session: &mut Session, device: Device, features: Value) -> Result<Value> {
    let arguments = [own(session)?.into(), device.to_list(session), features];
    call(session, "OTHER-NOTIFICATIONS", &arguments)
}

/// The standard keys, each as its column, row and names, whether those names lead there, and how it is struck.
pub(super) fn standard_keys(session: &mut Session, _: &[Value]) -> Result<Value> {
    let entry = |(place, names): (Place, &str)| {
        let is_default = names.split('|').next().and_then(layout::place_of) == Some(place);
        let names: Vec<_> = names.split('|').map(|name| session.lisp.string(name)).collect();
        let stroke = layout::stroke(place).filter(|_| is_default);
        let style = stroke.as_ref().map(|stroke| stroke.movement.to_list(session));
        let from = stroke.and_then(|stroke| stroke.from).map(|pose| pose.to_list(session));
        let parts =
            [place_list(session, place), session.lisp.list(names), is_default.into(), style.into(), from.into()];
        session.lisp.list(parts)
    };
    let keys: Vec<_> = layout::keys().map(entry).collect();
    let poses = [Pose::home(Side::Left), Pose::home(Side::Right), Pose::KEYPAD].map(|pose| pose.to_list(session));
    let lists = [session.lisp.list(keys), session.lisp.list(poses)];
    Ok(session.lisp.list(lists))
}
