//! Questions about free space: where a body fits, and what lies in a straight line. Doors count as open.

use std::f32::consts::TAU;

use rand::Rng;

use super::Map;
use crate::error::MapError;
use crate::geometry::{Segment, Vec2, direction, least};
use crate::stance::Stance;

/// Low cover shields a body that is no further behind it than this.
const BEHIND_COVER: f32 = 1.5;
/// The most points that a [`FreeGrid`] may span.
const MAX_GRID_POINTS: f32 = 16e6;

/// The free points of an upright lattice, joined where one can be walked to from the next.
#[derive(Clone, Debug, Default)]
pub struct FreeGrid {
    /// The points, row by row from the south.
    pub points: Vec<Vec2>,
    /// The column and row of each point.
    pub cells: Vec<(u32, u32)>,
    /// Each pair of neighbours once, diagonal ones too, as indexes into `points`.
    pub edges: Vec<(u32, u32)>,
}

impl Map {
    /// How far a point is from the nearest wall or edge; 0 in a solid or off the map.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let nearest = self.mesh.part_at(point).and_then(|_| self.barriers.nearest(point));
        nearest.map_or(0.0, |wall| wall.distance(point))
    }

    /// Whether a body of this radius fits at a point.
    pub fn is_free(&self, point: Vec2, radius: f32) -> bool {
        let clear = |wall: usize| self.barriers.all[wall].distance(point) >= radius;
        self.mesh.part_at(point).is_some() && self.barriers.index.near(point, radius).all(clear)
    }

    /// A point close to `point` where a body fits, on the same side of the walls if there is one.
    pub fn nearest_free(&self, point: Vec2, radius: f32) -> Option<Vec2> {
        if self.is_free(point, radius) {
            return Some(point);
        }
        let wall = self.barriers.nearest(point).filter(|_| point.is_finite() && radius.is_finite())?;
        let in_the_open = self.mesh.part_at(point).is_some() && wall != point;
        let (origin, room) = (if in_the_open { point } else { wall }, radius + 0.02);
        let same_side = |to: &Vec2| !in_the_open || !self.barriers.cross(Segment::new(point, *to));
        let push_out = |mut at: Vec2| {
            for _ in 0..4 {
                let wall = self.barriers.nearest(at)?;
                if wall.distance(at) >= radius + 0.01 {
                    return self.mesh.part_at(at).map(|_| at);
                }
                at = wall + (at - wall).normalize_or_zero() * room;
            }
            None
        };
        let ring =
            |reach: f32| (0..12).filter_map(move |i| push_out(origin + direction(i as f32 * TAU / 12.0) * reach));
        let nearest = |found: &Vec2| found.distance(point);
        let reaches = [0.2, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0].map(|times| times * room.max(0.1));
        (push_out(origin).filter(same_side))
            .or_else(|| reaches[..4].iter().find_map(|&reach| least(ring(reach).filter(same_side), nearest)))
            .or_else(|| reaches.iter().find_map(|&reach| least(ring(reach), nearest)))
    }

    /// Whether free space joins two points, however narrowly.
    pub fn connected(&self, a: Vec2, b: Vec2) -> bool {
        self.mesh.part_at(a).is_some_and(|part| self.mesh.part_at(b) == Some(part))
    }

    /// A point where a body fits, drawn evenly from the largest connected part of the map.
    pub fn random_point(&self, rng: &mut (impl Rng + ?Sized), radius: f32) -> Option<Vec2> {
        self.first_free(radius, || self.mesh.sample(self.main_part, rng))
    }

    pub(crate) fn first_free(&self, radius: f32, draw: impl FnMut() -> Vec2) -> Option<Vec2> {
        std::iter::repeat_with(draw).take(500).find(|&point| self.is_free(point, radius))
    }

    /// Whether a body of this radius can go from `a` to `b` in a straight line. A radius of 0 is a probe.
    pub fn can_walk(&self, a: Vec2, b: Vec2, radius: f32) -> bool {
        let line = Segment::new(a, b);
        let clear =
            || if radius > 0.0 { self.barriers.admit(line, radius - 0.005) } else { !self.barriers.cross(line) };
        b.is_finite() && clear() && self.mesh.part_at(a).is_some()
    }

    /// Whether people standing at two points have no wall and no hill between them.
    pub fn line_of_sight(&self, a: Vec2, b: Vec2) -> bool {
        let eye = Stance::Standing.height();
        !self.screens.cross(Segment::new(a, b)) && self.over_the_ground((a, eye), (b, eye))
    }

    /// Whether low cover stands just in front of a point, as seen from another.
    pub fn is_behind_cover(&self, at: Vec2, from: Vec2) -> bool {
        self.low_cover.cross(Segment::new(at, at + (from - at).clamp_length_max(BEHIND_COVER)))
    }

    /// The distance to the first wall or edge along a heading, or `max` if that is less.
    pub fn ray(&self, from: Vec2, heading: f32, max: f32) -> f32 {
        let max = max.min(self.size().length() + from.distance(self.frame()[0]));
        max * self.barriers.open_share(Segment::new(from, from + direction(heading) * max))
    }

    /// Lays a lattice over the map, and keeps the points where a body of this radius fits.
    pub fn free_grid(&self, spacing: f32, radius: f32) -> Result<FreeGrid, MapError> {
        let (low, high) = self.bounds();
        let finest = ((high - low).element_product() / MAX_GRID_POINTS).sqrt().max(0.05);
        MapError::unless_within("spacing", spacing, finest, super::MAX_COORDINATE)?;
        let size = ((high - low) / spacing).round().max(Vec2::ONE).as_uvec2();
        let mut grid = FreeGrid::default();
        // The points of this row and of the one below, with a blank at each end.
        let blank = vec![None; size.x as usize + 2];
        let mut below = blank.clone();
        for row in 0..size.y {
            let mut here = blank.clone();
            for column in 0..size.x as usize {
                let point = low + (Vec2::new(column as f32, row as f32) + 0.5) * spacing;
                let clearance = self.clearance(point);
                if clearance <= 0.0 || clearance < radius {
                    continue;
                }
                let own = grid.points.len() as u32;
                let roomy = clearance > 1.5 * spacing + radius;
                for other in [here[column], below[column], below[column + 1], below[column + 2]].into_iter().flatten() {
                    if roomy || self.can_walk(point, grid.points[other as usize], radius) {
                        grid.edges.push((other, own));
                    }
                }
                here[column + 1] = Some(own);
                grid.points.push(point);
                grid.cells.push((column as u32, row));
            }
            below = here;
        }
        Ok(grid)
    }
}
