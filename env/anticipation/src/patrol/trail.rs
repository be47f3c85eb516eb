//! Where a guard has been: a line through its sightings, thinned to a fixed number of marks.
//!
//! Invariant: times rise strictly. Thinning drops the mark that says least, and never hides a gap.

use crate::geometry::{Point, between, distance};

/// One sighting that was kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub time: f64,
    pub position: Point,
    /// Whether the guard was in view all the way from the mark before.
    pub seen: bool,
}

/// The marks, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    pub marks: Vec<Mark>,
}

impl Trail {
    /// Adds a mark, forgets what is older than `memory` seconds, and thins to `capacity`.
    pub fn push(&mut self, mark: Mark, memory: f64, capacity: usize) {
        self.marks.push(mark);
        let forgotten = self.marks.partition_point(|old| old.time < mark.time - memory);
        self.marks.drain(..forgotten.saturating_sub(1));
        if self.marks.len() > capacity {
            self.marks.remove(self.least_telling(mark.time));
        }
    }

    /// The mark whose loss changes the line least, counting old changes for less; failing that, the oldest.
    fn least_telling(&self, now: f64) -> usize {
        let recent = 0.1 * (now - self.marks[0].time);
        let mut best = (0, f64::INFINITY);
        for (index, [a, b, c]) in self.marks.array_windows().enumerate() {
            let span = c.time - a.time;
            let shortcut = between(a.position, c.position, (b.time - a.time) / span);
            // The constant spaces marks evenly where the line is exactly straight.
            let cost = ((b.position - shortcut).norm_squared() + 1e-9) * span / (now - b.time + recent);
            if cost < best.1 && b.seen == c.seen {
                best = (index + 1, cost);
            }
        }
        best.0
    }

    /// The stretch of the trail that covers `time`.
    fn stretch(&self, time: f64) -> Option<(&Mark, &Mark)> {
        let end = self.marks.partition_point(|mark| mark.time < time);
        Some((self.marks.get(end.checked_sub(1)?)?, self.marks.get(end)?))
    }

    /// Where the guard was at `time`, if it was in view.
    pub fn at(&self, time: f64) -> Option<Point> {
        let (a, b) = self.stretch(time)?;
        b.seen.then(|| between(a.position, b.position, (time - a.time) / (b.time - a.time)))
    }

    /// The marks from `time` on.
    pub fn since(&self, time: f64) -> &[Mark] {
        &self.marks[self.marks.partition_point(|mark| mark.time < time)..]
    }

    /// The stretches in view that overlap the time from `from` on, oldest first.
    pub fn seen_since(&self, from: f64) -> impl DoubleEndedIterator<Item = &[Mark; 2]> {
        let first = self.marks.partition_point(|mark| mark.time < from).saturating_sub(1);
        self.marks[first..].array_windows().filter(|[_, end]| end.seen)
    }

    /// The time within `slack` of `time` at which the guard was seen nearest to `point`, and how near.
    pub fn nearest(&self, point: Point, time: f64, slack: f64) -> Option<(f64, f64)> {
        let mut best = (time, distance(point, self.at(time)?));
        for [a, b] in self.seen_since(time - slack).take_while(|[a, _]| a.time <= time + slack) {
            let span = b.time - a.time;
            let closest = a.time + span * crate::geometry::nearest_fraction(point, a.position, b.position);
            let when = closest.clamp(time - slack, time + slack);
            let miss = distance(point, between(a.position, b.position, (when - a.time) / span));
            if miss < best.1 {
                best = (when, miss);
            }
        }
        Some(best)
    }
}
