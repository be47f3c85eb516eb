//! A model's files as they were at each point of its run.
//!
//! Each command that goes beyond the furthest step begins a period, in which the model uses the disk and what it finds
//! there is recorded. A replay is given that and nothing else, and keeps its changes to itself. A scenario needs none of
//! this: its minds never write, and see each file as it first was.
//!
//! Invariant: the disk is touched only beyond the furthest step, and never in a saved run.

use std::path::PathBuf;

use indexmap::IndexMap;
use mindfield_grammar::Source;
use mindfield_runtime::{FileAccess, FileKind, Inputs, Result, Session};

use super::moment::{Moment, Target};

/// What a model found on the disk, from one step until the next period.
#[derive(Clone, Default)]
pub struct Period {
    pub step: u64,
    /// Whether it adds to the period before it, so that the model still sees its own changes.
    pub continues: bool,
    /// What `ACT-R:` stood for.
    pub actr_home: Option<PathBuf>,
    pub read: Vec<Source>,
    /// What was seen to exist, and not read.
    pub found: Vec<(PathBuf, FileKind)>,
}

impl Period {
    fn supply(&self, session: &mut Session) {
        self.found.iter().for_each(|(path, kind)| session.lisp.supply_kind(path, *kind));
        self.read.iter().for_each(|source| session.lisp.supply_file(source.clone()));
        self.actr_home.iter().for_each(|home| session.lisp.supply_actr_home(home.clone()));
    }
}

/// The periods of a run.
#[derive(Default)]
pub struct FileHistory {
    pub periods: Vec<Period>,
    /// In a saved run, the first version of each file that it carries.
    pub carried: Option<Period>,
    /// Every file that has been read, and the debugger's own outputs, which the model must leave alone.
    pub inputs: Inputs,
    is_recording: bool,
    /// Whether the disk holds what was written in a future that has been dropped.
    pub(super) is_ahead: bool,
}

impl FileHistory {
    /// The history of a saved run, which started from some files.
    pub fn carrying(starting: &[Source], periods: Vec<Period>) -> Self {
        let mut read = IndexMap::new();
        for source in starting.iter().chain(periods.iter().flat_map(|period| &period.read)) {
            read.entry(source.name()).or_insert_with(|| source.clone());
        }
        let first = periods.first().cloned().unwrap_or_default();
        let carried = Period { step: 0, continues: true, read: read.into_values().collect(), ..first };
        Self { periods, carried: Some(carried), ..Self::default() }
    }

    /// Readies the files for what comes next, which `is_again` or new. Gives the step at which the next period begins.
    pub(super) fn prepare(&mut self, now: &mut Moment, is_again: bool) -> Result<u64> {
        if now.target.world().is_some() {
            return Ok(u64::MAX);
        }
        if !is_again && !self.is_recording {
            self.end_recording(now);
            self.add_period(now.progress.step);
        }
        let (session, progress) = (now.target.session_mut(0), &mut now.progress);
        while let Some(period) = self.periods.get(progress.periods).filter(|period| period.step <= progress.step) {
            // What a replay has left in a stream's buffer is flushed while the session is still sealed.
            session.flush_files()?;
            if !period.continues {
                session.lisp.forget_files();
            }
            period.supply(session);
            progress.periods += 1;
        }
        if self.is_recording {
            session.options.file_access = FileAccess::Recorded;
            if std::mem::take(&mut self.is_ahead) {
                session.rewind_files()?;
            }
        }
        Ok(self.periods.get(progress.periods).map_or(u64::MAX, |period| period.step))
    }

    fn add_period(&mut self, step: u64) {
        match (&self.carried, self.periods.last()) {
            (None, _) => {
                let actr_home = std::env::var_os("ACTR_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
                self.periods.push(Period { step, actr_home, ..Period::default() });
                self.is_recording = true;
            }
            (Some(_), Some(last)) if last.continues => {}
            // A saved run goes on into new ground with each file as it last saw it, or else as it first would have.
            (Some(carried), last) => {
                let so_far = || [carried].into_iter().chain(&self.periods);
                let mut read: IndexMap<_, _> =
                    so_far().flat_map(|it| &it.read).map(|it| (it.name(), it.clone())).collect();
                last.into_iter().flat_map(|last| &last.read).for_each(|source| _ = read.swap_remove(source.name()));
                let found: IndexMap<_, _> = so_far().flat_map(|it| it.found.clone()).collect();
                let (read, found) = (read.into_values().collect(), found.into_iter().collect());
                self.periods.push(Period { step, continues: true, actr_home: carried.actr_home.clone(), read, found });
            }
        }
    }

    /// Keeps what the model has found in the period that it is in, if that is a new one.
    pub(super) fn end_recording(&mut self, now: &Moment) {
        self.is_recording = false;
        if let Target::Model(session) = &now.target
            && session.options.file_access == FileAccess::Recorded
            && let Some(period) = self.periods[..now.progress.periods].last_mut()
        {
            period.read = session.lisp.files_read().cloned().collect();
            period.found = session.lisp.files_found().map(|(path, kind)| (path.to_owned(), kind)).collect();
        }
    }

    /// Cuts an earlier moment off from the disk, and gives it the files of its period.
    pub(super) fn seal(&self, earlier: &mut Moment) {
        if let Target::Model(session) = &mut earlier.target
            && session.options.file_access != FileAccess::Sealed
        {
            session.options.file_access = FileAccess::Sealed;
            self.periods[..earlier.progress.periods].last().inspect(|period| period.supply(session));
        }
    }

    /// Has a copy of the model's session read what a new command would, and keep its changes to itself.
    pub(super) fn detach(&self, copy: &mut Session) {
        match &self.carried {
            Some(carried) => {
                copy.options.file_access = FileAccess::Sealed;
                carried.supply(copy);
            }
            None => {
                copy.options.file_access = FileAccess::Private;
                copy.lisp.forget_files();
                copy.lisp.share_inputs(Inputs::default());
            }
        }
    }
}
