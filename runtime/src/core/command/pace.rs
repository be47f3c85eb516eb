//! Runs that keep pace with a clock: the wall's, or one that the task supplies.
//!
//! While a run waits, its own clock follows that one, and the host may change the session. So a wait is cut short when
//! another event comes first.

use std::time::{Duration, Instant};

use super::Keys;
use super::system::System;
use crate::core::Millis;
use crate::lisp::{Command, Result, Session, Symbol, Value};

/// How long a run waits before it reads the wall clock again, and a task's.
const NAP: Duration = Duration::from_millis(20);
const SHORT_NAP: Duration = Duration::from_micros(200);

pub(super) const COMMANDS: &[Command] = &[Command::new(
    "mp-real-time-management",
    "&key time-function units-per-second slack-function mode",
    "Sets the clock that runs in real time follow until the next reset, and the function that is called while they wait.",
    manage,
)
.without_model()];

/// What `mp-real-time-management` has set.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Clock {
    pub time_function: Value,
    pub slack_function: Value,
    units_per_second: Option<f64>,
    is_absolute: bool,
}

fn manage(session: &mut Session, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, given, &[":TIME-FUNCTION", ":UNITS-PER-SECOND", ":SLACK-FUNCTION", ":MODE"])?;
    let [time_function, slack_function] = [":TIME-FUNCTION", ":SLACK-FUNCTION"].map(|key| keys.value(key));
    if let Some(hook) = [time_function, slack_function].into_iter().find(|&it| it.is_true() && !session.is_hook(it)) {
        return Err(session.expected_hook("a defined function or a command's name", hook));
    }
    let positive =
        |units| session.real(units).filter(|&it| it > 0.0).ok_or_else(|| session.expected("a number above 0", units));
    let units_per_second = keys.get(":UNITS-PER-SECOND").map(positive).transpose()?;
    let is_absolute = match keys.get(":MODE") {
        Some(mode) if mode.is(Symbol::of("ABSOLUTE")) => true,
        Some(mode) if !mode.is(Symbol::of("INTERVAL")) => {
            return Err(session.expected("`interval` or `absolute`", mode));
        }
        _ => false,
    };
    if session.is_running() {
        let message = "the clock cannot be changed during a run";
        return Err(session.fault_at(None, "run::clock", message, "call this before the run").into());
    }
    System::of_mut(session).clock = Clock { time_function, slack_function, units_per_second, is_absolute };
    Ok(Value::T)
}

/// The pace of one run.
pub(super) struct Pace {
    clock: Clock,
    /// The model's milliseconds for each of the clock's.
    scale: f64,
    start: Millis,
    started: Instant,
    /// What the clock showed at the start, in milliseconds.
    origin: f64,
}

impl Pace {
    /// The pace of a run that was given this for `real-time`, if it has one. A task's own clock is part of the task,
    /// and is always followed. The wall's is followed only where the program around the session allows it.
    pub fn begin(session: &mut Session, real_time: Value) -> Result<Option<Self>> {
        let clock = System::of(session).clock;
        let is_managed = clock.time_function.is_true() || clock.slack_function.is_true();
        if real_time.is_nil() || !(is_managed || session.options.real_time) {
            return Ok(None);
        }
        let scale = real_time.number().filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let mut pace = Self { clock, scale, start: session.now(), started: Instant::now(), origin: 0.0 };
        pace.origin = pace.reading(session)?;
        Ok(Some(pace))
    }

    fn reading(&self, session: &mut Session) -> Result<f64> {
        let Some(function) = self.clock.time_function.filled() else {
            return Ok(self.started.elapsed().as_secs_f64() * 1000.0);
        };
        let units = session.call_hook(function, &[])?;
        let units = session.real(units).ok_or_else(|| {
            let message = format!("the clock's function gave `{}`, which is no time", session.shown(units));
            session.fault_at(None, "run::clock", message, "have it return a number").into_error()
        })?;
        Ok(units * 1000.0 / self.clock.units_per_second.unwrap_or(1e6))
    }

    /// Waits until the next event is due, or `limit` if that comes first. False if the limit did.
    pub fn wait(&self, session: &mut Session, limit: Millis) -> Result<bool> {
        loop {
            let reading = self.reading(session)?;
            let time = match self.clock.is_absolute && self.clock.time_function.is_true() {
                true => reading,
                false => self.start as f64 + (reading - self.origin) * self.scale,
            };
            let Some(next) = session.next_event_time() else { return Ok(true) };
            let (due, time) = (next.min(limit), time.round_ties_even() as Millis);
            if due <= time.max(session.now()) {
                return Ok(next <= limit);
            }
            session.set_clock(time)?;
            session.poll()?;
            let nap = match self.clock {
                Clock { slack_function: Value::Nil, time_function: Value::Nil, .. } => {
                    Duration::try_from_secs_f64((due - time) as f64 / 1000.0 / self.scale).unwrap_or(NAP).min(NAP)
                }
                Clock { slack_function: Value::Nil, .. } if session.options.real_time => SHORT_NAP,
                Clock { slack_function: Value::Nil, .. } => Duration::ZERO,
                Clock { slack_function, .. } => {
                    session.call_hook(slack_function, &[session.now().into(), due.into()]).map(|_| Duration::ZERO)?
                }
            };
            session.idle(nap)?;
        }
    }
}

impl Session {
    /// Lets the host pass some real time, in which it may change the session.
    pub fn idle(&mut self, time: Duration) -> Result {
        self.console.host().cloned().map_or(Ok(()), |host| host.idle(self, time))
    }
}
