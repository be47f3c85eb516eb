//! The BOLD response that a module's work predicts: that work convolved with a difference of two gamma curves.

use super::demand::Span;
use crate::core::parameter::{Check, Parameter};
use crate::lisp::{Session, Symbol, Value};

crate::lisp::symbols! {
    EXPONENT = ":BOLD-EXP", SCALE = ":BOLD-SCALE", POSITIVE = ":BOLD-POSITIVE", NEGATIVE_EXPONENT = ":NEG-BOLD-EXP",
    NEGATIVE_SCALE = ":NEG-BOLD-SCALE", NEGATIVE = ":BOLD-NEGATIVE", STEP = ":BOLD-INC", SETTLE = ":BOLD-SETTLE",
    MODE = ":BOLD-PARAM-MODE", POINTS = ":POINT-PREDICT", ACT_R = "ACT-R", SPM = "SPM",
}

const WHOLE: Check = Check::Custom("a whole number from 2 to 100", |_, it| matches!(it, Value::Int(2..=100)));

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::new(":bold-exp", Value::Int(5), WHOLE, "The exponent of the BOLD response's rise."),
    Parameter::new(":bold-scale", Value::single(1.0), Check::Positive, "The time scale of its rise, in seconds."),
    Parameter::new(":bold-positive", Value::Int(6), Check::NonNegative, "The weight of its rise."),
    Parameter::new(":neg-bold-exp", Value::Int(15), WHOLE, "The exponent of its undershoot."),
    Parameter::new(
        ":neg-bold-scale",
        Value::single(1.0),
        Check::Positive,
        "The time scale of its undershoot, in seconds.",
    ),
    Parameter::new(":bold-negative", Value::Int(1), Check::NonNegative, "The weight of its undershoot."),
    Parameter::new(":bold-inc", Value::Int(2), Check::Positive, "The time between two scans, in seconds."),
    Parameter::new(":bold-settle", Value::Int(40), Check::Positive, "For how many seconds work still has an effect."),
    Parameter::new(
        ":bold-param-mode",
        Value::Symbol(ACT_R),
        Check::OneOf(&["ACT-R", "SPM"]),
        "Whose convention the exponents and weights follow.",
    ),
    Parameter::new(
        ":point-predict",
        Value::Symbol(crate::core::sym::GOAL),
        Check::Custom("a list of buffers", |session, it| session.lisp.items(it).all(|name| name.symbol().is_some())),
        "The buffers whose work counts as instants rather than as spans.",
    ),
];

/// A gamma density with a whole shape, `(t/b)^a · exp(-t/b) / (b · a!)`, and its weight.
struct Curve {
    exponent: i64,
    scale: f64,
    weight: f64,
}

impl Curve {
    /// The terms `(t/b)^k · exp(-t/b) / k!` for `k` from 0 to the exponent.
    fn terms(&self, age: f32) -> impl Iterator<Item = f64> {
        let x = f64::from(age.max(0.0)) / self.scale;
        (0..=self.exponent)
            .scan(libm::exp(-x), move |term, k| Some(std::mem::replace(term, *term * x / (k + 1) as f64)))
    }

    fn response(&self, (start, end): Span, time: f32, as_instant: bool) -> f64 {
        let remaining = |age| self.terms(age).sum::<f64>();
        let density = || self.terms(time - start).last().unwrap_or_default() / self.scale;
        self.weight * if as_instant { density() } else { remaining(time - end) - remaining(time - start) }
    }
}

/// A buffer's response at each of some times.
pub(crate) fn predict(session: &Session, buffer: Symbol, spans: &[Span], times: &[f32]) -> Vec<f32> {
    let number = |name| f64::from(session.float_parameter(name));
    let (rise, dip, spm) = (number(POSITIVE), number(NEGATIVE), session.parameter(MODE).is(SPM));
    let total = if spm { rise.max(dip) } else { rise - dip };
    let curves =
        [(EXPONENT, SCALE, rise), (NEGATIVE_EXPONENT, NEGATIVE_SCALE, -dip)].map(|(exponent, scale, weight)| Curve {
            exponent: number(exponent) as i64 - i64::from(spm),
            scale: number(scale),
            weight: if total == 0.0 { 0.0 } else { weight / total },
        });
    let listed = session.parameter(POINTS);
    let as_instants = listed.is(buffer) || session.lisp.items(listed).any(|name| name.is(buffer));
    let at = |&time: &f32| {
        let recent = |&&(start, end): &&Span| {
            start <= time && time - session.float_parameter(SETTLE) < if as_instants { start } else { end }
        };
        let responses = spans
            .iter()
            .filter(recent)
            .flat_map(|&span| curves.iter().map(move |it| it.response(span, time, as_instants)));
        responses.fold(0.0, |sum, response| sum + response) as f32
    };
    times.iter().map(at).collect()
}
