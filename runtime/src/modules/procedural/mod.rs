//! The procedural module: productions, conflict resolution and utility.
//!
//! [`cycle`] states selection and firing as the theory does. It gets the matches from [`conflict_set`], ranks them by
//! [`utility`], and leads to the winner's [`actions`] and [`reward`].
//!
//! A production goes through three forms. [`parse`] reads its text into a [`Rule`], which keeps every place in the
//! source. [`program`] turns that into flat lists of checks and actions. [`index`] files it under its constant
//! tests, and [`plan`] keeps its outline.

mod actions;
mod code;
mod commands;
mod conflict_set;
mod cycle;
mod define;
mod explain;
mod hooks;
mod index;
mod matching;
mod parameters;
mod parse;
mod plan;
mod print;
mod production;
mod program;
mod review;
mod reward;
mod rule;
mod spp;
mod state;
mod utility;

pub use matching::{Instance, Mismatch};
pub use production::{ProductionId, ProductionParameters};
pub(crate) use rule::variables;
pub use rule::{Clause, Code, CodeKind, Part, Rule, Sign, Statement, Term};
pub use state::Procedural;

use crate::chunk::Spec;
use crate::command::Command;
use crate::module::{BufferSpec, state_is};
use crate::parameter::Parameter;
use crate::{Mind, Module, Result, Session, Symbol, Value};

crate::symbols! {
    ARROW = "==>", UTILITY = "UTILITY", INITIAL_UTILITY = ":IU", ACTION_TIME = ":DAT",
    DO_NOT_HARVEST = ":DO-NOT-HARVEST", DO_NOT_QUERY = ":DO-NOT-QUERY", ADD_HOOK = ":ADD-PRODUCTION-HOOK",
    MISMATCH_HOOK = ":PPM-HOOK", MIN_SIMILARITY = ":MD", NOTIFY_HOOK = ":REWARD-NOTIFY-HOOK",
    CALL_COMMAND = "CALL-ACT-R-COMMAND", NOISY_UTILITY = ":UTILITY", PLAIN_UTILITY = ":U",
}

impl Module for Procedural {
    const NAME: &'static str = "PROCEDURAL";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("PRODUCTION")];
    const PARAMETERS: &'static [Parameter] = parameters::PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn reset(session: &mut Session) -> Result {
        cycle::schedule_resolution(session);
        Ok(())
    }

    fn defined(session: &mut Session) -> Result {
        session.index_productions();
        Ok(())
    }

    fn request(_: &mut Session, _: Symbol, _: &Spec) -> Result {
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        state_is(value, session.mind.procedural.selected.is_some(), false)
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.productions.all.iter().for_each(|production| production.rule.visit_values(visit));
        self.bindings.iter().for_each(|&value| visit(value));
    }

    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        Some(&mind.procedural)
    }

    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        Some(&mut mind.procedural)
    }
}
