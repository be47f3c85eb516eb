//! Minds in a world: the embodied modules, scenario files, prediction, trials and metrics.
//!
//! A [`Scenario`] is a file. It starts [`Simulation`]s, one for each trial, and [`Scenario::compare`] runs many. A
//! simulation can also be built from code, out of a [`Cast`]. To add a capability, implement [`Extension`].

mod belief;
pub mod embodied;
mod extension;
mod facts;
pub mod figure;
mod file;
mod ground;
pub mod intent;
mod library;
mod mean;
mod measure;
mod patrol;
mod plane;
pub mod recording;
mod reel;
mod seed;
mod setup;
mod simulation;
mod style;
pub mod surveying;
mod template;
mod trial;

pub use embodied::{Moderators, Senses, Timings};
pub use extension::Extension;
pub use facts::{Atom, Facts, symbol_of};
pub use file::{
    Condition, FORMAT_VERSION, Files, Item, MOST_TRIALS, Node, Scenario, bundled_with_dependencies, split_values,
};
pub use ground::{Ground, Path, Place};
pub use library::Library;
pub use mindfield_runtime::Seed;
pub use seed::{Stream, stream};
pub use simulation::{
    Agent, Cast, Hit, MOST_AGENTS, Noise, Observation, Observations, Recruit, Side, Simulation, Watch,
};
pub use template::Template;
pub use trial::*;

#[cfg(test)]
mod tests;
