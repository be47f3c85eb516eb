//! Arithmetic on Lisp's numbers: integers and ratios of any size, single and double floats, and complex numbers.
//!
//! Invariant: a rational is always in the smallest form that holds it, and a float is always finite.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::{BigRational, Ratio};
use num_traits::{Num, ToPrimitive};

use super::fault::limit;
use super::object::Object;
use crate::lisp::Value::{self, Double, Float, Int};
use crate::lisp::{Embedding, Error, Result, Session};

/// How many bits an integer may have.
pub(super) const MAX_INTEGER_BITS: u64 = 400_000;
/// How many a denominator may have; reducing a fraction takes quadratic time.
const MAX_DENOMINATOR_BITS: u64 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operation {
    #[inline]
    fn apply<T: Num>(self, a: T, b: T) -> T {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
        }
    }
}

pub(super) fn division_by_zero() -> Error {
    Error::new(
        "lisp::division_by_zero",
        "division by zero",
        "test for zero first, as in `(if (zerop n) 0 (/ total n))`",
    )
}

pub(super) fn too_large() -> Error {
    limit(
        "lisp::number_size",
        "this exact number is too large".into(),
        "use floats, as in `2.0` or `2d0`, in place of integers and ratios",
    )
}

/// A float of one precision or the other, unless it has overflowed.
#[inline]
pub(super) fn float(number: f64, double: bool) -> Result<Value> {
    let value = if double { Value::double(number) } else { Value::single(number as f32) };
    if value.number().is_some_and(f64::is_finite) {
        return Ok(value);
    }
    let help = "single floats reach 3.4e38; double floats, written as in `1d0`, reach 1.8d308";
    Err(Error::new("lisp::arithmetic", "the result is too large for a float, or is not a number", help))
}

pub(super) const fn is_float(value: Value) -> bool {
    matches!(value, Float(_) | Double(_))
}

pub(super) const fn is_double(value: Value) -> bool {
    matches!(value, Double(_))
}

/// A rational that is not on the heap, with room for one operation.
pub(super) fn small(value: Value) -> Option<Ratio<i128>> {
    match value {
        Int(number) => Some(i128::from(number).into()),
        Value::Ratio(ratio) => Some(Ratio::new_raw(ratio.get().0.into(), ratio.get().1.into())),
        _ => None,
    }
}

impl Session {
    pub(super) fn is_real(&self, value: Value) -> bool {
        value.number().is_some() || matches!(self.lisp.object(value), Object::Rational(_))
    }

    pub(super) fn is_number(&self, value: Value) -> bool {
        self.is_real(value) || self.is_complex(value)
    }

    pub(super) fn is_complex(&self, value: Value) -> bool {
        matches!(self.lisp.object(value), Object::Complex(_))
    }

    pub(super) fn is_integer(&self, value: Value) -> bool {
        matches!(value, Int(_)) || matches!(self.lisp.object(value), Object::Rational(number) if number.is_integer())
    }

    /// Any real number as a double float, including the integers and ratios that are too large for [`Value::number`].
    pub fn real(&self, value: Value) -> Option<f64> {
        value
            .number()
            .or_else(|| if let Object::Rational(number) = self.lisp.object(value) { number.to_f64() } else { None })
    }

    #[inline]
    pub(super) fn to_double(&self, value: Value) -> Result<f64> {
        self.real(value)
            .ok_or_else(|| self.wrong_type(if self.is_complex(value) { "a real number" } else { "a number" }, value))
    }

    /// The exact value of a real number.
    pub(super) fn exact_value(&self, value: Value) -> Result<BigRational> {
        Ok(match (value, self.lisp.object(value)) {
            (Int(number), _) => BigInt::from(number).into(),
            (Value::Ratio(ratio), _) => BigRational::new_raw(ratio.get().0.into(), ratio.get().1.into()),
            (_, Object::Rational(number)) => BigRational::clone(number),
            _ => BigRational::from_float(self.to_double(value)?)
                .ok_or_else(|| self.wrong_type("a finite number", value))?,
        })
    }

    pub(super) fn big_integer(&self, value: Value) -> Result<BigInt> {
        if self.is_integer(value) {
            Ok(self.exact_value(value)?.into_raw().0)
        } else {
            Err(self.wrong_type("an integer", value))
        }
    }

    pub(super) fn integer(&mut self, number: BigInt) -> Result<Value> {
        self.rational(number.into())
    }

    /// The value for a fraction that is in lowest terms.
    pub(super) fn rational(&mut self, number: BigRational) -> Result<Value> {
        match (number.numer().to_i64(), number.numer().to_i32().zip(number.denom().to_i32())) {
            (Some(whole), _) if number.is_integer() => Ok(Int(whole)),
            (_, Some((above, below))) => Ok(Value::ratio(above, below)),
            _ if number.numer().bits() > MAX_INTEGER_BITS || number.denom().bits() > MAX_DENOMINATOR_BITS => {
                Err(too_large())
            }
            _ => {
                // Work on huge numbers is slow enough for the host to be asked at each step.
                if number.numer().bits() > 4096 {
                    self.check_interruption()?;
                }
                Ok(self.lisp.add(Object::Rational(Arc::new(number))))
            }
        }
    }

    fn small_rational(&mut self, number: Ratio<i128>) -> Result<Value> {
        let (above, below) = number.into_raw();
        match (i64::try_from(above), i32::try_from(above), i32::try_from(below)) {
            (Ok(whole), _, Ok(1)) => Ok(Int(whole)),
            (_, Ok(above), Ok(below)) => Ok(Value::ratio(above, below)),
            _ => self.rational(BigRational::new_raw(above.into(), below.into())),
        }
    }

    /// The real and imaginary parts.
    pub(super) fn complex_parts(&self, value: Value) -> [Value; 2] {
        if let Object::Complex(parts) = self.lisp.object(value) { **parts } else { [value, Int(0)] }
    }

    pub(super) fn complex(&mut self, real: Value, imaginary: Value) -> Result<Value> {
        let (x, y, double) =
            (self.to_double(real)?, self.to_double(imaginary)?, is_double(real) || is_double(imaginary));
        let parts = if is_float(real) || is_float(imaginary) {
            [float(x, double)?, float(y, double)?]
        } else {
            [real, imaginary]
        };
        Ok(if parts[1] == Int(0) { real } else { self.lisp.add(Object::Complex(Arc::new(parts))) })
    }

    #[inline]
    pub(super) fn arithmetic(&mut self, operation: Operation, a: Value, b: Value) -> Result<Value> {
        if operation == Operation::Divide && b.number() == Some(0.0) && self.is_number(a) {
            return Err(division_by_zero());
        }
        if self.is_complex(a) || self.is_complex(b) {
            return self.complex_arithmetic(operation, a, b);
        }
        if is_float(a) || is_float(b) {
            let (x, y) = (self.to_double(a)?, self.to_double(b)?);
            let double = is_double(a) || is_double(b);
            return float(
                if double { operation.apply(x, y) } else { operation.apply(x as f32, y as f32).into() },
                double,
            );
        }
        self.exact_arithmetic(operation, a, b)
    }

    fn exact_arithmetic(&mut self, operation: Operation, a: Value, b: Value) -> Result<Value> {
        if let (Int(x), Int(y), false) = (a, b, operation == Operation::Divide) {
            return self.small_rational(operation.apply(i128::from(x), i128::from(y)).into());
        }
        if let Some((x, y)) = small(a).zip(small(b)) {
            return self.small_rational(operation.apply(x, y));
        }
        let (x, y) = (self.exact_value(a)?, self.exact_value(b)?);
        if x.is_integer() && y.is_integer() && operation != Operation::Divide {
            return self.integer(operation.apply(x.into_raw().0, y.into_raw().0));
        }
        self.rational(operation.apply(x, y))
    }

    #[cold]
    fn complex_arithmetic(&mut self, operation: Operation, x: Value, y: Value) -> Result<Value> {
        use Operation::{Add, Divide, Multiply, Subtract};
        let ([a, b], [c, d]) = (self.complex_parts(x), self.complex_parts(y));
        let mut products = |join, [p, q, r, t]: [Value; 4]| {
            let (left, right) = (self.arithmetic(Multiply, p, q)?, self.arithmetic(Multiply, r, t)?);
            self.arithmetic(join, left, right)
        };
        let (real, imaginary) = match operation {
            Add | Subtract => (self.arithmetic(operation, a, c)?, self.arithmetic(operation, b, d)?),
            Multiply => (products(Subtract, [a, c, b, d])?, products(Add, [a, d, b, c])?),
            Divide => {
                let (real, imaginary, scale) =
                    (products(Add, [a, c, b, d])?, products(Subtract, [b, c, a, d])?, products(Add, [c, c, d, d])?);
                (self.arithmetic(Divide, real, scale)?, self.arithmetic(Divide, imaginary, scale)?)
            }
        };
        self.complex(real, imaginary)
    }

    /// Orders two real numbers exactly, even when one is a float and the other is not.
    #[inline]
    pub(super) fn compare_reals(&self, a: Value, b: Value) -> Result<Ordering> {
        if let (Int(a), Int(b)) = (a, b) {
            return Ok(a.cmp(&b));
        }
        let is_exact = |value| is_float(value) || matches!(value, Int(number) if number.unsigned_abs() < 1 << 53);
        match self.to_double(a)?.partial_cmp(&self.to_double(b)?) {
            Some(order) if order.is_ne() || a == b || is_exact(a) && is_exact(b) => Ok(order),
            _ => {
                // `BigRational`'s own order recurses once for each term that the continued fractions share.
                let (a, b) = (self.exact_value(a)?, self.exact_value(b)?);
                Ok((a.numer() * b.denom()).cmp(&(b.numer() * a.denom())))
            }
        }
    }

    pub(super) fn numbers_equal(&self, a: Value, b: Value) -> Result<bool> {
        let ([a, b], [c, d]) = (self.complex_parts(a), self.complex_parts(b));
        Ok(self.compare_reals(a, c)?.is_eq() && self.compare_reals(b, d)?.is_eq())
    }
}
