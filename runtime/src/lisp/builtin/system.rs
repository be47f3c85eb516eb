//! Random numbers, time, and the raising and catching of errors.

use std::time::{Duration, SystemTime};

use mindfield_grammar::{Diagnostic, did_you_mean};
use num_bigint::BigInt;
use rand_mt::Mt;

use super::super::Lisp;
use super::super::globals::RANDOM_STATE;
use super::super::load::QUIT;
use super::super::object::Object;
use super::super::operator::{Operator, function};
use crate::command::arg;
use crate::{Error, Result, Seed, Session, Shared, Value};

/// The code of an error that Lisp code raised, and that its handlers have therefore seen.
const SIGNALLED: &str = "lisp::error";
/// A long `sleep` hears the host this often.
const NAP: Duration = Duration::from_millis(100);

pub(super) const TABLE: &[Operator] = &[
    function("random", "limit &optional state", random),
    function("random-state-p", "value", |s, a| Ok(matches!(s.lisp.object(a[0]), Object::RandomState(_)).into())),
    function("make-random-state", "&optional state", |s, a| {
        s.lisp.has_drawn = true;
        if arg(a, 0) == Value::T {
            s.lisp.fresh_states += 1;
            let seed = Seed(s.options.default_seed).of("make-random-state").nth(s.lisp.fresh_states);
            return Ok(s.lisp.random_state(seed.0));
        }
        let state = generator(s, arg(a, 0))?.clone();
        Ok(s.lisp.add(Object::RandomState(Shared::new(state))))
    }),
    function("seed-random-state", "seed", |s, a| match a[0] {
        Value::Int(seed @ 0..) => {
            s.lisp.has_drawn = true;
            Ok(s.lisp.random_state(s.lisp.seeding.for_random_state(seed as u64)))
        }
        other => s.call_library("MAKE-RANDOM-STATE", &[other]),
    }),
    function("get-internal-real-time", "", |_, _| {
        Ok(Value::Int(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64))
    }),
    function("sleep", "seconds", |s, a| {
        let mut left = Duration::try_from_secs_f64(s.to_double(a[0])?)
            .map_err(|_| s.wrong_type("a number of seconds from 0 up", a[0]))?;
        while let Some(host) = s.console.host().cloned().filter(|_| !left.is_zero()) {
            s.poll()?;
            let started = std::time::Instant::now();
            host.wait(left.min(NAP));
            // A host that does not wait is not asked again.
            left = if started.elapsed() < NAP / 2 { Duration::ZERO } else { left.saturating_sub(NAP) };
        }
        Ok(Value::Nil)
    }),
    function("%quit", "", |_, _| Err(Error::Halt(Diagnostic::error(QUIT, "the program called `quit`")))),
    function("%fail", "message", |s, a| Err(Diagnostic::error(SIGNALLED, s.need_string(a[0])?).into())),
    function("%warn", "message", |s, a| {
        s.warn(Diagnostic::warning("lisp::warning", s.need_string(a[0])?));
        Ok(Value::Nil)
    }),
    // Fails with a message, offering the known name that is nearest to a word.
    function("%unknown", "message word known otherwise", |s, a| {
        let known = s.lisp.items(a[2]).map(|name| s.prin1(name).to_lowercase());
        Err(Error::new(
            "lisp::arguments",
            s.need_string(a[0])?,
            did_you_mean(&s.prin1(a[1]), known, &s.need_string(a[3])?),
        ))
    }),
    // Calls a function; a fault in the evaluator or a command is shown to the handler, which may exit.
    function("%on-fault", "handler function", |s, a| match s.tail_call(a[1], &[]) {
        Err(Error::Fault(fault)) if fault.code != SIGNALLED => {
            let arguments = [s.symbol_named(condition_type(fault.code)), s.lisp.string(&fault.message)];
            s.call(a[0], &arguments).and(Err(fault.into()))
        }
        other => other,
    }),
];

fn condition_type(code: &str) -> &'static str {
    match code {
        "lisp::type" | "lisp::argument" => "TYPE-ERROR",
        "lisp::division_by_zero" => "DIVISION-BY-ZERO",
        "lisp::arithmetic" => "FLOATING-POINT-OVERFLOW",
        "lisp::undefined_function" | "lisp::unsupported" => "UNDEFINED-FUNCTION",
        "lisp::unbound_variable" => "UNBOUND-VARIABLE",
        "lisp::unbound_slot" => "UNBOUND-SLOT",
        "lisp::arguments" | "lisp::syntax" => "PROGRAM-ERROR",
        "lisp::throw" => "CONTROL-ERROR",
        "lisp::parse" => "PARSE-ERROR",
        "read::unclosed" | "read::unfinished" => "END-OF-FILE",
        _ if code.starts_with("read::") => "READER-ERROR",
        _ if code.starts_with("file::") => "FILE-ERROR",
        _ => "SIMPLE-ERROR",
    }
}

impl Lisp {
    /// Starts Lisp's own `random` again, as `(setf *random-state* (seed-random-state seed))` does.
    pub fn seed_random(&mut self, seed: u64) {
        self.globals[RANDOM_STATE].value = self.random_state(seed);
    }

    fn random_state(&mut self, seed: u64) -> Value {
        let state = u32::try_from(seed).map_or_else(|_| Mt::new_with_key([seed as u32, (seed >> 32) as u32]), Mt::new);
        self.add(Object::RandomState(Shared::new(state)))
    }
}

fn generator(s: &mut Session, given: Value) -> Result<&mut Mt> {
    let state = given.filled().unwrap_or(s.lisp.globals[RANDOM_STATE].value);
    if !matches!(s.lisp.object(state), Object::RandomState(_)) {
        return Err(s.wrong_type("a random state", state));
    }
    match s.lisp.object_mut(state) {
        Some(Object::RandomState(state)) => Ok(state),
        _ => unreachable!("the state was checked"),
    }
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
            Value::Float(limit * (f32::from_bits(1_f32.to_bits() | words.next_u32() >> 8 & 0x7f_ffff) - 1.0))
        }
        Value::Double(limit) => {
            let fraction = u64::from(words.next_u32() >> 11 & 0xf_ffff) << 32 | u64::from(words.next_u32());
            Value::Double(limit * (f64::from_bits(1_f64.to_bits() | fraction) - 1.0))
        }
        _ => {
            let limit = big.unwrap_or_default();
            let drawn: Vec<_> = (0..limit.bits() / 32 + 3).map(|_| words.next_u32()).collect();
            s.integer(BigInt::from_slice(num_bigint::Sign::Plus, &drawn) % limit)?
        }
    })
}
