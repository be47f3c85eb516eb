//! The functions on list cells, lists and property lists.

use smallvec::SmallVec;

use super::super::fault::malformed;
use super::super::heap::CELL_BYTES;
use super::super::operator::{Keys, Operator, function};
use crate::lisp::{Error, Handle, Result, Session, Value, arg};

/// The table, with a reader and a setter for each `c[ad]+r` and each position.
macro_rules! table {
    ([$($path:literal)*] [$($place:literal = $index:literal)*] $($others:expr,)*) => {
        &[
            $(function($path, "list", |s, a| follow(s, a[0], &$path.as_bytes()[1..$path.len() - 1])),
            function(concat!("(setf ", $path, ")"), "value list", |s, a| {
                let path = $path.as_bytes();
                let cell = follow(s, a[1], &path[2..path.len() - 1])?;
                set_half(s, cell, path[1] == b'a', a[0])
            }),)*
            $(function($place, "list", |s, a| Ok(s.halves(s.list_tail(a[0], $index)?)?.0)),
            function(concat!("(setf ", $place, ")"), "value list", |s, a| set_half(s, s.list_tail(a[1], $index)?, true, a[0])),)*
            $($others,)*
        ]
    };
}

pub(super) const TABLE: &[Operator] = table! {
    ["car" "cdr" "caar" "cadr" "cdar" "cddr" "caaar" "caadr" "cadar" "caddr" "cdaar" "cdadr" "cddar" "cdddr"
     "caaaar" "caaadr" "caadar" "caaddr" "cadaar" "cadadr" "caddar" "cadddr"
     "cdaaar" "cdaadr" "cdadar" "cdaddr" "cddaar" "cddadr" "cdddar" "cddddr"]
    ["first" = 0 "second" = 1 "third" = 2 "fourth" = 3 "fifth" = 4 "sixth" = 5 "seventh" = 6 "eighth" = 7 "ninth" = 8 "tenth" = 9]
    function("rest", "list", |s, a| Ok(s.halves(a[0])?.1)),
    function("(setf rest)", "value list", |s, a| set_half(s, a[1], false, a[0])),
    function("nth", "index list", |s, a| Ok(s.halves(s.list_tail(a[1], s.need_index(a[0])?)?)?.0)),
    function("(setf nth)", "value index list", |s, a| set_half(s, s.list_tail(a[2], s.need_index(a[1])?)?, true, a[0])),
    function("nthcdr", "count list", |s, a| s.list_tail(a[1], s.need_index(a[0])?)),
    function("rplaca", "cons value", |s, a| set_half(s, a[0], true, a[1]).map(|_| a[0])),
    function("rplacd", "cons value", |s, a| set_half(s, a[0], false, a[1]).map(|_| a[0])),
    function("cons", "first rest", |s, a| Ok(s.lisp.cons(a[0], a[1]))),
    // Adds an item after a list's last cell, if it has one, and gives the new cell.
    function("%extend", "last item", |s, a| {
        let new = s.lisp.cons(a[1], Value::Nil);
        if a[0].is_nil() { Ok(new) } else { set_half(s, a[0], false, new) }
    }),
    function("list", "&rest items", |s, a| Ok(s.list_of(a))),
    function("list*", "item &rest more", |s, a| Ok(s.lisp.list_onto(&a[..a.len() - 1], a[a.len() - 1]))),
    function("consp", "value", |_, a| Ok(matches!(a[0], Value::Cons(_)).into())),
    function("atom", "value", |_, a| Ok((!matches!(a[0], Value::Cons(_))).into())),
    function("listp", "value", |_, a| Ok(matches!(a[0], Value::Cons(_) | Value::Nil).into())),
    function("null", "value", |_, a| Ok(a[0].is_nil().into())),
    function("endp", "list", |s, a| s.halves(a[0]).map(|_| a[0].is_nil().into())),
    // The same for `dolist` and `loop`, whose users did not write `endp`.
    function("%endp", "list", |s, a| s.halves(a[0]).map(|_| a[0].is_nil().into()).map_err(|_| {
        let message = format!("this loop needs a list, but got {}", s.quoted_briefly(a[0]));
        Error::new("lisp::type", message, "count with `dotimes`, and go through a vector or a string with `loop for x across`")
    })),
    function("make-list", "size &key initial-element", |s, a| {
        let (size, item) = (s.need_index(a[0])?, Keys::after(1, a).get(super::keys::INITIAL_ELEMENT));
        s.lisp.check_room(size, CELL_BYTES)?;
        Ok((0..size).fold(Value::Nil, |rest, _| s.lisp.cons(item.into(), rest)))
    }),
    function("append", "&rest lists", |s, a| {
        let Some((&last, before)) = a.split_last() else { return Ok(Value::Nil) };
        before.iter().try_rfold(last, |tail, &list| {
            let items = s.need_list(list)?;
            s.lisp.check_room(items.len() + s.lisp.heap.fresh / CELL_BYTES, CELL_BYTES)?;
            Ok(s.lisp.list_onto(&items, tail))
        })
    }),
    function("nconc", "&rest lists", concatenate_in_place),
    function("copy-list", "list", |s, a| {
        let (cells, tail) = s.cells_and_tail(a[0])?;
        s.lisp.check_room(cells.len(), CELL_BYTES)?;
        Ok(cells.into_iter().rfold(tail, |rest, cell| s.lisp.placed_cons(s.lisp.first(cell), s.lisp.place_of_first(cell), rest)))
    }),
    function("last", "list &optional count", |s, a| {
        if let [list @ Value::Cons(_)] = *a {
            return last_cell(s, list).map(Value::Cons);
        }
        let (cells, tail) = s.cells_and_tail(a[0])?;
        Ok(cells.get(cells.len().saturating_sub(count(s, a)?)).copied().unwrap_or(tail))
    }),
    function("butlast", "list &optional count", all_but_last),
    function("nbutlast", "list &optional count", |s, a| {
        let (cells, _) = s.cells_and_tail(a[0])?;
        let Some(last) = cells.len().checked_sub(count(s, a)? + 1) else { return Ok(Value::Nil) };
        set_half(s, cells[last], false, Value::Nil).map(|_| a[0])
    }),
    function("list-length", "list", |s, a| {
        let mut cells = s.lisp.cells(a[0]);
        match (cells.by_ref().count(), cells.rest) {
            (length, Value::Nil) => Ok(length.into()),
            (_, Value::Cons(_)) => Ok(Value::Nil),
            _ => Err(s.improper_list(a[0])),
        }
    }),
    function("mapcar", "function list &rest more", |s, a| map(s, a, true, Gather::List)),
    function("mapc", "function list &rest more", |s, a| map(s, a, true, Gather::Nothing)),
    function("mapcan", "function list &rest more", |s, a| map(s, a, true, Gather::Joined)),
    function("maplist", "function list &rest more", |s, a| map(s, a, false, Gather::List)),
    function("mapl", "function list &rest more", |s, a| map(s, a, false, Gather::Nothing)),
    function("mapcon", "function list &rest more", |s, a| map(s, a, false, Gather::Joined)),
    function("getf", "plist indicator &optional default", |s, a| Ok(s.plist_value(a[0], a[1])?.unwrap_or(arg(a, 2)))),
    function("%property-tail", "plist indicator", |s, a| s.property_tail(a[0], a[1])),
    function("%put-property", "plist indicator value", |s, a| s.put_property(a[0], a[1], a[2])),
    // Checks that a list has the length that a destructuring pattern needs.
    function("%match", "list least most pattern", |s, a| {
        let (least, most) = (s.need_index(a[1])?, a[2].int().map(|most| most as usize));
        let mut cells = s.lisp.cells(a[0]);
        let length = cells.by_ref().take(most.unwrap_or(least)).count();
        if length >= least && (most.is_none() || cells.rest.is_nil()) {
            return Ok(a[0]);
        }
        Err(malformed(format!("{} does not fit the pattern {}", s.quoted_briefly(a[0]), s.quoted_briefly(a[3]).to_lowercase()), "check how many items it has"))
    }),
};

impl Session {
    /// `car` and `cdr`.
    #[inline]
    pub(super) fn halves(&self, list: Value) -> Result<(Value, Value)> {
        self.lisp.uncons(list).or(list.is_nil().then(Default::default)).ok_or_else(|| self.wrong_type("a list", list))
    }

    /// `nthcdr`
    pub(super) fn list_tail(&self, list: Value, count: usize) -> Result<Value> {
        let mut cells = self.lisp.cells(list);
        let left = count - cells.by_ref().take(count).count();
        match cells.rest {
            _ if left == 0 => Ok(cells.rest),
            // The walk stopped on coming round a circle, whose length is found by going round once more.
            start @ Value::Cons(_) => {
                let round = std::iter::successors(Some(start), |&cell| Some(self.lisp.rest(cell)));
                let length = 1 + round.clone().skip(1).take_while(|&cell| cell != start).count();
                Ok(round.clone().nth(left % length).unwrap_or(start))
            }
            end => self.halves(end).map(|_| Value::Nil),
        }
    }

    /// Ends a walk that has taken `steps` steps along some lists, if none of them has an end. It looks only once.
    #[inline]
    pub(super) fn refuse_endless(&self, steps: usize, lists: &[Value]) -> Result {
        const LONG_WALK: usize = 1 << 16;
        let is_circular = |&list: &Value| {
            let mut cells = self.lisp.cells(list);
            cells.by_ref().count() > 0 && matches!(cells.rest, Value::Cons(_))
        };
        if steps == LONG_WALK && lists.iter().all(is_circular) { Err(self.improper_list(lists[0])) } else { Ok(()) }
    }

    /// The cells of a list that may be dotted, and what ends it.
    fn cells_and_tail(&self, list: Value) -> Result<(Vec<Value>, Value)> {
        self.halves(list)?;
        let mut cells = self.lisp.cells(list);
        let all = cells.by_ref().map(|(cell, _)| Value::Cons(cell)).collect();
        if let Value::Cons(_) = cells.rest { Err(self.improper_list(list)) } else { Ok((all, cells.rest)) }
    }

    /// The tail of a property list that begins with an indicator's value.
    fn property_tail(&self, list: Value, indicator: Value) -> Result<Value> {
        self.halves(list)?;
        let found = self.lisp.cells(list).step_by(2).find(|&(_, key)| self.eql(key, indicator));
        Ok(found.map_or(Value::Nil, |(cell, _)| self.lisp.rest(Value::Cons(cell))))
    }

    pub(super) fn plist_value(&self, list: Value, indicator: Value) -> Result<Option<Value>> {
        Ok(self.lisp.uncons(self.property_tail(list, indicator)?).map(|(value, _)| value))
    }

    /// Sets a property, and gives the list, which may have grown at the front.
    pub(super) fn put_property(&mut self, list: Value, indicator: Value, value: Value) -> Result<Value> {
        match self.property_tail(list, indicator)? {
            Value::Nil => Ok(self.lisp.list_onto(&[indicator, value], list)),
            tail => set_half(self, tail, true, value).map(|_| list),
        }
    }
}

#[inline]
fn follow(s: &Session, list: Value, path: &[u8]) -> Result<Value> {
    path.iter()
        .try_rfold(list, |list, &step| s.halves(list).map(|(first, rest)| if step == b'a' { first } else { rest }))
}

fn cell(s: &Session, value: Value) -> Result<Handle> {
    if let Value::Cons(cell) = value {
        Ok(cell)
    } else {
        Err(s.wrong_type("a list that is long enough to be changed there", value))
    }
}

pub(super) fn set_half(s: &mut Session, list: Value, first: bool, value: Value) -> Result<Value> {
    let cell = cell(s, list)?;
    if first {
        s.lisp.heap.cells.get_mut(cell).0 = value
    } else {
        s.lisp.heap.set_rest(cell, value)
    }
    Ok(value)
}

fn count(s: &Session, a: &[Value]) -> Result<usize> {
    a.get(1).map_or(Ok(1), |&count| s.need_index(count))
}

fn all_but_last(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (cells, _) = s.cells_and_tail(a[0])?;
    let kept = &cells[..cells.len().saturating_sub(count(s, a)?)];
    s.lisp.check_room(kept.len(), CELL_BYTES)?;
    Ok(kept.iter().rfold(Value::Nil, |rest, &cell| s.lisp.cons(s.lisp.first(cell), rest)))
}

fn last_cell(s: &mut Session, list: Value) -> Result<Handle> {
    let end = if let Value::Cons(first) = list { s.lisp.heap.last_cell(first) } else { None };
    end.ok_or_else(|| s.improper_list(list))
}

fn concatenate_in_place(s: &mut Session, lists: &[Value]) -> Result<Value> {
    let Some((&last, before)) = lists.split_last() else { return Ok(Value::Nil) };
    before.iter().filter(|list| list.is_true()).try_rfold(last, |tail, &list| {
        let end = last_cell(s, list)?;
        s.lisp.heap.set_rest(end, tail);
        Ok(list)
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Gather {
    Nothing,
    List,
    Joined,
}

/// Calls a function on the items, or else the tails, of some lists.
fn map(s: &mut Session, a: &[Value], on_items: bool, gather: Gather) -> Result<Value> {
    // The lists' tails and then the results wait on the stack, where the collector sees them.
    let (function, tails) = (s.need_function(a[0])?, s.lisp.stack.len());
    s.lisp.stack.extend_from_slice(&a[1..]);
    let results = s.lisp.stack.len();
    let mut arguments: SmallVec<[Value; 4]> = SmallVec::new();
    while s.lisp.stack[tails..results].iter().all(|tail| tail.is_true()) {
        arguments.clear();
        for at in tails..results {
            let (item, rest) = s.halves(s.lisp.stack[at])?;
            arguments.push(if on_items { item } else { s.lisp.stack[at] });
            s.lisp.stack[at] = rest;
        }
        let result = s.call_back(function, &arguments)?;
        if gather != Gather::Nothing {
            s.lisp.check_room(s.lisp.stack.len(), CELL_BYTES)?;
            s.lisp.stack.push(result);
        }
    }
    let results = s.lisp.stack.split_off(results);
    match gather {
        Gather::Nothing => Ok(a[1]),
        Gather::List => Ok(s.list_of(&results)),
        Gather::Joined => concatenate_in_place(s, &results),
    }
}
