//! Running: taking events off the queue until there is a reason to stop.

mod breaks;
mod endless;
mod shortcut;
mod woken;

pub(super) use self::breaks::SYMBOLS;
use self::shortcut::SkipLimit;
pub(super) use self::shortcut::{Batch, Continuation, Step, Steps, Turn};
use crate::core::event::{Event, Next};
use crate::core::time::END_OF_TIME;
use crate::core::{Millis, sym, trace};
use crate::lisp::{Error, Place, Result, Session, Symbol};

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
pub(super) struct Running {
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
    /// The call that started the run.
    pub site: Option<Place>,
    pub monitor_depth: u32,
}

impl Session {
    /// Whether a run is in progress.
    #[inline]
    pub(in crate::core) fn is_running(&self) -> bool {
        self.kernel.running.active
    }

    /// Stops the run in progress after the present event.
    fn request_stop(&mut self) {
        self.kernel.running.stop_requested = true;
    }

    /// Runs every event up to and at `limit`, and leaves the clock there unless a break came first.
    /// Unlike the `run` command, it prints nothing of its own.
    pub fn run_until(&mut self, limit: Millis) -> Result<Run> {
        let run = self.run_freely(limit)?;
        finish_at(self, limit, run)
    }

    /// As [`Session::run_until`], but `allow` sees each event first, and may stop the run ahead of it.
    #[inline]
    pub fn run_observed(&mut self, limit: Millis, mut allow: impl FnMut(&Self, &Event) -> bool) -> Result<Run> {
        let run =
            self.run_events(limit, |session| Ok(session.kernel.queue.head().is_some_and(|it| allow(session, it))))?;
        finish_at(self, limit, run)
    }

    /// Runs events up to and at `limit` for as long as `allow` agrees, and leaves the clock at the last of them.
    #[inline]
    pub fn run_events(&mut self, limit: Millis, allow: impl FnMut(&mut Self) -> Result<bool>) -> Result<Run> {
        run_with(self, limit, SkipLimit::NONE, allow)
    }

    /// The same when nobody is asked, so that one turn of a mind may lead straight to the next.
    pub(super) fn run_freely(&mut self, limit: Millis) -> Result<Run> {
        run_with(self, limit, SkipLimit::until(limit), |_| Ok(true))
    }

    #[inline(always)]
    fn run_next(&mut self, Next { time, mind, is_turn }: Next) -> Result {
        self.kernel.running.events += 1;
        self.kernel.queue.now = time;
        if mind != self.mind.id {
            if !self.kernel.queue.woken.is_empty() {
                woken::fetch_minds(self);
            }
            self.switch_mind(mind);
        }
        if self.is_traced() {
            return run_next_traced(self);
        }
        if is_turn {
            let &Event { kind, module, data, .. } = self.kernel.queue.pop_turn();
            self.kernel.acting_module = module;
            return kind.turn.map_or(Ok(()), |turn| turn(self, data));
        }
        let Some(mut event) = self.kernel.queue.pop_queued() else { return Ok(()) };
        self.kernel.acting_module = event.module;
        (event.kind.action)(self, &mut event)?;
        retire(self, event);
        Ok(())
    }

    /// Moves the clock forward to `time`, before which nothing is scheduled.
    pub(super) fn set_clock(&mut self, time: Millis) -> Result {
        self.kernel.queue.now = self.now().max(time.min(END_OF_TIME));
        Ok(())
    }
}

#[inline]
fn finish_at(session: &mut Session, limit: Millis, run: Run) -> Result<Run> {
    if matches!(run.stop, Stop::NoEvents | Stop::TimeLimit) && limit < END_OF_TIME {
        session.set_clock(limit)?;
    }
    Ok(run)
}

#[inline]
fn run_with(
    session: &mut Session,
    limit: Millis,
    skip_limit: SkipLimit,
    allow: impl FnMut(&mut Session) -> Result<bool>,
) -> Result<Run> {
    if session.kernel.running.active || session.is_defining() {
        return Err(nested_run());
    }
    (session.kernel.running.active, session.kernel.running.stop_requested, session.kernel.running.site) =
        (true, false, session.lisp.call_site());
    (session.kernel.running.instant, session.kernel.running.skip_limit) =
        ((session.now(), session.kernel.running.events), skip_limit);
    let before = session.kernel.running.events;
    let mark = session.lisp.begin_protecting();
    let stop = take_events(session, limit, mark, allow);
    session.lisp.unprotect(mark);
    (session.kernel.running.active, session.kernel.acting_module, session.kernel.tracing.current) =
        (false, sym::NONE, None);
    session.settle_mind();
    Ok(Run { events: session.kernel.running.events - before, stop: stop? })
}

#[inline]
fn take_events(
    session: &mut Session,
    limit: Millis,
    mark: usize,
    mut allow: impl FnMut(&mut Session) -> Result<bool>,
) -> Result<Stop> {
    loop {
        let Some(next) = session.kernel.queue.next() else { return Ok(Stop::NoEvents) };
        let is_conditional = |event: &Event| event.kind.precondition.is_some();
        if !next.is_turn && session.kernel.queue.head().is_some_and(is_conditional) && !keep_if_needed(session)? {
            continue;
        }
        if next.time > limit {
            return Ok(Stop::TimeLimit);
        }
        let (arrivals, id) = (session.kernel.queue.arrivals(), session.kernel.queue.head_id());
        if !allow(session)? {
            return Ok(Stop::Refused);
        }
        // A test written in Lisp may have scheduled or deleted events.
        if session.kernel.queue.arrivals() == arrivals || session.kernel.queue.peek().map(|event| event.id) == id {
            session.run_next(next)?;
        }
        if session.kernel.running.stop_requested {
            return Ok(Stop::Break);
        }
        if session.kernel.running.events >= session.kernel.running.next_poll {
            // What an event protected would otherwise pile up until the run ends.
            session.lisp.unprotect(mark + 1);
            keep_house(session)?;
        }
    }
}

/// Drops the next event if its precondition fails.
#[cold]
fn keep_if_needed(session: &mut Session) -> Result<bool> {
    let Some(event) = session.kernel.queue.head().cloned() else { return Ok(false) };
    session.switch_mind(event.mind);
    let needed = event.kind.precondition.map_or(Ok(true), |precondition| precondition(session, &event))?;
    if !needed {
        session.cancel(event.id);
    }
    Ok(session.kernel.queue.peek().is_some_and(|next| next.id == event.id))
}

#[inline(never)]
fn run_next_traced(session: &mut Session) -> Result {
    let Some(mut event) = session.kernel.queue.pop() else { return Ok(()) };
    session.kernel.acting_module = event.module;
    // The trace's readers have more to do after the event, so it must not lead straight to another.
    let skip_limit = std::mem::replace(&mut session.kernel.running.skip_limit, SkipLimit::NONE);
    let has_run = trace::run_traced(session, &mut event);
    session.kernel.running.skip_limit = skip_limit;
    if has_run? {
        retire(session, event);
    } else {
        session.kernel.running.events -= 1;
        session.request_stop();
        session.kernel.queue.put_back(event);
    }
    Ok(())
}

/// Keeps the storage of an event that has run.
#[inline(always)]
fn retire(session: &mut Session, mut event: Box<Event>) {
    if event.spec.tests.capacity() > 0 {
        session.recycle(std::mem::take(&mut event.spec));
    }
    session.kernel.queue.recycle(event);
}

/// The housekeeping between events: garbage, interruptions, and loops that take no time.
#[cold]
fn keep_house(session: &mut Session) -> Result {
    session.kernel.running.next_poll = session.kernel.running.events + POLL_EVENTS;
    session.collect_if_due();
    if session.kernel.running.instant.0 != session.now() {
        session.kernel.running.instant = (session.now(), session.kernel.running.events);
    } else if session.kernel.running.events - session.kernel.running.instant.1 > MAX_INSTANT_EVENTS {
        return Err(Error::Halt(endless::explain(session)?));
    }
    session.poll()
}

#[cold]
fn nested_run() -> Error {
    let help = "call it at the top level, after the model; to act during a run, schedule an event";
    Error::new("run::nested", "a run cannot start inside another run or a model's definition", help)
}
