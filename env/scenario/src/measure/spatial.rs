//! The measures of where agents are. None sets every agent against every other, since a crowd takes them at each tick.

use mindfield_world::{Body, Terrain, Vec2};
use smallvec::SmallVec;

use crate::simulation::Simulation;

/// Some agents, by index, in order.
pub(super) type Who = Vec<usize>;

/// With no more watchers than this, asking them all is quicker than finding those nearby.
const FEW_WATCHERS: usize = 32;

pub(super) fn upright<'a>(simulation: &'a Simulation, who: &'a Who) -> impl Iterator<Item = usize> + Clone + 'a {
    who.iter().copied().filter(|agent| simulation.is_up(*agent))
}

/// How far each of `who` is from the nearest of some points and other agents.
pub(super) fn gaps<'a>(
    simulation: &'a Simulation,
    who: &'a Who,
    points: &[Vec2],
    others: &Who,
) -> impl Iterator<Item = f32> + use<'a> {
    let others = upright(simulation, others).map(|other| (simulation.position(other), Some(other)));
    let mut goals: SmallVec<[_; 8]> = points.iter().map(|point| (*point, None)).chain(others).collect();
    goals.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
    upright(simulation, who).filter_map(move |agent| {
        let here = simulation.position(agent);
        // Goals are tried outwards to the west and to the east, until their x alone puts them too far off.
        let nearer = |least: f32, &(point, other): &(Vec2, Option<usize>)| match (point.x - here.x).abs() > least {
            true => Err(least),
            false if other == Some(agent) => Ok(least),
            false => Ok(least.min(point.distance(here))),
        };
        let (west, east) = goals.split_at(goals.partition_point(|goal| goal.0.x < here.x));
        let (Ok(least) | Err(least)) = west.iter().rev().try_fold(f32::INFINITY, nearer);
        let (Ok(least) | Err(least)) = east.iter().try_fold(least, nearer);
        least.is_finite().then_some(least)
    })
}

/// How many of `who` are in the view of one of `by` who is of another side.
pub(super) fn seen(simulation: &Simulation, who: &Who, by: &Who) -> usize {
    let world = simulation.world();
    let ranges = by
        .iter()
        .map(|watcher| &world.bodies()[*watcher].kind)
        .flat_map(|kind| Terrain::ALL.map(|terrain| kind.sight_range * kind.terrain_sight.on(terrain)));
    let reach = ranges.fold(0.0, f32::max);
    let is_seen = |agent: &usize| {
        let (body, mut is_seen) = (&world.bodies()[*agent], false);
        let sees = |watcher: &Body| watcher.side != body.side && world.sees(watcher.id, body.id);
        if by.len() <= FEW_WATCHERS {
            return by.iter().any(|watcher| sees(&world.bodies()[*watcher]));
        }
        world.bodies_near(body.position(), reach, |other| {
            is_seen = is_seen || by.binary_search(&other.id.index()).is_ok() && sees(other);
        });
        is_seen
    };
    upright(simulation, who).filter(is_seen).count()
}
