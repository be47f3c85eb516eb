//! Commands that schedule a task's own functions, and breaks.
//!
//! A call's event holds the function, and the list `(PARAMS DETAILS PRECONDITION PERIOD)`.

use super::Keys;
use crate::core::event::{Detail, Event, EventId, EventKind, FIRST, LAST, Priority, Wait};
use crate::core::time::END_OF_TIME;
use crate::core::{Millis, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

pub(super) static CALL: EventKind = EventKind::new(sym::NONE, "CALL", Detail::High, call).described(describe);
static GUARDED_CALL: EventKind =
    EventKind::new(sym::NONE, "CALL", Detail::High, call).described(describe).only_if(|session, event| {
        let [parameters, _, precondition, _] = parts(session, event);
        apply(session, precondition, parameters).map(Value::is_true)
    });
/// Carries the call that it repeats, with that call's level in `data`, its module in the spec, and whether it is
/// housekeeping in `flag`.
static PERIOD: EventKind = EventKind::new(sym::NONE, "PERIODIC-ACTION", Detail::Hidden, repeat).maintenance();

const LEVELS: [Detail; 4] = [Detail::Low, Detail::Medium, Detail::High, Detail::Hidden];
const KEYS: &[&str] = &[
    ":MAINTENANCE",
    ":MODULE",
    ":DESTINATION",
    ":PRIORITY",
    ":PARAMS",
    ":DETAILS",
    ":OUTPUT",
    ":TIME-IN-MS",
    ":PRECONDITION",
    ":INITIAL-DELAY",
    ":DELAY",
    ":INCLUDE-MAINTENANCE",
    ":DYNAMIC",
];

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "schedule-event",
        "time action &key params module priority details output maintenance precondition time-in-ms",
        "Calls a function at a time. Gives the event's id.",
        |session, given| schedule(session, given[0], session.now(), &given[1..]),
    ),
    Command::new(
        "schedule-event-relative",
        "delay action &key params module priority details output maintenance precondition time-in-ms",
        "Calls a function after a delay.",
        |session, given| schedule(session, given[0], 0, &given[1..]),
    ),
    Command::new(
        "schedule-event-now",
        "action &key params module priority details output maintenance precondition",
        "Calls a function at the present time.",
        |session, given| schedule(session, 0.into(), 0, given),
    ),
    Command::new(
        "schedule-periodic-event",
        "period action &key initial-delay params module priority details output maintenance time-in-ms",
        "Calls a function again and again, until its event is deleted.",
        periodic,
    ),
    Command::new(
        "schedule-event-after-module",
        "module action &key delay dynamic include-maintenance params module details output maintenance",
        "Calls a function after that module's next event.",
        |session, given| {
            let (event, keys) = call_event(session, &given[1..])?;
            let module = session.module_named(session.symbol_argument(given[0])?);
            Ok(follow(session, Some(module), event, keys))
        },
    ),
    Command::new(
        "schedule-event-after-change",
        "action &key delay dynamic include-maintenance params module details output maintenance",
        "Calls a function after the model's next event.",
        |session, given| call_event(session, given).map(|(event, keys)| follow(session, None, event, keys)),
    ),
    Command::new(
        "schedule-break",
        "time &key priority details time-in-ms",
        "Stops the run at a time.",
        |session, given| schedule_break(session, given, session.now()),
    )
    .without_model(),
    Command::new(
        "schedule-break-relative",
        "delay &key priority details time-in-ms",
        "Stops the run after a delay.",
        |session, given| schedule_break(session, given, 0),
    )
    .without_model(),
    Command::new(
        "schedule-break-after-module",
        "module &key details delay dynamic",
        "Stops the run after that module's next event.",
        |session, given| {
            let keys = Keys::parse(session, &given[1..], KEYS)?;
            let module = session.module_named(session.symbol_argument(given[0])?);
            Ok(follow(session, Some(module), Event::stop().with(keys.value(":DETAILS")), keys))
        },
    ),
    Command::new(
        "schedule-break-after-all",
        "&optional details",
        "Stops the run after the events that are scheduled now.",
        |session, given| {
            let delay = session.kernel.queue.events().map(|event| event.time() - session.now()).max().unwrap_or(0);
            Ok(session.schedule(delay, LAST, Event::stop().with(arg(given, 0))).into())
        },
    )
    .without_model(),
    Command::new("delete-event", "id", "Deletes an event that has not run.", |session, given| {
        let id = given[0].int().ok_or_else(|| session.expected("an event's id", given[0]))?;
        Ok(session.cancel(EventId(id as u64)).into())
    })
    .without_model(),
];

/// Whether an event calls a task's function.
pub(super) fn is_call(event: &Event) -> bool {
    event.is(&CALL) || event.is(&GUARDED_CALL)
}

pub(super) fn parts(session: &Session, event: &Event) -> [Value; 4] {
    let mut items = session.lisp.items(event.arguments[1]);
    std::array::from_fn(|_| items.next().unwrap_or_default())
}

fn apply(session: &mut Session, function: Value, parameters: Value) -> Result<Value> {
    let parameters: smallvec::SmallVec<[_; 4]> = session.lisp.items(parameters).collect();
    function.filled().map_or(Ok(Value::Nil), |function| session.call_hook(function, &parameters))
}

fn call(session: &mut Session, event: &mut Event) -> Result {
    apply(session, event.arguments[0], parts(session, event)[0]).map(drop)
}

fn describe(session: &Session, event: &Event, line: &mut String) {
    let [parameters, details, ..] = parts(session, event);
    let shown = session.lisp.items(parameters).filter(|_| details.is_nil() && event.detail != Detail::Hidden);
    line.push_str(&words(session, [details.filled().unwrap_or(event.arguments[0])].into_iter().chain(shown)));
}

fn words(session: &Session, values: impl Iterator<Item = Value>) -> String {
    values.map(|value| session.princ(value)).collect::<Vec<_>>().join(" ")
}

pub(super) fn module(session: &mut Session, keys: Keys) -> Symbol {
    session.name_from_text(keys.value(":MODULE")).symbol().map_or(sym::NONE, |name| session.module_named(name))
}

pub(super) fn priority(session: &Session, keys: Keys, default: Priority) -> Result<Priority> {
    match keys.get(":PRIORITY") {
        None => Ok(default),
        Some(Value::Symbol(sym::MAX)) => Ok(FIRST),
        Some(Value::Symbol(sym::MIN)) => Ok(LAST),
        Some(other) => match other.number() {
            Some(number) => Ok((number.round() as Priority).clamp(LAST + 1, FIRST - 1)),
            None => Err(session.expected("a number, `:max` or `:min`", other)),
        },
    }
}

/// The event for an action and the keywords after it.
fn call_event<'a>(session: &mut Session, given: &'a [Value]) -> Result<(Event, Keys<'a>)> {
    let keys = Keys::parse(session, &given[1..], KEYS)?;
    let [parameters, details, precondition] = [":PARAMS", ":DETAILS", ":PRECONDITION"].map(|key| keys.value(key));
    if let Some(action) = [given[0], precondition].into_iter().find(|&it| it.is_true() && !session.is_hook(it)) {
        return Err(session.expected_hook("a defined function or a command's name", action));
    }
    if !matches!(parameters, Value::Nil | Value::Cons(_)) {
        return Err(session.expected("a list, after `:params`", parameters));
    }
    let instance = keys.value(":DESTINATION").symbol().map(|module| session.instance(module).unwrap_or(module.into()));
    // The trace shows the arguments that were given, and not the instance that goes before them.
    let details = match instance.filter(|_| details.is_nil()) {
        Some(_) => session.lisp.string(&words(session, [given[0]].into_iter().chain(session.lisp.items(parameters)))),
        None => details,
    };
    let parameters = instance.map_or(parameters, |instance| session.lisp.cons(instance, parameters));
    let parts = session.lisp.list([parameters, details, precondition, Value::Nil, keys.value(":DESTINATION")]);
    let event = if precondition.is_true() { &GUARDED_CALL } else { &CALL }.event().with(given[0]).and(parts);
    let event = event.by(module(session, keys)).maintenance(keys.value(":MAINTENANCE").is_true());
    Ok((event.shown(keys.get(":OUTPUT").map_or(Detail::High, Detail::named)), keys))
}

/// The delay until `time`, which is counted from `elapsed` before now.
fn delay(session: &mut Session, time: Value, elapsed: Millis, keys: Keys) -> Result<Millis> {
    let delay = session.time_argument(time, keys.value(":TIME-IN-MS").is_true())?.min(END_OF_TIME) - elapsed;
    if delay < 0 {
        let help = "give a later time, or use `schedule-event-relative`";
        session.complain("event::past", "this time has already passed, so the event is scheduled for now", help);
    }
    Ok(delay)
}

fn schedule(session: &mut Session, time: Value, elapsed: Millis, given: &[Value]) -> Result<Value> {
    let (event, keys) = call_event(session, given)?;
    let (delay, priority) = (delay(session, time, elapsed, keys)?, priority(session, keys, 0)?);
    Ok(session.schedule(delay, priority, event).into())
}

fn schedule_break(session: &mut Session, given: &[Value], elapsed: Millis) -> Result<Value> {
    let keys = Keys::parse(session, &given[1..], &[":PRIORITY", ":DETAILS", ":TIME-IN-MS"])?;
    let (delay, priority) = (delay(session, given[0], elapsed, keys)?, priority(session, keys, FIRST)?);
    Ok(session.schedule(delay, priority, Event::stop().with(keys.value(":DETAILS"))).into())
}

fn follow(session: &mut Session, module: Option<Symbol>, event: Event, keys: Keys) -> Value {
    let maintenance = keys.value(":INCLUDE-MAINTENANCE").is_true() || !is_call(&event);
    let wait = Wait { module, maintenance, dynamic: keys.value(":DYNAMIC").is_true() };
    match keys.get(":DELAY").filter(|_| session.kernel.queue.time_awaited(session.mind.id, wait).is_none()) {
        Some(Value::Nil) => session.schedule(0, FIRST, event).into(),
        Some(abort) if abort.is(Symbol::of(":ABORT")) => Value::Nil,
        _ => session.schedule_after(wait, event).into(),
    }
}

fn periodic(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (call, keys) = call_event(session, &given[1..])?;
    let period = Some(delay(session, given[0], 0, keys)?).filter(|&period| period > 0);
    let period = period.ok_or_else(|| session.expected("a period of a millisecond or more", given[0]))?;
    let first = delay(session, keys.get(":INITIAL-DELAY").unwrap_or(0.into()), 0, keys)?;
    let [parameters, details, ..] = parts(session, &call);
    let parts = session.lisp.list([parameters, details, Value::Nil, period.into()]);
    let timer = PERIOD.event().with(given[1]).and(parts).data(call.detail as u32).flag(call.maintenance);
    let timer = timer.spec([(sym::NAME, call.module.into())].into_iter().collect());
    Ok(session.schedule(first, priority(session, keys, 0)?, timer).into())
}

fn repeat(session: &mut Session, timer: &mut Event) -> Result {
    let module = timer.spec.get(sym::NAME).and_then(Value::symbol).unwrap_or(sym::NONE);
    let call = CALL.event().with(timer.arguments[0]).and(timer.arguments[1]).by(module);
    session.schedule(0, FIRST, call.shown(LEVELS[timer.data as usize]).maintenance(timer.flag));
    let next = session.now() + parts(session, timer)[3].int().unwrap_or(END_OF_TIME);
    if next < END_OF_TIME {
        session.kernel.queue.insert(next, timer.priority(), timer.clone());
    }
    Ok(())
}
