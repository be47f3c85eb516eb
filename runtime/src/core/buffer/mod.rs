//! Buffers: where modules and productions meet.
//!
//! A buffer holds a copy of whatever is put in it. It reuses one chunk of its own for that, unless a
//! production needs each copy to keep a name of its own.

mod events;
mod set;

use mindfield_grammar::{Diagnostic, did_you_mean};

pub(super) use self::set::Members;
use crate::core::chunk::{Chunk, ChunkId, Spec};
use crate::core::module::{BufferDescription, Query};
use crate::core::{Millis, sym};
use crate::lisp::{Place, Result, Session, Symbol, Value};

/// A buffer's place in the registry, which is the same in every mind of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub(super) u8);

impl BufferId {
    /// The place as an index.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A way to say which buffer: its [`BufferId`], or the name of one that is known to be installed.
pub trait BufferKey: Copy {
    /// The buffer.
    fn resolve(self, session: &Session) -> BufferId;
}

impl BufferKey for BufferId {
    #[inline]
    fn resolve(self, _: &Session) -> BufferId {
        self
    }
}

impl BufferKey for Symbol {
    #[inline]
    fn resolve(self, session: &Session) -> BufferId {
        session.find_buffer(self).expect("the buffer's module is installed")
    }
}

/// What was done to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// A chunk was put in it.
    Set,
    /// Its chunk's slots were changed.
    Modified,
    /// Its chunk or its failure was removed.
    Cleared,
    /// A request failed.
    Failed,
}

/// The latest change to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What was done.
    pub edit: Edit,
    /// When.
    pub time: Millis,
    /// The module whose event did it, or `:none` for a command.
    pub module: Symbol,
    /// The production that had fired last, which is the one that did it if the module is the procedural.
    pub production: Option<Symbol>,
    /// How many changes there have been since the reset, this one included.
    pub count: u64,
}

/// A buffer's state in one mind.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// Its name.
    pub name: Symbol,
    /// What it holds.
    pub chunk: Option<ChunkId>,
    /// Whether a request failed since it was last cleared. It is then empty, unless a chunk was written over that.
    pub failed: bool,
    /// Whether its chunk or failure came of a request.
    pub requested: bool,
    /// The activation that it spreads.
    pub activation: f32,
    /// Whether each chunk that enters it gets a name of its own.
    pub needs_copies: bool,
    /// Its latest change.
    pub change: Option<Change>,
    /// The chunk that it reuses.
    pub(super) own_chunk: Option<ChunkId>,
}

impl Buffer {
    pub(super) fn new(described: &BufferDescription) -> Self {
        let (name, needs_copies) = (described.name, described.multi.is_some());
        let (chunk, change, own_chunk) = (None, None, None);
        Self { name, chunk, failed: false, requested: false, activation: 0.0, needs_copies, change, own_chunk }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, edit: Edit, time: Millis, module: Symbol, production: Option<Symbol>) {
        let count = self.change.map_or(1, |change| change.count + 1);
        self.change = Some(Change { edit, time, module, production, count });
    }

    /// The chunk that it reuses, which keeps its last contents after the buffer is cleared.
    pub fn reused_chunk(&self) -> Option<ChunkId> {
        self.own_chunk
    }

    /// Answers the query `buffer VALUE`.
    #[inline]
    pub fn is(&self, value: Value) -> bool {
        let occupied = self.chunk.is_some() || self.failed;
        match value.symbol() {
            Some(sym::FULL) => self.chunk.is_some(),
            Some(sym::EMPTY) => !occupied,
            Some(sym::FAILURE) => self.failed,
            Some(sym::REQUESTED) => occupied && self.requested,
            Some(sym::UNREQUESTED) => occupied && !self.requested,
            _ => false,
        }
    }
}

/// A query as its module is asked it, with the answer that makes it hold: `error t` is `state error`.
#[inline(always)]
fn for_module(query: Symbol, value: Value) -> (Symbol, Value, bool) {
    if query == sym::ERROR { (sym::STATE, sym::ERROR.into(), value.is_true()) } else { (query, value, true) }
}

impl Session {
    /// The buffer with this name.
    #[inline]
    pub fn find_buffer(&self, name: Symbol) -> Option<BufferId> {
        self.kernel.registry.buffers.iter().position(|buffer| buffer.name == name).map(|index| BufferId(index as u8))
    }

    /// The buffer that a value names, or a warning that offers the nearest one.
    pub fn known_buffer(&self, name: Value, place: Option<Place>) -> std::result::Result<BufferId, Diagnostic> {
        let found = name.symbol().and_then(|name| self.find_buffer(name));
        found.ok_or_else(|| self.unknown_buffer(&self.shown(name), place))
    }

    pub(super) fn unknown_buffer(&self, name: &str, place: Option<Place>) -> Diagnostic {
        let known: Vec<_> = self.kernel.registry.buffers.iter().map(|buffer| self.symbols.lower(buffer.name)).collect();
        let all = format!("the buffers are {}", known.join(", "));
        let help = self.remedy(name).unwrap_or_else(|| did_you_mean(name, &known, &all));
        self.fault_at(place, "buffer::unknown", format!("there is no buffer `{}`", name.to_lowercase()), help)
    }

    /// Whether a buffer answers a query of this name; if not, a warning that offers those that it does.
    pub fn check_query(
        &self,
        id: BufferId,
        query: Symbol,
        place: Option<Place>,
    ) -> std::result::Result<(), Diagnostic> {
        let entry = &self.kernel.registry.buffers[id.index()];
        let known = [sym::BUFFER, sym::STATE, sym::ERROR].into_iter().chain(entry.queries.iter().copied());
        if known.clone().any(|known| known == query) {
            return Ok(());
        }
        let (query, known) = (self.shown(query), known.map(|known| self.shown(known)).collect::<Vec<_>>());
        let help = did_you_mean(&query, &known, &format!("its queries are `{}`", known.join("`, `")));
        let message = format!("the `{}` buffer has no query `{query}`", self.shown(entry.name));
        Err(self.fault_at(place, "buffer::unknown_query", message, help))
    }

    /// A buffer's state in the current mind.
    #[inline(always)]
    pub fn buffer(&self, buffer: impl BufferKey) -> &Buffer {
        &self.mind.buffers[buffer.resolve(self).index()]
    }

    /// The chunk in a buffer.
    #[inline(always)]
    pub fn buffer_chunk(&self, buffer: impl BufferKey) -> Option<&Chunk> {
        Some(self.chunk(self.buffer(buffer).chunk?))
    }

    /// Answers a query of a buffer, such as `state free` or `buffer empty`.
    pub fn ask(&mut self, buffer: impl BufferKey, query: Symbol, value: Value) -> Result<bool> {
        let id = buffer.resolve(self);
        let entry = &self.kernel.registry.buffers[id.index()];
        match &entry.handlers.query {
            Query::Acting(answer) if query != sym::BUFFER => {
                let (query, value, expected) = for_module(query, value);
                let (answer, name) = (answer.clone(), entry.name);
                Ok(answer(self, name, query, value)? == expected)
            }
            _ => Ok(self.peek(id, query, value) == Some(true)),
        }
    }

    /// What [`Session::ask`] would answer, unless finding that out could change the session, as running Lisp can.
    #[inline]
    pub fn peek(&self, buffer: impl BufferKey, query: Symbol, value: Value) -> Option<bool> {
        let id = buffer.resolve(self);
        if query == sym::BUFFER {
            return Some(self.buffer(id).is(value));
        }
        let entry = &self.kernel.registry.buffers[id.index()];
        let Query::Reading(answer) = &entry.handlers.query else { return None };
        let (query, value, expected) = for_module(query, value);
        Some(answer(self, entry.name, query, value) == expected)
    }

    #[inline]
    pub(super) fn note_edit(&mut self, id: BufferId, edit: Edit) -> &mut Buffer {
        let (time, module, production) = (self.now(), self.kernel.acting_module, self.mind.last_fired);
        let buffer = &mut self.mind.buffers[id.index()];
        buffer.note(edit, time, module, production);
        buffer
    }

    /// Empties a buffer without telling the modules, so that memory does not keep its chunk.
    #[inline]
    pub fn erase_buffer(&mut self, buffer: impl BufferKey) -> Option<ChunkId> {
        let id = buffer.resolve(self);
        if self.buffer(id).is(sym::EMPTY.into()) {
            return None;
        }
        let buffer = self.note_edit(id, Edit::Cleared);
        buffer.failed = false;
        buffer.chunk.take()
    }

    /// Empties a buffer, and lets memory keep its chunk.
    #[inline(always)]
    pub fn clear_buffer(&mut self, buffer: impl BufferKey) -> Result<Option<ChunkId>> {
        let id = buffer.resolve(self);
        if self.buffer(id).is(sym::EMPTY.into()) { Ok(None) } else { clear_occupied(self, id) }
    }

    /// Marks an empty buffer as having failed. False, with nothing changed, if it holds a chunk.
    pub fn fail_buffer(&mut self, buffer: impl BufferKey, requested: bool) -> bool {
        let id = buffer.resolve(self);
        let empty = self.buffer(id).chunk.is_none();
        if empty {
            let buffer = self.note_edit(id, Edit::Failed);
            (buffer.failed, buffer.requested) = (true, requested);
        }
        empty
    }

    /// Clears a buffer and puts a copy of a chunk in it. Gives the copy.
    #[inline]
    pub fn set_buffer(&mut self, buffer: impl BufferKey, chunk: ChunkId, requested: bool) -> Result<ChunkId> {
        let id = buffer.resolve(self);
        self.clear_buffer(id)?;
        self.overwrite_buffer(id, chunk, requested)
    }

    /// Clears a buffer and puts a chunk with these contents in it. Gives that chunk.
    #[inline]
    pub fn set_buffer_from(&mut self, buffer: impl BufferKey, contents: &Spec, requested: bool) -> Result<ChunkId> {
        let id = buffer.resolve(self);
        self.clear_buffer(id)?;
        Ok(self.overwrite_buffer_from(id, contents, requested))
    }

    /// Puts a copy of a chunk in a buffer, and lets what was there go unremembered. Gives the copy.
    #[inline(always)]
    pub(super) fn overwrite_buffer(
        &mut self,
        buffer: impl BufferKey,
        chunk: ChunkId,
        requested: bool,
    ) -> Result<ChunkId> {
        let id = buffer.resolve(self);
        let copy = match own_chunk(self, id) {
            Some(own) => self.copy_into(chunk, own).map(|()| own)?,
            None => stored_copy(self, id, chunk)?,
        };
        Ok(hold(self, id, copy, requested))
    }

    /// Puts a chunk with these contents in a buffer, and lets what was there go unremembered. Gives that chunk.
    #[inline]
    pub fn overwrite_buffer_from(&mut self, buffer: impl BufferKey, contents: &Spec, requested: bool) -> ChunkId {
        let id = buffer.resolve(self);
        let chunk = own_chunk(self, id).unwrap_or_else(|| {
            let name = self.new_name(sym::CHUNK);
            self.create_chunk(name, [])
        });
        let fresh = &mut self.mind.chunks[chunk];
        fresh.slots.clear();
        (fresh.copied_from, fresh.ancestor, fresh.tag) = (None, None, 0);
        for at in 0..self.kernel.registry.hooks.chunk_refilled.len() {
            self.kernel.registry.hooks.chunk_refilled[at].clone()(self, chunk);
        }
        self.modify_chunk(chunk, contents);
        hold(self, id, chunk, requested)
    }

    /// Changes slots of the chunk in a buffer. An empty buffer gets a warning.
    #[inline]
    pub fn modify_buffer(&mut self, buffer: impl BufferKey, changes: &Spec) -> Option<ChunkId> {
        let id = buffer.resolve(self);
        let chunk = self.chunk_to_modify(id)?;
        if !changes.tests.is_empty() {
            self.note_edit(id, Edit::Modified);
        }
        self.modify_chunk(chunk, changes).then_some(chunk)
    }

    #[inline]
    pub(super) fn chunk_to_modify(&mut self, id: BufferId) -> Option<ChunkId> {
        if self.buffer(id).chunk.is_none() {
            let message = format!("the `{}` buffer is empty, so it is not modified", self.shown(self.buffer(id).name));
            let help = "something cleared it between the decision to modify it and the modification";
            self.warn(self.fault_at(None, "buffer::empty", message, help));
        }
        self.buffer(id).chunk
    }

    /// Passes a request to a buffer's module.
    #[inline]
    pub fn request(&mut self, buffer: impl BufferKey, request: &Spec) -> Result {
        let request = self.copy_spec(request);
        self.hand_request(buffer, request)
    }

    /// The same for a request that the module may keep, which saves a copy.
    #[inline(always)]
    pub(super) fn hand_request(&mut self, buffer: impl BufferKey, request: Spec) -> Result {
        let entry = &self.kernel.registry.buffers[buffer.resolve(self).index()];
        let (handle, name) = (entry.handlers.request.clone(), entry.name);
        handle(self, name, request)
    }

    /// Tells a buffer's module of a request that a production has been selected to make.
    pub(super) fn warn_of_request(&mut self, buffer: impl BufferKey, request: &Spec) -> Result {
        let entry = &self.kernel.registry.buffers[buffer.resolve(self).index()];
        let (hear, name) = (entry.handlers.warning.clone(), entry.name);
        hear(self, name, request)
    }

    /// Passes a modification request to a buffer's module. An empty buffer gets a warning.
    pub(super) fn request_modification(&mut self, buffer: impl BufferKey, changes: &Spec) -> Result {
        let id = buffer.resolve(self);
        if self.chunk_to_modify(id).is_none() {
            return Ok(());
        }
        let entry = &self.kernel.registry.buffers[id.index()];
        let (handle, name) = (entry.handlers.modify.clone(), entry.name);
        handle(self, name, changes)
    }
}

#[inline(never)]
fn clear_occupied(session: &mut Session, id: BufferId) -> Result<Option<ChunkId>> {
    let Some(chunk) = session.erase_buffer(id) else { return Ok(None) };
    let name = session.buffer(id).name;
    if !chunk.is_reusable() {
        session.remove_from_set(id, chunk);
    }
    session.notify(|hooks| &hooks.buffer_cleared, |hook, session| hook(session, name, chunk))?;
    Ok(Some(chunk))
}

#[inline(never)]
fn stored_copy(session: &mut Session, id: BufferId, chunk: ChunkId) -> Result<ChunkId> {
    if session.enters_uncopied(id, chunk) { Ok(chunk) } else { session.copy_chunk(chunk) }
}

#[inline(always)]
fn own_chunk(session: &mut Session, id: BufferId) -> Option<ChunkId> {
    let &Buffer { needs_copies, own_chunk, .. } = session.buffer(id);
    if needs_copies {
        return None;
    }
    Some(match own_chunk {
        Some(own) => own,
        None => make_own_chunk(session, id),
    })
}

#[cold]
fn make_own_chunk(session: &mut Session, id: BufferId) -> ChunkId {
    let made = session.create_reusable_chunk(session.buffer(id).name);
    session.mind.buffers[id.index()].own_chunk = Some(made);
    session.mind.used_buffers |= 1_u64.unbounded_shl(id.0.into());
    made
}

#[inline]
fn hold(session: &mut Session, id: BufferId, chunk: ChunkId, requested: bool) -> ChunkId {
    let buffer = session.note_edit(id, Edit::Set);
    (buffer.chunk, buffer.requested) = (Some(chunk), requested);
    chunk
}
