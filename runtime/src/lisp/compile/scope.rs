//! What names mean while a form is compiled.
//!
//! Every lexical variable, local function and block is a slot of its function's frame. A closure shares the slot
//! itself until the scope ends, and only then is the value moved to the heap, so that code which captures
//! nothing pays nothing.

use super::super::fault::malformed;
use super::super::globals::{Cell, Declared, Global};
use super::super::names::UNBOUND;
use super::super::object::{Function, Object};
use super::{Compiler, Node};
use crate::lisp::{Handle, Result, Session, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Variable,
    Function,
    Block,
    Tag,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// A slot in the frame of the function at this level of nesting.
    Slot { level: usize, slot: usize },
    /// A variable that is declared special here.
    Special,
    /// A symbol macro's expansion, or a local macro's function.
    Macro(Value),
}

pub(super) struct Name {
    pub space: Space,
    pub name: Value,
    pub meaning: Meaning,
    pub used: bool,
    pub captured: bool,
    /// For a tag, the statement that follows it.
    pub statement: usize,
}

/// Where a new closure finds a variable that it captures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Capture {
    Slot(usize),
    /// Among those that the enclosing closure captured.
    Inherited(usize),
}

#[derive(Default)]
pub(super) struct Frame {
    pub next: usize,
    pub size: usize,
    pub captures: Vec<Capture>,
    pub constants: Vec<Value>,
}

/// The extent of the names and slots at the start of a scope.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub names: usize,
    pub slot: usize,
}

impl Session {
    /// One of the variables that the running closure captured.
    #[inline]
    pub(super) fn captured_variable(&self, base: usize, index: usize) -> Handle {
        match self.lisp.function(self.lisp.stack[base]) {
            Some(Function::Closure(closure)) => closure.captured[index],
            _ => unreachable!("only a closure's code refers to captured variables"),
        }
    }
}

impl Compiler<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("forms are compiled inside a function")
    }

    pub(super) fn new_slot(&mut self) -> usize {
        let frame = self.frame();
        frame.next += 1;
        frame.size = frame.size.max(frame.next);
        frame.next - 1
    }

    pub(super) fn mark(&mut self) -> Mark {
        Mark { names: self.names.len(), slot: self.frame().next }
    }

    /// Ends a scope, and says whether a closure captured any of its slots.
    pub(super) fn leave(&mut self, mark: Mark) -> bool {
        self.frame().next = mark.slot;
        self.names.drain(mark.names..).any(|name| name.captured)
    }

    pub(super) fn declare(&mut self, space: Space, name: Value, meaning: Meaning) -> &mut Name {
        self.names.push_mut(Name { space, name, meaning, used: false, captured: false, statement: 0 })
    }

    pub(super) fn declare_slot(&mut self, space: Space, name: Value, slot: usize) -> &mut Name {
        self.declare(space, name, Meaning::Slot { level: self.frames.len() - 1, slot })
    }

    /// Makes a slot a variable. If the variable is special, gives the cell that must be bound to the slot's value.
    pub(super) fn declare_variable(&mut self, name: Value, slot: usize, specials: &[Value]) -> Result<Option<Cell>> {
        let symbol = self.settable(name)?;
        let special = self.lisp.globals.declared(symbol) == Declared::Special
            && (!self.in_library || self.symbols.name(symbol).ends_with('*'));
        if special || specials.contains(&name) {
            self.declare(Space::Variable, name, Meaning::Special);
            return Ok(Some(self.lisp.globals.cell(symbol)));
        }
        self.declare_slot(Space::Variable, name, slot);
        Ok(None)
    }

    fn settable(&self, name: Value) -> Result<Symbol> {
        match name {
            Value::Symbol(symbol)
                if !symbol.is_keyword()
                    && (self.in_library || self.lisp.globals.declared(symbol) != Declared::Constant) =>
            {
                Ok(symbol)
            }
            Value::Symbol(_) | Value::Nil => Err(malformed(
                format!("{} is a constant, so it cannot be set or bound", self.quoted_briefly(name)),
                "choose another name",
            )),
            _ => Err(self.wrong_type("the name of a variable", name)),
        }
    }

    pub(super) fn lookup(&self, space: Space, name: Value) -> Option<usize> {
        self.names.iter().rposition(|known| known.space == space && known.name == name)
    }

    /// Where the current function finds a name's slot, if it has one.
    fn reach(&mut self, index: usize) -> Option<Capture> {
        let name = &mut self.names[index];
        let Meaning::Slot { level, slot } = name.meaning else { return None };
        name.used = true;
        name.captured |= level + 1 < self.frames.len();
        Some(self.frames[level + 1..].iter_mut().fold(Capture::Slot(slot), |outer, frame| {
            Capture::Inherited(frame.captures.iter().position(|&known| known == outer).unwrap_or_else(|| {
                frame.captures.push(outer);
                frame.captures.len() - 1
            }))
        }))
    }

    /// Code that reads a name's slot.
    pub(super) fn reference(&mut self, index: usize) -> Node {
        match self.reach(index) {
            Some(Capture::Slot(slot)) => Node::Local(slot),
            Some(Capture::Inherited(index)) => Node::new(move |s, base| {
                Ok(match *s.lisp.heap.objects.get(s.captured_variable(base, index)) {
                    Object::OpenVariable(slot) => s.lisp.stack[slot],
                    Object::ClosedVariable(value) => value,
                    _ => unreachable!("a closure keeps its variables alive"),
                })
            }),
            None => Node::Constant(self.names[index].name),
        }
    }

    fn lexical(&self, name: Value) -> Option<usize> {
        self.lookup(Space::Variable, name).filter(|&index| matches!(self.names[index].meaning, Meaning::Slot { .. }))
    }

    pub(super) fn variable(&mut self, name: Symbol) -> Node {
        if let Some(index) = self.lexical(name.into()) {
            return self.reference(index);
        }
        if name == crate::lisp::Symbol::T {
            return Node::Constant(Value::T);
        }
        let (cell, place) = (self.lisp.globals.cell(name), self.place);
        self.lisp.note_mention(cell, true);
        Node::new(move |s, _| match s.lisp.globals[cell] {
            Global { value: Value::Symbol(marker), .. } if UNBOUND.is(marker) => {
                Err(s.with_place(s.unbound_variable(name), place))
            }
            Global { value, is_fixed: false, .. } => Ok(value),
            Global { value, .. } => {
                s.lisp.note_read(cell);
                Ok(value)
            }
        })
    }

    /// Code that sets a variable, and gives the value.
    pub(super) fn assignment(&mut self, name: Value, form: Value) -> Result<Node> {
        let value = self.one(form)?;
        Ok(match self.lexical(name).and_then(|index| self.reach(index)) {
            Some(Capture::Slot(slot)) => Node::new(move |s, base| {
                let value = value.eval(s, base)?;
                s.lisp.stack[base + slot] = value;
                Ok(value)
            }),
            Some(Capture::Inherited(index)) => Node::new(move |s, base| {
                let (value, variable) = (value.eval(s, base)?, s.captured_variable(base, index));
                match *s.lisp.heap.objects.get(variable) {
                    Object::OpenVariable(slot) => s.lisp.stack[slot] = value,
                    _ => *s.lisp.heap.objects.get_mut(variable) = Object::ClosedVariable(value),
                }
                Ok(value)
            }),
            None => {
                let symbol = self.settable(name)?;
                let (cell, place) = (self.lisp.globals.cell(symbol), self.place);
                let is_update = self.lisp.may_work_from(symbol, form);
                Node::new(move |s, base| {
                    let value = value.eval(s, base)?;
                    if s.lisp.globals[cell].is_fixed {
                        s.check_overwrite(cell, value, is_update).map_err(|error| s.with_place(error, place))?;
                    }
                    s.lisp.globals[cell].value = value;
                    Ok(value)
                })
            }
        })
    }
}
