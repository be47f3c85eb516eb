//! What a session holds besides Lisp, and how that answers to Lisp.

use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::core::chunk::{self, Test};
use crate::core::event::Queue;
use crate::core::guide::Guidance;
use crate::core::model::Models;
use crate::core::module::States;
use crate::core::monitor::Monitors;
use crate::core::registry::Registry;
use crate::core::run::Running;
use crate::core::stall::Stall;
use crate::core::trace::Tracing;
use crate::core::{Console, Mind, Options, stall, sym};
use crate::lisp;
use crate::lisp::{Command, Embedding, Error, FileAccess, Lisp, Result, Session, Symbol, Symbols, Value};
use crate::support::{Shared, Spare};

/// The parts of a session that only the core touches. None belongs to a module.
#[derive(Clone)]
pub struct Kernel {
    pub(super) models: Models,
    /// A mind with the modules' definitions and defaults, from which every model starts.
    pub(super) blank_mind: Option<Shared<Mind>>,
    pub(super) registry: Shared<Registry>,
    pub(super) queue: Queue,
    pub(super) running: Running,
    pub(super) guidance: Spare<Option<Box<Guidance>>>,
    pub(super) stall: Option<Stall>,
    /// The module of the event that is running.
    pub(super) acting_module: Symbol,
    pub(super) tracing: Tracing,
    pub(super) monitors: Shared<Monitors>,
    /// What modules keep for the whole session.
    pub(super) states: Shared<States>,
    pub(super) overrides: Vec<(Symbol, Value)>,
    pub(super) spare_specs: Spare<Vec<Vec<Test>>>,
    pub(super) chunk_scratch: Spare<Option<Box<chunk::Scratch>>>,
}

impl Kernel {
    fn new() -> Self {
        Self {
            models: Models::default(),
            blank_mind: None,
            registry: Shared::default(),
            queue: Queue::default(),
            running: Running::default(),
            guidance: Spare::default(),
            stall: None,
            acting_module: sym::NONE,
            tracing: Tracing::default(),
            monitors: Shared::default(),
            states: Shared::default(),
            overrides: Vec::new(),
            spare_specs: Spare::default(),
            chunk_scratch: Spare::default(),
        }
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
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

impl Session {
    /// A session with Lisp and the kernel's commands, but no module.
    pub(crate) fn without_modules() -> Self {
        let mut session = Self {
            symbols: Symbols::default(),
            lisp: Lisp::default(),
            console: Console::default(),
            mind: Box::default(),
            options: Options::default(),
            kernel: Kernel::new(),
        };
        for name in sym::SYMBOLS {
            session.symbols.intern(name);
        }
        lisp::install(&mut session);
        crate::core::command::install(&mut session);
        session
    }

    /// Stops the work if the host asks for that. Long loops call this every few thousand steps.
    pub(super) fn poll(&mut self) -> Result {
        self.console.flush();
        if self.options.stops_stalls {
            stall::watch_for_stall(self)?;
        }
        self.console.host().and_then(|host| host.interruption()).map_or(Ok(()), |why| Err(Error::Halt(why)))
    }
}

impl Embedding for Session {
    type Console = Console;
    type Mind = Box<Mind>;
    type Options = Options;
    type Kernel = Kernel;

    #[inline]
    fn run_command(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        self.call_command(command, arguments)
    }

    fn visit_held_values(&self, visit: &mut dyn FnMut(Value)) {
        self.mind.visit_values(visit);
        self.kernel.visit_values(visit);
    }

    fn check_interruption(&mut self) -> Result {
        self.poll()
    }

    fn recover(&mut self, error: Error) -> Result<Value> {
        match error {
            Error::Fault(fault) | Error::Halt(fault) if self.options.keeps_going => self.console.warn(fault),
            other => return Err(other),
        }
        Ok(Value::Nil)
    }

    fn report_warning(&mut self, warning: Diagnostic) {
        self.warn(warning);
    }

    fn write_error(&mut self, line: Diagnostic) {
        self.console.warn(line);
    }

    #[inline]
    fn write_output(&mut self, text: &str) {
        self.console.write(text);
    }

    fn output_column(&self) -> usize {
        self.console.column()
    }

    fn flush_output(&mut self) {
        self.console.flush();
    }

    fn wait(&self, time: Duration) {
        self.console.host().inspect(|host| host.wait(time));
    }

    fn file_access(&self) -> FileAccess {
        self.options.file_access
    }

    fn default_seed(&self) -> u64 {
        self.options.default_seed
    }
}
