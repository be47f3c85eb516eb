//! Adaptive noise: transient noise moves inside the base level's logarithm, so that practice makes it matter less.

use super::take_hook;
use crate::core::Module;
use crate::core::declarative::{self, exp, ln};
use crate::core::parameter::{Check, Parameter};
use crate::lisp::{Command, Result, Session, Symbol, Value};

/// The module of adaptive noise.
#[derive(Clone, Debug, Default)]
pub struct AdaptiveNoise;

impl Module for AdaptiveNoise {
    const NAME: &'static str = "ADAPTIVE-NOISE";
    const PARAMETERS: &'static [Parameter] =
        &[Parameter::new(":uan", Value::Nil, Check::Switch, "Whether the noise of `:ans` shrinks with practice.")
            .on_set(|session, value| {
                take_hook(session, ":BL-HOOK", "adaptive-noise-base-level-activation", value.is_true())?;
                take_hook(session, ":NOISE-HOOK", "only-permanent-noise", value.is_true())
            })];
    const COMMANDS: &'static [Command] = &[
        Command::new("adaptive-noise-base-level-activation", "chunk", "A base level with noise in it.", base_level),
        Command::new("only-permanent-noise", "chunk", "The noise that is left outside it.", |session, given| {
            Ok(declarative::permanent_noise(session, session.known_chunk(given[0], None)?).into())
        }),
    ];
}

/// `c + ln(exp B + exp ε)` for a learned level `B` and the constant `c`; without learning, `ε` is simply added.
fn base_level(session: &mut Session, given: &[Value]) -> Result<Value> {
    let Some(plain) = declarative::base_level(session, session.known_chunk(given[0], None)?) else {
        return Ok(Value::Nil);
    };
    let noise = session.mind.declarative.noise().map(|scale| session.mind.random.noise(scale));
    if session.parameter(Symbol::of(":BLL")).is_nil() {
        return Ok((plain + noise.unwrap_or(0.0)).into());
    }
    let constant = session.float_parameter(Symbol::of(":BLC"));
    Ok((constant + ln(exp(plain - constant) + noise.map_or(0.0, exp))).into())
}
