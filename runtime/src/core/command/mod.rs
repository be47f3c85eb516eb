//! The command table, which serves model files, the debugger, Python and the socket alike.
//!
//! A handler that is given something it cannot use does as ACT-R does: it warns and returns `nil`. It says so
//! by returning an error whose diagnostic is a warning, so `?` works on [`Session::known_chunk`] and its like.

mod arguments;
mod buffers;
mod chunks;
mod distribution;
mod events;
mod insides;
mod models;
mod modules;
mod named;
mod output;
mod pace;
mod parameters;
mod reports;
mod running;
mod scheduling;
mod seldom;
mod specs;
mod system;
#[cfg(test)]
pub(crate) mod tests;

pub use arguments::Keys;
pub use distribution::UNSUPPORTED;
pub(super) use insides::check_definition;
use mindfield_grammar::Severity;

pub use crate::core::monitor::{Convention, MonitorStyle, NamedCommand, Plain, REMOTE_FAILURE};
use crate::core::{MindId, monitor};
pub use crate::lisp::{Command, Handler, Syntax, arg};
use crate::lisp::{Error, Result, Session, Symbol, Value};

pub(super) fn install(session: &mut Session) {
    for (topic, commands) in [
        ("MODELS", models::COMMANDS),
        ("RUNNING", running::COMMANDS),
        ("RUNNING", pace::COMMANDS),
        ("PARAMETERS", parameters::COMMANDS),
        ("PARAMETERS", system::COMMANDS),
        ("CHUNKS", chunks::COMMANDS),
        ("CHUNK-SPECS", specs::COMMANDS),
        ("BUFFERS", buffers::COMMANDS),
        ("SCHEDULING", scheduling::COMMANDS),
        ("HOOKS", events::COMMANDS),
        ("HOOKS", named::COMMANDS),
        ("OUTPUT", output::COMMANDS),
        ("MODULES", modules::COMMANDS),
        ("REPORTS", reports::COMMANDS),
        ("SELDOM-USED", seldom::COMMANDS),
        ("INSIDES", insides::COMMANDS),
        ("DISTRIBUTION", distribution::COMMANDS),
    ] {
        let topic = session.symbols.intern(topic);
        session.add_commands(topic, commands);
    }
    system::install(session);
    session.define_standard_variables();
    session.kernel.registry.self_contained.extend(["CHUNKS", "BUFFERS"].map(Symbol::of));
    for (name, help) in UNSUPPORTED {
        session.define_unsupported(name, help);
    }
    for signal in [crate::core::model::SYMBOLS, crate::core::output::SYMBOLS, running::SYMBOLS].concat() {
        monitor::declare_signal(session, signal);
    }
    for symbol in [crate::core::run::SYMBOLS, specs::SYMBOLS].concat() {
        session.symbols.intern(symbol);
    }
}

impl Session {
    /// Calls a command with evaluated arguments, after checking how many there are.
    pub(super) fn call_command(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        command.check_count(arguments.len())?;
        let padded: Vec<Value>;
        let arguments = match command.syntax {
            Syntax::QuoteRest(fixed) if arguments.len() == fixed => {
                padded = [arguments, &[Value::Nil]].concat();
                &padded
            }
            _ => arguments,
        };
        let result = if command.needs_model && self.mind.id == MindId::NONE {
            Err(no_current_model(self, command))
        } else if self.is_monitored(command.symbol) {
            monitor::monitored(self, command.symbol, arguments, |session| handle(session, command, arguments))
        } else {
            handle(self, command, arguments)
        };
        self.afterwards(result, Self::or_warn)
    }

    /// Reports a fault that is only a warning, so that the work goes on with `T`'s default.
    #[inline(always)]
    pub fn or_warn<T: Default>(&mut self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(Error::Fault(fault)) if fault.severity < Severity::Error => {
                self.warn(fault);
                Ok(T::default())
            }
            other => other,
        }
    }

    /// Calls a command as it is called by its name in a string: `&rest` arguments are given one by one.
    pub(super) fn call_by_name(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        match command.syntax {
            Syntax::QuoteRest(fixed) if arguments.len() >= fixed => {
                let rest = self.lisp.list(arguments[fixed..].iter().copied());
                self.lisp.protect(rest);
                let arguments = [&arguments[..fixed], &[rest]].concat();
                self.holding(&arguments, |session| session.call_command(command, &arguments))
            }
            _ => self.holding(arguments, |session| session.call_command(command, arguments)),
        }
    }
}

/// Runs a command's handler, on a model that stays in place unless the command has a body to say otherwise.
#[inline]
fn handle(session: &mut Session, command: &Command, arguments: &[Value]) -> Result<Value> {
    let work = |session: &mut Session| match command.is_pausable {
        true => (command.handler)(session, arguments),
        false => session.without_pausing(|session| (command.handler)(session, arguments)),
    };
    match command.syntax {
        _ if !command.needs_model => work(session),
        // A monitor may have deleted it.
        _ if session.mind.id == MindId::NONE => Err(no_current_model(session, command)),
        Syntax::Body { .. } => work(session),
        _ => session.with_models_locked(work),
    }
}

fn no_current_model(session: &Session, command: &Command) -> Error {
    let help = match session.models().len() {
        0 => "put it inside or after `(define-model NAME ...)`",
        _ => "there are several models: say which with `(with-model NAME ...)`",
    };
    let message = format!("`{}` needs a current model, and there is none", command.name);
    session.fault_at(None, "command::no_model", message, help).into()
}
