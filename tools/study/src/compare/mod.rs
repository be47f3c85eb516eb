//! Comparisons: every condition of a scenario on the same trial seeds.

mod tables;
mod trials;

pub use self::tables::{write_tracks, write_trials};
pub(crate) use self::trials::work;
pub use self::trials::{CompareSpec, Trials};
