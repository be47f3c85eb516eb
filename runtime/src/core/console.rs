//! What a session prints, and how that reaches the program that embeds it.

use std::sync::Arc;
use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::core::{Millis, Stop};
use crate::lisp::{Result, Session};

/// The program around a session. Clones of a session share it, so it holds nothing that the simulation
/// depends on.
pub trait Host: Send + Sync {
    /// Takes text for standard output.
    fn print(&self, text: &str);

    /// Takes a warning.
    fn warn(&self, warning: &Diagnostic);

    /// Asked every few thousand steps of a run or an evaluation. A diagnostic stops the work.
    fn interruption(&self) -> Option<Diagnostic> {
        None
    }

    /// Asked to let real time pass, by `sleep`.
    fn wait(&self, _time: Duration) {}

    /// The same, by a run in real time and by `process-events`. It may change the session meanwhile, and return early.
    fn idle(&self, _session: &mut Session, time: Duration) -> Result {
        self.wait(time);
        Ok(())
    }

    /// Whether it runs the events of Lisp's `run` commands itself, in [`Host::conduct`].
    fn conducts(&self) -> bool {
        false
    }

    /// Runs the events up to and at `limit`, or if `single` only the next, and says why it stopped. A debugger
    /// may take as long over that as it likes, since the session is whole between events.
    fn conduct(&self, session: &mut Session, limit: Millis, single: bool) -> Result<Stop> {
        let mut first = true;
        session.run_events(limit, |_| Ok(std::mem::take(&mut first) || !single)).map(|run| run.stop)
    }
}

const FLUSH_BYTES: usize = 1 << 14;
const MAX_KEPT_WARNINGS: usize = 1000;

/// A session's standard output and its warnings. Without a [`Host`] they are kept until taken.
#[derive(Clone, Default)]
pub struct Console {
    host: Option<Arc<dyn Host>>,
    text: String,
    column: usize,
    warnings: Vec<Diagnostic>,
}

impl Console {
    /// Sends everything to `host` from now on, or keeps it if there is none. Gives the earlier host.
    pub fn set_host(&mut self, host: Option<Arc<dyn Host>>) -> Option<Arc<dyn Host>> {
        self.flush();
        std::mem::replace(&mut self.host, host)
    }

    /// The program around the session, if it has made itself known.
    pub fn host(&self) -> Option<&Arc<dyn Host>> {
        self.host.as_ref()
    }

    /// Prints text.
    pub fn write(&mut self, text: &str) {
        self.column = match text.rfind('\n') {
            Some(end) => text[end + 1..].chars().count(),
            None => self.column + text.chars().count(),
        };
        self.text.push_str(text);
        if self.text.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    /// How many characters stand on the unfinished line.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Hands what has been printed to the host, if there is one.
    pub fn flush(&mut self) {
        if let Some(host) = self.host.as_ref().filter(|_| !self.text.is_empty()) {
            host.print(&self.text);
            self.text.clear();
        }
    }

    /// Passes a warning on, after the text that came before it.
    pub fn warn(&mut self, warning: Diagnostic) {
        self.flush();
        match &self.host {
            Some(host) => host.warn(&warning),
            None if self.warnings.len() < MAX_KEPT_WARNINGS => self.warnings.push(warning),
            None => {}
        }
    }

    /// How many bytes of text are being kept.
    pub(super) fn kept(&self) -> usize {
        self.text.len()
    }

    /// The text that has been kept.
    pub fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// The warnings that have been kept: the first thousand since they were last taken.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }
}
