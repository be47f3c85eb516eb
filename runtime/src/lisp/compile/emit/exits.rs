//! The instructions for forms that can be left early. An exit within one function is a jump, unless it passes an
//! `unwind-protect`; any other goes by way of a guard.

use super::super::super::machine::{Op, Register, Watch};
use super::super::tree::{NodeId, VariableId};
use super::{Emitter, Label, To};
use crate::lisp::Value;

/// Something that holds while a form runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Binding,
    Guard,
}

/// Where the jumps to a `block` or a `tagbody` go.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    to: To,
    /// A block's end. A tagbody's statements have this label and those that follow.
    label: Label,
    /// How many extents hold there.
    extents: usize,
}

impl Emitter<'_> {
    /// Adds what ends all but the first `kept` extents.
    fn end_extents(&mut self, kept: usize) {
        let ending: Vec<_> = self.extents[kept..].iter().rev().copied().collect();
        for run in ending.chunk_by(|a, b| (*a, *b) == (Extent::Binding, Extent::Binding)) {
            self.add(if run[0] == Extent::Guard { Op::Unguard } else { Op::Unbind { count: run.len() as u32 } });
        }
    }

    /// Evaluates a node, and then ends all but the first `kept` extents.
    pub(super) fn leave_with(&mut self, node: NodeId, to: To, kept: usize) {
        if to == To::Caller && self.extents.len() > kept {
            let from = self.all_values(node);
            self.end_extents(kept);
            self.add(Op::Return { from });
        } else {
            self.emit(node, to);
            self.end_extents(kept);
        }
    }

    /// Runs a body under a guard whose register has just been filled. Jumps to the `block`, if it is one, end it too.
    pub(super) fn guarded(&mut self, watch: Watch, at: Register, body: NodeId, to: To, block: Option<VariableId>) {
        let (result, label, extents) = (self.register(), self.label(), self.extents.len());
        self.landings.extend(block.map(|block| (block, Landing { to: To::All(result), label, extents })));
        self.add(Op::Guard { watch, at, target: label });
        self.extents.push(Extent::Guard);
        self.leave_with(body, To::All(result), extents);
        self.extents.pop();
        self.fix(label);
        if let To::Nowhere | To::First(_) = to {
            self.add(Op::Narrow);
        }
        self.deliver(result, to);
    }

    fn token(&mut self, variable: VariableId) -> Register {
        let to = self.take_registers(&[variable]);
        self.add(Op::Token { to });
        to
    }

    pub(super) fn block(&mut self, block: VariableId, body: NodeId, to: To) {
        if self.tree.variables[block].is_read {
            let at = self.token(block);
            return self.guarded(Watch::Exit, at, body, to, Some(block));
        }
        let label = self.label();
        self.landings.insert(block, Landing { to, label, extents: self.extents.len() });
        self.emit(body, to);
        self.fix(label);
    }

    pub(super) fn return_from(&mut self, block: VariableId, value: NodeId, is_jump: bool) {
        if !is_jump {
            let value = self.all_values(value);
            return self.add(Op::Exit { token: self.homes[&block], value });
        }
        let Landing { to, label, extents } = self.landings[&block];
        self.leave_with(value, to, extents);
        if to != To::Caller {
            self.add(Op::Jump { target: label });
        }
    }

    pub(super) fn tagbody(&mut self, tagbody: VariableId, statements: &[NodeId], to: To) {
        let (outside, label) = (self.extents.len(), self.label());
        statements.iter().for_each(|_| _ = self.label());
        if self.tree.variables[tagbody].is_read {
            // An exit brings the number of a statement, and the guard is set again before going there.
            let (at, number, landing, again) = (self.token(tagbody), self.register(), self.label(), self.label());
            let first = self.constant(Value::Int(0));
            self.add(Op::Move { to: number, from: first });
            self.fix(landing);
            self.add(Op::Narrow);
            self.add(Op::Loop { target: again });
            self.fix(again);
            self.add(Op::Guard { watch: Watch::Exit, at, target: landing });
            self.extents.push(Extent::Guard);
            for statement in 1..=statements.len() as u32 {
                let own = self.constant(statement.into());
                self.add(Op::JumpIfSame { when: true, a: number, b: own, target: label + statement });
            }
        }
        self.landings.insert(tagbody, Landing { to: To::Nowhere, label, extents: self.extents.len() });
        for (&statement, label) in statements.iter().zip(label..) {
            self.fix(label);
            self.emit(statement, To::Nowhere);
        }
        self.fix(label + statements.len() as Label);
        self.end_extents(outside);
        self.extents.truncate(outside);
        self.deliver_nil(to);
    }

    pub(super) fn go(&mut self, tagbody: VariableId, statement: usize, is_jump: bool) {
        if !is_jump {
            let value = self.constant(statement.into());
            return self.add(Op::Exit { token: self.homes[&tagbody], value });
        }
        let Landing { label, extents, .. } = self.landings[&tagbody];
        self.end_extents(extents);
        self.add(Op::Loop { target: label + statement as Label });
    }

    /// No jump leaves either part, so the guard is no extent.
    pub(super) fn protect(&mut self, form: NodeId, cleanup: NodeId, to: To) {
        let (at, label) = (self.next, self.label());
        self.add(Op::Guard { watch: Watch::Leaving, at, target: label });
        self.collect(form);
        self.add(Op::CleanUp);
        self.fix(label);
        self.emit(cleanup, To::Nowhere);
        self.add(Op::EndCleanUp { at });
        self.spread(at, to);
    }
}
