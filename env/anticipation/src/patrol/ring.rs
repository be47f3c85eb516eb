//! The ring of edges that models one lap: moving round it, adding an edge and dropping one.
//!
//! Invariant: there are at least two edges, and each takes some time. An edge runs from the position of the one
//! before it to its own.

use super::trail::Mark;
use crate::geometry::{Bounds, Point, Vector, between, distance};

/// A radius is this many root-mean-square errors: 99% of normal errors fall inside, even if all lie along one line.
pub(super) const COVERAGE: f64 = 2.6;
/// The least time that an edge takes, in seconds.
pub(super) const INSTANT: f64 = 1e-4;

/// One straight stretch of a learned route, walked at a steady speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Where the edge ends. It starts where the one before ends.
    pub position: Point,
    /// Its length in metres.
    pub distance: f64,
    /// How long it takes, in seconds.
    pub time: f64,
    /// How far from the edge's moving point the guard may be, in metres.
    pub radius: f64,
    /// False for a stretch that was never in view, whose radius covers wherever the guard could have gone.
    pub seen: bool,
    /// Seconds of watching behind `position` and `radius`.
    pub(super) weight: f64,
}

impl Edge {
    /// The mean squared error that the radius stands for.
    pub(super) fn variance(&self) -> f64 {
        (self.radius / COVERAGE).powi(2)
    }
}

/// A point of the lap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Phase {
    pub edge: usize,
    pub fraction: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Ring {
    pub edges: Vec<Edge>,
    /// As of the last [`Ring::measure`]: the time of a lap, the diagonal of its box, and the mean squared error.
    pub period: f64,
    pub diagonal: f64,
    pub variance: f64,
    /// The mean speed in view, likewise.
    pub speed: f64,
}

impl Ring {
    /// Closes a lap of marks into a ring. Its last mark stands for the moment `period` earlier too.
    pub fn from_lap(lap: &[Mark], period: f64, radius: f64) -> Option<Self> {
        let mut before = lap.last()?.time - period;
        let mut edges = Vec::with_capacity(lap.len());
        for &Mark { time, position, seen } in lap {
            let span = (time - before).max(INSTANT);
            edges.push(Edge { position, distance: 0.0, time: span, radius, seen, weight: 0.0 });
            before = time;
        }
        (edges.len() >= 2).then_some(Self { edges, period, diagonal: 0.0, variance: 0.0, speed: 0.0 })
    }

    pub fn before(&self, edge: usize) -> usize {
        edge.checked_sub(1).unwrap_or(self.edges.len() - 1)
    }

    pub fn after(&self, edge: usize) -> usize {
        if edge + 1 == self.edges.len() { 0 } else { edge + 1 }
    }

    pub fn start(&self, edge: usize) -> Point {
        self.edges[self.before(edge)].position
    }

    /// The mean of `value` over the time for which the guard is in view.
    pub fn mean(&self, value: impl Fn(&Edge) -> f64) -> f64 {
        let seen = || self.edges.iter().filter(|edge| edge.seen);
        seen().map(|edge| value(edge) * edge.time).sum::<f64>() / seen().map(|edge| edge.time).sum::<f64>().max(INSTANT)
    }

    pub fn position(&self, phase: Phase) -> Point {
        between(self.start(phase.edge), self.edges[phase.edge].position, phase.fraction)
    }

    pub fn velocity(&self, edge: usize) -> Vector {
        (self.edges[edge].position - self.start(edge)) / self.edges[edge].time
    }

    /// Whether one of `edge` and a guard with this `heading` is on the move while the other stands.
    pub fn clashes(&self, edge: usize, heading: Option<Vector>) -> bool {
        let (Some(heading), true) = (heading, self.edges[edge].seen) else { return false };
        let (guard, ring) = (heading.norm(), self.edges[edge].distance / self.edges[edge].time);
        guard.min(ring) < 0.35 * guard.max(ring) && guard.max(ring) > 0.7 * self.speed
    }

    /// The phase `seconds` after `phase`, or before it if they are negative.
    pub fn advance(&self, phase: Phase, seconds: f64) -> Phase {
        let mut edge = phase.edge;
        let mut left = (phase.fraction * self.edges[edge].time + seconds).rem_euclid(self.period);
        while left > self.edges[edge].time {
            left -= self.edges[edge].time;
            edge = self.after(edge);
        }
        Phase { edge, fraction: left / self.edges[edge].time }
    }

    /// Brings lengths and totals up to date, and sizes unseen edges by how far the guard could stray on them.
    pub fn measure(&mut self) {
        self.period = self.edges.iter().map(|edge| edge.time).sum();
        self.diagonal = Bounds::of(self.edges.iter().map(|edge| edge.position)).map_or(0.0, |bounds| bounds.diagonal());
        self.variance = self.mean(Edge::variance);
        for edge in 0..self.edges.len() {
            self.edges[edge].distance = distance(self.start(edge), self.edges[edge].position);
        }
        self.speed = self.mean(|edge| edge.distance / edge.time);
        if self.edges.iter().any(|edge| !edge.seen) {
            let speed = 1.2 * self.speed;
            let usual = self.mean(|edge| edge.radius);
            for edge in self.edges.iter_mut().filter(|edge| !edge.seen) {
                edge.radius = usual + 0.5 * ((speed * edge.time).powi(2) - edge.distance.powi(2)).max(0.0).sqrt();
            }
        }
    }

    /// Cuts an edge in two at `phase`, with the new corner at `position`. Returns the corner's phase.
    pub fn split(&mut self, phase: Phase, position: Point) -> Phase {
        let whole = self.edges[phase.edge];
        let time = (whole.time * phase.fraction).max(INSTANT);
        self.edges[phase.edge].time = (whole.time - time).max(INSTANT);
        self.edges.insert(phase.edge, Edge { position, time, weight: whole.weight.min(time), ..whole });
        Phase { edge: phase.edge, fraction: 1.0 }
    }

    /// The paper's `|BH|`: how far an edge's end is from where the guard would be predicted without it.
    fn bend(&self, edge: usize) -> f64 {
        let (first, second) = (&self.edges[edge], &self.edges[self.after(edge)]);
        distance(first.position, between(self.start(edge), second.position, first.time / (first.time + second.time)))
    }

    /// The squared error, summed over time, that dropping an edge's end would add.
    fn cost(&self, edge: usize) -> f64 {
        let (first, second) = (&self.edges[edge], &self.edges[self.after(edge)]);
        let forgotten = match (first.seen, second.seen) {
            (true, false) => first.time * second.radius.powi(2),
            (false, true) => second.time * first.radius.powi(2),
            _ => 0.0,
        };
        (self.bend(edge).powi(2) / 3.0 + 1e-9) * (first.time + second.time) + forgotten
    }

    /// Merges the edge that costs least into the next. Returns where `phase` then lies.
    pub fn drop_cheapest(&mut self, mut phase: Phase) -> Phase {
        let costs = (0..self.edges.len()).map(|edge| (edge, self.cost(edge)));
        let Some((edge, _)) = costs.min_by(|a, b| a.1.total_cmp(&b.1)) else { return phase };
        let (next, bend) = (self.after(edge), self.bend(edge));
        let (first, second) = (self.edges[edge], self.edges[next]);
        let time = first.time + second.time;
        let weight = second.weight.max(time);
        let radius = ((first.radius.powi(2) * first.time + second.radius.powi(2) * second.time) / time).sqrt();
        self.edges[next] = Edge { time, radius: radius.max(bend), seen: first.seen && second.seen, weight, ..second };
        if phase.edge == edge {
            phase = Phase { edge: next, fraction: phase.fraction * first.time / time };
        } else if phase.edge == next {
            phase.fraction = (first.time + phase.fraction * second.time) / time;
        }
        self.edges.remove(edge);
        Phase { edge: phase.edge - usize::from(phase.edge > edge), ..phase }
    }
}
