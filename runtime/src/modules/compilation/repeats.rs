//! Knowing what a pair of firings composes into, when a like pair has been composed before.
//!
//! A practised model composes the same few rules over and over, only to find that it has them. Composition reads
//! nothing of two firings but some of their variables' values, so a pair that agrees in those comes to the same rule.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Compilation;
use super::firing::{EVERYTHING, Firing, Pair};
use super::identity::Identity;
use crate::core::procedural::{Part, ProductionId, Rule};
use crate::lisp::{Session, Symbol, Value};
use crate::support::Layered;

/// What one composition came to.
pub(super) struct Repeat {
    parents: (ProductionId, ProductionId),
    /// For each parent, a bit for each of its values that was read.
    read: [u64; 2],
    values: Vec<Value>,
    /// The variables that stand for the buffers' chunks.
    pub chunk_names: Vec<Symbol>,
    pub identity: Identity,
}

/// The compositions that gave a rule which the mind had already.
#[derive(Clone, Default)]
pub(super) struct Repeats {
    /// Every value that some composition of each pair has read.
    read: Layered<(ProductionId, ProductionId), [u64; 2]>,
    by_hash: Layered<u64, Arc<Repeat>>,
}

fn values<'a>(firings: [&'a Firing; 2], read: [u64; 2]) -> impl Iterator<Item = Value> + Clone + 'a {
    let of = |(firing, read): (&'a Firing, u64)| {
        (0..u64::BITS).zip(&firing.values).filter(move |(at, _)| read >> at & 1 == 1).map(|(_, it)| it.1)
    };
    firings.into_iter().zip(read).flat_map(of)
}

fn hash(firings: [&Firing; 2], read: [u64; 2]) -> u64 {
    let start = FxBuildHasher.hash_one(firings.map(|firing| firing.id));
    values(firings, read).fold(start, |all, value| FxBuildHasher.hash_one((all, value.key())))
}

pub(super) fn find(session: &Session, firings: [&Firing; 2]) -> Option<Arc<Repeat>> {
    let (repeats, parents) = (&session.module::<Compilation>().repeats, (firings[0].id, firings[1].id));
    let repeat = repeats.by_hash.get(&hash(firings, *repeats.read.get(&parents)?))?;
    (repeat.parents == parents && values(firings, repeat.read).eq(repeat.values.iter().copied()))
        .then(|| repeat.clone())
}

/// Whether the names that its variables were given, which are new each time, could change a rule's identity.
fn depends_on_names(rule: &Rule) -> bool {
    let in_part = |part: &Part| {
        part.clauses.iter().enumerate().any(|(at, clause)| {
            clause.slot.variable().is_some()
                || part.clauses[..at].iter().any(|it| (it.op, it.slot) == (clause.op, clause.slot))
        })
    };
    rule.tests().chain(rule.effects()).any(in_part)
}

/// Notes what a pair came to, unless that depended on more than values that cannot change.
pub(super) fn note(session: &mut Session, firings: [&Firing; 2], pair: Pair, composed: &Rule, identity: Identity) {
    let (parents, own) = ((firings[0].id, firings[1].id), [pair.first.read.get(), pair.second.read.get()]);
    let is_on_heap = |value| matches!(value, Value::Cons(_) | Value::Object(_));
    let has_code = composed.conditions.iter().chain(&composed.actions).any(|statement| statement.code().is_some());
    if own.contains(&EVERYTHING) || has_code || values(firings, own).any(is_on_heap) || depends_on_names(composed) {
        return;
    }
    let repeats = &mut session.module_mut::<Compilation>().repeats;
    let read = repeats.read.get(&parents).map_or(own, |known| [known[0] | own[0], known[1] | own[1]]);
    repeats.read.insert(parents, read);
    let repeat =
        Repeat { parents, read: own, values: values(firings, own).collect(), chunk_names: pair.chunk_names, identity };
    repeats.by_hash.insert(hash(firings, read), Arc::new(repeat));
}

/// Forgets them all, after a change to something else that composition reads.
pub(super) fn forget(session: &mut Session) {
    session.module_mut::<Compilation>().repeats = Repeats::default();
}
