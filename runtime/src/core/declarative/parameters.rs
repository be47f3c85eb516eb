//! The parameters of declarative memory.

use super::history::{Decay, Learning, exp};
use super::hooks::review;
use super::{IGNORE_BUFFERS, WARN, score, traits};
use crate::core::event::Detail;
use crate::core::guide::LatencyRule;
use crate::core::parameter::{Check, Parameter, number};
use crate::core::{Millis, sym, time};
use crate::lisp::{Result, Session, Symbol, Value};

/// The parameters, in the form that retrievals use them.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::core) struct Tuning {
    pub(super) constant: f32,
    pub(super) decay: Option<Decay>,
    pub(super) learning: Learning,
    pub noise: Option<f32>,
    pub(super) permanent_noise: Option<f32>,
    pub(super) max_strength: Option<f32>,
    pub mismatch_penalty: Option<f32>,
    pub(super) max_similarity: f32,
    pub(super) max_difference: f32,
    pub threshold: f32,
    pub(super) latency_factor: Millis,
    latency_exponent: f32,
    pub(super) finsts: usize,
    pub(super) finst_span: Millis,
    pub(super) stuffing: Option<Millis>,
    /// How much of each activation goes to the trace, and how much is saved.
    pub(super) traced: Option<Detail>,
    pub(super) saved: Option<Detail>,
    pub(super) caches_similarities: bool,
    pub(super) ignores_buffers: bool,
    /// One bit for each hook that is set.
    pub(super) hooks: u16,
    /// The value of `:sim-hook`, which is asked for each slot of each candidate.
    pub(super) similarity_hook: Value,
}

impl Tuning {
    /// The terms of [`Tuning::latency`].
    pub(super) fn latency_rule(&self) -> LatencyRule {
        LatencyRule { factor: self.latency_factor as f64, exponent: self.latency_exponent.into() }
    }

    /// How long a retrieval takes: `F · exp(-f · A)`, with `F` from `:lf` and `f` from `:le`.
    ///
    /// A failure takes as long as a chunk at the threshold would.
    #[inline]
    pub fn latency(&self, activation: f32) -> Millis {
        let exact = self.latency_factor as f32 * exp(-self.latency_exponent * activation);
        crate::core::time::whole(exact)
    }
}

/// Declares a handler that copies a parameter into the tuning, after calling `$before` if there is one.
macro_rules! tune {
    ($field:ident, $convert:expr $(, $before:expr)*) => {
        |session, value| {
            $($before(session);)*
            session.mind.declarative.tuning.$field = $convert(value);
            Ok(())
        }
    };
}

fn millis(value: Value) -> Millis {
    time::millis_of(value).unwrap_or_default()
}

fn level(value: Value) -> Option<Detail> {
    value.filled().map(Detail::named)
}

fn learning(value: Value) -> Learning {
    match value {
        Value::Nil => Learning::Exact,
        Value::Int(kept) => Learning::Hybrid(kept as usize),
        _ => Learning::Optimised,
    }
}

fn warn_if_late(session: &mut Session) {
    if !session.mind.declarative.catalogue.groups.is_empty() {
        let message = "`:bll`, `:ol`, `:mas` or `:ignore-buffers` is set while there are chunks in memory";
        let help = "set it before `add-dm`: the chunks keep the fans and uses that they were stored with";
        session.warn(session.fault_at(None, "memory::late_parameter", message, help));
    }
}

fn is_buffer_list(session: &Session, value: Value) -> bool {
    let is_buffer = |name: Value| name.symbol().is_some_and(|name| session.find_buffer(name).is_some());
    matches!(value, Value::Nil | Value::Cons(_)) && session.lisp.items(value).all(is_buffer)
}

/// Whether `:ignore-buffers` names this buffer.
#[inline]
pub(super) fn is_ignored(session: &Session, buffer: Symbol) -> bool {
    session.mind.declarative.tuning.ignores_buffers
        && session.lisp.items(session.parameter(IGNORE_BUFFERS)).any(|name| name.is(buffer))
}

const fn hook(name: &'static str, help: &'static str) -> Parameter {
    Parameter::new(name, Value::Nil, Check::Hook, help).on_set(review)
}

const fn hooks(name: &'static str, help: &'static str) -> Parameter {
    Parameter::new(name, Value::Nil, Check::Hooks, help).on_set(review)
}

fn set_similarity_hook(session: &mut Session, value: Value) -> Result {
    traits::forget_hooked_similarities(session);
    review(session, value)
}

const LEVELS: Check = Check::OneOf(&["T", "NIL", "HIGH", "MEDIUM", "LOW"]);

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::new(":blc", Value::single(0.0), Check::Number, "The constant in every chunk's base level.")
        .on_set(tune!(constant, number, score::settle_all)),
    Parameter::new(
        ":bll",
        Value::Nil,
        Check::PositiveOrNil,
        "The decay rate of base-level learning, usually 0.5; `nil` turns learning off.",
    )
    .on_set(tune!(decay, |value: Value| value.float().map(Decay::new), score::settle_all, warn_if_late)),
    Parameter::new(
        ":ol",
        Value::T,
        Check::Custom("`t`, `nil` or a whole number above 0", |_, value| {
            value.is_nil() || value.is(sym::T) || value.int().is_some_and(|kept| kept > 0)
        }),
        "Optimised learning: `t` counts a chunk's uses as evenly spread, `nil` keeps the time of each, and a number \
         keeps the times of that many of the newest.",
    )
    .on_set(tune!(learning, learning, score::settle_all, warn_if_late)),
    Parameter::new(
        ":ans",
        Value::Nil,
        Check::PositiveOrNil,
        "The scale of the logistic noise that is added to an activation afresh each time, usually 0.2 to 0.8.",
    )
    .on_set(tune!(noise, Value::float, score::settle_all)),
    Parameter::new(":pas", Value::Nil, Check::PositiveOrNil, "The scale of the noise that each chunk draws once.")
        .on_set(tune!(permanent_noise, Value::float, traits::keep_permanent_noise)),
    Parameter::new(
        ":mas",
        Value::Nil,
        Check::NumberOrNil,
        "The greatest strength of association, from which the log of the fan is taken; `nil` turns spreading off.",
    )
    .on_set(tune!(max_strength, Value::float, warn_if_late)),
    Parameter::new(
        ":nsji",
        Value::Symbol(WARN),
        Check::OneOf(&["T", "NIL", "WARN"]),
        "Whether a large fan may make a strength negative. Otherwise it is 0, with a warning for `warn`.",
    ),
    Parameter::new(
        ":mp",
        Value::Nil,
        Check::NumberOrNil,
        "The mismatch penalty, which scales each similarity; `nil` turns partial matching off.",
    )
    .on_set(tune!(mismatch_penalty, Value::float)),
    Parameter::new(":ms", Value::single(0.0), Check::Number, "The similarity of a value to itself.")
        .on_set(tune!(max_similarity, number)),
    Parameter::new(":md", Value::single(-1.0), Check::Number, "The similarity of two values that have none set.")
        .on_set(tune!(max_difference, number)),
    Parameter::new(":rt", Value::single(0.0), Check::Number, "The least activation at which a chunk is retrieved.")
        .on_set(tune!(threshold, number)),
    Parameter::new(
        ":lf",
        Value::single(1.0),
        Check::NonNegative,
        "The seconds that a retrieval takes at activation 0.",
    )
    .on_set(tune!(latency_factor, millis))
    .on_get(|session| time::seconds(session.mind.declarative.tuning.latency_factor).into()),
    Parameter::new(":le", Value::single(1.0), Check::NonNegative, "How steeply retrieval time falls with activation.")
        .on_set(tune!(latency_exponent, number)),
    Parameter::new(
        ":declarative-num-finsts",
        Value::Int(4),
        Check::Positive,
        "How many chunks can be marked as recently retrieved.",
    )
    .on_set(tune!(finsts, |value| number(value) as usize)),
    Parameter::new(
        ":declarative-finst-span",
        Value::single(3.0),
        Check::Positive,
        "For how many seconds a chunk stays marked as recently retrieved.",
    )
    .on_set(tune!(finst_span, millis))
    .on_get(|session| time::seconds(session.mind.declarative.tuning.finst_span).into()),
    Parameter::new(
        ":declarative-stuffing",
        Value::Nil,
        Check::PositiveOrNil,
        "The seconds between attempts to put the most active chunk in the retrieval buffer unasked; `nil` for none.",
    )
    .on_set(tune!(stuffing, time::millis_of))
    .on_get(|session| session.mind.declarative.tuning.stuffing.map(time::seconds).into()),
    Parameter::new(
        ":ignore-buffers",
        Value::Nil,
        Check::Custom("a list of buffers, such as `(visual visual-location)`", is_buffer_list),
        "The buffers whose chunks are not stored in memory when they are cleared.",
    )
    .on_set(tune!(ignores_buffers, Value::is_true, warn_if_late)),
    Parameter::new(":act", Value::Nil, LEVELS, "How much the trace shows of how each activation is computed.")
        .on_set(tune!(traced, level)),
    Parameter::new(":sact", Value::Nil, LEVELS, "Saves what `:act` would show, for `print-activation-trace`.")
        .on_set(tune!(saved, level)),
    hook(":sim-hook", "Given the requested value and a chunk's value; a number replaces their similarity.")
        .on_set(set_similarity_hook),
    Parameter::new(
        ":cache-sim-hook-results",
        Value::Nil,
        Check::Switch,
        "Whether `:sim-hook` is asked only once about each pair of values.",
    )
    .on_set(tune!(caches_similarities, Value::is_true)),
    hook(":sji-hook", "Given a source and a chunk; a number replaces the strength of their association."),
    hook(":w-hook", "Given a buffer and a slot; a number replaces the activation that spreads from that slot."),
    hook(":bl-hook", "Given a chunk; a number replaces its base level."),
    hook(":spreading-hook", "Given a chunk; a number replaces the activation that spreads to it."),
    hook(":partial-matching-hook", "Given a chunk and the request; a number replaces its mismatch term."),
    hook(":noise-hook", "Given a chunk; a number replaces both kinds of its noise."),
    hooks(":activation-offsets", "Each is given a chunk; a number is added to its activation."),
    hooks(":retrieval-request-hook", "Each is given the request as a retrieval starts."),
    hooks(
        ":retrieval-set-hook",
        "Each is given the candidates, the best first. `(CHUNK SECONDS)` forces that result, and a number of seconds \
         forces a failure.",
    ),
    hooks(":retrieved-chunk-hook", "Each is given the chunk as a retrieval ends, or `nil` for a failure."),
    hooks(":chunk-merge-hook", "Each is given a chunk that has just merged with one in memory."),
    hooks(":chunk-add-hook", "Each is given a chunk that has just been added to memory."),
];
