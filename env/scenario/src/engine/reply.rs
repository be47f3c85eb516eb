//! What a mind tells an engine to do with one body in one tick.

use mindfield_embodied::{DoorOrder, Orders};
use mindfield_world::{FireMode, Stance};
use serde::{Deserialize, Serialize};

use super::report::Id;

/// All that a body is to do in this tick. An engine that can only move, turn and fire needs `walk`, `heading` and `fire`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// Whose body.
    pub agent: String,
    /// Where to move; nothing means standing still.
    pub walk: Option<Walk>,
    /// The heading to turn towards.
    pub heading: f32,
    /// A round to fire now. The body already faces its target.
    pub fire: Option<Fire>,
    /// Where to throw a grenade now.
    pub throw: Option<[f32; 2]>,
    /// How to hold itself.
    pub stance: Stance,
    /// Doors to work, those on its way included.
    pub doors: Vec<DoorOrder>,
    /// The mind's own new orders, for an engine that finds routes, aims or passes messages itself.
    #[serde(default, skip_serializing_if = "Orders::is_empty")]
    pub orders: Orders,
    /// Whom the shot in `orders` is to follow, as the engine knows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Id>,
    /// What the mind has warned of in this tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A straight stretch that is clear of walls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walk {
    /// Its end.
    pub to: [f32; 2],
    /// Metres a second towards it, which do not carry the body past it in one tick.
    pub velocity: [f32; 2],
}

/// One round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fire {
    /// Where its target is believed to be.
    pub at: [f32; 2],
    /// Who that is, as the engine knows them, if they were in view.
    pub target: Option<Id>,
    /// How much care it was given.
    pub mode: FireMode,
}
