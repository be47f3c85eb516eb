//! Slots of one kind, which the collector frees.
//!
//! The marks of the last collection double as the free list: allocation walks on through the unmarked slots, so dead
//! cells are never visited and shared pages are never swept.

use super::pages::Pages;
use crate::lisp::{Handle, Value};
use crate::support::Shared;

/// How many slots one word of marks covers.
const WORD: usize = 64;

/// One bit for each slot of an arena.
#[derive(Clone, Default)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    #[inline]
    pub fn get(&self, slot: usize) -> bool {
        self.word(slot / WORD) >> (slot % WORD) & 1 == 1
    }

    /// Sets a bit, and says whether it was clear.
    #[inline]
    pub fn set(&mut self, handle: Handle) -> bool {
        let (word, bit) = (handle.0 as usize / WORD, 1 << (handle.0 as usize % WORD));
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        let was_clear = self.0[word] & bit == 0;
        self.0[word] |= bit;
        was_clear
    }

    fn word(&self, word: usize) -> u64 {
        self.0.get(word).copied().unwrap_or(0)
    }
}

/// What the last collection found.
#[derive(Clone, Default)]
struct Survey {
    alive: Bits,
    /// The words of `alive` that have a free slot. All that come after its end are free too.
    open: Vec<u32>,
}

/// `PAGE` is a multiple of [`WORD`].
#[derive(Clone, Default)]
pub(super) struct Arena<T, const PAGE: usize> {
    slots: Pages<T, PAGE>,
    survey: Shared<Survey>,
    /// How many words with free slots allocation has reached since the collection.
    reached: usize,
    /// The first slot of the last of them, and those that are still free there.
    first: usize,
    free: u64,
}

impl<T: Clone + Default, const PAGE: usize> Arena<T, PAGE> {
    #[inline(always)]
    pub fn add(&mut self, item: T) -> Handle {
        if self.free == 0 {
            self.reach_free_word();
        }
        let slot = self.first + self.free.trailing_zeros() as usize;
        self.free &= self.free - 1;
        self.slots[slot] = item;
        Handle(slot as u64)
    }

    #[cold]
    #[inline(never)]
    fn reach_free_word(&mut self) {
        let Survey { alive, open } = &*self.survey;
        let word = open.get(self.reached).map_or_else(|| alive.0.len() + self.reached - open.len(), |&it| it as usize);
        (self.first, self.free, self.reached) = (word * WORD, !alive.word(word), self.reached + 1);
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle) -> &T {
        &self.slots[handle.0 as usize]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.slots[handle.0 as usize]
    }

    /// For each word of slots, those that have been handed out and not freed.
    fn used(&self) -> impl Iterator<Item = (usize, u64)> {
        let used = |word: usize| match (word * WORD).cmp(&self.first) {
            std::cmp::Ordering::Less => u64::MAX,
            std::cmp::Ordering::Equal if self.reached > 0 => !self.free,
            _ => self.survey.alive.word(word),
        };
        (0..self.survey.alive.0.len().max(self.first / WORD + 1)).map(move |word| (word, used(word)))
    }

    /// Everything that has not been freed.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let slots = |(word, used): (usize, u64)| {
            (0..WORD).filter(move |bit| used >> bit & 1 == 1).map(move |bit| word * WORD + bit)
        };
        self.used().flat_map(slots).map(|slot| &self.slots[slot])
    }

    /// Frees every slot but these. With `erase`, what the dead ones hold is dropped at once.
    pub fn keep(&mut self, alive: Bits, erase: bool) {
        for (word, used) in if erase { self.used().collect() } else { Vec::new() } {
            let mut dead = used & !alive.word(word);
            while dead != 0 {
                self.slots[word * WORD + dead.trailing_zeros() as usize] = T::default();
                dead &= dead - 1;
            }
        }
        let open = (0..alive.0.len() as u32).filter(|&word| alive.0[word as usize] != u64::MAX).collect();
        (self.survey, self.reached, self.first, self.free) = (Shared::new(Survey { alive, open }), 0, 0, 0);
    }
}

impl<const PAGE: usize> Arena<(Value, Value), PAGE> {
    /// Adds the cells of a list, finding each page only once.
    #[inline(always)]
    pub fn add_list(&mut self, mut items: &[Value], mut list: Value) -> Value {
        while !items.is_empty() {
            if self.free == 0 {
                self.reach_free_word();
            }
            let (page, mut free) = (self.slots.page_mut(self.first), self.free);
            while let ([earlier @ .., item], 1..) = (items, free) {
                let slot = self.first + free.trailing_zeros() as usize;
                page[slot % PAGE] = (item.copied(), list);
                (items, list) = (earlier, Value::Cons(Handle(slot as u64)));
                free &= free - 1;
            }
            self.free = free;
        }
        list
    }
}
