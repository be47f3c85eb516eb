//! Everything on the heap that is not a list cell.
//!
//! Invariant: whatever can be large sits behind a [`Shared`] or an `Arc`, so copying a page of objects is cheap.

use std::sync::Arc;

use num_rational::BigRational;
use smallvec::SmallVec;

use super::External;
use super::generic::Generic;
use super::operator::Operator;
use super::pages::Items;
use super::path::Pathname;
use super::stream::Stream;
use super::table::{ENTRY_BYTES, Table};
use crate::lisp::{Command, Handle, Symbol, Value};
use crate::support::Shared;

#[derive(Clone, Default)]
pub(super) enum Object {
    #[default]
    Free,
    String(Shared<Text>),
    /// An integer or a ratio that is too large for a [`Value`].
    Rational(Arc<BigRational>),
    Complex(Arc<[Value; 2]>),
    Array(Shared<Array>),
    Table(Shared<Table>),
    Function(Function),
    /// A variable that closures share and change, or a slot that instances share.
    ClosedVariable(Value),
    Class(Shared<Class>),
    /// An instance of a class, a structure or a condition.
    Instance(Shared<Instance>),
    Stream(Shared<Stream>),
    Pathname(Arc<Pathname>),
    RandomState(Shared<RandomState>),
}

/// A string's characters.
#[derive(Clone)]
pub(super) struct Text {
    pub text: String,
    /// Whether characters can be found by their byte, in constant time.
    pub ascii: bool,
}

impl Text {
    pub fn new(text: String) -> Self {
        Self { ascii: text.is_ascii(), text }
    }
}

#[derive(Clone)]
pub(super) struct Array {
    /// The elements in row-major order.
    pub items: Items<Value>,
    /// The dimensions, unless this is a vector.
    pub shape: Option<Vec<usize>>,
    pub fill_pointer: Option<usize>,
}

impl Array {
    pub fn vector(items: Vec<Value>) -> Self {
        Self { items: items.into(), shape: None, fill_pointer: None }
    }

    /// How many elements come before the fill pointer.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.fill_pointer.unwrap_or(self.items.len())
    }

    /// Those elements.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Value> + '_ {
        self.items.iter().take(self.length())
    }

    /// The same in one piece, for which a long array is copied.
    pub fn active(&self) -> &[Value] {
        &self.items.as_slice()[..self.length()]
    }
}

#[derive(Clone)]
pub(super) struct Class {
    pub name: Symbol,
    pub is_structure: bool,
    /// This class and its ancestors, the most specific first.
    pub precedence: Vec<Symbol>,
    /// The names of an instance's slots, inherited ones included.
    pub slots: Vec<Symbol>,
    /// The library's own description of the class.
    pub details: Value,
    /// How each slot of an instance is first filled, as the details say. A structure has none of this.
    pub filling: Vec<Filling>,
}

#[derive(Clone)]
pub(super) struct Filling {
    pub initargs: SmallVec<[Symbol; 2]>,
    /// A function of no arguments, or `nil`.
    pub initform: Value,
    /// What stands in the slot if all instances share it, or `nil`.
    pub shared: Value,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub class: Value,
    pub slots: SmallVec<[Value; 4]>,
}

#[derive(Clone)]
pub(super) struct Closure {
    /// Its place among the session's code.
    pub code: Handle,
    pub captured: Option<triomphe::Arc<[Value]>>,
}

#[derive(Clone)]
pub(super) enum Function {
    Operator(&'static Operator),
    /// An entry of the library that has not been used yet.
    Library(&'static super::library::Entry),
    Closure(Closure),
    Generic(Shared<Generic>),
    /// A macro, whose function takes the whole form.
    Macro(Value),
    Command(&'static Command),
    /// The macro that quotes a command's arguments, and the function that it passes them to.
    CommandMacro(&'static Command, Value),
    External(Arc<dyn External>),
    /// A name that ACT-R or Common Lisp has and mindfield lacks, with the way out.
    Unsupported(Arc<(&'static str, &'static str)>),
}

impl Function {
    /// Whether a call is compiled specially, so that there is no function to pass around.
    pub fn is_macro(&self) -> bool {
        match self {
            Self::Operator(operator) => operator.is_macro(),
            Self::Library(entry) => entry.is_macro,
            Self::Macro(_) | Self::CommandMacro(..) => true,
            _ => false,
        }
    }
}

impl Object {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        const VALUE: usize = size_of::<Value>();
        size_of::<Self>()
            + match self {
                Self::Free | Self::ClosedVariable(_) => 0,
                Self::String(string) => 64 + string.text.capacity(),
                Self::Rational(number) => 128 + (number.numer().bits() + number.denom().bits()) as usize / 8,
                Self::Array(array) => 160 + VALUE * array.items.len(),
                Self::Table(table) => 320 + ENTRY_BYTES * table.extent(),
                Self::Instance(instance) => 80 + VALUE * instance.slots.len(),
                Self::Stream(stream) => 128 + stream.bytes(),
                Self::RandomState(_) => size_of::<rand_mt::Mt>(),
                Self::Pathname(_) => 512,
                _ => 96,
            }
    }

    /// Adds the values that it holds to a list.
    pub fn add_children(&self, found: &mut Vec<Value>) {
        match self {
            Self::Complex(parts) => found.extend(**parts),
            Self::Array(array) => {
                found.extend(array.items.iter().filter(|item| matches!(item, Value::Cons(_) | Value::Object(_))))
            }
            Self::Table(table) => found.extend(table.pairs().flat_map(|(key, value)| [key, value])),
            Self::Function(Function::Closure(closure)) => found.extend(closure.captured.as_deref().unwrap_or_default()),
            Self::Function(Function::Generic(generic)) => generic.add_children(found),
            Self::Function(Function::Macro(value) | Function::CommandMacro(_, value)) | Self::ClosedVariable(value) => {
                found.push(*value);
            }
            Self::Class(class) => {
                found.push(class.details);
                found.extend(class.filling.iter().flat_map(|filling| [filling.initform, filling.shared]));
            }
            Self::Instance(instance) => found.extend(instance.slots.iter().chain([&instance.class])),
            Self::Stream(stream) => found.extend(stream.targets()),
            _ => {}
        }
    }
}

/// A state of Lisp's `random`.
#[derive(Clone)]
pub(super) struct RandomState {
    pub seed: u64,
    /// Made at the first draw, since most states are never drawn from.
    pub generator: Option<Box<rand_mt::Mt>>,
}
