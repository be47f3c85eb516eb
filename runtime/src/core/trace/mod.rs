//! The trace: each event, offered to whatever reads it before it runs.
//!
//! ACT-R's text trace, event hooks and any [`Sink`] are all readers of the same typed events. With none of
//! them present, an event costs one test here.

mod json;

use std::fmt::Write;
use std::sync::Arc;

use serde::Serialize;
use smallvec::SmallVec;

pub use self::json::JsonLines;
use crate::core::event::{Detail, Event, EventId};
use crate::core::{Millis, MindId, time};
use crate::lisp::{Result, Session, Symbol, Value};

/// A reader of the trace. Clones of a session share it.
pub trait Sink: Send + Sync {
    /// Sees an event that is about to run, with its mind current.
    fn event(&self, session: &Session, event: &Event);
}

/// An event as plain data: one line of `--trace-json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// When, in seconds.
    pub time: f64,
    /// The model.
    pub model: Option<String>,
    /// The module.
    pub module: String,
    /// The kind of event, in lower case.
    pub event: String,
    /// Its line in the text trace, after the time and the module.
    pub details: String,
    /// The least `:trace-detail` that shows it: `low`, `medium` or `high`, or `hidden`.
    pub level: &'static str,
}

#[derive(Clone)]
pub(super) struct EventHook {
    pub id: i64,
    pub before: bool,
    pub function: Value,
}

#[derive(Clone, Default)]
pub(super) struct Tracing {
    sinks: Vec<Arc<dyn Sink>>,
    pub hooks: Vec<EventHook>,
    pub hooks_added: i64,
    /// The event that hooks and filters are being asked about.
    pub current: Option<Event>,
    /// Whether someone is counting or stepping through events.
    pub exhaustive: bool,
    pub silenced: bool,
    pub warnings_suppressed: bool,
}

impl Tracing {
    pub fn clear_hooks(&mut self) {
        self.hooks.clear();
        self.hooks_added = 0;
    }
}

const LEVELS: [&str; 4] = ["low", "medium", "high", "hidden"];

/// The width of the time's column.
const TIME_WIDTH: usize = 10;
/// The width of the module's column.
const MODULE_WIDTH: usize = 22;
const SPACES: &str = "                      ";
/// The widest column of any table. `format!` panics at a width over 65,535.
pub const MAX_WIDTH: usize = 1000;

impl Session {
    /// Adds a reader of the trace.
    pub fn add_sink(&mut self, sink: Arc<dyn Sink>) {
        self.kernel.tracing.sinks.push(sink);
    }

    /// Removes every reader that [`Session::add_sink`] added.
    pub fn clear_sinks(&mut self) {
        self.kernel.tracing.sinks.clear();
    }

    /// Whether anything but the simulation itself looks at the current mind's events.
    #[inline]
    pub fn is_traced(&self) -> bool {
        let settings = &self.mind.settings;
        settings.has_event_hooks
            | settings.trace_stream.is_true()
            | settings.trace_filter.is_true()
            | (self.kernel.tracing.hooks.len() | self.kernel.tracing.sinks.len() != 0)
    }

    /// Whether events that change nothing and show only at high detail must be scheduled all the same.
    #[inline]
    pub(super) fn wants_every_event(&self) -> bool {
        self.kernel.tracing.exhaustive || self.is_traced()
    }

    /// Asks for every event to be scheduled, as counting or stepping through them needs. Gives the earlier state.
    pub fn want_every_event(&mut self, wanted: bool) -> bool {
        std::mem::replace(&mut self.kernel.tracing.exhaustive, wanted)
    }

    /// An event's line in the trace, after its time and module.
    pub fn event_details(&self, event: &Event) -> String {
        let mut details = String::new();
        (event.kind.describe)(self, event, &mut details);
        details
    }

    /// An event's whole line in the trace.
    pub fn event_line(&self, event: &Event) -> String {
        let model = self.model_name(event.mind).filter(|_| self.models().len() > 1);
        let (model, module) =
            (model.map_or("------".into(), |it| self.symbols.name(it)), self.symbols.name(event.module));
        let mut line = self.line_start(event.time(), &model, module.trim_start_matches(':'));
        (event.kind.describe)(self, event, &mut line);
        line
    }

    /// Adds a space to an event's line, and a value as `princ` prints it.
    #[inline]
    pub fn add_to_line(&self, value: Value, line: &mut String) {
        line.push(' ');
        let start = line.len();
        // Nearly every value in a trace is a name that prints as it is spelled.
        if let Value::Symbol(name) = value
            && self.lisp.variable(const { Symbol::of("*PRINT-CASE*") }) == Some(const { Symbol::of(":UPCASE") }.into())
        {
            self.symbols.spell(name, line);
            if !line[start..].starts_with([':', '#']) {
                return;
            }
            line.truncate(start);
        }
        line.push_str(&self.princ(value));
    }

    /// An event as plain data.
    pub fn event_record(&self, event: &Event) -> Record {
        Record {
            time: event.time() as f64 / 1000.0,
            model: self.model_name(event.mind).map(|name| self.symbols.lower(name)),
            module: self.symbols.lower(event.module).trim_start_matches(':').to_owned(),
            event: event.kind.name.to_lowercase(),
            details: self.event_details(event),
            level: LEVELS[event.detail as usize],
        }
    }

    pub(super) fn line_start(&self, time: Millis, model: &str, module: &str) -> String {
        let mut line = String::with_capacity(128);
        let time_length = (time / 1000).checked_ilog10().unwrap_or(0) as usize + "0.000".len();
        line.push_str(&SPACES[..TIME_WIDTH.saturating_sub(time_length)]);
        time::spell(time, &mut line);
        line.push_str("  ");
        if self.models().len() > 1 {
            // Only the dashes that stand for no model can be longer than every name.
            let _ = write!(line, "{model:<width$.width$} ", width = self.kernel.models.name_width.min(MAX_WIDTH));
        }
        line.push(' ');
        line.push_str(module);
        line.push_str(&SPACES[..MODULE_WIDTH.saturating_sub(module.chars().count())]);
        line.push(' ');
        line
    }

    /// The scheduled, waiting or running event with this id.
    pub(super) fn find_event(&self, id: EventId) -> Option<&Event> {
        let waiting = self.kernel.queue.waiting().map(|(event, _)| event);
        self.kernel.tracing.current.iter().chain(self.kernel.queue.events()).chain(waiting).find(|event| event.id == id)
    }

    /// Whether the current model's `:trace-detail` and `:trace-filter` let an event show.
    #[inline]
    pub(super) fn is_displayed(&mut self, detail: Detail, id: EventId) -> Result<bool> {
        let (most, filter) = (self.mind.settings.detail, self.mind.settings.trace_filter);
        Ok(detail <= most && (filter.is_nil() || self.call_hook(filter, &[id.into()])?.is_true()))
    }
}

/// Runs an event under the eyes of the trace's readers. False if a hook stopped the run before it.
pub(super) fn run_traced(session: &mut Session, event: &mut Event) -> Result<bool> {
    let asked = !session.kernel.tracing.hooks.is_empty() || session.mind.settings.trace_filter.is_true();
    if asked || session.kernel.tracing.current.is_some() {
        let copy = asked.then(|| {
            let spec = std::mem::take(&mut event.spec);
            let copy = event.clone().spec(if spec.tests.is_empty() { spec.clone() } else { session.copy_spec(&spec) });
            event.spec = spec;
            copy
        });
        let earlier = std::mem::replace(&mut session.kernel.tracing.current, copy);
        earlier.filter(|it| it.spec.tests.capacity() > 0).into_iter().for_each(|it| session.recycle(it.spec));
    }
    if asked && call_event_hooks(session, true, event.id)? {
        session.output_to_all(|session| {
            session.line_start(session.now(), "------", "------") + "BREAK-EVENT forced by a pre-event hook"
        })?;
        return Ok(false);
    }
    session.kernel.tracing.sinks.iter().for_each(|sink| sink.event(session, event));
    if event.mind != MindId::NONE && session.is_displayed(event.detail, event.id)? {
        session.model_output(|session| session.event_line(event))?;
    }
    (event.kind.action)(session, event)?;
    if session.mind.settings.has_event_hooks {
        session.tell_event_hooks(event)?;
    }
    if !session.kernel.tracing.hooks.is_empty() {
        call_event_hooks(session, false, event.id)?;
    }
    Ok(true)
}

/// True if one of them asks for a break.
fn call_event_hooks(session: &mut Session, before: bool, id: EventId) -> Result<bool> {
    let mut functions = SmallVec::<[Value; 4]>::new();
    session.kernel.tracing.hooks.iter().filter(|hook| hook.before == before).for_each(|it| functions.push(it.function));
    let mut stop = false;
    for &function in functions.iter().rev() {
        let answer = session.call_hook(function, &[id.into()])?;
        stop |= session.str(answer).is_some_and(|answer| answer.eq_ignore_ascii_case("break"));
    }
    Ok(stop)
}
