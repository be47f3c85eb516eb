//! Scenario files: reading them, overriding their keys, and drawing one trial's values.

mod draw;
mod files;
mod node;
mod scenario;
mod typed;

pub(crate) use draw::{Draws, MOST_VALUES};
pub use files::{Files, bundled_with_dependencies};
pub use node::{Item, Node};
pub use scenario::{Condition, FORMAT_VERSION, MOST_TRIALS, Scenario, split_values};
