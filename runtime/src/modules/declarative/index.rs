//! Finding the entries of memory that may hold given slot values, without looking at the others.
//!
//! Each entry has a signature: a word with a few bits set for each slot value. A small memory is just the
//! list of its signatures. A large one also chains together the entries that share a slot value, and those
//! that share all their contents. Either may offer an entry that does not match, but never misses one.

use crate::chunk::Slots;
use crate::{Layered, Paged, Symbol, Value};

/// The most entries that are searched without chains.
const SMALL: usize = 64;

/// The chain of no entries, which is what ends any other.
const EMPTY: Chain = Chain { first: u32::MAX, len: 0 };

/// Where a chunk stands in memory. Entries count up in order of arrival.
pub(crate) type EntryId = u32;

#[inline]
fn key(slot: Symbol, value: Value) -> u64 {
    let wide = u128::from(slot.bits() ^ value.key().rotate_left(17)) * 0x9e37_79b9_7f4a_7c15;
    wide as u64 ^ (wide >> 64) as u64
}

#[inline]
fn bits(key: u64) -> u64 {
    1 << (key >> 58) | 1 << (key >> 32 & 63) | 1 << (key & 63)
}

#[inline]
fn keys(slots: &Slots) -> impl Iterator<Item = u64> + Clone {
    slots.iter().map(|&(slot, value)| key(slot, value))
}

#[inline]
fn signature(keys: impl Iterator<Item = u64>) -> u64 {
    keys.fold(0, |signature, key| signature | bits(key))
}

fn contents_key(slots: &Slots) -> u64 {
    keys(slots).fold(1, |all, key| all.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ key)
}

#[derive(Clone, Copy)]
struct Link {
    signature: u64,
    entry: EntryId,
    next: u32,
}

#[derive(Clone, Copy)]
struct Chain {
    first: u32,
    len: u32,
}

/// Chains of entries, each with its newest first.
#[derive(Clone, Default)]
struct Chains {
    by_key: Layered<u64, Chain>,
    links: Paged<Link>,
}

impl Chains {
    #[inline]
    fn chain(&self, key: u64) -> Chain {
        self.by_key.get(&key).copied().unwrap_or(EMPTY)
    }

    fn add(&mut self, entry: EntryId, slots: &Slots) {
        let signature = signature(keys(slots));
        for key in keys(slots).chain([contents_key(slots)]) {
            self.by_key.update(key, |chain| {
                let Chain { first: next, len } = chain.copied().unwrap_or(EMPTY);
                Chain { first: self.links.push(Link { signature, entry, next }) as u32, len: len + 1 }
            });
        }
    }

    #[inline]
    fn walk(&self, chain: Chain) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.links.get(chain.first as usize), |link| self.links.get(link.next as usize))
    }
}

/// The index of one memory.
#[derive(Clone, Default)]
pub(super) struct Index {
    /// The first entry that is still in memory: those before it were cleared away.
    first: EntryId,
    /// The signatures from `first` on, while memory is small.
    signatures: Vec<u64>,
    chains: Option<Chains>,
}

impl Index {
    /// An index of no entries, whose first will be `first`.
    pub fn starting_at(first: EntryId) -> Self {
        Self { first, ..Self::default() }
    }

    /// Files an entry that is new or has changed. `contents` gives the slots of any entry up to it.
    pub fn add<'a>(&mut self, entry: EntryId, contents: impl Fn(EntryId) -> &'a Slots) {
        if let Some(chains) = &mut self.chains {
            return chains.add(entry, contents(entry));
        }
        let at = (entry - self.first) as usize;
        if at < SMALL {
            self.signatures.resize(self.signatures.len().max(at + 1), 0);
            self.signatures[at] = signature(keys(contents(entry)));
        } else {
            self.signatures = Vec::new();
            let chains = self.chains.insert(Chains::default());
            (self.first..=entry).for_each(|entry| chains.add(entry, contents(entry)));
        }
    }

    /// Offers the entries that may hold all these values, as a rule the newest first. There must be a value.
    #[inline]
    pub fn holding(&self, values: impl Iterator<Item = (Symbol, Value)> + Clone, mut offer: impl FnMut(EntryId)) {
        let keys = values.map(|(slot, value)| key(slot, value));
        let wanted = signature(keys.clone());
        let Some(chains) = &self.chains else {
            let found = self.signatures.iter().enumerate().rev().filter(|(_, own)| *own & wanted == wanted);
            return found.for_each(|(at, _)| offer(self.first + at as EntryId));
        };
        let shortest = keys.map(|key| chains.chain(key)).min_by_key(|chain| chain.len);
        let links = shortest.into_iter().flat_map(|chain| chains.walk(chain));
        links.filter(|link| link.signature & wanted == wanted).for_each(|link| offer(link.entry));
    }

    /// The newest entry that may have just these contents, and passes `confirm`.
    #[inline]
    pub fn with_contents(&self, slots: &Slots, confirm: impl Fn(EntryId) -> bool) -> Option<EntryId> {
        if let Some(chains) = &self.chains {
            return chains.walk(chains.chain(contents_key(slots))).map(|link| link.entry).find(|&entry| confirm(entry));
        }
        let wanted = signature(keys(slots));
        let alike = self.signatures.iter().enumerate().rev().filter(|(_, own)| **own == wanted);
        alike.map(|(at, _)| self.first + at as EntryId).find(|&entry| confirm(entry))
    }
}
