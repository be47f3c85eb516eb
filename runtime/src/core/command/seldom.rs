//! Commands on chunks, specs and buffers that models seldom call.

use super::named::call_lisp;
use super::{Keys, scheduling};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind, FIRST, nothing};
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Value};

static READ: EventKind = EventKind::new(sym::NONE, "BUFFER-READ-ACTION", Detail::High, nothing);
static QUERY: EventKind = EventKind::new(sym::NONE, "QUERY-BUFFER-ACTION", Detail::High, nothing);

/// What `pprint-chunks-plus` shows of a chunk, in ACT-R's order.
const CHUNK_PARAMETERS: &str = "RETRIEVAL-TIME RETRIEVAL-ACTIVATION SJIS PERMANENT-NOISE SIMILARITIES REFERENCE-COUNT \
    REFERENCE-LIST SOURCE-SPREAD LAST-BASE-LEVEL BASE-LEVEL CREATION-TIME FAN-IN FAN-OUT IN-DM ACTIVATION";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("pprint-chunks-plus", "&rest chunks", "Prints chunks with their parameters.", print_plus)
        .quoting_rest(),
    Command::new("copy-chunk-to-chunk", "from to", "Gives a chunk the slots of another.", |session, given| {
        let changes = difference(session, given)?;
        let changes = session.lisp.list(changes.tests.iter().flat_map(|test| [test.slot.into(), test.value]));
        call_lisp(session, "MOD-CHUNK-FCT", &[given[1], changes])
    })
    .quoting(),
    Command::new("make-chunk-reusable", "chunk", "Does nothing: any chunk can be copied into.", |session, given| {
        Ok(session.known_chunk(given[0], None).map(|_| Value::T)?)
    }),
    Command::new(
        "chunk-difference-to-chunk-spec",
        "wanted other",
        "A spec of the changes that would make `other` like `wanted`.",
        |session, given| difference(session, given).map(|spec| session.spec_value(&spec)),
    ),
    Command::new(
        "slot-specs-to-chunk-spec-list",
        "tests",
        "Tests from `chunk-spec-slot-spec` as one flat list, as `define-chunk-spec-fct` takes it.",
        |session, given| {
            let tests = session.lisp.items(given[0]);
            let parts: Vec<_> = tests.flat_map(|test| session.lisp.items(test)).collect();
            Ok(session.lisp.list(parts))
        },
    )
    .without_model(),
    Command::new(
        "buffer-read-report",
        "buffer &key module",
        "As `buffer-read`, with an event for the trace.",
        |session, given| {
            let keys = Keys::parse(session, &given[1..], &[":MODULE"])?;
            let event = note(session, &READ, given[0], keys)?;
            session.schedule(0, FIRST, event);
            call_lisp(session, "BUFFER-READ", &given[..1])
        },
    ),
    Command::new(
        "schedule-buffer-read",
        "buffer delay &key module priority output time-in-ms",
        "Schedules an event that shows a reading of a buffer in the trace.",
        |session, given| schedule(session, &READ, given[0], &given[1..]),
    ),
    Command::new(
        "schedule-query-buffer",
        "buffer queries delay &key module priority output time-in-ms",
        "The same for a query.",
        |session, given| schedule(session, &QUERY, given[0], &given[2..]),
    ),
];

fn note(session: &mut Session, kind: &'static EventKind, buffer: Value, keys: Keys) -> Result<Event> {
    let event = kind.event().with(session.buffer(session.known_buffer(buffer, None)?).name);
    Ok(event.by(scheduling::module(session, keys)).shown(keys.get(":OUTPUT").map_or(kind.detail, Detail::named)))
}

fn schedule(session: &mut Session, kind: &'static EventKind, buffer: Value, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, &given[1..], &[":MODULE", ":PRIORITY", ":OUTPUT", ":TIME-IN-MS"])?;
    let delay = session.time_argument(given[0], keys.value(":TIME-IN-MS").is_true())?;
    let event = note(session, kind, buffer, keys)?;
    Ok(session.schedule(delay, scheduling::priority(session, keys, 0)?, event).into())
}

/// The first chunk's slots, and `nil` for those that only the second fills.
fn difference(session: &Session, given: &[Value]) -> Result<Spec> {
    let wanted = session.chunk(session.known_chunk(given[0], None)?);
    let other = session.ordered_slots(&session.chunk(session.known_chunk(given[1], None)?).slots).into_iter();
    let emptied = other.filter(|&(slot, _)| wanted.get(slot).is_nil()).map(|(slot, _)| (slot, Value::Nil));
    Ok(session.ordered_slots(&wanted.slots).into_iter().chain(emptied).collect())
}

fn print_plus(session: &mut Session, given: &[Value]) -> Result<Value> {
    let names = if given[0].is_nil() { call_lisp(session, "CHUNKS", &[])? } else { given[0] };
    session.lisp.protect(names);
    let mut results = Vec::new();
    for name in session.lisp.items(names).collect::<Vec<_>>() {
        let only = session.lisp.list([name]);
        let printed = call_lisp(session, "PPRINT-CHUNKS-FCT", &[only])?;
        results.push(session.lisp.first(printed));
        if session.chunk_named(name).is_none() {
            continue;
        }
        session.command_output(|_| "  --chunk parameters--".to_owned())?;
        for parameter in CHUNK_PARAMETERS.split(' ') {
            let value = call_lisp(session, &format!("CHUNK-{parameter}"), &[name])?;
            session.command_output(|session| format!("   {parameter}  {}", session.prin1(value)))?;
        }
        session.command_output(|_| "\n".to_owned())?;
    }
    Ok(session.lisp.list(results))
}
