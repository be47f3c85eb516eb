//! The modeller's functions that watch memory or replace a part of its arithmetic.

use crate::lisp::{Error, Result, Session, Symbol, Value};

/// A parameter that holds a hook, or a list of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hook {
    Similarity,
    Strength,
    Weight,
    BaseLevel,
    Spreading,
    Mismatch,
    Noise,
    Offsets,
    Request,
    Candidates,
    Retrieved,
    Merged,
    Added,
}

const PARAMETERS: [Symbol; 13] = [
    Symbol::of(":SIM-HOOK"),
    Symbol::of(":SJI-HOOK"),
    Symbol::of(":W-HOOK"),
    Symbol::of(":BL-HOOK"),
    Symbol::of(":SPREADING-HOOK"),
    Symbol::of(":PARTIAL-MATCHING-HOOK"),
    Symbol::of(":NOISE-HOOK"),
    Symbol::of(":ACTIVATION-OFFSETS"),
    Symbol::of(":RETRIEVAL-REQUEST-HOOK"),
    Symbol::of(":RETRIEVAL-SET-HOOK"),
    Symbol::of(":RETRIEVED-CHUNK-HOOK"),
    Symbol::of(":CHUNK-MERGE-HOOK"),
    Symbol::of(":CHUNK-ADD-HOOK"),
];

impl Hook {
    pub fn parameter(self) -> Symbol {
        PARAMETERS[self as usize]
    }

    #[inline]
    pub fn is_set(self, session: &Session) -> bool {
        session.mind.declarative.tuning.hooks & 1 << self as u16 != 0
    }

    /// The functions of a list of hooks, which stay alive even if one of them changes the list.
    pub fn functions(self, session: &mut Session) -> Vec<Value> {
        functions_of(session, self.parameter())
    }
}

/// The functions in a parameter that holds a list of hooks.
pub(in crate::core) fn functions_of(session: &mut Session, parameter: Symbol) -> Vec<Value> {
    let list = session.parameter(parameter);
    session.lisp.protect(list);
    session.lisp.items(list).collect()
}

/// Notes which hooks are set, so that one that is not costs a single test.
pub(super) fn review(session: &mut Session, _: Value) -> Result {
    let set = PARAMETERS.iter().enumerate().filter(|&(_, &name)| session.parameter(name).is_true());
    session.mind.declarative.tuning.hooks = set.fold(0, |all, (bit, _)| all | 1 << bit);
    session.mind.declarative.tuning.similarity_hook = session.parameter(Hook::Similarity.parameter());
    Ok(())
}

/// Calls a function, and makes sure that the memory that we are working through is still there afterwards.
pub fn call(session: &mut Session, function: Value, arguments: &[Value]) -> Result<Value> {
    let (mind, size) = (session.mind.id, session.mind.declarative.entries.len());
    let value = session.call_hook(function, arguments)?;
    if session.mind.id != mind || session.mind.declarative.entries.len() < size {
        let message = "a hook reset, deleted or left the model while its memory was in use";
        return Err(Error::new("memory::hook", message, "do that outside the hook"));
    }
    Ok(value)
}

/// The value of a hook, if it is set and gives a number.
#[inline]
pub(super) fn ask(session: &mut Session, hook: Hook, arguments: &[Value]) -> Result<Option<Value>> {
    if !hook.is_set(session) {
        return Ok(None);
    }
    Ok(Some(call(session, session.parameter(hook.parameter()), arguments)?).filter(|value| value.number().is_some()))
}

/// Calls each function in a list of hooks.
#[inline]
pub(super) fn tell(session: &mut Session, hook: Hook, argument: Value) -> Result {
    if hook.is_set(session) { tell_all(session, hook.parameter(), argument) } else { Ok(()) }
}

/// Calls each function in a parameter that holds a list of hooks.
pub fn tell_all(session: &mut Session, parameter: Symbol, argument: Value) -> Result {
    session.lisp.protect(argument);
    functions_of(session, parameter).into_iter().try_for_each(|function| call(session, function, &[argument]).map(drop))
}
