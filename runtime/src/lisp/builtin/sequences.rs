//! Lists, vectors and strings as sequences: taking them apart, joining and mapping them.

use smallvec::SmallVec;

use super::super::Arithmetic;
use super::super::heap::CELL_BYTES;
use super::super::object::{Function, Object, Text};
use super::super::operator::{Keys, Operator, function};
use super::keys::{END, END1, END2, FROM_END, INITIAL_VALUE, KEY, START, START1, START2};
use super::lists::set_half;
use crate::lisp::{Error, Result, Session, Symbol, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    function("length", "sequence", |s, a| s.sequence_length(a[0]).map(Value::from)),
    function("elt", "sequence index", |s, a| match a[0] {
        Value::Cons(_) | Value::Nil => Ok(s.lisp.first(cell_at(s, a[0], a[1])?)),
        _ => s.element(a[0], s.subscript(a[1], s.sequence_length(a[0])?)?),
    }),
    function("(setf elt)", "value sequence index", |s, a| match a[1] {
        Value::Cons(_) | Value::Nil => set_half(s, cell_at(s, a[1], a[2])?, true, a[0]),
        _ => s.set_element(a[1], s.subscript(a[2], s.sequence_length(a[1])?)?, a[0]),
    }),
    function("subseq", "sequence start &optional end", |s, a| {
        if let Some(text) = s.ascii(a[0]) {
            let part = text[s.bounds(text.len(), a[1], arg(a, 2))?].to_owned();
            return Ok(s.lisp.owned_string(part));
        }
        if let (Value::Cons(_), Some(end)) = (a[0], arg(a, 2).int()) {
            let items: Vec<_> = s.lisp.items(a[0]).take(end as usize).collect();
            return Ok(s.list_of(&items[s.bounds(items.len(), a[1], a[2])?]));
        }
        if let Some(vector) = s.lisp.vector(a[0]) {
            let part: Vec<_> = s.bounds(vector.length(), a[1], arg(a, 2))?.map(|at| vector.items[at]).collect();
            return s.new_sequence(Shape::Vector, &part);
        }
        let (shape, items) = s.sequence(a[0])?;
        s.new_sequence(shape, &items[s.bounds(items.len(), a[1], arg(a, 2))?])
    }),
    function("copy-seq", "sequence", |s, a| s.sequence(a[0]).and_then(|(shape, items)| s.new_sequence(shape, &items))),
    function("reverse", "sequence", reverse),
    function("nreverse", "sequence", |s, a| {
        let Value::Cons(_) = a[0] else { return reverse(s, a).and_then(|reversed| replace(s, &[a[0], reversed])) };
        s.sequence_length(a[0])?;
        let cells: Vec<_> = s.lisp.cells(a[0]).map(|(cell, _)| Value::Cons(cell)).collect();
        s.relink(cells.into_iter())
    }),
    function("concatenate", "type &rest sequences", |s, a| {
        let shape = s.shape_named(a[0])?;
        if let (Shape::String, Some(parts)) =
            (shape, a[1..].iter().map(|&part| s.str(part)).collect::<Option<Vec<_>>>())
        {
            s.lisp.check_room(parts.iter().map(|part| part.len()).sum(), 1)?;
            return Ok(s.lisp.owned_string(parts.concat()));
        }
        let mut all = vec![];
        for &sequence in &a[1..] {
            s.lisp.check_room(all.len() + s.sequence_length(sequence)?, 2 * CELL_BYTES)?;
            all.extend(s.sequence(sequence)?.1);
        }
        s.new_sequence(shape, &all)
    }),
    function("map", "type function sequence &rest more", |s, a| {
        let mut results = vec![];
        across(s, &a[1..], |s, result| {
            s.lisp.protect(result);
            results.push(result);
            s.lisp.check_room(results.len(), CELL_BYTES).map(|()| false)
        })?;
        if a[0].is_nil() { Ok(Value::Nil) } else { s.new_sequence(s.shape_named(a[0])?, &results) }
    }),
    function(
        "some",
        "predicate sequence &rest more",
        |s, a| Ok(across(s, a, |_, result| Ok(result.is_true()))?.into()),
    ),
    function("notany", "predicate sequence &rest more", |s, a| {
        Ok(across(s, a, |_, result| Ok(result.is_true()))?.is_none().into())
    }),
    function("every", "predicate sequence &rest more", |s, a| {
        Ok(across(s, a, |_, result| Ok(result.is_nil()))?.is_none().into())
    }),
    function("notevery", "predicate sequence &rest more", |s, a| {
        Ok(across(s, a, |_, result| Ok(result.is_nil()))?.is_some().into())
    }),
    function("reduce", "function sequence &key key from-end start end initial-value", reduce),
    function("fill", "sequence item &key start end", |s, a| {
        let range = s.keyed_bounds(s.sequence_length(a[0])?, Keys::after(2, a), START, END)?;
        s.overwrite(a[0], range.start, &vec![a[1]; range.len()])
    }),
    function("replace", "target source &key start1 end1 start2 end2", replace),
];

/// The kinds of sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    List,
    Vector,
    String,
}

impl Session {
    pub(in crate::lisp) fn ascii(&self, value: Value) -> Option<&str> {
        match self.lisp.object(value) {
            Object::String(string) if string.ascii => Some(&string.text),
            _ => None,
        }
    }

    pub(super) fn sequence_length(&self, sequence: Value) -> Result<usize> {
        if let Object::Array(array) = self.lisp.object(sequence)
            && array.shape.is_none()
        {
            return Ok(array.length());
        }
        if let Some(length) = self.ascii(sequence).map(str::len).or_else(|| Some(self.str(sequence)?.chars().count())) {
            return Ok(length);
        }
        let mut cells = self.lisp.cells(sequence);
        match (cells.by_ref().count(), cells.rest) {
            (length, Value::Nil) => Ok(length),
            (0, _) => Err(self.wrong_type("a list, a vector or a string", sequence)),
            _ => Err(self.improper_list(sequence)),
        }
    }

    /// A sequence's kind and items. The items stay on the stack until the running operator returns, which keeps them
    /// alive and counts the copies that operators within one another hold.
    pub(super) fn sequence(&mut self, sequence: Value) -> Result<(Shape, Vec<Value>)> {
        self.lisp.check_room(self.lisp.stack.len(), 2 * size_of::<Value>())?;
        let (shape, items) = if let Some(text) = self.str(sequence) {
            self.lisp.check_room(text.len(), 2 * CELL_BYTES)?;
            (Shape::String, text.chars().map(Value::character).collect())
        } else if let Some(vector) = self.lisp.vector(sequence) {
            (Shape::Vector, vector.elements().collect())
        } else if matches!(sequence, Value::Cons(_) | Value::Nil) {
            (Shape::List, self.need_list(sequence)?)
        } else {
            return Err(self.wrong_type("a list, a vector or a string", sequence));
        };
        self.lisp.stack.extend_from_slice(&items);
        Ok((shape, items))
    }

    pub(super) fn new_sequence(&mut self, shape: Shape, items: &[Value]) -> Result<Value> {
        self.lisp.check_room(items.len(), CELL_BYTES)?;
        Ok(match shape {
            Shape::List => self.list_of(items),
            Shape::Vector => self.vector(items.to_vec()),
            Shape::String => {
                self.lisp.owned_string(items.iter().map(|&item| self.need_character(item)).collect::<Result<_>>()?)
            }
        })
    }

    /// The kind of sequence that a type names.
    pub(super) fn shape_named(&self, name: Value) -> Result<Shape> {
        let of_characters =
            self.symbol_name(self.lisp.first(self.lisp.rest(name))).is_some_and(|element| element.contains("CHAR"));
        match self.symbol_name(self.lisp.first(name).filled().unwrap_or(name)).as_deref() {
            Some("LIST" | "CONS" | "NULL") => Ok(Shape::List),
            Some(name) if name.ends_with("STRING") || of_characters => Ok(Shape::String),
            Some(name) if name.ends_with("VECTOR") || name.ends_with("ARRAY") => Ok(Shape::Vector),
            _ => Err(self.wrong_type("a type of sequence, such as `'list`, `'vector` or `'string`", name)),
        }
    }

    pub(super) fn bounds(&self, length: usize, start: Value, end: Value) -> Result<std::ops::Range<usize>> {
        let [start, end] = [(start, 0), (end, length)]
            .map(|(given, default)| given.filled().map_or(Ok(default), |given| self.need_index(given)));
        match (start?, end?) {
            (start, end) if start <= end && end <= length => Ok(start..end),
            (start, end) => {
                let message = format!("there is no part from {start} to {end} in a sequence of length {length}");
                Err(Error::new("lisp::type", message, "positions count from 0, and the end is one past the last item"))
            }
        }
    }

    pub(super) fn keyed_bounds(
        &self,
        length: usize,
        keys: Keys,
        start: Symbol,
        end: Symbol,
    ) -> Result<std::ops::Range<usize>> {
        self.bounds(length, keys.get(start).into(), keys.get(end).into())
    }

    /// An index that must be below `length`.
    #[inline]
    pub(super) fn subscript(&self, index: Value, length: usize) -> Result<usize> {
        self.need_index(index)
            .ok()
            .filter(|&index| index < length)
            .ok_or_else(|| self.wrong_type(&format!("an index from 0 to below {length}"), index))
    }

    /// An element of an array or a string, at a position that has been checked.
    #[inline]
    pub(super) fn element(&self, array: Value, at: usize) -> Result<Value> {
        if let Object::Array(array) = self.lisp.object(array) {
            return Ok(array.items[at]);
        }
        let character =
            self.ascii(array).map(|text| text.as_bytes()[at].into()).or_else(|| self.str(array)?.chars().nth(at));
        character.map(Value::character).ok_or_else(|| self.wrong_type("an array or a string", array))
    }

    #[inline]
    pub(super) fn set_element(&mut self, array: Value, at: usize, value: Value) -> Result<Value> {
        match (self.lisp.object_mut(array), value) {
            (Some(Object::Array(array)), _) => array.items[at] = value,
            (Some(Object::String(string)), Value::Char(new)) if string.ascii && new.get().is_ascii() => {
                string.text.replace_range(at..=at, new.get().encode_utf8(&mut [0]));
            }
            _ => drop(self.overwrite(array, at, &[value])?),
        }
        Ok(value)
    }

    /// Puts items into a sequence from a position on, as far as it reaches. Gives the sequence.
    pub(super) fn overwrite(&mut self, sequence: Value, start: usize, items: &[Value]) -> Result<Value> {
        let cells: Vec<_> = self.lisp.cells(sequence).skip(start).take(items.len()).collect();
        for ((cell, _), &item) in cells.into_iter().zip(items) {
            self.lisp.heap.cells.get_mut(cell).0 = item;
        }
        let characters = if self.str(sequence).is_some() {
            items.iter().map(|&item| self.need_character(item)).collect()
        } else {
            Ok(String::new())
        }?;
        match self.lisp.object_mut(sequence) {
            Some(Object::Array(array)) => {
                let array = &mut **array;
                (start..array.items.len()).zip(items).for_each(|(at, &new)| array.items[at] = new);
            }
            Some(Object::String(string)) => {
                let mut new = characters.chars();
                let text = string
                    .text
                    .chars()
                    .enumerate()
                    .map(|(at, old)| if at < start { old } else { new.next().unwrap_or(old) });
                **string = Text::new(text.collect());
            }
            _ if matches!(sequence, Value::Text(_)) => {
                return Err(self.wrong_type("a string that may be changed (copy a slot's with `copy-seq`)", sequence));
            }
            _ => {}
        }
        Ok(sequence)
    }

    /// Chains cells, given from the last to the first, into a list.
    pub(super) fn relink(&mut self, mut backwards: impl Iterator<Item = Value>) -> Result<Value> {
        backwards.try_fold(Value::Nil, |rest, cell| set_half(self, cell, false, rest).map(|_| cell))
    }

    /// An item as the `:key` function, if there is one, sees it.
    #[inline]
    pub(super) fn keyed(&mut self, key: Option<Value>, item: Value) -> Result<Value> {
        key.map_or(Ok(item), |key| self.lisp.quick_result(key, &item).map_or_else(|| self.call_back(key, &[item]), Ok))
    }
}

fn cell_at(s: &Session, list: Value, index: Value) -> Result<Value> {
    match s.list_tail(list, s.need_index(index)?)? {
        cell @ Value::Cons(_) => Ok(cell),
        _ => s.subscript(index, s.sequence_length(list)?).map(Value::from),
    }
}

fn reverse(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (shape, mut items) = s.sequence(a[0])?;
    items.reverse();
    s.new_sequence(shape, &items)
}

fn replace(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (keys, (_, source)) = (Keys::after(2, a), s.sequence(a[1])?);
    let (to, from) = (
        s.keyed_bounds(s.sequence_length(a[0])?, keys, START1, END1)?,
        s.keyed_bounds(source.len(), keys, START2, END2)?,
    );
    s.overwrite(a[0], to.start, &source[from.start..][..from.len().min(to.len())])
}

/// Calls a function on the items of some sequences, until `stop` accepts a result, which is then given.
fn across(
    s: &mut Session,
    a: &[Value],
    mut stop: impl FnMut(&mut Session, Value) -> Result<bool>,
) -> Result<Option<Value>> {
    let function = s.need_function(a[0])?;
    // Nothing is copied, so that an early stop costs little. What is left of each list waits on the stack.
    let sources: SmallVec<[Value; 4]> = a[1..].iter().map(|&sequence| indexable(s, sequence)).collect::<Result<_>>()?;
    let (slots, mut arguments) =
        (s.lisp.stack.len()..s.lisp.stack.len() + sources.len(), SmallVec::<[Value; 4]>::new());
    s.lisp.stack.extend_from_slice(&sources);
    for at in 0.. {
        s.refuse_endless(at, &sources)?;
        arguments.clear();
        for (slot, &source) in slots.clone().zip(&sources) {
            arguments.push(match source {
                Value::Cons(_) if s.lisp.stack[slot].is_nil() => return Ok(None),
                Value::Cons(_) => {
                    let item;
                    (item, s.lisp.stack[slot]) = s.halves(s.lisp.stack[slot])?;
                    item
                }
                _ if at < s.sequence_length(source)? => s.element(source, at)?,
                _ => return Ok(None),
            });
        }
        let result = s.call_back(function, &arguments)?;
        if stop(s, result)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

/// A list as it is, and another sequence in a form whose elements are found in constant time.
fn indexable(s: &mut Session, sequence: Value) -> Result<Value> {
    if matches!(sequence, Value::Cons(_)) || s.ascii(sequence).is_some() || s.lisp.vector(sequence).is_some() {
        return Ok(sequence);
    }
    s.sequence(sequence).map(|(_, items)| s.vector(items))
}

/// A function of two arguments that a built-in function calls many times.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    function: Value,
    quick: Option<Arithmetic>,
}

impl Combiner {
    pub fn new(s: &mut Session, designator: Value) -> Result<Self> {
        s.need_function(designator).map(|function| Self { function, quick: s.arithmetic_of(function) })
    }

    #[inline(always)]
    pub fn call(self, s: &mut Session, a: Value, b: Value) -> Result<Value> {
        self.quick.and_then(|quick| quick(a, b)).map_or_else(|| s.call_back(self.function, &[a, b]), Ok)
    }
}

/// The sum of a list of numbers of one kind, which is what `reduce` is mostly used for.
fn plain_sum(s: &Session, list: Value) -> Option<Value> {
    let mut cells = s.lisp.cells(list);
    let sum = match cells.next()?.1 {
        Value::Int(first) => Value::Int(cells.try_fold(first, |sum, (_, item)| sum.checked_add(item.int()?))?),
        Value::Float(first) => {
            let add = |sum, (_, item)| if let Value::Float(item) = item { Some(sum + item.get()) } else { None };
            Value::single(cells.try_fold(first.get(), add).filter(|sum: &f32| sum.is_finite())?)
        }
        _ => return None,
    };
    cells.rest.is_nil().then_some(sum)
}

fn reduce(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (combiner, keys) = (Combiner::new(s, a[0])?, Keys::after(2, a));
    if matches!(s.lisp.function(combiner.function), Some(Function::Operator(it)) if it.name == "+" && a.len() == 2)
        && let Some(sum) = plain_sum(s, a[1])
    {
        return Ok(sum);
    }
    let ((_, mut items), key, from_end) = (s.sequence(a[1])?, keys.get(KEY), keys.get(FROM_END).is_some());
    let range = s.keyed_bounds(items.len(), keys, START, END)?;
    if from_end {
        items[range.clone()].reverse();
    }
    let (mut total, slot) = (keys.given(INITIAL_VALUE), s.lisp.stack.len());
    s.lisp.stack.push(Value::Nil);
    for &item in &items[range] {
        let item = s.keyed(key, item)?;
        let next = match total {
            Some(total) if from_end => combiner.call(s, item, total)?,
            Some(total) => combiner.call(s, total, item)?,
            None => item,
        };
        (s.lisp.stack[slot], total) = (next, Some(next));
    }
    total.map_or_else(|| s.call_back(combiner.function, &[]), Ok)
}
