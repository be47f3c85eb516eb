//! Free space as triangles whose sides follow the walls: a constrained Delaunay triangulation.
//!
//! It answers which part of the map a point is in, which vertices a point can see, and what outlines a part.
//! Triangle `t` owns the edges `3t` to `3t + 2`, which run anticlockwise.

use std::f32::consts::PI;

use spade::Triangulation;

use super::delaunay;
use super::hint_grid::HintGrid;
use super::network::{Line, Network, STRAIGHT};
use crate::error::MapError;
use crate::geometry::{Index, Segment, Vec2, extent, rectangle, side};

/// Stands for no edge, and for the part of a triangle that is not free space.
const NONE: u32 = u32::MAX;
const MENDING_PASSES: usize = 3;
/// How many triangles a search crosses before it turns to the index.
const LONGEST_WALK: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub from: u32,
    twin: u32,
    pub line: Option<Line>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mesh {
    pub points: Vec<Vec2>,
    pub edges: Vec<Edge>,
    /// For each triangle, the part that it belongs to. Parts are what the lines cut free space into.
    part_of: Vec<u32>,
    /// The triangles of each part, each with the area of the part up to and including it.
    parts: Vec<Vec<(u32, f32)>>,
    index: Index,
    hints: HintGrid,
}

/// A place where an outline turns. Free space lies to the left of the way it runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub vertex: u32,
    pub at: Vec2,
    /// The side that arrives here and the side that leaves.
    pub sides: [Segment; 2],
    /// Positive in the corner of a room; negative where a wall juts out, down to -π at its loose end.
    pub turn: f32,
}

impl Corner {
    pub fn shorter_side(&self) -> f32 {
        self.sides[0].length().min(self.sides[1].length())
    }
}

fn next(edge: usize) -> usize {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

impl Mesh {
    /// Triangulates a network. `is_free` is asked about one point of each part.
    pub fn new(network: &mut Network, is_free: impl Fn(Vec2) -> bool) -> Result<Self, MapError> {
        let (mut mesh, mut whole) = Self::triangulate(network)?;
        // Welding bends a piece a little, and may push it across another. Splitting them again mends that.
        for _ in 0..MENDING_PASSES {
            if !whole {
                let pieces: Vec<_> = network.pieces.iter().map(|&(ends, line)| (network.segment(ends), line)).collect();
                *network = Network::new(&pieces)?;
                (mesh, whole) = Self::triangulate(network)?;
            }
        }
        mesh.find_parts(is_free);
        Ok(mesh)
    }

    /// The triangles, and whether every piece of the network became a side of one.
    fn triangulate(network: &Network) -> Result<(Self, bool), MapError> {
        // Four points further out keep the map's own edge, which may be nearly straight, off the hull.
        let (low, high) = extent(network.points.iter().copied());
        let mut points = network.points.clone();
        points.extend(rectangle(low - (high - low), high + (high - low)));
        let (mut cdt, handles) = delaunay::triangulate(&points)?;
        let (mut lines, mut whole) = (Vec::new(), true);
        for &([a, b], line) in &network.pieces {
            let added = cdt.try_add_constraint(handles[a], handles[b]);
            whole &= !added.is_empty();
            lines.extend(added.iter().map(|edge| (edge.as_undirected(), line)));
        }
        let mut line_of = vec![None; cdt.num_undirected_edges()];
        lines.into_iter().for_each(|(edge, line)| line_of[edge.index()] = Some(line));
        let inner: Vec<_> = cdt.inner_faces().flat_map(|face| face.adjacent_edges()).collect();
        let mut number = vec![NONE; cdt.num_directed_edges()];
        inner.iter().enumerate().for_each(|(own, edge)| number[edge.index()] = own as u32);
        let edges: Vec<_> = (inner.iter())
            .map(|edge| Edge {
                from: edge.from().data().1,
                twin: number[edge.rev().index()],
                line: line_of[edge.as_undirected().index()],
            })
            .collect();
        let index = Index::new(edges.chunks(3).map(|three| three.iter().map(|edge| points[edge.from as usize])));
        let centres =
            edges.chunks(3).map(|three| three.iter().map(|edge| points[edge.from as usize]).sum::<Vec2>() / 3.0);
        let hints = HintGrid::new(low, high, centres);
        Ok((Self { points, edges, part_of: Vec::new(), parts: Vec::new(), index, hints }, whole))
    }

    /// Groups the triangles into parts, afresh.
    pub fn find_parts(&mut self, is_free: impl Fn(Vec2) -> bool) {
        let mut seen = vec![false; self.edges.len() / 3];
        (self.part_of, self.parts) = (vec![NONE; seen.len()], Vec::new());
        for first in 0..seen.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut open, mut part, mut area, mut largest) = (vec![first], Vec::new(), 0.0, (0.0, first));
            while let Some(triangle) = open.pop() {
                let own = self.triangle_area(triangle);
                area += f64::from(own);
                part.push((triangle as u32, area as f32));
                largest = if own > largest.0 { (own, triangle) } else { largest };
                for edge in &self.edges[3 * triangle..3 * triangle + 3] {
                    let beyond = edge.twin as usize / 3;
                    if edge.line.is_none() && edge.twin != NONE && !std::mem::replace(&mut seen[beyond], true) {
                        open.push(beyond);
                    }
                }
            }
            let walled = |&(t, _): &(u32, f32)| self.edges[3 * t as usize..][..3].iter().all(|edge| edge.twin != NONE);
            if part.iter().all(walled) && is_free(self.triangle_centre(largest.1)) {
                part.iter().for_each(|&(triangle, _)| self.part_of[triangle as usize] = self.parts.len() as u32);
                self.parts.push(part);
            }
        }
    }

    fn start(&self, edge: usize) -> Vec2 {
        self.points[self.edges[edge].from as usize]
    }

    pub fn segment(&self, edge: usize) -> Segment {
        Segment::new(self.start(edge), self.start(next(edge)))
    }

    pub fn ends(&self, edge: usize) -> [usize; 2] {
        [edge, next(edge)].map(|edge| self.edges[edge].from as usize)
    }

    fn triangle(&self, triangle: usize) -> [Vec2; 3] {
        [self.start(3 * triangle), self.start(3 * triangle + 1), self.start(3 * triangle + 2)]
    }

    fn triangle_area(&self, triangle: usize) -> f32 {
        let [a, b, c] = self.triangle(triangle);
        (side(a, b, c) / 2.0) as f32
    }

    fn triangle_centre(&self, triangle: usize) -> Vec2 {
        self.triangle(triangle).iter().sum::<Vec2>() / 3.0
    }

    fn part(&self, triangle: usize) -> Option<usize> {
        self.part_of.get(triangle).filter(|&&part| part != NONE).map(|&part| part as usize)
    }

    /// The parts to the left and to the right of an edge.
    pub fn parts_beside(&self, edge: usize) -> [Option<usize>; 2] {
        [self.part(edge / 3), self.part(self.edges[edge].twin as usize / 3)]
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    pub fn area(&self, part: usize) -> f32 {
        self.parts[part].last().map_or(0.0, |&(_, area)| area)
    }

    /// The centre and area of each triangle of a part.
    pub fn patches(&self, part: usize) -> impl Iterator<Item = (Vec2, f32)> {
        self.parts[part].iter().map(|&(t, _)| (self.triangle_centre(t as usize), self.triangle_area(t as usize)))
    }

    /// The triangle that has a point strictly inside it, if a short walk gets there.
    fn walk_to(&self, point: Vec2) -> Option<usize> {
        let mut triangle = self.hints.near(point);
        for _ in 0..LONGEST_WALK {
            let [a, b, c] = self.triangle(triangle);
            let sides = [side(a, b, point), side(b, c, point), side(c, a, point)];
            let Some(exit) = sides.iter().position(|side| *side < 0.0) else {
                return sides.iter().all(|side| *side > 0.0).then_some(triangle);
            };
            triangle = Some(self.edges[3 * triangle + exit].twin).filter(|twin| *twin != NONE)? as usize / 3;
        }
        None
    }

    /// The free triangle that holds a point.
    fn locate(&self, point: Vec2) -> Option<usize> {
        if let Some(triangle) = self.walk_to(point) {
            return (self.part_of[triangle] != NONE).then_some(triangle);
        }
        self.index.near(point, 0.0).find(|&triangle| {
            let [a, b, c] = self.triangle(triangle);
            self.part_of[triangle] != NONE
                && side(a, b, point) >= 0.0
                && side(b, c, point) >= 0.0
                && side(c, a, point) >= 0.0
        })
    }

    pub fn part_at(&self, point: Vec2) -> Option<usize> {
        self.part(self.locate(point)?)
    }

    /// A point drawn evenly from a part.
    pub fn sample(&self, part: usize, rng: &mut (impl rand::Rng + ?Sized)) -> Vec2 {
        let (triangles, area) = (&self.parts[part], rng.random::<f32>() * self.area(part));
        let chosen = triangles.partition_point(|&(_, so_far)| so_far < area).min(triangles.len() - 1);
        let [a, b, c] = self.triangle(triangles[chosen].0 as usize);
        a.lerp(b.lerp(c, rng.random()), rng.random::<f32>().sqrt())
    }

    /// The vertices in view from a point, found by narrowing a cone from triangle to triangle.
    pub fn vertices_in_view(&self, eye: Vec2) -> Vec<u32> {
        let Some(home) = self.locate(eye) else { return Vec::new() };
        let own = 3 * home..3 * home + 3;
        let mut seen: Vec<_> = self.edges[own.clone()].iter().map(|edge| edge.from).collect();
        let mut cones: Vec<_> = own.map(|edge| (edge, self.start(edge), self.start(next(edge)))).collect();
        while let Some((edge, right, left)) = cones.pop() {
            if self.edges[edge].line.is_some() || side(self.start(edge), self.start(next(edge)), eye) < 0.0 {
                continue;
            }
            let right_edge = next(self.edges[edge].twin as usize);
            let apex = self.start(next(right_edge));
            let (past_right, before_left) = (side(eye, right, apex), side(eye, apex, left));
            if past_right >= 0.0 && before_left >= 0.0 {
                seen.push(self.edges[next(right_edge)].from);
            }
            if past_right > 0.0 {
                cones.push((right_edge, right, if before_left >= 0.0 { apex } else { left }));
            }
            if before_left > 0.0 {
                cones.push((next(right_edge), if past_right >= 0.0 { apex } else { right }, left));
            }
        }
        seen.sort_unstable();
        seen.dedup();
        seen
    }

    /// Every closed outline of free space, with the part that it bounds.
    pub fn outlines(&self) -> Vec<(usize, Vec<Corner>)> {
        let mut walked = vec![false; self.edges.len()];
        let mut outlines = Vec::new();
        for first in (0..self.edges.len()).filter(|&edge| self.edges[edge].line.is_some()) {
            let Some(part) = self.part(first / 3) else { continue };
            let (mut edge, mut ring) = (first, Vec::new());
            while !std::mem::replace(&mut walked[edge], true) {
                ring.push(self.edges[edge].from);
                edge = next(edge);
                while self.edges[edge].line.is_none() {
                    edge = next(self.edges[edge].twin as usize);
                }
            }
            outlines.extend(Some((part, self.corners(&ring))).filter(|(_, corners)| !corners.is_empty()));
        }
        outlines
    }

    fn corners(&self, ring: &[u32]) -> Vec<Corner> {
        let around =
            |ring: &[u32], i: usize| [i + ring.len() - 1, i, i + 1].map(|i| self.points[ring[i % ring.len()] as usize]);
        let turns = |&i: &usize| {
            let [before, at, after] = around(ring, i);
            Segment::new(before, after).distance(at) >= STRAIGHT
        };
        let ring: Vec<_> = (0..ring.len()).filter(turns).map(|i| ring[i]).collect();
        let corner = |(i, &vertex)| {
            let [before, at, after] = around(&ring, i);
            let (arrive, leave) = (at - before, after - at);
            let turn = arrive.perp_dot(leave).atan2(arrive.dot(leave));
            let turn = if turn > PI - 0.01 { -PI } else { turn };
            Corner { vertex, at, sides: [Segment::new(before, at), Segment::new(at, after)], turn }
        };
        ring.iter().enumerate().map(corner).collect()
    }
}
