//! What others may ask of a simulation, and change in it by hand.

use std::sync::Arc;

use indexmap::IndexSet;
use mindfield_embodied::words::ENEMY;
use mindfield_embodied::{Ground, Timings, symbol_of};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Seed, Value, sym};
use mindfield_world::{BodyId, Vec2, World};

use super::agent::Agent;
use super::observation::{Observations, Watch};
use super::state::{Hit, Side, Simulation};
use crate::file::{Item, Node};

/// The most columns that names are padded to in a trace.
const WIDEST_NAME: usize = 80;

impl Simulation {
    /// Seconds into the engagement.
    pub fn time(&self) -> f64 {
        (self.ticks * self.constants.tick) as f64 / 1e3
    }

    /// Seconds in a tick.
    pub fn tick(&self) -> f64 {
        self.constants.tick as f64 / 1e3
    }

    /// The root of this engagement's random streams. Derive a stream of your own with [`Seed::of`].
    pub fn seed(&self) -> Seed {
        self.constants.seed
    }

    /// How long the embodied modules take.
    pub fn timings(&self) -> Timings {
        self.constants.timings
    }

    /// Which engagement of the trial this is, from 0.
    pub fn engagement(&self) -> usize {
        self.series.as_ref().map_or(0, |series| series.finished.len())
    }

    /// Whether the last engagement has ended.
    pub fn is_over(&self) -> bool {
        self.ended && self.series.as_ref().is_none_or(|series| series.finished.len() + 1 == series.count)
    }

    /// Whether the engagement ran out of time before any end condition held.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// Whether every trial of its condition has this map.
    pub fn has_fixed_map(&self) -> bool {
        self.has_fixed_map
    }

    /// The map and its names.
    pub fn ground(&self) -> &Arc<Ground> {
        &self.constants.ground
    }

    /// The true state of the bodies. Metrics may read it; nothing that informs a mind may.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, to change by hand.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The sides.
    pub fn sides(&self) -> &[Side] {
        &self.constants.sides
    }

    /// The agents.
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    /// The agents, to give orders to.
    pub fn agents_mut(&mut self) -> &mut [Agent] {
        &mut self.agents
    }

    /// The index of the agent of this name.
    pub fn agent_called(&self, name: &str) -> Option<usize> {
        self.constants.roster.agent_called(symbol_of(name))
    }

    /// The agents whose productions test or ask the buffer of this name.
    pub(crate) fn users_of(&self, buffer: &str) -> Vec<usize> {
        let uses = |agent: &usize| self.agents[*agent].template().needs.buffers.contains(&symbol_of(buffer));
        (0..self.agents.len()).filter(uses).collect()
    }

    /// Where an agent truly is.
    pub fn position(&self, agent: usize) -> Vec2 {
        self.world.body(BodyId(agent as u32)).position()
    }

    /// Whether an agent has not fallen.
    pub fn is_up(&self, agent: usize) -> bool {
        self.world.body(BodyId(agent as u32)).alive()
    }

    /// Whether two agents' sides are at war.
    pub fn are_enemies(&self, a: usize, b: usize) -> bool {
        self.constants.roster.relation(a, b) == ENEMY
    }

    /// Every hit of this engagement, in order.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// Snaps a body to the free point nearest `position`. Its mind carries on, and so does any walk. False if
    /// there is no such point.
    pub fn place(&mut self, agent: usize, position: Vec2, heading: f32) -> bool {
        self.world.place(BodyId(agent as u32), position, heading).is_ok()
    }

    /// Every name that [`Self::select`] takes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let groups = self.agents.iter().map(Agent::group).chain(self.constants.empty_groups.iter().map(String::as_str));
        let shared: IndexSet<_> =
            self.sides().iter().map(|side| side.name.as_str()).chain(groups).chain(["everyone"]).collect();
        shared.into_iter().chain(self.agents.iter().map(Agent::name))
    }

    /// The agents, in order, that a value names: an agent, a group, a side, `everyone`, or a list of those.
    pub fn select(&self, node: &Node) -> Result<Vec<usize>, Diagnostic> {
        let roster = &self.constants.roster;
        let mut chosen = Vec::new();
        for node in node.list() {
            let name = node.text()?;
            let symbol = symbol_of(name);
            if name != "everyone" && !roster.knows(symbol) {
                return Err(node.unknown("agent, group or side", name, self.names()));
            }
            chosen.extend((0..self.agents.len()).filter(|agent| name == "everyone" || roster.includes(symbol, *agent)));
        }
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    }

    /// The same, for a name that a person typed.
    pub fn select_named(&self, name: &str) -> Result<Vec<usize>, Diagnostic> {
        let node = Node::read(&Source::new("", ""))?.with(Item::Text(name.to_owned()));
        self.select(&node).map_err(|mut fault| {
            (fault.source, fault.labels) = (None, Vec::new());
            fault
        })
    }

    /// The index of the side that a value names.
    pub fn select_side(&self, node: &Node) -> Result<usize, Diagnostic> {
        let (name, known) = (node.text()?, self.sides().iter().map(|side| &side.name));
        known.clone().position(|own| own == name).ok_or_else(|| node.unknown("side", name, known))
    }

    /// What a side has observed, if it keeps a record.
    pub fn observations(&self, side: usize) -> Option<&Observations> {
        self.observations[side].as_ref()
    }

    /// A side's record, which is started, without noise, if the scenario did not ask for one.
    pub fn observations_mut(&mut self, side: usize) -> &mut Observations {
        let (seed, time) = (self.constants.seed.of("watch").of(&self.constants.sides[side].name), self.time());
        self.observations[side].get_or_insert_with(|| {
            let mut observations = Observations::new(Watch::default(), seed);
            observations.update(&self.world, self.remote.as_ref().map(|remote| &remote.seen[..]), side, time);
            observations
        })
    }

    /// Turns on the ACT-R trace of an agent, a group or a side. [`Self::take_text`] collects it.
    pub fn trace(&mut self, who: &str) -> Result<(), Diagnostic> {
        for index in self.select_named(who)? {
            self.agents[index].keeps_text = true;
            self.agents[index].session_mut().set_parameter(sym::V, Value::T)?;
        }
        Ok(())
    }

    /// What the traced agents have printed since the last call, each line after its agent's name.
    pub fn take_text(&mut self) -> String {
        let widths = self.agents.iter().filter(|agent| agent.keeps_text).map(|agent| agent.name().len());
        let width = widths.max().unwrap_or(0).min(WIDEST_NAME);
        let mut text = String::new();
        for agent in self.agents.iter_mut().filter(|agent| agent.keeps_text) {
            let printed = agent.session_mut().console.take_text();
            text.extend(printed.lines().map(|line| format!("{:width$} {line}\n", agent.name())));
        }
        text
    }
}
