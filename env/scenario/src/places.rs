//! From a map to the hierarchy of places that a belief lies over.

use std::sync::{Arc, OnceLock};

use mindfield_anticipation::belief::{self, Hierarchy, MAX_PLACES, Site};
use mindfield_anticipation::geometry::Bounds;
use mindfield_world::Map;

use crate::plane::{in_plane, on_map};

/// Unless the scenario gives a spacing, a map has about this many places at most, and they are a metre apart at least.
const USUAL_PLACES: f64 = 10_000.0;
/// Metres that a place keeps from any wall, so that it lies on one side of it.
const CLEARANCE: f32 = 0.05;

/// A map's hierarchy and its spacing. It is built when a mind first needs it, and then shared.
#[derive(Debug, Default)]
pub(crate) struct Places(OnceLock<(f64, Option<Arc<Hierarchy>>)>);

impl Places {
    /// The hierarchy over `map`, if the grid is within the limits.
    pub(crate) fn over(&self, map: &Map, spacing: Option<f64>) -> Option<Arc<Hierarchy>> {
        let spacing = spacing.unwrap_or_else(|| (area(map) / USUAL_PLACES).sqrt().max(1.0));
        match self.0.get_or_init(|| (spacing, build(map, spacing))) {
            (built_at, hierarchy) if *built_at == spacing => hierarchy.clone(),
            _ => build(map, spacing),
        }
    }
}

fn area(map: &Map) -> f64 {
    let (low, high) = map.bounds();
    (high - low).element_product().into()
}

/// The least spacing that a map allows, in whole decimetres.
pub(crate) fn finest(map: &Map) -> f64 {
    ((2.0 * area(map) / MAX_PLACES as f64).sqrt() * 10.0).ceil() / 10.0
}

fn build(map: &Map, spacing: f64) -> Option<Arc<Hierarchy>> {
    let (low, high) = map.bounds();
    let site = |at| Site { room: map.room_at(at).map(|room| room.index() as u32), ..Site::default() };
    let standable = |point| map.is_free(on_map(point), CLEARANCE).then(|| site(on_map(point)));
    let walkable = |a, b| map.can_walk(on_map(a), on_map(b), 0.0);
    let bounds = Bounds { min: in_plane(low), max: in_plane(high) };
    let mut ground = belief::Ground::grid(bounds, spacing, standable, walkable).ok()?;
    for opening in map.openings() {
        ground.add_doorway(in_plane(opening.centre()), site(opening.centre()), walkable).ok()?;
    }
    Some(Arc::new(Hierarchy::new(&ground)))
}
