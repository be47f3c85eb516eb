//! Where list cells and objects live.
//!
//! Both are slots in copy-on-write pages. The marks of the last collection double as the free list: allocation
//! walks on through the unmarked slots, so dead cells are never visited and shared pages are never swept.

use super::object::{Function, Object, Text};
use super::{Lisp, Place};
use crate::lisp::{Handle, Value};
use crate::support::{Paged, Shared};

const PAGE: usize = 64;
/// The size of a list cell.
pub(super) const CELL_BYTES: usize = size_of::<(Value, Value)>();

/// One bit for each slot of an arena, one word for each page.
#[derive(Clone, Default)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    #[inline]
    pub fn get(&self, handle: Handle) -> bool {
        self.word(handle.0 as usize / PAGE) >> (handle.0 as usize % PAGE) & 1 == 1
    }

    /// Sets a bit, and says whether it was clear.
    #[inline]
    pub fn set(&mut self, handle: Handle) -> bool {
        let (page, bit) = (handle.0 as usize / PAGE, 1 << (handle.0 as usize % PAGE));
        if page >= self.0.len() {
            self.0.resize(page + 1, 0);
        }
        let was_clear = self.0[page] & bit == 0;
        self.0[page] |= bit;
        was_clear
    }

    fn word(&self, page: usize) -> u64 {
        self.0.get(page).copied().unwrap_or(0)
    }
}

#[derive(Clone)]
pub(super) struct Arena<T> {
    pages: Shared<Vec<Shared<[T; PAGE]>>>,
    /// The slots that were alive at the last collection.
    alive: Shared<Bits>,
    /// How many pages allocation has reached since then.
    reached: usize,
    /// The free slots of the last page reached.
    free: u64,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { pages: Shared::default(), alive: Shared::default(), reached: 0, free: 0 }
    }
}

impl<T: Clone + Default> Arena<T> {
    #[inline]
    fn add(&mut self, item: T) -> Handle {
        if self.free == 0 {
            self.reach_free_page();
        }
        let handle = Handle(((self.reached - 1) * PAGE) as u32 + self.free.trailing_zeros());
        self.free &= self.free - 1;
        *self.get_mut(handle) = item;
        handle
    }

    #[cold]
    fn reach_free_page(&mut self) {
        while self.free == 0 {
            if self.reached == self.pages.len() {
                self.pages.push(Shared::new(std::array::from_fn(|_| T::default())));
            }
            self.free = !self.alive.word(self.reached);
            self.reached += 1;
        }
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> &T {
        &self.pages[handle.0 as usize / PAGE][handle.0 as usize % PAGE]
    }

    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.pages[handle.0 as usize / PAGE][handle.0 as usize % PAGE]
    }

    /// Frees every slot but these. With `erase`, what the dead ones hold is dropped at once.
    pub fn keep(&mut self, alive: Bits, erase: bool) {
        for page in (0..self.pages.len()).filter(|_| erase) {
            let used = match (page + 1).cmp(&self.reached) {
                std::cmp::Ordering::Less => u64::MAX,
                std::cmp::Ordering::Equal => !self.free,
                std::cmp::Ordering::Greater => self.alive.word(page),
            };
            let mut dead = used & !alive.word(page);
            while dead != 0 {
                self.pages[page][dead.trailing_zeros() as usize] = T::default();
                dead &= dead - 1;
            }
        }
        (self.alive, self.reached, self.free) = (Shared::new(alive), 0, 0);
    }
}

impl Arena<(Value, Value)> {
    /// Adds the cells of a list, finding each page only once.
    #[inline(always)]
    fn add_list(&mut self, mut items: &[Value], mut list: Value) -> Value {
        while !items.is_empty() {
            if self.free == 0 {
                self.reach_free_page();
            }
            let (page, first) = (&mut *self.pages[self.reached - 1], (self.reached - 1) * PAGE);
            let mut free = self.free;
            while let ([earlier @ .., item], 1..) = (items, free) {
                let slot = free.trailing_zeros() as usize;
                page[slot] = (*item, list);
                (items, list) = (earlier, Value::Cons(Handle((first + slot) as u32)));
                free &= free - 1;
            }
            self.free = free;
        }
        list
    }
}

#[derive(Clone, Default)]
pub(super) struct Heap {
    pub cells: Arena<(Value, Value)>,
    pub objects: Arena<Object>,
    /// Where each cell's first item was read from; an entry counts only while its bit in `placed` is set.
    places: Paged<Place>,
    placed: Shared<Bits>,
    /// Bytes alive at the last collection.
    pub live: usize,
    /// Bytes allocated since.
    pub fresh: usize,
    /// How large `fresh` may grow before the next collection.
    pub allowance: usize,
    /// Whether to collect at every chance, which finds values that were left unprotected.
    pub stressed: bool,
}

impl Heap {
    /// Forgets the places of dead cells, so that the cells that reuse their slots have none.
    pub fn keep_places(&mut self, alive: &Bits) {
        let kept = self.placed.0.iter().enumerate().map(|(page, word)| word & alive.word(page));
        self.placed = Shared::new(Bits(kept.collect()));
    }
}

/// The cells of a list. It stops on coming round a circle, by Brent's method.
#[derive(Clone)]
pub(super) struct Cells<'a> {
    lisp: &'a Lisp,
    /// What has not been visited: at the end, `nil` for a proper list and a cell for a circular one.
    pub rest: Value,
    landmark: Option<Handle>,
    visited: usize,
}

impl Iterator for Cells<'_> {
    type Item = (Handle, Value);

    #[inline]
    fn next(&mut self) -> Option<(Handle, Value)> {
        let Value::Cons(cell) = self.rest else { return None };
        if self.landmark == Some(cell) {
            return None;
        }
        self.visited += 1;
        if self.visited & (self.visited - 1) == 0 {
            self.landmark = Some(cell);
        }
        let first;
        (first, self.rest) = *self.lisp.heap.cells.get(cell);
        Some((cell, first))
    }
}

impl Lisp {
    /// A new list cell. Allocation never collects.
    #[inline]
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.heap.fresh += CELL_BYTES;
        Value::Cons(self.heap.cells.add((first, rest)))
    }

    /// A new list.
    pub fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        let mut gathered = smallvec::SmallVec::<[Value; 16]>::new();
        items.into_iter().for_each(|item| gathered.push(item));
        self.list_onto(&gathered, Value::Nil)
    }

    /// A new list that ends in `tail`.
    pub(super) fn list_onto(&mut self, items: &[Value], tail: Value) -> Value {
        self.heap.fresh += items.len() * CELL_BYTES;
        self.heap.cells.add_list(items, tail)
    }

    /// A new list of what is on the stack from `start` up, which it takes off.
    #[inline]
    pub(super) fn list_from_stack(&mut self, start: usize) -> Value {
        self.heap.fresh += (self.stack.len() - start) * CELL_BYTES;
        let list = self.heap.cells.add_list(&self.stack[start..], Value::Nil);
        self.stack.truncate(start);
        list
    }

    /// The two halves of a list cell.
    #[inline]
    pub fn uncons(&self, value: Value) -> Option<(Value, Value)> {
        if let Value::Cons(cell) = value { Some(*self.heap.cells.get(cell)) } else { None }
    }

    /// The first item of a list; `nil` for anything else.
    #[inline]
    pub fn first(&self, list: Value) -> Value {
        self.uncons(list).unwrap_or_default().0
    }

    /// A list without its first item; `nil` for anything else.
    #[inline]
    pub fn rest(&self, list: Value) -> Value {
        self.uncons(list).unwrap_or_default().1
    }

    #[inline]
    pub(super) fn cells(&self, list: Value) -> Cells<'_> {
        Cells { lisp: self, rest: list, landmark: None, visited: 0 }
    }

    /// The items of a list; none for anything else. Ends even if the list is circular.
    #[inline]
    pub fn items(&self, list: Value) -> impl Iterator<Item = Value> + '_ {
        self.cells(list).map(|(_, item)| item)
    }

    /// The items of a vector, if this is one other than a string.
    pub fn vector_items(&self, value: Value) -> Option<&[Value]> {
        match self.object(value) {
            Object::Array(array) if array.shape.is_none() => Some(array.active()),
            _ => None,
        }
    }

    /// The items of a list, each with the place that it was read from, if it was.
    #[inline]
    pub fn placed_items(&self, list: Value) -> impl Iterator<Item = (Value, Option<Place>)> + '_ {
        self.cells(list).map(|(cell, item)| (item, self.place_of_first(Value::Cons(cell))))
    }

    /// Where the first item of a list was read from, if it was.
    #[inline(always)]
    pub fn place_of_first(&self, list: Value) -> Option<Place> {
        let Value::Cons(cell) = list else { return None };
        self.heap.placed.get(cell).then(|| self.heap.places[cell.0 as usize])
    }

    /// A new list cell that remembers where its item came from.
    pub fn placed_cons(&mut self, first: Value, place: Option<Place>, rest: Value) -> Value {
        let list = self.cons(first, rest);
        if let (Value::Cons(cell), Some(place)) = (list, place) {
            while self.heap.places.len() <= cell.0 as usize {
                self.heap.places.push(Place::default());
            }
            self.heap.places[cell.0 as usize] = place;
            self.heap.placed.set(cell);
        }
        list
    }

    /// A new string on the heap.
    pub fn string(&mut self, text: &str) -> Value {
        self.owned_string(text.to_owned())
    }

    pub(super) fn owned_string(&mut self, text: String) -> Value {
        self.add(Object::String(Shared::new(Text::new(text))))
    }

    pub(super) fn add(&mut self, object: Object) -> Value {
        Value::Object(self.add_handle(object))
    }

    pub(super) fn add_handle(&mut self, object: Object) -> Handle {
        self.heap.fresh += object.bytes();
        self.heap.objects.add(object)
    }

    /// The object that a value stands for; [`Object::Free`] if it is not one.
    #[inline]
    pub(super) fn object(&self, value: Value) -> &Object {
        if let Value::Object(handle) = value { self.heap.objects.get(handle) } else { &Object::Free }
    }

    #[inline]
    pub(super) fn object_mut(&mut self, value: Value) -> Option<&mut Object> {
        if let Value::Object(handle) = value { Some(self.heap.objects.get_mut(handle)) } else { None }
    }

    #[inline]
    pub(super) fn function(&self, value: Value) -> Option<&Function> {
        if let Object::Function(function) = self.object(value) { Some(function) } else { None }
    }
}
