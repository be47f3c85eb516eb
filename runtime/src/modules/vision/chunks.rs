//! The chunks that stand for features.
//!
//! A feature gets chunks only when something needs them, and those that have served are used again under new
//! names, so a long experiment does not pile them up. Each carries a tag that leads back to its feature.

use std::collections::VecDeque;

use super::feature::{Feature, FeatureId};
use super::names::*;
use super::{Vision, parameters, state};
use crate::core::chunk::{Chunk, ChunkId, Slots};
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

/// How many of the latest objects keep their names. Only the last is ever on its way into the buffer.
const OBJECTS_KEPT: usize = 4;

/// The top byte of a tag, which tells vision's from other modules'.
const OURS: u8 = b'V';

/// What a chunk remembers of its feature.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub feature: FeatureId,
    pub renewals: u16,
    /// Which slots hold its coordinates.
    pub layout: u8,
}

impl Tag {
    pub fn of(chunk: &Chunk) -> Option<Self> {
        let [owner, layout, ..] = chunk.tag.to_be_bytes();
        (owner == OURS).then_some(Self {
            feature: FeatureId(chunk.tag as u32),
            renewals: (chunk.tag >> 32) as u16,
            layout,
        })
    }

    fn bits(self) -> u64 {
        u64::from(OURS) << 56
            | u64::from(self.layout) << 48
            | u64::from(self.renewals) << 32
            | u64::from(self.feature.0)
    }
}

/// The chunks that vision may use again.
#[derive(Clone, Debug, Default)]
pub(super) struct ReusableChunks {
    retired: Vec<ChunkId>,
    /// A deleted location whose copy was still in the buffer, and must not seem to be a copy of its successor.
    copied: Option<ChunkId>,
    objects: VecDeque<(ChunkId, Symbol)>,
}

/// The feature that a chunk came from, which may be gone.
pub(super) fn feature_of(chunk: &Chunk) -> Option<FeatureId> {
    Tag::of(chunk).map(|tag| tag.feature)
}

/// The feature that the chunk with this name came from.
pub(super) fn feature_named(session: &Session, name: impl Into<Value>) -> Option<FeatureId> {
    feature_of(session.chunk(session.chunk_named(name)?))
}

/// The slots that a search sees in a feature, or saw if it is gone and its chunk was kept.
pub(super) fn appearance(session: &Session, id: FeatureId) -> Option<Slots> {
    match session.module::<Vision>().visicon.get(id) {
        Some(feature) => Some(feature.slots(|it| it.seen).collect()),
        None => session.chunk_named(id.name()).map(|chunk| session.chunk(chunk).slots.clone()),
    }
}

/// Ties a chunk to the feature at this index.
pub(super) fn tie(session: &mut Session, chunk: ChunkId, at: usize) {
    let vision = state(session);
    let feature = &vision.visicon.features[at];
    let tag = Tag { feature: feature.id, renewals: feature.renewals, layout: vision.layouts.number(feature.axes) };
    session.mind.chunks[chunk].tag = tag.bits();
}

fn feature(session: &Session, at: usize) -> &Feature {
    &session.module::<Vision>().visicon.features[at]
}

fn make(session: &mut Session, name: Symbol, slots: Slots) -> ChunkId {
    let name = if session.chunk_named(name).is_some() { session.new_name(name) } else { name };
    let chunk = match state(session).stock.retired.pop() {
        Some(retired) => session.mind.chunks.revive(retired, name),
        None => session.create_chunk(name, []),
    };
    session.mind.chunks[chunk].slots = slots;
    chunk
}

/// A chunk that vision made, unless a task has deleted it or memory has taken it.
fn still_ours(session: &Session, chunk: Option<ChunkId>, name: Symbol) -> Option<ChunkId> {
    chunk.filter(|&chunk| session.chunk_named(name) == Some(chunk) && session.chunk(chunk).name == name)
}

/// The chunk for the location of the feature at this index.
pub(super) fn location(session: &mut Session, at: usize) -> ChunkId {
    let (made, name) = (feature(session, at).location, feature(session, at).location_name);
    let chunk = still_ours(session, made, name).unwrap_or_else(|| {
        let chunk = make(session, name, feature(session, at).slots(|it| it.location).collect());
        let name = session.chunk(chunk).name;
        let feature = &mut state(session).visicon.features[at];
        (feature.location, feature.location_name) = (Some(chunk), name);
        chunk
    });
    tie(session, chunk, at);
    chunk
}

/// The same, for tracking, which unlike a search does not tell the chunk that its feature has been renewed.
pub(super) fn tracked_location(session: &mut Session, at: usize) -> ChunkId {
    let (made, name) = (feature(session, at).location, feature(session, at).location_name);
    still_ours(session, made, name).unwrap_or_else(|| location(session, at))
}

/// Makes sure that the name of the feature at this index is a chunk's, as it must be before a task hears it.
pub(super) fn publish(session: &mut Session, at: usize) -> Symbol {
    let name = feature(session, at).id.name();
    if session.chunk_named(name).is_none() {
        let chunk = make(session, name, feature(session, at).slots(|it| it.seen).collect());
        state(session).visicon.features[at].own_chunk = Some(chunk);
        tie(session, chunk, at);
    }
    name
}

/// A new chunk for the object of the feature at this index.
pub(super) fn object(session: &mut Session, at: usize) -> ChunkId {
    let declared = feature(session, at).object_type;
    let defaults = declared.and_then(|name| session.mind.types.get(name)).into_iter().flat_map(|it| &it.slots);
    let defaults = defaults.copied().filter(|(_, default)| default.is_true());
    let slots = defaults.chain(feature(session, at).slots(|it| it.object)).collect();
    if session.module::<Vision>().stock.objects.len() == OBJECTS_KEPT
        && let Some((oldest, name)) = state(session).stock.objects.pop_front()
    {
        retire(session, Some(oldest), name);
    }
    let name = session.new_name(declared.unwrap_or(sym::CHUNK));
    let chunk = make(session, name, slots);
    state(session).stock.objects.push_back((chunk, name));
    tie(session, chunk, at);
    chunk
}

/// Brings the chunks of the feature at this index up to date with it.
pub(super) fn rewrite(session: &mut Session, at: usize) {
    let changed = feature(session, at);
    let location = still_ours(session, changed.location, changed.location_name)
        .map(|chunk| (chunk, changed.slots(|it| it.location).collect()));
    let own = still_ours(session, changed.own_chunk, changed.id.name())
        .map(|chunk| (chunk, changed.slots(|it| it.seen).collect()));
    for (chunk, slots) in location.into_iter().chain(own) {
        session.mind.chunks[chunk].slots = slots;
    }
}

/// Deletes the chunks of a feature that is gone, unless `:delete-visicon-chunks` says to keep them.
pub(super) fn discard(session: &mut Session, gone: &Feature) {
    retire(session, gone.location, gone.location_name);
    retire(session, gone.own_chunk, gone.id.name());
}

fn retire(session: &mut Session, chunk: Option<ChunkId>, name: Symbol) {
    let Some(chunk) = still_ours(session, chunk, name).filter(|&chunk| !session.chunk(chunk).immutable) else { return };
    if session.parameter(parameters::DELETE_CHUNKS).is_true() {
        session.mind.chunks.retire(chunk);
        let copied = session.buffer_chunk(VISUAL_LOCATION).is_some_and(|copy| copy.copied_from == Some(chunk));
        let stock = &mut state(session).stock;
        stock.retired.extend(if copied { stock.copied.replace(chunk) } else { Some(chunk) });
    }
}
