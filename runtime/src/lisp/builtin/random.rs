//! Lisp's own random numbers, drawn as SBCL draws them.

use num_bigint::BigInt;
use rand_mt::Mt;

use super::super::Lisp;
use super::super::globals::RANDOM_STATE;
use super::super::object::{Object, RandomState};
use super::super::operator::{Operator, function};
use crate::lisp::{Embedding, Result, Session, Value, arg};
use crate::support::{Seed, Shared};

pub(super) const TABLE: &[Operator] = &[
    function("random", "limit &optional state", random),
    function("random-state-p", "value", |s, a| Ok(matches!(s.lisp.object(a[0]), Object::RandomState(_)).into())),
    function("make-random-state", "&optional state", |s, a| {
        s.lisp.has_drawn = true;
        if arg(a, 0) == Value::T {
            s.lisp.fresh_states += 1;
            let seed = Seed(s.default_seed()).of("make-random-state").nth(s.lisp.fresh_states);
            return Ok(s.lisp.random_state(seed.0));
        }
        let copy = state(s, arg(a, 0))?.clone();
        Ok(s.lisp.add(Object::RandomState(Shared::new(copy))))
    }),
    function("seed-random-state", "seed", |s, a| match a[0] {
        Value::Int(seed @ 0..) => {
            s.lisp.has_drawn = true;
            Ok(s.lisp.random_state(s.lisp.seeding.for_random_state(seed as u64)))
        }
        other => s.call_library("MAKE-RANDOM-STATE", &[other]),
    }),
];

impl Lisp {
    /// Starts Lisp's own `random` again from exactly this seed.
    pub fn seed_random(&mut self, seed: u64) {
        self.globals[RANDOM_STATE].value = self.random_state(seed);
    }

    pub(in crate::lisp) fn random_state(&mut self, seed: u64) -> Value {
        self.add(Object::RandomState(Shared::new(RandomState { seed, generator: None })))
    }
}

fn state(s: &mut Session, given: Value) -> Result<&mut RandomState> {
    let state = given.filled().unwrap_or(s.lisp.globals[RANDOM_STATE].value);
    if !matches!(s.lisp.object(state), Object::RandomState(_)) {
        return Err(s.wrong_type("a random state", state));
    }
    match s.lisp.object_mut(state) {
        Some(Object::RandomState(state)) => Ok(state),
        _ => unreachable!("the state was checked"),
    }
}

fn generator(s: &mut Session, given: Value) -> Result<&mut Mt> {
    let RandomState { seed, generator } = state(s, given)?;
    let with_key = |_| Mt::new_with_key([*seed as u32, (*seed >> 32) as u32]);
    Ok(generator.get_or_insert_with(|| Box::new(u32::try_from(*seed).map_or_else(with_key, Mt::new))))
}

/// Draws as SBCL does: a float takes its fraction's bits from the generator's words, and an integer is drawn with
/// just enough bits, again and again until it is below the limit.
fn random(s: &mut Session, a: &[Value]) -> Result<Value> {
    let big = (a[0].int().is_none() && s.is_integer(a[0])).then(|| s.big_integer(a[0])).transpose()?;
    if !s.real(a[0]).is_some_and(|limit| limit > 0.0)
        || big.is_none() && !matches!(a[0], Value::Int(_) | Value::Float(_) | Value::Double(_))
    {
        return Err(s.wrong_type("an integer or a float above zero", a[0]));
    }
    s.lisp.has_drawn = true;
    let words = generator(s, arg(a, 1))?;
    Ok(match a[0] {
        Value::Int(1) => Value::Int(0),
        Value::Int(limit) => loop {
            let mask = u64::MAX >> (limit - 1).leading_zeros();
            let high = if mask >> 32 == 0 { 0 } else { u64::from(words.next_u32()) << 32 };
            let drawn = ((high | u64::from(words.next_u32())) & mask) as i64;
            if drawn < limit {
                break Value::Int(drawn);
            }
        },
        Value::Float(limit) => {
            Value::single(limit.get() * (f32::from_bits(1_f32.to_bits() | words.next_u32() >> 8 & 0x7f_ffff) - 1.0))
        }
        Value::Double(limit) => {
            let fraction = u64::from(words.next_u32() >> 11 & 0xf_ffff) << 32 | u64::from(words.next_u32());
            Value::double(limit.get() * (f64::from_bits(1_f64.to_bits() | fraction) - 1.0))
        }
        _ => {
            let limit = big.unwrap_or_default();
            let drawn: Vec<_> = (0..limit.bits() / 32 + 3).map(|_| words.next_u32()).collect();
            s.integer(BigInt::from_slice(num_bigint::Sign::Plus, &drawn) % limit)?
        }
    })
}
