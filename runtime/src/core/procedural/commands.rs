//! The commands that define, print and switch productions.

use super::{ProductionId, ProductionParameters, explain, parse, print};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

const ALL: Symbol = Symbol::of(":ALL");

pub(super) const COMMANDS: &[Command] = &[
    Command::new("p", "&rest definition", "Defines a production: a name, conditions, `==>` and actions.", define)
        .quoting_rest(),
    Command::new("define-p", "&rest definition", "As `p`.", define).quoting_rest(),
    Command::new("pp", "&rest productions", "Prints productions, or all of them.", |session, given| {
        let chosen = chosen(session, given[0]);
        for &id in &chosen {
            if session.mind.procedural.parameters(id).disabled {
                let name = session.mind.procedural.rule(id).name.into();
                session.command_output(|session| format!(";;; Production {} is DISABLED", session.prin1(name)))?;
            }
            session.command_output(|session| session.production_text(id, &[]))?;
        }
        Ok(names(session, chosen))
    })
    .quoting_rest(),
    Command::new("all-productions", "", "The names of the productions.", |session, _| {
        let all = chosen(session, Value::Nil);
        Ok(names(session, all))
    }),
    Command::new(
        "spp",
        "&rest productions-and-parameters",
        "Prints or sets `:u`, `:at`, `:reward` and `:fixed-utility` of some productions, or of all.",
        super::spp::spp,
    )
    .quoting_rest(),
    Command::new("pdisable", "&rest productions", "Keeps productions from matching.", |session, given| {
        Ok(switch(session, given[0], true, |parameters| &mut parameters.disabled))
    })
    .quoting_rest(),
    Command::new("penable", "&rest productions", "Lets productions match again.", |session, given| {
        Ok(switch(session, given[0], false, |parameters| &mut parameters.disabled))
    })
    .quoting_rest(),
    Command::new("pbreak", "&rest productions", "Stops the run when one of these is selected.", |session, given| {
        let breaks: fn(&mut ProductionParameters) -> &mut bool = |parameters| &mut parameters.breaks;
        Ok(if given[0].is_nil() { switched_on(session, breaks) } else { switch(session, given[0], true, breaks) })
    })
    .quoting_rest(),
    Command::new("punbreak", "&rest productions", "Undoes `pbreak`.", |session, given| {
        Ok(switch(session, given[0], false, |parameters| &mut parameters.breaks))
    })
    .quoting_rest(),
    Command::new("pmatches", "", "Prints the productions that match now, and gives their names.", |session, _| {
        report(session, Value::Nil, false)
    }),
    Command::new(
        "whynot",
        "&rest productions",
        "Says for each production whether it matches now, and if not, which test fails. Gives those that match.",
        |session, given| report(session, given[0], true),
    )
    .quoting_rest(),
    Command::new("delete-production", "name", "Removes a production.", |session, given| {
        let id = session.known_production(given[0], None)?;
        session.mind.procedural.remove(id);
        Ok(Value::T)
    }),
    Command::new("clear-productions", "", "Removes every production.", |session, _| {
        chosen(session, Value::Nil).into_iter().for_each(|id| session.mind.procedural.remove(id));
        Ok(Value::Nil)
    }),
    Command::new(
        "trigger-reward",
        "reward &optional maintenance",
        "Rewards the productions selected since the last reward. `t` ends that history without one.",
        |session, given| {
            let reward = given[0].filled().ok_or_else(|| session.expected("a number or `t`", given[0]))?;
            session.trigger_reward(reward, arg(given, 1).is_true());
            Ok(Value::T)
        },
    ),
    Command::new(
        "declare-buffer-usage",
        "buffer type &rest slots",
        "Says that a task sets or reads these slots of a buffer, or `:all` of the type's.",
        declare_usage,
    )
    .quoting_rest(),
];

fn define(session: &mut Session, given: &[Value]) -> Result<Value> {
    let rule = parse::production(session, given[0])?;
    let name = rule.name;
    session.add_production(rule)??;
    Ok(name.into())
}

fn declare_usage(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (buffer, declared) = (session.known_buffer(given[0], None)?, session.known_type(given[1], None)?);
    let (types, mut slots) = (&session.mind.types, Vec::new());
    let bare = given[2].symbol().map(|word| (word.into(), None));
    for (slot, place) in session.lisp.placed_items(given[2]).chain(bare) {
        match session.symbol_argument(slot)? {
            ALL => slots.extend(types.get(declared).iter().flat_map(|it| &it.possible_slots)),
            slot if types.allows(Some(declared), slot) => slots.push(slot),
            slot => return Err(session.unknown_slot(Some(declared), slot, place).into()),
        }
    }
    session.mind.procedural.productions.declared_usage.push((buffer, slots));
    Ok(Value::T)
}

/// The productions that a list names, with a warning for each other name, or all of them for an empty list.
fn chosen(session: &mut Session, list: Value) -> Vec<ProductionId> {
    if list.is_nil() {
        return session.mind.procedural.ids().collect();
    }
    let found: Vec<_> =
        session.lisp.placed_items(list).map(|(name, place)| session.known_production(name, place)).collect();
    found.into_iter().filter_map(|found| found.map_err(|fault| session.warn(fault)).ok()).collect()
}

fn names(session: &mut Session, productions: Vec<ProductionId>) -> Value {
    session.name_list(productions.into_iter().map(|id| session.mind.procedural.rule(id).name).collect())
}

fn switch(session: &mut Session, list: Value, on: bool, flag: fn(&mut ProductionParameters) -> &mut bool) -> Value {
    for id in chosen(session, list) {
        *flag(session.mind.procedural.parameters_mut(id)) = on;
    }
    switched_on(session, flag)
}

fn switched_on(session: &mut Session, flag: fn(&mut ProductionParameters) -> &mut bool) -> Value {
    let procedural = &session.mind.procedural;
    names(session, procedural.ids().rev().filter(|&id| *flag(&mut procedural.parameters(id).clone())).collect())
}

/// Reports on the productions in `list`, and gives all those that match.
fn report(session: &mut Session, list: Value, explain: bool) -> Result<Value> {
    let (asked, mut matching) = (chosen(session, list), Vec::new());
    for id in chosen(session, Value::Nil) {
        let name = session.shown(session.mind.procedural.rule(id).name);
        let outcome =
            if session.mind.procedural.parameters(id).disabled { None } else { Some(session.try_production(id)?) };
        matching.extend(matches!(outcome, Some(Ok(_))).then_some(id));
        let line = match outcome {
            _ if !asked.contains(&id) => continue,
            Some(Ok(instance)) if !explain => {
                print::instance_text(session, session.mind.procedural.rule(id), &instance.bindings, &instance.near)
            }
            _ if !explain => continue,
            Some(Ok(instance)) => explain::match_text(session, id, &instance),
            Some(Err(mismatch)) => session.mismatch_text(id, &mismatch),
            None => format!("{name} is disabled."),
        };
        session.command_output(|_| line)?;
    }
    Ok(names(session, matching))
}
