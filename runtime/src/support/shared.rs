//! Copy-on-write containers, which make cloning a session cheap.
//!
//! Invariant: changing one clone never changes another.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use rustc_hash::FxHashMap;

/// A value that clones share until one of them changes it.
#[derive(Clone, Debug, Default)]
pub struct Shared<T>(triomphe::Arc<T>);

impl<T> Shared<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(triomphe::Arc::new(value))
    }

    /// Whether a change would go ahead without a copy.
    #[inline]
    pub fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    /// Whether both are still the very same value, so that neither has changed since one was cloned.
    pub fn is_same(&self, other: &Self) -> bool {
        triomphe::Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        if !self.is_unique() {
            self.unshare();
        }
        triomphe::Arc::get_mut(&mut self.0).expect("nothing else holds a fresh copy")
    }
}

impl<T: Clone> Shared<T> {
    /// Takes on another's value. One that has storage of its own keeps it, since it is likely to change again.
    #[inline]
    pub(crate) fn refill(&mut self, other: &Self) {
        if self.is_same(other) {
            return;
        }
        match triomphe::Arc::get_mut(&mut self.0) {
            Some(own) => own.clone_from(other),
            None => *self = other.clone(),
        }
    }

    #[cold]
    #[inline(never)]
    fn unshare(&mut self) {
        *self = Self::new(T::clone(self));
    }
}

/// Storage kept for reuse, which a clone starts without.
#[derive(Debug, Default)]
pub(crate) struct Spare<T>(pub T);

impl<T: Default> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

const PAGE: usize = 64;

/// A growable array that clones in constant time; a change copies only the page it falls on.
#[derive(Clone, Debug)]
pub struct Paged<T> {
    /// The pages that are full.
    full: Shared<Vec<triomphe::Arc<[T]>>>,
    /// The items after those. It stands apart, so that a short array is one step away.
    last: Shared<Vec<T>>,
    /// How many items the full pages hold.
    sealed: usize,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { full: Shared::default(), last: Shared::default(), sealed: 0 }
    }
}

impl<T: Clone> Paged<T> {
    /// How many items there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.sealed + self.last.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds an item at the end, and gives its index.
    #[inline]
    pub fn push(&mut self, item: T) -> usize {
        if self.last.len() == PAGE {
            self.seal();
        }
        let last = &mut *self.last;
        last.push(item);
        self.sealed + last.len() - 1
    }

    #[cold]
    fn seal(&mut self) {
        self.full.push(self.last.drain(..).collect());
        self.sealed += PAGE;
    }

    /// The item at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        match index.checked_sub(self.sealed) {
            Some(at) => self.last.get(at),
            None => self.full.get(index / PAGE)?.get(index % PAGE),
        }
    }

    /// Fills the last page, so that a clone which adds items need copy none.
    pub(crate) fn close_page(&mut self, filler: &T) {
        if !self.last.is_empty() {
            self.last.resize(PAGE, filler.clone());
            self.seal();
        }
    }

    /// Takes on another's items, in the way of [`Shared::refill`].
    pub(crate) fn refill(&mut self, other: &Self) {
        (self.full, self.sealed) = (other.full.clone(), other.sealed);
        self.last.refill(&other.last);
    }

    /// Asks the processor for what leads to the last items.
    #[inline]
    pub(crate) fn fetch_head(&self) {
        crate::support::prefetch::fetch(&*self.last);
    }

    /// The items in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.full.iter().flat_map(|page| page.iter()).chain(self.last.iter())
    }
}

impl<T> Index<usize> for Paged<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        match index.checked_sub(self.sealed) {
            Some(at) => &self.last[at],
            None => &self.full[index / PAGE][index % PAGE],
        }
    }
}

impl<T: Clone> IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if let Some(at) = index.checked_sub(self.sealed) {
            return &mut self.last[at];
        }
        let page = &mut self.full[index / PAGE];
        if !page.is_unique() {
            copy_page(page);
        }
        &mut triomphe::Arc::get_mut(page).expect("nothing else holds a fresh copy")[index % PAGE]
    }
}

#[cold]
#[inline(never)]
fn copy_page<T: Clone>(page: &mut triomphe::Arc<[T]>) {
    *page = page.iter().cloned().collect();
}

/// How many changes a clone may make to a small map before it stops sharing the other entries.
const MIN_FOLDED: usize = 192;

/// A map whose clones share the entries that were there, and own only those that they add or change.
/// It cannot be walked, so nothing can come to depend on the order of its hashes.
#[derive(Clone, Debug)]
pub struct Layered<K, V> {
    base: Shared<FxHashMap<K, V>>,
    added: Shared<FxHashMap<K, V>>,
    /// How many changes have gone to `added`.
    changes: usize,
}

impl<K, V> Default for Layered<K, V> {
    fn default() -> Self {
        Self { base: Shared::default(), added: Shared::default(), changes: 0 }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Layered<K, V> {
    /// The value for a key.
    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        if self.changes > 0
            && let found @ Some(_) = self.added.get(key)
        {
            return found;
        }
        self.base.get(key)
    }

    /// Sets the value for a key.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        self.writable().insert(key, value);
    }

    /// Sets the value for a key from the one that it had, in one search as a rule.
    #[inline]
    pub fn update(&mut self, key: K, change: impl FnOnce(Option<&V>) -> V) {
        if !(self.changes == 0 && self.base.is_unique()) {
            let value = change(self.get(&key));
            return self.insert(key, value);
        }
        match self.base.entry(key) {
            Entry::Occupied(mut known) => drop(known.insert(change(Some(known.get())))),
            Entry::Vacant(new) => drop(new.insert(change(None))),
        }
    }

    /// The layer that takes changes. The added one is what a clone's first change copies, and costs each search a second
    /// step. So once the changes are enough to pay for a copy, it is folded into a base of this map's own.
    #[inline]
    fn writable(&mut self) -> &mut FxHashMap<K, V> {
        if self.changes == 0 && self.base.is_unique() {
            return &mut self.base;
        }
        if self.changes > MIN_FOLDED + self.base.len() / 8 {
            return self.fold();
        }
        self.changes += 1;
        &mut self.added
    }

    #[cold]
    fn fold(&mut self) -> &mut FxHashMap<K, V> {
        self.changes = 0;
        self.base.extend(std::mem::take(&mut *self.added));
        &mut self.base
    }

    /// Leaves nothing for a clone's first change to copy.
    pub(crate) fn settle(&mut self) {
        if self.changes > 0 {
            self.fold();
        }
    }

    /// Takes on another's entries, and keeps the room that its own changes took.
    pub(crate) fn refill(&mut self, other: &Self) {
        if other.changes > 0 || !self.added.is_unique() {
            return self.clone_from(other);
        }
        self.added.clear();
        self.changes = 0;
        if !self.base.is_same(&other.base) {
            self.base = other.base.clone();
        }
    }

    /// Forgets a key.
    pub fn remove(&mut self, key: &K) {
        if self.changes == 0 && self.base.is_unique() {
            return drop(self.base.remove(key));
        }
        for layer in [&mut self.added, &mut self.base] {
            if layer.contains_key(key) {
                layer.remove(key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_that_has_grown_since_a_clone_is_shared_by_the_next() {
        let mut original = Layered::default();
        original.insert(0, 0);
        let mut grown = original.clone();
        (0..1000).for_each(|key| grown.update(key, |known| known.map_or(key, |known| known - 1)));
        let mut copy = grown.clone();
        copy.insert(5, 50);
        assert!(copy.base.is_same(&grown.base) && copy.added.len() <= 1);
        assert_eq!(
            [original.get(&0), grown.get(&0), grown.get(&5), copy.get(&999)],
            [0, -1, 5, 999].each_ref().map(Some)
        );
    }

    #[test]
    fn a_change_to_a_clone_leaves_the_original_alone() {
        let mut original = Paged::default();
        for number in 0..200 {
            original.push(number);
        }
        let mut copy = original.clone();
        copy[70] = -1;
        copy.push(200);
        assert!(original.iter().copied().eq(0..200));
        assert_eq!((copy[70], copy[200], copy.len()), (-1, 200, 201));
    }
}
