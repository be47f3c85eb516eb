//! ACT-R's readers of a chunk's declarative values, which hooks use because they neither print nor recompute.

use super::index::EntryId;
use super::{score, sdp, traits};
use crate::lisp::{Command, Result, Session, Value};

/// What `read` gives for a chunk in memory, or `otherwise` for any other chunk.
fn stored(
    session: &mut Session,
    name: Value,
    otherwise: Value,
    read: fn(&mut Session, EntryId) -> Value,
) -> Result<Value> {
    let entry = session.chunk(session.known_chunk(name, None)?).entry;
    Ok(entry.map_or(otherwise, |id| read(session, id)))
}

/// Declares a command that reads one value of a chunk in memory.
macro_rules! reader {
    ($name:literal, $help:literal, $otherwise:expr, $read:expr) => {
        Command::new($name, "chunk", $help, |session, arguments| stored(session, arguments[0], $otherwise, $read))
    };
}

const ZERO: Value = Value::Int(0);

pub(super) const COMMANDS: &[Command] = &[
    reader!("chunk-in-dm", "Whether a chunk is in memory.", Value::Nil, |_, _| Value::T),
    reader!("chunk-activation", "A chunk's activation, as it was last computed.", ZERO, sdp::activation),
    reader!("chunk-last-base-level", "A chunk's base level, as it was last computed.", ZERO, sdp::base_level),
    reader!("chunk-source-spread", "What spread to a chunk, as that was last computed.", ZERO, sdp::spreading),
    reader!("chunk-base-level", "The base level that was set for a chunk in memory, if any.", Value::Nil, |it, id| {
        score::given_base_level(it, it.mind.declarative.entry(id)).into()
    }),
    reader!("chunk-permanent-noise", "The permanent noise of a chunk in memory.", Value::Float(0.0), |it, id| {
        traits::permanent_noise(it, it.remembered(id).name)
    }),
    reader!("chunk-creation-time", "When a chunk entered memory, in milliseconds.", ZERO, |it, id| {
        it.mind.declarative.entry(id).history.created.into()
    }),
    reader!("chunk-reference-count", "How many uses a chunk has had.", ZERO, |it, id| sdp::count(it, id)),
    reader!("chunk-reference-list", "The kept times of a chunk's uses in milliseconds.", Value::Nil, |it, id| {
        let times = it.mind.declarative.entry(id).history.times.iter().rev();
        it.lisp.list(times.map(|&time| sdp::whole_if_possible(time)))
    }),
    reader!(
        "chunk-retrieval-activation",
        "A chunk's activation when it was last a candidate.",
        Value::Nil,
        |it, id| { score::last(it, id).map(|parts| parts.total()).into() }
    ),
    reader!("chunk-retrieval-time", "When a chunk was last a candidate, in milliseconds.", Value::Nil, |it, id| {
        it.mind.declarative.entry(id).score.time().into()
    }),
];
