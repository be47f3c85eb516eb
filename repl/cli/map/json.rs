//! Lengths and points as the JSON of `mindfield map` shows them.

use mindfield_world::Vec2;

/// To the millimetre, without the noise of single precision.
pub fn rounded(length: f32) -> f64 {
    (f64::from(length) * 1000.0).round() / 1000.0
}

pub fn pair(point: Vec2) -> [f64; 2] {
    point.to_array().map(rounded)
}
