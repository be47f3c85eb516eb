//! Carrying agents from one simulation into another that has the same roster, as a predictor does with its own side.

use std::sync::Arc;

use mindfield_runtime::{Millis, Seed};
use mindfield_world::{Body, BodyId, ByTerrain, UnitKind};

use super::agent::Agent;
use super::cast::Cast;
use super::state::{Side, Simulation};

/// One agent's mind and body between two ticks.
#[derive(Clone)]
pub(crate) struct Member {
    pub agent: Agent,
    pub body: Body,
    /// The time in the simulation that it was taken from.
    now: Millis,
}

impl Simulation {
    /// A cast with this simulation's ground, sides and timings, and nobody in it. Its sides keep no record.
    pub(crate) fn empty_cast(&self, seed: Seed) -> Cast {
        Cast {
            tick: self.tick(),
            timings: self.constants.timings,
            moderators: self.constants.moderators.clone(),
            sides: self.sides().iter().map(|side| Side { watch: None, ..side.clone() }).collect(),
            empty_groups: self.constants.empty_groups.clone(),
            ..Cast::new(Arc::clone(self.ground()), seed)
        }
    }

    /// A copy of one agent, which nothing records.
    pub(crate) fn member(&self, agent: usize) -> Member {
        let (agent, body) = (self.agents[agent].detached(), self.world.bodies()[agent].clone());
        Member { agent, body, now: self.ticks * self.constants.tick }
    }

    /// Puts a member in the place of the agent with its index. Its mind's clock carries on from where it was.
    pub(crate) fn graft(&mut self, member: &Member) {
        let agent = &mut self.agents[member.body.id.index()];
        agent.clone_from(&member.agent);
        agent.shift_epoch(member.now - self.ticks * self.constants.tick);
        self.world.replace_body(member.body.clone());
    }

    /// Takes an agent out of play: it does nothing, and nobody sees it.
    pub(crate) fn withdraw(&mut self, agent: usize) {
        let body = self.world.body_mut(BodyId(agent as u32));
        let terrain_visibility = ByTerrain { open: 0.0, road: 0.0, forest: 0.0, town: 0.0, defensive: 0.0 };
        (body.health, body.kind) = (0.0, Arc::new(UnitKind { terrain_visibility, ..(*body.kind).clone() }));
    }

    /// Gives every mind and body a new stream of luck.
    pub(crate) fn reseed(&mut self, seed: Seed) {
        self.world.reseed(seed.of("world").0);
        self.agents.iter_mut().zip(0..).for_each(|(agent, index)| agent.reseed(seed.nth(index)));
    }
}
