//! Commands that read and change buffers, now or by a scheduled event.

use super::Keys;
use crate::core::buffer::BufferId;
use crate::core::chunk::{ChunkId, Op, Spec};
use crate::core::event::{Detail, Event, EventKind};
use crate::core::module::status_line;
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

/// A request that the trace shows in the task's own words, which are its second argument.
static WORDED_REQUEST: EventKind = EventKind::new(sym::NONE, "MODULE-REQUEST", Detail::Medium, |session, event| {
    session.request(known(session, event.arguments[0])?, &event.spec)
})
.described(|session, event, line| line.push_str(&session.princ(event.arguments[1])));

const SCHEDULING_KEYS: &[&str] = &[":MODULE", ":PRIORITY", ":OUTPUT", ":REQUESTED", ":DETAILS", ":TIME-IN-MS"];

pub(super) const COMMANDS: &[Command] = &[
    Command::new("buffers", "&optional sorted", "The names of the buffers.", buffers).without_model(),
    Command::new("model-buffers", "&optional sorted", "As `buffers`.", buffers),
    Command::new("buffer-exists", "name", "Whether there is such a buffer.", |session, given| {
        Ok(known(session, given[0]).is_ok().into())
    })
    .without_model(),
    Command::new("buffer-chunk", "&rest buffers", "Prints what buffers hold.", buffer_chunk).quoting_rest(),
    Command::new(
        "printed-buffer-chunk",
        "&rest buffers",
        "What `buffer-chunk` prints, as a string.",
        |session, given| {
            let text =
                chosen(session, given)?.into_iter().map(|id| contents_text(session, id, !given.is_empty()) + "\n");
            Ok(session.lisp.string(&text.collect::<String>()))
        },
    ),
    Command::new("buffer-status", "&rest buffers", "Prints how buffers answer each query.", |session, given| {
        let buffers = chosen(session, &session.lisp.items(given[0]).collect::<Vec<_>>())?;
        buffers
            .iter()
            .try_for_each(|&id| report_status(session, id, |session, line| session.command_output(|_| line)))?;
        Ok(session.name_list(buffers.into_iter().map(|id| session.buffer(id).name).collect()))
    })
    .quoting_rest(),
    Command::new(
        "printed-buffer-status",
        "&rest buffers",
        "What `buffer-status` prints, as a string.",
        |session, given| {
            let mut text = String::new();
            for id in chosen(session, given)? {
                report_status(session, id, |_, line| {
                    text.extend([&line, "\n"]);
                    Ok(())
                })?;
            }
            Ok(session.lisp.string(&text))
        },
    ),
    Command::new("buffer-read", "buffer", "The name of the chunk in a buffer.", |session, given| {
        Ok(name(session, session.buffer(known(session, given[0])?).chunk))
    }),
    Command::new("buffer-slot-value", "buffer slot", "A slot's value in a buffer's chunk.", |session, given| {
        let chunk = session.buffer_chunk(known(session, given[0])?);
        Ok(chunk.zip(given[1].symbol()).map(|(chunk, slot)| chunk.get(slot)).into())
    }),
    Command::new("query-buffer", "buffer queries", "Whether a list of queries holds, such as `(state free)`.", query),
    Command::new("clear-buffer", "buffer", "Empties a buffer into memory.", |session, given| {
        let held = session.buffer_chunk(known(session, given[0])?).map(|chunk| chunk.name);
        session.clear_buffer(known(session, given[0])?).map(|_| held.into())
    }),
    Command::new("erase-buffer", "buffer", "Empties a buffer, and keeps nothing in memory.", |session, given| {
        let chunk = session.erase_buffer(known(session, given[0])?);
        Ok(name(session, chunk))
    }),
    Command::new(
        "set-buffer-chunk",
        "buffer chunk &optional requested",
        "Clears a buffer, and puts in it a copy of a chunk, or a list of slots.",
        |session, given| fill(session, given, true),
    ),
    Command::new(
        "overwrite-buffer-chunk",
        "buffer chunk &optional requested",
        "As `set-buffer-chunk`, but what was there does not enter memory.",
        |session, given| fill(session, given, false),
    ),
    Command::new("mod-buffer-chunk", "buffer changes", "Sets slots of a buffer's chunk.", |session, given| {
        let (buffer, changes) = (known(session, given[0])?, contents(session, given[1])?);
        let chunk = session.modify_buffer(buffer, &changes);
        Ok(name(session, chunk))
    }),
    Command::new(
        "set-buffer-failure",
        "buffer &key ignore-if-full requested",
        "Marks an empty buffer as having failed.",
        set_failure,
    ),
    Command::new("module-request", "buffer spec", "Makes a request of a buffer's module.", |session, given| {
        let (buffer, request) = (known(session, given[0])?, session.spec_argument(given[1])?);
        session.request(buffer, &request).map(|()| Value::T)
    }),
    Command::new("module-mod-request", "buffer changes", "Asks a module to modify its buffer.", |session, given| {
        let (buffer, changes) = (known(session, given[0])?, contents(session, given[1])?);
        session.request_modification(buffer, &changes).map(|()| Value::T)
    }),
    Command::new("buffer-spread", "buffer", "The activation that a buffer spreads.", |session, given| {
        let buffer = session.buffer(known(session, given[0])?).name;
        let spread = session.kernel.registry.parameters.values().find(|parameter| parameter.buffer == Some(buffer));
        Ok(spread.map(|parameter| session.parameter(parameter.name)).into())
    }),
    Command::new("buffers-module-name", "buffer", "The module that a buffer belongs to.", |session, given| {
        Ok(session.kernel.registry.buffers[known(session, given[0])?.index()].module.into())
    }),
    Command::new("buffer-requires-copies", "buffer", "Gives each chunk in a buffer its own name.", |session, given| {
        let id = known(session, given[0])?;
        session.mind.buffers[id.index()].needs_copies = true;
        Ok(Value::T)
    }),
    Command::new(
        "reusable-buffer-p",
        "buffer",
        "Whether a buffer reuses one chunk for its copies.",
        |session, given| Ok((!session.buffer(known(session, given[0])?).needs_copies).into()),
    ),
    Command::new("store-m-buffer-chunk", "buffer chunk", "Adds a chunk to a multi-buffer's set.", store_member),
    Command::new("get-m-buffer-chunks", "buffer", "The chunks of a multi-buffer's set.", |session, given| {
        let members = session.buffer_set(known_multi(session, given[0])?).rev().map(|it| session.chunk(it).name);
        Ok(session.name_list(members.collect()))
    }),
    Command::new("remove-m-buffer-chunk", "buffer chunk", "Takes a chunk out of that set.", |session, given| {
        session.remove_from_set(known_multi(session, given[0])?, session.known_chunk(given[1], None)?);
        Ok(given[1])
    }),
    Command::new("remove-all-m-buffer-chunks", "buffer", "Empties that set.", |session, given| {
        let id = known_multi(session, given[0])?;
        session.mind.members.clear(id);
        Ok(Value::T)
    }),
    Command::new("multi-buffer-p", "buffer", "Whether a buffer has a set of chunks.", |session, given| {
        Ok(session.multi(known(session, given[0])?).is_some().into())
    })
    .without_model(),
    Command::new("searchable-buffer", "buffer", "Whether productions search that set.", |session, given| {
        Ok(session.is_searched(known(session, given[0])?).into())
    })
    .without_model(),
    Command::new(
        "schedule-set-buffer-chunk",
        "buffer chunk delay &key module priority output requested time-in-ms",
        "Schedules `set-buffer-chunk`.",
        |session, given| schedule_fill(session, given, Event::set_buffer, Event::set_buffer_from),
    ),
    Command::new(
        "schedule-overwrite-buffer-chunk",
        "buffer chunk delay &key module priority output requested time-in-ms",
        "Schedules `overwrite-buffer-chunk`.",
        |session, given| schedule_fill(session, given, Event::overwrite_buffer, Event::overwrite_buffer_from),
    ),
    Command::new(
        "schedule-clear-buffer",
        "buffer delay &key module priority output time-in-ms",
        "Schedules `clear-buffer`.",
        |session, given| schedule(session, Event::clear_buffer(buffer_name(session, given[0])?), &given[1..]),
    ),
    Command::new(
        "schedule-mod-buffer-chunk",
        "buffer changes delay &key module priority output time-in-ms",
        "Schedules `mod-buffer-chunk`.",
        |session, given| schedule_change(session, given, Event::modify_buffer),
    ),
    Command::new(
        "schedule-module-mod-request",
        "buffer changes delay &key module priority output time-in-ms",
        "Schedules `module-mod-request`.",
        |session, given| schedule_change(session, given, Event::request_modification),
    ),
    Command::new(
        "schedule-module-request",
        "buffer spec delay &key module priority output details time-in-ms",
        "Schedules `module-request`.",
        |session, given| {
            let (buffer, request) = (buffer_name(session, given[0])?, session.spec_argument(given[1])?);
            let event = match Keys::parse(session, &given[3..], SCHEDULING_KEYS)?.value(":DETAILS") {
                Value::Nil => Event::request(buffer, request),
                details => WORDED_REQUEST.event().with(buffer).and(details).spec(request),
            };
            schedule(session, event, &given[2..])
        },
    ),
];

fn known(session: &Session, name: Value) -> Result<BufferId> {
    Ok(session.known_buffer(name, None)?)
}

fn known_multi(session: &Session, name: Value) -> Result<BufferId> {
    let id = known(session, name)?;
    session.multi(id).map(|_| id).ok_or_else(|| {
        let message = format!("`{}` is not a multi-buffer", session.shown(name));
        session
            .fault_at(None, "buffer::not_multi", message, "give its `define-buffer` `:multi t` or `:search t`")
            .into()
    })
}

fn store_member(session: &mut Session, given: &[Value]) -> Result<Value> {
    if session.add_to_set(known_multi(session, given[0])?, session.known_chunk(given[1], None)?) {
        return Ok(given[1]);
    }
    let message = format!("`{}` is in memory or is a buffer's own, so it cannot join a set", session.shown(given[1]));
    Err(session.fault_at(None, "buffer::member", message, "store a copy from `copy-chunk`").into())
}

fn buffer_name(session: &Session, name: Value) -> Result<Symbol> {
    known(session, name).map(|id| session.buffer(id).name)
}

fn name(session: &Session, chunk: Option<ChunkId>) -> Value {
    chunk.map(|id| session.chunk(id).name).into()
}

/// The buffers that are named, or all of them.
fn chosen(session: &Session, names: &[Value]) -> Result<Vec<BufferId>> {
    match names {
        [] => Ok(session.kernel.registry.listed_buffers().collect()),
        _ => names.iter().map(|&name| known(session, name)).collect(),
    }
}

fn contents(session: &mut Session, value: Value) -> Result<Spec> {
    let spec = session.spec_argument(value)?;
    if spec.is_plain() { Ok(spec) } else { Err(session.expected("each slot once, with no modifier", value)) }
}

fn buffers(session: &mut Session, given: &[Value]) -> Result<Value> {
    let registry = &session.kernel.registry;
    let mut names: Vec<_> = registry.listed_buffers().map(|id| registry.buffers[id.index()].name).collect();
    if arg(given, 0).is_true() {
        names.sort_by_key(|&name| session.symbols.name(name).into_owned());
    }
    Ok(session.name_list(names))
}

fn contents_text(session: &Session, id: BufferId, whole: bool) -> String {
    let buffer = session.buffer(id);
    let mut text = format!("{}: {} ", session.prin1(buffer.name.into()), session.prin1(name(session, buffer.chunk)));
    let original = name(session, buffer.chunk.and_then(|chunk| session.original_of(chunk)));
    text.extend(original.filled().map(|it| format!("[{}]", session.prin1(it))));
    let members: Vec<_> = session.buffer_set(id).rev().map(|it| session.prin1(name(session, Some(it)))).collect();
    text.extend((!members.is_empty()).then(|| format!(" {{{}}}", members.join(" "))));
    if let Some(chunk) = buffer.chunk.filter(|_| whole) {
        text += &format!("\n{}", session.chunk_text(chunk, session.chunk(chunk).name));
    }
    text
}

fn buffer_chunk(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (named, mut results) = (given[0].is_true(), Vec::new());
    for id in chosen(session, &session.lisp.items(given[0]).collect::<Vec<_>>())? {
        session.command_output(|session| contents_text(session, id, named))?;
        let (buffer, chunk) = (session.buffer(id).name.into(), name(session, session.buffer(id).chunk));
        let result = if named { chunk } else { session.lisp.list([buffer].into_iter().chain(chunk.filled())) };
        session.lisp.protect(result);
        results.push(result);
    }
    Ok(session.lisp.list(results))
}

/// Hands on each line as soon as it is known, since a module may print while it answers.
fn report_status(session: &mut Session, id: BufferId, mut line: impl FnMut(&mut Session, String) -> Result) -> Result {
    let name = session.buffer(id).name;
    let of_buffer = [sym::EMPTY, sym::FULL, sym::FAILURE, sym::REQUESTED, sym::UNREQUESTED].map(|it| (sym::BUFFER, it));
    let of_module = [sym::FREE, sym::BUSY, sym::ERROR].map(|it| (sym::STATE, it));
    line(session, format!("{}:", session.prin1(name.into())))?;
    for (query, value) in of_buffer.into_iter().chain(of_module) {
        let label = format!("{} {}", session.symbols.lower(query), session.symbols.lower(value));
        let holds = session.ask(id, query, value.into())?;
        line(session, status_line(&label, holds))?;
    }
    let status = session.kernel.registry.buffers[id.index()].handlers.status.clone();
    status(session, name)?.into_iter().try_for_each(|text| line(session, text))
}

fn query(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (id, queries) = (known(session, given[0])?, session.spec_argument(given[1])?);
    queries.tests.iter().try_for_each(|test| session.check_query(id, test.slot, None))?;
    for test in &queries.tests {
        if session.ask(id, test.slot, test.value)? != (test.op == Op::Equal) {
            return Ok(Value::Nil);
        }
    }
    Ok(Value::T)
}

fn set_failure(session: &mut Session, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, &given[1..], &[":IGNORE-IF-FULL", ":REQUESTED"])?;
    let failed = session.fail_buffer(known(session, given[0])?, keys.get(":REQUESTED").is_none_or(Value::is_true));
    if failed || keys.value(":IGNORE-IF-FULL").is_true() {
        return Ok(failed.into());
    }
    let message = format!("`{}` holds a chunk, so it is not marked as failed", session.shown(given[0]));
    Err(session.fault_at(None, "buffer::full", message, "clear it first, or give `:ignore-if-full t`").into())
}

fn fill(session: &mut Session, given: &[Value], clear_first: bool) -> Result<Value> {
    let (buffer, requested) = (known(session, given[0])?, given.get(2).map_or(clear_first, |it| it.is_true()));
    let source = match given[1] {
        Value::Symbol(_) => Ok(session.known_chunk(given[1], None)?),
        slots => Err(contents(session, slots)?),
    };
    if clear_first {
        session.clear_buffer(buffer)?;
    }
    let held = match source {
        Ok(chunk) => session.overwrite_buffer(buffer, chunk, requested)?,
        Err(slots) => session.overwrite_buffer_from(buffer, &slots, requested),
    };
    Ok(name(session, Some(held)))
}

fn schedule_fill(
    session: &mut Session,
    given: &[Value],
    of_chunk: fn(Symbol, Symbol) -> Event,
    of_slots: fn(Symbol, Spec) -> Event,
) -> Result<Value> {
    let buffer = buffer_name(session, given[0])?;
    let event = match given[1] {
        Value::Symbol(chunk) => session.known_chunk(given[1], None).map(|_| of_chunk(buffer, chunk))?,
        slots => of_slots(buffer, contents(session, slots)?),
    };
    schedule(session, event, &given[2..])
}

fn schedule_change(session: &mut Session, given: &[Value], change: fn(Symbol, Spec) -> Event) -> Result<Value> {
    if session.chunk_to_modify(known(session, given[0])?).is_none() {
        return Ok(Value::Nil);
    }
    let event = change(buffer_name(session, given[0])?, contents(session, given[1])?);
    schedule(session, event, &given[2..])
}

/// Schedules a buffer's event from a delay and the keywords after it.
fn schedule(session: &mut Session, mut event: Event, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, &given[1..], SCHEDULING_KEYS)?;
    let delay = session.time_argument(given[0], keys.value(":TIME-IN-MS").is_true())?;
    event.module = super::scheduling::module(session, keys);
    event.detail = keys.get(":OUTPUT").map_or(event.detail, Detail::named);
    event.flag = keys.get(":REQUESTED").map_or(event.flag, Value::is_true);
    Ok(session.schedule(delay, super::scheduling::priority(session, keys, 0)?, event).into())
}
