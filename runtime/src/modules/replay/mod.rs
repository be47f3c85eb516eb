//! Recording what models do, for the replay page.
//!
//! The record is part of the session, so a clone has its own, and going back to an earlier clone takes it back too.
//!
//! Invariant: recording never changes a run, and costs nothing until [`start`] is called.

mod brain;
mod mind;
mod run;
mod scene;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use self::mind::{MindLog, MindRecorder, Order};
pub use self::run::RunLog;
use self::run::RunRecorder;
pub use super::motor::scene::keyboard;
use crate::core::event::Event;
use crate::core::module::{Description, Hook, Moment, State};
use crate::core::{Millis, MindId, Module};
use crate::lisp::{Result, Session, Symbol};
use crate::support::Paged;

/// The most firings, buffer changes, conflict sets, candidates, features and items of all runs together.
pub const MAX_ENTRIES: usize = 1_000_000;

const MODULE: Symbol = Symbol::of(Replay::NAME);

/// Which part of an experiment to record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// The runs, which count from 1 and go up when the clock goes back at a reset.
    pub runs: RangeInclusive<u64>,
    /// The stretch of each.
    pub time: RangeInclusive<Millis>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { runs: 1..=u64::MAX, time: 0..=Millis::MAX }
    }
}

/// What has been recorded.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Each model's part in each run, in order.
    pub runs: Vec<Arc<RunLog>>,
    /// The run and the time at which the record ran out of room, if it did.
    pub full_at: Option<(u64, f64)>,
}

#[derive(Clone, Default)]
struct Recorder {
    selection: Selection,
    ended: Paged<Arc<RunLog>>,
    open: Vec<(MindId, RunRecorder)>,
    /// The present run, and the latest time that was seen in it.
    run: u64,
    time: Millis,
    entries: usize,
    full_at: Option<(u64, f64)>,
}

impl Recorder {
    /// Notes the current mind's state, and the event that led to it.
    fn note(&mut self, session: &Session, event: Option<&Event>) {
        let (now, mind) = (session.now(), session.mind.id);
        if now < self.time {
            self.close(session, None);
            self.run += 1;
        }
        self.time = now;
        if !self.selection.runs.contains(&self.run) || !self.selection.time.contains(&now) || mind == MindId::NONE {
            return;
        }
        if self.entries >= MAX_ENTRIES {
            self.full_at.get_or_insert((self.run, seconds(now)));
            return;
        }
        let at = self.open.iter().position(|(id, _)| *id == mind).unwrap_or_else(|| {
            self.open.push((mind, RunRecorder::new(session, self.run)));
            self.open.len() - 1
        });
        self.entries += self.open[at].1.note(session, event);
    }

    /// Ends the run of one mind, or of all.
    fn close(&mut self, session: &Session, mind: Option<MindId>) {
        for (_, recorder) in self.open.extract_if(.., |(id, _)| mind.is_none_or(|mind| mind == *id)) {
            self.ended.push(Arc::new(recorder.log(session)));
        }
    }
}

#[derive(Clone, Default)]
struct Recording(Option<Box<Recorder>>);

impl State for Recording {}

/// The module, which keeps nothing in a mind.
#[derive(Clone, Default)]
pub(crate) struct Replay;

impl Module for Replay {
    const NAME: &'static str = "REPLAY";

    fn describe(description: Description) -> Description {
        description
            .session_state(Recording::default())
            .hook(Hook::at(Moment::Defined, listen))
            .hook(Hook::event_run(|session, event| with_recorder(session, |it, session| it.note(session, Some(event)))))
            .hook(Hook::at(Moment::RunEnd, |session| with_recorder(session, |it, session| it.note(session, None))))
            .hook(Hook::at(Moment::Discard, |session| {
                with_recorder(session, |it, session| it.close(session, Some(session.mind.id)))
            }))
            .hook(Hook::at(Moment::ClearAll, |session| with_recorder(session, |it, session| it.close(session, None))))
    }
}

fn seconds(time: Millis) -> f64 {
    time as f64 / 1e3
}

fn listen(session: &mut Session) -> Result {
    if is_recording(session) {
        session.listen(MODULE, true);
    }
    Ok(())
}

fn with_recorder(session: &mut Session, work: impl FnOnce(&mut Recorder, &Session)) -> Result {
    if is_recording(session)
        && let Some(mut recorder) = session.session_state_mut::<Recording>(MODULE).0.take()
    {
        work(&mut recorder, session);
        session.session_state_mut::<Recording>(MODULE).0 = Some(recorder);
    }
    Ok(())
}

/// Whether [`start`] has been called on this session, which must have the standard modules.
pub fn is_recording(session: &Session) -> bool {
    session.session_state::<Recording>(MODULE).0.is_some()
}

/// Starts recording afresh, in a session that has the standard modules.
pub fn start(session: &mut Session, selection: Selection) -> Result {
    let recorder = Recorder { selection, run: 1, ..Recorder::default() };
    session.session_state_mut::<Recording>(MODULE).0 = Some(Box::new(recorder));
    session.for_each_model(listen)
}

/// What has been recorded up to now. Of a session that is not being recorded, it is the present moment alone.
pub fn record(session: &Session) -> Record {
    let mut session = session.clone();
    let taken = session.session_state_mut::<Recording>(MODULE).0.take();
    let mut recorder = taken.unwrap_or_else(|| Box::new(Recorder { run: 1, ..Recorder::default() }));
    // After a last reset there is nothing new to show.
    if session.now() >= recorder.time {
        for (_, mind) in session.models().collect::<Vec<_>>() {
            session.with_mind(mind, |session| recorder.note(session, None));
        }
    }
    recorder.close(&session, None);
    Record { runs: recorder.ended.iter().cloned().collect(), full_at: recorder.full_at }
}

/// The present moment alone.
pub fn present(session: &Session) -> Record {
    let mut session = session.clone();
    let recorder = session.session_state_mut::<Recording>(MODULE);
    let run = recorder.0.as_ref().map_or(1, |recorder| recorder.run);
    recorder.0 = Some(Box::new(Recorder { run, ..Recorder::default() }));
    record(&session)
}
