//! What is in memory, and how chunks get there.
//!
//! Memory is a list of groups, one for each set of filled slots. *Memory order* is the newest group first, and
//! in it the newest chunk first; noise is drawn in orders that derive from it.
//!
//! Invariant: entries are never removed or moved, so an [`EntryId`] holds until the model is reset.

use std::sync::Arc;

use super::hooks::{self, Hook};
use super::index::{EntryId, Index};
use super::score::{Latest, Score};
use super::{Declarative, bounded::Column, history::History};
use crate::core::chunk::{ChunkId, Slots};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::{Layered, Paged, Shared};

/// A chunk in memory.
#[derive(Clone)]
pub(in crate::core) struct Entry {
    pub chunk: ChunkId,
    pub(super) group: u32,
    /// Whether it counts in fans, which it does if `:mas` was set when it arrived.
    pub(super) spreads: bool,
    /// Whether nothing merges with it, as when another entry came by the same contents later. Under `:ncnar nil`
    /// ACT-R goes on filing a chunk under the names that its slots first held, so once one of those has merged away
    /// the chunk is never found.
    shadowed: bool,
    /// See [`Declarative::make_dormant`].
    pub dormant: bool,
    /// Whether its count of uses was given as a float, and so reads back as one.
    pub(super) float_count: bool,
    /// Change it through [`Declarative::entry_to_change`].
    pub(super) history: History,
    pub(super) score: Score,
    /// Its activation as computed outside a retrieval, if that happened after `score`.
    pub(super) aside: Option<Latest>,
}

/// The entries that fill just these slots, the oldest first.
#[derive(Clone)]
pub(super) struct Group {
    pub slots: Arc<[Symbol]>,
    pub members: Paged<EntryId>,
}

/// All that changes only when a chunk is added.
#[derive(Clone, Default)]
pub(super) struct Catalogue {
    /// The oldest first.
    pub groups: Vec<Group>,
    pub index: Index,
    /// How many slots in memory hold each name.
    holders: Option<Layered<Symbol, u32>>,
    /// The slots that partial matching has compared.
    pub columns: Vec<Shared<Column>>,
    /// The slots of chunks that were written in an order of their own.
    pub written: Option<Layered<Symbol, Arc<[Symbol]>>>,
}

impl Catalogue {
    /// How many slots in memory hold this name.
    pub fn holders(&self, name: Symbol) -> u32 {
        self.holders.as_ref().and_then(|holders| holders.get(&name)).copied().unwrap_or(0)
    }

    fn count_held(&mut self, slots: &Slots, change: i32) {
        for name in slots.iter().filter_map(|(_, value)| value.symbol()) {
            let holders = self.holders.get_or_insert_default();
            holders.update(name, |count| count.map_or(0, |&count| count).saturating_add_signed(change));
        }
    }

    fn join_group(&mut self, entry: EntryId, slots: &Slots) -> u32 {
        let names = || slots.iter().map(|&(slot, _)| slot);
        let group =
            self.groups.iter().rposition(|group| group.slots.iter().copied().eq(names())).unwrap_or_else(|| {
                self.groups.push(Group { slots: names().collect(), members: Paged::default() });
                self.groups.len() - 1
            });
        self.groups[group].members.push(entry);
        group as u32
    }
}

impl Declarative {
    #[inline(always)]
    pub(in crate::core) fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id as usize]
    }

    #[inline(always)]
    pub(in crate::core) fn entry_mut(&mut self, id: EntryId) -> &mut Entry {
        &mut self.entries[id as usize]
    }

    /// The entries of the groups whose slots pass a test, in memory order.
    pub fn listed(&self, admits: impl Fn(&[Symbol]) -> bool) -> impl Iterator<Item = EntryId> {
        let groups = self.catalogue.groups.iter().rev().filter(move |group| admits(&group.slots));
        groups.flat_map(|group| group.members.iter().rev().copied())
    }

    /// Every entry, in memory order.
    pub(super) fn all(&self) -> Vec<EntryId> {
        self.listed(|_| true).collect()
    }
}

/// Whether two chunks merge. Unlike in a match, `2` and `2.0` differ.
#[inline]
fn identical(session: &Session, a: &Slots, b: &Slots) -> bool {
    let same_kind = |a: Value, b: Value| a.number().is_none() || a == b;
    session.same_slots(a, b) && a.iter().zip(b.iter()).all(|(a, b)| same_kind(a.1, b.1))
}

impl Session {
    /// The chunks in declarative memory, in the order that `dm` prints them.
    pub fn memory(&self) -> Vec<ChunkId> {
        let memory = &self.mind.declarative;
        memory.listed(|_| true).map(|id| memory.entry(id).chunk).collect()
    }

    /// Whether a chunk is in declarative memory.
    pub fn is_in_memory(&self, chunk: ChunkId) -> bool {
        self.chunk(chunk).entry.is_some()
    }

    /// The chunk of an entry.
    #[inline]
    pub fn remembered(&self, id: EntryId) -> &crate::core::chunk::Chunk {
        self.chunk(self.mind.declarative.entry(id).chunk)
    }

    /// Puts a chunk in declarative memory as `add-dm` does, even if one with the same contents is there.
    /// A buffer's own chunk is copied first.
    pub fn add_to_memory(&mut self, chunk: ChunkId) -> Result {
        if self.is_in_memory(chunk) {
            return Ok(());
        }
        if let Some(twin) = twin_of(self, chunk) {
            self.mind.declarative.entry_mut(twin).shadowed = true;
        }
        enter(self, chunk)
    }
}

#[inline(never)]
fn twin_of(session: &Session, chunk: ChunkId) -> Option<EntryId> {
    let slots = &session.chunk(chunk).slots;
    let index = &session.mind.declarative.catalogue.index;
    index.with_contents(slots, |id| {
        !session.mind.declarative.entry(id).shadowed && identical(session, &session.remembered(id).slots, slots)
    })
}

#[inline(never)]
fn enter(session: &mut Session, chunk: ChunkId) -> Result {
    let chunk = if chunk.is_reusable() { session.copy_chunk(chunk)? } else { chunk };
    let history = History::new(session.now());
    let (chunks, memory) = (&mut session.mind.chunks, &mut session.mind.declarative);
    let id = memory.entries.len() as EntryId;
    let stored = &mut chunks[chunk];
    (stored.immutable, stored.entry) = (true, Some(id));
    let (catalogue, spreads) = (&mut *memory.catalogue, memory.tuning.max_strength.is_some());
    let group = catalogue.join_group(id, &stored.slots);
    if spreads {
        catalogue.count_held(&stored.slots, 1);
    }
    let (score, name) = (Score::NONE, stored.name);
    let entry = Entry {
        chunk,
        group,
        spreads,
        shadowed: false,
        dormant: false,
        float_count: false,
        history,
        score,
        aside: None,
    };
    memory.entries.push(entry);
    catalogue.index.add(id, |id| &chunks[memory.entries[id as usize].chunk].slots);
    hooks::tell(session, Hook::Added, name.into())
}

/// Puts a chunk in declarative memory as clearing a buffer does: if one with the same contents is there,
/// that one gains a use instead.
#[inline]
pub(super) fn merge(session: &mut Session, chunk: ChunkId) -> Result {
    // A chunk in memory never changes, so an unchanged copy of it needs no search.
    let (memory, copy) = (&session.mind.declarative, session.chunk(chunk));
    let original = copy.copied_from.map(|original| session.chunk(original));
    let original = original.and_then(|it| it.entry.filter(|&id| !memory.entry(id).shadowed && it.slots == copy.slots));
    let name = copy.name;
    let Some(twin) = original.or_else(|| twin_of(session, chunk)) else { return enter(session, chunk) };
    let (now, learning) = (session.now(), session.mind.declarative.tuning.learning);
    let entry = Declarative::entry_to_change(session, twin);
    entry.history.add_use(now, learning);
    entry.dormant = false;
    let kept = entry.chunk;
    session.merge_chunks(kept, chunk)?;
    hooks::tell(session, Hook::Merged, name.into())
}

/// Takes every chunk out of declarative memory. The chunks themselves remain.
pub(super) fn clear(session: &mut Session) {
    for chunk in session.memory() {
        session.mind.chunks[chunk].entry = None;
    }
    let memory = &mut session.mind.declarative;
    let index = Index::starting_at(memory.entries.len() as EntryId);
    memory.catalogue = Shared::new(Catalogue { index, ..Catalogue::default() });
}

/// Files a chunk in memory again, after a merge changed a name in its slots. If that makes it another's twin, it
/// takes the later merges.
pub(super) fn refile(session: &mut Session, chunk: ChunkId, before: &Slots) {
    let Some(id) = session.chunk(chunk).entry else { return };
    let was_shadowed = std::mem::replace(&mut session.mind.declarative.entry_mut(id).shadowed, true);
    if !was_shadowed && session.parameter(Symbol::of(":NCNAR")).is_true() {
        if let Some(twin) = twin_of(session, chunk) {
            session.mind.declarative.entry_mut(twin).shadowed = true;
        }
        session.mind.declarative.entry_mut(id).shadowed = false;
    }
    let (chunks, memory) = (&session.mind.chunks, &mut session.mind.declarative);
    let (catalogue, entries) = (&mut *memory.catalogue, &memory.entries);
    if entries[id as usize].spreads {
        catalogue.count_held(before, -1);
        catalogue.count_held(&chunks[chunk].slots, 1);
    }
    catalogue.columns.clear();
    catalogue.index.add(id, |id| &chunks[entries[id as usize].chunk].slots);
}
