//! The debugger's link to the program around it: messages go out, and interruptions come in.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Host, Session};

use super::fault::INPUT;
use super::reply::Message;

/// How many different warnings one command gives.
const MAX_WARNINGS: usize = 30;
/// How often Lisp may ask after an interruption before it is stopped where it stands. A run stops sooner, between events.
const MAX_POLLS: u32 = 16;
/// The code of the fault with which an interruption stops Lisp.
pub(super) const INTERRUPTED: &str = "repl::interrupted";

/// The code of the fault with which a replay is kept from calling a task in another language again.
pub(super) const REPLAYED: &str = "repl::replayed";
/// How many looks for an interruption go by between two that ask the program.
const LOOKS_BETWEEN_POLLS: u32 = 4096;

/// How much of what a session says is passed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Verbosity {
    #[default]
    All,
    Warnings,
    Nothing,
}

#[derive(Default)]
struct Filter {
    verbosity: Verbosity,
    prints: u64,
    warned: HashSet<String>,
}

type Preparation = dyn Fn(&mut Session) + Send + Sync;

/// Where a debugger's messages go, and how it is interrupted.
pub struct Link {
    listener: Box<dyn Fn(Message) + Send + Sync>,
    filter: Mutex<Filter>,
    interrupted: AtomicBool,
    polls: AtomicU32,
    poll: OnceLock<fn() -> bool>,
    looks: AtomicU32,
    is_replaying: AtomicBool,
    has_called_out: AtomicBool,
    preparation: OnceLock<Box<Preparation>>,
}

impl Link {
    /// A link that hands each message to `listener` as it comes, from any thread but never from two at once.
    pub fn new(listener: impl Fn(Message) + Send + Sync + 'static) -> Arc<Self> {
        let listener = Box::new(listener);
        let (filter, preparation) = (Mutex::default(), OnceLock::new());
        Arc::new(Self {
            listener,
            filter,
            interrupted: false.into(),
            polls: 0.into(),
            poll: OnceLock::new(),
            looks: 0.into(),
            is_replaying: false.into(),
            has_called_out: false.into(),
            preparation,
        })
    }

    /// Has the session of each model file that is opened from now on go through `prepare` first.
    pub fn prepare_sessions(&self, prepare: impl Fn(&mut Session) + Send + Sync + 'static) {
        self.preparation.get_or_init(|| Box::new(prepare));
    }

    pub(super) fn prepare(&self, session: &mut Session) {
        self.preparation.get().inspect(|prepare| prepare(session));
    }

    /// Stops the command in progress, as Ctrl-C does.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    /// Has `poll` asked now and then whether to interrupt, for a program that cannot say so from another thread.
    pub fn poll_with(&self, poll: fn() -> bool) {
        self.poll.get_or_init(|| poll);
    }

    /// Announces a call from the session to a task in another language. After a fault, pass that on and make no call.
    pub fn call_out(&self) -> Result<(), Diagnostic> {
        self.has_called_out.store(true, Relaxed);
        if self.is_replaying.load(Relaxed) { Err(Diagnostic::error(REPLAYED, "")) } else { Ok(()) }
    }

    pub(super) fn has_called_out(&self) -> bool {
        self.has_called_out.load(Relaxed)
    }

    /// Says whether what follows is a replay, and gives whether there has been a call out since the last time.
    pub(super) fn begin_turn(&self, is_replaying: bool) -> bool {
        self.is_replaying.store(is_replaying, Relaxed);
        self.has_called_out.swap(false, Relaxed)
    }

    pub(super) fn send(&self, message: Message) {
        (self.listener)(message);
    }

    /// Forgets the last command's warnings, and any interruption that came too late for it.
    pub(super) fn begin_command(&self) {
        self.filter().warned.clear();
        self.take_interrupt();
    }

    pub(super) fn is_interrupted(&self) -> bool {
        let is_due = || self.looks.fetch_add(1, Relaxed).is_multiple_of(LOOKS_BETWEEN_POLLS);
        if self.poll.get().is_some_and(|poll| is_due() && poll()) {
            self.interrupt();
        }
        self.interrupted.load(Relaxed)
    }

    pub(super) fn take_interrupt(&self) -> bool {
        self.polls.store(0, Relaxed);
        self.interrupted.swap(false, Relaxed)
    }

    pub(super) fn set_verbosity(&self, verbosity: Verbosity) -> Verbosity {
        std::mem::replace(&mut self.filter().verbosity, verbosity)
    }

    /// How many times a session's output has been passed on.
    pub(super) fn prints(&self) -> u64 {
        self.filter().prints
    }

    fn filter(&self) -> MutexGuard<'_, Filter> {
        self.filter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Link {
    fn print(&self, text: &str) {
        let mut filter = self.filter();
        if filter.verbosity == Verbosity::All {
            filter.prints += 1;
            self.send(Message::Output(text.to_owned()));
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        // Mending a production at the prompt is what the debugger is for.
        let is_mended = warning.code == "rule::redefined" && warning.place().is_some_and(|place| place.0 == INPUT);
        let mut filter = self.filter();
        if warning.code == "lisp::break" && filter.verbosity == Verbosity::All {
            self.interrupt();
        }
        let is_wanted = !is_mended && filter.verbosity != Verbosity::Nothing && filter.warned.len() < MAX_WARNINGS;
        if is_wanted && filter.warned.insert(warning.one_line()) {
            self.send(Message::Warning(warning.clone()));
            if filter.warned.len() == MAX_WARNINGS {
                self.send(Message::TooManyWarnings(MAX_WARNINGS));
            }
        }
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let is_overdue = self.is_interrupted() && self.polls.fetch_add(1, Relaxed) >= MAX_POLLS;
        is_overdue.then(|| {
            Diagnostic::error(INTERRUPTED, "interrupted in this Lisp").with_help("what it did has been undone")
        })
    }
}
