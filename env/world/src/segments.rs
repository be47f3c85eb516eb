//! A list of segments that answers what a line or a disc meets.

use std::sync::OnceLock;

use crate::geometry::{Index, Segment, Vec2};
use crate::lattice::Lattice;

/// Segments with their index.
#[derive(Clone, Debug)]
pub(crate) struct Segments {
    pub all: Vec<Segment>,
    pub index: Index,
    lattice: OnceLock<Option<Lattice>>,
}

impl Segments {
    pub fn new(all: Vec<Segment>) -> Self {
        Self { index: Index::new(all.iter().map(|segment| [segment.a, segment.b])), all, lattice: OnceLock::new() }
    }

    /// The segments that `line` meets, each with the share of the way at which it does, in no useful order.
    pub fn crossings(&self, line: Segment) -> impl Iterator<Item = (usize, f32)> {
        self.index.along(line, 0.0).filter_map(move |i| Some((i, line.crossing(&self.all[i])?)))
    }

    fn lattice(&self) -> Option<&Lattice> {
        self.lattice.get_or_init(|| Lattice::new(&self.all)).as_ref()
    }

    /// Whether `line` meets any segment.
    pub fn cross(&self, line: Segment) -> bool {
        self.obstacle(line).is_some()
    }

    /// A segment that `line` meets: as a rule one of the first.
    pub fn obstacle(&self, line: Segment) -> Option<usize> {
        match self.lattice() {
            Some(lattice) => lattice.obstacle(line),
            None if self.all.is_empty() => None,
            None => self.crossings(line).next().map(|(index, _)| index),
        }
    }

    /// Calls `enough` once for each segment that `line` meets, until it says yes; and tells whether it did.
    pub fn cross_until(&self, line: Segment, mut enough: impl FnMut() -> bool) -> bool {
        let Some(lattice) = self.lattice() else { return self.crossings(line).any(|_| enough()) };
        // A segment is filed in several cells, and counts in the one where the line meets it.
        lattice.any_cell(line, |near, shares| {
            lattice.filed[near]
                .iter()
                .any(|other| line.crossing(other).is_some_and(|share| shares.contains(&share.into())) && enough())
        })
    }

    /// The share of `line` that lies before the first segment.
    pub fn open_share(&self, line: Segment) -> f32 {
        self.crossings(line).fold(1.0, |first, (_, share)| first.min(share))
    }

    /// Whether a disc can slide along `line` and touch nothing.
    pub fn admit(&self, line: Segment, radius: f32) -> bool {
        self.index.along(line, radius).all(|i| line.gap(&self.all[i]) > radius)
    }

    /// The nearest point on any segment.
    pub fn nearest(&self, point: Vec2) -> Option<Vec2> {
        self.index.nearest(point, |i| self.all[i].distance(point)).map(|(i, _)| self.all[i].nearest(point))
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    use super::Segments;
    use crate::{Segment, Vec2, generate};

    #[test]
    fn a_line_crosses_the_same_walls_as_in_the_tree() {
        let random = &mut rand_pcg::Pcg32::seed_from_u64(1);
        for seed in 0..6 {
            let map = if seed < 3 {
                generate::town(seed, &Default::default())
            } else {
                generate::floor(seed, &Default::default())
            };
            let map = map.unwrap().rotated((seed % 3) as f32 * 0.7);
            let (walls, (low, high)) = (Segments::new(map.walls().to_vec()), map.bounds());
            for _ in 0..4000 {
                let mut point =
                    || low + (high - low) * Vec2::new(random.random_range(-0.2..1.2), random.random_range(-0.2..1.2));
                let (a, b, corner) = (point(), point(), walls.all.choose(random).unwrap().a);
                // Any line; a short one; upright and level ones; and one that ends on a corner.
                let b = *[b, a.lerp(b, 0.05), a.with_x(b.x), a.with_y(b.y), corner].choose(random).unwrap();
                let (line, mut met) = (Segment::new(a, b), 0);
                walls.cross_until(line, || {
                    met += 1;
                    false
                });
                let expected = walls.crossings(line).count();
                assert_eq!((met, walls.cross(line)), (expected, expected > 0), "{line:?}");
            }
        }
    }
}
