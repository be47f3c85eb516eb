//! Comparisons: every condition of a scenario on the same trial seeds.

mod ablation;
mod comparison;
mod condition;
mod figures;
mod pairings;
mod plan;
mod tables;
mod text;
mod trials;

pub use self::ablation::{Ablation, Effect};
pub use self::comparison::Comparison;
pub use self::condition::{ConditionResult, Difference};
pub use self::pairings::Pairings;
pub use self::plan::{CompareSpec, Removal};
pub use self::tables::{write_tracks, write_trials};
pub use self::text::comparison_text;
pub use self::trials::Trials;
pub(crate) use self::trials::work;
