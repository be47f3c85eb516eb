//! The rollouts of one window: running them, scoring them against the tracks, and keeping to the budget.

use mindfield_anticipation::intent::{Sample, confidence, misfit, position_at};
use mindfield_grammar::Diagnostic;
use rayon::prelude::*;

use super::rollout::{Guess, Rollout, Scene};
use super::search::Aim;
use crate::intent::prediction::Hypothesis;

/// With fewer units than this in all rollouts together, other threads cost more than they save.
const PARALLEL_FROM: usize = 16;

/// One rollout of one window.
#[derive(Clone)]
pub(super) struct Attempt {
    pub combination: usize,
    pub aim: Aim,
    pub guess: Guess,
    pub rollout: Rollout,
    pub confidence: f64,
    pub misfit: f64,
}

impl Attempt {
    fn score(&mut self, scene: &Scene, tracks: &[&[Sample]]) -> Result<(), Diagnostic> {
        let (settings, count) = (scene.settings, tracks.len() as f64);
        let (start, end) = (tracks[0][0].0, tracks[0][tracks[0].len() - 1].0);
        let paths = self.rollout.run(scene, &self.guess, end - start)?;
        (self.confidence, self.misfit) = (0.0, 0.0);
        for (track, path) in tracks.iter().zip(&paths) {
            let (first, last) = (track[0], track[track.len() - 1]);
            let predicted = position_at(path, settings.tick, last.0 - start) - path[0];
            self.confidence += confidence(last.1 - first.1, predicted) / count;
            self.misfit += misfit(track, path, settings.tick, settings.tolerance) / count;
        }
        Ok(())
    }

    pub fn covers(&self, hypothesis: &Hypothesis) -> bool {
        self.combination == hypothesis.combination
            && hypothesis.target.is_none_or(|target| self.aim.covers.contains(&target))
    }
}

/// One window's attempts.
pub(super) struct Round<'a> {
    pub scene: &'a Scene<'a>,
    tracks: &'a [&'a [Sample]],
    /// Each as it was before its rollout, to make variants of.
    pub fresh: Vec<Attempt>,
    /// The best variant of each so far.
    pub attempts: Vec<Attempt>,
    pub rollouts: usize,
}

impl<'a> Round<'a> {
    /// Rolls each attempt out once.
    pub fn new(fresh: Vec<Attempt>, scene: &'a Scene<'a>, tracks: &'a [&'a [Sample]]) -> Result<Self, Diagnostic> {
        let mut round = Self { scene, tracks, fresh, attempts: Vec::new(), rollouts: 0 };
        round.attempts = round.roll_out(round.fresh.clone())?;
        Ok(round)
    }

    /// The attempts, rolled out and scored.
    pub fn roll_out(&mut self, mut attempts: Vec<Attempt>) -> Result<Vec<Attempt>, Diagnostic> {
        self.rollouts += attempts.len();
        let score = |attempt: &mut Attempt| attempt.score(self.scene, self.tracks).err();
        let faults: Vec<_> = if attempts.len() > PARALLEL_FROM.div_ceil(self.tracks.len()) {
            attempts.par_iter_mut().filter_map(score).collect()
        } else {
            attempts.iter_mut().filter_map(score).collect()
        };
        faults.into_iter().next().map_or(Ok(attempts), Err)
    }

    /// How many rollouts the budget has left.
    pub fn spare(&self) -> usize {
        self.scene.settings.budget.saturating_sub(self.rollouts)
    }

    /// The index of the attempt that fits best.
    pub fn best(&self) -> Option<usize> {
        (0..self.attempts.len()).min_by(|a, b| self.attempts[*a].misfit.total_cmp(&self.attempts[*b].misfit))
    }
}
