//! The history of a run: what was typed, and enough earlier moments to go back to any point quickly.
//!
//! Invariant: the first checkpoint and the journal determine every later moment, so the other checkpoints only
//! save time, and may be taken or dropped anywhere.

use std::path::PathBuf;
use std::sync::Arc;

use mindfield_grammar::Source;
use mindfield_runtime::Millis;
use serde::{Deserialize, Serialize};

use super::gate::{Gate, Goal, Halt};
use super::link::Link;
use super::moment::{Moment, Progress, Subject};
use super::task::Task;
use crate::output::Outcome;

/// The most earlier moments that are kept.
pub const MOST_CHECKPOINTS: usize = 128;

/// Something that changed a run from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Action {
    /// The model file was loaded.
    Load,
    /// Lisp was evaluated. `bare` is for a command without its parentheses.
    Lisp { agent: usize, text: String, bare: bool },
    /// The form that was waiting on a run was given up.
    Abandon,
    /// One of several models was made current.
    Choose { model: String },
    /// An agent was given an order.
    Order { who: String, words: Vec<String> },
}

/// An action, and when it was taken.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub step: u64,
    pub clock: Millis,
    /// These two find the same place in a model that has been edited.
    pub firings: u64,
    pub elapsed: Millis,
    #[serde(flatten)]
    pub action: Action,
    /// What `ACT-R:` stood for in the names of files.
    pub actr_home: Option<PathBuf>,
    /// The files as it read them.
    #[serde(skip)]
    pub files: Vec<Source>,
}

/// A run that can go either way.
pub(super) struct Timeline {
    pub now: Moment,
    pub journal: Vec<Entry>,
    /// The furthest step so far. Files are written only beyond it.
    pub frontier: u64,
    pub link: Arc<Link>,
    /// What [`Action::Load`] loads.
    pub file: Source,
    /// The form in progress, and the run that it waits on.
    pub task: Option<((usize, u64), Task)>,
    checkpoints: Vec<Moment>,
    /// Where `back` set out from, as step and clock with whose firings it counted, for `step` to return to.
    departures: Vec<((Option<usize>, u64), u64, Millis)>,
}

impl Timeline {
    pub fn new(subject: Subject, file: Source, link: Arc<Link>) -> Self {
        let now = Moment { subject, progress: Progress::default() };
        Self {
            checkpoints: vec![now.clone()],
            now,
            journal: vec![],
            frontier: 0,
            link,
            file,
            task: None,
            departures: vec![],
        }
    }

    pub fn step(&self) -> u64 {
        self.now.progress.step
    }

    pub fn checkpoint_count(&self) -> usize {
        self.checkpoints.len()
    }

    /// Keeps the present moment. To make room, it drops the one that is least missed, given how far away it is.
    pub fn keep_checkpoint(&mut self) {
        let step = self.step();
        let Err(at) = self.checkpoints.binary_search_by_key(&step, |it| it.progress.step) else { return };
        self.checkpoints.insert(at, self.now.clone());
        if self.checkpoints.len() > MOST_CHECKPOINTS {
            let steps: Vec<_> = self.checkpoints.iter().map(|it| it.progress.step).collect();
            let loss = |at: usize| (steps[at + 1] - steps[at - 1]) as f64 / (steps[at].abs_diff(step) + 1) as f64;
            // The second is the model as loaded, which may have taken long.
            let least = (2..steps.len() - 1).min_by(|&a, &b| loss(a).total_cmp(&loss(b)));
            self.checkpoints.remove(least.unwrap_or(2));
        }
    }

    /// Drops the moments inside a form that is about to be evaluated anew. Its new thread will hold Lisp values by
    /// their places in the heap, and the collector need not choose the same places twice.
    pub fn drop_checkpoints_within(&mut self, entry: usize) {
        self.checkpoints.retain(|it| it.progress.pending.as_ref().is_none_or(|pending| pending.id.0 != entry));
    }

    /// Goes back to the latest checkpoint that is not ahead and that `suits`.
    pub fn restore(&mut self, suits: impl Fn(&Moment) -> bool) {
        let found = self.checkpoints.iter().rfind(|it| it.progress.step <= self.step() && suits(it));
        self.now = found.unwrap_or(&self.checkpoints[0]).clone();
    }

    /// Goes quietly to a step.
    pub fn seek(&mut self, step: u64) -> Outcome<Halt> {
        if step < self.step() {
            self.restore(|it| it.progress.step <= step);
        }
        self.advance(&mut Gate::quiet(Goal::Step(step)))
    }

    /// Undoes firings: those of one agent, or anyone's.
    pub fn back(&mut self, who: Option<usize>, count: u64) -> Outcome<Halt> {
        let (firings, step) = (self.now.progress.tally(who).firings, self.step());
        if count > 0 {
            self.departures.retain(|it| it.0 != (who, firings));
            self.departures.push(((who, firings), step, self.now.subject.clock()));
        }
        let count = firings.saturating_sub(count);
        self.restore(|it| {
            it.progress.tally(who).firings < count || it.progress.tally(None).events == 0 && it.subject.clock() == 0
        });
        self.advance(&mut Gate::quiet(Goal::Firings { who, count }))
    }

    /// The step and clock that `back` left with this many firings done, if nothing has changed since.
    pub fn departure(&self, who: Option<usize>, firings: u64) -> Option<(u64, Millis)> {
        self.departures.iter().find(|it| it.0 == (who, firings) && it.1 > self.step()).map(|it| (it.1, it.2))
    }

    /// Completes the return to a departure.
    pub fn note_return(&mut self, step: u64, clock: Millis) {
        self.departures.retain(|it| it.1 > step);
        self.now.wait_until(clock);
    }

    /// Goes quietly to a time on the present clock.
    pub fn go_to(&mut self, time: Millis) -> Outcome<Halt> {
        let Progress { past, restart, applied, .. } = self.now.progress;
        self.departures.clear();
        if time == 0 {
            let loaded = self.journal[..applied].first().is_some_and(|entry| entry.action == Action::Load);
            return self.seek(restart.max(u64::from(loaded)));
        }
        if time <= self.now.time() {
            self.restore(|it| it.elapsed() < past + time);
        }
        self.advance(&mut Gate::quiet(Goal::Time(past + time)))
    }

    /// Puts an action next in the journal, in place of all that came later. Gives how many actions that drops.
    pub fn plan(&mut self, action: Action) -> usize {
        let dropped = self.forget_future();
        let (step, clock, elapsed) = (self.step(), self.now.subject.clock(), self.now.elapsed());
        let firings = self.now.progress.tally(None).firings;
        let actr_home = std::env::var("ACTR_HOME").ok().filter(|home| !home.is_empty()).map(PathBuf::from);
        self.journal.push(Entry { step, clock, firings, elapsed, action, actr_home, files: Vec::new() });
        dropped
    }

    pub fn forget_future(&mut self) -> usize {
        let (step, applied) = (self.step(), self.now.progress.applied);
        self.checkpoints.retain(|it| it.progress.step <= step);
        self.departures.clear();
        self.frontier = step;
        // A form that has gone on past this moment has lived in the future that is being dropped.
        let waited_on = self.now.progress.pending.as_ref().map(|pending| pending.id);
        self.task.take_if(|(id, _)| Some(*id) != waited_on);
        self.journal.drain(applied..).count()
    }
}
