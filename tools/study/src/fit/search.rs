//! The search for the values that minimise an [`Objective`].
//!
//! It is CMA-ES, which goes by the ranks in a population and so bears noise well. Every candidate is run on the same
//! seeds, so that candidates differ by their values and not by their luck. The answer is the centre of the last
//! population rather than its luckiest member.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use cmaes::{CMAESOptions, DVector, TerminationReason};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use rayon::prelude::*;

use super::objective::{Objective, Sample};
use super::spec::Bounds;
use crate::{Point, Progress, Result, Runner};

const MAX_KEYS: usize = 50;
const MAX_RUNS: usize = 100_000;
/// The search has settled once its steps are this share of the ranges.
const SETTLED: f64 = 5e-3;
/// Into how many steps a range is divided, to see over how much of it a key changes nothing.
const EFFECT_STEPS: usize = 10;

/// A search over some keys of a runner.
pub struct Search<'a> {
    runner: &'a Runner,
    bounds: &'a [Bounds],
    objective: &'a dyn Objective,
    runs: usize,
    generations: usize,
    failed: AtomicUsize,
}

/// What a search found.
pub struct Optimum {
    /// What it found for each key, in the order of the bounds.
    pub keys: Vec<BestValue>,
    /// How many candidates were tried.
    pub candidates: usize,
}

/// What a search found for one key.
pub struct BestValue {
    /// Where the best value lies, as a share of the range.
    pub share: f64,
    /// Whether the steps had become small or had ceased to matter.
    pub is_settled: bool,
    /// The stretch around it over which nothing changes, in shares of the range, if there is one.
    pub flat: Option<[f64; 2]>,
}

impl BestValue {
    /// Whether the key changes anything.
    pub fn has_effect(&self) -> bool {
        self.flat != Some([0.0, 1.0])
    }
}

/// Where a search ended, in shares of the ranges.
struct End {
    shares: Vec<f64>,
    /// For each key, whether the steps had become small or had ceased to matter.
    settled: Vec<bool>,
    candidates: usize,
}

/// Reads the bounds of the keys to search, each `KEY=LOW:HIGH[:STEP]`, for candidates of so many runs.
pub fn read_bounds(texts: &[String], runs: usize, runner: &Runner) -> Result<Vec<Bounds>> {
    let bounds = texts.iter().map(|text| Bounds::parse(text, |key| runner.key(key))).collect::<Result<Vec<_>>>()?;
    let keys: BTreeSet<_> = bounds.iter().map(|bounds| &bounds.key).collect();
    if keys.len() < bounds.len() || !(1..=MAX_KEYS).contains(&keys.len()) || runs > MAX_RUNS {
        let help = format!("vary 1 to {MAX_KEYS} different keys, with at most {MAX_RUNS} runs a candidate");
        return Err(Diagnostic::error("usage::vary", "this is no search that can be made").with_help(help));
    }
    for (key, value) in bounds.iter().flat_map(|bounds| [bounds.at(0.0), bounds.at(1.0)]) {
        runner.check_value(&key, &value)?;
    }
    Ok(bounds)
}

impl<'a> Search<'a> {
    /// A search of at most so many generations, with so many runs of each candidate under each setting.
    pub fn new(
        runner: &'a Runner,
        bounds: &'a [Bounds],
        objective: &'a dyn Objective,
        runs: usize,
        generations: usize,
    ) -> Self {
        Self { runner, bounds, objective, runs, generations, failed: AtomicUsize::new(0) }
    }

    /// How many samples it takes if it never settles.
    pub fn max_samples(&self) -> usize {
        self.generations.saturating_mul(self.population()).saturating_add(2 + self.bounds.len() * (EFFECT_STEPS + 1))
    }

    /// How many runs have failed so far.
    pub fn failed_runs(&self) -> usize {
        self.failed.load(Ordering::Relaxed)
    }

    /// Twice the usual size, against noise.
    fn population(&self) -> usize {
        2 * (4 + (3.0 * (self.bounds.len() as f64).ln()) as usize)
    }

    /// Searches, on the current rayon pool. The result does not depend on its size.
    pub fn run(&self, progress: &dyn Progress) -> Result<Optimum> {
        let End { shares, settled, candidates } = self.descend(progress)?;
        let best = self.outline(&shares, progress);
        let keys = (0..shares.len()).map(|key| BestValue {
            share: shares[key],
            is_settled: settled[key],
            flat: self.flat_range(&shares, key, &best, progress),
        });
        let optimum = Optimum { keys: keys.collect(), candidates };
        self.runner.cancellation().check().map(|()| optimum)
    }

    fn descend(&self, progress: &dyn Progress) -> Result<End> {
        let (seed, runs) = (self.runner.spec().seed, self.runs);
        let cost = |shares: &DVector<f64>| {
            // Outside the bounds the cost is flat; the slope that is added there leads back in.
            let outside: f64 = shares.iter().map(|share| (share - share.clamp(0.0, 1.0)).powi(2)).sum();
            self.objective.cost(&self.sample(shares.as_slice(), seed, runs, progress)) * (1.0 + outside) + outside
        };
        let options = CMAESOptions::new(vec![0.5; self.bounds.len()], 0.25)
            .population_size(self.population())
            .max_generations(self.generations)
            .seed(Seed(seed).of("search").0);
        let mut optimiser = options.build(cost).map_err(|cause| {
            Diagnostic::error("fit::search", format!("the search cannot start: {cause:?}")).with_help("vary fewer keys")
        })?;
        let settled = loop {
            let end = optimiser.next_parallel();
            self.runner.cancellation().check()?;
            let is_flat = end.as_ref().is_some_and(|end| end.reasons != [TerminationReason::MaxGenerations]);
            let is_small = |variance: f64| optimiser.sigma() * variance.sqrt() < SETTLED;
            if end.is_some() || is_small(optimiser.eigenvalues().max()) {
                break optimiser.covariance_matrix().diagonal().iter().map(|&it| is_flat || is_small(it)).collect();
            }
        };
        // Where the best values lie at the edge of those that fail, the centre may be just over it.
        let centre = self.sample(optimiser.mean().as_slice(), seed, runs, progress);
        let falls_short = centre.failed > 0 || self.objective.predictions(&centre).contains(&None);
        let better =
            optimiser.overall_best_individual().filter(|it| falls_short && it.value < self.objective.cost(&centre));
        let shares =
            better.map_or(optimiser.mean(), |it| &it.point).iter().map(|share| share.clamp(0.0, 1.0)).collect();
        Ok(End { shares, settled, candidates: optimiser.function_evals() })
    }

    /// Some runs of a candidate, given in shares of the ranges, under each of the objective's settings.
    pub fn sample(&self, shares: &[f64], seed: u64, runs: usize, progress: &dyn Progress) -> Sample {
        let mut sample = Sample { results: Vec::new(), failed: 0, first_fault: None };
        for setting in self.objective.settings() {
            let values = self.bounds.iter().zip(shares).map(|(bounds, &share)| bounds.at(share));
            let point: Point = values.chain(setting.clone()).collect();
            let all = (0..runs).into_par_iter().map(|run| self.runner.run(&point, seed, run));
            let mut results = Vec::new();
            for run in all.inspect(|_| progress.advance()).collect::<Vec<_>>() {
                match run {
                    Ok(run) => results.push(run),
                    Err(fault) => sample.first_fault = sample.first_fault.or(Some(fault)),
                }
            }
            sample.failed += runs - results.len();
            sample.results.push(results);
        }
        self.failed.fetch_add(sample.failed, Ordering::Relaxed);
        sample
    }

    /// All that the search can tell of a candidate: its failures, and its predictions.
    fn outline(&self, shares: &[f64], progress: &dyn Progress) -> (usize, Vec<Option<f64>>) {
        let sample = self.sample(shares, self.runner.spec().seed, self.runs, progress);
        (sample.failed, self.objective.predictions(&sample))
    }

    /// The stretch of a key's range around the answer over which nothing changes, if it is more than one step.
    fn flat_range(
        &self,
        shares: &[f64],
        key: usize,
        best: &(usize, Vec<Option<f64>>),
        progress: &dyn Progress,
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cancellation, RunSpec};

    /// The worst run's distance from 3.
    struct Worst([Point; 1]);

    impl Objective for Worst {
        fn settings(&self) -> &[Point] {
            &self.0
        }

        fn cost(&self, sample: &Sample) -> f64 {
            sample.results[0].iter().filter_map(|it| Some((it["value"].number()? - 3.0).abs())).fold(0.0, f64::max)
        }
    }

    #[test]
    fn any_objective_can_be_searched() {
        let spec = RunSpec { file: "counting".into(), eval: vec!["(* *x* *x*)".into()], ..RunSpec::default() };
        let runner = Runner::open(spec, Vec::new(), Cancellation::default()).unwrap();
        let bounds = read_bounds(&["*x*=0:4".into()], 1, &runner).unwrap();
        let optimum = Search::new(&runner, &bounds, &Worst([Point::new()]), 1, 30).run(&()).unwrap();
        assert!((4.0 * optimum.keys[0].share - 3f64.sqrt()).abs() < 0.03 && optimum.keys[0].has_effect());
    }
}
