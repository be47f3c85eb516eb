//! Commands that read and set parameters.

use smallvec::SmallVec;

use crate::core::{parameter, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "sgp",
        "&rest parameters",
        "Sets parameters from keywords and values. Given only keywords, or nothing, prints them.",
        sgp,
    )
    .quoting_rest()
    .self_contained(),
    Command::new("get-parameter-value", "name", "A parameter's value.", |session, given| {
        let value = given[0].symbol().and_then(|name| session.read_parameter(name));
        Ok(value.unwrap_or_else(|| unknown(session, given[0])))
    }),
    Command::new("set-parameter-value", "name value", "Sets a parameter.", |session, given| {
        session.set_model_parameter(given[0], given[1], [None; 2])
    }),
    Command::new("get-parameter-default-value", "name", "A parameter's default.", |session, given| {
        let entry = given[0].symbol().and_then(|name| session.kernel.registry.parameters.get(&name));
        Ok(entry.map(|entry| entry.declared.default).unwrap_or_else(|| unknown(session, given[0])))
    })
    .without_model(),
    Command::new("with-parameters", "settings &body forms", "Evaluates forms with parameters set.", with_parameters)
        .with_body(1, 0),
    Command::new(
        "with-parameters-fct",
        "settings &body forms",
        "As `with-parameters`, but the list is evaluated.",
        with_parameters,
    )
    .with_body(0, 1),
];

fn unknown(session: &mut Session, name: Value) -> Value {
    session.warn(session.unknown_parameter(name, None));
    sym::BAD_PARAMETER_NAME.into()
}

fn is_keyword(value: Value) -> bool {
    value.symbol().is_some_and(Symbol::is_keyword)
}

fn sgp(session: &mut Session, given: &[Value]) -> Result<Value> {
    let items: SmallVec<[_; 16]> = session.lisp.placed_items(given[0]).collect();
    if items.is_empty() {
        return print_all(session).map(|()| Value::Nil);
    }
    let mut results = SmallVec::<[Value; 8]>::new();
    if items.iter().all(|&(item, _)| is_keyword(item)) {
        for (name, _) in items {
            let value = name.symbol().map(|name| print_one(session, name)).transpose()?.flatten();
            results.push(value.unwrap_or_else(|| unknown(session, name)));
        }
    } else if items.len() % 2 == 1 {
        let lone = items.chunks(2).find(|pair| pair.len() == 1 || !is_keyword(pair[0].0) || is_keyword(pair[1].0));
        let message = "a parameter here has no value, so none of these is set";
        let help = "write each keyword with one value after it, as in `(sgp :esc t :lf 0.1)`";
        return Err(session.fault_at(lone.and_then(|pair| pair[0].1), "parameter::odd", message, help).into());
    } else {
        for pair in items.chunks_exact(2) {
            results.push(session.set_model_parameter(pair[0].0, pair[1].0, [pair[0].1, pair[1].1])?);
        }
    }
    Ok(session.lisp.list(results))
}

fn print_one(session: &mut Session, name: Symbol) -> Result<Option<Value>> {
    let Some(value) = session.read_parameter(name) else { return Ok(None) };
    session.lisp.protect(value);
    session.command_output(|session| {
        let entry = &session.kernel.registry.parameters[&name];
        let [name, value, default] = [name.into(), value, entry.declared.default].map(|it| session.prin1(it));
        format!("{name} {value} (default {default}) : {}", entry.help)
    })?;
    Ok(Some(value))
}

fn print_all(session: &mut Session) -> Result {
    let name = |symbol: Symbol| session.symbols.name(symbol).into_owned();
    let entries = session.kernel.registry.parameters.iter();
    let mut all: Vec<_> = entries.map(|(&keyword, entry)| (name(entry.module), name(keyword), keyword)).collect();
    all.sort();
    for group in all.chunk_by(|a, b| a.0 == b.0) {
        session.command_output(|_| format!("{0}\n{1} module\n{0}", "-".repeat(32), group[0].0))?;
        group.iter().try_for_each(|&(.., keyword)| print_one(session, keyword).map(drop))?;
    }
    Ok(())
}

fn with_parameters(session: &mut Session, given: &[Value]) -> Result<Value> {
    let saved = session.with_models_locked(|session| replace_settings(session, given[0]))?;
    let result = session.call(given[1], &[]).map(|first| session.lisp.all_values(first));
    result.iter().flatten().for_each(|&value| session.lisp.protect(value));
    if session.current_model().is_some() {
        session.with_models_locked(|it| {
            saved.into_iter().try_for_each(|(name, value)| parameter::restore_parameter(it, name, value))
        })?;
    }
    Ok(session.lisp.values(&result?))
}

/// Sets the parameters in a list of keywords and values, and gives the values that they had.
fn replace_settings(session: &mut Session, list: Value) -> Result<Vec<(Symbol, Value)>> {
    let settings: Vec<_> = session.lisp.items(list).collect();
    let mut saved = Vec::new();
    for pair in settings.chunks(2) {
        let checked = session.check_parameter(pair[0], pair[pair.len() - 1], [None; 2]);
        let name = checked.map_err(|refusal| refusal.warning)?;
        let value = session.read_parameter(name).unwrap_or_default();
        session.lisp.protect(value);
        saved.push((name, value));
    }
    for pair in settings.chunks_exact(2) {
        session.set_model_parameter(pair[0], pair[1], [None; 2])?;
    }
    Ok(saved)
}
