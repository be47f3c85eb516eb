//! How far a candidate's runs are from the data.

use indexmap::IndexSet;
use mindfield_grammar::Diagnostic;

use super::data::{Data, Datum, list_of};
use crate::sweep::measures::{Measures, number};

/// The cost of a candidate whose runs all fail, or that gives no number. It is above that of any error.
const WORST: f64 = 100.0;

/// The runs of one candidate.
pub struct Sample {
    /// For each of the data's settings, the results of the runs that did not fail.
    pub results: Vec<Vec<Measures>>,
    pub failed: usize,
    pub first_fault: Option<Diagnostic>,
}

impl Sample {
    /// How many runs there were.
    pub fn runs(&self) -> usize {
        self.failed + self.results.iter().map(Vec::len).sum::<usize>()
    }

    /// The results, or their lists, that have been a number.
    pub fn numeric(&self) -> impl Iterator<Item = &str> {
        self.results
            .iter()
            .flatten()
            .flatten()
            .filter(|(_, cell)| number(cell).is_some())
            .map(|(name, _)| list_of(name))
    }
}

/// What the runs gave for a datum.
pub struct Given {
    pub numbers: Vec<f64>,
    /// Whether they stand for `t` and `nil`.
    pub is_yes_or_no: bool,
}

impl Given {
    pub fn mean(&self) -> Option<f64> {
        (!self.numbers.is_empty()).then(|| self.numbers.iter().sum::<f64>() / self.numbers.len() as f64)
    }
}

/// The data, and what is known of the results that they go with.
pub struct Objective {
    pub data: Data,
    /// The results, or their lists, that are numbers. Where one is `nil` it has no value, and any other is false.
    pub numeric: IndexSet<String>,
}

impl Objective {
    /// Every datum.
    pub fn data(&self) -> impl Iterator<Item = &Datum> {
        self.data.kinds.values().flatten()
    }

    pub fn given(&self, sample: &Sample, datum: &Datum) -> Given {
        let cells = || sample.results[datum.setting].iter().filter_map(|results| results.get(&datum.result));
        let may_be_share = !self.numeric.contains(list_of(&datum.result)) && (0.0..=1.0).contains(&datum.value);
        let is_yes_or_no =
            cells().all(|cell| cell.is_empty() || cell == "t") && (may_be_share || cells().any(|it| it == "t"));
        let read = |cell: &String| match cell.as_str() {
            "t" => Some(1.0),
            _ if is_yes_or_no => Some(0.0),
            other => number(other),
        };
        Given { numbers: cells().filter_map(read).collect(), is_yes_or_no }
    }

    /// `ln(1 + E) + 100 (F + M)`: `E` is the mean squared error with each kind of data on its own scale, `F` the
    /// share of runs that failed, and `M` the share of data that got no number.
    pub fn cost(&self, sample: &Sample) -> f64 {
        let mut errors = Vec::new();
        for data in self.data.kinds.values() {
            let scale = scale(data);
            let error = |datum: &Datum| Some(((self.given(sample, datum).mean()? - datum.value) / scale).powi(2));
            errors.extend(data.iter().filter_map(error).map(|error| error.min(f64::from(f32::MAX))));
        }
        let missing = 1.0 - errors.len() as f64 / self.data().count() as f64;
        let error = errors.iter().sum::<f64>() / errors.len().max(1) as f64;
        error.ln_1p() + WORST * (sample.failed as f64 / sample.runs() as f64 + missing)
    }
}

/// The size of an error that counts as one: the data's standard deviation, or failing that their size.
fn scale(data: &[Datum]) -> f64 {
    let count = data.len() as f64;
    let mean = data.iter().map(|datum| datum.value).sum::<f64>() / count;
    let spread = (data.iter().map(|datum| (datum.value - mean).powi(2)).sum::<f64>() / count).sqrt();
    [spread, mean.abs()].into_iter().find(|&scale| scale > 1e-9 * mean.abs().max(1e-9)).unwrap_or(1.0)
}
