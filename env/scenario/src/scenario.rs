//! A scenario file, with its conditions and the changes made to it on the command line.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use mindfield_embodied::Facts;
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use mindfield_runtime::Seed;

use crate::file::{
    BUNDLED, Condition, Files, Item, MAX_TRIALS, Node, check_room, dependencies, split_values, with_bases,
};
use crate::minds::{Library, Template};
use crate::setup;
use crate::simulation::{Plugin, Simulation};

/// An experiment: a world, its agents, the conditions to compare and the metrics to compare them by.
#[derive(Clone)]
pub struct Scenario {
    /// A value that stands for its own file, where the conditions may come from a base.
    top: Node,
    description: String,
    conditions: Vec<Condition>,
    library: Arc<Library>,
    plugins: &'static [Plugin],
    logged: Option<LoggedRun>,
}

type TieToLog = dyn Fn(&mut Simulation) -> Result<(), Diagnostic> + Send + Sync;

/// A run in another engine, which is then a scenario's one trial.
#[derive(Clone)]
struct LoggedRun {
    log: Source,
    seed: u64,
    trial: usize,
    tie: Arc<TieToLog>,
}

impl Scenario {
    /// Reads a scenario's text. The files that it names come from `files`, and `plugins` add their sections.
    pub(crate) fn read_with(source: Source, files: Files, plugins: &'static [Plugin]) -> Result<Self, Diagnostic> {
        files.adopt([source.clone()]);
        let library = Library::new(files, plugins.iter().map(|plugin| plugin.install));
        let own = Node::read(&source)?;
        let top = own.with(Item::Flag(true));
        let mut root = with_bases(own, library.files(), &|warning| library.warn(warning), 0)?;
        let description = root.optional("description", Node::text)?.unwrap_or_default().to_owned();
        let listed = root.take("conditions");
        let condition = |name: &str, changes: Option<&Node>| {
            let mut settings = root.clone();
            changes.map(Node::table).transpose()?;
            if let Some(missed) = changes.and_then(|changes| settings.apply(changes)) {
                library.warn(missed);
            }
            Ok(Condition { name: name.to_owned(), base: name.to_owned(), varied: Vec::new(), settings })
        };
        let listed = listed.as_ref().map(Node::table).transpose()?.into_iter().flatten();
        check_room(listed.clone().count(), root.size())?;
        let mut conditions =
            listed.map(|(name, changes)| condition(name, Some(changes))).collect::<Result<Vec<_>, Diagnostic>>()?;
        if conditions.is_empty() {
            conditions.push(condition("default", None)?);
        }
        Ok(Self { top, description, conditions, library: Arc::new(library), plugins, logged: None })
    }

    /// The same as the playback of a `log` of one seed and trial. `tie` has a fresh simulation follow the log.
    pub(crate) fn played_back(
        self,
        log: Source,
        (seed, trial): (u64, usize),
        tie: impl Fn(&mut Simulation) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        self.library.files().adopt([log.clone()]);
        Self { logged: Some(LoggedRun { log, seed, trial, tie: Arc::new(tie) }), ..self }
    }

    /// If it plays back the log of a run in another engine, that run's seed and its trial from 0.
    pub fn logged_run(&self) -> Option<(u64, usize)> {
        self.logged.as_ref().map(|run| (run.seed, run.trial))
    }

    /// The file's name without folder or extension.
    pub fn name(&self) -> &str {
        let file = self.source().name().rsplit(['/', '\\', ':']).next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The file's text.
    pub fn source(&self) -> &Source {
        self.logged.as_ref().map_or(self.top.source(), |run| &run.log)
    }

    /// What the file says that it is about.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The conditions, in the order written. There is at least one.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// The files, maps and minds that have been loaded for it.
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// Every file on disk that it has read so far, or that any condition or draw would read: what no output may
    /// replace. The files that rule files load are among them.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = self.library.files();
        let settings: Vec<_> = self.conditions.iter().map(|condition| &condition.settings).collect();
        let on_disk = |name: &String| !name.starts_with(BUNDLED);
        let mut names: IndexSet<_> =
            dependencies(files, files.sources(), &settings).into_iter().filter(on_disk).collect();
        // A rule file may work out what to load, so each is tried. One that fails alone has read something by then.
        let others = files.nested();
        for source in names.iter().filter(|name| name.ends_with(".lisp")).filter_map(|name| files.peek(name)?.ok()) {
            _ = Template::load_through(self.library.blank_session(), &others, &[source], &Facts::default());
        }
        names.extend(others.sources().iter().map(|source| source.name().to_owned()).filter(on_disk));
        names.into_iter().map(PathBuf::from).collect()
    }

    /// How many trials the file asks for. All conditions have as many as the first.
    pub fn trials(&self) -> Result<usize, Diagnostic> {
        let trials = self.conditions[0].settings.count_or("trials", 1..=MAX_TRIALS, 100)?;
        let mut asked = self.conditions.iter().filter_map(|condition| condition.settings.get("trials"));
        if let Some(other) = asked.find(|node| node.count() != Some(trials)) {
            let message = format!("every condition runs as many trials as the first, which has {trials}");
            self.library.warn(other.doubt(message, "set `trials` once, at the top of the file"));
        }
        Ok(trials)
    }

    /// The condition of that name, or without a name the first.
    pub fn condition(&self, name: Option<&str>) -> Result<&Condition, Diagnostic> {
        let Some(name) = name else { return Ok(&self.conditions[0]) };
        self.conditions.iter().find(|condition| condition.name == name).ok_or_else(|| {
            let names: Vec<_> = self.conditions.iter().map(|condition| condition.name.as_str()).collect();
            Diagnostic::error("scenario::unknown_name", format!("`{}` has no condition `{name}`", self.name()))
                .with_help(did_you_mean(name, &names, &format!("choose from: {}", names.join(", "))))
        })
    }

    /// Leaves only the conditions of these names, in this order.
    pub fn keep(&mut self, names: &[String]) -> Result<(), Diagnostic> {
        if !names.is_empty() {
            self.conditions = IndexSet::<_>::from_iter(names)
                .into_iter()
                .map(|name| self.condition(Some(name)).cloned())
                .collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Changes a key in every condition, given `KEY=VALUE`. A key such as `:rt` sets that parameter in every
    /// mind, and one that starts with `conditions.NAME.` changes that condition alone.
    pub fn set(&mut self, assignment: &str) -> Result<(), Diagnostic> {
        let (key, value) = halves(assignment, "KEY=VALUE, such as `end.time=60`")?;
        let only = key.strip_prefix("conditions.").and_then(|rest| rest.split_once('.'));
        if let Some((name, _)) = only.filter(|(name, _)| self.conditions.iter().all(|known| known.base != *name)) {
            self.condition(Some(name))?;
        }
        let changed = self.conditions.iter_mut().filter(|known| only.is_none_or(|(name, _)| name == known.base));
        let key = only.map_or(key, |(_, key)| key);
        let missed = changed.map(|condition| condition.set(key, value, &self.top)).collect::<Result<Vec<_>, _>>()?;
        // A key that only some conditions have is worth removing.
        if let Some(missed) = missed.into_iter().reduce(Option::and).flatten() {
            self.library.warn(missed);
        }
        Ok(())
    }

    /// Splits every condition into one for each value, given `KEY=A,B`.
    pub fn vary(&mut self, assignment: &str) -> Result<(), Diagnostic> {
        let (key, values) = halves(assignment, "KEY=A,B, such as `agents.attackers.count=2,4`")?;
        let values = IndexSet::<_>::from_iter(split_values(values));
        let largest = self.conditions.iter().map(|condition| condition.settings.size()).max().unwrap_or(0);
        check_room(values.len() * self.conditions.len(), largest)?;
        let unnamed = matches!(&self.conditions[..], [only] if only.name == "default");
        let mut split = Vec::new();
        for (condition, value) in
            self.conditions.iter().flat_map(|known| values.iter().map(move |value| (known, *value)))
        {
            let mut variant = condition.clone();
            variant.set(key, value, &self.top)?;
            variant.name = if unnamed { format!("{key}={value}") } else { format!("{} {key}={value}", variant.name) };
            variant.varied.push((key.to_owned(), value.to_owned()));
            split.push(variant);
        }
        self.conditions = split;
        Ok(())
    }

    /// Sets up one trial, counted from 0. A trial has the same seeds in every condition.
    pub fn start(&self, condition: &Condition, seed: u64, trial: usize) -> Result<Simulation, Diagnostic> {
        let start = |seed, trial| {
            setup::start(&condition.settings, &self.library, self.plugins, Seed(seed).nth(trial as u64), trial)
        };
        let Some(run) = &self.logged else { return start(seed, trial) };
        if trial > 0 || ![1, run.seed].contains(&seed) {
            let message = format!("`{}` is the log of one run, and has no other seed or trial", run.log.name());
            return Err(Diagnostic::error("engine::one_run", message).with_help("give it to `sim` or `repl` alone"));
        }
        let mut simulation = start(run.seed, run.trial)?;
        (run.tie)(&mut simulation).map(|()| simulation)
    }
}

fn halves<'a>(assignment: &'a str, form: &str) -> Result<(&'a str, &'a str), Diagnostic> {
    let halves = assignment.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    halves.filter(|(key, value)| !key.is_empty() && !value.is_empty()).ok_or_else(|| {
        Diagnostic::error("scenario::bad_value", format!("`{assignment}` does not give a key a value"))
            .with_help(format!("write {form}"))
    })
}
