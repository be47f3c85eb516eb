//! Algorithms that anticipate movement, over points and graphs.

pub mod belief;
pub mod geometry;
pub mod intent;
mod invalid;
pub mod patrol;
pub mod style;
pub mod survey;

pub use invalid::Invalid;
