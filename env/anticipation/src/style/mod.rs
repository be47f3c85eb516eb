//! Learning ways of moving from tracks, telling them apart, and imitating one on the way to a goal.
//!
//! After Fryer, *Virtual Battlespace Behavior Generation Through Class Imitation*. [`Method::Published`] is
//! his classifier and agent; [`Method::Best`] takes up his future work.
//!
//! [`read_tracks`] gives [`Track`]s, [`Styles::learn`] makes a classifier of them, [`assess`] cross-validates
//! it, and an [`Imitator`] moves in one of its styles. [`Forest`] is an independent judge.

mod by_speed;
mod evaluation;
mod features;
mod forest;
mod imitation;
mod model;
mod phrases;
mod published;
mod store;
#[cfg(test)]
mod tests;
mod track_table;
mod tracks;

pub use by_speed::BySpeed;
pub use evaluation::{Assessment, Confusion, Separability, WindowAccuracy, assess};
pub use features::{Features, Method};
pub use forest::Forest;
pub use imitation::Imitator;
pub use model::{Style, Styles, Verdict, WINDOWS};
pub use track_table::{TrackTable, read_track_table, read_tracks};
pub use tracks::{Sample, Track};
