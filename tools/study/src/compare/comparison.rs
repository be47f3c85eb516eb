//! The trials of a comparison, summed up: means, paired differences and figures.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::figure::Figure;
use mindfield_scenario::recording::MapView;
use mindfield_scenario::{Outcome, Scenario};
use serde::Serialize;

use super::ablation::{Ablation, Effect};
use super::condition::{ConditionResult, Difference};
use super::figures;
use super::plan::{Plan, take_firings};
use crate::estimate::Level;
use crate::{Estimate, Result};

/// With more conditions than this, each is set against the first alone.
const MAX_FOR_ALL_PAIRS: usize = 4;

/// The result of a comparison. It serialises to what `compare --json` prints, which leaves single trials out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The version of this format.
    pub version: u32,
    /// The scenario's name.
    pub scenario: String,
    /// What the scenario says that it is about.
    pub description: String,
    /// The seed.
    pub seed: u64,
    /// Each condition's result.
    pub conditions: Vec<ConditionResult>,
    /// Paired differences between conditions.
    pub differences: Vec<Difference>,
    /// Learning curves, curves over a varied key, and modules' figures averaged over trials.
    pub figures: Vec<Figure>,
    /// The metric that effects are ranked by, and that pairings are shown in.
    #[serde(skip)]
    pub metric: String,
    /// What each `--without` did in each condition.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Effect>,
    /// What `--ablate` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ablation: Option<Ablation>,
    /// The twins that `--ablate` ran.
    #[serde(skip)]
    pub ablated: Vec<ConditionResult>,
}

impl Comparison {
    /// Sums up the trials: for each of the plan's conditions, its outcomes in order.
    pub(super) fn of(scenario: &Scenario, plan: &Plan, seed: u64, outcomes: Vec<Vec<Outcome>>) -> Result<Self> {
        let (mut conditions, mut firings) = (Vec::new(), Vec::new());
        for (condition, mut outcomes) in plan.conditions.iter().zip(outcomes) {
            firings.push(take_firings(&mut outcomes));
            let named = (crate::CONDITION.to_owned(), condition.base.clone());
            let first = scenario.start(condition, seed, 0)?;
            conditions.push(ConditionResult {
                name: condition.name.clone(),
                trials: outcomes.len(),
                metrics: IndexMap::new(),
                outcomes,
                map: MapView::of(&first),
                same_map: first.has_fixed_map(),
                definitions: condition.definitions(),
                levels: [named].into_iter().chain(condition.varied.iter().cloned()).collect(),
                scales: condition.scales(),
            });
        }
        let names: IndexSet<_> = conditions.iter().flat_map(ConditionResult::names).cloned().collect();
        for condition in &mut conditions {
            let own = names.iter().filter(|name| condition.names().any(|own| own == *name));
            let estimate = |name| Estimate::on(condition.scale(name), &condition.values(name).collect::<Vec<_>>());
            condition.metrics = own.map(|name| (name.clone(), estimate(name))).collect();
        }
        let ablation = Ablation::of(plan, &conditions, &firings);
        let ablated = conditions.split_off(plan.shown);
        let twins = || plan.twins.iter().filter(|twin| twin.at < plan.shown);
        let whole: Vec<_> = (0..plan.shown).filter(|at| twins().all(|twin| twin.at != *at)).collect();
        let baselines = if whole.len() > MAX_FOR_ALL_PAIRS { 1 } else { whole.len() };
        let pairs = (0..baselines).flat_map(|first| (first + 1..whole.len()).map(move |second| (first, second)));
        let pairs = twins().map(|twin| (twin.of, twin.at)).chain(pairs.map(|(a, b)| (whole[a], whole[b])));
        Ok(Self {
            version: 1,
            scenario: scenario.name().to_owned(),
            description: scenario.description().to_owned(),
            seed,
            differences: pairs
                .map(|(first, second)| conditions[second].less(&conditions[first], Level::USUAL))
                .collect(),
            figures: figures::gather(&plan.conditions, &conditions),
            metric: plan.metric.clone(),
            without: twins().map(|twin| Effect::of(twin, &conditions, Level::USUAL, None)).collect(),
            ablation,
            ablated,
            conditions,
        })
    }

    /// The name of every metric that any condition has.
    pub fn metric_names(&self) -> IndexSet<&str> {
        self.conditions.iter().flat_map(|condition| condition.metrics.keys()).map(String::as_str).collect()
    }

    /// What the minds warned of in any trial, each once.
    pub fn warnings(&self) -> IndexSet<&str> {
        let outcomes = self.conditions.iter().chain(&self.ablated).flat_map(|condition| &condition.outcomes);
        outcomes.flat_map(|outcome| &outcome.warnings).map(String::as_str).collect()
    }
}
