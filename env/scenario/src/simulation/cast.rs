//! Building a simulation from code: a ground, sides, and recruits with minds that are already loaded.

use std::collections::HashMap;
use std::sync::Arc;

use mindfield_embodied::{BodySetup, Ground, Moderators, Profile, Roster, Timings, learn_names};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::{Vec2, World};

use super::agent::{Agent, Recruit};
use super::observation::Observations;
use super::state::{Constants, Side, Simulation};

/// The most agents in one simulation.
pub const MAX_AGENTS: usize = 20_000;
const MAX_SIDES: usize = 255;

/// Everything that a [`Simulation`] is built from.
#[derive(Clone)]
pub struct Cast {
    /// The map and its names.
    pub ground: Arc<Ground>,
    /// The root of every random stream.
    pub seed: Seed,
    /// Seconds in a tick.
    pub tick: f64,
    /// How long the embodied modules take.
    pub timings: Timings,
    /// How suppression, injury and fatigue shift parameters.
    pub moderators: Moderators,
    /// The sides.
    pub sides: Vec<Side>,
    /// The agents, whose indices these become.
    pub recruits: Vec<Recruit>,
    /// Groups without members, which measures may still name.
    pub empty_groups: Vec<String>,
}

impl Cast {
    /// An empty cast with ticks of 100 ms.
    pub fn new(ground: Arc<Ground>, seed: Seed) -> Self {
        let (timings, moderators) = Default::default();
        Self {
            ground,
            seed,
            tick: 0.1,
            timings,
            moderators,
            sides: Vec::new(),
            recruits: Vec::new(),
            empty_groups: Vec::new(),
        }
    }

    /// The index of the side of this name, which is added if it is new.
    pub fn side(&mut self, name: &str) -> usize {
        self.sides.iter().position(|side| side.name == name).unwrap_or_else(|| {
            self.sides.push(Side { name: name.to_owned(), ..Side::default() });
            self.sides.len() - 1
        })
    }

    /// Makes two sides each other's enemies.
    pub fn set_hostile(&mut self, a: usize, b: usize) {
        for (side, enemy) in [(a, b), (b, a)] {
            if side != enemy && !self.sides[side].enemies.contains(&enemy) {
                self.sides[side].enemies.push(enemy);
            }
        }
    }

    /// The simulation at time zero. It has no end: step it for as long as needed.
    pub fn build(mut self) -> Result<Simulation, Diagnostic> {
        let fault = |message: String, help: &str| Diagnostic::error("scenario::cast", message).with_help(help);
        if self.sides.is_empty() {
            self.side("side");
        }
        if self.sides.len() > MAX_SIDES || self.recruits.iter().any(|recruit| recruit.side >= self.sides.len()) {
            return Err(fault(
                format!("every agent must be on one of at most {MAX_SIDES} sides"),
                "give several groups the same `side`",
            ));
        }
        let profiles = self.recruits.iter().map(|Recruit { name, group, side, kind, .. }| Profile {
            name,
            group,
            side: *side,
            kind,
        });
        let sides = self.sides.iter().map(|side| (side.name.as_str(), &side.enemies[..]));
        let roster = Arc::new(Roster::new(profiles, sides, self.empty_groups.iter().map(String::as_str)));
        if !roster.has_distinct_names() {
            return Err(fault(
                "two agents have the same name".to_owned(),
                "rename a group; letter case does not count",
            ));
        }

        let mut world = World::new(Arc::clone(self.ground.map()), self.seed.of("world").0);
        // Agents with the same mind share one table of the names in this cast.
        let mut vocabularies = HashMap::new();
        let mut agents = Vec::with_capacity(self.recruits.len());
        for (index, mut recruit) in self.recruits.into_iter().enumerate() {
            let Vec2 { x, y } = recruit.position;
            let id = world
                .spawn(Arc::clone(&recruit.kind), recruit.side as u8, recruit.position, recruit.heading)
                .map_err(|cause| {
                    fault(
                        format!("`{}` cannot start at {x:.1}, {y:.1}: {cause}", recruit.name),
                        "place it on free ground",
                    )
                })?;
            let seed = self.seed.of(&recruit.name);
            world.reseed_body(id, seed.of("body").0);
            let body = world.body_mut(id);
            (body.speed_factor, body.stance) = (recruit.speed, recruit.stance);
            body.ammunition = recruit.ammunition.unwrap_or(body.ammunition);
            body.grenades = recruit.grenades.unwrap_or(body.grenades);
            let setup = BodySetup {
                senses: recruit.senses,
                timings: self.timings,
                seed: seed.of("senses"),
                ..BodySetup::new(index, Arc::clone(&self.ground), Arc::clone(&roster))
            };
            recruit.mind = recruit.mind.for_agent(seed.of("loading"))?;
            let mut session = recruit.mind.session.clone();
            session.symbols = (vocabularies.entry(Arc::as_ptr(&recruit.mind)))
                .or_insert_with(|| {
                    learn_names(&mut session, &self.ground, &roster);
                    session.symbols.clone()
                })
                .clone();
            agents.push(Agent::new(recruit, session, setup, seed.of("mind"), &self.moderators)?);
        }
        let observations = self
            .sides
            .iter()
            .map(|side| side.watch.map(|watch| Observations::new(watch, self.seed.of("watch").of(&side.name))));
        let observations = observations.collect();
        let constants = Constants {
            ground: self.ground,
            seed: self.seed,
            tick: (self.tick * 1e3).round().max(1.0) as i64,
            timings: self.timings,
            moderators: self.moderators,
            sides: self.sides,
            roster,
            empty_groups: self.empty_groups,
        };
        Ok(Simulation::new(constants, world, agents, observations))
    }
}
