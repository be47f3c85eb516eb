//! `sdp`: reading and setting the parameters of chunks in memory, in ACT-R's layout.

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::activation::Scorer;
use super::arguments::{self, number, or_failed};
use super::history::Learning;
use super::index::EntryId;
use super::notes::seconds_text;
use super::store::Entry;
use super::traits::{self, Table, Traits};
use super::{Declarative, MS, score, written};
use crate::core::chunk::Spec;
use crate::core::listing::listings;
use crate::core::time;
use crate::lisp::{Result, Session, Symbol, Value};

crate::lisp::symbols! {
    NAME = ":NAME", ACTIVATION = ":ACTIVATION", BASE_LEVEL = ":BASE-LEVEL", CREATION_TIME = ":CREATION-TIME",
    REFERENCES = ":REFERENCES", REFERENCE_COUNT = ":REFERENCE-COUNT", REFERENCE_LIST = ":REFERENCE-LIST",
    SOURCE_SPREAD = ":SOURCE-SPREAD", SJIS = ":SJIS", PERMANENT_NOISE = ":PERMANENT-NOISE",
    SIMILARITIES = ":SIMILARITIES", LAST_ACTIVATION = ":LAST-RETRIEVAL-ACTIVATION", LAST_TIME = ":LAST-RETRIEVAL-TIME",
}

pub(super) fn sdp(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut results = Vec::new();
    for listing in listings(session, arguments[0]) {
        let entries: Vec<_> = match &listing.names {
            Some(names) => names.iter().map(|&(name, _)| arguments::entry(session, name)).collect(),
            None => session.mind.declarative.all().into_iter().map(Ok).collect(),
        };
        let parameters: Vec<_> = listing.parameters.iter().map(|&(parameter, _)| parameter).collect();
        let work = if listing.sets() { set_all } else { read_all };
        for entry in entries {
            let result = entry.and_then(|id| work(session, id, &parameters));
            results.push(or_failed(session, result)?);
        }
    }
    Ok(session.lisp.list(results))
}

fn read_all(session: &mut Session, id: EntryId, parameters: &[Value]) -> Result<Value> {
    let name = session.remembered(id).name;
    session.command_output(|session| format!("Declarative parameters for chunk {}:", session.prin1(name.into())))?;
    let needs_activation = parameters.is_empty() || parameters.iter().any(|it| it.is(ACTIVATION) || it.is(BASE_LEVEL));
    let is_fresh = session.mind.declarative.entry(id).score.time() == Some(session.now());
    if session.mind.settings.subsymbolic && needs_activation && !is_fresh {
        Scorer::new(session, &Spec::default()).aside(session, id)?;
    }
    if parameters.is_empty() {
        return print_relevant(session, id).map(|()| name.into());
    }
    let mut values = Vec::new();
    for &parameter in parameters {
        let value = read(session, id, parameter).and_then(|value| {
            session.lisp.protect(value);
            let title = session.prin1(parameter);
            print_line(session, id, &title, parameter, value).map(|()| value)
        });
        values.push(or_failed(session, value)?);
    }
    Ok(session.lisp.list(values))
}

/// Prints the parameters that count under the model's settings.
fn print_relevant(session: &mut Session, id: EntryId) -> Result {
    let memory = &session.mind.declarative;
    let (tuning, retrieved) = (memory.tuning, memory.entry(id).score.time().is_some());
    let (learns, spreads) = (tuning.decay.is_some(), tuning.max_strength.is_some());
    let lines = [
        (":Activation", true),
        (":Permanent-Noise", true),
        (":Base-Level", true),
        (":Creation-Time", learns),
        (":Reference-Count", learns && tuning.learning != Learning::Exact),
        (":Reference-List", learns && tuning.learning != Learning::Optimised),
        (":Source-Spread", spreads),
        (":Sjis", spreads),
        (":Similarities", tuning.mismatch_penalty.is_some()),
        (":Last-Retrieval-Activation", retrieved),
        (":Last-Retrieval-Time", retrieved),
    ];
    let subsymbolic = session.mind.settings.subsymbolic;
    for (title, _) in lines.into_iter().filter(|&(_, relevant)| subsymbolic && relevant) {
        let parameter = session.symbols.read(title).into();
        let value = read(session, id, parameter)?;
        print_line(session, id, title, parameter, value)?;
    }
    Ok(())
}

fn print_line(session: &mut Session, id: EntryId, title: &str, parameter: Value, value: Value) -> Result {
    let is_table = parameter.is(SJIS) || parameter.is(SIMILARITIES);
    let filled = is_table.then(|| session.print_filled(value, false, title.len() + 2)).transpose()?;
    session.command_output(|it| format!(" {title} {}", filled.unwrap_or_else(|| text(it, id, parameter, value))))
}

fn unknown(session: &Session, parameter: Value) -> Diagnostic {
    let (name, known) = (session.shown(parameter), SYMBOLS.iter().map(|name| name.to_lowercase()));
    let all = format!("they are `{}`", SYMBOLS.join("`, `").to_lowercase());
    let help = did_you_mean(&name, known, &all);
    session.fault_at(None, "memory::parameter", format!("a chunk has no parameter `{name}`"), help)
}

/// A number as an integer, unless it has a fraction.
pub(super) fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { Value::Int(number as i64) } else { Value::single(number as f32) }
}

pub(super) fn count(session: &Session, id: EntryId) -> Value {
    let entry = session.mind.declarative.entry(id);
    if entry.float_count { Value::single(entry.history.count as f32) } else { whole_if_possible(entry.history.count) }
}

// Until they are first computed, these three are the integer 0, as in ACT-R.

pub(super) fn activation(session: &mut Session, id: EntryId) -> Value {
    score::latest(session, id).activation.map_or(Value::Int(0), Value::single)
}

pub(super) fn base_level(session: &mut Session, id: EntryId) -> Value {
    let entry = session.mind.declarative.entry(id);
    let computed = entry.aside.is_some() || entry.score.time().is_some();
    if computed { arguments::as_given(session, id, score::latest(session, id).base_level) } else { Value::Int(0) }
}

pub(super) fn spreading(session: &mut Session, id: EntryId) -> Value {
    let (latest, spreads) = (score::latest(session, id), session.mind.declarative.tuning.max_strength.is_some());
    if spreads && latest.activation.is_some() { latest.spreading.into() } else { Value::Int(0) }
}

/// The times of an entry's uses in seconds, the newest first.
fn times(session: &mut Session, id: EntryId) -> Value {
    let times = session.mind.declarative.entry(id).history.times.iter().rev();
    session.lisp.list(times.map(|&time| Value::single(time as f32 / 1000.0)))
}

fn pairs(session: &mut Session, pairs: Vec<(Symbol, Value)>) -> Value {
    let pairs: Vec<_> = pairs.into_iter().map(|(name, number)| session.lisp.list([name.into(), number])).collect();
    session.lisp.list(pairs)
}

fn strengths(session: &mut Session, id: EntryId) -> Result<Value> {
    // A module that learns strengths has sources of its own to list.
    let (learned, name) = (session.symbols.read("%learned-strengths").into(), session.remembered(id).name);
    if session.lisp.is_callable(learned)
        && let Some(listed) = session.call(learned, &[name.into()])?.filled()
    {
        return Ok(listed);
    }
    let (chunk, held) = (session.mind.declarative.entry(id).chunk, session.remembered(id));
    let mut all: Vec<_> = traits::of(session, held.name).iter().flat_map(|traits| traits.strengths.iter()).collect();
    let values = written::slots(session, held).into_iter().filter_map(|(_, value)| value.symbol());
    let sources: Vec<_> =
        [held.name].into_iter().chain(values).filter(|&it| session.chunk_named(it).is_some()).collect();
    for (at, &source) in sources.iter().enumerate() {
        if !sources[at + 1..].contains(&source) && all.iter().all(|&(given, _)| given != source) {
            all.push((source, traits::strength(session, source, chunk)?));
        }
    }
    Ok(pairs(session, all))
}

fn similarities(session: &mut Session, id: EntryId) -> Value {
    let name = session.remembered(id).name;
    let mut all: Vec<_> =
        traits::of(session, name).iter().flat_map(|traits| traits.similarities.iter().rev()).collect();
    if all.iter().all(|&(other, _)| other != name) {
        all.insert(0, (name, session.parameter(MS)));
    }
    pairs(session, all)
}

fn read(session: &mut Session, id: EntryId, parameter: Value) -> Result<Value> {
    let (memory, name) = (&session.mind.declarative, session.remembered(id).name);
    let entry = memory.entry(id);
    Ok(match parameter.symbol() {
        Some(NAME) => name.into(),
        Some(ACTIVATION) => activation(session, id),
        Some(BASE_LEVEL) => base_level(session, id),
        Some(SOURCE_SPREAD) => spreading(session, id),
        Some(PERMANENT_NOISE) => traits::permanent_noise(session, name),
        Some(CREATION_TIME) => time::seconds(entry.history.created).into(),
        Some(REFERENCE_COUNT) => count(session, id),
        Some(REFERENCE_LIST) => times(session, id),
        Some(REFERENCES) => {
            let times = if memory.tuning.learning == Learning::Optimised { Value::Nil } else { times(session, id) };
            session.lisp.cons(count(session, id), times)
        }
        Some(SJIS) => strengths(session, id)?,
        Some(SIMILARITIES) => similarities(session, id),
        Some(LAST_ACTIVATION) => score::last(session, id).map(|parts| parts.total()).into(),
        Some(LAST_TIME) => entry.score.time().map(time::seconds).into(),
        _ => return Err(unknown(session, parameter).into()),
    })
}

/// A parameter's value as it is printed.
fn text(session: &Session, id: EntryId, parameter: Value, value: Value) -> String {
    let entry = session.mind.declarative.entry(id);
    let times = || entry.history.times.iter().rev().map(|&time| seconds_text(time)).collect::<Vec<_>>().join(" ");
    match (parameter.symbol(), value.float()) {
        (Some(CREATION_TIME), _) => format!("{:>6}", seconds_text(entry.history.created as f64)),
        (Some(LAST_TIME), Some(_)) => format!("{:>6}", time::show(entry.score.at)),
        (Some(REFERENCE_COUNT), _) => format!(" {}", session.princ(value)),
        (Some(REFERENCE_LIST), _) => format!("({})", times()),
        (Some(REFERENCES), _) if session.mind.declarative.tuning.learning != Learning::Optimised => {
            format!("({} {})", session.princ(count(session, id)), times())
        }
        (_, Some(number)) => format!("{number:6.3}"),
        _ => session.princ(value),
    }
}

fn set_all(session: &mut Session, id: EntryId, settings: &[Value]) -> Result<Value> {
    let mut values = Vec::new();
    for pair in settings.chunks(2) {
        let value = set(session, id, pair[0], crate::lisp::arg(pair, 1));
        values.push(or_failed(session, value)?);
    }
    Ok(session.lisp.list(values))
}

/// A list of times in seconds, the newest first, as a history keeps them.
fn parse_times(session: &Session, list: Value) -> Result<Vec<f64>> {
    let times: Option<Vec<_>> =
        session.lisp.items(list).map(|time| time::millis_of(time).map(|it| it as f64)).collect();
    let times = times.filter(|_| matches!(list, Value::Cons(_) | Value::Nil));
    Ok(times.ok_or_else(|| session.expected("a list of times in seconds", list))?.into_iter().rev().collect())
}

/// Sets the numbers in a list of `(CHUNK NUMBER)` pairs, in one of an entry's tables.
fn set_pairs(session: &mut Session, id: EntryId, list: Value, table: fn(&mut Traits) -> &mut Table) -> Result {
    if !matches!(list, Value::Cons(_) | Value::Nil) {
        return Err(session.expected("a list of `(CHUNK NUMBER)` pairs", list));
    }
    for pair in session.lisp.items(list).collect::<Vec<_>>() {
        let (name, rest) = session.lisp.uncons(pair).unwrap_or((pair, Value::Nil));
        let given = session.lisp.uncons(rest).map_or(rest, |(first, _)| first);
        let set = number(session, given).and_then(|number| {
            let other = session.chunk(session.known_chunk(name, None)?).name;
            traits::change(session, session.mind.declarative.entry(id).chunk, |traits| {
                table(traits).set(other, number)
            });
            Ok(number)
        });
        or_failed(session, set)?;
    }
    Ok(())
}

fn set(session: &mut Session, id: EntryId, parameter: Value, value: Value) -> Result<Value> {
    let (memory, now) = (&session.mind.declarative, session.now());
    let (chunk, learns, learning) = (memory.entry(id).chunk, memory.tuning.decay.is_some(), memory.tuning.learning);
    let refuse = |session: &Session, why: &str, help: &str| {
        let message = format!("`{}` cannot be set {why}", session.shown(parameter));
        Err(session.fault_at(None, "memory::parameter", message, help).into())
    };
    match parameter.symbol() {
        Some(NAME | ACTIVATION | SOURCE_SPREAD | LAST_ACTIVATION | LAST_TIME) => {
            return refuse(session, "at all", "it can only be read");
        }
        Some(BASE_LEVEL) if learns => {
            return refuse(session, "while `:bll` is on", "set `:creation-time` and the references instead");
        }
        Some(REFERENCE_COUNT | REFERENCE_LIST) if !learns => {
            return refuse(session, "while `:bll` is off", "set `:base-level` instead");
        }
        Some(REFERENCE_COUNT) if learning == Learning::Exact => {
            return refuse(session, "while `:ol` is `nil`", "set `:reference-list` instead");
        }
        Some(REFERENCE_LIST) if learning == Learning::Optimised => {
            return refuse(session, "while `:ol` is `t`", "set `:reference-count` instead");
        }
        Some(BASE_LEVEL) => {
            let level = number(session, value)?;
            traits::change(session, chunk, |traits| traits.base_level = Some(level));
            return Ok(value);
        }
        Some(CREATION_TIME) if session.number_argument(value)? > time::seconds(now) => {
            return refuse(session, "to a time that is still to come", "give the present time or an earlier one");
        }
        Some(CREATION_TIME) => {
            Declarative::entry_to_change(session, id).history.created = time::millis_of(value).unwrap_or_default();
            return Ok(value);
        }
        Some(PERMANENT_NOISE) => {
            let noise = number(session, value)?;
            traits::change(session, chunk, |traits| traits.permanent_noise = Some(noise));
        }
        Some(REFERENCE_COUNT) => {
            let count = arguments::use_count(session, value)?;
            let Entry { history, float_count, .. } = Declarative::entry_to_change(session, id);
            let listed = history.times.len();
            if listed as f64 >= count {
                history.times.drain(..listed - count as usize);
            } else if listed < learning.kept() {
                history.spread_evenly(count, now, learning);
            }
            (history.count, *float_count) = (count, matches!(value, Value::Float(_)));
        }
        Some(REFERENCE_LIST) => {
            let times = parse_times(session, value)?;
            let Entry { history, float_count, .. } = Declarative::entry_to_change(session, id);
            history.times = times[times.len().saturating_sub(learning.kept())..].into();
            let listed = history.times.len() as f64;
            if learning == Learning::Exact || listed > history.count {
                (history.count, *float_count) = (listed, false);
            }
        }
        Some(REFERENCES) => {
            let times = value.number().is_none().then(|| parse_times(session, value)).transpose()?;
            let count = arguments::use_count(session, times.as_ref().map_or(value, |times| times.len().into()))?;
            let Entry { history, float_count, .. } = Declarative::entry_to_change(session, id);
            history.spread_evenly(count, now, learning);
            *float_count = matches!(value, Value::Float(_));
            if let Some(times) = times.filter(|_| learning == Learning::Exact) {
                history.times = times.into();
            }
        }
        Some(SJIS) => set_pairs(session, id, value, |traits| &mut traits.strengths)?,
        Some(SIMILARITIES) => set_pairs(session, id, value, |traits| &mut traits.similarities)?,
        _ => {}
    }
    read(session, id, parameter)
}
