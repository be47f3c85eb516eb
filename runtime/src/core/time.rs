//! Simulated time, in whole milliseconds.

use crate::lisp::Value;

/// A moment or a span of simulated time.
pub type Millis = i64;

/// The latest time at which anything can happen: over four thousand years.
pub const END_OF_TIME: Millis = (1 << 47) - 1;

/// Seconds as milliseconds. As in ACT-R, the product is a single float and a half goes to the even neighbour.
#[inline]
pub fn millis(seconds: f32) -> Millis {
    whole(seconds * 1000.0)
}

/// Milliseconds rounded to whole ones, a half to the even neighbour.
#[inline]
pub(super) fn whole(exact: f32) -> Millis {
    // Adding this leaves no room for a fraction, so the sum rounds without a call into the maths library.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    if exact.abs() < END_OF_TIME as f32 {
        return (f64::from(exact) + SHIFT).to_bits() as Millis - SHIFT.to_bits() as Millis;
    }
    (exact as Millis).clamp(-END_OF_TIME, END_OF_TIME)
}

/// A Lisp number of seconds as milliseconds, rounded in the number's own precision.
#[inline]
pub fn millis_of(seconds: Value) -> Option<Millis> {
    let exact = match seconds {
        Value::Float(seconds) => return Some(millis(seconds.get())),
        Value::Ratio(ratio) => f64::from(ratio.get().0) * 1000.0 / f64::from(ratio.get().1),
        other => other.number()? * 1000.0,
    };
    Some((exact.round_ties_even() as Millis).clamp(-END_OF_TIME, END_OF_TIME))
}

/// Milliseconds as seconds.
#[inline]
pub fn seconds(time: Millis) -> f32 {
    time as f32 / 1000.0
}

/// A time as the trace shows it, such as `1.050`.
pub fn show(time: Millis) -> String {
    let mut text = String::new();
    spell(time, &mut text);
    text
}

/// Adds that to some text.
#[inline]
pub(super) fn spell(time: Millis, text: &mut String) {
    if time < 0 {
        text.push('-');
    }
    text.push_str(itoa::Buffer::new().format(time.unsigned_abs() / 1000));
    let fraction = (time.unsigned_abs() % 1000) as u32;
    text.push('.');
    text.extend([fraction / 100, fraction / 10 % 10, fraction % 10].map(|digit| char::from(b'0' + digit as u8)));
}
