//! The arguments and results that `sdp` and the other commands for memory have in common.

use mindfield_grammar::Severity;

use super::history::Learning;
use super::index::EntryId;
use super::{BLC, score};
use crate::core::sym;
use crate::lisp::{Error, Result, Session, Value};

/// The most uses that one command may give a chunk while the time of each is kept.
const MAX_LISTED_USES: f64 = 1e6;

/// One result among several: a warning is reported, and stands as `:error`.
pub(super) fn or_failed(session: &mut Session, result: Result<Value>) -> Result<Value> {
    match result {
        Err(Error::Fault(fault)) if fault.severity < Severity::Error => {
            session.warn(fault);
            Ok(sym::FAILED.into())
        }
        result => result.inspect(|&value| session.lisp.protect(value)),
    }
}

/// The value, if it is a finite number.
pub(super) fn number(session: &Session, value: Value) -> Result<Value> {
    session.number_argument(value).map(|_| value)
}

/// The entry of the chunk that a value names.
pub(super) fn entry(session: &Session, name: Value) -> Result<EntryId> {
    Ok(session.chunk(session.known_chunk(name, None)?).entry.ok_or_else(|| {
        let message = format!("chunk `{}` is not in declarative memory", session.shown(name));
        session.fault_at(None, "memory::absent", message, "define it with `add-dm`, or add it with `add-dm-chunks`")
    })?)
}

/// A base level, as the modeller wrote it if it is one that was set.
pub(super) fn as_given(session: &Session, id: EntryId, level: f32) -> Value {
    let memory = &session.mind.declarative;
    let given = || score::given_base_level(session, memory.entry(id)).unwrap_or_else(|| session.parameter(BLC));
    memory.tuning.decay.is_none().then(given).filter(|given| given.float() == Some(level)).unwrap_or(level.into())
}

/// An argument that must be a number of uses.
pub(super) fn use_count(session: &Session, value: Value) -> Result<f64> {
    let learning = session.mind.declarative.tuning.learning;
    let count = number(session, value)?.number().filter(|&count| count >= 0.0);
    match count.ok_or_else(|| session.expected("a number of uses, 0 or more", value))? {
        count if learning != Learning::Optimised && count.min(learning.kept() as f64) > MAX_LISTED_USES => {
            Err(session.expected("at most a million uses (or any number with `:ol t`)", value))
        }
        count => Ok(count),
    }
}
