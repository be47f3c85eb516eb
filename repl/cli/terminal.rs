//! A session's link to the terminal: its output, its warnings and its time limit.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Host;
use mindfield_study::Result;
use mindfield_study::timed_out;

use super::output;

/// How many different warnings are shown before the rest are left out.
const MAX_WARNINGS: usize = 200;

/// Prints a session's output, and each of its warnings once.
pub struct Terminal {
    /// Whether a warning is an error.
    strict: bool,
    /// Says whether it waits when the session asks it to.
    real_time: Box<dyn Fn() -> bool + Send + Sync>,
    deadline: Option<(Instant, Duration)>,
    warned: Mutex<HashSet<(String, Option<u32>)>>,
    fault: OnceLock<Diagnostic>,
    on_discard: Box<dyn Fn(usize) -> Result + Send + Sync>,
}

impl Terminal {
    /// A terminal whose time starts now. `on_discard` is told of the bytes that a closed pipe discards, and an error from
    /// it stops the work.
    pub fn new(
        strict: bool,
        limit: Option<Duration>,
        on_discard: impl Fn(usize) -> Result + Send + Sync + 'static,
    ) -> Self {
        let (deadline, on_discard) = (limit.map(|limit| (Instant::now(), limit)), Box::new(on_discard));
        Self {
            strict,
            real_time: Box::new(|| false),
            deadline,
            warned: Mutex::default(),
            fault: OnceLock::new(),
            on_discard,
        }
    }

    /// Sets whether it waits when the session asks it to.
    #[must_use]
    pub fn real_time(self, real_time: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { real_time: Box::new(real_time), ..self }
    }

    /// The fault that it met, if any: a failed write, or a warning when strict.
    pub fn verdict(&self) -> Result {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }
}

impl Host for Terminal {
    fn print(&self, text: &str) {
        let judge = || if output::is_closed() { (self.on_discard)(text.len()) } else { Ok(()) };
        if self.fault.get().is_none()
            && let Err(fault) = output::print(text).and_then(|()| judge())
        {
            self.fault.get_or_init(|| fault);
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        if self.strict {
            self.fault.get_or_init(|| warning.clone().into_error());
            return;
        }
        // A reset evaluates the model again, and would repeat every warning.
        let Ok(mut warned) = self.warned.lock() else { return };
        let identity = (warning.message.clone(), warning.labels.first().map(|label| label.span.start));
        if warned.len() < MAX_WARNINGS && warned.insert(identity) {
            output::report(warning);
            if warned.len() == MAX_WARNINGS {
                output::note(&format!("That makes {MAX_WARNINGS} warnings; any others are not shown."));
            }
        }
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let late = self.deadline.filter(|(start, limit)| start.elapsed() > *limit);
        self.fault.get().cloned().or_else(|| late.map(|(_, limit)| timed_out(limit)))
    }

    fn wait(&self, time: Duration) {
        if (self.real_time)() {
            let left = self.deadline.map_or(time, |(start, limit)| limit.saturating_sub(start.elapsed()));
            std::thread::sleep(time.min(left));
        }
    }
}
