//! The history of a run: what was typed, and enough earlier moments to go back to any point quickly.
//!
//! Invariant: the first checkpoint, the journal and the files' history determine every later moment, so the other
//! checkpoints only save time, and may be taken or dropped anywhere.

use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Millis, Session};

use super::files::FileHistory;
use super::journal::{Action, Entry};
use super::moment::{Moment, Progress, Target};
use crate::debugger::fault::Result;
use crate::debugger::link::Link;

/// The most earlier moments that are kept.
pub const MAX_CHECKPOINTS: usize = 128;

/// A run that can go either way.
pub struct Timeline {
    pub now: Moment,
    pub journal: Vec<Entry>,
    /// The furthest step so far. Files are written only beyond it.
    pub furthest_step: u64,
    /// The steps that ended in a fault the first time.
    pub failed_steps: Vec<u64>,
    /// The first fault that a replay has met at any other step.
    pub new_fault: Option<Diagnostic>,
    pub files: FileHistory,
    pub link: Arc<Link>,
    /// What [`Action::Load`] loads.
    pub file: Source,
    checkpoints: Vec<Moment>,
    /// Where `back` set out from, as step and clock with whose firings it counted, for `step` to return to.
    pub(super) departures: Vec<((Option<usize>, u64), u64, Millis)>,
}

impl Timeline {
    pub fn new(target: Target, file: Source, files: FileHistory, link: Arc<Link>) -> Self {
        let now = Moment { target, progress: Progress::default() };
        Self {
            checkpoints: vec![now.clone()],
            now,
            journal: vec![],
            furthest_step: 0,
            failed_steps: vec![],
            new_fault: None,
            files,
            link,
            file,
            departures: vec![],
        }
    }

    pub fn step(&self) -> u64 {
        self.now.progress.step
    }

    pub fn checkpoint_count(&self) -> usize {
        self.checkpoints.len()
    }

    /// A copy of a session to try things on, which changes no file.
    pub fn copy(&self, agent: usize) -> Session {
        let mut copy = self.now.target.session(agent).clone();
        if self.now.target.world().is_none() {
            self.files.detach(&mut copy);
        }
        copy.console.set_host(Some(self.link.clone()));
        copy
    }

    /// Finishes the files that a model has left open, unless it is in the past or in the middle of a form.
    pub fn close_files(&mut self) -> Result {
        match &mut self.now {
            Moment { target: Target::Model(session), progress } if progress.pending.is_none() => {
                Ok(session.commit_files()?)
            }
            _ => Ok(()),
        }
    }

    /// Keeps the present moment. To make room, it drops the one that is least missed, given how far away it is.
    pub fn keep_checkpoint(&mut self) {
        let step = self.step();
        let Err(at) = self.checkpoints.binary_search_by_key(&step, |it| it.progress.step) else { return };
        self.checkpoints.insert(at, self.now.clone());
        if self.checkpoints.len() > MAX_CHECKPOINTS {
            let steps: Vec<_> = self.checkpoints.iter().map(|it| it.progress.step).collect();
            let loss = |at: usize| (steps[at + 1] - steps[at - 1]) as f64 / (steps[at].abs_diff(step) + 1) as f64;
            // The second is the model as loaded, which may have taken long.
            let least = (2..steps.len() - 1).min_by(|&a, &b| loss(a).total_cmp(&loss(b)));
            self.checkpoints.remove(least.unwrap_or(2));
        }
    }

    /// Goes back to the latest checkpoint that is not ahead and that `suits`.
    pub fn restore(&mut self, suits: impl Fn(&Moment) -> bool) {
        self.files.end_recording(&self.now);
        let found = self.checkpoints.iter().rfind(|it| it.progress.step <= self.step() && suits(it));
        self.now = found.unwrap_or(&self.checkpoints[0]).clone();
        self.files.seal(&mut self.now);
    }

    /// Puts an action next in the journal, in place of all that came later. Gives how many actions that drops.
    pub fn plan(&mut self, action: Action) -> usize {
        let dropped = self.forget_future();
        let (step, clock, elapsed) = (self.step(), self.now.target.clock(), self.now.elapsed());
        let firings = self.now.progress.counts(None).firings;
        self.journal.push(Entry { step, clock, firings, elapsed, action });
        dropped
    }

    pub fn forget_future(&mut self) -> usize {
        let Progress { step, applied, periods, .. } = self.now.progress;
        self.checkpoints.retain(|it| it.progress.step <= step && it.progress.periods <= periods);
        self.failed_steps.retain(|&failed| failed <= step);
        self.files.periods.truncate(periods);
        self.departures.clear();
        self.files.is_ahead |= step < self.furthest_step;
        self.furthest_step = step;
        self.journal.drain(applied..).count()
    }
}
