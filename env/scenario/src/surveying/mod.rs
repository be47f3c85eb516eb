//! Surveying a map with a noisy probe, by itself or in a scenario's `[survey]` section.

mod map_survey;
mod picture;
mod section;

pub use map_survey::MapSurvey;
pub(crate) use section::Surveyed;
