//! How the conditions of a scenario compare over many trials.

mod comparison;
mod estimate;
mod plots;

pub use comparison::{Comparison, ConditionResult, Difference, Plan};
pub use estimate::Estimate;

use crate::outcome::Outcome;
use crate::scale::Scale;
