//! Arrays. One of characters is a string, which can always grow and whose fill pointer is its length.

use super::super::object::{Array, Object};
use super::super::operator::{Keys, Operator, function};
use super::keys::{ELEMENT_TYPE, FILL_POINTER, INITIAL_CONTENTS, INITIAL_ELEMENT};
use super::sequences::Shape;
use crate::lisp::{Result, Session, Value};
use crate::support::Shared;

const MAX_RANK: usize = 128;

pub(super) const TABLE: &[Operator] = &[
    function(
        "make-array",
        "dimensions &key element-type initial-element initial-contents adjustable fill-pointer",
        make_array,
    ),
    function("vector", "&rest items", |s, a| Ok(s.vector(a.to_vec()))),
    function("arrayp", "value", |s, a| {
        Ok((matches!(s.lisp.object(a[0]), Object::Array(_)) || s.str(a[0]).is_some()).into())
    }),
    function("vectorp", "value", |s, a| Ok((s.lisp.vector(a[0]).is_some() || s.str(a[0]).is_some()).into())),
    function("aref", "array &rest subscripts", get),
    function("(setf aref)", "value array &rest subscripts", set),
    function("svref", "vector index", get),
    function("(setf svref)", "value vector index", set),
    function("char", "string index", get),
    function("(setf char)", "character string index", set),
    function("schar", "string index", get),
    function("(setf schar)", "character string index", set),
    function("bit", "array &rest subscripts", get),
    function("(setf bit)", "bit array &rest subscripts", set),
    function("row-major-aref", "array index", |s, a| s.element(a[0], s.subscript(a[1], size(s, a[0])?)?)),
    function("(setf row-major-aref)", "value array index", |s, a| {
        s.set_element(a[1], s.subscript(a[2], size(s, a[1])?)?, a[0])
    }),
    function("array-row-major-index", "array &rest subscripts", |s, a| position(s, a[0], &a[1..]).map(Value::from)),
    function("array-in-bounds-p", "array &rest subscripts", |s, a| {
        dimensions(s, a[0]).map(|_| position(s, a[0], &a[1..]).is_ok().into())
    }),
    function("array-total-size", "array", |s, a| size(s, a[0]).map(Value::from)),
    function("array-rank", "array", |s, a| Ok(dimensions(s, a[0])?.len().into())),
    function("array-dimensions", "array", |s, a| Ok(s.lisp.list(dimensions(s, a[0])?.into_iter().map(Value::from)))),
    function("array-dimension", "array axis", |s, a| {
        dimensions(s, a[0]).and_then(|shape| Ok(shape[s.subscript(a[1], shape.len())?].into()))
    }),
    function("array-has-fill-pointer-p", "array", |s, a| {
        Ok(matches!(s.lisp.object(a[0]), Object::Array(array) if array.fill_pointer.is_some()).into())
    }),
    function("fill-pointer", "vector", |s, a| fill_pointer(s, a[0]).map(Value::from)),
    function("(setf fill-pointer)", "position vector", |s, a| {
        set_fill_pointer(s, a[1], s.subscript(a[0], size(s, a[1])? + 1)?).map(|()| a[0])
    }),
    function("vector-push-extend", "item vector &optional extension", push),
    function("vector-push", "item vector", |s, a| {
        if fill_pointer(s, a[1])? < size(s, a[1])? || s.str(a[1]).is_some() { push(s, a) } else { Ok(Value::Nil) }
    }),
    function("vector-pop", "vector", |s, a| {
        let last =
            fill_pointer(s, a[0])?.checked_sub(1).ok_or_else(|| s.wrong_type("a vector with something in it", a[0]))?;
        s.element(a[0], last).and_then(|item| set_fill_pointer(s, a[0], last).map(|()| item))
    }),
    // Makes one array a copy of another, for `adjust-array`.
    function("%become", "array other", |s, a| {
        dimensions(s, a[0]).and(dimensions(s, a[1]))?;
        let new = s.lisp.object(a[1]).clone();
        Ok(s.lisp.object_mut(a[0]).map_or(a[1], |old| {
            *old = new;
            a[0]
        }))
    }),
];

fn dimensions(s: &Session, array: Value) -> Result<Vec<usize>> {
    match s.lisp.object(array) {
        Object::Array(array) => Ok(array.shape.clone().unwrap_or_else(|| vec![array.items.len()])),
        _ if s.str(array).is_some() => Ok(vec![s.sequence_length(array)?]),
        _ => Err(s.wrong_type("an array", array)),
    }
}

#[inline]
fn size(s: &Session, array: Value) -> Result<usize> {
    match s.lisp.object(array) {
        Object::Array(array) => Ok(array.items.len()),
        _ => s.str(array).ok_or_else(|| s.wrong_type("an array", array)).and_then(|_| s.sequence_length(array)),
    }
}

/// The row-major position of some subscripts.
#[inline]
fn position(s: &Session, array: Value, subscripts: &[Value]) -> Result<usize> {
    let whole = [size(s, array)?];
    let shape =
        if let Object::Array(array) = s.lisp.object(array) { array.shape.as_deref() } else { None }.unwrap_or(&whole);
    if shape.len() != subscripts.len() {
        return Err(s.wrong_type(
            &format!("an array with as many dimensions as there are subscripts ({})", subscripts.len()),
            array,
        ));
    }
    shape
        .iter()
        .zip(subscripts)
        .try_fold(0, |at, (&length, &subscript)| Ok(at * length + s.subscript(subscript, length)?))
}

fn get(s: &mut Session, a: &[Value]) -> Result<Value> {
    s.element(a[0], position(s, a[0], &a[1..])?)
}

fn set(s: &mut Session, a: &[Value]) -> Result<Value> {
    s.set_element(a[1], position(s, a[1], &a[2..])?, a[0])
}

fn fill_pointer(s: &Session, vector: Value) -> Result<usize> {
    match s.lisp.object(vector) {
        Object::Array(array) => array.fill_pointer,
        Object::String(_) => s.sequence_length(vector).ok(),
        _ => None,
    }
    .ok_or_else(|| s.wrong_type("a vector made with `:fill-pointer`", vector))
}

fn set_fill_pointer(s: &mut Session, vector: Value, position: usize) -> Result {
    fill_pointer(s, vector)?;
    match s.lisp.object_mut(vector) {
        Some(Object::Array(array)) => array.fill_pointer = Some(position),
        Some(Object::String(string)) => string.text = string.text.chars().take(position).collect(),
        _ => {}
    }
    Ok(())
}

fn push(s: &mut Session, a: &[Value]) -> Result<Value> {
    let at = fill_pointer(s, a[1])?;
    s.lisp.heap.fresh += 2 * size_of::<Value>();
    if let Some(Object::Array(array)) = s.lisp.object_mut(a[1]) {
        if at == array.items.len() {
            array.items.push(Value::Nil);
        }
        (array.items[at], array.fill_pointer) = (a[0], Some(at + 1));
    } else {
        s.write_to(a[1], s.need_character(a[0])?.encode_utf8(&mut [0; 4]))?;
    }
    Ok(at.into())
}

fn make_array(s: &mut Session, a: &[Value]) -> Result<Value> {
    let (keys, lengths) = (Keys::after(1, a), if a[0].int().is_some() { vec![a[0]] } else { s.need_list(a[0])? });
    let shape = lengths.iter().map(|&length| s.need_index(length)).collect::<Result<Vec<_>>>()?;
    s.subscript(shape.len().into(), MAX_RANK)?;
    s.lisp.check_room(
        shape.iter().fold(1, |size: usize, &length| size.saturating_mul(length.max(1))),
        size_of::<Value>(),
    )?;
    let element = keys.get(ELEMENT_TYPE).and_then(|name| s.symbol_name(name)).unwrap_or_default();
    let blank = match &*element {
        "CHARACTER" | "BASE-CHAR" | "STANDARD-CHAR" => Value::character('\0'),
        "SINGLE-FLOAT" => Value::single(0.0),
        "DOUBLE-FLOAT" => Value::double(0.0),
        _ => Value::Int(0),
    };
    let items = match keys.given(INITIAL_CONTENTS) {
        None => vec![keys.given(INITIAL_ELEMENT).unwrap_or(blank); shape.iter().product()],
        Some(contents) => shape.iter().try_fold(vec![contents], |rows, &length| {
            let row = |row| match s.sequence(row)? {
                (_, items) if items.len() == length => Ok(items),
                _ => Err(s.wrong_type(&format!("contents of length {length}"), row)),
            };
            rows.into_iter().map(row).collect::<Result<Vec<_>>>().map(|rows| rows.concat())
        })?,
    };
    let given = keys.get(FILL_POINTER).filter(|_| shape.len() == 1);
    let fill_pointer =
        given.map(|at| if at == Value::T { Ok(items.len()) } else { s.subscript(at, items.len() + 1) }).transpose()?;
    let array = Array { items: items.into(), shape: (shape.len() != 1).then_some(shape), fill_pointer };
    if array.shape.is_none() && matches!(blank, Value::Char(_)) {
        return s.new_sequence(Shape::String, array.active());
    }
    Ok(s.lisp.add(Object::Array(Shared::new(array))))
}
