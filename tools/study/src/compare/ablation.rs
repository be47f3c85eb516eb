//! What taking productions out did: each twin less its whole condition, and an ablation's ranking of those.

use indexmap::IndexMap;
use serde::Serialize;

use super::condition::ConditionResult;
use super::plan::{Plan, Removal, Twin};
use crate::Estimate;
use crate::estimate::Level;

/// What one removal changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// What was taken out.
    #[serde(flatten)]
    pub removal: Removal,
    /// In an ablation, how often those productions fired in a trial of the whole condition.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firings: Option<f64>,
    /// Each metric in the twin less the same in the whole condition, trial by trial.
    pub metrics: IndexMap<String, Estimate>,
    /// For each metric that differs, a trial, counted from 1, that differs the same way by a typical amount.
    pub examples: IndexMap<String, usize>,
}

impl Effect {
    pub(super) fn of(twin: &Twin, results: &[ConditionResult], level: Level, firings: Option<f64>) -> Self {
        let (without, whole) = (&results[twin.at], &results[twin.of]);
        let metrics = without.less(whole, level).metrics;
        let example = |(name, change): (&String, &Estimate)| {
            Some((name.clone(), without.typical_trial(whole, name, change.mean?)?))
        };
        Self { removal: twin.removal.clone(), firings, examples: metrics.iter().filter_map(example).collect(), metrics }
    }
}

/// Every group and production of some agents, taken out one at a time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ablation {
    /// The agent, group or side.
    pub who: String,
    /// The metric that the effects are ranked by.
    pub metric: String,
    /// How many effects there are. In any one metric, their intervals all hold together with a chance of 95% or more.
    pub comparisons: usize,
    /// The effect of each removal whose productions ever fired, the largest first.
    pub effects: Vec<Effect>,
    /// For each condition, the productions that fired in none of its trials.
    pub never_fired: IndexMap<String, Vec<String>>,
}

impl Ablation {
    /// `results` and `firings` have an entry for each of the plan's conditions.
    pub(super) fn of(plan: &Plan, results: &[ConditionResult], firings: &[IndexMap<String, f64>]) -> Option<Self> {
        let twins = || plan.twins.iter().filter(|twin| twin.removal.ablated);
        let who = twins().next()?.removal.who.clone();
        let fired =
            |twin: &Twin| twin.removal.productions.iter().filter_map(|name| firings[twin.of].get(name)).sum::<f64>();
        let active: Vec<_> = twins().filter(|twin| fired(twin) > 0.0).collect();
        let level = Level::shared_by(active.len());
        let mut effects: Vec<_> =
            active.iter().map(|twin| Effect::of(twin, results, level, Some(fired(twin)))).collect();
        let size = |effect: &Effect| effect.metrics.get(&plan.metric).and_then(|it| it.mean).map_or(-1.0, f64::abs);
        effects.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let mut never_fired = IndexMap::new();
        for twin in twins() {
            let idle = firings[twin.of].iter().filter(|(_, count)| **count == 0.0).map(|(name, _)| name.clone());
            never_fired.entry(twin.removal.condition.clone()).or_insert_with(|| idle.collect());
        }
        Some(Self { who, metric: plan.metric.clone(), comparisons: active.len(), effects, never_fired })
    }
}
