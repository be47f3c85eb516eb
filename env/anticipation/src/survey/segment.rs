//! A directed stretch of line: the face of a wall, or a doorway.

use crate::geometry::{Point, Vector, between, distance, distance_to_segment};

/// A stretch of line from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// Its start.
    pub a: Point,
    /// Its end.
    pub b: Point,
}

impl Segment {
    /// The segment from `a` to `b`.
    pub fn new(a: Point, b: Point) -> Self {
        Self { a, b }
    }

    /// Its length.
    pub fn length(&self) -> f64 {
        distance(self.a, self.b)
    }

    /// The point halfway along.
    pub fn middle(&self) -> Point {
        between(self.a, self.b, 0.5)
    }

    /// The unit vector from `a` to `b`; any unit vector if they are the same.
    pub fn direction(&self) -> Vector {
        (self.b - self.a).try_normalize(0.0).unwrap_or(Vector::x())
    }

    /// The unit vector to its left.
    pub fn normal(&self) -> Vector {
        left_of(self.direction())
    }

    /// The distance to its nearest point.
    pub fn distance(&self, point: Point) -> f64 {
        distance_to_segment(point, self.a, self.b)
    }

    /// The same line, longer by `margin` at each end.
    pub(super) fn extended(&self, margin: f64) -> Self {
        let extra = self.direction() * margin;
        Self::new(self.a - extra, self.b + extra)
    }

    /// Where the two lines cross, unless they are within about 20 degrees of parallel.
    pub(super) fn corner_with(&self, other: &Self) -> Option<Point> {
        let (ours, theirs) = (self.direction(), other.direction());
        let sine = ours.perp(&theirs);
        (sine.abs() > 0.35).then(|| self.a + ours * (other.a - self.a).perp(&theirs) / sine)
    }
}

/// A vector turned a quarter turn anticlockwise.
pub(super) fn left_of(vector: Vector) -> Vector {
    Vector::new(-vector.y, vector.x)
}

/// The unit vector at an angle anticlockwise from east.
pub(super) fn towards(angle: f64) -> Vector {
    Vector::new(angle.cos(), angle.sin())
}
