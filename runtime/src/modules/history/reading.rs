//! The commands that define histories, record them, and read them as JSON.

use serde_json::{Value as Json, json};

use super::json::{as_lisp, from_lisp};
use super::streams::{self, BUFFER_TRACE, Defined, Target, catalogue};
use super::{History, commands, sources};
use crate::core::time;
use crate::lisp::{Command, Error, Result, Session, Value, arg};

const RECORD: &str =
    "Starts to record histories, or buffers for \"buffer-trace\". It goes on after a reset, with no data.";
const AVAILABLE: &str = "Whether anything has been recorded.";
const GET: &str = "A history as JSON: as recorded, or as saved in a file.";
const SAVE: &str = "Writes that to a file.";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("record-history", "&rest names", RECORD, |session, names| switch(session, names, true)),
    Command::new("record-history-fct", "&rest names", "The same.", |session, names| switch(session, names, true)),
    Command::new("stop-recording-history", "&rest names", "Takes such requests back.", |it, names| switch(it, names, false)),
    Command::new("stop-recording-history-fct", "&rest names", "The same.", |it, names| switch(it, names, false)),
    Command::new("history-data-available", "name &rest parameters", AVAILABLE, available),
    Command::new("history-data-available-fct", "name &rest parameters", "The same.", available),
    Command::new("get-history-data", "name &optional file &rest parameters", GET, get),
    Command::new("get-history-data-fct", "name &optional file &rest parameters", "The same.", get),
    Command::new("save-history-data", "name file &optional comment &rest parameters", SAVE, save),
    Command::new("save-history-data-fct", "name file &optional comment &rest parameters", "The same.", save),
    Command::new(
        "process-history-data",
        "name &optional file parameters arguments",
        "What a processor, such as \"module-demand-times\", \"bold-prediction\" or \"retrieval-times\", makes of its history.",
        |session, given| {
            let [parameters, arguments] = [2, 3].map(|at| session.lisp.items(arg(given, at)).collect::<Vec<_>>());
            let (json, _) = data(session, given[0], arg(given, 1), &parameters, &arguments)?;
            Ok(session.lisp.string(&json.to_string()))
        },
    )
    .quoting(),
    Command::new(
        "start-incremental-history-data",
        "name size &optional file &rest parameters",
        "Cuts a history into pieces of about so many characters, and gives a number to fetch them by.",
        cut,
    )
    .quoting(),
    Command::new("get-incremental-history-data", "number", "The next piece, or `nil`.", |session, given| {
        let number = given[0].int().and_then(|number| usize::try_from(number).ok());
        let piece = number.and_then(|at| catalogue(session).pieces.get_mut(at)).map(Vec::pop);
        let piece = piece.ok_or_else(|| session.expected("a number from `start-incremental-history-data`", given[0]))?;
        Ok(piece.map(|text| session.lisp.string(&text)).into())
    })
    .quoting(),
    Command::new(
        "define-history",
        "name enable disable status get &optional model-based",
        "Adds a history that the task's commands keep.",
        |session, given| define(session, given[0], None, &given[1..4], given[4]),
    )
    .quoting()
    .without_model(),
    Command::new(
        "define-history-constituent",
        "history name enable disable status",
        "Adds a part of one that is switched by itself.",
        |session, given| define(session, given[1], Some(given[0]), &given[2..], Value::Nil),
    )
    .quoting()
    .without_model(),
    Command::new("define-history-processor", "history name processor", "Adds a processor of a history.", |it, given| {
        define(it, given[1], Some(given[0]), &[], given[2])
    })
    .quoting()
    .without_model(),
];

fn define(
    session: &mut Session,
    name: Value,
    parent: Option<Value>,
    controls: &[Value],
    produce: Value,
) -> Result<Value> {
    let text = session.string_argument(name)?.to_lowercase();
    if streams::target(session, &text).is_ok() {
        return Err(session.expected("a name that no history has", name));
    }
    let parent = parent.map(|parent| session.string_argument(parent)).transpose()?.map(|it| it.to_lowercase());
    parent.iter().try_for_each(|parent| streams::target(session, parent).map(drop))?;
    let needed = controls.iter().copied().chain((controls.is_empty() || parent.is_none()).then_some(produce));
    if let Some(faulty) = needed.into_iter().find(|&command| !session.is_hook(command)) {
        return Err(session.expected_hook("a function or a command's name", faulty));
    }
    let controls = [0, 1, 2].map(|at| arg(controls, at));
    catalogue(session).defined.push(Defined { name: text, parent, controls, produce });
    Ok(Value::T)
}

fn switch(session: &mut Session, names: &[Value], records: bool) -> Result<Value> {
    let mut results = Vec::new();
    for &name in names {
        let outcome = session.string_argument(name).and_then(|name| streams::request(session, &name, records));
        results.push(session.or_warn(outcome)?.into());
    }
    Ok(session.lisp.values(&results))
}

fn nothing_recorded(session: &Session, name: &str) -> Error {
    let example = if name == BUFFER_TRACE { "goal\" \"retrieval" } else { name };
    let help = format!("ask for it before the run, as in `(record-history \"{example}\")`");
    session.fault_at(None, "history::empty", format!("nothing has been recorded of \"{name}\""), help).into()
}

/// The buffer trace, perhaps from one time in seconds up to another.
pub(super) fn buffer_trace(session: &Session, times: &[Value]) -> Result<Json> {
    let [start, end] = [0, 1].map(|at| time::millis_of(arg(times, at)));
    let wanted = start.unwrap_or(0)..=end.unwrap_or(session.now());
    let moments: Vec<_> = session.module::<History>().moments.iter().filter(|it| wanted.contains(&it.time)).collect();
    if moments.is_empty() { Err(nothing_recorded(session, BUFFER_TRACE)) } else { Ok(super::data(session, &moments)) }
}

/// The name of the history that holds the data for a name.
fn source(session: &Session, name: &str) -> Result<String> {
    Ok(match streams::target(session, name)? {
        Target::BufferTrace | Target::Buffer(_) | Target::Demand(_) => BUFFER_TRACE.to_owned(),
        Target::Stream(stream) | Target::Summary(stream, _) => stream.name.to_owned(),
        Target::Defined(Defined { parent: Some(parent), .. }) => return source(session, &parent),
        Target::Defined(defined) => defined.name,
    })
}

/// What a history holds now. A stream's one parameter is a time in milliseconds, and picks the entries of that time.
fn recorded(session: &mut Session, name: &str, parameters: &[Value]) -> Result<Json> {
    match streams::target(session, name)? {
        Target::Stream(stream) => {
            let all = session.module::<History>().entries.get(stream.name).into_iter().flat_map(|it| it.iter());
            let wanted = all.filter(|entry| arg(parameters, 0).int().is_none_or(|time| entry[0] == time));
            let entries: Vec<_> = wanted.cloned().collect();
            if entries.is_empty() {
                return Err(nothing_recorded(session, name));
            }
            Ok(sources::heading(session, name).into_iter().chain(entries).collect())
        }
        Target::Defined(Defined { controls: [.., status], produce, .. }) => {
            let first = session.call_hook(status, parameters)?;
            if arg(&session.lisp.all_values(first), 1).is_nil() {
                return Err(nothing_recorded(session, name));
            }
            session.call_hook(produce, parameters).and_then(|data| from_lisp(session, data))
        }
        _ => buffer_trace(session, parameters),
    }
}

/// What a file holds: the name that it was saved under, the data, and its comment.
fn saved(session: &mut Session, file: Value) -> Result<(String, Json, Option<String>)> {
    let text = session.call(crate::lisp::Symbol::of("%FILE-TEXT").into(), &[file])?;
    let parts = serde_json::from_str::<Json>(&session.string_argument(text)?).ok().and_then(|file| {
        let data = file["data"].as_str().map_or(Some(file["data"].clone()), |text| serde_json::from_str(text).ok())?;
        Some((file["name"].as_str()?.to_lowercase(), data, file["comment"].as_str().map(str::to_owned)))
    });
    parts.ok_or_else(|| session.expected("a file from `save-history-data`", file))
}

/// A history's data or a processor's, with the comment of the file that they come from.
fn data(
    session: &mut Session,
    name: Value,
    file: Value,
    parameters: &[Value],
    arguments: &[Value],
) -> Result<(Json, Option<String>)> {
    let name = session.string_argument(name)?.to_lowercase();
    let source = source(session, &name)?;
    let (raw, comment) = match file.filled().map(|file| saved(session, file)).transpose()? {
        None => (recorded(session, &source, parameters)?, None),
        Some((held, data, comment)) if held == source => (data, comment),
        Some((held, data, comment)) if held == name => return Ok((data, comment)),
        Some(_) => return Err(session.expected(&format!("a file that holds \"{source}\""), file)),
    };
    let processed = match streams::target(session, &name)? {
        Target::Demand(processor) => commands::process(session, processor, &raw, arguments)?,
        Target::Summary(_, summarise) => raw.as_array().into_iter().flatten().map(summarise).collect(),
        Target::Defined(Defined { parent: Some(_), produce, .. }) if produce.is_true() => {
            let given = [&[as_lisp(session, &raw, false)], arguments].concat();
            session.call_hook(produce, &given).and_then(|result| from_lisp(session, result))?
        }
        _ => raw,
    };
    Ok((processed, comment))
}

fn available(session: &mut Session, given: &[Value]) -> Result<Value> {
    let source = source(session, &session.string_argument(given[0])?)?;
    match recorded(session, &source, &given[1..]) {
        Err(Error::Fault(fault)) if fault.code == "history::empty" => Ok(Value::Nil),
        other => other.map(|_| Value::T),
    }
}

fn get(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (json, comment) = data(session, given[0], arg(given, 1), given.get(2..).unwrap_or_default(), &[])?;
    let texts: Vec<_> = [json.to_string()].into_iter().chain(comment).map(|text| session.lisp.string(&text)).collect();
    Ok(session.lisp.values(&texts))
}

fn save(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (json, _) = data(session, given[0], Value::Nil, given.get(3..).unwrap_or_default(), &[])?;
    let name = session.string_argument(given[0])?;
    let is_part = matches!(streams::target(session, &name)?, Target::Buffer(_));
    let name = if is_part { BUFFER_TRACE } else { &name }.to_uppercase();
    let file = json!({ "name": name, "comment": session.str(arg(given, 2)), "data": json.to_string() });
    let text = session.lisp.string(&format!("{file:#}\n"));
    session.call(crate::lisp::Symbol::of("%WRITE-FILE").into(), &[given[1], text])
}

fn cut(session: &mut Session, given: &[Value]) -> Result<Value> {
    let size = given[1].int().filter(|&size| size > 0).ok_or_else(|| session.expected("a size above 0", given[1]))?;
    let (json, comment) = data(session, given[0], arg(given, 2), given.get(3..).unwrap_or_default(), &[])?;
    let entries = json.as_array().map_or(&[][..], Vec::as_slice);
    let each = (entries.len() / json.to_string().len().div_ceil(size as usize)).max(1);
    let comment = arg(given, 2).filled().map(|_| comment.unwrap_or_default());
    let pieces = comment.into_iter().chain(entries.chunks(each).map(|piece| json!(piece).to_string()));
    catalogue(session).pieces.push(pieces.rev().collect());
    Ok(Value::Int(catalogue(session).pieces.len() as i64 - 1))
}
