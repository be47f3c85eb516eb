//! Building a simulation from code: a ground, sides, and recruits with minds that are already loaded.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Symbol;
use mindfield_world::{Stance, UnitKind, Vec2, World};

use super::{Agent, Observations, Simulation, Stage, Watch};
use crate::embodied::words::{ENEMY, FRIEND, NEUTRAL, SELF};
use crate::embodied::{Embodiment, Situation, concerns_strangers};
use crate::{Facts, Ground, Moderators, Seed, Senses, Template, Timings, ground, symbol_of};

/// The most agents in one simulation.
pub const MOST_AGENTS: usize = 20_000;
const MOST_SIDES: usize = 255;

/// Agents who know each other as friends.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// Its name.
    pub name: String,
    /// The sides that it is at war with, by index. All others are neutral.
    pub enemies: Vec<usize>,
    /// How it keeps a record of what it observes, if it does.
    pub watch: Option<Watch>,
}

/// One agent to be.
#[derive(Clone)]
pub struct Recruit {
    /// The name that rule files know it by.
    pub name: String,
    /// Its group. Rank within a group follows the order of the cast.
    pub group: String,
    /// Its side, by index.
    pub side: usize,
    /// Its body.
    pub kind: Arc<UnitKind>,
    /// Its mind.
    pub mind: Arc<Template>,
    /// Where it starts.
    pub position: Vec2,
    /// Which way it faces, in radians.
    pub heading: f32,
    /// Its goal, as [`Agent::give_goal`] takes it.
    pub goal: Option<Facts>,
    /// Chunks to add to its memory.
    pub memories: Vec<Facts>,
    /// Parameters to set in its copy of the mind.
    pub parameters: Facts,
    /// A factor on all its speeds.
    pub speed: f32,
    /// Its stance.
    pub stance: Stance,
    /// Rounds, in place of its kind's.
    pub ammunition: Option<u32>,
    /// Grenades, in place of its kind's.
    pub grenades: Option<u32>,
    /// Its senses.
    pub senses: Senses,
    /// Whether its mind carries over to the next engagement.
    pub learns: bool,
    /// The class of its track.
    pub class: Option<String>,
}

impl Recruit {
    /// A recruit of the first side at the origin, with nothing but its rule files' own goal and memories.
    pub fn new(name: &str, group: &str, kind: Arc<UnitKind>, mind: Arc<Template>) -> Self {
        Self {
            name: name.to_owned(),
            group: group.to_owned(),
            side: 0,
            kind,
            mind,
            position: Vec2::ZERO,
            heading: 0.0,
            goal: None,
            memories: Vec::new(),
            parameters: Facts::default(),
            speed: 1.0,
            stance: Stance::Standing,
            ammunition: None,
            grenades: None,
            senses: Senses::default(),
            learns: false,
            class: None,
        }
    }
}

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
        if self.sides.len() > MOST_SIDES || self.recruits.iter().any(|recruit| recruit.side >= self.sides.len()) {
            return Err(fault(
                format!("every agent must be on one of at most {MOST_SIDES} sides"),
                "give several groups the same `side`",
            ));
        }
        let roster = Arc::new(Roster::new(&self));
        if roster.by_name.len() < self.recruits.len() {
            return Err(fault(
                "two agents have the same name".to_owned(),
                "rename a group; letter case does not count",
            ));
        }
        let names = self.recruits.iter().flat_map(|recruit| [&*recruit.name, &recruit.group, &recruit.kind.name]);
        let names = names.chain(self.sides.iter().map(|side| side.name.as_str())).map(ground::stem);
        let stems: indexmap::IndexSet<_> = names.chain(self.ground.stems().iter().cloned()).collect();

        let mut world = World::new(Arc::clone(self.ground.map()), self.seed.of("world").0);
        // Agents with the same mind share one table of the names in this cast.
        let mut vocabularies = HashMap::new();
        let mut agents = Vec::with_capacity(self.recruits.len());
        let is_telling = |word: &Symbol| concerns_strangers(*word) || roster.by_name.contains_key(word);
        let told_by_places: Vec<_> = self.ground.slot_words().iter().copied().filter(is_telling).collect();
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
            let situation =
                Situation::new(index, Arc::clone(&self.ground), Arc::clone(&roster), recruit.senses, self.timings);
            recruit.mind = recruit.mind.for_agent(seed.of("loading"))?;
            let needs = &recruit.mind.needs;
            let mut embodiment = Embodiment::new(situation, needs.uses, seed.of("senses"));
            needs.words.iter().chain(&told_by_places).for_each(|word| embodiment.expect(*word));
            let mut session = recruit.mind.session.clone();
            session.symbols = (vocabularies.entry(Arc::as_ptr(&recruit.mind)))
                .or_insert_with(|| {
                    stems.iter().for_each(|stem| _ = session.symbols.intern(stem));
                    session.symbols.clone()
                })
                .clone();
            agents.push(Agent::new(recruit, session, embodiment, seed.of("mind"), &self.moderators)?);
        }
        let observations = self
            .sides
            .iter()
            .map(|side| side.watch.map(|watch| Observations::new(watch, self.seed.of("watch").of(&side.name))));
        let observations = observations.collect();
        let stage = Stage {
            ground: self.ground,
            seed: self.seed,
            tick: (self.tick * 1e3).round().max(1.0) as i64,
            timings: self.timings,
            moderators: self.moderators,
            sides: self.sides,
            roster,
            empty_groups: self.empty_groups,
        };
        Ok(Simulation::new(stage, world, agents, observations))
    }
}

/// What anyone who attends to an agent can tell of it.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Symbol,
    pub side: usize,
    pub group: usize,
    pub unit: Symbol,
    pub armed: bool,
}

/// Who is who, by the symbols that rule files use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    pub members: Vec<Member>,
    pub by_name: HashMap<Symbol, usize>,
    /// Each group's name and members.
    pub groups: Vec<(Symbol, Vec<usize>)>,
    pub sides: Vec<Symbol>,
    enemies: Vec<Vec<usize>>,
}

impl Roster {
    fn new(cast: &Cast) -> Self {
        let mut groups = IndexMap::<Symbol, Vec<usize>>::new();
        let mut members = Vec::new();
        for (index, recruit) in cast.recruits.iter().enumerate() {
            let entry = groups.entry(symbol_of(&recruit.group));
            let (name, unit) = (symbol_of(&recruit.name), symbol_of(&recruit.kind.name));
            members.push(Member {
                name,
                side: recruit.side,
                group: entry.index(),
                unit,
                armed: recruit.kind.weapon.is_some(),
            });
            entry.or_default().push(index);
        }
        cast.empty_groups.iter().for_each(|name| _ = groups.entry(symbol_of(name)).or_default());
        Self {
            by_name: members.iter().enumerate().map(|(index, member)| (member.name, index)).collect(),
            members,
            groups: groups.into_iter().collect(),
            sides: cast.sides.iter().map(|side| symbol_of(&side.name)).collect(),
            enemies: cast.sides.iter().map(|side| side.enemies.clone()).collect(),
        }
    }

    /// One agent, for a mind that is in no simulation.
    pub fn alone() -> Self {
        let members = vec![Member { name: SELF, side: 0, group: 0, unit: SELF, armed: false }];
        Self { members, groups: vec![(SELF, vec![0])], sides: vec![SELF], enemies: vec![Vec::new()], ..Self::default() }
    }

    /// What `other` truly is to `agent`: `friend`, `enemy` or `neutral`.
    pub fn relation(&self, agent: usize, other: usize) -> Symbol {
        match (self.members[agent].side, self.members[other].side) {
            (own, theirs) if own == theirs => FRIEND,
            (own, theirs) if self.enemies[own].contains(&theirs) => ENEMY,
            _ => NEUTRAL,
        }
    }

    /// Whether a name is an agent's, a group's or a side's.
    pub fn knows(&self, name: Symbol) -> bool {
        self.by_name.contains_key(&name)
            || self.sides.contains(&name)
            || self.groups.iter().any(|(own, _)| *own == name)
    }

    /// Whether a name is this agent's, its group's or its side's.
    pub fn includes(&self, name: Symbol, agent: usize) -> bool {
        let member = &self.members[agent];
        [member.name, self.groups[member.group].0, self.sides[member.side]].contains(&name)
    }
}
