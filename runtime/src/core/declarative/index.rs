//! Finding the entries of memory that may hold given slot values, without looking at the others.
//!
//! Each entry has a signature: a word with a few bits set for each slot value. A small memory keeps, for
//! each such bit, the set of entries that have it. A large one chains together the entries that share a slot value,
//! and those that share all their contents. Either may offer an entry that does not match, but never misses one.

use crate::core::chunk::Slots;
use crate::lisp::{Symbol, Value};
use crate::support::{Layered, Paged};

/// The most entries that are searched without chains: one for each bit of a word.
const SMALL: usize = u64::BITS as usize;

/// The chain of no entries, which is what ends any other.
const EMPTY: Chain = Chain { first: u32::MAX, len: 0 };

/// Where a chunk stands in memory. Entries count up in order of arrival.
pub type EntryId = u32;

#[inline]
fn key(slot: Symbol, value: &Value) -> u64 {
    let wide = u128::from(slot.bits() ^ value.key_in_place().rotate_left(17)) * 0x9e37_79b9_7f4a_7c15;
    wide as u64 ^ (wide >> 64) as u64
}

/// The bits of a signature that stand for a slot value.
#[inline]
fn places(key: u64) -> [usize; 3] {
    [key >> 58, key >> 32 & 63, key & 63].map(|place| place as usize)
}

#[inline]
fn bits(key: u64) -> u64 {
    places(key).iter().fold(0, |bits, place| bits | 1 << place)
}

#[inline]
fn keys(slots: &Slots) -> impl Iterator<Item = u64> + Clone {
    slots.iter().map(|(slot, value)| key(*slot, value))
}

#[inline]
fn signature(keys: impl Iterator<Item = u64>) -> u64 {
    keys.fold(0, |signature, key| signature | bits(key))
}

#[inline]
fn contents_key(keys: impl Iterator<Item = u64>) -> u32 {
    (keys.fold(1, |all, key| (all ^ key).wrapping_mul(0x2545_f491_4f6c_dd1d)) >> 32) as u32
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
    /// The first of the twins with given contents. Nearly every entry has contents of its own, so these are kept small.
    by_contents: Layered<u32, u32>,
    /// An entry, and the next twin.
    twins: Paged<(EntryId, u32)>,
}

impl Chains {
    #[inline]
    fn chain(&self, key: u64) -> Chain {
        self.by_key.get(&key).copied().unwrap_or(EMPTY)
    }

    fn add(&mut self, entry: EntryId, slots: &Slots) {
        let mut own = smallvec::SmallVec::<[u64; 16]>::new();
        keys(slots).for_each(|key| own.push(key));
        let signature = signature(own.iter().copied());
        self.by_contents.update(contents_key(own.iter().copied()), |first| {
            self.twins.push((entry, first.copied().unwrap_or(EMPTY.first))) as u32
        });
        for &key in &own {
            self.by_key.update(key, |chain| {
                let Chain { first: next, len } = chain.copied().unwrap_or(EMPTY);
                Chain { first: self.links.push(Link { signature, entry, next }) as u32, len: len + 1 }
            });
        }
    }

    /// Walks the shortest of the chains of some slot values, and offers the entries that may hold them all.
    #[inline(never)]
    fn holding(&self, keys: impl Iterator<Item = u64>, mut offer: impl FnMut(EntryId)) {
        let mut wanted = 0;
        let shortest = keys.inspect(|&key| wanted |= bits(key)).map(|key| self.chain(key)).min_by_key(|it| it.len);
        let first = self.links.get(shortest.unwrap_or(EMPTY).first as usize);
        let links = std::iter::successors(first, |link| self.links.get(link.next as usize));
        links.filter(|link| link.signature & wanted == wanted).for_each(|link| offer(link.entry));
    }

    /// The entries that may have just these contents.
    #[inline]
    fn twins_of(&self, slots: &Slots) -> impl Iterator<Item = EntryId> {
        let first = self.by_contents.get(&contents_key(keys(slots))).and_then(|&at| self.twins.get(at as usize));
        std::iter::successors(first, |twin| self.twins.get(twin.1 as usize)).map(|twin| twin.0)
    }
}

/// For each bit of a signature, the entries of a small memory that have it, one bit each.
#[derive(Clone)]
struct Sets {
    having: [u64; 64],
    all: u64,
}

impl Sets {
    fn add(&mut self, at: usize, signature: u64) {
        self.all |= 1 << at;
        set_bits(signature).for_each(|bit| self.having[bit as usize] |= 1 << at);
    }

    /// The entries that may hold every one of some slot values, the newest first.
    #[inline(always)]
    fn holding(&self, keys: impl Iterator<Item = u64>) -> impl Iterator<Item = u32> {
        set_bits(
            keys.fold(self.all, |found, key| places(key).iter().fold(found, |found, &bit| found & self.having[bit])),
        )
    }
}

/// The places of a word's ones, the highest first.
#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || word.checked_ilog2().inspect(|at| word ^= 1 << at))
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a mind has one, and a box would cost every search a step")]
enum Filing {
    Small(Sets),
    Large(Chains),
}

/// The index of one memory.
#[derive(Clone)]
pub(super) struct Index {
    /// The first entry that is still in memory: those before it were cleared away.
    first: EntryId,
    filing: Filing,
}

impl Default for Index {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl Index {
    /// An index of no entries, whose first will be `first`.
    pub fn starting_at(first: EntryId) -> Self {
        Self { first, filing: Filing::Small(Sets { having: [0; 64], all: 0 }) }
    }

    /// Files an entry that is new or has changed. `contents` gives the slots of any entry up to it.
    pub fn add<'a>(&mut self, entry: EntryId, contents: impl Fn(EntryId) -> &'a Slots) {
        let at = (entry - self.first) as usize;
        match &mut self.filing {
            Filing::Large(chains) => chains.add(entry, contents(entry)),
            Filing::Small(sets) if at < SMALL => sets.add(at, signature(keys(contents(entry)))),
            Filing::Small(_) => {
                let mut chains = Chains::default();
                (self.first..=entry).for_each(|entry| chains.add(entry, contents(entry)));
                self.filing = Filing::Large(chains);
            }
        }
    }

    /// Offers the entries that may hold all these values, as a rule the newest first. There must be a value.
    #[inline(always)]
    pub fn holding<'v>(&self, values: impl Iterator<Item = (Symbol, &'v Value)>, mut offer: impl FnMut(EntryId)) {
        let keys = values.map(|(slot, value)| key(slot, value));
        match &self.filing {
            Filing::Small(sets) => sets.holding(keys).for_each(|at| offer(self.first + at)),
            Filing::Large(chains) => chains.holding(keys, offer),
        }
    }

    /// The newest entry that may have just these contents, and passes `confirm`.
    #[inline]
    pub fn with_contents(&self, slots: &Slots, confirm: impl Fn(EntryId) -> bool) -> Option<EntryId> {
        match &self.filing {
            Filing::Small(sets) => sets.holding(keys(slots)).map(|at| self.first + at).find(|&entry| confirm(entry)),
            Filing::Large(chains) => chains.twins_of(slots).find(|&entry| confirm(entry)),
        }
    }
}
