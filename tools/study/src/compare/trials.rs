//! The trials of a comparison, as a [`Batch`].
//!
//! Invariant: the result, or the fault that is reported, depends on the scenario, the seed and the number of trials,
//! and never on the threads or the machines.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::recording::Recording;
use mindfield_scenario::{MAX_TRIALS, Outcome, Scenario};
use rayon::prelude::*;

use super::comparison::Comparison;
use super::plan::{CompareSpec, Plan, removals};
use crate::batch::{Job, read_json};
use crate::{Batch, Cancellation, MAX_RUNS, Progress, Result, RunSpec, Runner, lock};

/// A comparison under way.
pub struct Trials {
    spec: CompareSpec,
    runner: Runner,
    plan: Plan,
    /// Trials of each condition.
    count: usize,
    /// Every trial of the first condition, then of the second, and so on.
    done: Mutex<Vec<Option<Box<Outcome>>>>,
}

impl Trials {
    /// Reads the scenario, and sets up each condition once so that its faults show before the long run.
    pub fn open(spec: CompareSpec, cancellation: Cancellation) -> Result<Self> {
        let mut trials = Self::holding(spec, Vec::new(), cancellation)?;
        trials.check_size()?;
        let scenario = trials.scenario();
        scenario.conditions().iter().try_for_each(|it| scenario.start(it, trials.spec.seed, 0).map(drop))?;
        trials.spec.removals = removals(&trials.runner, &trials.spec, trials.count)?;
        trials.plan = Plan::of(trials.scenario(), &trials.spec)?;
        trials.check_size()?;
        lock(&trials.done).resize(trials.count * trials.plan.conditions.len(), None);
        Ok(trials)
    }

    fn check_size(&self) -> Result {
        if self.count <= MAX_TRIALS && self.count.saturating_mul(self.plan.conditions.len()) <= MAX_RUNS {
            return Ok(());
        }
        let help = format!("ask for at most {MAX_TRIALS} of a condition, and {MAX_RUNS} in all");
        Err(Diagnostic::error("scenario::too_large", "these are too many trials").with_help(help))
    }

    fn holding(spec: CompareSpec, sources: Vec<Source>, cancellation: Cancellation) -> Result<Self> {
        let run = RunSpec { file: spec.scenario.clone(), set: spec.set.clone(), seed: spec.seed, ..RunSpec::default() };
        let mut count = 0;
        let runner = Runner::of_scenario(run, sources, cancellation, |scenario| {
            scenario.keep(&spec.condition)?;
            spec.vary.iter().try_for_each(|assignment| scenario.vary(assignment))?;
            count = spec.trials.map_or_else(|| scenario.trials(), |trials| Ok(trials.get()))?;
            Ok(())
        })?;
        let plan = Plan::of(runner.scenario().expect("it was opened on a scenario"), &spec)?;
        Ok(Self { spec, runner, plan, count, done: Mutex::default() })
    }

    /// What does the trials.
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    /// The scenario, with the conditions that are compared.
    pub fn scenario(&self) -> &Scenario {
        self.runner.scenario().expect("the runner was opened on a scenario")
    }

    /// Sums up the trials that are done, and lets go of them.
    pub fn finish(&self) -> Result<Comparison> {
        let outcomes =
            |trials: &mut [Option<Box<Outcome>>]| trials.iter_mut().filter_map(|it| Some(*it.take()?)).collect();
        let outcomes = lock(&self.done).chunks_mut(self.count).map(outcomes).collect();
        Comparison::of(self.scenario(), &self.plan, self.spec.seed, outcomes)
    }

    /// The arguments with which `mindfield` plays one trial, counted from 1, of a condition or a twin again.
    pub fn arguments_of(&self, condition: &str, trial: usize) -> Vec<String> {
        let Some(at) = self.plan.position(condition) else { return Vec::new() };
        let twin = self.plan.twins.iter().find(|twin| twin.at == at);
        let whole = &self.plan.conditions[twin.map_or(at, |twin| twin.of)];
        let varied = whole.varied.iter().map(|(key, value)| format!("{key}={value}"));
        let changes = self.spec.set.iter().cloned().chain(varied).chain(twin.and_then(|twin| twin.change.clone()));
        let (seed, trial) = (self.spec.seed.to_string(), trial.to_string());
        let fixed = ["sim", &self.spec.scenario, "--condition", &whole.base, "--seed", &seed, "--trial", &trial];
        fixed.map(str::to_owned).into_iter().chain(changes.flat_map(|change| ["--set".to_owned(), change])).collect()
    }

    /// That trial, played again and recorded.
    pub fn recording(&self, condition: &str, trial: usize) -> Result<Option<Recording>> {
        let Some(at) = self.plan.position(condition) else { return Ok(None) };
        let (scenario, seed) = (self.scenario(), self.spec.seed);
        let simulation =
            self.runner.play(scenario, &self.plan.conditions[at], seed, trial - 1, |it| it.record_minds(&[]))?;
        Ok(simulation.recording(&format!("{}: {condition}, seed {seed}, trial {trial}", scenario.name())))
    }

    fn attempt(&self, number: usize) -> Result<Outcome> {
        let (condition, trial) = (&self.plan.conditions[number / self.count], number % self.count);
        self.runner.trial(self.scenario(), condition, self.spec.seed, trial, self.spec.tracks).map_err(|mut fault| {
            if trial > 0 && self.runner.cancellation().check().is_ok() {
                fault.message += &format!(" (in trial {} of `{}`)", trial + 1, condition.name);
            }
            fault
        })
    }

    fn record(&self, number: usize, outcome: Outcome, progress: &dyn Progress) {
        if lock(&self.done)[number].replace(Box::new(outcome)).is_none() {
            progress.advance();
        }
    }
}

impl Batch for Trials {
    fn pending(&self) -> Vec<usize> {
        lock(&self.done).iter().enumerate().filter(|(_, done)| done.is_none()).map(|(number, _)| number).collect()
    }

    fn run(&self, numbers: &[usize], progress: &dyn Progress) -> Result {
        // Trials before a failed one still run, so that the fault reported is always the earliest.
        let failed = AtomicUsize::new(usize::MAX);
        let wanted = numbers.iter().take_while(|&&number| number < failed.load(Ordering::Relaxed));
        let faults = wanted.par_bridge().filter_map(|&number| {
            let fault = self.attempt(number).map(|outcome| self.record(number, outcome, progress)).err()?;
            failed.fetch_min(number, Ordering::Relaxed);
            Some((number, fault))
        });
        faults.min_by_key(|(number, _)| *number).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    fn job(&self, numbers: &[usize]) -> String {
        Job::text(self.spec.clone(), &self.runner.sources(), numbers)
    }

    fn accept(&self, reply: &str, progress: &dyn Progress) -> Result {
        for (number, outcome) in read_json::<Vec<(usize, serde_json::Value)>>(reply)? {
            self.record(number, serde_json::from_value(outcome).or_else(|_| self.attempt(number))?, progress);
        }
        Ok(())
    }
}

/// Does some trials for another machine. One that fails has no outcome: doing it again there gives the whole fault.
pub(crate) fn work(
    spec: &CompareSpec,
    sources: Vec<Source>,
    numbers: &[usize],
    cancellation: Cancellation,
) -> Result<String> {
    let trials = Trials::holding(spec.clone(), sources, cancellation)?;
    let outcomes: Vec<_> = numbers.iter().map(|&number| (number, trials.attempt(number).ok())).collect();
    Ok(serde_json::json!(outcomes).to_string())
}
