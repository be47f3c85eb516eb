//! The system parameters, which belong to no model.

use super::distribution::{VERSION, is_compatible, version_text};
use super::pace::Clock;
use crate::core::module::{AnyState, State};
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value};

/// Each with its help. Those from `:high-performance` on tune ACT-R's tables and checks, and are only kept.
const PARAMETERS: [(&str, &str); 10] = [
    (":STARTING-PARAMETERS", "Keywords and values that every model starts with."),
    (":ACT-R-VERSION", "The version of ACT-R that is followed."),
    (":ACT-R-ARCHITECTURE-VERSION", "Its first number."),
    (":ACT-R-MAJOR-VERSION", "Its second number."),
    (":ACT-R-MINOR-VERSION", "Its third number."),
    (":CHECK-ACT-R-VERSION", "Setting it to a version says whether a file for that version can expect to work."),
    (":HIGH-PERFORMANCE", "Has no effect."),
    (":MCTRT", "Has no effect."),
    (":MCTS", "Has no effect."),
    (":SAFE-PERCEPTUAL-BUFFERS", "Has no effect."),
];

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "ssp",
        "&rest parameters",
        "As `sgp`, for the system's parameters, such as `:starting-parameters`, which every model starts with.",
        ssp,
    )
    .quoting_rest()
    .without_model(),
    Command::new("get-system-parameter-value", "name", "A system parameter's value.", |session, given| {
        Ok(get(session, given[0]))
    })
    .without_model(),
    Command::new("set-system-parameter-value", "name value", "Sets a system parameter.", |session, given| {
        Ok(set(session, given[0], given[1]))
    })
    .without_model(),
];

/// What has been set for the whole session.
#[derive(Clone, Default)]
pub(super) struct System {
    pub clock: Clock,
    kept: Vec<(Symbol, Value)>,
}

const SYSTEM: Symbol = Symbol::of("SYSTEM");

pub(super) fn install(session: &mut Session) {
    session.kernel.states.add(session.symbols.intern("SYSTEM"), AnyState::new(System::default()));
}

impl System {
    pub fn of(session: &Session) -> &Self {
        session.session_state(SYSTEM)
    }

    /// Gives runs in real time the wall clock again.
    pub fn forget_clock(session: &mut Session) {
        if Self::of(session).clock != Clock::default() && !session.is_running() {
            Self::of_mut(session).clock = Clock::default();
        }
    }

    pub fn of_mut(session: &mut Session) -> &mut Self {
        session.session_state_mut(SYSTEM)
    }
}

impl State for System {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        let kept = self.kept.iter().map(|&(_, value)| value);
        [self.clock.time_function, self.clock.slack_function].into_iter().chain(kept).for_each(visit);
    }
}

fn known(session: &mut Session, name: Value) -> Option<(Symbol, &'static str)> {
    let found = PARAMETERS.iter().find(|(known, _)| name.is(Symbol::of(known)));
    if found.is_none() {
        let message = format!("there is no system parameter `{}`", session.shown(name));
        session.warn(session.fault_at(None, "parameter::unknown", message, "`(ssp)` lists them"));
    }
    found.map(|&(name, _)| (session.symbols.intern(name), name))
}

fn get(session: &mut Session, name: Value) -> Value {
    let Some((symbol, name)) = known(session, name) else { return sym::BAD_PARAMETER_NAME.into() };
    if let Some(&(_, value)) = System::of(session).kept.iter().find(|(kept, _)| *kept == symbol) {
        return value;
    }
    match name {
        ":STARTING-PARAMETERS" => session.kernel.models.starting_parameters,
        ":ACT-R-VERSION" => session.lisp.string(&version_text()),
        ":ACT-R-ARCHITECTURE-VERSION" => Value::Int(VERSION[0].into()),
        ":ACT-R-MAJOR-VERSION" => Value::Int(VERSION[1].into()),
        ":ACT-R-MINOR-VERSION" => Value::Int(VERSION[2].into()),
        ":CHECK-ACT-R-VERSION" => Value::T,
        ":SAFE-PERCEPTUAL-BUFFERS" => {
            let buffers = ["TEMPORAL", "VISUAL-LOCATION", "AURAL-LOCATION"].map(|it| session.symbols.intern(it).into());
            session.lisp.list(buffers)
        }
        _ => Value::Nil,
    }
}

fn set(session: &mut Session, name: Value, value: Value) -> Value {
    let Some((symbol, name)) = known(session, name) else { return sym::BAD_PARAMETER_NAME.into() };
    match name {
        ":STARTING-PARAMETERS" => {
            session.discard_snapshots();
            session.kernel.models.starting_parameters = value;
        }
        ":CHECK-ACT-R-VERSION" => return (is_compatible(&session.princ(value)) == Some(true)).into(),
        _ if name.ends_with("VERSION") => {
            let message = format!("`{}` cannot be set", name.to_lowercase());
            session.warn(session.fault_at(None, "parameter::value", message, "it can only be read"));
            return session.symbols.intern(":INVALID-VALUE").into();
        }
        _ => {
            System::of_mut(session).kept.retain(|(kept, _)| *kept != symbol);
            System::of_mut(session).kept.push((symbol, value));
        }
    }
    value
}

fn ssp(session: &mut Session, given: &[Value]) -> Result<Value> {
    let items: Vec<_> = session.lisp.items(given[0]).collect();
    if items.is_empty() {
        for (name, help) in PARAMETERS {
            let symbol = session.symbols.intern(name);
            let value = get(session, symbol.into());
            session.general_output(format!("{name:<27} {} : {help}", session.prin1(value)))?;
        }
    }
    let values: Vec<_> = match items.iter().all(|item| item.symbol().is_some_and(Symbol::is_keyword)) {
        true => items.into_iter().map(|name| get(session, name)).collect(),
        false => items.chunks(2).map(|pair| set(session, pair[0], super::arg(pair, 1))).collect(),
    };
    Ok(session.lisp.list(values))
}
