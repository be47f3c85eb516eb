//! The spacing effect (Pavlik and Anderson, 2005): a use decays faster the more active the chunk was at the time.

use std::sync::Arc;

use super::take_hook;
use crate::core::declarative::{self, exp, ln};
use crate::core::module::{Description, Hook};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::support::Layered;

crate::lisp::symbols! {
    ENABLED = ":EBLSE", INTERCEPT = ":SE-INTERCEPT", SCALE = ":SE-SCALE", LEARNING = ":BLL", HOOK = ":BL-HOOK",
    EQUATION = "COMPUTE-SPACING-EFFECT-ACTIVATION",
}

/// What `:bll` holds meanwhile, since it must be on and its rate is not used.
const UNUSED_RATE: Value = Value::single(12.34);

/// The time of a use in milliseconds, and its rate of decay.
type Use = (f64, f32);

/// The module of the spacing effect.
#[derive(Clone, Default)]
pub struct Spacing {
    /// The uses whose rates have been worked out, the oldest first.
    rated: Layered<Symbol, Arc<[Use]>>,
    /// Each chunk's level, with its permanent noise, when that was last worked out.
    levels: Layered<Symbol, f32>,
    /// How many chunks have merged into each since then.
    merges: Layered<Symbol, usize>,
}

impl Module for Spacing {
    const NAME: &'static str = "SPACING-EFFECT";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":eblse", Value::Nil, Check::Switch, "Whether each use has its own decay.").on_set(switch),
        Parameter::new(":se-intercept", Value::single(0.5), Check::Number, "The decay rate of a chunk's first use."),
        Parameter::new(":se-scale", Value::Int(0), Check::Number, "How much activation adds to that of a later one."),
    ];
    const COMMANDS: &'static [Command] =
        &[Command::new("compute-spacing-effect-activation", "chunk", "A base level under `:eblse`.", base_level)];

    fn describe(description: Description) -> Description {
        let held = [(LEARNING, UNUSED_RATE), (sym::OL, Value::Nil), (HOOK, EQUATION.into())];
        let description = held.into_iter().fold(description, |description, (name, needed)| {
            description.hook(Hook::parameter(name, move |session, value| hold(session, name, value, needed)))
        });
        description.hook(Hook::chunks_merged(|session, kept, _| {
            let name = session.chunk(kept).name;
            let Spacing { levels, merges, .. } = session.module_mut();
            if levels.get(&name).is_some() {
                merges.insert(name, merges.get(&name).map_or(1, |count| count + 1));
            }
            Ok(())
        }))
    }
}

fn switch(session: &mut Session, value: Value) -> Result {
    if value.is_true() {
        if session.parameter(sym::OL).is_true() {
            session.set_parameter(sym::OL, Value::Nil)?;
        }
        session.set_parameter(LEARNING, UNUSED_RATE)?;
    } else if session.parameter(LEARNING) == UNUSED_RATE {
        session.set_parameter(LEARNING, Value::Nil)?;
    }
    take_hook(session, ":BL-HOOK", "compute-spacing-effect-activation", value.is_true())
}

/// Puts back a parameter that the effect needs to stay as it is.
fn hold(session: &mut Session, name: Symbol, value: Value, needed: Value) -> Result {
    if value == needed || session.parameter(ENABLED).is_nil() {
        return Ok(());
    }
    let message = format!("`{}` cannot change while `:eblse` is on", session.shown(name));
    session.warn(session.fault_at(
        None,
        "extra::spacing",
        message,
        "set the decay with `:se-intercept` and `:se-scale`",
    ));
    session.set_parameter(name, needed).map(drop)
}

/// `Σ t^-d` over the ages `t` that uses have at a time, each with its own `d`.
fn strength(uses: &[Use], time: f64) -> f32 {
    let decayed = |&(used, rate): &Use| libm::pow(declarative::age(used, time).into(), (-rate).into()) as f32;
    uses.iter().rev().map(decayed).sum()
}

/// The logarithm of that sum. A use's rate is `c · exp m + a`, where `m` is the chunk's level as it was last
/// worked out, which is at its retrieval. For uses that were set, `m` is the level at their own time.
fn base_level(session: &mut Session, given: &[Value]) -> Result<Value> {
    let chunk = session.known_chunk(given[0], None)?;
    let (name, times) = (session.chunk(chunk).name, declarative::uses(session, chunk));
    let mut rated = session.module::<Spacing>().rated.get(&name).cloned().unwrap_or_default();
    let known = rated.iter().zip(times).take_while(|(rated, time)| rated.0 == **time).count();
    if known != times.len() || known != rated.len() {
        let merges = session.module::<Spacing>().merges.get(&name).copied().unwrap_or(0);
        let were_set = known != rated.len() || times.len() != known + merges;
        let known = if were_set { 0 } else { known };
        let (mut uses, newer) = (rated[..known].to_vec(), times[known..].to_vec());
        let (scale, intercept) = (session.float_parameter(SCALE), session.float_parameter(INTERCEPT));
        let last = session.module::<Spacing>().levels.get(&name).copied().filter(|_| !were_set);
        for time in newer {
            let then = || ln(strength(&uses, time)) + declarative::permanent_noise(session, chunk);
            let level = (!uses.is_empty()).then(|| last.unwrap_or_else(then));
            uses.push((time, level.map_or(0.0, |level| scale * exp(level)) + intercept));
        }
        rated = uses.into();
        session.module_mut::<Spacing>().rated.insert(name, rated.clone());
        session.module_mut::<Spacing>().merges.insert(name, 0);
    }
    if rated.is_empty() {
        return Ok(Value::Nil);
    }
    let level = ln(strength(&rated, session.now() as f64));
    let with_noise = level + declarative::permanent_noise(session, chunk);
    session.module_mut::<Spacing>().levels.insert(name, with_noise);
    Ok(level.into())
}
