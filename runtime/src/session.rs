//! The session, which owns everything: the Lisp heap, symbols, commands, minds and one event queue.

use mindfield_grammar::Source;

use crate::chunk::{self, Test};
use crate::event::Queue;
use crate::lisp::{self, Lisp};
use crate::model::Models;
use crate::module::States;
use crate::monitor::Monitors;
use crate::registry::Registry;
use crate::run::Running;
use crate::stall::Stall;
use crate::trace::Tracing;
use crate::{Console, Error, Mind, Result, Shared, Symbol, Symbols, Value, sym};

/// Choices of the program around a session.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether a run that asks for real time waits for it.
    pub real_time: bool,
    /// Whether warnings are given even where the model turns them off.
    pub all_warnings: bool,
    /// The seed of the first model that sets none. Later ones count up from it.
    pub default_seed: u64,
    /// What Lisp may do to files.
    pub file_access: lisp::FileAccess,
    /// The same as `FileAccess::Private`.
    pub read_only: bool,
    /// Whether a fault in one form of a file or a model is reported like a warning, and the next form evaluated.
    pub keeps_going: bool,
    /// Whether Lisp is stopped once it has computed or printed for very long without the clock moving. It suits a mind
    /// that shares its time with others, and has nobody to interrupt it.
    pub stops_stalls: bool,
}

/// Storage kept for reuse, which a clone starts without.
#[derive(Debug, Default)]
pub(crate) struct Spare<T>(pub T);

impl<T: Default> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A running simulation, as a plain value.
#[derive(Clone)]
pub struct Session {
    /// The text behind symbols and interned strings.
    pub symbols: Symbols,
    /// The Lisp heap and environment.
    pub lisp: Lisp,
    /// Standard output and warnings.
    pub console: Console,
    /// The current mind: the only model, the one chosen by `with-model`, or the one whose event is running.
    pub mind: Box<Mind>,
    /// Choices of the program around the session.
    pub options: Options,
    pub(crate) models: Models,
    /// A mind with the modules' definitions and defaults, from which every model starts.
    pub(crate) blank_mind: Option<Shared<Mind>>,
    pub(crate) registry: Shared<Registry>,
    pub(crate) queue: Queue,
    pub(crate) running: Running,
    pub(crate) stall: Option<Stall>,
    /// The module of the event that is running.
    pub(crate) acting_module: Symbol,
    pub(crate) tracing: Tracing,
    pub(crate) monitors: Shared<Monitors>,
    /// What modules keep for the whole session.
    pub(crate) states: Shared<States>,
    pub(crate) overrides: Vec<(Symbol, Value)>,
    pub(crate) spare_specs: Spare<Vec<Vec<Test>>>,
    pub(crate) chunk_scratch: Spare<Option<Box<chunk::Scratch>>>,
}

impl Session {
    /// A session with Lisp and the kernel's commands, but no module.
    pub(crate) fn without_modules() -> Self {
        let mut session = Self {
            symbols: Symbols::default(),
            lisp: Lisp::default(),
            console: Console::default(),
            mind: Box::default(),
            options: Options::default(),
            models: Models::default(),
            blank_mind: None,
            registry: Shared::default(),
            queue: Queue::default(),
            running: Running::default(),
            stall: None,
            acting_module: sym::NONE,
            tracing: Tracing::default(),
            monitors: Shared::default(),
            states: Shared::default(),
            overrides: Vec::new(),
            spare_specs: Spare::default(),
            chunk_scratch: Spare::default(),
        };
        for name in sym::SYMBOLS {
            session.symbols.intern(name);
        }
        lisp::install(&mut session);
        crate::command::install(&mut session);
        session
    }

    /// Evaluates every form in some text, and gives the last value.
    pub fn eval(&mut self, text: &str) -> Result<Value> {
        self.load_source(&Source::new("<input>", text))
    }

    /// Stops the work if the host asks for that. Long loops call this every few thousand steps.
    pub fn poll(&mut self) -> Result {
        self.console.flush();
        if self.options.stops_stalls {
            self.watch_for_stall()?;
        }
        self.console.host().and_then(|host| host.interruption()).map_or(Ok(()), |why| Err(Error::Halt(why)))
    }

    /// Visits every value that the minds and the event queue hold, for the garbage collector.
    pub(crate) fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.mind.visit_values(visit);
        self.models.visit_values(visit);
        if let Some(blank) = &self.blank_mind {
            blank.visit_values(visit);
        }
        let waiting = self.queue.waiting().map(|(event, _)| event);
        for event in self.queue.events().chain(waiting).chain(&self.tracing.current) {
            event.visit_values(visit);
        }
        self.tracing.hooks.iter().for_each(|hook| visit(hook.function));
        self.monitors.visit_values(visit);
        self.states.visit_values(visit);
        self.registry.visit_values(visit);
        self.overrides.iter().for_each(|&(_, value)| visit(value));
    }
}
