//! Requests as lists of tests, and the search that answers every find-style request.

use mindfield_runtime::chunk::{Op, Spec};
use mindfield_runtime::{Symbol, Value};
use smallvec::SmallVec;

use super::words::{HIGHEST, KEY_NEAREST, LOWEST, RANGE};

/// A chunk's slots and values. An empty slot may be left out or hold `nil`.
pub type Slots = SmallVec<[(Symbol, Value); 16]>;

/// The value of a slot.
pub fn slot(slots: &[(Symbol, Value)], name: Symbol) -> Value {
    slots.iter().find(|(own, _)| *own == name).map_or(Value::Nil, |(_, value)| *value)
}

/// A length as a mind gets it: to the nearest centimetre.
pub fn metres(length: f32) -> Value {
    Value::Float((length * 100.0).round() / 100.0 + 0.0)
}

/// An angle as a mind gets it: in whole degrees from -180 to 180, positive to the left.
pub fn degrees(radians: f32) -> Value {
    Value::Int(mindfield_world::wrap_angle(radians).to_degrees().round() as i64)
}

/// What a production asks of an embodied buffer.
#[derive(Clone, Copy, Debug)]
pub struct Ask<'a>(pub &'a Spec);

/// Why a request cannot be carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// It is well formed, but the agent does not know of the thing or cannot do it now.
    Cannot,
    /// The slot must hold what the text describes.
    Malformed(Symbol, &'static str),
}

impl Ask<'_> {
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
        let extreme = |value: &Value| [(LOWEST, 1.0), (HIGHEST, -1.0)].into_iter().find(|(word, _)| value.is(*word));
        let tests = || self.0.slot_tests().map(|test| (test.op, &test.slot, &test.value));
        let passes = |slots: &Slots| {
            tests().all(|(how, name, wanted)| extreme(wanted).is_some() || compare(how, slot(slots, *name), *wanted))
        };
        let orders = tests().filter_map(|(_, name, wanted)| Some((*name, extreme(wanted)?.1)));
        let orders: SmallVec<[_; 4]> = orders.chain([(KEY_NEAREST, 1.0), (RANGE, 1.0)]).collect();
        let rank =
            |slots: &Slots, name, sign: f64| slot(slots, name).number().map_or(f64::INFINITY, |number| number * sign);
        let best = candidates.into_iter().filter(|(_, slots)| passes(slots)).min_by(|(_, a), (_, b)| {
            let mut verdicts = orders.iter().map(|&(name, sign)| rank(a, name, sign).total_cmp(&rank(b, name, sign)));
            verdicts.find(|verdict| verdict.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        best.map(|(found, mut slots)| {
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
