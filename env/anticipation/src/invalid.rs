//! The error for a setting or an observation that an algorithm cannot use.

use crate::geometry::Point;

/// The largest coordinate, length or time accepted, in metres or seconds.
pub(crate) const MAX_MAGNITUDE: f64 = 1e9;

/// A value that was refused, and what would have been accepted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {value}, but must be from {least} to {most}")]
pub struct Invalid {
    /// What the value stands for.
    pub name: &'static str,
    /// The value given.
    pub value: f64,
    /// The smallest value accepted.
    pub least: f64,
    /// The largest value accepted.
    pub most: f64,
}

/// Refuses a value outside `least..=most`, and so NaN too.
pub(crate) fn within(name: &'static str, value: f64, least: f64, most: f64) -> Result<(), Invalid> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(Invalid { name, value, least, most }) }
}

/// Refuses a point that is not finite, or absurdly far away.
pub(crate) fn finite_point(point: Point) -> Result<(), Invalid> {
    point.iter().try_for_each(|&value| within("a coordinate", value, -MAX_MAGNITUDE, MAX_MAGNITUDE))
}
