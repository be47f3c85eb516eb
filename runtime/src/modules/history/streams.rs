//! Which histories there are, which of them each model records, and what has been recorded.
//!
//! Invariant: a request to record outlives resets, until as many requests to stop have come. A reset empties the data.

use mindfield_grammar::did_you_mean;
use serde_json::Value as Json;

use super::{History, NAME, commands, sources};
use crate::core::MindId;
use crate::core::event::Event;
use crate::core::module::State;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::Paged;

/// The history of what buffers and their modules did.
pub(super) const BUFFER_TRACE: &str = "buffer-trace";

type Summary = fn(&Json) -> Json;

/// A history that a module written in Rust offers. Its entries are lists that begin with a time in milliseconds.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Stream {
    /// What `record-history` calls it.
    pub name: &'static str,
    /// Hears that recording starts or stops in the current mind. It starts again after each reset.
    pub switch: fn(&mut Session, bool) -> Result,
    /// Hears of each event that has run while it is recorded, and may [`add_entry`].
    pub note: fn(&mut Session, &Event) -> Result,
    /// The name of a processor, and what that makes of each entry.
    pub summary: Option<(&'static str, Summary)>,
}

impl Stream {
    /// A stream that only hears of events.
    pub const fn new(name: &'static str, note: fn(&mut Session, &Event) -> Result) -> Self {
        Self { name, switch: |_, _| Ok(()), note, summary: None }
    }
}

/// A history, a constituent or a processor that a task has defined.
#[derive(Clone)]
pub(super) struct Defined {
    pub name: String,
    /// The history that it is a constituent or a processor of.
    pub parent: Option<String>,
    /// What starts it, stops it and tells its state; all `nil` for a processor.
    pub controls: [Value; 3],
    /// What gives a history's data, or processes them; `nil` for a constituent.
    pub produce: Value,
}

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Target {
    BufferTrace,
    Buffer(Symbol),
    /// A processor of the buffer trace.
    Demand(commands::Processor),
    Stream(Stream),
    Summary(Stream, fn(&Json) -> Json),
    Defined(Defined),
}

#[derive(Clone, Default)]
pub(super) struct Catalogue {
    streams: Vec<Stream>,
    pub defined: Vec<Defined>,
    /// What each model records, oldest first, and how often it has asked to.
    wanted: Vec<(MindId, String, u32)>,
    /// What is left of the data that are being read piece by piece, the next piece last.
    pub pieces: Vec<Vec<String>>,
}

impl State for Catalogue {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.defined.iter().flat_map(|it| it.controls.into_iter().chain([it.produce])).for_each(visit);
    }
}

pub(super) fn catalogue(session: &mut Session) -> &mut Catalogue {
    session.session_state_mut(NAME)
}

/// Offers a history, if the session can record any.
pub fn add_stream(session: &mut Session, stream: Stream) {
    if session.is_installed::<History>() && target(session, stream.name).is_err() {
        catalogue(session).streams.push(stream);
    }
}

/// Whether the current mind records a stream.
pub fn is_recorded(session: &Session, name: &str) -> bool {
    session.mind.state::<History>(NAME).is_some_and(|history| history.active.iter().any(|stream| stream.name == name))
}

/// Adds an entry to a stream of the current mind.
pub fn add_entry(session: &mut Session, name: &'static str, entry: Json) {
    session.module_mut::<History>().entries.entry(name).or_default().push(entry);
}

/// A stream's latest entry, to change.
pub fn last_entry<'a>(session: &'a mut Session, name: &str) -> Option<&'a mut Json> {
    let entries: &mut Paged<Json> = session.module_mut::<History>().entries.get_mut(name)?;
    let last = entries.len().checked_sub(1)?;
    Some(&mut entries[last])
}

pub(super) fn target(session: &Session, name: &str) -> Result<Target> {
    let (name, known) = (name.to_lowercase(), session.session_state::<Catalogue>(NAME));
    let streams = || sources::STREAMS.iter().chain(&known.streams).copied();
    let summary = |stream: Stream| stream.summary.filter(|it| it.0 == name).map(|it| Target::Summary(stream, it.1));
    let buffer = session.symbols.find(&name.to_uppercase()).filter(|&it| session.find_buffer(it).is_some());
    let found = (name == BUFFER_TRACE)
        .then_some(Target::BufferTrace)
        .or(buffer.map(Target::Buffer))
        .or_else(|| commands::PROCESSORS.iter().find(|it| it.0 == name).map(|it| Target::Demand(it.1)))
        .or_else(|| streams().find(|stream| stream.name == name).map(Target::Stream))
        .or_else(|| streams().find_map(summary))
        .or_else(|| known.defined.iter().find(|it| it.name == name).cloned().map(Target::Defined));
    found.ok_or_else(|| {
        let names: Vec<_> = [BUFFER_TRACE].into_iter().chain(streams().map(|stream| stream.name)).collect();
        let all = format!("there are buffers by name, and {}", names.join(", "));
        let help = session.remedy(&name).unwrap_or_else(|| did_you_mean(&name, &names, &all));
        session.fault_at(None, "history::unknown", format!("there is no history \"{name}\""), help).into()
    })
}

/// The name under which a request to record something counts: a processor stands for its source.
fn recorded_as(session: &Session, name: &str) -> Result<String> {
    Ok(match target(session, name)? {
        Target::Demand(_) => BUFFER_TRACE.to_owned(),
        Target::Summary(stream, _) => stream.name.to_owned(),
        Target::Defined(Defined { parent: Some(parent), controls: [Value::Nil, ..], .. }) => parent,
        _ => name.to_lowercase(),
    })
}

/// Counts a request to record, or to stop. True unless a request to stop leaves it recorded.
pub(super) fn request(session: &mut Session, name: &str, records: bool) -> Result<bool> {
    let (name, mind) = (recorded_as(session, name)?, session.mind.id);
    let wanted = &mut catalogue(session).wanted;
    let at = wanted.iter().position(|it| it.0 == mind && it.1 == name).unwrap_or_else(|| {
        wanted.push((mind, name.clone(), 0));
        wanted.len() - 1
    });
    let before = wanted[at].2;
    let count = if records { before.saturating_add(1) } else { before.saturating_sub(1) };
    wanted[at].2 = count;
    wanted.retain(|it| it.2 > 0);
    if name == BUFFER_TRACE && count == 0 {
        let buffers: Vec<_> = session.module::<History>().buffers.iter().map(|&it| session.symbols.lower(it)).collect();
        catalogue(session).wanted.retain(|it| it.0 != mind || !buffers.contains(&it.1));
    }
    if let (Target::Defined(defined), true) = (target(session, &name)?, (before == 0) != (count == 0)) {
        session.call_hook(defined.controls[usize::from(!records)], &[])?;
    }
    resume(session).map(|()| records || count == 0)
}

fn wanted(session: &Session) -> Vec<Target> {
    let own = session.session_state::<Catalogue>(NAME).wanted.iter().filter(|it| it.0 == session.mind.id);
    own.filter_map(|it| target(session, &it.1).ok()).collect()
}

/// Makes the current mind record what its model has asked for.
pub(super) fn resume(session: &mut Session) -> Result {
    let (wanted, before) = (wanted(session), session.module::<History>());
    if wanted.is_empty() && before.active.is_empty() && before.buffers.is_empty() {
        return Ok(());
    }
    let buffers = wanted.iter().rev().filter_map(|it| if let Target::Buffer(name) = it { Some(*name) } else { None });
    let active: Vec<_> =
        wanted.iter().filter_map(|it| if let Target::Stream(it) = it { Some(*it) } else { None }).collect();
    let history = session.module_mut::<History>();
    history.buffers = buffers.collect();
    let (earlier, listens) = (std::mem::replace(&mut history.active, active.clone()), !history.buffers.is_empty());
    session.listen(NAME, listens || !active.is_empty());
    for (streams, others, is_on) in [(&earlier, &active, false), (&active, &earlier, true)] {
        let mut changed = streams.iter().filter(|stream| others.iter().all(|other| other.name != stream.name));
        changed.try_for_each(|stream| (stream.switch)(session, is_on))?;
    }
    Ok(())
}

/// Stops what a model that is being deleted records.
pub(super) fn forget(session: &mut Session) -> Result {
    let (wanted, mind) = (wanted(session), session.mind.id);
    catalogue(session).wanted.retain(|it| it.0 != mind);
    wanted.into_iter().try_for_each(|target| match target {
        Target::Defined(defined) => session.call_hook(defined.controls[1], &[]).map(drop),
        _ => Ok(()),
    })
}
