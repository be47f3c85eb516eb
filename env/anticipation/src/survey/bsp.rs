//! A binary space partition of walls and doors, which answers "what bounds me here?".
//!
//! Each node's segment divides the plane. It is chosen to cut few of the others, and to leave the two halves
//! about even; a segment that it does cut goes to both sides.

use super::segment::{Segment, towards};
use crate::geometry::{Point, Vector, between};

/// How many segments are tried as each node's divider.
const CANDIDATES: usize = 12;
/// A cut costs as much as an imbalance of this many segments.
const CUT_COST: usize = 8;
/// How many directions are looked in for what bounds a place.
const RAYS: usize = 360;
const EPSILON: f64 = 1e-7;

/// A wall or a door, by its index in the lists that the tree was built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// The face of a wall. It stops only what comes from its left, the free side.
    Wall(usize),
    /// A doorway.
    Door(usize),
}

type Piece = (Boundary, Segment);

/// Walls and doors, arranged so that a search looks at few of them.
#[derive(Clone, Debug)]
pub struct Bsp(Option<Box<Node>>);

#[derive(Clone, Debug)]
struct Node {
    origin: Point,
    direction: Vector,
    /// What lies on the dividing line.
    pieces: Vec<Piece>,
    /// What lies to its left, and to its right.
    sides: [Bsp; 2],
}

impl Bsp {
    /// The tree of these faces and doorways.
    pub fn new(walls: &[Segment], doors: &[Segment]) -> Self {
        let walls = walls.iter().enumerate().map(|(i, wall)| (Boundary::Wall(i), *wall));
        Self::of(walls.chain(doors.iter().enumerate().map(|(i, door)| (Boundary::Door(i), *door))).collect())
    }

    fn of(mut all: Vec<Piece>) -> Self {
        let cost = |&candidate: &usize| {
            let mut counts = [0_usize; 4];
            for (_, piece) in &all {
                let [a, b] = offsets(&all[candidate].1, piece);
                counts[usize::from(a.max(b) > 0.0) + 2 * usize::from(a.min(b) < 0.0)] += 1;
            }
            CUT_COST * counts[3] + counts[1].abs_diff(counts[2])
        };
        let Some(chosen) = (0..all.len()).step_by(all.len() / CANDIDATES + 1).min_by_key(cost) else {
            return Self(None);
        };
        let divider = all.swap_remove(chosen);
        let (mut pieces, mut sides) = (vec![divider], [Vec::new(), Vec::new()]);
        for (boundary, piece) in all {
            match offsets(&divider.1, &piece) {
                [0.0, 0.0] => pieces.push((boundary, piece)),
                [a, b] if a * b < 0.0 => {
                    let cut = between(piece.a, piece.b, a / (a - b));
                    sides[usize::from(a < 0.0)].push((boundary, Segment::new(piece.a, cut)));
                    sides[usize::from(b < 0.0)].push((boundary, Segment::new(cut, piece.b)));
                }
                [a, b] => sides[usize::from(a + b < 0.0)].push((boundary, piece)),
            }
        }
        Self(Some(Box::new(Node {
            origin: divider.1.a,
            direction: divider.1.direction(),
            pieces,
            sides: sides.map(Self::of),
        })))
    }

    /// The first wall or door along a unit vector from a place, and its range.
    pub fn cast(&self, from: Point, direction: Vector) -> Option<(Boundary, f64)> {
        self.cast_between(from, direction, 0.0, f64::INFINITY)
    }

    fn cast_between(&self, from: Point, direction: Vector, near: f64, far: f64) -> Option<(Boundary, f64)> {
        let node = self.0.as_ref()?;
        let (offset, closing) = (node.direction.perp(&(from - node.origin)), node.direction.perp(&direction));
        let (range, side) = (-offset / closing, usize::from(offset < 0.0));
        if !(range.is_finite() && range >= 0.0) || range > far + EPSILON {
            return node.sides[side].cast_between(from, direction, near, far);
        }
        let side = usize::from(closing > 0.0);
        if range < near - EPSILON {
            return node.sides[1 - side].cast_between(from, direction, near, far);
        }
        let stops = |(boundary, piece): &&Piece| {
            (matches!(boundary, Boundary::Door(_)) || piece.normal().dot(&direction) < 0.0)
                && piece.distance(from + direction * range) < 10.0 * EPSILON
        };
        node.sides[side]
            .cast_between(from, direction, near, range)
            .or_else(|| node.pieces.iter().find(stops).map(|piece| (piece.0, range)))
            .or_else(|| node.sides[1 - side].cast_between(from, direction, range, far))
    }

    /// The walls and doors that bound a place: those in sight of it, anticlockwise from east, with doors shut.
    pub fn bounds(&self, at: Point) -> Vec<Boundary> {
        let directions = (0..RAYS).map(|ray| towards(std::f64::consts::TAU * ray as f64 / RAYS as f64));
        let struck: Vec<_> = directions.map(|direction| self.cast(at, direction)).collect();
        let mut found = Vec::new();
        for (ray, hit) in struck.iter().enumerate() {
            // Surveyed walls do not quite meet, and what shows through a chink is not a bound.
            let seen = |turn: usize| struck[(ray + turn) % RAYS].zip(*hit).is_some_and(|(a, b)| a.0 == b.0);
            found.extend(hit.map(|hit| hit.0).filter(|boundary| seen(1) && seen(2) && !found.contains(boundary)));
        }
        found
    }
}

/// How far each end of a piece lies to the left of a divider: exactly zero if it is on the line.
fn offsets(divider: &Segment, piece: &Segment) -> [f64; 2] {
    let direction = divider.direction();
    [piece.a, piece.b]
        .map(|end| direction.perp(&(end - divider.a)))
        .map(|offset| if offset.abs() < EPSILON { 0.0 } else { offset })
}
