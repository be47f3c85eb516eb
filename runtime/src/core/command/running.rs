//! Commands that run the models, and read the clock.

use std::sync::Arc;

use super::pace::Pace;
use crate::core::event::{Detail, EventKind, LAST, nothing};
use crate::core::module::Moment;
use crate::core::time::{self, END_OF_TIME};
use crate::core::{Host, Millis, Run, Stop, sym};
use crate::lisp::{Command, Result, Session, Value, arg};

crate::lisp::symbols! { RUN_START = "run-start", RUN_STOP = "run-stop" }

static END_OF_WAIT: EventKind = EventKind::new(sym::NONE, "END-OF-WAIT", Detail::Hidden, nothing).maintenance();

const OUT_OF_TIME: &str = "time limit reached";
const NONE_LEFT: &str = "no events left to process";
const NONE: &str = "no events to process";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("run", "seconds &optional real-time", "Runs for a time, or until nothing is left to do.", run)
        .without_model(),
    Command::new("run-full-time", "seconds &optional real-time", "Runs for exactly that time.", |session, given| {
        let limit = session.now() + duration(session, given[0])?;
        run_to(session, given, limit)
    })
    .without_model(),
    Command::new("run-until-time", "seconds &optional real-time", "Runs until the clock shows that time.", until_time)
        .without_model(),
    Command::new(
        "run-until-condition",
        "function &optional real-time",
        "Runs until the function, given the next event's time in milliseconds, returns true.",
        until_condition,
    )
    .without_model(),
    Command::new("run-until-action", "action &optional real-time", "Runs until such an event has run.", until_action)
        .without_model(),
    Command::new("run-n-events", "count &optional real-time", "Runs that many events, shown or not.", n_events)
        .without_model(),
    Command::new("mp-time", "", "The time, in seconds.", |session, _| Ok(time::seconds(session.now()).into()))
        .without_model(),
    Command::new("mp-time-ms", "", "The time, in milliseconds.", |session, _| Ok(session.now().into())).without_model(),
    Command::new(
        "get-time",
        "&optional model-time",
        "The time, in milliseconds. There is no person to time, so it is always the model's.",
        |session, _| Ok(session.now().into()),
    )
    .without_model(),
    Command::new("act-r-running-p", "", "Whether a run is in progress.", |session, _| Ok(session.is_running().into()))
        .without_model(),
    Command::new("mp-running?", "", "As `act-r-running-p`.", |session, _| Ok(session.is_running().into()))
        .without_model(),
];

fn duration(session: &Session, seconds: Value) -> Result<Millis> {
    let positive = seconds.number().is_some_and(|seconds| seconds > 0.0);
    time::millis_of(seconds).filter(|_| positive).ok_or_else(|| session.expected("a time above 0", seconds))
}

/// What every run shares: its pace, its signals, the line that says why it stopped, and its three values.
fn supervise(
    session: &mut Session,
    given: &[Value],
    work: impl FnOnce(&mut Session, Option<&Pace>) -> Result<(Run, String)>,
) -> Result<Value> {
    let start = session.now();
    session.reach_in_each_model(Moment::RunStart)?;
    session.signal(RUN_START, &[start.into()])?;
    let pace = Pace::begin(session, arg(given, 1))?;
    let (run, reason) = work(session, pace.as_ref())?;
    session.signal(RUN_STOP, &[session.now().into()])?;
    session.reach_in_each_model(Moment::RunEnd)?;
    if run.stop != Stop::Break {
        say_why(session, &reason)?;
    }
    let elapsed = time::seconds(session.now() - start);
    Ok(session.lisp.values(&[elapsed.into(), Value::Int(run.events as i64), (run.stop == Stop::Break).into()]))
}

fn say_why(session: &mut Session, reason: &str) -> Result {
    session.output_to_all(|session| session.line_start(session.now(), "-", "------") + "Stopped because " + reason)
}

/// The host, if it is to run the events. A run that cannot start is left to be refused in the usual way.
fn conductor(session: &Session) -> Option<Arc<dyn Host>> {
    session.console.host().filter(|host| host.conducts() && !session.is_running() && !session.is_defining()).cloned()
}

fn run_through(session: &mut Session, pace: Option<&Pace>, limit: Millis) -> Result<Run> {
    if let Some(pace) = pace {
        let run = step_through(session, None, |session| pace.wait(session, limit))?;
        return Ok(if run.stop == Stop::Refused { Run { stop: Stop::TimeLimit, ..run } } else { run });
    }
    let Some(host) = conductor(session) else { return session.run_freely(limit) };
    let before = session.kernel.running.events;
    let stop = host.conduct(session, limit, false)?;
    Ok(Run { events: session.kernel.running.events - before, stop })
}

fn run(session: &mut Session, given: &[Value]) -> Result<Value> {
    let limit = session.now() + duration(session, given[0])?;
    supervise(session, given, |session, pace| {
        let run = run_through(session, pace, limit)?;
        if run.stop == Stop::TimeLimit {
            session.set_clock(limit)?;
        }
        Ok((run, if session.now() < limit { NONE_LEFT } else { OUT_OF_TIME }.to_owned()))
    })
}

fn run_to(session: &mut Session, given: &[Value], limit: Millis) -> Result<Value> {
    supervise(session, given, |session, pace| {
        // ACT-R ends the wait with an event, which it counts. Only a run that keeps pace needs one.
        let end = pace.map(|_| session.schedule(limit - session.now(), LAST, END_OF_WAIT.event()));
        let run = run_through(session, pace, limit);
        let is_uncounted = end.is_none_or(|end| session.cancel(end));
        let mut run = run?;
        if run.stop != Stop::Break && limit < END_OF_TIME {
            session.set_clock(limit)?;
            run.events += u64::from(is_uncounted);
        }
        Ok((run, OUT_OF_TIME.to_owned()))
    })
}

fn until_time(session: &mut Session, given: &[Value]) -> Result<Value> {
    let limit = duration(session, given[0])?;
    if limit > session.now() {
        return run_to(session, given, limit);
    }
    say_why(session, "end time already passed")?;
    Ok(session.lisp.values(&[0.into(), 0.into(), Value::Nil]))
}

/// Runs with every event scheduled, for as long as `allow` agrees.
fn step_through(
    session: &mut Session,
    pace: Option<&Pace>,
    mut allow: impl FnMut(&mut Session) -> Result<bool>,
) -> Result<Run> {
    let allow = |it: &mut Session| Ok(allow(it)? && pace.map_or(Ok(true), |pace| pace.wait(it, END_OF_TIME))?);
    let outer = session.want_every_event(true);
    let run = match conductor(session) {
        Some(host) => step_under(&*host, session, allow),
        None => session.run_events(END_OF_TIME, allow),
    };
    session.want_every_event(outer);
    run
}

fn step_under(
    host: &dyn Host,
    session: &mut Session,
    mut allow: impl FnMut(&mut Session) -> Result<bool>,
) -> Result<Run> {
    let before = session.kernel.running.events;
    loop {
        let mut agreed = false;
        let asked =
            session.run_events(END_OF_TIME, |session| allow(session).map(|answer| agreed = answer).map(|()| false))?;
        let stop = if agreed { host.conduct(session, END_OF_TIME, true)? } else { asked.stop };
        if !agreed || stop == Stop::Break {
            return Ok(Run { events: session.kernel.running.events - before, stop });
        }
    }
}

fn until_condition(session: &mut Session, given: &[Value]) -> Result<Value> {
    if !session.is_hook(given[0]) {
        return Err(session.expected("a function", given[0]));
    }
    supervise(session, given, |session, pace| {
        let run = step_through(session, pace, |session| {
            session.settle_mind();
            let next = session.next_event_time().into();
            Ok(session.call_hook(given[0], &[next])?.is_nil())
        })?;
        Ok((run, if run.stop == Stop::NoEvents { NONE } else { "condition is true" }.to_owned()))
    })
}

fn until_action(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (wanted, mut seen) = (session.princ(given[0]), false);
    supervise(session, given, |session, pace| {
        let run = step_through(session, pace, |session| {
            let next = session.kernel.queue.head().map(|event| super::events::action_name(session, event));
            let is_it = next.is_some_and(|name| name.eq_ignore_ascii_case(&wanted));
            Ok(!seen && {
                seen = is_it;
                true
            })
        })?;
        Ok((run, if seen { format!("{wanted} action occurred") } else { NONE_LEFT.to_owned() }))
    })
}

fn n_events(session: &mut Session, given: &[Value]) -> Result<Value> {
    let count = given[0].int().filter(|&count| count > 0);
    let count = count.ok_or_else(|| session.expected("a whole number above 0", given[0]))? as u64;
    supervise(session, given, |session, pace| {
        let last = session.kernel.running.events + count;
        let run = step_through(session, pace, |session| Ok(session.kernel.running.events < last))?;
        Ok((run, if run.events < count { NONE } else { "event limit reached" }.to_owned()))
    })
}
