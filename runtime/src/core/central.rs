//! The parameters that belong to no one faculty: randomness, printing and naming.

use crate::core::event::{Detail, EventKind, FIRST};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Module, sym};
use crate::lisp::{Result, Session, Symbol, Value};

/// The most draws that `:seed` may skip, which takes about a second.
const MAX_SKIPPED_DRAWS: i64 = 1_000_000_000;

/// The parameters that do nothing without `:esc`.
const SUBSYMBOLIC: [&str; 12] =
    [":ANS", ":PAS", ":BLL", ":BLC", ":MAS", ":MP", ":RT", ":LF", ":LE", ":EGS", ":UL", ":UT"];

static CHECK_ESC: EventKind = EventKind::new(sym::NONE, "CHECK-FOR-ESC-NIL", Detail::Hidden, |session, _| {
    if session.mind.settings.subsymbolic {
        return Ok(());
    }
    let changed = SUBSYMBOLIC.into_iter().map(Symbol::of).find(|name| {
        let entry = session.kernel.registry.parameters.get(name);
        entry.is_some_and(|entry| !session.same(entry.declared.default, session.parameter(*name)))
    });
    if let Some(name) = changed {
        let message = format!("`{}` is set, but has no effect while `:esc` is `nil`", session.shown(name));
        session.complain("parameter::needs_esc", message, "add `:esc t` to the model's `sgp`");
    }
    Ok(())
})
.maintenance();

/// Declares a handler that copies a parameter into the mind's settings.
macro_rules! setting {
    ($field:ident, $convert:expr) => {
        |session, value| {
            session.mind.settings.$field = $convert(value);
            Ok(())
        }
    };
}

/// The owner of the parameters that every module reads.
#[derive(Clone, Debug, Default)]
pub struct Central;

impl Module for Central {
    const NAME: &'static str = "CENTRAL-PARAMETERS";
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":esc", Value::Nil, Check::Switch, "Whether activations and utilities count.")
            .on_set(setting!(subsymbolic, Value::is_true)),
        Parameter::new(":er", Value::Nil, Check::Switch, "Whether ties between productions or chunks fall at random.")
            .on_set(setting!(random_ties, Value::is_true)),
        Parameter::new(
            ":seed",
            Value::Symbol(sym::NO_DEFAULT),
            Check::Custom("a list of two whole numbers, such as `(42 0)`", |session, value| {
                value.is(sym::NO_DEFAULT) || seed(session, value).is_some()
            }),
            "The seed of the model's random stream, and how many draws have been taken from it.",
        )
        .on_set(|session, value| {
            seed(session, value).inspect(|&(seed, draws)| session.seed_model(seed, draws));
            Ok(())
        })
        .on_get(|session| {
            let (seed, draws) = session.mind.random.position();
            session.lisp.has_drawn = true;
            session.lisp.list([Value::Int(seed as i64), Value::Int(draws as i64)])
        }),
        Parameter::new(
            ":randomize-time",
            Value::Nil,
            Check::Custom("`t`, `nil` or a whole number above 0", |_, value| {
                value.is_nil() || value.is(sym::T) || value.int().is_some_and(|parts| parts > 0)
            }),
            "Makes the times of perception and action vary by one part in this many; `t` means 3.",
        )
        .on_set(setting!(time_parts, |value: Value| value.filled().map(|value| value.int().unwrap_or(3)))),
        Parameter::new(
            ":v",
            Value::T,
            DESTINATION,
            "Where the trace goes: nowhere, standard output, a stream or a file.",
        )
        .on_set(|session, value| stream(session, value).map(|it| session.mind.settings.trace_stream = it)),
        Parameter::new(":cmdt", Value::T, DESTINATION, "Where commands print their answers.")
            .on_set(|session, value| stream(session, value).map(|it| session.mind.settings.command_stream = it)),
        Parameter::new(
            ":trace-detail",
            Value::Symbol(sym::MEDIUM),
            Check::OneOf(&["LOW", "MEDIUM", "HIGH"]),
            "How many kinds of event the trace shows.",
        )
        .on_set(setting!(detail, Detail::named)),
        Parameter::new(
            ":trace-filter",
            Value::Nil,
            Check::Hook,
            "Given each event's id; `nil` hides it from the trace.",
        )
        .on_set(setting!(trace_filter, std::convert::identity)),
        Parameter::new(":model-warnings", Value::T, Check::Switch, "Whether doubtful steps of the model get warnings.")
            .on_set(setting!(model_warnings, Value::is_true)),
        Parameter::new(
            ":short-copy-names",
            Value::Nil,
            Check::Switch,
            "Whether a copy of a copy is named after the first original.",
        )
        .on_set(setting!(short_copy_names, Value::is_true)),
        Parameter::new(":ncnar", Value::T, Check::OneOf(&["T", "NIL", "DELETE"]), ALWAYS_TRUE_NAMES),
        Parameter::new(":dcnn", Value::T, Check::Switch, ALWAYS_TRUE_NAMES),
    ];

    fn reset(session: &mut Session) -> Result {
        session.schedule(0, FIRST, CHECK_ESC.event());
        let starting: Vec<_> = session.lisp.items(session.kernel.models.starting_parameters).collect();
        starting.chunks_exact(2).try_for_each(|pair| session.set_model_parameter(pair[0], pair[1], [None; 2]).map(drop))
    }
}

const ALWAYS_TRUE_NAMES: &str = "Has no effect: a slot always holds the true name of a chunk that has merged.";

const DESTINATION: Check = Check::Custom("`t`, `nil`, a stream or a file's name", |_, value| {
    matches!(value, Value::Nil | Value::Symbol(sym::T) | Value::Text(_) | Value::Object(_))
});

fn stream(session: &mut Session, destination: Value) -> Result<Value> {
    if destination.is_nil() || destination.is(sym::T) {
        return Ok(destination);
    }
    session.kernel.models.effects += 1;
    session.output_stream(destination)
}

fn seed(session: &Session, value: Value) -> Option<(u64, u64)> {
    let mut items = session.lisp.items(value).map(Value::int);
    let (seed, draws) = (items.next()??, items.next()??);
    let valid = items.next().is_none() && seed >= 0 && (0..=MAX_SKIPPED_DRAWS).contains(&draws);
    valid.then_some((seed as u64, draws as u64))
}
