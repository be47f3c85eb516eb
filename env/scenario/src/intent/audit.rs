//! The predictor's metrics: its claims, held against the true state. Nothing here informs a mind or the predictor.

use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_anticipation::geometry::{Point, distance};
use mindfield_embodied::symbol_of;
use mindfield_grammar::Source;

use super::prediction::Prediction;
use super::predictor::Predictor;
use super::settings::{Method, Settings};
use crate::figure::{Figure, Series};
use crate::mean::Mean;
use crate::plane::in_plane;
use crate::simulation::Simulation;

pub(super) const METRICS: &[&str] = &[
    "accuracy",
    "unknown",
    "position_error",
    "straight_error",
    "correct",
    "named_alone",
    "hypotheses",
    "rollouts",
    "saved",
    "notice",
    "nearest_notice",
    "recognised",
    "recognised_at",
];

/// Seconds between looks at the true goals, and between the points of the report's curve.
const LOOK: f64 = 0.5;
const CURVE_STEP: f64 = 2.5;
/// Seconds before an arrival at which its target should be the only one named.
const NOTICE: f64 = 5.0;

/// The running means.
#[derive(Clone, Default)]
pub(super) struct Audit {
    accuracy: Mean,
    unknown: Mean,
    /// Of the winner's path, and of constant velocity.
    errors: [Mean; 2],
    correct: Mean,
    named_alone: Mean,
    /// Of the likeliest target, and of the nearest.
    notices: [Mean; 2],
    hypotheses: Mean,
    rollouts: Mean,
    /// Predictions whose horizon has yet to come.
    open: VecDeque<Arc<Prediction>>,
    /// For each contact, the target that was the only one named at each recent look.
    sole: Vec<VecDeque<(f64, Option<usize>)>>,
    /// For each contact, its likeliest target and its nearest, each with the time since which it has been that.
    favourites: Vec<[(Option<usize>, f64); 2]>,
    /// For each contact, since when its true hypothesis has led, if it did at the last look at which the contact was up.
    recognised: Vec<Option<f64>>,
    /// For each contact and combination, whether the contact has the combination's rule files.
    has_rules: Vec<Vec<Option<bool>>>,
    /// The accuracy in each step of time.
    curve: Vec<Mean>,
    next_look: f64,
}

impl Audit {
    pub fn new(settings: &Settings) -> Self {
        let count = settings.contacts.len();
        let has_rules = vec![vec![None; settings.combinations.len()]; count];
        Self {
            sole: vec![VecDeque::new(); count],
            favourites: vec![Default::default(); count],
            recognised: vec![None; count],
            has_rules,
            ..Self::default()
        }
    }

    /// Takes one tick into account, with the predictions that became known in it.
    pub fn follow(&mut self, predictor: &Predictor, news: &[Arc<Prediction>], simulation: &Simulation) {
        let (settings, time) = (&*predictor.settings, simulation.time());
        for prediction in news {
            self.hypotheses.add(prediction.hypotheses as f64);
            self.rollouts.add(prediction.rollouts as f64);
            self.open.push_back(Arc::clone(prediction));
        }
        while let Some(due) = self.open.pop_front_if(|open| open.time + settings.horizon <= time + 1e-6) {
            for (member, agent) in due.units.iter().map(|unit| settings.contacts[*unit].agent).enumerate() {
                let Some(straight) = due.straight[member] else { continue };
                let error = |predicted: Point| distance(predicted, in_plane(simulation.position(agent)));
                self.errors[0].add(error(due.position(member, time, settings)));
                self.errors[1].add(error(straight.at(time)));
            }
        }
        if time + 1e-6 < self.next_look {
            return;
        }
        self.next_look = time + LOOK;
        let step = (time / CURVE_STEP) as usize;
        self.curve.resize(step + 1, Mean::default());
        for unit in (0..settings.contacts.len()).filter(|unit| simulation.is_up(settings.contacts[*unit].agent)) {
            let verdict = predictor.verdict(unit);
            let is_right = verdict.is_some_and(|(_, won)| self.is_true(unit, won.combination, settings, simulation));
            self.recognised[unit] = is_right.then(|| self.recognised[unit].unwrap_or(time));
            self.accuracy.add(is_right);
            self.curve[step].add(is_right);
            self.unknown.add(verdict.is_none());
            let at = simulation.position(settings.contacts[unit].agent);
            let standing = (0..settings.targets.len()).filter(|target| predictor.standing[*target]);
            let nearest = standing.min_by_key(|target| settings.targets[*target].position.distance(at).to_bits());
            for (favourite, now) in self.favourites[unit].iter_mut().zip([predictor.named(unit).next(), nearest]) {
                *favourite = if favourite.0 == now { *favourite } else { (now, time) };
            }
            let (sole, mut named) = (&mut self.sole[unit], predictor.named(unit));
            sole.push_back((time, named.next().filter(|_| named.next().is_none())));
            sole.pop_front_if(|(then, _)| time - *then > 2.0 * NOTICE);
        }
    }

    /// Whether a contact has a combination's rule files and the goal that its models give, and the same does not hold
    /// for one that adds more files to those. A particle is a whole mind, so for those it must have no other file.
    fn is_true(&mut self, unit: usize, combination: usize, settings: &Settings, simulation: &Simulation) -> bool {
        let agent = &simulation.agents()[settings.contacts[unit].agent];
        let sources = |combination: usize| settings.combinations[combination].mind.sources();
        let includes =
            |all: &[Source], some: &[Source]| some.iter().all(|one| all.iter().any(|it| it.text() == one.text()));
        let mut fits = |combination: usize| {
            let has_rules = self.has_rules[unit][combination].get_or_insert_with(|| {
                let (own, supposed) = (agent.template().sources(), sources(combination));
                includes(own, supposed) && (settings.method != Method::Particles || includes(supposed, own))
            });
            let mut marks = settings.combinations[combination].marks.0.iter();
            *has_rules && marks.all(|(slot, value)| agent.goal_slot_is(symbol_of(slot), value))
        };
        let mut longer = (0..settings.combinations.len()).filter(|it| sources(*it).len() > sources(combination).len());
        fits(combination) && !longer.any(|other| fits(other) && includes(sources(other), sources(combination)))
    }

    /// Notes that a contact has reached a target, which counts if that is the `target` of its goal.
    pub fn arrive(&mut self, predictor: &Predictor, unit: usize, target: usize, simulation: &Simulation) {
        let settings = &predictor.settings;
        let meant = simulation.agents()[settings.contacts[unit].agent].goal_slot(symbol_of("target"));
        if meant.is(symbol_of(&settings.targets[target].name)) {
            self.correct.add(predictor.named(unit).any(|named| named == target));
            for (notice, (favourite, since)) in self.notices.iter_mut().zip(self.favourites[unit]) {
                notice.add(if favourite == Some(target) { simulation.time() - since } else { 0.0 });
            }
            let before = self.sole[unit].iter().rfind(|(then, _)| *then <= simulation.time() - NOTICE + 1e-6);
            self.named_alone.add(before.is_some_and(|(_, sole)| *sole == Some(target)));
        }
    }

    pub fn metric(&self, name: &str, predictor: &Predictor) -> Option<f64> {
        let (mut saved, mut recognised) = (Mean::default(), Mean::default());
        predictor.standing.iter().for_each(|stands| saved.add(*stands));
        // Those who fell early say nothing of how the trial ended.
        let last = self.sole.iter().filter_map(|looks| Some(looks.back()?.0)).fold(0.0, f64::max);
        let lasted =
            || self.recognised.iter().zip(&self.sole).filter(|(_, looks)| looks.back().is_some_and(|it| it.0 == last));
        lasted().for_each(|(since, _)| recognised.add(since.is_some()));
        if name == "recognised_at" {
            return lasted().map(|(since, _)| *since).reduce(|a, b| Some(a?.max(b?))).flatten();
        }
        let Self { accuracy, unknown, errors, correct, named_alone, hypotheses, rollouts, .. } = *self;
        let [[error, straight], [notice, nearest]] = [errors, self.notices];
        let means = [accuracy, unknown, error, straight, correct, named_alone, hypotheses, rollouts, saved];
        let means = [&means[..], &[notice, nearest, recognised]].concat();
        means.get(METRICS.iter().position(|known| *known == name)?)?.value()
    }

    /// Accuracy over time, where there is more than one combination to choose from.
    pub fn figures(&self, settings: &Settings, suffix: &str) -> Vec<Figure> {
        let steps =
            self.curve.iter().zip(0..).filter_map(|(mean, step)| Some([f64::from(step) * CURVE_STEP, mean.value()?]));
        let series = vec![Series { points: steps.collect(), ..Series::default() }];
        let [title, x, y] =
            [&format!("How often the true hypothesis leads{suffix}"), "time (s)", "accuracy"].map(str::to_owned);
        (settings.combinations.len() > 1).then_some(Figure::Curves { title, x, y, series }).into_iter().collect()
    }
}
