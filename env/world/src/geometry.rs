//! Points, angles, segments and polygons, and parry's tree for finding them by place.

use std::f32::consts::{PI, TAU};

use rapier2d::parry::bounding_volume::Aabb;
pub use rapier2d::parry::math::Vec2;
use rapier2d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier2d::parry::query::PointQuery;
use rapier2d::parry::shape;

/// The radius of a person, in metres.
pub const PERSON_RADIUS: f32 = 0.25;
/// Points of a map that are closer than this are one point.
pub(crate) const WELD: f32 = 0.02;

/// A point as `[x, y]`, for `#[serde(with = "serde_point")]`.
pub mod serde_point {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Vec2;

    /// Writes a point.
    pub fn serialize<S: Serializer>(point: &Vec2, out: S) -> Result<S::Ok, S::Error> {
        point.to_array().serialize(out)
    }

    /// Reads a point.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec2, D::Error> {
        <[f32; 2]>::deserialize(from).map(Vec2::from_array)
    }
}

/// The heading that a vector points in.
pub fn heading_of(vector: Vec2) -> f32 {
    vector.to_angle()
}

/// The unit vector along a heading.
pub fn direction(heading: f32) -> Vec2 {
    Vec2::from_angle(heading)
}

/// The same angle between -π and π.
pub fn wrap_angle(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// A straight stretch between two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// One end.
    pub a: Vec2,
    /// The other end.
    pub b: Vec2,
}

impl Segment {
    /// The stretch from `a` to `b`.
    pub fn new(a: Vec2, b: Vec2) -> Self {
        Self { a, b }
    }

    /// The point half way along.
    pub fn middle(&self) -> Vec2 {
        self.a.midpoint(self.b)
    }

    /// The distance between the ends.
    pub fn length(&self) -> f32 {
        self.a.distance(self.b)
    }

    /// The unit vector from `a` to `b`, or zero if they coincide.
    pub fn direction(&self) -> Vec2 {
        (self.b - self.a).normalize_or_zero()
    }

    /// The point of the segment that is nearest to `point`.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        shape::Segment::new(self.a, self.b).project_local_point(point, true).point
    }

    /// How far `point` is from the segment.
    pub fn distance(&self, point: Vec2) -> f32 {
        self.nearest(point).distance(point)
    }

    /// The share of the way along this segment at which it meets `other`.
    ///
    /// A vertex is put on the same side for every wall that shares it, so no ray slips between two walls, as
    /// one can when each wall is cast against by itself.
    #[inline]
    pub fn crossing(&self, other: &Segment) -> Option<f32> {
        if side(self.a, self.b, other.a) * side(self.a, self.b, other.b) > 0.0 {
            return None;
        }
        let (from, to) = (side(other.a, other.b, self.a), side(other.a, other.b, self.b));
        (from * to <= 0.0 && from != to).then(|| (from / (from - to)) as f32)
    }

    /// Whether there is a [`Self::crossing`], found without a branch.
    #[inline]
    pub(crate) fn meets(&self, other: &Segment) -> bool {
        let (from, to) = (side(other.a, other.b, self.a), side(other.a, other.b, self.b));
        (side(self.a, self.b, other.a) * side(self.a, self.b, other.b) <= 0.0) & (from * to <= 0.0) & (from != to)
    }

    /// The least distance between the two segments.
    pub(crate) fn gap(&self, other: &Segment) -> f32 {
        if self.crossing(other).is_some() {
            return 0.0;
        }
        self.distance(other.a).min(self.distance(other.b)).min(other.distance(self.a)).min(other.distance(self.b))
    }

    pub(crate) fn at(&self, share: f32) -> Vec2 {
        self.a.lerp(self.b, share)
    }
}

/// Positive if `point` lies to the left of the line from `a` to `b`.
#[inline]
pub(crate) fn side(a: Vec2, b: Vec2, point: Vec2) -> f64 {
    (b.as_dvec2() - a.as_dvec2()).perp_dot(point.as_dvec2() - a.as_dvec2())
}

/// The sides of a closed polygon.
pub(crate) fn sides(polygon: &[Vec2]) -> impl Iterator<Item = Segment> + '_ {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&a, &b)| Segment::new(a, b))
}

/// The area of a polygon, negative if it runs clockwise.
pub(crate) fn signed_area(polygon: &[Vec2]) -> f32 {
    (sides(polygon).map(|edge| side(polygon[0], edge.a, edge.b)).sum::<f64>() / 2.0) as f32
}

pub(crate) fn encloses(polygon: &[Vec2], point: Vec2) -> bool {
    rapier2d::parry::utils::point_in_poly2d(point, polygon)
}

/// An upright rectangle, anticlockwise from its lower left corner.
pub(crate) fn rectangle(low: Vec2, high: Vec2) -> [Vec2; 4] {
    [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
}

/// The lower left and upper right corners of the box around some points.
pub(crate) fn extent(points: impl IntoIterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.into_iter().fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), p| (low.min(p), high.max(p)))
}

/// The item with the lowest cost; the first of them in a tie.
pub(crate) fn least<T>(items: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f32) -> Option<T> {
    items.into_iter().map(|item| (cost(&item), item)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

/// Finds the items of a list that lie near a point or a line.
#[derive(Clone, Debug)]
pub(crate) struct Index(Bvh);

impl Index {
    /// Indexes items, each given by the points that span it.
    pub fn new<P: IntoIterator<Item = Vec2>>(items: impl IntoIterator<Item = P>) -> Self {
        let boxes: Vec<_> = items.into_iter().map(extent).map(|(low, high)| Aabb::new(low, high)).collect();
        Self(Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes))
    }

    /// Every item within `reach` of `point`, and perhaps a few more.
    pub fn near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = usize> {
        let (low, high) = (point - reach, point + reach);
        self.0.leaves(move |node| node.mins().cmple(high).all() && node.maxs().cmpge(low).all()).map(|i| i as usize)
    }

    /// Every item within `reach` of `line`, and perhaps a few more.
    pub fn along(&self, line: Segment, reach: f32) -> impl Iterator<Item = usize> {
        // Everything is doubled, to save halving each box. The margin absorbs rounding.
        let (centre, span, margin) = (line.a + line.b, line.b - line.a, 2.0 * reach + 0.02);
        let (width, height) = (span.x.abs(), span.y.abs());
        let touches = move |low: Vec2, high: Vec2| {
            let (x, y) = (low.x + high.x - centre.x, low.y + high.y - centre.y);
            let (wide, tall) = (high.x - low.x + margin, high.y - low.y + margin);
            x.abs() <= wide + width
                && y.abs() <= tall + height
                && (span.x * y - span.y * x).abs() <= width * tall + height * wide
        };
        self.0.leaves(move |node| touches(node.mins(), node.maxs())).map(|i| i as usize)
    }

    /// The item with the least `distance` from `point`, and that distance.
    pub fn nearest(&self, point: Vec2, distance: impl Fn(usize) -> f32) -> Option<(usize, f32)> {
        let to_box = |low: Vec2, high: Vec2| point.clamp(low, high).distance(point);
        let found =
            self.0.find_best(f32::MAX, |node, _| to_box(node.mins(), node.maxs()), |i, _| Some(distance(i as usize)));
        found.map(|(i, distance)| (i as usize, distance))
    }
}
