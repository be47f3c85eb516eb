//! A session's link to the terminal: its output, its warnings and its time limit.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Host;

use crate::output::{self, Outcome};

/// How many different warnings are shown before the rest are left out.
const MAX_WARNINGS: usize = 200;

/// Prints a session's output, and each of its warnings once.
#[derive(Default)]
pub struct Terminal {
    strict: bool,
    real_time: bool,
    deadline: Option<(Instant, Duration)>,
    warned: Mutex<HashSet<(String, Option<u32>)>>,
    fault: OnceLock<Diagnostic>,
    on_discard: Option<Box<dyn Fn(usize) -> Outcome + Send + Sync>>,
}

impl Terminal {
    /// A terminal that never waits and never stops the work.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether a warning is an error.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Sets whether it waits when the session asks it to.
    #[must_use]
    pub fn real_time(self, real_time: bool) -> Self {
        Self { real_time, ..self }
    }

    /// Sets how long from now the work may take.
    #[must_use]
    pub fn timeout(self, limit: Option<Duration>) -> Self {
        Self { deadline: limit.map(|limit| (Instant::now(), limit)), ..self }
    }

    /// Sets what is told of the bytes that a closed pipe discards. An error from it stops the work.
    #[must_use]
    pub fn on_discard(self, judge: impl Fn(usize) -> Outcome + Send + Sync + 'static) -> Self {
        Self { on_discard: Some(Box::new(judge)), ..self }
    }

    /// The fault that it met, if any: a failed write, or a warning when strict.
    pub fn verdict(&self) -> Outcome {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }
}

impl Host for Terminal {
    fn print(&self, text: &str) {
        let judge =
            || self.on_discard.as_ref().filter(|_| output::is_closed()).map_or(Ok(()), |judge| judge(text.len()));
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
        if self.real_time {
            let left = self.deadline.map_or(time, |(start, limit)| limit.saturating_sub(start.elapsed()));
            std::thread::sleep(time.min(left));
        }
    }
}

/// The diagnostic for work that `--timeout` stopped.
pub fn timed_out(limit: Duration) -> Diagnostic {
    Diagnostic::error("run::timeout", format!("stopped after {} s, as `--timeout` asks", limit.as_secs_f64()))
        .with_help("allow more time, or look for a loop that does not end")
}

/// Reads the value of `--timeout`.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or_else(|| "give a number of seconds above 0".into())
}
