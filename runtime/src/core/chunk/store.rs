//! Where a mind's chunks live, and how names find them.
//!
//! The chunks that buffers reuse change on every cycle, so they are owned outright. All others are shared
//! between clones, a page at a time.

use std::ops::{Index, IndexMut};

use super::Chunk;
use crate::lisp::{Symbol, Value};
use crate::support::prefetch::fetch;
use crate::support::{Layered, Paged, Shared};

const REUSABLE: u32 = 1 << 31;

/// A chunk of one mind. The id of a deleted chunk may be given to a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkId(u32);

impl ChunkId {
    /// Whether this is a buffer's own chunk, whose contents are replaced whenever the buffer is set.
    #[inline]
    pub const fn is_reusable(self) -> bool {
        self.0 & REUSABLE != 0
    }

    /// The id as an integer, for an event's data. Those of chunks that are not reusable count up from zero.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The id that [`ChunkId::to_bits`] gave.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// A mind's chunks.
#[derive(Clone, Debug, Default)]
pub struct Chunks {
    reusable: Vec<Chunk>,
    stored: Paged<Chunk>,
    vacant: Shared<Vec<ChunkId>>,
    by_name: Layered<Symbol, ChunkId>,
    /// The next number for each stem of generated names.
    counters: Layered<Symbol, u32>,
    has_aliases: bool,
    /// Until a slot holds something from the Lisp heap, the collector need not read the stored chunks.
    may_hold_objects: bool,
}

impl Chunks {
    /// The chunk with this name or alias.
    #[inline]
    pub fn find(&self, name: Symbol) -> Option<ChunkId> {
        let id = *self.by_name.get(&name)?;
        // An alias outlives its chunk's deletion, and must not lead to the id's next owner.
        (!self.has_aliases || self[id].name == name || self.is_alive(id)).then_some(id)
    }

    #[cold]
    fn is_alive(&self, id: ChunkId) -> bool {
        self.by_name.get(&self[id].name) == Some(&id)
    }

    /// Every chunk: the stored ones in order of creation, then the buffers' own.
    pub fn ids(&self) -> impl Iterator<Item = ChunkId> + '_ {
        self.ids_from(ChunkId(0)).filter(|&id| self.find(self[id].name) == Some(id))
    }

    pub(super) fn ids_from(&self, first: ChunkId) -> impl Iterator<Item = ChunkId> + use<> {
        (first.0..self.stored.len() as u32).chain(REUSABLE..REUSABLE + self.reusable.len() as u32).map(ChunkId)
    }

    pub(in crate::core) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let stored = self.may_hold_objects.then(|| self.stored.iter());
        for chunk in self.reusable.iter().chain(stored.into_iter().flatten()) {
            chunk.slots.iter().for_each(|&(_, value)| visit(value));
        }
    }

    /// Arranges the store so that a copy of it can add chunks without copying any.
    pub(in crate::core) fn settle(&mut self) {
        // No name leads to the filler, so it counts as deleted.
        self.stored.close_page(&Chunk::new(Symbol::T, super::Slots::default()));
        self.by_name.settle();
        self.counters.settle();
    }

    /// Takes on another store's chunks, and keeps what storage it can.
    pub(in crate::core) fn refill(&mut self, other: &Self) {
        let Self { reusable, stored, vacant, by_name, counters, has_aliases, may_hold_objects } = other;
        self.reusable.clone_from(reusable);
        self.stored.refill(stored);
        self.vacant.refill(vacant);
        self.by_name.refill(by_name);
        self.counters.refill(counters);
        (self.has_aliases, self.may_hold_objects) = (*has_aliases, *may_hold_objects);
    }

    /// Notes that a slot may hold something from the Lisp heap.
    pub(super) fn expect_objects(&mut self) {
        self.may_hold_objects = true;
    }

    /// Whether any chunk has a second name.
    #[inline]
    pub fn has_aliases(&self) -> bool {
        self.has_aliases
    }

    pub(super) fn add(&mut self, chunk: Chunk) -> ChunkId {
        let name = chunk.name;
        let id = match self.vacant.last().copied() {
            Some(id) if !self.has_aliases => {
                self.vacant.pop();
                self[id] = chunk;
                id
            }
            _ => ChunkId(self.stored.push(chunk) as u32),
        };
        self.by_name.insert(name, id);
        id
    }

    pub(super) fn add_reusable(&mut self, chunk: Chunk) -> ChunkId {
        let id = ChunkId(REUSABLE + self.reusable.len() as u32);
        self.by_name.insert(chunk.name, id);
        self.reusable.push(chunk);
        id
    }

    pub(super) fn remove(&mut self, id: ChunkId) {
        let name = self[id].name;
        self.by_name.remove(&name);
        self.vacant.push(id);
    }

    /// Deletes a chunk, but keeps its id for the caller to [revive](Self::revive).
    pub fn retire(&mut self, id: ChunkId) {
        let name = self[id].name;
        self.by_name.remove(&name);
    }

    /// Makes an empty chunk, under a name that no chunk has, in the place of one that was retired.
    pub fn revive(&mut self, id: ChunkId, name: Symbol) -> ChunkId {
        self[id] = Chunk::new(name, super::Slots::default());
        self.by_name.insert(name, id);
        id
    }

    pub(super) fn add_alias(&mut self, alias: Symbol, id: ChunkId) {
        self.has_aliases = true;
        self.by_name.insert(alias, id);
    }

    /// The next name with this stem that no chunk has.
    pub(super) fn next_name(&mut self, stem: Symbol, mut name: impl FnMut(u32) -> Option<Symbol>) -> u32 {
        let mut number = self.counters.get(&stem).copied().unwrap_or(0);
        while name(number).is_some_and(|name| self.find(name).is_some()) {
            number += 1;
        }
        self.counters.insert(stem, number + 1);
        number
    }

    /// Asks the processor for the buffers' own chunks, and for what leads to the newest of the others.
    #[inline]
    pub(in crate::core) fn fetch_parts(&self) {
        fetch(&self.reusable[..]);
        self.stored.fetch_head();
    }

    /// Asks for the slots of the buffers' own chunks.
    #[inline]
    pub(in crate::core) fn fetch_slots(&self) {
        self.reusable.iter().for_each(|chunk| fetch(&chunk.slots[..]));
    }

    /// A chunk to change, if it is a buffer's own.
    #[inline(always)]
    pub(in crate::core) fn reusable_mut(&mut self, id: ChunkId) -> Option<&mut Chunk> {
        self.reusable.get_mut((id.0 ^ REUSABLE) as usize)
    }

    /// Gives a reusable chunk the contents of another.
    #[inline]
    pub(super) fn copy_into(&mut self, from: ChunkId, to: ChunkId) {
        let to = (to.0 - REUSABLE) as usize;
        let (source, target) = match from.0.checked_sub(REUSABLE) {
            None => (&self.stored[from.0 as usize], &mut self.reusable[to]),
            Some(from) => match self.reusable.get_disjoint_mut([from as usize, to]) {
                Ok([source, target]) => (&*source, target),
                Err(_) => return,
            },
        };
        target.slots.clone_from(&source.slots);
        target.copied_from = Some(from);
        target.ancestor = source.ancestor.or(Some(target.name));
        target.tag = source.tag;
    }
}

impl Index<ChunkId> for Chunks {
    type Output = Chunk;

    #[inline(always)]
    fn index(&self, id: ChunkId) -> &Chunk {
        if id.is_reusable() { &self.reusable[(id.0 - REUSABLE) as usize] } else { &self.stored[id.0 as usize] }
    }
}

impl IndexMut<ChunkId> for Chunks {
    #[inline(always)]
    fn index_mut(&mut self, id: ChunkId) -> &mut Chunk {
        if id.is_reusable() { &mut self.reusable[(id.0 - REUSABLE) as usize] } else { &mut self.stored[id.0 as usize] }
    }
}
