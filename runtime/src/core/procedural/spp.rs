//! `spp`: reading and setting the parameters of productions.

use super::{NOISY_UTILITY as UTILITY, PLAIN_UTILITY as U, ProductionId};
use crate::core::listing::{Item, listings};
use crate::core::{sym, time};
use crate::lisp::{Result, Session, Symbol, Value};

const NAME: Symbol = Symbol::of(":NAME");
const AT: Symbol = Symbol::of(":AT");
const REWARD: Symbol = Symbol::of(":REWARD");
const FIXED: Symbol = Symbol::of(":FIXED-UTILITY");
const KNOWN: [&str; 6] = [":name", ":utility", ":u", ":at", ":reward", ":fixed-utility"];

pub(super) fn spp(session: &mut Session, given: &[Value]) -> Result<Value> {
    let mut results = Vec::new();
    for listing in listings(session, given[0]) {
        let productions: Vec<_> = match &listing.names {
            Some(names) => names.iter().map(|&(name, place)| session.known_production(name, place)).collect(),
            None => session.mind.procedural.ids().map(Ok).collect(),
        };
        for production in productions {
            let result = match production {
                Ok(id) if listing.sets() => set(session, id, &listing.parameters),
                Ok(id) => show(session, id, &listing.parameters)?,
                Err(fault) => refuse(session, fault),
            };
            session.lisp.protect(result);
            results.push(result);
        }
    }
    Ok(session.lisp.list(results))
}

fn refuse(session: &mut Session, fault: mindfield_grammar::Diagnostic) -> Value {
    session.warn(fault);
    sym::FAILED.into()
}

fn unknown(session: &mut Session, (name, place): Item) -> Value {
    let name = session.shown(name);
    let help = mindfield_grammar::did_you_mean(&name, KNOWN, &format!("there are `{}`", KNOWN.join("`, `")));
    refuse(session, session.fault_at(place, "rule::parameter", format!("productions have no parameter `{name}`"), help))
}

fn read(session: &Session, id: ProductionId, name: Symbol) -> Option<Value> {
    let parameters = session.mind.procedural.parameters(id);
    if name == UTILITY {
        session.note_noise_read();
    }
    Some(match name {
        NAME => session.mind.procedural.rule(id).name.into(),
        UTILITY if parameters.last_utility == Some(parameters.learned()) => parameters.u,
        UTILITY => parameters.last_utility.into(),
        U => parameters.u,
        AT => time::seconds(parameters.action_time).into(),
        REWARD => parameters.reward,
        FIXED => parameters.fixed.into(),
        _ => return None,
    })
}

/// Prints a production's utility with and without its noise.
pub(super) fn show_utilities(session: &mut Session, id: ProductionId) -> Result {
    show(session, id, &[(UTILITY.into(), None), (U.into(), None)]).map(drop)
}

fn show(session: &mut Session, id: ProductionId, asked: &[Item]) -> Result<Value> {
    let name = session.mind.procedural.rule(id).name.into();
    session.command_output(|session| format!("Parameters for production {}:", session.prin1(name)))?;
    let print = |session: &mut Session, label: String, value: Value| {
        session.command_output(|session| {
            let value = value.float().map_or_else(|| session.prin1(value), |number| format!("{number:.3}"));
            format!(" {label} {value:>6}")
        })
    };
    if asked.is_empty() {
        let subsymbolic = session.mind.settings.subsymbolic;
        let learning = subsymbolic && session.mind.procedural.tuning.learning;
        for (label, _) in KNOWN.into_iter().zip([false, subsymbolic, true, true, learning, learning]).filter(|it| it.1)
        {
            let value = read(session, id, Symbol::of(&label.to_uppercase())).unwrap_or_default();
            print(session, label.to_owned(), value)?;
        }
        return Ok(name);
    }
    let mut values = Vec::new();
    for &item in asked {
        let value = item.0.symbol().and_then(|name| read(session, id, name)).unwrap_or_else(|| unknown(session, item));
        print(session, session.prin1(item.0), value)?;
        values.push(value);
    }
    Ok(session.lisp.list(values))
}

fn set(session: &mut Session, id: ProductionId, settings: &[Item]) -> Value {
    session.wake_conflict_resolution();
    let mut results = Vec::new();
    for pair in settings.chunks(2) {
        let (value, place) = pair.get(1).copied().unwrap_or_default();
        let value = match session.lisp.uncons(value) {
            Some((Value::Symbol(sym::QUOTE), quoted)) => session.lisp.items(quoted).next().unwrap_or_default(),
            _ => value,
        };
        let (number, switch) = (value.float().filter(|it| it.is_finite()), value.is_nil() || value.is(sym::T));
        let learning = session.mind.procedural.tuning.learning;
        let parameters = session.mind.procedural.parameters_mut(id);
        let mut help = None;
        match pair[0].0.symbol() {
            Some(U) if number.is_some() => parameters.u = value,
            Some(AT) if number >= Some(0.0) => parameters.action_time = time::millis_of(value).unwrap_or_default(),
            Some(REWARD) if !learning => help = Some("set `:ul t` first"),
            Some(REWARD) if number.is_some() || switch => parameters.reward = value,
            Some(FIXED) if switch => parameters.fixed = value.is_true(),
            Some(U) => help = Some("give it a number"),
            Some(AT) => help = Some("give it a number of seconds, 0 or more"),
            Some(REWARD) => help = Some("give it a number, `t` or `nil`"),
            Some(FIXED) => help = Some("give it `t` or `nil`"),
            Some(NAME | UTILITY) => help = Some("that one can only be read; set `:u` to change a utility"),
            _ => {
                results.push(unknown(session, pair[0]));
                continue;
            }
        }
        results.push(help.map_or(value, |help| {
            let message = format!("`{}` is not set to `{}`", session.shown(pair[0].0), session.shown(value));
            refuse(session, session.fault_at(place, "rule::parameter_value", message, help))
        }));
    }
    session.lisp.list(results)
}
