//! What a run starts from: a model file or a scenario, with its seed and settings.

use std::sync::Arc;

use mindfield_grammar::Source;
use mindfield_scenario::{Files, Scenario};
use serde::{Deserialize, Serialize};

use super::link::Link;
use super::misuse;
use super::moment::Subject;
use super::timeline::Timeline;
use crate::model::{ModelOptions, fresh_seed, model_source, session_for};
use crate::output::Outcome;

/// How to set up what is debugged.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Seed a model with this in place of its own :seed, or a scenario [default for a scenario: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    pub seed: Option<u64>,
    /// Fix a parameter, such as :ans=0.3, or change a key of a scenario
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// A scenario's condition [default: the first]
    #[arg(long, value_name = "NAME")]
    pub condition: Option<String>,
    /// Which trial of `compare` with the same seed [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub trial: Option<u32>,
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
    #[serde(skip)]
    pub scenario: Option<Scenario>,
}

impl Origin {
    pub fn open(name: Option<&str>, options: Options, link: &Arc<Link>) -> Outcome<(Self, Timeline)> {
        let is_scenario = name.is_some_and(crate::model::names_scenario);
        if !is_scenario && (options.condition.is_some() || options.trial.is_some()) {
            return Err(misuse(
                "`--condition` and `--trial` are for scenarios",
                "leave them out, or give a .toml file",
            ));
        }
        Self { name: name.map(str::to_owned), is_scenario, options, default_seed: fresh_seed(), scenario: None }
            .begin(Files::default(), link)
    }

    pub fn is_model_file(&self) -> bool {
        self.name.is_some() && !self.is_scenario
    }

    pub fn title(&self) -> String {
        let Some(scenario) = &self.scenario else { return self.name.clone().unwrap_or_default() };
        let Options { seed, trial, condition, .. } = &self.options;
        let condition = condition.as_deref().unwrap_or(&scenario.conditions()[0].name);
        crate::results::trial_title(scenario, condition, seed.unwrap_or(1), trial.unwrap_or(1) as usize)
    }

    /// Sets up a run, reading through `files`. A model file is read, and not yet loaded.
    pub fn begin(mut self, files: Files, link: &Arc<Link>) -> Outcome<(Self, Timeline)> {
        let source = match self.name.as_deref() {
            Some(name) if self.is_scenario => files.open(name, "toml")?,
            Some(name) => model_source(name, &files)?,
            None => Source::new("", ""),
        };
        self.name = self.name.map(|_| source.name().to_owned());
        let Options { seed, set, condition, trial } = self.options.clone();
        let subject = if self.is_scenario {
            let mut scenario = Scenario::read(source.clone(), files)?;
            set.iter().try_for_each(|assignment| scenario.set(assignment))?;
            let trial = trial.map_or(0, |trial| trial.saturating_sub(1) as usize);
            let mut world = scenario.start(scenario.condition(condition.as_deref())?, seed.unwrap_or(1), trial)?;
            world.record();
            scenario.library().warnings().iter().for_each(|warning| link.report(warning));
            self.scenario = Some(scenario);
            Subject::World(Box::new(world))
        } else {
            let mut session = session_for(&source);
            session.console.set_host(Some(link.clone()));
            ModelOptions { seed, set }.apply(&mut session)?;
            session.options.default_seed = seed.unwrap_or(self.default_seed);
            Subject::Model(Box::new(session))
        };
        Ok((self, Timeline::new(subject, source, link.clone())))
    }
}
