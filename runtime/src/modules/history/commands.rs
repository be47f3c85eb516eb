//! What can be made of the buffer trace: the demand on each module, and the BOLD response that it predicts.

use serde_json::{Value as Json, json};

use super::demand::{self, Span};
use super::json::{as_lisp, number};
use super::{History, Moment, bold};
use crate::core::command::Keys;
use crate::core::time;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

pub(super) const PROCESSORS: [(&str, Processor); 4] = [
    ("module-demand-times", Processor::Times),
    ("module-demand-functions", Processor::Functions),
    ("module-demand-proportion", Processor::Proportion),
    ("bold-prediction", Processor::Bold),
];
const MAX_STEPS: f32 = 1e6;
const KEYS: &[&str] = &[":START", ":END", ":STEP", ":OUTPUT"];

/// What can be made of the history.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Processor {
    Times,
    Functions,
    Proportion,
    Bold,
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new("add-buffer-trace-notes", "buffer notes", "Adds a note to a buffer's history.", |session, given| {
        let (name, notes) = (session.name_from_text(given[0]), session.princ(given[1]));
        if !session.module::<History>().buffers.is_empty() {
            super::present(session)
                .iter_mut()
                .filter(|it| it.buffer == name)
                .for_each(|it| it.notes.clone_from(&notes));
        }
        Ok(given[1])
    }),
    Command::new(
        "module-demand-times",
        "&key start end",
        "When each recorded module was at work.",
        |session, given| by_keys(session, Processor::Times, given),
    ),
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
            let trace = super::reading::buffer_trace(session, &[])?;
            let json = process(
                session,
                Processor::Bold,
                &trace,
                &[arg(given, 0), arg(given, 1), given.get(2).copied().unwrap_or(Value::T)],
            )?;
            Ok(as_lisp(session, &json, true))
        },
    ),
];

/// A processor's result, from its arguments: the start, the end, and for some the step and whether to print.
pub(super) fn process(session: &mut Session, kind: Processor, trace: &Json, arguments: &[Value]) -> Result<Json> {
    let moments: Vec<_> = trace.as_array().into_iter().flatten().filter_map(|it| Moment::read(session, it)).collect();
    let now = moments.last().map_or(0, |last| last.time).max(session.now());
    let buffers = demand::spans(&moments.iter().collect::<Vec<_>>(), now);
    let given = |at, default| arg(arguments, at).float().unwrap_or(default);
    let (start, end, scan) = (given(0, 0.0), given(1, time::seconds(now)), session.float_parameter(bold::STEP));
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
    let trace = super::reading::buffer_trace(session, &[])?;
    let json = process(session, processor, &trace, &KEYS.iter().map(|key| keys.value(key)).collect::<Vec<_>>())?;
    Ok(as_lisp(session, &json, true))
}
