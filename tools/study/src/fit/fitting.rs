//! A fit to a table, from reading the data to judging the answer on seeds that the search never saw.

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Seed;

use super::data::{self, Data, Datum};
use super::objective::Sample;
use super::report::{Fit, Pair, Prediction, Score};
use super::search::{BestValue, Search, read_bounds};
use super::spec::{Bounds, FitSpec};
use super::squared_error::SquaredError;
use super::trial_runs::TrialRuns;
use crate::output::{OutputFile, keep_apart};
use crate::{Cancellation, Cell, Progress, Result, Runner};

/// How many times as many runs judge the answer as judge a candidate.
const FRESH_FACTOR: usize = 5;

/// A fit that is ready to be searched for.
pub struct Fitting {
    spec: FitSpec,
    runner: Runner,
    bounds: Vec<Bounds>,
    objective: SquaredError,
    report: Option<OutputFile>,
}

impl Fitting {
    /// Reads the model and the data, and runs the model a few times to pair the two. The caller means to write
    /// `report`, which must replace neither the data nor a file that any run reads.
    pub fn open(spec: FitSpec, report: Option<OutputFile>, cancellation: Cancellation) -> Result<Self> {
        let source = cancellation.watch(spec.run.limit()).and_then(|_watchdog| match &spec.table {
            Some(text) => Ok(Source::new(&spec.data.display().to_string(), text)),
            None => data::read(&spec.data, spec.selection.sheet.as_deref()),
        })?;
        keep_apart(&[&report], [&spec.data])?;
        let runner = Runner::open(spec.run.clone(), Vec::new(), cancellation)?;
        let bounds = read_bounds(&spec.vary, spec.runs.get(), &runner)?;
        let (numeric, values) = Default::default();
        let model = TrialRuns { runner: &runner, bounds: &bounds, seed: spec.run.seed, numeric, values };
        let objective = SquaredError::new(Data::pair(&source, &spec.selection, &model)?, model.numeric.into_inner());
        runner.protect(&[&report])?;
        Ok(Self { spec, runner, bounds, objective, report })
    }

    /// What does the runs.
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    /// How many runs it takes if it never settles.
    pub fn max_runs(&self) -> usize {
        let samples = self.search().max_samples().saturating_add(FRESH_FACTOR);
        samples.saturating_mul(self.spec.runs.get() * self.objective.data.settings.len())
    }

    fn search(&self) -> Search<'_> {
        Search::new(&self.runner, &self.bounds, &self.objective, self.spec.runs.get(), self.spec.generations.get())
    }

    /// Searches, on the current rayon pool. The result does not depend on its size.
    pub fn run(&self, progress: &dyn Progress) -> Result<Fit> {
        let (seed, runs, search) = (self.spec.run.seed, self.spec.runs.get(), self.search());
        let optimum = search.run(progress)?;
        let shares: Vec<_> = optimum.keys.iter().map(|best| best.share).collect();
        let fresh_seed = Seed(seed).of("fresh").0 >> 32;
        let fresh = search.sample(&shares, fresh_seed, runs * FRESH_FACTOR, progress);
        self.runner.cancellation().check()?;
        self.runner.protect(&[&self.report])?;
        if let Some(fault) = fresh.first_fault.clone().filter(|_| fresh.results.iter().any(Vec::is_empty)) {
            return Err(fault);
        }
        let keys = || self.bounds.iter().zip(&optimum.keys);
        let effective = || keys().filter(|(_, best)| best.has_effect());
        let name = |(bounds, _): (&Bounds, &BestValue)| bounds.key.clone();
        let value = |bounds: &Bounds, share: f64| bounds.at(share).1.parse().unwrap_or_default();
        let parameters = keys().map(|(it, best)| (it.key.clone(), best.has_effect().then(|| value(it, best.share))));
        let flat = effective().filter_map(|(it, best)| Some((it.key.clone(), best.flat?.map(|end| value(it, end)))));
        Ok(Fit {
            name: self.runner.name().to_owned(),
            seed,
            parameters: parameters.collect(),
            bounds: self.bounds.iter().map(|bounds| (bounds.key.clone(), [bounds.low, bounds.high])).collect(),
            at_bound: effective().filter(|(_, best)| !(0.01..0.99).contains(&best.share)).map(name).collect(),
            no_effect: keys().filter(|(_, best)| !best.has_effect()).map(name).collect(),
            equally_good: flat.collect(),
            candidates: optimum.candidates,
            settled: effective().next().is_some() && effective().all(|(_, best)| best.is_settled),
            runs,
            fresh_runs: runs * FRESH_FACTOR,
            fresh_seed,
            failed_runs: search.failed_runs(),
            failed_fresh_runs: fresh.failed,
            fresh_failure_rate: fresh.failed as f64 / fresh.runs() as f64,
            failure: fresh.first_fault.as_ref().map(Diagnostic::one_line),
            pairing: self.objective.data().map(Pair::of).collect(),
            unused: self.objective.data.unused.clone(),
            ..Fit::of(self.scores(&fresh))
        })
    }

    fn scores(&self, fresh: &Sample) -> Vec<Score> {
        self.objective.note_numbers(fresh);
        let scores = self.objective.data.kinds.iter().map(|(name, data)| {
            let across: Vec<_> = data[0].labels.iter().map(|(heading, _)| heading.as_str()).collect();
            let across = if across.is_empty() { "measure".to_owned() } else { across.join(" ") };
            Score::new(name, &across, data.iter().map(|datum| self.predict(fresh, datum)).collect())
        });
        scores.collect()
    }

    fn predict(&self, fresh: &Sample, datum: &Datum) -> Prediction {
        let given = self.objective.finally_given(fresh, datum);
        let cell = |&number: &f64| if given.is_yes_or_no { Cell::Flag(number == 1.0) } else { Cell::Number(number) };
        let cells: Vec<_> = given.numbers.iter().map(cell).collect();
        let setting = &self.objective.data.settings[datum.setting];
        let model = self.runner.estimate(setting, &datum.result, &Vec::from_iter(&cells));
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
