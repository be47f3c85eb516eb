//! Replies and messages as the text that a person reads.

mod mind;
mod renderer;
mod run;
mod world;

pub use renderer::{Renderer, Text};
