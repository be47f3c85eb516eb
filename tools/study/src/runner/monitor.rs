//! The host of one run: it prints nothing, gathers warnings, and stops the run when it is late or no longer wanted.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Host;

use crate::{Cancellation, Result, lock, timed_out};

pub(super) const MAX_WARNINGS: usize = 20;

/// The first few different warnings of all runs.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<IndexSet<String>>);

impl Warnings {
    pub fn add(&self, warning: String) {
        let mut known = lock(&self.0);
        if known.len() < MAX_WARNINGS {
            known.insert(warning);
        }
    }

    pub fn all(&self) -> IndexSet<String> {
        lock(&self.0).clone()
    }
}

pub(crate) struct Monitor {
    start: Instant,
    limit: Option<Duration>,
    cancellation: Cancellation,
    warnings: Arc<Warnings>,
}

impl Monitor {
    pub fn start(limit: Option<Duration>, cancellation: Cancellation, warnings: Arc<Warnings>) -> Self {
        Self { start: Instant::now(), limit, cancellation, warnings }
    }

    /// An error once the run should stop.
    pub fn check(&self) -> Result {
        self.cancellation.check()?;
        self.limit.filter(|&limit| self.start.elapsed() > limit).map_or(Ok(()), |limit| Err(timed_out(limit)))
    }
}

impl Host for Monitor {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        self.warnings.add(warning.one_line());
    }

    fn interruption(&self) -> Option<Diagnostic> {
        self.check().err()
    }
}
