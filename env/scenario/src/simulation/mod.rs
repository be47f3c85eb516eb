//! Minds in a world, as one plain value that is stepped tick by tick.
//!
//! In each tick the world hands every agent its percepts; the minds run to the tick's end, side by side and touching
//! nothing shared; and the world takes their orders in the order of the agents. So a clone has the same future as
//! its original, on any number of threads.
//!
//! Invariant: nothing here knows a measure, a scenario's sections or any one capability. Those come in as trait objects.

mod access;
mod agent;
mod cast;
mod control;
mod controller;
mod extension;
mod graft;
mod moves;
mod observation;
mod orders;
mod percepts;
mod record;
mod recorder;
mod remote;
mod report;
mod state;
mod tick;

pub(crate) use agent::Given;
pub use agent::{Agent, Recruit};
pub use cast::{Cast, MAX_AGENTS};
pub use controller::{Perceived, Relation};
pub use extension::Extension;
pub(crate) use graft::Member;
pub use moves::{Moves, Turn};
pub use observation::{Observation, Observations, Watch};
pub(crate) use remote::Playback;
pub use state::{Hit, Side, Simulation};
pub(crate) use state::{Plugin, Script, Series};
