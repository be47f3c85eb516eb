//! The common cases of the commonest functions, which instructions do in place.
//!
//! Invariant: each gives what the ordinary function would give, or else nothing, having changed nothing.

use std::cmp::Ordering;

use num_integer::Integer;

use super::super::equality::plain_hash;
use super::super::heap::Heap;
use super::super::names::UNBOUND;
use super::super::object::{Instance, Object};
use super::super::table::Table;
use crate::lisp::Handle;
use crate::lisp::Value::{self, Cons, Double, Float, Int, Nil};

/// How far along a list an instruction goes. The ordinary function hears the host, and notices circles.
const SHORT_WALK: usize = 4096;

/// The orders of two numbers in which a comparison holds: one bit each for less, equal and greater.
#[derive(Clone, Copy)]
pub(in crate::lisp) struct Order(pub u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lisp) enum Unary {
    Car,
    Cdr,
    Second,
    Third,
    Cddr,
    Length,
    IsCons,
    IsList,
    IsSymbol,
    IsNumber,
    IsEven,
    IsOdd,
    Count,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Float,
    Floor,
    Round,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lisp) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Mod,
    Floor,
    Power,
    Min,
    Max,
    Ash,
    And,
    Or,
    Xor,
    Equal,
    Cons,
    Extend,
    Nth,
    Member,
    Assoc,
    Getf,
    Element,
    Gethash,
    Slot,
    SetCar,
    SetCdr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lisp) enum Ternary {
    Element,
    Gethash,
    SetElement,
    SetGethash,
    SetSlot,
}

impl Order {
    #[inline(always)]
    pub fn holds(self, a: &Value, b: &Value) -> Option<bool> {
        let order = match (a, b) {
            (Int(a), Int(b)) => a.cmp(b),
            (Float(a), Float(b)) => a.get().partial_cmp(&b.get())?,
            (Value::Ratio(_), _) | (_, Value::Ratio(_)) => order_of_fractions(a, b)?,
            _ => exact(a)?.partial_cmp(&exact(b)?)?,
        };
        Some(self.0 >> (order as i8 + 1) & 1 == 1)
    }
}

/// A number that a double float holds exactly.
#[inline(always)]
fn exact(number: &Value) -> Option<f64> {
    match *number {
        Int(number) if number.unsigned_abs() < 1 << 53 => Some(number as f64),
        Float(number) => Some(number.get().into()),
        Double(number) => Some(number.get()),
        _ => None,
    }
}

/// A numerator and a denominator that are small enough to multiply by others.
#[inline(always)]
fn fraction(number: &Value) -> Option<(i64, i64)> {
    match *number {
        Int(whole) => Some((i32::try_from(whole).ok()?.into(), 1)),
        Value::Ratio(ratio) => Some((ratio.get().0.into(), ratio.get().1.into())),
        _ => None,
    }
}

#[inline(never)]
fn order_of_fractions(a: &Value, b: &Value) -> Option<Ordering> {
    let ((a, b), (c, d)) = (fraction(a)?, fraction(b)?);
    Some((a * d).cmp(&(c * b)))
}

/// Arithmetic that takes or gives a fraction.
#[inline(never)]
fn in_fractions(kind: Binary, x: &Value, y: &Value) -> Option<Value> {
    let ((a, b), (c, d)) = (fraction(x)?, fraction(y)?);
    let (above, below) = match kind {
        Binary::Add => (a * d + c * b, b * d),
        Binary::Subtract => (a * d - c * b, b * d),
        Binary::Multiply => (a * c, b * d),
        Binary::Divide if c != 0 => (a * d * c.signum(), b * c.abs()),
        _ => return None,
    };
    let common = above.gcd(&below);
    match (above / common, below / common) {
        (whole, 1) => Some(Int(whole)),
        (above, below) => Some(Value::ratio(above.try_into().ok()?, below.try_into().ok()?)),
    }
}

/// `eql`, unless one has to look into two objects.
#[inline(always)]
pub(super) fn same(heap: &Heap, a: &Value, b: &Value) -> Option<bool> {
    let is_number = matches!(heap.object(a), Object::Rational(_) | Object::Complex(_));
    (!is_number).then(|| a == b)
}

#[inline(always)]
fn single(number: f32) -> Option<Value> {
    number.is_finite().then_some(Value::single(number))
}

/// A float of the precision that these two numbers call for.
#[inline(always)]
fn in_floats(a: &Value, b: &Value, singles: fn(f32, f32) -> f32, doubles: fn(f64, f64) -> f64) -> Option<Value> {
    match (a, b) {
        (&Float(a), &Float(b)) => single(singles(a.get(), b.get())),
        (&Float(a), &Int(b)) => single(singles(a.get(), b as f64 as f32)),
        (&Int(a), &Float(b)) => single(singles(a as f64 as f32, b.get())),
        (Double(_), _) | (_, Double(_)) => {
            Some(doubles(exact(a)?, exact(b)?)).filter(|it| it.is_finite()).map(Value::double)
        }
        _ => None,
    }
}

/// A function of analysis, worked out in double precision and rounded once.
#[inline(always)]
fn analytic(number: &Value, function: fn(f64) -> f64) -> Option<Value> {
    let result = function(exact(number)?);
    if let Double(_) = number { result.is_finite().then_some(Value::double(result)) } else { single(result as f32) }
}

#[inline(always)]
fn rounded(number: &Value, round: fn(f64) -> f64) -> Option<Value> {
    exact(number).filter(|number| number.abs() < 4e6).map(|number| Int(round(number) as i64))
}

#[inline(always)]
pub(super) fn halves<'h>(heap: &'h Heap, list: &Value) -> Option<&'h (Value, Value)> {
    match *list {
        Cons(cell) => Some(heap.cells.get(cell)),
        Nil => Some(&(Nil, Nil)),
        _ => None,
    }
}

#[inline(always)]
fn tail<'h>(heap: &'h Heap, list: &'h Value, count: usize) -> Option<&'h Value> {
    (0..count).try_fold(list, |list, _| halves(heap, list).map(|(_, rest)| rest))
}

/// The first tail of a list whose cell `accepts` takes, or `nil`.
#[inline(always)]
fn search<'h>(
    heap: &'h Heap,
    mut list: &'h Value,
    mut accepts: impl FnMut(&'h (Value, Value)) -> Option<bool>,
) -> Option<&'h Value> {
    for _ in 0..SHORT_WALK {
        let Cons(cell) = *list else { return list.is_nil().then_some(list) };
        let cell = heap.cells.get(cell);
        if accepts(cell)? {
            return Some(list);
        }
        list = &cell.1;
    }
    None
}

#[inline(never)]
fn list_length(heap: &Heap, list: &Value) -> Option<usize> {
    let mut length = 0;
    search(heap, list, |_| {
        length += 1;
        Some(false)
    })?;
    Some(length)
}

/// `member`, `assoc` or `getf`.
#[inline(never)]
fn look_up<'h>(kind: Binary, heap: &'h Heap, item: &Value, list: &'h Value) -> Option<&'h Value> {
    match kind {
        Binary::Member => search(heap, list, |(own, _)| same(heap, item, own)),
        Binary::Assoc => {
            let found =
                search(heap, list, |(pair, _)| Some(pair.is_true() && same(heap, item, &halves(heap, pair)?.0)?));
            Some(&halves(heap, found?)?.0)
        }
        _ => {
            let mut is_key = false;
            let found = search(heap, list, |(key, _)| {
                is_key = !is_key;
                Some(is_key && same(heap, item, key)?)
            });
            Some(&halves(heap, tail(heap, found?, 1)?)?.0)
        }
    }
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, heap: &Heap, a: &Value) -> Option<Value> {
        Some(match self {
            Self::Car => halves(heap, a)?.0,
            Self::Cdr => halves(heap, a)?.1,
            Self::Second => halves(heap, tail(heap, a, 1)?)?.0,
            Self::Third => halves(heap, tail(heap, a, 2)?)?.0,
            Self::Cddr => *tail(heap, a, 2)?,
            Self::Length => match heap.object(a) {
                Object::Array(array) if array.shape.is_none() => array.length().into(),
                Object::String(string) if string.ascii => string.text.len().into(),
                _ => list_length(heap, a)?.into(),
            },
            Self::IsCons => matches!(a, Cons(_)).into(),
            Self::IsList => matches!(a, Cons(_) | Nil).into(),
            Self::IsSymbol => matches!(a, Value::Symbol(_) | Nil).into(),
            Self::IsNumber if matches!(a, Value::Object(_)) => return None,
            Self::IsNumber => matches!(a, Int(_) | Float(_) | Double(_) | Value::Ratio(..)).into(),
            Self::IsEven => (a.int()? & 1 == 0).into(),
            Self::IsOdd => (a.int()? & 1 == 1).into(),
            Self::Count => Int(a.int()?),
            Self::Negate => return Binary::Multiply.on_numbers(&Int(-1), a),
            Self::Abs => match *a {
                Int(number) => Int(number.checked_abs()?),
                Value::Ratio(ratio) => Value::ratio(ratio.get().0.checked_abs()?, ratio.get().1),
                _ => return analytic(a, f64::abs),
            },
            Self::Sqrt => return analytic(a, f64::sqrt),
            Self::Exp => return analytic(a, libm::exp),
            Self::Float => return analytic(a, |number| number),
            Self::Floor => return rounded(a, f64::floor),
            Self::Round => return rounded(a, f64::round_ties_even),
        })
    }
}

impl Binary {
    /// Those that need no heap.
    #[inline(always)]
    pub fn on_numbers(self, a: &Value, b: &Value) -> Option<Value> {
        if let (&Int(x), &Int(y)) = (a, b) {
            return self.on_integers(x, y).map(Int).or_else(|| in_fractions(self, a, b));
        }
        self.on_floats(a, b).or_else(|| in_fractions(self, a, b))
    }

    #[inline(always)]
    fn on_floats(self, a: &Value, b: &Value) -> Option<Value> {
        match self {
            Self::Add => in_floats(a, b, |a, b| a + b, |a, b| a + b),
            Self::Subtract => in_floats(a, b, |a, b| a - b, |a, b| a - b),
            Self::Multiply => in_floats(a, b, |a, b| a * b, |a, b| a * b),
            Self::Divide => in_floats(a, b, |a, b| a / b, |a, b| a / b),
            Self::Min => Some(if Order(1).holds(b, a)? { *b } else { *a }),
            Self::Max => Some(if Order(4).holds(b, a)? { *b } else { *a }),
            Self::Mod => matches!((a, b), (Float(a), Float(b)) if (0.0..b.get()).contains(&a.get())).then_some(*a),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => (a.checked_rem(b)? == 0).then(|| a / b),
            Self::Mod if b > 0 && b & (b - 1) == 0 => Some(a & (b - 1)),
            Self::Mod => (b > 0).then(|| a.rem_euclid(b)),
            Self::Floor => (b > 0).then(|| a.div_euclid(b)),
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Ash if b <= 0 => Some(a >> b.unsigned_abs().min(63)),
            Self::Ash => (b < 64 && a << b >> b == a).then(|| a << b),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            _ => None,
        }
    }

    /// Those that do.
    #[inline(always)]
    pub fn on_data(self, heap: &mut Heap, a: &Value, b: &Value) -> Option<Value> {
        Some(match self {
            Self::Equal if matches!(a, Cons(_) | Value::Object(_) | Value::Text(_)) => return None,
            Self::Equal => same(heap, a, b)?.into(),
            Self::Cons => heap.cons(a.copied(), b.copied()),
            Self::Extend => {
                let Cons(last) = *a else { return a.is_nil().then(|| heap.cons(b.copied(), Nil)) };
                let Cons(new) = heap.cons(b.copied(), Nil) else { return None };
                heap.set_rest(last, Cons(new));
                Cons(new)
            }
            Self::Nth => halves(heap, tail(heap, b, index(a).filter(|&count| count < SHORT_WALK)?)?)?.0,
            Self::Member | Self::Assoc => *look_up(self, heap, a, b)?,
            Self::Getf => *look_up(self, heap, b, a)?,
            Self::Element => match heap.object(a) {
                Object::Array(array) if array.shape.is_none() => *array.items.get(index(b)?)?,
                Object::String(string) if string.ascii => {
                    Value::character((*string.text.as_bytes().get(index(b)?)?).into())
                }
                _ => return None,
            },
            Self::Gethash => return Ternary::Gethash.apply(heap, a, b, &Nil),
            Self::Slot => *slot(heap, a, b).filter(|&(_, value)| *value != UNBOUND)?.1,
            Self::SetCar | Self::SetCdr => {
                let Cons(cell) = *b else { return None };
                if self == Self::SetCar {
                    heap.cells.get_mut(cell).0 = *a
                } else {
                    heap.set_rest(cell, *a)
                }
                *a
            }
            _ => return self.on_numbers(a, b),
        })
    }
}

#[inline(always)]
fn index(value: &Value) -> Option<usize> {
    value.int()?.try_into().ok()
}

/// The position and the value of an instance's own slot.
#[inline(always)]
fn slot<'h>(heap: &'h Heap, instance: &Value, name: &Value) -> Option<(usize, &'h Value)> {
    let (Object::Instance(instance), Value::Symbol(name)) = (heap.object(instance), name) else { return None };
    let Object::Class(class) = heap.object(&instance.class) else { return None };
    let at = class.slots.iter().position(|own| own == name)?;
    Some((at, instance.slots.get(at).filter(|value| !matches!(heap.object(value), Object::ClosedVariable(_)))?))
}

/// A table, and where a symbol or an integer is in it.
#[inline(always)]
fn entry<'h>(heap: &'h Heap, key: &Value, table: &Value) -> Option<(&'h Table, Option<usize>)> {
    let Object::Table(table) = heap.object(table) else { return None };
    Some((table, table.find(plain_hash(table.test, key)?, |known| known == *key)))
}

impl Ternary {
    #[inline(never)]
    pub fn apply(self, heap: &mut Heap, a: &Value, b: &Value, c: &Value) -> Option<Value> {
        match self {
            Self::Element => {
                let Object::Array(array) = heap.object(a) else { return None };
                let (&[rows, columns], row, column) = (array.shape.as_deref()?, index(b)?, index(c)?) else {
                    return None;
                };
                return (row < rows && column < columns).then(|| array.items[row * columns + column]);
            }
            Self::Gethash => {
                let (table, at) = entry(heap, a, b)?;
                return at.map_or(Some(*c), |at| Some(table.pair(at)?.1));
            }
            Self::SetElement => {
                let (Object::Array(array), at) = (heap.object_mut(b)?, index(c)?) else { return None };
                (array.shape.is_none() && at < array.items.len()).then(|| array.items[at] = *a)?;
            }
            Self::SetGethash => {
                let (at, Object::Table(table)) = (entry(heap, b, c)?.1?, heap.object_mut(c)?) else { return None };
                table.set(at, *a);
            }
            Self::SetSlot => set_slot(heap, b, slot(heap, b, c)?.0, a)?,
        }
        Some(*a)
    }
}

#[inline(always)]
pub(super) fn set_slot(heap: &mut Heap, instance: &Value, at: usize, value: &Value) -> Option<()> {
    let Object::Instance(instance) = heap.object_mut(instance)? else { return None };
    *instance.slots.get_mut(at)? = value.copied();
    Some(())
}

/// A field of a structure that is of this class, or of one that includes it and so has the field in the same place.
#[inline(always)]
pub(super) fn field<'h>(heap: &'h Heap, structure: &Value, class: Handle, at: usize) -> Option<&'h Value> {
    let Object::Instance(instance) = heap.object(structure) else { return None };
    let is_own = matches!(instance.class, Value::Object(own) if own == class);
    instance.slots.get(at).filter(|_| is_own || inherits_field(heap, instance, class, at))
}

#[inline(never)]
fn inherits_field(heap: &Heap, instance: &Instance, class: Handle, at: usize) -> bool {
    matches!((heap.object(&instance.class), heap.objects.get(class)), (Object::Class(own), Object::Class(wanted))
        if own.precedence.contains(&wanted.name) && own.slots.get(at) == wanted.slots.get(at))
}
