//! Hash tables. Like SBCL's, one keeps its entries in order of arrival and puts a new one in the latest gap.

use super::equality::Test;
use super::pages::Items;
use crate::lisp::Value;

/// Roughly what an entry takes, with its share of the buckets.
pub(super) const ENTRY_BYTES: usize = 64;

/// An entry's position plus one, or zero for none.
type Link = u32;

#[derive(Clone, Copy, Default)]
struct Entry {
    pair: Option<(Value, Value)>,
    hash: u32,
    /// The next entry of its bucket or, from a gap, the gap before.
    next: Link,
}

#[derive(Clone)]
pub(super) struct Table {
    pub test: Test,
    entries: Items<Entry>,
    /// A power of two of them.
    buckets: Items<Link>,
    gap: Link,
    count: usize,
}

impl Table {
    pub fn new(test: Test) -> Self {
        Self { test, entries: Items::default(), buckets: vec![0; 8].into(), gap: 0, count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How many positions it has, gaps included.
    pub fn extent(&self) -> usize {
        self.entries.len()
    }

    /// The key and the value at a position, unless that is a gap or beyond the end.
    #[inline]
    pub fn pair(&self, at: usize) -> Option<(Value, Value)> {
        self.entries.get(at)?.pair
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> + '_ {
        self.entries.iter().filter_map(|entry| entry.pair)
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    /// The position of the key that has this hash and that `is_same` accepts.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_same: impl Fn(Value) -> bool) -> Option<usize> {
        let mut link = self.buckets[self.bucket(hash as u32)];
        loop {
            let at = (link as usize).checked_sub(1)?;
            let entry = &self.entries[at];
            if entry.hash == hash as u32 && entry.pair.is_some_and(|(key, _)| is_same(key)) {
                return Some(at);
            }
            link = entry.next;
        }
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: Value) {
        if let Some(pair) = &mut self.entries[at].pair {
            pair.1 = value;
        }
    }

    /// Adds a key that it does not have.
    pub fn add(&mut self, hash: u64, key: Value, value: Value) {
        if self.gap == 0 {
            self.entries.push(Entry::default());
            self.gap = self.entries.len() as Link;
        }
        let at = self.gap as usize - 1;
        let entry = Entry { pair: Some((key, value)), hash: hash as u32, next: 0 };
        self.gap = std::mem::replace(&mut self.entries[at], entry).next;
        self.count += 1;
        if self.count <= self.buckets.len() {
            return self.link(at);
        }
        // It has never held so many, so it has no gaps.
        self.buckets = vec![0; self.buckets.len() * 4].into();
        (0..self.count).for_each(|at| self.link(at));
    }

    fn link(&mut self, at: usize) {
        let bucket = self.bucket(self.entries[at].hash);
        self.entries[at].next = std::mem::replace(&mut self.buckets[bucket], at as Link + 1);
    }

    pub fn remove(&mut self, at: usize) {
        let (own, gap) = (at as Link + 1, Entry { next: self.gap, ..Entry::default() });
        let removed = std::mem::replace(&mut self.entries[at], gap);
        (self.gap, self.count) = (own, self.count - 1);
        let bucket = self.bucket(removed.hash);
        let mut link = &mut self.buckets[bucket];
        while *link != own {
            let earlier = *link as usize - 1;
            link = &mut self.entries[earlier].next;
        }
        *link = removed.next;
    }
}
