//! Calling functions.
//!
//! A call pushes the function and then its arguments, and that stretch of the stack becomes the callee's frame.
//! Invariant: however a call ends, its frame is gone, and whatever it bound or captured has been let go.

use std::sync::Arc;

use mindfield_grammar::did_you_mean;
use smallvec::SmallVec;

use super::compile::{Lambda, Parameters};
use super::fault::{limit, named, wrong_count};
use super::names::{ALLOW_OTHER_KEYS, UNBOUND};
use super::object::{Function, Object};
use super::operator::{Action, Operator};
use super::{Compiled, Lisp};
use crate::lisp::{Embedding, Error, Handle, Result, Session, Syntax, Value};

/// How deeply function calls may nest.
pub const MAX_CALL_DEPTH: u32 = 50_000;
/// The machine stack that must be free for a call, commands included.
const RED_ZONE: usize = 192 << 10;
const SEGMENT_BYTES: usize = 4 << 20;
const MAX_SEGMENTS: u32 = 48;
const MAX_STACK_VALUES: usize = 16 << 20;
const STEPS_BETWEEN_POLLS: u32 = 4096;

#[cold]
fn too_deep() -> Error {
    let help = "check that each recursive function has a case that stops, or use a loop";
    limit("lisp::depth", format!("function calls nest too deeply: the limit is {MAX_CALL_DEPTH}"), help)
}

/// Does recursive work that needs no session, on a stack that grows as it must.
#[inline]
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE / 2, SEGMENT_BYTES / 4, work)
}

impl Lisp {
    /// The shared variable for a stack slot.
    pub(super) fn capture(&mut self, slot: usize) -> Handle {
        match self.captured.binary_search_by_key(&slot, |&(slot, _)| slot) {
            Ok(found) => self.captured[found].1,
            Err(position) => {
                let variable = self.add_handle(Object::OpenVariable(slot));
                self.captured.insert(position, (slot, variable));
                variable
            }
        }
    }

    /// Moves the captured variables from `slot` up off the stack, as their scope ends.
    pub(super) fn release(&mut self, slot: usize) {
        while let Some((at, variable)) = self.captured.pop_if(|(at, _)| *at >= slot) {
            *self.heap.objects.get_mut(variable) = Object::ClosedVariable(self.stack[at]);
        }
    }
}

impl Session {
    /// Goes one level deeper, on a new stretch of machine stack if this one is running out.
    #[inline]
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lisp.depth += 1;
        let roomy =
            self.lisp.depth <= MAX_CALL_DEPTH && stacker::remaining_stack().is_some_and(|left| left >= RED_ZONE);
        let result = if roomy { work(self) } else { self.on_new_stack(work) };
        self.lisp.depth -= 1;
        result
    }

    #[cold]
    #[inline(never)]
    fn on_new_stack<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.lisp.depth > MAX_CALL_DEPTH
            || self.lisp.stack_segments >= MAX_SEGMENTS
            || self.lisp.stack.len() > MAX_STACK_VALUES
        {
            return Err(too_deep());
        }
        self.lisp.stack_segments += 1;
        let result = stacker::grow(SEGMENT_BYTES, || work(self));
        self.lisp.stack_segments -= 1;
        result
    }

    /// The point, in each call and each turn of a loop, at which garbage is collected and the host is heard.
    #[inline]
    pub(super) fn safepoint(&mut self) -> Result {
        if self.lisp.heap.fresh > self.lisp.heap.allowance {
            self.make_room()?;
        }
        self.count_step()
    }

    /// Counts a step of a long piece of work, and now and then asks the host whether to stop.
    #[inline]
    pub(super) fn count_step(&mut self) -> Result {
        self.lisp.steps = self.lisp.steps.wrapping_add(1);
        if self.lisp.steps.is_multiple_of(STEPS_BETWEEN_POLLS) { self.check_interruption() } else { Ok(()) }
    }

    /// Evaluates a compiled form. It may collect garbage.
    #[inline]
    pub fn evaluate(&mut self, code: &Compiled, arguments: &[Value]) -> Result<Value> {
        self.with_frame(Value::Nil, arguments, |s, base| s.enter_lambda(&code.0, base))
    }

    /// Calls a function object, or the function that a symbol names. It may collect garbage.
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        self.with_frame(function, arguments, Self::invoke_frame)
    }

    /// Does some work outside any Lisp call while these values, and any that it protects, stay alive.
    pub fn keeping_alive<T>(&mut self, values: &[Value], work: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.lisp.stack.len();
        self.lisp.stack.push(Value::Nil);
        self.lisp.stack.extend_from_slice(values);
        let result = work(self);
        self.lisp.stack.truncate(top);
        result
    }

    /// Calls a function of the library, by its name in upper case.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let function = self.symbol_named(name);
        self.call(function, arguments)
    }

    /// The same as `call`, passing on every value.
    pub(super) fn tail_call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let result = self.call(function, arguments);
        self.lisp.many = self.lisp.had_many;
        result
    }

    #[inline]
    fn with_frame(
        &mut self,
        function: Value,
        arguments: &[Value],
        run: impl FnOnce(&mut Self, usize) -> Result<Value>,
    ) -> Result<Value> {
        let base = self.lisp.stack.len();
        self.lisp.many = false;
        self.lisp.stack.push(function);
        arguments.iter().for_each(|&argument| self.lisp.stack.push(argument));
        let result = run(self, base);
        self.lisp.stack.truncate(base);
        self.lisp.had_many = std::mem::take(&mut self.lisp.many);
        result
    }

    /// Calls the function at `base` with the values above it. The caller removes the frame.
    pub(super) fn invoke_frame(&mut self, base: usize) -> Result<Value> {
        let callee = self.lisp.stack[base];
        match self.lisp.function(callee) {
            Some(Function::Closure(closure)) => {
                let closure = Arc::clone(closure);
                self.enter_lambda(&closure.code, base)
            }
            Some(&Function::Operator(operator)) => {
                self.with_arguments(base, |s, arguments| s.operate(operator, arguments))
            }
            Some(&Function::Command(command)) => {
                let result = self.with_arguments(base, |s, arguments| s.run_command(command, arguments));
                // Such a command's value is its body's, so the body's other values go with it.
                self.lisp.many |= self.lisp.had_many && matches!(command.syntax, Syntax::Body { .. });
                result
            }
            _ => self.invoke_unusual(base, callee),
        }
    }

    #[inline(never)]
    fn invoke_unusual(&mut self, base: usize, callee: Value) -> Result<Value> {
        match self.lisp.function(callee).cloned() {
            Some(Function::External(function)) => self.with_arguments(base, |s, arguments| function.call(s, arguments)),
            Some(Function::Library(entry)) if !entry.is_macro => {
                self.load_entry(callee, entry)?;
                self.invoke_frame(base)
            }
            Some(Function::Unsupported(about)) => {
                Err(Error::new("lisp::unsupported", format!("mindfield does not support `{}`", about.0), about.1))
            }
            _ => {
                let name = callee.symbol().ok_or_else(|| self.wrong_type("a function", callee))?;
                self.lisp.stack[base] = self.global_function(name)?;
                self.invoke_frame(base)
            }
        }
    }

    /// The function that a symbol names.
    pub(super) fn global_function(&self, name: crate::lisp::Symbol) -> Result<Value> {
        let function = self.lisp.globals.function_of(name);
        self.lisp
            .function(function)
            .filter(|found| !found.is_macro())
            .map(|_| function)
            .ok_or_else(|| self.undefined_function(name))
    }

    /// Runs Rust code on a copy of the arguments; the originals stay on the stack, which keeps them alive.
    #[inline]
    fn with_arguments(&mut self, base: usize, run: impl FnOnce(&mut Self, &[Value]) -> Result<Value>) -> Result<Value> {
        self.safepoint()?;
        let arguments = SmallVec::<[Value; 8]>::from_slice(&self.lisp.stack[base + 1..]);
        self.deeper(|s| run(s, &arguments))
    }

    /// Runs a built-in function.
    #[inline]
    pub(super) fn operate(&mut self, operator: &'static Operator, arguments: &[Value]) -> Result<Value> {
        match operator.action {
            Action::Function(handler) if operator.accepts(arguments.len()) => {
                handler(self, arguments).map_err(|error| named(error, operator.name, operator.arguments))
            }
            Action::Function(_) => {
                Err(wrong_count(operator.name, operator.arguments, (operator.least, operator.most), arguments.len()))
            }
            _ => Err(self.undefined_function(crate::lisp::Symbol::of(&operator.name.to_uppercase()))),
        }
    }

    #[inline]
    fn enter_lambda(&mut self, code: &Lambda, base: usize) -> Result<Value> {
        let given = self.lisp.stack.len() - base - 1;
        if given != code.parameters.required || !code.parameters.is_plain() {
            self.spread_arguments(code, base, given)?;
        }
        self.lisp.stack.resize(base + code.frame, Value::Nil);
        self.safepoint()?;
        self.deeper(|s| code.body.eval(s, base))
    }

    /// Puts each argument in its parameter's slot, and marks the slots of those that were not given.
    #[inline(never)]
    fn spread_arguments(&mut self, code: &Lambda, base: usize, given: usize) -> Result {
        let Parameters { required, optional, rest, ref keys, other_keys } = code.parameters;
        let positional = required + optional;
        let most = if rest || keys.is_some() { usize::MAX } else { positional };
        if given < required || given > most || keys.is_some() && given.saturating_sub(positional) % 2 == 1 {
            let arguments = self.princ(code.lambda_list).to_lowercase();
            let arguments = arguments.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or_default();
            return Err(wrong_count(&self.symbols.lower(code.name), arguments, (required, most), given));
        }
        let others: SmallVec<[Value; 8]> = self.lisp.stack.drain(base + 1 + positional.min(given)..).collect();
        self.lisp.stack.resize(base + 1 + positional, UNBOUND);
        if rest {
            let list = self.lisp.list_onto(&others, Value::Nil);
            self.lisp.stack.push(list);
        }
        let Some(keys) = keys else { return Ok(()) };
        let find = |key: Value| others.chunks_exact(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        self.lisp.stack.extend(keys.iter().map(|&key| find(key).unwrap_or(UNBOUND)));
        let lenient = other_keys || find(ALLOW_OTHER_KEYS.into()).is_some_and(Value::is_true);
        match others.iter().step_by(2).find(|key| !lenient && !keys.contains(key) && !key.is(ALLOW_OTHER_KEYS)) {
            Some(&key) => {
                let known: Vec<_> = keys.iter().map(|&key| self.prin1(key).to_lowercase()).collect();
                Err(self.unknown_keyword(&self.symbols.lower(code.name), key, &known))
            }
            None => Ok(()),
        }
    }

    #[cold]
    pub(super) fn unknown_keyword(&self, function: &str, key: Value, known: &[String]) -> Error {
        let help = did_you_mean(&self.prin1(key), known, &format!("its keywords are: {}", known.join(" ")));
        Error::new(
            "lisp::arguments",
            format!("`{function}` has no keyword {}", self.quoted_briefly(key).to_lowercase()),
            help,
        )
    }
}
