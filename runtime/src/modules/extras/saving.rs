//! What the extra save-model writes of a model's chunks and their types.

use indexmap::IndexSet;

use crate::core::chunk::ChunkId;
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value};

pub(super) const DEFINITIONS: Command = Command::new(
    "model-definitions",
    "",
    "The model's own chunk types, its slots that have none, and the chunks that memory and the buffers lead to.",
    definitions,
);

fn definitions(session: &mut Session, _: &[Value]) -> Result<Value> {
    let own: Vec<_> = session.mind.types.names().skip(session.mind.settings.given_types as usize).collect();
    let types: Vec<_> = own.into_iter().map(|name| type_definition(session, name)).collect();
    let slots: Vec<_> =
        session.mind.types.extended_slots().filter(|slot| !slot.is_keyword()).map(Value::from).collect();
    let chunks: Vec<_> = reachable(session).into_iter().map(|chunk| chunk_definition(session, chunk)).collect();
    let lists = [types, slots, chunks].map(|items| session.lisp.list(items));
    Ok(session.lisp.list(lists))
}

fn type_definition(session: &mut Session, name: Symbol) -> Value {
    let declared = session.mind.types.get(name).cloned().unwrap_or_default();
    let lisp = &mut session.lisp;
    let parents: Vec<_> =
        declared.parents.iter().map(|&parent| lisp.list([sym::INCLUDE.into(), parent.into()])).collect();
    let head = if parents.is_empty() { name.into() } else { lisp.list([name.into()].into_iter().chain(parents)) };
    let slot =
        |&(slot, default): &(Symbol, Value)| default.filled().map_or(slot.into(), |it| lisp.list([slot.into(), it]));
    let slots: Vec<_> = declared.slots.iter().map(slot).collect();
    lisp.list([head].into_iter().chain(declared.documentation.filled()).chain(slots))
}

/// The chunks in memory and in buffers, and those in their slots that are not built in.
fn reachable(session: &Session) -> IndexSet<ChunkId> {
    let held = session.mind.buffers.iter().filter_map(|buffer| buffer.chunk);
    let (mut found, mut next): (IndexSet<_>, _) = (session.memory().into_iter().rev().chain(held).collect(), 0);
    while let Some(&chunk) = found.get_index(next) {
        let named = session.chunk(chunk).slots.iter().filter_map(|&(_, value)| session.chunk_named(value));
        found.extend(named.filter(|&chunk| !session.chunk(chunk).immutable));
        next += 1;
    }
    found
}

fn chunk_definition(session: &mut Session, id: ChunkId) -> Value {
    let chunk = session.chunk(id);
    let head = [chunk.name.into()].into_iter().chain(chunk.documentation.map(Value::from));
    let slots = session.ordered_slots(&chunk.slots).into_iter().flat_map(|(slot, value)| [slot.into(), value]);
    session.lisp.list(head.chain([sym::ISA.into(), sym::CHUNK.into()]).chain(slots).collect::<Vec<_>>())
}
