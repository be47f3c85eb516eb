//! A 2D training world: bodies, walls, terrain, sight, sound and routes.
//!
//! A [`Map`] is immutable and shared; a [`World`] is a plain value that holds the bodies and the state of the
//! doors. Nothing here knows what a mind is. Lengths are metres, times are seconds and angles are radians,
//! anticlockwise from east, with y pointing north.
//!
//! ```
//! use std::sync::Arc;
//! use mindfield_world::{Motion, Pace, UnitKind, World, generate};
//!
//! let map = Arc::new(generate::floor(1, &Default::default())?);
//! let (start, far) = (map.mark("start").unwrap(), map.mark("far").unwrap());
//! let mut world = World::new(map, 1);
//! let scout = world.spawn(Arc::new(UnitKind::soldier()), 0, start, 0.0)?;
//! world.go_to(scout, far, Pace::Walk)?;
//! while world.body(scout).motion() == Motion::Moving {
//!     world.step(0.1);
//! }
//! assert_eq!(world.body(scout).position(), far);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod format;
pub mod generate;
mod geometry;
mod ids;
mod lattice;
mod layout;
mod map;
mod route;
#[cfg(test)]
mod tests;
mod world;

pub use error::{MapError, Refusal};
pub use format::ReadOptions;
pub use geometry::{Segment, Vec2, direction, heading_of, wrap_angle};
pub use ids::{BodyId, DoorId, OpeningId, RoomId};
pub use layout::{Bend, Hand, Opening, Room, RoomKind};
pub use map::{Blueprint, Door, FreeGrid, Grid, Heights, MAX_COORDINATE, Map, Terrain};
pub use route::{GridRouter, GridTask, Route};
pub use world::{
    Body, ByTerrain, Event, Facing, FireMode, Grenade, Heard, Lookout, Motion, Pace, Sighting, Sound, SoundKind,
    Stance, Target, UnitKind, Way, Weapon, World,
};

/// The radius of a person, in metres.
pub const PERSON_RADIUS: f32 = 0.25;
