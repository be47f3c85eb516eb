//! The frames of a replay layer, thinned as a run grows so that a page stays small.

use crate::figure::{Layer, LayerFrame, Shape};
use crate::simulation::Simulation;

const MAX_FRAMES: usize = 200;

/// A layer in the making.
#[derive(Clone, Debug)]
pub(crate) struct LayerFrames {
    frames: Vec<LayerFrame>,
    /// Seconds between frames.
    interval: f64,
}

impl LayerFrames {
    pub fn every(interval: f64) -> Self {
        Self { frames: Vec::new(), interval }
    }

    /// Adds what `draw` gives, if the run is being recorded and a frame is due.
    pub fn take(&mut self, simulation: &Simulation, draw: impl FnOnce() -> Vec<Shape>) {
        let time = simulation.time();
        if !simulation.is_recording() || self.frames.last().is_some_and(|last| time < last.time + self.interval - 1e-6)
        {
            return;
        }
        let shapes = draw();
        if self.frames.last().map_or(shapes.is_empty(), |last| last.shapes == shapes) {
            return;
        }
        if self.frames.len() == MAX_FRAMES {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.interval *= 2.0;
        }
        self.frames.push(LayerFrame { time, shapes });
    }

    /// The layer, unless nothing was ever drawn.
    pub fn layer(&self, name: &str) -> Option<Layer> {
        let layer = || Layer { name: name.to_owned(), frames: self.frames.clone(), ..Layer::default() };
        (!self.frames.is_empty()).then(layer)
    }
}

/// A length or a share to two decimals, which is all that a picture needs.
pub(crate) fn rough(value: f64) -> f32 {
    ((value * 100.0).round() / 100.0) as f32
}
