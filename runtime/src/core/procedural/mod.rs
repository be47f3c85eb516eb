//! The procedural module: productions, conflict resolution and utility.
//!
//! [`cycle`] states selection and firing as the theory does. It gets the matches from [`conflict_set`], ranks them by
//! [`utility`], and leads to the winner's [`actions`] and [`reward`].
//!
//! A production goes through three forms. [`parse`] reads its text into a [`Rule`], which keeps every place in the
//! source. [`program`] turns that into flat lists of checks and actions. [`index`] files it under its constant
//! tests, and [`plan`] keeps its outline.

mod actions;
mod chances;
mod code;
mod commands;
mod conflict_set;
mod cycle;
mod define;
mod explain;
mod hooks;
mod index;
mod matching;
mod operand;
mod parameters;
mod parse;
mod plan;
mod print;
mod production;
mod program;
mod review;
mod reward;
mod rule;
mod search;
mod spp;
mod state;
mod utility;

pub use matching::{Instance, Mismatch};
pub use production::{ProductionId, ProductionParameters};
pub use rule::variables;
pub use rule::{Clause, Code, CodeKind, Part, Rule, Sign, Statement, Term};
pub use state::Procedural;

use crate::core::chunk::Spec;
use crate::core::module::{BufferSpec, Description, Hook, Moment, state_is};
use crate::core::parameter::Parameter;
use crate::core::{Module, parameter};
use crate::lisp::{Command, Result, Session, Symbol, Value};

crate::lisp::symbols! {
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

    fn describe(description: Description) -> Description {
        let with_hooks = description.commands(chances::COMMANDS).hook(Hook::at(Moment::Blank, list_exempt_buffers));
        with_hooks.hook(Hook::at(Moment::Snapshot, Self::defined)).self_contained()
    }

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
    fn of(session: &Session) -> Option<&Self> {
        Some(&session.mind.procedural)
    }

    #[inline]
    fn of_mut(session: &mut Session) -> Option<&mut Self> {
        Some(&mut session.mind.procedural)
    }
}

/// Puts the buffers that their modules exempt from strict harvesting or strict safety on those parameters' lists.
fn list_exempt_buffers(session: &mut Session) -> Result {
    for at in 0..session.kernel.registry.buffers.len() {
        let buffer = &session.kernel.registry.buffers[at];
        let (name, rules) = (buffer.name, [(DO_NOT_HARVEST, buffer.harvested), (DO_NOT_QUERY, buffer.guarded)]);
        for (list, _) in rules.into_iter().filter(|&(_, applies)| !applies) {
            let longer = session.lisp.cons(name.into(), session.parameter(list));
            parameter::assign_parameter(session, list, longer)?;
        }
    }
    Ok(())
}
