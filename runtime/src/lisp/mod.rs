//! The evaluator for the Common Lisp that modellers use.
#![allow(unused_variables, clippy::all)]

use std::path::Path;
use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source, Span};

use crate::command::Command;
use crate::{Result, Session, Symbol, Value};

/// A stretch of one of the sources that the session has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Which source: see [`Lisp::source`].
    pub source: u32,
    /// Where in it.
    pub span: Span,
}

/// A non-local exit on its way out.
#[derive(Clone, Debug)]
pub struct Unwind;

impl Unwind {
    /// What to tell the user when nothing caught it.
    pub fn into_diagnostic(self) -> Diagnostic {
        todo!()
    }
}

/// A function written outside Lisp, such as in Python.
pub trait External: Send + Sync {
    /// Calls it.
    fn call(&self, session: &mut Session, arguments: &[Value]) -> Result<Value>;
}

/// A compiled form. It clones cheaply, and keeps its constants alive for as long as it exists.
#[derive(Clone, Debug)]
pub struct Compiled;

/// The heap, the global environment and the evaluator's stacks.
#[derive(Clone, Default)]
pub struct Lisp;

pub(crate) fn install(session: &mut Session) {}

impl Lisp {
    /// A new list cell. Allocation never collects.
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        todo!()
    }
    /// A new list.
    pub fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        todo!()
    }
    /// The two halves of a list cell.
    pub fn uncons(&self, value: Value) -> Option<(Value, Value)> {
        todo!()
    }
    /// The items of a list; none for anything else. Ends even if the list is circular.
    pub fn items(&self, list: Value) -> impl Iterator<Item = Value> + '_ {
        std::iter::empty()
    }
    /// The items of a list, each with the place that it was read from, if it was.
    pub fn placed_items(&self, list: Value) -> impl Iterator<Item = (Value, Option<Place>)> + '_ {
        std::iter::empty()
    }
    /// A new string on the heap.
    pub fn string(&mut self, text: &str) -> Value {
        todo!()
    }
    /// A source that was loaded.
    pub fn source(&self, place: Place) -> &Source {
        todo!()
    }
    /// The call of the command that is running now.
    pub fn call_site(&self) -> Option<Place> {
        None
    }
    /// Points a diagnostic at `place`, unless it has a place already.
    pub fn locate(&self, diagnostic: Diagnostic, place: Option<Place>) -> Diagnostic {
        diagnostic
    }
    /// Makes a command return several values: `return Ok(session.lisp.values(&[a, b]))`.
    pub fn values(&mut self, values: &[Value]) -> Value {
        todo!()
    }
    /// Every value that the last `call` or `evaluate` gave, given its first.
    pub fn all_values(&self, first: Value) -> Vec<Value> {
        todo!()
    }
    /// Keeps a value alive until the native function or command that is running returns.
    pub fn protect(&mut self, value: Value) {}
    /// A function object for code outside Lisp.
    pub fn external(&mut self, function: Arc<dyn External>) -> Value {
        todo!()
    }
    /// Whether the value is a function object, or a symbol that names a function.
    pub fn is_callable(&self, value: Value) -> bool {
        todo!()
    }
}

impl Session {
    /// Makes a command callable from Lisp, in the ways that its syntax gives.
    pub(crate) fn define_command(&mut self, command: &'static Command) {}
    /// Makes a call of `name` fail with a diagnostic that gives this way out, unless the user defines it.
    pub(crate) fn define_unsupported(&mut self, name: &'static str, help: &'static str) {}
    /// Evaluates every form of a source, and gives the last value.
    pub fn load_source(&mut self, source: &Source) -> Result<Value> {
        todo!()
    }
    /// Loads a file, as `load` does.
    pub fn load_file(&mut self, path: &Path) -> Result<Value> {
        todo!()
    }
    /// Reads every form of a source, as a list whose items have places.
    pub fn read_source(&mut self, source: &Source) -> Result<Value> {
        todo!()
    }
    /// Compiles a form in which `variables` stand for the arguments later given to [`Session::evaluate`].
    pub fn compile(&mut self, form: Value, place: Option<Place>, variables: &[Symbol]) -> Result<Compiled> {
        todo!()
    }
    /// Evaluates a compiled form. It may collect garbage.
    pub fn evaluate(&mut self, code: &Compiled, arguments: &[Value]) -> Result<Value> {
        todo!()
    }
    /// Calls a function object, or the function that a symbol names. It may collect garbage.
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        todo!()
    }
    /// Collects garbage if enough has built up. The run loop calls it between events.
    pub(crate) fn collect_if_due(&mut self) {}
    /// The characters of an interned or a heap string.
    pub fn str(&self, value: Value) -> Option<std::borrow::Cow<'_, str>> {
        todo!()
    }
    /// Lisp's `equalp`.
    pub fn equalp(&self, a: Value, b: Value) -> bool {
        todo!()
    }
    /// A value as `princ` prints it.
    pub fn princ(&self, value: Value) -> String {
        todo!()
    }
    /// A value as `prin1` prints it.
    pub fn prin1(&self, value: Value) -> String {
        todo!()
    }
    /// What `(format nil control arguments...)` gives.
    pub fn format(&mut self, control: &str, arguments: &[Value]) -> Result<String> {
        todo!()
    }
    /// Writes to a stream designator: `t` is the current `*standard-output*`.
    pub fn write_to(&mut self, stream: Value, text: &str) -> Result {
        todo!()
    }
    /// Starts a new line on a stream, unless it is at the start of one.
    pub fn fresh_line(&mut self, stream: Value) -> Result {
        todo!()
    }
    /// The stream that a value of `:v` stands for: a stream is itself, a string or pathname is opened to append.
    pub fn output_stream(&mut self, destination: Value) -> Result<Value> {
        todo!()
    }
}
