//! The particle filter: the probability of each response, given the person's earlier ones.
//!
//! A particle is a session that has done what the person did so far. There are only as many as there are different
//! ways of having done so, up to a limit: one, for a model whose state follows from its responses.

use mindfield_runtime::{Particles, Seed, Session};

use super::outline::{Endings, Outline};
use super::paths::{Explorer, Leaf, Tree, Wanted};
use super::task::{Slack, Task};
use super::trials::Trial;
use crate::{Point, Result};

/// The log probability that stands for none. It is below that of any probability that a double can hold.
pub(super) const IMPOSSIBLE: f64 = -750.0;
/// How many paths of a trial are followed exactly by all the particles together, and at least by each.
const MAX_PATHS: usize = 512;
const MIN_PATHS: usize = 16;
/// How many runs look for a response that sampling has not found: if the likelihood would be zero, and otherwise.
const MAX_RETRIES: usize = 5000;
const MAX_CASUAL_RETRIES: usize = 100;

/// What a pass is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// A number to report: it looks long for a rare response, and stops at an impossible one.
    Score,
    /// A first look, with one particle, which notes the endings for an outline.
    Survey,
    /// A step of a search, with one particle if it has an outline.
    Search(Option<&'a Outline>),
}

/// One pass over a person's trials.
#[derive(Clone, Default)]
pub(super) struct Pass {
    /// For each trial, the log probability of what the person did.
    pub logs: Vec<f64>,
    /// Whether another seed could have given other numbers.
    pub is_sampled: bool,
    pub runs: usize,
    /// In how many trials a draw was made that no guide makes. Loading counts as one.
    pub drawing: usize,
    /// The trials after which the model went on from a response of its own, having no way to make the person's.
    pub unmatched: Vec<usize>,
    /// How many times owe most of their density to the time noise.
    pub blurred: usize,
    /// In a survey, the endings of each trial that was not sampled.
    pub endings: Vec<Option<Endings>>,
}

impl Pass {
    /// The first trial that the model cannot have done as the person did.
    pub fn impossible(&self) -> Option<usize> {
        self.logs.iter().position(|&log| log == IMPOSSIBLE)
    }
}

pub(super) struct Filter<'a> {
    task: &'a Task,
    slack: Slack,
    count: usize,
    purpose: Purpose<'a>,
    particles: Particles<Session>,
    pass: Pass,
    /// Whether the present trial has made a draw that no guide makes.
    has_drawn: bool,
}

/// A particle's weight, how many times it may be run, and itself.
type Parent = (f64, usize, Session);

impl<'a> Filter<'a> {
    /// Passes over some trials with at most `count` particles.
    pub fn pass(
        task: &'a Task,
        point: &Point,
        trials: &[Trial],
        count: usize,
        seed: Seed,
        purpose: Purpose<'a>,
    ) -> Result<Pass> {
        let _watchdog = task.context.cancellation.watch(task.context.limit)?;
        let mut sessions = vec![task.load(point, seed.of("load"))?];
        let is_sampled = sessions[0].has_drawn();
        for number in (1..count as u64).filter(|_| is_sampled) {
            sessions.push(task.load(point, seed.of("load").nth(number))?);
        }
        let particles = sessions.into_iter().map(|session| (1.0, session)).collect();
        let pass = Pass { is_sampled, drawing: is_sampled.into(), ..Pass::default() };
        let mut filter = Self { task, slack: task.slack(point)?, count, purpose, particles, pass, has_drawn: false };
        filter.particles.weigh(|_| 1.0);
        for (trial, number) in trials.iter().zip(0..) {
            if filter.step(trial, seed.nth(number))? == IMPOSSIBLE && matches!(purpose, Purpose::Score) {
                filter.pass.logs.resize(trials.len(), IMPOSSIBLE);
                break;
            }
        }
        Ok(filter.pass)
    }

    /// A session that has done one more trial, as like the one that is given as it could.
    pub fn imitate(task: &'a Task, slack: Slack, session: Session, trial: &Trial, seed: Seed) -> Result<Session> {
        let particles = [(1.0, session.clone())].into_iter().collect();
        let mut filter = Self {
            task,
            slack,
            count: 1,
            purpose: Purpose::Search(None),
            particles,
            pass: Pass::default(),
            has_drawn: false,
        };
        filter.step(trial, seed)?;
        Ok(filter.particles.into_iter().next().map_or(session, |(_, session)| session))
    }

    /// Takes the particles through a trial, and gives its log probability.
    fn step(&mut self, trial: &Trial, seed: Seed) -> Result<f64> {
        self.task.context.cancellation.check()?;
        let mut parents: Vec<Parent> = std::mem::take(&mut self.particles).into_shares(self.count).collect();
        let (mut leaves, credit) = self.find(&mut parents, trial, seed)?;
        let Slack { lapse, .. } = self.slack;
        let explained = |leaf: &Leaf| (1.0 - lapse) * credit * leaf.chance * leaf.density;
        let (own, guessed) =
            (leaves.iter().map(|(_, leaf)| explained(leaf)).sum::<f64>(), lapse * self.task.layout().guessing(trial));
        let blurred = leaves.iter().filter(|(_, leaf)| leaf.is_blurred).map(|(_, leaf)| explained(leaf));
        self.pass.blurred += usize::from(blurred.sum::<f64>() > (own + guessed) / 2.0);
        // A guess tells nothing about the state, so each parent keeps its weight, and passes it to its own leaves.
        let mut reached = vec![0.0; parents.len()];
        leaves.iter().for_each(|(parent, leaf)| reached[*parent] += leaf.chance);
        let kept: f64 = parents.iter().zip(&reached).filter(|(_, sum)| **sum > 0.0).map(|(parent, _)| parent.0).sum();
        let unexplained = if own + guessed > 0.0 { guessed } else { 1.0 };
        let weigh = |(parent, leaf): (usize, Leaf)| {
            (
                explained(&leaf) + unexplained * (parents[parent].0 / kept) * (leaf.chance / reached[parent]),
                leaf.session,
            )
        };
        self.particles = leaves.drain(..).map(weigh).collect();
        self.particles.weigh(|_| 1.0);
        self.pass.is_sampled |= self.particles.resample(self.count, seed.of("resample").unit());
        let log = if self.task.layout().is_observed(trial) { (own + guessed).ln().max(IMPOSSIBLE) } else { 0.0 };
        self.pass.drawing += usize::from(std::mem::take(&mut self.has_drawn));
        self.pass.logs.push(log);
        Ok(log)
    }

    /// The paths to carry on from, each with its parent, and the factor that turns their chances into the response's.
    fn find(&mut self, parents: &mut [Parent], trial: &Trial, seed: Seed) -> Result<(Vec<(usize, Leaf)>, f64)> {
        let (has_lapse, runs_before) = (self.slack.lapse > 0.0, self.pass.runs);
        let patience = match self.purpose {
            Purpose::Score if !has_lapse => MAX_RETRIES,
            // Each search that has failed makes it likelier that the model cannot give such responses at all.
            _ => MAX_CASUAL_RETRIES / (1 + self.pass.unmatched.len()),
        };
        // After `k` empty rounds, minus the `k`th harmonic number is an unbiased estimate of a round's log chance.
        let mut harmonic = 0.0_f64;
        for round in 1.. {
            let (leaves, is_sampled) = self.expand(parents, trial, Wanted::Observed, seed.nth(round))?;
            let is_last = !is_sampled || self.pass.runs - runs_before >= patience;
            if leaves.iter().any(|(_, leaf)| leaf.density > 0.0 || has_lapse || is_last) {
                return Ok((leaves, if has_lapse && round > 1 { 0.0 } else { (-harmonic).exp() }));
            }
            if is_last {
                break;
            }
            harmonic += 1.0 / round as f64;
        }
        let (forced, _) = self.expand(parents, trial, Wanted::Forced, seed)?;
        if !forced.is_empty() {
            return Ok((forced, 0.0));
        }
        self.pass.unmatched.push(self.pass.logs.len());
        Ok((self.expand(parents, trial, Wanted::Any, seed)?.0, 0.0))
    }

    /// Follows the trial from one state, by the outline if there is one and it holds.
    fn follow(&mut self, explorer: &Explorer, most: usize) -> Result<Tree> {
        let number = self.pass.logs.len();
        if let (Purpose::Search(Some(outline)), Wanted::Observed) = (self.purpose, explorer.wanted)
            && let Some(tree) = explorer.retrace(outline.paths(number))?
        {
            return Ok(tree);
        }
        let is_noted = matches!(self.purpose, Purpose::Survey) && self.pass.endings.len() == number;
        let mut tree = explorer.explore(most, is_noted)?;
        if is_noted {
            let is_plain = !tree.is_sampled && self.task.layout().time_of(explorer.trial).is_none();
            self.pass.endings.push(tree.endings.take().filter(|_| is_plain));
        }
        Ok(tree)
    }

    /// Follows the trial from each parent: once if nothing was sampled, and else as often as its weight deserves.
    fn expand(
        &mut self,
        parents: &mut [Parent],
        trial: &Trial,
        wanted: Wanted,
        seed: Seed,
    ) -> Result<(Vec<(usize, Leaf)>, bool)> {
        let (task, time_noise, mut leaves, mut any_sampled) = (self.task, self.slack.time_noise, Vec::new(), false);
        let most = (MAX_PATHS / self.count).max(MIN_PATHS);
        for (at, (weight, futures, start)) in parents.iter_mut().enumerate() {
            let (arguments, first, mut done) = (task.arguments(start, trial), leaves.len(), 0);
            while done < *futures {
                let seed = seed.nth(at as u64).nth(done as u64);
                start.restart_streams(seed);
                let explorer = Explorer { task, start, trial, arguments: &arguments, wanted, time_noise, seed };
                let tree = self.follow(&explorer, most)?;
                self.has_drawn |= tree.has_drawn;
                leaves.extend(tree.leaves.into_iter().filter(|leaf| leaf.chance > 0.0).map(|leaf| (at, leaf)));
                (self.pass.runs, done) = (self.pass.runs + tree.runs, done + 1);
                if done == 1 && !tree.is_sampled {
                    break;
                }
                any_sampled = true;
            }
            leaves[first..].iter_mut().for_each(|(_, leaf)| leaf.chance *= *weight / done as f64);
        }
        self.pass.is_sampled |= any_sampled;
        Ok((leaves, any_sampled))
    }
}
