//! What is measured of a track.
//!
//! Invariant: features are running sums, so adding a step costs the same however long the history.

use serde::{Deserialize, Serialize};

use super::published::{self, PathFeatures};
use super::tracks::STILL;
use crate::geometry::{Point, Vector};

/// The speeds at the centres of the speed bands. A step is shared between the two nearest.
const BANDS: [f64; 8] = [0.0, 0.3, 0.7, 1.2, 1.8, 2.6, 3.8, 6.0];
/// The seconds over which winding is judged: short enough that going round a building does not count.
const WINDING_SECONDS: f64 = 3.0;

const NAMES: [&str; 18] = [
    "mean speed",
    "speed while moving",
    "spread of speed",
    "top speed",
    "acceleration",
    "turn rate",
    "jerk",
    "winding",
    "time still",
    "stops and starts",
    "time near 0 m/s",
    "time near 0.3 m/s",
    "time near 0.7 m/s",
    "time near 1.2 m/s",
    "time near 1.8 m/s",
    "time near 2.6 m/s",
    "time near 3.8 m/s",
    "time near 6 m/s or more",
];

/// Which features, classifier and planner to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Fryer's: 44 features of the path as it lies, the nearest class mean, and his equation 7.
    Published,
    /// Features of the motion alone, scaled by their covariance, and a planner that looks ahead.
    #[default]
    Best,
}

impl Method {
    /// The method's name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Published => "published",
            Self::Best => "best",
        }
    }

    /// The names of its features, in the order of [`Features::values`].
    pub fn feature_names(self) -> Vec<String> {
        match self {
            Self::Published => published::feature_names(),
            Self::Best => NAMES.map(str::to_owned).to_vec(),
        }
    }

    /// The features of a path whose points are `interval` seconds apart.
    pub fn measure(self, path: &[Point], interval: f64) -> Vec<f64> {
        let mut features = Features::new(self, path.first().copied().unwrap_or_default(), interval);
        path.iter().skip(1).for_each(|&at| features.push(at));
        features.values()
    }
}

/// The features of a path that is still growing.
#[derive(Clone, Copy, Debug)]
pub struct Features(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Published(PathFeatures),
    Best(MotionFeatures, Point),
}

impl Features {
    /// A path of one point, to which another is added every `interval` seconds.
    pub fn new(method: Method, start: Point, interval: f64) -> Self {
        Self(match method {
            Method::Published => Kind::Published(PathFeatures::new(start, interval)),
            Method::Best => Kind::Best(MotionFeatures::new(interval), start),
        })
    }

    /// Adds the next point.
    pub fn push(&mut self, at: Point) {
        match &mut self.0 {
            Kind::Published(path) => path.push(at),
            Kind::Best(motion, last) => motion.push(at - std::mem::replace(last, at)),
        }
    }

    /// The features so far.
    pub fn values(&self) -> Vec<f64> {
        match &self.0 {
            Kind::Published(path) => path.values().to_vec(),
            Kind::Best(motion, _) => motion.values().to_vec(),
        }
    }
}

/// Features that do not depend on where a path lies or which way it points, and do not grow with its length.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MotionFeatures {
    interval: f64,
    steps: f64,
    velocity: Vector,
    change: Vector,
    speeds: f64,
    squared_speeds: f64,
    top_speed: f64,
    moving_steps: f64,
    moving_speeds: f64,
    speed_changes: f64,
    turns: f64,
    turning_steps: f64,
    jerks: f64,
    switches: f64,
    recent_velocity: Vector,
    recent_speed: f64,
    net_speeds: f64,
    gross_speeds: f64,
    bands: [f64; BANDS.len()],
}

impl MotionFeatures {
    pub fn new(interval: f64) -> Self {
        Self { interval, ..Self::default() }
    }

    /// The length of the last step.
    pub fn last_stride(&self) -> f64 {
        self.velocity.norm() * self.interval
    }

    pub fn push(&mut self, step: Vector) {
        let velocity = step / self.interval;
        let (speed, before) = (velocity.norm(), self.velocity.norm());
        let change = velocity - self.velocity;
        if self.steps >= 1.0 {
            self.speed_changes += (speed - before).abs();
            self.switches += f64::from((speed > STILL) != (before > STILL));
            if speed > STILL && before > STILL {
                self.turns += self.velocity.perp(&velocity).atan2(self.velocity.dot(&velocity)).abs();
                self.turning_steps += 1.0;
            }
        }
        if self.steps >= 2.0 {
            self.jerks += (change - self.change).norm();
        }
        if speed > STILL {
            self.moving_steps += 1.0;
            self.moving_speeds += speed;
        }
        let kept = WINDING_SECONDS / (WINDING_SECONDS + self.interval);
        self.recent_velocity = self.recent_velocity * kept + velocity;
        self.recent_speed = self.recent_speed * kept + speed;
        self.net_speeds += self.recent_velocity.norm();
        self.gross_speeds += self.recent_speed;
        let above = BANDS.partition_point(|&centre| centre <= speed).clamp(1, BANDS.len() - 1);
        let share = ((speed - BANDS[above - 1]) / (BANDS[above] - BANDS[above - 1])).min(1.0);
        self.bands[above - 1] += 1.0 - share;
        self.bands[above] += share;
        self.steps += 1.0;
        self.speeds += speed;
        self.squared_speeds += speed * speed;
        self.top_speed = self.top_speed.max(speed);
        (self.velocity, self.change) = (velocity, change);
    }

    /// Rates are given as logarithms, where individuals spread evenly; the floor under each is about the
    /// smallest value that a tracker can tell from zero.
    pub fn values(&self) -> [f64; NAMES.len()] {
        let mean = |sum: f64, count: f64| sum / count.max(1.0);
        let log = |value: f64, floor: f64| (value + floor).ln();
        let speed = mean(self.speeds, self.steps);
        let spread = (mean(self.squared_speeds, self.steps) - speed * speed).max(0.0).sqrt();
        let winding = if self.gross_speeds > 0.0 { 1.0 - self.net_speeds / self.gross_speeds } else { 0.0 };
        let rates = [
            log(speed, 0.2),
            log(mean(self.moving_speeds, self.moving_steps), 0.2),
            log(spread, 0.05),
            log(self.top_speed, 0.2),
            log(mean(self.speed_changes, self.steps - 1.0) / self.interval, 0.05),
            log(mean(self.turns, self.turning_steps) / self.interval, 0.02),
            log(mean(self.jerks, self.steps - 2.0), 0.05),
            log(winding, 0.01),
            mean(self.steps - self.moving_steps, self.steps).sqrt(),
            mean(self.switches, self.steps - 1.0).sqrt(),
        ];
        std::array::from_fn(|i| rates.get(i).copied().unwrap_or_else(|| mean(self.bands[i - rates.len()], self.steps)))
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Isometry2;

    use super::*;

    #[test]
    fn best_features_ignore_place_and_direction_and_published_ones_do_not() {
        let path: Vec<Point> = (0..40).map(|i| Point::new(f64::from(i / 3 * 2), f64::from(i / 2).sin())).collect();
        let moved: Vec<Point> = path.iter().map(|at| Isometry2::new(Vector::new(300.0, -9.0), 2.1) * at).collect();
        let differ = |method: Method| {
            method.measure(&path, 0.5).iter().zip(method.measure(&moved, 0.5)).any(|(a, b)| (a - b).abs() > 1e-6)
        };
        assert!(!differ(Method::Best) && differ(Method::Published));
    }
}
