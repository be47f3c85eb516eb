//! How well one watcher foresees one guard, judged against where the guard truly goes.

use std::collections::VecDeque;

use mindfield_anticipation::geometry::{Bounds, distance};
use mindfield_anticipation::patrol::{Forecast, Patrol};
use mindfield_embodied::symbol_of;
use mindfield_grammar::Diagnostic;
use mindfield_world::Vec2;

use super::requests::Buffer;
use crate::figure::{Figure, Series};
use crate::file::Node;
use crate::plane::in_plane;
use crate::simulation::Simulation;

/// A waypoint counts as passed within this share of the route's diagonal, or within a metre.
const PASSING: f64 = 0.04;
/// The most laps that are told apart. Later ones count towards the last of these.
const MAX_LAPS: usize = 1000;

/// The forecasts of one lap.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    asked: f64,
    answered: f64,
    inside: f64,
    /// The sum of the radii, over the route's diagonal.
    radii: f64,
}

impl Tally {
    fn reliability(self) -> Option<f64> {
        (self.asked > 0.0).then(|| self.inside / self.asked)
    }

    fn uncertainty(self) -> Option<f64> {
        (self.answered > 0.0).then(|| self.radii / self.answered)
    }
}

/// The `score` table of the section, and what has been counted so far.
#[derive(Clone, Debug)]
pub(super) struct Score {
    pub watcher: usize,
    guard: usize,
    /// The route's waypoints, from the one after the guard's start.
    waypoints: Vec<Vec2>,
    diagonal: f64,
    /// Seconds ahead that each forecast looks.
    horizon: f64,
    /// The first lap that counts, from 1.
    from_lap: usize,
    passed: usize,
    /// When the guard first and last passed the first waypoint.
    passes: [f64; 2],
    /// Forecasts whose time has yet to come, each with that time and the lap in which it was made.
    open: VecDeque<(f64, usize, Option<Forecast>)>,
    laps: Vec<Tally>,
}

impl Score {
    pub fn read(node: &Node, simulation: &Simulation) -> Result<Self, Diagnostic> {
        node.only(&["watcher", "guard", "route", "horizon", "from_lap"])?;
        let one = |key: &str| match simulation.select(node.require(key)?)?[..] {
            [agent] => Ok(agent),
            _ => Err(node.require(key)?.fault(format!("`{key}` must be one agent"), "name one, as in `guards-1`")),
        };
        let (watcher, guard, route) = (one("watcher")?, one("guard")?, node.require("route")?);
        let (name, routes) = (route.text()?, simulation.ground().routes());
        let unknown = || route.unknown("route", name, routes.values().map(|path| &path.name));
        let path = routes.get(&symbol_of(name)).ok_or_else(unknown)?;
        let diagonal = Bounds::of(path.points.iter().copied().map(in_plane)).map_or(0.0, |bounds| bounds.diagonal());
        if !path.closed || diagonal < 3.0 {
            let help = "give a route with `closed = true` that spans at least 3 m";
            return Err(route.fault(format!("laps of `{name}` cannot be counted"), help));
        }
        let mut waypoints = path.points.clone();
        let gap = |index: &usize| waypoints[*index].distance(simulation.position(guard));
        let nearest = (0..waypoints.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        waypoints.rotate_left(nearest + 1);
        Ok(Self {
            watcher,
            guard,
            waypoints,
            diagonal,
            horizon: node.number_or("horizon", 0.0..=1e4, 1.0)?,
            from_lap: node.count_or("from_lap", 1..=MAX_LAPS, 3)?,
            passed: 0,
            passes: [0.0; 2],
            open: VecDeque::new(),
            laps: Vec::new(),
        })
    }

    fn patrol<'a>(&self, simulation: &'a Simulation) -> Option<&'a Patrol> {
        Some(&Buffer::learner(simulation.agents()[self.watcher].session())?.guards.get(&self.guard)?.patrol)
    }

    /// Follows the guard, asks for one more forecast, and judges those whose time has come.
    pub fn advance(&mut self, simulation: &Simulation) {
        let (now, position) = (simulation.time(), simulation.position(self.guard));
        let next = self.passed % self.waypoints.len();
        if f64::from(self.waypoints[next].distance(position)) <= (PASSING * self.diagonal).max(1.0) {
            if next == 0 {
                self.passes = [if self.passed == 0 { now } else { self.passes[0] }, now];
            }
            self.passed += 1;
        }
        let lap = (self.passed / self.waypoints.len()).min(MAX_LAPS - 1);
        let time = now + (self.horizon / simulation.tick()).round() * simulation.tick();
        let epoch = simulation.agents()[self.watcher].epoch() as f64 / 1e3;
        self.open.push_back((time, lap, self.patrol(simulation).and_then(|patrol| patrol.forecast(epoch + time))));
        while let Some((_, lap, forecast)) = self.open.pop_front_if(|(time, ..)| *time <= now + 1e-6) {
            self.laps.resize(self.laps.len().max(lap + 1), Tally::default());
            let tally = &mut self.laps[lap];
            tally.asked += 1.0;
            if let Some(forecast) = forecast {
                tally.answered += 1.0;
                tally.inside += f64::from(distance(forecast.position, in_plane(position)) <= forecast.radius);
                tally.radii += forecast.radius / self.diagonal;
            }
        }
    }

    pub fn metric(&self, name: &str, simulation: &Simulation) -> Option<f64> {
        let counted = || {
            self.laps.iter().skip(self.from_lap - 1).fold(Tally::default(), |sum, lap| Tally {
                asked: sum.asked + lap.asked,
                answered: sum.answered + lap.answered,
                inside: sum.inside + lap.inside,
                radii: sum.radii + lap.radii,
            })
        };
        match name {
            "reliability" => counted().reliability(),
            "uncertainty" => counted().uncertainty(),
            "laps" => Some(self.passed as f64 / self.waypoints.len() as f64),
            _ => {
                let laps = Some(self.passed.checked_sub(1)? / self.waypoints.len()).filter(|laps| *laps > 0)?;
                let truth = (self.passes[1] - self.passes[0]) / laps as f64;
                // To have no period for a guard who has one is to be wholly wrong.
                let learned = self.patrol(simulation).and_then(Patrol::period).unwrap_or(0.0);
                Some((learned - truth).abs() / truth)
            }
        }
    }

    /// Reliability and uncertainty lap by lap, as in the paper's figures 6 and 7.
    pub fn figures(&self) -> [Figure; 2] {
        let curve = |y: &str, measure: fn(Tally) -> Option<f64>| {
            let laps = self.laps.iter().zip(1..);
            let points = laps.filter_map(|(lap, number)| Some([f64::from(number), measure(*lap)?])).collect();
            let series = vec![Series { points, ..Series::default() }];
            Figure::Curves { title: format!("{y} by lap"), x: "lap".to_owned(), y: y.to_owned(), series }
        };
        [curve("reliability", Tally::reliability), curve("uncertainty", Tally::uncertainty)]
    }
}
