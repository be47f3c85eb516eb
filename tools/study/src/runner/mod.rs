//! The one runner of sweeps, comparisons and fits: any run of a model with a form to evaluate, or of a scenario.
//!
//! Invariant: a run's result depends only on the sources, the values of its keys, the seed and its number. Each
//! starts as if it had just loaded the file, sees every file as it first was, and has the same seed whatever the values are.

pub(crate) mod looks;
mod model;
mod monitor;
mod scales;
mod task;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Condition, Files, Outcome, Scenario, Seed, Simulation};
use serde::{Deserialize, Serialize};

use self::model::Model;
use self::monitor::MAX_WARNINGS;
pub(crate) use self::monitor::{Monitor, Warnings};
pub(crate) use self::scales::{Column, Scales};
pub use self::task::Task;
use crate::cell::{Cell, Results};
use crate::model::{BUNDLED, is_variable, names_scenario};
use crate::output::{OutputFile, keep_apart};
use crate::{Cancellation, Result, parse_timeout};

/// The key that chooses among a scenario's conditions.
pub const CONDITION: &str = "condition";
/// The headings of the columns that every sweep has, which no result may take.
pub(crate) const RESERVED: [&str; 4] = ["run", "seed", "error", "sweep"];
/// How many seeds of single runs belong to each `--seed`.
const SEEDS_APART: u64 = 100_000_000;
/// The seeds that `mindfield run` takes lie below this.
const MAX_SEED: u64 = 1 << 62;

/// Keys, each with the value that it has in a run.
pub type Point = Vec<(String, String)>;

/// What to run, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunSpec {
    /// A model file or a scenario file, or the name of a bundled one
    pub file: String,
    /// For a model: a Lisp form that does one run and returns a number, a list or a property list
    #[arg(long, value_name = "FORM")]
    pub eval: Vec<String>,
    /// Fix a :parameter, a Lisp *variable* or a key of the scenario in every run
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The seed that every run's random streams derive from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Count a run as failed once it has taken this many seconds of real time
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| parse_timeout(text).map(|it| it.as_secs_f64()))]
    pub timeout: Option<f64>,
    /// The least and the most that a result can be, for its intervals, such as hits=0:20 or cost=0:inf
    #[arg(long, value_name = "RESULT=LOW:HIGH")]
    #[serde(default)]
    pub range: Vec<String>,
    /// What does each run in place of the forms.
    #[arg(skip)]
    #[serde(skip)]
    pub task: Option<Task>,
}

impl RunSpec {
    /// How long one run may take.
    pub fn limit(&self) -> Option<Duration> {
        self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    }

    /// Whether it names a scenario, given that it has a form exactly if it names a model.
    fn is_scenario(&self) -> Result<bool> {
        let path = Path::new(&self.file);
        let could_be = |kind| match path.extension() {
            Some(extension) => extension.eq_ignore_ascii_case(kind),
            None if kind == "toml" && names_scenario(&self.file) => true,
            None => {
                path.with_extension(kind).is_file() || mindfield_models::named(kind).any(|(name, _)| name == self.file)
            }
        };
        let (message, help) = match (self.eval.is_empty(), could_be("lisp"), could_be("toml")) {
            (true, true, false) => ("a model needs a form to evaluate", "add one, such as --eval '(experiment 10)'"),
            (false, false, true) => ("a scenario takes no form", "leave out --eval: its metrics are the results"),
            (formless, ..) => return Ok(formless),
        };
        Err(Diagnostic::error("usage::eval", message).with_help(help))
    }
}

enum Kind {
    Model(Box<Model>),
    Scenario(Box<Scenario>),
}

/// A model or a scenario, ready to be run any number of times from any thread.
pub struct Runner {
    spec: RunSpec,
    kind: Kind,
    ranges: Scales,
    cancellation: Cancellation,
    warnings: Arc<Warnings>,
}

impl Runner {
    /// Reads the model or the scenario. `sources` stand in for the disk.
    pub fn open(mut spec: RunSpec, sources: Vec<Source>, cancellation: Cancellation) -> Result<Self> {
        if spec.is_scenario()? {
            return Self::of_scenario(spec, sources, cancellation, |_| Ok(()));
        }
        let model = Model::open(&mut spec, sources)?;
        let runner = Self::new(spec, Kind::Model(Box::new(model)), cancellation)?;
        let mut fixed = runner.spec.set.iter().filter_map(|setting| setting.split_once('='));
        fixed.try_for_each(|(key, value)| runner.check_value(&runner.key(key.trim()), value))?;
        Ok(runner)
    }

    /// Reads a scenario, and lets `arrange` choose or split its conditions.
    pub(crate) fn of_scenario(
        spec: RunSpec,
        sources: Vec<Source>,
        cancellation: Cancellation,
        arrange: impl FnOnce(&mut Scenario) -> Result,
    ) -> Result<Self> {
        let _watchdog = cancellation.watch(spec.limit())?;
        let mut scenario = if sources.is_empty() {
            Scenario::open(&spec.file)?
        } else {
            let files = Files::holding(sources);
            Scenario::read(files.open(&spec.file, "toml")?, files)?
        };
        spec.set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        arrange(&mut scenario)?;
        Self::new(spec, Kind::Scenario(Box::new(scenario)), cancellation)
    }

    fn new(spec: RunSpec, kind: Kind, cancellation: Cancellation) -> Result<Self> {
        Ok(Self { ranges: scales::declared(&spec.range)?, spec, kind, cancellation, warnings: Arc::default() })
    }

    /// What it was opened with.
    pub fn spec(&self) -> &RunSpec {
        &self.spec
    }

    /// Its file's name, without folder or extension.
    pub fn name(&self) -> &str {
        Path::new(self.spec.file.trim_start_matches(BUNDLED)).file_stem().and_then(|it| it.to_str()).unwrap_or_default()
    }

    /// The scenario, if it is one.
    pub fn scenario(&self) -> Option<&Scenario> {
        if let Kind::Scenario(scenario) = &self.kind { Some(scenario) } else { None }
    }

    /// What stops its runs.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// A key in its one spelling: a model's are `:parameter` and `*variable*`, in lower case.
    pub fn key(&self, key: &str) -> String {
        match self.kind {
            Kind::Scenario(_) => key.to_owned(),
            Kind::Model(ref model) if model.is_argument(key) => key.to_owned(),
            Kind::Model(_) if key.starts_with(':') || is_variable(key) => key.to_lowercase(),
            Kind::Model(_) => format!(":{}", key.to_lowercase()),
        }
    }

    /// The text of the model, if it is a bundled one, which is not among [`Self::sources`].
    pub(crate) fn bundled_model(&self) -> Option<&Source> {
        if let Kind::Model(model) = &self.kind { model.bundled() } else { None }
    }

    /// The record of a model's files.
    pub(crate) fn inputs(&self) -> Option<&mindfield_runtime::Inputs> {
        if let Kind::Model(model) = &self.kind { Some(&model.inputs) } else { None }
    }

    /// Every file that has been read so far, as it first was.
    pub fn sources(&self) -> Vec<Source> {
        match &self.kind {
            Kind::Model(model) => model.inputs.sources(),
            Kind::Scenario(scenario) => scenario.library().files().sources(),
        }
    }

    /// The files that the runs read, and that have been edited or removed since.
    pub fn changed_sources(&self) -> Vec<PathBuf> {
        if let Kind::Model(model) = &self.kind {
            return model.inputs.changed();
        }
        let on_disk = self.sources().into_iter().filter(|source| Path::new(source.name()).is_file());
        let is_same = |then: &Source| Source::read(Path::new(then.name())).is_ok_and(|now| now.text() == then.text());
        on_disk.filter(|source| !is_same(source)).map(|source| source.name().into()).collect()
    }

    /// Refuses outputs that would replace each other or a file that has been read, and keeps a model's later runs
    /// away from them. Any run may come to further files, so ask again before writing.
    pub fn protect(&self, outputs: &[&Option<OutputFile>]) -> Result {
        let model = match &self.kind {
            _ if outputs.iter().all(|output| output.is_none()) => return Ok(()),
            Kind::Scenario(scenario) => return keep_apart(outputs, scenario.inputs()),
            Kind::Model(model) => model,
        };
        model.clash.get().cloned().map_or(Ok(()), Err)?;
        keep_apart(outputs, self.sources().iter().map(Source::name))?;
        let mut files = outputs.iter().copied().flatten().filter(|file| !file.is_stream());
        files.try_for_each(|file| model.inputs.reserve(file.path()))
    }

    /// The first few different warnings, each on one line.
    pub fn warnings(&self) -> Vec<String> {
        let loading = self.scenario().into_iter().flat_map(|scenario| scenario.library().warnings());
        let all: IndexSet<_> = loading.map(|warning| warning.one_line()).chain(self.warnings.all()).collect();
        all.into_iter().take(MAX_WARNINGS).collect()
    }

    /// Adds a warning from elsewhere.
    pub(crate) fn warn(&self, warning: String) {
        self.warnings.add(warning);
    }

    /// The seed that repeats a run, counted from 0: with `mindfield run`, or with `mindfield sim` and its trial.
    pub fn seed_of(&self, seed: u64, run: usize) -> u64 {
        let first = match self.kind {
            Kind::Scenario(_) => return seed,
            // Each seed has numbers of its own, so no two share a run. Every stream is a hash of the number.
            Kind::Model(_) if seed < MAX_SEED / 2 / SEEDS_APART => seed * SEEDS_APART,
            Kind::Model(_) => MAX_SEED / 2 + Seed(seed).nth(0).0 % (MAX_SEED / 2 - SEEDS_APART),
        };
        first + run as u64 + 1
    }

    /// Refuses a value that its parameter does not take, where that can be told without a run.
    pub fn check_value(&self, key: &str, value: &str) -> Result {
        match &self.kind {
            Kind::Model(_) if key == ":seed" => {
                Err(Diagnostic::error("usage::vary", "`:seed` cannot be set or varied")
                    .with_help("use --runs and --seed: each run has a seed of its own"))
            }
            Kind::Model(model) if key.starts_with(':') => model.check_parameter(key, value),
            _ => Ok(()),
        }
    }

    /// Sets up a run with these values, and goes no further.
    pub fn check(&self, point: &[(String, String)]) -> Result {
        let (monitor, _watchdog) = self.monitor()?;
        match &self.kind {
            Kind::Model(model) => model.check(point, self.seed_of(self.spec.seed, 0), monitor),
            Kind::Scenario(scenario) => scenario.start(&condition_at(scenario, point)?, self.spec.seed, 0).map(drop),
        }
    }

    /// Does the run of that number, counted from 0. Files that the task writes never reach the disk.
    pub fn run(&self, point: &[(String, String)], seed: u64, run: usize) -> Result<Results> {
        self.run_with_files(point, seed, run, false).0
    }

    /// The same, with the files that the run may have read. If it `keeps_files` and ends well, what it wrote is saved.
    pub(crate) fn run_with_files(
        &self,
        point: &[(String, String)],
        seed: u64,
        run: usize,
        keeps_files: bool,
    ) -> (Result<Results>, Vec<Source>) {
        let (results, read) = match &self.kind {
            Kind::Model(model) => match self.monitor() {
                Ok((monitor, _watchdog)) => model.run(point, self.seed_of(seed, run), monitor, keeps_files),
                Err(fault) => (Err(fault), Vec::new()),
            },
            // What a trial loads is shared with the others, so any file that has been read may be one of its own.
            Kind::Scenario(scenario) => (self.metrics(scenario, point, seed, run), self.sources()),
        };
        let is_taken = |name: &str| RESERVED.contains(&name) || point.iter().any(|(key, _)| key == name);
        let apart = |name: String| if is_taken(&name) { format!("result_{name}") } else { name };
        (results.map(|results| results.into_iter().map(|(name, cell)| (apart(name), cell)).collect()), read)
    }

    fn metrics(&self, scenario: &Scenario, point: &[(String, String)], seed: u64, run: usize) -> Result<Results> {
        let outcome = self.trial(scenario, &condition_at(scenario, point)?, seed, run, false)?;
        outcome.warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok(outcome.metrics.into_iter().map(|(name, value)| (name, value.map_or(Cell::Nil, Cell::Number))).collect())
    }

    /// Plays one trial, counted from 0, to its end.
    pub(crate) fn trial(
        &self,
        scenario: &Scenario,
        condition: &Condition,
        seed: u64,
        trial: usize,
        keeps_tracks: bool,
    ) -> Result<Outcome> {
        let prepare = |simulation: &mut Simulation| _ = keeps_tracks.then(|| simulation.keep_tracks());
        Ok(self.play(scenario, condition, seed, trial, prepare)?.outcome())
    }

    /// The same, with the simulation as it ends. `prepare` sees it before its first tick.
    pub(crate) fn play(
        &self,
        scenario: &Scenario,
        condition: &Condition,
        seed: u64,
        trial: usize,
        prepare: impl FnOnce(&mut Simulation),
    ) -> Result<Simulation> {
        let (monitor, _watchdog) = self.monitor()?;
        let mut simulation = scenario.start(condition, seed, trial)?;
        prepare(&mut simulation);
        while !simulation.is_over() {
            monitor.check()?;
            simulation.step()?;
        }
        Ok(simulation)
    }

    /// Starts the clock of one run.
    fn monitor(&self) -> Result<(Monitor, Option<Box<dyn Send>>)> {
        self.cancellation.check()?;
        let limit = self.spec.limit();
        Ok((Monitor::start(limit, self.cancellation.clone(), self.warnings.clone()), self.cancellation.watch(limit)?))
    }
}

/// The condition that some keys and values choose and change.
fn condition_at(scenario: &Scenario, point: &[(String, String)]) -> Result<Condition> {
    let (mut scenario, mut name) = (scenario.clone(), None);
    for (key, value) in point {
        match key.as_str() {
            CONDITION => name = Some(value.as_str()),
            _ => scenario.set(&format!("{key}={value}"))?,
        }
    }
    scenario.condition(name).cloned()
}
