//! Going forward: events, ticks, the journal's entries, and the forms that wait on runs.

use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::event::{Event, FIRST};
use mindfield_runtime::time::END_OF_TIME;
use mindfield_runtime::{Error, Result, Session, Stop, Value};

use super::gate::{Gate, Goal, Halt, Next};
use super::link::{INTERRUPTED, Link, Volume};
use super::moment::{Moment, Pending, Subject};
use super::orders;
use super::task::{Pause, Task};
use super::timeline::{Action, Timeline};
use crate::output::Outcome;

/// The name under which messages refer to what was typed.
pub(super) const INPUT: &str = "<input>";
const ABANDONED: &str = "repl::abandoned";
/// How many steps of an endless instant are kept.
const STEPS_OF_LOOP: u64 = 1000;

/// Evaluates text that makes no run, printing through `link`.
pub(super) fn evaluate(session: &mut Session, text: &str, link: &Arc<Link>) -> Result<Value> {
    let host = session.console.set_host(Some(link.clone()));
    let value = session.load_source(&Source::new(INPUT, text));
    session.console.set_host(host);
    value
}

/// Prints every value of a form, as a Lisp prompt does.
pub(super) fn print_values(session: &Session, first: Value, link: &Link) {
    session.lisp.all_values(first).into_iter().for_each(|value| link.say(&session.prin1(value)));
}

/// Whether text would run or reset the model, found by trying it on a copy.
pub(super) fn takes_over(session: &Session, text: &str, link: &Arc<Link>) -> Outcome<bool> {
    let (mut copy, volume, mut tried) = (session.clone(), link.set_volume(Volume::Nothing), Ok(Value::Nil));
    copy.options.read_only = true;
    copy.schedule(0, FIRST, Event::stop());
    let run = copy.run_events(END_OF_TIME, |session| {
        tried = evaluate(session, text, link);
        Ok(false)
    });
    link.set_volume(volume);
    match run.and(tried).map_err(Diagnostic::from) {
        Err(fault) if fault.code == INTERRUPTED => Err(fault),
        tried => Ok(tried.is_err_and(|fault| ["run::nested", "model::busy"].contains(&fault.code))),
    }
}

impl Timeline {
    /// Goes forward until the gate has a reason to stop.
    pub fn advance(&mut self, gate: &mut Gate) -> Outcome<Halt> {
        let volume = self.link.set_volume(Volume::All);
        gate.set_out(&self.now.progress);
        let halt = loop {
            let (step, is_again) = (self.step(), self.step() < self.frontier);
            let hush = if is_again { Volume::Nothing } else { Volume::Warnings };
            self.link.set_volume(if gate.aloud { Volume::All } else { hush });
            let halt = self.set_read_only(is_again).map_err(Error::from).and_then(|()| self.take_turn(gate, is_again));
            self.frontier = self.frontier.max(self.step());
            self.print_notes(gate);
            match halt {
                Ok(None) => {}
                Ok(Some(halt)) => break Ok(halt),
                Err(Error::Halt(fault)) if [INTERRUPTED, "run::endless_instant"].contains(&fault.code) => {
                    break self.undo(step.max((self.step() - 1).min(gate.moved_at + STEPS_OF_LOOP)), is_again, fault);
                }
                // What failed the first time fails again on the way to somewhere later.
                Err(_) if is_again && !gate.aloud && self.step() > step => {}
                Err(error) => break Ok(Halt::Fault(error.into())),
            }
        };
        gate.rest_at.take().inspect(|&time| self.now.wait_until(time));
        self.link.set_volume(volume);
        self.flush_files().and(halt)
    }

    /// Leaves a step that was cut short, and so could not be repeated, for the one before it.
    fn undo(&mut self, step: u64, is_again: bool, fault: Diagnostic) -> Outcome<Halt> {
        self.link.take_interrupt();
        self.seek(step)?;
        if !is_again {
            self.forget_future();
        }
        Ok(Halt::Fault(fault))
    }

    fn flush_files(&mut self) -> Outcome {
        (0..self.now.subject.count()).try_for_each(|agent| Ok(self.now.subject.session_mut(agent).flush_files()?))
    }

    fn set_read_only(&mut self, read_only: bool) -> Outcome {
        let subject = &mut self.now.subject;
        for agent in 0..subject.count() {
            let session = subject.session_mut(agent);
            session.want_every_event(true);
            if session.options.read_only != read_only {
                session.options.read_only = true;
                session.flush_files()?;
                session.options.read_only = read_only;
            }
        }
        Ok(())
    }

    fn print_notes(&mut self, gate: &mut Gate) {
        if let Subject::Model(session) = &mut self.now.subject {
            session.console.flush();
        }
        for (agent, line) in gate.notes.drain(..) {
            let name = self.now.subject.world().map(|world| format!("{:12}", world.agents()[agent].name()));
            self.link.say(&(name.unwrap_or_default() + &line));
        }
    }

    /// Does whatever is due next. Gives a reason to stop, if there is one.
    fn take_turn(&mut self, gate: &mut Gate, is_again: bool) -> Result<Option<Halt>> {
        let (step, progress) = (self.step(), &self.now.progress);
        let next_entry = self.journal.get(progress.applied).map_or(u64::MAX, |entry| entry.step);
        let end = if let Goal::Step(end) = gate.goal { end } else { u64::MAX };
        if step >= end {
            return Ok(Some(Halt::Reached));
        }
        if step >= next_entry {
            return self.apply_entry(gate, is_again).map(|()| None);
        }
        if gate.goal == Goal::Return && progress.pending.is_none() {
            return Ok(Some(Halt::Reached));
        }
        if gate.wants_checkpoint(step) {
            self.keep_checkpoint();
            gate.note_checkpoint(step);
        }
        gate.barrier = next_entry.min(end).min(if is_again { self.frontier } else { u64::MAX });
        match self.now.subject {
            Subject::Model(_) => self.run_model(gate),
            Subject::World(_) => self.run_world(gate),
        }
    }

    fn run_model(&mut self, gate: &mut Gate) -> Result<Option<Halt>> {
        let (Moment { subject, progress }, link) = (&mut self.now, &*self.link);
        let (session, before) = (subject.session_mut(0), progress.step);
        let stop = match progress.pending.as_ref().and_then(|pending| pending.ended.clone()) {
            Some(ended) => ended,
            None => {
                let run = session.run_observed(END_OF_TIME, |session, event| {
                    gate.admits(progress, &Next { agent: 0, session, event, time: event.time(), in_world: false }, link)
                });
                gate.lookout.look(0, session, &mut gate.notes);
                match (run.map(|run| run.stop), &mut progress.pending) {
                    (Err(Error::Halt(fault)), _) => return Err(Error::Halt(fault)),
                    (ended @ (Ok(Stop::Break) | Err(_)), Some(pending)) => pending.ended = Some(ended),
                    (Ok(Stop::Break), None) => return Ok(gate.aloud.then_some(Halt::Break)),
                    (Err(error), None) => return Err(error),
                    // Whatever is due at this step comes before the end of the run.
                    (Ok(Stop::NoEvents), _) if progress.step == before => {
                        return self.end_run(gate, Ok(Stop::NoEvents));
                    }
                    _ if std::mem::take(&mut gate.past_limit) && progress.step == before => {
                        return self.end_run(gate, Ok(Stop::TimeLimit));
                    }
                    _ => {}
                }
                return Ok(gate.halt.take());
            }
        };
        self.end_run(gate, stop)
    }

    fn end_run(&mut self, gate: &mut Gate, stop: Result<Stop>) -> Result<Option<Halt>> {
        let progress = &self.now.progress;
        let limit =
            progress.pending.as_ref().filter(|_| matches!(stop, Ok(Stop::TimeLimit))).map(|pending| pending.limit);
        let elapsed = limit.map_or(self.now.elapsed(), |limit| progress.past + limit);
        if let Some(halt) = stop.is_ok().then(|| gate.halt_at_rest(progress, elapsed, &self.link)).flatten() {
            if let (Goal::Time(time), Halt::Reached) = (gate.goal, &halt) {
                gate.rest_at = Some(time - progress.past);
            }
            return Ok(Some(halt));
        }
        if progress.pending.is_none() {
            return Ok(Some(Halt::Idle));
        }
        if !self.revive_task()? {
            return Ok(Some(Halt::Interrupted));
        }
        self.resume(stop, gate).map(|()| None)
    }

    fn run_world(&mut self, gate: &mut Gate) -> Result<Option<Halt>> {
        let (clock, elapsed) = (self.now.subject.clock(), self.now.elapsed());
        let (Moment { subject: Subject::World(world), progress }, link) = (&mut self.now, &*self.link) else {
            return Ok(None);
        };
        if progress.mid_tick.is_none() {
            let tick = (world.tick() * 1e3).round() as i64;
            let passed = gate.lookout.time_within(clock - tick + 1, clock).filter(|_| progress.step != gate.start.0);
            let halt =
                passed.map(|(_, reason)| Halt::Point(reason)).or_else(|| gate.halt_at_rest(progress, elapsed, link));
            if let Some(halt) = halt.or(world.is_over().then_some(Halt::Idle)) {
                return Ok(Some(halt));
            }
            (progress.mid_tick, progress.step) = (Some(clock), progress.step + 1);
        }
        let epochs: Vec<_> = world.agents().iter().map(|agent| agent.epoch()).collect();
        let mut refused = false;
        let ended = world.step_observed(|agent, session, event| {
            let next = Next { agent, session, event, time: event.time() - epochs[agent], in_world: true };
            refused = !gate.admits(progress, &next, link);
            !refused
        });
        if ended? {
            (progress.mid_tick, progress.step) = (None, progress.step + 1);
            self.now.note_restart(clock);
            return Ok(None);
        }
        Ok(gate.halt.take().or((!refused && gate.aloud).then_some(Halt::Break)))
    }

    /// Sees that a thread waits on the pending run, replaying its form if need be. False if that is interrupted.
    fn revive_task(&mut self) -> Outcome<bool> {
        let wanted = self.now.progress.pending.as_ref().map(|pending| pending.id);
        if self.task.as_ref().map(|(id, _)| *id) == wanted {
            return Ok(true);
        }
        let present = self.now.clone();
        self.restore(|it| it.progress.pending.is_none());
        let replayed = self.seek(present.progress.step);
        if replayed == Ok(Halt::Reached) && self.task.as_ref().map(|(id, _)| *id) == wanted {
            return Ok(true);
        }
        (self.now, self.task) = (present, None);
        match replayed? {
            Halt::Interrupted | Halt::Fault(_) => Ok(false),
            _ => Err(Diagnostic::error("repl::diverged", "the form in progress did not repeat what it did before")
                .with_help("it must depend on the real time, or on a file that has changed: `reload` starts afresh")),
        }
    }

    fn resume(&mut self, stop: Result<Stop>, gate: &Gate) -> Result {
        let Some(((entry, run), mut task)) = self.task.take() else { return Ok(()) };
        let (clock, writes) = (self.now.subject.clock(), self.link.writes());
        self.supply_files(entry, 0);
        let pause = task.resume(self.now.subject.session_mut(0), stop)?;
        self.now.progress.step += 1;
        self.now.note_restart(clock);
        self.note_pause((entry, run + 1), task, pause, gate, writes)
    }

    fn note_pause(&mut self, id: (usize, u64), task: Task, pause: Pause, gate: &Gate, writes: u64) -> Result {
        match pause {
            Pause::Run { limit, single } => {
                self.note_files(id.0, 0);
                self.now.progress.pending = Some(Pending { id, limit, single, ended: None });
                self.task = Some((id, task));
                Ok(())
            }
            Pause::Done(value) => {
                self.now.progress.pending = None;
                self.finish_form(id.0, 0, value, gate, writes)
            }
        }
    }

    fn finish_form(&mut self, entry: usize, agent: usize, value: Result<Value>, gate: &Gate, writes: u64) -> Result {
        self.note_files(entry, agent);
        let value = value?;
        if let Action::Lisp { bare, .. } = self.journal[entry].action
            && gate.aloud
            && !(bare && self.link.writes() > writes)
        {
            print_values(self.now.subject.session(agent), value, &self.link);
        }
        Ok(())
    }

    /// Has a form read its files as they were the first time, and a new form read the disk.
    fn supply_files(&mut self, entry: usize, agent: usize) {
        let is_again = self.step() < self.frontier;
        let lisp = &mut self.now.subject.session_mut(agent).lisp;
        lisp.forget_supplied_files();
        if is_again {
            self.journal[entry].files.iter().for_each(|file| lisp.supply_file(file.clone()));
            self.journal[entry].actr_home.iter().for_each(|home| lisp.supply_actr_home(home.clone()));
        }
    }

    fn note_files(&mut self, entry: usize, agent: usize) {
        if self.step() > self.frontier {
            self.journal[entry].files = self.now.subject.session(agent).lisp.files_read().cloned().collect();
        }
    }

    fn apply_entry(&mut self, gate: &mut Gate, is_again: bool) -> Result {
        let at = self.now.progress.applied;
        let action = self.journal[at].action.clone();
        if action == Action::Abandon && !self.revive_task()? {
            return Err(Diagnostic::error("repl::unfinished", "interrupted before this could be done").into());
        }
        self.now.wait_until(self.journal[at].clock);
        if let Some(text) = action.text().filter(|_| is_again && gate.aloud) {
            self.link.announce(&format!("As before: {text}"));
        }
        let clock = self.now.subject.clock();
        self.now.progress.applied += 1;
        let done = self.perform(at, action, gate);
        self.now.note_restart(clock);
        if !matches!(done, Err(Error::Halt(_))) {
            self.print_notes(gate);
            self.keep_checkpoint();
        }
        gate.moved_at = self.step();
        done
    }

    /// Takes an action, as one step.
    fn perform(&mut self, at: usize, action: Action, gate: &Gate) -> Result {
        let writes = self.link.writes();
        let is_free = self.now.subject.world().is_none() && self.now.progress.pending.is_none();
        let agent = if let Action::Lisp { agent, .. } = action { agent } else { 0 };
        if action == Action::Abandon {
            let volume = self.link.set_volume(Volume::Nothing);
            let ended = self.resume(Err(Error::Halt(Diagnostic::error(ABANDONED, ""))), gate);
            self.link.set_volume(volume);
            return ended.or_else(|error| {
                if matches!(&error, Error::Halt(it) if it.code == ABANDONED) { Ok(()) } else { Err(error) }
            });
        }
        self.supply_files(at, agent);
        self.now.progress.step += 1;
        let source = match action {
            Action::Lisp { text, .. } if is_free => Source::new(INPUT, &text),
            Action::Lisp { text, .. } => {
                if let Subject::World(world) = &mut self.now.subject {
                    world.agents_mut()[agent].open_senses();
                }
                let value = evaluate(self.now.subject.session_mut(agent), &text, &self.link);
                return self.finish_form(at, agent, value, gate, writes);
            }
            Action::Choose { model } => {
                let session = self.now.subject.session_mut(0);
                let name = session.symbols.read(&model);
                let mind = session.known_model(name.into())?;
                session.choose_model(Some(mind));
                return Ok(());
            }
            Action::Order { who, words } => {
                let Subject::World(world) = &mut self.now.subject else { return Ok(()) };
                return Ok(orders::give(world, &who, &words)?);
            }
            Action::Load | Action::Abandon => self.file.clone(),
        };
        self.drop_checkpoints_within(at);
        let (task, pause) = Task::start(self.now.subject.session_mut(0), source, &self.link)?;
        self.note_pause((at, 0), task, pause, gate, writes)
    }
}

impl Action {
    /// The start of what was typed for it.
    pub fn text(&self) -> Option<String> {
        const MOST_CHARACTERS: usize = 60;
        let whole = match self {
            Self::Load | Self::Abandon => return None,
            Self::Lisp { text, .. } => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Self::Choose { model } => format!("agent {model}"),
            Self::Order { who, words } => format!("order {who} {}", words.join(" ")),
        };
        Some(
            whole.char_indices().nth(MOST_CHARACTERS).map_or(whole.clone(), |(end, _)| format!("{}...", &whole[..end])),
        )
    }
}
