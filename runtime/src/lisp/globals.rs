//! The global environment: a cell for each name that code has mentioned, and dynamic binding.

use super::Lisp;
use super::heap::Allowance;
use super::names::UNBOUND;
use super::object::Object;
use super::pages::Pages;
use super::stream::Stream;
use crate::lisp::{Session, Symbol, Value};
use crate::support::{Layered, Shared};

/// The position of a [`Global`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(u32);

/// How a variable has been declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declared {
    Not,
    Special,
    Constant,
    /// The cell's value is the expansion.
    SymbolMacro,
}

#[derive(Clone)]
pub(super) struct Global {
    pub name: Symbol,
    pub declared: Declared,
    /// Whether its value was given from outside.
    pub is_fixed: bool,
    pub value: Value,
    /// A function object, or `nil`.
    pub function: Value,
    pub properties: Value,
    /// The class of this name, or `nil`.
    pub class: Value,
}

impl Default for Global {
    fn default() -> Self {
        Self {
            name: Symbol::T,
            declared: Declared::Not,
            is_fixed: false,
            value: UNBOUND,
            function: Value::Nil,
            properties: Value::Nil,
            class: Value::Nil,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Globals {
    cells: Pages<Global, 32>,
    count: u32,
    index: Layered<Symbol, Cell>,
}

impl Globals {
    pub fn find(&self, name: Symbol) -> Option<&Global> {
        self.index.get(&name).map(|&cell| &self[cell])
    }

    pub fn cell(&mut self, name: Symbol) -> Cell {
        self.index.get(&name).copied().unwrap_or_else(|| {
            let cell = Cell(self.count);
            self.count += 1;
            self[cell].name = name;
            self.index.insert(name, cell);
            cell
        })
    }

    pub fn entry(&mut self, name: Symbol) -> &mut Global {
        let cell = self.cell(name);
        &mut self[cell]
    }

    pub fn function_of(&self, name: Symbol) -> Value {
        self.find(name).map_or(Value::Nil, |global| global.function)
    }

    pub fn declared(&self, name: Symbol) -> Declared {
        self.find(name).map_or(Declared::Not, |global| global.declared)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Global> {
        (0..self.count).map(|at| &self[Cell(at)])
    }
}

impl std::ops::Index<Cell> for Globals {
    type Output = Global;

    #[inline(always)]
    fn index(&self, cell: Cell) -> &Global {
        &self.cells[cell.0 as usize]
    }
}

impl std::ops::IndexMut<Cell> for Globals {
    #[inline(always)]
    fn index_mut(&mut self, cell: Cell) -> &mut Global {
        &mut self.cells[cell.0 as usize]
    }
}

/// Declares the special variables that the evaluator itself reads. They take the first cells, in this order.
macro_rules! standard_variables {
    ($($constant:ident = $name:literal),* $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }
        $(pub(super) const $constant: Cell = Cell(Position::$constant as u32);)*
        const STANDARD: &[&str] = &[$($name),*];
    };
}

standard_variables! {
    STANDARD_OUTPUT = "*STANDARD-OUTPUT*", STANDARD_INPUT = "*STANDARD-INPUT*", FEATURES = "*FEATURES*",
    PRINT_PRETTY = "*PRINT-PRETTY*", PRINT_CASE = "*PRINT-CASE*", PRINT_LENGTH = "*PRINT-LENGTH*",
    PRINT_LEVEL = "*PRINT-LEVEL*", PRINT_RIGHT_MARGIN = "*PRINT-RIGHT-MARGIN*", RANDOM_STATE = "*RANDOM-STATE*",
    FLOAT_FORMAT = "*READ-DEFAULT-FLOAT-FORMAT*", LOAD_TRUENAME = "*LOAD-TRUENAME*", LOAD_PATHNAME = "*LOAD-PATHNAME*",
    DEFAULT_PATHNAME = "*DEFAULT-PATHNAME-DEFAULTS*", PRINTERS = "%*PRINTERS*", PRINT_BASE = "*PRINT-BASE*",
    PRINT_RADIX = "*PRINT-RADIX*", READ_BASE = "*READ-BASE*", READ_EVAL = "*READ-EVAL*",
}

/// `:SBCL` is here because files that choose by implementation should do what they do in the one that is followed.
const FEATURE_NAMES: [&str; 9] = [
    ":SBCL",
    ":MINDFIELD",
    ":ACT-R-7.27.7",
    ":ACT-R-7.27",
    ":ACT-R-7",
    ":ACT-R",
    ":SINGLE-THREADED-ACT-R",
    ":ANSI-CL",
    ":COMMON-LISP",
];

pub(super) fn install(session: &mut Session) {
    session.lisp.heap.allowance = Allowance::new(super::collect::MIN_ALLOWANCE);
    let mut define = |declared, names: &[&str], make: fn(&mut Session) -> Value| {
        let value = make(session);
        for name in names {
            let global = session.lisp.globals.entry(session.symbols.intern(name));
            (global.declared, global.value) = (declared, value);
        }
    };
    let special = Declared::Special;
    define(special, STANDARD, |_| Value::Nil);
    define(special, &["*PRINT-CIRCLE*", "*PRINT-READABLY*", "*LOAD-VERBOSE*", "*LOAD-PRINT*", "*MODULES*"], |_| {
        Value::Nil
    });
    define(
        special,
        &[
            "*COMPILE-FILE-PATHNAME*",
            "*COMPILE-FILE-TRUENAME*",
            "*COMPILE-VERBOSE*",
            "%*HANDLERS*",
            "%*RESTARTS*",
            "%*INITIALIZERS*",
        ],
        |_| Value::Nil,
    );
    define(special, &["*PRINT-PRETTY*", "*PRINT-ESCAPE*", "*PRINT-ARRAY*", "*READ-EVAL*"], |_| Value::T);
    define(special, &["*PRINT-MISER-WIDTH*", "*PRINT-LINES*", "*DEBUGGER-HOOK*", "*POSIX-ARGV*"], |_| Value::Nil);
    define(special, &["*PRINT-BASE*", "*READ-BASE*"], |_| Value::Int(10));
    define(special, &["*PRINT-CASE*"], |s| s.symbol_named(":UPCASE"));
    define(special, &["*PACKAGE*"], |s| s.symbol_named(":COMMON-LISP-USER"));
    define(special, &["*READ-DEFAULT-FLOAT-FORMAT*"], |s| s.symbol_named("SINGLE-FLOAT"));
    define(special, &["*DEFAULT-PATHNAME-DEFAULTS*"], |s| s.lisp.add(Object::Pathname(Default::default())));
    define(special, &["*RANDOM-STATE*"], |s| s.lisp.random_state(rand_mt::Mt::DEFAULT_SEED.into()));
    let terminal =
        ["*STANDARD-OUTPUT*", "*STANDARD-INPUT*", "*TRACE-OUTPUT*", "*TERMINAL-IO*", "*QUERY-IO*", "*DEBUG-IO*"];
    define(special, &terminal, |s| s.lisp.add(Object::Stream(Shared::new(Stream::Console))));
    define(special, &["*ERROR-OUTPUT*"], |s| s.lisp.add(Object::Stream(Shared::new(Stream::Errors(String::new())))));
    define(special, &["*FEATURES*"], |s| {
        let features = FEATURE_NAMES.map(|name| s.symbol_named(name));
        s.lisp.list(features)
    });
    for (name, value) in CONSTANTS {
        let global = session.lisp.globals.entry(session.symbols.intern(name));
        (global.declared, global.value) = (Declared::Constant, value);
    }
}

const CONSTANTS: [(&str, Value); 21] = [
    ("T", Value::T),
    ("PI", Value::double(std::f64::consts::PI)),
    ("MOST-POSITIVE-FIXNUM", Value::Int((1 << 62) - 1)),
    ("MOST-NEGATIVE-FIXNUM", Value::Int(-(1 << 62))),
    ("MOST-POSITIVE-SINGLE-FLOAT", Value::single(f32::MAX)),
    ("MOST-NEGATIVE-SINGLE-FLOAT", Value::single(f32::MIN)),
    ("MOST-POSITIVE-SHORT-FLOAT", Value::single(f32::MAX)),
    ("MOST-NEGATIVE-SHORT-FLOAT", Value::single(f32::MIN)),
    ("MOST-POSITIVE-DOUBLE-FLOAT", Value::double(f64::MAX)),
    ("MOST-NEGATIVE-DOUBLE-FLOAT", Value::double(f64::MIN)),
    ("MOST-POSITIVE-LONG-FLOAT", Value::double(f64::MAX)),
    ("MOST-NEGATIVE-LONG-FLOAT", Value::double(f64::MIN)),
    ("LEAST-POSITIVE-SINGLE-FLOAT", Value::single(f32::from_bits(1))),
    ("LEAST-POSITIVE-DOUBLE-FLOAT", Value::double(f64::from_bits(1))),
    ("LEAST-NEGATIVE-SINGLE-FLOAT", Value::single(-f32::from_bits(1))),
    ("LEAST-NEGATIVE-DOUBLE-FLOAT", Value::double(-f64::from_bits(1))),
    ("LEAST-POSITIVE-NORMALIZED-SINGLE-FLOAT", Value::single(f32::MIN_POSITIVE)),
    ("LEAST-POSITIVE-NORMALIZED-DOUBLE-FLOAT", Value::double(f64::MIN_POSITIVE)),
    ("SINGLE-FLOAT-EPSILON", Value::single(5.960_465e-8)),
    ("DOUBLE-FLOAT-EPSILON", Value::double(1.110_223_024_625_156_8e-16)),
    ("INTERNAL-TIME-UNITS-PER-SECOND", Value::Int(1_000_000)),
];

impl Lisp {
    /// The value of a global variable, if it has one.
    pub fn variable(&self, name: Symbol) -> Option<Value> {
        self.globals.find(name).map(|global| global.value).filter(|value| *value != UNBOUND)
    }

    /// Defines a special variable, as `defparameter` does.
    pub fn define_variable(&mut self, name: Symbol, value: Value) {
        let global = self.globals.entry(name);
        (global.declared, global.value) = (Declared::Special, value);
    }

    /// Makes `name` call a function object, as `defun` does.
    pub fn define_function(&mut self, name: Symbol, function: Value) {
        self.globals.entry(name).function = function;
    }

    /// Gives a special variable a value until [`Lisp::unbind`].
    pub(super) fn bind(&mut self, cell: Cell, value: Value) {
        let earlier = std::mem::replace(&mut self.globals[cell].value, value);
        self.bindings.push((cell, earlier));
    }

    /// Undoes all but the first `count` bindings.
    #[inline]
    pub(super) fn unbind(&mut self, count: usize) {
        while self.bindings.len() > count
            && let Some((cell, earlier)) = self.bindings.pop()
        {
            self.globals[cell].value = earlier;
        }
    }
}

impl Session {
    /// Does some work out of reach of the handlers of conditions that are waiting.
    pub fn without_handlers(&mut self, work: impl FnOnce(&mut Self) -> super::Result<Value>) -> super::Result<Value> {
        const HANDLERS: Symbol = Symbol::of("%*HANDLERS*");
        let (cell, bindings) = (self.lisp.globals.cell(HANDLERS), self.lisp.bindings.len());
        if self.lisp.globals[cell].value.is_nil() {
            return work(self);
        }
        self.lisp.bind(cell, Value::Nil);
        let outcome = work(self);
        self.afterwards(outcome, move |s, outcome| {
            s.lisp.unbind(bindings);
            outcome
        })
    }

    /// The names of every function, macro and command that is defined now, in lower case, for completion.
    pub fn function_names(&self) -> Vec<String> {
        self.names_where(|global| global.function.is_true())
    }

    /// The names of the global variables that have values, in lower case.
    pub fn variable_names(&self) -> Vec<String> {
        self.names_where(|global| global.value != UNBOUND)
    }

    fn names_where(&self, wanted: fn(&Global) -> bool) -> Vec<String> {
        let names =
            self.lisp.globals.iter().filter(|global| wanted(global)).map(|global| self.symbols.lower(global.name));
        names.filter(|name| !name.starts_with(['%', '(', '#'])).collect()
    }
}
