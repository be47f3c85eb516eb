//! The moves that an imitator draws on: typical tracks of a style, kept as steps towards a destination.
//!
//! A step is stored as metres ahead and metres to the left, where "ahead" is where its mover was going. So
//! the same step can be taken towards any other goal.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Vector, distance};

const MAX_STEPS: usize = 1200;
/// A mover is taken to be going to where it will be after this many more metres.
const DESTINATION_METRES: f64 = 20.0;

/// One individual of a style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Example {
    /// The features of its whole track.
    pub features: Vec<f64>,
    /// Metres ahead and to the left, for each step.
    pub steps: Vec<[f64; 2]>,
}

/// The steps of a path, each relative to where its mover was going.
pub(super) fn steps(path: &[Point]) -> Vec<[f64; 2]> {
    let mut travelled = vec![0.0];
    path.windows(2).for_each(|pair| travelled.push(travelled[travelled.len() - 1] + distance(pair[0], pair[1])));
    let mut ahead = Vector::x();
    let step = |i: usize| {
        let destination = travelled.partition_point(|&far| far < travelled[i] + DESTINATION_METRES).min(path.len() - 1);
        ahead = (path[destination] - path[i]).try_normalize(1e-6).unwrap_or(ahead);
        let step = path[i + 1] - path[i];
        [ahead.dot(&step), ahead.perp(&step)].map(|metres| (metres * 1e3).round() / 1e3)
    };
    (0..(path.len() - 1).min(MAX_STEPS)).map(step).collect()
}
