//! The values in a compiled production.

use crate::lisp::Value;

/// A variable's place among a production's bindings.
pub(super) type Slot = u16;

/// A constant, or a variable by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Constant(Value),
    Variable(Slot),
}

impl Operand {
    #[inline]
    pub fn value(&self, bindings: &[Value]) -> Value {
        *self.place(bindings)
    }

    #[inline]
    pub fn place<'a>(&'a self, bindings: &'a [Value]) -> &'a Value {
        match self {
            Self::Constant(value) => value,
            Self::Variable(slot) => &bindings[usize::from(*slot)],
        }
    }
}
