//! Stopping an evaluation in the middle, so that the session is again a plain value, and going on with it later.
//!
//! A pause travels out as an error that tidies nothing. Lisp's frames stay on the session's stacks, and each Rust
//! function on the way leaves the rest of its work there too, by way of [`Session::afterwards`].
//!
//! Invariant: a pause begins only if every Rust function between it and [`Session::load_pausably`] will do that. The
//! ordinary ways into Lisp, such as [`Session::call`], forbid pausing until they return.

use std::ops::ControlFlow;
use std::sync::Arc;

use mindfield_grammar::Source;

use super::fault::Unwind;
use super::operator::Operator;
use crate::lisp::{Error, Result, Session, Value};

/// The target of a pause, which no guard has.
const PAUSE: i64 = -1;
/// How many calls a built-in function may make before a pause within it would cost too much to come back from.
const MAX_ANSWERS: usize = 1 << 14;

/// What a Rust function has still to do, given the result that it waited for. Any Lisp values that it holds are also on
/// the value stack.
type Rest = dyn Fn(&mut Session, Result<Value>) -> Result<Value> + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Pausing {
    pub is_possible: bool,
    /// The innermost first.
    rests: Vec<Arc<Rest>>,
    /// One for each built-in function that is running while a pause is possible.
    answers: Vec<Answers>,
}

/// What a built-in function such as `sort` has been given by the function that it calls. It changes nothing until it
/// has all of its answers, so after a pause it starts again and is given the same ones.
#[derive(Clone, Default)]
struct Answers {
    given: Vec<Value>,
    next: usize,
    is_waiting: bool,
}

impl Pausing {
    pub fn held_values(&self) -> impl Iterator<Item = Value> + '_ {
        self.answers.iter().flat_map(|answers| answers.given.iter().copied())
    }
}

#[inline(always)]
fn is_pause(result: &Result<Value>) -> bool {
    matches!(result, Err(Error::Unwind(unwind)) if unwind.target == PAUSE)
}

impl Session {
    /// As [`Session::load_source`], but gives nothing if the work has [paused](Session::pause). The session can then be
    /// looked into, changed and cloned, and each clone can [`resume`](Session::resume).
    pub(crate) fn load_pausably(&mut self, source: &Source) -> Option<Result<Value>> {
        let result = self.with_pausing(true, |s| s.evaluate_source(source));
        (!is_pause(&result)).then_some(result)
    }

    /// Whether the command that is running may [`pause`](Session::pause).
    pub(crate) fn can_pause(&self) -> bool {
        self.lisp.pausing.is_possible
    }

    /// What a command returns in order to pause.
    pub(crate) fn pause(&self) -> Error {
        Error::Unwind(Box::new(Unwind { target: PAUSE }))
    }

    /// Goes on from a pause, with the result that it stood for. Gives nothing if the work has paused again.
    pub(crate) fn resume(&mut self, mut result: Result<Value>) -> Option<Result<Value>> {
        let mut rests = std::mem::take(&mut self.lisp.pausing.rests).into_iter();
        while let Some(rest) = rests.next() {
            result = self.with_pausing(true, |s| rest(s, result));
            if is_pause(&result) {
                self.lisp.pausing.rests.extend(rests);
                return None;
            }
        }
        Some(result)
    }

    #[inline(always)]
    fn with_pausing<T>(&mut self, is_possible: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.lisp.pausing.is_possible, is_possible);
        let result = work(self);
        self.lisp.pausing.is_possible = outer;
        result
    }

    /// Does some work that could not be taken up again after a pause.
    #[inline(always)]
    pub(crate) fn without_pausing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_pausing(false, work)
    }

    /// Does the rest of a function's work with a result: now or, if that is a pause, once the real one has come.
    #[inline(always)]
    pub fn afterwards(
        &mut self,
        result: Result<Value>,
        rest: impl Fn(&mut Self, Result<Value>) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Value> {
        match result {
            Ok(value) => rest(self, Ok(value)),
            Err(error) => self.after_error(error, rest),
        }
    }

    #[cold]
    #[inline(never)]
    fn after_error(
        &mut self,
        error: Error,
        rest: impl Fn(&mut Self, Result<Value>) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Value> {
        let result = Err(error);
        if !is_pause(&result) {
            return rest(self, result);
        }
        self.lisp.pausing.rests.push(Arc::new(rest));
        result
    }

    /// Does some work that may pause, while these values and any that it protects stay alive.
    pub(crate) fn holding(&mut self, values: &[Value], work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let mark = self.lisp.begin_protecting();
        self.lisp.stack.extend_from_slice(values);
        let result = work(self);
        self.afterwards(result, move |s, result| {
            s.lisp.unprotect(mark);
            result
        })
    }

    /// A loop in which each turn is given the result of the one before, and any turn may pause.
    #[inline(always)]
    pub(crate) fn in_turns<S, F>(&mut self, mut state: S, mut result: Result<Value>, turn: F) -> Result<Value>
    where
        S: Clone + Send + Sync + 'static,
        F: Fn(&mut Self, &mut S, Result<Value>) -> ControlFlow<Result<Value>, Result<Value>>,
        F: Copy + Send + Sync + 'static,
    {
        while !is_pause(&result) {
            match turn(self, &mut state, result) {
                ControlFlow::Continue(next) => result = next,
                ControlFlow::Break(last) => return last,
            }
        }
        self.lisp.pausing.rests.push(Arc::new(move |s, result| s.in_turns(state.clone(), result, turn)));
        result
    }

    /// Runs a built-in function while a pause is possible.
    #[inline(never)]
    pub(super) fn operate_pausably(&mut self, operator: &'static Operator, arguments: &[Value]) -> Result<Value> {
        self.lisp.pausing.answers.push(Answers::default());
        self.attempt(operator, arguments)
    }

    fn attempt(&mut self, operator: &'static Operator, arguments: &[Value]) -> Result<Value> {
        let (level, top) = (self.lisp.pausing.answers.len() - 1, self.lisp.stack.len());
        let result = self.operate(operator, arguments);
        let arguments = if is_pause(&result) { arguments.to_vec() } else { vec![] };
        self.afterwards(result, move |s, result| match (s.lisp.pausing.answers.swap_remove(level), result) {
            (Answers { mut given, is_waiting: true, .. }, Ok(answer)) => {
                given.push(answer);
                s.lisp.pausing.answers.push(Answers { given, ..Answers::default() });
                s.lisp.stack.truncate(top);
                s.attempt(operator, &arguments)
            }
            (_, result) => result,
        })
    }

    /// Calls a function for a built-in function that changes nothing until its last such call has returned.
    #[inline]
    pub(super) fn call_back(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        if self.can_pause() { self.call_back_pausably(function, arguments) } else { self.call(function, arguments) }
    }

    #[inline(never)]
    fn call_back_pausably(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let level = self.lisp.pausing.answers.len().wrapping_sub(1);
        let Some(answers) = self.lisp.pausing.answers.get_mut(level).filter(|it| it.next < MAX_ANSWERS) else {
            return self.call(function, arguments);
        };
        answers.next += 1;
        if let Some(&answer) = answers.given.get(answers.next - 1) {
            return Ok(answer);
        }
        let result = self.call_pausably(function, arguments);
        let answers = &mut self.lisp.pausing.answers[level];
        answers.is_waiting = is_pause(&result);
        answers.given.extend(result.as_ref().ok());
        result
    }
}
