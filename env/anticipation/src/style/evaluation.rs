//! How well styles can be told apart: confusion, cross-validation and the worth of each feature.
//!
//! Invariant: no part of a track is ever judged by a classifier that learned from another part of it.

use mindfield_grammar::Diagnostic;

use super::features::Method;
use super::model::{Case, Corpus};
use super::tracks::Track;

const FOLDS: usize = 10;

/// Counts of verdicts: a row for each true style, a column for each verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion(Vec<Vec<usize>>);

impl Confusion {
    /// No verdicts yet, among this many styles.
    pub fn new(styles: usize) -> Self {
        Self(vec![vec![0; styles]; styles])
    }

    /// Counts one verdict.
    pub fn add(&mut self, truth: usize, verdict: usize) {
        self.0[truth][verdict] += 1;
    }

    /// The counts.
    pub fn rows(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// The share of a style's cases that were judged rightly, if it had any.
    pub fn recall(&self, style: usize) -> Option<f64> {
        let cases: usize = self.0[style].iter().sum();
        (cases > 0).then(|| self.0[style][style] as f64 / cases as f64)
    }

    /// The equal-weighted accuracy: the mean recall of the styles that had cases.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        let recalls: Vec<f64> = (0..self.0.len()).filter_map(|style| self.recall(style)).collect();
        (!recalls.is_empty()).then(|| recalls.iter().sum::<f64>() / recalls.len() as f64)
    }
}

/// How well one feature separates the styles.
#[derive(Clone, Debug, PartialEq)]
pub struct Separability {
    /// The feature.
    pub feature: String,
    /// The Bhattacharyya coefficient, averaged over pairs of styles: 0 for no overlap, 1 for no difference.
    pub overlap: f64,
}

/// The cross-validated accuracy on windows of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowAccuracy {
    /// The length.
    pub seconds: f64,
    /// How many windows were judged.
    pub windows: usize,
    /// The equal-weighted accuracy.
    pub balanced_accuracy: f64,
}

/// What cross-validation found.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// The verdicts on whole tracks, with styles in order of name. A style's only track cannot be judged.
    pub confusion: Confusion,
    /// Accuracy against window length, for the lengths that two tracks of every style reach.
    pub windows: Vec<WindowAccuracy>,
    /// The features, the most telling first; none if there is only one style.
    pub features: Vec<Separability>,
}

/// Cross-validates a method by track, in ten folds that each hold a tenth of every style.
pub fn assess(tracks: &[Track], method: Method) -> Result<Assessment, Diagnostic> {
    let corpus = Corpus::new(tracks, method)?;
    let cases = corpus.cases(None);
    let windows = corpus.windows().filter_map(|seconds| {
        let cases = corpus.cases(Some(seconds));
        let confusion = cross_validate(&corpus, &cases);
        (0..corpus.names.len()).try_for_each(|style| confusion.recall(style).map(drop))?;
        Some(WindowAccuracy { seconds, windows: cases.len(), balanced_accuracy: confusion.balanced_accuracy()? })
    });
    Ok(Assessment {
        confusion: cross_validate(&corpus, &cases),
        windows: windows.collect(),
        features: rank(&corpus, &cases),
    })
}

fn cross_validate(corpus: &Corpus, cases: &[Case]) -> Confusion {
    let mut tracks_of = vec![0; corpus.names.len()];
    let mut fold_of = vec![0; corpus.paths.len()];
    for track in cases.chunk_by(|a, b| a.track == b.track) {
        fold_of[track[0].track] = tracks_of[track[0].style] % FOLDS;
        tracks_of[track[0].style] += 1;
    }
    let mut confusion = Confusion::new(corpus.names.len());
    for fold in 0..FOLDS {
        let held_out = |case: &&Case| fold_of[case.track] == fold && tracks_of[case.style] > 1;
        if let Some(view) = corpus.fit(cases.iter().filter(|case| !held_out(case))) {
            cases.iter().filter(held_out).for_each(|case| confusion.add(case.style, view.judge(&case.values).style));
        }
    }
    confusion
}

fn rank(corpus: &Corpus, cases: &[Case]) -> Vec<Separability> {
    let styles = corpus.names.len();
    let separability = |(index, feature)| {
        let normal = |style: usize| {
            let values: Vec<f64> =
                cases.iter().filter(|case| case.style == style).map(|case| case.values[index]).collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            (mean, values.iter().map(|value: &f64| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
        };
        let normals: Vec<_> = (0..styles).map(normal).collect();
        let pairs = (0..styles).flat_map(|a| (0..a).map(move |b| (a, b)));
        let total: f64 = pairs.map(|(a, b)| bhattacharyya(normals[a], normals[b])).sum();
        Separability { feature, overlap: total / (styles * (styles - 1) / 2) as f64 }
    };
    let mut ranked: Vec<_> =
        corpus.method.feature_names().into_iter().enumerate().filter(|_| styles > 1).map(separability).collect();
    ranked.sort_by(|a, b| a.overlap.total_cmp(&b.overlap));
    ranked
}

/// The overlap of two normal distributions, each a mean and a variance.
fn bhattacharyya(a: (f64, f64), b: (f64, f64)) -> f64 {
    // Without a floor, a feature that is constant in one style would overlap nothing, however often another
    // style has that very value.
    let floor = 0.01 * (a.1 + b.1) + 1e-12;
    let (p, q) = (a.1.max(floor), b.1.max(floor));
    (2.0 * (p * q).sqrt() / (p + q)).sqrt() * (-(a.0 - b.0).powi(2) / (4.0 * (p + q))).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_style_weighs_as_much_as_a_common_one() {
        let mut confusion = Confusion::new(3);
        (0..98).for_each(|_| confusion.add(0, 0));
        confusion.add(1, 0);
        confusion.add(1, 1);
        assert_eq!(confusion.balanced_accuracy(), Some(0.75));
    }

    #[test]
    fn overlap_follows_the_formula_for_normal_distributions() {
        assert_eq!(bhattacharyya((3.0, 0.0), (3.0, 0.0)), 1.0);
        assert!((bhattacharyya((0.0, 1.0), (2.0, 1.0)) - (-0.5_f64).exp()).abs() < 1e-12);
    }
}
