//! Routes: the shortest way round the walls for a body of some radius.
//!
//! A shortest route bends only at corners that jut out. So the graph has a waypoint or two just off each such
//! corner, joined where a body can walk straight from one to the other, and A* over it gives a route that is
//! already taut. A waypoint's edges are found when a search first reaches it, and kept.
//!
//! Invariant: a body can walk every leg of a route in a straight line without touching a wall.

mod grid;
mod search;

use std::sync::OnceLock;

pub use grid::{GridRouter, GridTask};
use smallvec::SmallVec;

use crate::geometry::least;
use crate::map::mesh::Corner;
use crate::{Map, PERSON_RADIUS, Segment, Vec2, direction};

/// The radii that graphs are built for. A body uses the first that is no smaller than itself.
const RADII: [f32; 9] = [0.1, PERSON_RADIUS, 0.35, 0.5, 0.75, 1.0, 1.5, 2.5, MAX_RADIUS];
/// The radius of the largest body.
pub(crate) const MAX_RADIUS: f32 = 5.0;
/// How much room a body leaves beside a corner, if there is that much.
const ELBOW_ROOM: [f32; 2] = [0.12, 0.01];
/// The metres that a body would rather go round than climb through a window.
const WINDOW_DETOUR: f32 = 15.0;
/// Absorbs rounding where a body stands right against a wall.
pub(crate) const SLACK: f32 = 0.01;

/// A way from one point to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The start, each bend, and the end.
    pub points: Vec<Vec2>,
    /// The length in metres.
    pub length: f32,
}

/// A map's route graphs, one for each of [`RADII`].
pub(crate) type Routers = [OnceLock<Router>; RADII.len()];

#[derive(Clone)]
struct Waypoint {
    at: Vec2,
    corner: Vec2,
    /// The outward normals of the corner's two walls.
    faces: [Vec2; 2],
    links: OnceLock<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Router {
    radius: f32,
    waypoints: Vec<Waypoint>,
    /// The waypoints of each vertex of the mesh.
    at_vertex: Vec<SmallVec<[u32; 2]>>,
}

impl Waypoint {
    /// Whether a route from `point` could bend here. One that runs straight at the corner cannot.
    fn serves(&self, point: Vec2, radius: f32) -> bool {
        self.faces.iter().any(|face| face.dot(point - self.corner) < 2.0 * (radius + ELBOW_ROOM[0]))
    }
}

impl Router {
    fn new(map: &Map, radius: f32) -> Self {
        let mut router =
            Self { radius, waypoints: Vec::new(), at_vertex: vec![SmallVec::new(); map.mesh.points.len()] };
        for corner in map.mesh.outlines().iter().flat_map(|(_, corners)| corners).filter(|corner| corner.turn < 0.0) {
            router.go_round(map, corner);
        }
        router
    }

    /// Adds the corners of a polygon drawn around the circle that a body must keep out of.
    fn go_round(&mut self, map: &Map, corner: &Corner) {
        let faces = corner.sides.map(|side| side.direction().perp());
        let place = |steps: f32, step: f32, room: f32| {
            let outward = direction(corner.turn * (step + 0.5) / steps).rotate(faces[0]);
            let at = corner.at + outward * (self.radius + room) / (corner.turn / steps / 2.0).cos();
            let beside = Segment::new(corner.at + outward * 0.05, at);
            (map.is_free(at, self.radius) && !map.barriers.cross(beside)).then_some(at)
        };
        let ring = |steps: f32, room: f32| (0..steps as u32).map(move |step| place(steps, step as f32, room));
        let steps = (-corner.turn / 1.75).ceil();
        let mut places: Vec<_> = ring(steps, ELBOW_ROOM[0]).collect();
        let roomy = |at: &Option<Vec2>| at.is_some_and(|at| map.is_free(at, self.radius + ELBOW_ROOM[0] / 2.0));
        if !places.iter().all(roomy) {
            places.extend(ring(2.0 * steps, ELBOW_ROOM[1]));
        }
        for at in places.into_iter().flatten() {
            self.at_vertex[corner.vertex as usize].push(self.waypoints.len() as u32);
            self.waypoints.push(Waypoint { at, corner: corner.at, faces, links: OnceLock::new() });
        }
    }

    /// The waypoints at which a route from `point` might bend next.
    fn candidates(&self, map: &Map, point: Vec2) -> impl Iterator<Item = (u32, Vec2)> {
        let in_view = map.mesh.vertices_in_view(point).into_iter().flat_map(|vertex| &self.at_vertex[vertex as usize]);
        let useful = in_view.filter(move |&&node| self.waypoints[node as usize].serves(point, self.radius));
        useful.map(|&node| (node, self.waypoints[node as usize].at))
    }

    fn links(&self, map: &Map, node: u32) -> &[u32] {
        let from = &self.waypoints[node as usize];
        from.links.get_or_init(|| {
            let walkable = |&(other, to): &(u32, Vec2)| {
                other != node
                    && from.serves(to, self.radius)
                    && map.barriers.admit(Segment::new(from.at, to), self.radius - SLACK / 2.0)
            };
            self.candidates(map, from.at).filter(walkable).map(|(other, _)| other).collect()
        })
    }

    fn search(&self, map: &Map, from: Vec2, to: Vec2, radius: f32) -> Option<Vec<Vec2>> {
        let start = self.waypoints.len() as u32;
        let clear = |a: Vec2, b: Vec2| map.barriers.admit(Segment::new(a, b), radius);
        let last_bends: Vec<_> = self.candidates(map, to).map(|(node, _)| node).collect();
        let at = |node: u32| self.waypoints.get(node as usize).map_or(if node == start { from } else { to }, |w| w.at);
        let through_window = map.window_on(Segment::new(from, to)).is_some() && clear(from, to);
        let links = |node: u32| {
            if node == start {
                let first_bends = self.candidates(map, from).filter(|&(_, at)| clear(from, at)).map(|(node, _)| node);
                return first_bends.chain(through_window.then_some(start + 1)).collect();
            }
            let arrives = last_bends.contains(&node) && clear(at(node), to);
            self.links(map, node).iter().copied().chain(arrives.then_some(start + 1)).collect()
        };
        let climbs = |a, b| map.window_on(Segment::new(at(a), at(b))).map_or(0.0, |_| WINDOW_DETOUR.into());
        let (_, nodes) = search::shortest(start + 2, &links, |a, b| at(a).distance(at(b)).into(), climbs)?;
        // A corner that hides from a point can leave a bend that the body does not need.
        let mut points = vec![from];
        for pair in nodes[1..].windows(2) {
            if !map.is_plain_way(Segment::new(points[points.len() - 1], at(pair[1])), radius) {
                points.push(at(pair[0]));
            }
        }
        points.push(to);
        Some(points)
    }
}

impl Map {
    /// The shortest route for a body of this radius, with doors taken as open and windows as a detour. An end that is in a wall or too
    /// close to one is moved to the nearest free point.
    pub fn route(&self, from: Vec2, to: Vec2, radius: f32) -> Option<Route> {
        let radius = radius.max(2.0 * SLACK);
        let points = self.legs(self.nearest_free(from, radius)?, self.nearest_free(to, radius)?, radius)?;
        Some(Route { length: points.windows(2).map(|leg| leg[0].distance(leg[1])).sum(), points })
    }

    /// The first window on a line, by its place in [`Self::windows`].
    pub(crate) fn window_on(&self, line: Segment) -> Option<u32> {
        if self.window_spans.all.is_empty() {
            return None;
        }
        least(self.window_spans.crossings(line), |&(_, share)| share).map(|(window, _)| window as u32)
    }

    /// Whether a disc can slide along a line without touching a wall or passing a window.
    pub(crate) fn is_plain_way(&self, line: Segment, radius: f32) -> bool {
        self.barriers.admit(line, radius) && self.window_on(line).is_none()
    }

    /// The points of a route whose ends are known to be free.
    pub(crate) fn legs(&self, from: Vec2, to: Vec2, radius: f32) -> Option<Vec<Vec2>> {
        // A body on a route may stand a hair closer to a wall than its radius.
        let room = self.barriers.nearest(from).map_or(radius, |wall| wall.distance(from) - SLACK / 4.0);
        let girth = (radius - SLACK / 2.0).min(room).max(0.0);
        if self.is_plain_way(Segment::new(from, to), girth) {
            return Some(vec![from, to]);
        }
        let class = RADII.iter().position(|&size| size >= radius).filter(|_| self.connected(from, to))?;
        self.routers[class].get_or_init(|| Router::new(self, RADII[class])).search(self, from, to, girth)
    }
}
