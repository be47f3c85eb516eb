//! Turns a heap of segments into a network whose pieces meet only at shared vertices.
//!
//! Invariant: no two vertices are closer than [`WELD`], and no piece appears twice.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::{Blueprint, MAX_SEGMENTS};
use crate::error::MapError;
use crate::geometry::{Segment, Vec2, WELD};
use crate::segments::Segments;

/// A vertex this close to a line lies on it. It exceeds [`WELD`], so that a gap too short to hold a piece closes.
const TOUCH: f32 = 1.1 * WELD;
/// How far from straight a joint may be and still lie within one wall.
pub(crate) const STRAIGHT: f32 = 0.005;
/// Bounds the work on a map whose segments nearly all overlap.
const MAX_PAIRS: usize = 6_000_000;

/// What a line on the map is. Where two coincide, the earlier kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Line {
    /// Stops movement and sight.
    Wall,
    /// The edge of the map.
    Frame,
    /// Stops movement alone.
    Brink,
    /// Stops nothing, but parts two rooms. It holds the number of the gap.
    Gap(u32),
}

#[derive(Default)]
pub(crate) struct Network {
    pub points: Vec<Vec2>,
    /// Pieces as their two vertices, the lower first, in ascending order.
    pub pieces: Vec<([usize; 2], Line)>,
    buckets: HashMap<[i32; 2], SmallVec<[usize; 2]>>,
}

impl Network {
    pub fn new(lines: &[(Segment, Line)]) -> Result<Self, MapError> {
        if lines.len() > MAX_SEGMENTS {
            return Err(Blueprint::too_detailed());
        }
        let mut network = Self::default();
        let ends: Vec<_> = lines.iter().map(|(line, _)| [network.vertex(line.a), network.vertex(line.b)]).collect();
        let segments = Segments::new(ends.iter().map(|&ends| network.segment(ends)).collect());
        let mut pairs = 0;
        for (own, line) in segments.all.iter().enumerate() {
            let mut stops = ends[own].to_vec();
            for near in segments.index.along(*line, TOUCH).filter(|&near| near != own) {
                let other = &segments.all[near];
                let before = stops.len();
                stops.extend(ends[near].iter().filter(|&&end| line.distance(network.points[end]) < TOUCH));
                // Both segments of a pair must work out the very same point.
                let (first, second) = if own < near { (line, other) } else { (other, line) };
                if stops.len() == before
                    && other.distance(line.a).min(other.distance(line.b)) >= TOUCH
                    && let Some(share) = first.crossing(second)
                {
                    stops.push(network.vertex(first.at(share)));
                }
                pairs += 1;
            }
            let along = |stop: &usize| (network.points[*stop] - line.a).dot(line.b - line.a);
            stops.sort_by(|a, b| along(a).total_cmp(&along(b)).then(a.cmp(b)));
            stops.dedup();
            network.pieces.extend(stops.windows(2).map(|w| ([w[0].min(w[1]), w[0].max(w[1])], lines[own].1)));
            if pairs > MAX_PAIRS {
                return Err(MapError::new("too many of the map's walls overlap", "remove walls that repeat others"));
            }
            if network.pieces.len() > 2 * MAX_SEGMENTS {
                return Err(Blueprint::too_detailed());
            }
        }
        network.pieces.sort_unstable();
        network.pieces.dedup_by_key(|piece| piece.0);
        Ok(network)
    }

    /// The vertex at a point, new unless one is already there.
    fn vertex(&mut self, point: Vec2) -> usize {
        let bucket = |point: Vec2| (point * 4.0 + 0.37).floor().as_ivec2().to_array();
        let ([left, bottom], [right, top]) = (bucket(point - WELD), bucket(point + WELD));
        let keys = (left..=right).flat_map(|x| (bottom..=top).map(move |y| [x, y]));
        let mut near = keys.filter_map(|key| self.buckets.get(&key)).flatten();
        if let Some(&known) = near.find(|&&known| self.points[known].distance(point) < WELD) {
            return known;
        }
        self.buckets.entry(bucket(point)).or_default().push(self.points.len());
        self.points.push(point);
        self.points.len() - 1
    }

    pub fn segment(&self, [a, b]: [usize; 2]) -> Segment {
        Segment::new(self.points[a], self.points[b])
    }

    /// The walls, with pieces that continue each other joined into one.
    pub fn straight_walls(&self) -> Vec<Segment> {
        let walls: Vec<_> = self.pieces.iter().filter(|piece| piece.1 == Line::Wall).map(|piece| piece.0).collect();
        let mut meeting = vec![SmallVec::<[usize; 4]>::new(); self.points.len()];
        for (wall, ends) in walls.iter().enumerate() {
            ends.iter().for_each(|&end| meeting[end].push(wall));
        }
        let mut used = vec![false; walls.len()];
        let mut joined = Vec::new();
        for (wall, mut ends) in walls.iter().copied().enumerate() {
            if std::mem::replace(&mut used[wall], true) {
                continue;
            }
            for _ in 0..2 {
                let beyond = |next: usize, joint: usize| walls[next][0] + walls[next][1] - joint;
                while let Some(&next) = meeting[ends[1]].iter().find(|&&next| {
                    let longer = self.segment([ends[0], beyond(next, ends[1])]);
                    !used[next] && longer.distance(self.points[ends[1]]) < STRAIGHT
                }) {
                    used[next] = true;
                    ends[1] = beyond(next, ends[1]);
                }
                ends.reverse();
            }
            joined.push(self.segment(ends));
        }
        joined
    }
}
