//! The order in which a memory's slots were written, which is the order in which `sdp` lists its strengths.
//!
//! Chunks keep their slots in one fixed order. The written one is noted only under `:mas`, and only where it differs.

use smallvec::SmallVec;

use crate::chunk::{Chunk, ChunkId};
use crate::{Session, Symbol, Value};

/// Defines chunks that are bound for memory.
pub(super) fn define(session: &mut Session, definitions: Value) -> SmallVec<[ChunkId; 4]> {
    let chunks = session.define_chunks(definitions);
    // After a faulty definition, the chunks no longer line up with the list.
    if session.mind.declarative.tuning.max_strength.is_some() && session.lisp.items(definitions).count() == chunks.len()
    {
        let mut rest = definitions;
        for &chunk in &chunks {
            let Some((definition, others)) = session.lisp.uncons(rest) else { break };
            note(session, chunk, definition);
            rest = others;
        }
    }
    chunks
}

fn note(session: &mut Session, chunk: ChunkId, definition: Value) {
    let (items, chunk) = (session.lisp.items(definition).collect::<SmallVec<[_; 16]>>(), session.chunk(chunk));
    let named = items.rchunks_exact(2).rev().filter_map(|pair| pair[0].symbol());
    let slots: SmallVec<[_; 8]> = named.filter(|&slot| chunk.get(slot).is_true()).collect();
    if slots.len() != chunk.slots.len() || !slots.is_sorted_by_key(|&slot| session.mind.types.slot_rank(slot)) {
        let name = chunk.name;
        session.mind.declarative.catalogue.written.get_or_insert_default().insert(name, slots[..].into());
    }
}

/// A memory's slots as they were written, and then those that its type filled in.
pub(super) fn slots(session: &Session, chunk: &Chunk) -> Vec<(Symbol, Value)> {
    let mut slots = session.ordered_slots(&chunk.slots);
    if let Some(written) = session.mind.declarative.catalogue.written.as_ref().and_then(|all| all.get(&chunk.name)) {
        slots.sort_by_key(|(slot, _)| written.iter().position(|it| it == slot).unwrap_or(usize::MAX));
    }
    slots
}
