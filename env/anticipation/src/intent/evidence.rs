//! Adding up the scores of successive windows.
//!
//! Each window gives one score for each hypothesis, always in the same order. A hypothesis that no longer applies
//! has `None`, and gets no confidence.

use std::collections::VecDeque;

/// The [`misfit`](super::misfit) at which "none of these" explains a window as well as a hypothesis does.
pub const UNEXPLAINED: f64 = 2.0;
/// How many independent sightings one window counts as. Errors within a window are correlated, so it is few.
const WEIGHT: f64 = 4.0;

/// Butler's equation 4.4: the mean confidence over the latest windows.
#[derive(Clone, Debug)]
pub struct RecentMean {
    span: f64,
    windows: VecDeque<(f64, Vec<Option<f64>>)>,
}

impl RecentMean {
    /// A mean over the windows that ended in the last `span` seconds.
    pub fn new(span: f64) -> Self {
        Self { span, windows: VecDeque::new() }
    }

    /// Takes the confidences of the window that ends at `time`, and gives each hypothesis's mean.
    pub fn add(&mut self, time: f64, confidences: &[Option<f64>]) -> Vec<Option<f64>> {
        self.windows.retain(|(ended, _)| time - ended < self.span - 1e-6);
        self.windows.push_back((time, confidences.to_vec()));
        let mean = |index: usize| {
            let scores = || self.windows.iter().filter_map(|(_, scores)| *scores.get(index)?);
            scores().sum::<f64>() / scores().count() as f64
        };
        confidences.iter().enumerate().map(|(index, latest)| latest.map(|_| mean(index))).collect()
    }
}

/// A Bayesian filter over hypotheses that the opponent may switch between at any time, and "none of these".
///
/// However long a hypothesis has led, its rivals keep the probability of a switch, so one clear window overturns it.
#[derive(Clone, Debug)]
pub struct Switching {
    dwell: f64,
    time: f64,
    /// The last is for "none of these".
    probabilities: Vec<f64>,
}

impl Switching {
    /// A filter for an opponent who keeps to one intent for `dwell` seconds on average.
    pub fn new(dwell: f64) -> Self {
        Self { dwell, time: 0.0, probabilities: Vec::new() }
    }

    /// Takes the misfits of the window that ends at `time`. Gives each hypothesis's probability, and that of none.
    pub fn add(&mut self, time: f64, misfits: &[Option<f64>]) -> (Vec<Option<f64>>, f64) {
        let switched = (1.0 - ((self.time - time) / self.dwell).exp()).clamp(1e-6, 1.0) / (misfits.len() + 1) as f64;
        let kept = 1.0 - switched * (misfits.len() + 1) as f64;
        let least = misfits.iter().flatten().copied().fold(UNEXPLAINED, f64::min);
        self.time = time;
        self.probabilities.resize(misfits.len() + 1, 0.0);
        for (probability, misfit) in self.probabilities.iter_mut().zip(misfits.iter().chain([&Some(UNEXPLAINED)])) {
            let likelihood = misfit.map_or(0.0, |misfit| (WEIGHT * (least - misfit)).exp());
            *probability = (*probability * kept + switched) * likelihood;
        }
        let total: f64 = self.probabilities.iter().sum();
        self.probabilities.iter_mut().for_each(|probability| *probability /= total);
        let each = misfits.iter().zip(&self.probabilities).map(|(misfit, probability)| misfit.map(|_| *probability));
        (each.collect(), self.probabilities[misfits.len()])
    }
}
