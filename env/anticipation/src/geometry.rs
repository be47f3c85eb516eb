//! Points in the plane, in metres, and the few measures that the algorithms share.

/// A place in the plane, in metres.
pub type Point = nalgebra::Point2<f64>;

/// A displacement in metres, or a velocity in metres a second.
pub type Vector = nalgebra::Vector2<f64>;

/// The straight-line distance between two points.
pub fn distance(a: Point, b: Point) -> f64 {
    (b - a).norm()
}

/// The point `fraction` of the way from `a` to `b`.
pub fn between(a: Point, b: Point, fraction: f64) -> Point {
    a + (b - a) * fraction
}

/// How far along the segment from `a` to `b` the point nearest to `point` lies, from 0 to 1.
pub(crate) fn nearest_fraction(point: Point, a: Point, b: Point) -> f64 {
    let span = b - a;
    let squared = span.norm_squared();
    if squared > 0.0 { ((point - a).dot(&span) / squared).clamp(0.0, 1.0) } else { 0.0 }
}

/// The distance from `point` to the segment from `a` to `b`.
pub(crate) fn distance_to_segment(point: Point, a: Point, b: Point) -> f64 {
    distance(point, between(a, b, nearest_fraction(point, a, b)))
}

/// Whether neither coordinate is NaN or infinite.
pub fn is_finite(point: Point) -> bool {
    point.x.is_finite() && point.y.is_finite()
}

/// A box with sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: Point,
    /// The corner with the largest coordinates.
    pub max: Point,
}

impl Bounds {
    /// The smallest box that holds all of `points`, or `None` if there are none.
    pub fn of(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(Self::union)
    }

    /// The box that holds just `point`.
    pub fn at(point: Point) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest box that holds both boxes.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f64 {
        distance(self.min, self.max)
    }

    /// The distance from `point` to the box: zero inside it.
    pub fn distance_to(&self, point: Point) -> f64 {
        distance(point, point.sup(&self.min).inf(&self.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_ends_at_its_ends() {
        let (a, b) = (Point::new(0.0, 0.0), Point::new(4.0, 0.0));
        assert_eq!(distance_to_segment(Point::new(1.0, 2.0), a, b), 2.0);
        assert_eq!(distance_to_segment(Point::new(7.0, 4.0), a, b), 5.0);
        assert_eq!(distance_to_segment(Point::new(3.0, 4.0), a, a), 5.0);
    }

    #[test]
    fn a_box_measures_from_its_nearest_side() {
        let bounds = Bounds::of([Point::new(3.0, 0.0), Point::new(0.0, 4.0)]).unwrap();
        assert_eq!(bounds.diagonal(), 5.0);
        assert_eq!(bounds.distance_to(Point::new(1.0, 1.0)), 0.0);
        assert_eq!(bounds.distance_to(Point::new(5.0, 1.0)), 2.0);
    }
}
