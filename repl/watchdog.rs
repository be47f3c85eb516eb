//! A limit on real time for work that has no one place to be stopped at.
//!
//! A scenario runs in thousands of sessions, in map building and in modules' own searches. Watching from outside
//! bounds them all, and keeps the wall clock out of the simulation.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::output::{self, Outcome};
use crate::terminal::timed_out;

/// Ends the process with an error unless it is dropped in time. Drop it before writing files, so that none is cut off.
#[must_use]
pub struct Watchdog(Option<(Sender<()>, JoinHandle<()>)>);

impl Watchdog {
    /// Starts the clock. Without a limit it does nothing.
    pub fn start(limit: Option<Duration>) -> Outcome<Self> {
        let Some(limit) = limit else { return Ok(Self(None)) };
        let (done, waiting) = mpsc::channel();
        let watch = move || {
            if waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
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
