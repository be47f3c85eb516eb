//! The trials of one condition, and their differences from another's.

use indexmap::IndexMap;
use mindfield_scenario::recording::MapView;
use mindfield_scenario::{Outcome, Scale};
use serde::Serialize;

use crate::Estimate;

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

    pub(super) fn less(&self, baseline: &Self) -> Difference {
        let shared = self.metrics.keys().filter(|name| baseline.metrics.contains_key(*name));
        let metrics = shared.map(|name| {
            let pairs = self.outcomes.iter().zip(&baseline.outcomes);
            let pairs: Vec<_> =
                pairs.filter_map(|(a, b)| Some([(*a.metrics.get(name)?)?, (*b.metrics.get(name)?)?])).collect();
            (name.clone(), Estimate::of_difference([self.scale(name), baseline.scale(name)], &pairs))
        });
        Difference { condition: self.name.clone(), baseline: baseline.name.clone(), metrics: metrics.collect() }
    }
}
