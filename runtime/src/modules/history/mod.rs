//! The `buffer-trace` history: what each chosen buffer and its module did at each moment of a run.
//!
//! [`demand`] turns it into the spans in which modules were at work, and [`bold`] those into a brain's response.

pub(super) mod bold;
mod commands;
mod demand;

use serde_json::{Value as Json, json};

use crate::core::event::Event;
use crate::core::module::{Description, Hook};
use crate::core::parameter::Parameter;
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Session, Symbol, Value};
use crate::support::Paged;

/// One buffer over all the events of one millisecond.
#[derive(Clone, Default)]
struct Summary {
    buffer: Value,
    /// Whether its module was busy after any of them, and free again after a later one.
    busy: [bool; 2],
    /// The same for its error state.
    error: [bool; 2],
    cleared: bool,
    full: bool,
    modified: bool,
    request: String,
    chunk: String,
    notes: String,
}

#[derive(Clone)]
struct Moment {
    time: Millis,
    buffers: Vec<Summary>,
}

/// The recorder of one mind.
#[derive(Clone, Default)]
pub struct History {
    /// The buffers that are recorded, the latest first, once for each time that they were asked for.
    buffers: Vec<Symbol>,
    moments: Paged<Moment>,
}

impl Module for History {
    const NAME: &'static str = "HISTORY";
    const SYMBOLS: &'static [&'static str] = bold::SYMBOLS;
    const PARAMETERS: &'static [Parameter] = bold::PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn describe(description: Description) -> Description {
        description.hook(Hook::event_run(note))
    }
}

/// The summaries of the present moment.
fn present(session: &mut Session) -> &mut [Summary] {
    let time = session.now();
    let history = session.module_mut::<History>();
    if history.moments.iter().next_back().is_none_or(|last| last.time != time) {
        let distinct: indexmap::IndexSet<_> = history.buffers.iter().collect();
        let buffers = distinct.into_iter().map(|&name| Summary { buffer: name.into(), ..Summary::default() }).collect();
        history.moments.push(Moment { time, buffers });
    }
    let last = history.moments.len() - 1;
    &mut history.moments[last].buffers
}

/// Adds an event that has just run.
fn note(session: &mut Session, event: &Event) -> crate::lisp::Result {
    for at in 0..present(session).len() {
        let mut summary = std::mem::take(&mut present(session)[at]);
        let buffer = session.known_buffer(summary.buffer, None)?;
        let asked = |sign| format!("{sign}{}> {}", session.princ(summary.buffer), session.spec_text(&event.spec, true));
        match (event.arguments[0] == summary.buffer).then_some(event.kind.name) {
            Some("SET-BUFFER-CHUNK" | "OVERWRITE-BUFFER-CHUNK") => {
                let by_name = event.arguments[1].filled().map(|name| session.princ(name));
                summary.chunk = by_name.unwrap_or_else(|| format!("({})", session.spec_text(&event.spec, true)));
            }
            Some("MOD-BUFFER-CHUNK") => summary.modified = true,
            Some("CLEAR-BUFFER" | "ERASE-BUFFER") => summary.cleared = true,
            Some("MODULE-REQUEST") if summary.buffer.is(sym::PRODUCTION) => {
                let procedural = &session.mind.procedural;
                summary.request = session.princ(procedural.selected().map(|id| procedural.rule(id).name).into());
            }
            Some("MODULE-REQUEST") => summary.request = asked('+'),
            Some("MODULE-MOD-REQUEST") => summary.request = asked('*'),
            _ => {}
        }
        for (state, [was, ended]) in [(sym::BUSY, &mut summary.busy), (sym::ERROR, &mut summary.error)] {
            let is = session.ask(buffer, sym::STATE, state.into())?;
            (*was, *ended) = (*was || is, *ended || *was && !is);
        }
        summary.full |= session.buffer(buffer).chunk.is_some();
        present(session)[at] = summary;
    }
    Ok(())
}

/// The history as `get-history-data` gives it, where false is `null`.
fn data(session: &Session, moments: &[&Moment]) -> Json {
    let summary = |it: &Summary| {
        let flags = [it.busy[0], it.cleared, it.busy[1], it.error[0], it.error[1], it.full, it.modified];
        let flags = flags.map(|flag| if flag { json!(true) } else { Json::Null });
        let texts = [&it.request, &it.chunk, &it.notes].map(|text| json!(text));
        [json!(session.princ(it.buffer))].into_iter().chain(flags).chain(texts).collect::<Json>()
    };
    moments.iter().map(|moment| json!([moment.time, moment.buffers.iter().map(summary).collect::<Json>()])).collect()
}
