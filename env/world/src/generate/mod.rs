//! Seeded generators of floor plans, mazes and towns. The same seed and plan give the same map anywhere.
//!
//! They draw only walls, doors, windows and marks. Rooms and openings are then found as on any other map.

mod floor;
mod maze;
mod plot;
mod town;

pub use floor::{FloorPlan, floor};
pub use maze::{MazePlan, maze};
pub use town::{TownPlan, town};
