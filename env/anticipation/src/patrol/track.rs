//! A ring that follows its guard: where on the lap the guard is, and what each sighting teaches.
//!
//! A sighting is first placed on the lap by a Kalman step in the phase. What it gained on the timetable corrects the
//! edges' times, and what is left of the miss corrects their positions and radii. Each step is linear in the edges.

use super::drift::Drift;
use super::period::{Repeat, TOLERANCE};
use super::ring::{COVERAGE, INSTANT, Phase, Ring};
use super::trail::{Mark, Trail};
use crate::geometry::{Point, Vector, distance, nearest_fraction};

/// How many laps the times, positions and radii are averaged over.
const LAPS_REMEMBERED: f64 = 25.0;
/// The least radius, as a share of the route's diagonal.
const MIN_RADIUS: f64 = 0.004;
/// The share of a lap that a guard must spend off the ring to have left it.
const LEAVING: f64 = 0.04;
/// The share of a lap that a guard must follow to have come back.
const REJOINING: f64 = 0.25;
/// The usual size of a sudden slip, as a share of the period; and how rare one is, as a negative log probability.
const LEAP: f64 = 0.04;
const LEAP_PRICE: f64 = 5.0;

/// Where a guard is expected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// The likeliest position.
    pub position: Point,
    /// Its velocity there.
    pub velocity: Vector,
    /// The guard should be within this many metres of `position`. It grows with the time since the last sighting.
    pub radius: f64,
    /// The part of the radius that would remain if the guard kept exactly to time, in metres.
    pub sway: f64,
    /// How many seconds early or late the guard may be.
    pub slack: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Track {
    pub ring: Ring,
    capacity: usize,
    /// How far from the ring a guard may be and still be on it. It is fixed, or a bad track could excuse itself.
    tolerance: f64,
    /// Where the guard was at `time`, and the variance of that in seconds squared.
    phase: Phase,
    time: f64,
    doubt: f64,
    drift: Drift,
    /// Seconds since the timetable was last checked against an edge that has been seen.
    unchecked: f64,
    laps: f64,
    /// The latest misses, averaged: noise cancels in it, and a real departure does not.
    offset: Vector,
    /// Seconds for which the guard has been seen far from the ring.
    astray: f64,
}

impl Track {
    /// Makes a track of the trail's last lap.
    pub fn new(trail: &Trail, repeat: Repeat, capacity: usize) -> Option<Self> {
        let time = trail.marks.last()?.time;
        let lap = trail.since(time - repeat.lag + INSTANT);
        let mut ring = Ring::from_lap(lap, repeat.lag, COVERAGE * repeat.variance.sqrt())?;
        let mut phase = Phase { edge: ring.edges.len() - 1, fraction: 1.0 };
        ring.measure();
        while ring.edges.len() > capacity {
            phase = ring.drop_cheapest(phase);
        }
        let least = MIN_RADIUS * ring.diagonal;
        for edge in &mut ring.edges {
            edge.weight = edge.time;
            edge.radius = edge.radius.max(least);
        }
        ring.measure();
        let widest = ring.edges.iter().filter(|edge| edge.seen).map(|edge| edge.radius).fold(0.0, f64::max);
        let tolerance = (TOLERANCE * ring.diagonal).max(1.25 * widest);
        let drift = Drift::new(repeat.lag);
        let doubt = drift.variance(repeat.lag / 64.0);
        Some(Self {
            ring,
            capacity,
            tolerance,
            phase,
            time,
            doubt,
            drift,
            unchecked: 0.0,
            laps: 1.0,
            offset: Vector::zeros(),
            astray: 0.0,
        })
    }

    pub fn forecast(&self, time: f64) -> Forecast {
        let ahead = time - self.time;
        let phase = self.ring.advance(self.phase, ahead);
        let (position, velocity) = (self.ring.position(phase), self.ring.velocity(phase.edge));
        let slack = COVERAGE * (self.doubt + self.drift.variance(ahead.abs())).sqrt();

        // A few laps say little about one edge, so none is trusted to be much better than the whole ring.
        let own = self.ring.edges[phase.edge].radius.max(0.8 * COVERAGE * self.ring.variance.sqrt());
        let sway = own.max(1.5 * self.offset.norm());
        let reach = |seconds: f64| distance(position, self.ring.position(self.ring.advance(phase, seconds)));
        let along = if 4.0 * slack < self.ring.period { reach(slack).max(reach(-slack)) } else { self.ring.diagonal };
        Forecast { position, velocity, radius: sway.hypot(along), sway, slack }
    }

    /// Learns from a sighting. Returns false once the guard has left the route.
    pub fn follow(&mut self, mark: Mark, heading: Option<Vector>, interval: f64) -> bool {
        let (period, diagonal) = (self.ring.period, self.ring.diagonal);
        let elapsed = mark.time - self.time;
        let watched = if mark.seen { elapsed } else { interval }.min(period / 8.0);
        let expected = self.ring.advance(self.phase, elapsed);
        // The floor keeps the phase nimble for a guard who has so far been punctual.
        let doubt = self.doubt + self.drift.variance(elapsed).max(1e-5 * period * elapsed);
        let (phase, slip, remaining) = self.place(mark.position, heading, expected, elapsed, doubt);
        let miss = mark.position - self.ring.position(phase);
        let edge = self.ring.edges[phase.edge];
        let blend = if mark.seen { (watched * 100.0 / period).clamp(0.2, 1.0) } else { 1.0 };
        self.offset += (if edge.seen { miss } else { Vector::zeros() } - self.offset) * blend;
        if miss.norm() > self.tolerance + if edge.seen { 0.0 } else { 1.5 * edge.radius } {
            self.astray += watched;
            return self.astray < (LEAVING * period).max(2.5 * interval);
        }
        self.astray = (self.astray - watched).max(0.0);
        self.unchecked += elapsed;
        if edge.seen {
            self.drift.record(std::mem::take(&mut self.unchecked), slip);
        }
        self.laps += elapsed.min(period) / period;
        self.retime(elapsed, slip, period);
        (self.phase, self.time, self.doubt) = (phase, mark.time, remaining);
        if !edge.seen {
            self.chart(mark);
        } else if !self.ring.clashes(phase.edge, heading) {
            self.refine(miss, watched, MIN_RADIUS * diagonal);
            if miss.norm() > edge.radius {
                self.phase = self.ring.split(phase, self.ring.position(phase) + self.offset);
            }
        }
        if self.ring.edges.len() > self.capacity {
            self.phase = self.ring.drop_cheapest(self.phase);
        }
        self.ring.measure();
        self.is_sharp()
    }

    /// Whether the ring still says more than that the guard is somewhere about.
    fn is_sharp(&self) -> bool {
        COVERAGE * self.ring.variance.sqrt() <= self.tolerance
    }

    /// The likeliest phase for a guard seen at `position` when `expected` with the variance `doubt`; also how many
    /// seconds ahead that is, and the variance left. Time decides between the branches where a route crosses itself.
    ///
    /// The phase may stall but not run backwards, or it would follow a guard who has turned round back up the edge
    /// that it came by. It may leap either way, at a price, onto an edge that runs the way the guard is `heading`.
    fn place(
        &self,
        position: Point,
        heading: Option<Vector>,
        expected: Phase,
        elapsed: f64,
        doubt: f64,
    ) -> (Phase, f64, f64) {
        let ring = &self.ring;
        let leap = (doubt + (LEAP * ring.period).powi(2), f64::NEG_INFINITY, LEAP_PRICE);
        let mut begins = -expected.fraction * ring.edges[expected.edge].time;
        let mut best = (f64::INFINITY, (expected, 0.0, doubt));
        for index in (expected.edge..ring.edges.len()).chain(0..expected.edge) {
            let edge = &ring.edges[index];
            let variance = if edge.seen { ring.variance } else { edge.variance() }.max(1e-12);
            let (from_start, velocity) = (position - ring.start(index), ring.velocity(index));

            let unlikeliness = variance.ln() + if ring.clashes(index, heading) { LEAP_PRICE } else { 0.0 };
            // In a pause, or on a mere chord across unseen ground, a position says nothing about the time.
            let telling = if edge.seen && velocity.norm() > 0.4 * ring.speed { 2.0 / variance } else { 0.0 };
            let mut consider = |begins: f64, (doubt, least_slip, price): (f64, f64, f64)| {
                let precision = telling * velocity.norm_squared() + 1.0 / doubt;
                let into = (telling * from_start.dot(&velocity) - begins / doubt) / precision;
                let into = into.max(0.0).max(least_slip - begins);
                let slip = begins + into;
                // Capped, so that a guard far off the ring cannot drag the phase after it.
                let off = ((from_start - velocity * into).norm_squared() / variance).min(50.0);
                let surprise = price + off + unlikeliness + slip * slip / (2.0 * doubt);
                // Past its end an edge hands over to the next, so the phase cannot linger there.
                if surprise < best.0 && into < edge.time {
                    best = (surprise, (Phase { edge: index, fraction: into / edge.time }, slip, 1.0 / precision));
                }
            };
            for begins in [begins, begins - ring.period] {
                consider(begins, (doubt, -elapsed, 0.0));
                if edge.seen && heading.is_some_and(|heading| heading.dot(&velocity) > 0.0) {
                    consider(begins, leap);
                }
            }
            begins += edge.time;
        }
        best.1
    }

    /// Shares out a gain of `slip` seconds among the edges walked in the last `elapsed` seconds.
    fn retime(&mut self, elapsed: f64, slip: f64, period: f64) {
        let rate = slip / elapsed / (self.laps + 0.5).min(LAPS_REMEMBERED);
        let (mut index, mut ahead) = (self.phase.edge, 1.0 - self.phase.fraction);
        let mut left = elapsed.min(period);
        for _ in 0..=self.ring.edges.len() {
            let edge = &mut self.ring.edges[index];
            let walked = left.min(edge.time * ahead);
            edge.time = (edge.time - rate * walked).max(0.5 * edge.time).max(INSTANT);
            left -= walked;
            (index, ahead) = (self.ring.after(index), 1.0);
        }
    }

    /// Moves both ends of the present edge towards a sighting, and its radius towards the size of the miss.
    fn refine(&mut self, miss: Vector, watched: f64, least_radius: f64) {
        let Phase { edge: index, fraction } = self.phase;
        let edge = &mut self.ring.edges[index];
        let gain = (watched / (edge.weight.min(8.0 * edge.time) + watched)).min(0.25);
        let variance = edge.variance() + gain * (miss.norm_squared() - edge.variance());
        edge.radius = (COVERAGE * variance.sqrt()).max(least_radius);
        let memory = LAPS_REMEMBERED * self.ring.period / self.ring.edges.len() as f64;
        for (end, share) in [(index, fraction), (self.ring.before(index), 1.0 - fraction)] {
            let end = &mut self.ring.edges[end];
            end.weight = (end.weight + share * watched).min(memory).max(watched);
            end.position += miss * (share * watched / end.weight);
        }
    }

    /// Adds a sighting on a stretch that had never been in view.
    fn chart(&mut self, mark: Mark) {
        let radius = self.ring.mean(|edge| edge.radius);
        self.phase = self.ring.split(self.phase, mark.position);
        if mark.seen {
            let edge = &mut self.ring.edges[self.phase.edge];
            (edge.seen, edge.radius) = (true, radius);
        }
    }

    /// Picks the guard up again, at any phase, if its latest movements follow the ring.
    pub fn rejoin(&mut self, trail: &Trail) -> bool {
        let Some(now) = trail.marks.last().filter(|_| self.is_sharp()) else { return false };
        let (span, tolerance) = (REJOINING * self.ring.period, 0.5 * self.tolerance);
        let recent = (0..12).map(|step| span * f64::from(step) / 11.0);
        let recent: Vec<_> = recent.filter_map(|ago| Some((ago, trail.at(now.time - ago)?))).collect();
        let fits = |&phase: &Phase| {
            recent.iter().all(|&(ago, was)| {
                let then = self.ring.advance(phase, -ago);
                distance(was, self.ring.position(then)) <= tolerance.max(self.ring.edges[then.edge].radius)
            })
        };
        let nearest = |edge: usize| {
            let fraction = nearest_fraction(now.position, self.ring.start(edge), self.ring.edges[edge].position);
            Phase { edge, fraction }
        };
        let candidates = (0..self.ring.edges.len()).filter(|&edge| self.ring.edges[edge].seen).map(nearest);
        let mut close = candidates.filter(|&phase| distance(now.position, self.ring.position(phase)) <= tolerance);
        let Some(phase) = close.find(fits).filter(|_| recent.len() >= 6) else { return false };
        (self.phase, self.time, self.astray, self.offset) = (phase, now.time, 0.0, Vector::zeros());
        self.doubt = self.drift.variance(span);
        true
    }
}
