//! Sampling the space: sweep the circle at a station, ranging each ray by bisection, then go where the sweep
//! showed more to see.
//!
//! Invariant: the explorer stands only where several answers agreed that it could go from an earlier station.

use std::f64::consts::TAU;

use super::Survey;
use super::buckets::Buckets;
use super::segment::{Segment, left_of, towards};
use crate::geometry::{Point, Vector, distance};

/// How far a ray goes, in metres. What lies farther is seen better from another station.
const REACH: f64 = 4.0;
/// Bisection stops at a bracket this wide.
const PRECISION: f64 = 0.06;
/// A range is believed if the way is clear this far short of it, and blocked this far past it.
const MARGIN: f64 = 0.2;
/// The distance wanted between the points struck on a wall that faces the station.
const SPACING: f64 = 0.16;
/// Neighbouring rays whose ranges differ by this much have an edge between them.
const EDGE: f64 = 0.6;
/// The least distance between stations in sight of each other: in the open, and just past an edge.
const OPEN_SPACING: f64 = 2.6;
const EDGE_SPACING: f64 = 1.3;
/// The room that a station needs to each side.
const ELBOW_ROOM: f64 = 0.15;

/// A point at which a ray stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub at: Point,
    /// The unit vector back along the ray.
    pub back: Vector,
}

#[derive(Clone, Copy)]
struct Ray {
    direction: Vector,
    range: f64,
}

pub(super) struct Explorer<P> {
    reachable: P,
    stations: Vec<Point>,
    index: Buckets,
    pub hits: Vec<Hit>,
}

impl<P: FnMut(Point, Point) -> bool> Explorer<P> {
    pub fn new(reachable: P) -> Self {
        Self { reachable, stations: Vec::new(), index: Buckets::default(), hits: Vec::new() }
    }

    pub fn into_stations(self) -> Vec<Point> {
        self.stations
    }

    /// Sweeps at every station that it can find, and says whether it stayed within its limits.
    pub fn explore(&mut self, start: Point) -> bool {
        self.settle(start);
        let (mut done, mut complete) = (0, true);
        while let Some(&station) = self.stations.get(done) {
            done += 1;
            let rays = self.sweep(station);
            self.record(station, &rays);
            for (place, spacing) in prospects(station, &rays) {
                if self.is_served(place, spacing, station) || !self.has_room(station, place) {
                    continue;
                }
                if self.stations.len() < Survey::MAX_STATIONS && distance(start, place) < Survey::MAX_RADIUS {
                    self.settle(place);
                } else {
                    complete = false;
                }
            }
        }
        complete
    }

    /// Whether a station can reach through the middle of a gap.
    pub fn passes_through(&mut self, gap: &Segment) -> bool {
        let near: Vec<Point> = self.index.near(gap.middle(), REACH).map(|station| self.stations[station]).collect();
        near.into_iter().any(|station| {
            let Some(way) = (gap.middle() - station).try_normalize(1e-9) else { return false };
            let squareness = way.dot(&gap.normal()).abs();
            squareness > 0.4 && (0..4).all(|_| (self.reachable)(station, gap.middle() + way * 0.3 / squareness))
        })
    }

    fn settle(&mut self, place: Point) {
        self.index.insert(place, self.stations.len());
        self.stations.push(place);
    }

    /// The answer given twice out of three times.
    fn vote(&mut self, from: Point, to: Point) -> bool {
        let first = (self.reachable)(from, to);
        if first == (self.reachable)(from, to) { first } else { (self.reachable)(from, to) }
    }

    fn is_served(&mut self, place: Point, spacing: f64, proposer: Point) -> bool {
        let near = self.index.near(place, spacing).map(|station| self.stations[station]);
        let near: Vec<Point> = near.filter(|&station| distance(station, place) < spacing).collect();
        near.contains(&proposer) || near.into_iter().any(|station| self.vote(station, place))
    }

    fn has_room(&mut self, from: Point, place: Point) -> bool {
        let way = (place - from).normalize();
        let aside = left_of(way) * ELBOW_ROOM;
        [aside, -aside, way * 2.0 * ELBOW_ROOM].into_iter().all(|offset| self.vote(from, place + offset))
    }

    fn sweep(&mut self, station: Point) -> Vec<Ray> {
        let (mut rays, mut angle, mut range) = (Vec::new(), 0.0, REACH);
        while angle < TAU {
            let direction = towards(angle);
            range = self.range(station, direction, range);
            rays.push(Ray { direction, range });
            angle += SPACING / range.clamp(1.5, 3.0);
        }
        rays
    }

    /// The distance to the first obstacle, or [`REACH`]. The last ray's range is the first guess.
    fn range(&mut self, from: Point, direction: Vector, guess: f64) -> f64 {
        let mut clear = |range: f64| range <= 0.0 || (self.reachable)(from, from + direction * range);
        let (mut low, mut high) = (guess - MARGIN, guess + MARGIN);
        // One wrong answer sends a bisection astray, so the result is checked, and sought again if it fails.
        for _ in 0..4 {
            if low >= REACH - MARGIN {
                if clear(REACH) {
                    return REACH;
                }
                (low, high) = (0.0, REACH);
            } else if !clear(low) {
                (low, high) = (0.0, low + MARGIN);
            } else if clear(high) {
                (low, high) = (high - MARGIN, REACH);
            } else {
                return bisect(low.max(0.0), high, &mut clear).min(REACH);
            }
            let found = bisect(low, high, &mut clear);
            (low, high) = (found - MARGIN, found + MARGIN);
            if found > REACH - MARGIN {
                low = REACH;
            }
        }
        REACH
    }

    /// Keeps the hits that a neighbouring ray bears out. A ray that grazes a corner may stop anywhere.
    fn record(&mut self, station: Point, rays: &[Ray]) {
        for (i, ray) in rays.iter().enumerate().filter(|(_, ray)| ray.range < REACH - MARGIN) {
            let agrees = |offset: usize| (rays[(i + offset) % rays.len()].range - ray.range).abs() < EDGE * 0.6;
            if agrees(1) || agrees(rays.len() - 1) {
                self.hits.push(Hit { at: station + ray.direction * ray.range, back: -ray.direction });
            }
        }
    }
}

fn bisect(mut low: f64, mut high: f64, clear: &mut impl FnMut(f64) -> bool) -> f64 {
    while high - low > PRECISION {
        let middle = low.midpoint(high);
        *(if clear(middle) { &mut low } else { &mut high }) = middle;
    }
    low.midpoint(high)
}

/// Places worth standing, each with how near another station may be: just past edges, then far down open rays.
fn prospects(station: Point, rays: &[Ray]) -> Vec<(Point, f64)> {
    let mut places = Vec::new();
    for (i, near) in rays.iter().enumerate() {
        for turn in [1, rays.len() - 1] {
            let beyond = (1..=8).map(|steps| rays[(i + steps * turn) % rays.len()]);
            for far in beyond.take_while(|far| far.range > near.range + EDGE).skip(1) {
                places.push((station + far.direction * (near.range + 1.2).min(far.range - 0.4), EDGE_SPACING));
            }
        }
    }
    let open = rays.iter().filter(|ray| ray.range > OPEN_SPACING + 0.5);
    places.extend(open.map(|ray| (station + ray.direction * (ray.range - 0.5).min(OPEN_SPACING + 0.5), OPEN_SPACING)));
    places
}
