//! The functions on numbers. As in SBCL, those of analysis work in double precision and round once.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Pow, Signed, Zero};

use super::super::number::Operation::{self, Add, Divide, Multiply, Subtract};
use super::super::number::{MAX_INTEGER_BITS, division_by_zero, float, is_double, is_float, small, too_large};
use super::super::operator::{Operator, function};
use crate::lisp::Value::{self, Double, Float, Int};
use crate::lisp::{Result, Session, arg};

pub(super) const TABLE: &[Operator] = &[
    function("+", "&rest numbers", |s, a| fold(s, Add, Int(0), a)),
    function("*", "&rest numbers", |s, a| fold(s, Multiply, Int(1), a)),
    function("-", "number &rest more", |s, a| {
        if a.len() == 1 { s.arithmetic(Multiply, Int(-1), a[0]) } else { fold(s, Subtract, Int(0), a) }
    }),
    function("/", "number &rest more", |s, a| fold(s, Divide, Int(1), a)),
    function("1+", "number", |s, a| s.arithmetic(Add, a[0], Int(1))),
    function("1-", "number", |s, a| s.arithmetic(Subtract, a[0], Int(1))),
    function("=", "number &rest more", |s, a| {
        a.iter().try_fold(true, |all, &b| Ok(s.numbers_equal(a[0], b)? && all)).map(Value::from)
    }),
    function("/=", "number &rest more", |s, a| {
        let mut pairs = (0..a.len()).flat_map(|at| a[..at].iter().map(move |&earlier| (earlier, a[at])));
        let differ = |all, (x, y)| s.count_step().and_then(|()| Ok(all && !s.numbers_equal(x, y)?));
        pairs.try_fold(true, differ).map(Value::from)
    }),
    function("<", "number &rest more", |s, a| ordered(s, a, Ordering::is_lt)),
    function(">", "number &rest more", |s, a| ordered(s, a, Ordering::is_gt)),
    function("<=", "number &rest more", |s, a| ordered(s, a, Ordering::is_le)),
    function(">=", "number &rest more", |s, a| ordered(s, a, Ordering::is_ge)),
    function("min", "number &rest more", |s, a| {
        a.iter().try_fold(a[0], |x, &y| Ok(if s.compare_reals(y, x)?.is_lt() { y } else { x }))
    }),
    function("max", "number &rest more", |s, a| {
        a.iter().try_fold(a[0], |x, &y| Ok(if s.compare_reals(y, x)?.is_gt() { y } else { x }))
    }),
    function("zerop", "number", |s, a| Ok(s.numbers_equal(a[0], Int(0))?.into())),
    function("plusp", "number", |s, a| Ok(s.compare_reals(a[0], Int(0))?.is_gt().into())),
    function("minusp", "number", |s, a| Ok(s.compare_reals(a[0], Int(0))?.is_lt().into())),
    function("evenp", "integer", |s, a| Ok(is_even(s, a[0])?.into())),
    function("oddp", "integer", |s, a| Ok((!is_even(s, a[0])?).into())),
    function("numberp", "value", |s, a| Ok(s.is_number(a[0]).into())),
    function("realp", "value", |s, a| Ok(s.is_real(a[0]).into())),
    function("complexp", "value", |s, a| Ok(s.is_complex(a[0]).into())),
    function("rationalp", "value", |s, a| Ok((s.is_real(a[0]) && !is_float(a[0])).into())),
    function("integerp", "value", |s, a| Ok(s.is_integer(a[0]).into())),
    function("floatp", "value", |_, a| Ok(is_float(a[0]).into())),
    function("abs", "number", |s, a| match s.complex_parts(a[0]) {
        [x, y] if s.is_complex(a[0]) => float(libm::hypot(s.to_double(x)?, s.to_double(y)?), is_double(x)),
        _ if s.to_double(a[0])?.is_sign_negative() => s.arithmetic(Multiply, Int(-1), a[0]),
        _ => Ok(a[0]),
    }),
    function("signum", "number", |s, a| {
        let sign = s.compare_reals(a[0], Int(0))? as i64;
        if is_float(a[0]) { float(sign as f64, is_double(a[0])) } else { Ok(Int(sign)) }
    }),
    function("floor", "number &optional divisor", |s, a| quotient(s, a, Rounding::Floor)),
    function("ceiling", "number &optional divisor", |s, a| quotient(s, a, Rounding::Ceiling)),
    function("truncate", "number &optional divisor", |s, a| quotient(s, a, Rounding::Truncate)),
    function("round", "number &optional divisor", |s, a| quotient(s, a, Rounding::Nearest)),
    function("mod", "number divisor", |s, a| Ok(divide(s, a[0], a[1], Rounding::Floor)?[1])),
    function("rem", "number divisor", |s, a| Ok(divide(s, a[0], a[1], Rounding::Truncate)?[1])),
    function("float", "number &optional prototype", |s, a| float(s.to_double(a[0])?, is_double(a[a.len() - 1]))),
    function("rational", "number", |s, a| s.rational(s.exact_value(a[0])?)),
    function("numerator", "rational", |s, a| s.integer(s.exact_value(a[0])?.into_raw().0)),
    function("denominator", "rational", |s, a| s.integer(s.exact_value(a[0])?.into_raw().1)),
    function("complex", "real &optional imaginary", |s, a| s.complex(a[0], a.get(1).copied().unwrap_or(Int(0)))),
    function("realpart", "number", |s, a| s.arithmetic(Multiply, Int(1), s.complex_parts(a[0])[0])),
    function("imagpart", "number", |s, a| {
        if s.is_complex(a[0]) { Ok(s.complex_parts(a[0])[1]) } else { s.arithmetic(Multiply, Int(0), a[0]) }
    }),
    function("gcd", "&rest integers", |s, a| integers(s, a, 0, |x, y| x.gcd(&y))),
    function("lcm", "&rest integers", |s, a| integers(s, a, 1, |x, y| x.lcm(&y))),
    function("logand", "&rest integers", |s, a| integers(s, a, -1, |x, y| x & y)),
    function("logior", "&rest integers", |s, a| integers(s, a, 0, |x, y| x | y)),
    function("logxor", "&rest integers", |s, a| integers(s, a, 0, |x, y| x ^ y)),
    function("lognot", "integer", |s, a| s.integer(!s.big_integer(a[0])?)),
    function("logcount", "integer", |s, a| Ok(Int(significant_bits(s, a[0])?.magnitude().count_ones() as i64))),
    function("integer-length", "integer", |s, a| Ok(Int(significant_bits(s, a[0])?.bits() as i64))),
    function("ash", "integer count", |s, a| match (s.big_integer(a[0])?, s.need_integer(a[1])?) {
        (number, count @ ..=0) => s.integer(number >> count.unsigned_abs()),
        (number, count) if count as u64 <= MAX_INTEGER_BITS => s.integer(number << count),
        _ => Err(too_large()),
    }),
    function("isqrt", "integer", |s, a| match s.big_integer(a[0])? {
        number if number.is_negative() => Err(s.wrong_type("an integer from 0 up", a[0])),
        number => s.integer(number.sqrt()),
    }),
    function("sqrt", "number", |s, a| match s.real(a[0]) {
        Some(x) if x >= 0.0 => float(x.sqrt(), is_double(a[0])),
        Some(x) => complex_float(s, 0.0, (-x).sqrt(), a),
        None => power(s, a[0], Value::ratio(1, 2)),
    }),
    function("expt", "base power", |s, a| power(s, a[0], a[1])),
    function("log", "number &optional base", logarithm),
    function("exp", "number", |s, a| analytic(s, a, libm::exp)),
    function("sin", "radians", |s, a| analytic(s, a, libm::sin)),
    function("cos", "radians", |s, a| analytic(s, a, libm::cos)),
    function("tan", "radians", |s, a| analytic(s, a, libm::tan)),
    function("asin", "number", |s, a| inverse_circular(s, a, libm::asin, -1.0)),
    function("acos", "number", |s, a| inverse_circular(s, a, libm::acos, 1.0)),
    function("atan", "y &optional x", |s, a| {
        float(libm::atan2(s.to_double(a[0])?, s.to_double(arg(a, 1).filled().unwrap_or(Int(1)))?), any_double(a))
    }),
    function("sinh", "number", |s, a| analytic(s, a, libm::sinh)),
    function("cosh", "number", |s, a| analytic(s, a, libm::cosh)),
    function("tanh", "number", |s, a| analytic(s, a, libm::tanh)),
    function("asinh", "number", |s, a| analytic(s, a, libm::asinh)),
    function("acosh", "number", |s, a| analytic(s, a, libm::acosh)),
    function("atanh", "number", |s, a| analytic(s, a, libm::atanh)),
    // The limit of a `dotimes`, checked once.
    function("%count", "count", |s, a| {
        if s.is_real(a[0]) { Ok(a[0]) } else { Err(s.wrong_type("a number of times to repeat", a[0])) }
    }),
    // The `by` of a `loop`, which would never end on another.
    function("%step", "step", |s, a| {
        if s.real(a[0]).is_some_and(|step| step > 0.0) {
            return Ok(a[0]);
        }
        let message = format!("this `loop` cannot step by {}", s.quoted_briefly(a[0]));
        Err(crate::lisp::Error::new(
            "lisp::type",
            message,
            "give `by` a number above 0; to count down, write `downto` or `above`",
        ))
    }),
];

fn fold(s: &mut Session, operation: Operation, identity: Value, numbers: &[Value]) -> Result<Value> {
    let (first, others) = if numbers.len() > 1 { (numbers[0], &numbers[1..]) } else { (identity, numbers) };
    others.iter().try_fold(first, |total, &number| s.arithmetic(operation, total, number))
}

fn ordered(s: &Session, numbers: &[Value], holds: fn(Ordering) -> bool) -> Result<Value> {
    s.to_double(numbers[0])?;
    numbers.windows(2).try_fold(true, |all, pair| Ok(all && holds(s.compare_reals(pair[0], pair[1])?))).map(Value::from)
}

fn is_even(s: &Session, value: Value) -> Result<bool> {
    value.int().map_or_else(|| Ok(s.big_integer(value)?.is_even()), |number| Ok(number % 2 == 0))
}

fn integers(s: &mut Session, numbers: &[Value], identity: i64, combine: fn(BigInt, BigInt) -> BigInt) -> Result<Value> {
    numbers
        .iter()
        .try_fold(Int(identity), |total, &number| s.integer(combine(s.big_integer(total)?, s.big_integer(number)?)))
}

/// The bits of an integer that differ from its sign.
fn significant_bits(s: &Session, value: Value) -> Result<BigInt> {
    s.big_integer(value).map(|number| if number.is_negative() { !number } else { number })
}

fn any_double(numbers: &[Value]) -> bool {
    numbers.iter().copied().any(is_double)
}

fn analytic(s: &Session, a: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    float(function(s.to_double(a[0])?), is_double(a[0]))
}

fn complex_float(s: &mut Session, real: f64, imaginary: f64, from: &[Value]) -> Result<Value> {
    let double = from.iter().any(|&number| is_double(s.complex_parts(number)[0]));
    s.complex(float(real, double)?, float(imaginary, double)?)
}

/// Rounding can push a cosine just past one, so models do meet the complex results.
fn inverse_circular(s: &mut Session, a: &[Value], function: fn(f64) -> f64, sign: f64) -> Result<Value> {
    match s.to_double(a[0])? {
        x if x.abs() <= 1.0 => analytic(s, a, function),
        x => complex_float(s, function(x.signum()), sign * x.signum() * libm::acosh(x.abs()), a),
    }
}

/// The logarithm of a number's magnitude, and its angle.
fn polar_log(s: &Session, number: Value) -> Result<(f64, f64)> {
    let [x, y] = s.complex_parts(number);
    let (x, y) = (s.to_double(x)?, s.to_double(y)?);
    if x.is_infinite() {
        let exact = s.exact_value(number)?.to_integer();
        let spare = exact.bits().saturating_sub(64);
        let leading = num_traits::ToPrimitive::to_f64(&(exact.abs() >> spare)).unwrap_or(1.0);
        return Ok((libm::log(leading) + spare as f64 * std::f64::consts::LN_2, libm::atan2(0.0, x)));
    }
    if x == 0.0 && y == 0.0 { Err(division_by_zero()) } else { Ok((libm::log(libm::hypot(x, y)), libm::atan2(y, x))) }
}

fn logarithm(s: &mut Session, a: &[Value]) -> Result<Value> {
    if a[0].number() == Some(0.0) {
        return Err(crate::lisp::Error::new("lisp::division_by_zero", "zero has no logarithm", "test for zero first"));
    }
    let Some(&base) = a.get(1) else {
        let (size, angle) = polar_log(s, a[0])?;
        return if angle == 0.0 { float(size, is_double(a[0])) } else { complex_float(s, size, angle, a) };
    };
    match a[0].number().zip(base.number()) {
        Some((x, y)) if x > 0.0 && y > 0.0 && (s.is_integer(a[0]) && s.is_integer(base) || any_double(a)) => {
            float(libm::log2(x) / libm::log2(y), any_double(a))
        }
        _ => {
            let (above, below) = (logarithm(s, &a[..1])?, logarithm(s, &[base])?);
            s.arithmetic(Divide, above, below)
        }
    }
}

fn power(s: &mut Session, base: Value, exponent: Value) -> Result<Value> {
    if let (Int(count), false) = (exponent, is_float(base)) {
        return exact_power(s, base, count);
    }
    match s.real(base).zip(s.real(exponent)) {
        Some((0.0, y)) if y < 0.0 => Err(division_by_zero()),
        Some((x, y)) if x >= 0.0 || y.fract() == 0.0 => {
            let double = any_double(&[base, exponent]);
            let narrow = |number: f64| {
                if double || !is_float(base) && !is_float(exponent) { number } else { f64::from(number as f32) }
            };
            float(libm::pow(narrow(x), if is_float(base) { y } else { narrow(y) }), double)
        }
        _ => {
            let ((size, angle), y) = (polar_log(s, base)?, s.to_double(exponent)?);
            let length = libm::exp(size * y);
            complex_float(s, length * libm::cos(angle * y), length * libm::sin(angle * y), &[base, exponent])
        }
    }
}

fn exact_power(s: &mut Session, base: Value, count: i64) -> Result<Value> {
    let times = count.unsigned_abs();
    let product = if let Some(quick) = base.int().and_then(|base| base.checked_pow(times.try_into().ok()?)) {
        Int(quick)
    } else if s.is_complex(base) {
        (0..64).rev().try_fold(Int(1), |product, bit| {
            let square = s.arithmetic(Multiply, product, product)?;
            s.arithmetic(Multiply, square, if times >> bit & 1 == 1 { base } else { Int(1) })
        })?
    } else {
        let (above, below) = s.exact_value(base)?.into_raw();
        if (above.bits().max(below.bits()) - 1).saturating_mul(times) > MAX_INTEGER_BITS {
            return Err(too_large());
        }
        s.rational(BigRational::new_raw(Pow::pow(above, times), Pow::pow(below, times)))?
    };
    if count < 0 { s.arithmetic(Divide, Int(1), product) } else { Ok(product) }
}

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    Nearest,
}

impl Rounding {
    fn quotient<T: Integer + Signed + Clone>(self, above: T, below: T) -> T {
        let (floor, rest) = above.div_mod_floor(&below);
        let up = !rest.is_zero()
            && match self {
                Self::Floor => false,
                Self::Ceiling => true,
                Self::Truncate => floor.is_negative(),
                Self::Nearest => (rest.clone() + rest).abs().cmp(&below.abs()).then(floor.is_odd().cmp(&false)).is_gt(),
            };
        if up { floor + T::one() } else { floor }
    }
}

fn quotient(s: &mut Session, a: &[Value], rounding: Rounding) -> Result<Value> {
    let both = divide(s, a[0], a.get(1).copied().unwrap_or(Int(1)), rounding)?;
    Ok(s.lisp.values(&both))
}

/// The whole quotient and the remainder.
fn divide(s: &mut Session, number: Value, divisor: Value, rounding: Rounding) -> Result<[Value; 2]> {
    if let (Int(above), Int(below @ 1..0x4000_0000)) = (number, divisor)
        && let whole = rounding.quotient(above, below)
        && let Some(taken) = whole.checked_mul(below)
    {
        return Ok([Int(whole), Int(above - taken)]);
    }
    s.to_double(number)?;
    if s.to_double(divisor)? == 0.0 && s.exact_value(divisor)?.is_zero() {
        return Err(division_by_zero());
    }
    let whole = if is_float(number) || is_float(divisor) {
        let ratio = s.arithmetic(Divide, number, divisor)?.number().unwrap_or_default();
        // A float quotient may have rounded up to a whole number, so the remainder decides the last step.
        let whole = ratio.trunc();
        if whole.abs() < 9e18 { Int(whole as i64) } else { s.rational(s.exact_value(Value::double(whole))?)? }
    } else if let Some(whole) = small(number)
        .zip(small(divisor))
        .and_then(|(x, y)| i64::try_from(rounding.quotient(x.numer() * y.denom(), x.denom() * y.numer())).ok())
    {
        Int(whole)
    } else {
        let (x, y) = (s.exact_value(number)?, s.exact_value(divisor)?);
        s.integer(rounding.quotient(x.numer() * y.denom(), x.denom() * y.numer()))?
    };
    let taken = s.arithmetic(Multiply, whole, divisor)?;
    let rest = s.arithmetic(Subtract, number, taken)?;
    if !matches!(rest, Float(_) | Double(_)) || rest.number() == Some(0.0) {
        return Ok([whole, rest]);
    }
    let negative = (s.to_double(number)? < 0.0) != (s.to_double(divisor)? < 0.0);
    let away_from_zero = match rounding {
        Rounding::Floor => negative,
        Rounding::Ceiling => !negative,
        Rounding::Truncate => false,
        Rounding::Nearest => {
            let (left, half) = (s.to_double(rest)?.abs(), s.to_double(divisor)?.abs() / 2.0);
            left > half || left == half && s.to_double(whole)? % 2.0 != 0.0
        }
    };
    Ok(match (away_from_zero, negative) {
        (true, true) => [s.arithmetic(Subtract, whole, Int(1))?, s.arithmetic(Add, rest, divisor)?],
        (true, false) => [s.arithmetic(Add, whole, Int(1))?, s.arithmetic(Subtract, rest, divisor)?],
        (false, _) => [whole, rest],
    })
}
