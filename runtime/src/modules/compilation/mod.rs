//! Production compilation: two productions that fire in turn are composed into one that does the work of both.
//!
//! Each firing is held as a `firing::Firing`: a rule in a fixed order, with its variables' values. `obstacle`
//! decides whether one rule could stand for two in a row, from how each uses each buffer. `unify` finds which of
//! their variables and constants must be the same thing, and `compose` joins them. `identity` tells a new result
//! from one that the mind already has, which is strengthened instead, and `repeats` spares the work when a like pair
//! has been composed before.
//!
//! ```
//! use mindfield_runtime::Session;
//!
//! let mut session = Session::new();
//! session.eval(
//!     "(define-model learner
//!        (sgp :v nil :esc t :epl t)
//!        (chunk-type sum of is)
//!        (add-dm (fact of 2 is 4))
//!        (p ask =goal> of =n is nil ==> =goal> is 0 +retrieval> of =n)
//!        (p answer =goal> is 0 =retrieval> is =m ==> =goal> is =m)
//!        (goal-focus (of 2)))
//!      (run 5)
//!      (pp production0)",
//! )?;
//! let learned = session.console.take_text().split_whitespace().collect::<Vec<_>>().join(" ");
//! assert_eq!(learned, "(P PRODUCTION0 \"ASK & ANSWER - FACT\" =GOAL> IS NIL OF 2 ==> =GOAL> IS 4 )");
//! # Ok::<(), mindfield_runtime::Error>(())
//! ```

mod compose;
mod firing;
mod identity;
mod obstacle;
mod reason;
mod repeats;
mod style;
mod unify;

use self::firing::{Firing, Pair};
use self::identity::{Catalogue, Known};
use self::reason::{MAX_STATEMENTS, Obstacle};
use self::repeats::Repeats;
use self::style::Style;
use crate::core::buffer::BufferId;
use crate::core::module::{Description, Hook};
use crate::core::parameter::{Check, Parameter};
use crate::core::procedural::{ProductionId, Rule};
use crate::core::{Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::support::Layered;

crate::lisp::symbols! {
    TRACE = ":PCT", THRESHOLD_TIME = ":TT", COMPILE_INDIRECT = ":CIA", RETAIN_INDIRECT = ":RIR",
    NEW_UTILITY = ":NU", LEARNING = ":UL", PARTIAL_MATCHING = ":PPM",
}

/// The production compilation module.
#[derive(Clone, Default)]
pub struct Compilation {
    /// The last firing, if it can be the first of a pair.
    previous: Option<Firing>,
    /// The styles that the model has chosen, oldest first.
    styles: Vec<(BufferId, Style)>,
    /// What was found when each pair first fired in turn. As in ACT-R, that stands for every later time.
    verdicts: Layered<(ProductionId, ProductionId), Option<Obstacle>>,
    catalogue: Catalogue,
    repeats: Repeats,
}

impl Module for Compilation {
    const NAME: &'static str = "PRODUCTION-COMPILATION";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const COMMANDS: &'static [Command] = style::COMMANDS;
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":epl", Value::Nil, Check::Switch, "Whether productions that fire in turn are compiled.")
            .on_set(|session, value| {
                session.listen(Symbol::of(Self::NAME), value.is_true());
                Ok(())
            }),
        Parameter::new(":tt", Value::single(2.0), Check::Positive, "The most seconds between two compiled firings."),
        Parameter::new(":pct", Value::Nil, Check::Switch, "Whether the trace says what each firing compiled into."),
        Parameter::new(
            ":cia",
            Value::Nil,
            Check::Switch,
            "Whether an action such as `+goal> =chunk` can be compiled, by writing out that chunk's slots.",
        ),
        Parameter::new(
            ":rir",
            Value::Nil,
            Check::Switch,
            "Whether, under `:cia`, a request such as `+retrieval> =chunk` stays as it is where it can.",
        ),
    ];

    fn describe(description: Description) -> Description {
        let read = [PARTIAL_MATCHING, Symbol::of(":DO-NOT-HARVEST"), Symbol::of(":DO-NOT-QUERY")];
        let description = read.into_iter().fold(description, |description, parameter| {
            description.hook(Hook::parameter(parameter, |session, _| {
                repeats::forget(session);
                Ok(())
            }))
        });
        description.hook(Hook::production_fired(|session| {
            session.mind.procedural.last_fired().map_or(Ok(()), |id| after_firing(session, id))
        }))
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.previous.iter().flat_map(|firing| firing.values.iter()).for_each(|&(_, value)| visit(value));
    }
}

/// Composes the production that is firing with the one before it. Its actions on buffers have not yet run.
fn after_firing(session: &mut Session, id: ProductionId) -> Result {
    let previous = session.module_mut::<Compilation>().previous.take();
    let second = Firing::now(session, id);
    if let Some(reason) = obstacle::in_rule(session, second.rule(session)) {
        return note(session, |session| format!("{} is never compiled: {reason}", second.name(session)));
    }
    match &previous {
        Some(first) => learn_from(session, first, &second)?,
        None => note(session, |session| format!("{} has no firing to be composed with", second.name(session)))?,
    }
    if let Some(reason) = obstacle::in_first_rule(second.rule(session)) {
        return note(session, |session| format!("{} cannot begin a pair: {reason}", second.name(session)));
    }
    session.module_mut::<Compilation>().previous = Some(second);
    Ok(())
}

fn note(session: &mut Session, text: impl FnOnce(&Session) -> String) -> Result {
    if session.parameter(TRACE).is_nil() {
        return Ok(());
    }
    session.model_output(|session| format!("  compilation: {}", text(session)))
}

fn both(session: &Session, first: &Firing, second: &Firing) -> String {
    format!("{} and {}", first.name(session), second.name(session))
}

fn learn_from(session: &mut Session, first: &Firing, second: &Firing) -> Result {
    let pair = |session: &Session| both(session, first, second);
    let is_in_time = second.time - first.time <= session.time_parameter(THRESHOLD_TIME);
    if let Some(repeat) = repeats::find(session, [first, second]).filter(|_| is_in_time)
        && let Some(known) = identity::find(session, &repeat.identity)
    {
        // Later rules get the names that they would have after a composition.
        unify::rename_apart(session, &first.values, &mut second.values.clone(), &repeat.chunk_names);
        unused_name(session);
        return meet_again(session, first, second, known);
    }
    let (parents, composed) = match if is_in_time { composition(session, first, second) } else { Err(Obstacle::Time) } {
        Ok(composed) => composed,
        Err(obstacle) => {
            return note(session, |session| format!("{} stay apart: {}", pair(session), obstacle.text(session)));
        }
    };
    let identity = identity::of(session, &composed);
    match identity::find(session, &identity) {
        Some(known) => {
            repeats::note(session, [first, second], parents, &composed, identity);
            meet_again(session, first, second, known)
        }
        None => {
            let rule = Rule { documentation: origin(session, first, second), ..composed };
            let Ok(id) = session.add_production(rule)? else {
                return note(session, |session| format!("{} make a rule with an unbound variable", pair(session)));
            };
            identity::record_learned(session, identity, id);
            inherit(session, id, [first.id, second.id]);
            note(session, |session| format!("{} make\n{}", pair(session), session.production_text(id, &[])))
        }
    }
}

/// Strengthens a learned rule that has been composed once more.
fn meet_again(session: &mut Session, first: &Firing, second: &Firing, known: Known) -> Result {
    note(session, |session| {
        let (pair, name) = (both(session, first, second), session.shown(session.mind.procedural.rule(known.id).name));
        format!("{pair} make {name}{}", if known.learned { " again" } else { ", which the model was given" })
    })?;
    if known.learned && session.parameter(LEARNING).is_true() {
        session.move_utility(known.id, session.mind.procedural.parameters(first.id).learned())?;
    }
    Ok(())
}

fn composition(session: &mut Session, first: &Firing, second: &Firing) -> std::result::Result<(Pair, Rule), Obstacle> {
    let size = |rule: &Rule| rule.conditions.len() + rule.actions.len();
    if size(first.rule(session)) + size(second.rule(session)) > MAX_STATEMENTS {
        return Err(Obstacle::Size);
    }
    let (key, known) = ((first.id, second.id), &session.module::<Compilation>().verdicts);
    let known = known.get(&key).copied();
    known.flatten().map_or(Ok(()), Err)?;
    let mut pair = Pair::new(session, first, second)?;
    if known.is_none() {
        let verdict = obstacle::between(session, &pair);
        session.module_mut::<Compilation>().verdicts.insert(key, verdict);
        verdict.map_or(Ok(()), Err)?;
    }
    unify::unify(session, &mut pair);
    let name = unused_name(session);
    let mut rule = compose::compose(session, &pair, name);
    session.add_safety_queries(&mut rule);
    Ok((pair, rule))
}

/// The next name in turn. A composition that proves to be nothing new uses one up too.
fn unused_name(session: &mut Session) -> Symbol {
    loop {
        let name = session.new_name(sym::PRODUCTION);
        if session.mind.procedural.find(name).is_none() {
            return name;
        }
    }
}

/// A learned production's documentation: its parents, and the memory that it no longer needs to retrieve.
fn origin(session: &mut Session, first: &Firing, second: &Firing) -> Value {
    let (one, two) = (first.rule(session), second.rule(session));
    let mut text = format!("{} & {}", session.princ(one.name.into()), session.princ(two.name.into()));
    if let Some(buffer) = session.find_buffer(sym::RETRIEVAL) {
        let skipped = style::Usage::of(one, buffer).requests && style::Usage::of(two, buffer).tests;
        // Something may have cleared the buffer since the second parent was selected.
        let buffer_state = session.buffer(buffer);
        if let Some(held) = buffer_state.chunk.or(buffer_state.reused_chunk()).filter(|_| skipped) {
            let memory = session.chunk(session.original_of(held).unwrap_or(held)).name;
            text += &format!(" - {}", session.princ(memory.into()));
        }
    }
    session.symbols.text(&text).into()
}

/// A learned production starts at `:nu`, with the longer time and the larger reward of its parents.
fn inherit(session: &mut Session, id: ProductionId, parents: [ProductionId; 2]) {
    let [one, two] = parents.map(|parent| *session.mind.procedural.parameters(parent));
    let rank = |reward: Value| (reward.number(), reward.is_true());
    let utility = session.parameter(NEW_UTILITY);
    let standing = session.mind.procedural.parameters_mut(id);
    standing.u = utility;
    standing.action_time = one.action_time.max(two.action_time);
    standing.reward = if rank(two.reward) > rank(one.reward) { two.reward } else { one.reward };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_follows_itself_stops_growing() {
        let mut session = Session::new();
        let model = "(define-model echo (sgp :v nil :epl t) (p say ==> !output! (again))) (run 3)";
        session.eval(model).expect("the model runs");
        let procedural = &session.mind.procedural;
        let longest = procedural.ids().map(|id| procedural.rule(id).actions.len()).max().unwrap_or_default();
        assert!((MAX_STATEMENTS / 2..=MAX_STATEMENTS).contains(&longest), "{longest}");
    }
}
