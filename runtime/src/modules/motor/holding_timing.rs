//! When fingers go down and up in each movement.
//!
//! Invariant: a finger that is down is lifted before it does anything else, which takes one burst.

use super::hand::{Finger, Place, Pose, Side, displaced, hand, hand_mut, polar};
use super::holding::{DRAG_DELAY, RELEASE_TIME, STRIKE_DISTANCE};
use super::holding_requests::not_down;
use super::keyboard::REST_WIDTH;
use super::movement::{Contact, Effect, GRIP, Movement, SETTLE, Style, least_jerk, schedule, take_effect};
use super::{BURST_TIME, CLOSURE_TIME, INITIATION_TIME, MOTOR, Motor, PECK, PUNCH};
use crate::core::event::{Detail, EventKind, nothing};
use crate::core::{Millis, time};
use crate::lisp::{Session, Value};

/// The least time in which all of a hand's fingers find the home row, in seconds.
const HOMING_TIME: f32 = 0.2;

/// What `t` stands for in `:cursor-drag-delay`.
const USUAL_DRAG: f32 = 0.8;

static DOWN: EventKind = EventKind::new(MOTOR, "SET-FINGER-DOWN", Detail::Hidden, take_effect);
static UP: EventKind = EventKind::new(MOTOR, "SET-FINGER-UP", Detail::Hidden, take_effect);
static ALL_UP: EventKind = EventKind::new(MOTOR, "RELEASING-ALL-FINGERS", Detail::Medium, nothing);
static HOME: EventKind = EventKind::new(MOTOR, "ALL-FINGERS-TO-HOME", Detail::High, take_effect);

/// Whether a movement can be made, which a release cannot if its finger is up.
pub(super) fn admits(session: &mut Session, movement: &Movement) -> bool {
    let (Style::Release | Style::ReleaseRecoil, Some(side), Some(finger)) =
        (movement.style, movement.side, movement.finger)
    else {
        return true;
    };
    let is_down = hand(session, side).down[finger as usize];
    if !is_down {
        session.warn(not_down(session, side, finger).into());
    }
    is_down
}

/// What is added to the order of control of the cursor under a hand.
pub(super) fn drag(session: &Session, side: Option<Side>) -> f32 {
    let is_dragging = session.module::<Motor>().holds && side.is_some_and(|it| hand(session, it).down.contains(&true));
    match is_dragging.then(|| session.parameter(DRAG_DELAY)) {
        Some(Value::T) => USUAL_DRAG,
        other => other.and_then(Value::float).unwrap_or(0.0),
    }
}

/// One hand's part in a movement. Times are seconds from the start of its execution.
#[derive(Clone, Copy)]
struct Part {
    side: Side,
    requested: Millis,
}

impl Part {
    fn touch(self, session: &mut Session, at: f32, finger: Finger, contact: Contact) {
        let (Self { side, requested }, device) = (self, hand(session, self.side).device);
        let kind = if matches!(contact, Contact::Release(_)) { &UP } else { &DOWN };
        let effect = Effect::Touch { device, side, finger: Some(finger), contact, requested };
        schedule(session, time::millis(at), 0, kind.event(), effect);
    }

    fn settle(self, session: &mut Session, at: f32, pose: Pose) {
        schedule(session, time::millis(at), 0, SETTLE.event(), Effect::Settle(self.side, pose));
    }

    /// Lifts a finger from where it is, as soon as the movement begins. False if it is up already.
    fn lift(self, session: &mut Session, finger: Finger) -> bool {
        let hand = *hand(session, self.side);
        if hand.down[finger as usize] {
            hand_mut(session, self.side).busy[finger as usize] = true;
            let at = session.float_parameter(INITIATION_TIME) + session.float_parameter(RELEASE_TIME);
            self.touch(session, at, finger, Contact::Release(hand.pose.fingertip(finger)));
        }
        hand.down[finger as usize]
    }

    fn lift_all(self, session: &mut Session) {
        hand_mut(session, self.side).busy = [true; 5];
        Finger::ALL.into_iter().for_each(|finger| _ = self.lift(session, finger));
    }
}

/// Schedules what a movement does, and gives the time until it finishes. With `None`, the rest is as without the extra.
pub(super) fn perform(session: &mut Session, movement: &Movement, requested: Millis) -> Option<f32> {
    let parts: Vec<_> = movement.sides().map(|side| Part { side, requested }).collect();
    match (movement.style, movement.finger) {
        (Style::ReleaseAll, _) => return Some(release_all(session, &parts)),
        (Style::AllHome, _) => return Some(all_home(session, &parts, movement)),
        (Style::Hand { .. }, _) => parts.iter().for_each(|part| part.lift_all(session)),
        (Style::Cursor { .. } | Style::Custom { .. }, _) | (_, None) => {}
        (Style::Finger, Some(finger)) => _ = parts.first()?.lift(session, finger),
        (_, Some(finger)) => return Some(move_finger(session, *parts.first()?, finger, movement)),
    }
    None
}

fn move_finger(session: &mut Session, part: Part, finger: Finger, movement: &Movement) -> f32 {
    let [initiation, burst, closure, release] =
        [INITIATION_TIME, BURST_TIME, CLOSURE_TIME, RELEASE_TIME].map(|name| session.float_parameter(name));
    let pose = hand(session, part.side).pose;
    let (end, here, mean) = (movement.end.unwrap_or(pose), pose.fingertip(finger), movement.travel_time(session));
    hand_mut(session, part.side).busy[finger as usize] = true;
    if matches!(movement.style, Style::Release | Style::ReleaseRecoil) {
        part.settle(session, initiation + release, end);
        part.lift(session, finger);
        return initiation + burst + movement.varied(session, mean);
    }
    let lifting = if part.lift(session, finger) { burst } else { 0.0 };
    let (start, travel) = (initiation + lifting, movement.varied(session, mean));
    let let_go = |session: &mut Session, at: f32, key: Place| {
        part.settle(session, at, end);
        part.touch(session, at, finger, Contact::Release(key));
    };
    let (distance, direction) = (movement.distance.float().unwrap_or(0.0), movement.direction.float().unwrap_or(0.0));
    let (closed, contact) = match movement.style {
        Style::PeckRecoil => {
            (closing(session, distance, travel), Contact::Strike(PECK, displaced(here, distance, direction)))
        }
        style if style.family() == PECK => {
            (closing(session, distance, travel), Contact::Strike(PECK, end.fingertip(finger)))
        }
        _ => (closure, Contact::Strike(PUNCH, here)),
    };
    match movement.style {
        Style::PointFinger => {
            part.settle(session, lifting + travel.max(initiation), end);
            return start + travel;
        }
        Style::HoldPunch | Style::HoldPeck => part.settle(session, start + closed, end),
        _ => {}
    }
    part.touch(session, start + closed, finger, contact);
    match movement.style {
        Style::HoldPunch => start + burst,
        Style::HoldPeck => start + travel,
        Style::Peck => {
            let_go(session, start + travel + release, end.fingertip(finger));
            start + travel + burst
        }
        Style::PeckRecoil => {
            let_go(session, start + travel + release, displaced(here, distance, direction));
            start + travel + burst + movement.varied(session, mean)
        }
        Style::DelayedPunch(delay) => {
            let held = session.mind.vary_seconds(delay);
            let_go(session, start + closure + held, here);
            start + closure + delay + burst
        }
        _ => {
            let_go(session, start + release, here);
            start + burst + burst
        }
    }
}

/// When a peck of this length and duration closes its key, from when it sets out. The finger moves with least jerk.
fn closing(session: &Session, distance: f32, duration: f32) -> f32 {
    let Some(short) = session.parameter(STRIKE_DISTANCE).float() else { return duration };
    if short == 0.0 {
        return session.float_parameter(CLOSURE_TIME) + duration;
    }
    // The second half of the time is halved until the finger is within a hundredth of a key of that point, as in ACT-R.
    let (mut low, mut high, mut part) = (0.5, 1.0, 0.75);
    for _ in 0..32 {
        match least_jerk(part) * f64::from(distance) - f64::from(distance - short) {
            miss if miss.abs() < 0.01 => break,
            miss if miss < 0.0 => low = part,
            _ => high = part,
        }
        part = (low + high) / 2.0;
    }
    time::millis(session.float_parameter(CLOSURE_TIME) + duration * part as f32) as f32 / 1000.0
}

fn release_all(session: &mut Session, parts: &[Part]) -> f32 {
    let [initiation, burst, release] =
        [INITIATION_TIME, BURST_TIME, RELEASE_TIME].map(|name| session.float_parameter(name));
    parts.iter().for_each(|part| part.lift_all(session));
    for part in parts {
        let pose = Pose { held: [false; 5], ..hand(session, part.side).pose };
        part.settle(session, initiation + release, pose);
    }
    session.schedule(time::millis(initiation + release), 0, ALL_UP.event());
    initiation + burst + burst
}

fn all_home(session: &mut Session, parts: &[Part], movement: &Movement) -> f32 {
    let mut longest = HOMING_TIME;
    for part in parts {
        let (pose, home) = (hand(session, part.side).pose, Pose::home(part.side));
        let whole =
            Movement::aimed(Style::Hand { width: REST_WIDTH, device: None }, part.side, polar(pose.at, home.at), home);
        longest = longest.max(whole.travel_time(session));
        part.lift_all(session);
    }
    let (initiation, travel) = (session.float_parameter(INITIATION_TIME), session.mind.vary_seconds(longest));
    let (at, keyboard) = (time::millis(travel.max(initiation)), movement.end.and_then(|end| end.device));
    for &Part { side, .. } in parts {
        if let Some(keyboard) = keyboard.filter(|it| hand(session, side).device.is_none_or(|on| on.kind != it.kind)) {
            schedule(session, at, 1, GRIP.event(), Effect::Grip(side, keyboard));
        }
        let home = Pose { device: keyboard, ..Pose::home(side) };
        schedule(session, at, 0, HOME.event().with(side.name()), Effect::Settle(side, home));
    }
    initiation + travel
}
