//! Deciding, ahead of each event and each tick, whether a run goes on.

use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::event::{Detail, Event};
use mindfield_runtime::{Millis, Session, Stop};

use super::link::Link;
use super::moment::Progress;
use super::points::Lookout;

/// A checkpoint is due after this many steps or this much work, which bounds the replay that going back needs.
const CHECKPOINT_STEPS: u64 = 16_384;
const CHECKPOINT_WORK: Duration = Duration::from_millis(10);

/// Where a run is bound. Times count what passed before any reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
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
pub(super) enum Halt {
    Reached,
    /// At a breakpoint, for this reason.
    Point(String),
    Interrupted,
    /// Nothing is left to do.
    Idle,
    /// The model asked for a break.
    Break,
    /// It went as far as a run without a limit may.
    Horizon,
    Fault(Diagnostic),
}

/// What a run shows that the model's own trace does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Show {
    #[default]
    Nothing,
    Firings,
    Events,
}

/// One movement through a run.
pub(super) struct Gate {
    pub goal: Goal,
    /// Whether it prints, and heeds the model's own breaks.
    pub aloud: bool,
    pub show: Show,
    /// The agent whose trace is shown.
    pub traced: Option<usize>,
    /// The firing that `step` is bound for, at which no breakpoint stops it short.
    pub last_firing: Option<(Option<usize>, u64)>,
    pub horizon: Millis,
    pub lookout: Lookout,
    /// The step and the count of events at which it set out, where no breakpoint stops it again.
    pub start: (u64, u64),
    /// The next step at which something other than an event is due.
    pub barrier: u64,
    pub halt: Option<Halt>,
    /// The time to move the clock to on halting.
    pub rest_at: Option<Millis>,
    /// Whether the next event lies beyond the limit of the run that a form waits on.
    pub past_limit: bool,
    /// Lines to print before it goes on, each with its agent.
    pub notes: Vec<(usize, String)>,
    /// The step at which the clock last moved.
    pub moved_at: u64,
    shown: Option<u64>,
    checkpoint: (u64, Instant),
}

impl Gate {
    pub fn quiet(goal: Goal) -> Self {
        Self {
            goal,
            aloud: false,
            show: Show::Nothing,
            traced: None,
            last_firing: None,
            horizon: Millis::MAX,
            lookout: Lookout::default(),
            start: (0, 0),
            barrier: u64::MAX,
            halt: None,
            rest_at: None,
            past_limit: false,
            notes: Vec::new(),
            moved_at: 0,
            shown: None,
            checkpoint: (0, Instant::now()),
        }
    }

    pub fn set_out(&mut self, progress: &Progress) {
        (self.start, self.moved_at) = ((progress.step, progress.tally(None).events), progress.step);
        self.note_checkpoint(progress.step);
    }

    pub fn note_checkpoint(&mut self, step: u64) {
        self.checkpoint = (step, Instant::now());
    }

    pub fn wants_checkpoint(&self, step: u64) -> bool {
        step > self.checkpoint.0
            && (step - self.checkpoint.0 >= CHECKPOINT_STEPS || self.checkpoint.1.elapsed() >= CHECKPOINT_WORK)
    }

    /// Whether the goal is met where no event of the same instant comes next.
    fn is_met(&self, progress: &Progress, elapsed: Millis) -> bool {
        match self.goal {
            Goal::Firings { who, count } => progress.tally(who).firings >= count,
            Goal::Events { who, count } => progress.tally(who).events >= count,
            Goal::Time(time) => elapsed >= time,
            Goal::Step(_) | Goal::Return => false,
        }
    }

    /// Why to stop between two runs or two ticks, if there is a reason.
    pub fn halt_at_rest(&mut self, progress: &Progress, elapsed: Millis, link: &Link) -> Option<Halt> {
        match self.lookout.take_due() {
            Some(reason) => Some(Halt::Point(reason)),
            None if self.is_met(progress, elapsed) => Some(Halt::Reached),
            None if elapsed > self.horizon => Some(Halt::Horizon),
            None => link.take_interrupt().then_some(Halt::Interrupted),
        }
    }

    fn halt_before(&mut self, progress: &Progress, next: &Next, link: &Link) -> Option<Halt> {
        let (event, elapsed, is_first) =
            (next.event, progress.past + next.time, progress.tally(None).events == self.start.1);
        if let Some(reason) = self.lookout.take_due() {
            return Some(Halt::Point(reason));
        }
        let limit = progress.pending.as_ref().map_or(Millis::MAX, |pending| pending.limit);
        let end = if let Goal::Time(time) = self.goal { time - progress.past } else { Millis::MAX };
        let now = next.session.now();
        if !next.in_world
            && let Some((time, reason)) =
                self.lookout.time_within(now + Millis::from(is_first), (next.time - 1).min(limit).min(end))
        {
            self.rest_at = Some(time);
            return Some(Halt::Point(reason));
        }
        self.past_limit = next.time > limit;
        let is_reached = match self.goal {
            _ if self.past_limit => return None,
            Goal::Firings { who, count } => {
                let tally = progress.tally(who);
                let is_aftermath = |(agent, _, time)| (agent, time) == (next.agent, elapsed);
                tally.firings >= count
                    && (event.is_conflict_resolution()
                        || event.fired().is_some()
                        || !tally.last.is_some_and(is_aftermath))
            }
            Goal::Time(time) => !next.in_world && elapsed > time,
            _ => self.is_met(progress, elapsed),
        };
        if is_reached {
            self.rest_at = matches!(self.goal, Goal::Time(_)).then_some(end);
            return Some(Halt::Reached);
        }
        let is_last = self.last_firing.is_some_and(|(who, count)| {
            who.is_none_or(|who| who == next.agent) && progress.tally(who).firings + 1 == count
        });
        let point = if is_first || is_last { None } else { self.lookout.firing(next.agent, next.session, event) };
        match point {
            Some(reason) => Some(Halt::Point(reason)),
            None if elapsed > self.horizon => Some(Halt::Horizon),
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
        self.lookout.look(next.agent, next.session, &mut self.notes);
        if step >= self.barrier || progress.pending.as_ref().is_some_and(|pending| pending.ended.is_some()) {
            return false;
        }
        self.halt = self.halt_before(progress, next, link);
        if self.halt.is_some() || self.past_limit {
            return false;
        }
        if self.aloud && self.shown != Some(step) && self.shows(next) {
            self.shown = Some(step);
            self.notes.push((next.agent, next.session.event_line(next.event)));
        }
        let moves_clock = next.event.time() > next.session.now();
        // A run that pauses while the clock stands still would hide an endless loop from the runtime.
        if !self.notes.is_empty() || moves_clock && !next.in_world && self.wants_checkpoint(step) {
            return false;
        }
        if moves_clock {
            self.moved_at = step;
        }
        self.lookout.note_event(next.agent, next.event);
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
pub(super) struct Next<'a> {
    pub agent: usize,
    pub session: &'a Session,
    pub event: &'a Event,
    /// Its time on the subject's clock.
    pub time: Millis,
    pub in_world: bool,
}
