//! Comparisons: every condition of a scenario on the same trial seeds.

mod comparison;
mod condition;
mod figures;
mod tables;
mod text;
mod trials;

pub use self::comparison::Comparison;
pub use self::condition::{ConditionResult, Difference};
pub use self::tables::{write_tracks, write_trials};
pub use self::text::comparison_text;
pub(crate) use self::trials::work;
pub use self::trials::{CompareSpec, Trials};
