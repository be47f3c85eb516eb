//! The instructions for calls that are done in place, and for tests, which jump without making a value.

use smallvec::SmallVec;

use super::super::super::machine::{Binary, Op, Operand, Otherwise, Unary};
use super::super::tree::{Inline, Node, NodeId, Primitive};
use super::{Emitter, Label, To};
use crate::lisp::Value;

impl Emitter<'_> {
    /// Jumps to `target` if a node's truth is `when`.
    pub(super) fn branch(&mut self, node: NodeId, when: bool, target: Label) {
        self.within(node, |it| it.branch_here(node, when, target));
    }

    fn branch_here(&mut self, id: NodeId, when: bool, target: Label) {
        let tree = self.tree;
        // Both parts of an `and` or an `or`, and the truth of the first that settles it.
        let mut either = |first, second, settling: bool| {
            let skip = self.label();
            self.branch(first, settling, if settling == when { target } else { skip });
            self.branch(second, when, target);
            self.fix(skip);
        };
        match tree.nodes[id].0 {
            Node::Or([first, second]) => either(first, second, true),
            Node::If([first, second, last]) if matches!(tree.nodes[last].0, Node::Constant(Value::Nil)) => {
                either(first, second, false);
            }
            Node::Constant(value) if value.is_true() == when => self.add(Op::Jump { target }),
            Node::Constant(_) => {}
            Node::Inline(Inline { primitive: Primitive::Not, ref arguments, .. }) => {
                self.branch(arguments[0], !when, target);
            }
            Node::Inline(Inline { primitive: Primitive::Atom, ref arguments, .. }) => {
                let value = self.operand(arguments[0], id);
                self.add(Op::JumpIfAtom { when, value, target });
            }
            Node::Inline(
                ref inline @ Inline { primitive: Primitive::Same | Primitive::End | Primitive::Order(_), .. },
            ) => {
                let ([a, b, ..], arguments) = self.operands(id, inline);
                let op = match inline.primitive {
                    Primitive::Order(order) => Op::JumpIfOrder { when, order, a, b, target },
                    Primitive::Same => Op::JumpIfSame { when, a, b, target },
                    _ => Op::JumpIfEnd { when, list: a, target },
                };
                self.add_with(op, Otherwise::Call { callee: inline.callee, arguments, to: None });
            }
            _ => {
                let value = self.operand(id, id + 1);
                self.add(Op::JumpIf { when, value, target });
            }
        }
    }

    /// The instruction's operands, and the function's.
    fn operands(&mut self, id: NodeId, inline: &Inline) -> ([Operand; 4], SmallVec<[Operand; 4]>) {
        let arguments: SmallVec<[Operand; 4]> = inline.arguments.iter().map(|&node| self.operand(node, id)).collect();
        let last = inline.implied.map_or(0, |value| self.constant(value));
        (std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(last)), arguments)
    }

    pub(super) fn inline(&mut self, id: NodeId, inline: &Inline, to: To) {
        let wants_all = matches!(to, To::All(_) | To::Caller);
        if let Some(cell) = inline.for_all_values.filter(|_| wants_all) {
            return self.call_global(cell, &inline.arguments, to);
        }
        match inline.primitive {
            Primitive::Not | Primitive::Atom | Primitive::Same | Primitive::End | Primitive::Order(_) => {
                let (skip, end, truth) = (self.label(), self.label(), self.constant(Value::T));
                self.branch(id, false, skip);
                self.deliver(truth, to);
                if to != To::Caller {
                    self.add(Op::Jump { target: end });
                }
                self.fix(skip);
                self.deliver_nil(to);
                self.fix(end);
            }
            Primitive::List => {
                let (first, count) = self.in_next_registers(&inline.arguments);
                self.produce(to, |it, to| it.add(Op::List { to, first, count }));
            }
            Primitive::Values => match self.in_next_registers(&inline.arguments) {
                (first, count) if wants_all => self.produce(to, |it, to| it.add(Op::Values { to, first, count })),
                (_, 0) => self.deliver_nil(to),
                (first, _) => self.deliver(first, to),
            },
            primitive => {
                let (operands @ [a, b, c, _], arguments) = self.operands(id, inline);
                if let Primitive::Field(class, _) | Primitive::SetField(class, ..) = primitive {
                    self.constant(Value::Object(class));
                }
                self.produce(to, |it, to| {
                    let op = match primitive {
                        Primitive::Unary(Unary::Car) => Op::Car { to, list: a },
                        Primitive::Unary(Unary::Cdr) => Op::Cdr { to, list: a },
                        Primitive::Unary(kind) => Op::Unary { kind, to, a },
                        Primitive::Binary(Binary::Add) => Op::Add { to, a, b },
                        Primitive::Binary(Binary::Subtract) => Op::Subtract { to, a, b },
                        Primitive::Binary(kind) => Op::Binary { kind, to, a, b },
                        Primitive::Ternary(kind) => Op::Ternary { kind, to, a, b, c },
                        Primitive::Field(class, index) => Op::Field { index, to, structure: a, class },
                        Primitive::SetField(class, index, positions) => {
                            let [value, structure] = positions.map(|at| operands[usize::from(at)]);
                            Op::SetField { index, to, value, structure, class }
                        }
                        _ => unreachable!("the others have their own cases"),
                    };
                    it.add_with(op, Otherwise::Call { callee: inline.callee, arguments, to: Some(to) });
                });
            }
        }
    }
}
