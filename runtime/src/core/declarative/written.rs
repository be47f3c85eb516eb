//! The order in which a memory's slots were written, which is the order in which `sdp` lists its strengths.
//!
//! Chunks keep their slots in one fixed order. The written one is noted only under `:mas`, and only where it differs.

use smallvec::SmallVec;

use crate::core::chunk::{Chunk, ChunkId};
use crate::lisp::{Session, Symbol, Value};

/// Defines chunks that are bound for memory.
pub(super) fn define(session: &mut Session, definitions: Value) -> SmallVec<[ChunkId; 4]> {
    let chunks = session.define_chunks(definitions);
    if session.mind.declarative.tuning.max_strength.is_some() {
        let mut unusual = Vec::new();
        for (&chunk, slots) in chunks.iter().zip(session.slots_as_defined()) {
            if !session.mind.types.are_in_order(slots.clone()) {
                unusual.push((session.chunk(chunk).name, slots.collect()));
            }
        }
        for (name, slots) in unusual {
            session.mind.declarative.catalogue.written.get_or_insert_default().insert(name, slots);
        }
    }
    chunks
}

/// A memory's slots as they were written, and then those that its type filled in.
pub(super) fn slots(session: &Session, chunk: &Chunk) -> Vec<(Symbol, Value)> {
    let mut slots = session.ordered_slots(&chunk.slots);
    if let Some(written) = session.mind.declarative.catalogue.written.as_ref().and_then(|all| all.get(&chunk.name)) {
        slots.sort_by_key(|(slot, _)| written.iter().position(|it| it == slot).unwrap_or(usize::MAX));
    }
    slots
}
