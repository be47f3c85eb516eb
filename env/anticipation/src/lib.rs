//! Algorithms that anticipate movement, over points and graphs.

pub mod geometry;
pub mod style;
pub mod survey;
pub mod table;
