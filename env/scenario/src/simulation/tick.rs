//! One tick, from percepts to the world's next state.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mindfield_embodied::{Movement, Orders, Percepts, Situation};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::event::Event as MindEvent;
use mindfield_runtime::{Millis, Session};
use mindfield_world::{Body, BodyId, Event, PlannedRoute};
use rayon::prelude::*;

use super::agent::Agent;
use super::state::{Constants, Hit, Script, Simulation};

/// With fewer agents than this, handing their minds to other threads costs more than it saves.
const PARALLEL_FROM: usize = 64;
/// The most agents in one piece of work. Small pieces keep one thread from waiting long for the other.
const BATCH: usize = 32;
const MAX_WARNINGS: usize = 100;
/// The most figures that all minds together hold, besides the first few of each.
const MAX_FIGURES: usize = 2_000_000;
const UNCOUNTED_FIGURES: usize = 100;

/// What comes of one agent's tick.
struct TickResult {
    orders: Orders,
    /// The route for its movement, if that was searched for side by side with others.
    route: Option<PlannedRoute>,
    warnings: Vec<Diagnostic>,
}

impl TickResult {
    /// Nothing, where the agent simply carries on.
    fn of(agent: &mut Agent, body: &Body, until: Millis) -> Option<Self> {
        let warnings: Vec<_> = agent.take_warnings().collect();
        let orders = if body.alive() { agent.take_orders(until) } else { Orders::default() };
        (!orders.is_empty() || !warnings.is_empty()).then_some(Self { orders, route: None, warnings })
    }
}

/// The figures that all minds hold in one tick. Where everyone sees everyone, they grow as the square of the crowd.
#[derive(Default)]
struct FigureCount(AtomicUsize);

impl FigureCount {
    fn count(&self, agent: &Agent) -> Result<(), Diagnostic> {
        // Small shares cannot add up to much, and would have the threads contend for the count.
        let figures = Situation::of(agent.session()).figures().len().saturating_sub(UNCOUNTED_FIGURES);
        if figures == 0 { Ok(()) } else { Self::allow(self.0.fetch_add(figures, Ordering::Relaxed) + figures) }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        Self::allow(self.0.load(Ordering::Relaxed))
    }

    fn allow(figures: usize) -> Result<(), Diagnostic> {
        if figures <= MAX_FIGURES {
            return Ok(());
        }
        let message = format!("the crowd is too dense: its agents keep track of each other over {MAX_FIGURES} times");
        let help = "spread them out, shorten `sight_range` or `senses.memory`, or split up groups that are `linked`";
        Err(Diagnostic::error("scenario::too_large", message).with_help(help))
    }
}

impl Simulation {
    /// Runs to the end of the trial. A simulation that was built from code has none: use [`Self::run_for`].
    pub fn run(&mut self) -> Result<(), Diagnostic> {
        while !self.is_over() {
            self.step()?;
        }
        Ok(())
    }

    /// Runs for so many seconds, to the nearest tick, unless the trial ends first.
    pub fn run_for(&mut self, seconds: f64) -> Result<(), Diagnostic> {
        for _ in 0..(seconds / self.tick()).round() as u64 {
            if self.is_over() {
                break;
            }
            self.step()?;
        }
        Ok(())
    }

    /// Runs one tick, or the rest of one that was stopped. After the trial's end it does nothing.
    pub fn step(&mut self) -> Result<(), Diagnostic> {
        if self.thinking.is_some() || self.agents.len() < PARALLEL_FROM || self.ended {
            while !self.step_observed(|_, _, _| true)? {}
            return Ok(());
        }
        self.check_minds()?;
        self.begin_tick()?;
        let (world, Constants { roster, moderators, tick, .. }) = (&self.world, &*self.constants);
        let (until, figures) = ((self.ticks + 1) * tick, FigureCount::default());
        let mut waiting: Vec<_> = self.agents.iter_mut().map(Some).collect();
        let mut turns: Vec<_> = world
            .bodies_by_place()
            .filter_map(|body| Some((waiting.get_mut(body.id.index())?.take()?, body)))
            .collect();
        let live = |agent: &mut Agent, body: &Body, percepts: &mut Percepts| {
            figures.check()?;
            if agent.thinks(body) {
                agent.perceive((world, body), roster, moderators, percepts)?;
                figures.count(agent)?;
                while !agent.think(until, |_, _| true)? {}
            }
            let mut result = TickResult::of(agent, body, until);
            if let Some(result) = &mut result
                && let Some(Movement::GoTo { goal, .. }) = result.orders.movement
            {
                result.route = world.plan_route(body.id, goal).ok();
            }
            Ok(result)
        };
        let batch = |turns: &mut [(&mut Agent, &Body)]| -> Vec<(BodyId, Result<TickResult, Diagnostic>)> {
            Agent::prefetch(turns.iter().map(|(agent, _)| &**agent));
            let percepts = &mut Percepts::default();
            turns
                .iter_mut()
                .filter_map(|(agent, body)| Some((body.id, live(agent, body, percepts).transpose()?)))
                .collect()
        };
        let mut results: Vec<_> = turns.par_chunks_mut(BATCH).with_max_len(1).flat_map_iter(batch).collect();
        figures.check()?;
        results.sort_by_cached_key(|(id, _)| *id);
        for (id, result) in results {
            self.take_result(id.index(), result?);
        }
        self.end_tick()
    }

    /// As [`Self::step`] on one thread, but `allow` sees each event of each agent's mind first. If it refuses one,
    /// or a mind asks for a break, this gives false and the next call goes on from there. Stopping changes nothing.
    pub fn step_observed(
        &mut self,
        mut allow: impl FnMut(usize, &Session, &MindEvent) -> bool,
    ) -> Result<bool, Diagnostic> {
        if self.is_over() {
            return Ok(true);
        }
        self.check_minds()?;
        if self.ended {
            return self.next_engagement().map(|()| true);
        }
        if self.thinking.is_none() {
            self.begin_tick()?;
            let figures = FigureCount::default();
            for (agent, body) in self.agents.iter_mut().zip(self.world.bodies()).filter(|(it, body)| it.thinks(body)) {
                agent.perceive(
                    (&self.world, body),
                    &self.constants.roster,
                    &self.constants.moderators,
                    &mut self.scratch.0,
                )?;
                figures.count(agent)?;
            }
        }
        let until = (self.ticks + 1) * self.constants.tick;
        for index in self.thinking.unwrap_or(0)..self.agents.len() {
            self.thinking = Some(index);
            let thinks = self.agents[index].thinks(&self.world.bodies()[index]);
            if thinks && !self.agents[index].think(until, |session, event| allow(index, session, event))? {
                return Ok(false);
            }
        }
        self.thinking = None;
        for index in 0..self.agents.len() {
            if let Some(result) = TickResult::of(&mut self.agents[index], &self.world.bodies()[index], until) {
                self.take_result(index, result);
            }
        }
        self.end_tick().map(|()| true)
    }

    fn check_minds(&mut self) -> Result<(), Diagnostic> {
        self.agents.iter_mut().try_for_each(Agent::check_if_touched)
    }

    fn begin_tick(&mut self) -> Result<(), Diagnostic> {
        if !self.has_begun && !self.ended {
            // A hook may itself ask for percepts.
            self.has_begun = true;
            self.give_orders()?;
            self.run_hooks(false)?;
        }
        self.sense_for_controllers();
        Ok(())
    }

    /// Goes as far into the next tick as it can without any agent's acting.
    pub(super) fn open_tick(&mut self) -> Result<(), Diagnostic> {
        self.check_minds()?;
        if self.ended && !self.is_over() {
            self.next_engagement()?;
        }
        self.begin_tick()
    }

    fn with_script<T>(&mut self, work: impl FnOnce(&mut dyn Script, &mut Self) -> T) -> Option<T> {
        let mut script = self.script.take()?;
        let result = work(&mut *script, self);
        self.script = Some(script);
        Some(result)
    }

    fn give_orders(&mut self) -> Result<(), Diagnostic> {
        self.with_script(|script, simulation| script.give_orders(simulation)).unwrap_or(Ok(()))
    }

    fn run_hooks(&mut self, after: bool) -> Result<(), Diagnostic> {
        for index in 0..self.extensions.len() {
            if let Some(mut extension) = self.extensions[index].take() {
                let result = extension.hook(after, self);
                self.extensions[index] = Some(extension);
                result?;
            }
        }
        Ok(())
    }

    /// Hands an agent's orders to the world, and keeps what its mind warned of.
    fn take_result(&mut self, index: usize, TickResult { orders, route, warnings }: TickResult) {
        warnings.iter().for_each(|warning| self.warn(warning.one_line(), warning.code));
        self.carry_out(index, orders, route);
    }

    /// Adds a warning to the trial's outcome, while there is room.
    pub(crate) fn warn(&mut self, line: String, code: &'static str) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.insert(line, code);
        }
    }

    fn end_tick(&mut self) -> Result<(), Diagnostic> {
        let seconds = self.tick();
        self.world.step(seconds as f32);
        (self.ticks, self.has_begun) = (self.ticks + 1, false);
        let time = self.time();
        for (agent, body) in self.agents.iter_mut().zip(self.world.bodies()) {
            agent.tally.travelled += f64::from(body.velocity.length()) * seconds;
        }
        for event in self.world.events() {
            match *event {
                Event::Shot { shooter, .. } => self.agents[shooter.index()].tally.shots += 1,
                Event::Hit { by, victim, killed, .. } => {
                    self.hits.push(Hit { time, by: by.index(), victim: victim.index(), fatal: killed })
                }
                _ => {}
            }
        }
        self.observe(time);
        self.run_hooks(true)?;
        self.with_script(|script, simulation| script.review(simulation));
        if self.ended {
            self.give_orders()?;
        }
        self.sample_tracks();
        self.record_tick();
        Ok(())
    }

    /// Becomes the trial's next engagement.
    fn next_engagement(&mut self) -> Result<(), Diagnostic> {
        let outcome = Arc::new(self.engagement_outcome());
        let Some(mut series) = self.series.take() else { return Ok(()) };
        series.finished.push(outcome);
        let next = (series.start)(series.finished.len(), self.agents.clone())?;
        let last = std::mem::replace(self, next);
        (self.series, self.warnings) = (Some(series), last.warnings);
        last.tracks.inspect(|_| self.keep_tracks());
        last.recorder.inspect(|recorder| self.record_minds(&recorder.asked_for));
        Ok(())
    }

    /// Has the agents that learn take over the minds of those of the last engagement, and keeps any trace on.
    pub(crate) fn inherit(&mut self, veterans: Vec<Agent>) -> Result<(), Diagnostic> {
        for veteran in veterans {
            if let Some(index) = self.agent_called(veteran.name()) {
                if veteran.controller.is_some() {
                    self.control(index);
                }
                if veteran.keeps_text {
                    self.trace(veteran.name())?;
                }
                self.agents[index].inherit(veteran, &self.constants.moderators)?;
            }
        }
        Ok(())
    }
}
