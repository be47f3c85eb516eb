//! Making a function's instructions from its tree.
//!
//! Registers are taken and given back like a stack. Invariant: the register that a node's value goes to is written
//! only as its last act, so it may be that of a variable which the node reads.

mod exits;
mod inline;

use rustc_hash::FxHashMap;

use self::exits::{Extent, Landing};
use super::super::call::with_stack;
use super::super::globals::Cell;
use super::super::machine::{Call, Lambda, Mode, Note, Op, Operand, Otherwise, Register, Target};
use super::super::object::{self, Closure, Object};
use super::super::{Lisp, Place};
use super::tree::{Function, Node, NodeId, Step, Tree, VariableId};
use crate::lisp::Value;

/// Where a node's values go.
#[derive(Clone, Copy, PartialEq)]
enum To {
    Nowhere,
    First(Register),
    /// The first to the register, and all of them in hand.
    All(Register),
    Caller,
}

/// A position in the code that may not be known yet. Jumps hold these until the function is complete.
type Label = Target;

struct Emitter<'a> {
    lisp: &'a mut Lisp,
    tree: &'a Tree,
    ops: Vec<Op>,
    notes: Vec<Note>,
    constants: Vec<Value>,
    labels: Vec<Target>,
    /// Where each variable is, or its box.
    homes: FxHashMap<VariableId, Operand>,
    landings: FxHashMap<VariableId, Landing>,
    /// What a jump out of here must undo, the innermost last.
    extents: Vec<Extent>,
    /// The first free register, and the highest that it has been.
    next: Register,
    size: Register,
    place: Option<Place>,
}

/// The function object for a tree's function. If that captures variables, this is only the pattern for its closures.
pub(super) fn function_object(lisp: &mut Lisp, tree: &Tree, function: &Function) -> Value {
    let mut emitter = Emitter {
        lisp,
        tree,
        ops: vec![],
        notes: vec![],
        constants: vec![function.lambda_list],
        labels: vec![],
        homes: FxHashMap::default(),
        landings: FxHashMap::default(),
        extents: vec![],
        next: 1,
        size: 1,
        place: None,
    };
    let arguments: Vec<_> = function.arguments.clone().collect();
    let first = emitter.take_registers(&arguments);
    let captured = emitter.take_registers(&function.captures);
    if !function.captures.is_empty() {
        emitter.add(Op::Unpack { first: captured });
    }
    emitter.box_in_place(&arguments, first);
    emitter.emit(function.body, To::Caller);

    let Emitter { mut ops, notes, mut constants, labels, size, .. } = emitter;
    ops.iter_mut().filter_map(Op::target_mut).for_each(|target| *target = labels[*target as usize]);
    constants.extend(function.parameters.keys.iter().flatten());
    let code = Lambda {
        ops: ops.into(),
        constants: constants.into(),
        size: size as usize,
        plain_count: function.parameters.plain_count().unwrap_or(u32::MAX),
        is_placed: notes.iter().any(|note| note.place.is_some()),
        notes: notes.into(),
        name: function.name,
        lambda_list: function.lambda_list,
        parameters: function.parameters.clone(),
    };
    // Code that `eval` makes and drops must bring the next collection nearer, like any other garbage.
    lisp.heap.fresh += code.bytes();
    let code = lisp.codes.add(code);
    lisp.add(Object::Function(object::Function::Closure(Closure { code, captured: None })))
}

impl Emitter<'_> {
    fn add(&mut self, op: Op) {
        self.add_with(op, Otherwise::Nothing);
    }

    fn add_with(&mut self, op: Op, otherwise: Otherwise) {
        self.ops.push(op);
        self.notes.push(Note { place: self.place, otherwise });
    }

    fn register(&mut self) -> Register {
        self.next += 1;
        self.size = self.size.max(self.next);
        self.next - 1
    }

    /// Gives some variables the next registers, and gives the first of those.
    fn take_registers(&mut self, variables: &[VariableId]) -> Register {
        let first = self.next;
        for &variable in variables {
            let register = self.register();
            self.homes.insert(variable, register);
        }
        first
    }

    fn box_in_place(&mut self, variables: &[VariableId], first: Register) {
        for (&variable, to) in variables.iter().zip(first..) {
            if self.tree.variables[variable].is_boxed() {
                self.add(Op::NewBox { to, from: to });
            }
        }
    }

    fn constant(&mut self, value: Value) -> Operand {
        self.constants.push(value);
        !(self.constants.len() as u32 - 1)
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    fn fix(&mut self, label: Label) {
        self.labels[label as usize] = self.ops.len() as Target;
    }

    /// Does some work for a node, at its place, and then frees the registers that this took.
    fn within(&mut self, node: NodeId, work: impl FnOnce(&mut Self)) {
        let outer = (self.next, std::mem::replace(&mut self.place, self.tree.nodes[node].1));
        with_stack(|| work(self));
        (self.next, self.place) = outer;
    }

    /// Where a node's value already is, if it stays there until a later node.
    fn at_hand(&mut self, node: NodeId, until: NodeId) -> Option<Operand> {
        match self.tree.nodes[node].0 {
            Node::Constant(value) => Some(self.constant(value)),
            Node::Variable(variable) if self.tree.variables[variable].is_steady(node, until) => {
                Some(self.homes[&variable])
            }
            Node::Set(variable, _) if self.tree.variables[variable].is_steady(node, until) => {
                self.emit(node, To::Nowhere);
                Some(self.homes[&variable])
            }
            _ => None,
        }
    }

    /// Evaluates a node to somewhere that holds its value until a later node.
    fn operand(&mut self, node: NodeId, until: NodeId) -> Operand {
        self.at_hand(node, until).unwrap_or_else(|| self.in_next_register(node))
    }

    fn in_next_register(&mut self, node: NodeId) -> Register {
        let register = self.register();
        self.emit(node, To::First(register));
        register
    }

    /// Evaluates nodes into the next registers, and gives the first of those and their number.
    fn in_next_registers(&mut self, nodes: &[NodeId]) -> (Register, u32) {
        let first = self.next;
        nodes.iter().for_each(|&node| _ = self.in_next_register(node));
        (first, nodes.len() as u32)
    }

    fn deliver(&mut self, from: Operand, to: To) {
        match to {
            To::First(to) | To::All(to) if to != from => self.add(Op::Move { to, from }),
            To::Caller => self.add(Op::Return { from }),
            _ => {}
        }
    }

    fn deliver_nil(&mut self, to: To) {
        let nil = self.constant(Value::Nil);
        self.deliver(nil, to);
    }

    /// Adds the instructions that make one value in the register that they are given.
    fn produce(&mut self, to: To, make: impl FnOnce(&mut Self, Register)) {
        let register = if let To::First(register) | To::All(register) = to { register } else { self.register() };
        make(self, register);
        self.deliver(register, to);
    }

    fn emit(&mut self, node: NodeId, to: To) {
        self.within(node, |it| it.emit_here(node, to));
    }

    fn emit_here(&mut self, id: NodeId, to: To) {
        let tree = self.tree;
        match tree.nodes[id].0 {
            Node::Constant(_) | Node::Variable(_) if to == To::Nowhere => {}
            Node::Constant(value) => {
                let constant = self.constant(value);
                self.deliver(constant, to);
            }
            Node::Variable(variable) if tree.variables[variable].is_boxed() => {
                self.produce(to, |it, to| it.add(Op::Unbox { to, from: it.homes[&variable] }));
            }
            Node::Variable(variable) => self.deliver(self.homes[&variable], to),
            Node::Set(variable, value) if tree.variables[variable].is_boxed() => {
                let from = self.operand(value, id);
                self.add(Op::SetBox { at: self.homes[&variable], from });
                self.deliver(from, to);
            }
            Node::Set(variable, value) => {
                self.emit(value, To::First(self.homes[&variable]));
                self.deliver(self.homes[&variable], to);
            }
            Node::Global(cell) => self.produce(to, |it, to| it.add(Op::Global { to, cell })),
            Node::SetGlobal { cell, value, is_update } => {
                let from = self.operand(value, id);
                self.add(Op::SetGlobal { is_update, from, cell });
                self.deliver(from, to);
            }
            Node::GlobalFunction(cell) => self.produce(to, |it, to| it.add(Op::Function { to, cell })),
            Node::Function(ref function) => self.closure(function, to),
            Node::If([test, then, otherwise]) => {
                let is_idle = |node: NodeId| to == To::Nowhere && matches!(tree.nodes[node].0, Node::Constant(_));
                let (skip, end, is_reversed) = (self.label(), self.label(), is_idle(then));
                let (then, otherwise) = if is_reversed { (otherwise, then) } else { (then, otherwise) };
                self.branch(test, is_reversed, skip);
                self.emit(then, to);
                if to != To::Caller && !is_idle(otherwise) {
                    self.add(Op::Jump { target: end });
                }
                self.fix(skip);
                self.emit(otherwise, to);
                self.fix(end);
            }
            Node::Or([first, second]) => {
                let (skip, end) = (self.label(), self.label());
                if to == To::Nowhere {
                    self.branch(first, true, end);
                } else {
                    let value = self.operand(first, first + 1);
                    self.add(Op::JumpIf { when: false, value, target: skip });
                    self.deliver(value, to);
                    self.add(Op::Jump { target: end });
                }
                self.fix(skip);
                self.emit(second, to);
                self.fix(end);
            }
            Node::Sequence(ref nodes) => {
                for (at, &node) in nodes.iter().enumerate() {
                    self.emit(node, if at + 1 == nodes.len() { to } else { To::Nowhere });
                }
            }
            Node::Scope(ref steps, body) => self.scope(id, steps, body, to),
            Node::Loop(ref turn) => {
                let (start, end) = (self.label(), self.label());
                self.fix(start);
                for &(node, is_test) in turn {
                    if is_test { self.branch(node, true, end) } else { self.emit(node, To::Nowhere) }
                }
                self.add(Op::Loop { target: start });
                self.fix(end);
                self.deliver_nil(to);
            }
            Node::CallGlobal(cell, ref arguments) => self.call_global(cell, arguments, to),
            Node::Call { ref parts, spreads_last } => {
                let (first, count) = self.in_next_registers(parts);
                self.call(first, count - 1, to, if spreads_last { Op::Apply } else { Op::Call });
            }
            Node::Inline(ref inline) => self.inline(id, inline, to),
            Node::First(node) if to == To::Nowhere => self.emit(node, to),
            Node::First(node) => self.produce(to, |it, register| it.emit(node, To::First(register))),
            Node::Collect(node) => {
                let at = self.collect(node);
                self.deliver(at, to);
            }
            Node::Keep([first, second]) => {
                let at = self.collect(first);
                self.emit(second, To::Nowhere);
                self.spread(at, to);
            }
            Node::Block(block, body) => self.block(block, body, to),
            Node::Return { block, value, is_jump } => self.return_from(block, value, is_jump),
            Node::Tagbody(tagbody, ref statements) => self.tagbody(tagbody, statements, to),
            Node::Go { tagbody, statement, is_jump } => self.go(tagbody, statement, is_jump),
            Node::Guarded { watch, subject, body } => {
                let at = self.in_next_register(subject);
                self.guarded(watch, at, body, to, None);
            }
            Node::Throw([tag, value]) => {
                let (tag, value) = (self.operand(tag, id), self.all_values(value));
                self.add(Op::Throw { tag, value });
            }
            Node::Protect([form, cleanup]) => self.protect(form, cleanup, to),
            Node::Fail(ref fault) => self.add_with(Op::Fail, Otherwise::Fail(fault.clone())),
        }
    }

    fn closure(&mut self, function: &Function, to: To) {
        let pattern = function_object(self.lisp, self.tree, function);
        let pattern = self.constant(pattern);
        if function.captures.is_empty() {
            return self.deliver(pattern, to);
        }
        let (first, count) = (self.next, function.captures.len() as u32);
        for from in [pattern].into_iter().chain(function.captures.iter().map(|it| self.homes[it])).collect::<Vec<_>>() {
            let to = self.register();
            self.add(Op::Move { to, from });
        }
        self.produce(to, |it, to| it.add(Op::Close { to, first, count }));
    }

    /// Enters a scope, and gives how many special variables that binds.
    fn take_steps(&mut self, scope: NodeId, steps: &[Step]) -> u32 {
        let mut bound = 0;
        for step in steps {
            match *step {
                Step::Let(variable, value)
                    if !self.tree.variables[variable].is_read
                        && matches!(self.tree.nodes[value].0, Node::Function(_)) => {}
                // A variable that is never set can be another name for what it was given.
                Step::Let(variable, value) if self.tree.variables[variable].assignments.is_empty() => {
                    let home = self.operand(value, scope);
                    self.homes.insert(variable, home);
                }
                Step::Let(variable, value) => {
                    let home = self.in_next_register(value);
                    self.homes.insert(variable, home);
                    self.box_in_place(&[variable], home);
                }
                Step::Receive(ref variables, value) => {
                    self.next = self.all_values(value);
                    let first = self.take_registers(variables);
                    self.add(Op::Receive { first, count: variables.len() as u32 });
                    self.box_in_place(variables, first);
                }
                Step::Bind(cell, variable) => {
                    self.add(Op::Bind { from: self.homes[&variable], cell });
                    self.extents.push(Extent::Binding);
                    bound += 1;
                }
                Step::Do(node) => self.emit(node, To::Nowhere),
            }
        }
        bound
    }

    fn scope(&mut self, id: NodeId, steps: &[Step], body: NodeId, to: To) {
        let outside = self.extents.len();
        if self.take_steps(id, steps) == 0 {
            return self.emit(body, to);
        }
        self.leave_with(body, to, outside);
        self.extents.truncate(outside);
    }

    fn call_global(&mut self, cell: Cell, arguments: &[NodeId], to: To) {
        let (first, (_, count)) = (self.register(), self.in_next_registers(arguments));
        self.call(first, count, to, |Call { to, first, count, mode }| Op::CallGlobal { mode, to, first, count, cell });
    }

    fn call(&mut self, first: Register, count: u32, to: To, op: impl FnOnce(Call) -> Op) {
        let (register, mode) = match to {
            To::Nowhere => (first, Mode::First),
            To::First(register) => (register, Mode::First),
            To::All(register) => (register, Mode::All),
            To::Caller => (first, Mode::Tail),
        };
        self.add(op(Call { to: register, first, count, mode }));
        self.deliver(register, to);
    }

    /// Evaluates a node into the next register, with all of its values in hand.
    fn all_values(&mut self, node: NodeId) -> Register {
        let register = self.register();
        self.emit(node, To::All(register));
        register
    }

    /// Evaluates a node into the next register, as the list of its values.
    fn collect(&mut self, node: NodeId) -> Register {
        let at = self.all_values(node);
        self.add(Op::Collect { at });
        at
    }

    /// Delivers the values in such a list.
    fn spread(&mut self, at: Register, to: To) {
        self.add(if let To::Nowhere | To::First(_) = to { Op::Car { to: at, list: at } } else { Op::Spread { at } });
        self.deliver(at, to);
    }
}
