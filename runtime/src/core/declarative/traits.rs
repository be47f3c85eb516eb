//! What any chunk may have, in memory or not: similarities, strengths, a set base level and permanent noise.
//!
//! A copy inherits them, so a retrieved chunk that is changed and stored anew keeps those of its original.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::hooks::{self, Hook};
use super::index::EntryId;
use super::{Declarative, NSJI, WARN};
use crate::core::chunk::ChunkId;
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::{Layered, Shared};

/// A number for each of some chunks, in the order that they were set.
#[derive(Clone, Default)]
pub(super) struct Table(Option<Shared<IndexMap<Symbol, Value, FxBuildHasher>>>);

impl Table {
    #[inline]
    pub fn get(&self, other: Symbol) -> Option<Value> {
        self.0.as_ref()?.get(&other).copied()
    }

    pub fn set(&mut self, other: Symbol, number: Value) {
        let numbers = self.0.get_or_insert_default();
        numbers.shift_remove(&other);
        numbers.insert(other, number);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Symbol, Value)> {
        self.0.iter().flat_map(|numbers| numbers.iter()).map(|(&other, &number)| (other, number))
    }
}

/// One chunk's traits. Numbers stay as the modeller wrote them, since commands give them back.
#[derive(Clone, Default)]
pub(super) struct Traits {
    pub base_level: Option<Value>,
    pub permanent_noise: Option<Value>,
    /// Its similarity to values that are requested.
    pub similarities: Table,
    /// The strengths from sources to it.
    pub strengths: Table,
}

/// The traits of every chunk that has any. A model that sets none has no such thing, and looks nothing up.
#[derive(Clone, Default)]
pub(super) struct AllTraits {
    by_chunk: Layered<Symbol, Traits>,
    /// What `:sim-hook` said of pairs of values.
    hooked: Option<Layered<(u64, u64), Option<Value>>>,
}

/// A chunk's traits, if it has any.
#[inline]
pub(super) fn of(session: &Session, name: Symbol) -> Option<&Traits> {
    session.mind.declarative.traits.as_ref()?.by_chunk.get(&name)
}

fn put(session: &mut Session, name: Symbol, traits: Traits) {
    session.mind.declarative.traits.get_or_insert_default().by_chunk.insert(name, traits);
}

/// Changes a chunk's traits.
pub(super) fn change(session: &mut Session, chunk: ChunkId, edit: impl FnOnce(&mut Traits)) {
    if let Some(id) = session.chunk(chunk).entry {
        Declarative::entry_to_change(session, id);
    }
    let name = session.chunk(chunk).name;
    let mut traits = of(session, name).cloned().unwrap_or_default();
    // Letting go of the stored tables first spares a copy of them.
    put(session, name, Traits::default());
    edit(&mut traits);
    put(session, name, traits);
}

/// Gives a copy the traits of its original, and permanent noise of its own if the original has none yet.
#[inline(always)]
pub(super) fn inherit(session: &mut Session, from: ChunkId, to: ChunkId) {
    let memory = &session.mind.declarative;
    if memory.traits.is_some() || memory.tuning.permanent_noise.is_some() {
        pass_on(session, from, to);
    }
}

#[inline(never)]
fn pass_on(session: &mut Session, from: ChunkId, to: ChunkId) {
    let (original, copy) = (session.chunk(from), session.chunk(to).name);
    let name = original.name;
    // A buffer's own chunk starts afresh whenever it is filled from a request.
    if from.is_reusable() && original.ancestor.is_none() && of(session, name).is_some() {
        put(session, name, Traits::default());
    }
    match of(session, name) {
        Some(traits) => put(session, copy, traits.clone()),
        None if of(session, copy).is_some() => put(session, copy, Traits::default()),
        None => {}
    }
    permanent_noise(session, copy);
}

/// A chunk's permanent noise, which is drawn the first time that it is needed.
#[inline]
pub(super) fn permanent_noise(session: &mut Session, name: Symbol) -> Value {
    match (of(session, name).and_then(|traits| traits.permanent_noise), session.mind.declarative.tuning.permanent_noise)
    {
        (Some(noise), _) => noise,
        (None, None) => Value::single(0.0),
        (None, Some(scale)) => {
            let noise = session.mind.random.noise(scale).into();
            let traits = of(session, name).cloned().unwrap_or_default();
            put(session, name, Traits { permanent_noise: Some(noise), ..traits });
            noise
        }
    }
}

/// Before `:pas` changes, fixes the permanent noise of the chunks whose activations have been computed.
pub(super) fn keep_permanent_noise(session: &mut Session) {
    for id in session.mind.declarative.all() {
        let entry = session.mind.declarative.entry(id);
        if entry.score.time().is_some() || entry.aside.is_some_and(|latest| latest.activation.is_some()) {
            change(session, entry.chunk, |traits| _ = traits.permanent_noise.get_or_insert(Value::single(0.0)));
        }
    }
}

pub(super) fn forget_hooked_similarities(session: &mut Session) {
    if let Some(traits) = &mut session.mind.declarative.traits {
        traits.hooked = None;
    }
}

fn hooked_similarity(session: &mut Session, wanted: Value, found: Value) -> Result<Option<Value>> {
    let has_own_key =
        |value| matches!(value, Value::Nil | Value::Symbol(_) | Value::Text(_)) || value.float().is_some();
    if !(session.mind.declarative.tuning.caches_similarities && has_own_key(wanted) && has_own_key(found)) {
        let (hook, pair) = (session.mind.declarative.tuning.similarity_hook, [wanted, found]);
        let answer = session.remembering(hook, pair, |session| hooks::call(session, hook, &pair))?;
        return Ok(Some(answer).filter(|answer| answer.number().is_some()));
    }
    let pair = (wanted.key(), found.key());
    if let Some(&known) = session.mind.declarative.traits.as_ref().and_then(|all| all.hooked.as_ref()?.get(&pair)) {
        return Ok(known);
    }
    let answer = hooks::ask(session, Hook::Similarity, &[wanted, found])?;
    session.mind.declarative.traits.get_or_insert_default().hooked.get_or_insert_default().insert(pair, answer);
    Ok(answer)
}

/// The similarity that a hook or a command gave two values, if one did.
#[inline]
pub(super) fn given_similarity(session: &mut Session, wanted: Value, found: Value) -> Result<Option<Value>> {
    let hooked = if Hook::Similarity.is_set(session) { hooked_similarity(session, wanted, found)? } else { None };
    Ok(hooked.or_else(|| of(session, found.symbol()?)?.similarities.get(wanted.symbol()?)))
}

/// How like a requested value the one in a chunk's slot is.
#[inline]
pub fn similarity(session: &mut Session, wanted: Value, found: Value) -> Result<f32> {
    Ok(given_similarity(session, wanted, found)?.and_then(Value::float).unwrap_or_else(|| {
        let tuning = &session.mind.declarative.tuning;
        if session.same(wanted, found) { tuning.max_similarity } else { tuning.max_difference }
    }))
}

/// The strength of association from a source to a chunk: `:mas` less the log of the fan, unless one is given.
#[inline]
pub(super) fn strength(session: &mut Session, source: Symbol, chunk: ChunkId) -> Result<Value> {
    let name = session.chunk(chunk).name;
    let hooked = hooks::ask(session, Hook::Strength, &[source.into(), name.into()])?;
    if let Some(given) = hooked.or_else(|| of(session, name)?.strengths.get(source)) {
        return Ok(given);
    }
    let held = session.chunk(chunk);
    let links = held.slots.iter().filter(|(_, value)| value.is(source)).count() + usize::from(name == source);
    let linked = links > 0 && counts_in_fans(session, held.entry);
    Ok(Value::single(if linked { fan_strength(session, source, links) } else { 0.0 }))
}

fn counts_in_fans(session: &Session, entry: Option<EntryId>) -> bool {
    entry.is_some_and(|id| session.mind.declarative.entry(id).spreads)
}

fn fan_strength(session: &mut Session, source: Symbol, links: usize) -> f32 {
    let Some(chunk) = session.chunk_named(source).map(|id| session.chunk(id)) else { return 0.0 };
    let memory = &session.mind.declarative;
    let fan_of = |chunk: &crate::core::chunk::Chunk| {
        memory.catalogue.holders(chunk.name) + u32::from(counts_in_fans(session, chunk.entry))
    };
    // A source outside memory counts itself, or all the fan of the chunk that it is a copy of.
    let outside = || chunk.copied_from.map_or(1, |original| fan_of(session.chunk(original)).max(1));
    let fan = fan_of(chunk) + if chunk.entry.is_some() { 0 } else { outside() };
    let strength = memory.tuning.max_strength.unwrap_or_default() - libm::log(f64::from(fan) / links as f64) as f32;
    if strength >= 0.0 || session.parameter(NSJI).is(sym::T) {
        return strength;
    }
    if session.parameter(NSJI).is(WARN) {
        session.model_warning(None, |session| {
            let message = format!("the fan of `{}` makes its strength negative, so 0 is used", session.shown(source));
            session.fault_at(None, "memory::negative_strength", message, "raise `:mas`, or set `:nsji` to `t` or `nil`")
        });
    }
    0.0
}
