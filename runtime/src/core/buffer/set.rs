//! Multi-buffers: a buffer with a set of chunks that enter it as they are, with no copy made.
//!
//! Invariant: a chunk leaves its set when it is cleared from the buffer, and a chunk in memory never joins one.

use super::{BufferId, BufferKey};
use crate::core::chunk::ChunkId;
use crate::lisp::{Session, Symbol};

/// How a multi-buffer uses its set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Multi {
    /// Whether a production's test looks through the set, and not at what the buffer holds.
    pub is_searched: bool,
    /// Whether even a member is copied as it enters, so that the set is safe from productions.
    pub copies: bool,
}

/// The members of one mind's sets, the oldest first.
pub(in crate::core) type Members = Vec<(BufferId, Symbol)>;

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

    /// The chunks of a buffer's set, the oldest first.
    pub fn buffer_set(&self, buffer: impl BufferKey) -> impl DoubleEndedIterator<Item = ChunkId> {
        let id = buffer.resolve(self);
        self.mind.members.iter().filter(move |it| it.0 == id).filter_map(|it| self.chunk_named(it.1))
    }

    /// Adds a chunk to a buffer's set. False, with nothing changed, if it is in memory or is a buffer's own.
    pub fn add_to_set(&mut self, buffer: impl BufferKey, chunk: ChunkId) -> bool {
        let member = (buffer.resolve(self), self.chunk(chunk).name);
        let may_join = !chunk.is_reusable() && !self.is_in_memory(chunk);
        if may_join && !self.mind.members.contains(&member) {
            self.mind.members.push(member);
        }
        may_join
    }

    /// Takes a chunk out of a buffer's set, if it is there.
    pub fn remove_from_set(&mut self, buffer: impl BufferKey, chunk: ChunkId) {
        let member = (buffer.resolve(self), self.chunk(chunk).name);
        self.mind.members.retain(|&other| other != member);
    }

    /// Whether a chunk would enter a buffer as it is.
    pub(super) fn enters_uncopied(&self, id: BufferId, chunk: ChunkId) -> bool {
        self.mind.members.contains(&(id, self.chunk(chunk).name))
            && self.multi(id).is_some_and(|multi| !multi.copies)
            && !self.is_in_memory(chunk)
    }
}
