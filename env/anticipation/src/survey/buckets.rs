//! A grid of buckets, so that the things near a place are found without looking at all of them.

use std::collections::BTreeMap;

use super::segment::Segment;
use crate::geometry::{Point, between};

/// The side of a bucket, in metres.
const SIDE: f64 = 1.5;

/// Indices, filed by place. A search gives all that are near enough, and some that are not.
#[derive(Default)]
pub(super) struct Buckets(BTreeMap<[i32; 2], Vec<usize>>);

impl Buckets {
    /// Files each segment's index all along it.
    pub fn of_segments(segments: &[Segment]) -> Self {
        let mut buckets = Self::default();
        for (index, segment) in segments.iter().enumerate() {
            keys_along(segment, 0.0).into_iter().for_each(|key| buckets.0.entry(key).or_default().push(index));
        }
        buckets
    }

    pub fn insert(&mut self, at: Point, index: usize) {
        self.0.entry(key(at.x, at.y)).or_default().push(index);
    }

    pub fn near(&self, at: Point, radius: f64) -> impl Iterator<Item = usize> {
        let (low, high) = (key(at.x - radius, at.y - radius), key(at.x + radius, at.y + radius));
        (low[0]..=high[0]).flat_map(move |x| self.0.range([x, low[1]]..=[x, high[1]])).flat_map(|(_, all)| all).copied()
    }

    pub fn along(&self, segment: &Segment, radius: f64) -> impl Iterator<Item = usize> {
        keys_along(segment, radius).into_iter().filter_map(|key| self.0.get(&key)).flatten().copied()
    }
}

fn key(x: f64, y: f64) -> [i32; 2] {
    [(x / SIDE).floor() as i32, (y / SIDE).floor() as i32]
}

fn keys_along(segment: &Segment, radius: f64) -> Vec<[i32; 2]> {
    let pieces = (segment.length() / SIDE).ceil().max(1.0);
    let mut keys = Vec::new();
    for piece in 0..pieces as usize {
        let [a, b] = [piece, piece + 1].map(|i| between(segment.a, segment.b, i as f64 / pieces));
        let (low, high) = (a.inf(&b), a.sup(&b));
        let (low, high) = (key(low.x - radius, low.y - radius), key(high.x + radius, high.y + radius));
        keys.extend((low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y])));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}
