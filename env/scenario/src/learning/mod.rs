//! Episodes for learning algorithms: percepts as a fixed row of numbers, orders as a fixed row of choices, and rewards
//! from metrics. `docs/world/learning.md` is the reference, and Python's `mindfield.learning` gives it the usual shapes.
//!
//! Invariant: an observation is made from the map and one agent's [`Perceived`](crate::Perceived), and from nothing else.

mod action;
mod episode;
mod learner;
mod network;
mod observation;
mod policy;
mod reward;
mod surroundings;
mod task;

pub use episode::{Episode, Status, start_all, step_all};
pub(crate) use policy::Policies;
pub use task::{Task, TaskSpec};
