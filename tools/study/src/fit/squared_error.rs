//! The objective of a fit to a table: how far the means of a candidate's runs are from the data.

use std::sync::Mutex;

use indexmap::IndexSet;

use super::data::{Data, Datum, list_of};
use super::objective::{Objective, Sample};
use crate::{Cell, Point, lock};

/// The cost of a candidate whose runs all fail, or that gives no number. It is above that of any error.
const WORST: f64 = 100.0;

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
pub struct SquaredError {
    pub data: Data,
    /// The results, or their lists, that are numbers. Where one is `nil` it has no value, and any other is false.
    numeric: IndexSet<String>,
    /// Those that have been a number in any run of the search. The cost cannot go by it, as it depends on the order.
    numeric_in_search: Mutex<IndexSet<String>>,
}

impl SquaredError {
    pub fn new(data: Data, numeric: IndexSet<String>) -> Self {
        Self { data, numeric, numeric_in_search: Mutex::default() }
    }

    /// Every datum.
    pub fn data(&self) -> impl Iterator<Item = &Datum> {
        self.data.kinds.values().flatten()
    }

    pub fn given(&self, sample: &Sample, datum: &Datum) -> Given {
        let cells = || sample.results[datum.setting].iter().filter_map(|results| results.get(&datum.result));
        let may_be_share = !self.numeric.contains(list_of(&datum.result)) && (0.0..=1.0).contains(&datum.value);
        let is_yes_or_no =
            cells().all(|cell| cell.is_yes_or_no()) && (may_be_share || cells().any(|cell| *cell == Cell::Flag(true)));
        let read = |cell: &Cell| match cell {
            Cell::Flag(true) => Some(1.0),
            _ if is_yes_or_no => Some(0.0),
            other => other.number(),
        };
        Given { numbers: cells().filter_map(read).collect(), is_yes_or_no }
    }

    /// The same for the runs that judge the answer.
    pub fn finally_given(&self, sample: &Sample, datum: &Datum) -> Given {
        let mut given = self.given(sample, datum);
        let was_number = lock(&self.numeric_in_search).contains(list_of(&datum.result));
        if given.is_yes_or_no && given.mean() == Some(0.0) && was_number {
            // The search met numbers that the first few runs did not, so `nil` was no answer after all.
            given.numbers.clear();
        }
        given
    }

    pub fn note_numbers(&self, sample: &Sample) {
        let numbers = sample.results.iter().flatten().flatten().filter(|(_, cell)| cell.number().is_some());
        let names: IndexSet<_> = numbers.map(|(name, _)| list_of(name)).collect();
        lock(&self.numeric_in_search).extend(names.into_iter().map(str::to_owned));
    }
}

impl Objective for SquaredError {
    fn settings(&self) -> &[Point] {
        &self.data.settings
    }

    fn predictions(&self, sample: &Sample) -> Vec<Option<f64>> {
        self.note_numbers(sample);
        self.data().map(|datum| self.given(sample, datum).mean()).collect()
    }

    /// `ln(1 + E) + 100 (F + M)`: `E` is the mean squared error with each kind of data on its own scale, `F` the
    /// share of runs that failed, and `M` the share of data that got no number.
    fn cost(&self, sample: &Sample) -> f64 {
        self.note_numbers(sample);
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
