//! Commands that watch a run: event hooks, and what an event is.

use super::scheduling::{is_call, parts};
use crate::core::event::{Event, EventId, FIRST, LAST};
use crate::core::trace::EventHook;
use crate::core::{sym, time};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

/// The modules that ACT-R names by keywords.
const KEYWORD_MODULES: [Symbol; 4] =
    [Symbol::of("VISION"), Symbol::of("MOTOR"), Symbol::of("AUDIO"), Symbol::of("SPEECH")];

/// Declares a command that reads one thing about an event.
macro_rules! reader {
    ($name:literal, $help:literal, |$session:ident, $event:ident| $read:expr) => {
        Command::new($name, "event", $help, |$session, given| {
            let $event = known_event($session, given[0])?;
            Ok($read.into())
        })
        .without_model()
    };
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "add-pre-event-hook",
        "function &optional warn",
        "Calls a function with each event's id before it runs. Returning \"break\" stops the run.",
        |session, given| add_hook(session, given[0], true),
    )
    .without_model(),
    Command::new("add-post-event-hook", "function &optional warn", "The same, after the event.", |session, given| {
        add_hook(session, given[0], false)
    })
    .without_model(),
    Command::new("delete-event-hook", "id", "Removes an event hook.", |session, given| {
        let removed = session.kernel.tracing.hooks.extract_if(.., |hook| given[0] == hook.id.into()).last();
        Ok(removed.map(|hook| hook.function).into())
    })
    .without_model(),
    reader!("evt-time", "An event's time, in seconds.", |session, event| time::seconds(event.time())),
    reader!("evt-mstime", "An event's time, in milliseconds.", |session, event| event.time()),
    reader!("evt-model", "An event's model.", |session, event| session.model_name(event.mind)),
    reader!("evt-module", "An event's module.", |session, event| {
        let is_keyword = !is_call(&event) && KEYWORD_MODULES.contains(&event.module);
        let keyword = is_keyword.then(|| format!(":{}", session.symbols.name(event.module)));
        keyword.map_or(event.module, |name| session.symbols.read(&name))
    }),
    reader!("evt-priority", "An event's priority.", |session, event| match event.priority() {
        FIRST => sym::MAX.into(),
        LAST => sym::MIN.into(),
        number => Value::from(number),
    }),
    reader!("evt-action", "An event's action.", |session, event| match is_call(&event) {
        true => event.arguments[0],
        false => session.symbols.read(event.kind.name).into(),
    }),
    reader!("evt-params", "An event's arguments.", |session, event| match is_call(&event) {
        true => parts(session, &event)[0],
        false => session.lisp.list(event.arguments.into_iter().filter(|argument| argument.is_true())),
    }),
    reader!("evt-destination", "The module whose instance an event's action is given.", |session, event| {
        is_call(&event).then(|| session.lisp.items(event.arguments[1]).nth(4)).flatten()
    }),
    reader!("evt-details", "An event's text in the trace.", |session, event| match is_call(&event) {
        true => parts(session, &event)[1],
        false => session.lisp.string(&session.event_details(&event)),
    }),
    reader!("evt-output", "The least detail at which an event shows.", |session, event| {
        [sym::LOW.into(), sym::MEDIUM.into(), Value::T, Value::Nil][event.detail as usize]
    }),
    reader!("format-event", "An event's line in the trace.", |session, event| {
        session.lisp.string(&session.event_line(&event))
    }),
    reader!("event-displayed-p", "Whether the trace shows an event.", |session, event| {
        session.with_mind(event.mind, |session| session.is_displayed(event.detail, event.id))?
    }),
    reader!("production-firing-only", "A `:trace-filter` that shows only firings.", |session, event| {
        event.fired().is_some()
    }),
    Command::new(
        "mp-show-queue",
        "&optional mark-traced",
        "Prints the scheduled events, and can star those that the trace will show.",
        |session, given| {
            let lines = queue_lines(session, arg(given, 0).is_true())?;
            list_events(session, "Events in the queue:", lines)
        },
    )
    .without_model(),
    Command::new("mp-show-waiting", "", "Prints the events that wait for another.", |session, _| {
        let lines = session.waiting_events().map(|(event, wait)| {
            let awaited = wait.module.map_or("any event".to_owned(), |module| session.symbols.lower(module));
            format!("{} {}, waiting for {awaited}", session.princ(event.module.into()), session.event_details(event))
        });
        list_events(session, "Events waiting to be scheduled:", lines.collect())
    })
    .without_model(),
    Command::new("mp-queue-text", "&optional mark-traced", "The scheduled events, as a string.", |session, given| {
        let text: String = queue_lines(session, arg(given, 0).is_true())?.into_iter().map(|line| line + "\n").collect();
        Ok(session.lisp.string(&text))
    })
    .without_model(),
    Command::new(
        "mp-modules-events",
        "module",
        "The ids of a module's scheduled and waiting events.",
        |session, given| {
            let module = session.module_named(session.symbol_argument(given[0])?);
            let events = session.scheduled_events().into_iter().chain(session.waiting_events().map(|(event, _)| event));
            let ids: Vec<_> =
                events.filter(|it| (it.module, it.mind) == (module, session.mind.id)).map(|it| it.id.into()).collect();
            Ok(session.lisp.list(ids))
        },
    ),
    Command::new("un-delay-conflict-resolution", "", "Has a waiting conflict resolution happen now.", |session, _| {
        session.wake_conflict_resolution();
        Ok(Value::Nil)
    }),
    Command::new("mp-queue-count", "", "How many events are scheduled.", |session, _| {
        Ok(session.kernel.queue.events().count().into())
    })
    .without_model(),
];

fn known_event(session: &Session, id: Value) -> Result<Event> {
    let event = id.int().and_then(|id| session.find_event(EventId(id as u64)));
    event.cloned().ok_or_else(|| session.expected("the id of an event that is scheduled or running", id))
}

/// The name by which `run-until-action` knows an event.
pub(super) fn action_name(session: &Session, event: &Event) -> String {
    if is_call(event) { session.princ(event.arguments[0]) } else { event.kind.name.to_owned() }
}

fn add_hook(session: &mut Session, function: Value, before: bool) -> Result<Value> {
    if !session.is_hook(function) {
        return Err(session.expected_hook("a defined function or a command's name", function));
    }
    if session.kernel.tracing.hooks.iter().any(|hook| hook.before == before && hook.function == function) {
        return Ok(Value::Nil);
    }
    let id = session.kernel.tracing.hooks_added;
    session.kernel.tracing.hooks_added += 1;
    session.kernel.tracing.hooks.push(EventHook { id, before, function });
    Ok(id.into())
}

/// A line for each scheduled event. With `marked`, a first column stars those that the trace will show.
fn queue_lines(session: &mut Session, marked: bool) -> Result<Vec<String>> {
    let events = session.scheduled_events().into_iter();
    let events: Vec<_> = events.map(|it| (it.mind, it.detail, it.id, session.event_line(it))).collect();
    let line = |(mind, detail, id, line): (_, _, _, String)| {
        if !marked {
            return Ok(line);
        }
        let is_shown = session.with_mind(mind, |session| session.is_displayed(detail, id))?;
        Ok(format!("{}{line}", if is_shown { '*' } else { ' ' }))
    };
    events.into_iter().map(line).collect()
}

fn list_events(session: &mut Session, heading: &str, lines: Vec<String>) -> Result<Value> {
    let count = lines.len();
    [heading.to_owned()].into_iter().chain(lines).try_for_each(|line| session.general_output(line))?;
    Ok(count.into())
}
