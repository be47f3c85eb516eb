//! Stopping work early: when it is no longer wanted, or has taken too long.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::Result;

/// Starts to watch work that has this long, and gives a value that stops the watch when it is dropped.
type Watchdog = fn(Duration) -> Result<Box<dyn Send>>;

/// A request to stop, which all its clones share.
#[derive(Clone, Debug, Default)]
pub struct Cancellation {
    is_requested: Arc<AtomicBool>,
    watchdog: Option<Watchdog>,
}

impl Cancellation {
    /// Has the caller watch each run that has a time limit, since one that waits on a pipe never looks at the time.
    #[must_use]
    pub fn with_watchdog(self, watchdog: Watchdog) -> Self {
        Self { watchdog: Some(watchdog), ..self }
    }

    /// Has the watchdog watch some work, until the value is dropped.
    pub fn watch(&self, limit: Option<Duration>) -> Result<Option<Box<dyn Send>>> {
        self.watchdog.zip(limit).map(|(watchdog, limit)| watchdog(limit)).transpose()
    }

    /// Asks the work to stop, and says whether that had been asked before.
    pub fn request(&self) -> bool {
        self.is_requested.swap(true, Ordering::Relaxed)
    }

    /// Takes the request back, once the work has stopped, so that more can be done.
    pub fn withdraw(&self) {
        self.is_requested.store(false, Ordering::Relaxed);
    }

    /// An error once the work has been asked to stop.
    pub fn check(&self) -> Result {
        match self.is_requested.load(Ordering::Relaxed) {
            true => Err(Diagnostic::error("run::interrupted", "interrupted")),
            false => Ok(()),
        }
    }
}

/// How the message of a run that took too long ends.
pub(crate) const TIMED_OUT: &str = "as `--timeout` asks";

/// The fault of work that has taken too long.
pub fn timed_out(limit: Duration) -> Diagnostic {
    Diagnostic::error("run::timeout", format!("stopped after {} s, {TIMED_OUT}", limit.as_secs_f64()))
        .with_help("allow more time, or look for a loop that does not end")
}

/// Reads the value of `--timeout`.
pub fn parse_timeout(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or_else(|| "give a number of seconds above 0".into())
}
