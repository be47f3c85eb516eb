//! The inner loop: the instructions that need only the heap, the globals and the stacks.
//!
//! It runs from frame to frame until it meets something that needs the whole session, and leaves that to its caller.

use super::super::Lisp;
use super::super::call::{MAX_CALL_DEPTH, STEPS_BETWEEN_POLLS, grow};
use super::super::heap::Heap;
use super::super::names::NO_VALUE;
use super::super::object::{Closure, Function, Object};
use super::code::{Call, Mode, Op};
use super::quick::{self, Binary};
use super::{Floor, Frame};
use crate::lisp::Handle;
use crate::lisp::Value::{self, Int, Nil};

/// Why the inner loop stopped. The top frame's `pc` is past the instruction in question.
pub(in crate::lisp) enum Stop {
    /// The frame above the floor has returned, leaving its value where its function was.
    Returned,
    /// A call of anything but a closure that takes its arguments as they are.
    Call(Call),
    /// The instruction is not for this loop, or not with these operands.
    Instruction,
    /// A frame has been entered, and it is time to collect garbage or hear the host.
    Safepoint,
    TooDeep,
}

impl Lisp {
    /// Begins the call that Rust has put on the stack, and goes as far as this loop can. Gives nothing if it cannot begin.
    #[inline(always)]
    pub(in crate::lisp) fn start(&mut self, floor: Floor) -> Option<Stop> {
        if let Value::Symbol(name) = self.stack[floor.base] {
            let function = self.globals.function_of(name);
            matches!(self.function(function)?, Function::Closure(_)).then(|| self.stack[floor.base] = function)?;
        }
        let code = code_to_call(&self.heap, &mut self.stack[floor.base..])?;
        let steps = self.steps.wrapping_add(1);
        if self.codes.get(code).plain_count as usize != self.stack.len() - floor.base - 1
            || self.heap.is_due()
            || steps.is_multiple_of(STEPS_BETWEEN_POLLS)
            || floor.frames + self.depth as usize + 1 >= MAX_CALL_DEPTH as usize
        {
            return None;
        }
        self.steps = steps;
        self.frames.push(Frame { code, pc: 0, base: floor.base as u32, to: floor.base as u32, keeps_values: true });
        Some(self.run_fast(floor.frames))
    }

    #[inline(never)]
    pub(super) fn run_fast(&mut self, floor: usize) -> Stop {
        let most_frames = MAX_CALL_DEPTH.saturating_sub(self.depth) as usize;
        let Self { heap, globals, codes, stack, frames, bindings, values, many, steps, .. } = self;
        let Some(top) = frames.last() else { return Stop::Returned };
        let (mut code, mut pc, mut base) = (codes.get(top.code), top.pc as usize, top.base as usize);
        // The running code and the one before it. Most calls and returns lead back to that, and need no search then.
        let (mut running, mut earlier) = (top.code, (top.code, code));
        macro_rules! code_of {
            ($handle:expr) => {
                if $handle == earlier.0 { earlier.1 } else { codes.get($handle) }
            };
        }
        let stop = 'frame: loop {
            if stack.len() < base + code.size && !grow(stack, base + code.size) {
                break Stop::TooDeep;
            }
            let (ops, registers) = (&*code.ops, &mut stack[base..base + code.size]);
            macro_rules! read {
                ($operand:expr) => {
                    match registers.get($operand as usize) {
                        Some(value) => value,
                        None => &code.constants[!$operand as usize],
                    }
                };
            }
            macro_rules! or_stop {
                ($attempt:expr) => {
                    match $attempt {
                        Some(value) => value,
                        None => break 'frame Stop::Instruction,
                    }
                };
            }
            macro_rules! is_safepoint {
                () => {{
                    *steps = steps.wrapping_add(1);
                    heap.is_due() || steps.is_multiple_of(STEPS_BETWEEN_POLLS)
                }};
            }
            macro_rules! arithmetic {
                ($kind:expr, $to:expr, $a:expr, $b:expr) => {
                    match (read!($a), read!($b)) {
                        (&Int(a), &Int(b)) => registers[$to as usize] = Int(or_stop!($kind.on_integers(a, b))),
                        (a, b) => registers[$to as usize] = or_stop!($kind.on_numbers(a, b)),
                    }
                };
            }
            let call = loop {
                let op = &ops[pc];
                pc += 1;
                match *op {
                    Op::Move { to, from } => registers[to as usize] = read!(from).copied(),
                    Op::Global { to, cell } => {
                        let global = &globals[cell];
                        if global.is_fixed || global.value.is(NO_VALUE) {
                            break 'frame Stop::Instruction;
                        }
                        registers[to as usize] = global.value.copied();
                    }
                    Op::SetGlobal { from, cell, .. } => {
                        or_stop!(Some(&mut globals[cell]).filter(|global| !global.is_fixed)).value =
                            read!(from).copied();
                    }
                    Op::Function { to, cell } => {
                        let function = &globals[cell].function;
                        if !matches!(heap.object(function), Object::Function(found) if !found.is_macro()) {
                            break 'frame Stop::Instruction;
                        }
                        registers[to as usize] = *function;
                    }
                    Op::Bind { from, cell } => {
                        bindings.push((cell, std::mem::replace(&mut globals[cell].value, read!(from).copied())));
                    }
                    Op::Unbind { count } => {
                        for (cell, earlier) in (0..count).map_while(|_| bindings.pop()) {
                            globals[cell].value = earlier;
                        }
                    }

                    Op::NewBox { to, from } => {
                        registers[to as usize] = heap.add(Object::ClosedVariable(read!(from).copied()))
                    }
                    Op::Unbox { to, from } => {
                        if let Object::ClosedVariable(value) = heap.object(&registers[from as usize]) {
                            registers[to as usize] = *value;
                        }
                    }
                    Op::SetBox { at, from } => {
                        if let Some(Object::ClosedVariable(value)) = heap.object_mut(&registers[at as usize]) {
                            *value = read!(from).copied();
                        }
                    }
                    Op::Close { to, first, count } => {
                        if let [function, captured @ ..] = &registers[first as usize..=(first + count) as usize]
                            && let &Object::Function(Function::Closure(Closure { code, .. })) = heap.object(function)
                        {
                            let closure = Closure { code, captured: Some(captured.into()) };
                            registers[to as usize] = heap.add(Object::Function(Function::Closure(closure)));
                        }
                    }
                    Op::Unpack { first } => {
                        if let Object::Function(Function::Closure(closure)) = heap.object(&registers[0]) {
                            let captured = closure.captured.as_deref().unwrap_or_default();
                            registers[first as usize..][..captured.len()].copy_from_slice(captured);
                        }
                    }

                    Op::Jump { target } => pc = target as usize,
                    Op::Loop { target } => pc = or_stop!((!is_safepoint!()).then_some(target as usize)),
                    Op::JumpIf { when, value, target } => jump_if(read!(value).is_true() == when, &mut pc, target),
                    Op::JumpIfAtom { when, value, target } => {
                        jump_if(matches!(read!(value), Value::Cons(_)) != when, &mut pc, target);
                    }
                    Op::JumpIfEnd { when, list, target } => match read!(list) {
                        list @ (Nil | Value::Cons(_)) => jump_if(list.is_nil() == when, &mut pc, target),
                        _ => break 'frame Stop::Instruction,
                    },
                    Op::JumpIfSame { when, a, b, target } => {
                        jump_if(or_stop!(quick::same(heap, read!(a), read!(b))) == when, &mut pc, target);
                    }
                    Op::JumpIfOrder { when, order, a, b, target } => {
                        jump_if(or_stop!(order.holds(read!(a), read!(b))) == when, &mut pc, target);
                    }

                    Op::Add { to, a, b } => arithmetic!(Binary::Add, to, a, b),
                    Op::Subtract { to, a, b } => arithmetic!(Binary::Subtract, to, a, b),
                    Op::Car { to, list } => registers[to as usize] = or_stop!(quick::halves(heap, read!(list))).0,
                    Op::Cdr { to, list } => registers[to as usize] = or_stop!(quick::halves(heap, read!(list))).1,
                    Op::Unary { kind, to, a } => registers[to as usize] = or_stop!(kind.apply(heap, read!(a))),
                    Op::Binary { kind, to, a, b } => match kind {
                        Binary::Multiply => arithmetic!(Binary::Multiply, to, a, b),
                        Binary::Mod => arithmetic!(Binary::Mod, to, a, b),
                        Binary::Ash => arithmetic!(Binary::Ash, to, a, b),
                        _ => registers[to as usize] = or_stop!(kind.on_data(heap, read!(a), read!(b))),
                    },
                    Op::Ternary { kind, to, a, b, c } => {
                        registers[to as usize] = or_stop!(kind.apply(heap, read!(a), read!(b), read!(c)));
                    }
                    Op::Field { index, to, structure, class } => {
                        registers[to as usize] = *or_stop!(quick::field(heap, read!(structure), class, index.into()));
                    }
                    Op::SetField { index, to, value, structure, class } => {
                        or_stop!(quick::field(heap, read!(structure), class, index.into()));
                        or_stop!(quick::set_slot(heap, read!(structure), index.into(), read!(value)));
                        registers[to as usize] = read!(value).copied();
                    }
                    Op::List { to, first, count } => {
                        registers[to as usize] = heap.list(&registers[first as usize..][..count as usize], Nil);
                    }

                    Op::CallGlobal { mode, to, first, count, cell } => {
                        registers[first as usize] = globals[cell].function;
                        break Call { to, first, count, mode };
                    }
                    Op::Call(call) => break call,
                    Op::Return { from } => {
                        let value = read!(from).copied();
                        let Some(Frame { to, keeps_values, .. }) = frames.pop() else { return Stop::Returned };
                        *many &= keeps_values;
                        stack[to as usize] = value;
                        let Some(caller) = frames.last().filter(|_| frames.len() > floor) else {
                            return Stop::Returned;
                        };
                        (code, running, earlier) = (code_of!(caller.code), caller.code, (running, code));
                        (pc, base) = (caller.pc as usize, caller.base as usize);
                        continue 'frame;
                    }
                    Op::Values { to, first, count } => {
                        values.clear();
                        values.extend_from_slice(&registers[first as usize..][..count as usize]);
                        (registers[to as usize], *many) = (values.first().copied().unwrap_or_default(), true);
                    }
                    Op::Receive { first, count } => {
                        if let [first, others @ ..] = &mut registers[first as usize..][..count as usize] {
                            let given = values.get(1..).filter(|_| *many && values[0] == *first).unwrap_or_default();
                            for (at, other) in others.iter_mut().enumerate() {
                                *other = given.get(at).copied().unwrap_or_default();
                            }
                        }
                        *many = false;
                    }
                    _ => break 'frame Stop::Instruction,
                }
            };

            let (first, count) = (call.first as usize, call.count as usize);
            let Some(handle) = code_to_call(heap, &mut registers[first..=first + count]) else {
                break Stop::Call(call);
            };
            let callee = code_of!(handle);
            if callee.plain_count != call.count || frames.len() >= most_frames {
                break Stop::Call(call);
            }
            let Some(top) = frames.last_mut() else { break Stop::Call(call) };
            if call.mode == Mode::Tail && callee.is_placed >= code.is_placed {
                (0..=count).for_each(|at| registers[at] = registers[first + at].copied());
                top.code = handle;
            } else {
                top.pc = pc as u32;
                let (to, keeps_values) = (base as u32 + call.to, call.mode != Mode::First);
                base += first;
                frames.push(Frame { code: handle, pc: 0, base: base as u32, to, keeps_values });
            }
            (code, pc, running, earlier) = (callee, 0, handle, (running, code));
            if is_safepoint!() {
                break Stop::Safepoint;
            }
        };
        if let Some(top) = frames.last_mut() {
            top.pc = pc as u32;
        }
        stop
    }
}

/// The code for a function and the arguments after it, if it is a closure. A generic function gives way to its method.
#[inline(always)]
fn code_to_call(heap: &Heap, call: &mut [Value]) -> Option<Handle> {
    let (callee, arguments) = call.split_first_mut()?;
    let mut function = heap.object(callee);
    if let Object::Function(Function::Generic(generic)) = function {
        *callee = *generic.cached(heap, arguments)?;
        function = heap.object(callee);
    }
    if let Object::Function(Function::Closure(closure)) = function { Some(closure.code) } else { None }
}

/// A branch that the processor can predict, where a conditional move would make it wait for the test.
#[inline(always)]
fn jump_if(holds: bool, pc: &mut usize, target: u32) {
    if holds {
        *pc = std::hint::black_box(target) as usize;
    }
}
