//! Butler's algorithm 4: a few sectors cover the circle, and narrow round the heading that keeps winning.

use std::f64::consts::{PI, TAU};

use crate::Invalid;
use crate::invalid::within;

/// The factor by which each level narrows the forward sectors.
const NARROWING: f64 = 0.6;
/// The confidence that a winner needs to narrow them.
const THRESHOLD: f64 = 0.5;

/// A range of headings, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sector {
    /// Its middle.
    pub heading: f64,
    /// Its whole width.
    pub width: f64,
}

impl Sector {
    /// How far a heading lies outside it; zero or less if it is inside.
    pub fn gap(&self, heading: f64) -> f64 {
        ((heading - self.heading + PI).rem_euclid(TAU) - PI).abs() - self.width / 2.0
    }
}

/// The state of the search for one mover's heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Headings {
    segments: usize,
    levels: usize,
    depth: usize,
    main: f64,
}

impl Headings {
    /// Equal sectors, which may narrow `levels` times.
    pub fn new(segments: usize, levels: usize) -> Result<Self, Invalid> {
        within("segments", segments as f64, 2.0, 360.0)?;
        within("levels", levels as f64, 0.0, 20.0)?;
        Ok(Self { segments, levels, depth: 0, main: 0.0 })
    }

    /// One sector faces away if their number is even, and two if it is odd.
    fn forward(&self) -> usize {
        self.segments - 1 - self.segments % 2
    }

    /// The sectors, anticlockwise: the forward ones, then those that face away. They cover the circle once.
    pub fn sectors(&self) -> Vec<Sector> {
        let narrow = TAU / self.segments as f64 * NARROWING.powi(self.depth as i32);
        let ahead = narrow * self.forward() as f64;
        let wide = (TAU - ahead) / (self.segments - self.forward()) as f64;
        let mut edge = self.main - ahead / 2.0;
        let widths = (0..self.segments).map(|index| if index < self.forward() { narrow } else { wide });
        widths
            .map(|width| {
                edge += width;
                Sector { heading: edge - width / 2.0, width }
            })
            .collect()
    }

    /// Takes each sector's confidence. The sectors centre on a confident winner: they narrow if it was a forward
    /// one, and widen if it faced away. Without a confident winner they widen too.
    pub fn refine(&mut self, confidences: &[f64]) {
        let scored = self.sectors().into_iter().zip(confidences).enumerate();
        let Some((index, (sector, &confidence))) = scored.max_by(|a, b| a.1.1.total_cmp(b.1.1)) else { return };
        if confidence > THRESHOLD {
            self.main = sector.heading.rem_euclid(TAU);
        }
        let narrows = confidence > THRESHOLD && (index < self.forward() || self.depth == 0);
        self.depth = if narrows { (self.depth + 1).min(self.levels) } else { self.depth.saturating_sub(1) };
    }
}
