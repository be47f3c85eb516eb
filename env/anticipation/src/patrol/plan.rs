//! Plans against a patrol: where to meet it, and when to slip past it.
//!
//! Walls are the caller's business, and come in as functions: how long a walk takes, and whether a line is clear.

use super::{Forecast, Patrol};
use crate::geometry::{Point, Vector, between, distance};
use crate::invalid::{Invalid, MAX_MAGNITUDE, finite_point, within};

/// How many moments of a lap are tried as meetings.
const MOMENTS_PER_LAP: u32 = 64;
/// How many laps ahead a meeting may be.
const LAPS_AHEAD: u32 = 8;
/// A crossing is checked every this many metres.
const STRIDE: f64 = 0.5;
/// The most departures tried, and the most points of a path checked.
const MAX_STEPS: f64 = 2000.0;

/// A place and time at which a guard can be met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meeting {
    /// When the guard comes by.
    pub time: f64,
    /// Where, and how sure that is.
    pub forecast: Forecast,
    /// Seconds between the hunter's arrival and the guard's.
    pub wait: f64,
}

/// Reynolds' pursuit, the baseline: the point to steer for if the quarry keeps its velocity for `lead` seconds for
/// each metre between the two. One over the hunter's speed is the usual lead.
pub fn reynolds(hunter: Point, quarry: Point, velocity: Vector, lead: f64) -> Point {
    quarry + velocity * (distance(hunter, quarry) * lead)
}

/// The meetings that the hunter can reach `lead` seconds before the guard could, earliest first.
fn meetings(
    patrol: &Patrol,
    now: f64,
    lead: f64,
    mut travel: impl FnMut(Point) -> Option<f64>,
) -> impl Iterator<Item = Meeting> {
    let step = patrol.period().unwrap_or(0.0) / f64::from(MOMENTS_PER_LAP);
    // Every lap passes the same places, so a route to each is asked for once.
    let mut walks = Vec::new();
    (0..MOMENTS_PER_LAP * LAPS_AHEAD).filter_map(move |moment| {
        let ahead = step * f64::from(moment + 1);
        let forecast = patrol.forecast(now + ahead)?;
        if moment < MOMENTS_PER_LAP {
            walks.push(travel(forecast.position));
        }
        let wait = ahead - (*walks.get((moment % MOMENTS_PER_LAP) as usize)?)?;
        (wait >= lead + forecast.slack).then_some(Meeting { time: now + ahead, forecast, wait })
    })
}

/// The first place where the hunter can be before the guard, even if the guard is early.
///
/// `travel` gives the seconds that the hunter needs to reach a point, or `None` if it cannot. There is no meeting if
/// the guard is not periodic, or out of reach for eight laps.
pub fn pursue(patrol: &Patrol, now: f64, travel: impl FnMut(Point) -> Option<f64>) -> Option<Meeting> {
    meetings(patrol, now, 0.0, travel).next()
}

/// The meeting of most `worth` among those that leave the hunter `lead` seconds to settle, within a lap of the first
/// such. Of equals, the earliest. Worth might be cover nearby, or just a small radius.
pub fn ambush(
    patrol: &Patrol,
    now: f64,
    lead: f64,
    travel: impl FnMut(Point) -> Option<f64>,
    mut worth: impl FnMut(&Meeting) -> f64,
) -> Option<Meeting> {
    let mut meetings = meetings(patrol, now, lead, travel).peekable();
    let last = meetings.peek()?.time + patrol.period()?;
    let valued = meetings.take_while(|meeting| meeting.time <= last).map(|meeting| (worth(&meeting), meeting));
    valued.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, meeting)| meeting)
}

/// What a guard is taken to see, facing the way that it walks. One that stands still is taken to see all round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// How far, in metres.
    pub range: f64,
    /// How far to either side, in radians: π for all round.
    pub half_angle: f64,
    /// Within this many metres it notices anyone, whichever way it faces.
    pub touch: f64,
}

impl Cone {
    /// Whether a guard anywhere within the forecast's sway could have `point` in its cone.
    fn covers(&self, guard: &Forecast, point: Point) -> bool {
        let towards = point - guard.position;
        let range = towards.norm();
        if range <= self.touch + guard.sway {
            return true;
        }
        let still = guard.velocity.norm() < 0.2;
        range <= self.range + guard.sway
            && (still || guard.velocity.angle(&towards) <= self.half_angle + (guard.sway / range).asin())
    }
}

/// A walk without stops that should go unseen.
#[derive(Clone, Copy, Debug)]
pub struct Crossing<'a> {
    /// The corners of the walk, from its start to its goal.
    pub path: &'a [Point],
    /// The walker's speed in metres a second.
    pub speed: f64,
    /// The earliest time to set off.
    pub earliest: f64,
    /// The latest time to set off.
    pub latest: f64,
    /// The walker may run this many seconds early or late.
    pub margin: f64,
    /// What the guards see.
    pub cone: Cone,
}

impl Crossing<'_> {
    /// The first time to set off at which no guard should see the walker, however early or late within its slack
    /// each guard is. There is none while any of the guards is not periodic.
    ///
    /// `clear` says whether the line of sight from a guard's position to a point of the path is open.
    pub fn departure(
        &self,
        guards: &[&Patrol],
        mut clear: impl FnMut(Point, Point) -> bool,
    ) -> Result<Option<f64>, Invalid> {
        self.check()?;
        let steps = self.steps();
        let tick = ((self.latest - self.earliest) / MAX_STEPS).max(0.25);
        let mut departures = (0..).map(|n| self.earliest + tick * f64::from(n)).take_while(|&time| time <= self.latest);
        // The step that spoiled one departure usually spoils the next, so it is checked first.
        let mut suspect = 0;
        Ok(departures.find(|start| {
            let exposed = (suspect..steps.len()).chain(0..suspect).find(|&step| {
                let (after, point) = steps[step];
                guards.iter().any(|guard| self.exposed(guard, start + after, point, &mut clear).unwrap_or(true))
            });
            suspect = exposed.unwrap_or(0);
            exposed.is_none()
        }))
    }

    fn check(&self) -> Result<(), Invalid> {
        within("the number of points in a path", self.path.len() as f64, 1.0, 1e5)?;
        self.path.iter().try_for_each(|&point| finite_point(point))?;
        within("the walker's speed", self.speed, 1e-3, 1e3)?;
        within("the earliest departure", self.earliest, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
        within("the latest departure", self.latest, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
        within("the margin", self.margin, 0.0, MAX_MAGNITUDE)?;
        within("a guard's range", self.cone.range, 0.0, MAX_MAGNITUDE)?;
        within("a guard's reach", self.cone.touch, 0.0, MAX_MAGNITUDE)?;
        within("a guard's half angle", self.cone.half_angle, 0.0, std::f64::consts::TAU)
    }

    /// Points along the path, each with the seconds taken to get there.
    fn steps(&self) -> Vec<(f64, Point)> {
        let length: f64 = self.path.array_windows().map(|&[a, b]| distance(a, b)).sum();
        let stride = STRIDE.max(length / MAX_STEPS);
        let (mut steps, mut walked) = (vec![(0.0, self.path[0])], 0.0);
        for &[a, b] in self.path.array_windows() {
            let leg = distance(a, b);
            let count = (leg / stride).ceil() as u32;
            let shares = (1..=count).map(|step| f64::from(step) / f64::from(count));
            steps.extend(shares.map(|share| ((walked + leg * share) / self.speed, between(a, b, share))));
            walked += leg;
        }
        steps
    }

    fn exposed(
        &self,
        guard: &Patrol,
        time: f64,
        point: Point,
        clear: &mut impl FnMut(Point, Point) -> bool,
    ) -> Option<bool> {
        let expected = guard.forecast(time)?;
        let stride = self.margin * expected.velocity.norm().max(self.speed);
        if distance(expected.position, point) > self.cone.range.max(self.cone.touch) + 2.0 * (expected.radius + stride)
        {
            return Some(false);
        }
        let slack = (expected.slack + self.margin).min(guard.period()? / 2.0);
        let samples = (slack / 0.5).ceil().clamp(1.0, 16.0) as i32;
        for sample in -samples..=samples {
            let pose = guard.forecast(time + slack * f64::from(sample) / f64::from(samples))?;
            if self.cone.covers(&pose, point) && clear(pose.position, point) {
                return Some(true);
            }
        }
        Some(false)
    }
}
