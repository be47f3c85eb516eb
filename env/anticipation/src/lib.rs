//! Algorithms that anticipate movement, over points and graphs.

pub mod geometry;
