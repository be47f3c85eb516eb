//! Running: taking events off the queue until there is a reason to stop.

mod breaks;
mod endless;
mod shortcut;
mod woken;

use std::time::Duration;

pub(crate) use self::breaks::SYMBOLS;
use self::shortcut::SkipLimit;
pub(crate) use self::shortcut::{Batch, Continuation, Step, Steps, Turn};
use crate::event::{Event, Next};
use crate::lisp::Place;
use crate::time::END_OF_TIME;
use crate::{Error, Millis, Result, Session, Symbol, sym};

/// How many events run between two looks at the host.
const POLL_EVENTS: u64 = 4096;

/// How many events may run without the clock moving.
const MAX_INSTANT_EVENTS: u64 = 2_000_000;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Nothing is scheduled.
    NoEvents,
    /// The next event lies beyond the time limit.
    TimeLimit,
    /// The caller's test refused the next event.
    Refused,
    /// The model or a hook asked for a break.
    Break,
}

/// What a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// How many events ran.
    pub events: u64,
    /// Why it stopped.
    pub stop: Stop,
}

#[derive(Clone, Default)]
pub(crate) struct Running {
    active: bool,
    stop_requested: bool,
    /// Events so far, counting those that were left out because nobody was looking.
    pub events: u64,
    next_poll: u64,
    skip_limit: SkipLimit,
    /// The module that is being handed the last step of a batch.
    last_addressee: Option<Symbol>,
    /// A time, and the count of events when the clock was first seen there.
    instant: (Millis, u64),
    /// Simulated time per unit of real time, when the run keeps pace with a clock.
    pub pace: Option<f64>,
    /// The call that started the run.
    pub site: Option<Place>,
    pub monitor_depth: u32,
}

impl Session {
    /// Whether a run is in progress.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.running.active
    }

    /// Stops the run in progress after the present event.
    fn request_stop(&mut self) {
        self.running.stop_requested = true;
    }

    /// Runs every event up to and at `limit`, and leaves the clock there unless a break came first.
    /// Unlike the `run` command, it prints nothing of its own.
    pub fn run_until(&mut self, limit: Millis) -> Result<Run> {
        let run = self.run_freely(limit)?;
        self.finish_at(limit, run)
    }

    /// As [`Session::run_until`], but `allow` sees each event first, and may stop the run ahead of it.
    #[inline]
    pub fn run_observed(&mut self, limit: Millis, mut allow: impl FnMut(&Self, &Event) -> bool) -> Result<Run> {
        let run = self.run_events(limit, |session| Ok(session.queue.head().is_some_and(|it| allow(session, it))))?;
        self.finish_at(limit, run)
    }

    #[inline]
    fn finish_at(&mut self, limit: Millis, run: Run) -> Result<Run> {
        if matches!(run.stop, Stop::NoEvents | Stop::TimeLimit) && limit < END_OF_TIME {
            self.set_clock(limit)?;
        }
        Ok(run)
    }

    /// Runs events up to and at `limit` for as long as `allow` agrees, and leaves the clock at the last of them.
    #[inline]
    pub fn run_events(&mut self, limit: Millis, allow: impl FnMut(&mut Self) -> Result<bool>) -> Result<Run> {
        self.run_with(limit, SkipLimit::NONE, allow)
    }

    /// The same when nobody is asked, so that one turn of a mind may lead straight to the next.
    pub(crate) fn run_freely(&mut self, limit: Millis) -> Result<Run> {
        let skip_limit = if self.running.pace.is_some() { SkipLimit::NONE } else { SkipLimit::until(limit) };
        self.run_with(limit, skip_limit, |_| Ok(true))
    }

    #[inline]
    fn run_with(
        &mut self,
        limit: Millis,
        skip_limit: SkipLimit,
        allow: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Run> {
        if self.running.active || self.is_defining() {
            return Err(nested_run());
        }
        (self.running.active, self.running.stop_requested, self.running.site) = (true, false, self.lisp.call_site());
        (self.running.instant, self.running.skip_limit) = ((self.now(), self.running.events), skip_limit);
        let before = self.running.events;
        let mark = self.lisp.begin_protecting();
        let stop = self.take_events(limit, mark, allow);
        self.lisp.unprotect(mark);
        (self.running.active, self.acting_module, self.tracing.current) = (false, sym::NONE, None);
        self.settle_mind();
        Ok(Run { events: self.running.events - before, stop: stop? })
    }

    #[inline]
    fn take_events(
        &mut self,
        limit: Millis,
        mark: usize,
        mut allow: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Stop> {
        loop {
            let Some(next) = self.queue.next() else { return Ok(Stop::NoEvents) };
            let is_conditional = |event: &Event| event.kind.precondition.is_some();
            if !next.is_turn && self.queue.head().is_some_and(is_conditional) && !self.keep_if_needed()? {
                continue;
            }
            if next.time > limit {
                return Ok(Stop::TimeLimit);
            }
            let (arrivals, id) = (self.queue.arrivals(), self.queue.head_id());
            if !allow(self)? {
                return Ok(Stop::Refused);
            }
            // A test written in Lisp may have scheduled or deleted events.
            if self.queue.arrivals() == arrivals || self.queue.peek().map(|event| event.id) == id {
                self.run_next(next)?;
            }
            if self.running.stop_requested {
                return Ok(Stop::Break);
            }
            if self.running.events >= self.running.next_poll {
                // What an event protected would otherwise pile up until the run ends.
                self.lisp.unprotect(mark + 1);
                self.keep_house()?;
            }
        }
    }

    /// Drops the next event if its precondition fails.
    #[cold]
    fn keep_if_needed(&mut self) -> Result<bool> {
        let Some(event) = self.queue.head().cloned() else { return Ok(false) };
        self.switch_mind(event.mind);
        let needed = event.kind.precondition.map_or(Ok(true), |precondition| precondition(self, &event))?;
        if !needed {
            self.cancel(event.id);
        }
        Ok(self.queue.peek().is_some_and(|next| next.id == event.id))
    }

    #[inline(always)]
    fn run_next(&mut self, Next { time, mind, is_turn }: Next) -> Result {
        if self.running.pace.is_some() {
            self.keep_pace(time)?;
        }
        self.running.events += 1;
        self.queue.now = time;
        if mind != self.mind.id {
            if !self.queue.woken.is_empty() {
                woken::fetch_minds(self);
            }
            self.switch_mind(mind);
        }
        if self.is_traced() {
            return self.run_next_traced();
        }
        if is_turn {
            let &Event { kind, module, data, .. } = self.queue.pop_turn();
            self.acting_module = module;
            return kind.turn.map_or(Ok(()), |turn| turn(self, data));
        }
        let Some(mut event) = self.queue.pop_queued() else { return Ok(()) };
        self.acting_module = event.module;
        (event.kind.action)(self, &mut event)?;
        self.retire(event);
        Ok(())
    }

    #[inline(never)]
    fn run_next_traced(&mut self) -> Result {
        let Some(mut event) = self.queue.pop() else { return Ok(()) };
        self.acting_module = event.module;
        // The trace's readers have more to do after the event, so it must not lead straight to another.
        let skip_limit = std::mem::replace(&mut self.running.skip_limit, SkipLimit::NONE);
        let has_run = self.run_traced(&mut event);
        self.running.skip_limit = skip_limit;
        if has_run? {
            self.retire(event);
        } else {
            self.running.events -= 1;
            self.request_stop();
            self.queue.put_back(event);
        }
        Ok(())
    }

    /// Keeps the storage of an event that has run.
    #[inline(always)]
    fn retire(&mut self, mut event: Box<Event>) {
        if event.spec.tests.capacity() > 0 {
            self.recycle(std::mem::take(&mut event.spec));
        }
        self.queue.recycle(event);
    }

    /// Moves the clock forward to `time`, before which nothing is scheduled.
    pub(crate) fn set_clock(&mut self, time: Millis) -> Result {
        self.keep_pace(time)?;
        self.queue.now = self.now().max(time.min(END_OF_TIME));
        Ok(())
    }

    #[cold]
    fn keep_pace(&mut self, until: Millis) -> Result {
        let Some(pace) = self.running.pace.filter(|_| until > self.now()) else { return Ok(()) };
        self.poll()?;
        let wait = Duration::try_from_secs_f64((until - self.now()) as f64 / 1000.0 / pace).unwrap_or(Duration::MAX);
        self.console.host().inspect(|host| host.wait(wait));
        Ok(())
    }

    /// The housekeeping between events: garbage, interruptions, and loops that take no time.
    #[cold]
    fn keep_house(&mut self) -> Result {
        self.running.next_poll = self.running.events + POLL_EVENTS;
        self.collect_if_due();
        if self.running.instant.0 != self.now() {
            self.running.instant = (self.now(), self.running.events);
        } else if self.running.events - self.running.instant.1 > MAX_INSTANT_EVENTS {
            return Err(Error::Halt(endless::explain(self)?));
        }
        self.poll()
    }
}

#[cold]
fn nested_run() -> Error {
    let help = "call it at the top level, after the model; to act during a run, schedule an event";
    Error::new("run::nested", "a run cannot start inside another run or a model's definition", help)
}
