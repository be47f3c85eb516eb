//! The instructions, and the compiled function that holds them.
//!
//! A frame is a stretch of the value stack, whose positions are the function's registers: the function itself, its
//! parameters, what it captured, and then its variables and temporaries. Invariant: an instruction reads all of its
//! operands before it writes its result, and code never changes once it is made, so clones and threads share it.

use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use smallvec::SmallVec;

use super::super::Place;
use super::super::arena::{Arena, Bits};
use super::super::globals::Cell;
use super::super::operator::Operator;
use super::quick::{Binary, Order, Ternary, Unary};
use crate::lisp::{Handle, Symbol, Value};

pub(in crate::lisp) type Register = u32;
/// A register, or the bitwise complement of a constant's position.
pub(in crate::lisp) type Operand = u32;
/// The position of an instruction.
pub(in crate::lisp) type Target = u32;

/// What the caller does with a call's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lisp) enum Mode {
    First,
    All,
    /// It returns them at once, so the callee may take over its frame.
    Tail,
}

/// The function is in `first` and `count` arguments follow. They become the start of the callee's frame.
#[derive(Clone, Copy)]
pub(in crate::lisp) struct Call {
    pub to: Register,
    pub first: Register,
    pub count: u32,
    pub mode: Mode,
}

/// What a guard waits for. Its register holds what is said here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lisp) enum Watch {
    /// An exit that names a token.
    Exit,
    /// A `throw` of a tag.
    Throw,
    /// A fault, to show to a function.
    Fault,
    /// Anything that leaves, for `unwind-protect`. The register will hold the list of values to go on with.
    Leaving,
    /// Nothing: it only remembers the special bindings.
    Nothing,
}

#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
pub(in crate::lisp) enum Op {
    Move { to: Register, from: Operand },
    Global { to: Register, cell: Cell },
    SetGlobal { is_update: bool, from: Operand, cell: Cell },
    Function { to: Register, cell: Cell },
    Bind { from: Operand, cell: Cell },
    Unbind { count: u32 },

    /// A variable that is both captured and set lives in a box on the heap. Any other is captured by its value.
    NewBox { to: Register, from: Operand },
    Unbox { to: Register, from: Register },
    SetBox { at: Register, from: Operand },
    /// Makes a closure of the function in `first` and the `count` values after it.
    Close { to: Register, first: Register, count: u32 },
    /// Copies what the running closure captured into registers.
    Unpack { first: Register },

    Jump { target: Target },
    /// A jump backwards, at which garbage may be collected.
    Loop { target: Target },
    JumpIf { when: bool, value: Operand, target: Target },
    JumpIfAtom { when: bool, value: Operand, target: Target },
    JumpIfEnd { when: bool, list: Operand, target: Target },
    JumpIfSame { when: bool, a: Operand, b: Operand, target: Target },
    JumpIfOrder { when: bool, order: Order, a: Operand, b: Operand, target: Target },

    Add { to: Register, a: Operand, b: Operand },
    Subtract { to: Register, a: Operand, b: Operand },
    Car { to: Register, list: Operand },
    Cdr { to: Register, list: Operand },
    Unary { kind: Unary, to: Register, a: Operand },
    Binary { kind: Binary, to: Register, a: Operand, b: Operand },
    Ternary { kind: Ternary, to: Register, a: Operand, b: Operand, c: Operand },
    Field { index: u16, to: Register, structure: Operand, class: Handle },
    SetField { index: u16, to: Register, value: Operand, structure: Operand, class: Handle },
    List { to: Register, first: Register, count: u32 },

    /// Fetches a global function into `first`, and calls it.
    CallGlobal { mode: Mode, to: Register, first: Register, count: u32, cell: Cell },
    Call(Call),
    /// The same, spreading the last argument.
    Apply(Call),
    Return { from: Operand },

    /// Makes some registers the values in hand.
    Values { to: Register, first: Register, count: u32 },
    /// Puts the values in hand, of which `first` has the first, into registers.
    Receive { first: Register, count: u32 },
    /// Replaces the first of the values in hand with a list of them all.
    Collect { at: Register },
    /// The reverse.
    Spread { at: Register },

    /// A number that tells this entry into a block from any other.
    Token { to: Register },
    /// What the guard stops goes on at `target`, with its values in hand and the first in the register after `at`.
    Guard { watch: Watch, at: Register, target: Target },
    Unguard,
    /// Begins the cleanup forms after a protected form has ended well.
    CleanUp,
    /// Ends them, and goes on with whatever was leaving.
    EndCleanUp { at: Register },
    /// Forgets the values in hand but for the first.
    Narrow,
    Exit { token: Operand, value: Operand },
    Throw { tag: Operand, value: Operand },
    /// Stands for a malformed form.
    Fail,
}

impl Op {
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Jump { target }
            | Self::Loop { target }
            | Self::JumpIf { target, .. }
            | Self::JumpIfAtom { target, .. }
            | Self::JumpIfEnd { target, .. }
            | Self::JumpIfSame { target, .. }
            | Self::JumpIfOrder { target, .. }
            | Self::Guard { target, .. } => Some(target),
            _ => None,
        }
    }
}

/// The ordinary function behind an instruction.
#[derive(Clone, Copy)]
pub(in crate::lisp) enum Callee {
    Operator(&'static Operator),
    Global(Symbol),
}

/// What is done when an instruction cannot do its work.
#[derive(Default)]
pub(in crate::lisp) enum Otherwise {
    #[default]
    Nothing,
    /// The function is called, which also words any error. A jump has no `to`.
    Call {
        callee: Callee,
        arguments: SmallVec<[Operand; 4]>,
        to: Option<Register>,
    },
    Fail(Diagnostic),
}

/// What is seldom needed of an instruction.
pub(in crate::lisp) struct Note {
    pub place: Option<Place>,
    pub otherwise: Otherwise,
}

/// How a function's arguments are laid out in its frame: in the order of these fields.
#[derive(Clone, Default)]
pub(in crate::lisp) struct Parameters {
    pub required: usize,
    pub optional: usize,
    pub rest: bool,
    pub keys: Option<Vec<Value>>,
    pub other_keys: bool,
}

impl Parameters {
    pub fn registers(&self) -> usize {
        self.required + self.optional + usize::from(self.rest) + self.keys.as_ref().map_or(0, Vec::len)
    }

    /// How many arguments it takes, if they are all required.
    pub fn plain_count(&self) -> Option<u32> {
        (self.optional == 0 && !self.rest && self.keys.is_none()).then_some(self.required as u32)
    }
}

/// A function's code.
pub(in crate::lisp) struct Lambda {
    pub ops: Box<[Op]>,
    pub constants: Box<[Value]>,
    /// How many registers its frame has.
    pub size: usize,
    /// How many arguments need no spreading; [`u32::MAX`] if they always do.
    pub plain_count: u32,
    /// Whether its faults have places. One that has none does not take over the frame of one that has.
    pub is_placed: bool,
    pub notes: Box<[Note]>,
    pub name: Symbol,
    pub lambda_list: Value,
    pub parameters: Parameters,
}

impl Lambda {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        2 * size_of::<Self>() + size_of_val(&*self.ops) + size_of_val(&*self.notes) + size_of_val(&*self.constants)
    }

    /// The value of an operand that is not a register.
    pub fn constant(&self, operand: Operand) -> Option<Value> {
        self.constants.get(!operand as usize).copied()
    }

    /// The instruction that is the whole of it, and gives its value.
    pub fn only_step(&self) -> Option<(Op, &Otherwise)> {
        match (&*self.ops, &self.notes[0].otherwise) {
            (&[op, Op::Return { from }], step @ &Otherwise::Call { to, .. }) if to == Some(from) => Some((op, step)),
            _ => None,
        }
    }
}

/// All of a session's code. It stands apart from the heap, so that the machine can read one as it changes the other.
#[derive(Clone, Default)]
pub(in crate::lisp) struct Codes(Arena<Option<Arc<Lambda>>, 64>);

impl Codes {
    pub fn add(&mut self, code: Lambda) -> Handle {
        self.0.add(Some(Arc::new(code)))
    }

    #[inline(always)]
    pub fn get(&self, code: Handle) -> &Lambda {
        self.shared(code)
    }

    #[inline(always)]
    pub fn shared(&self, code: Handle) -> &Arc<Lambda> {
        self.0.get(code).as_ref().expect("a function keeps its code alive")
    }

    pub fn iter(&self) -> impl Iterator<Item = &Lambda> {
        self.0.iter().filter_map(Option::as_deref)
    }

    pub fn keep(&mut self, alive: Bits) {
        self.0.keep(alive, true);
    }
}
