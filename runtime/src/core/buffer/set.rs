//! Multi-buffers: a buffer with a set of chunks that enter it as they are, with no copy made.
//!
//! Invariant: a chunk leaves its set when it is cleared from the buffer, and a chunk in memory never joins one.

use super::{BufferId, BufferKey};
use crate::core::chunk::ChunkId;
use crate::core::module::Multi;
use crate::lisp::{Session, Symbol};

/// The members of one mind's sets. As in ACT-R, a new one takes the place that its set gave up last, or else goes last.
#[derive(Clone, Default)]
pub(in crate::core) struct Members {
    places: Vec<(BufferId, Option<Symbol>)>,
    /// The places that are empty, in the order in which they became so.
    vacant: Vec<usize>,
}

impl Members {
    fn place(&self, buffer: BufferId, name: Symbol) -> Option<usize> {
        self.places.iter().position(|&place| place == (buffer, Some(name)))
    }

    fn add(&mut self, buffer: BufferId, name: Symbol) {
        match self.vacant.iter().rposition(|&at| self.places[at].0 == buffer) {
            Some(last) => self.places[self.vacant.remove(last)].1 = Some(name),
            None => self.places.push((buffer, Some(name))),
        }
    }

    /// Empties a set, which then fills from its first place.
    pub fn clear(&mut self, buffer: BufferId) {
        self.vacant.retain(|&at| self.places[at].0 != buffer);
        for (at, place) in self.places.iter_mut().enumerate().rev().filter(|(_, place)| place.0 == buffer) {
            place.1 = None;
            self.vacant.push(at);
        }
    }
}

impl Session {
    /// How a buffer uses its set, if it is a multi-buffer.
    #[inline]
    pub fn multi(&self, buffer: impl BufferKey) -> Option<Multi> {
        self.kernel.registry.buffers[buffer.resolve(self).index()].multi
    }

    /// Whether productions search a buffer's set.
    pub fn is_searched(&self, buffer: impl BufferKey) -> bool {
        self.multi(buffer).is_some_and(|multi| multi.is_searched)
    }

    /// The chunks of a buffer's set, in the order of their places.
    pub fn buffer_set(&self, buffer: impl BufferKey) -> impl DoubleEndedIterator<Item = ChunkId> {
        let id = buffer.resolve(self);
        self.mind.members.places.iter().filter(move |it| it.0 == id).filter_map(|it| self.chunk_named(it.1?))
    }

    /// Adds a chunk to a buffer's set. False, with nothing changed, if it is in memory or is a buffer's own.
    pub fn add_to_set(&mut self, buffer: impl BufferKey, chunk: ChunkId) -> bool {
        let (id, name) = (buffer.resolve(self), self.chunk(chunk).name);
        let may_join = !chunk.is_reusable() && !self.is_in_memory(chunk);
        if may_join && self.mind.members.place(id, name).is_none() {
            self.mind.members.add(id, name);
        }
        may_join
    }

    /// Takes a chunk out of a buffer's set, if it is there.
    pub fn remove_from_set(&mut self, buffer: impl BufferKey, chunk: ChunkId) {
        if let Some(at) = self.mind.members.place(buffer.resolve(self), self.chunk(chunk).name) {
            self.mind.members.places[at].1 = None;
            self.mind.members.vacant.push(at);
        }
    }

    /// Whether a chunk would enter a buffer as it is.
    pub(super) fn enters_uncopied(&self, id: BufferId, chunk: ChunkId) -> bool {
        self.mind.members.place(id, self.chunk(chunk).name).is_some()
            && self.multi(id).is_some_and(|multi| !multi.copies)
            && !self.is_in_memory(chunk)
    }
}
