//! Moving through a run, in either direction.
//!
//! A `timeline` keeps a `journal` of what was typed and a bounded set of earlier clones. Going back (`rewind`) restores a
//! clone and replays quietly, with the `files` as they were. Going forward (`advance`) asks the `stop_conditions` ahead of
//! every event. A Lisp form that runs the model is paused inside the session meanwhile.

mod advance;
mod breakpoints;
mod files;
mod journal;
mod moment;
mod orders;
mod rewind;
mod stop_conditions;
mod timeline;
mod typed;

pub(super) use breakpoints::{Point, PointChecker, Trigger};
pub(super) use files::{FileHistory, Period};
pub(super) use journal::{Action, Entry};
pub(super) use moment::Target;
pub(super) use orders::give_order;
pub(super) use stop_conditions::{Destination, Halt, Show, StopConditions};
pub use timeline::MAX_CHECKPOINTS;
pub(super) use timeline::Timeline;
pub(super) use typed::{evaluate, printed_values, takes_over};
