//! The numbered runs of a sweep: what each one is, and doing it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::grid::{self, Axis, Shard};
use super::table::RowId;
use crate::{CONDITION, Cancellation, MAX_RUNS, Point, Result, Results, RunSpec, Runner};

/// The faults that are the whole sweep's, whichever run meets them: a value without effect, or an output that is read.
const FAULTS_OF_ALL: [&str; 3] = ["usage::set", "usage::overwritten", "file::clash"];

/// A run's results, or else why it failed.
pub(super) type RunResult = std::result::Result<Results, String>;

/// A sweep, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Serialize, Deserialize)]
pub struct SweepSpec {
    /// What to run.
    #[command(flatten)]
    #[serde(flatten)]
    pub run: RunSpec,
    /// The values of a :parameter, a Lisp *variable* or a key of the scenario: A,B or FROM:TO:STEP
    #[arg(long, value_name = "KEY=VALUES")]
    pub vary: Vec<String>,
    /// For a scenario: run only these conditions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub condition: Vec<String>,
    /// Runs at each combination of values
    #[arg(long, value_name = "N", default_value = "1")]
    pub runs: NonZeroUsize,
    /// Write one row for each run, as it finishes
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Keep the rows that the CSV file has, and do only the other runs
    #[arg(long, requires = "csv")]
    pub resume: bool,
    /// Do only the Ith of N equal shares of the runs, with I from 1
    #[arg(long, value_name = "I/N", value_parser = |text: &str| Shard::try_from(text.to_owned()))]
    pub(super) shard: Option<Shard>,
}

pub(super) struct Plan {
    pub spec: SweepSpec,
    pub runner: Runner,
    pub axes: Vec<Axis>,
}

impl Plan {
    pub fn new(mut spec: SweepSpec, sources: Vec<Source>, cancellation: Cancellation) -> Result<Self> {
        let runner = Runner::open(spec.run, sources, cancellation)?;
        spec.run = runner.spec().clone();
        Ok(Self { axes: axes_of(&spec, &runner)?, spec, runner })
    }

    /// Refuses a value that its parameter does not take.
    pub fn check_values(&self) -> Result {
        let check = |axis: &Axis| axis.values.iter().try_for_each(|value| self.runner.check_value(&axis.key, value));
        self.axes.iter().try_for_each(check)
    }

    /// A misspelt key spoils every combination, where a value that the model cannot load with spoils only its own.
    pub fn check_keys(&self) -> Result {
        let last = size(&self.axes, 1) - 1;
        let check = |number| self.runner.check(&grid::point(&self.axes, number));
        check(0).or_else(|fault| check(last).or_else(|_| check(last / 2)).map_err(|_| fault))
    }

    /// The runs of this shard.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let all = 0..size(&self.axes, self.spec.runs.get());
        all.filter(|&number| self.spec.shard.is_none_or(|shard| shard.holds(number)))
    }

    fn place(&self, number: usize) -> (Point, usize) {
        (grid::point(&self.axes, number / self.spec.runs), number % self.spec.runs)
    }

    pub fn id(&self, number: usize) -> RowId {
        let (point, run) = self.place(number);
        (point.into_iter().map(|(_, value)| value).collect(), run + 1)
    }

    /// A run's result and the files that it read, or else the fault that stops the sweep.
    pub fn attempt(&self, number: usize) -> Result<(RunResult, Vec<Source>)> {
        let (point, run) = self.place(number);
        match self.runner.run_with_files(&point, self.spec.run.seed, run, true) {
            (Ok(results), read) => Ok((Ok(results), read)),
            (Err(fault), _) if FAULTS_OF_ALL.contains(&fault.code) => Err(fault),
            (Err(fault), read) => self.runner.cancellation().check().map(|()| (Err(cause(&fault)), read)),
        }
    }
}

/// A scenario's conditions, and then the keys that are varied.
fn axes_of(spec: &SweepSpec, runner: &Runner) -> Result<Vec<Axis>> {
    let fault = |message: String, help: &str| Err(Diagnostic::error("usage::vary", message).with_help(help));
    let mut axes = Vec::new();
    if let Some(scenario) = runner.scenario() {
        let mut kept = scenario.clone();
        kept.keep(&spec.condition)?;
        let values = kept.conditions().iter().map(|condition| condition.name.clone()).collect();
        axes.push(Axis { key: CONDITION.to_owned(), values });
    } else if !spec.condition.is_empty() {
        return fault("a model has no conditions".to_owned(), "vary a *variable* of its task instead");
    }
    let counts = spec.vary.iter().map(|text| Axis::count(text)).collect::<Result<Vec<_>>>()?;
    if counts.into_iter().fold(size(&axes, spec.runs.get()), usize::saturating_mul) > MAX_RUNS {
        return fault(format!("this makes over {MAX_RUNS} runs"), "use fewer values or runs, or `mindfield fit`");
    }
    for text in &spec.vary {
        let axis = Axis::parse(text)?;
        let key = runner.key(&axis.key);
        if axes.iter().any(|earlier| earlier.key == key) {
            return fault(format!("`{key}` is varied twice"), "give its values once; conditions go after --condition");
        }
        axes.push(Axis { key, ..axis });
    }
    Ok(axes)
}

fn size(axes: &[Axis], runs: usize) -> usize {
    axes.iter().fold(runs, |size, axis| size.saturating_mul(axis.values.len()))
}

/// Why a run failed, in words that are the same wherever its files are.
fn cause(fault: &Diagnostic) -> String {
    let place = fault.place().filter(|_| fault.code != "run::timeout").map(|(file, line, _)| {
        format!(" ({}:{line})", Path::new(file).file_name().unwrap_or_default().to_string_lossy())
    });
    let message = if fault.message.is_empty() { fault.code } else { &fault.message };
    message.replace('\n', " ") + &place.unwrap_or_default()
}
