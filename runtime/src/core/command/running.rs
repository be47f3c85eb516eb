//! Commands that run the models, and read the clock.

use std::borrow::Cow;
use std::ops::ControlFlow::{Break, Continue};

use super::pace::Pace;
use crate::core::event::{Detail, EventKind, LAST, nothing};
use crate::core::module::Moment;
use crate::core::time::{self, END_OF_TIME};
use crate::core::{Millis, Run, Stop, sym};
use crate::lisp::{Command, Result, Session, Value, arg};

crate::lisp::symbols! { RUN_START = "run-start", RUN_STOP = "run-stop" }

static END_OF_WAIT: EventKind = EventKind::new(sym::NONE, "END-OF-WAIT", Detail::Hidden, nothing).maintenance();

const OUT_OF_TIME: &str = "time limit reached";
const NONE_LEFT: &str = "no events left to process";
const NONE: &str = "no events to process";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("run", "seconds &optional real-time", "Runs for a time, or until nothing is left to do.", run)
        .without_model()
        .pausable(),
    Command::new("run-full-time", "seconds &optional real-time", "Runs for exactly that time.", |session, given| {
        let limit = session.now() + duration(session, given[0])?;
        run_to(session, given, limit)
    })
    .without_model()
    .pausable(),
    Command::new("run-until-time", "seconds &optional real-time", "Runs until the clock shows that time.", until_time)
        .without_model()
        .pausable(),
    Command::new(
        "run-until-condition",
        "function &optional real-time",
        "Runs until the function, given the next event's time in milliseconds, returns true.",
        until_condition,
    )
    .without_model()
    .pausable(),
    Command::new("run-until-action", "action &optional real-time", "Runs until such an event has run.", until_action)
        .without_model()
        .pausable(),
    Command::new("run-n-events", "count &optional real-time", "Runs that many events, shown or not.", n_events)
        .without_model()
        .pausable(),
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

/// What every run shares: its pace, its signals, the line that says why it stopped, and its three values. `work`
/// gives a [`Stop`], and may pause; `finish` gives the reason.
fn supervise(
    session: &mut Session,
    given: &[Value],
    work: impl FnOnce(&mut Session, Option<Pace>) -> Result<Value>,
    finish: impl Fn(&mut Session, Run) -> Result<Cow<'static, str>> + Send + Sync + 'static,
) -> Result<Value> {
    let start = session.now();
    session.reach_in_each_model(Moment::RunStart)?;
    session.signal(RUN_START, &[start.into()])?;
    let pace = Pace::begin(session, arg(given, 1))?;
    let before = session.kernel.running.events;
    let stop = work(session, pace);
    session.afterwards(stop, move |session, stop| {
        let run = Run { events: session.kernel.running.events - before, stop: Stop::from_value(stop?) };
        let reason = finish(session, run)?;
        session.signal(RUN_STOP, &[session.now().into()])?;
        session.reach_in_each_model(Moment::RunEnd)?;
        if run.stop != Stop::Break {
            say_why(session, &reason)?;
        }
        let elapsed = time::seconds(session.now() - start);
        Ok(session.lisp.values(&[elapsed.into(), Value::Int(run.events as i64), (run.stop == Stop::Break).into()]))
    })
}

fn say_why(session: &mut Session, reason: &str) -> Result {
    session.output_to_all(|session| session.line_start(session.now(), "-", "------") + "Stopped because " + reason)
}

fn run_through(session: &mut Session, pace: Option<Pace>, limit: Millis) -> Result<Value> {
    if let Some(pace) = pace {
        let stop = step_through(session, None, move |session| pace.wait(session, limit).map(Verdict::allowing));
        let at_limit = |stop| if stop == Stop::Refused.to_value() { Stop::TimeLimit.to_value() } else { stop };
        return session.afterwards(stop, move |_, stop| stop.map(at_limit));
    }
    if session.is_conducted() {
        return session.hand_over(limit, false);
    }
    session.run_freely(limit).map(|run| run.stop.to_value())
}

fn run(session: &mut Session, given: &[Value]) -> Result<Value> {
    let limit = session.now() + duration(session, given[0])?;
    let finish = move |session: &mut Session, run: Run| {
        if run.stop == Stop::TimeLimit {
            session.set_clock(limit)?;
        }
        Ok(if session.now() < limit { NONE_LEFT } else { OUT_OF_TIME }.into())
    };
    supervise(session, given, |session, pace| run_through(session, pace, limit), finish)
}

fn run_to(session: &mut Session, given: &[Value], limit: Millis) -> Result<Value> {
    let work = |session: &mut Session, pace: Option<Pace>| {
        // ACT-R ends the wait with an event, which it counts. Only a run that keeps pace needs one.
        let end = pace.map(|_| session.schedule(limit - session.now(), LAST, END_OF_WAIT.event()));
        let stop = run_through(session, pace, limit);
        session.afterwards(stop, move |session, stop| {
            let is_uncounted = end.is_none_or(|end| session.cancel(end));
            let stop = stop?;
            if stop != Stop::Break.to_value() && limit < END_OF_TIME {
                session.set_clock(limit)?;
                session.kernel.running.events += u64::from(is_uncounted);
            }
            Ok(stop)
        })
    };
    supervise(session, given, work, |_, _| Ok(OUT_OF_TIME.into()))
}

fn until_time(session: &mut Session, given: &[Value]) -> Result<Value> {
    let limit = duration(session, given[0])?;
    if limit > session.now() {
        return run_to(session, given, limit);
    }
    say_why(session, "end time already passed")?;
    Ok(session.lisp.values(&[0.into(), 0.into(), Value::Nil]))
}

/// What a run that looks at each event does about the next.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Refuse,
    Allow,
    /// It runs, and the run then stops as if the following one were refused.
    AllowLast,
}

impl Verdict {
    fn allowing(is_allowed: bool) -> Self {
        if is_allowed { Self::Allow } else { Self::Refuse }
    }
}

/// Runs with every event scheduled, for as long as `judge` agrees.
fn step_through(
    session: &mut Session,
    pace: Option<Pace>,
    judge: impl Fn(&mut Session) -> Result<Verdict> + Copy + Send + Sync + 'static,
) -> Result<Value> {
    let (outer, is_conducted) = (session.want_every_event(true), session.is_conducted());
    let stop = session.in_turns(Verdict::Allow, Ok(Value::Nil), move |session, verdict, last| {
        if last.as_ref().map_or(true, |&stop| stop == Stop::Break.to_value()) {
            return Break(last);
        }
        let mut is_agreed = false;
        let asked = session.run_events(END_OF_TIME, |session| {
            *verdict = if *verdict == Verdict::Allow { judge(session)? } else { Verdict::Refuse };
            is_agreed = *verdict != Verdict::Refuse && pace.map_or(Ok(true), |pace| pace.wait(session, END_OF_TIME))?;
            Ok(is_agreed && !is_conducted)
        });
        match asked.map(|run| run.stop) {
            Ok(Stop::Refused) if is_agreed => Continue(session.hand_over(END_OF_TIME, true)),
            Ok(Stop::NoEvents) if *verdict == Verdict::AllowLast => Break(Ok(Stop::Refused.to_value())),
            stop => Break(stop.map(Stop::to_value)),
        }
    });
    session.afterwards(stop, move |session, stop| {
        session.want_every_event(outer);
        stop
    })
}

fn until_condition(session: &mut Session, given: &[Value]) -> Result<Value> {
    let condition = given[0];
    if !session.is_hook(condition) {
        return Err(session.expected("a function", condition));
    }
    let judge = move |session: &mut Session| {
        session.settle_mind();
        let next = session.next_event_time().into();
        Ok(Verdict::allowing(session.call_hook(condition, &[next])?.is_nil()))
    };
    let finish =
        |_: &mut Session, run: Run| Ok(if run.stop == Stop::NoEvents { NONE } else { "condition is true" }.into());
    supervise(session, given, |session, pace| step_through(session, pace, judge), finish)
}

fn until_action(session: &mut Session, given: &[Value]) -> Result<Value> {
    let wanted = session.princ(given[0]);
    let symbol = session.symbols.intern(&wanted);
    let judge = move |session: &mut Session| {
        let next = session.kernel.queue.head().map(|event| super::events::action_name(session, event));
        let is_it = next.is_some_and(|name| name.eq_ignore_ascii_case(&session.symbols.name(symbol)));
        Ok(if is_it { Verdict::AllowLast } else { Verdict::Allow })
    };
    let finish = move |_: &mut Session, run: Run| {
        Ok(if run.stop == Stop::Refused { format!("{wanted} action occurred").into() } else { NONE_LEFT.into() })
    };
    supervise(session, given, |session, pace| step_through(session, pace, judge), finish)
}

fn n_events(session: &mut Session, given: &[Value]) -> Result<Value> {
    let count = given[0].int().filter(|&count| count > 0);
    let count = count.ok_or_else(|| session.expected("a whole number above 0", given[0]))? as u64;
    let work = |session: &mut Session, pace| {
        let last = session.kernel.running.events + count;
        step_through(session, pace, move |session| Ok(Verdict::allowing(session.kernel.running.events < last)))
    };
    let finish =
        move |_: &mut Session, run: Run| Ok(if run.events < count { NONE } else { "event limit reached" }.into());
    supervise(session, given, work, finish)
}
