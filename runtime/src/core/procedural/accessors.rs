//! ACT-R's readers and setters of one production's values, which modules use because they neither print nor wake it.

use super::{ProductionId, utility};
use crate::core::time;
use crate::lisp::{Command, Result, Session, Value, arg};

/// Declares the commands that read and set one value of a production.
macro_rules! accessors {
    ($($name:literal, $help:literal, |$own:ident| $read:expr, |$session:ident, $value:ident| $set:expr;)*) => {
        &[$(
            Command::new($name, "production", $help, |session, given| {
                let id = known(session, given)?;
                let $own = session.mind.procedural.parameters(id);
                Ok($read.into())
            }),
            Command::new(concat!("set-", $name), "production value", "Sets that, as `setf` does.", |$session, given| {
                let (id, $value) = (known($session, given)?, given[1]);
                let mut $own = *$session.mind.procedural.parameters(id);
                $set;
                *$session.mind.procedural.parameters_mut(id) = $own;
                Ok($value)
            }),
        )*
        Command::new(
            "compute-utility",
            "production &optional save",
            "A production's utility with its offsets and a new draw of noise; with `save`, that becomes its `:utility`.",
            compute,
        )]
    };
}

pub(super) const COMMANDS: &[Command] = accessors! {
    "production-u", "A production's utility without noise.", |own| own.u,
        |session, value| own.u = session.number_argument(value).map(|_| value)?;
    "production-utility", "Its utility with noise when it last matched.", |own| own.last_utility,
        |session, value| own.last_utility = value.filled().map(|it| session.number_argument(it)).transpose()?;
    "production-at", "Its action time in milliseconds.", |own| own.action_time,
        |session, value| own.action_time = session.time_argument(value, true)?.min(time::END_OF_TIME);
    "production-reward", "The reward that it triggers.", |own| own.reward,
        |session, value| own.reward = if value.number().is_some() { value } else { value.is_true().into() };
    "production-user-created", "Whether the model defined it, and compilation did not.", |own| !own.is_learned,
        |session, value| own.is_learned = value.is_nil();
};

fn known(session: &mut Session, given: &[Value]) -> Result<ProductionId> {
    let name = session.name_from_text(given[0]);
    Ok(session.known_production(name, None)?)
}

fn compute(session: &mut Session, given: &[Value]) -> Result<Value> {
    let id = known(session, given)?;
    let utility = utility::afresh(session, id)?;
    if arg(given, 1).is_true() {
        session.mind.procedural.parameters_mut(id).last_utility = Some(utility);
    }
    Ok(utility.into())
}
