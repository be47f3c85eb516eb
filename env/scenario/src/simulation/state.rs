//! What a simulation is made of, and the traits by which what lies above the tick takes part in it.

use std::any::Any;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_embodied::{Ground, Moderators, Percepts, Roster, Timings};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Millis, Seed, Session};
use mindfield_world::World;

use super::agent::Agent;
use super::observation::{Observations, Watch};
use super::recorder::Recorder;
use super::remote::Remote;
use crate::figure::{Figure, Layer};
use crate::file::Node;
use crate::minds::Library;
use crate::outcome::{Metrics, Outcome};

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

/// What never changes in an engagement.
pub(super) struct Constants {
    pub ground: Arc<Ground>,
    pub seed: Seed,
    pub tick: Millis,
    pub timings: Timings,
    pub moderators: Moderators,
    pub sides: Vec<Side>,
    pub roster: Arc<Roster>,
    pub empty_groups: Vec<String>,
}

/// One agent's being hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Seconds into the engagement.
    pub time: f64,
    /// Who fired or threw. Of another engine only falls are known, and this is the victim.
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
    pub(super) constants: Arc<Constants>,
    pub(super) world: World,
    pub(super) agents: Vec<Agent>,
    pub(super) ticks: i64,
    /// Whether the script and the extensions have had their turn before this tick.
    pub(super) has_begun: bool,
    /// In a tick that has begun and not ended, the first agent that has yet to finish thinking.
    pub(super) thinking: Option<usize>,
    pub(super) hits: Vec<Hit>,
    pub(super) observations: Vec<Option<Observations>>,
    /// What the minds have warned of, each on one line, with its code.
    pub(crate) warnings: IndexMap<String, &'static str>,
    pub(super) tracks: Option<Vec<Vec<[f32; 3]>>>,
    pub(super) recorder: Option<Box<Recorder>>,
    /// There is none while the bodies are in this world.
    pub(super) remote: Option<Box<Remote>>,
    pub(super) scratch: Scratch,
    /// An extension leaves its place while one of its hooks runs, and so does the script.
    pub(super) extensions: Vec<Option<Box<dyn Running>>>,
    /// A simulation that is built from code has none, and never ends.
    pub(crate) script: Option<Box<dyn Script>>,
    pub(crate) series: Option<Box<Series>>,
    /// Whether this engagement has ended, and whether that was for lack of time.
    pub(crate) ended: bool,
    pub(crate) timed_out: bool,
    /// Seconds between the samples of a track.
    pub(crate) track_interval: f64,
    pub(crate) has_fixed_map: bool,
    /// The capabilities that its scenario was read with.
    pub(crate) plugins: &'static [Plugin],
}

impl Simulation {
    pub(super) fn new(
        constants: Constants,
        world: World,
        agents: Vec<Agent>,
        observations: Vec<Option<Observations>>,
    ) -> Self {
        let mut simulation = Self {
            constants: Arc::new(constants),
            world,
            agents,
            ticks: 0,
            has_begun: false,
            thinking: None,
            hits: Vec::new(),
            observations,
            warnings: IndexMap::new(),
            tracks: None,
            recorder: None,
            remote: None,
            scratch: Scratch::default(),
            extensions: Vec::new(),
            script: None,
            series: None,
            ended: false,
            timed_out: false,
            track_interval: 0.5,
            has_fixed_map: true,
            plugins: &[],
        };
        simulation.world.settle();
        simulation.observe(0.0);
        simulation
    }

    /// Brings each side's record up to date.
    pub(super) fn observe(&mut self, time: f64) {
        for (side, observations) in self.observations.iter_mut().enumerate() {
            if let Some(observations) = observations {
                observations.update(&self.world, self.remote.as_ref().map(|remote| &remote.seen[..]), side, time);
            }
        }
    }
}

/// Storage for the percepts of one agent after another, which a clone starts without.
#[derive(Default)]
pub(super) struct Scratch(pub Percepts);

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What a scenario file adds to one engagement: orders, metrics and an end.
pub(crate) trait Script: Send + Sync {
    fn boxed(&self) -> Box<dyn Script>;
    /// Gives the orders whose time has come.
    fn give_orders(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic>;
    /// Takes the measures that are needed at every tick, and decides whether the engagement has ended.
    fn review(&mut self, simulation: &mut Simulation);
    /// Forgets what has been measured, and reviews the simulation as if it had just been set up.
    fn restart(&mut self, simulation: &mut Simulation);
    fn metrics(&self, simulation: &Simulation) -> Metrics;
}

impl Clone for Box<dyn Script> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

type StartEngagement = dyn Fn(usize, Vec<Agent>) -> Result<Simulation, Diagnostic> + Send + Sync;

/// A trial of several engagements.
#[derive(Clone)]
pub(crate) struct Series {
    /// Sets up the engagement of this number, from 0, given the agents of the one before.
    pub start: Arc<StartEngagement>,
    pub count: usize,
    pub finished: Vec<Arc<Outcome>>,
}

/// An [`Extension`](crate::Extension) behind a pointer.
pub(crate) trait Running: Any + Send + Sync {
    fn boxed(&self) -> Box<dyn Running>;
    fn names(&self) -> (&'static str, Vec<String>);
    fn hook(&mut self, after: bool, simulation: &mut Simulation) -> Result<(), Diagnostic>;
    fn measure(&self, name: &str, simulation: &Simulation) -> Option<f64>;
    fn replay(&self, simulation: &Simulation) -> Vec<Layer>;
    fn report(&self, simulation: &Simulation) -> Vec<Figure>;
}

impl Clone for Box<dyn Running> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

type Start = fn(&Node, &mut Simulation, &Library) -> Result<Box<dyn Running>, Diagnostic>;

/// How to install and start one kind of extension.
#[derive(Clone, Copy)]
pub(crate) struct Plugin {
    pub section: &'static str,
    pub install: fn(&mut Session) -> mindfield_runtime::Result,
    pub is_implied: fn(&Simulation) -> bool,
    pub start: Start,
}
