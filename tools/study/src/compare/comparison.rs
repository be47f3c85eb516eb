//! The trials of a comparison, summed up: means, paired differences and figures.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::figure::Figure;
use mindfield_scenario::recording::MapView;
use mindfield_scenario::{Outcome, Scenario};
use serde::Serialize;

use super::condition::{ConditionResult, Difference};
use super::figures;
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
}

impl Comparison {
    /// Sums up the trials: for each of the scenario's conditions, its outcomes in order.
    pub(super) fn of(scenario: &Scenario, seed: u64, outcomes: Vec<Vec<Outcome>>) -> Result<Self> {
        let mut conditions = Vec::new();
        for (condition, outcomes) in scenario.conditions().iter().zip(outcomes) {
            let first = scenario.start(condition, seed, 0)?;
            conditions.push(ConditionResult {
                name: condition.name.clone(),
                trials: outcomes.len(),
                metrics: IndexMap::new(),
                outcomes,
                map: MapView::of(&first),
                same_map: first.has_fixed_map(),
                scales: condition.scales(),
            });
        }
        let names: IndexSet<_> = conditions.iter().flat_map(ConditionResult::names).cloned().collect();
        for condition in &mut conditions {
            let own = names.iter().filter(|name| condition.names().any(|own| own == *name));
            let estimate = |name| Estimate::on(condition.scale(name), &condition.values(name).collect::<Vec<_>>());
            condition.metrics = own.map(|name| (name.clone(), estimate(name))).collect();
        }
        let baselines = if conditions.len() > MAX_FOR_ALL_PAIRS { 1 } else { conditions.len() };
        let pairs = (0..baselines).flat_map(|first| (first + 1..conditions.len()).map(move |second| (first, second)));
        Ok(Self {
            version: 1,
            scenario: scenario.name().to_owned(),
            description: scenario.description().to_owned(),
            seed,
            differences: pairs.map(|(first, second)| conditions[second].less(&conditions[first])).collect(),
            figures: figures::gather(scenario.conditions(), &conditions),
            conditions,
        })
    }

    /// The name of every metric that any condition has.
    pub fn metric_names(&self) -> IndexSet<&str> {
        self.conditions.iter().flat_map(|condition| condition.metrics.keys()).map(String::as_str).collect()
    }

    /// What the minds warned of in any trial, each once.
    pub fn warnings(&self) -> IndexSet<&str> {
        let outcomes = self.conditions.iter().flat_map(|condition| &condition.outcomes);
        outcomes.flat_map(|outcome| &outcome.warnings).map(String::as_str).collect()
    }
}
