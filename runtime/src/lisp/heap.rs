//! Where list cells and objects live, and how they are made and read.

use super::arena::Arena;
use super::object::{Array, Function, Object, Text};
use super::pages::Pages;
use super::{Lisp, Place};
use crate::lisp::{Handle, Value};
use crate::support::Shared;

/// The size of a list cell.
pub(super) const CELL_BYTES: usize = size_of::<(Value, Value)>();
/// The end of a list of this many cells is not worth remembering.
const SHORT_LIST: usize = 16;
/// What a clone may allocate beyond its original's allowance. Without it, each of the clones of a session that is about
/// to collect would do so for itself.
const GRACE_BYTES: usize = 128 << 10;

/// How large [`Heap::fresh`] may grow before the next collection.
#[derive(Default)]
pub(super) struct Allowance {
    pub bytes: usize,
    for_clones: usize,
}

impl Allowance {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, for_clones: bytes + GRACE_BYTES.min(bytes) }
    }
}

impl Clone for Allowance {
    fn clone(&self) -> Self {
        Self { bytes: self.for_clones, ..*self }
    }
}

#[derive(Clone, Default)]
pub(super) struct Heap {
    pub cells: Arena<(Value, Value), 128>,
    pub objects: Arena<Object, 64>,
    /// Where each cell's first item was read from.
    pub places: Pages<Option<Place>, 128>,
    /// Some long lists, each with a cell near its end, so that adding to the end of one need not walk all of it.
    /// They are forgotten whenever any list is cut.
    pub ends: [Option<(Handle, Handle)>; 8],
    /// Bytes alive at the last collection.
    pub live: usize,
    /// Bytes allocated since.
    pub fresh: usize,
    pub allowance: Allowance,
    /// Whether to collect at every chance, which finds values that were left unprotected.
    pub stressed: bool,
}

impl Heap {
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.fresh > self.allowance.bytes
    }

    #[inline(always)]
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.fresh += CELL_BYTES;
        Value::Cons(self.cells.add((first, rest)))
    }

    /// A new list that ends in `tail`.
    pub fn list(&mut self, items: &[Value], tail: Value) -> Value {
        self.fresh += items.len() * CELL_BYTES;
        self.cells.add_list(items, tail)
    }

    /// Changes the second half of a cell.
    #[inline(always)]
    pub fn set_rest(&mut self, cell: Handle, rest: Value) {
        if let Value::Cons(_) = std::mem::replace(&mut self.cells.get_mut(cell).1, rest) {
            self.ends = Default::default();
        }
    }

    /// The last cell of a list, unless that is circular.
    pub fn last_cell(&mut self, list: Handle) -> Option<Handle> {
        let known = self.ends.iter().position(|end| end.is_some_and(|(own, _)| own == list));
        let mut cells = self.walk(Value::Cons(known.and_then(|at| self.ends[at]).map_or(list, |(_, near)| near)));
        let (last, _) = cells.by_ref().last().filter(|_| !matches!(cells.rest, Value::Cons(_)))?;
        if known.is_some() || cells.visited > SHORT_LIST {
            let at = known.unwrap_or(self.ends.len() - 1);
            self.ends[at] = Some((list, last));
            self.ends[..=at].rotate_right(1);
        }
        Some(last)
    }

    pub fn add(&mut self, object: Object) -> Value {
        self.fresh += object.bytes();
        Value::Object(self.objects.add(object))
    }

    /// The object that a value stands for; [`Object::Free`] if it is not one.
    #[inline(always)]
    pub fn object(&self, value: &Value) -> &Object {
        if let Value::Object(handle) = *value { self.objects.get(handle) } else { &Object::Free }
    }

    #[inline(always)]
    pub fn object_mut(&mut self, value: &Value) -> Option<&mut Object> {
        if let Value::Object(handle) = *value { Some(self.objects.get_mut(handle)) } else { None }
    }

    #[inline]
    pub fn walk(&self, list: Value) -> Cells<'_> {
        Cells { heap: self, rest: list, landmark: None, visited: 0 }
    }
}

/// The cells of a list. It stops on coming round a circle, by Brent's method.
#[derive(Clone)]
pub(super) struct Cells<'a> {
    heap: &'a Heap,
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
        (first, self.rest) = *self.heap.cells.get(cell);
        Some((cell, first))
    }
}

impl Lisp {
    /// A new list cell. Allocation never collects.
    #[inline]
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.heap.cons(first, rest)
    }

    /// A new list.
    pub fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        let mut gathered = smallvec::SmallVec::<[Value; 16]>::new();
        items.into_iter().for_each(|item| gathered.push(item));
        self.list_onto(&gathered, Value::Nil)
    }

    /// A new list that ends in `tail`.
    pub(super) fn list_onto(&mut self, items: &[Value], tail: Value) -> Value {
        self.heap.list(items, tail)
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
        self.heap.walk(list)
    }

    /// The items of a list; none for anything else. Ends even if the list is circular.
    #[inline]
    pub fn items(&self, list: Value) -> impl Iterator<Item = Value> + '_ {
        self.cells(list).map(|(_, item)| item)
    }

    /// The items of a vector, if this is one other than a string.
    pub fn vector_items(&self, value: Value) -> Option<&[Value]> {
        self.vector(value).map(Array::active)
    }

    #[inline]
    pub(super) fn vector(&self, value: Value) -> Option<&Array> {
        match self.object(value) {
            Object::Array(array) if array.shape.is_none() => Some(array),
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
        *self.heap.places.find(cell.0 as usize)?
    }

    /// A new list cell that remembers where its item came from.
    pub fn placed_cons(&mut self, first: Value, place: Option<Place>, rest: Value) -> Value {
        let list = self.cons(first, rest);
        if let (Value::Cons(cell), Some(place)) = (list, place) {
            self.heap.places[cell.0 as usize] = Some(place);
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
        self.heap.add(object)
    }

    /// The object that a value stands for; [`Object::Free`] if it is not one.
    #[inline]
    pub(super) fn object(&self, value: Value) -> &Object {
        self.heap.object(&value)
    }

    #[inline]
    pub(super) fn object_mut(&mut self, value: Value) -> Option<&mut Object> {
        self.heap.object_mut(&value)
    }

    #[inline]
    pub(super) fn function(&self, value: Value) -> Option<&Function> {
        if let Object::Function(function) = self.object(value) { Some(function) } else { None }
    }
}
