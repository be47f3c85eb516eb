//! Long work on many threads: the pool, the progress bar and the brake.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mindfield_grammar::Diagnostic;

use crate::output::Outcome;
use crate::watchdog::Watchdog;

/// How long a late run has to stop. It is generous, because what follows ends the other runs too.
const GRACE: Duration = Duration::from_secs(5);

/// Does `work` on that many threads, or else on one for each core.
pub fn on_threads<T: Send>(threads: Option<u16>, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|cause| {
        Diagnostic::error("run::threads", format!("cannot start threads: {cause}"))
            .with_help("ask for fewer with --threads")
    })?;
    pool.install(work)
}

/// A bar with the time left, on standard error if that is a terminal. It is cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// A bar for `total` of some `unit`, such as "runs".
    pub fn new(total: usize, unit: &str) -> Self {
        let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"));
        Self(ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    /// A bar that never shows.
    pub fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }

    /// Counts one more as done.
    pub fn advance(&self) {
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// A request to stop, which all its clones share.
#[derive(Clone, Debug, Default)]
pub struct Brake {
    pulled: Arc<AtomicBool>,
    may_exit: bool,
}

impl Brake {
    /// A brake that Ctrl-C pulls. A second Ctrl-C ends the process.
    pub fn on_ctrl_c() -> Self {
        let brake = Self::default();
        let pulled = brake.pulled.clone();
        // Without a handler Ctrl-C still stops the work, only more abruptly.
        let _ = ctrlc::set_handler(move || {
            if pulled.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        brake
    }

    /// Lets it end the process when a run is late and does not stop, as one that waits on a pipe does not.
    pub(crate) fn or_exit(self) -> Self {
        Self { may_exit: true, ..self }
    }

    /// Stands behind work that should look at the time limit itself, until it is dropped.
    pub(crate) fn backstop(&self, limit: Option<Duration>) -> Outcome<Option<Watchdog>> {
        limit.filter(|_| self.may_exit).map(|limit| Watchdog::after_asking(limit, GRACE, || ())).transpose()
    }

    /// Asks the work to stop.
    pub fn pull(&self) {
        self.pulled.store(true, Ordering::Relaxed);
    }

    /// An error once the brake has been pulled.
    pub fn check(&self) -> Outcome {
        match self.pulled.load(Ordering::Relaxed) {
            true => Err(Diagnostic::error("run::interrupted", "interrupted")),
            false => Ok(()),
        }
    }
}
