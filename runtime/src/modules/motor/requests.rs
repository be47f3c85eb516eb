//! The requests that `manual` takes. Each is checked, shown in the trace as an event, and then acted on.

use std::fmt::Write;

use mindfield_grammar::did_you_mean;

use super::cursor::{self, Cursor};
use super::hand::{Finger, Side};
use super::movement::{Movement, Style, default_width};
use super::{
    DELAY, DELAYED_PUNCH, FINGER, HAND, HAND_PLY, KEY, LOC, MANUAL, MOTOR, Motor, OBJECT, OFFSETS, PECK, PECK_RECOIL,
    PLY, PUNCH, R, STAGES, STYLE, THETA, TO_KEY, extension, holding, impossible, keyboard, keymap, styles,
};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::effector;
use crate::modules::stages::{command_of, mentions, refuse, single_value};

/// A value of `cmd`, and what it does.
pub(super) struct Request {
    name: Symbol,
    event: EventKind,
    /// The slots that it reads, in the order that the trace shows them.
    slots: &'static [Symbol],
    /// How many of those, from the first, it cannot do without.
    required: usize,
    act: fn(&mut Session, &Spec) -> Result,
    /// Whether it is acted on at once, with no event of its own.
    is_direct: bool,
}

impl Request {
    /// The same, acted on at once.
    pub const fn direct(self) -> Self {
        Self { is_direct: true, ..self }
    }
}

pub(super) const fn request(
    name: &'static str,
    slots: &'static [Symbol],
    required: usize,
    act: fn(&mut Session, &Spec) -> Result,
) -> Request {
    let event = EventKind::new(MOTOR, name, Detail::Low, carry_out).described(describe);
    Request { name: Symbol::of(name), event, slots, required, act, is_direct: false }
}

pub(super) const REACH: &[Symbol] = &[HAND, FINGER, R, THETA];

static REQUESTS: [Request; 14] = [
    request("PRESS-KEY", &[KEY], 1, |session, slots| keyboard::press(session, value(slots, KEY))),
    request("MOVE-CURSOR", &[LOC, OBJECT, HAND], 0, |session, slots| {
        let side = side_or_right(session, slots)?;
        cursor::aim(session, side, value(slots, OBJECT), value(slots, LOC))
    }),
    request("CLICK-MOUSE", &[], 0, |session, _| cursor::click(session, Style::Punch)),
    request("PUNCH", &[HAND, FINGER], 2, |session, slots| strike(session, PUNCH, slots)),
    request("PECK", REACH, 4, |session, slots| strike(session, PECK, slots)),
    request("PECK-RECOIL", REACH, 4, |session, slots| strike(session, PECK_RECOIL, slots)),
    request("HAND-TO-MOUSE", &[], 0, |session, _| Cursor::Mouse.reach(session)),
    request("HAND-TO-JOYSTICK1", &[], 0, |session, _| Cursor::Joystick1.reach(session)),
    request("HAND-TO-JOYSTICK2", &[], 0, |session, _| Cursor::Joystick2.reach(session)),
    request("HAND-TO-HOME", &[HAND], 0, |session, slots| {
        let side = side_or_right(session, slots)?;
        keymap::home(session, side).and_then(|home| keyboard::return_hand(session, side, home))
    }),
    request("HAND-TO-KEYPAD", &[], 0, |session, _| {
        keymap::keypad(session).and_then(|pose| keyboard::return_hand(session, Side::Right, pose))
    }),
    request("POINT-HAND-AT-KEY", &[HAND, TO_KEY, OFFSETS], 0, |session, slots| {
        let side = Side::parse(session, value(slots, HAND))?;
        keyboard::point_at(session, side, value(slots, TO_KEY), value(slots, OFFSETS))
    }),
    request("PREPARE", &[STYLE, HAND, FINGER, R, THETA], 1, |session, slots| {
        if styles::prepare(session, slots)? {
            return Ok(());
        }
        let movement = movement(session, value(slots, STYLE), slots)?;
        effector::prepare::<Motor>(session, movement, true);
        Ok(())
    }),
    {
        let plain = request("EXECUTE", &[], 0, execute);
        Request { event: plain.event.shown(Detail::Medium), ..plain }
    },
];

/// The standard requests, and then those of the extra if the session has it.
fn built_in(session: &Session) -> impl Iterator<Item = &'static Request> + use<> {
    let more = if session.is_provided(holding::EXTRA) { &holding::REQUESTS[..] } else { &[] };
    REQUESTS.iter().chain(more)
}

pub(super) fn is_built_in(session: &Session, command: Symbol) -> bool {
    built_in(session).any(|request| request.name == command)
}

/// Acts at once as a built-in request would.
pub(super) fn act(session: &mut Session, command: Value, slots: &Spec) -> Result {
    let request = built_in(session).find(|request| command.is(request.name));
    let result = (request.ok_or_else(|| session.expected("a request of `manual`", command))?.act)(session, slots);
    session.or_warn(result)
}

/// Features such as `(:hand left :finger index)` as slots. Those that are `nil` are left out.
pub(super) fn keyword_slots(session: &mut Session, features: Value) -> Result<Spec> {
    let items: Vec<_> = session.lisp.items(features).collect();
    let mut slots = session.new_spec();
    for pair in items.chunks(2) {
        let slot = session.symbols.name(session.symbol_argument(pair[0])?).into_owned();
        let known = [HAND, FINGER, R, THETA, KEY, TO_KEY, OFFSETS, LOC, OBJECT];
        let slot = slot.strip_prefix(':').map(Symbol::of).filter(|slot| pair.len() == 2 && known.contains(slot));
        let slot = slot.ok_or_else(|| session.expected("a feature and its value, such as `:hand left`", pair[0]))?;
        pair[1].filled().inspect(|&value| _ = slots.set(slot, value));
    }
    Ok(slots)
}

/// Schedules what a request asks for, or warns of what is wrong with it.
pub(super) fn accept(session: &mut Session, spec: &Spec) -> Result {
    if spec.is_clear_request() {
        session.schedule(0, 0, STAGES.clear.event());
        return Ok(());
    }
    let command = command_of(spec);
    let Some((index, request)) = built_in(session).enumerate().find(|it| Some(it.1.name) == command) else {
        if extension::offer(session, command, spec)? {
            return Ok(());
        }
        let known: Vec<_> = built_in(session).map(|request| request.event.name.to_lowercase()).collect();
        let all = format!("give `cmd` once, as one of {}", known.join(", "));
        let name = command.map(|command| session.shown(command));
        let help =
            name.map_or(all.clone(), |name| session.remedy(&name).unwrap_or_else(|| did_you_mean(&name, &known, &all)));
        refuse(session, MANUAL, help);
        return Ok(());
    };
    let mut slots = session.new_spec();
    for (at, &slot) in request.slots.iter().enumerate() {
        if let Some(value) = single_value(spec, slot) {
            slots.set(slot, value);
        } else if at < request.required || mentions(spec, slot) {
            let (command, slot) = (session.shown(request.name), session.shown(slot));
            refuse(session, MANUAL, format!("`{command}` needs one value for `{slot}`, other than `nil`"));
            return Ok(());
        }
    }
    if request.name == DELAYED_PUNCH {
        let delay = holding::punch_delay(session, value(&slots, DELAY));
        slots.tests.retain(|test| test.slot != DELAY);
        slots.set(DELAY, delay);
    }
    if request.is_direct {
        return act(session, request.name.into(), &slots);
    }
    session.schedule(0, 0, request.event.event().data(index as u32).spec(slots));
    Ok(())
}

fn carry_out(session: &mut Session, event: &mut Event) -> Result {
    let request = REQUESTS.iter().chain(&holding::REQUESTS).nth(event.data as usize);
    let result = request.map_or(Ok(()), |request| (request.act)(session, &event.spec));
    session.or_warn(result)
}

fn describe(session: &Session, event: &Event, line: &mut String) {
    line.push_str(event.kind.name);
    for test in &event.spec.tests {
        if test.slot != STYLE {
            let _ = write!(line, " {}", session.symbols.name(test.slot));
        }
        let _ = write!(line, " {}", session.princ(test.value));
    }
}

pub(super) fn value(slots: &Spec, slot: Symbol) -> Value {
    slots.get(slot).unwrap_or_default()
}

fn side_or_right(session: &mut Session, slots: &Spec) -> Result<Side> {
    let name = slots.get(HAND).map(|name| session.name_from_text(name));
    name.map_or(Ok(Side::Right), |name| Side::parse(session, name))
}

/// The movement of a named style, with as many features as the slots give.
pub(super) fn movement(session: &mut Session, name: Value, slots: &Spec) -> Result<Movement> {
    let style = match name.symbol() {
        Some(PUNCH) => Style::Punch,
        Some(PECK) => Style::Peck,
        Some(PECK_RECOIL) => Style::PeckRecoil,
        Some(PLY) => Style::Finger,
        Some(HAND_PLY) => Style::Hand { width: default_width(session), device: None },
        other => other
            .and_then(|name| holding::style(session, name, slots))
            .ok_or_else(|| session.expected("a style: `punch`, `peck`, `peck-recoil`, `ply` or `hand-ply`", name))?,
    };
    if style.family() == PUNCH && (mentions(slots, R) || mentions(slots, THETA)) {
        return Err(impossible(session, "a punch does not travel", "leave out `r` and `theta`"));
    }
    let side = slots.get(HAND).map(|name| Side::parse(session, name)).transpose()?;
    let finger = slots.get(FINGER).map(|name| Finger::parse(session, name)).transpose()?;
    let (distance, direction) = (value(slots, R), value(slots, THETA));
    let direction = if direction.is(Symbol::of("PI")) { Value::double(std::f64::consts::PI) } else { direction };
    for number in [distance, direction].into_iter().filter_map(Value::filled) {
        session.number_argument(number)?;
    }
    Ok(Movement { style, side, finger, distance, direction, end: None }.planned(session))
}

pub(super) fn strike(session: &mut Session, style: Symbol, slots: &Spec) -> Result {
    let movement = movement(session, style.into(), slots)?;
    effector::begin::<Motor>(session, movement);
    Ok(())
}

fn execute(session: &mut Session, _: &Spec) -> Result {
    let pipeline = &session.module::<Motor>().pipeline;
    let (fault, help) = match pipeline.prepared() {
        None => ("no movement has been prepared", "request `prepare` first"),
        Some(_) if pipeline.stages.preparation => ("preparation is not over", "wait for `?manual> preparation free`"),
        Some(movement) if !movement.is_complete() => ("the movement lacks features", "give `prepare` all of them"),
        Some(_) => return effector::execute::<Motor>(session),
    };
    session.complain("motor::impossible", format!("`execute` is ignored, because {fault}"), help);
    Ok(())
}
