//! What a study of trials finds.

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use serde::{Deserialize, Serialize};

use super::curves::Curve;
use super::recovery::Recovery;

/// A key's estimate with its 95% interval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interval {
    /// The best value, unless the key has no effect.
    pub estimate: Option<f64>,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// Whether an end is only the key's bound.
    pub reaches_bound: bool,
    /// The value that a simulated person had.
    #[serde(rename = "true", default, skip_serializing_if = "Option::is_none")]
    pub truth: Option<f64>,
}

/// The likelihood of trials that had no part in the fit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HeldOut {
    pub trials: usize,
    pub log_likelihood: f64,
    pub standard_error: f64,
}

/// One model's account of one group of rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupFit {
    /// Its cells in the columns of `--by`.
    pub name: String,
    /// How many trials count.
    pub trials: usize,
    /// How many do not, because their responses are missing.
    pub missing: usize,
    /// The sum of their log probabilities.
    pub log_likelihood: f64,
    /// The error in that from sampling.
    pub standard_error: f64,
    /// Akaike's information criterion.
    pub aic: f64,
    /// The Bayesian information criterion.
    pub bic: f64,
    /// After a fit, the keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<IndexMap<String, Interval>>,
    /// With `--hold-out`, the other trials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// The particles in each pass, or 0 if nothing was sampled.
    pub particles: usize,
    /// The keys that the data do not pin down.
    pub unidentified: Vec<String>,
    /// What a reader of these numbers should know.
    pub cautions: Vec<String>,
}

/// One model's account of all the groups.
#[derive(Clone, Debug, Serialize)]
pub struct ModelFit {
    /// The model's name.
    pub model: String,
    /// The sum over the groups, as are the next four.
    pub log_likelihood: f64,
    /// The error in that from sampling.
    pub standard_error: f64,
    /// How many trials count.
    pub trials: usize,
    /// Akaike's information criterion.
    pub aic: f64,
    /// The Bayesian information criterion.
    pub bic: f64,
    /// The mean log likelihood of a trial.
    pub per_trial: f64,
    /// With `--hold-out`, the other trials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// The keys that were fitted, with their bounds.
    pub bounds: IndexMap<String, [f64; 2]>,
    /// Among several models, for how many groups it has the lowest criterion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wins: Option<Wins>,
    /// Each group.
    pub groups: Vec<GroupFit>,
}

/// For how many groups a model is the best. Models that tie share a group.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Wins {
    pub aic: f64,
    pub bic: f64,
}

impl ModelFit {
    pub(super) fn new(model: String, bounds: IndexMap<String, [f64; 2]>, groups: Vec<GroupFit>) -> Self {
        let total = |parts: Vec<HeldOut>| HeldOut {
            trials: parts.iter().map(|it| it.trials).sum(),
            log_likelihood: parts.iter().map(|it| it.log_likelihood).sum(),
            standard_error: parts.iter().map(|it| it.standard_error.powi(2)).sum::<f64>().sqrt(),
        };
        let own = |it: &GroupFit| HeldOut {
            trials: it.trials,
            log_likelihood: it.log_likelihood,
            standard_error: it.standard_error,
        };
        let HeldOut { trials, log_likelihood, standard_error } = total(groups.iter().map(own).collect());
        Self {
            held_out: groups.iter().map(|it| it.held_out).collect::<Option<_>>().map(total),
            aic: groups.iter().map(|it| it.aic).sum(),
            bic: groups.iter().map(|it| it.bic).sum(),
            per_trial: log_likelihood / trials as f64,
            wins: None,
            model,
            log_likelihood,
            standard_error,
            trials,
            bounds,
            groups,
        }
    }

    /// Counts the wins of models that were fitted to the same groups.
    pub(super) fn compare(models: &mut [Self]) {
        let wins = |own: &Self, criterion: fn(&GroupFit) -> f64| {
            let share = |(at, group): (usize, &GroupFit)| {
                let all = || models.iter().map(|model| criterion(&model.groups[at]));
                let tied = all().filter(|&other| other == criterion(group)).count() as f64;
                if all().any(|other| other < criterion(group)) { 0.0 } else { 1.0 / tied }
            };
            own.groups.iter().enumerate().map(share).sum()
        };
        let all: Vec<_> =
            models.iter().map(|own| Wins { aic: wins(own, |it| it.aic), bic: wins(own, |it| it.bic) }).collect();
        if all.len() > 1 {
            models.iter_mut().zip(all).for_each(|(model, wins)| model.wins = Some(wins));
        }
    }
}

/// A group that some model could not be fitted to. It is left out of every model's figures.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub name: String,
    pub error: String,
}

/// All that a study finds.
#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// The study's own model. In a recovery, it is fitted to the people that it simulated.
    #[serde(flatten)]
    pub own: ModelFit,
    /// The other models, on the same groups.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<ModelFit>,
    /// For each model that simulated people, how well they were recovered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recovery: Vec<Recovery>,
    /// The groups that are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// The seed that every stream derived from.
    pub seed: u64,
    /// The people beside the models' simulated runs, if a report was asked for.
    #[serde(skip)]
    pub curves: Vec<Curve>,
}

impl Findings {
    /// Every model.
    pub fn models(&self) -> impl Iterator<Item = &ModelFit> {
        [&self.own].into_iter().chain(&self.rivals)
    }

    /// The fault to end with, if groups are left out.
    pub fn fault(&self) -> Option<Diagnostic> {
        let Failure { name, error } = self.failures.first()?;
        let message =
            format!("{} left out, first `{name}`: {error}", crate::layout::count(self.failures.len(), "group"));
        Some(Diagnostic::error("likelihood::failed", message).with_help("the figures cover only the other groups"))
    }
}
