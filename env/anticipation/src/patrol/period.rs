//! Finding the period: the shortest lag at which the trail repeats.
//!
//! Each earlier pass by the guard's present position proposes a lag. A lag is believed only when most of a lap agrees
//! with the lap before it. A mere crossing fails that at once, so the track cannot retract; lags are tried shortest
//! first, so it cannot dilate. The lag may stretch a little along the way, as a guard's pace does.

use super::trail::Trail;
use crate::geometry::{Bounds, distance, distance_to_segment, nearest_fraction};

/// How many earlier passes are tried.
const PASSES: usize = 16;
/// How many moments of a lap are compared.
const PROBES: usize = 96;
/// How much of a lap must repeat.
const OVERLAP: f64 = 0.8;
/// How much faster or slower than on the last lap the guard may go.
const STRETCH: f64 = 0.2;
/// How far apart two laps may be at one moment, as a share of the route's diagonal.
pub(super) const TOLERANCE: f64 = 0.1;
/// Movement within this many metres is standing still.
const SMALLEST_ROUTE: f64 = 1.0;

/// A lag at which the trail repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repeat {
    /// Seconds since the guard was last at this point of its route.
    pub lag: f64,
    /// The mean squared distance between the two laps.
    pub variance: f64,
}

/// The shortest repeat of at most `longest` seconds that ends at the trail's last mark.
pub(super) fn find(trail: &Trail, longest: f64) -> Option<Repeat> {
    let repeat = passes(trail).into_iter().take_while(|&lag| lag <= longest).find_map(|lag| confirm(trail, lag))?;
    // The latest passes may have been out of view, and then this lag is several laps.
    (2..=6).rev().find_map(|laps| confirm(trail, repeat.lag / f64::from(laps))).or(Some(repeat))
}

/// How long ago the guard came by its present position, for each of its latest passes.
fn passes(trail: &Trail) -> Vec<f64> {
    let Some(now) = trail.marks.last() else { return Vec::new() };
    let mut lags = Vec::new();
    let mut farthest = 0.0_f64;
    let mut closest: Option<(f64, f64)> = None;
    for [a, b] in trail.marks.array_windows().rev() {
        let near = 2.0 * TOLERANCE * farthest;
        let miss = distance_to_segment(now.position, a.position, b.position);
        if b.seen && farthest >= SMALLEST_ROUTE && miss < closest.map_or(near, |(_, miss)| miss) {
            let when = a.time + (b.time - a.time) * nearest_fraction(now.position, a.position, b.position);
            closest = Some((now.time - when, miss));
        }
        let away = distance(now.position, a.position);
        farthest = farthest.max(away);
        if away > near || !b.seen {
            lags.extend(closest.take().map(|(lag, _)| lag));
        }
        if lags.len() == PASSES {
            break;
        }
    }
    lags.extend(closest.map(|(lag, _)| lag));
    lags
}

/// Walks back through the last lap, comparing it with the one before wherever both were in view.
fn confirm(trail: &Trail, lag: f64) -> Option<Repeat> {
    let now = trail.marks.last()?.time;
    if now - trail.marks[0].time < (1.0 + OVERLAP) * lag {
        return None;
    }
    let diagonal = Bounds::of(trail.since(now - lag).iter().map(|mark| mark.position))?.diagonal();
    if diagonal < SMALLEST_ROUTE {
        return None;
    }
    let tolerance = TOLERANCE * diagonal;
    let in_view: f64 = trail.seen_since(now - lag).map(|[a, b]| b.time - a.time.max(now - lag)).sum();
    let stride = (in_view / PROBES as f64).max(1e-4 * lag);
    let (mut stretched, mut last_compared, mut probe) = (lag, now, now);
    let (mut compared, mut misses, mut squares) = (0, 0, 0.0);
    for [a, b] in trail.seen_since(now - 2.0 * lag).rev() {
        probe = probe.min(b.time);
        while probe > a.time.max(now - 2.0 * lag) {
            // Across a gap the guard's changes of pace mostly cancel, so the allowance grows more slowly.
            let slack = (STRETCH * (last_compared - probe)).min(0.05 * lag);
            if let Some((then, miss)) = trail.nearest(trail.at(probe)?, probe - stretched, slack) {
                (stretched, last_compared) = (probe - then, probe);
                compared += 1;
                squares += miss.min(tolerance).powi(2);
                misses += usize::from(miss > tolerance);
                if misses > 2 {
                    return None;
                }
                if now - probe >= OVERLAP * lag && compared >= PROBES / 3 {
                    let variance = squares / compared as f64;
                    return (variance.sqrt() <= 0.4 * tolerance).then_some(Repeat { lag, variance });
                }
            }
            probe -= stride;
        }
    }
    None
}
