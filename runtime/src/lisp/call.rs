//! Calling functions.
//!
//! A call pushes the function and then its arguments, and that stretch of the stack becomes the callee's frame.
//! Invariant: however a call from Rust ends, its frames are gone, and whatever it bound has been let go.

use std::sync::Arc;

use mindfield_grammar::did_you_mean;
use smallvec::SmallVec;

use super::fault::{limit, named, wrong_count};
use super::machine::{Call, Floor, Frame, Lambda, Mode, Parameters, Stop};
use super::names::{ALLOW_OTHER_KEYS, UNBOUND};
use super::object::Function;
use super::operator::{Action, Keys, Operator};
use super::{Compiled, External};
use crate::lisp::{Embedding, Error, Handle, Result, Session, Syntax, Value};

/// How deeply function calls may nest.
pub const MAX_CALL_DEPTH: u32 = 50_000;
/// The machine stack that must be free for a call, commands included.
const RED_ZONE: usize = 192 << 10;
const SEGMENT_BYTES: usize = 4 << 20;
const MAX_SEGMENTS: u32 = 48;
const MAX_STACK_VALUES: usize = 16 << 20;
pub(super) const STEPS_BETWEEN_POLLS: u32 = 4096;

#[cold]
pub(super) fn too_deep() -> Error {
    let help = "check that each recursive function has a case that stops, or use a loop";
    limit("lisp::depth", format!("function calls nest too deeply: the limit is {MAX_CALL_DEPTH}"), help)
}

/// Does recursive work that needs no session, on a stack that grows as it must.
#[inline]
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE / 2, SEGMENT_BYTES / 4, work)
}

/// Makes the value stack at least this long, unless that is too long.
#[inline(never)]
pub(super) fn grow(stack: &mut Vec<Value>, length: usize) -> bool {
    if (stack.len()..=MAX_STACK_VALUES).contains(&length) {
        stack.resize(length, Value::Nil);
    }
    stack.len() >= length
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
        if self.lisp.heap.is_due() {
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
        self.call(code.0.function, arguments)
    }

    /// Calls a function object, or the function that a symbol names. It may collect garbage.
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        self.without_pausing(|s| s.call_pausably(function, arguments))
    }

    /// Does some work outside any Lisp call while these values, and any that it protects, stay alive.
    pub fn keeping_alive<T>(&mut self, values: &[Value], work: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.lisp.stack.len();
        self.lisp.stack.push(Value::Nil);
        self.lisp.stack.extend_from_slice(values);
        let result = self.without_pausing(work);
        self.lisp.stack.truncate(top);
        result
    }

    /// Calls a function of the library, by its name in upper case.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let function = self.symbol_named(name);
        self.call(function, arguments)
    }

    /// The same as `call`, for a caller that does all of its remaining work [`afterwards`](Session::afterwards).
    #[inline(always)]
    pub(crate) fn call_pausably(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let result = self.tail_call_pausably(function, arguments);
        self.afterwards(
            result,
            #[inline(always)]
            |s, result| {
                s.lisp.had_many = std::mem::take(&mut s.lisp.many);
                result
            },
        )
    }

    /// The same, passing on every value.
    pub(super) fn tail_call_pausably(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let lisp = &mut self.lisp;
        let floor = Floor { frames: lisp.frames.len(), bindings: lisp.bindings.len(), base: lisp.stack.len() };
        lisp.many = false;
        lisp.stack.push(function);
        lisp.stack.extend(arguments.iter().map(Value::copied));
        match lisp.start(floor) {
            Some(Stop::Returned) => {
                let value = lisp.stack[floor.base].copied();
                lisp.stack.truncate(floor.base);
                Ok(value)
            }
            stop => self.finish_call(floor, arguments.len() as u32, stop),
        }
    }

    /// Goes on with a call that needs the whole session: from where it stopped, or else from its start.
    #[inline(never)]
    fn finish_call(&mut self, floor: Floor, count: u32, stop: Option<Stop>) -> Result<Value> {
        let result = self.deeper(|s| {
            let call = Call { to: floor.base as u32, first: floor.base as u32, count, mode: Mode::All };
            let outcome = match stop {
                Some(stop) => s.attend_to(stop),
                None => match s.begin_call(call)? {
                    Some(value) => return Ok(value),
                    None => Ok(()),
                },
            };
            s.execute(floor, outcome.map(|()| Value::Nil))
        });
        self.afterwards(
            result,
            #[inline(always)]
            move |s, result| {
                // If there was no room to go deeper, the frames that had begun are still there.
                if s.lisp.frames.len() > floor.frames {
                    s.lisp.frames.truncate(floor.frames);
                    s.lisp.unbind(floor.bindings);
                }
                s.lisp.stack.truncate(floor.base);
                result
            },
        )
    }

    /// Gives a closure its frame, or calls any other function for its value. The call's positions are the stack's.
    #[inline(always)]
    pub(super) fn begin_call(&mut self, call: Call) -> Result<Option<Value>> {
        let (first, count) = (call.first as usize, call.count as usize);
        self.safepoint()?;
        loop {
            match self.lisp.function(self.lisp.stack[first]) {
                Some(Function::Closure(closure)) => return self.enter(closure.code, call).map(|()| None),
                Some(&Function::Operator(operator)) if !operator.is_macro() => {
                    let operate = |s: &mut Self, arguments: &[Value]| match s.can_pause() {
                        true => s.operate_pausably(operator, arguments),
                        false => s.operate(operator, arguments),
                    };
                    return self.with_arguments(first, count, operate).map(Some);
                }
                Some(&Function::Command(command)) => {
                    let result = self.with_arguments(first, count, |s, arguments| s.run_command(command, arguments));
                    let rest = |s: &mut Self, result| {
                        // Such a command's value is its body's, so the body's other values go with it.
                        s.lisp.many |= s.lisp.had_many && matches!(command.syntax, Syntax::Body { .. });
                        result
                    };
                    return self.afterwards(result, rest).map(Some);
                }
                Some(Function::External(function)) => return self.call_external(function.clone(), call).map(Some),
                _ => self.lisp.stack[first] = self.resolve(first, count)?,
            }
        }
    }

    #[inline(never)]
    fn call_external(&mut self, function: Arc<dyn External>, call: Call) -> Result<Value> {
        self.with_arguments(call.first as usize, call.count as usize, |s, arguments| match function.is_pausable() {
            true => function.call(s, arguments),
            false => s.without_pausing(|s| function.call(s, arguments)),
        })
    }

    /// The next thing to try in place of a callee that cannot be called as it is.
    #[inline(never)]
    fn resolve(&mut self, first: usize, count: usize) -> Result<Value> {
        let callee = self.lisp.stack[first];
        match self.lisp.function(callee) {
            Some(Function::Generic(_)) => self.count_step().and_then(|()| self.effective_method(first, count)),
            Some(&Function::Library(entry)) if !entry.is_macro => self.load_entry(callee, entry).map(|()| callee),
            Some(Function::Unsupported(about)) => {
                Err(Error::new("lisp::unsupported", format!("mindfield does not support `{}`", about.0), about.1))
            }
            Some(_) => {
                // The name has become a macro since its caller was compiled.
                let owner = self.lisp.globals.iter().find(|global| global.function == callee);
                Err(owner.map_or_else(|| self.wrong_type("a function", callee), |it| self.undefined_function(it.name)))
            }
            None => self.need_function(callee),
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
    fn with_arguments<T>(&mut self, first: usize, count: usize, run: impl FnOnce(&mut Self, &[Value]) -> T) -> T {
        let (few, many);
        let arguments = match &self.lisp.stack[first + 1..][..count] {
            [a] => {
                few = [a.copied(), Value::Nil];
                &few[..1]
            }
            [a, b] => {
                few = [a.copied(), b.copied()];
                &few[..]
            }
            all => {
                many = SmallVec::<[Value; 8]>::from_slice(all);
                &many[..]
            }
        };
        run(self, arguments)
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
    fn enter(&mut self, code: Handle, call: Call) -> Result {
        let (lisp, first) = (&mut self.lisp, call.first as usize);
        let lambda = lisp.codes.get(code);
        if lisp.frames.len() + lisp.depth as usize >= MAX_CALL_DEPTH as usize
            || !grow(&mut lisp.stack, first + lambda.size)
        {
            return Err(too_deep());
        }
        if lambda.plain_count != call.count {
            self.spread_arguments(code, first + 1, call.count as usize)?;
        }
        let (lisp, keeps_values) = (&mut self.lisp, call.mode != Mode::First);
        let lambda = lisp.codes.get(code);
        match lisp.frames.last_mut() {
            Some(top) if call.mode == Mode::Tail && lambda.is_placed >= lisp.codes.get(top.code).is_placed => {
                lisp.stack.copy_within(first..=first + lambda.parameters.registers(), top.base as usize);
                (top.code, top.pc) = (code, 0);
            }
            _ => lisp.frames.push(Frame { code, pc: 0, base: call.first, to: call.to, keeps_values }),
        }
        Ok(())
    }

    /// Puts each argument in its parameter's register, and marks the registers of those that were not given.
    #[inline(never)]
    fn spread_arguments(&mut self, code: Handle, start: usize, given: usize) -> Result {
        let (code, registers) = (self.lisp.codes.get(code), &mut self.lisp.stack[start..]);
        let Parameters { required, optional, rest, ref keys, other_keys } = code.parameters;
        let positional = required + optional;
        let most = if rest || keys.is_some() { usize::MAX } else { positional };
        if given < required || given > most || keys.is_some() && given.saturating_sub(positional) % 2 == 1 {
            return Err(self.miscounted(code, most, given));
        }
        let others = &registers[positional.min(given)..given];
        let list = rest.then(|| self.lisp.heap.list(others, Value::Nil));
        if let Some(keys) = keys {
            let others = SmallVec::<[Value; 16]>::from_slice(others);
            let (wanted, mut unknown) = (&mut registers[positional + usize::from(rest)..][..keys.len()], None);
            wanted.fill(UNBOUND);
            // The first mention of a keyword counts.
            for pair in others.chunks_exact(2).rev() {
                match keys.iter().position(|&key| key == pair[0]) {
                    Some(at) => wanted[at] = pair[1],
                    None if pair[0].is(ALLOW_OTHER_KEYS) => {}
                    None => unknown = Some(pair[0]),
                }
            }
            if let Some(key) = unknown.filter(|_| !other_keys && Keys(&others).get(ALLOW_OTHER_KEYS).is_none()) {
                let known: Vec<_> = keys.iter().map(|&key| self.prin1(key).to_lowercase()).collect();
                return Err(self.unknown_keyword(&self.symbols.lower(code.name), key, &known));
            }
        }
        registers[given.min(positional)..positional].fill(UNBOUND);
        if let Some(list) = list {
            registers[positional] = list;
        }
        Ok(())
    }

    #[cold]
    fn miscounted(&self, code: &Lambda, most: usize, given: usize) -> Error {
        let arguments = self.princ(code.lambda_list).to_lowercase();
        let arguments = arguments.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or_default();
        wrong_count(&self.symbols.lower(code.name), arguments, (code.parameters.required, most), given)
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
