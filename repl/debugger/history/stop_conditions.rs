//! Deciding, ahead of each event and each tick, whether a run goes on.

use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::event::{Detail, Event};
use mindfield_runtime::{Millis, Session, Stop};

use super::breakpoints::{Hit, PointChecker};
use super::moment::Progress;
use crate::debugger::describe;
use crate::debugger::link::Link;
use crate::debugger::reply::Message;

/// A checkpoint is due after this many steps or this much work, which bounds the replay that going back needs.
const CHECKPOINT_STEPS: u64 = 16_384;
const CHECKPOINT_WORK: Duration = Duration::from_millis(10);

/// Where a run is bound. Times count what passed before any reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Step(u64),
    /// Just after a firing and its actions, before the next production is chosen.
    Firings {
        who: Option<usize>,
        count: u64,
    },
    Events {
        who: Option<usize>,
        count: u64,
    },
    Time(Millis),
    /// The end of the Lisp form in progress.
    Return,
}

/// Why a run has stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Reached,
    Breakpoint(Hit),
    Interrupted,
    /// Nothing is left to do.
    Idle,
    /// The model asked for a break.
    Break,
    /// It went as far as a run without a limit may.
    TimeLimit,
    /// A task in another language must go on first.
    Script,
    Fault(Diagnostic),
}

/// What a run shows that the model's own trace does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    Nothing,
    Firings,
    Events,
}

/// Where one movement through a run stops, and what it shows on the way.
pub struct StopConditions {
    pub destination: Destination,
    /// Whether it prints, and heeds the model's own breaks.
    pub is_shown: bool,
    pub show: Show,
    /// The agent whose trace is shown.
    pub traced: Option<usize>,
    /// The firing that `step` is bound for, at which no breakpoint stops it short.
    pub last_firing: Option<(Option<usize>, u64)>,
    pub time_limit: Millis,
    pub points: PointChecker,
    /// The step and the count of events at which it set out, where no breakpoint stops it again.
    pub start: (u64, u64),
    /// The next step at which something other than an event is due.
    pub next_due: u64,
    pub halt: Option<Halt>,
    /// The time to move the clock to on halting.
    pub rest_at: Option<Millis>,
    /// Whether the next event lies beyond the limit of the run that a form waits on.
    pub past_limit: bool,
    /// Messages to send before it goes on, each with its agent.
    pub notes: Vec<(usize, Message)>,
    /// The entry of the journal that has just been typed, whose values belong in the reply.
    pub asked: Option<usize>,
    /// Those values, and whether its command has printed them in its own way.
    pub answer: Option<(Vec<String>, bool)>,
    /// The step at which the clock last moved.
    pub moved_at: u64,
    has_set_out: bool,
    shown: Option<u64>,
    checkpoint: (u64, Instant),
}

impl StopConditions {
    pub fn quiet(destination: Destination) -> Self {
        Self {
            destination,
            is_shown: false,
            show: Show::Nothing,
            traced: None,
            last_firing: None,
            time_limit: Millis::MAX,
            points: PointChecker::default(),
            start: (0, 0),
            next_due: u64::MAX,
            halt: None,
            rest_at: None,
            past_limit: false,
            notes: Vec::new(),
            asked: None,
            answer: None,
            moved_at: 0,
            has_set_out: false,
            shown: None,
            checkpoint: (0, Instant::now()),
        }
    }

    pub fn set_out(&mut self, progress: &Progress) {
        if !std::mem::replace(&mut self.has_set_out, true) {
            self.start = (progress.step, progress.counts(None).events);
        }
        self.moved_at = progress.step;
        self.note_checkpoint(progress.step);
    }

    pub fn note_checkpoint(&mut self, step: u64) {
        self.checkpoint = (step, Instant::now());
    }

    pub fn wants_checkpoint(&self, step: u64) -> bool {
        step > self.checkpoint.0
            && (step - self.checkpoint.0 >= CHECKPOINT_STEPS || self.checkpoint.1.elapsed() >= CHECKPOINT_WORK)
    }

    /// Whether the destination is reached where no event of the same instant comes next.
    fn is_met(&self, progress: &Progress, elapsed: Millis) -> bool {
        match self.destination {
            Destination::Firings { who, count } => progress.counts(who).firings >= count,
            Destination::Events { who, count } => progress.counts(who).events >= count,
            Destination::Time(time) => elapsed >= time,
            Destination::Step(_) | Destination::Return => false,
        }
    }

    /// Why to stop between two runs or two ticks, if there is a reason.
    pub fn halt_at_rest(&mut self, progress: &Progress, elapsed: Millis, link: &Link) -> Option<Halt> {
        match self.points.take_due() {
            Some(hit) => Some(Halt::Breakpoint(hit)),
            None if self.is_met(progress, elapsed) => Some(Halt::Reached),
            None if elapsed > self.time_limit => Some(Halt::TimeLimit),
            None => link.take_interrupt().then_some(Halt::Interrupted),
        }
    }

    /// The time on the model's clock that the run is bound for.
    fn end(&self, progress: &Progress) -> Millis {
        if let Destination::Time(time) = self.destination { time - progress.past } else { Millis::MAX }
    }

    /// The first breakpoint on the way from one time to another, between which nothing happens.
    fn time_point(&mut self, progress: &Progress, now: Millis, until: Millis) -> Option<Halt> {
        let is_first = progress.counts(None).events == self.start.1;
        let (time, hit) = self.points.time_within(now + Millis::from(is_first), until.min(self.end(progress)))?;
        self.rest_at = Some(time);
        Some(Halt::Breakpoint(hit))
    }

    /// Why to stop while the clock moves on to a time with no event, if there is a reason.
    pub fn halt_while_idle(&mut self, progress: &Progress, now: Millis, until: Millis) -> Option<Halt> {
        let end = self.end(progress);
        let halt = (now < until).then(|| self.time_point(progress, now, until))?;
        halt.or_else(|| {
            self.rest_at = Some(Some(end).filter(|&end| end < until)?);
            Some(Halt::Reached)
        })
    }

    fn halt_before(&mut self, progress: &Progress, next: &Next, link: &Link) -> Option<Halt> {
        let (event, elapsed, is_first) =
            (next.event, progress.past + next.time, progress.counts(None).events == self.start.1);
        if let Some(hit) = self.points.take_due() {
            return Some(Halt::Breakpoint(hit));
        }
        let limit = progress.pending.as_ref().map_or(Millis::MAX, |pending| pending.limit);
        if !next.in_world
            && let Some(halt) = self.time_point(progress, next.session.now(), (next.time - 1).min(limit))
        {
            return Some(halt);
        }
        self.past_limit = next.time > limit;
        let is_reached = match self.destination {
            _ if self.past_limit => return None,
            Destination::Firings { who, count } => {
                let counts = progress.counts(who);
                let follows_firing = |(agent, _, time)| (agent, time) == (next.agent, elapsed);
                counts.firings >= count
                    && (event.is_conflict_resolution()
                        || event.fired().is_some()
                        || !counts.last.is_some_and(follows_firing))
            }
            Destination::Time(time) => !next.in_world && elapsed > time,
            _ => self.is_met(progress, elapsed),
        };
        if is_reached {
            self.rest_at = matches!(self.destination, Destination::Time(_)).then_some(self.end(progress));
            return Some(Halt::Reached);
        }
        let is_last = self.last_firing.is_some_and(|(who, count)| {
            who.is_none_or(|who| who == next.agent) && progress.counts(who).firings + 1 == count
        });
        let point = if is_first || is_last { None } else { self.points.firing(next.agent, next.session, event) };
        match point {
            Some(hit) => Some(Halt::Breakpoint(hit)),
            None if elapsed > self.time_limit => Some(Halt::TimeLimit),
            None => (link.is_interrupted() && link.take_interrupt()).then_some(Halt::Interrupted),
        }
    }

    fn shows(&self, next: &Next) -> bool {
        let settings = &next.session.mind_of(next.event.mind).settings;
        let is_detailed_enough = next.event.detail <= settings.detail;
        let is_asked_for = match self.show {
            Show::Nothing => false,
            Show::Firings => next.event.fired().is_some(),
            Show::Events => next.event.detail != Detail::Hidden,
        };
        match self.traced {
            Some(traced) => traced == next.agent && (is_asked_for || is_detailed_enough),
            None => is_asked_for && (next.in_world || settings.trace_stream.is_nil() || !is_detailed_enough),
        }
    }

    /// Whether an event may run now. If not, and there is no `halt`, the run goes on after some housekeeping.
    pub fn admits(&mut self, progress: &mut Progress, next: &Next, link: &Link) -> bool {
        let step = progress.step;
        self.points.look(next.agent, next.session, &mut self.notes);
        if step >= self.next_due
            || link.has_called_out()
            || progress.pending.as_ref().is_some_and(|pending| pending.ended.is_some())
        {
            return false;
        }
        self.halt = self.halt_before(progress, next, link);
        if self.halt.is_some() || self.past_limit {
            return false;
        }
        if self.is_shown && self.shown != Some(step) && self.shows(next) {
            self.shown = Some(step);
            self.notes
                .push((next.agent, Message::Event { agent: None, event: describe::event(next.session, next.event) }));
        }
        let moves_clock = next.event.time() > next.session.now();
        // A run that pauses while the clock stands still would hide an endless loop from the runtime.
        if !self.notes.is_empty() || moves_clock && !next.in_world && self.wants_checkpoint(step) {
            return false;
        }
        if moves_clock {
            self.moved_at = step;
        }
        self.points.note_event(next.agent, next.session, next.event);
        progress.count(next.agent, next.event, next.time);
        if next.in_world {
            progress.mid_tick = Some(next.time);
        } else if let Some(pending) = progress.pending.as_mut().filter(|pending| pending.single) {
            pending.ended = Some(Ok(Stop::Refused));
        }
        true
    }
}

/// An event that is about to run.
pub struct Next<'a> {
    pub agent: usize,
    pub session: &'a Session,
    pub event: &'a Event,
    /// Its time on the clock of the model or the world.
    pub time: Millis,
    pub in_world: bool,
}
