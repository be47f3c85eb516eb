//! The register machine that runs compiled code.
//!
//! `code` has its instructions, `fast` the inner loop, and `guard` the exits and cleanups. This file has the outer
//! loop, which does what needs the whole session. Invariant: all that a running function knows is in the session's
//! stacks of values, frames, guards and bindings. A call between Lisp functions takes no machine stack.

mod code;
mod fast;
mod formula;
mod guard;
mod quick;

use std::ops::ControlFlow::{Break, Continue};

use smallvec::SmallVec;

pub(super) use self::code::{
    Call, Callee, Codes, Lambda, Mode, Note, Op, Operand, Otherwise, Parameters, Register, Target, Watch,
};
pub(super) use self::fast::Stop;
pub(super) use self::formula::Formula;
pub(super) use self::guard::{Cleanups, Guard};
pub(super) use self::quick::{Binary, Order, Ternary, Unary};
use super::call::{STEPS_BETWEEN_POLLS, grow, too_deep};
use super::fault::named;
use super::names::UNBOUND;
use super::object::Function;
use super::{Lisp, Place};
use crate::lisp::{Embedding, Handle, Result, Session, Symbol, Value};

/// How far the value stack may reach beyond the top frame before it is cut back.
const SLACK: usize = 256;

/// A call of a Lisp function that has not returned.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub code: Handle,
    /// The next instruction.
    pub pc: u32,
    /// Where on the value stack its registers begin, and where its value goes.
    pub base: u32,
    pub to: u32,
    /// Whether the caller wants more than its first value.
    pub keeps_values: bool,
}

/// Where the stacks stood when Rust code called into Lisp.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub frames: usize,
    pub bindings: usize,
    /// The position of the function, which its value replaces.
    pub base: usize,
}

impl Lisp {
    fn top_frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("an instruction runs in a frame")
    }

    /// The place of the innermost instruction that has one, in the frames from `floor` up.
    pub(super) fn place_above(&self, floor: usize) -> Option<Place> {
        let place = |frame: &Frame| self.codes.get(frame.code).notes[(frame.pc as usize).checked_sub(1)?].place;
        self.frames.get(floor..)?.iter().rev().find_map(place)
    }

    /// The keywords that a function defined in Lisp takes.
    pub fn keywords_of(&self, name: Symbol) -> &[Value] {
        let Some(Function::Closure(closure)) = self.function(self.globals.function_of(name)) else { return &[] };
        self.codes.get(closure.code).parameters.keys.as_deref().unwrap_or_default()
    }

    /// Each place at which compiled code uses a function that is not defined, with the function's name.
    pub fn undefined_calls(&self) -> impl Iterator<Item = (Symbol, Place)> {
        self.codes.iter().flat_map(|code| code.ops.iter().zip(&code.notes)).filter_map(|(op, note)| match *op {
            Op::CallGlobal { cell, .. } | Op::Function { cell, .. } if self.globals[cell].function.is_nil() => {
                Some((self.globals[cell].name, note.place?))
            }
            _ => None,
        })
    }

    /// The value of a function that takes no arguments and does nothing but give a constant.
    pub(super) fn constant_result(&self, function: Value) -> Option<Value> {
        let Function::Closure(closure) = self.function(function)? else { return None };
        let code = self.codes.get(closure.code);
        if let (&[Op::Return { from }], 0) = (&*code.ops, code.plain_count) { code.constant(from) } else { None }
    }

    /// The value of a function of one argument, if it only picks a part out of that, as most `:key` functions do.
    #[inline]
    pub(super) fn quick_result(&self, function: Value, argument: &Value) -> Option<Value> {
        match self.function(function)? {
            Function::Operator(operator) => match operator.name {
                "car" | "first" => Unary::Car.apply(&self.heap, argument),
                "cdr" | "rest" => Unary::Cdr.apply(&self.heap, argument),
                "cadr" | "second" => Unary::Second.apply(&self.heap, argument),
                _ => None,
            },
            Function::Closure(closure) => match (self.codes.get(closure.code), &self.heap) {
                (code @ Lambda { plain_count: 1, .. }, heap) => match code.only_step()?.0 {
                    Op::Field { class, index, structure: 1, .. } => {
                        quick::field(heap, argument, class, index.into()).copied()
                    }
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    fn operand(&self, frame: Frame, operand: Operand) -> Value {
        let constant = self.codes.get(frame.code).constant(operand);
        constant.unwrap_or_else(|| self.stack[(frame.base + operand) as usize])
    }

    /// Drops what frames that have returned left on the stack, which would keep their garbage alive.
    fn trim_stack(&mut self) {
        let frame = *self.top_frame();
        self.stack.truncate(frame.base as usize + self.codes.get(frame.code).size);
    }
}

impl Session {
    /// Runs until the frame above the floor returns, given the outcome of what was done last.
    #[inline]
    pub(super) fn execute(&mut self, floor: Floor, outcome: Result<Value>) -> Result<Value> {
        self.in_turns(floor, outcome, |s, &mut floor, outcome| {
            if let Err(error) = outcome.map(drop).or_else(|error| s.unwind(floor, error)) {
                return Break(Err(error));
            }
            loop {
                match s.lisp.run_fast(floor.frames) {
                    Stop::Returned => return Break(Ok(s.lisp.stack[floor.base].copied())),
                    stop => {
                        if let Err(error) = s.attend_to(stop) {
                            return Continue(Err(error));
                        }
                    }
                }
            }
        })
    }

    /// Does what the inner loop stopped for.
    #[inline(always)]
    pub(super) fn attend_to(&mut self, stop: Stop) -> Result {
        match stop {
            Stop::Returned => Ok(()),
            Stop::Call(call) => self.call_from_code(call),
            Stop::Instruction => self.run_instruction(),
            Stop::Safepoint => self.tend(),
            Stop::TooDeep => Err(too_deep()),
        }
    }

    /// Does what the inner loop found due.
    #[cold]
    fn tend(&mut self) -> Result {
        if self.lisp.heap.is_due() {
            self.lisp.trim_stack();
            self.make_room()?;
        }
        if self.lisp.steps.is_multiple_of(STEPS_BETWEEN_POLLS) { self.check_interruption() } else { Ok(()) }
    }

    /// Begins a call of a closure, or makes the whole of any other.
    fn call_from_code(&mut self, call: Call) -> Result {
        let frame = *self.lisp.top_frame();
        let call = Call { to: frame.base + call.to, first: frame.base + call.first, ..call };
        if self.lisp.stack[call.first as usize].is_nil()
            && let Op::CallGlobal { cell, .. } = self.lisp.codes.get(frame.code).ops[frame.pc as usize - 1]
        {
            return Err(self.undefined_function(self.lisp.globals[cell].name));
        }
        // The registers after the arguments are free, so the callee may use them.
        let top = (call.first + call.count) as usize + 1;
        if self.lisp.stack.len() > top + SLACK || self.lisp.heap.is_due() {
            self.lisp.stack.truncate(top);
        }
        let length = self.lisp.stack.len();
        let Some(result) = self.begin_call(call).transpose() else { return Ok(()) };
        self.afterwards(
            result,
            #[inline(always)]
            move |s, result| {
                s.lisp.stack.truncate(length);
                s.lisp.many &= call.mode != Mode::First;
                result.inspect(|&value| s.lisp.stack[call.to as usize] = value)
            },
        )
        .map(drop)
    }

    /// Does the instruction that the inner loop stopped at.
    fn run_instruction(&mut self) -> Result {
        let frame = *self.lisp.top_frame();
        let (op, base) = (self.lisp.codes.get(frame.code).ops[frame.pc as usize - 1], frame.base as usize);
        match op {
            Op::Loop { target } => {
                self.tend()?;
                self.lisp.top_frame().pc = target;
            }
            Op::Global { to, cell } => {
                let (name, value) = (self.lisp.globals[cell].name, self.lisp.globals[cell].value);
                if value == UNBOUND {
                    return Err(self.unbound_variable(name));
                }
                self.lisp.note_read(cell);
                self.lisp.stack[base + to as usize] = value;
            }
            Op::SetGlobal { is_update, from, cell } => {
                let value = self.lisp.operand(frame, from);
                self.check_overwrite(cell, value, is_update)?;
                self.lisp.globals[cell].value = value;
            }
            Op::Function { cell, .. } => return Err(self.undefined_function(self.lisp.globals[cell].name)),
            Op::Apply(call) => return self.apply_from_code(call, base),
            Op::Collect { at } => {
                let (first, lisp) = (self.lisp.stack[base + at as usize], &mut self.lisp);
                let is_many = std::mem::take(&mut lisp.many) && lisp.begins_with(first);
                let all = if is_many { &lisp.values[..] } else { &[first] };
                lisp.stack[base + at as usize] = lisp.heap.list(all, Value::Nil);
            }
            Op::Spread { at } => {
                let all: SmallVec<[Value; 4]> = self.lisp.items(self.lisp.stack[base + at as usize]).collect();
                self.lisp.stack[base + at as usize] = self.lisp.values(&all);
            }
            Op::Narrow => self.lisp.many = false,
            Op::Token { .. }
            | Op::Guard { .. }
            | Op::Unguard
            | Op::CleanUp
            | Op::EndCleanUp { .. }
            | Op::Exit { .. }
            | Op::Throw { .. } => return self.run_guard_instruction(op, frame),
            _ => return self.fall_back(op, frame),
        }
        Ok(())
    }

    fn apply_from_code(&mut self, call: Call, base: usize) -> Result {
        let last = base + (call.first + call.count) as usize;
        let list = self.lisp.stack[last];
        let mut cells = self.lisp.cells(list);
        let items: SmallVec<[Value; 8]> = cells.by_ref().map(|(_, item)| item).collect();
        if cells.rest.is_true() {
            return Err(named(self.improper_list(list), "apply", "function argument &rest more"));
        }
        if !grow(&mut self.lisp.stack, last + items.len()) {
            return Err(too_deep());
        }
        self.lisp.stack[last..last + items.len()].copy_from_slice(&items);
        self.call_from_code(Call { count: call.count - 1 + items.len() as u32, ..call })
    }

    /// Calls the ordinary function behind an instruction.
    fn fall_back(&mut self, op: Op, frame: Frame) -> Result {
        let (callee, operands, to) = match &self.lisp.codes.get(frame.code).notes[frame.pc as usize - 1].otherwise {
            Otherwise::Call { callee, arguments, to } => (*callee, arguments, *to),
            Otherwise::Fail(fault) => return Err(fault.clone().into()),
            Otherwise::Nothing => unreachable!("an instruction that can fail says what to do then"),
        };
        let arguments: SmallVec<[Value; 4]> = operands.iter().map(|&it| self.lisp.operand(frame, it)).collect();
        let length = self.lisp.stack.len();
        let result = match callee {
            Callee::Operator(operator) => self.operate(operator, &arguments),
            Callee::Global(name) => self.call(name.into(), &arguments),
        };
        self.lisp.stack.truncate(length);
        self.lisp.many = false;
        match (result?, to, op) {
            (value, Some(to), _) => self.lisp.stack[(frame.base + to) as usize] = value,
            (
                value,
                None,
                Op::JumpIfEnd { when, target, .. }
                | Op::JumpIfSame { when, target, .. }
                | Op::JumpIfOrder { when, target, .. },
            ) if value.is_true() == when => self.lisp.top_frame().pc = target,
            _ => {}
        }
        Ok(())
    }
}
