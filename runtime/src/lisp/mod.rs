//! The evaluator for the Common Lisp that modellers use.
//!
//! `read` turns tokens into lists. `compile` turns a form, once, into instructions in which every name is a register
//! or a global cell. `machine` runs them, and `pause` lets it stop half way. The operators are tables in
//! `builtin`, and a `library` in Lisp whose entries are compiled when they are first used.
//!
//! It knows no mind: what it needs from above is the `Embedding` trait in `session`.
//!
//! Invariant: garbage is collected only as a function is entered or a loop goes round. Whatever Rust code holds
//! across a call must be on the value stack: arguments are, and [`Lisp::protect`] puts anything else there.

mod arena;
mod builtin;
mod call;
mod collect;
mod command;
mod compile;
mod equality;
mod error;
mod fault;
mod files;
mod fixed;
mod format;
mod generic;
mod globals;
mod heap;
mod library;
mod load;
mod machine;
mod names;
mod number;
mod object;
mod operator;
mod pages;
mod path;
mod pause;
mod print;
mod read;
mod session;
mod stream;
mod symbol;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod value;
mod word;

use std::sync::{Arc, Weak};

use mindfield_grammar::{Diagnostic, Source, Span};

pub use self::call::MAX_CALL_DEPTH;
pub use self::collect::MAX_HEAP_BYTES;
pub use self::command::{Command, Handler, Syntax, arg};
pub use self::error::{Error, Result};
pub use self::fault::Unwind;
pub use self::files::{FileAccess, FileKind, Inputs};
use self::globals::{Cell, Globals};
use self::heap::Heap;
pub use self::load::MAX_LOAD_DEPTH;
use self::object::{Function, Object};
pub use self::operator::{Signature, operators};
pub(crate) use self::session::Embedding;
pub use self::session::Session;
pub(crate) use self::symbol::symbols;
pub use self::symbol::{Symbol, Symbols, Text};
pub use self::value::{Handle, Value};
pub use self::word::Word;
use crate::support::random::Seeding;
use crate::support::{Paged, Shared, Spare};

/// A stretch of one of the sources that the session has loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// Which source: see [`Lisp::source`].
    pub source: u32,
    /// Where in it.
    pub span: Span,
}

/// A function written outside Lisp, such as in Python.
pub trait External: Send + Sync {
    /// Calls it.
    fn call(&self, session: &mut Session, arguments: &[Value]) -> Result<Value>;

    /// Whether a run may pause inside it. It must then leave what follows such a call to [`Session::afterwards`].
    fn is_pausable(&self) -> bool {
        false
    }
}

/// A compiled form. It clones cheaply, and keeps its constants alive for as long as it exists.
#[derive(Clone)]
pub struct Compiled(Arc<CompiledForm>);

struct CompiledForm {
    function: Value,
    /// Its operation and operands, each the position of an argument or a constant, if it is one step of arithmetic.
    arithmetic: Option<(Arithmetic, [std::result::Result<usize, Value>; 2])>,
}

impl Compiled {
    /// The form's operation and operands, if it is one step of arithmetic on its arguments and constants.
    pub(crate) fn arithmetic<T>(
        &self,
        argument: impl Fn(usize) -> T,
        constant: impl Fn(Value) -> T,
    ) -> Option<(Arithmetic, [T; 2])> {
        let (operation, operands) = self.0.arithmetic?;
        Some((operation, operands.map(|operand| operand.map_or_else(&constant, &argument))))
    }
}

/// An operation on two numbers that needs no session. It gives nothing for what only the full function can do.
pub(crate) type Arithmetic = fn(Value, Value) -> Option<Value>;

impl std::fmt::Debug for Compiled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Compiled")
    }
}

/// The heap, the global environment and the evaluator's stacks.
#[derive(Clone, Default)]
pub struct Lisp {
    heap: Heap,
    globals: Globals,
    codes: machine::Codes,
    /// Registers, arguments and protected values.
    stack: Vec<Value>,
    frames: Vec<machine::Frame>,
    guards: Vec<machine::Guard>,
    pausing: pause::Pausing,
    /// The values that special variables go back to.
    bindings: Vec<(Cell, Value)>,
    /// The values of the last form that gave other than one.
    values: Vec<Value>,
    /// Whether `values` belongs to the result in hand. It is true only between a producer and its consumer.
    many: bool,
    /// What `many` was when the last public call returned.
    had_many: bool,
    /// The values of the exit that is on its way out.
    leaving: Vec<Value>,
    cleanups: machine::Cleanups,
    /// How deeply Rust code has called back into the evaluator.
    depth: u32,
    stack_segments: u32,
    steps: u32,
    /// How many tokens guards have taken.
    tokens: i64,
    /// Numbers generated symbols.
    serial: i64,
    /// How many compilations are under way. They hold values in Rust, so nothing is collected meanwhile.
    compiling: u32,
    /// The top-level form that is being evaluated, and how many frames there were when it began.
    site: (Option<Place>, usize),
    sources: Paged<Source>,
    compiled: Shared<Vec<Weak<CompiledForm>>>,
    loads: Shared<load::Loads>,
    files: Shared<files::Files>,
    fixed: Vec<fixed::Fixed>,
    /// How the seeds that a file sets become the seeds that it gets.
    pub(crate) seeding: Seeding,
    /// Whether `random` has drawn, or a stream has been made or replaced after use.
    pub(crate) has_drawn: bool,
    /// How many states `(make-random-state t)` has made.
    fresh_states: u64,
    /// File streams that hold unwritten text.
    unflushed: Vec<Handle>,
    formula: Spare<Option<machine::Formula>>,
}

pub(crate) fn install(session: &mut Session) {
    for name in builtin::SYMBOLS.into_iter().flatten().chain(names::SYMBOLS) {
        session.symbols.intern(name);
    }
    globals::install(session);
    operator::install(session);
}

impl Lisp {
    /// A source that was loaded.
    pub fn source(&self, place: Place) -> &Source {
        &self.sources[place.source as usize]
    }

    /// The call of the command that is running now.
    pub fn call_site(&self) -> Option<Place> {
        self.place_above(self.site.1).or(self.site.0)
    }

    /// Points a diagnostic at `place`, unless it has a place already.
    pub fn locate(&self, diagnostic: Diagnostic, place: Option<Place>) -> Diagnostic {
        match place {
            Some(place) if diagnostic.source.is_none() => diagnostic.at(self.source(place), place.span, ""),
            _ => diagnostic,
        }
    }

    /// Makes a command return several values: `return Ok(session.lisp.values(&[a, b]))`.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> Value {
        self.values.clear();
        self.values.extend_from_slice(values);
        self.many = true;
        values.first().copied().unwrap_or_default()
    }

    /// Every value that the last `call` or `evaluate` gave, given its first.
    pub fn all_values(&self, first: Value) -> Vec<Value> {
        if (self.many || self.had_many) && self.begins_with(first) { self.values.clone() } else { vec![first] }
    }

    fn begins_with(&self, first: Value) -> bool {
        self.values.first().copied().unwrap_or_default() == first
    }

    /// Keeps a value alive until the native function or command that is running returns. Where none is, use
    /// [`Session::keeping_alive`].
    #[inline]
    pub fn protect(&mut self, value: Value) {
        // Outside any call, nothing would ever let go of the value.
        if !self.stack.is_empty() || self.compiling > 0 {
            self.stack.push(value);
        }
    }

    /// Starts a stretch of work in which [`Lisp::protect`] holds, and gives the mark to release at.
    pub(crate) fn begin_protecting(&mut self) -> usize {
        self.stack.push(Value::Nil);
        self.stack.len() - 1
    }

    /// Lets go of every value that was protected since `mark` was taken.
    pub(crate) fn unprotect(&mut self, mark: usize) {
        self.stack.truncate(mark);
    }

    /// A function object for code outside Lisp.
    pub fn external(&mut self, function: Arc<dyn External>) -> Value {
        self.add(Object::Function(Function::External(function)))
    }

    /// Whether the value is a function object, or a symbol that names a function.
    pub fn is_callable(&self, value: Value) -> bool {
        let function = value.symbol().map_or(value, |name| self.globals.function_of(name));
        self.function(function)
            .is_some_and(|function| !function.is_macro() && !matches!(function, Function::Unsupported(..)))
    }
}
