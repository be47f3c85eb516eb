//! Predictions for people: as text, and as layers of the replay.
//!
//! Invariant: at any time, every confidence that the replay shows is one that the text lists, and the highest is the same.

use std::sync::Arc;

use indexmap::IndexMap;

use super::prediction::{Hypothesis, Prediction};
use super::predictor::Predictor;
use super::settings::Settings;
use crate::figure::{Layer, LayerFrame, Series, Shape};
use crate::plane::on_map;

/// How many hypotheses the text lists for a group, and how many groups get a plot in the replay.
const MAX_LISTED: usize = 12;
const MAX_PLOTTED: usize = 12;
/// Points that a drawn path is thinned to, and frames that a replay is thinned to.
const PATH_POINTS: usize = 12;
const MAX_FRAMES: usize = 2000;
/// Metres of radius for the ring round a named target.
const RING: f32 = 10.0;

pub(super) fn label(hypothesis: Hypothesis, settings: &Settings) -> String {
    let models = settings.combinations[hypothesis.combination].label();
    hypothesis.target.map_or(models.clone(), |target| format!("{models}, to {}", settings.targets[target].name))
}

fn members(prediction: &Prediction, predictor: &Predictor) -> impl Iterator<Item = usize> {
    predictor.members(prediction).map(|(_, unit)| unit)
}

fn winner(prediction: &Prediction, predictor: &Predictor) -> Option<Hypothesis> {
    Some(predictor.verdict(members(prediction, predictor).next()?)?.1)
}

/// A prediction's hypotheses, the most confident first, without those whose target has fallen since.
fn still_possible(prediction: &Prediction, predictor: &Predictor) -> Vec<(Hypothesis, f64)> {
    let stands = |hypothesis: &Hypothesis| hypothesis.target.is_none_or(|target| predictor.standing[target]);
    prediction.ranking.iter().copied().filter(|(hypothesis, _)| stands(hypothesis)).collect()
}

/// Each group's hypotheses, the most confident first.
pub(super) fn describe(predictor: &Predictor, time: f64) -> String {
    let settings = &*predictor.settings;
    let mut text = String::new();
    for prediction in predictor.current() {
        let names: Vec<_> = members(prediction, predictor).map(|unit| settings.contacts[unit].name.as_str()).collect();
        let verdict = winner(prediction, predictor).map(|winner| label(winner, settings));
        text += &format!("{}: {}\n", names.join(" "), verdict.as_deref().unwrap_or("unknown"));
        let means = if prediction.outlook.is_some() { "particles" } else { "rollouts" };
        text += &format!("  judged {:.1} s ago in {} {means}", time - prediction.time, prediction.rollouts);
        if verdict.is_some() {
            if names.len() > 1 {
                text += &format!("; leader {}", settings.contacts[prediction.leader].name);
            }
            let varied = ["speed"].into_iter().chain(settings.varied.iter().map(String::as_str));
            text.extend(varied.zip(&prediction.values).map(|(name, value)| format!("; {name} {value:.2}")));
        }
        let ranking = still_possible(prediction, predictor);
        let listed = ranking.iter().take(MAX_LISTED).map(|(one, score)| (label(*one, settings), *score));
        let mut rows: Vec<_> = listed.chain(prediction.unknown.map(|score| ("unknown".to_owned(), score))).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        text.extend(rows.iter().map(|(label, score)| format!("\n  {score:6.3}  {label}")));
        if ranking.len() > MAX_LISTED {
            text += &format!("\n  and {} less likely", ranking.len() - MAX_LISTED);
        }
        if prediction.ranking.len() > ranking.len() {
            text += &format!("\n  and {} whose target has fallen since", prediction.ranking.len() - ranking.len());
        }
        text.push('\n');
    }
    match predictor.filter() {
        _ if !text.is_empty() => text,
        Some(filter) if filter.known.lead().is_none() => "every opponent has been seen to fall\n".to_owned(),
        Some(_) => "the first prediction is on its way\n".to_owned(),
        None => format!("no opponent has been watched for a whole window ({} s) yet\n", settings.window),
    }
}

/// What the replay shows, gathered as the simulation runs.
#[derive(Clone, Default)]
pub(super) struct Replay {
    frames: Vec<LayerFrame>,
    /// How many frames the last thinning left.
    thinned: usize,
    /// Each group's confidences, by its units.
    plots: IndexMap<Vec<usize>, Plot>,
    /// Which targets stood when the plots were last looked at.
    standing: Vec<bool>,
}

impl Replay {
    /// Notes whatever has changed. `news` are the predictions that have just become known.
    pub fn add(&mut self, predictor: &Predictor, news: &[Arc<Prediction>], time: f64) {
        self.add_confidences(predictor, news, time);
        let shapes: Vec<_> = paths(predictor, time).chain(rings(predictor)).collect();
        if self.frames.last().map_or(shapes.is_empty(), |last| last.shapes == shapes) {
            return;
        }
        if self.frames.len() >= MAX_FRAMES.max(self.thinned * 2) {
            self.thin();
        }
        self.frames.push(LayerFrame { time, shapes });
    }

    fn add_confidences(&mut self, predictor: &Predictor, news: &[Arc<Prediction>], time: f64) {
        let settings = &*predictor.settings;
        let has_lost = self.standing != predictor.standing;
        self.standing.clone_from(&predictor.standing);
        let is_news = |prediction: &Prediction| news.iter().any(|new| std::ptr::eq(&**new, prediction));
        for prediction in predictor.current().filter(|prediction| has_lost || is_news(prediction)) {
            if self.plots.len() < MAX_PLOTTED && !self.plots.contains_key(&prediction.units) {
                let plot = Plot { name: self.new_name(&prediction.units, settings), ..Plot::default() };
                self.plots.insert(prediction.units.clone(), plot);
            }
            if let Some(plot) = self.plots.get_mut(&prediction.units) {
                plot.show(&plotted(prediction, predictor), time);
            }
        }
        for (units, plot) in &mut self.plots {
            if !predictor.current().any(|prediction| prediction.units == *units) {
                plot.show(&[], time);
            }
        }
    }

    /// A short name for a group, or all its units' names if another group has that one.
    fn new_name(&self, units: &[usize], settings: &Settings) -> String {
        let names: Vec<_> = units.iter().map(|unit| settings.contacts[*unit].name.as_str()).collect();
        let short = format!("{} and {} more", names[0], names.len() - 1);
        if names.len() == 1 || self.plots.values().any(|plot| plot.name == short) { names.join(" ") } else { short }
    }

    /// Drops every second frame, but none at which a winner or a target changes.
    fn thin(&mut self) {
        let mut index = 0;
        self.frames.dedup_by(|later, kept| {
            index += 1;
            index % 2 == 1 && labels(later).eq(labels(kept))
        });
        self.thinned = self.frames.len();
    }

    pub fn layers(&self) -> Vec<Layer> {
        let paths = Layer { name: "predicted paths".to_owned(), frames: self.frames.clone(), series: Vec::new() };
        [paths].into_iter().chain(self.plots.values().map(Plot::layer)).collect()
    }
}

fn labels(frame: &LayerFrame) -> impl Iterator<Item = &String> {
    frame.shapes.iter().filter_map(|shape| match shape {
        Shape::Line { label, .. } | Shape::Circle { label, .. } => Some(label),
        Shape::Heat { .. } | Shape::Cloud { .. } => None,
    })
}

/// Each unit's path under its group's winner, until the prediction runs out. The label gives it the winner's colour.
fn paths(predictor: &Predictor, time: f64) -> impl Iterator<Item = Shape> {
    let settings = &*predictor.settings;
    let running = predictor.current().filter(move |prediction| time - prediction.time <= settings.horizon);
    let decided = running.filter_map(|prediction| Some((prediction, winner(prediction, predictor)?)));
    decided.flat_map(move |(prediction, winner)| {
        let weight = prediction.confidence_in(winner.combination).clamp(0.2, 1.0) as f32;
        predictor.members(prediction).map(move |(member, _)| {
            let then = |step| prediction.time + settings.horizon * step as f64 / PATH_POINTS as f64;
            let points = (0..=PATH_POINTS).map(|step| on_map(prediction.position(member, then(step), settings)));
            Shape::Line { points: points.map(|at| at.to_array()).collect(), weight, label: label(winner, settings) }
        })
    })
}

/// A ring round each target that has fallen, or that a group is taken to head for.
fn rings(predictor: &Predictor) -> impl Iterator<Item = Shape> {
    let settings = &*predictor.settings;
    settings.targets.iter().enumerate().filter_map(move |(index, target)| {
        let label = if predictor.standing[index] {
            let unit = (0..settings.contacts.len()).find(|unit| predictor.named(*unit).any(|named| named == index))?;
            label(Hypothesis { target: Some(index), ..predictor.verdict(unit)?.1 }, settings)
        } else {
            "fallen".to_owned()
        };
        Some(Shape::Circle { centre: target.position.to_array(), radius: settings.reach.unwrap_or(RING), label })
    })
}

/// One group's confidences over time.
#[derive(Clone, Default)]
struct Plot {
    name: String,
    curves: IndexMap<String, Vec<[f64; 2]>>,
}

impl Plot {
    /// From `time` on, these hypotheses have these confidences, and all others have none.
    fn show(&mut self, confidences: &[(String, f64)], time: f64) {
        for (label, points) in &mut self.curves {
            let is_dropped = confidences.iter().all(|(listed, _)| listed != label);
            if is_dropped && points.last().is_some_and(|[_, confidence]| !confidence.is_nan()) {
                points.push([time, f64::NAN]);
            }
        }
        for (label, confidence) in confidences {
            self.curves.entry(label.clone()).or_default().push([time, (confidence * 1e3).round() / 1e3]);
        }
    }

    fn layer(&self) -> Layer {
        let series =
            self.curves.clone().into_iter().map(|(label, points)| Series { label, points, ..Series::default() });
        Layer { name: format!("confidence: {}", self.name), frames: Vec::new(), series: series.collect() }
    }
}

/// The confidence in each combination at its likeliest target, or with only one combination in each target, and in none.
fn plotted(prediction: &Prediction, predictor: &Predictor) -> Vec<(String, f64)> {
    let (mut scores, all) = (still_possible(prediction, predictor), &prediction.ranking);
    if all.iter().any(|(one, _)| one.combination != all[0].0.combination) {
        scores.iter_mut().for_each(|(one, _)| one.target = None);
    }
    // The sort is stable, so of equal hypotheses the most confident stays.
    scores.sort_by_key(|(one, _)| (one.combination, one.target));
    scores.dedup_by_key(|(one, _)| *one);
    let labelled = scores.into_iter().map(|(one, score)| (label(one, &predictor.settings), score));
    labelled.chain(prediction.unknown.map(|score| ("unknown".to_owned(), score))).collect()
}
