//! A side's store of what it has observed: all that a predictor or a tracker may know of the others.

use std::collections::{BTreeMap, VecDeque};

use mindfield_embodied::{Stream, stream};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::{Body, BodyId, SightCache, Vec2, World};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::file::Node;

/// How a side observes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Watch {
    /// The standard deviation, in metres, of the error in each coordinate.
    pub noise: f32,
    /// The size in metres of the grid that positions are rounded to; 0 for none.
    pub quantum: f32,
    /// Seconds between observations; 0 for every tick.
    pub every: f64,
    /// Seconds of history that are kept. An agent's latest sighting is always kept.
    pub keep: f64,
    /// Whether it observes everyone, in view or not.
    pub everywhere: bool,
}

impl Default for Watch {
    fn default() -> Self {
        Self { noise: 0.0, quantum: 0.0, every: 0.0, keep: 60.0, everywhere: false }
    }
}

impl Watch {
    /// The variance of the error in each coordinate, from noise and rounding together.
    pub(crate) fn variance(&self) -> f64 {
        f64::from(self.noise).powi(2) + f64::from(self.quantum).powi(2) / 12.0
    }

    pub(crate) fn read(node: &Node) -> Result<Self, Diagnostic> {
        node.only(&["noise", "quantum", "every", "keep", "everywhere"])?;
        Ok(Self {
            noise: node.number_or("noise", 0.0..=1e4, 0.0)? as f32,
            quantum: node.number_or("quantum", 0.0..=1e4, 0.0)? as f32,
            every: node.number_or("every", 0.0..=1e6, 0.0)?,
            keep: node.number_or("keep", 0.0..=1e7, Self::default().keep)?,
            everywhere: node.optional("everywhere", Node::flag)? == Some(true),
        })
    }
}

/// One sighting of one agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// Seconds into the engagement.
    pub time: f64,
    /// Where it seemed to be.
    pub position: Vec2,
    /// Whether it had not fallen.
    pub up: bool,
}

/// What one side has observed of the others.
#[derive(Clone, Debug)]
pub struct Observations {
    watch: Watch,
    seed: Seed,
    /// Each agent's sightings, with a stream of its own, so that seeing one never changes the error in another.
    tracks: BTreeMap<usize, (VecDeque<Observation>, Stream)>,
    fresh: Vec<usize>,
    taken_at: Option<f64>,
}

impl Observations {
    pub(super) fn new(watch: Watch, seed: Seed) -> Self {
        Self { watch, seed, tracks: BTreeMap::new(), fresh: Vec::new(), taken_at: None }
    }

    /// How they are made.
    pub fn watch(&self) -> Watch {
        self.watch
    }

    /// When the side last looked.
    pub(crate) fn taken_at(&self) -> Option<f64> {
        self.taken_at
    }

    /// Every agent that has ever been sighted, in order of index, with its recent sightings, oldest first.
    pub fn tracks(&self) -> impl Iterator<Item = (usize, &VecDeque<Observation>)> {
        self.tracks.iter().map(|(agent, (track, _))| (*agent, track))
    }

    /// One agent's recent sightings, oldest first.
    pub fn track(&self, agent: usize) -> Option<&VecDeque<Observation>> {
        self.tracks.get(&agent).map(|(track, _)| track)
    }

    /// The sightings that were made at the end of the last tick.
    pub fn fresh(&self) -> impl Iterator<Item = (usize, Observation)> {
        self.fresh.iter().filter_map(|agent| Some((*agent, *self.track(*agent)?.back()?)))
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.watch, self.seed);
    }

    /// Where the bodies are in another engine, `reported` has each agent with someone whom it sees.
    pub(super) fn update(&mut self, world: &World, reported: Option<&[(usize, usize)]>, side: usize, time: f64) {
        let is_ours = |body: &Body| usize::from(body.side) == side;
        let watchers = || world.bodies().iter().filter(|body| is_ours(body) && body.alive());
        self.fresh.clear();
        if self.taken_at.is_some_and(|last| time - last < self.watch.every - 1e-6) {
            return;
        }
        self.taken_at = Some(time);
        if self.watch.everywhere {
            self.fresh.extend(0..world.bodies().len());
        } else {
            let mut cache = SightCache::default();
            for watcher in watchers() {
                match reported {
                    Some(pairs) => {
                        self.fresh.extend(pairs.iter().filter(|it| it.0 == watcher.id.index()).map(|it| it.1))
                    }
                    None => self.fresh.extend(world.look(watcher.id, &mut cache).map(|seen| seen.id.index())),
                }
            }
            self.fresh.sort_unstable();
            self.fresh.dedup();
        }
        self.fresh.retain(|agent| !is_ours(world.body(BodyId(*agent as u32))));
        let Watch { noise, quantum, keep, .. } = self.watch;
        for &agent in &self.fresh {
            let (track, random) =
                self.tracks.entry(agent).or_insert_with(|| (VecDeque::new(), stream(self.seed.nth(agent as u64))));
            let body = world.body(BodyId(agent as u32));
            let position =
                body.position() + Vec2::new(random.sample(StandardNormal), random.sample(StandardNormal)) * noise;
            let position = if quantum > 1e-6 { (position / quantum).round() * quantum } else { position };
            while track.front().is_some_and(|oldest| time - oldest.time > keep) {
                track.pop_front();
            }
            track.push_back(Observation { time, position, up: body.alive() });
        }
    }
}
