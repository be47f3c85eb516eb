//! Hash tables.

use super::super::equality::Test;
use super::super::fault::named;
use super::super::object::Object;
use super::super::operator::{Keys, Operator, function};
use super::super::table::{ENTRY_BYTES, Table};
use super::keys::TEST;
use crate::lisp::{Result, Session, Value, arg};
use crate::support::Shared;

pub(super) const TABLE: &[Operator] = &[
    function("make-hash-table", "&key test size rehash-size rehash-threshold weakness synchronized", |s, a| {
        let standard =
            |test| s.standard_test(test).ok_or_else(|| s.wrong_type("one of `eq`, `eql`, `equal` and `equalp`", test));
        let test = Keys(a).get(TEST).map_or(Ok(Test::Eql), standard)?;
        Ok(s.lisp.add(Object::Table(Shared::new(Table::new(test)))))
    }),
    function("hash-table-p", "value", |s, a| Ok(matches!(s.lisp.object(a[0]), Object::Table(_)).into())),
    function("hash-table-count", "table", |s, a| table(s, a[0]).map(|table| table.count().into())),
    function("hash-table-test", "table", |s, a| Ok(s.symbol_named(table(s, a[0])?.test.name()))),
    function("sxhash", "value", |s, a| Ok(Value::Int((s.hash_of(Test::Equal, a[0]) >> 2) as i64))),
    function("gethash", "key table &optional default", |s, a| {
        let table = table(s, a[1])?;
        let entry = s.find_entry(table, a[0]).0.and_then(|at| table.pair(at));
        Ok(s.lisp.values(&[entry.map_or(arg(a, 2), |(_, value)| value), entry.is_some().into()]))
    }),
    function("(setf gethash)", "value key table &optional default", |s, a| {
        let (found, hash) = look_up(s, a[2], a[1])?;
        s.lisp.heap.fresh += if found.is_none() { ENTRY_BYTES } else { 0 };
        change(s, a[2], |table| match found {
            Some(at) => table.set(at, a[0]),
            None => table.add(hash, a[1], a[0]),
        });
        Ok(a[0])
    }),
    function("remhash", "key table", |s, a| {
        let (Some(at), _) = look_up(s, a[1], a[0])? else { return Ok(Value::Nil) };
        change(s, a[1], |table| table.remove(at));
        Ok(Value::T)
    }),
    function("clrhash", "table", |s, a| {
        table(s, a[0])?;
        change(s, a[0], |table| *table = Table::new(table.test));
        Ok(a[0])
    }),
    function("%table-extent", "table", |s, a| {
        table(s, a[0]).map(|table| table.extent().into()).map_err(|error| named(error, "maphash", "function table"))
    }),
    // Whether there is an entry at a position, then its key and its value.
    function("%table-entry", "table position", |s, a| {
        let pair = table(s, a[0])?.pair(s.need_index(a[1])?);
        Ok(pair.map_or(Value::Nil, |(key, value)| s.lisp.values(&[Value::T, key, value])))
    }),
    // The entries as an association list.
    function("%table-entries", "table", |s, a| {
        let entries: Vec<_> = table(s, a[0])?.pairs().collect();
        let pairs: Vec<_> = entries.into_iter().map(|(key, value)| s.lisp.cons(key, value)).collect();
        Ok(s.list_of(&pairs))
    }),
];

fn table(s: &Session, value: Value) -> Result<&Table> {
    if let Object::Table(table) = s.lisp.object(value) { Ok(table) } else { Err(s.wrong_type("a hash table", value)) }
}

/// Where a key is, and its hash.
fn look_up(s: &Session, value: Value, key: Value) -> Result<(Option<usize>, u64)> {
    table(s, value).map(|table| s.find_entry(table, key))
}

fn change(s: &mut Session, value: Value, edit: impl FnOnce(&mut Table)) {
    if let Some(Object::Table(table)) = s.lisp.object_mut(value) {
        edit(table);
    }
}
