//! What a comparison runs: the scenario's conditions, and their twins without some productions.

use std::num::NonZeroUsize;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_scenario::{Condition, Outcome, RuleNames, Scenario};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Result, Runner};

/// How the names start of the metrics that count firings for an ablation. No result shows them.
const FIRINGS: &str = "firings of ";
/// Trials are set up this many at a time, to see which productions they have.
const SETUPS_AT_ONCE: usize = 64;

/// A comparison, in the words of `mindfield compare`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSpec {
    /// A TOML file, or the name of a bundled scenario.
    pub scenario: String,
    /// Trials of each condition, if not the scenario's own number.
    pub trials: Option<NonZeroUsize>,
    /// The seed that every random stream derives from.
    pub seed: u64,
    /// Changes, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// The conditions to keep; none keeps all.
    pub condition: Vec<String>,
    /// Keys to split the conditions by, each as `KEY=A,B`.
    pub vary: Vec<String>,
    /// Whether trials keep everyone's movement.
    pub tracks: bool,
    /// Productions to take out, each as `WHO:PATTERN,PATTERN`. Each gives every condition a twin.
    pub without: Vec<String>,
    /// The agents whose groups and productions are taken out one at a time.
    pub ablate: Option<String>,
    /// The metric that effects are ranked by, if not the first.
    pub metric: Option<String>,
    /// What `without` and `ablate` come to. Opening the comparison fills this in.
    pub removals: Vec<Removal>,
}

/// Some productions, taken out of one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    /// The condition's name.
    pub condition: String,
    /// The name of its twin without them.
    pub twin: String,
    /// The agent, group or side that loses them.
    pub who: String,
    /// The names and patterns that stand for them.
    pub patterns: Vec<String>,
    /// The productions.
    pub productions: Vec<String>,
    /// Whether it is one of an ablation's.
    pub ablated: bool,
}

impl Removal {
    fn new(condition: &Condition, who: &str, patterns: &[&str], rules: &RuleNames, ablated: bool) -> Self {
        let taken = |pattern| rules.matching(pattern).filter(|name| rules.enabled.contains(*name));
        let productions: IndexSet<_> = patterns.iter().flat_map(|pattern| taken(pattern)).collect();
        let used = patterns.iter().filter(|pattern| taken(pattern).next().is_some());
        Self {
            condition: condition.name.clone(),
            twin: format!("{} without {who}:{}", condition.name, patterns.join(",")),
            who: who.to_owned(),
            patterns: used.map(|pattern| (*pattern).to_owned()).collect(),
            productions: productions.into_iter().cloned().collect(),
            ablated,
        }
    }

    /// What was taken out, in a few words.
    pub fn label(&self) -> String {
        match self.patterns == self.productions {
            true => self.patterns.join(", "),
            false => format!("{} (group of {})", self.patterns.join(", "), self.productions.len()),
        }
    }
}

/// A condition without some productions.
pub(super) struct Twin {
    pub removal: Removal,
    /// Its place among the plan's conditions, and that of the whole condition.
    pub at: usize,
    pub of: usize,
    /// The `KEY=VALUE` that makes it, unless nothing is taken out.
    pub change: Option<String>,
}

pub(super) struct Plan {
    /// Each condition followed by its twins of `--without`, and then all those of `--ablate`.
    pub conditions: Vec<Condition>,
    /// How many come before those of `--ablate`.
    pub shown: usize,
    pub twins: Vec<Twin>,
    pub metric: String,
}

impl Plan {
    pub fn of(scenario: &Scenario, spec: &CompareSpec) -> Result<Self> {
        let mut plan = Self { conditions: Vec::new(), shown: 0, twins: Vec::new(), metric: metric(scenario, spec)? };
        let own = |whole: &Condition, ablated| {
            Vec::from_iter(spec.removals.iter().filter(|it| it.ablated == ablated && it.condition == whole.name))
        };
        let mut places = Vec::new();
        for whole in scenario.conditions() {
            let (mut counting, of) = (whole.clone(), plan.conditions.len());
            let counted = own(whole, true).into_iter().flat_map(|it| it.productions.iter().map(|name| (&it.who, name)));
            for (who, name) in IndexSet::<_>::from_iter(counted) {
                counting.count_firings(&format!("{FIRINGS}{name}"), who, name)?;
            }
            plan.conditions.push(counting);
            own(whole, false).into_iter().try_for_each(|removal| plan.add_twin(whole, of, removal))?;
            places.push(of);
        }
        plan.shown = plan.conditions.len();
        for (whole, of) in scenario.conditions().iter().zip(places) {
            own(whole, true).into_iter().try_for_each(|removal| plan.add_twin(whole, of, removal))?;
        }
        Ok(plan)
    }

    fn add_twin(&mut self, whole: &Condition, of: usize, removal: &Removal) -> Result {
        let (mut twin, change) = match removal.patterns.is_empty() {
            true => (whole.clone(), None),
            false => whole.without(&removal.who, &removal.patterns).map(|(twin, change)| (twin, Some(change)))?,
        };
        twin.base += &removal.twin[whole.name.len()..];
        twin.name.clone_from(&removal.twin);
        self.twins.push(Twin { removal: removal.clone(), at: self.conditions.len(), of, change });
        self.conditions.push(twin);
        Ok(())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.conditions.iter().position(|condition| condition.name == name)
    }
}

/// The metric that was asked for, or the first.
fn metric(scenario: &Scenario, spec: &CompareSpec) -> Result<String> {
    let names = scenario.conditions().iter().flat_map(|condition| condition.scales().into_keys());
    let names: IndexSet<_> = names.filter(|name| !name.starts_with('_')).collect();
    let Some(wanted) = &spec.metric else { return Ok(names.first().cloned().unwrap_or_default()) };
    names.get(wanted).cloned().ok_or_else(|| {
        let all = names.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        Diagnostic::error("scenario::unknown_name", format!("`{}` has no metric `{wanted}`", scenario.name()))
            .with_help(did_you_mean(wanted, &names, &format!("choose from: {all}")))
    })
}

/// Takes the counts of firings out of some trials' metrics, and gives each production's mean.
pub(super) fn take_firings(outcomes: &mut [Outcome]) -> IndexMap<String, f64> {
    let (mut means, trials) = (IndexMap::new(), outcomes.len() as f64);
    for outcome in outcomes {
        // A trial's metric is the mean over its engagements.
        let weight = outcome.engagements.len().max(1) as f64 / trials;
        for (name, count) in outcome.metrics.iter().filter_map(|(name, it)| Some((name.strip_prefix(FIRINGS)?, (*it)?)))
        {
            *means.entry(name.to_owned()).or_default() += count * weight;
        }
        let all = outcome.engagements.iter_mut().chain([&mut outcome.metrics]);
        all.for_each(|metrics| metrics.retain(|name, _| !name.starts_with(FIRINGS)));
    }
    means
}

/// What `--without` and `--ablate` take out of each condition.
pub(super) fn removals(runner: &Runner, spec: &CompareSpec, trials: usize) -> Result<Vec<Removal>> {
    let Some(scenario) = runner.scenario() else { return Ok(Vec::new()) };
    let mut removals = Vec::new();
    for request in IndexSet::<_>::from_iter(&spec.without) {
        let (who, patterns) = parse(request)?;
        let rules = rules_of(runner, scenario, who, trials)?;
        if let Some(idle) = patterns.iter().find(|it| rules.iter().all(|rules| rules.matching(it).next().is_none())) {
            let known: IndexSet<_> = rules.iter().flat_map(RuleNames::names).collect();
            let help = did_you_mean(idle, known, "give a production's name, a group's, or a pattern such as `warn-*`");
            let message = format!("no production or group of `{who}` matches `{idle}`");
            return Err(Diagnostic::error("scenario::unknown_name", message).with_help(help));
        }
        let conditions = scenario.conditions().iter().zip(&rules);
        removals.extend(conditions.map(|(condition, rules)| Removal::new(condition, who, &patterns, rules, false)));
    }
    if let Some(who) = &spec.ablate {
        let rules = rules_of(runner, scenario, who, trials)?;
        if rules.iter().all(|rules| rules.productions.is_empty()) {
            return Err(Diagnostic::error("usage::ablate", format!("`{who}` has no productions to take out"))
                .with_help("name an agent, a group or a side that has `rules`"));
        }
        for (condition, rules) in scenario.conditions().iter().zip(&rules) {
            let each = rules.names().into_iter().map(|name| Removal::new(condition, who, &[name], rules, true));
            removals.extend(each.filter(|removal| !removal.productions.is_empty()));
        }
    }
    Ok(removals)
}

fn parse(request: &str) -> Result<(&str, Vec<&str>)> {
    let (who, patterns) = request.split_once(':').unwrap_or_default();
    let patterns: Vec<_> = patterns.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).collect();
    if who.trim().is_empty() || patterns.is_empty() {
        return Err(Diagnostic::error(
            "usage::without",
            format!("`{request}` does not say who loses which productions"),
        )
        .with_help("write WHO:PATTERN, such as 'defenders:warn-*'"));
    }
    Ok((who.trim(), patterns))
}

/// For each condition, the productions that `who` has in any trial. Some conditions may be without `who`.
fn rules_of(runner: &Runner, scenario: &Scenario, who: &str, trials: usize) -> Result<Vec<RuleNames>> {
    let (mut found, mut unknown) = (Vec::new(), Vec::new());
    for condition in scenario.conditions() {
        let mut rules = RuleNames::default();
        if let Err(fault) = scenario.start(condition, runner.spec().seed, 0)?.select_named(who) {
            unknown.push(fault);
        } else {
            let drawn = Vec::from_iter(0..if condition.draws_minds() { trials } else { 1 });
            for numbers in drawn.chunks(SETUPS_AT_ONCE) {
                runner.cancellation().check()?;
                let started = numbers.par_iter().map(|trial| scenario.start(condition, runner.spec().seed, *trial));
                for simulation in started.collect::<Vec<_>>() {
                    let simulation = simulation?;
                    let agents = simulation.select_named(who).unwrap_or_default();
                    rules.add(&simulation, &agents);
                    rules.add_enabled(&simulation, &agents);
                }
            }
        }
        found.push(rules);
    }
    if unknown.len() == found.len() { Err(unknown.swap_remove(0)) } else { Ok(found) }
}
