//! The debugger itself: a run, whom it follows and where it stops, and what its commands share.

use std::path::Path;
use std::sync::Arc;

use mindfield_runtime::{Host, Millis, MindId, Session};
use mindfield_scenario::Simulation;

use super::fault::{Result, usage_error};
use super::history::{Action, Destination, Halt, Point, PointChecker, StopConditions, Timeline, takes_over};
use super::link::Link;
use super::origin::{Options, Origin};
use super::reply::{Firing, Message, Position, Reply, Stop, StopReason, Time};
use super::saved;

/// How far a command goes that has no time limit of its own: an hour of the model's time.
pub(super) const TIME_LIMIT: Millis = 3_600_000;

/// A model or a scenario that is being debugged.
pub struct Debugger {
    pub(super) origin: Origin,
    pub(super) timeline: Timeline,
    pub(super) points: Vec<Point>,
    /// In a scenario, the agent that commands are about.
    pub(super) followed: Option<usize>,
    /// The server of the live page, while there is one.
    pub(super) view: Option<crate::live::Server>,
    /// How many of a scenario's warnings have been sent.
    warned: usize,
}

impl Debugger {
    /// Opens a model file, a scenario, a saved run or nothing. A model file is loaded by [`Debugger::start`].
    pub fn open(name: Option<&str>, options: Options, link: Arc<Link>) -> Result<Self> {
        let (origin, timeline) = match name.filter(|name| saved::is_json(name)) {
            Some(name) if options != Options::default() => {
                let message = format!("`{name}` is a saved run, which has its own seed and settings");
                return Err(usage_error(message, "leave out --seed, --set, --condition and --trial"));
            }
            Some(name) => saved::open(Path::new(name), &link)?,
            None => Origin::new(name, options)?.begin(&link)?,
        };
        Ok(Self { origin, timeline, points: Vec::new(), followed: None, view: None, warned: 0 })
    }

    /// Loads the model file, which may run it. After a fault the debugger can still be used, and `reload` tries again.
    pub fn start(&mut self) -> Result<Reply> {
        if self.timeline.step() == 0 && self.origin.is_model_file() {
            self.timeline.plan(Action::Load);
            let stop = self.go(&mut StopConditions::quiet(Destination::Return))?;
            if stop.reason.is_some() {
                return Ok(Reply::Stopped(stop));
            }
            // A form that is typed later may yet define the variable.
            if let Err(fault) = self.copy()?.check_overrides() {
                let mut warning = mindfield_grammar::Diagnostic::from(fault);
                warning.severity = mindfield_grammar::Severity::Warning;
                self.timeline.link.warn(&warning);
            }
        }
        let progress = &self.timeline.now.progress;
        Ok(match progress.pending.is_none() && progress.counts(None).events > 0 {
            true => Reply::Stopped(Stop { reason: None, now_following: None, position: self.position() }),
            false => Reply::Nothing,
        })
    }

    /// Finishes the files that the model has left open. Call it on leaving.
    pub fn close_files(&mut self) -> Result {
        self.timeline.close_files()
    }

    /// Where the run stands.
    pub fn position(&self) -> Position {
        let now = &self.timeline.now;
        let counts = now.progress.counts(self.followed);
        let last = counts.last.filter(|last| last.0 < now.target.count()).map(|(agent, rule, _)| Firing {
            production: now.target.session(agent).shown(rule),
            agent: self.agent_name(agent),
        });
        let entry = now.progress.pending.as_ref().map(|pending| &self.timeline.journal[pending.id.0]);
        let form = entry.map(|entry| entry.action.text().unwrap_or_else(|| self.origin.title()));
        Position { time: Time(now.time()), firings: counts.firings, last, form }
    }

    /// The agent that commands are about, if one is being followed.
    pub fn followed(&self) -> Option<String> {
        self.agent_name(self.followed?)
    }

    fn agent_name(&self, agent: usize) -> Option<String> {
        Some(self.timeline.now.target.world()?.agents().get(agent)?.name().to_owned())
    }

    /// How many earlier moments are being kept.
    pub fn checkpoints(&self) -> usize {
        self.timeline.checkpoint_count()
    }

    fn agent(&self) -> Result<usize> {
        let agent = Some(self.followed.unwrap_or(0)).filter(|&agent| agent < self.timeline.now.target.count());
        agent.ok_or_else(|| usage_error("there is no such agent now", "`agents` lists them"))
    }

    /// The session of the model, or of the followed agent, or else of the first.
    pub fn session(&self) -> Result<&Session> {
        self.agent().map(|agent| self.timeline.now.target.session(agent))
    }

    /// The scenario's simulation.
    pub fn world(&self) -> Result<&Simulation> {
        let world = self.timeline.now.target.world();
        world.ok_or_else(|| usage_error("this is for scenarios", "open one, as with `mindfield repl hallway`"))
    }

    /// A copy of the session, to try things on.
    pub(super) fn copy(&self) -> Result<Session> {
        self.agent().map(|agent| self.timeline.copy(agent))
    }

    /// The same, given that it has a current model.
    pub(super) fn mind(&self) -> Result<Session> {
        let copy = self.copy()?;
        let models = copy.models().len();
        match (copy.mind.id, models) {
            (MindId::NONE, 0) => {
                Err(usage_error("there is no model", "load one with `open FILE`, or mend its file and `reload`"))
            }
            (MindId::NONE, _) => {
                Err(usage_error("there are several models", "choose one with `agent NAME`; `agents` lists them"))
            }
            _ => Ok(copy),
        }
    }

    /// Goes forward, showing what happens and heeding the breakpoints.
    pub(super) fn go(&mut self, conditions: &mut StopConditions) -> Result<Stop> {
        let now = &self.timeline.now;
        (conditions.is_shown, conditions.traced) = (true, self.followed);
        conditions.points = PointChecker::new(&self.points, &now.target);
        if let Destination::Firings { .. } | Destination::Events { .. } | Destination::Step(u64::MAX) =
            conditions.destination
        {
            conditions.time_limit = now.elapsed() + TIME_LIMIT;
        }
        let halt = self.timeline.advance(conditions)?;
        let is_another = |&agent: &usize| matches!(halt, Halt::Breakpoint(_)) && self.followed != Some(agent);
        let agent = conditions.points.stopped_agent.filter(is_another).filter(|_| self.world().is_ok());
        self.followed = agent.or(self.followed);
        Ok(Stop { now_following: agent.and_then(|agent| self.agent_name(agent)), ..self.stop(halt)? })
    }

    /// Ends a movement.
    pub(super) fn stop(&mut self, halt: Halt) -> Result<Stop> {
        let warnings = self.world().map(|world| world.outcome().warnings).unwrap_or_default();
        let earlier = std::mem::replace(&mut self.warned, warnings.len());
        warnings.into_iter().skip(earlier).for_each(|warning| self.timeline.link.send(Message::TrialWarning(warning)));
        let reason = match halt {
            Halt::Reached => None,
            Halt::Fault(fault) => return Err(fault),
            Halt::Breakpoint((number, cause)) => Some(StopReason::Breakpoint { number, cause }),
            Halt::Interrupted => Some(StopReason::Interrupted),
            Halt::Idle if self.world().is_ok() => Some(StopReason::TrialOver),
            Halt::Idle => Some(StopReason::NothingToDo),
            Halt::Break => Some(StopReason::ModelBreak),
            Halt::TimeLimit => Some(StopReason::TimeLimit),
        };
        Ok(Stop { reason, now_following: None, position: self.position() })
    }

    /// Changes the run from here on. Gives a form's values, or else where it has stopped.
    pub(super) fn act(&mut self, action: Action) -> Result<Reply> {
        let (is_waiting, mut dropped) = (self.timeline.now.progress.pending.is_some(), 0);
        if let Action::Lisp { text, .. } = &action
            && (is_waiting || self.world().is_ok())
            && takes_over(self.copy()?, text, &self.timeline.link)?
        {
            if !is_waiting {
                let help = "use `run`, `step`, `back` or `goto 0`";
                return Err(usage_error("one agent cannot be run or reset by itself", help));
            }
            dropped = self.timeline.plan(Action::Abandon);
            self.go(&mut StopConditions::quiet(Destination::Step(self.timeline.step() + 1)))?;
        }
        dropped += self.timeline.plan(action);
        if dropped > 0 {
            self.timeline.link.send(Message::Replaced(dropped));
        }
        let mut conditions = StopConditions::quiet(match self.timeline.now.progress.pending {
            Some(_) => Destination::Step(self.timeline.step() + 1),
            None => Destination::Return,
        });
        conditions.asked = Some(self.timeline.journal.len() - 1);
        let stop = self.go(&mut conditions)?;
        Ok(match conditions.answer {
            Some((values, has_printed)) => Reply::Values { values, has_printed, replaced_selected: false },
            None => Reply::Stopped(stop),
        })
    }
}
