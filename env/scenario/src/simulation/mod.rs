//! Minds in a world, as one plain value that is stepped tick by tick.
//!
//! In each tick the world hands every agent its percepts; the minds run to the tick's end, side by side and touching
//! nothing shared; and the world takes their orders in the order of the agents. So a clone has the same future as
//! its original, on any number of threads.

mod agent;
mod cast;
mod observation;
mod report;
mod script;
mod tick;

use std::any::Any;
use std::sync::Arc;

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Millis, Value, sym};
use mindfield_world::{BodyId, Vec2, World};

pub use agent::Agent;
pub(crate) use cast::Roster;
pub use cast::{Cast, MOST_AGENTS, Recruit, Side};
pub use observation::{Noise, Observation, Observations, Watch};
pub(crate) use script::{Script, Series};

use crate::embodied::words::ENEMY;
use crate::extension::Running;
use crate::recording::Recorder;
use crate::{Extension, Ground, Item, Moderators, Node, Seed, Timings, symbol_of};

/// The most columns that names are padded to in a trace.
const WIDEST_NAME: usize = 80;

/// What never changes in an engagement.
struct Stage {
    ground: Arc<Ground>,
    seed: Seed,
    tick: Millis,
    timings: Timings,
    moderators: Moderators,
    sides: Vec<Side>,
    roster: Arc<Roster>,
    empty_groups: Vec<String>,
}

/// One agent's being hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Seconds into the engagement.
    pub time: f64,
    /// Who fired or threw.
    pub by: usize,
    /// Who was hit.
    pub victim: usize,
    /// Whether the victim fell.
    pub fatal: bool,
}

/// A running scenario. Agents are known by their index, which is also their body's in the world.
///
/// ```
/// # fn main() -> Result<(), mindfield_grammar::Diagnostic> {
/// let scenario = mindfield_scenario::Scenario::open("hallway")?;
/// let mut simulation = scenario.start(scenario.condition(None)?, 1, 0)?;
/// simulation.run_for(1.0)?;
/// let mut fork = simulation.clone();
/// simulation.run()?;
/// fork.run()?;
/// assert_eq!(simulation.outcome(), fork.outcome());
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Simulation {
    stage: Arc<Stage>,
    script: Arc<Script>,
    world: World,
    agents: Vec<Agent>,
    ticks: i64,
    /// In a tick that has begun and not ended, the first agent that has yet to finish thinking.
    thinking: Option<usize>,
    progress: script::Progress,
    hits: Vec<Hit>,
    observations: Vec<Option<Observations>>,
    /// An extension leaves its place while one of its hooks runs.
    extensions: Vec<Option<Box<dyn Running>>>,
    series: Option<Box<Series>>,
    warnings: IndexSet<String>,
    tracks: Option<Vec<Vec<[f32; 3]>>>,
    pub(crate) recorder: Option<Box<Recorder>>,
}

impl Simulation {
    fn new(stage: Stage, world: World, agents: Vec<Agent>, observations: Vec<Option<Observations>>) -> Self {
        let mut simulation = Self {
            stage: Arc::new(stage),
            script: Arc::default(),
            world,
            agents,
            ticks: 0,
            thinking: None,
            progress: script::Progress::default(),
            hits: Vec::new(),
            observations,
            extensions: Vec::new(),
            series: None,
            warnings: IndexSet::new(),
            tracks: None,
            recorder: None,
        };
        simulation.world.settle();
        simulation.observe();
        simulation
    }

    /// Seconds into the engagement.
    pub fn time(&self) -> f64 {
        (self.ticks * self.stage.tick) as f64 / 1e3
    }

    /// Seconds in a tick.
    pub fn tick(&self) -> f64 {
        self.stage.tick as f64 / 1e3
    }

    /// The root of this engagement's random streams. Derive a stream of your own with [`Seed::of`].
    pub fn seed(&self) -> Seed {
        self.stage.seed
    }

    /// How long the embodied modules take.
    pub fn timings(&self) -> Timings {
        self.stage.timings
    }

    /// Which engagement of the trial this is, from 0.
    pub fn engagement(&self) -> usize {
        self.series.as_ref().map_or(0, |series| series.finished.len())
    }

    /// Whether the last engagement has ended.
    pub fn is_over(&self) -> bool {
        self.progress.over && self.series.as_ref().is_none_or(|series| series.finished.len() + 1 == series.count)
    }

    /// Whether the engagement ran out of time before any end condition held.
    pub fn timed_out(&self) -> bool {
        self.progress.timed_out
    }

    pub(crate) fn has_fixed_map(&self) -> bool {
        self.script.fixed_map
    }

    /// The map and its names.
    pub fn ground(&self) -> &Arc<Ground> {
        &self.stage.ground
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
        &self.stage.sides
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
        self.stage.roster.by_name.get(&symbol_of(name)).copied()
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
        self.stage.roster.relation(a, b) == ENEMY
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
        let groups = self.agents.iter().map(Agent::group).chain(self.stage.empty_groups.iter().map(String::as_str));
        let shared: IndexSet<_> =
            self.sides().iter().map(|side| side.name.as_str()).chain(groups).chain(["everyone"]).collect();
        shared.into_iter().chain(self.agents.iter().map(Agent::name))
    }

    /// The agents, in order, that a value names: an agent, a group, a side, `everyone`, or a list of those.
    pub fn select(&self, node: &Node) -> Result<Vec<usize>, Diagnostic> {
        let roster = &self.stage.roster;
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
        let (seed, time) = (self.stage.seed.of("watch").of(&self.stage.sides[side].name), self.time());
        self.observations[side].get_or_insert_with(|| {
            let mut observations = Observations::new(Watch::default(), seed);
            observations.update(&self.world, side, time);
            observations
        })
    }

    /// Adds an extension by hand, as a scenario's section does.
    pub fn extend<T: Extension>(&mut self, extension: T) {
        self.extend_with(Box::new(extension));
    }

    pub(crate) fn extend_with(&mut self, extension: Box<dyn Running>) {
        self.extensions.push(Some(extension));
    }

    /// The extension of this type, if there is one.
    pub fn extension<T: Extension>(&self) -> Option<&T> {
        self.extensions.iter().flatten().find_map(|extension| (&**extension as &dyn Any).downcast_ref())
    }

    /// The same, to change.
    pub fn extension_mut<T: Extension>(&mut self) -> Option<&mut T> {
        self.extensions.iter_mut().flatten().find_map(|extension| (&mut **extension as &mut dyn Any).downcast_mut())
    }

    /// From within a hook: an unrecorded copy of this engagement alone, with `extension` in the hook's own place.
    pub(crate) fn fork_with<T: Extension>(&self, extension: T) -> Self {
        let mut fork = Self { series: None, tracks: None, recorder: None, ..self.clone() };
        for agent in &mut fork.agents {
            (agent.recorder, agent.keeps_text) = (None, false);
        }
        if let Some(place) = fork.extensions.iter_mut().find(|place| place.is_none()) {
            *place = Some(Box::new(extension));
        }
        fork
    }

    /// Each metric that an extension offers: its full name, the extension's index and its own name.
    pub(crate) fn extension_metrics(&self) -> impl Iterator<Item = (String, usize, &'static str)> {
        let named = self.extensions.iter().flatten().map(|extension| extension.names()).enumerate();
        named.flat_map(|(index, (section, names))| {
            names.iter().map(move |name| (format!("{section}.{name}"), index, *name))
        })
    }

    pub(crate) fn extension_metric(&self, index: usize, name: &str) -> Option<f64> {
        self.extensions[index].as_ref()?.measure(name, self)
    }

    pub(crate) fn running_extensions(&self) -> impl Iterator<Item = &dyn Running> {
        self.extensions.iter().flatten().map(|extension| &**extension)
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
