//! Hash tables.

use super::super::equality::Test;
use super::super::object::{Object, Table};
use super::super::operator::{Keys, Operator, function};
use super::keys::TEST;
use crate::lisp::{Result, Session, Value, arg};
use crate::support::Shared;

/// Roughly what an entry takes.
const ENTRY_BYTES: usize = 96;

pub(super) const TABLE: &[Operator] = &[
    function("make-hash-table", "&key test size rehash-size rehash-threshold weakness synchronized", |s, a| {
        let standard =
            |test| s.standard_test(test).ok_or_else(|| s.wrong_type("one of `eq`, `eql`, `equal` and `equalp`", test));
        let test = Keys(a).get(TEST).map_or(Ok(Test::Eql), standard)?;
        Ok(s.lisp.add(Object::Table(Shared::new(empty(test)))))
    }),
    function("hash-table-p", "value", |s, a| Ok(table(s, a[0]).is_ok().into())),
    function("hash-table-count", "table", |s, a| table(s, a[0]).map(|table| table.count().into())),
    function("hash-table-test", "table", |s, a| Ok(s.symbol_named(table(s, a[0])?.test.name()))),
    function("sxhash", "value", |s, a| Ok(Value::Int((s.hash_of(Test::Equal, a[0]) >> 2) as i64))),
    function("gethash", "key table &optional default", |s, a| {
        let table = table(s, a[1])?;
        let entry = s.find_entry(table, a[0]).and_then(|at| table.entries[at]);
        Ok(s.lisp.values(&[entry.map_or(arg(a, 2), |(_, value)| value), entry.is_some().into()]))
    }),
    function("(setf gethash)", "value key table &optional default", |s, a| {
        let (found, hash) = look_up(s, a[2], a[1])?;
        s.lisp.heap.fresh += if found.is_none() { ENTRY_BYTES } else { 0 };
        change(s, a[2], |table| {
            let at = found.or_else(|| table.gaps.pop()).unwrap_or(table.entries.len());
            table.entries.resize(table.entries.len().max(at + 1), None);
            table.entries[at].get_or_insert((a[1], a[0])).1 = a[0];
            if found.is_none() {
                table.index.entry(hash).or_default().push(at as u32);
            }
        });
        Ok(a[0])
    }),
    function("remhash", "key table", |s, a| {
        let (Some(at), hash) = look_up(s, a[1], a[0])? else { return Ok(Value::Nil) };
        change(s, a[1], |table| {
            table.entries[at] = None;
            table.gaps.push(at);
            let others = table.index.entry(hash).or_default();
            others.retain(|other| *other as usize != at);
            if others.is_empty() {
                table.index.swap_remove(&hash);
            }
        });
        Ok(Value::T)
    }),
    function("clrhash", "table", |s, a| {
        table(s, a[0])?;
        change(s, a[0], |table| *table = empty(table.test));
        Ok(a[0])
    }),
    function("maphash", "function table", |s, a| {
        let function = s.need_function(a[0])?;
        for at in 0..table(s, a[1])?.entries.len() {
            if let Some(&Some((key, value))) = table(s, a[1])?.entries.get(at) {
                s.call(function, &[key, value])?;
            }
        }
        Ok(Value::Nil)
    }),
    // The entries as an association list.
    function("%table-entries", "table", |s, a| {
        let entries: Vec<_> = table(s, a[0])?.entries.iter().flatten().copied().collect();
        let pairs: Vec<_> = entries.into_iter().map(|(key, value)| s.lisp.cons(key, value)).collect();
        Ok(s.list_of(&pairs))
    }),
];

fn empty(test: Test) -> Table {
    Table { test, entries: vec![], gaps: vec![], index: Default::default() }
}

fn table(s: &Session, value: Value) -> Result<&Table> {
    if let Object::Table(table) = s.lisp.object(value) { Ok(table) } else { Err(s.wrong_type("a hash table", value)) }
}

/// Where a key is, and its hash.
fn look_up(s: &Session, value: Value, key: Value) -> Result<(Option<usize>, u64)> {
    table(s, value).map(|table| (s.find_entry(table, key), s.hash_of(table.test, key)))
}

fn change(s: &mut Session, value: Value, edit: impl FnOnce(&mut Table)) {
    if let Some(Object::Table(table)) = s.lisp.object_mut(value) {
        edit(table);
    }
}
