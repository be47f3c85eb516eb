//! Requests as lists of tests, and the search that answers every find-style request.

use mindfield_runtime::chunk::{Extreme, Op, Spec};
use mindfield_runtime::{Symbol, Value};
use smallvec::SmallVec;

use crate::words::{KEY_NEAREST, RANGE};

/// A chunk's slots and values. An empty slot may be left out or hold `nil`.
pub type Slots = SmallVec<[(Symbol, Value); 16]>;

/// The value of a slot.
fn slot(slots: &[(Symbol, Value)], name: Symbol) -> Value {
    slots.iter().find(|(own, _)| *own == name).map_or(Value::Nil, |(_, value)| *value)
}

/// A length as a mind gets it: to the nearest centimetre.
pub fn metres(length: f32) -> Value {
    Value::single((length * 100.0).round() / 100.0 + 0.0)
}

/// An angle as a mind gets it: in whole degrees from -180 to 180, positive to the left.
pub fn degrees(radians: f32) -> Value {
    Value::Int(mindfield_world::wrap_angle(radians).to_degrees().round() as i64)
}

/// What a production asks of an embodied buffer.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a>(pub &'a Spec);

/// Why a request cannot be carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// It is well formed, but the agent does not know of the thing or cannot do it now.
    Cannot,
    /// The slot must hold what the text describes.
    Malformed(Symbol, &'static str),
}

impl Request<'_> {
    /// The value given for a slot or request parameter, `nil` included.
    pub fn given(&self, name: Symbol) -> Option<Value> {
        self.0.get(name)
    }

    /// The value given for a slot or request parameter, or `nil`.
    pub fn get(&self, name: Symbol) -> Value {
        self.given(name).unwrap_or_default()
    }

    /// The number given for a slot, if any.
    pub fn number(&self, name: Symbol) -> Result<Option<f32>, Refusal> {
        let sane = |value: Value| value.float().filter(|number| number.abs() <= 1e7);
        self.get(name)
            .filled()
            .map(|value| sane(value).ok_or(Refusal::Malformed(name, "a number below ten million")))
            .transpose()
    }

    /// The same, where it may not be negative.
    pub fn amount(&self, name: Symbol) -> Result<Option<f64>, Refusal> {
        match self.number(name)? {
            Some(number) if number < 0.0 => Err(Refusal::Malformed(name, "zero or more")),
            number => Ok(number.map(f64::from)),
        }
    }

    /// Which of `choices` is given for a slot, if any. `described` lists them for the warning.
    pub fn choice(&self, name: Symbol, choices: &[Symbol], described: &'static str) -> Result<Option<Symbol>, Refusal> {
        let known = |value: Value| value.symbol().filter(|symbol| choices.contains(symbol));
        self.get(name).filled().map(|value| known(value).ok_or(Refusal::Malformed(name, described))).transpose()
    }

    /// Whether the request tests this slot in any way.
    pub fn mentions(&self, name: Symbol) -> bool {
        self.0.tests.iter().any(|test| test.slot == name)
    }

    /// The candidate that passes every test. `lowest` and `highest` choose among those that do, in the order
    /// written; then the one with the lowest `range` wins, and then the first.
    pub fn find<T>(&self, candidates: impl IntoIterator<Item = (T, Slots)>) -> Option<(T, Slots)> {
        let tests = || self.0.slot_tests().map(|test| (test, Extreme::named(test.value)));
        let passes = |(_, slots): &(T, Slots)| {
            tests().all(|(test, extreme)| extreme.is_some() || compare(test.op, slot(slots, test.slot), test.value))
        };
        let mut found: SmallVec<[_; 4]> = candidates.into_iter().filter(passes).collect();
        let extremes = tests().filter_map(|(test, extreme)| Some((test.op, test.slot, extreme?)));
        for (op, name, extreme) in extremes.chain([KEY_NEAREST, RANGE].map(|name| (Op::Equal, name, Extreme::Lowest))) {
            if let Some(test) = extreme.test(op, found.iter().map(|(_, slots)| slot(slots, name))) {
                found.retain(|(_, slots)| test.passes(slot(slots, name)));
            }
        }
        found.into_iter().next().map(|(found, mut slots)| {
            slots.retain(|(name, value)| !name.is_keyword() && value.is_true());
            (found, slots)
        })
    }
}

fn compare(how: Op, found: Value, wanted: Value) -> bool {
    let numbers = found.number().zip(wanted.number());
    let same = numbers.map_or(found.key() == wanted.key(), |(found, wanted)| found == wanted);
    match how {
        Op::Equal => same,
        Op::Not => !same,
        Op::Less => numbers.is_some_and(|(found, wanted)| found < wanted),
        Op::AtMost => numbers.is_some_and(|(found, wanted)| found <= wanted),
        Op::Greater => numbers.is_some_and(|(found, wanted)| found > wanted),
        Op::AtLeast => numbers.is_some_and(|(found, wanted)| found >= wanted),
    }
}
