//! The command table, which serves model files, the debugger and Python alike.
//!
//! A handler that is given something it cannot use does as ACT-R does: it warns and returns `nil`. It says so
//! by returning an error whose diagnostic is a warning, so `?` works on [`Session::known_chunk`] and its like.

mod arguments;
mod buffers;
mod chunks;
mod distribution;
mod events;
mod extras;
mod models;
mod modules;
mod output;
mod parameters;
mod running;
mod scheduling;
mod specs;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use arguments::Arity;
pub use arguments::{Keys, arg};
pub use distribution::UNSUPPORTED;
use mindfield_grammar::Severity;

use crate::{Error, MindId, Result, Session, Symbol, Value};

/// What a command does with its evaluated arguments.
pub type Handler = fn(&mut Session, &[Value]) -> Result<Value>;

/// How a call is written in Lisp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `NAME` is a function.
    Function,
    /// `NAME-FCT` is the function, and `(NAME a b)` means `(NAME-FCT 'a 'b)`.
    QuoteEach,
    /// `NAME-FCT` is the function, and `(NAME a b)` means `(NAME-FCT 'a b)`.
    QuoteFirst,
    /// `NAME-FCT` is the function. `NAME` quotes this many arguments, and passes the others as one quoted
    /// list: with 1, `(NAME a b c)` means `(NAME-FCT 'a '(b c))`.
    QuoteRest(usize),
    /// `NAME` takes `quoted` arguments that are not evaluated, `evaluated` that are, and then a body, which
    /// the handler gets last, as a function of no arguments.
    Body {
        /// How many leading arguments are not evaluated.
        quoted: usize,
        /// How many arguments after those are evaluated.
        evaluated: usize,
    },
}

/// A command: its name, arguments, help and handler, declared once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Command {
    /// The name, in lower case.
    pub name: &'static str,
    /// The arguments as a Lisp lambda list, such as `chunk &optional slot`.
    pub arguments: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    /// How a call is written.
    pub syntax: Syntax,
    /// What it does.
    pub handler: Handler,
    /// Whether it works on the current model, and so needs one.
    pub needs_model: bool,
    least: usize,
    most: usize,
    symbol: Symbol,
}

impl Command {
    /// A function that works on the current model. Its handler gets at least the required arguments.
    pub const fn new(name: &'static str, arguments: &'static str, help: &'static str, handler: Handler) -> Self {
        let Arity { least, most, .. } = Arity::of(arguments);
        let symbol = Symbol::of(name);
        Self { name, arguments, help, syntax: Syntax::Function, handler, needs_model: true, least, most, symbol }
    }

    /// The same, as a macro that quotes each argument, with a `-fct` twin.
    #[must_use]
    pub const fn quoting(self) -> Self {
        Self { syntax: Syntax::QuoteEach, ..self }
    }

    /// The same, as a macro that quotes only its first argument, with a `-fct` twin.
    #[must_use]
    pub const fn quoting_first(self) -> Self {
        Self { syntax: Syntax::QuoteFirst, ..self }
    }

    /// The same, as a macro with a `-fct` twin, whose `&rest` arguments reach the handler as one list.
    #[must_use]
    pub const fn quoting_rest(self) -> Self {
        Self { syntax: Syntax::QuoteRest(self.least), most: self.least + 1, ..self }
    }

    /// The same, as a macro whose body reaches the handler as a function, after the other arguments.
    #[must_use]
    pub const fn with_body(self, quoted: usize, evaluated: usize) -> Self {
        let count = quoted + evaluated + 1;
        Self { syntax: Syntax::Body { quoted, evaluated }, least: count, most: count, ..self }
    }

    /// The same, needing no current model.
    #[must_use]
    pub const fn without_model(self) -> Self {
        Self { needs_model: false, ..self }
    }
}

pub(crate) fn install(session: &mut Session) {
    for (topic, commands) in [
        ("MODELS", models::COMMANDS),
        ("MODELS", extras::COMMANDS),
        ("RUNNING", running::COMMANDS),
        ("PARAMETERS", parameters::COMMANDS),
        ("CHUNKS", chunks::COMMANDS),
        ("CHUNK-SPECS", specs::COMMANDS),
        ("BUFFERS", buffers::COMMANDS),
        ("SCHEDULING", scheduling::COMMANDS),
        ("HOOKS", events::COMMANDS),
        ("OUTPUT", output::COMMANDS),
        ("MODULES", modules::COMMANDS),
        ("DISTRIBUTION", distribution::COMMANDS),
    ] {
        let topic = session.symbols.intern(topic);
        session.add_commands(topic, commands);
    }
    for (name, help) in UNSUPPORTED {
        session.define_unsupported(name, help);
    }
    for signal in [crate::model::SYMBOLS, crate::output::SYMBOLS, running::SYMBOLS].concat() {
        session.declare_signal(signal);
    }
    for symbol in [crate::run::SYMBOLS, specs::SYMBOLS, parameters::SYMBOLS].concat() {
        session.symbols.intern(symbol);
    }
}

impl Session {
    /// Calls a command with evaluated arguments, after checking how many there are.
    pub fn call_command(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        if !(command.least..=command.most).contains(&arguments.len()) {
            return Err(arguments::miscounted(command, arguments.len()));
        }
        let padded: Vec<Value>;
        let arguments = match command.syntax {
            Syntax::QuoteRest(fixed) if arguments.len() == fixed => {
                padded = [arguments, &[Value::Nil]].concat();
                &padded
            }
            _ => arguments,
        };
        let result = if command.needs_model && self.mind.id == MindId::NONE {
            Err(self.no_current_model(command))
        } else if self.is_monitored(command.symbol) {
            self.monitored(command.symbol, arguments, |session| session.handle(command, arguments))
        } else {
            self.handle(command, arguments)
        };
        self.or_warn(result)
    }

    /// Runs a command's handler, on a model that stays in place unless the command has a body to say otherwise.
    #[inline]
    fn handle(&mut self, command: &Command, arguments: &[Value]) -> Result<Value> {
        match command.syntax {
            _ if !command.needs_model => (command.handler)(self, arguments),
            // A monitor may have deleted it.
            _ if self.mind.id == MindId::NONE => Err(self.no_current_model(command)),
            Syntax::Body { .. } => (command.handler)(self, arguments),
            _ => self.holding_models(|session| (command.handler)(session, arguments)),
        }
    }

    /// Reports a fault that is only a warning, so that the work goes on with `T`'s default.
    #[inline]
    pub(crate) fn or_warn<T: Default>(&mut self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(Error::Fault(fault)) if fault.severity < Severity::Error => {
                self.warn(fault);
                Ok(T::default())
            }
            other => other,
        }
    }

    /// Calls a command as it is called by its name in a string: `&rest` arguments are given one by one.
    pub fn call_by_name(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        match command.syntax {
            Syntax::QuoteRest(fixed) if arguments.len() >= fixed => {
                let rest = self.lisp.list(arguments[fixed..].iter().copied());
                self.lisp.protect(rest);
                let arguments = [&arguments[..fixed], &[rest]].concat();
                self.keeping_alive(&arguments, |session| session.call_command(command, &arguments))
            }
            _ => self.keeping_alive(arguments, |session| session.call_command(command, arguments)),
        }
    }

    fn no_current_model(&self, command: &Command) -> Error {
        let help = match self.models().len() {
            0 => "put it inside or after `(define-model NAME ...)`",
            _ => "there are several models: say which with `(with-model NAME ...)`",
        };
        let message = format!("`{}` needs a current model, and there is none", command.name);
        self.fault_at(None, "command::no_model", message, help).into()
    }
}
