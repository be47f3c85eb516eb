//! Running: taking events off the queue until there is a reason to stop.

use std::time::Duration;

use mindfield_grammar::Diagnostic;

use crate::event::{Detail, Event, EventId, EventKind, Next, Priority};
use crate::lisp::Place;
use crate::time::END_OF_TIME;
use crate::{Error, Millis, Result, Session, Symbol, sym, time};

crate::symbols! { BREAK_MODULE = "------" }

/// How many events run between two looks at the host.
const POLL_EVENTS: u64 = 4096;

/// How many events may run without the clock moving.
const MAX_INSTANT_EVENTS: u64 = 2_000_000;

static BREAK: EventKind = EventKind::new(BREAK_MODULE, "BREAK-EVENT", Detail::Hidden, |session, event| {
    session.request_stop();
    // A break belongs to no model, so ACT-R lets the newest one's `:trace-filter` decide whether it shows.
    if let Some((_, newest)) = session.models().last() {
        session.switch_mind(newest);
        session.tracing.current = Some(event.clone());
        let shown = session.is_displayed(Detail::Low, event.id);
        session.switch_mind(event.mind);
        if !shown? {
            return Ok(());
        }
    }
    session
        .output_to_all(|session| session.line_start(session.now(), "------", "------") + &session.event_details(event))
})
.maintenance();

impl Event {
    /// Stops the run, with its first argument as the reason in the trace.
    pub fn stop() -> Self {
        BREAK.event()
    }
}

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

/// The latest time to which a mind may move the clock by itself.
#[derive(Clone, Copy)]
pub(crate) struct Leeway(Millis);

impl Leeway {
    /// Every event goes through the queue.
    pub const NONE: Self = Self(Millis::MIN);
}

#[derive(Clone, Default)]
pub(crate) struct Running {
    active: bool,
    stop_requested: bool,
    /// Events so far, counting those that were left out because nobody was looking.
    pub events: u64,
    next_poll: u64,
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
    pub fn request_stop(&mut self) {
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
        self.run_with(limit, Leeway::NONE, allow)
    }

    /// The same when nobody is asked, so that one turn of a mind may lead straight to the next.
    pub(crate) fn run_freely(&mut self, limit: Millis) -> Result<Run> {
        let leeway = if self.running.pace.is_some() { Leeway::NONE } else { Leeway(limit.min(END_OF_TIME)) };
        self.run_with(limit, leeway, |_| Ok(true))
    }

    /// Whether a turn of the current mind at `time` would be the very next event, and may be taken without going
    /// through the queue. If so, the clock moves there and the turn is counted.
    #[inline(always)]
    pub(crate) fn skips_to(&mut self, time: Millis, leeway: Leeway) -> bool {
        let running = &mut self.running;
        let skips = time <= leeway.0
            && running.events < running.next_poll
            && !running.stop_requested
            && self.queue.skip_to(self.mind.id, time);
        running.events += u64::from(skips);
        skips
    }

    /// The id of an event of the current mind's, if one of this priority that is scheduled now would be the very next
    /// and may be run without going through the queue. It is then counted.
    #[inline(always)]
    pub(crate) fn skip_event(&mut self, priority: Priority, leeway: Leeway) -> Option<EventId> {
        let is_free = self.now() <= leeway.0 && !self.running.stop_requested;
        let id = is_free.then(|| self.queue.skip_event(self.mind.id, priority))??;
        self.running.events += 1;
        Some(id)
    }

    /// Whether the conflict resolution that the current mind has just scheduled is still the very next event, and may
    /// be taken at once. If so, it leaves the queue and is counted.
    #[inline(always)]
    pub(crate) fn takes_turn(&mut self, leeway: Leeway) -> bool {
        let takes = self.now() <= leeway.0
            && self.running.events < self.running.next_poll
            && !self.running.stop_requested
            && !self.is_traced()
            && self.queue.pop_resolution(self.mind.id);
        self.running.events += u64::from(takes);
        takes
    }

    #[inline]
    fn run_with(&mut self, limit: Millis, leeway: Leeway, allow: impl FnMut(&mut Self) -> Result<bool>) -> Result<Run> {
        if self.running.active || self.is_defining() {
            return Err(nested_run());
        }
        (self.running.active, self.running.stop_requested, self.running.site) = (true, false, self.lisp.call_site());
        self.running.instant = (self.now(), self.running.events);
        let before = self.running.events;
        let mark = self.lisp.begin_protecting();
        let stop = self.take_events(limit, leeway, mark, allow);
        self.lisp.unprotect(mark);
        (self.running.active, self.acting_module, self.tracing.current) = (false, sym::NONE, None);
        self.settle_mind();
        Ok(Run { events: self.running.events - before, stop: stop? })
    }

    #[inline]
    fn take_events(
        &mut self,
        limit: Millis,
        leeway: Leeway,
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
                self.run_next(next, leeway)?;
            }
            if self.running.stop_requested {
                return Ok(Stop::Break);
            }
            if self.running.events >= self.running.next_poll {
                // What an event protected would otherwise pile up until the run ends.
                self.lisp.unprotect(mark + 1);
                self.look_up()?;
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
    fn run_next(&mut self, Next { time, mind, is_turn }: Next, leeway: Leeway) -> Result {
        if self.running.pace.is_some() {
            self.keep_pace(time)?;
        }
        self.running.events += 1;
        self.queue.now = time;
        if mind != self.mind.id {
            if !self.queue.woken.is_empty() {
                self.fetch_woken_minds();
            }
            self.switch_mind(mind);
        }
        if self.is_traced() {
            return self.run_next_traced();
        }
        if is_turn {
            self.acting_module = sym::PROCEDURAL;
            let turn = self.queue.pop_turn();
            return crate::modules::procedural::take_turns(self, turn, leeway);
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
        if self.run_traced(&mut event)? {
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
    fn look_up(&mut self) -> Result {
        self.running.next_poll = self.running.events + POLL_EVENTS;
        self.collect_if_due();
        if self.running.instant.0 != self.now() {
            self.running.instant = (self.now(), self.running.events);
        } else if self.running.events - self.running.instant.1 > MAX_INSTANT_EVENTS {
            return Err(Error::Halt(self.explain_loop()?));
        }
        self.poll()
    }

    /// Goes round the loop a little longer, to name what is in it.
    fn explain_loop(&mut self) -> Result<Diagnostic> {
        const WATCHED_EVENTS: usize = 1000;
        const MOST_NAMED: usize = 8;
        let (mut rules, mut others) = (Vec::<Symbol>::new(), Vec::new());
        for _ in 0..WATCHED_EVENTS {
            let Some((next, event)) = self.queue.next().zip(self.queue.head().cloned()) else { break };
            match event.fired() {
                Some(rule) if !rules.contains(&rule) => rules.push(rule),
                Some(_) => {}
                None => others.push(self.event_details(&event).to_lowercase()),
            }
            self.run_next(next, Leeway::NONE)?;
        }
        let (kind, help, mut names) = match rules.is_empty() {
            true => ("events", "schedule one of them with a delay above zero", others),
            false => {
                let help = "give them an action time above zero (`:dat`, `:at`), or a condition that ends the loop";
                ("productions", help, rules.iter().map(|&rule| self.shown(rule)).collect())
            }
        };
        names.sort();
        names.dedup();
        names.truncate(MOST_NAMED);
        let (time, names) = (time::show(self.now()), names.join("`, `"));
        let message = format!("time has stopped at {time} s: these {kind} repeat without end: `{names}`");
        let place = self.last_production_place().filter(|_| !rules.is_empty()).or(self.running.site);
        Ok(self.fault_at(place, "run::endless_instant", message, help).into_error())
    }
}

#[cold]
fn nested_run() -> Error {
    let help = "call it at the top level, after the model; to act during a run, schedule an event";
    Error::new("run::nested", "a run cannot start inside another run or a model's definition", help)
}
