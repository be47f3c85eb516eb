//! The parts of a session that several replies hold, as plain data.

use mindfield_runtime::buffer::BufferId;
use mindfield_runtime::chunk::Slots;
use mindfield_runtime::procedural::Procedural;
use mindfield_runtime::{Session, event};

use super::reply::{Contents, Event, Slot};

pub(super) fn slots(session: &Session, slots: &Slots) -> Vec<Slot> {
    let pairs = session.ordered_slots(slots).into_iter();
    pairs.map(|(slot, value)| Slot { name: session.shown(slot), value: session.shown(value) }).collect()
}

pub(super) fn contents(session: &Session, buffer: BufferId) -> Contents {
    match session.buffer_chunk(buffer) {
        Some(chunk) => Contents::Chunk(slots(session, &chunk.slots)),
        None if session.buffer(buffer).failed => Contents::Failure,
        None => Contents::Empty,
    }
}

pub(super) fn event(session: &Session, event: &event::Event) -> Event {
    Event { record: session.event_record(event), line: session.event_line(event) }
}

/// The names of the productions of all its models.
pub(super) fn production_names(session: &Session) -> Vec<String> {
    let mut session = session.clone();
    let names = |session: &mut Session| {
        let procedural = session.module::<Procedural>();
        procedural.ids().map(|id| session.shown(procedural.rule(id).name)).collect::<Vec<_>>()
    };
    session.models().collect::<Vec<_>>().into_iter().flat_map(|(_, id)| session.with_mind(id, names)).collect()
}

pub(super) fn buffer_names(session: &Session) -> Vec<String> {
    session.registry().buffers.iter().map(|buffer| session.shown(buffer.name)).collect()
}
