//! What a fit found, as plain data.

use crate::Estimate;
use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use serde::Serialize;

use super::data::{Datum, Unused};

/// Where one datum comes from, and which result it goes with.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// Its column.
    pub column: String,
    /// The labels of its rows, by column.
    pub labels: IndexMap<String, String>,
    /// How many rows were averaged.
    pub rows: usize,
    /// The result.
    pub result: String,
}

impl Pair {
    pub(super) fn of(datum: &Datum) -> Self {
        let labels = datum.labels.iter().cloned().collect();
        Self { column: datum.column.clone(), labels, rows: datum.rows, result: datum.result.clone() }
    }
}

/// What the model gives for one datum.
#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    /// What the data call it.
    pub label: String,
    /// The datum.
    pub data: f64,
    /// The model's mean over the fresh runs.
    pub model: Estimate,
    /// How many of those runs ended, but gave no number for it.
    pub without_value: usize,
}

/// How close the model comes to the data of one kind.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The kind.
    pub name: String,
    /// What the labels are of.
    pub across: String,
    /// The root of the mean squared error, in the data's units.
    pub rmse: Option<f64>,
    /// Pearson's correlation, where both sides vary.
    pub correlation: Option<f64>,
    /// Each datum beside the model.
    pub points: Vec<Prediction>,
}

impl Score {
    pub(super) fn new(name: &str, across: &str, points: Vec<Prediction>) -> Self {
        let pairs: Vec<_> = points.iter().filter_map(|point| Some([point.data, point.model.mean?])).collect();
        let mean = |of: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
        let centre = [0, 1].map(|side| mean(&|pair| pair[side]));
        let moment = |a: usize, b: usize| mean(&|pair| (pair[a] - centre[a]) * (pair[b] - centre[b]));
        let [rmse, correlation] =
            [mean(&|[data, model]| (data - model).powi(2)).sqrt(), moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()]
                .map(|figure| Some(figure).filter(|figure| figure.is_finite()));
        Self { name: name.to_owned(), across: across.to_owned(), rmse, correlation, points }
    }
}

/// The best values, and how well they do on fresh seeds. It serialises to what `fit --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fit {
    /// The version of this format.
    pub version: u32,
    /// The model's or the scenario's name.
    pub name: String,
    /// The seed of the search.
    pub seed: u64,
    /// The best value of each key. A key without an effect has none.
    pub parameters: IndexMap<String, Option<f64>>,
    /// The bounds of each key.
    pub bounds: IndexMap<String, [f64; 2]>,
    /// The keys whose best value lies at a bound.
    pub at_bound: Vec<String>,
    /// The keys that change none of the numbers that are compared with the data.
    pub no_effect: Vec<String>,
    /// The keys that change nothing over a part of their range around the best value, with that part.
    pub equally_good: IndexMap<String, [f64; 2]>,
    /// The root of the mean squared error over all data.
    pub rmse: Option<f64>,
    /// The correlation over all data.
    pub correlation: Option<f64>,
    /// The same for each kind of data.
    pub measures: Vec<Score>,
    /// How many candidates were tried.
    pub candidates: usize,
    /// Whether the search had come to rest for every key that has an effect.
    pub settled: bool,
    /// The runs of each candidate.
    pub runs: usize,
    /// The runs that the figures come from.
    pub fresh_runs: usize,
    /// The seed with which a sweep does those runs.
    pub fresh_seed: u64,
    /// How many runs failed in all.
    pub failed_runs: usize,
    /// How many of the fresh runs failed, under all the data's settings together.
    pub failed_fresh_runs: usize,
    /// The same as a share.
    pub fresh_failure_rate: f64,
    /// The cause of the first of those.
    pub failure: Option<String>,
    /// What each datum was paired with, in the order of the points of `measures`.
    pub pairing: Vec<Pair>,
    /// What was left out.
    #[serde(flatten)]
    pub unused: Unused,
}

impl Fit {
    pub(super) fn of(measures: Vec<Score>) -> Self {
        let all = Score::new("", "", measures.iter().flat_map(|score| score.points.clone()).collect());
        Self { version: 1, rmse: all.rmse, correlation: all.correlation, measures, ..Self::default() }
    }

    /// Each datum beside the model, in the order of [`Self::pairing`].
    pub fn points(&self) -> impl Iterator<Item = &Prediction> {
        self.measures.iter().flat_map(|score| &score.points)
    }

    /// Why this is no fit, if most runs at the best values fail.
    pub fn fault(&self) -> Option<Diagnostic> {
        let cause = self.failure.as_ref().filter(|_| self.fresh_failure_rate > 0.5)?;
        let fault = Diagnostic::error("fit::failed", format!("most runs fail even at the best values: {cause}"));
        Some(fault.with_help("mend that fault, or give bounds within which the model runs"))
    }
}
