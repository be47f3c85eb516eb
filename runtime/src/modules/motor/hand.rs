//! Where the hands and fingers are, on a grid of keys whose y grows downwards.

use super::{HAND, INDEX, LEFT, MIDDLE, Motor, PINKIE, RIGHT, RING, THUMB};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::device::{self, Device};
use crate::modules::effector::Lanes;

/// A place on the grid of keys, or a step across it.
pub(super) type Place = [f32; 2];

/// Which hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn lane(self) -> Lanes {
        1 << self as u8
    }

    pub fn parse(session: &Session, name: Value) -> Result<Self> {
        match name.symbol() {
            Some(LEFT) => Ok(Self::Left),
            Some(RIGHT) => Ok(Self::Right),
            _ => Err(session.expected("a hand, `left` or `right`", name)),
        }
    }

    pub fn name(self) -> Symbol {
        [LEFT, RIGHT][self as usize]
    }
}

/// Which finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finger {
    Index,
    Middle,
    Ring,
    Pinkie,
    Thumb,
}

impl Finger {
    pub const ALL: [Self; 5] = [Self::Index, Self::Middle, Self::Ring, Self::Pinkie, Self::Thumb];

    pub fn parse(session: &Session, name: Value) -> Result<Self> {
        let finger = Self::ALL.into_iter().find(|finger| name.is(finger.name()));
        finger.ok_or_else(|| session.expected("a finger: `index`, `middle`, `ring`, `pinkie` or `thumb`", name))
    }

    pub fn name(self) -> Symbol {
        [INDEX, MIDDLE, RING, PINKIE, THUMB][self as usize]
    }
}

/// How a hand lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub at: Place,
    /// Each finger's step from `at`, indexed by [`Finger`].
    pub fingers: [Place; 5],
    /// Where the hand last sent a cursor.
    pub aim: Option<[Value; 3]>,
    /// The device that the hand was moved to.
    pub device: Option<Device>,
    /// Which fingers the movements so far leave down.
    pub held: [bool; 5],
}

impl Pose {
    /// The right hand on the keypad.
    pub const KEYPAD: Self = Self {
        at: [19.0, 4.0],
        fingers: [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 1.0], [0.0, 2.0]],
        aim: None,
        device: None,
        held: [false; 5],
    };

    /// A hand with its index finger at a place, and the others beside it.
    pub fn resting(side: Side, at: Place) -> Self {
        let out = if side == Side::Left { -1.0 } else { 1.0 };
        let fingers = [[0.0, 0.0], [out, 0.0], [2.0 * out, 0.0], [3.0 * out, 0.0], [-out, 2.0]];
        Self { at, fingers, aim: None, device: None, held: [false; 5] }
    }

    /// A hand on the home row.
    pub fn home(side: Side) -> Self {
        Self::resting(side, [if side == Side::Left { 4.0 } else { 7.0 }, 4.0])
    }

    pub fn fingertip(&self, finger: Finger) -> Place {
        let step = self.fingers[finger as usize];
        [self.at[0] + step[0], self.at[1] + step[1]]
    }

    pub fn lies_as(&self, other: &Self) -> bool {
        self.at == other.at && self.fingers == other.fingers
    }

    /// Reads a list such as `((hand 4 4) (index 0 0) (thumb 1 2))`. What it leaves out is as in `self`.
    pub fn changed_to(self, session: &Session, list: Value) -> Result<Self> {
        let (first, fingers) = session.lisp.uncons(list).unwrap_or_default();
        match session.lisp.items(first).collect::<Vec<_>>()[..] {
            [name, x, y] if name.is(HAND) => {
                Self { at: parse_place(session, x, y)?, ..self }.with_offsets(session, fingers)
            }
            _ => Err(session.expected("a hand's place, such as `((hand 4 4) (index 0 0))`", list)),
        }
    }

    /// It as such a list.
    pub fn to_list(self, session: &mut Session) -> Value {
        let fingers = Finger::ALL.map(|finger| (finger.name(), self.fingers[finger as usize]));
        let entry = |(name, place): (Symbol, Place)| {
            let place = place_list(session, place);
            session.lisp.cons(name.into(), place)
        };
        let entries: Vec<_> = [(HAND, self.at)].into_iter().chain(fingers).map(entry).collect();
        session.lisp.list(entries)
    }

    /// The same, with the fingers that a list such as `((index 0 0) (thumb 1 2))` names placed as it says.
    pub fn with_offsets(mut self, session: &Session, offsets: Value) -> Result<Self> {
        let malformed = || session.expected("a list of fingers and their offsets, such as `((index 0 0))`", offsets);
        if !matches!(offsets, Value::Nil | Value::Cons(_)) {
            return Err(malformed());
        }
        for entry in session.lisp.items(offsets) {
            let [finger, x, y] = session.lisp.items(entry).collect::<Vec<_>>()[..] else { return Err(malformed()) };
            self.fingers[Finger::parse(session, finger)? as usize] = parse_place(session, x, y)?;
        }
        Ok(self)
    }
}

/// One hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hand {
    pub pose: Pose,
    pub device: Option<Device>,
    /// How it will lie after the latest movement that it is committed to.
    pub planned: Option<Pose>,
    /// Which fingers hold something down, indexed by [`Finger`].
    pub down: [bool; 5],
    /// Which fingers the movement that is being executed uses.
    pub busy: [bool; 5],
    /// The style of its latest movement.
    pub last_style: Option<Symbol>,
}

impl Hand {
    pub fn at_home(side: Side) -> Self {
        Self {
            pose: Pose::home(side),
            device: None,
            planned: None,
            down: [false; 5],
            busy: [false; 5],
            last_style: None,
        }
    }

    /// The pose that a new movement starts from.
    pub fn next_pose(&self) -> Pose {
        self.planned.unwrap_or(self.pose)
    }

    /// The device that a new movement acts on.
    pub fn next_device(&self) -> Option<Device> {
        self.planned.and_then(|pose| pose.device).or(self.device)
    }
}

pub(super) fn hand(session: &Session, side: Side) -> &Hand {
    &session.module::<Motor>().hands[side as usize]
}

pub(super) fn hand_mut(session: &mut Session, side: Side) -> &mut Hand {
    &mut session.module_mut::<Motor>().hands[side as usize]
}

pub(super) fn set_pose(session: &mut Session, side: Side, pose: Pose) {
    hand_mut(session, side).pose = pose;
}

/// Takes a hand off its device and puts it on another, telling both.
pub(super) fn set_device(session: &mut Session, side: Side, new: Option<Device>) -> Result {
    if let Some(old) = hand(session, side).device {
        device::hand_moved(session, old, side.name(), false)?;
    }
    hand_mut(session, side).device = new;
    new.map_or(Ok(()), |new| device::hand_moved(session, new, side.name(), true))
}

pub(super) fn parse_place(session: &Session, x: Value, y: Value) -> Result<Place> {
    Ok([session.number_argument(x)?, session.number_argument(y)?])
}

/// A place as a list, with whole numbers as integers.
pub(super) fn place_list(session: &mut Session, place: Place) -> Value {
    session.lisp.list(place.map(|part| if part.fract() == 0.0 { Value::Int(part as i64) } else { part.into() }))
}

/// The distance and the direction in radians from one place to another.
pub(super) fn polar(from: Place, to: Place) -> (f32, f32) {
    let (across, down) = (f64::from(to[0] - from[0]), f64::from(to[1] - from[1]));
    ((across * across + down * down).sqrt() as f32, libm::atan2(down, across) as f32)
}

/// The whole-numbered place nearest to the end of a move.
pub(super) fn displaced(from: Place, distance: f32, direction: f32) -> Place {
    let (sine, cosine) = libm::sincos(direction.into());
    [from[0] + distance * cosine as f32, from[1] + distance * sine as f32].map(f32::round_ties_even)
}
