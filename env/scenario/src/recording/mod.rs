//! A run as plain data, for the replay page and for anyone's own analysis.
//!
//! Places are in metres with y to the north, headings in radians anticlockwise from east, and times in seconds.
//! Agents are known by their index in [`Recording::agents`].

pub(crate) mod rules;

pub use mindfield_runtime::modules::replay::{MindLog, Order};
use serde::{Deserialize, Serialize};

use crate::figure::Layer;
use crate::outcome::Metrics;

/// The version of the recording format. Version 1 has the same keys, but does not mark where a curve has no value.
pub const VERSION: u32 = 2;

/// A point, as (x, y).
pub type Point = [f32; 2];

/// One engagement, from when recording began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The version of this format.
    pub version: u32,
    /// What was run.
    pub title: String,
    /// The map.
    pub map: MapView,
    /// The names of the sides.
    pub sides: Vec<String>,
    /// The agents.
    pub agents: Vec<AgentView>,
    /// The bodies over time: at every tick, or in a long or crowded run at every few.
    pub frames: Vec<Frame>,
    /// Shots, blasts, doors and signals, in order of time.
    pub events: Vec<RecordedEvent>,
    /// What modules drew.
    pub layers: Vec<Layer>,
    /// The scenario's metrics when the recording was taken.
    pub metrics: Metrics,
    /// The productions in the recorded minds' rule files: the file, the name and the text.
    #[serde(default)]
    pub productions: Vec<(String, String, String)>,
}

/// A map, for drawing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MapView {
    /// The lowest and the highest corner.
    pub bounds: [Point; 2],
    /// The corners of the ground, which may be turned.
    pub frame: Vec<Point>,
    /// Walls, by their ends.
    pub walls: Vec<[Point; 2]>,
    /// The outlines of solid blocks. One may lie within another as a hole, so fill them by the even-odd rule.
    pub solids: Vec<Vec<Point>>,
    /// Low cover, by its ends.
    pub cover: Vec<[Point; 2]>,
    /// Doors by their ends, each with whether it is open at the start.
    pub doors: Vec<([Point; 2], bool)>,
    /// Windows, by their ends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<[Point; 2]>,
    /// Patches of terrain, and of `water`: the kind and the outline.
    pub terrain: Vec<(String, Vec<Point>)>,
    /// Rooms: the name and a point inside.
    pub rooms: Vec<(String, Point)>,
    /// Named places, waypoints aside.
    pub places: Vec<(String, Point)>,
    /// Named routes. A closed one ends with its first point.
    pub routes: Vec<(String, Vec<Point>)>,
}

/// One agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentView {
    /// Its name.
    pub name: String,
    /// Its side, as an index.
    pub side: usize,
    /// Its unit kind.
    pub kind: String,
    /// Its body's radius.
    pub radius: f32,
    /// The full width of its view cone.
    pub field_of_view: f32,
    /// The length of its view cone.
    pub sight_range: f32,
    /// Whether it flies, and so sees over walls.
    pub flies: bool,
    /// The names of its rule files.
    pub rules: Vec<String>,
    /// What its mind did. In a crowd, only some agents' minds are recorded.
    pub mind: Option<MindLog>,
}

/// Every body at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The time.
    pub time: f64,
    /// For each agent: x, y, heading, health (0 once it has fallen), suppression, and stance (0 standing,
    /// 1 crouching, 2 prone).
    pub bodies: Vec<[f32; 6]>,
}

/// Something that happened at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedEvent {
    /// When.
    pub time: f64,
    /// Who did it.
    pub by: usize,
    /// What it was.
    #[serde(flatten)]
    pub action: Action,
}

/// What an agent did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Action {
    /// It fired.
    Shot {
        /// From the muzzle to where the round stopped.
        line: [Point; 2],
        /// Whether it took aim.
        aimed: bool,
    },
    /// Its shot or grenade hit someone.
    Hit {
        /// Who was hit.
        victim: usize,
        /// Whether they fell.
        fatal: bool,
    },
    /// It threw a grenade.
    Throw {
        /// From the hand to where the grenade landed.
        line: [Point; 2],
    },
    /// Its grenade went off.
    Blast {
        /// Where.
        at: Point,
        /// How far the blast reached.
        radius: f32,
    },
    /// It opened or closed a door.
    Door {
        /// The door's index in the map.
        door: usize,
        /// Whether the door is now open.
        open: bool,
    },
    /// It sent a message.
    Signal {
        /// `gesture`, `say` or `radio`.
        how: String,
        /// Whom it reached.
        to: Vec<usize>,
        /// The message's slots and values.
        text: String,
    },
}
