//! The value that Lisp runs on, and all that Lisp needs of the program that it is embedded in.
//!
//! Invariant: Lisp reaches the embedding only through [`Embedding`]. It compiles with any implementation of that.

use std::time::Duration;

use mindfield_grammar::{Diagnostic, Source};

use super::{Command, Error, FileAccess, Lisp, Result, Symbols, Value};

/// A running simulation, as a plain value.
///
/// Lisp hands the whole of it to every command that it calls, so it also carries the embedding's parts, of which it
/// knows nothing.
#[derive(Clone)]
pub struct Session {
    /// The text behind symbols and interned strings.
    pub symbols: Symbols,
    /// The Lisp heap and environment.
    pub lisp: Lisp,
    /// Standard output and warnings: a [`Console`](crate::Console).
    pub console: <Self as Embedding>::Console,
    /// The current [`Mind`](crate::Mind): the only model, the one chosen by `with-model`, or the one whose event is
    /// running.
    pub mind: <Self as Embedding>::Mind,
    /// The [`Options`](crate::Options) of the program around the session.
    pub options: <Self as Embedding>::Options,
    pub(crate) kernel: <Self as Embedding>::Kernel,
}

/// The program that Lisp is embedded in. It is implemented for [`Session`], one layer up.
pub trait Embedding {
    type Console;
    type Mind;
    type Options;
    type Kernel;

    /// Calls a command with evaluated arguments.
    fn run_command(&mut self, command: &'static Command, arguments: &[Value]) -> Result<Value>;

    /// Visits every value that it holds, for the garbage collector.
    fn visit_held_values(&self, visit: &mut dyn FnMut(Value));

    /// Asked every few thousand steps. A fault stops the work.
    fn check_interruption(&mut self) -> Result;

    /// Passes on the fault of a top-level form, or reports it and gives the value to go on with.
    fn recover(&mut self, error: Error) -> Result<Value>;

    /// Hears that a function of this name is about to be defined.
    fn note_definition(&mut self, name: super::Symbol);

    /// Takes a warning.
    fn report_warning(&mut self, warning: Diagnostic);

    /// Takes a line of the error output.
    fn write_error(&mut self, line: Diagnostic);

    /// Takes text for the standard output.
    fn write_output(&mut self, text: &str);

    /// How many characters stand on the unfinished line of the standard output.
    fn output_column(&self) -> usize;

    /// Shows whatever of the standard output has been held back.
    fn flush_output(&mut self);

    /// Lets real time pass, if it will.
    fn wait(&self, time: Duration);

    /// What Lisp may do to files.
    fn file_access(&self) -> FileAccess;

    /// The seed from which fresh random states derive.
    fn default_seed(&self) -> u64;
}

impl Session {
    /// Evaluates every form in some text, and gives the last value.
    pub fn eval(&mut self, text: &str) -> Result<Value> {
        self.load_source(&Source::new("<input>", text))
    }
}
