//! Storage in which a clone and its first change cost little, however much is held.
//!
//! Invariant: a change copies one page and one shelf of pages at the most, and never shows in another clone.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use crate::support::{Shared, Spare};

/// How many pages a shelf holds.
const SHELF: usize = 256;

type Shelf<T, const PAGE: usize> = [Option<Shared<[T; PAGE]>>; SHELF];

/// An endless array, of which only the pages that have been written exist.
#[derive(Clone)]
pub(super) struct Pages<T, const PAGE: usize> {
    /// It stands apart, so that the processor can fetch it before it knows the index.
    first: Option<Shared<Shelf<T, PAGE>>>,
    later: Vec<Shared<Shelf<T, PAGE>>>,
}

impl<T, const PAGE: usize> Default for Pages<T, PAGE> {
    fn default() -> Self {
        Self { first: None, later: Vec::new() }
    }
}

impl<T: Clone + Default, const PAGE: usize> Pages<T, PAGE> {
    /// The item at `index`, if its page exists.
    #[inline(always)]
    pub fn find(&self, index: usize) -> Option<&T> {
        let page = match (index / PAGE / SHELF).checked_sub(1) {
            None => &self.first.as_ref()?[index / PAGE],
            Some(shelf) => &self.later.get(shelf)?[index / PAGE % SHELF],
        };
        Some(&page.as_ref()?[index % PAGE])
    }

    /// The page that `index` falls on, made if need be.
    #[inline(always)]
    pub fn page_mut(&mut self, index: usize) -> &mut [T; PAGE] {
        let shelf = match (index / PAGE / SHELF).checked_sub(1) {
            None => self.first.get_or_insert_with(Self::blank_shelf),
            Some(shelf) => {
                if shelf >= self.later.len() {
                    self.add_shelves(shelf + 1);
                }
                &mut self.later[shelf]
            }
        };
        shelf[index / PAGE % SHELF].get_or_insert_with(Self::blank_page)
    }

    #[cold]
    #[inline(never)]
    fn add_shelves(&mut self, count: usize) {
        self.later.resize(count, Self::blank_shelf());
    }

    #[cold]
    #[inline(never)]
    fn blank_shelf() -> Shared<Shelf<T, PAGE>> {
        Shared::new([const { None }; SHELF])
    }

    #[cold]
    #[inline(never)]
    fn blank_page() -> Shared<[T; PAGE]> {
        Shared::new(std::array::from_fn(|_| T::default()))
    }
}

impl<T: Clone, const PAGE: usize> Pages<Option<T>, PAGE> {
    /// Empties the positions that `keep` refuses, and drops the pages that this leaves empty.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for (number, shelf) in (0..).zip(&mut self.first).chain((1..).zip(&mut self.later)) {
            for at in 0..SHELF {
                let (Some(page), first) = (&shelf[at], (number * SHELF + at) * PAGE) else { continue };
                let filled = || (0..PAGE).filter(|&slot| page[slot].is_some());
                if filled().any(|slot| !keep(first + slot)) {
                    let kept = || std::array::from_fn(|slot| page[slot].clone().filter(|_| keep(first + slot)));
                    shelf[at] = filled().any(|slot| keep(first + slot)).then(|| Shared::new(kept()));
                }
            }
        }
    }
}

impl<T: Clone + Default, const PAGE: usize> Index<usize> for Pages<T, PAGE> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.find(index).expect("an item is written before it is read")
    }
}

impl<T: Clone + Default, const PAGE: usize> IndexMut<usize> for Pages<T, PAGE> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.page_mut(index)[index % PAGE]
    }
}

/// How many of the first items of an [`Items`] are kept together.
const HEAD: usize = 512;

/// A growable array: a plain vector while it is short, and pages beyond that.
#[derive(Clone, Default)]
pub(super) struct Items<T> {
    head: Vec<T>,
    tail: Pages<T, 256>,
    len: usize,
    /// A long one's items in one piece, from when they were asked for until the next change.
    joined: Spare<OnceLock<Vec<T>>>,
}

impl<T: Copy + Default> Items<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        match self.head.get(index) {
            None if index < self.len => self.tail.find(index - HEAD),
            found => found,
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.len += 1;
        if self.len <= HEAD {
            self.head.push(item);
        } else {
            let last = self.len - 1;
            self[last] = item;
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + '_ {
        (0..self.len).map(|at| self[at])
    }

    /// Every item in one piece. A long array is copied for this.
    pub fn as_slice(&self) -> &[T] {
        if self.len <= HEAD { &self.head } else { self.joined.0.get_or_init(|| self.iter().collect()) }
    }
}

impl<T: Copy + Default> From<Vec<T>> for Items<T> {
    fn from(mut head: Vec<T>) -> Self {
        let (len, mut tail) = (head.len(), Pages::default());
        if len > HEAD {
            for (number, items) in head[HEAD..].chunks(256).enumerate() {
                tail.page_mut(number * 256)[..items.len()].copy_from_slice(items);
            }
            head = head[..HEAD].to_vec();
        }
        Self { head, tail, len, joined: Spare::default() }
    }
}

impl<T: Copy + Default> Index<usize> for Items<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("positions are checked before they are used")
    }
}

impl<T: Copy + Default> IndexMut<usize> for Items<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if self.len > HEAD && self.joined.0.get().is_some() {
            self.joined.0.take();
        }
        if index < HEAD { &mut self.head[index] } else { &mut self.tail[index - HEAD] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_array_and_its_clone_change_apart() {
        let mut original = Items::from((0..70_000).collect::<Vec<u32>>());
        assert_eq!(original.as_slice().len(), 70_000);
        let copy = original.clone();
        (original[3], original[69_000]) = (0, 0);
        original.push(7);
        assert!(copy.iter().eq(0..70_000));
        assert_eq!([3, 4, 69_000, 70_000].map(|at| original.as_slice()[at]), [0, 4, 0, 7]);
        assert_eq!(original.get(70_001), None);
    }
}
