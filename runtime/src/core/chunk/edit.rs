//! Making, copying, changing and merging chunks.
//!
//! Invariant: a slot holds only interned strings and the true names of chunks that exist, so comparing two
//! slot values needs no look-up.

use mindfield_grammar::Diagnostic;

use super::{Chunk, ChunkId, Slots, Spec};
use crate::core::sym;
use crate::lisp::{Place, Result, Session, Symbol, Value};

impl Session {
    /// Whether a symbol may name a chunk or a slot: it begins with a letter or a digit.
    pub fn is_plain_name(&self, name: Symbol) -> bool {
        self.symbols.stem(name).chars().next().map_or(name.number().is_some(), char::is_alphanumeric)
    }

    /// A value as a test holds it: a string is interned, and an alias gives way to the true name.
    #[inline]
    pub fn test_value(&mut self, value: Value) -> Value {
        match value {
            Value::Object(_) => text_or_object(self, value),
            Value::Cons(_) => held_object(self, value),
            _ => self.true_name(value),
        }
    }

    /// A value as a slot holds it: as [`Session::test_value`], and a name that no chunk has gets an empty one.
    #[inline]
    pub fn slot_value(&mut self, value: Value, place: Option<Place>) -> Value {
        self.slot_value_and_chunk(value, place).0
    }

    /// The same, with the chunk that it names.
    #[inline]
    fn slot_value_and_chunk(&mut self, value: Value, place: Option<Place>) -> (Value, Option<ChunkId>) {
        let Value::Symbol(name) = value else { return (self.test_value(value), None) };
        match self.mind.chunks.find(name) {
            Some(id) if self.mind.chunks.has_aliases() => (self.chunk(id).name.into(), Some(id)),
            None if name != sym::T => (value, create_implicitly(self, name, place)),
            known => (value, known),
        }
    }

    /// A new name for a chunk: `stem` and the next number that is free.
    pub fn new_name(&mut self, stem: Symbol) -> Symbol {
        if stem.number().is_none() {
            return stem.numbered(self.mind.chunks.next_name(stem, |number| Some(stem.numbered(number))));
        }
        let (mut text, mut digits) = (String::with_capacity(32), itoa::Buffer::new());
        self.symbols.spell(stem, &mut text);
        let stem_length = text.len();
        let number = self.mind.chunks.next_name(stem, |number| {
            text.truncate(stem_length);
            text.push_str(digits.format(number));
            self.symbols.find(&text)
        });
        debug_assert!(text.ends_with(digits.format(number)));
        self.symbols.intern(&text)
    }

    /// Makes a chunk under a name that no chunk has.
    pub fn create_chunk(&mut self, name: Symbol, slots: impl IntoIterator<Item = (Symbol, Value)>) -> ChunkId {
        let id = self.mind.chunks.add(Chunk::new(name, Slots::default()));
        let slots = slots.into_iter().map(|(slot, value)| (slot, self.held_by(id, value, None))).collect();
        self.mind.chunks[id].slots = slots;
        id
    }

    pub(in crate::core) fn create_reusable_chunk(&mut self, buffer: Symbol) -> ChunkId {
        let stem = self.symbols.suffixed(buffer, "-CHUNK");
        let name = self.new_name(stem);
        self.mind.chunks.add_reusable(Chunk::new(name, Slots::default()))
    }

    /// Makes a copy of a chunk, named after it.
    pub fn copy_chunk(&mut self, from: ChunkId) -> Result<ChunkId> {
        let source = self.chunk(from);
        let ancestor = source.ancestor.unwrap_or(source.name);
        let stem = if self.mind.settings.short_copy_names { ancestor } else { source.name };
        let (slots, tag) = (source.slots.clone(), source.tag);
        let stem = self.symbols.suffixed(stem, "-");
        let name = self.new_name(stem);
        let copy = Chunk { copied_from: Some(from), ancestor: Some(ancestor), tag, ..Chunk::new(name, slots) };
        let id = self.mind.chunks.add(copy);
        if self.mind.settings.short_copy_names && !from.is_reusable() && self.chunk(from).ancestor.is_none() {
            self.mind.chunks[from].ancestor = Some(ancestor);
        }
        self.notify(|hooks| &hooks.chunk_copied, |hook, session| hook(session, from, id))?;
        Ok(id)
    }

    #[inline]
    pub(in crate::core) fn copy_into(&mut self, from: ChunkId, to: ChunkId) -> Result {
        self.mind.chunks.copy_into(from, to);
        self.notify(|hooks| &hooks.chunk_copied, |hook, session| hook(session, from, to))
    }

    /// The chunk that this one is an unchanged copy of.
    pub fn original_of(&self, id: ChunkId) -> Option<ChunkId> {
        let copy = self.chunk(id);
        copy.copied_from.filter(|&from| {
            let original = self.chunk(from);
            self.chunk_named(original.name) == Some(from) && self.same_slots(&original.slots, &copy.slots)
        })
    }

    /// A slot value for `holder`, which a later merge of the value must be able to find.
    #[inline]
    pub(super) fn held_by(&mut self, holder: ChunkId, value: Value, place: Option<Place>) -> Value {
        let (value, held) = self.slot_value_and_chunk(value, place);
        if let Some(held) = held.filter(|&held| held > holder && !held.is_reusable()) {
            let earliest = &mut self.mind.chunks[held].earliest_holder;
            *earliest = Some(earliest.map_or(holder, |earlier| earlier.min(holder)));
        }
        value
    }

    /// Sets one slot, whether or not the chunk is immutable.
    pub fn set_slot(&mut self, id: ChunkId, slot: Symbol, value: Value) {
        let value = self.held_by(id, value, None);
        let chunk = &mut self.mind.chunks[id];
        chunk.slots.set(slot, value);
        chunk.copied_from = None;
    }

    /// Sets the slots that a spec lists. An immutable chunk gets a warning instead, and the result is false.
    #[inline]
    pub fn modify_chunk(&mut self, id: ChunkId, changes: &Spec) -> bool {
        if self.chunk(id).immutable {
            let name = self.symbols.lower(self.chunk(id).name);
            self.warn(
                Diagnostic::warning("chunk::immutable", format!("chunk `{name}` cannot be changed"))
                    .with_help("chunks in memory and built-in chunks are fixed; change a copy from `copy-chunk`"),
            );
            return false;
        }
        if changes.settled && id.is_reusable() && !self.mind.chunks.has_aliases() {
            let chunk = &mut self.mind.chunks[id];
            for test in changes.slot_tests() {
                chunk.slots.set(test.slot, test.value);
                chunk.copied_from = None;
            }
        } else {
            changes.slot_tests().for_each(|test| self.set_slot(id, test.slot, test.value));
        }
        true
    }

    /// Makes `other`'s name a second name of `kept`, whose contents are the same, and puts `kept`'s name in
    /// every slot that held it. A buffer's reusable chunk keeps its own name and life. The newer tag wins.
    #[inline(always)]
    pub(in crate::core) fn merge_chunks(&mut self, kept: ChunkId, other: ChunkId) -> Result {
        let tag = self.chunk(other).tag;
        if tag != 0 && tag != self.chunk(kept).tag {
            self.mind.chunks[kept].tag = tag;
        }
        self.notify(|hooks| &hooks.chunks_merged, |hook, session| hook(session, kept, other))?;
        if other.is_reusable() || kept == other { Ok(()) } else { absorb(self, kept, other) }
    }

    /// Gives a chunk a second name, which no chunk has.
    pub(in crate::core) fn alias_chunk(&mut self, id: ChunkId, alias: Symbol) {
        self.mind.chunks.add_alias(alias, id);
    }

    /// Deletes a chunk. One that is immutable, reusable or in a buffer stays, and the result is false.
    pub fn delete_chunk(&mut self, id: ChunkId) -> bool {
        let in_use = self.mind.buffers.iter().any(|buffer| buffer.chunk == Some(id));
        let free = !(in_use || id.is_reusable() || self.chunk(id).immutable);
        if free && self.chunk_named(self.chunk(id).name) == Some(id) {
            self.mind.chunks.remove(id);
        }
        free
    }
}

#[inline(never)]
fn text_or_object(session: &mut Session, value: Value) -> Value {
    session.interned(value).map_or_else(|| held_object(session, value), Value::Text)
}

fn held_object(session: &mut Session, value: Value) -> Value {
    session.mind.chunks.expect_objects();
    value
}

#[cold]
fn create_implicitly(session: &mut Session, name: Symbol, place: Option<Place>) -> Option<ChunkId> {
    if !session.is_plain_name(name) {
        return None;
    }
    session.model_warning(place, |session| {
        let name = session.symbols.lower(name);
        Diagnostic::hint("chunk::implicit", format!("`{name}` is not a defined chunk, so an empty one is made"))
            .with_help(format!("if the spelling is right, declare it first with `(define-chunks {name})`"))
    });
    Some(session.mind.chunks.add(Chunk::new(name, Slots::default())))
}

#[inline(never)]
fn absorb(session: &mut Session, kept: ChunkId, other: ChunkId) -> Result {
    let (old, new) = (session.chunk(other).name, session.chunk(kept).name);
    session.mind.chunks.add_alias(old, kept);
    if session.chunk(other).immutable {
        session.mind.chunks[kept].immutable = true;
    }
    for id in session.mind.chunks.ids_from(session.chunk(other).earliest_holder.unwrap_or(other)) {
        if session.chunk(id).slots.iter().any(|(_, value)| value.is(old)) {
            let before = session.chunk(id).slots.clone();
            for &(slot, _) in before.iter().filter(|(_, value)| value.is(old)) {
                session.set_slot(id, slot, new.into());
            }
            session.notify(|hooks| &hooks.chunk_rewritten, |hook, session| hook(session, id, &before))?;
        }
    }
    Ok(())
}
