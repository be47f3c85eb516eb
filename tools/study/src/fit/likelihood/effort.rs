//! A likelihood with its standard error: one pass if that is exact, or else several, with as many particles as it takes.

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;

use super::filter::{Filter, Pass, Purpose};
use super::for_each;
use super::task::Task;
use super::trials::Trial;
use crate::{Point, Result};

/// How many independent passes give an estimate and its error.
const PASSES: usize = 10;
/// So many trials show with one particle whether sampling has any effect. Otherwise the passes have at least four.
const MANY_TRIALS: usize = 200;
const MIN_PARTICLES: usize = 4;
/// The limits of effort, unless the particles are given: for each pass, and in runs of a trial for them all.
const MAX_PARTICLES: usize = 4096;
const MAX_RUNS: usize = 3_000_000;
/// A task that draws only now and then, as once for each person, gets the particles to draw this often in all, within so
/// many runs of a trial. Passes that all miss a rare outcome agree, and are all wrong.
const MIN_DRAWS: usize = 2000;
const RUNS_FOR_RARE_DRAWS: usize = 200_000;
/// A response counts as impossible once so many particles have missed it in every pass.
const CONVINCING_PARTICLES: usize = 64;

const MAX_UNMATCHED: usize = 5;

/// How hard to try.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub precision: f64,
    pub particles: Option<usize>,
}

/// Passes over the same trials.
pub(super) struct Passes {
    pub all: Vec<Pass>,
    pub particles: usize,
}

impl Passes {
    /// Fails if the model cannot do what the person did.
    pub fn run(task: &Task, point: &Point, trials: &[Trial], effort: Effort, seed: Seed) -> Result<Self> {
        let mut particles = effort.particles.unwrap_or(if trials.len() < MANY_TRIALS { MIN_PARTICLES } else { 1 });
        loop {
            let pass = |number: usize| {
                Filter::pass(
                    task,
                    point,
                    trials,
                    particles,
                    seed.nth(particles as u64).nth(number as u64),
                    Purpose::Score,
                )
            };
            let mut all = vec![pass(0)?];
            if all[0].is_sampled {
                all.extend(for_each(PASSES - 1, |number| pass(number + 1))?);
            }
            let passes = Self { all, particles };
            let runs: usize = passes.all.iter().map(|pass| pass.runs).sum();
            let room = (MAX_RUNS / runs.max(1)).min(MAX_PARTICLES / particles);
            // More particles cannot help a model that has no way to make many of the responses.
            let is_lost = passes.all.iter().all(|pass| pass.unmatched.len() > MAX_UNMATCHED.max(trials.len() / 4));
            let is_last = effort.particles.is_some() || room < 2 || passes.all.len() == 1 || is_lost;
            let furthest = passes.all.iter().map(Pass::impossible).collect::<Option<Vec<_>>>();
            let shortfall = match furthest.and_then(|all| all.into_iter().max()) {
                Some(at) if is_last || particles >= CONVINCING_PARTICLES => return Err(impossible(task, &trials[at])),
                Some(_) => f64::INFINITY,
                None => passes.error(|_| true) / effort.precision,
            };
            let for_rare_draws = match passes.all.iter().map(|pass| pass.drawing * particles).sum::<usize>() {
                0 => 0,
                draws => (MIN_DRAWS / draws).min(RUNS_FOR_RARE_DRAWS / runs.max(1)),
            };
            let is_precise = shortfall == 0.0 || shortfall <= 1.0 && particles >= MIN_PARTICLES;
            if is_last || is_precise && for_rare_draws < 2 {
                return Ok(passes);
            }
            particles *= ((1.5 * shortfall.powi(2)).ceil() as usize).clamp(2, 16).max(for_rare_draws).min(room);
        }
    }

    /// Each trial's log probability, with the passes weighed by how well they did up to it.
    pub fn logs(&self) -> Vec<f64> {
        pooled(&Vec::from_iter(&self.all))
    }

    /// The jackknife's standard error of the sum of some trials' [`Passes::logs`]. Where the runs made draws of their own,
    /// it is at least the chance of an outcome that every particle may have missed.
    pub fn error(&self, counts: impl Fn(usize) -> bool) -> f64 {
        let count = self.all.len() as f64;
        let without = |left_out: usize| {
            let others: Vec<_> = self.all.iter().enumerate().filter(|(at, _)| *at != left_out).map(|it| it.1).collect();
            pooled(&others).into_iter().enumerate().filter(|(at, _)| counts(*at)).map(|(_, log)| log).sum()
        };
        if self.all.len() < 2 {
            return 0.0;
        }
        let error = deviation(&Vec::from_iter((0..self.all.len()).map(without))) * (count - 1.0) / count.sqrt();
        match self.all.iter().any(|pass| pass.drawing > 0) {
            true => error.max(1.0 / (count * self.particles as f64)),
            false if error < 1e-9 => 0.0,
            false => error,
        }
    }
}

fn pooled(passes: &[&Pass]) -> Vec<f64> {
    if let [only] = passes {
        return only.logs.clone();
    }
    let (mut sums, mut before) = (vec![0.0; passes.len()], 0.0);
    let next = |at: usize| {
        sums.iter_mut().zip(passes).for_each(|(sum, pass)| *sum += pass.logs[at]);
        let highest = sums.iter().copied().fold(f64::MIN, f64::max);
        let now = highest + (sums.iter().map(|sum| (sum - highest).exp()).sum::<f64>() / sums.len() as f64).ln();
        now - std::mem::replace(&mut before, now)
    };
    (0..passes[0].logs.len()).map(next).collect()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation of a sample.
pub(super) fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)).sqrt()
}

fn impossible(task: &Task, trial: &Trial) -> Diagnostic {
    let message = format!("the model never gives {}, as in {}", task.layout().deed(trial), task.layout().place(trial));
    let help =
        "allow for blind guesses with --lapse 0.01, or check that the trial returns responses as the data spell them";
    Diagnostic::error("likelihood::impossible", message).with_help(help)
}
