//! The particles of one hypothesis: keeping them run ahead, renewing them, and finding the truth again when it is lost.
//!
//! Invariant: in the long run it simulates a fixed number of frames for each particle and step, whatever is observed.

use mindfield_embodied::Stream;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Particles;
use rand::Rng;

use super::clue::{Clue, Topic};
use super::particle::{Origin, Particle};
use super::phases::Phases;
use crate::intent::knowledge::Knowledge;
use crate::intent::prediction::Hypothesis;
use crate::intent::settings::Settings;

/// The frames that each particle earns in a step for children, and for starting afresh.
const FOR_CHILDREN: f64 = 0.9;
const FOR_RECOVERY: f64 = 0.15;
/// What it earns for children before any news, when they serve only to keep up with the side's own moves.
const WHILE_QUIET: f64 = 0.15;
/// The share of the fit that each piece of news replaces.
const FIT_RATE: f64 = 0.25;
/// The weight that a particle gets which has been started afresh: from an entry, and from the latest news.
const RETRACED: f64 = 0.4;
const IMPROVISED: f64 = 0.1;
/// The most seconds of earnings that are saved up for children.
const MAX_SAVED: f64 = 6.0;
/// The frames that a particle runs in a step at no charge.
const FREE_FRAMES: usize = 2;
/// A particle with less weight than this never runs more.
const LIGHT: f64 = 0.03;

#[derive(Clone)]
pub(super) struct Population {
    pub hypothesis: Hypothesis,
    pub particles: Particles<Particle>,
    /// The recent mean logarithm of how much better it has explained the news than wandering would.
    fit: f64,
    /// The frames that it may still spend on children, and on starting afresh.
    credit: f64,
    savings: f64,
    /// How many runs it has started at an entry.
    entered: usize,
    random: Stream,
}

impl Population {
    pub fn new(
        hypothesis: Hypothesis,
        count: usize,
        known: &Knowledge,
        settings: &Settings,
        mut random: Stream,
    ) -> Result<Self, Diagnostic> {
        let first = random.random_range(0..settings.prior.entries.len().max(1));
        let born = |number| Particle::new(hypothesis, Origin::Entry(number), known, settings, &mut random);
        let born = (first..first + count).map(born).collect::<Result<Vec<_>, _>>()?;
        let mut particles = Vec::with_capacity(count);
        for mut particle in born {
            particle.run.extend(particle.needed(settings), settings)?;
            particles.push((1.0 / count as f64, particle));
        }
        let particles = particles.into_iter().collect();
        Ok(Self { hypothesis, particles, fit: 0.0, credit: 0.0, savings: 0.0, entered: first + count, random })
    }

    /// Changes each particle, and not its weight.
    pub fn each(&mut self, mut change: impl FnMut(&mut Particle)) {
        self.particles.weigh(|particle| (change(particle), 1.0).1);
    }

    /// Gives the probability of an observation that was made `lag` frames ago.
    pub fn weigh(&mut self, clue: &mut Clue, lag: usize) -> f64 {
        let probability = self.particles.weigh(|particle| particle.weigh(clue, lag));
        clue.if_unlisted.inspect(|rival| self.fit += FIT_RATE * ((probability / rival).ln() - self.fit));
        probability
    }

    /// Whether its particles explain the news worse than wandering does.
    pub fn is_lost(&self) -> bool {
        self.fit < 0.0
    }

    /// Earns one step's frames for `quota` particles, and runs each as far as its forecast needs.
    pub fn run_ahead(&mut self, quota: usize, is_alerted: bool, settings: &Settings) -> Result<(), Diagnostic> {
        let (earned, most) = (quota as f64, quota as f64 * settings.frames(MAX_SAVED) as f64);
        let for_children = if is_alerted { FOR_CHILDREN } else { WHILE_QUIET };
        self.credit = (self.credit + for_children * earned).min(most.max(settings.frames_ahead() as f64));
        self.savings = (self.savings + FOR_RECOVERY * earned).min(20.0 * most);
        let mut particles = Vec::from_iter(std::mem::take(&mut self.particles));
        for (weight, particle) in &mut particles {
            let is_hurried = *weight >= LIGHT && self.credit > -most;
            let limit = if is_hurried { usize::MAX } else { particle.run.last() + FREE_FRAMES };
            let frames = particle.run.extend(particle.needed(settings).min(limit), settings)?;
            self.credit -= frames.saturating_sub(FREE_FRAMES) as f64;
        }
        self.particles = particles.into_iter().collect();
        Ok(())
    }

    /// Gives the heavy particles children as far as its credit goes, and resamples them all down to `quota`.
    pub fn renew(&mut self, quota: usize, known: &Knowledge, settings: &Settings) -> Result<(), Diagnostic> {
        if self.is_lost() {
            self.recover(known, settings)?;
        }
        let parents = Vec::from_iter(std::mem::take(&mut self.particles));
        let total: f64 = parents.iter().map(|(weight, _)| weight).sum();
        let births = (self.credit / settings.frames_ahead() as f64).clamp(0.0, quota as f64).round();
        // Children are only planned until they have survived the resampling, since a child costs a run.
        let (mut planned, mut due) = (Vec::new(), self.random.random::<f64>());
        for (index, (weight, _)) in parents.iter().enumerate() {
            due += births * weight / total;
            let children = due.floor();
            due -= children;
            planned.extend((0..=children as usize).map(|nth| (weight / total / (children + 1.0), (index, nth > 0))));
        }
        let mut planned: Particles<_> = planned.into_iter().collect();
        planned.resample(quota, self.random.random());
        let (mut next, mut kept) = (Vec::new(), vec![0.0; parents.len()]);
        for (weight, (index, is_child)) in planned {
            if is_child {
                let mut child = parents[index].1.child(self.is_lost(), known, settings, &mut self.random)?;
                self.credit -= child.run.extend(child.needed(settings), settings)? as f64;
                next.push((weight, child));
            } else {
                kept[index] = weight;
            }
        }
        self.particles = kept.into_iter().zip(parents.into_iter().map(|(_, parent)| parent)).chain(next).collect();
        self.each(|particle| particle.forget(settings));
        Ok(())
    }

    /// Adds a particle that owes nothing to the others: one that has gone the whole way from an entry, if the savings
    /// allow and some stretch of it fits the recent news, and else one with fresh minds where the news is.
    fn recover(&mut self, known: &Knowledge, settings: &Settings) -> Result<(), Diagnostic> {
        let Some(news) = known.latest_news().filter(|news| known.time - news <= 2.0 * settings.window) else {
            return Ok(());
        };
        let length = settings.frames(1.2 * (known.time - settings.prior.start[0]).max(0.0)) + 1;
        let mut found = None;
        if self.savings >= length as f64 {
            self.savings -= length as f64;
            found = self.retrace(length, known, settings)?.map(|particle| (RETRACED, particle));
        }
        if found.is_none() && known.time - news <= settings.window && self.credit > 0.0 {
            found =
                Some((IMPROVISED, Particle::new(self.hypothesis, Origin::News, known, settings, &mut self.random)?));
        }
        if let Some((weight, mut particle)) = found {
            self.credit -= particle.run.extend(particle.needed(settings), settings)? as f64;
            let others = std::mem::take(&mut self.particles).into_iter().map(|(own, it)| (own * (1.0 - weight), it));
            self.particles = others.chain([(weight, particle)]).collect();
        }
        Ok(())
    }

    /// Runs the hypothesis from the next entry with nobody in its way, and looks for the recent news along it.
    fn retrace(
        &mut self,
        length: usize,
        known: &Knowledge,
        settings: &Settings,
    ) -> Result<Option<Particle>, Diagnostic> {
        self.entered += 1;
        let origin = Origin::Unopposed(self.entered);
        let mut particle = Particle::new(self.hypothesis, origin, known, settings, &mut self.random)?;
        particle.run.extend(length, settings)?;
        particle.phases = Phases::even(0, length);
        let (mut time, mut fit) = (known.recent.front().map_or(known.time, |oldest| oldest.time), self.fit);
        let mut advance = |particle: &mut Particle, until: f64| {
            let steps = settings.frames(until - std::mem::replace(&mut time, until));
            (0..steps).for_each(|_| particle.phases.advance(0.5, length));
        };
        for percept in &known.recent {
            advance(&mut particle, percept.time);
            for mut clue in Clue::all(percept, settings.prior.step, known, settings) {
                if !matches!(clue.subject.topic, Topic::Losses | Topic::Doors) {
                    let probability = particle.weigh(&mut clue, 0);
                    clue.if_unlisted.inspect(|rival| fit += FIT_RATE * ((probability / rival).ln() - fit));
                }
            }
        }
        advance(&mut particle, known.time);
        (fit > self.fit).then(|| particle.child(false, known, settings, &mut self.random)).transpose()
    }
}
