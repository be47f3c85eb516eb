//! Many runs of a model or a scenario: sweeps, comparisons and fits, with their tables and statistics.
//!
//! A [`RunSpec`] says what to run, and a [`Runner`] does any one run of it. [`Sweep`] and [`Trials`] are numbered runs
//! over a runner, which can be done here or as a [`Batch`] on other machines, and a [`fit::Search`] minimises an
//! objective over one. Nothing here prints, ends the process or knows of HTML.

mod assignment;
mod batch;
mod cancellation;
pub mod cell;
mod compare;
mod estimate;
pub mod fit;
pub mod format;
mod job;
pub mod layout;
pub mod model;
pub mod output;
mod runner;
pub mod sweep;
pub mod tidy;

pub use mindfield_scenario::Scale;

pub use self::batch::{Batch, Progress, on_threads};
pub use self::cancellation::{Cancellation, parse_timeout, timed_out};
pub use self::cell::{Cell, Results};
pub use self::compare::{
    Ablation, CompareSpec, Comparison, ConditionResult, Difference, Effect, Pairings, Removal, Trials, comparison_text,
    write_tracks, write_trials,
};
pub use self::estimate::Estimate;
pub use self::job::work;
pub use self::runner::{CONDITION, Point, RunSpec, Runner, Task};
pub use self::sweep::{Sweep, SweepSpec};

/// A result, or a fault in the user's input.
pub type Result<T = ()> = std::result::Result<T, mindfield_grammar::Diagnostic>;

/// The most runs in one sweep, over all its shards, or in one comparison.
const MAX_RUNS: usize = 10_000_000;

/// Locks data that stays sound even if a thread has panicked while holding it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
