//! Sorting. Lists are merged and vectors heap-sorted, comparing in the order that SBCL does, so that ties and
//! shuffles by a random predicate come out the same.

use super::super::operator::{Keys, Operator, function};
use super::keys::KEY;
use super::sequences::{Combiner, Shape};
use crate::lisp::{Result, Session, Value};

pub(super) const TABLE: &[Operator] = &[
    function("sort", "sequence predicate &key key", |s, a| sort(s, a, false)),
    function("stable-sort", "sequence predicate &key key", |s, a| sort(s, a, true)),
    function("merge", "type a b predicate &key key", |s, a| {
        let ((_, left), (_, right)) = (s.sequence(a[1])?, s.sequence(a[2])?);
        let (left, right): (Vec<_>, Vec<_>) =
            (left.into_iter().enumerate().collect(), right.into_iter().enumerate().collect());
        let merged =
            Order { predicate: Combiner::new(s, a[3])?, key: Keys::after(4, a).get(KEY), s }.merge(&left, &right)?;
        s.new_sequence(s.shape_named(a[0])?, &merged.iter().map(|&(_, item)| item).collect::<Vec<_>>())
    }),
];

/// From this length, two halves are first checked for being in order already.
const CHECKED_LENGTH: usize = 8;

/// An item, and where it began.
type Item = (usize, Value);

struct Order<'s> {
    predicate: Combiner,
    key: Option<Value>,
    s: &'s mut Session,
}

fn sort(s: &mut Session, a: &[Value], stable: bool) -> Result<Value> {
    let (shape, items) = s.sequence(a[0])?;
    let cells: Vec<_> = s.lisp.cells(a[0]).map(|(cell, _)| Value::Cons(cell)).collect();
    s.lisp.stack.extend(&cells);
    let mut items: Vec<_> = items.into_iter().enumerate().collect();
    let mut order = Order { predicate: Combiner::new(s, a[1])?, key: Keys::after(2, a).get(KEY), s };
    if stable || shape == Shape::List { order.merge_sort(&mut items) } else { order.heap_sort(&mut items) }?;
    if shape == Shape::List {
        return s.relink(items.iter().rev().map(|&(at, _)| cells[at]));
    }
    s.overwrite(a[0], 0, &items.iter().map(|&(_, item)| item).collect::<Vec<_>>())
}

impl Order<'_> {
    fn before(&mut self, a: Item, b: Item) -> Result<bool> {
        let a = self.s.keyed(self.key, a.1)?;
        self.s.lisp.stack.push(a);
        let b = self.s.keyed(self.key, b.1)?;
        self.s.lisp.stack.pop();
        Ok(self.predicate.call(self.s, a, b)?.is_true())
    }

    fn merge_sort(&mut self, items: &mut [Item]) -> Result {
        let (length, half) = (items.len(), items.len() / 2);
        if length <= 3 {
            return self.insertion_sort(items);
        }
        self.merge_sort(&mut items[..half])?;
        self.merge_sort(&mut items[half..])?;
        if length >= CHECKED_LENGTH && !self.before(items[half], items[half - 1])? {
            return Ok(());
        }
        if length >= CHECKED_LENGTH && self.before(items[length - 1], items[0])? {
            items.rotate_left(half);
            return Ok(());
        }
        let merged = self.merge(&items[..half], &items[half..])?;
        items.copy_from_slice(&merged);
        Ok(())
    }

    fn insertion_sort(&mut self, items: &mut [Item]) -> Result {
        for mut at in 1..items.len() {
            let key = self.s.keyed(self.key, items[at].1)?;
            self.s.lisp.stack.push(key);
            while at > 0 {
                let earlier = self.s.keyed(self.key, items[at - 1].1)?;
                if self.predicate.call(self.s, key, earlier)?.is_nil() {
                    break;
                }
                items.swap(at, at - 1);
                at -= 1;
            }
            self.s.lisp.stack.pop();
        }
        Ok(())
    }

    /// Each item's key is asked for once, as the item comes to the front.
    fn merge(&mut self, left: &[Item], right: &[Item]) -> Result<Vec<Item>> {
        let (mut merged, mut sides) = (Vec::with_capacity(left.len() + right.len()), [left, right]);
        let (keys, mut stale) = (self.s.lisp.stack.len(), 0..2);
        self.s.lisp.stack.extend([Value::Nil; 2]);
        while sides.iter().all(|side| !side.is_empty()) {
            for side in stale {
                self.s.lisp.stack[keys + side] = self.s.keyed(self.key, sides[side][0].1)?;
            }
            let (left, right) = (self.s.lisp.stack[keys], self.s.lisp.stack[keys + 1]);
            let side = usize::from(self.predicate.call(self.s, right, left)?.is_true());
            merged.extend(sides[side].split_off_first());
            stale = side..side + 1;
        }
        self.s.lisp.stack.truncate(keys);
        sides.iter().for_each(|side| merged.extend_from_slice(side));
        Ok(merged)
    }

    fn heap_sort(&mut self, items: &mut [Item]) -> Result {
        for root in (0..items.len() / 2).rev() {
            self.sift(items, root)?;
        }
        for last in (1..items.len()).rev() {
            items.swap(0, last);
            self.sift(&mut items[..last], 0)?;
        }
        Ok(())
    }

    fn sift(&mut self, heap: &mut [Item], mut parent: usize) -> Result {
        while let left = 2 * parent + 1
            && left < heap.len()
        {
            let child = left + usize::from(left + 1 < heap.len() && self.before(heap[left], heap[left + 1])?);
            if !self.before(heap[parent], heap[child])? {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
        Ok(())
    }
}
