//! Going forward: events, ticks, the journal's entries, and the forms that wait on runs.

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::time::END_OF_TIME;
use mindfield_runtime::{Error, Evaluation, Result, Stop, Value};

use super::journal::Action;
use super::moment::{Moment, Pending, Target};
use super::orders::give_order;
use super::stop_conditions::{Destination, Halt, Next, StopConditions};
use super::timeline::Timeline;
use super::typed::{evaluate, printed_values};
use crate::debugger::fault::{self, INPUT};
use crate::debugger::link::{INTERRUPTED, Verbosity};
use crate::debugger::reply::Message;

const ABANDONED: &str = "repl::abandoned";
/// How many steps of an endless instant are kept.
const STEPS_OF_LOOP: u64 = 1000;

impl Timeline {
    /// Goes forward until the conditions give a reason to stop.
    pub fn advance(&mut self, conditions: &mut StopConditions) -> fault::Result<Halt> {
        let verbosity = self.link.set_verbosity(Verbosity::All);
        conditions.set_out(&self.now.progress);
        let halt = loop {
            let (step, is_again) = (self.step(), self.step() < self.furthest_step);
            let quiet = if is_again { Verbosity::Nothing } else { Verbosity::Warnings };
            self.link.set_verbosity(if conditions.is_shown { Verbosity::All } else { quiet });
            let halt = self.take_turn(conditions, is_again);
            self.furthest_step = self.furthest_step.max(self.step());
            self.send_notes(conditions);
            match halt {
                Ok(None) => {}
                Ok(Some(halt)) => break Ok(halt),
                Err(Error::Halt(fault)) if [INTERRUPTED, "run::endless_instant"].contains(&fault.code) => {
                    break self.undo(
                        step.max((self.step() - 1).min(conditions.moved_at + STEPS_OF_LOOP)),
                        is_again,
                        fault,
                    );
                }
                Err(error) => {
                    let fault = self.note_fault(error.into(), is_again);
                    // What failed the first time fails again on the way to somewhere later.
                    if !is_again || conditions.is_shown || self.step() <= step {
                        break Ok(Halt::Fault(fault));
                    }
                }
            }
        };
        conditions.rest_at.take().inspect(|&time| self.now.wait_until(time));
        self.link.set_verbosity(verbosity);
        let flushed = self.flush_files();
        self.files.end_recording(&self.now);
        flushed.and(halt)
    }

    fn note_fault(&mut self, fault: Diagnostic, is_again: bool) -> Diagnostic {
        if !is_again {
            self.failed_steps.push(self.step());
        } else if !self.failed_steps.contains(&self.step()) {
            self.new_fault.get_or_insert_with(|| fault.clone());
        }
        fault
    }

    /// Goes quietly to a step.
    pub fn seek(&mut self, step: u64) -> fault::Result<Halt> {
        if step < self.step() {
            self.restore(|it| it.progress.step <= step);
        }
        self.advance(&mut StopConditions::quiet(Destination::Step(step)))
    }

    /// Leaves a step that was cut short, and so could not be repeated, for the one before it.
    fn undo(&mut self, step: u64, is_again: bool, fault: Diagnostic) -> fault::Result<Halt> {
        self.link.take_interrupt();
        self.seek(step)?;
        if !is_again {
            self.forget_future();
        }
        Ok(Halt::Fault(fault))
    }

    fn flush_files(&mut self) -> fault::Result {
        (0..self.now.target.count()).try_for_each(|agent| Ok(self.now.target.session_mut(agent).flush_files()?))
    }

    fn send_notes(&mut self, conditions: &mut StopConditions) {
        if let Target::Model(session) = &mut self.now.target {
            session.console.flush();
        }
        for (index, mut message) in conditions.notes.drain(..) {
            if let Message::Event { agent, .. } | Message::Watch { agent, .. } = &mut message {
                *agent = self.now.target.world().map(|world| world.agents()[index].name().to_owned());
            }
            self.link.send(message);
        }
    }

    /// Does whatever is due next. Gives a reason to stop, if there is one.
    fn take_turn(&mut self, conditions: &mut StopConditions, is_again: bool) -> Result<Option<Halt>> {
        let next_period = self.files.prepare(&mut self.now, is_again)?;
        (0..self.now.target.count()).for_each(|agent| _ = self.now.target.session_mut(agent).want_every_event(true));
        let (step, progress) = (self.step(), &self.now.progress);
        let next_entry = self.journal.get(progress.applied).map_or(u64::MAX, |entry| entry.step);
        let end = if let Destination::Step(end) = conditions.destination { end } else { u64::MAX };
        if step >= end {
            return Ok(Some(Halt::Reached));
        }
        if step >= next_entry {
            return self.apply_entry(conditions, is_again).map(|()| None);
        }
        if conditions.destination == Destination::Return && progress.pending.is_none() {
            return Ok(Some(Halt::Reached));
        }
        if conditions.wants_checkpoint(step) {
            self.keep_checkpoint();
            conditions.note_checkpoint(step);
        }
        conditions.next_due =
            next_entry.min(next_period).min(end).min(if is_again { self.furthest_step } else { u64::MAX });
        match self.now.target {
            Target::Model(_) => self.run_model(conditions),
            Target::World(_) => self.run_world(conditions),
        }
    }

    fn run_model(&mut self, conditions: &mut StopConditions) -> Result<Option<Halt>> {
        let (Moment { target, progress }, link) = (&mut self.now, &*self.link);
        let (session, before) = (target.session_mut(0), progress.step);
        let stop = match progress.pending.as_ref().and_then(|pending| pending.ended.clone()) {
            Some(ended) => ended,
            None => {
                let run = session.run_observed(END_OF_TIME, |session, event| {
                    conditions.admits(
                        progress,
                        &Next { agent: 0, session, event, time: event.time(), in_world: false },
                        link,
                    )
                });
                conditions.points.look(0, session, &mut conditions.notes);
                match (run.map(|run| run.stop), &mut progress.pending) {
                    (Err(Error::Halt(fault)), _) => return Err(Error::Halt(fault)),
                    (ended @ (Ok(Stop::Break) | Err(_)), Some(pending)) => pending.ended = Some(ended),
                    (Ok(Stop::Break), None) => return Ok(conditions.is_shown.then_some(Halt::Break)),
                    (Err(error), None) => return Err(error),
                    // Whatever is due at this step comes before the end of the run.
                    (Ok(Stop::NoEvents), _) if progress.step == before => {
                        return self.end_run(conditions, Ok(Stop::NoEvents));
                    }
                    _ if std::mem::take(&mut conditions.past_limit) && progress.step == before => {
                        return self.end_run(conditions, Ok(Stop::TimeLimit));
                    }
                    _ => {}
                }
                return Ok(conditions.halt.take());
            }
        };
        self.end_run(conditions, stop)
    }

    fn end_run(&mut self, conditions: &mut StopConditions, stop: Result<Stop>) -> Result<Option<Halt>> {
        let progress = &self.now.progress;
        let limit =
            progress.pending.as_ref().filter(|_| matches!(stop, Ok(Stop::TimeLimit))).map(|pending| pending.limit);
        let elapsed = limit.map_or(self.now.elapsed(), |limit| progress.past + limit);
        if let Some(halt) = stop.is_ok().then(|| conditions.halt_at_rest(progress, elapsed, &self.link)).flatten() {
            if let (Destination::Time(time), Halt::Reached) = (conditions.destination, &halt) {
                conditions.rest_at = Some(time - progress.past);
            }
            return Ok(Some(halt));
        }
        if progress.pending.is_none() {
            return Ok(Some(Halt::Idle));
        }
        self.resume(stop, conditions).map(|()| None)
    }

    fn run_world(&mut self, conditions: &mut StopConditions) -> Result<Option<Halt>> {
        let (clock, elapsed) = (self.now.target.clock(), self.now.elapsed());
        let (Moment { target: Target::World(world), progress }, link) = (&mut self.now, &*self.link) else {
            return Ok(None);
        };
        if progress.mid_tick.is_none() {
            let tick = (world.tick() * 1e3).round() as i64;
            let passed =
                conditions.points.time_within(clock - tick + 1, clock).filter(|_| progress.step != conditions.start.0);
            let halt = passed
                .map(|(_, hit)| Halt::Breakpoint(hit))
                .or_else(|| conditions.halt_at_rest(progress, elapsed, link));
            if let Some(halt) = halt.or(world.is_over().then_some(Halt::Idle)) {
                return Ok(Some(halt));
            }
            (progress.mid_tick, progress.step) = (Some(clock), progress.step + 1);
        }
        let epochs: Vec<_> = world.agents().iter().map(|agent| agent.epoch()).collect();
        let mut refused = false;
        let ended = world.step_observed(|agent, session, event| {
            let next = Next { agent, session, event, time: event.time() - epochs[agent], in_world: true };
            refused = !conditions.admits(progress, &next, link);
            !refused
        });
        if ended? {
            (progress.mid_tick, progress.step) = (None, progress.step + 1);
            self.now.note_restart(clock);
            return Ok(None);
        }
        Ok(conditions.halt.take().or((!refused && conditions.is_shown).then_some(Halt::Break)))
    }

    fn resume(&mut self, stop: Result<Stop>, conditions: &mut StopConditions) -> Result {
        let Some(Pending { entry, .. }) = self.now.progress.pending.take() else { return Ok(()) };
        let (clock, prints) = (self.now.target.clock(), self.link.prints());
        let evaluation = self.now.target.session_mut(0).resume_evaluation(stop);
        self.now.progress.step += 1;
        self.now.note_restart(clock);
        self.note_evaluation(entry, evaluation, conditions, prints)
    }

    fn note_evaluation(
        &mut self,
        entry: usize,
        evaluation: Evaluation,
        conditions: &mut StopConditions,
        prints: u64,
    ) -> Result {
        match evaluation {
            Evaluation::Paused { limit, single } => {
                self.now.progress.pending = Some(Pending { entry, limit, single, ended: None })
            }
            Evaluation::Done(value) => self.finish_form(entry, 0, value, conditions, prints)?,
        }
        Ok(())
    }

    fn finish_form(
        &mut self,
        entry: usize,
        agent: usize,
        value: Result<Value>,
        conditions: &mut StopConditions,
        prints: u64,
    ) -> Result {
        let value = value?;
        if let Action::Lisp { bare, .. } = self.journal[entry].action
            && conditions.is_shown
        {
            let values = printed_values(self.now.target.session(agent), value);
            let has_printed = bare && self.link.prints() > prints;
            if conditions.asked == Some(entry) {
                conditions.answer = Some((values, has_printed));
            } else if !has_printed {
                self.link.send(Message::Values(values));
            }
        }
        Ok(())
    }

    fn apply_entry(&mut self, conditions: &mut StopConditions, is_again: bool) -> Result {
        let at = self.now.progress.applied;
        let action = self.journal[at].action.clone();
        self.now.wait_until(self.journal[at].clock);
        if let Some(text) = action.text().filter(|_| is_again && conditions.is_shown) {
            self.link.send(Message::Repeated(text));
        }
        let clock = self.now.target.clock();
        self.now.progress.applied += 1;
        let done = self.perform(at, action, conditions);
        self.now.note_restart(clock);
        if !matches!(done, Err(Error::Halt(_))) {
            self.send_notes(conditions);
            self.keep_checkpoint();
        }
        conditions.moved_at = self.step();
        done
    }

    /// Takes an action, as one step.
    fn perform(&mut self, at: usize, action: Action, conditions: &mut StopConditions) -> Result {
        let prints = self.link.prints();
        let is_free = self.now.target.world().is_none() && self.now.progress.pending.is_none();
        let agent = if let Action::Lisp { agent, .. } = action { agent } else { 0 };
        if action == Action::Abandon {
            let verbosity = self.link.set_verbosity(Verbosity::Nothing);
            let ended = self.resume(Err(Error::Halt(Diagnostic::error(ABANDONED, ""))), conditions);
            self.link.set_verbosity(verbosity);
            return ended.or_else(|error| {
                if matches!(&error, Error::Halt(it) if it.code == ABANDONED) { Ok(()) } else { Err(error) }
            });
        }
        self.now.progress.step += 1;
        let source = match action {
            Action::Lisp { text, .. } if is_free => Source::new(INPUT, &text),
            Action::Lisp { text, .. } => {
                if let Target::World(world) = &mut self.now.target {
                    world.agents_mut()[agent].open_senses();
                }
                let value = evaluate(self.now.target.session_mut(agent), &text, &self.link);
                return self.finish_form(at, agent, value, conditions, prints);
            }
            Action::Choose { model } => {
                let session = self.now.target.session_mut(0);
                let name = session.symbols.read(&model);
                let mind = session.known_model(name.into())?;
                session.choose_model(Some(mind));
                return Ok(());
            }
            Action::Order { who, words } => {
                let Target::World(world) = &mut self.now.target else { return Ok(()) };
                return Ok(give_order(world, &who, &words)?);
            }
            Action::Load | Action::Abandon => self.file.clone(),
        };
        let session = self.now.target.session_mut(0);
        session.console.set_host(Some(self.link.clone()));
        let evaluation = session.begin_evaluation(&source);
        self.note_evaluation(at, evaluation, conditions, prints)
    }
}
