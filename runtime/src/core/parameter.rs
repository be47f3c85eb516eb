//! Parameters: each declared once with its default, check and help, and set through `sgp`.

use mindfield_grammar::{Diagnostic, did_you_mean};

use crate::core::{Millis, sym, time};
use crate::lisp::{Place, Result, Session, Symbol, Value};

/// Which values a parameter takes. No number may be infinite or NaN.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Check {
    /// `t` or `nil`.
    Switch,
    /// Any number.
    Number,
    /// Any number, or `nil`.
    NumberOrNil,
    /// A number above zero.
    Positive,
    /// A number above zero, or `nil`.
    PositiveOrNil,
    /// A number that is not below zero.
    NonNegative,
    /// A number that is not below zero, or `nil`.
    NonNegativeOrNil,
    /// A number that is not below zero, `t` or `nil`.
    NonNegativeOrSwitch,
    /// A whole number that is not below zero.
    Count,
    /// One of these symbols, in upper case; `NIL` and `T` may be among them.
    OneOf(&'static [&'static str]),
    /// A function, the name of a command as a string, or `nil`.
    Hook,
    /// A list of hooks, newest first: setting adds one, `(:remove HOOK)` takes one off and `nil` clears it.
    Hooks,
    /// A list of buffer names, set in the same way as [`Check::Hooks`].
    Buffers,
    /// Whatever the test accepts, described by the text.
    Custom(&'static str, fn(&Session, Value) -> bool),
}

impl Check {
    fn accepts(self, session: &Session, value: Value) -> bool {
        let number = value.float().filter(|number| number.is_finite());
        let switch = value.is_nil() || value.is(sym::T);
        let removal = || session.lisp.uncons(value).is_some_and(|(head, _)| head.is(sym::REMOVE));
        match self {
            Self::Switch => switch,
            Self::Number => number.is_some(),
            Self::Positive => number.is_some_and(|number| number > 0.0),
            Self::NonNegative => number.is_some_and(|number| number >= 0.0),
            Self::NumberOrNil => value.is_nil() || number.is_some(),
            Self::PositiveOrNil => value.is_nil() || Self::Positive.accepts(session, value),
            Self::NonNegativeOrNil => value.is_nil() || Self::NonNegative.accepts(session, value),
            Self::NonNegativeOrSwitch => switch || Self::NonNegative.accepts(session, value),
            Self::Count => value.int().is_some_and(|count| count >= 0),
            Self::OneOf(names) => {
                names.iter().any(|&name| value.is(Symbol::of(name)) || name == "NIL" && value.is_nil())
            }
            Self::Hook => value.is_nil() || session.is_hook(value),
            Self::Hooks => value.is_nil() || session.is_hook(value) || removal(),
            Self::Buffers => value.is_nil() || value.symbol().is_some() || removal(),
            Self::Custom(_, test) => test(session, value),
        }
    }

    /// Whether it takes a name because that is a function's. A custom check can only be tried.
    fn takes_hooks(self, session: &Session) -> bool {
        let takes = |name| self.accepts(session, Symbol::of(name).into());
        takes("CAR") && !takes("%NO-FUNCTION%")
    }

    /// The values that it takes, in words.
    pub fn describe(self) -> String {
        match self {
            Self::Switch => "`t` or `nil`",
            Self::Number => "a number",
            Self::NumberOrNil => "a number or `nil`",
            Self::Positive => "a number above 0",
            Self::PositiveOrNil => "a number above 0, or `nil`",
            Self::NonNegative => "a number of 0 or more",
            Self::NonNegativeOrNil => "a number of 0 or more, or `nil`",
            Self::NonNegativeOrSwitch => "a number of 0 or more, `t` or `nil`",
            Self::Count => "a whole number of 0 or more",
            Self::OneOf(names) => return format!("one of `{}`", names.join("`, `").to_lowercase()),
            Self::Hook => "a defined function, a command's name as a string, or `nil`",
            Self::Hooks => "a defined function or a command's name to add, `(:remove HOOK)`, or `nil`",
            Self::Buffers => "a buffer to add, `(:remove BUFFER)`, or `nil`",
            Self::Custom(text, _) => text,
        }
        .to_owned()
    }
}

/// A parameter. The mind keeps its value; a module that needs it on a hot path copies it in `on_set`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its keyword, such as `:ans`.
    pub name: &'static str,
    /// Its value after a reset.
    pub default: Value,
    /// Which values it takes.
    pub check: Check,
    /// What it means, with its unit.
    pub help: &'static str,
    /// Called with each new value (the whole list, for a list), and with the default for a blank mind.
    pub on_set: Option<fn(&mut Session, Value) -> Result>,
    /// Gives its value, if that is not simply the one that was set.
    pub on_get: Option<fn(&mut Session) -> Value>,
}

impl Parameter {
    /// A parameter that is only stored.
    pub const fn new(name: &'static str, default: Value, check: Check, help: &'static str) -> Self {
        Self { name, default, check, help, on_set: None, on_get: None }
    }

    /// The same, with something to do when it is set. It must not schedule events for the default.
    #[must_use]
    pub const fn on_set(self, action: fn(&mut Session, Value) -> Result) -> Self {
        Self { on_set: Some(action), ..self }
    }

    /// The same, with its value computed.
    #[must_use]
    pub const fn on_get(self, read: fn(&mut Session) -> Value) -> Self {
        Self { on_get: Some(read), ..self }
    }
}

/// Why a parameter was not set.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// What `sgp` returns for it.
    pub result: Symbol,
    /// What to tell the user.
    pub warning: Diagnostic,
}

/// A parameter's value as a float; zero if it is not a number.
pub(super) fn number(value: Value) -> f32 {
    value.float().unwrap_or_default()
}

impl Session {
    /// The value that a parameter was last given in the current mind; `nil` if there is no such parameter.
    #[inline]
    pub fn parameter(&self, name: Symbol) -> Value {
        let index = self.kernel.registry.parameters.get_index_of(&name);
        index.and_then(|index| self.mind.parameters.get(index)).copied().unwrap_or_default()
    }

    /// A parameter as a number; zero if it is not one.
    #[inline]
    pub fn float_parameter(&self, name: Symbol) -> f32 {
        self.parameter(name).float().unwrap_or_default()
    }

    /// A parameter in seconds as milliseconds; zero if it is not a number.
    #[inline]
    pub fn time_parameter(&self, name: Symbol) -> Millis {
        time::millis_of(self.parameter(name)).unwrap_or_default()
    }

    /// A parameter as `sgp` reports it, or `None` if there is no such parameter.
    pub fn read_parameter(&mut self, name: Symbol) -> Option<Value> {
        let read = self.kernel.registry.parameters.get(&name)?.reader.clone();
        let computed = read.and_then(|read| read(self).map_err(|fault| self.warn(fault.into())).ok());
        Some(computed.unwrap_or_else(|| self.parameter(name)))
    }

    /// Whether `name` is a parameter that takes `value`. The places are those of the two, for the warning.
    pub fn check_parameter(
        &self,
        name: Value,
        value: Value,
        places: [Option<Place>; 2],
    ) -> std::result::Result<Symbol, Refusal> {
        let Some((&name, entry)) = name.symbol().and_then(|name| self.kernel.registry.parameters.get_key_value(&name))
        else {
            return Err(Refusal { result: sym::BAD_PARAMETER_NAME, warning: self.unknown_parameter(name, places[0]) });
        };
        if entry.declared.check.accepts(self, value) {
            return Ok(name);
        }
        let mut refusal = refusal(self, name, value, places[1], &entry.declared.check.describe());
        if entry.declared.check.takes_hooks(self) {
            refusal.warning = self.blame_command(refusal.warning, value);
        }
        Err(refusal)
    }

    /// The warning for a name that is no parameter's.
    pub fn unknown_parameter(&self, name: Value, place: Option<Place>) -> Diagnostic {
        let name = self.shown(name);
        let known = self.kernel.registry.parameters.keys().map(|&known| self.symbols.lower(known));
        let help = self.remedy(&name).unwrap_or_else(|| did_you_mean(&name, known, "`(sgp)` lists the parameters"));
        self.fault_at(place, "parameter::unknown", format!("there is no parameter `{name}`"), help)
    }

    /// Sets a parameter in the current mind, even one that is overridden, and gives its new value.
    pub fn set_parameter(&mut self, name: Symbol, value: Value) -> Result<Value> {
        self.check_parameter(name.into(), value, [None; 2]).map_err(|refusal| refusal.warning.into_error())?;
        if let Some(wanted) = test_parameter(self, name, value)? {
            return Err(refusal(self, name, value, None, &wanted).warning.into_error().into());
        }
        store_parameter(self, name, value)
    }

    /// Sets a parameter as a model's `sgp` does: a refusal only warns, and an override wins.
    pub(super) fn set_model_parameter(
        &mut self,
        name: Value,
        value: Value,
        places: [Option<Place>; 2],
    ) -> Result<Value> {
        match self.check_parameter(name, value, places) {
            Ok(name) if self.is_overridden(name) => {
                if name == const { Symbol::of(":SEED") } {
                    self.ignore_seed(value)?;
                }
                Ok(self.parameter(name))
            }
            Ok(name) => match test_parameter(self, name, value)? {
                None => store_parameter(self, name, value),
                Some(wanted) => {
                    let refusal = refusal(self, name, value, places[1], &wanted);
                    self.warn(refusal.warning);
                    Ok(refusal.result.into())
                }
            },
            Err(refusal) => {
                // A hook that is not yet defined may be by the next reset.
                self.kernel.models.effects +=
                    u64::from(refusal.result == sym::INVALID_VALUE && value.number().is_none());
                self.warn(refusal.warning);
                Ok(refusal.result.into())
            }
        }
    }

    /// Fixes a parameter for every model, now and after any reset, whatever the model's own `sgp` says.
    /// A name or value that is not yet known, such as a hook's, is checked when a model is defined.
    pub fn override_parameter(&mut self, name: Symbol, value: Value) -> Result {
        self.discard_snapshots();
        self.kernel.overrides.retain(|&(earlier, _)| earlier != name);
        self.kernel.overrides.push((name, value));
        self.for_each_model(|session| session.set_parameter(name, value).map(drop))
    }

    /// Whether a parameter is fixed by [`Session::override_parameter`].
    pub(in crate::core) fn is_overridden(&self, name: Symbol) -> bool {
        self.kernel.overrides.iter().any(|&(fixed, _)| fixed == name)
    }

    /// Lets models set a parameter or a variable again, and says whether it was fixed.
    pub fn release_override(&mut self, name: Symbol) -> bool {
        let was_fixed = self.is_overridden(name);
        self.discard_snapshots();
        self.kernel.overrides.retain(|&(fixed, _)| fixed != name);
        self.lisp.release_variable(name) || was_fixed
    }
}

/// What a parameter takes, if its module's own test refuses this value.
fn test_parameter(session: &mut Session, name: Symbol, value: Value) -> Result<Option<String>> {
    let test = session.kernel.registry.parameters.get(&name).and_then(|entry| entry.test.clone());
    test.map_or(Ok(None), |test| test(session, value))
}

fn refusal(session: &Session, name: Symbol, value: Value, place: Option<Place>, wanted: &str) -> Refusal {
    let message = format!("`{}` cannot be `{}`", session.shown(name), session.shown(value));
    let warning = session.fault_at(place, "parameter::value", message, format!("give it {wanted}"));
    Refusal { result: sym::INVALID_VALUE, warning }
}

pub(super) fn store_parameter(session: &mut Session, name: Symbol, value: Value) -> Result<Value> {
    let value = match session.kernel.registry.parameters.get(&name).map(|entry| entry.declared.check) {
        Some(Check::Hooks | Check::Buffers) => edited_list(session, session.parameter(name), value),
        _ => value,
    };
    restore_parameter(session, name, value).map(|()| value)
}

/// Gives a parameter a value that it could report, which for a list is the whole list.
pub(super) fn restore_parameter(session: &mut Session, name: Symbol, value: Value) -> Result {
    assign_parameter(session, name, value)?;
    session.notify(
        |hooks| &hooks.parameters,
        |(followed, hook), session| if *followed == name { hook(session, value) } else { Ok(()) },
    )
}

/// The same, without the hooks that follow it.
pub(super) fn assign_parameter(session: &mut Session, name: Symbol, value: Value) -> Result {
    let Some((index, _, entry)) = session.kernel.registry.parameters.get_full(&name) else { return Ok(()) };
    let (on_set, buffer) = (entry.declared.on_set, entry.buffer);
    if session.mind.parameters[index] != value {
        session.mind.parameters[index] = value;
    }
    if let Some(buffer) = buffer.and_then(|buffer| session.find_buffer(buffer)) {
        session.mind.buffers[buffer.index()].activation = value.float().unwrap_or_default();
    }
    on_set.map_or(Ok(()), |on_set| on_set(session, value))
}

fn edited_list(session: &mut Session, list: Value, edit: Value) -> Value {
    let removed = session.lisp.items(edit).nth(1);
    match removed {
        _ if edit.is_nil() => Value::Nil,
        Some(removed) => {
            let kept: Vec<_> = session.lisp.items(list).filter(|&item| !session.same(item, removed)).collect();
            session.lisp.list(kept)
        }
        None if session.lisp.items(list).any(|item| session.same(item, edit)) => list,
        None => session.lisp.cons(edit, list),
    }
}
