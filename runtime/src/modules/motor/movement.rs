//! Movements: what each costs to prepare, how long it takes, and what it does on the way.

use std::f64::consts::PI;

use super::hand::{self, Finger, Place, Pose, Side, displaced, hand};
use super::{
    ALL_HOME, BURST_TIME, CLOSURE_TIME, CURSOR_COEFFICIENT, CURSOR_PLY, DELAYED_PUNCH, FINGER, HAND, HAND_PLY,
    HOLD_PECK, HOLD_PUNCH, INITIATION_TIME, MIN_AIMED_TIME, MOTOR, MOVE_CURSOR, Motor, PECK, PECK_COEFFICIENT,
    PECK_RECOIL, PLY, POINT_FINGER, PUNCH, R, RELEASE, RELEASE_ALL, RELEASE_RECOIL, THETA, cursor, holding, notices,
};
use crate::core::event::{Detail, Event, EventKind, Priority, nothing};
use crate::core::{Millis, time};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::device::{self, Device};

/// Distances that differ by less than this, in keys or degrees, are prepared alike.
const SAME_DISTANCE: f32 = 2.0;

static NOTIFY: EventKind = EventKind::new(MOTOR, "NOTIFY-MOTOR-DEVICE", Detail::Hidden, take_effect);
pub(super) static GRIP: EventKind = EventKind::new(MOTOR, "SET-HAND-DEVICE", Detail::Hidden, take_effect);
pub(super) static SETTLE: EventKind = EventKind::new(MOTOR, "SET-HAND-POSITION", Detail::Hidden, take_effect);
static HAND_LANDS: EventKind = EventKind::new(MOTOR, "MOVE-A-HAND", Detail::High, take_effect).described(landing);
static FINGER_LANDS: EventKind = EventKind::new(MOTOR, "MOVE-A-FINGER", Detail::High, take_effect).described(landing);
static UNNOTICED: EventKind = EventKind::new(MOTOR, "MOTOR-ACTION-PERFORMED", Detail::Medium, nothing);

/// A kind of movement.
#[derive(Clone, Copy, Debug)]
pub(super) enum Style {
    /// A finger strikes what lies under it.
    Punch,
    /// A finger moves, strikes and stays.
    Peck,
    /// A finger moves, strikes and returns.
    PeckRecoil,
    /// A finger moves.
    Finger,
    /// A hand moves to a target so many keys wide, and perhaps to a device.
    Hand { width: f32, device: Option<Device> },
    /// A hand moves a cursor to a target so many degrees wide.
    Cursor { width: f32, cursor: cursor::Cursor, target: [Value; 3] },
    /// A finger presses what lies under it, and stays down.
    HoldPunch,
    /// A finger moves, presses and stays down.
    HoldPeck,
    /// A finger that is down lifts.
    Release,
    /// It lifts and moves.
    ReleaseRecoil,
    /// A finger moves, lifting first if it is down.
    PointFinger,
    /// A finger presses what lies under it for so many seconds.
    DelayedPunch(f32),
    /// Every finger that is down lifts, on the movement's hand or else on both.
    ReleaseAll,
    /// The movement's hand, or else each, returns to the home row with all its fingers.
    AllHome,
    /// An instance of a class from `defstyle`, with that class's name, and the name under which it shares preparation.
    Custom { object: Value, class: Symbol, kin: Symbol },
}

impl Style {
    /// Styles of one family share their preparation. Gives the name of its first member.
    pub fn family(self) -> Symbol {
        match self {
            Self::Punch | Self::HoldPunch | Self::Release | Self::DelayedPunch(_) => PUNCH,
            Self::Finger | Self::Hand { .. } | Self::Cursor { .. } => PLY,
            Self::Peck | Self::PeckRecoil | Self::HoldPeck | Self::ReleaseRecoil | Self::PointFinger => PECK,
            Self::ReleaseAll | Self::AllHome => self.name(),
            Self::Custom { kin, .. } => kin,
        }
    }

    pub fn name(self) -> Symbol {
        match self {
            Self::Punch => PUNCH,
            Self::Peck => PECK,
            Self::PeckRecoil => PECK_RECOIL,
            Self::Finger => PLY,
            Self::Hand { .. } => HAND_PLY,
            Self::Cursor { .. } => CURSOR_PLY,
            Self::HoldPunch => HOLD_PUNCH,
            Self::HoldPeck => HOLD_PECK,
            Self::Release => RELEASE,
            Self::ReleaseRecoil => RELEASE_RECOIL,
            Self::PointFinger => POINT_FINGER,
            Self::DelayedPunch(_) => DELAYED_PUNCH,
            Self::ReleaseAll => RELEASE_ALL,
            Self::AllHome => ALL_HOME,
            Self::Custom { class, .. } => class,
        }
    }
}

/// A movement. One that was only prepared may lack features.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Movement {
    pub(super) style: Style,
    pub(super) side: Option<Side>,
    pub(super) finger: Option<Finger>,
    /// In keys, or in degrees for a cursor; a number as it was written, or `nil`.
    pub(super) distance: Value,
    /// In radians; a number as it was written, or `nil`.
    pub(super) direction: Value,
    /// How the hand lies afterwards, if that changes.
    pub(super) end: Option<Pose>,
}

/// What a hand does to a device.
#[derive(Clone, Copy, Debug)]
pub(super) enum Contact {
    /// A finger strikes a place, in the named style.
    Strike(Symbol, Place),
    /// A finger lifts from a place.
    Release(Place),
    /// The cursor goes to a point on the screen.
    Steer([Value; 3]),
}

impl Contact {
    pub fn style(self) -> Symbol {
        match self {
            Self::Strike(style, _) => style,
            Self::Release(_) => RELEASE,
            Self::Steer(_) => MOVE_CURSOR,
        }
    }
}

/// What a movement does at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) enum Effect {
    /// With a finger, that finger is down or up afterwards.
    Touch {
        device: Option<Device>,
        side: Side,
        finger: Option<Finger>,
        contact: Contact,
        requested: Millis,
    },
    Grip(Side, Device),
    Settle(Side, Pose),
}

/// Fitts' law in Welford's form: `T = b · log2(D / W + 0.5)` seconds, and at least `least`.
pub(super) fn fitts(slope: f32, distance: f32, width: f32, least: f32) -> f32 {
    (slope * libm::log2((distance / width + 0.5).into()) as f32).max(least)
}

/// The share of its way that a movement of least jerk has covered after a share `τ` of its time: `10τ³ - 15τ⁴ + 6τ⁵`.
pub(super) fn least_jerk(part: f64) -> f64 {
    part * part * part * (10.0 + part * (6.0 * part - 15.0))
}

impl Movement {
    pub(super) fn punch(side: Side, finger: Finger) -> Self {
        let (distance, direction) = (Value::Nil, Value::Nil);
        Self { style: Style::Punch, side: Some(side), finger: Some(finger), distance, direction, end: None }
    }

    /// A movement of a whole hand.
    pub(super) fn aimed(style: Style, side: Side, (distance, direction): (f32, f32), end: Pose) -> Self {
        let (distance, direction) = (distance.into(), direction.into());
        Self { style, side: Some(side), finger: None, distance, direction, end: Some(end) }
    }

    /// Its style and features, as in `(punch :hand left :finger index)`.
    pub(super) fn to_list(self, session: &mut Session) -> Value {
        let features =
            [self.side.map(Side::name).into(), self.finger.map(Finger::name).into(), self.distance, self.direction];
        let given = [":HAND", ":FINGER", ":R", ":THETA"].into_iter().zip(features).filter(|(_, value)| value.is_true());
        let pairs: Vec<_> = given.flat_map(|(key, value)| [session.symbols.intern(key).into(), value]).collect();
        session.lisp.list([self.style.name().into()].into_iter().chain(pairs))
    }

    /// The hands that it moves.
    pub(super) fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        let (own, is_joint) = (self.side, matches!(self.style, Style::ReleaseAll | Style::AllHome));
        Side::BOTH.into_iter().filter(move |&side| own.map_or(is_joint, |own| own == side))
    }

    /// The same, with its end worked out from where the hand will be when it starts.
    pub(super) fn planned(mut self, session: &Session) -> Self {
        let Some(side) = self.side else { return self };
        let (mut pose, holds) = (hand(session, side).next_pose(), session.module::<Motor>().holds);
        match (self.style, self.finger, self.distance.float().zip(self.direction.float())) {
            (Style::Hand { device, .. }, _, Some((distance, direction))) => {
                (pose.at, pose.device) = (displaced(pose.at, distance, direction), device)
            }
            (Style::PeckRecoil, ..) | (_, _, None) if !holds => return self,
            (Style::PeckRecoil, Some(_), _) | (_, Some(_), None) => {}
            (_, Some(finger), Some((distance, direction))) if distance != 0.0 => {
                pose.fingers[finger as usize] = displaced(pose.fingers[finger as usize], distance, direction);
            }
            (_, Some(_), Some(_)) => {}
            (_, None, _) => return self,
        }
        if let Some(finger) = self.finger.filter(|_| self.style.family() != PLY) {
            pose.held[finger as usize] = matches!(self.style, Style::HoldPunch | Style::HoldPeck);
        }
        self.end = Some(pose);
        self
    }

    /// Whether it has every feature that its style needs.
    pub(super) fn is_complete(&self) -> bool {
        let aimed = self.distance.is_true() && self.direction.is_true();
        match self.style {
            Style::ReleaseAll | Style::AllHome | Style::Custom { .. } => true,
            Style::Hand { .. } | Style::Cursor { .. } => aimed && self.side.is_some(),
            style => (aimed || style.family() == PUNCH) && self.side.is_some() && self.finger.is_some(),
        }
    }

    /// How many features must be prepared. They form a hierarchy of style, hand, finger and then distance and
    /// direction, in which a change costs all that lies below it too.
    pub(super) fn features_after(&self, last: Option<&Self>) -> u8 {
        let family = self.style.family();
        let last = last.filter(|last| last.style.family() == family);
        let most = match family {
            RELEASE_ALL => return 1,
            ALL_HOME => return if last.is_some() { 4 } else { 2 },
            PUNCH => 2,
            PLY => 3,
            _ => 4,
        };
        let Some(last) = last else {
            let given = [self.side.is_some(), self.finger.is_some(), self.distance.is_true(), self.direction.is_true()];
            return 1 + given.map(u8::from).iter().sum::<u8>();
        };
        let gap = |a: Value, b: Value| Some((a.float()? - b.float()?).abs());
        let near = gap(self.distance, last.distance).is_some_and(|gap| gap < SAME_DISTANCE);
        let aligned =
            gap(self.direction, last.direction).is_some_and(|gap| !(PI / 4.0..=PI * 1.75).contains(&gap.into()));
        match family {
            _ if self.side != last.side => most,
            _ if self.finger != last.finger => most - 1,
            PUNCH => 0,
            _ => u8::from(!near) + u8::from(!aligned),
        }
    }

    /// Schedules what it does, and gives the time until it finishes, in seconds.
    pub(super) fn perform(&self, session: &mut Session, requested: Millis) -> f32 {
        let (side, finger) = (self.side.unwrap_or(Side::Right), self.finger.unwrap_or(Finger::Index));
        let (start, burst) = (session.float_parameter(INITIATION_TIME), session.float_parameter(BURST_TIME));
        let (pose, device) = (hand(session, side).pose, hand(session, side).device);
        let touch = |device, contact| Effect::Touch { device, side, finger: None, contact, requested };
        let strike = |style, place| touch(device, Contact::Strike(style, place));
        let (end, mean) = (self.end.unwrap_or(pose), self.travel_time(session));
        let (distance, direction) = (self.distance.float().unwrap_or(0.0), self.direction.float().unwrap_or(0.0));
        let arrival = start + self.varied(session, mean);
        let (at, settle) = (time::millis(arrival), Effect::Settle(side, end));
        match self.style {
            Style::Punch => {
                let closed = time::millis(start + session.float_parameter(CLOSURE_TIME));
                schedule(session, closed, 0, NOTIFY.event(), strike(PUNCH, pose.fingertip(finger)));
                return start + burst + burst;
            }
            Style::PeckRecoil => {
                let key = displaced(pose.fingertip(finger), distance, direction);
                schedule(session, at, 0, NOTIFY.event(), strike(PECK_RECOIL, key));
                return arrival + burst + self.varied(session, mean);
            }
            Style::Peck => {
                schedule(session, at, 0, SETTLE.event(), settle);
                schedule(session, at, 0, NOTIFY.event(), strike(PECK, end.fingertip(finger)));
            }
            Style::Finger => self.land(session, at, &FINGER_LANDS, Some(finger), settle),
            Style::Hand { device, .. } => {
                device.inspect(|&device| schedule(session, at, 1, GRIP.event(), Effect::Grip(side, device)));
                self.land(session, at, &HAND_LANDS, None, settle);
            }
            Style::Cursor { cursor, target, .. } => {
                let device = Some(cursor.device(session));
                for (at, point) in cursor.waypoints(session, distance, direction, at).into_iter().chain([(at, target)])
                {
                    schedule(session, at, 0, NOTIFY.event(), touch(device, Contact::Steer(point)));
                }
                schedule(session, at, 0, SETTLE.event(), settle);
            }
            // The extra that has the other styles carries them out.
            _ => {}
        }
        burst + arrival
    }

    /// The mean time to reach the target, in seconds.
    pub(super) fn travel_time(&self, session: &Session) -> f32 {
        let (parameter, default_width) = (|name| session.float_parameter(name), default_width(session));
        let (slope, width) = match self.style {
            style if style.family() == PECK => (parameter(PECK_COEFFICIENT), 1.0),
            Style::Finger => (parameter(PECK_COEFFICIENT), default_width),
            Style::Hand { width, .. } => (parameter(CURSOR_COEFFICIENT), width),
            Style::Cursor { width, cursor, .. } => {
                let order = f32::from(cursor.order()) + holding::drag(session, self.side);
                (parameter(CURSOR_COEFFICIENT) * libm::exp2(order.into()) as f32, width)
            }
            _ => return 0.0,
        };
        let width = [width, default_width].into_iter().find(|&width| width > 0.0).unwrap_or(1.0);
        let time = fitts(slope, self.distance.float().unwrap_or(0.0), width, parameter(MIN_AIMED_TIME));
        if matches!(self.style, Style::PeckRecoil) { time.max(parameter(BURST_TIME)) } else { time }
    }

    pub(super) fn varied(&self, session: &mut Session, mean: f32) -> f32 {
        let time = session.mind.vary_seconds(mean);
        if self.style.family() == PECK { time.max(session.float_parameter(BURST_TIME)) } else { time }
    }

    fn land(
        &self,
        session: &mut Session,
        at: Millis,
        kind: &'static EventKind,
        finger: Option<Finger>,
        effect: Effect,
    ) {
        let mut shown = session.new_spec();
        shown.set(HAND, self.side.map(Side::name)).set(FINGER, finger.map(Finger::name));
        shown.set(R, self.distance).set(THETA, self.direction);
        schedule(session, at, 0, kind.event().spec(shown), effect);
    }
}

/// The width of a target that has none of its own.
pub(super) fn default_width(session: &Session) -> f32 {
    session.float_parameter(device::TARGET_WIDTH)
}

fn landing(session: &Session, event: &Event, line: &mut String) {
    line.push_str(event.kind.name);
    for value in event.spec.tests.iter().filter_map(|test| test.value.filled()) {
        line.push(' ');
        line.push_str(&session.princ(value));
    }
}

pub(super) fn schedule(session: &mut Session, delay: Millis, priority: Priority, event: Event, effect: Effect) {
    let effects = &mut session.module_mut::<Motor>().effects;
    let number = effects.back().map_or(0, |(last, _)| last.wrapping_add(1));
    effects.push_back((number, effect));
    session.schedule(delay, priority, event.data(number));
}

pub(super) fn take_effect(session: &mut Session, event: &mut Event) -> Result {
    let effects = &mut session.module_mut::<Motor>().effects;
    let at = effects.iter().position(|&(number, _)| number == event.data);
    let Some((_, effect)) = at.and_then(|at| effects.remove(at)) else { return Ok(()) };
    if let Effect::Touch { side, finger: Some(finger), contact, .. } = effect {
        hand::hand_mut(session, side).down[finger as usize] = !matches!(contact, Contact::Release(_));
    }
    match effect {
        Effect::Settle(side, pose) => hand::set_pose(session, side, pose),
        Effect::Grip(side, device) => hand::set_device(session, side, Some(device))?,
        Effect::Touch { device: None, finger, requested, .. } => {
            session.schedule(0, 0, UNNOTICED.event().with(finger.is_none().then(|| time::seconds(requested))));
        }
        Effect::Touch { device: Some(device), side, contact, .. } => {
            let result = notices::touch(session, device, side, contact);
            session.or_warn(result)?;
        }
    }
    Ok(())
}
