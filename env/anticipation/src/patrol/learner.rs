//! Watching guards: from sightings to a verdict and, for a patrol, a track.
//!
//! Invariant: memory is bounded by the number of edges, however long a guard is watched.

use super::period;
use super::ring::Edge;
use super::track::{Forecast, Track};
use super::trail::{Mark, Trail};
use crate::geometry::{Point, Vector};
use crate::invalid::{Invalid, MAX_MAGNITUDE, finite_point, within};

/// The trail holds this many marks for each edge of the ring.
const MARKS_PER_EDGE: usize = 12;
/// Sightings closer together than this many seconds count as one.
const SIMULTANEOUS: f64 = 1e-3;
/// A velocity is measured over this many seconds.
const GLANCE: f64 = 0.5;

/// What a learner may spend, and how long it waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The most edges that a track may have: 3 to 1,000, by default 20.
    pub edges: usize,
    /// The longest period looked for, in seconds: by default 300. After twice this without a repeat, the guard is
    /// called not periodic.
    pub longest_period: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { edges: 20, longest_period: 300.0 }
    }
}

/// What is known of a guard's habits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has not repeated itself yet, but still may.
    Watching,
    /// It follows a learned track.
    Periodic,
    /// It has left its track. It may come back, or settle on a new one.
    Strayed,
    /// It has had time to repeat itself, and has not. Watching goes on, so this can change.
    NotPeriodic,
}

/// What has been learned about one guard.
#[derive(Clone, Debug)]
pub struct Patrol {
    settings: Settings,
    trail: Trail,
    track: Option<Track>,
    verdict: Verdict,
    /// The usual time between sightings, once there have been two.
    interval: Option<f64>,
    /// Seconds spent waiting for a repeat.
    waited: f64,
}

impl Patrol {
    /// A learner that has seen nothing.
    pub fn new(settings: Settings) -> Result<Self, Invalid> {
        within("the number of edges", settings.edges as f64, 3.0, 1000.0)?;
        within("the longest period", settings.longest_period, 1.0, 1e6)?;
        let trail = Trail::default();
        Ok(Self { settings, trail, track: None, verdict: Verdict::Watching, interval: None, waited: 0.0 })
    }

    /// Takes a sighting at `time` seconds. One that is no later than the last is ignored. A gap needs no notice: it
    /// is a wait of over a second, and of several times the usual one.
    pub fn observe(&mut self, time: f64, position: Point) -> Result<(), Invalid> {
        within("the time of a sighting", time, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
        finite_point(position)?;
        let mut mark = Mark { time, position, seen: false };
        let mut interval = 0.0;
        if let Some(last) = self.trail.marks.last() {
            let elapsed = time - last.time;
            if elapsed < SIMULTANEOUS {
                return Ok(());
            }
            interval = self.interval.unwrap_or(elapsed.min(1.0));
            mark.seen = elapsed <= (3.5 * interval).max(1.0);
            self.interval = Some(interval + 0.2 * (elapsed.min(2.0 * interval) - interval));
            // A long absence is no evidence against a period.
            self.waited += elapsed.min(self.settings.longest_period / 4.0);
        }
        let memory = self.period().map_or(f64::INFINITY, |period| 8.0 * period).min(3.0 * self.settings.longest_period);
        self.trail.push(mark, memory, MARKS_PER_EDGE * self.settings.edges.max(20));
        self.verdict = self.judge(mark, interval);
        if self.verdict == Verdict::Periodic {
            self.waited = 0.0;
        }
        Ok(())
    }

    fn judge(&mut self, mark: Mark, interval: f64) -> Verdict {
        let velocity = self.velocity_over(interval.max(GLANCE));
        if let Some(track) = &mut self.track {
            let on_track = match self.verdict {
                Verdict::Periodic => track.follow(mark, velocity, interval),
                _ => track.rejoin(&self.trail),
            };
            if on_track {
                return Verdict::Periodic;
            }
        }
        let repeat = period::find(&self.trail, self.settings.longest_period);
        if let Some(track) = repeat.and_then(|repeat| Track::new(&self.trail, repeat, self.settings.edges)) {
            self.track = Some(track);
            Verdict::Periodic
        } else if self.waited >= 2.0 * self.settings.longest_period {
            self.track = None;
            Verdict::NotPeriodic
        } else if self.track.is_some() {
            Verdict::Strayed
        } else {
            Verdict::Watching
        }
    }

    fn current(&self) -> Option<&Track> {
        self.track.as_ref().filter(|_| self.verdict == Verdict::Periodic)
    }

    /// Whether the guard patrols.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The time of one lap in seconds, while the guard is periodic.
    pub fn period(&self) -> Option<f64> {
        Some(self.current()?.ring.period)
    }

    /// The learned ring in walking order, for drawing; empty unless the guard is periodic.
    pub fn edges(&self) -> &[Edge] {
        self.current().map_or(&[], |track| &track.ring.edges)
    }

    /// The paper's uncertainty: the edges' mean radius in metres, weighted by their lengths.
    pub fn uncertainty(&self) -> Option<f64> {
        let length: f64 = self.edges().iter().map(|edge| edge.distance).sum();
        (length > 0.0).then(|| self.edges().iter().map(|edge| edge.radius * edge.distance).sum::<f64>() / length)
    }

    /// Where the guard will be at `time`, while it is periodic.
    pub fn forecast(&self, time: f64) -> Option<Forecast> {
        self.current().filter(|_| time.abs() <= MAX_MAGNITUDE).map(|track| track.forecast(time))
    }

    /// The time and place of the last sighting.
    pub fn last_seen(&self) -> Option<(f64, Point)> {
        self.trail.marks.last().map(|mark| (mark.time, mark.position))
    }

    /// The guard's velocity just before the last sighting, periodic or not; zero if it had only just appeared.
    pub fn velocity(&self) -> Vector {
        let span = self.interval.unwrap_or(0.0).max(GLANCE);
        self.velocity_over(span).or_else(|| self.velocity_over(span / 8.0)).unwrap_or_default()
    }

    fn velocity_over(&self, seconds: f64) -> Option<Vector> {
        let (time, position) = self.last_seen()?;
        Some((position - self.trail.at(time - seconds)?) / seconds)
    }
}
