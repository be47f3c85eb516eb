//! The trials of a comparison as a [`Batch`], so that other machines can share them.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Comparison, MOST_TRIALS, Outcome as Trial, Plan, Scenario};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::MOST_RUNS;
use super::job::{self, Batch, Job, Task};
use super::subject::open_scenario;
use crate::output::{Outcome, OutputFile};
use crate::workers::{Brake, Progress};

/// A comparison, in the words of `mindfield compare`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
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
}

/// A comparison under way.
pub struct Trials {
    request: Request,
    scenario: Scenario,
    plan: Plan,
    brake: Brake,
    /// Every trial of the first condition, then of the second, and so on.
    done: Vec<OnceLock<Box<Trial>>>,
}

impl Trials {
    /// Reads the scenario, and sets up each condition once so that its faults show before the long run.
    pub fn open(request: Request, brake: Brake) -> Outcome<Self> {
        let mut trials = Self::holding(request, Vec::new(), brake)?;
        let Self { scenario, plan, .. } = &trials;
        let total = plan.trials.saturating_mul(scenario.conditions().len());
        if plan.trials > MOST_TRIALS || total > MOST_RUNS {
            let help = format!("ask for at most {MOST_TRIALS} of a condition, and {MOST_RUNS} in all");
            return Err(Diagnostic::error("scenario::too_large", "these are too many trials").with_help(help));
        }
        scenario.conditions().iter().try_for_each(|condition| scenario.start(condition, plan.seed, 0).map(drop))?;
        trials.done = vec![OnceLock::new(); total];
        Ok(trials)
    }

    pub(super) fn holding(request: Request, sources: Vec<Source>, brake: Brake) -> Outcome<Self> {
        let mut scenario = open_scenario(&request.scenario, &request.set, sources)?;
        scenario.keep(&request.condition)?;
        request.vary.iter().try_for_each(|assignment| scenario.vary(assignment))?;
        let trials = request.trials.map_or_else(|| scenario.trials(), |trials| Ok(trials.get()))?;
        let plan = Plan { trials, seed: request.seed, tracks: false };
        Ok(Self { request, scenario, plan, brake, done: Vec::new() })
    }

    /// Checks that a report would not replace a file that the trials read.
    pub fn spare_inputs(&self, report: &Option<OutputFile>) -> Outcome {
        crate::results::spare_inputs(&self.scenario, &[report])
    }

    /// What loading the rule files warned of, each on one line.
    pub fn warnings(&self) -> Vec<String> {
        self.scenario.library().warnings().iter().map(Diagnostic::one_line).collect()
    }

    /// Sums up the trials that are done.
    pub fn finish(&self) -> Outcome<Comparison> {
        let outcomes =
            |trials: &[OnceLock<Box<Trial>>]| trials.iter().filter_map(|it| Some(*it.get()?.clone())).collect();
        Comparison::of(&self.scenario, self.plan.seed, self.done.chunks(self.plan.trials).map(outcomes).collect())
    }

    fn attempt(&self, number: usize) -> Outcome<Trial> {
        self.brake.check()?;
        let condition = &self.scenario.conditions()[number / self.plan.trials];
        let trial = number % self.plan.trials;
        let play = || -> Outcome<Trial> {
            let mut simulation = self.scenario.start(condition, self.plan.seed, trial)?;
            while !simulation.is_over() {
                self.brake.check()?;
                simulation.step()?;
            }
            Ok(simulation.outcome())
        };
        // A trial that fails does so again, and the scenario's own run of it says which trial it was.
        play().or_else(|_| self.brake.check().and_then(|()| self.scenario.trial(condition, &self.plan, trial)))
    }

    fn record(&self, number: usize, trial: Trial, progress: &Progress) {
        if self.done[number].set(Box::new(trial)).is_ok() {
            progress.advance();
        }
    }

    /// A trial that fails has no outcome: doing it again at home gives the whole diagnostic.
    pub(super) fn reply(&self, numbers: &[usize]) -> Vec<(usize, Option<Trial>)> {
        numbers.iter().map(|&number| (number, self.attempt(number).ok())).collect()
    }
}

impl Batch for Trials {
    fn pending(&self) -> Vec<usize> {
        (0..self.done.len()).filter(|&number| self.done[number].get().is_none()).collect()
    }

    fn run(&self, numbers: &[usize], progress: &Progress) -> Outcome {
        let run = |&number: &usize| self.attempt(number).map(|trial| self.record(number, trial, progress));
        numbers.iter().par_bridge().try_for_each(run)
    }

    fn job(&self, numbers: &[usize]) -> String {
        Job::text(Task::Compare(self.request.clone()), &self.scenario.library().files().sources(), numbers)
    }

    fn accept(&self, reply: &str, progress: &Progress) -> Outcome {
        for (number, trial) in job::read::<Vec<(usize, serde_json::Value)>>(reply)? {
            self.record(number, serde_json::from_value(trial).or_else(|_| self.attempt(number))?, progress);
        }
        Ok(())
    }
}
