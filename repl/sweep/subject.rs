//! What a sweep or a fit runs: a model with a form to evaluate, or a scenario.
//!
//! Invariant: a run's result depends only on the sources, the values of its keys, the seed and its number. Each
//! starts afresh, and the run of a given number has the same seed whatever the values are.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use mindfield_runtime::{Host, Session, Symbol, Value};
use mindfield_scenario::{Files, Scenario, Seed, Simulation};
use serde::{Deserialize, Serialize};

use super::measures::{self, Measures};
use super::sheet::RESERVED;
use crate::model::{ModelOptions, parse_setting, parse_value, read_model};
use crate::output::Outcome;
use crate::terminal::{parse_timeout, timed_out};
use crate::workers::Brake;

/// The key that chooses among a scenario's conditions.
pub const CONDITION: &str = "condition";
const MOST_WARNINGS: usize = 20;

/// What to run, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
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
}

impl Recipe {
    /// How long one run may take.
    pub(crate) fn limit(&self) -> Option<Duration> {
        self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    }
}

enum Kind {
    /// A session without a model, which holds the model's files.
    Model(Box<Session>),
    Scenario(Scenario),
}

/// What the runs have met so far.
#[derive(Default)]
struct Met {
    warnings: IndexSet<String>,
    sources: IndexMap<String, Source>,
}

/// A model or a scenario, ready to be run any number of times from any thread.
pub struct Subject {
    recipe: Recipe,
    kind: Kind,
    brake: Brake,
    met: Arc<Mutex<Met>>,
}

/// The host of one run: it prints nothing, and stops the run when it is late or no longer wanted.
struct Watch {
    start: Instant,
    limit: Option<Duration>,
    brake: Brake,
    met: Arc<Mutex<Met>>,
}

impl Watch {
    fn note(&self, warning: String) {
        let mut met = self.met.lock().unwrap_or_else(PoisonError::into_inner);
        if met.warnings.len() < MOST_WARNINGS {
            met.warnings.insert(warning);
        }
    }
}

impl Host for Watch {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        self.note(warning.one_line());
    }

    fn interruption(&self) -> Option<Diagnostic> {
        self.brake.check().err().or_else(|| self.limit.filter(|&limit| self.start.elapsed() > limit).map(timed_out))
    }
}

/// Opens a scenario whose files are taken from `sources` before the disk, and makes the changes.
pub(super) fn open_scenario(file: &str, set: &[String], sources: Vec<Source>) -> Outcome<Scenario> {
    let files = Files::holding(sources);
    let mut scenario = Scenario::read(files.open(file, "toml")?, files)?;
    set.iter().try_for_each(|assignment| scenario.set(assignment))?;
    Ok(scenario)
}

/// Whether the recipe names a scenario, given that it has a form exactly if it names a model.
fn is_scenario(recipe: &Recipe) -> Outcome<bool> {
    let path = Path::new(&recipe.file);
    let could_be = |kind| match path.extension() {
        Some(extension) => extension.eq_ignore_ascii_case(kind),
        None => mindfield_models::named(kind).any(|(name, _)| name == recipe.file),
    };
    let (message, help) = match (recipe.eval.is_empty(), could_be("lisp"), could_be("toml")) {
        (true, true, false) => ("a model needs a form to evaluate", "add one, such as --eval '(experiment 10)'"),
        (false, false, true) => ("a scenario takes no form", "leave out --eval: its metrics are the results"),
        (formless, ..) => return Ok(formless),
    };
    Err(Diagnostic::error("usage::eval", message).with_help(help))
}

impl Subject {
    /// Reads the model or the scenario, so that a fault in it shows at once. `sources` stand in for the disk.
    pub fn open(mut recipe: Recipe, sources: Vec<Source>, brake: Brake) -> Outcome<Self> {
        if is_scenario(&recipe)? {
            let _backstop = brake.backstop(recipe.limit())?;
            let kind = Kind::Scenario(open_scenario(&recipe.file, &recipe.set, sources)?);
            return Ok(Self { recipe, kind, brake, met: Arc::default() });
        }
        // A job that goes to another machine must find the files that this one names, whatever its working folder.
        if let Some(path) = std::path::absolute(&recipe.file).ok().filter(|path| path.is_file()) {
            recipe.file = path.display().to_string();
        }
        let mut blank = Box::new(Session::new());
        sources.into_iter().for_each(|source| blank.lisp.supply_file(source));
        for form in &recipe.eval {
            mindfield_grammar::read(&Source::new("--eval", form))?;
        }
        let mut subject = Self { recipe, kind: Kind::Model(blank), brake, met: Arc::default() };
        subject.check(&[])?;
        // Editing the model while the runs go on must not change them.
        let read = subject.sources();
        if let Kind::Model(blank) = &mut subject.kind {
            read.into_iter().for_each(|source| blank.lisp.supply_file(source));
        }
        Ok(subject)
    }

    /// What it was opened with.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its file's name, without folder or extension.
    pub fn name(&self) -> &str {
        Path::new(&self.recipe.file).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The scenario, if it is one.
    pub fn scenario(&self) -> Option<&Scenario> {
        if let Kind::Scenario(scenario) = &self.kind { Some(scenario) } else { None }
    }

    /// The brake that stops its runs.
    pub fn brake(&self) -> &Brake {
        &self.brake
    }

    /// A key in its one spelling: a model's are `:parameter` and `*variable*`, in lower case.
    pub fn key(&self, key: &str) -> String {
        match self.kind {
            Kind::Scenario(_) => key.to_owned(),
            Kind::Model(_) if key.starts_with([':', '*']) => key.to_lowercase(),
            Kind::Model(_) => format!(":{}", key.to_lowercase()),
        }
    }

    /// Every file that has been read so far.
    pub fn sources(&self) -> Vec<Source> {
        match &self.kind {
            Kind::Model(_) => self.met().sources.values().cloned().collect(),
            Kind::Scenario(scenario) => scenario.library().files().sources(),
        }
    }

    /// The first few different warnings, each on one line.
    pub fn warnings(&self) -> Vec<String> {
        let loading = self.scenario().into_iter().flat_map(|scenario| scenario.library().warnings());
        let all: IndexSet<_> = loading.map(|warning| warning.one_line()).chain(self.met().warnings.clone()).collect();
        all.into_iter().take(MOST_WARNINGS).collect()
    }

    /// Adds the warnings of runs that were done elsewhere.
    pub(super) fn adopt_warnings(&self, warnings: Vec<String>) {
        let watch = self.watch();
        warnings.into_iter().for_each(|warning| watch.note(warning));
    }

    /// The seed that reproduces a run, counted from 0: with `mindfield run`, or with `mindfield sim` and its trial.
    pub fn seed_of(&self, seed: u64, run: usize) -> u64 {
        match self.kind {
            // Few enough digits for a spreadsheet to keep them all.
            Kind::Model(_) => Seed(seed).nth(run as u64).0 >> 28,
            Kind::Scenario(_) => seed,
        }
    }

    /// Refuses a value that its parameter does not take, where that can be told without a run.
    pub fn check_value(&self, key: &str, value: &str) -> Outcome {
        match &self.kind {
            Kind::Model(blank) if key.starts_with(':') => {
                parse_setting(&mut Session::clone(blank), &format!("{key}={value}")).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Sets up a run with these values, and goes no further.
    pub fn check(&self, point: &[(String, String)]) -> Outcome {
        let _backstop = self.brake.backstop(self.recipe.limit())?;
        match &self.kind {
            Kind::Model(blank) => self.in_model(blank, point, self.seed_of(self.recipe.seed, 0), |_| Ok(())),
            Kind::Scenario(scenario) => start(scenario, point, self.recipe.seed, 0).map(drop),
        }
    }

    /// Does the run of that number, counted from 0.
    pub fn run(&self, point: &[(String, String)], seed: u64, run: usize) -> Outcome<Measures> {
        self.brake.check()?;
        let _backstop = self.brake.backstop(self.recipe.limit())?;
        let measures = match &self.kind {
            Kind::Model(blank) => self.in_model(blank, point, self.seed_of(seed, run), |session| {
                let evaluate = |_, form: &String| session.load_source(&Source::new("--eval", form));
                let value = self.recipe.eval.iter().try_fold(Value::Nil, evaluate)?;
                measures::of(session, value)
            })?,
            Kind::Scenario(scenario) => self.play(start(scenario, point, seed, run)?)?,
        };
        let is_taken = |name: &str| RESERVED.contains(&name) || point.iter().any(|(key, _)| key == name);
        let apart = |name: String| if is_taken(&name) { format!("result_{name}") } else { name };
        Ok(measures.into_iter().map(|(name, cell)| (apart(name), cell)).collect())
    }

    fn met(&self) -> std::sync::MutexGuard<'_, Met> {
        self.met.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) -> Watch {
        Watch { start: Instant::now(), limit: self.recipe.limit(), brake: self.brake.clone(), met: self.met.clone() }
    }

    /// Loads the model into a fresh session, and hands that to `work`.
    fn in_model<T>(
        &self,
        blank: &Session,
        point: &[(String, String)],
        seed: u64,
        work: impl FnOnce(&mut Session) -> Outcome<T>,
    ) -> Outcome<T> {
        let varied = point.iter().map(|(key, value)| format!("{key}={value}"));
        // Nobody would see the trace.
        let settings = [":v=nil".to_owned()].into_iter().chain(self.recipe.set.iter().cloned()).chain(varied);
        let (variables, set): (Vec<_>, _) = settings.partition(|setting| setting.starts_with('*'));
        let mut session = blank.clone();
        session.console.set_host(Some(Arc::new(self.watch())));
        ModelOptions { seed: Some(seed), set }.apply(&mut session)?;
        let loaded = read_model(&mut session, Path::new(&self.recipe.file)).map_err(Diagnostic::from);
        let result = loaded
            .and_then(|()| variables.iter().try_for_each(|setting| self.set_variable(&mut session, setting)))
            .and_then(|()| work(&mut session));
        let mut met = self.met();
        for source in session.lisp.files_read() {
            met.sources.entry(source.name().to_owned()).or_insert_with(|| source.clone());
        }
        result
    }

    fn set_variable(&self, session: &mut Session, setting: &str) -> Outcome {
        let (name, value) = parse_value(session, setting)?;
        let (name, variable): (_, Symbol) = (name.to_lowercase(), session.symbols.read(name));
        let in_form = self.recipe.eval.iter().any(|form| form.to_lowercase().contains(&name));
        if session.lisp.variable(variable).is_none() && !in_form {
            let help = did_you_mean(&name, session.variable_names(), "define it in the model, or use it in the form");
            return Err(Diagnostic::error("usage::set", format!("there is no variable `{name}`")).with_help(help));
        }
        session.lisp.define_variable(variable, value);
        Ok(())
    }

    fn play(&self, mut simulation: Simulation) -> Outcome<Measures> {
        let watch = self.watch();
        while !simulation.is_over() {
            watch.interruption().map_or(Ok(()), Err)?;
            simulation.step()?;
        }
        let outcome = simulation.outcome();
        outcome.warnings.into_iter().for_each(|warning| watch.note(warning));
        let cell = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        Ok(outcome.metrics.into_iter().map(|(name, value)| (name, cell(value))).collect())
    }
}

fn start(scenario: &Scenario, point: &[(String, String)], seed: u64, trial: usize) -> Outcome<Simulation> {
    let (mut scenario, mut condition) = (scenario.clone(), None);
    for (key, value) in point {
        match key.as_str() {
            CONDITION => condition = Some(value.as_str()),
            _ => scenario.set(&format!("{key}={value}"))?,
        }
    }
    scenario.start(scenario.condition(condition)?, seed, trial)
}
