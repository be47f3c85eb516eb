//! The trials of one condition, and their differences from another's.

use indexmap::IndexMap;
use mindfield_scenario::recording::MapView;
use mindfield_scenario::{Definition, Outcome, Scale};
use serde::Serialize;

use crate::Estimate;
use crate::estimate::Level;

/// The trials of one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConditionResult {
    /// The condition's name.
    pub name: String,
    /// How many trials ran.
    pub trials: usize,
    /// Each metric over the trials in which it has a value.
    pub metrics: IndexMap<String, Estimate>,
    /// Every trial, in order.
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
    /// The first trial's map.
    #[serde(skip)]
    pub map: MapView,
    /// Whether all trials share that map, so that their losses can be drawn on it together.
    #[serde(skip)]
    pub same_map: bool,
    /// What each metric means.
    #[serde(skip)]
    pub definitions: IndexMap<String, Definition>,
    /// Its name in the scenario file, and then the value of each key that was varied, after that key.
    #[serde(skip)]
    pub(super) levels: Vec<(String, String)>,
    #[serde(skip)]
    pub(super) scales: IndexMap<String, Scale>,
}

/// One condition less another, trial by trial.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The condition that is subtracted from.
    pub condition: String,
    /// The condition that is subtracted.
    pub baseline: String,
    /// Each metric's difference, over the trials in which both have a value.
    pub metrics: IndexMap<String, Estimate>,
}

impl ConditionResult {
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.outcomes.iter().take(1).flat_map(|outcome| outcome.metrics.keys())
    }

    /// A metric's value in each trial that has one.
    pub fn values<'a>(&'a self, metric: &'a str) -> impl Iterator<Item = f64> + 'a {
        self.outcomes.iter().filter_map(move |outcome| *outcome.metrics.get(metric)?)
    }

    pub(super) fn scale(&self, metric: &str) -> Scale {
        self.scales.get(metric).copied().unwrap_or(Scale::ANY)
    }

    /// A metric here and in `baseline`, in each trial where both have it, after the trial's number from 1.
    fn pairs<'a>(&'a self, baseline: &'a Self, metric: &'a str) -> impl Iterator<Item = (usize, [f64; 2])> + 'a {
        let trials = (1..).zip(self.outcomes.iter().zip(&baseline.outcomes));
        trials
            .filter_map(move |(trial, (a, b))| Some((trial, [(*a.metrics.get(metric)?)?, (*b.metrics.get(metric)?)?])))
    }

    pub(super) fn less(&self, baseline: &Self, level: Level) -> Difference {
        let shared = self.metrics.keys().filter(|name| baseline.metrics.contains_key(*name));
        let metrics = shared.map(|name| {
            let pairs: Vec<_> = self.pairs(baseline, name).map(|(_, pair)| pair).collect();
            (name.clone(), Estimate::of_difference_at(level, [self.scale(name), baseline.scale(name)], &pairs))
        });
        Difference { condition: self.name.clone(), baseline: baseline.name.clone(), metrics: metrics.collect() }
    }

    /// Of the trials that differ from `baseline` the way that `mean` does, the one that does so by the median amount.
    pub(super) fn typical_trial(&self, baseline: &Self, metric: &str, mean: f64) -> Option<usize> {
        let gaps = self.pairs(baseline, metric).map(|(trial, [a, b])| (trial, a - b));
        let mut alike: Vec<_> = gaps.filter(|(_, gap)| gap * mean > 0.0).collect();
        alike.sort_by(|a, b| a.1.total_cmp(&b.1));
        alike.get(alike.len() / 2).map(|(trial, _)| *trial)
    }
}
