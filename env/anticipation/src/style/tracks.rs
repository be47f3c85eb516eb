//! Tracks, and sampling them evenly.

use crate::geometry::{Point, between};

/// A silence longer than this many steps is cut out, since a straight line across it would be invention.
const MAX_GAP_STEPS: f64 = 20.0;
/// Slower than this, in metres a second, is standing still.
pub(super) const STILL: f64 = 0.15;
/// The fewest evenly spaced points that show a speed and a change in it.
pub(super) const MIN_POINTS: usize = 3;

/// Where something was, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Seconds from any origin.
    pub time: f64,
    /// The place.
    pub at: Point,
}

/// One individual's movement.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// Its name.
    pub name: String,
    /// Its style in lower case, if known.
    pub class: Option<String>,
    /// Finite samples, in order of time.
    pub samples: Vec<Sample>,
}

impl Track {
    /// A track of points that are `interval` seconds apart.
    pub fn even(name: &str, class: Option<&str>, interval: f64, points: impl IntoIterator<Item = Point>) -> Self {
        let samples = points.into_iter().enumerate().map(|(i, at)| Sample { time: i as f64 * interval, at }).collect();
        Self { name: name.to_owned(), class: class.map(str::to_lowercase), samples }
    }

    /// The seconds from its first sample to its last.
    pub fn duration(&self) -> f64 {
        self.samples.first().zip(self.samples.last()).map_or(0.0, |(first, last)| last.time - first.time)
    }

    /// About how many points [`Self::resampled`] gives.
    pub(super) fn steps(&self, interval: f64) -> f64 {
        let gaps = self.samples.windows(2).map(|pair| (pair[1].time - pair[0].time) / interval);
        gaps.filter(|steps| *steps <= MAX_GAP_STEPS).sum()
    }

    /// Points `interval` seconds apart. The stretches either side of a long gap are joined end to start.
    pub fn resampled(&self, interval: f64) -> Vec<Point> {
        let mut points: Vec<Point> = Vec::new();
        for stretch in self.samples.chunk_by(|a, b| b.time - a.time <= MAX_GAP_STEPS * interval) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            let shift = points.pop().unwrap_or(first.at) - first.at;
            points.push(first.at + shift);
            // Times are saved rounded, so the last step may come out a little short.
            let steps = ((last.time - first.time) / interval + 0.05) as usize;
            let mut next = 1;
            for step in 1..=steps {
                let time = first.time + step as f64 * interval;
                while next + 1 < stretch.len() && stretch[next].time < time {
                    next += 1;
                }
                let (a, b) = (stretch[next - 1], stretch[next]);
                let fraction = if b.time > a.time { ((time - a.time) / (b.time - a.time)).min(1.0) } else { 1.0 };
                points.push(between(a.at, b.at, fraction) + shift);
            }
        }
        points
    }
}

/// The usual time between samples, if any track has two.
pub(super) fn usual_interval(tracks: &[Track]) -> Option<f64> {
    let pairs = tracks.iter().flat_map(|track| track.samples.windows(2));
    let mut gaps: Vec<f64> = pairs.map(|pair| pair[1].time - pair[0].time).filter(|gap| *gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    let median = *gaps.get(gaps.len() / 2)?;
    // The mean of the gaps near the median undoes rounding: 0.667, 0.666, 0.667.
    gaps.retain(|gap| (gap / median - 1.0).abs() < 0.05);
    Some(gaps.iter().sum::<f64>() / gaps.len() as f64)
}

/// A path's consecutive pieces of `window` seconds, or the whole path. Pieces that are too short are left out.
pub(super) fn pieces(path: &[Point], interval: f64, window: Option<f64>) -> impl Iterator<Item = &[Point]> {
    let points = window.map_or(path.len(), |seconds| ((seconds / interval).round() as usize).saturating_add(1));
    let points = points.max(MIN_POINTS);
    path.windows(points).step_by(points - 1)
}
