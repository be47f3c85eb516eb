//! The commands that show a mind as it stands.

use mindfield_runtime::buffer::{self, BufferId};
use mindfield_runtime::event::Detail;
use mindfield_runtime::procedural::Procedural;
use mindfield_runtime::{Session, sym};

use super::words::named;
use crate::debugger::describe;
use crate::debugger::fault::Result;
use crate::debugger::reply::{
    Buffer, BufferChange, Chunk, Edit, Listing, Production, Queue, Reply, Time, WaitingEvent,
};
use crate::debugger::state::Debugger;

/// How many chunks or events are listed unasked.
const MAX_LISTED: usize = 100;

fn buffer(session: &mut Session, id: BufferId) -> Result<Buffer> {
    let busy = session.ask(id, sym::STATE, sym::BUSY.into())?;
    let change = session.buffer(id).change.map(|change| {
        let by = change.production.filter(|_| change.module == sym::PROCEDURAL).unwrap_or(change.module);
        let edit = match change.edit {
            buffer::Edit::Set => Edit::Set,
            buffer::Edit::Modified => Edit::Modified,
            buffer::Edit::Cleared => Edit::Cleared,
            buffer::Edit::Failed => Edit::Failed,
        };
        BufferChange { edit, time: Time(change.time), by: (by != sym::NONE).then(|| session.shown(by)) }
    });
    let (name, contents) = (session.shown(session.buffer(id).name), describe::contents(session, id));
    Ok(Buffer { name, contents, change, busy, activity: session.activity(id) })
}

pub(super) fn buffers(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let mut ids = named(&mut session, words, |session, name| session.known_buffer(name, None))?;
    if words.is_empty() {
        ids.extend(session.registry().listed_buffers().filter(|&id| session.buffer(id).name != sym::PRODUCTION));
        ids.sort_by_key(|&id| (session.buffer(id).name != sym::GOAL, id));
    }
    let mut buffers = ids.into_iter().map(|id| buffer(&mut session, id)).collect::<Result<Vec<_>>>()?;
    buffers.retain(|buffer| !words.is_empty() || buffer.change.is_some() || buffer.busy || buffer.activity.is_some());
    Ok(Reply::Buffers(buffers))
}

pub(super) fn memory(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let ids = match words {
        [] => session.memory(),
        _ => named(&mut session, words, |session, name| session.known_chunk(name, None))?,
    };
    Ok(Reply::Chunks(Listing::first(&ids, MAX_LISTED.max(words.len()), |&id| Chunk {
        name: session.shown(session.chunk(id).name),
        slots: describe::slots(&session, &session.chunk(id).slots),
        in_memory: session.is_in_memory(id),
    })))
}

pub(super) fn productions(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let mut ids = named(&mut session, words, |session, name| session.known_production(name, None))?;
    let procedural = session.module::<Procedural>();
    if words.is_empty() {
        ids.extend(procedural.ids());
    }
    let production =
        |id| Production { name: session.shown(procedural.rule(id).name), definition: session.production_text(id, &[]) };
    Ok(Reply::Productions(ids.into_iter().map(production).collect()))
}

pub(super) fn queue(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let session = debugger.session()?;
    let mut scheduled = session.scheduled_events();
    scheduled.retain(|event| event.detail != Detail::Hidden || !event.maintenance);
    let scheduled = Listing::first(&scheduled, MAX_LISTED, |event| describe::event(session, event));
    let waiting: Vec<_> = session.waiting_events().filter(|(event, _)| !event.maintenance).collect();
    let waiting = Listing::first(&waiting, MAX_LISTED - scheduled.items.len(), |(event, _)| WaitingEvent {
        module: session.princ(event.module.into()),
        details: session.event_details(event),
    });
    Ok(Reply::Queue(Queue { scheduled, waiting }))
}
