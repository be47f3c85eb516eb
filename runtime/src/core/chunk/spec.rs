//! Specs: lists of slot tests, which serve as requests, modifications and search patterns.

use mindfield_grammar::Diagnostic;

use super::Slots;
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

/// How a slot is compared with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `=`, or no modifier.
    Equal,
    /// `-`.
    Not,
    /// `<`.
    Less,
    /// `>`.
    Greater,
    /// `<=`.
    AtMost,
    /// `>=`.
    AtLeast,
}

impl Op {
    const WRITTEN: [(Self, Symbol); 6] = [
        (Self::Equal, sym::EQUAL),
        (Self::Not, sym::NOT),
        (Self::Less, sym::LESS),
        (Self::Greater, sym::GREATER),
        (Self::AtMost, sym::AT_MOST),
        (Self::AtLeast, sym::AT_LEAST),
    ];

    /// The modifier that a value is, if it is one.
    pub fn of(value: Value) -> Option<Self> {
        Self::WRITTEN.iter().find(|(_, symbol)| value.is(*symbol)).map(|&(op, _)| op)
    }

    /// The modifier as it is written.
    pub fn symbol(self) -> Symbol {
        Self::WRITTEN[self as usize].1
    }

    /// Whether it holds between two values that stand in this order.
    #[inline(always)]
    pub(super) fn accepts(self, order: std::cmp::Ordering) -> bool {
        // For each modifier, a bit for each order: below, equal and above.
        const ACCEPTED: [u8; 6] = [0b010, 0b101, 0b001, 0b100, 0b011, 0b110];
        ACCEPTED[self as usize] >> (order as i8 + 1) & 1 == 1
    }

    /// Whether this is one of the four comparisons of size, which hold only between numbers.
    #[inline]
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::Not)
    }
}

/// One slot, compared with one value. A slot that is a keyword is a request parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The slot.
    pub slot: Symbol,
    /// The comparison.
    pub op: Op,
    /// The value.
    pub value: Value,
}

/// Slot tests, in the order written. Take an empty one from [`Session::new_spec`] to reuse its storage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    /// The tests.
    pub tests: Vec<Test>,
    /// Whether every value is known to be fit for a slot as it stands: see [`Session::slot_value`].
    pub settled: bool,
}

impl Spec {
    /// Adds `slot value`.
    #[inline]
    pub fn set(&mut self, slot: Symbol, value: impl Into<Value>) -> &mut Self {
        self.tests.push(Test { slot, op: Op::Equal, value: value.into() });
        self
    }

    /// The value that a slot or request parameter is first said to equal, if it is.
    #[inline]
    pub fn get(&self, slot: Symbol) -> Option<Value> {
        self.tests.iter().find(|test| test.slot == slot && test.op == Op::Equal).map(|test| test.value)
    }

    /// The tests that are not request parameters.
    #[inline]
    pub fn slot_tests(&self) -> impl DoubleEndedIterator<Item = &Test> + Clone {
        self.tests.iter().filter(|test| !test.slot.is_keyword())
    }

    /// Whether it could be a chunk's contents: it has no modifier, and no slot twice.
    pub fn is_plain(&self) -> bool {
        self.tests.iter().enumerate().all(|(at, test)| {
            test.slot.is_keyword()
                || test.op == Op::Equal && self.tests[..at].iter().all(|earlier| earlier.slot != test.slot)
        })
    }

    /// Whether it is `isa clear`, `clear t` or `cmd clear`, and nothing else.
    #[inline]
    pub fn is_clear_request(&self) -> bool {
        matches!(self.tests[..], [test] if test.op == Op::Equal
            && (test.slot == sym::CLEAR && test.value.is_true() || test.slot == sym::CMD && test.value.is(sym::CLEAR)))
    }

    /// Visits its values: what [`Module::visit_values`](crate::Module::visit_values) does for a spec that it keeps.
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.tests.iter().for_each(|test| visit(test.value));
    }
}

impl FromIterator<(Symbol, Value)> for Spec {
    fn from_iter<I: IntoIterator<Item = (Symbol, Value)>>(slots: I) -> Self {
        let tests = slots.into_iter().map(|(slot, value)| Test { slot, op: Op::Equal, value }).collect();
        Self { tests, settled: false }
    }
}

const MAX_SPARE_SPECS: usize = 4096;

impl Session {
    /// An empty spec that reuses the storage of one that has served.
    #[inline]
    pub fn new_spec(&mut self) -> Spec {
        Spec { tests: self.kernel.spare_specs.0.pop().unwrap_or_default(), settled: false }
    }

    /// A copy of a spec, in reused storage.
    #[inline]
    pub fn copy_spec(&mut self, spec: &Spec) -> Spec {
        let mut copy = self.new_spec();
        spec.tests.iter().for_each(|&test| copy.tests.push(test));
        copy.settled = spec.settled;
        copy
    }

    /// Keeps a spec's storage for [`Session::new_spec`]. The scheduler does this for every event's spec.
    #[inline]
    pub fn recycle(&mut self, mut spec: Spec) {
        if spec.tests.capacity() > 0 && self.kernel.spare_specs.0.len() < MAX_SPARE_SPECS {
            spec.tests.clear();
            self.kernel.spare_specs.0.push(spec.tests);
        }
    }

    /// Whether `found`, a slot's value, stands in the relation `op` to `wanted`.
    #[inline]
    pub fn compare(&self, found: Value, op: Op, wanted: Value) -> bool {
        self.relates(&found, op, &wanted)
    }

    /// The same, for values where they lie.
    #[inline(always)]
    pub(in crate::core) fn relates(&self, found: &Value, op: Op, wanted: &Value) -> bool {
        match (found, wanted) {
            (Value::Int(found), Value::Int(wanted)) if !op.is_ordering() => (found == wanted) == (op == Op::Equal),
            (Value::Int(found), Value::Int(wanted)) => op.accepts(found.cmp(wanted)),
            (Value::Symbol(found), Value::Symbol(wanted)) if found == wanted => op == Op::Equal,
            (Value::Nil, Value::Nil) => op == Op::Equal,
            (Value::Symbol(_) | Value::Nil, _) | (_, Value::Symbol(_) | Value::Nil) => op == Op::Not,
            _ => relates_otherwise(self, *found, op, *wanted),
        }
    }

    /// Whether slots pass every test of a spec, request parameters aside.
    #[inline]
    pub fn matches(&self, slots: &Slots, spec: &Spec) -> bool {
        spec.slot_tests().all(|test| self.compare(slots.get(test.slot), test.op, self.true_name(test.value)))
    }

    /// Reads `isa TYPE MODIFIER SLOT VALUE ...`, or a list of one chunk's name. A slot that the model has not
    /// met is added with a warning if `extend` is set, and is a fault otherwise.
    pub fn parse_spec(&mut self, list: Value, extend: bool) -> Result<Spec, Diagnostic> {
        const FORM: &str = "write `SLOT VALUE` pairs, each after a modifier such as `-` or `<` if it needs one";
        let mut items = smallvec::SmallVec::<[_; 16]>::new();
        self.lisp.placed_items(list).for_each(|item| items.push(item));
        let (declared, mut rest) = match items[..] {
            [(name, place)] => {
                let chunk = self.chunk(self.known_chunk(name, place)?);
                return Ok(chunk.slots.iter().copied().collect());
            }
            [(Value::Symbol(sym::ISA), _), (name, place), ..] => (Some(self.known_type(name, place)?), &items[2..]),
            _ => (None, &items[..]),
        };
        let mut spec = self.new_spec();
        while let Some(&(first, place)) = rest.first() {
            let op = Op::of(first);
            let &[(Value::Symbol(slot), place), (value, _), ref after @ ..] = &rest[usize::from(op.is_some())..] else {
                let message = format!("`{}` is not followed by a slot and a value", self.shown(first));
                return Err(self.fault_at(place, "spec::malformed", message, FORM));
            };
            if !self.mind.types.allows(declared, slot) {
                let fault = self.unknown_slot(declared, slot, place);
                if !extend || !self.is_plain_name(slot) {
                    return Err(fault);
                }
                self.model_warning(place, |_| fault);
                self.mind.types.extend(slot);
            }
            let value = self.test_value(value);
            spec.tests.push(Test { slot, op: op.unwrap_or(Op::Equal), value });
            rest = after;
        }
        for &(slot, default) in declared.and_then(|name| self.mind.types.get(name)).map_or(&[][..], |it| &it.slots) {
            if default.is_true() && spec.tests.iter().all(|test| test.slot != slot) {
                spec.set(slot, default);
            }
        }
        Ok(spec)
    }

    /// Reads `SLOT VALUE ...` as changes to a chunk: a spec without modifiers, in which no slot comes twice.
    pub fn parse_changes(&mut self, list: Value, extend: bool) -> Result<Spec, Diagnostic> {
        let changes = self.parse_spec(list, extend)?;
        if changes.is_plain() {
            return Ok(changes);
        }
        let message = format!("`{}` does not describe a chunk's contents", self.shown(list));
        Err(self.fault_at(None, "spec::not_plain", message, "give each slot once, without `-`, `<` or `>`"))
    }
}

#[inline(never)]
fn relates_otherwise(session: &Session, found: Value, op: Op, wanted: Value) -> bool {
    match op {
        Op::Equal | Op::Not => session.same(found, wanted) == (op == Op::Equal),
        _ => found.number().zip(wanted.number()).and_then(|(a, b)| a.partial_cmp(&b)).is_some_and(|it| op.accepts(it)),
    }
}
