//! Histories: what a model records of its runs on request. A module offers one as a [`Stream`].
//!
//! This file keeps `buffer-trace`, which is what each chosen buffer and its module did at each moment. `demand` turns
//! it into the spans in which modules were at work, and `bold` those into a brain's response.

pub(super) mod bold;
mod commands;
mod demand;
mod json;
mod reading;
mod sources;
mod streams;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value as Json, json};

pub use self::json::{from_lisp, number};
pub use self::streams::{Stream, add_entry, add_stream, is_recorded, last_entry};
use crate::core::event::Event;
use crate::core::module::{self, Description, Hook};
use crate::core::parameter::Parameter;
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Session, Symbol, Value};
use crate::support::Paged;

const NAME: Symbol = Symbol::of(History::NAME);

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

impl Moment {
    /// Reads one as [`data`] writes it.
    fn read(session: &mut Session, json: &Json) -> Option<Self> {
        let summary = |json: &Json| {
            let [busy, cleared, freed, error, mended, full, modified] = std::array::from_fn(|at| json[1 + at] == true);
            let [request, chunk, notes] = [8, 9, 10].map(|at| json[at].as_str().unwrap_or_default().to_owned());
            let buffer = session.symbols.intern(json[0].as_str()?).into();
            Some(Summary {
                buffer,
                busy: [busy, freed],
                error: [error, mended],
                cleared,
                full,
                modified,
                request,
                chunk,
                notes,
            })
        };
        Some(Self { time: json[0].as_i64()?, buffers: json[1].as_array()?.iter().filter_map(summary).collect() })
    }
}

/// The recorder of one mind.
#[derive(Clone, Default)]
pub struct History {
    /// The buffers that are recorded, the latest first.
    buffers: Vec<Symbol>,
    moments: Paged<Moment>,
    /// The streams that are recorded, and the entries of all that have been.
    active: Vec<Stream>,
    entries: IndexMap<&'static str, Paged<Json>>,
    /// Why productions have failed to match, which their history gives by number.
    reasons: IndexSet<String>,
}

impl Module for History {
    const NAME: &'static str = "HISTORY";
    const SYMBOLS: &'static [&'static str] = bold::SYMBOLS;
    const PARAMETERS: &'static [Parameter] = bold::PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn describe(description: Description) -> Description {
        description
            .commands(reading::COMMANDS)
            .session_state(streams::Catalogue::default())
            .hook(Hook::event_run(note))
            .hook(Hook::at(module::Moment::Defined, streams::resume))
            .hook(Hook::at(module::Moment::Delete, streams::forget))
    }
}

/// The summaries of the present moment.
fn present(session: &mut Session) -> &mut [Summary] {
    let time = session.now();
    let history = session.module_mut::<History>();
    if history.moments.iter().next_back().is_none_or(|last| last.time != time) {
        let buffers =
            history.buffers.iter().map(|&name| Summary { buffer: name.into(), ..Summary::default() }).collect();
        history.moments.push(Moment { time, buffers });
    }
    let last = history.moments.len() - 1;
    &mut history.moments[last].buffers
}

/// Adds an event that has just run.
fn note(session: &mut Session, event: &Event) -> crate::lisp::Result {
    for at in 0..session.module::<History>().active.len() {
        let stream = session.module::<History>().active.get(at).copied();
        stream.map_or(Ok(()), |stream| (stream.note)(session, event))?;
    }
    if session.module::<History>().buffers.is_empty() {
        return Ok(());
    }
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
