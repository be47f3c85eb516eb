//! How what an embodied module has found reaches a buffer and the trace.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind, nothing};
use mindfield_runtime::{Session, Symbol, Value};

use crate::facts::Facts;
use crate::request::{Refusal, Slots};
use crate::words;

/// Slots as the contents of a chunk. Any slot or name that the model has not met becomes known, without a warning.
pub(crate) fn contents(session: &mut Session, slots: impl IntoIterator<Item = (Symbol, Value)>) -> Spec {
    let mut spec = session.new_spec();
    for (slot, value) in slots {
        if !session.mind.types.allows(None, slot) {
            session.mind.types.extend(slot);
        }
        if let Some(name) = value.symbol().filter(|name| value != Value::T && session.chunk_named(*name).is_none()) {
            session.create_chunk(name, []);
        }
        spec.set(slot, value);
    }
    spec
}

/// Values that belong to no session as the contents of a chunk, whose slots and names become known to the model.
pub fn contents_of(session: &mut Session, facts: &Facts) -> Spec {
    let symbols = &mut session.symbols;
    let slots: Slots = facts
        .0
        .iter()
        .filter(|(slot, _)| slot != "isa")
        .map(|(slot, value)| (symbols.read(slot), value.value(symbols)))
        .collect();
    contents(session, slots)
}

static PERCEPT: EventKind = EventKind::new(words::SPACE, "SET-BUFFER-CHUNK", Detail::Low, |session, event| {
    let Some(buffer) = event.arguments[0].symbol() else { return Ok(()) };
    session.set_buffer_from(buffer, &event.spec, event.flag).map(drop)
})
.described(with_slots);

/// Percepts have no names to look up later, so the trace spells them out.
fn with_slots(session: &Session, event: &Event, line: &mut String) {
    *line += &format!("{} {}", event.kind.name, session.princ(event.arguments[0]));
    for test in event.spec.slot_tests().filter(|test| test.value.is_true() && test.slot != words::CMD) {
        *line += &format!(" {} {}", session.shown(test.slot), session.shown(test.value));
    }
}

/// The event that puts a chunk in a buffer unasked.
pub(crate) fn percept(module: Symbol, buffer: Symbol, contents: Spec) -> Event {
    PERCEPT.event().with(buffer).spec(contents).by(module)
}

static BEGIN: EventKind =
    EventKind::new(words::BODY, "BEGIN", Detail::Medium, nothing).described(with_slots).maintenance();

/// Shows an accepted request in the trace.
pub(crate) fn trace_request(session: &mut Session, module: Symbol, request: &Spec) {
    if session.is_traced() {
        let event = BEGIN.event().with(request.get(words::CMD)).spec(request.clone());
        session.schedule(0, 0, event.by(module));
    }
}

static FAILURE: EventKind = EventKind::new(words::SPACE, "REQUEST-FAILED", Detail::Medium, |session, event| {
    event.arguments[0].symbol().inspect(|buffer| _ = session.fail_buffer(*buffer, true));
    Ok(())
});

/// The event that answers a request to `buffer`: a chunk with these slots, or without any a failure. Schedule it
/// with a priority of 0, which comes after the request has cleared the buffer.
pub fn answer(session: &mut Session, module: Symbol, buffer: Symbol, found: Option<Slots>) -> Event {
    match found {
        Some(slots) => percept(module, buffer, contents(session, slots)).flag(true),
        None => FAILURE.event().with(buffer).by(module),
    }
}

impl Refusal {
    /// Warns the modeller if the request to `buffer` was malformed.
    pub fn report(&self, session: &mut Session, buffer: Symbol, request: &Spec) {
        if let Self::Malformed(slot, wanted) = self {
            let (buffer, found) = (session.shown(buffer), session.shown(request.get(*slot).unwrap_or_default()));
            let message = format!("this request to `{buffer}` fails: its `{}` is `{found}`", session.shown(*slot));
            session.complain("buffer::request", message, format!("give {wanted}"));
        }
    }
}

/// Packs yes-or-no answers, to tell cheaply when any has changed.
pub(crate) fn packed<const N: usize>(answers: [bool; N]) -> u32 {
    answers.into_iter().fold(0, |bits, answer| bits << 1 | u32::from(answer))
}
