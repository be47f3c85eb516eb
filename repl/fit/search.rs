//! The search for the best values.
//!
//! It is CMA-ES, which goes by the ranks in a population and so bears noise well. Every candidate is run on the same
//! seeds, so that candidates differ by their values and not by their luck. The answer is the centre of the last
//! population rather than its luckiest member, and it is judged on seeds that the search never saw.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use cmaes::{CMAESOptions, DVector, TerminationReason};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::Seed;
use mindfield_study::Cell;
use rayon::prelude::*;

use super::data::{self, Data, Datum, Setting, list_of};
use super::objective::{Objective, Sample};
use super::problem::{Bounds, Problem};
use super::report::{Fit, Pair, Prediction, Score};
use super::trial_runs::TrialRuns;
use crate::output::{OutputFile, keep_apart};
use crate::sweep::Subject;
use crate::workers::{Brake, Progress};

const MAX_KEYS: usize = 50;
const MAX_RUNS: usize = 100_000;
/// How many times as many runs judge the answer as judge a candidate.
const FRESH_FACTOR: usize = 5;
/// The search has settled once its steps are this share of the ranges.
const SETTLED: f64 = 5e-3;
/// Into how many steps a range is divided, to see over how much of it a key changes nothing.
const EFFECT_STEPS: usize = 10;

/// A fit that is ready to be searched for.
pub struct Search {
    problem: Problem,
    subject: Subject,
    bounds: Vec<Bounds>,
    objective: Objective,
    failed: AtomicUsize,
    /// The results, or their lists, that have been a number in any run.
    numeric: Mutex<BTreeSet<String>>,
}

/// Where a search ended, in shares of the ranges.
struct End {
    shares: Vec<f64>,
    /// For each key, whether the steps had become small or had ceased to matter.
    settled: Vec<bool>,
    candidates: usize,
}

impl Search {
    /// Reads the model and the data, and runs the model a few times to pair the two.
    pub fn open(problem: Problem, brake: Brake) -> Result<Self, Diagnostic> {
        let source = brake.backstop(problem.recipe.limit()).and_then(|_backstop| match &problem.table {
            Some(text) => Ok(Source::new(&problem.data.display().to_string(), text)),
            None => data::read(&problem.data, problem.selection.sheet.as_deref()),
        })?;
        let subject = Subject::open(problem.recipe.clone(), Vec::new(), brake)?;
        let bounds = problem.vary.iter().map(|text| Bounds::parse(text, &subject)).collect::<Result<Vec<_>, _>>()?;
        let keys: BTreeSet<_> = bounds.iter().map(|bounds| &bounds.key).collect();
        if keys.len() < bounds.len() || !(1..=MAX_KEYS).contains(&keys.len()) || problem.runs.get() > MAX_RUNS {
            let help = format!("vary 1 to {MAX_KEYS} different keys, with at most {MAX_RUNS} runs a candidate");
            return Err(Diagnostic::error("usage::vary", "this is no search that can be made").with_help(help));
        }
        for (key, value) in bounds.iter().flat_map(|bounds| [bounds.at(0.0), bounds.at(1.0)]) {
            subject.check_value(&key, &value)?;
        }
        let model = TrialRuns {
            subject: &subject,
            bounds: &bounds,
            seed: problem.recipe.seed,
            numeric: Default::default(),
            values: Default::default(),
        };
        let objective =
            Objective { data: Data::pair(&source, &problem.selection, &model)?, numeric: model.numeric.into_inner() };
        Ok(Self { problem, subject, bounds, objective, failed: AtomicUsize::new(0), numeric: Mutex::default() })
    }

    /// Checks that a report would replace neither the data nor a file that the runs read.
    pub fn spare_inputs(&self, report: &Option<OutputFile>) -> Result<(), Diagnostic> {
        keep_apart(&[report], [&self.problem.data])?;
        self.subject.protect(&[report])
    }

    /// What it runs.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// How many runs it takes if it never settles.
    pub fn most_runs(&self) -> usize {
        let after = FRESH_FACTOR + 2 + self.bounds.len() * (EFFECT_STEPS + 1);
        let candidates = self.problem.generations.get().saturating_mul(self.population()).saturating_add(after);
        candidates.saturating_mul(self.problem.runs.get() * self.objective.data.settings.len())
    }

    /// Twice the usual size, against noise.
    fn population(&self) -> usize {
        2 * (4 + (3.0 * (self.bounds.len() as f64).ln()) as usize)
    }

    /// Searches, on the current rayon pool. The result does not depend on its size.
    pub fn run(&self, progress: &Progress) -> Result<Fit, Diagnostic> {
        let (seed, runs) = (self.problem.recipe.seed, self.problem.runs.get());
        let End { shares, settled, candidates } = self.descend(progress)?;
        let best = self.outline(&shares, progress);
        let flat: Vec<_> = (0..shares.len()).map(|key| self.flat_range(&shares, key, &best, progress)).collect();
        let has_effect = |&key: &usize| flat[key] != Some([0.0, 1.0]);
        let (effective, idle): (Vec<_>, Vec<_>) = (0..shares.len()).partition(has_effect);

        let fresh_seed = Seed(seed).of("fresh").0 >> 32;
        let fresh = self.sample(&shares, fresh_seed, runs * FRESH_FACTOR, progress);
        self.subject.brake().check()?;
        if let Some(fault) = fresh.first_fault.clone().filter(|_| fresh.results.iter().any(Vec::is_empty)) {
            return Err(fault);
        }
        let scores = self.objective.data.kinds.iter().map(|(name, data)| {
            let across: Vec<_> = data[0].labels.iter().map(|(heading, _)| heading.as_str()).collect();
            let across = if across.is_empty() { "measure".to_owned() } else { across.join(" ") };
            Score::new(name, &across, data.iter().map(|datum| self.predict(&fresh, datum)).collect())
        });
        let name = |key: usize| self.bounds[key].key.clone();
        let value = |key: usize, share: f64| self.bounds[key].at(share).1.parse().unwrap_or_default();
        let is_at_bound = |&key: &usize| !(0.01..0.99).contains(&shares[key]);
        Ok(Fit {
            name: self.subject.name().to_owned(),
            seed,
            parameters: (0..shares.len())
                .map(|key| (name(key), has_effect(&key).then(|| value(key, shares[key]))))
                .collect(),
            bounds: self.bounds.iter().map(|bounds| (bounds.key.clone(), [bounds.low, bounds.high])).collect(),
            at_bound: effective.iter().copied().filter(is_at_bound).map(name).collect(),
            no_effect: idle.into_iter().map(name).collect(),
            equally_good: effective
                .iter()
                .filter_map(|&key| Some((name(key), flat[key]?.map(|end| value(key, end)))))
                .collect(),
            candidates,
            settled: !effective.is_empty() && effective.iter().all(|&key| settled[key]),
            runs,
            fresh_runs: runs * FRESH_FACTOR,
            fresh_seed,
            failed_runs: self.failed.load(Ordering::Relaxed),
            failed_fresh_runs: fresh.failed,
            fresh_failure_rate: fresh.failed as f64 / fresh.runs() as f64,
            failure: fresh.first_fault.as_ref().map(Diagnostic::one_line),
            pairing: self.objective.data().map(Pair::of).collect(),
            unused: self.objective.data.unused.clone(),
            ..Fit::of(scores.collect())
        })
    }

    fn descend(&self, progress: &Progress) -> Result<End, Diagnostic> {
        let (seed, runs) = (self.problem.recipe.seed, self.problem.runs.get());
        let cost = |shares: &DVector<f64>| {
            // Outside the bounds the cost is flat; the slope that is added there leads back in.
            let outside: f64 = shares.iter().map(|share| (share - share.clamp(0.0, 1.0)).powi(2)).sum();
            self.objective.cost(&self.sample(shares.as_slice(), seed, runs, progress)) * (1.0 + outside) + outside
        };
        let options = CMAESOptions::new(vec![0.5; self.bounds.len()], 0.25)
            .population_size(self.population())
            .max_generations(self.problem.generations.get())
            .seed(Seed(seed).of("search").0);
        let mut optimiser = options.build(cost).map_err(|cause| {
            Diagnostic::error("fit::search", format!("the search cannot start: {cause:?}")).with_help("vary fewer keys")
        })?;
        let settled = loop {
            let end = optimiser.next_parallel();
            self.subject.brake().check()?;
            let is_flat = end.as_ref().is_some_and(|end| end.reasons != [TerminationReason::MaxGenerations]);
            let is_small = |variance: f64| optimiser.sigma() * variance.sqrt() < SETTLED;
            if end.is_some() || is_small(optimiser.eigenvalues().max()) {
                break optimiser.covariance_matrix().diagonal().iter().map(|&it| is_flat || is_small(it)).collect();
            }
        };
        // Where the best values lie at the edge of those that fail, the centre may be just over it.
        let centre = self.sample(optimiser.mean().as_slice(), seed, runs, progress);
        let falls_short =
            centre.failed > 0 || self.objective.data().any(|it| self.objective.given(&centre, it).numbers.is_empty());
        let better =
            optimiser.overall_best_individual().filter(|it| falls_short && it.value < self.objective.cost(&centre));
        let shares =
            better.map_or(optimiser.mean(), |it| &it.point).iter().map(|share| share.clamp(0.0, 1.0)).collect();
        Ok(End { shares, settled, candidates: optimiser.function_evals() })
    }

    /// The runs of a candidate under each of the data's settings.
    fn sample(&self, shares: &[f64], seed: u64, runs: usize, progress: &Progress) -> Sample {
        let mut sample = Sample { results: Vec::new(), failed: 0, first_fault: None };
        for setting in &self.objective.data.settings {
            let values = self.bounds.iter().zip(shares).map(|(bounds, &share)| bounds.at(share));
            let point: Setting = values.chain(setting.clone()).collect();
            let all = (0..runs)
                .into_par_iter()
                .map(|run| self.subject.run(&point, seed, run))
                .inspect(|_| progress.advance());
            let mut results = Vec::new();
            for run in all.collect::<Vec<_>>() {
                match run {
                    Ok(run) => results.push(run),
                    Err(fault) => sample.first_fault = sample.first_fault.or(Some(fault)),
                }
            }
            sample.failed += runs - results.len();
            sample.results.push(results);
        }
        self.failed.fetch_add(sample.failed, Ordering::Relaxed);
        let numeric: BTreeSet<_> = sample.numeric().collect();
        self.numeric.lock().unwrap_or_else(PoisonError::into_inner).extend(numeric.into_iter().map(str::to_owned));
        sample
    }

    /// All that the search can tell of a candidate: its failures, and its number for each datum.
    fn outline(&self, shares: &[f64], progress: &Progress) -> (usize, Vec<Option<f64>>) {
        let sample = self.sample(shares, self.problem.recipe.seed, self.problem.runs.get(), progress);
        (sample.failed, self.objective.data().map(|datum| self.objective.given(&sample, datum).mean()).collect())
    }

    /// The stretch of a key's range around the answer over which nothing changes, if it is more than one step.
    fn flat_range(
        &self,
        shares: &[f64],
        key: usize,
        best: &(usize, Vec<Option<f64>>),
        progress: &Progress,
    ) -> Option<[f64; 2]> {
        let is_same = |&share: &f64| {
            let mut other = shares.to_vec();
            other[key] = share;
            self.outline(&other, progress) == *best
        };
        let steps = (0..=EFFECT_STEPS).map(|step| step as f64 / EFFECT_STEPS as f64);
        let low = steps.clone().rev().filter(|&share| share < shares[key]).take_while(is_same).last();
        let high = steps.filter(|&share| share > shares[key]).take_while(is_same).last();
        let [low, high] = [low, high].map(|end| end.unwrap_or(shares[key]));
        let is_wide = high - low > 1.0 / EFFECT_STEPS as f64 && self.bounds[key].at(low) != self.bounds[key].at(high);
        is_wide.then_some([low, high])
    }

    fn predict(&self, fresh: &Sample, datum: &Datum) -> Prediction {
        let mut given = self.objective.given(fresh, datum);
        let numeric = self.numeric.lock().unwrap_or_else(PoisonError::into_inner);
        if given.is_yes_or_no && given.mean() == Some(0.0) && numeric.contains(list_of(&datum.result)) {
            // The search met numbers that the first few runs did not, so `nil` was no answer after all.
            given.numbers.clear();
        }
        let cell = |&number: &f64| if given.is_yes_or_no { Cell::Flag(number == 1.0) } else { Cell::Number(number) };
        let cells: Vec<_> = given.numbers.iter().map(cell).collect();
        let setting = &self.objective.data.settings[datum.setting];
        let model = self.subject.estimate(setting, &datum.result, &Vec::from_iter(&cells));
        let labels: Vec<_> = datum.labels.iter().map(|(_, label)| label.as_str()).collect();
        let label = if labels.is_empty() { datum.result.clone() } else { labels.join(" ") };
        Prediction {
            label,
            data: datum.value,
            model,
            without_value: fresh.results[datum.setting].len() - given.numbers.len(),
        }
    }
}
