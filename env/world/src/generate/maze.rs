//! Mazes: a random spanning tree of square cells, with some further walls knocked through.

use petgraph::unionfind::UnionFind;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::error::MapError;
use crate::geometry::{Segment, Vec2, sides};
use crate::map::{Blueprint, Map};

/// What sort of maze to draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MazePlan {
    /// The number of cells from west to east.
    pub columns: u32,
    /// The number of cells from south to north.
    pub rows: u32,
    /// The width of a cell, in metres.
    pub cell: f32,
    /// The share of the remaining walls to remove. At 0 there is one way between any two cells.
    pub loops: f32,
}

impl Default for MazePlan {
    fn default() -> Self {
        Self { columns: 10, rows: 10, cell: 4.0, loops: 0.1 }
    }
}

/// Draws a maze. The marks `start`, `centre` and `far` are in its south-west, middle and north-east cells.
pub fn maze(seed: u64, plan: &MazePlan) -> Result<Map, MapError> {
    let &MazePlan { columns, rows, cell, loops } = plan;
    MapError::unless_within("columns", columns as f32, 1.0, 300.0)?;
    MapError::unless_within("rows", rows as f32, 1.0, 300.0)?;
    MapError::unless_within("cell", cell, 1.0, 1000.0)?;
    MapError::unless_within("loops", loops, 0.0, 1.0)?;
    let rng = &mut Pcg32::seed_from_u64(seed);
    let corner = |x: u32, y: u32| Vec2::new(x as f32, y as f32) * cell;
    let mut walls = Vec::new();
    for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
        let own = y * columns + x;
        walls.extend((x > 0).then(|| (own, own - 1, Segment::new(corner(x, y), corner(x, y + 1)))));
        walls.extend((y > 0).then(|| (own, own - columns, Segment::new(corner(x, y), corner(x + 1, y)))));
    }
    walls.shuffle(rng);
    let mut joined = UnionFind::new((columns * rows) as usize);
    walls.retain(|&(a, b, _)| !joined.union(a, b) && rng.random::<f32>() >= loops);

    let mut drawn = Blueprint::sized(columns as f32 * cell, rows as f32 * cell);
    drawn.walls = walls.into_iter().map(|(_, _, wall)| wall).chain(sides(&drawn.frame)).collect();
    let marks = [("start", 0, 0), ("centre", columns / 2, rows / 2), ("far", columns - 1, rows - 1)];
    drawn.marks.extend(marks.map(|(name, x, y)| (name.into(), corner(x, y) + cell / 2.0)));
    drawn.build()
}
