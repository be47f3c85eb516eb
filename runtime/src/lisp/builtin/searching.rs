//! Finding, counting, removing and replacing the items of sequences and association lists.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::super::equality::Test;
use super::super::object::Function;
use super::super::operator::{Keys, Operator, function};
use super::keys::{COUNT, END, END1, END2, FROM_END, KEY, START, START1, START2, TEST, TEST_NOT};
use super::sequences::Shape;
use crate::lisp::{Result, Session, Value};

/// The table, with `NAME`, `NAME-IF` and `NAME-IF-NOT` for each family.
macro_rules! table {
    ([$($name:literal, $before:literal, $after:literal => $handler:expr;)*] $($others:expr,)*) => {
        &[
            $(function($name, concat!($before, "item ", $after, " test test-not"), |s, a| $handler(s, a, By::Item)),
            function(concat!($name, "-if"), concat!($before, "predicate ", $after), |s, a| $handler(s, a, By::Predicate(true))),
            function(concat!($name, "-if-not"), concat!($before, "predicate ", $after), |s, a| $handler(s, a, By::Predicate(false))),)*
            $($others,)*
        ]
    };
}

pub(super) const TABLE: &[Operator] = table! {
    [
        "find", "", "sequence &key key from-end start end" => |s, a, by| Ok(first(s, a, by)?.map(|(_, item)| item).into());
        "position", "", "sequence &key key from-end start end" => |s, a, by| Ok(first(s, a, by)?.map(|(at, _)| at).into());
        "count", "", "sequence &key key from-end start end" => |s, a, by| Ok(matching(s, a, by, usize::MAX)?.positions.len().into());
        "remove", "", "sequence &key key from-end start end count" => |s, a, by| remove(s, a, by, false);
        "delete", "", "sequence &key key from-end start end count" => |s, a, by| remove(s, a, by, true);
        "substitute", "new ", "sequence &key key from-end start end count" => |s, a, by| substitute(s, a, by, false);
        "nsubstitute", "new ", "sequence &key key from-end start end count" => |s, a, by| substitute(s, a, by, true);
        "member", "", "list &key key" => |s, a, by| walk(s, a, by, |_, item| Ok(Some(item)));
        "assoc", "", "alist &key key" => |s, a, by| association(s, a, by, |pair| pair.0);
        "rassoc", "", "alist &key key" => |s, a, by| association(s, a, by, |pair| pair.1);
    ]
    function("adjoin", "item list &key key test test-not", |s, a| {
        let item = s.keyed(Keys::after(2, a).get(KEY), a[0])?;
        s.lisp.protect(item);
        let found = walk(s, &[&[item], &a[1..]].concat(), By::Item, |_, item| Ok(Some(item)))?;
        Ok(if found.is_true() { a[1] } else { s.lisp.cons(a[0], a[1]) })
    }),
    function("remove-duplicates", "sequence &key key from-end start end test test-not", remove_duplicates),
    function("delete-duplicates", "sequence &key key from-end start end test test-not", remove_duplicates),
    function("search", "part sequence &key key from-end start1 end1 start2 end2 test test-not", search),
    function("mismatch", "a b &key key from-end start1 end1 start2 end2 test test-not", mismatch),
};

/// How many items are compared before the host is heard.
const SHORT_WALK: usize = 1024;

#[derive(Clone, Copy)]
enum By {
    Item,
    /// A predicate, and the truth that counts as a match.
    Predicate(bool),
}

/// How two values are compared.
#[derive(Clone, Copy)]
enum Sameness {
    Standard(Test),
    /// A function, and the truth that counts as the same.
    Function(Value, bool),
}

impl Session {
    /// The standard test that a function or its name stands for.
    pub(super) fn standard_test(&self, test: Value) -> Option<Test> {
        match self.lisp.function(test.symbol().map_or(test, |name| self.lisp.globals.function_of(name)))? {
            Function::Operator(operator) => match operator.name {
                "eq" | "eql" => Some(Test::Eql),
                "equal" => Some(Test::Equal),
                "equalp" => Some(Test::Equalp),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Sameness {
    fn new(s: &Session, keys: Keys) -> Self {
        match (keys.get(TEST), keys.get(TEST_NOT)) {
            (Some(test), _) => s.standard_test(test).map_or(Self::Function(test, true), Self::Standard),
            (_, Some(test)) => Self::Function(test, false),
            _ => Self::Standard(Test::Eql),
        }
    }

    #[inline]
    fn holds(self, s: &mut Session, a: Value, b: Value) -> Result<bool> {
        match self {
            Self::Standard(test) => s.count_step().map(|()| s.passes_test(test, a, b)),
            Self::Function(test, wanted) => Ok(s.call_back(test, &[a, b])?.is_true() == wanted),
        }
    }
}

/// The test of a call whose arguments are an item or a predicate, a sequence, and keywords.
fn matcher(s: &Session, a: &[Value], by: By) -> impl Fn(&mut Session, Value) -> Result<bool> + use<> {
    let (subject, key, sameness) = (a[0], Keys::after(2, a).get(KEY), Sameness::new(s, Keys::after(2, a)));
    move |s, item| {
        let item = s.keyed(key, item)?;
        match by {
            By::Item => sameness.holds(s, subject, item),
            By::Predicate(wanted) => Ok(s.call_back(subject, &[item])?.is_true() == wanted),
        }
    }
}

struct Matches {
    shape: Shape,
    items: Vec<Value>,
    positions: Vec<usize>,
}

/// The items that match, up to `most` or the `:count`.
fn matching(s: &mut Session, a: &[Value], by: By, most: usize) -> Result<Matches> {
    let (keys, matches, (shape, items)) = (Keys::after(2, a), matcher(s, a, by), s.sequence(a[1])?);
    let most = keys.get(COUNT).map_or(Ok(most), |count| s.need_integer(count).map(|count| count.max(0) as usize))?;
    let (mut range, from_end, mut positions) =
        (s.keyed_bounds(items.len(), keys, START, END)?, keys.get(FROM_END).is_some(), vec![]);
    while positions.len() < most
        && let Some(at) = if from_end { range.next_back() } else { range.next() }
    {
        positions.extend(matches(s, items[at])?.then_some(at));
    }
    positions.sort_unstable();
    Ok(Matches { shape, items, positions })
}

fn first(s: &mut Session, a: &[Value], by: By) -> Result<Option<(usize, Value)>> {
    // A list is searched where it lies, so that an early match costs little.
    if matches!(a[1], Value::Cons(_)) && [START, END, FROM_END].iter().all(|&key| Keys::after(2, a).get(key).is_none())
    {
        let mut visited = 0;
        let tail = walk(s, a, by, |_, item| {
            visited += 1;
            Ok(Some(item))
        })?;
        return Ok(s.lisp.uncons(tail).map(|(item, _)| (visited - 1, item)));
    }
    matching(s, a, by, 1).map(|found| found.positions.first().map(|&at| (at, found.items[at])))
}

/// The first tail of a list whose item has a part that matches.
fn walk(
    s: &mut Session,
    a: &[Value],
    by: By,
    mut part: impl FnMut(&Session, Value) -> Result<Option<Value>>,
) -> Result<Value> {
    let (keys, mut rest) = (Keys::after(2, a), a[1]);
    // A standard test calls nothing, so nothing needs protecting. What lies far along is left to the loop below.
    if let (By::Item, Sameness::Standard(test), None) = (by, Sameness::new(s, keys), keys.get(KEY)) {
        for _ in 0..SHORT_WALK {
            let Some((item, next)) = s.lisp.uncons(rest) else { break };
            if part(s, item)?.is_some_and(|part| s.passes_test(test, a[0], part)) {
                return Ok(rest);
            }
            rest = next;
        }
    }
    let (matches, slot) = (matcher(s, a, by), s.lisp.stack.len());
    s.lisp.stack.push(rest);
    for steps in 0.. {
        let Some(tail) = s.lisp.stack[slot].filled() else { break };
        s.count_step()?;
        s.refuse_endless(steps, &[tail])?;
        if part(s, s.halves(tail)?.0)?.map_or(Ok(false), |part| matches(s, part))? {
            return Ok(tail);
        }
        s.lisp.stack[slot] = s.lisp.rest(tail);
    }
    Ok(Value::Nil)
}

fn association(s: &mut Session, a: &[Value], by: By, half: fn((Value, Value)) -> Value) -> Result<Value> {
    let tail = walk(s, a, by, |s, pair| pair.filled().map(|pair| s.halves(pair).map(half)).transpose())?;
    Ok(s.lisp.first(tail))
}

fn without(items: &[Value], positions: &[usize]) -> Vec<Value> {
    let mut dropped = positions.iter().copied().peekable();
    items.iter().enumerate().filter(|(at, _)| dropped.next_if_eq(at).is_none()).map(|(_, &item)| item).collect()
}

fn remove(s: &mut Session, a: &[Value], by: By, in_place: bool) -> Result<Value> {
    let Matches { shape, items, positions } = matching(s, a, by, usize::MAX)?;
    if in_place && shape == Shape::List {
        let cells: Vec<_> = s.lisp.cells(a[1]).map(|(cell, _)| Value::Cons(cell)).collect();
        return s.relink(without(&cells, &positions).into_iter().rev());
    }
    s.new_sequence(shape, &without(&items, &positions))
}

fn substitute(s: &mut Session, a: &[Value], by: By, in_place: bool) -> Result<Value> {
    let Matches { shape, mut items, positions } = matching(s, &a[1..], by, usize::MAX)?;
    positions.into_iter().for_each(|at| items[at] = a[0]);
    if in_place { s.overwrite(a[2], 0, &items) } else { s.new_sequence(shape, &items) }
}

/// The keys of some items, kept alive until the running operator returns.
fn keys_of(s: &mut Session, keys: Keys, items: &[Value]) -> Result<Vec<Value>> {
    items.iter().map(|&item| s.keyed(keys.get(KEY), item).inspect(|&key| s.lisp.protect(key))).collect()
}

fn remove_duplicates(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (keys, (shape, items)) = (Keys::after(1, a), s.sequence(a[0])?);
    let (mut range, sameness, compared) =
        (s.keyed_bounds(items.len(), keys, START, END)?, Sameness::new(s, keys), keys_of(s, keys, &items)?);
    let (mut seen, mut dropped, keep_first) =
        (FxHashMap::<u64, Vec<Value>>::default(), vec![], keys.get(FROM_END).is_some());
    'items: while let Some(at) = if keep_first { range.next() } else { range.next_back() } {
        let (own, hash) =
            (compared[at], if let Sameness::Standard(test) = sameness { s.hash_of(test, compared[at]) } else { 0 });
        let others = seen.entry(hash).or_default();
        for &other in &*others {
            if if keep_first { sameness.holds(s, other, own) } else { sameness.holds(s, own, other) }? {
                dropped.push(at);
                continue 'items;
            }
        }
        others.push(own);
    }
    dropped.sort_unstable();
    s.new_sequence(shape, &without(&items, &dropped))
}

/// The keys of the two sequences' chosen parts, and where each part lies.
fn two_parts(s: &mut Session, a: &[Value]) -> Result<[(Vec<Value>, Range<usize>); 2]> {
    let keys = Keys::after(2, a);
    let mut part = |sequence, start, end| {
        let (_, items) = s.sequence(sequence)?;
        let range = s.keyed_bounds(items.len(), keys, start, end)?;
        keys_of(s, keys, &items[range.clone()]).map(|keys| (keys, range))
    };
    Ok([part(a[0], START1, END1)?, part(a[1], START2, END2)?])
}

/// How many pairs are the same before the first that is not.
fn agreeing<'a>(
    s: &mut Session,
    sameness: Sameness,
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
) -> Result<usize> {
    let mut count = 0;
    for (&a, &b) in pairs {
        if !sameness.holds(s, a, b)? {
            break;
        }
        count += 1;
    }
    Ok(count)
}

fn search(s: &mut Session, a: &[Value]) -> Result<Value> {
    let ([(part, _), (whole, range)], keys) = (two_parts(s, a)?, Keys::after(2, a));
    let (mut starts, sameness) = (0..(whole.len() + 1).saturating_sub(part.len()), Sameness::new(s, keys));
    while let Some(start) = if keys.get(FROM_END).is_some() { starts.next_back() } else { starts.next() } {
        if agreeing(s, sameness, part.iter().zip(&whole[start..]))? == part.len() {
            return Ok((range.start + start).into());
        }
    }
    Ok(Value::Nil)
}

fn mismatch(s: &mut Session, a: &[Value]) -> Result<Value> {
    let ([(x, range), (y, _)], keys) = (two_parts(s, a)?, Keys::after(2, a));
    let (sameness, from_end) = (Sameness::new(s, keys), keys.get(FROM_END).is_some());
    let same = if from_end {
        agreeing(s, sameness, x.iter().rev().zip(y.iter().rev()))
    } else {
        agreeing(s, sameness, x.iter().zip(&y))
    }?;
    Ok((same < x.len().max(y.len())).then_some(if from_end { range.end - same } else { range.start + same }).into())
}
