//! Grounds and measures shared by the tests of beliefs.

mod laws;
mod search;

use std::sync::Arc;

use super::*;
use crate::geometry::{Bounds, Point, distance};

const FLAT: Settings = Settings { flat: true, detail: 1.0, detection: 1.0 };

/// A square of `side` by `side` places, `spacing` metres apart.
fn square(side: u32, spacing: f64, site: impl FnMut(Point) -> Option<Site>) -> Arc<Hierarchy> {
    let bounds = Bounds { min: Point::origin(), max: Point::new(1.0, 1.0) * (f64::from(side) * spacing) };
    Arc::new(Hierarchy::new(&Ground::grid(bounds, spacing, site, |_, _| true).unwrap()))
}

fn open(_: Point) -> Option<Site> {
    Some(Site::default())
}

/// A belief about one target that has just been seen.
fn lost_at(hierarchy: &Arc<Hierarchy>, settings: Settings, gait: Gait, position: Point) -> (Belief, TargetId) {
    let mut belief = Belief::new(hierarchy.clone(), settings).unwrap();
    let target = belief.add_target(gait).unwrap();
    belief.seen(target, position).unwrap();
    (belief, target)
}

/// The probability in the cells whose centres pass `test`.
fn mass(belief: &Belief, whom: Whom, test: impl Fn(Point) -> bool) -> f64 {
    belief.heat(whom).filter(|cell| test(cell.centre)).map(|cell| cell.probability).sum()
}

fn wait(belief: &mut Belief, seconds: u32) {
    (0..seconds).for_each(|_| belief.update(1.0, &[], |_, _| false).unwrap());
}
