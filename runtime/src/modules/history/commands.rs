//! The commands that record the history, and read it as JSON or as lists.

use serde_json::{Value as Json, json};

use super::demand::{self, Span};
use super::{History, Moment, bold};
use crate::core::command::Keys;
use crate::core::{Module, time};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

const SOURCE: &str = "buffer-trace";
const PROCESSORS: [(&str, Processor); 4] = [
    ("module-demand-times", Processor::Times),
    ("module-demand-functions", Processor::Functions),
    ("module-demand-proportion", Processor::Proportion),
    ("bold-prediction", Processor::Bold),
];
const MAX_STEPS: f32 = 1e6;
const KEYS: &[&str] = &[":START", ":END", ":STEP", ":OUTPUT"];

/// What can be made of the history.
#[derive(Clone, Copy, PartialEq)]
enum Processor {
    Times,
    Functions,
    Proportion,
    Bold,
}

impl Processor {
    fn named(session: &Session, name: Value) -> Result<Self> {
        let name = session.string_argument(name)?.to_lowercase();
        PROCESSORS.iter().find(|known| known.0 == name).map(|known| known.1).ok_or_else(|| {
            let help = format!("there are {:?}", PROCESSORS.map(|known| known.0));
            session.fault_at(None, "history::unknown", format!("there is no processor \"{name}\""), help).into()
        })
    }
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new("record-history", "&rest names", "Starts to record buffers, named by strings, until the next reset.", record),
    Command::new("record-history-fct", "&rest names", "As `record-history`.", record),
    Command::new("stop-recording-history", "&rest names", "Stops recording them.", |session, given| switch(session, given, false)),
    Command::new("history-data-available", "name &rest times", "Whether anything has been recorded.", |session, given| {
        Ok((source(session, given[0]).is_ok() && !moments(session, &given[1..]).is_empty()).into())
    }),
    Command::new("get-history-data", "name &optional file start end", "The \"buffer-trace\" history, as JSON.", |session, given| {
        let json = recorded(session, given[0], given.get(2..).unwrap_or_default())?;
        Ok(session.lisp.string(&json.to_string()))
    }),
    Command::new("save-history-data", "name file &optional comment start end", "Writes that to a file.", save),
    Command::new(
        "process-history-data",
        "name &optional file times arguments",
        "The JSON of \"module-demand-times\", \"module-demand-functions\", \"module-demand-proportion\" or \"bold-prediction\".",
        |session, given| {
            let [times, arguments] = [2, 3].map(|at| session.lisp.items(arg(given, at)).collect::<Vec<_>>());
            let json = process(session, Processor::named(session, given[0])?, &times, &arguments)?;
            Ok(session.lisp.string(&json.to_string()))
        },
    )
    .quoting(),
    Command::new("add-buffer-trace-notes", "buffer notes", "Adds a note to a buffer's history.", |session, given| {
        let (name, notes) = (session.name_from_text(given[0]), session.princ(given[1]));
        if !session.module::<History>().buffers.is_empty() {
            super::present(session).iter_mut().filter(|it| it.buffer == name).for_each(|it| it.notes.clone_from(&notes));
        }
        Ok(given[1])
    }),
    Command::new("module-demand-times", "&key start end", "When each recorded module was at work.", |session, given| {
        by_keys(session, Processor::Times, given)
    }),
    Command::new(
        "module-demand-functions",
        "&key start end step output",
        "For each step of time, 1 if the module was at work in it and 0 if not.",
        |session, given| by_keys(session, Processor::Functions, given),
    ),
    Command::new(
        "module-demand-proportion",
        "&key start end step output",
        "For each step of time, the share in which the module was at work.",
        |session, given| by_keys(session, Processor::Proportion, given),
    ),
    Command::new(
        "predict-bold-response",
        "&optional start end output",
        "The BOLD response that each recorded module's work predicts, for each scan.",
        |session, given| {
            let json = process(session, Processor::Bold, &[], &[arg(given, 0), arg(given, 1), given.get(2).copied().unwrap_or(Value::T)])?;
            Ok(as_lisp(session, &json))
        },
    ),
];

/// The buffer that a name stands for, or `None` for the history as a whole.
fn source(session: &Session, name: Value) -> Result<Option<Symbol>> {
    let name = session.string_argument(name)?.to_lowercase();
    let buffer = session.symbols.find(&name.to_uppercase()).filter(|&it| session.find_buffer(it).is_some());
    if buffer.is_some() || name == SOURCE || PROCESSORS.iter().any(|known| known.0 == name) {
        return Ok(buffer);
    }
    let message = format!("mindfield does not record the history \"{name}\"");
    let help = "it records \"buffer-trace\" and buffers by name; for the rest, use `--trace-json`, `:sact` or `mindfield repl`";
    Err(session.fault_at(None, "history::unknown", message, help).into())
}

fn record(session: &mut Session, names: &[Value]) -> Result<Value> {
    switch(session, names, true)
}

fn switch(session: &mut Session, names: &[Value], on: bool) -> Result<Value> {
    let mut results = Vec::new();
    for &name in names {
        let found = source(session, name).map_err(|fault| session.warn(fault.into()));
        results.push(found.is_ok().into());
        let buffers = &mut session.module_mut::<History>().buffers;
        match (found, on) {
            (Ok(Some(buffer)), true) => buffers.insert(0, buffer),
            (Ok(Some(buffer)), false) => drop(buffers.iter().position(|&it| it == buffer).map(|at| buffers.remove(at))),
            (Ok(None), false) => buffers.clear(),
            _ => {}
        }
        session.listen(Symbol::of(History::NAME), !session.module::<History>().buffers.is_empty());
    }
    Ok(session.lisp.values(&results))
}

fn moments<'a>(session: &'a Session, times: &[Value]) -> Vec<&'a Moment> {
    let [start, end] = [0, 1].map(|at| time::millis_of(arg(times, at)));
    let wanted = start.unwrap_or(0)..=end.unwrap_or(session.now());
    session.module::<History>().moments.iter().filter(|moment| wanted.contains(&moment.time)).collect()
}

fn some_moments<'a>(session: &'a Session, times: &[Value]) -> Result<Vec<&'a Moment>> {
    Some(moments(session, times)).filter(|moments| !moments.is_empty()).ok_or_else(|| {
        let help = "name the buffers before the run, as in `(record-history \"goal\" \"retrieval\")`";
        session.fault_at(None, "history::empty", "no history has been recorded", help).into()
    })
}

fn recorded(session: &Session, name: Value, times: &[Value]) -> Result<Json> {
    source(session, name).and_then(|_| some_moments(session, times)).map(|moments| super::data(session, &moments))
}

fn save(session: &mut Session, given: &[Value]) -> Result<Value> {
    let data = recorded(session, given[0], given.get(3..).unwrap_or_default())?.to_string();
    let file = json!({ "name": SOURCE.to_uppercase(), "comment": session.str(arg(given, 2)), "data": data });
    let writer =
        "(lambda (file text) (with-open-file (out file :direction :output :if-exists :supersede) (princ text out)) t)";
    let writer = session.eval(writer)?;
    let text = session.lisp.string(&format!("{file:#}\n"));
    session.call(writer, &[given[1], text])
}

/// A single float with the digits that it prints with.
fn number(value: f32) -> Json {
    json!(value.to_string().parse::<f64>().unwrap_or_default())
}

/// A processor's result, from its arguments: the start, the end, and for some the step and whether to print.
fn process(session: &mut Session, kind: Processor, times: &[Value], arguments: &[Value]) -> Result<Json> {
    let buffers = demand::spans(&some_moments(session, times)?, session.now());
    let given = |at, default| arg(arguments, at).float().unwrap_or(default);
    let (start, end, scan) =
        (given(0, 0.0), given(1, time::seconds(session.now())), session.float_parameter(bold::STEP));
    let labelled = |buffer: Symbol| json!(session.princ(buffer.into()));
    if kind == Processor::Times {
        let listed = |spans: &[Span]| {
            let within = spans.iter().filter(|span| span.1 >= start && span.0 <= end);
            Some(within.map(|span| json!([number(span.0), number(span.1)])).collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
        };
        return Ok(buffers.iter().rev().map(|(buffer, spans)| json!([labelled(*buffer), listed(spans)])).collect());
    }
    let is_bold = kind == Processor::Bold;
    let (step, prints) = if is_bold { (scan, arg(arguments, 2)) } else { (given(2, scan), arg(arguments, 3)) };
    let start = if is_bold { (start / step).floor() * step } else { start };
    let steps = (end - start) / step;
    if !(step > 0.0 && (0.0..=MAX_STEPS).contains(&steps)) {
        return Err(session.expected("times that make at most a million steps", step.into()));
    }
    let count = if is_bold { steps.floor() } else { steps.ceil() } as usize;
    let times: Vec<_> = (0..count).map(|at| start + (at as f32 + if is_bold { 0.5 } else { 0.0 }) * step).collect();
    let column = |(buffer, spans): &(Symbol, Vec<Span>)| {
        let values = if is_bold {
            bold::predict(session, *buffer, spans, &times)
        } else {
            demand::shares(spans, start, step, count)
        };
        let values = values
            .into_iter()
            .map(|value| if kind == Processor::Functions { json!(u8::from(value > 0.0)) } else { number(value) });
        [labelled(*buffer)].into_iter().chain(values).collect::<Vec<_>>()
    };
    let mut columns: Vec<_> = buffers.iter().map(column).collect();
    if !is_bold {
        columns.reverse();
    }
    if prints.is_true() {
        session.command_output(|_| table(&times, &columns))?;
    }
    Ok(columns.into())
}

fn table(times: &[f32], columns: &[Vec<Json>]) -> String {
    let time: Vec<_> = [json!("time")].into_iter().chain(times.iter().map(|&time| number(time))).collect();
    let mut sorted: Vec<_> = columns.iter().collect();
    sorted.sort_by_key(|column| column[0].to_string());
    sorted.insert(0, &time);
    let width = 2 + sorted.iter().filter_map(|column| column[0].as_str()).map(str::len).max().unwrap_or(0);
    let width = width.min(crate::core::trace::MAX_WIDTH);
    let cell = |cell: &Json| match cell.as_f64() {
        Some(number) => format!("{number:>width$.3}"),
        None => format!("{:>width$}", cell.as_str().unwrap_or_default()),
    };
    (0..time.len()).map(|row| sorted.iter().map(|column| cell(&column[row])).collect::<String>() + "\n").collect()
}

fn by_keys(session: &mut Session, processor: Processor, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, given, KEYS)?;
    let json = process(session, processor, &[], &KEYS.iter().map(|key| keys.value(key)).collect::<Vec<_>>())?;
    Ok(as_lisp(session, &json))
}

fn as_lisp(session: &mut Session, json: &Json) -> Value {
    match json {
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| as_lisp(session, item)).collect();
            session.lisp.list(items)
        }
        Json::String(name) => session.symbols.intern(name).into(),
        Json::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or_default() as f32), Value::Int)
        }
        _ => Value::Nil,
    }
}
