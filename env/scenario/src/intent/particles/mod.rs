//! A particle filter over whole simulations of the opposing team.
//!
//! A particle is a *run*, which is simulated once and kept `horizon` seconds ahead, and a probability for each of the
//! run's frames being the present. So a forecast only reads frames that exist, and an unknown start or pace costs no
//! simulation. In each step the probabilities move on and are weighed by the side's percepts. In each window the heavy
//! particles have children, which branch off at the present with the side's own minds and bodies as they truly are.
//!
//! Invariant: it is handed [`Briefing`]s, never the simulation.

mod clue;
mod odds;
mod particle;
mod phases;
mod population;
mod run;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use mindfield_embodied::{Facts, stream};
use mindfield_grammar::Diagnostic;

use self::clue::Clue;
pub(super) use self::clue::{Subject, Topic};
pub(super) use self::odds::Entry;
use self::odds::Odds;
use self::particle::Particle;
use self::population::Population;
use super::knowledge::Knowledge;
use super::outlook::{Future, Outlook};
use super::prediction::{Hypothesis, Prediction};
use super::senses::Briefing;
use super::settings::Settings;
use crate::plane::in_plane;
use crate::simulation::Member;

/// The chance that news finds the opponents anywhere along a run: at the least, and more for each second without any.
const JUMP: f64 = 0.001;
const JUMP_RATE: f64 = 0.001;
/// A hypothesis has particles in proportion to this power of its probability, so that an unlikely one can catch up.
const ALLOTMENT: f64 = 0.8;
/// The most futures in a forecast, and how many an option is tried in.
const FUTURES: usize = 100;
const TRIALS: usize = 6;

/// How an option turns out, as means over the particles in which it was tried.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Consequences {
    /// The share in which the one who asked is still up.
    pub survival: f64,
    /// How many more of its side fall, and of the opponents.
    pub losses: f64,
    pub felled: f64,
}

#[derive(Clone)]
pub(super) struct Filter {
    pub known: Knowledge,
    /// One for each hypothesis, from the first briefing on.
    populations: Vec<Population>,
    odds: Odds,
    renewed_at: f64,
    /// How many of either side were known to be up then.
    standing: usize,
}

impl Filter {
    pub fn new(settings: &Settings) -> Self {
        let odds = Odds::new(settings.hypotheses(settings.contacts.len()).len());
        Self { known: Knowledge::new(settings), populations: Vec::new(), odds, renewed_at: 0.0, standing: 0 }
    }

    /// Takes in one step, and predicts from there.
    pub fn update(&mut self, briefing: Briefing, settings: &Settings) -> Result<Prediction, Diagnostic> {
        let (time, percepts) = (briefing.time, self.known.open(briefing, settings));
        if self.populations.is_empty() {
            percepts.iter().for_each(|percept| self.known.add(percept));
            self.populate(settings)?;
            return Ok(self.predict(settings));
        }
        let hazard = settings.prior.hazard(time);
        for population in &mut self.populations {
            population.each(|particle| particle.phases.advance(hazard, particle.run.last()));
        }
        for percept in percepts {
            let gap = (percept.time - self.known.latest_news().unwrap_or(f64::NEG_INFINITY)).max(settings.prior.step);
            self.known.add(&percept);
            let clues = Clue::all(&percept, gap, &self.known, settings);
            if clues.iter().any(|clue| clue.if_unlisted.is_some()) {
                let share = (JUMP + JUMP_RATE * gap).min(0.1);
                self.populations.iter_mut().for_each(|population| population.each(|particle| particle.loosen(share)));
            }
            let lag = settings.frames(time - percept.time);
            for mut clue in clues {
                let each: Vec<_> = self.populations.iter_mut().map(|it| it.weigh(&mut clue, lag)).collect();
                self.odds.add(percept.time, clue.subject, &each, clue.if_unlisted);
            }
        }
        let has_lost = std::mem::replace(&mut self.standing, count_standing(&self.known)) > self.standing;
        let is_due = has_lost || time - self.renewed_at >= settings.window - 1e-6;
        self.renewed_at = if is_due { time } else { self.renewed_at };
        for (quota, population) in self.quotas(settings).into_iter().zip(&mut self.populations) {
            if is_due && self.known.lead().is_some() {
                population.renew(quota, &self.known, settings)?;
            }
            population.run_ahead(quota, self.known.alerted_at.is_some(), settings)?;
        }
        Ok(self.predict(settings))
    }

    fn populate(&mut self, settings: &Settings) -> Result<(), Diagnostic> {
        let hypotheses = settings.hypotheses(settings.contacts.len());
        for ((hypothesis, count), number) in hypotheses.into_iter().zip(self.quotas(settings)).zip(0..) {
            let random = stream(settings.seed.of("particles").nth(number));
            self.populations.push(Population::new(hypothesis, count, &self.known, settings, random)?);
        }
        Ok(())
    }

    /// How many particles each hypothesis has.
    fn quotas(&self, settings: &Settings) -> Vec<usize> {
        let claims: Vec<_> = self.odds.if_listed().iter().map(|share| share.powf(ALLOTMENT)).collect();
        let each = settings.prior.particles as f64 / claims.iter().sum::<f64>();
        claims.iter().map(|claim| ((claim * each).round() as usize).max(1)).collect()
    }

    /// Every particle with its probability and its hypothesis.
    fn particles(&self) -> impl Iterator<Item = (f64, Hypothesis, &Particle)> {
        self.populations.iter().zip(self.odds.if_listed()).flat_map(|(population, share)| {
            population.particles.all().iter().map(move |(weight, it)| (share * weight, population.hypothesis, it))
        })
    }

    /// About `count` evenly spaced draws of a particle and its present frame, each with the share that fell on it.
    fn sample(&self, count: usize) -> Vec<(f64, Hypothesis, &Particle, usize)> {
        let (mut drawn, mut due) = (Vec::new(), 0.5);
        for (weight, hypothesis, particle) in self.particles() {
            for (frame, chance) in particle.phases.all() {
                due += weight * chance * count as f64;
                let draws = due.floor();
                due -= draws;
                drawn.extend((draws > 0.0).then_some((draws / count as f64, hypothesis, particle, frame)));
            }
        }
        drawn
    }

    fn predict(&self, settings: &Settings) -> Prediction {
        let (known, time, step) = (&self.known, self.known.time, settings.prior.step);
        let future = |(weight, hypothesis, particle, now): (f64, Hypothesis, &Particle, usize)| Future {
            weight,
            combination: hypothesis.combination,
            frames: (now..=now + settings.frames_ahead()).map(|frame| Arc::clone(particle.run.frame(frame))).collect(),
        };
        let outlook = Outlook { time, step, futures: self.sample(FUTURES).into_iter().map(future).collect() };
        let units: Vec<_> = (0..settings.contacts.len()).collect();
        let path = |unit: &usize| {
            let frames = outlook.central(*unit, time + settings.horizon).into_iter().flat_map(|it| &it.frames);
            frames.map(|frame| in_plane(frame.poses[*unit].position)).collect()
        };
        let is_watched =
            |unit: usize| known.seen[unit].is_some_and(|it| it.seen.up && time - it.seen.time <= settings.gap);
        let mut probabilities = self.odds.all();
        let unknown = probabilities.pop();
        let mut ranking: Vec<_> = self.hypotheses().zip(probabilities).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mean = |index: usize| self.particles().map(|(weight, _, particle)| weight * particle.values[index]).sum();
        Prediction {
            time,
            leader: known.lead().unwrap_or(0),
            ranking,
            unknown,
            is_blind: known.alerted_at.is_none(),
            values: (0..settings.estimates.len()).map(mean).collect(),
            paths: units.iter().map(path).collect(),
            step,
            straight: units.iter().map(|unit| known.straight(*unit).filter(|_| is_watched(*unit))).collect(),
            units,
            hypotheses: self.populations.len(),
            rollouts: self.particles().count(),
            warnings: self.particles().flat_map(|(.., particle)| particle.warnings()).collect(),
            outlook: Some(Arc::new(outlook)),
        }
    }

    /// The hypotheses, in the order of an [`Entry`]'s changes.
    pub fn hypotheses(&self) -> impl Iterator<Item = Hypothesis> {
        self.populations.iter().map(|population| population.hypothesis)
    }

    /// The latest observations that moved a probability, oldest first.
    pub fn account(&self) -> impl Iterator<Item = &Entry> {
        self.odds.account()
    }

    /// Runs some particles ahead, with these changes to the goal of one of the side. Every option meets the same luck.
    pub fn try_option(
        &self,
        asker: &Member,
        changes: &Facts,
        seconds: f64,
        settings: &Settings,
    ) -> Result<Consequences, Diagnostic> {
        let (mut all, agent) = (Consequences::default(), asker.body.id.index());
        let draws = self.sample(TRIALS).into_iter().flat_map(|(share, _, particle, now)| {
            std::iter::repeat_n((particle, now), (share * TRIALS as f64).round() as usize)
        });
        for ((particle, now), number) in draws.zip(0..) {
            let seed = settings.seed.of("option").nth(number);
            let (mut simulation, ..) = particle.resume(now, &self.known, settings, seed)?;
            simulation.graft(asker);
            simulation.reseed(seed);
            let mind = &mut simulation.agents_mut()[agent];
            super::question::cut_off(mind.session_mut());
            (!changes.0.is_empty()).then(|| mind.give_goal(changes));
            let standing = |simulation: &crate::Simulation| {
                [&settings.own, &settings.contacts]
                    .map(|side| side.iter().filter(|it| simulation.is_up(it.agent)).count())
            };
            let before = standing(&simulation);
            (0..settings.frames(seconds)).try_for_each(|_| run::step(&mut simulation, settings).map(drop))?;
            let [losses, felled] =
                [0, 1].map(|side| (before[side] - standing(&simulation)[side]) as f64 / TRIALS as f64);
            all.survival += f64::from(simulation.is_up(agent)) / TRIALS as f64;
            (all.losses, all.felled) = (all.losses + losses, all.felled + felled);
        }
        Ok(all)
    }
}

fn count_standing(known: &Knowledge) -> usize {
    let own = known.members().flatten().filter(|member| member.body.alive());
    own.count() + (0..known.seen.len()).filter(|unit| known.is_up(*unit)).count()
}
