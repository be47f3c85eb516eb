//! What a request says of a tracker, and the parameters that stand in for what it leaves out.

use crate::core::chunk::Spec;
use crate::core::parameter::{Check, Parameter};
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};

crate::lisp::symbols! {
    TRACKER = "TRACKER", CONTROL_SLOT = "CONTROL-SLOT", CONTROL_SCALE = "CONTROL-SCALE", CONTROL_COUNT = "CONTROL-COUNT",
    GOOD_SLOT = "GOOD-SLOT", GOOD_BUFFER = "GOOD-BUFFER", GOOD_WEIGHT = "GOOD-WEIGHT", GOOD_SCALE = "GOOD-SCALE",
    BAD_SLOT = "BAD-SLOT", BAD_BUFFER = "BAD-BUFFER", BAD_WEIGHT = "BAD-WEIGHT", BAD_SCALE = "BAD-SCALE",
    MIN = "MIN", MAX = "MAX", TEMP = "TEMP", SCALE = "SCALE", DELAY = "DELAY", X_BIAS = "X-BIAS", Y_BIAS = "Y-BIAS",
    SUSPEND = "SUSPEND", COPY = "COPY", NEW_NAME = "NEW-NAME", REWEIGHT = "REWEIGHT", COPY_TEMP = "COPY-TEMP",
    EXISTS = "EXISTS", ACTIVE = "ACTIVE", CONTROL_BUFFER = ":CONTROL-BUFFER", TRACE = ":TRACE-TRACKER",
    DECAY = ":TRACKER-DECAY", DECAY_METHOD = ":TRACKER-DECAY-METHOD", EXPONENTIAL = "EXPONENTIAL",
}

/// The most values that a tracker chooses among.
const MAX_CHOICES: i64 = 10_000;

const BUFFER: Check =
    Check::Custom("a buffer", |session, value| value.symbol().is_some_and(|name| session.find_buffer(name).is_some()));
const COUNT: Check = Check::Custom("a whole number from 2 to 10,000", |_, value| {
    value.int().is_some_and(|it| (2..=MAX_CHOICES).contains(&it))
});

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::new(":control-buffer", Value::Symbol(sym::GOAL), BUFFER, "The buffer whose slot a new tracker sets."),
    Parameter::new(":control-min", Value::Int(0), Check::Number, "The least value that it chooses."),
    Parameter::new(":control-max", Value::Int(1), Check::Number, "The greatest."),
    Parameter::new(":control-count", Value::Int(21), COUNT, "How many evenly spaced values it chooses among."),
    Parameter::new(
        ":control-scale",
        Value::Nil,
        Check::Hook,
        "Given the slot, the tracker and a choice; gives the value.",
    ),
    Parameter::new(":values-buffer", Value::Symbol(sym::IMAGINAL), BUFFER, "The buffer in whose slots payoffs come."),
    Parameter::new(":good-weight", Value::Int(1), Check::Number, "The weight of a good payoff."),
    Parameter::new(":bad-weight", Value::Int(-1), Check::Number, "The weight of a bad one."),
    Parameter::new(
        ":good-scale",
        Value::Nil,
        Check::Hook,
        "Given the slot, tracker, value and weight; gives the payoff.",
    ),
    Parameter::new(":bad-scale", Value::Nil, Check::Hook, "The same for a bad one."),
    Parameter::new(":initial-temp", Value::Int(1), Check::Positive, "The temperature of a tracker's first choice."),
    Parameter::new(":temp-scale", Value::Int(180), Check::Positive, "The active seconds after which that has halved."),
    Parameter::new(":update-delay", Value::Int(10), Check::Positive, "The mean seconds between a tracker's choices."),
    Parameter::new(":tracker-decay", Value::Nil, Check::PositiveOrNil, "The share of its past that outlasts a second."),
    Parameter::new(
        ":tracker-decay-method",
        Value::Nil,
        Check::OneOf(&["NIL", "EXPONENTIAL", "POWER"]),
        "`exponential` has the past decay, at 0.99 unless `:tracker-decay` is set. `power` is not supported.",
    )
    .on_set(|session, method| match method.symbol() {
        Some(EXPONENTIAL) if session.parameter(DECAY).is_nil() => session.set_parameter(DECAY, 0.99.into()).map(drop),
        Some(EXPONENTIAL) | None => Ok(()),
        _ => {
            Err(crate::lisp::Error::new("extra::unsupported", "a tracker cannot decay by `power`", "use `exponential`"))
        }
    }),
    Parameter::new(":trace-tracker", Value::Nil, Check::Switch, "Whether the trace shows payoffs and choices."),
];

/// Each slot of a request that has a parameter, with that parameter and whether the tracker's chunk shows it.
const DEFAULTS: [(Symbol, &str, bool); 13] = [
    (CONTROL_SCALE, ":CONTROL-SCALE", true),
    (GOOD_WEIGHT, ":GOOD-WEIGHT", true),
    (BAD_WEIGHT, ":BAD-WEIGHT", true),
    (GOOD_SCALE, ":GOOD-SCALE", true),
    (BAD_SCALE, ":BAD-SCALE", true),
    (MIN, ":CONTROL-MIN", true),
    (MAX, ":CONTROL-MAX", true),
    (CONTROL_COUNT, ":CONTROL-COUNT", false),
    (GOOD_BUFFER, ":VALUES-BUFFER", false),
    (BAD_BUFFER, ":VALUES-BUFFER", false),
    (TEMP, ":INITIAL-TEMP", false),
    (SCALE, ":TEMP-SCALE", false),
    (DELAY, ":UPDATE-DELAY", false),
];

/// The slots that say where a kind of payoff comes and what it is worth.
pub(super) struct Payoff {
    pub word: &'static str,
    pub slot: Symbol,
    pub buffer: Symbol,
    pub weight: Symbol,
    pub scale: Symbol,
}

pub(super) const PAYOFFS: [Payoff; 2] = [
    Payoff { word: "Good", slot: GOOD_SLOT, buffer: GOOD_BUFFER, weight: GOOD_WEIGHT, scale: GOOD_SCALE },
    Payoff { word: "Bad", slot: BAD_SLOT, buffer: BAD_BUFFER, weight: BAD_WEIGHT, scale: BAD_SCALE },
];

/// A tracker's settings, by the slots of a request.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings(Vec<(Symbol, Value)>);

impl Settings {
    /// The present values of the parameters.
    pub fn usual(session: &Session) -> Self {
        Self(DEFAULTS.iter().map(|&(slot, parameter, _)| (slot, session.parameter(Symbol::of(parameter)))).collect())
    }

    /// The same with what a request gives, if that makes a tracker that can work.
    pub fn amended(mut self, session: &Session, request: &Spec) -> Result<Self> {
        for test in request.slot_tests() {
            if let Some((_, parameter, _)) = DEFAULTS.iter().find(|it| it.0 == test.slot) {
                let checked = session.check_parameter(Symbol::of(parameter).into(), test.value, [None; 2]);
                checked.map_err(|it| {
                    refusal(
                        session,
                        format!("give `{}` another value", session.shown(test.slot)) + ": " + &it.warning.message,
                    )
                })?;
            } else if [CONTROL_SLOT, GOOD_SLOT, BAD_SLOT].contains(&test.slot) {
                test.value.filled().map(|slot| session.symbol_argument(slot)).transpose()?;
            } else {
                continue;
            }
            self.set(test.slot, test.value);
        }
        if self.get(CONTROL_SLOT).is_nil() || PAYOFFS.iter().all(|payoff| self.get(payoff.slot).is_nil()) {
            return Err(refusal(session, "a tracker needs a `control-slot`, and a `good-slot` or a `bad-slot`"));
        }
        if self.number(MIN) >= self.number(MAX) {
            return Err(refusal(session, "`min` must be below `max`"));
        }
        Ok(self)
    }

    pub fn get(&self, slot: Symbol) -> Value {
        self.0.iter().find(|it| it.0 == slot).map(|it| it.1).unwrap_or_default()
    }

    pub fn set(&mut self, slot: Symbol, value: Value) {
        self.0.retain(|it| it.0 != slot);
        self.0.push((slot, value));
    }

    pub fn number(&self, slot: Symbol) -> f64 {
        self.get(slot).number().unwrap_or_default()
    }

    /// The values that the tracker chooses among.
    pub fn choices(&self) -> Vec<f64> {
        let (least, range, steps) =
            (self.number(MIN), self.number(MAX) - self.number(MIN), self.number(CONTROL_COUNT) - 1.0);
        (0..=steps as u32).map(|step| least + range * f64::from(step) / steps).collect()
    }

    /// One of them as Lisp computes it, which is exact if the bounds are.
    pub fn choice(&self, session: &mut Session, at: usize) -> Result<Value> {
        let mut apply = |operator, a, b| session.call(Symbol::of(operator).into(), &[a, b]);
        let range = apply("-", self.get(MAX), self.get(MIN))?;
        let step = apply("/", range, Value::Int(self.number(CONTROL_COUNT) as i64 - 1))?;
        let offset = apply("*", step, Value::Int(at as i64))?;
        apply("+", self.get(MIN), offset)
    }

    /// The slots of the tracker's chunk.
    pub fn shown(&self) -> impl Iterator<Item = (Symbol, Value)> {
        self.0.iter().copied().filter(|(slot, _)| DEFAULTS.iter().all(|it| it.0 != *slot || it.2))
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.0.iter().for_each(|it| visit(it.1));
    }
}

/// The warning for a request that cannot be met.
pub(super) fn refusal(session: &Session, help: impl Into<String>) -> crate::lisp::Error {
    session.fault_at(None, "buffer::request", "this request to `tracker` is ignored", help).into()
}
