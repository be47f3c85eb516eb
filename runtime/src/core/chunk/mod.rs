//! Chunks: named sets of slot values, their types, and patterns over them.

mod define;
mod edit;
mod extreme;
mod print;
mod slots;
mod spec;
mod store;
mod types;

pub(super) use define::Scratch;
pub use extreme::{Extreme, ExtremeTest};
pub(super) use slots::NO_SLOTS;
pub use slots::Slots;
pub use spec::{Op, Spec, Test};
pub use store::{ChunkId, Chunks};
pub use types::{ChunkType, ChunkTypes};

use crate::lisp::{Session, Symbol, Text, Value};

/// A named set of slot values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chunk {
    /// Its true name. Merging may give it others.
    pub name: Symbol,
    /// Its contents.
    pub slots: Slots,
    /// The chunk that it is a copy of, until either's contents change.
    pub copied_from: Option<ChunkId>,
    /// The name that its copies take under `:short-copy-names`, once it has been copied or is a copy.
    pub ancestor: Option<Symbol>,
    /// A mark of the module that made it, such as the feature that it stands for. Copies keep it; zero is none.
    pub tag: u64,
    /// Whether its contents are fixed, as those of a chunk in memory are.
    pub immutable: bool,
    /// Its documentation string.
    pub documentation: Option<Text>,
    /// The earliest chunk in the store, if one stands before this, that may hold this one's name.
    earliest_holder: Option<ChunkId>,
    /// Its place in declarative memory, if it is there.
    pub(super) entry: Option<u32>,
}

impl Chunk {
    fn new(name: Symbol, slots: Slots) -> Self {
        let (copied_from, ancestor, documentation, earliest_holder) = (None, None, None, None);
        Self {
            name,
            slots,
            copied_from,
            ancestor,
            tag: 0,
            immutable: false,
            documentation,
            earliest_holder,
            entry: None,
        }
    }

    /// A slot's value, which is `nil` if the slot is empty.
    #[inline]
    pub fn get(&self, slot: Symbol) -> Value {
        self.slots.get(slot)
    }
}

impl Session {
    /// Whether two slot values match: numbers by value, strings without regard to case.
    #[inline]
    pub fn same(&self, a: Value, b: Value) -> bool {
        match (a, b) {
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Nil, Value::Nil) => true,
            (Value::Symbol(_) | Value::Nil, _) | (_, Value::Symbol(_) | Value::Nil) => false,
            (Value::Text(a), Value::Text(b)) => a.eq_ignore_case(b),
            _ => self.equalp(a, b),
        }
    }

    /// Whether two chunks would merge.
    #[inline]
    pub fn same_slots(&self, a: &Slots, b: &Slots) -> bool {
        a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && self.same(a.1, b.1))
    }

    /// A chunk of the current mind.
    #[inline(always)]
    pub fn chunk(&self, id: ChunkId) -> &Chunk {
        &self.mind.chunks[id]
    }

    /// The chunk that a value names, if it names one.
    #[inline]
    pub fn chunk_named(&self, name: impl Into<Value>) -> Option<ChunkId> {
        self.mind.chunks.find(name.into().symbol()?)
    }

    /// The value, or the true name of the chunk that it is an alias of.
    #[inline]
    pub fn true_name(&self, value: Value) -> Value {
        if !self.mind.chunks.has_aliases() {
            return value;
        }
        self.chunk_named(value).map_or(value, |id| self.chunk(id).name.into())
    }
}
