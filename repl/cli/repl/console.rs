//! Printing what the debugger says, and holding its commands to the time limit.

use std::io::{stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::cli::watchdog::{GRACE, Watchdog};
use crate::debugger::{Link, Renderer, Reply, Text};
use mindfield_study::Result;
use mindfield_study::timed_out;

use crate::cli::output::{self, wants_colour};

struct Screen {
    renderer: Mutex<Renderer>,
    failed_write: OnceLock<Diagnostic>,
    link: OnceLock<Weak<Link>>,
}

impl Screen {
    /// Prints some text. If that fails, the command in progress is stopped.
    fn show(&self, render: impl FnOnce(&mut Renderer) -> Text) {
        let text = render(&mut self.renderer.lock().unwrap_or_else(PoisonError::into_inner));
        if let Err(fault) = output::print(&text.output) {
            self.failed_write.get_or_init(|| fault);
            self.link.get().and_then(Weak::upgrade).inspect(|link| link.interrupt());
        }
        if !text.errors.is_empty() {
            output::note(text.errors.trim_end());
        }
    }
}

/// The debugger's end of standard output and standard error.
pub struct Console {
    screen: Arc<Screen>,
    link: Arc<Link>,
    timeout: Option<Duration>,
    failures: usize,
    has_quit: bool,
}

impl Console {
    pub fn new(timeout: Option<Duration>) -> Self {
        let colour = wants_colour(&stdout());
        let renderer = Mutex::new(Renderer::new(colour, colour && wants_colour(&stderr())));
        let screen = Arc::new(Screen { renderer, failed_write: OnceLock::new(), link: OnceLock::new() });
        let listener = screen.clone();
        let link = Link::new(move |message| listener.show(|renderer| renderer.message(&message)));
        screen.link.get_or_init(|| Arc::downgrade(&link));
        Self { screen, link, timeout, failures: 0, has_quit: false }
    }

    pub fn link(&self) -> Arc<Link> {
        self.link.clone()
    }

    /// How many commands have failed.
    pub fn failures(&self) -> usize {
        self.failures
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn show(&self, render: impl FnOnce(&mut Renderer) -> Text) {
        self.screen.show(render);
    }

    /// Does some work, which is interrupted and fails at the time limit. If it does not stop, the process ends.
    pub fn in_time<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (outcome, late) = self.timed(work)?;
        late.map_or(outcome, Err)
    }

    /// What some work came to, and the fault if it was late.
    fn timed<T>(&self, work: impl FnOnce() -> T) -> Result<(T, Option<Diagnostic>)> {
        let Some(limit) = self.timeout else { return Ok((work(), None)) };
        let (link, is_late) = (self.link(), Arc::new(AtomicBool::new(false)));
        let flag = is_late.clone();
        // Undoing a form replays what came before it, which may take as long again.
        let watchdog = Watchdog::after_asking(limit, limit.saturating_add(GRACE), move || {
            flag.store(true, Relaxed);
            link.interrupt();
        })?;
        let outcome = work();
        drop(watchdog);
        Ok((outcome, is_late.load(Relaxed).then(|| timed_out(limit))))
    }

    /// Carries out a command, and prints its reply or its fault. It fails only if nothing can be printed.
    pub fn answer(&mut self, command: impl FnOnce() -> Result<Reply>) -> Result {
        let (reply, late) = self.timed(command)?;
        if let Ok(reply) = &reply {
            self.has_quit |= *reply == Reply::Quit;
            self.show(|renderer| renderer.reply(reply));
            if let Reply::Viewing(address) = reply {
                crate::cli::desk::open_browser(address);
            }
        }
        self.screen.failed_write.get().cloned().map_or(Ok(()), Err)?;
        if let Some(fault) = late.or(reply.err()) {
            self.failures += 1;
            self.show(|renderer| renderer.fault(&fault));
        }
        Ok(())
    }
}

/// The fault in an input from which no command can be read.
pub fn unreadable(cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error("repl::input", format!("cannot read commands: {cause}"))
        .with_help("use a terminal, or pipe in a text file")
}
