//! Reading positions and velocities from sampled tracks.

use crate::geometry::{Point, Vector, between};

/// A time in seconds, and a position.
pub type Sample = (f64, Point);

/// Straight motion at a constant velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// A time, and where the mover is then.
    pub through: Sample,
    /// Its velocity.
    pub velocity: Vector,
}

impl Motion {
    /// The least-squares line through the samples within `reach` seconds of `time`, or through the nearest one if
    /// there are no others. `None` without samples.
    pub fn fit(samples: &[Sample], time: f64, reach: f64) -> Option<Self> {
        let gap = |sample: &Sample| (sample.0 - time).abs();
        let reach = samples.iter().map(gap).reduce(f64::min)?.max(reach) + 1e-6;
        let near = || samples.iter().filter(|sample| gap(sample) <= reach);
        let count = near().count() as f64;
        let mean_time = near().map(|(time, _)| time).sum::<f64>() / count;
        let centre = Point::from(near().map(|(_, point)| point.coords).sum::<Vector>() / count);
        let spread: f64 = near().map(|(time, _)| (time - mean_time).powi(2)).sum();
        let trend: Vector = near().map(|(time, point)| (point - centre) * (time - mean_time)).sum();
        Some(Self { through: (mean_time, centre), velocity: trend / spread.max(1e-9) })
    }

    /// Where the mover is at a time.
    pub fn at(&self, time: f64) -> Point {
        self.through.1 + self.velocity * (time - self.through.0)
    }
}

/// The position `time` seconds along a path that has a point every `step` seconds. It stays at either end.
///
/// # Panics
/// If the path is empty.
pub fn position_at(path: &[Point], step: f64, time: f64) -> Point {
    let last = path.len() - 1;
    let steps = (time / step).clamp(0.0, last as f64);
    between(path[steps as usize], path[(steps as usize + 1).min(last)], steps.fract())
}
