//! `lowest` and `highest`: the tests in a request to find something that compare the candidates with each other.

use super::Op;
use crate::lisp::{Symbol, Value};

/// An end of the range that a slot's values span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// `lowest`.
    Lowest,
    /// `highest`.
    Highest,
}

impl Extreme {
    /// The extreme that a test's value names, if it names one.
    #[inline]
    pub fn named(value: Value) -> Option<Self> {
        const LOWEST: Symbol = Symbol::of("LOWEST");
        const HIGHEST: Symbol = Symbol::of("HIGHEST");
        match value.symbol()? {
            LOWEST => Some(Self::Lowest),
            HIGHEST => Some(Self::Highest),
            _ => None,
        }
    }

    /// The test that a value stands in the relation `op` to this extreme of the candidates' values. Those that are no
    /// numbers have no part in the extreme, and if none is a number there is no test.
    #[inline]
    pub fn test(self, op: Op, values: impl IntoIterator<Item = Value>) -> Option<ExtremeTest> {
        let further = if self == Self::Lowest { f64::min } else { f64::max };
        values.into_iter().filter_map(Value::number).reduce(further).map(|extreme| ExtremeTest { op, extreme })
    }
}

/// A test against the lowest or highest of some values.
#[derive(Clone, Copy, Debug)]
pub struct ExtremeTest {
    op: Op,
    extreme: f64,
}

impl ExtremeTest {
    /// Whether a value passes.
    #[inline]
    pub fn passes(self, value: Value) -> bool {
        let order = value.number().and_then(|number| number.partial_cmp(&self.extreme));
        order.map_or(self.op == Op::Not, |order| self.op.accepts(order))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_can_be_extreme() {
        let values = [Value::Int(3), Value::Nil, Value::single(1.0), Value::Int(1), Value::ratio(5, 2)];
        let kept = |extreme: Extreme, op| values.map(|value| extreme.test(op, values).unwrap().passes(value));
        assert_eq!(kept(Extreme::Lowest, Op::Equal), [false, false, true, true, false]);
        assert_eq!(kept(Extreme::Highest, Op::Less), [false, false, true, true, true]);
        assert_eq!(kept(Extreme::Highest, Op::Not), [false, true, true, true, true]);
        assert!(Extreme::Lowest.test(Op::Equal, [Value::T]).is_none());
    }
}
