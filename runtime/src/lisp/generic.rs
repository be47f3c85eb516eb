//! Generic functions. The library combines the methods that suit a call into one function, and the generic function
//! remembers it for arguments of the same classes.

use smallvec::SmallVec;

use super::builtin::built_in_precedence;
use super::heap::Heap;
use super::object::{Function, Object};
use crate::lisp::{Result, Session, Value};

/// How many combinations of classes are remembered before all are forgotten.
const MAX_REMEMBERED: usize = 512;

#[derive(Clone)]
pub(super) struct Generic {
    pub name: Value,
    /// Gives the function to call, from the list of arguments.
    pub combine: Value,
    /// How many of the leading arguments decide.
    pub deciding: usize,
    /// The values that methods are specialised on with `eql`.
    pub singled_out: Vec<Value>,
    /// The kinds of some arguments, and their function.
    pub remembered: Vec<(SmallVec<[Kind; 2]>, Value)>,
}

/// As much of an argument as can decide between methods.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Class(crate::lisp::Handle),
    BuiltIn(Option<crate::lisp::Symbol>),
    SingledOut(usize),
}

impl Generic {
    /// Nothing for a number on the heap, if it could be `eql` to another.
    #[inline(always)]
    fn kind(&self, heap: &Heap, argument: &Value) -> Option<Kind> {
        let object = heap.object(argument);
        if !self.singled_out.is_empty() {
            if matches!(object, Object::Rational(_) | Object::Complex(_)) {
                return None;
            }
            if let Some(at) = self.singled_out.iter().position(|value| value == argument) {
                return Some(Kind::SingledOut(at));
            }
        }
        match object {
            Object::Instance(instance) => match instance.class {
                Value::Object(class) => Some(Kind::Class(class)),
                _ => None,
            },
            _ => Some(Kind::BuiltIn(built_in_precedence(*argument, object).first().copied())),
        }
    }

    fn kinds(&self, heap: &Heap, arguments: &[Value]) -> Option<SmallVec<[Kind; 2]>> {
        arguments.get(..self.deciding)?.iter().map(|argument| self.kind(heap, argument)).collect()
    }

    /// The function for these arguments, if it is remembered.
    #[inline(never)]
    pub fn cached(&self, heap: &Heap, arguments: &[Value]) -> Option<&Value> {
        let found = match *arguments.get(..self.deciding)? {
            [only] => {
                let kind = self.kind(heap, &only)?;
                self.remembered.iter().find(|(known, _)| known[0] == kind)
            }
            [first, second] => {
                let kinds = [self.kind(heap, &first)?, self.kind(heap, &second)?];
                self.remembered.iter().find(|(known, _)| known[0] == kinds[0] && known[1] == kinds[1])
            }
            _ => {
                let kinds = self.kinds(heap, arguments)?;
                self.remembered.iter().find(|(known, _)| *known == kinds)
            }
        };
        found.map(|(_, function)| function)
    }

    /// Adds the values that it holds to a list. A remembered class stays alive, so that no other takes its place.
    pub fn add_children(&self, found: &mut Vec<Value>) {
        found.extend([self.name, self.combine].iter().chain(&self.singled_out));
        for (kinds, function) in &self.remembered {
            found.push(*function);
            found.extend(kinds.iter().filter_map(|kind| match *kind {
                Kind::Class(class) => Some(Value::Object(class)),
                _ => None,
            }));
        }
    }
}

impl Session {
    /// The function that stands for the generic one at `first` on the stack, given the arguments that follow it.
    pub(super) fn effective_method(&mut self, first: usize, count: usize) -> Result<Value> {
        let (callee, heap) = (self.lisp.stack[first], &self.lisp.heap);
        let Some(Function::Generic(generic)) = self.lisp.function(callee) else { return Ok(callee) };
        let arguments = &self.lisp.stack[first + 1..][..count];
        if let Some(&function) = generic.cached(heap, arguments) {
            return Ok(function);
        }
        let (kinds, combine) = (generic.kinds(heap, arguments), generic.combine);
        let list = self.lisp.heap.list(arguments, Value::Nil);
        let function = self.call(combine, &[list])?;
        if let (Some(kinds), Some(Object::Function(Function::Generic(generic)))) = (kinds, self.lisp.object_mut(callee))
            && kinds.len() == generic.deciding
        {
            if generic.remembered.len() >= MAX_REMEMBERED {
                generic.remembered.clear();
            }
            generic.remembered.push((kinds, function));
        }
        Ok(function)
    }
}
