//! Base-level inhibition (Lebiere and Best, 2009): a memory that was just used is harder to recall for a while.

use crate::core::declarative::{self, ln};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};

crate::lisp::symbols! {
    ENABLED = ":ENABLE-INHIBITION", SCALE = ":INHIBITION-SCALE", DECAY = ":INHIBITION-DECAY",
    TERM = "BL-INHIBITION-TERM",
}

/// The module of base-level inhibition.
#[derive(Clone, Debug, Default)]
pub struct Inhibition;

impl Module for Inhibition {
    const NAME: &'static str = "BL-INHIBITION";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":enable-inhibition", Value::T, Check::Switch, "Whether a chunk's latest use inhibits it."),
        Parameter::new(":inhibition-scale", Value::Int(5), Check::Positive, "The seconds in which that halves."),
        Parameter::new(":inhibition-decay", Value::single(1.0), Check::Positive, "How steeply it wears off."),
    ];
    const COMMANDS: &'static [Command] =
        &[Command::new("bl-inhibition-term", "chunk", "What inhibition adds to a chunk's activation.", term)];

    fn reset(session: &mut Session) -> Result {
        session.set_parameter(Symbol::of(":ACTIVATION-OFFSETS"), TERM.into()).map(drop)
    }
}

/// `-ln(1 + (T / s)^-d)`, for a latest use `T` seconds ago.
fn inhibition(age: f32, scale: f32, decay: f32) -> f32 {
    -ln(1.0 + libm::pow((age / scale).into(), (-decay).into()) as f32)
}

fn term(session: &mut Session, given: &[Value]) -> Result<Value> {
    let learns = session.parameter(Symbol::of(":BLL")).is_true() && !session.parameter(sym::OL).is(sym::T);
    let uses = declarative::uses(session, session.known_chunk(given[0], None)?);
    let latest = uses.last().filter(|_| learns && session.parameter(ENABLED).is_true());
    let age = latest.map(|&latest| declarative::age(latest, session.now() as f64));
    Ok(age.map(|age| inhibition(age, session.float_parameter(SCALE), session.float_parameter(DECAY))).into())
}
