//! The smallest ground that holds a given share of a weighted cloud of points.

use std::collections::BTreeMap;

use crate::geometry::Point;

/// How many cells to either side a point's weight is spread over.
const REACH: i64 = 3;

/// Square cells of the plane, the likeliest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    side: f64,
    cells: Vec<([i64; 2], f64)>,
}

impl Region {
    /// The fewest cells that hold `share` of the weight, once each point has been smoothed over about `side` metres.
    pub fn holding(share: f64, cloud: impl IntoIterator<Item = (f64, Point)>, side: f64) -> Self {
        let (mut exact, mut smooth) = (BTreeMap::new(), BTreeMap::new());
        for (weight, point) in cloud {
            *exact.entry(cell_of(point, side)).or_insert(0.0) += weight;
        }
        for ([x, y], weight) in exact {
            for [right, up] in (-REACH..=REACH).flat_map(|right| (-REACH..=REACH).map(move |up| [right, up])) {
                let kernel = (1.0 + (right * right + up * up) as f64 / 2.0).powi(-2);
                *smooth.entry([x + right, y + up]).or_insert(0.0) += weight * kernel;
            }
        }
        let total: f64 = smooth.values().sum();
        let mut cells: Vec<_> = smooth.into_iter().map(|(cell, weight)| (cell, weight / total)).collect();
        cells.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut held = 0.0;
        cells.retain(|(_, weight)| (held < share, held += weight).0);
        Self { side, cells }
    }

    /// Whether a point lies in it.
    pub fn contains(&self, point: Point) -> bool {
        let wanted = cell_of(point, self.side);
        self.cells.iter().any(|(cell, _)| *cell == wanted)
    }

    /// Its square metres.
    pub fn area(&self) -> f64 {
        self.cells.len() as f64 * self.side * self.side
    }
}

fn cell_of(point: Point, side: f64) -> [i64; 2] {
    [point.x, point.y].map(|metres| (metres / side).floor() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_takes_in_the_lighter_cluster_only_when_it_must() {
        let cloud = [(0.95, Point::new(0.5, 0.5)), (0.05, Point::new(-30.5, 0.5))];
        let [narrow, wide] = [0.5, 0.99].map(|share| Region::holding(share, cloud, 1.0));
        assert!(narrow.contains(cloud[0].1) && !narrow.contains(cloud[1].1) && wide.contains(cloud[1].1));
        assert!(narrow.area() < 10.0 && !wide.contains(Point::new(-15.0, 0.0)));
    }
}
