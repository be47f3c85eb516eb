//! What a world tells a mind in one tick.
//!
//! Agents are known by their index in the [`Roster`](crate::Roster). Lengths are metres, and angles radians
//! anticlockwise from east. A world need fill in only what the mind's [`ActiveSenses`](crate::ActiveSenses) ask for.

use std::sync::Arc;

use mindfield_world::{DoorId, Facing, Motion, Refusal, SoundKind, Stance, Vec2, serde_point};
use serde::{Deserialize, Serialize};

use crate::message::Message;

/// All that one agent perceives at the start of a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Percepts {
    /// Its own body.
    pub own: OwnBody,
    /// Which of its last orders were not taken.
    pub refusals: Refusals,
    /// The others whom it sees or is linked to, best in order of index.
    pub sightings: Vec<Sighting>,
    /// What it heard in the last tick.
    pub sounds: Vec<Sound>,
    /// The doors of its room that it can see, and whether each is open.
    pub doors: Vec<(DoorId, bool)>,
    /// The closed doors, in order. They serve only to work out what ground is in view, and no buffer reports them.
    pub screening_doors: Vec<DoorId>,
    /// The messages that have reached it, oldest first.
    pub messages: Vec<Arc<Message>>,
}

/// An agent's own body, as it feels it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnBody {
    /// Where it is.
    #[serde(with = "serde_point")]
    pub position: Vec2,
    /// Which way it faces.
    pub heading: f32,
    /// How it moves, in metres a second.
    #[serde(with = "serde_point")]
    pub velocity: Vec2,
    /// How it holds itself.
    pub stance: Stance,
    /// Its suppression, injury and fatigue, each from 0 to 1.
    pub strain: [f32; 3],
    /// Rounds left.
    pub ammunition: u32,
    /// Grenades left.
    pub grenades: u32,
    /// The factor on every speed of its kind.
    pub speed_factor: f32,
    /// How its last order to move stands.
    pub motion: Motion,
    /// Which way it was last told to look.
    pub facing: Facing,
    /// Whether a shot or a throw is under way, or the weapon is recovering from one.
    pub weapon_busy: bool,
}

impl Default for OwnBody {
    fn default() -> Self {
        Self {
            position: Vec2::ZERO,
            heading: 0.0,
            velocity: Vec2::ZERO,
            stance: Stance::Standing,
            strain: [0.0; 3],
            ammunition: 0,
            grenades: 0,
            speed_factor: 1.0,
            motion: Motion::Idle,
            facing: Facing::Travel,
            weapon_busy: false,
        }
    }
}

/// Why each part of an agent's last [`Orders`](crate::Orders) was not taken, if it was not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Refusals {
    /// Its last order to work a door.
    pub door: Option<Refusal>,
    /// Its movement.
    pub movement: Option<Refusal>,
    /// Its attack.
    pub attack: Option<Refusal>,
}

/// Another agent, as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sighting {
    /// Who it is. The mind learns its side only by attending to it.
    pub agent: usize,
    /// Where it is.
    #[serde(with = "serde_point")]
    pub position: Vec2,
    /// How it moves.
    #[serde(with = "serde_point")]
    pub velocity: Vec2,
    /// Which way it faces.
    pub heading: f32,
    /// How it holds itself.
    pub stance: Stance,
    /// Whether it has not fallen.
    pub up: bool,
    /// Whether it is seen, and not only known of over a link.
    pub in_view: bool,
}

/// A sound, as the listener places it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sound {
    /// What made it.
    pub kind: SoundKind,
    /// A number that is the same for sounds of one maker, so that a run of steps is one sound. No buffer reports it.
    pub source: usize,
    /// Whether the listener's own side made it.
    pub friend: bool,
    /// Where it came from.
    #[serde(with = "serde_point")]
    pub position: Vec2,
    /// How far away that is.
    pub range: f32,
    /// From 1 at the source down to 0 at the limit of hearing.
    pub loudness: f32,
    /// Whether it came through a wall or a closed door.
    pub muffled: bool,
}
