//! One trial with a learner in it. It is a plain value, and its seed, trial and actions make it again.

use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use mindfield_world::DoorId;
use rayon::prelude::*;

use super::action::PARTS;
use super::learner::Learner;
use super::task::Task;
use crate::simulation::Simulation;

/// How one controlled agent stands after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It goes on.
    Acting,
    /// It has fallen for good, is not in this trial, or the trial has been decided.
    Terminated,
    /// The trial ran out of time.
    Truncated,
}

/// One of the task's agents.
#[derive(Clone, Default)]
struct Member {
    /// There is none if the agent is not in this engagement.
    learner: Option<Learner>,
    score: f64,
    reward: f64,
}

/// A trial in which a learner gives the orders of its [`Task`]'s agents.
#[derive(Clone)]
pub struct Episode {
    task: Arc<Task>,
    simulation: Simulation,
    members: Vec<Member>,
    observations: Vec<f32>,
    origin: (u64, usize),
    history: Vec<u8>,
}

impl Episode {
    /// Starts the trial, counted from 0, that `compare` runs under this seed. With `record` it keeps a recording.
    pub fn new(task: Arc<Task>, seed: u64, trial: usize, record: bool) -> Result<Self, Diagnostic> {
        let mut simulation = task.start(seed, trial)?;
        if record {
            simulation.record();
        }
        let (members, observations) =
            (vec![Member::default(); task.agents.len()], vec![0.0; task.agents.len() * task.observed.len()]);
        let mut episode = Self { task, simulation, members, observations, origin: (seed, trial), history: Vec::new() };
        episode.begin_engagement()?;
        episode.observe()?;
        Ok(episode)
    }

    /// Its task.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// The true state, which is for metrics and pictures and not for a policy.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The places among the map's doors of those that are truly closed.
    pub fn closed_doors(&self) -> Vec<u32> {
        let world = self.simulation.world();
        (0..world.map().doors().len() as u32).filter(|door| !world.door_open(DoorId(*door))).collect()
    }

    /// Its seed and trial.
    pub fn origin(&self) -> (u64, usize) {
        self.origin
    }

    /// The actions of all its steps so far.
    pub fn history(&self) -> &[u8] {
        &self.history
    }

    /// A row for each agent.
    pub fn observations(&self) -> &[f32] {
        &self.observations
    }

    /// Each agent's reward in the last step, and how it stands.
    pub fn results(&self) -> impl Iterator<Item = (f64, Status)> {
        let simulation = &self.simulation;
        let may_return = simulation.series.as_ref().is_some_and(|series| series.finished.len() + 1 < series.count);
        self.members.iter().map(move |Member { learner, reward, .. }| {
            let is_out = !may_return && learner.as_ref().is_none_or(|it| !simulation.is_up(it.agent));
            let status = match (is_out, simulation.is_over()) {
                (false, false) => Status::Acting,
                (false, true) if simulation.timed_out() => Status::Truncated,
                _ => Status::Terminated,
            };
            (*reward, status)
        })
    }

    /// Whether no agent is left to act.
    pub fn is_done(&self) -> bool {
        self.results().all(|(_, status)| status != Status::Acting)
    }

    /// Checks a row of choices for each agent.
    fn checked(&self, actions: &[i64]) -> Result<(), Diagnostic> {
        let Task { agents, choices, .. } = &*self.task;
        let fault = |message: String, help: String| Err(Diagnostic::error("learning::action", message).with_help(help));
        if actions.len() != agents.len() * PARTS {
            let parts: Vec<_> = choices.iter().map(|(name, _)| name.as_str()).collect();
            return fault(format!("an action has {PARTS} parts for each agent"), format!("give {}", parts.join(", ")));
        }
        for (row, agent) in actions.chunks(PARTS).zip(agents) {
            for (choice, (part, all)) in row.iter().zip(choices) {
                if !(0..all.len() as i64).contains(choice) {
                    return fault(
                        format!("`{part}` of `{agent}` cannot be {choice}"),
                        format!("give 0 to {}", all.len() - 1),
                    );
                }
            }
        }
        Ok(())
    }

    /// Takes a row of choices for each agent, and runs one step. After the trial's end it does nothing.
    pub fn step(&mut self, actions: &[i64]) -> Result<(), Diagnostic> {
        self.checked(actions)?;
        let start = self.history.len();
        self.history.extend(actions.iter().map(|choice| *choice as u8));
        let (rows, _) = self.history[start..].as_chunks::<PARTS>();
        for (member, row) in self.members.iter_mut().zip(rows) {
            member.reward = 0.0;
            member.learner.iter().try_for_each(|it| it.act(&mut self.simulation, &self.task.spec.words, *row))?;
        }
        for tick in 1..=self.task.spec.ticks.get() {
            if self.simulation.ended {
                break;
            }
            self.simulation.step()?;
            if tick < self.task.spec.ticks.get() && !self.simulation.ended {
                self.simulation.open_tick()?;
                self.members.iter_mut().flat_map(|it| &mut it.learner).for_each(|it| it.note(&self.simulation));
            }
        }
        // What a fall leads to is still its consequence.
        if self.is_done() && !self.simulation.ended {
            self.simulation.run()?;
        }
        self.score(true);
        while self.simulation.ended && !self.simulation.is_over() {
            self.simulation.step()?;
            self.begin_engagement()?;
        }
        self.observe()
    }

    /// Takes the steps of a [`Self::history`].
    pub fn repeat(&mut self, history: &[u8]) -> Result<(), Diagnostic> {
        let mut steps = history.chunks(self.members.len() * PARTS);
        steps.try_for_each(|step| self.step(&step.iter().map(|choice| i64::from(*choice)).collect::<Vec<_>>()))
    }

    /// What the trial comes to if the controlled agents give no more orders.
    pub fn played_out(&self) -> Result<Simulation, Diagnostic> {
        let mut simulation = self.simulation.clone();
        simulation.run().map(|()| simulation)
    }

    fn begin_engagement(&mut self) -> Result<(), Diagnostic> {
        let agents = self.task.take_control(&mut self.simulation)?;
        self.members.iter_mut().zip(agents).for_each(|(member, agent)| member.learner = agent.map(Learner::new));
        self.score(false);
        Ok(())
    }

    fn score(&mut self, is_earned: bool) {
        let shared = self.task.score.shared(&self.simulation);
        for member in &mut self.members {
            let Some(learner) = &member.learner else { continue };
            let score = shared + self.task.score.own(&self.simulation, learner.agent);
            let change = score - std::mem::replace(&mut member.score, score);
            member.reward += if is_earned { change } else { 0.0 };
        }
    }

    fn observe(&mut self) -> Result<(), Diagnostic> {
        self.simulation.open_tick()?;
        for (member, row) in self.members.iter_mut().zip(self.observations.chunks_mut(self.task.observed.len())) {
            match &mut member.learner {
                Some(learner) => learner.observe(&self.simulation, &self.task.spec.words, row),
                None => row.fill(0.0),
            }
        }
        Ok(())
    }
}

/// Starts many episodes on all cores, each from a seed, a trial and a history.
pub fn start_all(task: &Arc<Task>, starts: &[(u64, usize, Vec<u8>)]) -> Result<Vec<Episode>, Diagnostic> {
    let start = |(seed, trial, history): &(u64, usize, Vec<u8>)| {
        let mut episode = Episode::new(Arc::clone(task), *seed, *trial, false)?;
        episode.repeat(history).map(|()| episode)
    };
    starts.par_iter().map(start).collect::<Vec<_>>().into_iter().collect()
}

/// Steps many episodes on all cores. One that is done starts the next trial of its seed instead, with no reward.
pub fn step_all(episodes: &mut [Episode], actions: &[i64]) -> Result<(), Diagnostic> {
    let Some(width) = episodes.first().map(|first| first.members.len() * PARTS) else { return Ok(()) };
    if actions.len() != width * episodes.len() {
        return episodes[0].checked(&[]);
    }
    episodes.iter().zip(actions.chunks(width)).try_for_each(|(episode, actions)| episode.checked(actions))?;
    let step = |(episode, actions): (&mut Episode, &[i64])| match episode.is_done() {
        true => Episode::new(Arc::clone(&episode.task), episode.origin.0, episode.origin.1 + 1, false)
            .map(|next| *episode = next),
        false => episode.step(actions),
    };
    episodes
        .par_iter_mut()
        .zip(actions.par_chunks(width))
        .with_min_len(4)
        .map(step)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}
