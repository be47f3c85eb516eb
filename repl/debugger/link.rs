//! The debugger's link to the person: what it prints, what it keeps quiet, and Ctrl-C.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::Host;

use crate::output::{self, Outcome};
use crate::terminal::timed_out;
use crate::watchdog::{GRACE, Watchdog};

/// How many different warnings one command shows.
const MOST_WARNINGS: usize = 30;
/// How often Lisp may ask after Ctrl-C before it is stopped where it stands. A run stops sooner, between events.
const POLLS_OF_GRACE: u32 = 16;
/// The code of the fault with which Ctrl-C stops Lisp.
pub(super) const INTERRUPTED: &str = "repl::interrupted";

/// How much of what a session says is passed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Volume {
    #[default]
    All,
    Warnings,
    Nothing,
}

#[derive(Default)]
struct Screen {
    volume: Volume,
    kept: Option<String>,
    mid_line: bool,
    writes: u64,
    warned: HashSet<String>,
}

/// Where a debugger's output goes, and how it is interrupted.
#[derive(Default)]
pub struct Link {
    colour: bool,
    screen: Mutex<Screen>,
    interrupted: AtomicBool,
    polls: AtomicU32,
    timeout: Option<Duration>,
    is_late: AtomicBool,
    failed_write: OnceLock<Diagnostic>,
}

impl Link {
    /// A link to standard output and standard error.
    pub fn terminal() -> Self {
        Self { colour: output::wants_colour(&std::io::stdout()), ..Self::default() }
    }

    /// A link that keeps everything for [`Link::take`].
    pub fn keeping() -> Self {
        Self { screen: Mutex::new(Screen { kept: Some(String::new()), ..Screen::default() }), ..Self::default() }
    }

    /// Sets how long the work in [`Link::in_time`] may take.
    #[must_use]
    pub fn timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// Does some work, which is interrupted and fails at the time limit. If it does not stop, the process ends.
    pub fn in_time<T>(self: &Arc<Self>, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let Some(limit) = self.timeout else { return work() };
        let link = self.clone();
        // Undoing a form replays what came before it, which may take as long again.
        let watchdog = Watchdog::after_asking(limit, limit.saturating_add(GRACE), move || {
            link.is_late.store(true, Relaxed);
            link.interrupt();
        })?;
        let outcome = work();
        drop(watchdog);
        if self.is_late.swap(false, Relaxed) { Err(timed_out(limit)) } else { outcome }
    }

    /// The fault that it met in printing, if any.
    pub(super) fn verdict(&self) -> Outcome {
        self.failed_write.get().cloned().map_or(Ok(()), Err)
    }

    /// What has been kept since the last call.
    pub fn take(&self) -> String {
        self.screen().kept.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Stops the command in progress, as Ctrl-C does.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    /// Prints a fault, with its line of source.
    pub fn report(&self, fault: &Diagnostic) {
        self.end_line();
        let text = match (fault.severity, fault.code) {
            (Severity::Hint, "chunk::implicit" | "lisp::error_output") => fault.one_line() + "\n",
            // Mending a production at the prompt is what the debugger is for.
            (_, "rule::redefined") if fault.place().is_some_and(|place| place.0 == super::advance::INPUT) => return,
            _ => output::render_briefly(fault, self.colour && output::wants_colour(&std::io::stderr())),
        };
        match &mut self.screen().kept {
            Some(kept) => kept.push_str(&text),
            None => output::note(text.trim_end()),
        }
    }

    /// Prints some lines of the debugger's own.
    pub fn say(&self, text: &str) {
        self.end_line();
        self.write(&format!("{}\n", text.trim_end()));
    }

    /// Prints a line that says where the run stands.
    pub(super) fn announce(&self, text: &str) {
        self.say(&self.paint("36", text));
    }

    /// Text in an ANSI style, if colour is wanted.
    pub(super) fn paint(&self, style: &str, text: &str) -> String {
        output::paint(self.colour, style, text)
    }

    pub(super) fn end_line(&self) {
        if self.screen().mid_line {
            self.write("\n");
        }
    }

    /// Forgets the last command's warnings, and any Ctrl-C that came too late for it.
    pub(super) fn begin_command(&self) {
        self.screen().warned.clear();
        self.take_interrupt();
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub(super) fn take_interrupt(&self) -> bool {
        self.polls.store(0, Relaxed);
        self.interrupted.swap(false, Relaxed)
    }

    pub(super) fn set_volume(&self, volume: Volume) -> Volume {
        std::mem::replace(&mut self.screen().volume, volume)
    }

    /// How many times anything has been printed.
    pub(super) fn writes(&self) -> u64 {
        self.screen().writes
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.screen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, text: &str) {
        let mut screen = self.screen();
        (screen.mid_line, screen.writes) = (!text.ends_with('\n'), screen.writes + 1);
        match &mut screen.kept {
            Some(kept) => kept.push_str(text),
            None => output::print(text).unwrap_or_else(|fault| {
                self.failed_write.get_or_init(|| fault);
                self.interrupt();
            }),
        }
    }

    fn highlighted(&self, line: &str) -> String {
        let styles = [(" PRODUCTION-FIRED ", "32"), (" RETRIEVAL-FAILURE", "33")];
        match styles.iter().find(|(word, _)| line.contains(word)) {
            Some((_, style)) if line.ends_with('\n') => self.paint(style, line.trim_end()) + "\n",
            _ => line.to_owned(),
        }
    }
}

impl Host for Link {
    fn print(&self, text: &str) {
        if self.screen().volume != Volume::All {
            return;
        }
        match self.colour {
            true => self.write(&text.split_inclusive('\n').map(|line| self.highlighted(line)).collect::<String>()),
            false => self.write(text),
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        let mut screen = self.screen();
        if screen.volume != Volume::Nothing
            && screen.warned.len() < MOST_WARNINGS
            && screen.warned.insert(warning.one_line())
        {
            let is_last = screen.warned.len() == MOST_WARNINGS;
            drop(screen);
            self.report(warning);
            if is_last {
                self.say(&format!("That makes {MOST_WARNINGS} warnings; any others from this command are not shown."));
            }
        }
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let is_overdue = self.is_interrupted() && self.polls.fetch_add(1, Relaxed) >= POLLS_OF_GRACE;
        is_overdue.then(|| {
            Diagnostic::error(INTERRUPTED, "interrupted in this Lisp").with_help("what it did has been undone")
        })
    }
}
