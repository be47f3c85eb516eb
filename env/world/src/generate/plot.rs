//! Upright rectangles in whole decimetres, so that walls which should meet do so exactly.

use rand::Rng;
use rand_pcg::Pcg32;

use crate::geometry::{Segment, Vec2, rectangle};

const DOOR_WIDTH: i32 = 12;
/// The least wall that is left on each side of a door.
const JAMB: i32 = 6;

/// A rectangle by its lowest and highest coordinate on each axis. With no extent on one axis, it is a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plot {
    pub low: [i32; 2],
    pub high: [i32; 2],
}

pub(super) fn metres([x, y]: [i32; 2]) -> Vec2 {
    Vec2::new(x as f32, y as f32) / 10.0
}

impl Plot {
    pub fn new(left: i32, bottom: i32, right: i32, top: i32) -> Self {
        Self { low: [left, bottom], high: [right, top] }
    }

    pub fn extent(&self, axis: usize) -> i32 {
        self.high[axis] - self.low[axis]
    }

    pub fn long_axis(&self) -> usize {
        usize::from(self.extent(1) > self.extent(0))
    }

    pub fn length(&self) -> i32 {
        self.extent(self.long_axis())
    }

    pub fn centre(&self) -> Vec2 {
        self.segment().middle()
    }

    pub fn segment(&self) -> Segment {
        Segment::new(metres(self.low), metres(self.high))
    }

    pub fn corners(&self) -> [Vec2; 4] {
        rectangle(metres(self.low), metres(self.high))
    }

    /// The part from `from` to `to` along an axis.
    pub fn slice(mut self, axis: usize, from: i32, to: i32) -> Self {
        (self.low[axis], self.high[axis]) = (from, to);
        self
    }

    /// Cuts it across its length, into parts at least `least` long.
    pub fn split(self, least: i32, rng: &mut Pcg32) -> [Self; 2] {
        let (axis, margin) = (self.long_axis(), least.max(self.length() / 3));
        let cut = rng.random_range(self.low[axis] + margin..=self.high[axis] - margin);
        [self.slice(axis, self.low[axis], cut), self.slice(axis, cut, self.high[axis])]
    }

    pub fn sides(self) -> [Self; 4] {
        [(1, self.low[1]), (0, self.high[0]), (1, self.high[1]), (0, self.low[0])]
            .map(|(axis, at)| self.slice(axis, at, at))
    }

    fn overlap(&self, other: &Self) -> Option<Self> {
        let low = [0, 1].map(|axis| self.low[axis].max(other.low[axis]));
        let high = [0, 1].map(|axis| self.high[axis].min(other.high[axis]));
        (low[0] <= high[0] && low[1] <= high[1]).then_some(Self { low, high })
    }

    /// The wall that it shares with another, if a door fits in that.
    pub fn shared_wall(&self, other: &Self) -> Option<Self> {
        self.overlap(other).filter(|wall| wall.length() >= DOOR_WIDTH + 2 * JAMB)
    }

    /// A doorway somewhere along this line.
    pub fn doorway(self, rng: &mut Pcg32) -> Self {
        let axis = self.long_axis();
        let from = rng.random_range(self.low[axis] + JAMB..=self.high[axis] - JAMB - DOOR_WIDTH);
        self.slice(axis, from, from + DOOR_WIDTH)
    }

    /// A doorway in the middle of this line.
    pub fn middle_doorway(self) -> Self {
        let from = self.low[self.long_axis()] + (self.length() - DOOR_WIDTH) / 2;
        self.slice(self.long_axis(), from, from + DOOR_WIDTH)
    }

    /// Its four walls, less the doorways in them.
    pub fn walls(self, doorways: &[Self]) -> Vec<Segment> {
        let mut walls = Vec::new();
        for side in self.sides() {
            let axis = side.long_axis();
            let mut gaps: Vec<_> = doorways.iter().filter(|gap| side.overlap(gap) == Some(**gap)).collect();
            gaps.sort_by_key(|gap| gap.low);
            let mut from = side.low[axis];
            for gap in gaps {
                walls.push(side.slice(axis, from, gap.low[axis]).segment());
                from = gap.high[axis];
            }
            walls.push(side.slice(axis, from, side.high[axis]).segment());
        }
        walls
    }
}
