//! What a mind tells its body to do at the end of one tick.
//!
//! An order holds until another replaces it, so in most ticks there is none. A world that cannot take one says so in the
//! next tick's [`Refusals`](crate::Refusals).

use mindfield_world::{Facing, FireMode, Pace, Stance, Vec2, serde_point};
use serde::{Deserialize, Serialize};

use crate::message::Message;

/// One agent's new orders, to be carried out in the order of these fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Orders {
    /// A new stance.
    pub stance: Option<Stance>,
    /// Doors to work.
    pub doors: Vec<DoorOrder>,
    /// What the legs do from now on.
    pub movement: Option<Movement>,
    /// Which way to look from now on.
    pub facing: Option<Facing>,
    /// One shot or throw.
    pub attack: Option<Attack>,
    /// A message that it has finished sending.
    pub message: Option<Message>,
}

impl Orders {
    /// Whether the body simply carries on.
    pub fn is_empty(&self) -> bool {
        let Self { stance, doors, movement, facing, attack, message } = self;
        stance.is_none()
            && doors.is_empty()
            && movement.is_none()
            && facing.is_none()
            && attack.is_none()
            && message.is_none()
    }
}

/// An order to open or close a door. A doorway without one is open already, and cannot be closed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DoorOrder {
    /// The middle of the doorway.
    #[serde(with = "serde_point")]
    pub at: Vec2,
    /// Whether to open it.
    pub open: bool,
}

/// An order to the legs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Movement {
    /// Halt.
    Stop,
    /// Go to a point by the shortest route, opening doors on the way.
    GoTo {
        /// The point.
        #[serde(with = "serde_point")]
        goal: Vec2,
        /// How fast.
        pace: Pace,
    },
}

/// An order to the weapon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Attack {
    /// Fire one round.
    Fire {
        /// Where the target is believed to be.
        #[serde(with = "serde_point")]
        at: Vec2,
        /// The agent to keep aiming at, if the target is one that is in view.
        agent: Option<usize>,
        /// How much care the shot gets.
        mode: FireMode,
    },
    /// Throw a grenade.
    Throw {
        /// Where it should land.
        #[serde(with = "serde_point")]
        at: Vec2,
    },
}
