//! One point of a run: the model or the world as it stood, and how far the run had come.

use mindfield_runtime::event::{Detail, Event};
use mindfield_runtime::{Millis, Result, Session, Stop, Symbol};
use mindfield_scenario::Simulation;

/// What is being debugged.
#[derive(Clone)]
pub enum Target {
    Model(Box<Session>),
    World(Box<Simulation>),
}

impl Target {
    pub fn world(&self) -> Option<&Simulation> {
        if let Self::World(world) = self { Some(world) } else { None }
    }

    /// How many sessions it has: one for each agent.
    pub fn count(&self) -> usize {
        self.world().map_or(1, |world| world.agents().len())
    }

    pub fn session(&self, agent: usize) -> &Session {
        match self {
            Self::Model(session) => session,
            Self::World(world) => world.agents()[agent].session(),
        }
    }

    pub fn session_mut(&mut self, agent: usize) -> &mut Session {
        match self {
            Self::Model(session) => session,
            Self::World(world) => world.agents_mut()[agent].session_mut(),
        }
    }

    /// The clock of a model, or the start of a world's tick.
    pub fn clock(&self) -> Millis {
        self.world().map_or_else(|| self.session(0).now(), |world| (world.time() * 1e3).round() as Millis)
    }
}

/// What one agent, or everyone, has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub firings: u64,
    /// The events that some trace would show.
    pub events: u64,
    /// The last firing: by whom, of what, and when.
    pub last: Option<(usize, Symbol, Millis)>,
}

/// A run that a Lisp form has asked for, and waits on.
#[derive(Clone)]
pub struct Pending {
    /// The form's place in the journal.
    pub entry: usize,
    pub limit: Millis,
    pub single: bool,
    /// How it ended, if its last event ended it.
    pub ended: Option<Result<Stop>>,
}

/// How far a run has come.
#[derive(Clone, Default)]
pub struct Progress {
    /// Its place in the history. Each event, start or end of a tick, action and return to a form is one step.
    pub step: u64,
    /// How many of the journal's entries have been applied.
    pub applied: usize,
    /// How many periods of the files' history have begun.
    pub periods: usize,
    everyone: Counts,
    agents: Vec<Counts>,
    pub pending: Option<Pending>,
    /// The time that passed before the clock last went back to zero, and the step at which it did.
    pub past: Millis,
    pub restart: u64,
    /// In a world, the time of the last event, if its tick has not ended.
    pub mid_tick: Option<Millis>,
}

impl Progress {
    pub fn counts(&self, who: Option<usize>) -> Counts {
        who.map_or(self.everyone, |agent| self.agents.get(agent).copied().unwrap_or_default())
    }

    pub fn count(&mut self, agent: usize, event: &Event, time: Millis) {
        self.step += 1;
        if event.detail == Detail::Hidden {
            return;
        }
        if self.agents.len() <= agent {
            self.agents.resize(agent + 1, Counts::default());
        }
        for counts in [&mut self.everyone, &mut self.agents[agent]] {
            counts.events += 1;
            if let Some(rule) = event.fired() {
                (counts.firings, counts.last) = (counts.firings + 1, Some((agent, rule, self.past + time)));
            }
        }
    }
}

/// What is being debugged, and how far it has come.
#[derive(Clone)]
pub struct Moment {
    pub target: Target,
    pub progress: Progress,
}

impl Moment {
    /// The time that the trace would show.
    pub fn time(&self) -> Millis {
        self.progress.mid_tick.unwrap_or_else(|| self.target.clock())
    }

    /// The clock, counting the time before any reset.
    pub fn elapsed(&self) -> Millis {
        self.progress.past + self.target.clock()
    }

    /// Notices a reset or a new engagement, given the clock before the last step.
    pub fn note_restart(&mut self, before: Millis) {
        if self.target.clock() < before {
            (self.progress.past, self.progress.restart) = (self.progress.past + before, self.progress.step);
        }
    }

    /// Moves a model's clock on to a time before its next event.
    pub fn wait_until(&mut self, time: Millis) {
        if let Target::Model(session) = &mut self.target
            && session.now() < time
            && session.next_event_time().is_none_or(|next| next > time)
        {
            session.run_until(time).ok();
        }
    }
}
