//! A limit on real time for work that has no one place to be stopped at.
//!
//! A scenario runs in thousands of sessions, in map building and in modules' own searches. Watching from outside
//! bounds them all, and keeps the wall clock out of the simulation.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use mindfield_grammar::Diagnostic;
use mindfield_study::{Cancellation, Result, timed_out};

use super::output;

/// How long work that looks at the time itself has to notice that it is up.
pub const GRACE: Duration = Duration::from_secs(1);
/// How long one of many runs has to stop when it is late. It is generous, because what follows ends the others too.
const GRACE_OF_A_RUN: Duration = Duration::from_secs(5);

/// Ends the process with an error unless it is dropped in time.
#[must_use]
pub struct Watchdog(Option<(Sender<()>, JoinHandle<()>)>);

impl Watchdog {
    /// Starts the clock. Without a limit it does nothing.
    pub fn start(limit: Option<Duration>) -> Result<Self> {
        limit.map_or(Ok(Self(None)), |limit| Self::after_asking(limit, Duration::ZERO, || ()))
    }

    /// For work that can stop by itself: at the limit it calls `ask`, and then allows it `grace` to do so.
    pub fn after_asking(limit: Duration, grace: Duration, ask: impl FnOnce() + Send + 'static) -> Result<Self> {
        let (done, waiting) = mpsc::channel();
        let watch = move || {
            let outlasts = |time| waiting.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if !outlasts(limit) {
                return;
            }
            ask();
            if outlasts(grace) {
                if std::io::stderr().is_terminal() {
                    // A progress bar may be on this line.
                    output::note("");
                }
                output::report(&timed_out(limit));
                std::process::exit(1);
            }
        };
        let thread = std::thread::Builder::new().spawn(watch).map_err(|cause| {
            Diagnostic::error("run::threads", format!("cannot start a thread to watch the time: {cause}"))
                .with_help("leave out --timeout")
        })?;
        Ok(Self(Some((done, thread))))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((done, thread)) = self.0.take() {
            drop(done);
            // If time has just run out, this waits for the process to end.
            let _ = thread.join();
        }
    }
}

/// A cancellation that ends the process when a run is late and does not stop, as one that waits on a pipe does not.
pub fn watched() -> Cancellation {
    Cancellation::default().with_watchdog(|limit| Ok(Box::new(Watchdog::after_asking(limit, GRACE_OF_A_RUN, || ())?)))
}

/// The same, which Ctrl-C requests. A second Ctrl-C ends the process.
pub fn on_ctrl_c() -> Cancellation {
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
