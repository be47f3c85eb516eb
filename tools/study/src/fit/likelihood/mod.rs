//! The likelihood of people's responses, trial by trial, and the fits and recoveries that rest on it.
//!
//! `paths` follows one trial down every branch, `filter` carries on from those that did what the person did, and
//! `effort` repeats that until the error is small. `search` and `profile` find a peak and its width, for `person`,
//! and an `outline` spares them most runs.
//! A [`TrialStudy`] does so for each model and each group of rows.

mod curves;
mod effort;
mod filter;
mod journal;
mod keys;
mod outline;
mod paths;
mod person;
mod probe;
mod profile;
mod recovery;
mod results;
mod search;
mod simulate;
mod spec;
mod study;
mod task;
mod text;
mod timing;
mod trials;

pub use self::curves::Curve;
pub use self::recovery::{KeyRecovery, Recovery};
pub use self::results::{Findings, GroupFit, Interval, ModelFit};
pub use self::spec::{RecoveryOptions, SearchOptions, TrialOptions, TrialSpec};
pub use self::study::TrialStudy;
pub use self::task::Foreign;
pub use self::text::Section;

use rayon::prelude::*;

use crate::Result;

/// Does `work` for each number below `count`, on the current rayon pool.
fn for_each<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    (0..count).into_par_iter().map(&work).collect()
}
