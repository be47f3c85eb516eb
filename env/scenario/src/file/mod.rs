//! Scenario files: reading them, overriding their keys, and drawing one trial's values.

mod dependencies;
mod draw;
mod files;
mod node;
mod scenario;
mod typed;

pub use dependencies::bundled_with_dependencies;
pub(crate) use draw::{Draws, MOST_VALUES};
pub use files::Files;
pub use node::{FORMAT_VERSION, Item, Node};
pub use scenario::{Condition, MOST_TRIALS, Scenario, split_values};
