//! The terminal's side of long work: the progress bar, and what cancels the work.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mindfield_study::Cancellation;
pub use mindfield_study::on_threads;

use crate::watchdog::Watchdog;

/// How long a late run has to stop. It is generous, because what follows ends the other runs too.
const GRACE: Duration = Duration::from_secs(5);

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
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

impl mindfield_study::Progress for Progress {
    fn advance(&self) {
        self.0.inc(1);
    }
}

/// A cancellation that ends the process when a run is late and does not stop, as one that waits on a pipe does not.
pub(crate) fn watched() -> Cancellation {
    Cancellation::default().with_watchdog(|limit| Ok(Box::new(Watchdog::after_asking(limit, GRACE, || ())?)))
}

/// The same, which Ctrl-C requests. A second Ctrl-C ends the process.
pub(crate) fn on_ctrl_c() -> Cancellation {
    let cancellation = watched();
    let shared = cancellation.clone();
    // Without a handler Ctrl-C still stops the work, only more abruptly.
    let _ = ctrlc::set_handler(move || {
        if shared.request() {
            std::process::exit(130);
        }
    });
    cancellation
}
