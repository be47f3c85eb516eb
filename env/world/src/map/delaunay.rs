//! The Delaunay triangulation of a map's points, before any wall is forced into it.

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, HasPosition, InsertionError, Point2, Triangulation};

use crate::error::MapError;
use crate::geometry::{Vec2, extent};

/// The bulk loader takes quadratic time over points in long rows, so it gets no more than this many.
const MAX_IN_BULK: usize = 8_000;
/// The most triangles at one point. A long row of corners makes a fan of slivers, which no index can tell apart.
/// A row of the largest grid stays below this.
const WIDEST_FAN: usize = 4_200;

/// A point, and its index among those given.
#[derive(Clone, Copy)]
pub(super) struct Vertex(Point2<f64>, pub u32);

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.0
    }
}

pub(super) type Triangles = ConstrainedDelaunayTriangulation<Vertex>;

/// The triangles, and the handle of each point. The last four points enclose the others.
pub(super) fn triangulate(points: &[Vec2]) -> Result<(Triangles, Vec<FixedVertexHandle>), MapError> {
    let exact = |point: &Vec2| spade::mitigate_underflow(Point2::new(point.x.into(), point.y.into()));
    let vertices: Vec<_> = points.iter().zip(0..).map(|(point, index)| Vertex(exact(point), index)).collect();
    let triangles = match points.len() {
        ..=MAX_IN_BULK => Triangles::bulk_load_cdt(vertices, Vec::new()),
        _ => one_by_one(vertices, points),
    };
    let triangles = triangles
        .map_err(|cause| MapError::new(format!("the walls cannot be joined: {cause}"), "check their coordinates"))?;
    if triangles.vertices().any(|vertex| vertex.out_edges().nth(WIDEST_FAN).is_some()) {
        let cause = format!("over {WIDEST_FAN} corners of walls stand in a row that faces one point");
        return Err(MapError::new(cause, "draw long walls with fewer corners, or use a part of the map"));
    }
    let mut handles = vec![FixedVertexHandle::from_index(0); points.len()];
    triangles.vertices().for_each(|vertex| handles[vertex.data().1 as usize] = vertex.fix());
    Ok((triangles, handles))
}

/// Inserts in rounds of doubling size, each a scattered sample, which bounds the flips whatever the shape. Within a
/// round the points follow a Z curve, so each is found near the last.
fn one_by_one(mut vertices: Vec<Vertex>, points: &[Vec2]) -> Result<Triangles, InsertionError> {
    let (low, high) = extent(points.iter().copied());
    vertices.sort_by_cached_key(|&Vertex(_, index)| {
        let is_outermost = index as usize + 4 >= points.len();
        let round = if is_outermost { u32::MAX } else { index.wrapping_mul(0x9E37_79B9).leading_zeros() };
        let cell = ((points[index as usize] - low) / (high - low).max_element() * 1e6).as_uvec2();
        let spread = |bits: u32| (0..20).fold(0, |all, bit| all | u64::from(bits >> bit & 1) << (2 * bit));
        (std::cmp::Reverse(round), spread(cell.x) | spread(cell.y) << 1)
    });
    let mut triangles = Triangles::new();
    vertices.into_iter().try_for_each(|vertex| triangles.insert(vertex).map(drop))?;
    Ok(triangles)
}
