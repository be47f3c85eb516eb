//! Mapping a floor by asking only "can I reach that point in a straight line?".
//!
//! After Best, Lebiere and Scarpinatto, *Modeling Synthetic Opponents in MOUT Training Simulations Using the
//! ACT-R Cognitive Architecture*, section 4. An explorer ranges from station to station, a Hough transform
//! gathers the points it struck into walls, gaps in the walls become doors, and a BSP tree holds the result.
//!
//! Invariant: nothing here sees the true map, or assumes that walls follow the axes or meet at right angles.

mod bsp;
mod buckets;
mod doors;
mod explorer;
mod noise;
mod score;
mod segment;
#[cfg(test)]
mod tests;
mod walls;

pub use bsp::{Boundary, Bsp};
pub use noise::Noise;
pub use score::Score;
pub use segment::Segment;

use crate::geometry::Point;

/// What an explorer found.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The faces of walls, each with its free side to the left. A thin wall seen from both sides has two.
    pub walls: Vec<Segment>,
    /// The doorways, from jamb to jamb.
    pub doors: Vec<Segment>,
    /// Where the explorer stood, in order.
    pub stations: Vec<Point>,
    /// The points at which its rays stopped.
    pub hits: Vec<Point>,
    /// How many questions it asked.
    pub probes: u64,
    /// Whether it ran out of places to go before it reached its limits.
    pub complete: bool,
}

impl Survey {
    /// The most places at which an explorer stands.
    pub const MAX_STATIONS: usize = 20_000;
    /// The farthest that it goes from its start, in metres.
    pub const MAX_RADIUS: f64 = 400.0;

    /// Explores everything that can be reached from `start`. `reachable(from, to)` may answer wrongly now
    /// and then (see [`Noise`]), and `from` is always a place where the explorer has stood.
    pub fn explore(start: Point, mut reachable: impl FnMut(Point, Point) -> bool) -> Self {
        let mut probes = 0;
        let mut explorer = explorer::Explorer::new(|from, to| {
            probes += 1;
            reachable(from, to)
        });
        let complete = explorer.explore(start);
        let hits = walls::Hits::new(std::mem::take(&mut explorer.hits));
        let walls = walls::find(&hits);
        let doors = doors::find(&walls, &hits, |gap| explorer.passes_through(gap));
        let stations = explorer.into_stations();
        Self { walls, doors, stations, hits: hits.all.iter().map(|hit| hit.at).collect(), probes, complete }
    }

    /// The tree that answers "what bounds me here?".
    pub fn bsp(&self) -> Bsp {
        Bsp::new(&self.walls, &self.doors)
    }

    /// How well this survey matches the true walls and doorways.
    pub fn score(&self, walls: &[Segment], doors: &[Segment]) -> Score {
        Score::new(self, walls, doors)
    }
}
