//! The short cuts: running an event's work without passing the event through the queue.
//!
//! Most events of a cycle are scheduled for now and are then the very next. A module describes such an event as a
//! [`Step`], or several as [`Steps`], and hands it over without knowing which way it will go. [`skips`] alone
//! decides that, and counts what it lets by.
//!
//! Invariant: work runs in the order that the queue would have given it, and a run counts the same number of events.

use std::hint::cold_path;

use crate::core::Millis;
use crate::core::event::{Event, EventId, EventKind, Priority};
use crate::core::time::END_OF_TIME;
use crate::lisp::{Result, Session, Symbol, Value};

/// The latest time at which turns and answers may skip the queue. Whoever watches a run sees all of those.
#[derive(Clone, Copy)]
pub(super) struct SkipLimit(Millis);

impl SkipLimit {
    pub const NONE: Self = Self(Millis::MIN);

    pub fn until(time: Millis) -> Self {
        Self(time.min(END_OF_TIME))
    }
}

impl Default for SkipLimit {
    fn default() -> Self {
        Self::NONE
    }
}

/// What asks to skip the queue.
#[derive(Clone, Copy)]
enum Skip {
    /// A step of this priority.
    Step(Priority),
    /// The same, in a batch whose first step has skipped it.
    LaterStep(Priority),
    /// A module's answer to the last step of a batch. It uses up an id.
    Answer(Symbol, Priority),
    /// A turn at this time, straight after steps that have skipped it. The clock moves there.
    Turn(Millis),
    /// The turn with this `data`, which was scheduled ahead of steps that have now run. It leaves the queue.
    ScheduledTurn(u32),
}

/// An event for the present time, together with its work.
pub(in crate::core) trait Step: Sized {
    /// What its work leads to.
    type Output;

    const PRIORITY: Priority;
    /// How many events it comes to, with those that it schedules only to be shown or to pass its work on.
    const EVENTS: u64 = 1;

    /// Whether anything besides the trace depends on its being an event.
    #[inline(always)]
    fn is_observed(&self, _: &Session) -> bool {
        false
    }

    /// Itself as an event, which does what [`Step::run`] does.
    fn event(self, session: &mut Session) -> Event;

    /// Its work.
    fn run(self, session: &mut Session) -> Result<Self::Output>;
}

/// A list of steps for the present time, the highest priority first.
pub(in crate::core) trait Steps: Copy {
    /// None has a lower priority.
    const MIN_PRIORITY: Priority;

    fn count(self) -> usize;

    fn priority(self, session: &Session, at: usize) -> Priority;

    /// Whether anything besides the trace depends on their being events.
    fn is_observed(self, session: &Session) -> bool;

    /// Schedules one as an event, which does what [`Steps::run`] does.
    fn schedule(self, session: &mut Session, at: usize);

    /// Does the work of one. False if it makes no sense now, so that scheduling it would have given no event.
    ///
    /// Before it hands a module a request after which the other steps have nothing to do, it tells `last_request`.
    fn run(self, session: &mut Session, at: usize, last_request: impl FnOnce(&mut Session, Symbol)) -> Result<bool>;

    /// Does the work of the first few, for as long as it schedules nothing and calls nobody. Gives how many.
    fn run_silent(self, session: &mut Session) -> usize;
}

/// The next event of a mind's cycle.
#[derive(Clone, Copy)]
pub(in crate::core) struct Turn {
    /// One that [`EventKind::turn`] made.
    pub kind: &'static EventKind,
    pub delay: Millis,
    /// At most 0.
    pub priority: Priority,
    pub data: u32,
    /// What the trace shows after its name.
    pub argument: Value,
}

impl Turn {
    /// Itself as an event.
    #[inline(always)]
    pub fn event(self) -> Event {
        self.kind.event().with(self.argument).data(self.data)
    }
}

/// How a turn has ended, which it must give back to [`Session::take_turns`].
#[must_use]
pub(in crate::core) struct Continuation(
    /// The `data` of the next turn, if that has come up already.
    Option<u32>,
);

impl Continuation {
    /// Whatever comes next has been scheduled, or waits.
    pub const SCHEDULED: Self = Self(None);
}

impl Session {
    /// Schedules a step. Nothing that the running handler does afterwards may depend on whether it has run.
    #[inline(always)]
    pub(in crate::core) fn schedule_step<S: Step<Output = ()>>(&mut self, step: S) -> Result {
        if !step.is_observed(self) && skips(self, Skip::Step(S::PRIORITY), S::EVENTS) {
            return step.run(self);
        }
        enqueue(self, step);
        Ok(())
    }

    /// The same for a step that ends a turn, and leads to the next.
    #[inline(always)]
    pub(in crate::core) fn schedule_step_to_turn<S: Step<Output = Turn>>(&mut self, step: S) -> Result<Continuation> {
        if !step.is_observed(self) && skips(self, Skip::Step(S::PRIORITY), S::EVENTS) {
            let turn = step.run(self)?;
            if skips(self, Skip::Turn(self.now() + turn.delay), 1) {
                return Ok(Continuation(Some(turn.data)));
            }
            self.schedule_turn(turn);
        } else {
            cold_path();
            enqueue(self, step);
        }
        Ok(Continuation::SCHEDULED)
    }

    /// The same for the step with which a module ends its handling of a request. `note` is given the event's id.
    #[inline(always)]
    pub(in crate::core) fn schedule_answer<S: Step<Output = ()>>(
        &mut self,
        module: Symbol,
        step: S,
        note: impl FnOnce(&mut Self, EventId),
    ) -> Result {
        if step.is_observed(self) || !skips(self, Skip::Answer(module, S::PRIORITY), S::EVENTS) {
            let id = enqueue(self, step);
            note(self, id);
            return Ok(());
        }
        self.kernel.running.last_addressee = None;
        note(self, EventId(self.kernel.queue.arrivals()));
        let asking = std::mem::replace(&mut self.kernel.acting_module, module);
        step.run(self).map(|()| self.kernel.acting_module = asking)
    }

    /// Schedules the current mind's next turn.
    #[inline(always)]
    pub(in crate::core) fn schedule_turn(&mut self, turn: Turn) {
        self.kernel.queue.add_turn(self.mind.id, self.now() + turn.delay, turn.priority, turn.event());
    }

    /// The action of every kind of turn. `take` does the work of one, given its `data`.
    #[inline(always)]
    pub(in crate::core) fn take_turns(
        &mut self,
        mut data: u32,
        take: impl Fn(&mut Self, u32) -> Result<Continuation>,
    ) -> Result {
        while let Continuation(Some(next)) = take(self, data)? {
            data = next;
        }
        Ok(())
    }
}

/// Decides whether something may run now without passing through the queue. If so, it is counted as `events`.
#[inline(always)]
fn skips(session: &mut Session, skip: Skip, events: u64) -> bool {
    let (mind, now, running) = (session.mind.id, session.now(), &session.kernel.running);
    let is_unwatched = |time| time <= running.skip_limit.0 && !running.stop_requested;
    // Turns could go on for ever, so they stop for the housekeeping between events.
    let may_go_on = |time| is_unwatched(time) && running.events < running.next_poll;
    let skips = match skip {
        Skip::Step(priority) => !(session.kernel.queue.is_due_before(priority) || session.wants_every_event()),
        Skip::LaterStep(priority) => !session.kernel.queue.is_due_before(priority),
        Skip::Answer(module, priority) => {
            running.last_addressee == Some(module)
                && is_unwatched(now)
                && session.kernel.queue.skip_event(mind, priority)
        }
        Skip::Turn(time) => may_go_on(time) && session.kernel.queue.skip_to(mind, time),
        Skip::ScheduledTurn(data) => {
            may_go_on(now) && !session.is_traced() && session.kernel.queue.pop_turn_if(mind, data)
        }
    };
    if skips {
        count_skipped(session, events);
    }
    skips
}

#[inline(always)]
fn count_skipped(session: &mut Session, events: u64) {
    session.kernel.running.events += events;
}

#[inline(always)]
fn enqueue<S: Step>(session: &mut Session, step: S) -> EventId {
    let event = step.event(session);
    session.schedule(0, S::PRIORITY, event)
}

/// The events that a turn schedules for the present time, in their order: a list of steps, any single ones that come
/// after those, and the next turn.
#[must_use]
pub(in crate::core) struct Batch<S> {
    steps: S,
    progress: Progress,
    /// The `data` of the next turn.
    turn: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// Every step is in the queue.
    Scheduled,
    /// The steps from this one on could schedule events of their own, so they wait until the whole batch is scheduled.
    HeldFrom(usize),
    /// Every step has run.
    Done,
    /// And the next turn has come up.
    TurnTaken,
}

impl<S: Steps> Batch<S> {
    /// Schedules a list of steps.
    #[inline(always)]
    pub fn schedule(session: &mut Session, steps: S) -> Self {
        let progress = if steps.is_observed(session) || !skips(session, Skip::Step(S::MIN_PRIORITY), 0) {
            cold_path();
            schedule_from(session, steps, 0);
            Progress::Scheduled
        } else {
            let done = steps.run_silent(session);
            count_skipped(session, done as u64);
            if done == steps.count() { Progress::Done } else { Progress::HeldFrom(done) }
        };
        Self { steps, progress, turn: 0 }
    }

    /// Schedules a step of a lower priority. Unless it is observed, it must schedule nothing.
    #[inline(always)]
    pub fn schedule_step<L: Step<Output = ()>>(&self, session: &mut Session, step: L) -> Result {
        let is_free = self.progress == Progress::Done && !step.is_observed(session);
        if is_free && skips(session, Skip::LaterStep(L::PRIORITY), L::EVENTS) {
            return step.run(session);
        }
        enqueue_out_of_line(session, step);
        Ok(())
    }

    /// Schedules the next turn.
    #[inline(always)]
    pub fn schedule_turn(&mut self, session: &mut Session, turn: Turn) {
        self.turn = turn.data;
        if self.progress == Progress::Done && skips(session, Skip::Turn(session.now() + turn.delay), 1) {
            self.progress = Progress::TurnTaken;
        } else {
            session.schedule_turn(turn);
        }
    }

    /// Ends the turn.
    #[inline(always)]
    pub fn finish(self, session: &mut Session) -> Result<Continuation> {
        match self.progress {
            Progress::Scheduled => return Ok(Continuation::SCHEDULED),
            Progress::TurnTaken => return Ok(Continuation(Some(self.turn))),
            Progress::HeldFrom(at) => run_from(session, self.steps, at)?,
            Progress::Done => {}
        }
        Ok(Continuation(skips(session, Skip::ScheduledTurn(self.turn), 1).then_some(self.turn)))
    }
}

#[inline(never)]
fn enqueue_out_of_line(session: &mut Session, step: impl Step) {
    enqueue(session, step);
}

#[inline(never)]
fn schedule_from(session: &mut Session, steps: impl Steps, first: usize) {
    (first..steps.count()).for_each(|at| steps.schedule(session, at));
}

/// Runs steps until one of them schedules something that comes before the next, and schedules the rest.
#[inline(never)]
fn run_from(session: &mut Session, steps: impl Steps, first: usize) -> Result {
    let arrivals = session.kernel.queue.arrivals();
    for at in first..steps.count() {
        // Nothing was in the way of the batch, so only what has been scheduled since can be.
        let is_disturbed = session.kernel.queue.arrivals() != arrivals;
        if is_disturbed && !skips(session, Skip::LaterStep(steps.priority(session, at)), 0) {
            cold_path();
            schedule_from(session, steps, at);
            break;
        }
        let mut is_last = false;
        let ran = steps.run(session, at, |session, module| {
            (is_last, session.kernel.running.last_addressee) = (true, Some(module));
        });
        let is_answered = is_last && session.kernel.running.last_addressee.take().is_none();
        count_skipped(session, u64::from(ran?));
        if is_answered {
            // The other steps came before the answer, and had nothing to do then.
            count_skipped(session, (steps.count() - at - 1) as u64);
            break;
        }
    }
    Ok(())
}
