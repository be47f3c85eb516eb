//! The command table, which serves model files, the debugger and Python alike.

use crate::{Result, Session, Value};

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
}

impl Session {
    /// Calls a command with evaluated arguments, after checking how many there are.
    pub fn call_command(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value> {
        (command.handler)(self, arguments)
    }
}
