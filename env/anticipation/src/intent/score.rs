//! How well one rollout matched what one unit did.

use super::{Sample, position_at};
use crate::geometry::{Point, Vector};

/// Metres within which a unit counts as standing still.
const DEAD_ZONE: f64 = 1.0;

/// Butler's equation 4.2, from -1 to 1: the cosine between two displacements, times the shorter over the longer.
/// It is 1 where both lie within a metre.
pub fn confidence(observed: Vector, predicted: Vector) -> f64 {
    let longer = observed.norm_squared().max(predicted.norm_squared());
    if longer < DEAD_ZONE * DEAD_ZONE { 1.0 } else { observed.dot(&predicted) / longer }
}

/// How far off a true hypothesis is expected to be, as a standard deviation in each coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// Metres, for errors of observation. It must be above zero.
    pub fixed: f64,
    /// A share of the distance that the unit has moved, for errors of the model.
    pub drift: f64,
}

/// The mean squared distance from each sighting to the predicted path, in units of the tolerance: about 1 or less
/// for a true hypothesis. The path starts at the first sighting's time, and has a point every `step` seconds.
pub fn misfit(seen: &[Sample], path: &[Point], step: f64, tolerance: Tolerance) -> f64 {
    let Some(((start, origin), later)) = seen.split_first() else { return 0.0 };
    let errors = later.iter().map(|(time, point)| {
        let variance = tolerance.fixed.powi(2) + tolerance.drift.powi(2) * (point - origin).norm_squared();
        (point - position_at(path, step, time - start)).norm_squared() / (2.0 * variance)
    });
    errors.sum::<f64>() / later.len().max(1) as f64
}
