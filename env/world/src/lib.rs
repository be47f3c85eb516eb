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
mod kind;
mod lattice;
mod map;
mod segments;
mod stance;
#[cfg(test)]
mod tests;
mod viewpoint;
mod world;

pub use error::{MapError, Refusal};
pub use format::ReadOptions;
pub use geometry::{PERSON_RADIUS, Segment, Vec2, direction, heading_of, serde_point, wrap_angle};
pub use ids::{BodyId, DoorId, OpeningId, RoomId};
pub use kind::{ByTerrain, UnitKind, Weapon};
pub use map::{
    Bend, Blueprint, DOORSTEP, Door, FreeGrid, Grid, GridRouter, GridTask, Hand, Heights, MAX_COORDINATE, Map, Opening,
    Room, RoomKind, RoomLabel, Route, Search, Terrain,
};
pub use stance::Stance;
pub use viewpoint::Viewpoint;
pub use world::{
    Body, Event, Facing, FireMode, Grenade, Heard, Motion, Pace, PlannedRoute, SightCache, Sound, SoundKind, Target,
    World,
};
