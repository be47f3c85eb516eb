//! What names mean while a form is compiled.

use super::super::fault::malformed;
use super::super::globals::{Cell, Declared};
use super::tree::{Node, Variable, VariableId};
use super::{Compiler, NodeId};
use crate::lisp::{Result, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Variable,
    Function,
    Block,
    Tag,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// A lexical variable or a local function.
    Variable(VariableId),
    /// A block, or a tag and the statement that follows it, with the count of the barriers around it.
    Exit { form: VariableId, statement: usize, barriers: usize },
    /// A variable that is declared special here.
    Special,
    /// A symbol macro's expansion, or a local macro's function.
    Macro(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Name {
    pub space: Space,
    pub name: Value,
    pub meaning: Meaning,
}

impl Compiler<'_> {
    pub(super) fn new_variable(&mut self) -> VariableId {
        self.tree.variables.push(Variable { level: self.captures.len(), ..Variable::default() });
        self.tree.variables.len() - 1
    }

    pub(super) fn declare(&mut self, space: Space, name: Value, meaning: Meaning) {
        self.names.push(Name { space, name, meaning });
    }

    /// Gives a variable a name. If that is special, gives the cell that must be bound to the variable's value.
    pub(super) fn declare_variable(
        &mut self,
        name: Value,
        variable: VariableId,
        specials: &[Value],
    ) -> Result<Option<Cell>> {
        let symbol = self.settable(name)?;
        let special = self.lisp.globals.declared(symbol) == Declared::Special
            && (!self.in_library || self.symbols.name(symbol).ends_with('*'));
        if special || specials.contains(&name) {
            self.reach(variable);
            self.declare(Space::Variable, name, Meaning::Special);
            return Ok(Some(self.lisp.globals.cell(symbol)));
        }
        self.declare(Space::Variable, name, Meaning::Variable(variable));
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

    pub(super) fn lookup(&self, space: Space, name: Value) -> Option<Meaning> {
        self.names.iter().rfind(|known| known.space == space && known.name == name).map(|known| known.meaning)
    }

    /// The lexical variable or the local function of this name.
    pub(super) fn lexical(&self, space: Space, name: Value) -> Option<VariableId> {
        if let Meaning::Variable(variable) = self.lookup(space, name)? { Some(variable) } else { None }
    }

    /// Notes that the present function uses a variable, which each function between the two must then capture.
    pub(super) fn reach(&mut self, variable: VariableId) {
        let known = &mut self.tree.variables[variable];
        known.is_read = true;
        for captures in &mut self.captures[known.level..] {
            known.is_captured = true;
            if !captures.contains(&variable) {
                captures.push(variable);
            }
        }
    }

    pub(super) fn read(&mut self, variable: VariableId) -> NodeId {
        self.reach(variable);
        self.add(Node::Variable(variable))
    }

    pub(super) fn set(&mut self, variable: VariableId, value: NodeId) -> NodeId {
        self.reach(variable);
        let node = self.add(Node::Set(variable, value));
        self.tree.variables[variable].assignments.push(node);
        node
    }

    pub(super) fn variable(&mut self, name: Symbol) -> NodeId {
        if let Some(variable) = self.lexical(Space::Variable, name.into()) {
            return self.read(variable);
        }
        if name == Symbol::T {
            return self.constant(Value::T);
        }
        let cell = self.lisp.globals.cell(name);
        self.lisp.note_mention(cell, true);
        self.add(Node::Global(cell))
    }

    /// Sets a variable, and gives the value.
    pub(super) fn assignment(&mut self, name: Value, form: Value) -> Result<NodeId> {
        let value = self.node(form)?;
        if let Some(variable) = self.lexical(Space::Variable, name) {
            return Ok(self.set(variable, value));
        }
        let symbol = self.settable(name)?;
        let (cell, is_update) = (self.lisp.globals.cell(symbol), self.lisp.may_work_from(symbol, form));
        Ok(self.add(Node::SetGlobal { cell, value, is_update }))
    }
}
