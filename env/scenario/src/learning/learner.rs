//! One controlled agent between two steps: what it has perceived since the last, and how it acts on a row of choices.

use mindfield_embodied::{Percepts, Refusals};
use mindfield_grammar::Diagnostic;

use super::action::{self, PARTS};
use super::observation::{self, Sources};
use super::surroundings::Surroundings;
use crate::simulation::Simulation;

#[derive(Clone)]
pub(super) struct Learner {
    pub agent: usize,
    around: Surroundings,
    /// The sounds, messages and refusals of all the ticks of the last step. Each is perceived for only one.
    passing: Percepts,
}

impl Learner {
    pub fn new(agent: usize) -> Self {
        Self { agent, around: Surroundings::default(), passing: Percepts::default() }
    }

    /// Takes in a tick that has been opened.
    pub fn note(&mut self, simulation: &Simulation) {
        let (now, all) = (&simulation.last_perceived(self.agent).percepts, &mut self.passing);
        all.sounds.extend(&now.sounds);
        all.messages.extend_from_slice(&now.messages);
        let (new, old) = (now.refusals, all.refusals);
        all.refusals = Refusals {
            door: new.door.or(old.door),
            movement: new.movement.or(old.movement),
            attack: new.attack.or(old.attack),
        };
    }

    /// The same for the tick that starts a step, whose observation it writes to `row`.
    pub fn observe(&mut self, simulation: &Simulation, words: &[String], row: &mut [f32]) {
        let (perceived, map) = (simulation.last_perceived(self.agent), simulation.ground().map());
        self.around = Surroundings::of(perceived, map);
        self.note(simulation);
        let (is_up, time) = (simulation.is_up(self.agent), simulation.time() as f32);
        let Self { around, passing, .. } = &*self;
        observation::write(Sources { perceived, passing, around, map, words, is_up, time }, row);
        self.passing.sounds.clear();
        self.passing.messages.clear();
        self.passing.refusals = Refusals::default();
    }

    /// Gives the orders for choices that were made on its last observation.
    pub fn act(&self, simulation: &mut Simulation, words: &[String], choices: [u8; PARTS]) -> Result<(), Diagnostic> {
        if choices == [0; PARTS] || !simulation.is_up(self.agent) {
            return Ok(());
        }
        let percepts = &simulation.last_perceived(self.agent).percepts;
        let mut orders = action::orders(choices, percepts, &self.around, simulation.ground().map(), words);
        // A word that is chosen again while the last is being sent would only queue up behind it.
        orders.message = orders.message.filter(|_| !simulation.is_sending(self.agent));
        simulation.order(self.agent, orders)
    }
}
