//! Tests of the crate as a whole.

mod bodies;
mod fighting;
mod formats;
mod layouts;
mod routes;

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::*;

/// How many generated maps a test tries. `MINDFIELD_SEEDS` raises it.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("MINDFIELD_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(usual)
}

fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

fn at(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

/// A map in our own format, without its first line.
fn typed(lines: &str) -> Map {
    Map::parse(&format!("mindfield-map 1\n{lines}"), &ReadOptions::default()).unwrap()
}

fn turned_floor(seed: u64) -> Map {
    generate::floor(seed, &Default::default()).unwrap().rotated(rng(seed).random_range(0.0..6.3))
}

/// Soldiers who face east, each on a side of their own.
fn world_with(map: Map, places: &[Vec2]) -> World {
    let mut world = World::new(Arc::new(map), 1);
    for (&place, side) in places.iter().zip(0..) {
        world.spawn(Arc::new(UnitKind::soldier()), side, place, 0.0).unwrap();
    }
    world
}

/// Steps for some seconds, and gives what happened.
fn run(world: &mut World, seconds: f32) -> Vec<Event> {
    let step = |_| {
        world.step(0.1);
        world.events().to_vec()
    };
    (0..(seconds * 10.0).round() as u32).flat_map(step).collect()
}

const A: BodyId = BodyId(0);
const B: BodyId = BodyId(1);
