//! A table of what one side of the bindings keeps for the other, whose entries last as long as their keys.
//!
//! Invariant: nothing is dropped while the table is locked, since dropping a Python object can run any code.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Finds an entry, in the table that gave it out and in copies of that table.
pub struct Key {
    index: usize,
    alive: Arc<()>,
}

impl Key {
    /// A small number that no other living key of the table has.
    pub fn index(&self) -> usize {
        self.index
    }
}

struct Entries<T> {
    all: Vec<Option<(Weak<()>, T)>>,
    free: Vec<usize>,
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self { all: Vec::new(), free: Vec::new() }
    }
}

impl<T> Entries<T> {
    /// Frees the entries whose keys are gone, and grows until half are free, so that the cost is spread evenly.
    fn make_room(&mut self) -> Vec<T> {
        let dead = self.all.iter_mut().filter_map(|entry| entry.take_if(|(key, _)| key.strong_count() == 0));
        let dead: Vec<_> = dead.map(|(_, value)| value).collect();
        let length = self.all.len().max(2 * (self.all.len() - dead.len()) + 1);
        self.all.resize_with(length, || None);
        self.free = (0..length).filter(|&index| self.all[index].is_none()).collect();
        dead
    }
}

/// The table.
pub struct Slots<T>(Mutex<Entries<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Slots<T> {
    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps a value for as long as its key exists.
    pub fn insert(&self, value: T) -> Key {
        let mut entries = self.entries();
        let dead = if entries.free.is_empty() { entries.make_room() } else { Vec::new() };
        let key = Key { index: entries.free.pop().expect("room was made"), alive: Arc::new(()) };
        entries.all[key.index] = Some((Arc::downgrade(&key.alive), value));
        drop((entries, dead));
        key
    }

    /// What `read` makes of a key's value, unless the key is another table's.
    pub fn get<U>(&self, key: &Key, read: impl FnOnce(&T) -> U) -> Option<U> {
        let entries = self.entries();
        let (own, value) = entries.all.get(key.index)?.as_ref()?;
        std::ptr::eq(own.as_ptr(), Arc::as_ptr(&key.alive)).then(|| read(value))
    }

    /// Visits every value, until a visit fails.
    pub fn try_for_each<E>(&self, visit: impl FnMut(&T) -> Result<(), E>) -> Result<(), E> {
        self.entries().all.iter().flatten().map(|(_, value)| value).try_for_each(visit)
    }

    /// Becomes a copy of another table, which the same keys open.
    pub fn copy_from(&self, other: &Self, copy: impl Fn(&T) -> T) {
        let other = other.entries();
        let all = other.all.iter().map(|entry| entry.as_ref().map(|(key, value)| (key.clone(), copy(value))));
        let entries = Entries { all: all.collect(), free: other.free.clone() };
        drop(other);
        self.replace(entries);
    }

    /// Lets go of every value.
    pub fn clear(&self) {
        self.replace(Entries::default());
    }

    fn replace(&self, entries: Entries<T>) {
        let earlier = std::mem::replace(&mut *self.entries(), entries);
        drop(earlier);
    }
}

impl<T: Clone> Clone for Slots<T> {
    fn clone(&self) -> Self {
        let copy = Self::default();
        copy.copy_from(self, T::clone);
        copy
    }
}
