//! Fryer's features (appendix A) and his choice of action (equation 7).
//!
//! A track has no height and no facing. So his four features of height are left out, orientation is the
//! bearing of the last move, and nothing ever turns on the spot.

use super::tracks::STILL;
use crate::geometry::{Point, Vector, distance};

const COMPASS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const COUNT: usize = 44;
/// The speeds of his actions, in metres a second; each is tried every 30 degrees.
const SPEEDS: [f64; 3] = [1.0, 3.0, 5.0];

pub(super) fn feature_names() -> Vec<String> {
    let axes = |kind: &str| ["east", "north", "orientation"].map(|axis| format!("{kind} {axis}"));
    let moves = COMPASS.map(|way| format!("moves {way}"));
    let counts = [&moves[..], &["turns on the spot".to_owned(), "samples still".to_owned()]].concat();
    let mut names = vec!["duration".to_owned()];
    names.extend(["mean", "variance of", "total change in"].into_iter().flat_map(axes));
    names.extend(counts.clone());
    names.extend(axes("mean change in"));
    names.extend(["moves", "total deviation", "mean deviation"].map(str::to_owned));
    names.extend(moves.iter().map(|name| format!("{name} per move")));
    names.extend(counts.iter().map(|name| format!("{name} per sample")));
    names
}

/// Running sums over a path, taken from its start so that far-off coordinates lose no precision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PathFeatures {
    interval: f64,
    start: Point,
    steps: f64,
    /// East, north and orientation in degrees.
    last: [f64; 3],
    sums: [f64; 3],
    squares: [f64; 3],
    changes: [f64; 3],
    east_by_north: f64,
    moves: [f64; 8],
}

impl PathFeatures {
    pub fn new(start: Point, interval: f64) -> Self {
        Self { interval, start, ..Self::default() }
    }

    pub fn push(&mut self, at: Point) {
        let offset = at - self.start;
        let step = offset - Vector::new(self.last[0], self.last[1]);
        let mut bearing = self.last[2];
        if step.norm() > STILL * self.interval {
            bearing = step.x.atan2(step.y).to_degrees().rem_euclid(360.0);
            self.moves[(bearing / 45.0).round() as usize % 8] += 1.0;
        }
        let turn = if self.steps > 0.0 { (bearing - self.last[2]).abs() } else { 0.0 };
        self.last = [offset.x, offset.y, bearing];
        for (axis, change) in [step.x.abs(), step.y.abs(), turn.min(360.0 - turn)].into_iter().enumerate() {
            self.sums[axis] += self.last[axis];
            self.squares[axis] += self.last[axis] * self.last[axis];
            self.changes[axis] += change;
        }
        self.east_by_north += offset.x * offset.y;
        self.steps += 1.0;
    }

    pub fn values(&self) -> [f64; COUNT] {
        let samples = self.steps.max(1.0);
        let moves: f64 = self.moves.iter().sum();
        let means = self.sums.map(|sum| sum / samples);
        let on_the_spot = [0.0, self.steps - moves];
        // The root mean square distance from the line between the ends, which running sums can give.
        let line = Vector::new(self.last[0], self.last[1]).try_normalize(1e-9).unwrap_or(Vector::x());
        let squared = line.y * line.y * self.squares[0] + line.x * line.x * self.squares[1]
            - 2.0 * line.x * line.y * self.east_by_north;
        let deviation = (squared.max(0.0) / samples).sqrt();
        let groups: [&[f64]; 10] = [
            &[self.steps * self.interval, self.start.x + means[0], self.start.y + means[1], means[2]],
            &[0, 1, 2].map(|axis| self.squares[axis] / samples - means[axis] * means[axis]),
            &self.changes,
            &self.moves,
            &on_the_spot,
            &self.changes.map(|change| change / samples),
            &[moves, deviation * samples, deviation],
            &self.moves.map(|count| count / moves.max(1.0)),
            &self.moves.map(|count| count / samples),
            &on_the_spot.map(|count| count / samples),
        ];
        let mut values = groups.into_iter().flatten();
        std::array::from_fn(|_| values.next().copied().unwrap_or_default())
    }

    /// Where the best of the 36 actions leads, by `U = α / dF + (1 - α) / dS`.
    pub fn choose(&self, at: Point, centre: &[f64], goal: Point, alpha: f64) -> Point {
        let mut best = (f64::NEG_INFINITY, at);
        for turn in 0..12 {
            let (east, north) = f64::from(turn * 30).to_radians().sin_cos();
            for speed in SPEEDS {
                let to = at + Vector::new(east, north) * speed * self.interval;
                let mut next = *self;
                next.push(to);
                let unlike = next.values().iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
                let utility = alpha / unlike.max(1e-9) + (1.0 - alpha) / distance(to, goal).max(1e-9);
                if utility > best.0 {
                    best = (utility, to);
                }
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::style::Method;

    #[test]
    fn a_corner_and_a_pause_give_the_values_worked_by_hand() {
        let path = [(10.0, 20.0), (13.0, 20.0), (13.0, 20.0), (13.0, 24.0)].map(|(x, y)| Point::new(x, y));
        let (names, values) = (feature_names(), Method::Published.measure(&path, 1.0));
        assert_eq!(names.len(), COUNT);
        for (name, expected) in [
            ("duration", 3.0),
            ("mean east", 13.0),
            ("mean orientation", 60.0),
            ("variance of north", 32.0 / 9.0),
            ("total change in orientation", 90.0),
            ("moves E", 1.0),
            ("samples still", 1.0),
            ("mean deviation", 2.4 * (2.0_f64 / 3.0).sqrt()),
            ("moves N per move", 0.5),
            ("samples still per sample", 1.0 / 3.0),
        ] {
            let value = values[names.iter().position(|known| known == name).unwrap()];
            assert!((value - expected).abs() < 1e-9, "{name} is {value}");
        }
    }
}
