//! A tick with its minds on one side of the boundary and its bodies on the other.
//!
//! Where the bodies are in another engine, this world only mirrors what has been reported, for metrics and recordings.
//! It is never stepped.

use mindfield_embodied::{self as embodied, Message, Orders, Percepts, Sighting};
use mindfield_grammar::Diagnostic;
use mindfield_world::{BodyId, Vec2};

use super::agent::Given;
use super::observation::Observations;
use super::state::{Hit, Simulation};
use crate::recording::{Action, RecordedEvent};

/// What takes the place of the world's step when a run in another engine is played back.
pub(crate) trait Playback: Send + Sync {
    fn boxed(&self) -> Box<dyn Playback>;
    /// Takes the orders of the tick that ends, and gives the percepts of the next. False if there is none.
    fn advance(&mut self, simulation: &mut Simulation) -> Result<bool, Diagnostic>;
}

impl Clone for Box<dyn Playback> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

/// The state of a simulation whose bodies are in another engine.
#[derive(Clone, Default)]
pub(crate) struct Remote {
    /// Each agent's orders in this tick, if it gave any.
    pub(super) orders: Vec<(usize, Orders)>,
    /// Each reporting agent, and someone whom it sees.
    pub(super) seen: Vec<(usize, usize)>,
    pub(super) playback: Option<Box<dyn Playback>>,
    pub(super) has_run_out: bool,
}

impl Simulation {
    /// From now on only those minds run that are given percepts, and the engine says when the run is over.
    pub(crate) fn leave_bodies_to_engine(&mut self) {
        (self.remote, self.series, self.ended, self.timed_out) = (Some(Box::default()), None, false, false);
        self.agents.iter_mut().for_each(|agent| agent.is_remote = true);
    }

    /// Whether its bodies are in another engine.
    pub(crate) fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    /// Has each step take its percepts from `playback`.
    pub(crate) fn play_back(&mut self, playback: Box<dyn Playback>) {
        self.remote.get_or_insert_default().playback = Some(playback);
    }

    /// Sets what the minds will perceive in the next tick, and shows the bodies so in the mirror.
    pub(crate) fn give_percepts(&mut self, all: Vec<(usize, bool, Given)>) {
        let were_up: Vec<_> = (0..self.agents.len()).filter(|agent| self.is_up(*agent)).collect();
        let remote = self.remote.get_or_insert_default();
        remote.seen.clear();
        for (agent, _, Given { percepts, .. }) in &all {
            for sighting in &percepts.sightings {
                let id = BodyId(sighting.agent as u32);
                _ = self.world.place(id, sighting.position, sighting.heading);
                let body = self.world.body_mut(id);
                (body.velocity, body.stance, body.health) = (sighting.velocity, sighting.stance, sighting.up.into());
                remote.seen.extend(sighting.in_view.then_some((*agent, sighting.agent)));
            }
        }
        self.agents.iter_mut().for_each(|agent| agent.given = None);
        for (agent, is_up, given) in all {
            let (id, own) = (BodyId(agent as u32), given.percepts.own);
            _ = self.world.place(id, own.position, own.heading);
            let body = self.world.body_mut(id);
            (body.velocity, body.stance, body.ammunition) = (own.velocity, own.stance, own.ammunition);
            (body.suppression, body.fatigue, body.grenades) = (own.strain[0], own.strain[2], own.grenades);
            body.health = if is_up { (1.0 - own.strain[1]).max(f32::EPSILON) } else { 0.0 };
            self.agents[agent].given = Some(Box::new(given));
        }
        self.world.settle();
        let time = ((self.ticks + 1) * self.constants.tick) as f64 / 1000.0;
        let fallen = were_up.into_iter().filter(|agent| !self.world.bodies()[*agent].alive());
        self.hits.extend(fallen.map(|victim| Hit { time, by: victim, victim, fatal: true }));
    }

    /// Everyone who is among the sightings that have been given, and how.
    pub(crate) fn given_sightings(&self) -> impl Iterator<Item = (usize, Sighting)> {
        let given = self.agents.iter().filter_map(|agent| agent.given.as_ref());
        given.flat_map(|given| &given.percepts.sightings).map(|sighting| (sighting.agent, *sighting))
    }

    /// Starts the measures and each side's record afresh, from the percepts that have been given and not from where the scenario put people.
    pub(crate) fn restart_records(&mut self) {
        self.observations.iter_mut().flatten().for_each(Observations::clear);
        self.hits.iter_mut().for_each(|hit| hit.time = 0.0);
        self.observe(self.time());
        self.with_script(|script, simulation| script.restart(simulation));
        (self.ended, self.timed_out) = (false, false);
    }

    /// The orders that the minds gave in this tick.
    pub(crate) fn take_remote_orders(&mut self) -> Vec<(usize, Orders)> {
        self.remote.as_mut().map(|remote| std::mem::take(&mut remote.orders)).unwrap_or_default()
    }

    /// Counts and records a shot that the engine was told to fire.
    pub(crate) fn note_shot(&mut self, by: usize, at: Vec2, aimed: bool) {
        self.agents[by].tally.shots += 1;
        let (time, line) = (self.time() + self.tick(), [self.position(by).to_array(), at.to_array()]);
        if let Some(recorder) = &mut self.recorder {
            recorder.events.push(RecordedEvent { time, by, action: Action::Shot { line, aimed } });
        }
    }

    /// Passes a message to those whom it would reach in the mirror.
    pub(crate) fn pass_on(&mut self, sender: usize, message: Message) {
        self.send(sender, message.into());
    }

    /// In place of the world's step. False if the bodies are our own.
    pub(super) fn move_remote_bodies(&mut self) -> Result<bool, Diagnostic> {
        let Some(remote) = &mut self.remote else { return Ok(false) };
        if let Some(mut playback) = remote.playback.take() {
            let has_more = playback.advance(self);
            let remote = self.remote.get_or_insert_default();
            remote.playback = Some(playback);
            remote.has_run_out = !has_more?;
        }
        Ok(true)
    }

    /// One tick of this world as the engine of minds that run elsewhere. `minds` gets the percepts of every agent.
    pub(crate) fn step_as_engine(
        &mut self,
        minds: impl FnOnce(&Self, Vec<Percepts>) -> Result<Vec<(usize, Orders)>, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.open_tick()?;
        let (world, roster) = (&self.world, &self.constants.roster);
        let percepts = self.agents.iter_mut().zip(world.bodies()).map(|(agent, body)| {
            let (mut percepts, active) = (Percepts::default(), embodied::active_senses(agent.session()));
            agent.sense((world, body), roster, active, &mut percepts);
            percepts
        });
        let percepts = percepts.collect();
        for (agent, orders) in minds(self, percepts)? {
            self.carry_out(agent, orders, None);
        }
        self.end_tick()
    }
}
