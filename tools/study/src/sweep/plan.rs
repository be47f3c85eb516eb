//! The numbered runs of a sweep: what each one is, and doing it.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::design::{self, Design};
use super::grid::{Axis, Grid, Shard};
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
    /// A table whose headings are keys, and whose rows are the values to run
    #[arg(long, value_name = "FILE", conflicts_with = "sobol")]
    #[serde(default)]
    pub design: Option<PathBuf>,
    /// The text of that table, in place of the file's.
    #[arg(skip)]
    #[serde(default)]
    pub design_text: Option<String>,
    /// Take N points of a Sobol sequence over the keys that --vary gives as KEY=LOW:HIGH
    #[arg(long, value_name = "N")]
    #[serde(default)]
    pub sobol: Option<NonZeroUsize>,
    /// For a scenario: run only these conditions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub condition: Vec<String>,
    /// Runs at each combination of values
    #[arg(long, value_name = "N", default_value = "1")]
    pub runs: NonZeroUsize,
    /// Write one row for each run, as it finishes
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write one row for each trial, where the form returns a list of trials
    #[arg(long, value_name = "FILE")]
    #[serde(default)]
    pub long: Option<PathBuf>,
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
    pub grid: Grid,
}

impl Plan {
    pub fn new(mut spec: SweepSpec, sources: Vec<Source>, cancellation: Cancellation) -> Result<Self> {
        let runner = Runner::open(spec.run, sources, cancellation)?;
        spec.run = runner.spec().clone();
        let name = spec.design.as_ref().map_or("design".to_owned(), |path| path.display().to_string());
        let table = match (&spec.design_text, &spec.design) {
            (Some(text), _) => Some(Source::new(&name, text)),
            (None, path) => path.as_deref().map(design::source).transpose()?,
        };
        // A job that goes to another machine takes it along.
        spec.design_text = table.as_ref().map(|table| table.text().to_owned());
        Ok(Self { grid: grid_of(&spec, table.as_ref(), &runner)?, spec, runner })
    }

    /// Refuses a value that its parameter does not take.
    pub fn check_values(&self) -> Result {
        let check = |axis: &Axis| axis.values.iter().try_for_each(|value| self.runner.check_value(&axis.key, value));
        self.grid.axes.iter().try_for_each(check)
    }

    /// A misspelt key spoils every combination, where a value that the model cannot load with spoils only its own.
    pub fn check_keys(&self) -> Result {
        let last = self.grid.size() - 1;
        let check = |number| self.runner.check(&self.grid.point(number));
        check(0).or_else(|fault| check(last).or_else(|_| check(last / 2)).map_err(|_| fault))
    }

    /// The runs of this shard.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&number| self.spec.shard.is_none_or(|shard| shard.holds(number)))
    }

    /// How many runs all shards have together.
    pub fn size(&self) -> usize {
        self.grid.size() * self.spec.runs.get()
    }

    fn place(&self, number: usize) -> (Point, usize) {
        (self.grid.point(number / self.spec.runs), number % self.spec.runs)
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

/// A scenario's conditions, then the keys of a design or a sample, and then the others that are varied.
fn grid_of(spec: &SweepSpec, table: Option<&Source>, runner: &Runner) -> Result<Grid> {
    let fault = |message: String, help: &str| Err(Diagnostic::error("usage::vary", message).with_help(help));
    let (sampled, listed): (Vec<_>, Vec<_>) =
        spec.vary.iter().partition(|text| spec.sobol.and(design::span(text)).is_some());
    let mut design = match (table, spec.sobol) {
        (Some(_), Some(_)) => return fault("a sweep has a design or a sample, not both".to_owned(), "leave one out"),
        (Some(table), None) => {
            Design::read(table, if runner.scenario().is_some() { ["false", "true"] } else { ["nil", "t"] })?
        }
        (None, Some(points)) => Design::sample(&sampled, points.get(), spec.run.seed)?,
        (None, None) => Design::default(),
    };
    for key in &mut design.keys {
        let is_condition = runner.scenario().is_some() && key.eq_ignore_ascii_case(CONDITION);
        *key = if is_condition { CONDITION.to_owned() } else { runner.key(key) };
    }
    let mut grid = Grid::default();
    match (runner.scenario(), design.keys.iter().position(|key| key == CONDITION)) {
        (Some(scenario), Some(at)) if spec.condition.is_empty() => {
            design.rows.iter().try_for_each(|row| scenario.condition(Some(&row[at])).map(drop))?;
        }
        (Some(scenario), _) => {
            let mut kept = scenario.clone();
            kept.keep(&spec.condition)?;
            let values = kept.conditions().iter().map(|condition| condition.name.clone()).collect();
            grid.axes.push(Axis { key: CONDITION.to_owned(), values });
        }
        (None, _) if spec.condition.is_empty() => {}
        (None, _) => return fault("a model has no conditions".to_owned(), "vary a *variable* of its task instead"),
    }
    grid.add_design(design);
    let counts = listed.iter().map(|text| Axis::count(text)).collect::<Result<Vec<_>>>()?;
    if counts.into_iter().chain([spec.runs.get()]).fold(grid.size(), usize::saturating_mul) > MAX_RUNS {
        return fault(format!("this makes over {MAX_RUNS} runs"), "use fewer values or runs, or `mindfield fit`");
    }
    for text in listed {
        let axis = Axis::parse(text)?;
        grid.axes.push(Axis { key: runner.key(&axis.key), ..axis });
    }
    let fixed = spec.run.set.iter().filter_map(|text| Some(runner.key(text.split_once('=')?.0.trim())));
    if let Some(key) = fixed.into_iter().find(|key| grid.axes.iter().any(|axis| axis.key == *key)) {
        return fault(format!("`{key}` is both set and varied"), "leave out its --set");
    }
    let mut seen = HashSet::new();
    match grid.axes.iter().find(|axis| !seen.insert(axis.key.clone())) {
        Some(Axis { key, .. }) => {
            fault(format!("`{key}` is varied twice"), "give its values once; conditions go after --condition")
        }
        None => Ok(grid),
    }
}

/// Why a run failed, in words that are the same wherever its files are.
fn cause(fault: &Diagnostic) -> String {
    let place = fault.place().filter(|_| fault.code != "run::timeout").map(|(file, line, _)| {
        format!(" ({}:{line})", Path::new(file).file_name().unwrap_or_default().to_string_lossy())
    });
    let message = if fault.message.is_empty() { fault.code } else { &fault.message };
    message.replace('\n', " ") + &place.unwrap_or_default()
}
