//! Point-mass guards on noisy routes, for the tests of learning and of planning.

mod learning;
mod planning;

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::{Patrol, Settings};
use crate::geometry::{Point, Vector, between, distance};

const TICK: f64 = 0.1;

fn route(corners: &[(f64, f64)]) -> Vec<Point> {
    corners.iter().map(|&(x, y)| Point::new(x, y)).collect()
}

fn curve(point: impl Fn(f64) -> (f64, f64)) -> Vec<Point> {
    route(&(0..24).map(|step| point(TAU * f64::from(step) / 24.0)).collect::<Vec<_>>())
}

fn circle(radius: f64) -> Vec<Point> {
    curve(|angle| (radius * angle.cos(), radius * angle.sin()))
}

fn eight() -> Vec<Point> {
    curve(|angle| (15.0 * angle.sin(), 7.5 * (2.0 * angle).sin()))
}

/// Two Ws, one upside down: eight sharp corners, and crossings all along.
fn w() -> Vec<Point> {
    route(&[(0., 16.), (7., 0.), (14., 14.), (21., 0.), (28., 16.), (26., 3.), (14., 9.), (2., 3.)])
}

/// Standard deviations: of each corner on each lap and of each sighting in metres, of each leg's speed as a share.
#[derive(Clone, Copy)]
struct Noise {
    corner: f64,
    sighting: f64,
    pace: f64,
}

const NOISY: Noise = Noise { corner: 0.2, sighting: 0.1, pace: 0.05 };

/// A guard's whole walk, decided in advance so that tests can look at its future.
struct Guard {
    stops: Vec<(f64, Point)>,
    /// The mean time of a lap.
    period: f64,
    sighting: f64,
    rng: Pcg64,
}

impl Guard {
    fn new(route: &[Point], speed: f64, laps: usize, noise: Noise, seed: u64) -> Self {
        let rng = Pcg64::seed_from_u64(seed);
        let mut guard = Self { stops: Vec::new(), period: 0.0, sighting: noise.sighting, rng };
        let first = guard.rng.random_range(0..route.len());
        guard.stops.push((0.0, route[first]));
        guard.walk(route.iter().cycle().skip(first + 1).take(laps * route.len()), speed, noise);
        guard.period = guard.end() / laps as f64;
        guard
    }

    fn walk<'a>(&mut self, corners: impl Iterator<Item = &'a Point>, speed: f64, noise: Noise) {
        for corner in corners {
            let (time, from) = self.stops[self.stops.len() - 1];
            let to = corner + self.scatter(noise.corner);
            let pace = 1.0 + self.scatter(noise.pace).x;
            self.stops.push((time + distance(from, to) / (speed * pace), to));
        }
    }

    fn scatter(&mut self, deviation: f64) -> Vector {
        Vector::new(self.rng.sample(StandardNormal), self.rng.sample(StandardNormal)) * deviation
    }

    fn end(&self) -> f64 {
        self.stops[self.stops.len() - 1].0
    }

    fn at(&self, time: f64) -> Point {
        let next = self.stops.partition_point(|stop| stop.0 <= time).min(self.stops.len() - 1);
        let ((start, from), (end, to)) = (self.stops[next - 1], self.stops[next]);
        between(from, to, ((time - start) / (end - start)).min(1.0))
    }

    fn show(&mut self, patrol: &mut Patrol, time: f64) {
        patrol.observe(time, self.at(time) + self.scatter(self.sighting)).unwrap();
    }

    fn watched(&mut self, until: f64) -> Patrol {
        let mut patrol = learner();
        ticks(0.0, until).for_each(|time| self.show(&mut patrol, time));
        patrol
    }
}

fn learner() -> Patrol {
    Patrol::new(Settings::default()).unwrap()
}

fn ticks(from: f64, until: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |tick| from + f64::from(tick) * TICK).take_while(move |&time| time < until)
}
