//! The keys of `[intent]` that say how the opponents may have set out, and the simulations that are drawn from them.

use std::sync::Arc;

use mindfield_embodied::{Facts, Ground, Senses, Stream, symbol_of};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::{RoomKind, Vec2, direction};
use rand::Rng;

use crate::file::Node;
use crate::minds::Template;
use crate::setup;
use crate::simulation::{Cast, Recruit, Simulation};

/// The keys that only the particles read.
pub(super) const KEYS: [&str; 6] = ["at", "start", "particles", "reporters", "senses", "grenades"];
/// Seconds between the filter's updates, to the nearest tick.
const STEP: f64 = 0.5;
/// The chance that the opponents set out at some time outside `start`.
const UNTIMELY: f64 = 0.05;
/// Metres outside a building's opening at which someone waits to enter.
const BEFORE_ENTRANCE: f32 = 2.0;
const MAX_PARTICLES: usize = 2000;

/// What is known of the opponents beforehand, whatever their rules.
pub(super) struct Prior {
    /// Where they may start; anywhere if there is no such place.
    pub entries: Vec<Vec2>,
    /// The earliest and the latest time at which they set out.
    pub start: [f64; 2],
    pub particles: usize,
    pub reporters: Vec<usize>,
    /// Seconds between updates, and between a particle's frames.
    pub step: f64,
    senses: Senses,
    grenades: Option<u32>,
    /// Everyone's name, group, side and kind, with no rules and no position.
    cast: Cast,
}

/// One hypothesis's mind, and the values that were drawn for it.
pub(super) struct Outfit<'a> {
    pub mind: &'a Arc<Template>,
    pub goal: Facts,
    pub memories: &'a [Facts],
    pub parameters: Facts,
    pub speed: f32,
}

impl Prior {
    pub fn read(
        section: &Node,
        side: usize,
        simulation: &Simulation,
        idle: &Arc<Template>,
        is_used: bool,
    ) -> Result<Self, Diagnostic> {
        let ground = simulation.ground();
        let start =
            section.optional("start", |node| match node.number().map(|time| [time; 2]).or(node.numbers())? {
                [early, late] if (0.0..=late).contains(&early) && late <= 1e7 => Ok([early, late]),
                _ => Err(node.expected("seconds from 0, or the earliest and the latest")),
            })?;
        let reporters = section.optional("reporters", |node| {
            let agents = simulation.select(node)?;
            match agents.iter().map(|agent| &simulation.agents()[*agent]).find(|agent| agent.side() != side) {
                Some(other) => Err(node.fault(
                    format!("`{}` is not of the side that predicts", other.name()),
                    "name agents or groups of `intent.side`",
                )),
                None => Ok(agents),
            }
        })?;
        let mut cast = simulation.empty_cast(Seed::default());
        let everyone = simulation.agents().iter().zip(simulation.world().bodies()).filter(|_| is_used);
        cast.recruits.extend(everyone.map(|(agent, body)| Recruit {
            side: agent.side(),
            ..Recruit::new(agent.name(), agent.group(), Arc::clone(&body.kind), Arc::clone(idle))
        }));
        let entries = section.optional("at", |node| entries(node, ground))?;
        Ok(Self {
            entries: entries.or_else(|| is_used.then(|| entrances(ground))).unwrap_or_default(),
            start: start.unwrap_or_default(),
            particles: section.count_or("particles", 1..=MAX_PARTICLES, 24)?,
            reporters: reporters.unwrap_or_default(),
            step: (STEP / simulation.tick()).round().max(1.0) * simulation.tick(),
            senses: (section.optional("senses", setup::senses)?).unwrap_or(Senses {
                near: 3.0,
                linked: true,
                ..Senses::default()
            }),
            grenades: section.optional("grenades", |_| Ok(section.count_or("grenades", 0..=60_000, 0)? as u32))?,
            cast,
        })
    }

    /// The chance that opponents who were waiting a step ago have set out by `time`.
    pub fn hazard(&self, time: f64) -> f64 {
        let [early, late] = self.start;
        let waiting = |time: f64| {
            let on_time = if time <= early + 1e-6 { 1.0 } else { ((late - time) / (late - early)).max(0.0) };
            (1.0 - UNTIMELY) * on_time + UNTIMELY * (-time / late.max(10.0)).exp()
        };
        1.0 - waiting(time) / waiting(time - self.step).max(f64::MIN_POSITIVE)
    }

    /// A simulation in which `units` stand by `entry`, but for those whose position is given, and all others are out of play.
    pub fn build(
        &self,
        outfit: &Outfit,
        units: impl Iterator<Item = (usize, Option<Vec2>)>,
        entry: Option<Vec2>,
        random: &mut Stream,
    ) -> Result<Simulation, Diagnostic> {
        let mut cast = Cast { seed: Seed(random.random()), ..self.cast.clone() };
        let map = Arc::clone(cast.ground.map());
        let entry = entry.or_else(|| map.random_point(random, 0.0)).unwrap_or_default();
        let free = |at: Vec2, recruit: &Recruit| map.nearest_free(at, recruit.kind.radius).unwrap_or(at);
        cast.recruits.iter_mut().for_each(|recruit| recruit.position = free(entry, recruit));
        // Unless the scenario says, it is an open question whether they carry any.
        let grenades = self.grenades.or_else(|| random.random::<bool>().then_some(0));
        let mut is_in_play = vec![false; cast.recruits.len()];
        for (rank, (agent, position)) in units.enumerate() {
            let recruit = &mut cast.recruits[agent];
            let mut turn = || random.random_range(0.0..std::f32::consts::TAU);
            let beside = free(entry + direction(turn()) * (rank as f32).sqrt() * 3.0 * recruit.kind.radius, recruit);
            let usual = if map.can_walk(recruit.position, beside, 0.0) { beside } else { recruit.position };
            *recruit = Recruit {
                position: position.map_or(usual, |at| free(at, recruit)),
                heading: turn(),
                mind: Arc::clone(outfit.mind),
                goal: Some(outfit.goal.clone()).filter(|goal| !goal.0.is_empty()),
                memories: outfit.memories.to_vec(),
                parameters: outfit.parameters.clone(),
                speed: outfit.speed,
                senses: self.senses,
                grenades,
                ..recruit.clone()
            };
            is_in_play[agent] = true;
        }
        let mut simulation = cast.build()?;
        (0..is_in_play.len()).filter(|agent| !is_in_play[*agent]).for_each(|agent| simulation.withdraw(agent));
        Ok(simulation)
    }
}

/// The points of some places, sets of places and rooms.
fn entries(node: &Node, ground: &Ground) -> Result<Vec<Vec2>, Diagnostic> {
    let mut points = Vec::new();
    for name in node.list().iter().filter(|name| name.text() != Ok("anywhere")) {
        let (text, before) = (name.text()?, points.len());
        points.extend(ground.places_called(text).iter().map(|place| place.position));
        if points.len() == before {
            let room = ground
                .room_called(symbol_of(text))
                .ok_or_else(|| name.unknown("place or room", text, ground.places().values().map(|place| &place.set)))?;
            points.push(ground.map().room(room).centre);
        }
    }
    Ok(points)
}

/// The map's marks `start` and `entrance-N`, or else the ground before each door to the outside.
fn entrances(ground: &Ground) -> Vec<Vec2> {
    let map = ground.map();
    let mut points = Vec::new();
    for (name, at) in map.marks() {
        if (name == "start" || name.starts_with("entrance")) && !points.contains(at) {
            points.push(*at);
        }
    }
    if points.is_empty() {
        let outside = map.rooms().iter().filter(|room| room.kind == RoomKind::Outside);
        let ways = outside.flat_map(|room| room.openings.iter().map(|opening| (*opening, room.id)));
        let doors = ways.filter(|(opening, _)| !map.opening(*opening).window);
        points.extend(doors.map(|(opening, room)| map.threshold(opening, room, BEFORE_ENTRANCE)));
    }
    points
}
