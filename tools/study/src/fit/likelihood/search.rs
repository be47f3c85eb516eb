//! Climbing a log likelihood, over shares of each key's range.
//!
//! The trials' own slopes give the curvature for nothing (the method of Berndt, Hall, Hall and Hausman), so each step is
//! a damped Newton step that costs one pass for each key. Slopes are taken over a fraction of each key's standard
//! error, which is far wider than the grain of single floats. Where slopes mislead, trying each key up and down goes on.

use super::filter::IMPOSSIBLE;
use super::for_each;
use super::keys::{Key, MARGIN};
use crate::Result;

/// The least damping: a flat direction gets the curvature of a normal density about as wide as the range.
const MIN_DAMPING: f64 = 0.5;
const FIRST_DAMPING: f64 = 20.0;
const MAX_STEPS: usize = 60;
const MAX_REJECTIONS: usize = 6;
const MAX_POLLS: usize = 30;
const MAX_WIDTH: f64 = 0.3;
/// The gain in log likelihood that is worth another step.
const TOLERANCE: f64 = 0.005;
const ROUGH_TOLERANCE: f64 = 0.1;
/// Between near spots, a change as large as this in one trial's log probability is taken for a jump, such as where a
/// threshold comes to rule out a slow retrieval.
const MIN_JUMP: f64 = 1.0;
/// How far each key is moved to get back over a jump.
const JUMP_WIDTHS: [f64; 5] = [0.002, 0.005, 0.012, 0.03, 0.07];

type Logs<'a> = dyn Fn(&[f64]) -> Result<Option<Vec<f64>>> + Sync + 'a;

/// What is climbed.
pub(super) struct Surface<'a> {
    pub keys: &'a [Key],
    /// Each trial's log probability, or nothing if the model fails there.
    pub logs: &'a Logs<'a>,
    /// The standard deviation of the sum, from one seed to another.
    pub noise: f64,
}

/// A place on the surface.
#[derive(Clone)]
pub(super) struct Spot {
    pub at: Vec<f64>,
    /// The log likelihood with the log prior.
    pub height: f64,
    /// Each trial's log probability.
    pub logs: Vec<f64>,
}

impl Spot {
    /// Whether some trial is far less likely here than at another spot.
    pub fn has_fallen_from(&self, other: &Self) -> bool {
        self.logs.iter().zip(&other.logs).any(|(own, other)| other - own > MIN_JUMP)
    }
}

/// The shape of the surface around a spot.
#[derive(Clone)]
pub(super) struct Shape {
    slope: Vec<f64>,
    pub curvature: Vec<Vec<f64>>,
}

impl Shape {
    /// The highest point of the damped parabola, within `room` below and above for each key.
    fn step(&self, slope: &[f64], damping: f64, room: impl Fn(usize) -> (f64, f64)) -> Vec<f64> {
        const MAX_SWEEPS: usize = 3000;
        let mut step = vec![0.0; slope.len()];
        for _ in 0..MAX_SWEEPS {
            let mut moved = 0.0_f64;
            for (key, row) in self.curvature.iter().enumerate() {
                let ((least, most), left) = (room(key), slope[key] - dot(row, &step) - damping * step[key]);
                let next = (step[key] + left / (row[key] + damping)).clamp(least, most);
                moved = moved.max((next - std::mem::replace(&mut step[key], next)).abs());
            }
            if moved < 1e-9 {
                break;
            }
        }
        step
    }

    fn gain(&self, step: &[f64]) -> f64 {
        dot(&self.slope, step)
            - 0.5 * self.curvature.iter().zip(step).map(|(row, own)| own * dot(row, step)).sum::<f64>()
    }

    /// The keys' covariances, which the ranges limit.
    pub fn covariances(&self) -> Vec<Vec<f64>> {
        self.inverse(MIN_DAMPING)
    }

    /// The sizes of the keys' correlations, whatever their ranges.
    pub fn correlations(&self) -> Vec<Vec<f64>> {
        let mut stiffened = self.clone();
        stiffened.curvature.iter_mut().enumerate().for_each(|(key, row)| row[key] *= 1.003);
        let all = stiffened.inverse(1e-9);
        let row = |a: usize| (0..all.len()).map(|b| all[a][b].abs() / (all[a][a] * all[b][b]).sqrt()).collect();
        (0..all.len()).map(row).collect()
    }

    fn inverse(&self, damping: f64) -> Vec<Vec<f64>> {
        let keys = || 0..self.slope.len();
        let unit = |key: usize| Vec::from_iter(keys().map(|at| f64::from(at == key)));
        keys().map(|key| self.step(&unit(key), damping, |_| (f64::MIN, f64::MAX))).collect()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn highest(spots: impl IntoIterator<Item = Spot>) -> Option<Spot> {
    spots.into_iter().reduce(|best, spot| if spot.height > best.height { spot } else { best })
}

impl Surface<'_> {
    pub fn is_noisy(&self) -> bool {
        self.noise > 0.01
    }

    pub fn spot(&self, at: impl IntoIterator<Item = f64>) -> Result<Spot> {
        let at: Vec<_> = at.into_iter().map(|share| share.clamp(MARGIN, 1.0 - MARGIN)).collect();
        let prior: f64 = self.keys.iter().zip(&at).map(|(key, &share)| key.log_prior(share)).sum();
        let logs = (self.logs)(&at)?;
        let height = logs.as_ref().map_or(f64::NEG_INFINITY, |logs| logs.iter().sum::<f64>() + prior);
        Ok(Spot { at, height, logs: logs.unwrap_or_default() })
    }

    pub fn moved(&self, from: &Spot, key: usize, by: f64) -> Result<Spot> {
        self.spot(from.at.iter().enumerate().map(|(at, share)| if at == key { share + by } else { *share }))
    }

    /// Spots that cover the ranges evenly, the highest first. They follow Roberts's additive sequence.
    pub fn survey(&self, count: usize) -> Result<Vec<Spot>> {
        let ratio = (0..40).fold(2.0_f64, |ratio, _| (1.0 + ratio).powf(1.0 / (self.keys.len() as f64 + 1.0)));
        let share = |number: usize, key: usize| 0.05 + 0.9 * (0.5 + number as f64 / ratio.powi(key as i32 + 1)).fract();
        let spot = |number| self.spot((0..self.keys.len()).map(|key| share(number, key)));
        let mut spots = for_each(count, spot)?;
        spots.sort_by(|a, b| b.height.total_cmp(&a.height));
        Ok(spots)
    }

    /// Each trial's slope along a key, and the signed width that it was taken over if that was to one side.
    fn slopes(&self, spot: &Spot, key: usize, curvature: Option<f64>) -> Result<(Vec<f64>, f64)> {
        let (share, (fraction, least, most)) =
            (spot.at[key], if self.is_noisy() { (1.0, 0.01, 0.12) } else { (0.1, 2e-4, 0.01) });
        let mut width =
            curvature.map_or(most / 2.0, |it| (fraction / it.sqrt()).clamp(least, most)).max(self.keys[key].grain());
        loop {
            let signed = if share + width < 1.0 { width } else { -width };
            let ahead = self.moved(spot, key, signed)?;
            let jumps = |to: &Spot| !self.is_noisy() && (to.has_fallen_from(spot) || spot.has_fallen_from(to));
            let needs_both = self.is_noisy() || ahead.logs.is_empty() || jumps(&ahead);
            let behind = needs_both.then(|| self.moved(spot, key, -signed)).transpose()?;
            let [ahead, behind] =
                [Some(&ahead), behind.as_ref()].map(|it| it.filter(|it| !it.logs.is_empty()).unwrap_or(spot));
            // A slope over a jump would stand for a curvature that is not there.
            let ahead = if jumps(ahead) && !jumps(behind) && behind.at != spot.at { spot } else { ahead };
            let run = ahead.at[key] - behind.at[key];
            let slope = |(&a, &b): (&f64, &f64)| if a.min(b) == IMPOSSIBLE || run == 0.0 { 0.0 } else { (a - b) / run };
            let slopes: Vec<_> = ahead.logs.iter().zip(&behind.logs).map(slope).collect();
            // A key may act in steps of its own, as times do in milliseconds.
            if slopes.iter().any(|&slope| slope != 0.0) || width >= MAX_WIDTH {
                return Ok((slopes, if self.is_noisy() { 0.0 } else { ahead.at[key] + behind.at[key] - 2.0 * share }));
            }
            width = (width * 8.0).min(MAX_WIDTH);
        }
    }

    /// The shape at a spot, along all keys but `held`. An earlier shape says over what widths to take it.
    pub fn shape(&self, spot: &Spot, held: Option<usize>, earlier: Option<&Shape>) -> Result<Shape> {
        let along = |key: usize| match held == Some(key) {
            true => Ok((Vec::new(), 0.0)),
            false => self.slopes(spot, key, earlier.map(|shape| shape.curvature[key][key])),
        };
        let all = for_each(self.keys.len(), along)?;
        let mut curvature: Vec<Vec<f64>> = all.iter().map(|a| all.iter().map(|b| dot(&a.0, &b.0)).collect()).collect();
        let mut slope = Vec::new();
        for (at, (key, (slopes, width))) in self.keys.iter().zip(&all).enumerate() {
            let step = key.grain().max(1e-3);
            let middle = spot.at[at].max(MARGIN + step).min(1.0 - MARGIN - step);
            let [below, own, above] = [-step, 0.0, step].map(|by| key.log_prior(middle + by));
            // A slope to one side is that of the middle of its width.
            slope.push(slopes.iter().sum::<f64>() + width / 2.0 * curvature[at][at] + (above - below) / (2.0 * step));
            curvature[at][at] += ((2.0 * own - above - below) / step.powi(2)).max(0.0);
        }
        Ok(Shape { slope, curvature })
    }

    /// Takes at most `most` steps uphill along all keys but `held`, until less than `tolerance` is left to gain.
    pub fn climb(
        &self,
        mut spot: Spot,
        held: Option<usize>,
        near: Option<&Shape>,
        tolerance: f64,
        most: usize,
    ) -> Result<Spot> {
        let (mut shape, mut damping) = (near.cloned(), if near.is_some() { 4.0 * MIN_DAMPING } else { FIRST_DAMPING });
        for _ in (0..most).filter(|_| self.keys.len() > usize::from(held.is_some())) {
            if spot.logs.is_empty() {
                break;
            }
            let shape = &*shape.insert(self.shape(&spot, held, shape.as_ref())?);
            let (from, before) = (spot.at.clone(), spot.height);
            let room = |key: usize| {
                if held == Some(key) { (0.0, 0.0) } else { (MARGIN - from[key], 1.0 - MARGIN - from[key]) }
            };
            let hoped = shape.gain(&shape.step(&shape.slope, MIN_DAMPING, room));
            for _ in 0..MAX_REJECTIONS {
                let step = shape.step(&shape.slope, damping, room);
                let (expected, stretched) =
                    (shape.gain(&step), |by: f64| self.spot(from.iter().zip(&step).map(|(a, b)| a + by * b)));
                if expected < tolerance / 10.0 {
                    break;
                }
                let mut next = stretched(1.0)?;
                let (ratio, mut stretch) = ((next.height - before) / expected, 1.0);
                damping = if ratio > 0.5 {
                    (damping / 4.0).max(MIN_DAMPING)
                } else {
                    damping * if ratio > 0.0 { 2.0 } else { 8.0 }
                };
                // Far from the peak, the trials' slopes overstate the curvature.
                while next.height > spot.height {
                    (spot, stretch) = (next, stretch * 2.5);
                    if ratio < 1.4 || stretch > 100.0 {
                        break;
                    }
                    next = stretched(stretch)?;
                }
                if spot.height > before {
                    break;
                }
            }
            let gained = spot.height - before;
            if gained < tolerance / 2.0 || hoped < 4.0 * tolerance && gained < 4.0 * tolerance {
                break;
            }
        }
        Ok(spot)
    }

    /// The highest spot that can be reached from any of these.
    pub fn peak(&self, starts: &[Spot]) -> Result<Spot> {
        let climb = |at: usize| self.climb(starts[at].clone(), None, None, ROUGH_TOLERANCE, MAX_STEPS);
        let mut spot = highest(for_each(starts.len(), climb)?).unwrap_or_else(|| starts[0].clone());
        let tolerance = TOLERANCE.max(self.noise / 4.0);
        let widths: &[f64] = if self.is_noisy() { &[0.15] } else { &[0.1, 0.004] };
        for _ in 0..MAX_POLLS {
            spot = self.climb(spot, None, None, tolerance, MAX_STEPS)?;
            let before = spot.height;
            for (key, width) in (0..self.keys.len()).flat_map(|key| widths.iter().map(move |&width| (key, width))) {
                spot = self.poll(spot, key, width.max(self.keys[key].grain()))?;
            }
            if spot.height - before < 4.0 * tolerance {
                break;
            }
        }
        Ok(spot)
    }

    /// Tries each key but `held` at several distances, for a jump upwards that no slope leads to.
    pub fn jump(&self, mut spot: Spot, held: usize) -> Result<Spot> {
        for key in (0..self.keys.len()).filter(|&key| key != held) {
            let moved = |at: usize| self.moved(&spot, key, JUMP_WIDTHS[at / 2] * [1.0, -1.0][at % 2]);
            let tried = for_each(2 * JUMP_WIDTHS.len(), moved)?;
            spot = highest(tried).filter(|it| it.height > spot.height).unwrap_or(spot);
        }
        Ok(spot)
    }

    /// Moves one key up or down, in growing strides, for as long as that helps.
    fn poll(&self, mut spot: Spot, key: usize, width: f64) -> Result<Spot> {
        for mut stride in [width, -width] {
            let (before, is_beyond) =
                (spot.height, |share: f64, by: f64| if by > 0.0 { share >= 1.0 - MARGIN } else { share <= MARGIN });
            while !is_beyond(spot.at[key], stride) {
                let next = self.moved(&spot, key, stride)?;
                if next.height <= spot.height {
                    break;
                }
                (spot, stride) = (next, stride * 2.0);
            }
            if spot.height > before {
                break;
            }
        }
        Ok(spot)
    }
}
