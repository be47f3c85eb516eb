//! Fitting: a search for the values with which a model or a scenario comes closest to some data.
//!
//! The search is CMA-ES, which goes by the ranks in a population and so bears noise well. Every candidate is run on
//! the same seeds, so that candidates differ by their values and not by their luck. The answer is the centre of the
//! last population rather than its luckiest member, and it is judged on seeds that the search never saw.

mod data;
mod report;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use cmaes::{CMAESOptions, DVector, TerminationReason};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Estimate, Seed};
use rayon::prelude::*;
use serde::Deserialize;

use self::data::{Data, Datum};
pub use self::report::{Fit, Prediction, Score};
use crate::output::{Outcome, OutputFile, keep_apart};
use crate::sweep::grid::{Point, halves, range, spell};
use crate::sweep::measures::{Measures, is_yes_or_no, numbers};
use crate::sweep::{Recipe, Subject};
use crate::workers::{Brake, Progress};

const MOST_KEYS: usize = 50;
const MOST_RUNS: usize = 100_000;
/// How many times as many runs judge the answer as judge a candidate.
const FRESH_FACTOR: usize = 5;
/// The error, in standard deviations of the data, of a number that the model does not give.
const NO_PREDICTION: f64 = 10.0;
/// The finest step of the search, and how near it goes to a bound, as a share of a range.
const RESOLUTION: f64 = 1e-3;
/// The search has settled once its steps are this share of the ranges.
const SETTLED: f64 = 5e-3;

/// A fit, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Deserialize)]
pub struct Problem {
    /// What to run.
    #[command(flatten)]
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The data, as CSV: columns named as the results, or one row for each result
    #[arg(long, value_name = "FILE")]
    pub data: PathBuf,
    /// Use only this column of the data
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// The bounds of a :parameter, a Lisp *variable* or a key of the scenario, with a step if it has one
    #[arg(long, value_name = "KEY=LOW:HIGH[:STEP]", required = true)]
    pub vary: Vec<String>,
    /// Runs to average for each candidate
    #[arg(long, value_name = "N", default_value = "10")]
    pub runs: NonZeroUsize,
    /// Stop after this many generations of candidates, if the search has not settled by then
    #[arg(long, value_name = "N", default_value = "60")]
    pub generations: NonZeroUsize,
}

/// A key and its bounds.
struct Bounds {
    key: String,
    low: f64,
    high: f64,
    step: Option<f64>,
}

impl Bounds {
    fn parse(text: &str, subject: &Subject) -> Outcome<Self> {
        let bounds = halves(text).and_then(|(key, numbers)| match *range(numbers)?.as_slice() {
            [low, high] => Some(Self { key: subject.key(key), low, high, step: None }),
            [low, high, step] if step > 0.0 && step <= high - low => {
                Some(Self { key: subject.key(key), low, high, step: Some(step) })
            }
            _ => None,
        });
        bounds.filter(|it| it.low < it.high && (it.high - it.low).is_finite()).ok_or_else(|| {
            Diagnostic::error("usage::vary", format!("`{text}` does not give a key a lower and a higher bound"))
                .with_help("write `:rt=-2:1`, or with a step `*count*=1:10:1`")
        })
    }

    /// The value at a share of the range. It keeps off the bounds, which like 0 for `:ans` may not be allowed.
    fn at(&self, share: f64) -> (String, String) {
        let (share, width) = (share.clamp(RESOLUTION, 1.0 - RESOLUTION), self.high - self.low);
        let value = match self.step {
            Some(step) => spell(self.low + (share * ((width / step + 1e-9).floor() + 1.0)).floor() * step, step * 1e-6),
            None => spell(self.low + share * width, width * RESOLUTION),
        };
        (self.key.clone(), value)
    }
}

/// A fit that is ready to be searched for.
pub struct Search {
    problem: Problem,
    subject: Subject,
    bounds: Vec<Bounds>,
    data: Data,
    failed: AtomicUsize,
}

impl Search {
    /// Reads the model and the data, and runs the model once to match the two.
    pub fn open(problem: Problem, brake: Brake) -> Outcome<Self> {
        let source = brake.backstop(problem.recipe.limit()).and_then(|_backstop| Source::read(&problem.data))?;
        let subject = Subject::open(problem.recipe.clone(), Vec::new(), brake)?;
        let bounds = problem.vary.iter().map(|text| Bounds::parse(text, &subject)).collect::<Outcome<Vec<_>>>()?;
        let keys: Vec<_> = bounds.iter().map(|bounds| bounds.key.as_str()).collect();
        let is_repeated = (1..keys.len()).any(|at| keys[..at].contains(&keys[at]));
        if is_repeated || !(1..=MOST_KEYS).contains(&keys.len()) || problem.runs.get() > MOST_RUNS {
            let help = format!("vary 1 to {MOST_KEYS} different keys, with at most {MOST_RUNS} runs a candidate");
            return Err(Diagnostic::error("usage::vary", "this is no search that can be made").with_help(help));
        }
        for (key, value) in bounds.iter().flat_map(|bounds| [bounds.at(0.0), bounds.at(1.0)]) {
            subject.check_value(&key, &value)?;
        }
        let data = Data::read(&source, &subject, &keys, problem.column.as_deref(), |setting| {
            let sample = |share| {
                let values = bounds.iter().map(|bounds| bounds.at(share));
                subject.run(&values.chain(setting.iter().cloned()).collect::<Point>(), problem.recipe.seed, 0)
            };
            sample(0.5).or_else(|fault| sample(0.2).or_else(|_| sample(0.8)).map_err(|_| fault))
        })?;
        data.settings.iter().flatten().try_for_each(|(key, value)| subject.check_value(key, value))?;
        Ok(Self { problem, subject, bounds, data, failed: AtomicUsize::new(0) })
    }

    /// Checks that a report would replace neither the data nor a file that the runs read.
    pub fn spare_inputs(&self, report: &Option<OutputFile>) -> Outcome {
        let sources = self.subject.sources();
        keep_apart(&[report], sources.iter().map(|source| Path::new(source.name())).chain([&*self.problem.data]))
    }

    /// What it runs.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// How many runs it takes if it never settles.
    pub fn most_runs(&self) -> usize {
        let candidates = self.problem.generations.get().saturating_mul(self.population()).saturating_add(FRESH_FACTOR);
        candidates.saturating_mul(self.problem.runs.get() * self.data.settings.len())
    }

    /// Twice the usual size, against noise.
    fn population(&self) -> usize {
        2 * (4 + (3.0 * (self.bounds.len() as f64).ln()) as usize)
    }

    /// Searches, on the current rayon pool. The result does not depend on its size.
    pub fn run(&self, progress: &Progress) -> Outcome<Fit> {
        let (seed, runs) = (self.problem.recipe.seed, self.problem.runs.get());
        let objective = |shares: &DVector<f64>| {
            // Outside the bounds the error is flat; the slope that is added there leads back in.
            let outside: f64 = shares.iter().map(|share| (share - share.clamp(0.0, 1.0)).powi(2)).sum();
            self.error(&self.sample(&self.values(shares), seed, runs, progress)) * (1.0 + outside) + outside
        };
        let options = CMAESOptions::new(vec![0.5; self.bounds.len()], 0.25)
            .population_size(self.population())
            .max_generations(self.problem.generations.get())
            .seed(Seed(seed).of("search").0);
        let mut optimiser = options.build(objective).map_err(|cause| {
            Diagnostic::error("fit::search", format!("the search cannot start: {cause:?}")).with_help("vary fewer keys")
        })?;
        let settled = loop {
            let end = optimiser.next_parallel();
            self.subject.brake().check()?;
            let is_settled = optimiser.sigma() * optimiser.eigenvalues().max().sqrt() < SETTLED;
            if is_settled || end.is_some() {
                break is_settled || end.is_some_and(|end| end.reasons != [TerminationReason::MaxGenerations]);
            }
        };
        let (values, fresh_seed) = (self.values(optimiser.mean()), Seed(seed).of("fresh").0 >> 32);
        let fresh = self.sample(&values, fresh_seed, runs * FRESH_FACTOR, progress);
        self.subject.brake().check()?;
        if let Some(setting) = fresh.iter().position(Vec::is_empty) {
            self.subject.run(&[values.clone(), self.data.settings[setting].clone()].concat(), fresh_seed, 0)?;
        }
        let scores = self.data.groups.iter().map(|(name, group)| {
            let predict =
                |datum: &Datum| Prediction::new(&datum.label, datum.value, Estimate::of(&given(&fresh, datum)));
            Score::new(name, &group.across, group.data.iter().map(predict).collect())
        });
        let near_bound = optimiser.mean().iter().zip(&self.bounds).filter(|(share, _)| !(0.01..0.99).contains(*share));
        Ok(Fit {
            name: self.subject.name().to_owned(),
            seed,
            parameters: values.iter().map(|(key, value)| (key.clone(), value.parse().unwrap_or_default())).collect(),
            bounds: self.bounds.iter().map(|bounds| (bounds.key.clone(), [bounds.low, bounds.high])).collect(),
            at_bound: near_bound.map(|(_, bounds)| bounds.key.clone()).collect(),
            candidates: optimiser.function_evals(),
            settled,
            runs,
            fresh_runs: runs * FRESH_FACTOR,
            fresh_seed,
            failed_runs: self.failed.load(Ordering::Relaxed),
            ..Fit::of(scores.collect())
        })
    }

    fn values(&self, shares: &DVector<f64>) -> Point {
        self.bounds.iter().zip(shares).map(|(bounds, &share)| bounds.at(share)).collect()
    }

    /// For each of the data's settings, the results of the runs that did not fail.
    fn sample(&self, values: &Point, seed: u64, runs: usize, progress: &Progress) -> Vec<Vec<Measures>> {
        let under = |setting: &Point| {
            let point = [values.as_slice(), setting].concat();
            let run = |run| {
                let result = self.subject.run(&point, seed, run);
                progress.advance();
                result.inspect_err(|_| _ = self.failed.fetch_add(1, Ordering::Relaxed)).ok()
            };
            (0..runs).into_par_iter().filter_map(run).collect()
        };
        self.data.settings.iter().map(under).collect()
    }

    /// The mean squared error, with each kind of data on its own scale.
    fn error(&self, sample: &[Vec<Measures>]) -> f64 {
        let errors = self.data.groups.values().flat_map(|group| {
            let scale = group.scale();
            group.data.iter().map(move |datum| {
                let given = given(sample, datum);
                let error = (given.iter().sum::<f64>() / given.len() as f64 - datum.value) / scale;
                if error.is_nan() { NO_PREDICTION.powi(2) } else { error.powi(2).min(f64::from(f32::MAX)) }
            })
        });
        let errors: Vec<_> = errors.collect();
        errors.iter().sum::<f64>() / errors.len() as f64
    }
}

/// The numbers that the runs gave for a datum.
fn given(sample: &[Vec<Measures>], datum: &Datum) -> Vec<f64> {
    let cells = sample[datum.setting].iter().filter_map(|measures| measures.get(&datum.measure)).map(String::as_str);
    numbers(cells.clone(), is_yes_or_no(cells))
}
