//! What a run starts from: a model file or a scenario, with its seed and settings.

use std::path::PathBuf;
use std::sync::Arc;

use mindfield_grammar::Source;
use mindfield_runtime::Host;
use mindfield_scenario::{Files, Moves, Scenario, Turn};
use serde::{Deserialize, Serialize};

use super::fault::{Result, usage_error};
use super::history::{FileHistory, Period, Target, Timeline};
use super::link::Link;
use mindfield_study::model::{apply_setting, fresh_seed, model_source, names_scenario};

/// How to set up what is debugged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The seed that every random stream derives from. A scenario's is 1 by default.
    pub seed: Option<u64>,
    /// Each `KEY=VALUE` fixes a parameter or a Lisp variable, or changes a key of a scenario.
    pub set: Vec<String>,
    /// A scenario's condition, by default the first.
    pub condition: Option<String>,
    /// Which trial of `compare` with the same seed, counted from 1.
    pub trial: Option<u32>,
}

/// The players' orders in a game, and where they led.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Played {
    pub moves: Arc<Moves>,
    /// The tick before which it ended.
    pub end: Turn,
    /// Everyone's place, state and firings then, which tell whether it has come out the same.
    pub agents: Vec<serde_json::Value>,
}

/// All that a run starts from, but the text of its files.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The main file.
    pub name: Option<String>,
    pub is_scenario: bool,
    #[serde(flatten)]
    pub options: Options,
    /// The seed of a model that sets none.
    pub default_seed: u64,
    /// Whether the run was first saved in version 1, whose random streams came from the seed in another way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub version_1_streams: bool,
    /// What its players did, if it was a game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<Played>,
    #[serde(skip)]
    scenario: Option<Scenario>,
}

impl Origin {
    pub fn new(name: Option<&str>, options: Options) -> Result<Self> {
        let is_scenario = name.is_some_and(names_scenario);
        if !is_scenario && (options.condition.is_some() || options.trial.is_some()) {
            let help = "leave them out, or give a .toml file";
            return Err(usage_error("`--condition` and `--trial` are for scenarios", help));
        }
        let (name, default_seed) = (name.map(str::to_owned), fresh_seed());
        Ok(Self { name, is_scenario, options, default_seed, version_1_streams: false, game: None, scenario: None })
    }

    pub fn is_model_file(&self) -> bool {
        self.name.is_some() && !self.is_scenario
    }

    pub fn title(&self) -> String {
        let Some(scenario) = &self.scenario else { return self.name.clone().unwrap_or_default() };
        let Options { seed, trial, condition, .. } = &self.options;
        let condition = condition.as_deref().unwrap_or(&scenario.conditions()[0].name);
        crate::text::trial_title(scenario, condition, seed.unwrap_or(1), trial.unwrap_or(1) as usize)
    }

    /// The main file of a run, and all that its scenario has read.
    pub fn starting_files(&self, timeline: &Timeline) -> Vec<Source> {
        let named = self.scenario.iter().flat_map(|scenario| scenario.library().files().sources());
        self.name.iter().map(|_| timeline.file.clone()).chain(named).collect()
    }

    /// The main file, and every file that a scenario names in any condition or has read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.name.iter().map(PathBuf::from).chain(self.scenario.iter().flat_map(Scenario::inputs)).collect()
    }

    /// Sets up a run from the disk. A model file is read, and not yet loaded.
    pub fn begin(self, link: &Arc<Link>) -> Result<(Self, Timeline)> {
        self.set_up(Files::default(), FileHistory::default(), link)
    }

    /// Sets up a run that sees no file but these.
    pub fn begin_carried(
        self,
        starting: &[Source],
        periods: Vec<Period>,
        link: &Arc<Link>,
    ) -> Result<(Self, Timeline)> {
        let files = Files::sealed(starting.iter().cloned());
        let files = if self.version_1_streams { files.with_version_1_streams() } else { files };
        self.set_up(files, FileHistory::carrying(starting, periods), link)
    }

    fn set_up(mut self, files: Files, history: FileHistory, link: &Arc<Link>) -> Result<(Self, Timeline)> {
        let source = match self.name.as_deref() {
            Some(name) if self.is_scenario => files.open(name, "toml")?,
            Some(name) if history.carried.is_some() => files.open(name, "lisp")?,
            Some(name) => model_source(name, &files)?,
            None => Source::new("", ""),
        };
        self.name = self.name.map(|_| source.name().to_owned());
        let Options { seed, set, condition, trial } = self.options.clone();
        let target = if self.is_scenario {
            let mut scenario = Scenario::read(source.clone(), files)?;
            set.iter().try_for_each(|assignment| scenario.set(assignment))?;
            let trial = trial.map_or(0, |trial| trial.saturating_sub(1) as usize);
            let mut world = scenario.start(scenario.condition(condition.as_deref())?, seed.unwrap_or(1), trial)?;
            world.record();
            self.game.iter().try_for_each(|game| world.repeat(game.moves.clone()))?;
            scenario.library().warnings().iter().for_each(|warning| link.warn(warning));
            self.scenario = Some(scenario);
            Target::World(Box::new(world))
        } else {
            let mut session = mindfield_language::session_for(&source, &[]);
            session.console.set_host(Some(link.clone()));
            link.prepare(&mut session);
            session.lisp.share_inputs(history.inputs.clone());
            if history.carried.is_some() {
                // Reading a setting may evaluate Lisp.
                session.options.file_access = mindfield_runtime::FileAccess::Sealed;
            }
            match seed {
                Some(seed) if self.version_1_streams => session.seed_as_version_1(seed),
                Some(seed) => session.override_seed(seed),
                None => session.options.default_seed = self.default_seed,
            }
            set.iter().try_for_each(|setting| apply_setting(&mut session, setting))?;
            Target::Model(Box::new(session))
        };
        Ok((self, Timeline::new(target, source, history, link.clone())))
    }
}
