//! One model and one person: the best values with their intervals, and the likelihood there.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use mindfield_runtime::Seed;
use serde::{Deserialize, Serialize};

use super::effort::{Effort, Passes, deviation};
use super::filter::{Filter, Pass, Purpose};
use super::for_each;
use super::keys::{Key, point};
use super::outline::Outline;
use super::profile::Profile;
use super::results::{GroupFit, HeldOut, Interval};
use super::search::{Spot, Surface};
use super::spec::{TrialSpec, misuse};
use super::task::{TIME_NOISE, Task, is_fatal};
use super::trials::Group;
use crate::layout::count;
use crate::{Point, Result};

const PRECISION: f64 = 0.05;
const PRECISION_AFTER_SEARCH: f64 = 0.1;
const STARTS: usize = 2;
/// The noise that a search aims for in one pass, the most that it bears without a word, and the particles it may use.
const SEARCH_NOISE: f64 = 0.25;
const MAX_SEARCH_NOISE: f64 = 0.6;
const MAX_SEARCH_PARTICLES: usize = 128;
const PILOT_PASSES: usize = 8;
const PILOT_PARTICLES: usize = 8;
/// A survey has this many spots, and one more for each key and each start.
const MIN_SURVEYED: usize = 12;
/// Passes that differ by less than this differ only by rounding.
const NO_NOISE: f64 = 1e-8;
/// A search by an outline is done again without, if its peak is further than this from the likelihood there.
const MAX_OUTLINE_ERROR: f64 = 2e-3;
/// Any other is done again with the most particles, if it is further off than this and its noise.
const MAX_SEARCH_ERROR: f64 = 1.0;

/// All that is kept of one model and one person.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outcome {
    pub fit: GroupFit,
    /// The best values, as the model was given them.
    pub point: Point,
    /// Each trial's log probability there.
    pub logs: Vec<f64>,
}

pub(super) struct Person<'a> {
    pub spec: &'a TrialSpec,
    pub task: &'a Task,
    pub keys: &'a [Key],
    pub group: &'a Group,
    pub seed: Seed,
}

impl Person<'_> {
    /// Fits the keys, if there are any.
    pub fn fit(&self) -> Result<Outcome> {
        if self.keys.is_empty() {
            return self.score(Point::new());
        }
        if !(0..self.group.trials.len()).any(|at| self.counts(at, false)) {
            let message = format!("`{}` has no response to fit", self.group.name);
            return Err(misuse(message, "leave that group out with --where, or hold out fewer trials"));
        }
        let (profile, mut outcome, noise) = self.search()?;
        let fit = &mut outcome.fit;
        fit.values = Some(self.intervals(&profile));
        for (at, key) in self.keys.iter().enumerate() {
            let name = &key.name;
            fit.cautions.push(match (profile.ends[at], profile.partners[at]) {
                _ if !profile.has_effect[at] => format!("`{name}` has no effect on the likelihood"),
                ([None, None], _) => format!("the data do not pin `{name}` down: every value within its bounds fits"),
                (_, Some(other)) => {
                    format!("the data hardly tell `{name}` from `{}`, which can make up for it", self.keys[other].name)
                }
                _ => continue,
            });
            fit.unidentified.push(name.clone());
        }
        if noise > MAX_SEARCH_NOISE {
            fit.cautions
                .push("the search was noisy, so estimates and intervals are rough: give more --particles".into());
        }
        Ok(outcome)
    }

    fn intervals(&self, profile: &Profile) -> IndexMap<String, Interval> {
        let interval = |(at, key): (usize, &Key)| {
            let [low, high] = profile.ends[at].map(|end| end.map(|share| key.value(share)));
            let estimate = profile.has_effect[at].then(|| key.value(profile.peak.at[at]));
            let reaches_bound = low.is_none() || high.is_none();
            let (low, high) = (low.unwrap_or(key.low), high.unwrap_or(key.high));
            (key.name.clone(), Interval { estimate, low, high, reaches_bound, truth: None })
        };
        self.keys.iter().enumerate().map(interval).collect()
    }

    fn counts(&self, at: usize, is_held_out: bool) -> bool {
        let trial = &self.group.trials[at];
        trial.is_held_out == is_held_out && self.task.layout().is_observed(trial)
    }

    /// The likelihood at some values, on seeds that no search has seen.
    pub fn score(&self, point: Point) -> Result<Outcome> {
        let (options, trials) = (&self.spec.options, &self.group.trials);
        let precision =
            options.precision.unwrap_or(if self.keys.is_empty() { PRECISION } else { PRECISION_AFTER_SEARCH });
        let effort = Effort { precision, particles: options.particles };
        let passes = Passes::run(self.task, &point, trials, effort, self.seed.of("score"))?;
        let logs = passes.logs();
        let [fitted, held_out] = [false, true].map(|is_held_out| {
            let counted = || (0..trials.len()).filter(|&at| self.counts(at, is_held_out));
            let standard_error = passes.error(|at| self.counts(at, is_held_out));
            HeldOut {
                trials: counted().count(),
                log_likelihood: counted().map(|at| logs[at]).sum::<f64>() + 0.0,
                standard_error,
            }
        });
        let mut cautions = Vec::new();
        if options.particles.is_none() && passes.error(|_| true) > 2.0 * precision {
            cautions.push(format!(
                "the standard error is above {precision}, and the log likelihood may be too low: give more --particles"
            ));
        }
        let surest = passes.all.iter().min_by_key(|pass| pass.unmatched.len());
        if let Some(unmatched @ [first, ..]) = surest.map(|pass| &pass.unmatched[..]) {
            cautions.push(format!(
                "the model has no way to make {}, the first in {}. It went on from its own, so the trial must take \
                 its feedback from the row",
                count(unmatched.len(), "response"),
                self.task.layout().place(&trials[*first])
            ));
        }
        let has_time_noise = self.task.fixed.iter().chain(&point).any(|(key, _)| key == TIME_NOISE);
        if surest.is_some_and(|pass| pass.blurred > 0) && !has_time_noise {
            cautions.push(
                "some times owe nothing to a noisy retrieval, so their density rests on --time-noise: set or fit it"
                    .into(),
            );
        }
        let (deviance, free) = (-2.0 * fitted.log_likelihood + 0.0, self.keys.len() as f64);
        let fit = GroupFit {
            name: self.group.name.clone(),
            trials: fitted.trials,
            missing: trials.len() - fitted.trials - held_out.trials,
            log_likelihood: fitted.log_likelihood,
            standard_error: fitted.standard_error,
            aic: deviance + 2.0 * free,
            bic: deviance + free * (fitted.trials.max(1) as f64).ln(),
            held_out: options.hold_out.is_some().then_some(held_out),
            particles: if passes.all.len() == 1 { 0 } else { passes.particles },
            values: (!self.spec.vary.is_empty()).then(IndexMap::new),
            unidentified: Vec::new(),
            cautions,
        };
        Ok(Outcome { fit, point, logs })
    }

    /// One pass, which keeps the log probabilities of only the trials that are fitted.
    fn pass(&self, shares: &[f64], particles: usize, seed: Seed, purpose: Purpose) -> Result<Pass> {
        let last = self.group.trials.iter().rposition(|trial| !trial.is_held_out).unwrap_or(0);
        let pass =
            Filter::pass(self.task, &point(self.keys, shares), &self.group.trials[..=last], particles, seed, purpose)?;
        let fitted = pass.logs.iter().enumerate().filter(|(at, _)| self.counts(*at, false));
        Ok(Pass { logs: fitted.map(|(_, log)| *log).collect(), ..pass })
    }

    /// A pass of the search, unless the model fails there. All have one seed, so that the noise changes little between.
    fn attempt(&self, shares: &[f64], particles: usize, purpose: Purpose) -> Result<Option<Pass>> {
        match self.pass(shares, particles, self.seed.of("search"), purpose) {
            Err(fault) if is_fatal(&fault) => Err(fault),
            other => Ok(other.ok()),
        }
    }

    /// How many particles a search around some values needs, and the noise that is left with those.
    fn pilot(&self, shares: &[f64]) -> Result<(usize, f64)> {
        let (seed, given) = (self.seed.of("pilot"), self.spec.options.particles);
        let pass = |particles, seed| self.pass(shares, particles, seed, Purpose::Search(None));
        let mut particles = given.unwrap_or(1);
        if !pass(particles, seed)?.is_sampled {
            return Ok((particles, 0.0));
        }
        loop {
            let sum = |number| Ok(pass(particles, seed.nth(number as u64))?.logs.iter().sum());
            let noise = deviation(&for_each(PILOT_PASSES, sum)?);
            if given.is_some() || noise <= SEARCH_NOISE || particles == MAX_SEARCH_PARTICLES {
                return Ok((particles, noise));
            }
            particles = (particles * ((noise / SEARCH_NOISE).powi(2).ceil() as usize).min(PILOT_PARTICLES))
                .min(MAX_SEARCH_PARTICLES);
        }
    }

    /// Spots from all over the ranges, the highest first, and the outline that they agree on.
    fn survey(&self, count: usize) -> Result<(Vec<Spot>, Outline)> {
        let endings = Mutex::new(Vec::new());
        let logs = |shares: &[f64]| {
            let Some(pass) = self.attempt(shares, 1, Purpose::Survey)? else { return Ok(None) };
            endings.lock().unwrap_or_else(PoisonError::into_inner).push(pass.endings);
            Ok(Some(pass.logs))
        };
        let spots = Surface { keys: self.keys, logs: &logs, noise: 0.0 }.survey(count)?;
        Ok((spots, Outline::of(&endings.into_inner().unwrap_or_else(PoisonError::into_inner))))
    }

    /// The peak with its width, the likelihood there, and the noise that the search had.
    fn search(&self) -> Result<(Profile, Outcome, f64)> {
        let starts = self.spec.search.starts.unwrap_or(STARTS);
        let (surveyed, outline) = self.survey(MIN_SURVEYED + self.keys.len() + starts)?;
        // If the model fails everywhere, this gives its fault.
        let (particles, noise) = self.pilot(&surveyed[0].at)?;
        let climb = |outline: Option<&Outline>, particles: usize, noise: f64| -> Result<_> {
            let logs =
                |shares: &[f64]| Ok(self.attempt(shares, particles, Purpose::Search(outline))?.map(|it| it.logs));
            let surface = Surface { keys: self.keys, logs: &logs, noise };
            let starts = for_each(starts, |at| surface.spot(surveyed[at].at.iter().copied()))?;
            let profile = Profile::of(&surface, surface.peak(&starts)?)?;
            let outcome = self.score(point(self.keys, &profile.peak.at))?;
            let miss = (profile.peak.logs.iter().sum::<f64>() - outcome.fit.log_likelihood).abs();
            Ok(((profile, outcome, noise), miss))
        };
        if particles == 1 && noise < NO_NOISE {
            let (found, miss) = climb(Some(&outline), particles, noise)?;
            if miss < MAX_OUTLINE_ERROR {
                return Ok(found);
            }
        }
        let (found, miss) = climb(None, particles, noise)?;
        if miss < MAX_SEARCH_ERROR + 4.0 * noise || self.spec.options.particles.is_some() {
            return Ok(found);
        }
        // The pilot has missed some rare draw that matters.
        let ((profile, outcome, noise), miss) = climb(None, MAX_SEARCH_PARTICLES, noise.max(SEARCH_NOISE))?;
        Ok((profile, outcome, noise.max(miss)))
    }
}
