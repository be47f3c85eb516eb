//! The four tests of equality, and hashes that agree with them.
//!
//! Invariant: comparison ends, and uses no machine stack, however deep or circular the data.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};
use smallvec::{SmallVec, smallvec};

use super::builtin::upcase;
use super::object::Object;
use super::table::Table;
use crate::lisp::{Session, Value};

/// After this many pairs of parts, those already seen are remembered, in case the data is circular.
const PATIENCE: usize = 100_000;
/// How many parts of a key go into its hash.
const HASHED_PARTS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Eql,
    Equal,
    Equalp,
}

impl Test {
    pub fn name(self) -> &'static str {
        ["EQL", "EQUAL", "EQUALP"][self as usize]
    }
}

/// The hash of a key that passes the test with no value but itself, if this is such a key.
#[inline(always)]
pub(super) fn plain_hash(test: Test, key: &Value) -> Option<u64> {
    match *key {
        Value::Symbol(symbol) => Some(FxBuildHasher.hash_one(symbol)),
        Value::Int(number) if test != Test::Equalp => Some(FxBuildHasher.hash_one(number)),
        _ => None,
    }
}

type Pending = SmallVec<[(Value, Value); 8]>;

impl Session {
    /// Lisp's `eql`.
    #[inline]
    pub(super) fn eql(&self, a: Value, b: Value) -> bool {
        match (a, b) {
            (Value::Object(_), Value::Object(_)) if a != b => match (self.lisp.object(a), self.lisp.object(b)) {
                (Object::Rational(a), Object::Rational(b)) => (a.numer(), a.denom()) == (b.numer(), b.denom()),
                (Object::Complex(a), Object::Complex(b)) => a == b,
                _ => false,
            },
            _ => a == b,
        }
    }

    /// Lisp's `equal`.
    pub fn equal(&self, a: Value, b: Value) -> bool {
        self.passes_test(Test::Equal, a, b)
    }

    /// Lisp's `equalp`.
    pub fn equalp(&self, a: Value, b: Value) -> bool {
        self.passes_test(Test::Equalp, a, b)
    }

    #[inline]
    pub(super) fn passes_test(&self, test: Test, a: Value, b: Value) -> bool {
        self.eql(a, b)
            || test != Test::Eql
                && !matches!(a, Value::Symbol(_) | Value::Nil)
                && self.alike_at_a_glance(test, a, b).unwrap_or_else(|| self.alike_throughout(test, a, b, false))
    }

    /// The answer for short, flat lists of symbols and integers, which most keys are.
    fn alike_at_a_glance(&self, test: Test, mut a: Value, mut b: Value) -> Option<bool> {
        let settle = |a: Value, b: Value| match a {
            Value::Symbol(_) | Value::Nil => Some(a == b),
            Value::Int(_) if test == Test::Equal || b.int().is_some() => Some(a == b),
            _ => self
                .ascii(a)
                .zip(self.ascii(b))
                .map(|(a, b)| a == b || test == Test::Equalp && a.eq_ignore_ascii_case(b)),
        };
        for _ in 0..16 {
            let Some((x, y)) = self.lisp.uncons(a).zip(self.lisp.uncons(b)) else { return settle(a, b) };
            if !settle(x.0, y.0)? {
                return Some(false);
            }
            (a, b) = (x.1, y.1);
        }
        None
    }

    /// A table within a key could lead back to the tables being compared, so `in_key` it is like itself alone.
    fn alike_throughout(&self, test: Test, a: Value, b: Value, in_key: bool) -> bool {
        let (mut pending, mut seen, mut count): (Pending, _, _) = (smallvec![(a, b)], FxHashSet::default(), 0);
        while let Some((a, b)) = pending.pop() {
            if let (Value::Cons(x), Value::Cons(y)) | (Value::Object(x), Value::Object(y)) = (a, b)
                && count > PATIENCE
                && !seen.insert((matches!(a, Value::Cons(_)), x, y))
            {
                continue;
            }
            let (before, is_opaque) = (pending.len(), in_key && matches!(self.lisp.object(a), Object::Table(_)));
            if !self.eql(a, b) && (is_opaque || !self.outwardly_alike(test, a, b, &mut pending)) {
                return false;
            }
            count += pending.len() - before;
        }
        true
    }

    /// Whether two values that are not `eql` are alike if the parts that it adds to `pending` are.
    fn outwardly_alike(&self, test: Test, a: Value, b: Value, pending: &mut Pending) -> bool {
        if let Some((x, y)) = self.lisp.uncons(a).zip(self.lisp.uncons(b)) {
            pending.extend([(x.1, y.1), (x.0, y.0)]);
            return true;
        }
        if let Some((x, y)) = self.str(a).zip(self.str(b)) {
            return x == y || test == Test::Equalp && x.chars().map(upcase).eq(y.chars().map(upcase));
        }
        let mut pair_up = |x: &[Value], y: &[Value]| {
            pending.extend(x.iter().copied().zip(y.iter().copied()));
            x.len() == y.len()
        };
        match (self.lisp.object(a), self.lisp.object(b)) {
            (Object::Pathname(x), Object::Pathname(y)) => x == y,
            _ if test != Test::Equalp => false,
            (Object::Array(x), Object::Array(y)) => x.shape == y.shape && pair_up(x.active(), y.active()),
            (Object::Instance(x), Object::Instance(y)) => {
                x.class == y.class
                    && matches!(self.lisp.object(x.class), Object::Class(class) if class.is_structure)
                    && pair_up(&x.slots, &y.slots)
            }
            (Object::Table(x), Object::Table(y)) => {
                let counterpart = |key| {
                    let is_same = |known| {
                        self.eql(known, key) || y.test != Test::Eql && self.alike_throughout(y.test, known, key, true)
                    };
                    y.pair(y.find(self.hash_of(y.test, key), is_same)?)
                };
                (x.test, x.count()) == (y.test, y.count())
                    && x.pairs()
                        .all(|(key, value)| counterpart(key).is_some_and(|(_, other)| pair_up(&[value], &[other])))
            }
            _ => match (a, b) {
                (Value::Char(x), Value::Char(y)) => upcase(x.get()) == upcase(y.get()),
                _ => self.is_number(a) && self.is_number(b) && self.numbers_equal(a, b).is_ok_and(|same| same),
            },
        }
    }

    /// Where a key is among a table's entries, and its hash.
    #[inline]
    pub(super) fn find_entry(&self, table: &Table, key: Value) -> (Option<usize>, u64) {
        let hash = self.hash_of(table.test, key);
        (table.find(hash, |known| self.passes_test(table.test, known, key)), hash)
    }

    /// A number that is the same for values that pass a test.
    #[inline]
    pub(super) fn hash_of(&self, test: Test, key: Value) -> u64 {
        plain_hash(test, &key).unwrap_or_else(|| self.hash_of_parts(test, key))
    }

    fn hash_of_parts(&self, test: Test, key: Value) -> u64 {
        let (mut state, mut pending): (_, SmallVec<[Value; 8]>) = (FxHasher::default(), smallvec![key]);
        for _ in 0..HASHED_PARTS {
            let Some(value) = pending.pop() else { break };
            match (value, self.lisp.object(value), test) {
                (Value::Int(number), _, Test::Eql | Test::Equal) => number.hash(&mut state),
                (Value::Symbol(symbol), ..) => symbol.hash(&mut state),
                (Value::Char(character), ..) => upcase(character.get()).hash(&mut state),
                (_, Object::Rational(number), Test::Eql | Test::Equal) => {
                    (number.numer(), number.denom()).hash(&mut state)
                }
                (_, Object::Rational(_), _) => {
                    self.to_double(value).map_or(0, |number| Value::double(number).key()).hash(&mut state)
                }
                (_, Object::Complex(parts), Test::Eql | Test::Equal) => pending.extend(**parts),
                // Under `equalp` it may be the same as its real part.
                (_, Object::Complex(parts), _) => pending.push(parts[0]),
                (Value::Cons(handle) | Value::Object(handle), _, Test::Eql) => handle.hash(&mut state),
                (Value::Cons(_), ..) => pending.extend([self.lisp.rest(value), self.lisp.first(value)]),
                (Value::Text(_), ..) | (_, Object::String(_), _) => {
                    self.str(value)
                        .unwrap_or_default()
                        .chars()
                        .for_each(|character| upcase(character).hash(&mut state));
                }
                (_, Object::Pathname(pathname), _) => pathname.hash(&mut state),
                (_, Object::Array(array), Test::Equalp) => pending.extend(array.elements().take(HASHED_PARTS)),
                (_, Object::Instance(instance), Test::Equalp) if matches!(self.lisp.object(instance.class), Object::Class(class) if class.is_structure) =>
                {
                    pending.extend(instance.slots.iter().copied().take(HASHED_PARTS));
                }
                (Value::Object(handle), ..) => handle.hash(&mut state),
                _ => value.key().hash(&mut state),
            }
        }
        state.finish()
    }
}
