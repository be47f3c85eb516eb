//! Scenario files: reading them, overriding their keys, and drawing one trial's values. Nothing here knows a simulation.

mod condition;
mod dependencies;
mod draw;
mod facts;
mod files;
mod node;
mod typed;

pub use condition::{Condition, MAX_TRIALS, split_values};
pub(crate) use condition::{check_room, with_bases};
pub use dependencies::bundled_with_dependencies;
pub(crate) use dependencies::dependencies;
pub(crate) use draw::{Draws, MAX_VALUES};
pub(crate) use files::BUNDLED;
pub use files::Files;
pub use node::{FORMAT_VERSION, Item, Node};
