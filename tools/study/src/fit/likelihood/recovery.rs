//! Recovery: people who are simulated with known values, and how well fits find those values and their model.

use indexmap::IndexMap;
use mindfield_runtime::Seed;
use serde::Serialize;

use super::effort::{deviation, mean};
use super::keys::{Key, Variant};
use super::results::{Interval, ModelFit};
use super::spec::{RecoveryOptions, misuse};
use crate::{Point, Result};

/// How well one key was found.
#[derive(Clone, Debug, Serialize)]
pub struct KeyRecovery {
    /// Pearson's correlation of found with true values, if both vary.
    pub correlation: Option<f64>,
    /// The mean of found less true.
    pub bias: Option<f64>,
    /// The root of the mean squared difference.
    pub rmse: Option<f64>,
    /// The share of the 95% intervals that hold the true value.
    pub coverage: f64,
    /// Each person's values.
    pub people: Vec<Interval>,
}

/// How well the people of one model were recovered.
#[derive(Clone, Debug, Serialize)]
pub struct Recovery {
    /// The model that simulated them.
    pub model: String,
    /// How many there are.
    pub people: usize,
    /// Its keys.
    pub keys: IndexMap<String, KeyRecovery>,
    /// Among several models, the share of the people for whom each has the lowest BIC.
    pub best_by_bic: IndexMap<String, f64>,
    /// The same for AIC.
    pub best_by_aic: IndexMap<String, f64>,
}

impl KeyRecovery {
    fn of(people: Vec<Interval>) -> Self {
        let (truths, found): (Vec<f64>, Vec<f64>) = people.iter().filter_map(|it| it.truth.zip(it.estimate)).unzip();
        let paired = |term: &dyn Fn(f64, f64) -> f64| {
            mean(&Vec::from_iter(truths.iter().zip(&found).map(|(&a, &b)| term(a, b))))
        };
        let (means, count) = ([mean(&truths), mean(&found)], truths.len() as f64);
        let covariance = paired(&|truth, found| (truth - means[0]) * (found - means[1])) * count / (count - 1.0);
        let covered = people.iter().filter(|it| it.truth.is_some_and(|truth| (it.low..=it.high).contains(&truth)));
        let finite = |value: f64| value.is_finite().then_some(value);
        Self {
            correlation: finite(covariance / (deviation(&truths) * deviation(&found))),
            bias: finite(means[1] - means[0]),
            rmse: finite(paired(&|truth, found| (found - truth).powi(2)).sqrt()),
            coverage: covered.count() as f64 / people.len() as f64,
            people,
        }
    }
}

impl Recovery {
    /// Sums up every model's fits to the people that one of them simulated.
    pub(super) fn of(fits: &[ModelFit], source: usize) -> Self {
        let (own, people) = (&fits[source], fits[source].groups.len());
        let intervals =
            |key: &String| own.groups.iter().filter_map(|it| it.values.as_ref()?.get(key).cloned()).collect();
        let shares = |wins: fn(&ModelFit) -> Option<f64>| {
            fits.iter().filter_map(|fit| Some((fit.model.clone(), wins(fit)? / people as f64))).collect()
        };
        Self {
            model: own.model.clone(),
            keys: own.bounds.keys().map(|key| (key.clone(), KeyRecovery::of(intervals(key)))).collect(),
            best_by_bic: shares(|fit| Some(fit.wins?.bic)),
            best_by_aic: shares(|fit| Some(fit.wins?.aic)),
            people,
        }
    }
}

/// The ranges that true values are drawn from, where those are not the keys' own.
pub(super) fn ranges(options: &RecoveryOptions, variants: &[Variant]) -> Result<Vec<Key>> {
    let read = |text: &String| {
        let range = Key::parse(text)?;
        let mut fitted = variants.iter().flat_map(|it| &it.keys).filter(|key| key.name == range.name).peekable();
        if fitted.peek().is_none() || fitted.any(|key| range.low < key.low || range.high > key.high) {
            return Err(misuse(format!("`{text}` is not within the bounds of a key that is fitted"), "widen --vary"));
        }
        Ok(range)
    };
    options.draw.iter().map(read).collect()
}

/// True values for one person.
pub(super) fn draw(keys: &[Key], ranges: &[Key], seed: Seed) -> Point {
    let value = |key: &Key| {
        let share = seed.of(&key.name).unit();
        ranges.iter().find(|it| it.name == key.name).map_or_else(|| key.value(0.1 + 0.8 * share), |it| it.value(share))
    };
    keys.iter().map(|key| (key.name.clone(), value(key).to_string())).collect()
}
