//! A study of trials: each model with each group of rows, as numbered fits that can be done anywhere in any order.

mod finish;

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use mindfield_grammar::Source;
use mindfield_runtime::Seed;

use super::super::data;
use super::journal::Journal;
use super::keys::{self, Key, Variant, key_name};
use super::person::{Outcome, Person};
use super::probe::{check_variables, probe};
use super::results::ModelFit;
use super::simulate::simulate;
use super::spec::TrialSpec;
use super::task::{Context, Foreign, Task, is_fatal};
use super::trials::{self, Group};
use super::{for_each, recovery};
use crate::batch::{Job, read_json};
use crate::model::Location;
use crate::output::{OutputFile, claim, keep_apart};
use crate::{Batch, Cancellation, Point, Progress, Result};

/// A likelihood, a fit or a recovery that is under way.
pub struct TrialStudy {
    spec: TrialSpec,
    context: Arc<Context>,
    models: Vec<(Variant, Task)>,
    groups: Vec<Group>,
    /// The ranges of a recovery's true values.
    ranges: Vec<Key>,
    /// For each person, each model's.
    outcomes: Vec<OnceLock<Result<Outcome>>>,
    /// The journal, with the fingerprint of each fit.
    journal: Option<(Journal, Vec<String>)>,
    /// The tables of groups and of trials, and the report.
    outputs: [Option<OutputFile>; 3],
}

impl TrialStudy {
    /// Reads the models and the data, and tries each model on a few trials. The caller means to write `report`.
    pub fn open(
        spec: TrialSpec,
        foreign: Option<Foreign>,
        report: Option<OutputFile>,
        cancellation: Cancellation,
    ) -> Result<Self> {
        let outputs = [claim(spec.options.csv.as_ref())?, claim(spec.options.trials.as_ref())?, report];
        let mut study = Self { outputs, ..Self::prepare(spec, Vec::new(), foreign, cancellation)? };
        study.protect()?;
        if let Some(path) = &study.spec.options.resume {
            let (mut journal, fingerprints) = (Journal::open(path)?, study.fingerprints());
            for (outcome, fingerprint) in study.outcomes.iter().zip(&fingerprints) {
                if let Some(earlier) = journal.earlier.remove(fingerprint) {
                    outcome.get_or_init(|| Ok(earlier));
                }
            }
            study.journal = Some((journal, fingerprints));
        }
        Ok(study)
    }

    /// Does a job that [`Batch::job`] made, and gives the reply.
    pub fn work(job: &str, foreign: Option<Foreign>, cancellation: Cancellation) -> Result<String> {
        let job = Job::<TrialSpec>::read(job)?;
        let study = Self::prepare(job.spec.clone(), job.sources(), foreign, cancellation)?;
        let reply = |&number: &usize| Ok((number, study.fit(number)?.ok()));
        Ok(serde_json::json!((job.numbers.iter().map(reply).collect::<Result<Vec<_>>>()?, study.warnings()))
            .to_string())
    }

    fn prepare(
        mut spec: TrialSpec,
        sources: Vec<Source>,
        foreign: Option<Foreign>,
        cancellation: Cancellation,
    ) -> Result<Self> {
        spec.check()?;
        // A job that goes to another machine must find the files that this one names, whatever its working folder.
        spec.run.file = whole_path(&spec.run.file);
        for rival in &mut spec.options.rival {
            let (file, rest) = rival.split_at(rival.find(',').unwrap_or(rival.len()));
            *rival = if file.contains('=') { rival.clone() } else { whole_path(file.trim()) + rest };
        }
        let variants = keys::variants(&spec)?;
        let source = cancellation.watch(spec.run.limit()).and_then(|_watchdog| match spec.table.take() {
            Some(text) => Ok(Source::new(&spec.data.display().to_string(), &text)),
            None => data::read(&spec.data, spec.sheet.as_deref()),
        })?;
        let (layout, groups) = trials::read(&source, &spec)?;
        if spec.recovery.is_some() && variants.iter().any(Variant::has_lapses) {
            layout.check_guesses()?;
        }
        let mut context = Context::new(&spec, layout, foreign, cancellation);
        sources.into_iter().for_each(|source| context.blank.lisp.supply_file(source));
        let context = Arc::new(context);
        let ranges = spec.recovery.as_ref().map_or(Ok(Vec::new()), |options| recovery::ranges(options, &variants))?;
        let people = spec.recovery.as_ref().map_or(groups.len(), |options| options.people * variants.len());
        let outcomes = (0..people * variants.len()).map(|_| OnceLock::new()).collect();
        let open = |variant: Variant| {
            let mut task = Task::new(context.clone(), &variant.file, variant.fixed.clone());
            probe(&mut task, &variant.keys, &groups[0]).map(|()| (variant, task))
        };
        let models = variants.into_iter().map(open).collect::<Result<_>>()?;
        Ok(Self { spec, context, models, groups, ranges, outcomes, journal: None, outputs: Default::default() })
    }

    /// Refuses outputs that would replace the data, a model's file or each other.
    fn protect(&self) -> Result {
        let (journal, sources) = (claim(self.spec.options.resume.as_ref())?, self.context.inputs.sources());
        let outputs: Vec<_> = self.outputs.iter().chain([&journal]).collect();
        keep_apart(&outputs, sources.iter().map(|source| Path::new(source.name())).chain([self.spec.data.as_path()]))
    }

    /// For each fit, a hash of all that it depends on.
    fn fingerprints(&self) -> Vec<String> {
        let TrialSpec { run, options, search, vary, recovery, .. } = &self.spec;
        let mut texts: Vec<_> =
            self.context.inputs.sources().iter().map(|source| Seed(0).of(source.text()).0).collect();
        texts.sort_unstable();
        let shared = serde_json::json!([
            [env!("CARGO_PKG_VERSION"), self.context.foreign.as_ref().map_or("", |it| &it.fingerprint)],
            [run.seed, run.eval, options.trial, options.precision, options.particles, search.starts, vary.is_empty()],
            [texts, self.context.layout, recovery.as_ref().map(|it| &it.draw)],
        ]);
        let model = |(variant, task): &(Variant, Task)| {
            let bundled = if let Location::Bundled(source) = &task.location { source.text() } else { "" };
            format!("{:?}{bundled}", (&variant.name, &variant.fixed, &variant.keys))
        };
        let (shared, models) = (Seed(0).of(&shared.to_string()), Vec::from_iter(self.models.iter().map(model)));
        let groups: Vec<_> = self.groups.iter().map(|group| shared.of(&serde_json::json!(group).to_string())).collect();
        let fingerprint = |number: usize| {
            let (person, own) = (number / models.len(), &models[number % models.len()]);
            let person = match self.simulated(person) {
                Some((source, at)) => groups[at % groups.len()].nth(at as u64).nth(source as u64).of(&models[source]),
                None => groups[person],
            };
            format!("{:016x}", person.of(own).0)
        };
        (0..self.outcomes.len()).map(fingerprint).collect()
    }

    /// In a recovery, the model that simulates a person, and the person's number among its own.
    fn simulated(&self, person: usize) -> Option<(usize, usize)> {
        self.spec.recovery.as_ref().map(|options| (person / options.people, person % options.people))
    }

    fn name(&self, person: usize) -> String {
        let Some((source, at)) = self.simulated(person) else { return self.groups[person].name.clone() };
        if source == 0 { (at + 1).to_string() } else { format!("{} of model {}", at + 1, source + 1) }
    }

    fn seed(&self, person: usize) -> Seed {
        Seed(self.spec.run.seed).of(&self.name(person))
    }

    /// The values that a simulated person has.
    fn truth(&self, person: usize) -> Point {
        let keys = self.simulated(person).map_or(&[][..], |(source, _)| &self.models[source].0.keys);
        recovery::draw(keys, &self.ranges, self.seed(person).of("truth"))
    }

    /// A person's trials.
    fn group(&self, person: usize) -> Result<Cow<'_, Group>> {
        let Some((source, at)) = self.simulated(person) else { return Ok(Cow::Borrowed(&self.groups[person])) };
        let (design, name) = (&self.groups[at % self.groups.len()].trials, self.name(person));
        let trials = simulate(&self.models[source].1, &self.truth(person), design, self.seed(person).of("simulate"))?;
        Ok(Cow::Owned(Group { name, trials }))
    }

    /// One fit, which may fail on its own. The outer fault ends the study.
    fn fit(&self, number: usize) -> Result<Result<Outcome>> {
        let (person, (variant, task)) = (number / self.models.len(), &self.models[number % self.models.len()]);
        let fit = |group: Cow<Group>| {
            Person { spec: &self.spec, task, keys: &variant.keys, group: &group, seed: self.seed(person) }.fit()
        };
        match self.group(person).and_then(fit) {
            Err(fault) if is_fatal(&fault) || self.spec.vary.is_empty() => Err(fault),
            outcome => Ok(outcome),
        }
    }

    fn keep(&self, number: usize, outcome: Result<Outcome>, progress: &dyn Progress) -> Result {
        if let (Some((journal, fingerprints)), Ok(outcome)) = (&self.journal, &outcome) {
            journal.add(&fingerprints[number], outcome)?;
        }
        if self.outcomes[number].set(outcome).is_ok() {
            progress.advance();
        }
        Ok(())
    }

    /// The likelihood of the data under the study's own model with these further values.
    pub fn evaluate(&self, values: &[(String, f64)], seed: u64) -> Result<ModelFit> {
        let point: Point = values.iter().map(|(key, value)| (key_name(key), (*value as f32).to_string())).collect();
        let (variant, task) = &self.models[0];
        check_variables(&task.load(&point, Seed(seed))?, &point)?;
        let score = |at: usize| {
            let (group, seed) = (&self.groups[at], Seed(seed).of(&self.groups[at].name));
            Ok(Person { spec: &self.spec, task, keys: &[], group, seed }.score(point.clone())?.fit)
        };
        let groups = for_each(self.groups.len(), score)?;
        Ok(ModelFit::new(variant.name.clone(), Default::default(), groups))
    }

    /// What to know before a long wait: that missing responses are summed over.
    pub fn note(&self) -> Option<String> {
        let layout = &self.context.layout;
        let missing = self.groups.iter().flat_map(|it| &it.trials).filter(|it| !layout.is_observed(it)).count();
        (missing > 0 && self.spec.recovery.is_none()).then(|| {
            format!(
                "in {} with no response, all that the model could have done is summed over. If it learns, that is \
                 slow: --where '{}!=NA' leaves such rows out",
                crate::layout::count(missing, "row"),
                layout.headings[layout.responses[0]]
            )
        })
    }

    /// How many fits there are, whether done or not.
    pub fn count(&self) -> usize {
        self.outcomes.len()
    }

    /// The first few different warnings of the models, each on one line.
    pub fn warnings(&self) -> Vec<String> {
        self.context.warnings.all().into_iter().collect()
    }
}

impl Batch for TrialStudy {
    fn pending(&self) -> Vec<usize> {
        (0..self.outcomes.len()).filter(|&number| self.outcomes[number].get().is_none()).collect()
    }

    fn run(&self, numbers: &[usize], progress: &dyn Progress) -> Result {
        let fit = |at: usize| self.keep(numbers[at], self.fit(numbers[at])?, progress);
        for_each(numbers.len(), fit).map(drop)
    }

    fn job(&self, numbers: &[usize]) -> String {
        let spec = TrialSpec { table: Some(self.context.layout.source.text().to_owned()), ..self.spec.clone() };
        Job::text(spec, &self.context.inputs.sources(), numbers)
    }

    fn accept(&self, reply: &str, progress: &dyn Progress) -> Result {
        let (outcomes, warnings): (Vec<(usize, Option<Outcome>)>, Vec<String>) = read_json(reply)?;
        warnings.into_iter().for_each(|warning| self.context.warnings.add(warning));
        // A fit that failed there may have lacked a file, and here its fault can be shown in its place.
        let keep = |(number, outcome): (usize, Option<Outcome>)| match outcome {
            Some(outcome) => self.keep(number, Ok(outcome), progress),
            None => self.run(&[number], progress),
        };
        outcomes.into_iter().filter(|(number, _)| *number < self.count()).try_for_each(keep)
    }
}

fn whole_path(file: &str) -> String {
    let Location::Path(path) = crate::model::locate(Path::new(file)) else { return file.to_owned() };
    std::path::absolute(path)
        .ok()
        .filter(|it| it.is_file())
        .map_or_else(|| file.to_owned(), |it| it.display().to_string())
}
