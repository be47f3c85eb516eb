//! Minds in a world: the embodied modules, scenario files, prediction, trials and metrics.
//!
//! A [`Scenario`] is a file. It starts [`Simulation`]s, one for each trial. A simulation
//! can also be built from code, out of a [`Cast`]. To add a capability, implement [`Extension`].
//!
//! The modules are listed from the bottom up, and each uses only those before it.

// Plain data.
pub mod figure;
mod mean;
mod outcome;
mod places;
mod plane;
pub mod recording;
mod scale;

// Files, and the minds that are loaded from them.
mod file;
mod minds;

// The tick.
mod simulation;

// What a scenario file adds to it.
mod measure;
mod script;
mod without;

mod setup;

mod frames;
mod scenario;

// One folder for each capability.
mod belief;
pub mod intent;
mod patrol;
mod style;
pub mod surveying;

// Minds in other worlds, and learners in ours.
pub mod engine;
pub mod learning;

mod capabilities;

#[cfg(test)]
mod tests;

pub use capabilities::session;
pub use file::{Condition, FORMAT_VERSION, Files, Item, MAX_TRIALS, Node, bundled_with_dependencies, split_values};
pub use measure::Definition;
pub use mindfield_embodied::{Atom, Facts, Ground, Moderators, Path, Place, Senses, Timings, symbol_of};
pub use mindfield_embodied::{
    Attack, Channel, DoorOrder, Message, Movement, Orders, OwnBody, Percepts, Sighting, Sound,
};
pub use mindfield_runtime::Seed;
pub use minds::{Behaviour, Library, Template};
pub use outcome::{Loss, Metrics, Outcome, Track};
pub use scale::Scale;
pub use scenario::Scenario;
pub use simulation::{
    Agent, Cast, Extension, Hit, Observation, Observations, Perceived, Recruit, Relation, Side, Simulation, Watch,
};
pub use simulation::{Moves, Turn};
pub use without::RuleNames;
