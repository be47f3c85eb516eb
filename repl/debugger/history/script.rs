//! The history of a task in another language, which cannot go back.
//!
//! Whatever the task has done to the session, between its runs or in a call from an event, is kept as the moment after
//! it. A replay takes that moment, and leaves the task alone.
//!
//! Invariant: between commands the last moment kept is the present, and only it is ever handed back to the task.

use mindfield_runtime::{FileAccess, Millis, Result, Session, Stop};

use super::journal::{Action, Entry};
use super::moment::{Pending, Target};
use super::timeline::Timeline;

/// How many such moments are kept, which is how far back the debugger can go.
const MAX_KEPT: usize = 2000;

impl Timeline {
    pub fn is_script(&self) -> bool {
        !self.script.is_empty()
    }

    pub fn is_past(&self) -> bool {
        self.step() < self.furthest_step
    }

    /// Goes on with the session as the task has left it, and with the run that it waits for, if any.
    pub fn take_from_script(&mut self, mut session: Session, run: Option<(Millis, bool)>) {
        let (clock, entry) = (self.now.target.clock(), self.journal.len());
        session.console.set_host(Some(self.link.clone()));
        self.now.target = Target::Model(Box::new(session));
        self.now.progress.pending = run.map(|(limit, single)| Pending { entry, limit, single, ended: None });
        self.keep_present(clock);
    }

    /// Gives the task the session of the present, and says how its run has ended, if it has.
    pub fn give_to_script(&mut self, session: &mut Session) -> Option<Result<Stop>> {
        self.script.back().inspect(|&present| self.now = present.clone());
        session.clone_from(self.now.target.session(0));
        self.now.progress.pending.as_ref()?.ended.clone()
    }

    /// Whether the session is the task's to go on with, since it has no run to finish.
    pub(super) fn waits_for_script(&self) -> bool {
        self.is_script() && self.now.progress.pending.as_ref().is_none_or(|pending| pending.ended.is_some())
    }

    /// Keeps the present, if it is new.
    pub(super) fn note_present(&mut self) {
        let (step, clock) = (self.step(), self.now.target.clock());
        let has_ended = |it: &Option<Pending>| it.as_ref().is_some_and(|pending| pending.ended.is_some());
        let is_new = self.script.back().is_some_and(|last| {
            (last.progress.step, last.target.clock(), has_ended(&last.progress.pending))
                < (step, clock, has_ended(&self.now.progress.pending))
        });
        if is_new && !self.is_past() {
            self.reopen_present();
            self.keep_present(clock);
        }
    }

    fn keep_present(&mut self, earlier_clock: Millis) {
        let (step, firings) = (self.step(), self.now.progress.counts(None).firings);
        let clock = earlier_clock.max(self.now.target.clock());
        self.journal.push(Entry { step, clock, firings, elapsed: self.now.elapsed(), action: Action::Script });
        (self.now.progress.step, self.now.progress.applied) = (step + 1, self.journal.len());
        self.now.note_restart(earlier_clock);
        self.furthest_step = step + 1;
        self.script.push_back(self.now.clone());
        if self.script.len() == 1 || self.script.len() > MAX_KEPT {
            self.script.drain(..self.script.len().saturating_sub(MAX_KEPT));
            self.begin_at(self.script[0].clone());
        }
    }

    /// Takes the moment that was kept at the next step, in the place of what the task did there.
    pub(super) fn repeat_script(&mut self) {
        let at = self.script.partition_point(|it| it.progress.step <= self.step());
        self.now = self.script[at.min(self.script.len() - 1)].clone();
        self.files.seal(&mut self.now);
    }

    /// Sees that new events happen to the present itself, and not to a replay of it, which is cut off from the disk.
    pub(super) fn reopen_present(&mut self) {
        let is_cut_off = self.now.target.session(0).options.file_access == FileAccess::Sealed;
        if let Some(present) = self.script.back().filter(|it| is_cut_off && it.progress.step == self.step()) {
            let clock = self.now.target.clock();
            self.now = present.clone();
            self.now.wait_until(clock);
        }
    }
}
