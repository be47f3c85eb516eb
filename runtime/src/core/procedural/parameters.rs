//! The module's parameters, and the copy of them that the cycle reads.

use crate::core::parameter::{Check, Parameter, number};
use crate::lisp::{Result, Session, Value};

/// The parameters that the cycle reads.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tuning {
    pub noise: f32,
    pub threshold: Option<f32>,
    pub learning: bool,
    pub rate: f32,
    pub mismatch_scale: Option<f32>,
    pub varied_times: bool,
    pub trace_conditions: bool,
    pub trace_actions: bool,
    pub trace_matching: bool,
    pub trace_conflict_set: bool,
    pub trace_learning: bool,
    pub utility_hook: Value,
    pub offsets: Value,
    pub reward_hook: Value,
    pub notify_hooks: Value,
    pub cycle_hooks: Value,
    pub conflict_hooks: Value,
    /// Whether any production tests a searched buffer.
    pub has_searches: bool,
    /// Whether a hook, a search, partial matching or a diagnostic trace has a part in conflict resolution.
    pub has_hooks: bool,
    /// Whether a hook or the trace hears of rewards.
    pub watches_rewards: bool,
}

impl Tuning {
    pub fn update_flags(&mut self) {
        let any = |hooks: &[Value]| hooks.iter().any(|hook| hook.is_true());
        self.has_hooks = self.mismatch_scale.is_some()
            || self.has_searches
            || self.trace_matching
            || self.trace_conflict_set
            || any(&[self.utility_hook, self.offsets, self.conflict_hooks]);
        self.watches_rewards = self.trace_learning || any(&[self.reward_hook, self.notify_hooks]);
    }
}

/// Declares a handler that copies a parameter into the tuning, and has conflict resolution look again.
macro_rules! tune {
    ($field:ident, $convert:expr) => {
        |session, value| {
            session.mind.procedural.tuning.$field = $convert(value);
            session.mind.procedural.tuning.update_flags();
            wake(session, value)
        }
    };
}

fn wake(session: &mut Session, _: Value) -> Result {
    session.wake_conflict_resolution();
    Ok(())
}

const SAME: fn(Value) -> Value = std::convert::identity;

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::new(
        ":dat",
        Value::single(0.05),
        Check::NonNegative,
        "The action time of productions defined from now on, in seconds.",
    )
    .on_set(wake),
    Parameter::new(":vpft", Value::Nil, Check::Switch, "Whether action times vary, as `:randomize-time` says.")
        .on_set(tune!(varied_times, Value::is_true)),
    Parameter::new(":egs", Value::single(0.0), Check::NonNegative, "The scale of the noise in utilities; 0 for none.")
        .on_set(tune!(noise, number)),
    Parameter::new(":ut", Value::Nil, Check::NumberOrNil, "The least utility with which a production can be selected.")
        .on_set(tune!(threshold, Value::float)),
    Parameter::new(":ul", Value::Nil, Check::Switch, "Whether utilities are learned from rewards.")
        .on_set(tune!(learning, Value::is_true)),
    Parameter::new(":alpha", Value::single(0.2), Check::NonNegative, "The rate of utility learning.")
        .on_set(tune!(rate, number)),
    Parameter::new(":iu", Value::Int(0), Check::Number, "The utility that productions defined from now on start with.")
        .on_set(wake),
    Parameter::new(":nu", Value::Int(0), Check::Number, "The utility that a learned production starts with.")
        .on_set(wake),
    Parameter::new(
        ":ppm",
        Value::Nil,
        Check::NumberOrNil,
        "Lets a similar value pass a production's test, at a cost in utility of this times the similarity.",
    )
    .on_set(tune!(mismatch_scale, Value::float)),
    Parameter::new(
        ":do-not-harvest",
        Value::Nil,
        Check::Buffers,
        "Buffers that are not cleared for having been tested.",
    )
    .on_set(wake),
    Parameter::new(":do-not-query", Value::Nil, Check::Buffers, "Buffers whose module need not be free for a request.")
        .on_set(wake),
    Parameter::new(
        ":lhst",
        Value::T,
        Check::Switch,
        "Whether the high-detail trace shows the conditions that were tested.",
    )
    .on_set(tune!(trace_conditions, Value::is_true)),
    Parameter::new(":rhst", Value::T, Check::Switch, "Whether the trace shows a production's actions.")
        .on_set(tune!(trace_actions, Value::is_true)),
    Parameter::new(
        ":crt",
        Value::Nil,
        Check::Switch,
        "Whether the trace says why each production does or does not match.",
    )
    .on_set(tune!(trace_matching, Value::is_true)),
    Parameter::new(
        ":cst",
        Value::Nil,
        Check::Switch,
        "Whether the trace shows each matching production, with its values.",
    )
    .on_set(tune!(trace_conflict_set, Value::is_true)),
    Parameter::new(":ult", Value::Nil, Check::Switch, "Whether the trace shows each change in a utility.")
        .on_set(tune!(trace_learning, Value::is_true)),
    Parameter::new(":style-warnings", Value::T, Check::Switch, "Whether doubtful productions get warnings.")
        .on_set(wake),
    Parameter::new(":use-tree", Value::Nil, Check::Switch, "Has no effect: productions are always indexed.")
        .on_set(wake),
    Parameter::new(":cycle-hook", Value::Nil, Check::Hooks, "Given the name of each production that fires.")
        .on_set(tune!(cycle_hooks, SAME)),
    Parameter::new(
        ":conflict-set-hook",
        Value::Nil,
        Check::Hooks,
        "Given the matching productions, best first. It may return one to select it, or a string to select none.",
    )
    .on_set(tune!(conflict_hooks, SAME)),
    Parameter::new(
        ":add-production-hook",
        Value::Nil,
        Check::Hooks,
        "Given the name of each production that is defined.",
    ),
    Parameter::new(":utility-hook", Value::Nil, Check::Hook, "Given a production; a number replaces its utility.")
        .on_set(tune!(utility_hook, SAME)),
    Parameter::new(":utility-offsets", Value::Nil, Check::Hooks, "Given a production; a number adds to its utility.")
        .on_set(tune!(offsets, SAME)),
    Parameter::new(
        ":ppm-hook",
        Value::Nil,
        Check::Hook,
        "Given a production and its mismatches; a number replaces their cost.",
    ),
    Parameter::new(
        ":reward-hook",
        Value::Nil,
        Check::Hook,
        "Given a production, a reward and the seconds since its selection; a number replaces what it receives.",
    )
    .on_set(tune!(reward_hook, SAME)),
    Parameter::new(":reward-notify-hook", Value::Nil, Check::Hooks, "Given each reward.")
        .on_set(tune!(notify_hooks, SAME)),
];
