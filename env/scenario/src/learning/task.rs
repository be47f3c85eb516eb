//! What all episodes of one learning problem share: the scenario, whom the learner controls, and its spaces.

use std::num::NonZeroU32;

use mindfield_grammar::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::reward::Score;
use super::{action, observation};
use crate::file::{Condition, Files};
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// A learning problem in plain values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskSpec {
    /// A scenario's file, or a bundled scenario's name.
    pub scenario: String,
    /// Its condition, by default the first.
    pub condition: Option<String>,
    /// Changes to it, each `KEY=VALUE`.
    pub set: Vec<String>,
    /// The agents, groups and sides that the learner controls.
    pub control: Vec<String>,
    /// The weight of each metric in the reward.
    pub reward: Option<Vec<(String, f64)>>,
    /// Ticks in a step.
    pub ticks: NonZeroU32,
    /// The values of a message's `message` slot that it can send and tell apart.
    pub words: Vec<String>,
    /// The names and texts of files that stand in for those on disk.
    #[serde(default)]
    pub files: Vec<(String, String)>,
}

/// A learning problem, ready to start [`Episode`](super::Episode)s.
pub struct Task {
    pub(super) spec: TaskSpec,
    scenario: Scenario,
    pub(super) agents: Vec<String>,
    step_seconds: f64,
    pub(super) score: Score,
    pub(super) observed: Vec<String>,
    pub(super) choices: Vec<(String, Vec<String>)>,
}

fn fault(message: String, help: &str) -> Diagnostic {
    Diagnostic::error("learning::task", message).with_help(help)
}

impl Task {
    /// Reads the scenario, and tries a trial of it.
    pub fn new(spec: TaskSpec) -> Result<Self, Diagnostic> {
        action::check_words(&spec.words)?;
        let files = Files::holding(spec.files.iter().map(|(name, text)| Source::new(name, text)));
        let mut scenario = Scenario::read(files.open(&spec.scenario, "toml")?, files)?;
        spec.set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        let first = scenario.start(scenario.condition(spec.condition.as_deref())?, 1, 0)?;
        let agents: Vec<_> =
            controlled(&first, &spec.control)?.map(|agent| first.agents()[agent].name().to_owned()).collect();
        if agents.is_empty() || first.is_remote() {
            let help = "name an agent, or a group or side that has members, in a scenario with a world of its own";
            return Err(fault(format!("`{}` leaves nobody to control", spec.control.join(", ")), help));
        }
        let score = Score::new(spec.reward.as_deref(), &first.metrics())?;
        let (observed, choices) = (observation::names(&spec.words), action::choices(&spec.words));
        let step_seconds = first.tick() * f64::from(spec.ticks.get());
        Ok(Self { spec, scenario, agents, step_seconds, score, observed, choices })
    }

    /// Its scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The condition that its episodes run.
    pub fn condition(&self) -> Result<&Condition, Diagnostic> {
        self.scenario.condition(self.spec.condition.as_deref())
    }

    /// The seconds in a step.
    pub fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    /// The names of the agents that the learner controls. Each has a row in observations and actions.
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    /// The name of each number in an observation.
    pub fn observed(&self) -> &[String] {
        &self.observed
    }

    /// The name of each part of an action, with those of its choices.
    pub fn choices(&self) -> &[(String, Vec<String>)] {
        &self.choices
    }

    /// A spec that makes the same task anywhere: it carries the files that have been read.
    pub fn carried(&self) -> TaskSpec {
        let files = self.scenario.library().files().sources();
        let files = files.iter().map(|source| (source.name().to_owned(), source.text().to_owned())).collect();
        TaskSpec { scenario: self.scenario.source().name().to_owned(), files, ..self.spec.clone() }
    }

    pub(super) fn start(&self, seed: u64, trial: usize) -> Result<Simulation, Diagnostic> {
        self.scenario.start(self.condition()?, seed, trial)
    }

    /// Takes control of its agents in one engagement, and gives the index of each that is there.
    pub(super) fn take_control(&self, simulation: &mut Simulation) -> Result<Vec<Option<usize>>, Diagnostic> {
        let indices: Vec<_> = self.agents.iter().map(|name| simulation.agent_called(name)).collect();
        if let Some(extra) = controlled(simulation, &self.spec.control)?.find(|agent| !indices.contains(&Some(*agent)))
        {
            let message = format!("`{}` is in this trial and not in the first", simulation.agents()[extra].name());
            return Err(fault(message, "give the controlled group one `count`, or control its agents by name"));
        }
        indices.iter().flatten().for_each(|agent| simulation.control(*agent));
        Ok(indices)
    }
}

fn controlled(simulation: &Simulation, names: &[String]) -> Result<impl Iterator<Item = usize> + use<>, Diagnostic> {
    let mut all = names.iter().map(|name| simulation.select_named(name)).collect::<Result<Vec<_>, _>>()?.concat();
    all.sort_unstable();
    all.dedup();
    Ok(all.into_iter())
}
