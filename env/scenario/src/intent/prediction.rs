//! What reaches the predictor, and what it makes of one group in one window.

use std::sync::Arc;

use mindfield_anticipation::geometry::Point;
use mindfield_anticipation::intent::{Motion, position_at};
use mindfield_world::Vec2;

use super::outlook::Outlook;
use super::settings::Settings;
use crate::simulation::{Observations, Simulation};

/// A target is named beside the winner's if it has this share of its probability, or is this near its confidence.
const NAMED_SHARE: f64 = 0.3;
const NAMED_MARGIN: f64 = 1e-3;

/// All that reaches the judging of windows from the running simulation.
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

/// What was made of one group at the end of one window, or of one step of the particles.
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
    /// Whether nothing of the opponents has been perceived yet, so that no hypothesis wins.
    pub is_blind: bool,
    /// The value of each of [`Settings::estimates`].
    pub values: Vec<f64>,
    /// Each unit's path under the winner, if there is one, with a point every `step` seconds.
    pub paths: Vec<Vec<Point>>,
    pub step: f64,
    /// The particles' futures.
    pub outlook: Option<Arc<Outlook>>,
    /// Each unit's motion at constant velocity, if it is being watched. One that is not has a path.
    pub straight: Vec<Option<Motion>>,
    /// How many hypotheses were rolled out, and how many rollouts that took with all their variants.
    pub hypotheses: usize,
    pub rollouts: usize,
    /// What their minds warned of, each with its code.
    pub warnings: Vec<(String, &'static str)>,
}

impl Prediction {
    /// The leading hypothesis, unless nothing fits.
    pub fn winner(&self) -> Option<Hypothesis> {
        let &(best, _) = self.ranking.first().filter(|_| !self.is_blind)?;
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
        match self.straight[member].filter(|_| self.paths.is_empty() || self.winner().is_none()) {
            Some(straight) => straight.at(time.min(self.time + settings.horizon)),
            None => position_at(&self.paths[member], self.step, time - self.time),
        }
    }
}

/// What the minds of a hypothesis have warned of. To have no route says nothing against rules whose bodies keep being moved.
pub(super) fn warnings_of(simulation: &Simulation) -> impl Iterator<Item = (String, &'static str)> {
    let telling = simulation.warnings.iter().filter(|(_, code)| **code != "buffer::no_route");
    telling.map(|(line, code)| (format!("in a hypothesis: {line}"), *code))
}
