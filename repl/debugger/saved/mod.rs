//! Saved runs. A run is saved as its sources, its seed and what was typed, and is opened by running it again.
//!
//! Invariant: a saved run holds no path of its author's, and one that has been opened never touches the disk.

mod format;
mod names;
mod open;
mod pack;
mod version_1;

pub(super) use format::{is_json, is_saved_run};
pub(super) use open::open;
pub(super) use pack::pack;
