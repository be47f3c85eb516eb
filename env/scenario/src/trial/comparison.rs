//! Running every condition of a scenario on the same trial seeds, and summing the trials up.
//!
//! Invariant: the result depends on the scenario, the seed and the number of trials, never on the threads.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::Diagnostic;
use rayon::prelude::*;
use serde::Serialize;

use super::{Estimate, Outcome, Scale, plots};
use crate::figure::Figure;
use crate::recording::MapView;
use crate::{Condition, Scenario};

/// With more conditions than this, each is set against the first alone.
const MAX_FOR_ALL_PAIRS: usize = 4;

/// How to run a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// Trials of each condition.
    pub trials: usize,
    /// The seed that every random stream derives from.
    pub seed: u64,
    /// Whether outcomes keep everyone's movement.
    pub tracks: bool,
}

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
    scales: IndexMap<String, Scale>,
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

impl Scenario {
    /// Runs one trial to its end.
    pub fn trial(&self, condition: &Condition, plan: &Plan, trial: usize) -> Result<Outcome, Diagnostic> {
        let run = || {
            let mut simulation = self.start(condition, plan.seed, trial)?;
            if plan.tracks {
                simulation.keep_tracks();
            }
            simulation.run()?;
            Ok(simulation.outcome())
        };
        run().map_err(|mut fault: Diagnostic| {
            if trial > 0 {
                fault.message += &format!(" (in trial {} of `{}`)", trial + 1, condition.name);
            }
            fault
        })
    }

    /// Runs every condition on the current rayon pool. `progress` is called after each trial, and stops the work
    /// by giving an error.
    pub fn compare(
        &self,
        plan: &Plan,
        progress: impl Fn() -> Result<(), Diagnostic> + Sync,
    ) -> Result<Comparison, Diagnostic> {
        // Faults show before the long run, and what trials share is loaded once.
        for condition in self.conditions() {
            self.start(condition, plan.seed, 0)?;
        }
        let mut outcomes = Vec::new();
        for condition in self.conditions() {
            let first_fault = std::sync::atomic::AtomicUsize::new(usize::MAX);
            let order = std::sync::atomic::Ordering::Relaxed;
            // Trials before a failed one still run, so that the fault reported is always the earliest.
            let run = |trial| {
                if trial > first_fault.load(order) {
                    return Ok(Outcome::default());
                }
                let result = self.trial(condition, plan, trial).and_then(|outcome| progress().map(|()| outcome));
                result.inspect_err(|_| _ = first_fault.fetch_min(trial, order))
            };
            // With a result for every trial, rayon fills one vector in place of a list of small ones.
            let results: Vec<_> = (0..plan.trials).into_par_iter().with_max_len(1).map(run).collect();
            outcomes.push(results.into_iter().collect::<Result<_, _>>()?);
        }
        Comparison::of(self, plan.seed, outcomes)
    }
}

impl Comparison {
    /// Sums up trials that were run elsewhere: for each of the scenario's conditions, its outcomes in order.
    pub fn of(scenario: &Scenario, seed: u64, outcomes: Vec<Vec<Outcome>>) -> Result<Self, Diagnostic> {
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
            figures: plots::gather(scenario.conditions(), &conditions),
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

impl ConditionResult {
    fn names(&self) -> impl Iterator<Item = &String> {
        self.outcomes.iter().take(1).flat_map(|outcome| outcome.metrics.keys())
    }

    /// A metric's value in each trial that has one.
    pub fn values<'a>(&'a self, metric: &'a str) -> impl Iterator<Item = f64> + 'a {
        self.outcomes.iter().filter_map(move |outcome| *outcome.metrics.get(metric)?)
    }

    pub(super) fn scale(&self, metric: &str) -> Scale {
        self.scales.get(metric).copied().unwrap_or(Scale::ANY)
    }

    fn less(&self, baseline: &Self) -> Difference {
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
