//! What reaches the predictor, and what it makes of one group in one window.

use mindfield_anticipation::geometry::Point;
use mindfield_anticipation::intent::{Motion, position_at};
use mindfield_world::Vec2;

use super::settings::Settings;
use crate::simulation::Observations;

/// A target is named beside the winner's if it has this share of its probability, or is this near its confidence.
const NAMED_SHARE: f64 = 0.3;
const NAMED_MARGIN: f64 = 1e-3;

/// All that reaches the predictor from the running simulation.
pub(super) struct Evidence<'a> {
    pub time: f64,
    pub observations: &'a Observations,
    /// For an agent of its own side: the position, the heading, and whether it is up.
    pub own: &'a (dyn Fn(usize) -> (Vec2, f32, bool) + Sync),
}

/// A combination of models, and its target if it takes one. Both are indices into the [`Settings`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Hypothesis {
    pub combination: usize,
    pub target: Option<usize>,
}

/// What was made of one group at the end of one window.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prediction {
    pub time: f64,
    /// The group, and the unit that is taken to lead it, as indices into [`Settings::contacts`].
    pub units: Vec<usize>,
    pub leader: usize,
    /// Each hypothesis with its confidence, highest first.
    pub ranking: Vec<(Hypothesis, f64)>,
    /// The probability that none is true, if the method gives probabilities.
    pub unknown: Option<f64>,
    /// The value of each of [`Settings::estimates`].
    pub values: Vec<f64>,
    /// Each unit's path under the winner, if there is one, with a point for each tick of a rollout.
    pub paths: Vec<Vec<Point>>,
    /// Each unit's motion at constant velocity.
    pub straight: Vec<Motion>,
    /// How many hypotheses were rolled out, and how many rollouts that took with all their variants.
    pub hypotheses: usize,
    pub rollouts: usize,
    /// What their minds warned of, each with its code.
    pub warnings: Vec<(String, &'static str)>,
}

impl Prediction {
    /// The leading hypothesis, unless nothing fits.
    pub fn winner(&self) -> Option<Hypothesis> {
        let &(best, _) = self.ranking.first()?;
        self.unknown.is_none_or(|unknown| self.confidence_in(best.combination) > unknown).then_some(best)
    }

    /// The confidence in a combination, whatever its target: probabilities add up, and otherwise the best counts.
    pub fn confidence_in(&self, combination: usize) -> f64 {
        let own = self.ranking.iter().filter(|(one, _)| one.combination == combination).map(|(_, score)| *score);
        own.reduce(|a, b| if self.unknown.is_some() { a + b } else { a.max(b) }).unwrap_or(0.0)
    }

    /// The winner's target, then any that the evidence cannot tell from it.
    pub fn named(&self) -> impl Iterator<Item = usize> {
        let (winner, top) = (self.winner(), self.ranking.first().map_or(0.0, |(_, score)| *score));
        let least = if self.unknown.is_some() { top * NAMED_SHARE } else { top - NAMED_MARGIN };
        let close = self.ranking.iter().take_while(move |(_, score)| *score >= least).map(|(one, _)| one);
        close.filter(move |one| Some(one.combination) == winner.map(|won| won.combination)).filter_map(|one| one.target)
    }

    /// Where the `member`th unit will be at a time: on the winner's path, or without a winner straight on.
    pub fn position(&self, member: usize, time: f64, settings: &Settings) -> Point {
        match self.paths.get(member) {
            Some(path) => position_at(path, settings.tick, time - self.time),
            None => self.straight[member].at(time.min(self.time + settings.horizon)),
        }
    }
}
