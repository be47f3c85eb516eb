//! Measures: the vocabulary of a scenario's metrics, end conditions and triggers.
//!
//! A measure is a number taken from the true state, or no value at all. As a condition, it holds when it has a
//! value other than zero.

mod describe;
mod evaluate;
mod read;
mod rooms;
mod scale;
mod spatial;

pub use describe::Definition;
pub(crate) use evaluate::{Id, Measures, Reading};
pub(crate) use read::{Reader, fits};
