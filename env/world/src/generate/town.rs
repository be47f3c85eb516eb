//! Towns: a grid of streets, with buildings, alleys, yards and a park or two in the blocks.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::plot::{Plot, metres};
use crate::error::MapError;
use crate::map::{Blueprint, Map, Terrain};

/// The width of an alley and the least width of a building, in decimetres.
const ALLEY: i32 = 30;
const NARROWEST: i32 = 60;
/// The chance that a block is a park, and that a lot is a yard.
const PARK: f64 = 0.06;
const YARD: f64 = 0.1;

/// What sort of town to draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TownPlan {
    /// The number of blocks from west to east.
    pub columns: u32,
    /// The number of blocks from south to north.
    pub rows: u32,
    /// The mean width of a block, in metres.
    pub block: f32,
    /// The width of a street, in metres.
    pub street: f32,
    /// The share of buildings that can be entered. The rest are solid.
    pub enterable: f32,
    /// The share of their walls without a doorway that have a window.
    pub windows: f32,
}

impl Default for TownPlan {
    fn default() -> Self {
        Self { columns: 5, rows: 5, block: 30.0, street: 8.0, enterable: 0.3, windows: 0.0 }
    }
}

/// Draws a town. The marks `start`, `centre` and `far` are at its south-west, middle and north-east crossroads.
pub fn town(seed: u64, plan: &TownPlan) -> Result<Map, MapError> {
    MapError::unless_within("columns", plan.columns as f32, 1.0, 100.0)?;
    MapError::unless_within("rows", plan.rows as f32, 1.0, 100.0)?;
    MapError::unless_within("block", plan.block, 8.0, 1000.0)?;
    MapError::unless_within("street", plan.street, 2.0, 200.0)?;
    MapError::unless_within("enterable", plan.enterable, 0.0, 1.0)?;
    MapError::unless_within("windows", plan.windows, 0.0, 1.0)?;
    let rng = &mut Pcg32::seed_from_u64(seed);
    let (block, street) = ((plan.block * 10.0) as i32, (plan.street * 10.0) as i32);
    // Where each street starts, along each axis.
    let [xs, ys] = [plan.columns, plan.rows].map(|blocks| {
        let mut starts = vec![0];
        for last in 0..blocks as usize {
            starts.push(starts[last] + street + rng.random_range(block * 4 / 5..=block * 6 / 5));
        }
        starts
    });
    let whole = Plot::new(0, 0, xs[xs.len() - 1] + street, ys[ys.len() - 1] + street);
    let mut drawn = Blueprint { frame: whole.corners(), ..Blueprint::default() };
    for (axis, starts) in [&xs, &ys].into_iter().enumerate() {
        drawn.terrain.extend(starts.iter().map(|&at| (Terrain::Road, whole.slice(axis, at, at + street).corners())));
    }
    for (x, y) in ys.windows(2).flat_map(|y| xs.windows(2).map(move |x| (x, y))) {
        let plot = Plot::new(x[0] + street, y[0] + street, x[1], y[1]);
        if rng.random_bool(PARK) {
            drawn.terrain.push((Terrain::Forest, plot.corners()));
        } else {
            build_on(plot, (block * 3 / 4).max(2 * NARROWEST + ALLEY), plan, rng, &mut drawn);
        }
    }
    for (name, share) in [("start", 0), ("centre", 1), ("far", 2)] {
        let crossing = [&xs, &ys].map(|starts| starts[(starts.len() - 1) * share / 2] + street / 2);
        drawn.marks.insert(name.into(), metres(crossing));
    }
    drawn.build()
}

/// Cuts a plot with alleys until no lot is longer than `longest`, and puts something on each lot.
fn build_on(plot: Plot, longest: i32, plan: &TownPlan, rng: &mut Pcg32, drawn: &mut Blueprint) {
    if plot.length() > longest {
        let (axis, [mut first, mut second]) = (plot.long_axis(), plot.split(NARROWEST + ALLEY / 2, rng));
        first.high[axis] -= ALLEY / 2;
        second.low[axis] += ALLEY / 2;
        [first, second].into_iter().for_each(|lot| build_on(lot, longest, plan, rng, drawn));
    } else if rng.random_bool(YARD) {
        drawn.cover.extend(plot.sides().choose_multiple(rng, 2).map(Plot::segment));
    } else if rng.random::<f32>() < plan.enterable {
        let sides = plot.sides();
        let entered: Vec<_> = sides.choose_multiple(rng, 2).collect();
        let doorways: Vec<_> = entered.iter().map(|side| side.doorway(rng)).collect();
        // A copy of the stream keeps the town the same, whatever windows it has.
        let rng = &mut rng.clone();
        let blank = sides.iter().filter(|side| !entered.contains(side) && rng.random::<f32>() < plan.windows);
        let windows: Vec<_> = blank.map(|side| side.middle_doorway()).collect();
        drawn.walls.extend(plot.walls(&[&doorways[..], &windows].concat()));
        drawn.windows.extend(windows.iter().map(Plot::segment));
    } else {
        drawn.solids.push(plot.corners().to_vec());
    }
}
