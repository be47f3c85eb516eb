//! Exits that are not plain jumps, and the cleanups and handlers that they meet.
//!
//! A form that can be left from afar sets a guard. An exit travels out as an error that names a guard's token, with
//! its values waiting in the session, where the collector sees them.

use smallvec::SmallVec;

use super::super::fault::Unwind;
use super::code::{Op, Target, Watch};
use super::{Floor, Frame};
use crate::lisp::{Error, Result, Session, Value};

/// A form that waits for something to leave it.
#[derive(Clone)]
pub(in crate::lisp) struct Guard {
    watch: Watch,
    token: i64,
    /// Its register, as a position on the value stack.
    at: usize,
    target: Target,
    /// How many frames and special bindings there were when it was set.
    frames: usize,
    bindings: usize,
    /// While its cleanup forms run, how the protected form ended.
    ending: Option<Result>,
}

/// The cleanup forms that a halt meets on its way out. They may recurse or loop as the halted code did.
#[derive(Clone, Copy, Default)]
pub(in crate::lisp) struct Cleanups {
    is_running: bool,
    /// How many of them were halted in their turn.
    halted: u32,
}

impl Cleanups {
    /// After this many, the others are skipped.
    const MAX_HALTED: u32 = 8;
}

impl Session {
    fn new_token(&mut self) -> i64 {
        self.lisp.tokens += 1;
        self.lisp.tokens
    }

    /// Sets aside every value of the result in hand, and gives the exit that carries them.
    fn exit(&mut self, target: i64, first: Value) -> Error {
        let lisp = &mut self.lisp;
        let is_many = std::mem::take(&mut lisp.many) && lisp.begins_with(first);
        lisp.leaving.clear();
        lisp.leaving.extend_from_slice(if is_many { &lisp.values } else { std::slice::from_ref(&first) });
        Error::Unwind(Box::new(Unwind { target }))
    }

    pub(super) fn run_guard_instruction(&mut self, op: Op, frame: Frame) -> Result {
        let base = frame.base as usize;
        match op {
            Op::Token { to } => self.lisp.stack[base + to as usize] = Value::Int(self.new_token()),
            Op::Guard { watch, at, target } => {
                let (at, frames, bindings) = (base + at as usize, self.lisp.frames.len(), self.lisp.bindings.len());
                let token = self.lisp.stack[at].int().filter(|_| watch == Watch::Exit);
                let token = token.unwrap_or_else(|| self.new_token());
                // Outside a cleanup, a new protected form shows that any earlier halt is over.
                if watch == Watch::Leaving && !self.lisp.cleanups.is_running {
                    self.lisp.cleanups.halted = 0;
                }
                self.lisp.guards.push(Guard { watch, token, at, target, frames, bindings, ending: None });
            }
            Op::Unguard => {
                let bindings = self.lisp.guards.pop().map_or(usize::MAX, |guard| guard.bindings);
                self.lisp.unbind(bindings);
            }
            Op::CleanUp => self.lisp.guards.last_mut().into_iter().for_each(|guard| guard.ending = Some(Ok(()))),
            Op::EndCleanUp { at } => {
                if let Some(Err(error)) = self.lisp.guards.pop().and_then(|guard| guard.ending) {
                    self.lisp.cleanups.is_running &= !matches!(error, Error::Halt(_));
                    self.lisp.leaving = self.lisp.items(self.lisp.stack[base + at as usize]).collect();
                    return Err(error);
                }
            }
            Op::Exit { token, value } => {
                let token = self.lisp.operand(frame, token).int().unwrap_or_default();
                return Err(self.exit(token, self.lisp.operand(frame, value)));
            }
            Op::Throw { tag, value } => {
                let tag = self.lisp.operand(frame, tag);
                let is_waiting = |guard: &&Guard| guard.watch == Watch::Throw && self.lisp.stack[guard.at] == tag;
                let Some(&Guard { token, .. }) = self.lisp.guards.iter().rfind(is_waiting) else {
                    let message = format!("no `catch` is waiting for the tag {}", self.quoted_briefly(tag));
                    return Err(Error::new("lisp::throw", message, "wrap the caller in a `catch` with that tag"));
                };
                return Err(self.exit(token, self.lisp.operand(frame, value)));
            }
            _ => unreachable!("only these instructions concern guards"),
        }
        Ok(())
    }

    /// Leaves frames until a guard stops the error, or else all that stand above the floor.
    #[cold]
    pub(super) fn unwind(&mut self, floor: Floor, mut error: Error) -> Result {
        self.lisp.many = false;
        loop {
            if !matches!(error, Error::Unwind(_)) {
                error = self.with_place(error, self.lisp.place_above(floor.frames));
            }
            let Some(guard) = self.lisp.guards.pop_if(|guard| guard.frames > floor.frames) else { break };
            self.lisp.frames.truncate(guard.frames);
            self.lisp.unbind(guard.bindings);
            // A call from that frame may have cut the stack short of its free registers.
            let frame = *self.lisp.top_frame();
            self.lisp.stack.resize(frame.base as usize + self.lisp.codes.get(frame.code).size, Value::Nil);
            let target = guard.target;
            match self.meet(guard, error) {
                Ok(()) => {
                    self.lisp.top_frame().pc = target;
                    return Ok(());
                }
                Err(onward) => error = onward,
            }
        }
        self.lisp.frames.truncate(floor.frames);
        self.lisp.unbind(floor.bindings);
        Err(error)
    }

    /// Shows an error to a guard, which either takes over or gives the error to go on with.
    fn meet(&mut self, guard: Guard, error: Error) -> Result {
        let cleanups = &mut self.lisp.cleanups;
        match (guard.watch, &guard.ending, &error) {
            // A cleanup may not turn a halt into anything that the program could go on from.
            (_, Some(Err(halt @ Error::Halt(_))), _) => {
                *cleanups = Cleanups {
                    is_running: false,
                    halted: cleanups.halted + u32::from(matches!(error, Error::Halt(_))),
                };
                Err(halt.clone())
            }
            (_, Some(_), _) => Err(error),
            (Watch::Leaving, _, Error::Halt(_)) if cleanups.is_running || cleanups.halted >= Cleanups::MAX_HALTED => {
                Err(error)
            }
            (Watch::Leaving, ..) => {
                cleanups.is_running |= matches!(error, Error::Halt(_));
                self.lisp.stack[guard.at] = self.lisp.heap.list(&std::mem::take(&mut self.lisp.leaving), Value::Nil);
                self.lisp.guards.push(Guard { ending: Some(Err(error)), ..guard });
                Ok(())
            }
            (Watch::Exit | Watch::Throw, _, Error::Unwind(unwind)) if unwind.target == guard.token => {
                let all: SmallVec<[Value; 4]> = self.lisp.leaving.drain(..).collect();
                self.lisp.stack[guard.at + 1] = self.lisp.values(&all);
                Ok(())
            }
            (Watch::Fault, _, Error::Fault(fault)) => {
                self.offer_fault(self.lisp.stack[guard.at], fault)?;
                Err(error)
            }
            _ => Err(error),
        }
    }
}
