//! ACT-R's readers and setters of a chunk's declarative values, which hooks use because they neither print nor recompute.
//!
//! Unlike `sdp`, a setter changes one value as it is told, whatever the parameters are, and its times are milliseconds.

use super::index::EntryId;
use super::traits::{self, Table, Traits};
use super::{Declarative, arguments, score, sdp};
use crate::core::chunk::ChunkId;
use crate::lisp::{Command, Result, Session, Symbol, Value};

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

/// Declares a command that sets one value of a chunk, and gives it back.
macro_rules! setter {
    ($name:literal, |$session:ident, $chunk:ident, $value:ident| $set:expr) => {
        Command::new(
            concat!("set-", $name),
            "chunk value",
            concat!("Sets what `", $name, "` gives, as `setf` does."),
            |$session, given| {
                let ($chunk, $value) = (given[0], given[1]);
                $set;
                Ok($value)
            },
        )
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
    reader!("chunk-permanent-noise", "The permanent noise of a chunk in memory.", Value::single(0.0), |it, id| {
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
    setter!("chunk-base-level", |session, chunk, value| {
        let level = value.filled().map(|level| arguments::number(session, level)).transpose()?;
        traits::change(session, session.known_chunk(chunk, None)?, |traits| traits.base_level = level)
    }),
    setter!("chunk-permanent-noise", |session, chunk, value| {
        let noise = arguments::number(session, value)?;
        traits::change(session, session.known_chunk(chunk, None)?, |traits| traits.permanent_noise = Some(noise))
    }),
    setter!("chunk-creation-time", |session, chunk, value| {
        let (id, time) = (arguments::entry(session, chunk)?, milliseconds(session, value)?);
        Declarative::entry_to_change(session, id).history.created = time.round() as i64
    }),
    setter!("chunk-reference-count", |session, chunk, value| {
        let (id, count) = (arguments::entry(session, chunk)?, arguments::use_count(session, value)?);
        let entry = Declarative::entry_to_change(session, id);
        (entry.history.count, entry.float_count) = (count, matches!(value, Value::Float(_)))
    }),
    setter!("chunk-reference-list", |session, chunk, value| {
        let times = list(session, value)?.into_iter().rev().map(|time| milliseconds(session, time));
        let (times, id) = (times.collect::<Result<Vec<_>>>()?, arguments::entry(session, chunk)?);
        Declarative::entry_to_change(session, id).history.times = times.into()
    }),
    setter!("chunk-sjis", |session, chunk, value| set_table(session, chunk, value, |it| &mut it.strengths)?),
    setter!("chunk-similarities", |session, chunk, value| set_table(session, chunk, value, |it| &mut it.similarities)?),
    setter!("chunk-activation", |session, chunk, value| set_latest(session, chunk, value, |it, number| {
        it.activation = Some(number);
    })?),
    setter!("chunk-last-base-level", |session, chunk, value| set_latest(session, chunk, value, |it, number| {
        it.base_level = number;
    })?),
    setter!("chunk-source-spread", |session, chunk, value| set_latest(session, chunk, value, |it, number| {
        it.spreading = number;
    })?),
    Command::new("chunk-sjis", "chunk", "The strengths that were set to a chunk, by source.", |session, given| {
        table(session, given[0], |traits| &traits.strengths)
    }),
    Command::new("chunk-similarities", "chunk", "The similarities that were set for a chunk.", |session, given| {
        table(session, given[0], |traits| &traits.similarities)
    }),
    Command::new(
        "chunk-fan-out",
        "chunk",
        "How many slots in memory hold a chunk, and one for itself.",
        |session, given| {
            let chunk = session.known_chunk(given[0], None)?;
            let holders = session.mind.declarative.catalogue.holders(session.chunk(chunk).name);
            Ok(Value::Int(i64::from(holders) + i64::from(counts_in_fans(session, chunk))))
        },
    ),
    Command::new(
        "chunk-fan-in",
        "chunk",
        "The sources that spread to a chunk, each with a count.",
        |session, given| {
            let chunk = session.known_chunk(given[0], None)?;
            let held = session.chunk(chunk).slots.iter().filter_map(|(_, value)| value.symbol());
            let sources =
                [session.chunk(chunk).name].into_iter().chain(held.filter(|&it| session.chunk_named(it).is_some()));
            let mut counts = indexmap::IndexMap::<Symbol, i64>::new();
            sources
                .filter(|_| counts_in_fans(session, chunk))
                .for_each(|source| *counts.entry(source).or_default() += 1);
            Ok(pairs(session, counts.into_iter().map(|(source, count)| (source, Value::Int(count))).collect()))
        },
    ),
];

fn counts_in_fans(session: &Session, chunk: ChunkId) -> bool {
    session.chunk(chunk).entry.is_some_and(|id| session.mind.declarative.entry(id).spreads)
}

fn milliseconds(session: &Session, time: Value) -> Result<f64> {
    time.number().filter(|time| time.abs() < 1e15).ok_or_else(|| session.expected("a time in milliseconds", time))
}

fn list(session: &Session, value: Value) -> Result<Vec<Value>> {
    let is_list = matches!(value, Value::Cons(_) | Value::Nil);
    is_list.then(|| session.lisp.items(value).collect()).ok_or_else(|| session.expected("a list", value))
}

fn pairs(session: &mut Session, pairs: Vec<(Symbol, Value)>) -> Value {
    let pairs: Vec<_> = pairs.into_iter().map(|(name, number)| session.lisp.cons(name.into(), number)).collect();
    session.lisp.list(pairs)
}

fn table(session: &mut Session, chunk: Value, table: fn(&Traits) -> &Table) -> Result<Value> {
    let name = session.chunk(session.known_chunk(chunk, None)?).name;
    let numbers = traits::of(session, name).into_iter().flat_map(|traits| table(traits).iter().rev()).collect();
    Ok(pairs(session, numbers))
}

fn set_table(session: &mut Session, chunk: Value, pairs: Value, table: fn(&mut Traits) -> &mut Table) -> Result {
    let mut numbers = Table::default();
    for pair in list(session, pairs)?.into_iter().rev() {
        let (name, rest) = session.lisp.uncons(pair).ok_or_else(|| session.expected("`(CHUNK . NUMBER)`", pair))?;
        let number = arguments::number(session, session.lisp.uncons(rest).map_or(rest, |(first, _)| first))?;
        numbers.set(session.symbol_argument(name)?, number);
    }
    traits::change(session, session.known_chunk(chunk, None)?, |traits| *table(traits) = numbers);
    Ok(())
}

/// Changes a value that lasts until the chunk's activation is next computed.
fn set_latest(session: &mut Session, chunk: Value, value: Value, set: fn(&mut score::Latest, f32)) -> Result {
    let (id, number) = (arguments::entry(session, chunk)?, session.number_argument(value)?);
    let mut latest = score::latest(session, id);
    set(&mut latest, number);
    session.mind.declarative.entry_mut(id).aside = Some(latest);
    Ok(())
}
