//! Between the world's points, in single floats, and those of the algorithms that anticipate, in doubles.

use mindfield_anticipation::geometry::Point;
use mindfield_world::Vec2;

/// A point of the world, as the algorithms take it.
pub(crate) fn in_plane(point: Vec2) -> Point {
    Point::new(point.x.into(), point.y.into())
}

/// A point of the algorithms, as the world takes it.
pub(crate) fn on_map(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}
