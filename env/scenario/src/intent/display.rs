//! Predictions for people: as text, and as layers of the replay.

use std::sync::Arc;

use indexmap::IndexMap;

use super::predictor::{Hypothesis, Prediction, Predictor};
use super::settings::Settings;
use crate::figure::{Layer, LayerFrame, Series, Shape};
use crate::plane::on_map;

/// How many hypotheses the text lists for a group, and how many groups get a plot in the replay.
const MOST_LISTED: usize = 12;
const MOST_PLOTTED: usize = 12;
/// Points that a drawn path is thinned to, and frames that a replay is thinned to.
const PATH_POINTS: usize = 12;
const MOST_FRAMES: usize = 2000;
/// Metres of radius for the ring round a named target.
const RING: f32 = 10.0;

fn label(hypothesis: Hypothesis, settings: &Settings) -> String {
    let models = settings.combinations[hypothesis.combination].label();
    hypothesis.target.map_or(models.clone(), |target| format!("{models}, to {}", settings.targets[target].name))
}

fn group_name(prediction: &Prediction, settings: &Settings) -> String {
    let first = &settings.contacts[prediction.units[0]].name;
    if prediction.units.len() == 1 { first.clone() } else { format!("{first} and {} more", prediction.units.len() - 1) }
}

/// Each group's hypotheses, the most confident first.
pub(super) fn describe(predictor: &Predictor, time: f64) -> String {
    let settings = &*predictor.settings;
    let mut text = String::new();
    for prediction in predictor.current() {
        let names: Vec<_> = prediction.units.iter().map(|unit| settings.contacts[*unit].name.as_str()).collect();
        let verdict = predictor.verdict(prediction.leader).map(|(_, winner)| label(winner, settings));
        text += &format!("{}: {}\n", names.join(" "), verdict.as_deref().unwrap_or("unknown"));
        text += &format!("  judged {:.1} s ago in {} rollouts", time - prediction.time, prediction.rollouts);
        if verdict.is_some() {
            if names.len() > 1 {
                text += &format!("; leader {}", settings.contacts[prediction.leader].name);
            }
            let dials = ["speed"].into_iter().chain(settings.varied.iter().map(String::as_str));
            text.extend(dials.zip(&prediction.values).map(|(name, value)| format!("; {name} {value:.2}")));
        }
        let listed = prediction.ranking.iter().take(MOST_LISTED).map(|(one, score)| (label(*one, settings), *score));
        let mut rows: Vec<_> = listed.chain(prediction.unknown.map(|score| ("unknown".to_owned(), score))).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        text.extend(rows.iter().map(|(label, score)| format!("\n  {score:6.3}  {label}")));
        if prediction.ranking.len() > MOST_LISTED {
            text += &format!("\n  and {} less likely", prediction.ranking.len() - MOST_LISTED);
        }
        text.push('\n');
    }
    if text.is_empty() {
        format!("no opponent has been watched for a whole window ({} s) yet\n", settings.window)
    } else {
        text
    }
}

/// What the replay shows, gathered as the simulation runs.
#[derive(Clone, Default)]
pub(super) struct Replay {
    frames: Vec<LayerFrame>,
    /// For each group, the points of each labelled curve.
    curves: IndexMap<String, IndexMap<String, Vec<[f64; 2]>>>,
}

impl Replay {
    pub fn add(&mut self, predictor: &Predictor, news: &[Arc<Prediction>], time: f64) {
        let settings = &*predictor.settings;
        for prediction in news {
            let name = group_name(prediction, settings);
            if self.curves.len() < MOST_PLOTTED || self.curves.contains_key(&name) {
                let curves = self.curves.entry(name).or_default();
                for (label, score) in plotted(prediction, settings) {
                    curves.entry(label).or_default().push([time, (score * 1e3).round() / 1e3]);
                }
            }
        }
        let mut shapes = Vec::new();
        for prediction in predictor.current().filter(|prediction| time - prediction.time <= settings.horizon) {
            let Some((_, winner)) = predictor.verdict(prediction.leader) else { continue };
            let weight = prediction.confidence_in(winner.combination).clamp(0.2, 1.0) as f32;
            for (member, unit) in prediction.units.iter().enumerate() {
                let then = |step| prediction.time + settings.horizon * step as f64 / PATH_POINTS as f64;
                let points = (0..=PATH_POINTS).map(|step| on_map(prediction.position(member, then(step), settings)));
                let label = if *unit == prediction.leader { label(winner, settings) } else { String::new() };
                shapes.push(Shape::Line { points: points.map(|at| at.to_array()).collect(), weight, label });
            }
        }
        for (index, target) in settings.targets.iter().enumerate() {
            let is_named = (0..settings.contacts.len()).any(|unit| predictor.named(unit).any(|named| named == index));
            let label = if is_named { "" } else { "fallen" }.to_owned();
            let ring =
                Shape::Circle { centre: target.position.to_array(), radius: settings.reach.unwrap_or(RING), label };
            shapes.extend((is_named || !predictor.standing[index]).then_some(ring));
        }
        if self.frames.len() == MOST_FRAMES {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
        }
        self.frames.push(LayerFrame { time, shapes });
    }

    pub fn layers(&self) -> Vec<Layer> {
        let paths = Layer { name: "predicted paths".to_owned(), frames: self.frames.clone(), series: Vec::new() };
        let plots = self.curves.iter().map(|(group, curves)| {
            let series =
                curves.clone().into_iter().map(|(label, points)| Series { label, points, ..Series::default() });
            Layer { name: format!("confidence: {group}"), frames: Vec::new(), series: series.collect() }
        });
        [paths].into_iter().chain(plots).collect()
    }
}

/// The confidence in each combination, or with only one of those in each target, and in none.
fn plotted(prediction: &Prediction, settings: &Settings) -> Vec<(String, f64)> {
    let mut scores = prediction.ranking.clone();
    scores.sort_by_key(|(one, _)| (one.combination, one.target));
    if scores.iter().any(|(one, _)| one.combination != scores[0].0.combination) {
        scores.dedup_by_key(|(one, _)| one.combination);
        for (one, score) in &mut scores {
            (one.target, *score) = (None, prediction.confidence_in(one.combination));
        }
    }
    let labelled = scores.into_iter().map(|(one, score)| (label(one, settings), score));
    labelled.chain(prediction.unknown.map(|score| ("unknown".to_owned(), score))).collect()
}
