//! The classifier: a cloud in feature space for each style, at each of several lengths of observation.
//!
//! The published method keeps only a cloud's centre. The better one keeps its covariance too, drawn towards
//! that of all the styles so that a few tracks are enough, and gives it the heavy tails of Student's t so that
//! one odd feature does not decide a verdict. Styles count equally however many tracks each has.

use std::collections::BTreeSet;

use mindfield_grammar::{Diagnostic, did_you_mean};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::features::Method;
use super::phrases::{self, Example};
use super::tracks::{MIN_POINTS, Track, pieces, usual_interval};
use crate::geometry::Point;

/// The lengths of observation, in seconds, that are learned besides the whole track.
pub const WINDOWS: [f64; 6] = [2.0, 5.0, 10.0, 20.0, 40.0, 80.0];
/// The most styles that are learned at once.
pub(super) const MAX_STYLES: usize = 100;
/// The most evenly spaced points that they are learned from.
const MAX_POINTS: f64 = 2e6;
/// Steps shorter than this, in seconds, would measure a tracker's jitter.
const MIN_INTERVAL: f64 = 0.5;
/// The share of a style's covariance that comes from all the styles.
const POOLING: f64 = 0.7;
/// The share of each correlation that is kept.
const CORRELATION: f64 = 0.7;
/// The most tracks of a style that are kept for imitation.
const MAX_EXAMPLES: usize = 8;
/// The least variance of a feature.
const MIN_VARIANCE: f64 = 1e-4;
/// The degrees of freedom of the tails.
const FREEDOM: f64 = 5.0;

/// Learned styles: what `STYLE.json` holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Styles(pub(super) Learned);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Learned {
    pub method: Method,
    pub interval: f64,
    pub features: Vec<String>,
    pub styles: Vec<Style>,
    pub whole: View,
    pub windows: Vec<(f64, View)>,
}

/// One learned style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    /// Its name, in lower case.
    pub name: String,
    /// How many tracks it was learned from.
    pub tracks: usize,
    /// The duration of the longest of them, in seconds.
    pub longest: f64,
    pub(super) examples: Vec<Example>,
}

/// What the classifier makes of a track, or of one window of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The likeliest style, as an index into [`Styles::styles`].
    pub style: usize,
    /// The distance from each style, where that style's median training track is at 1. The distance from
    /// the style that a track is meant to have is its believability score: lower is more believable.
    pub distances: Vec<f64>,
}

/// Every style's cloud at one length of observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct View(pub Vec<Cloud>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cloud {
    pub centre: Vec<f64>,
    /// Each feature's standard deviation.
    pub spread: Vec<f64>,
    /// The rows of a lower triangular matrix that makes the cloud round; none if only the centre counts.
    pub whitening: Vec<Vec<f64>>,
    /// The median distance of the training tracks.
    pub radius: f64,
}

/// The features of one track or window.
pub(super) struct Case {
    pub track: usize,
    pub style: usize,
    pub values: Vec<f64>,
}

/// The labelled tracks that are long enough to learn from, evenly sampled.
pub(super) struct Corpus {
    pub method: Method,
    pub interval: f64,
    pub names: Vec<String>,
    pub paths: Vec<(usize, Vec<Point>)>,
}

impl Corpus {
    pub fn new(tracks: &[Track], method: Method) -> Result<Self, Diagnostic> {
        let interval = match method {
            Method::Published => 1.0,
            Method::Best => {
                usual_interval(tracks).map_or(1.0, |usual| usual * (MIN_INTERVAL / usual - 0.05).ceil().max(1.0))
            }
        };
        let labelled = || tracks.iter().filter_map(|track| Some((track.class.as_ref()?, track)));
        let names: Vec<String> =
            labelled().map(|(name, _)| name).collect::<BTreeSet<_>>().into_iter().cloned().collect();
        if names.is_empty() {
            return Err(Diagnostic::error("style::no_classes", "no track has a class to learn")
                .with_help("add a `class` column that names the style of each track"));
        }
        if names.len() > MAX_STYLES {
            let message = format!("there are {} classes, and at most {MAX_STYLES} can be learned", names.len());
            return Err(Diagnostic::error("style::too_many_classes", message)
                .with_help("check that the `class` column names styles, or choose some of them"));
        }
        let paths =
            labelled().map(|(name, track)| (names.partition_point(|known| known < name), track.resampled(interval)));
        if labelled().map(|(_, track)| track.steps(interval)).sum::<f64>() > MAX_POINTS {
            let message = format!("the tracks come to over {MAX_POINTS} points {interval:.2} s apart");
            return Err(Diagnostic::error("style::too_large", message).with_help("learn from fewer or shorter tracks"));
        }
        let paths: Vec<_> = paths.filter(|(_, path)| path.len() >= MIN_POINTS).collect();
        if let Some(empty) = (0..names.len()).find(|&style| paths.iter().all(|path| path.0 != style)) {
            let message = format!("every track of class `{}` is too short to learn from", names[empty]);
            let help = format!(
                "a track needs {MIN_POINTS} points {interval:.2} s apart; check that `t` is in seconds, or leave the class out"
            );
            return Err(Diagnostic::error("style::too_short", message).with_help(help));
        }
        Ok(Self { method, interval, names, paths })
    }

    pub fn cases(&self, window: Option<f64>) -> Vec<Case> {
        let mut cases = Vec::new();
        for (track, (style, path)) in self.paths.iter().enumerate() {
            let measured = pieces(path, self.interval, window).map(|piece| self.method.measure(piece, self.interval));
            cases.extend(measured.map(|values| Case { track, style: *style, values }));
        }
        cases
    }

    /// The standard windows that hold enough steps to measure.
    pub fn windows(&self) -> impl Iterator<Item = f64> {
        WINDOWS.into_iter().filter(|window| (window / self.interval).round() >= (MIN_POINTS - 1) as f64)
    }

    /// The clouds of these cases, or `None` if some style has no case.
    pub fn fit<'a>(&self, cases: impl IntoIterator<Item = &'a Case>) -> Option<View> {
        let mut members = vec![Vec::new(); self.names.len()];
        cases.into_iter().for_each(|case| members[case.style].push(case.values.as_slice()));
        let moments: Vec<_> = members.iter().map(|rows| self.moments(rows)).collect::<Option<_>>()?;
        let pooled = moments.iter().map(|(_, own)| own).sum::<DMatrix<f64>>() / moments.len() as f64;
        let clouds = moments.iter().zip(&members).map(|((centre, own), rows)| {
            let mut cloud =
                Cloud { centre: centre.as_slice().to_vec(), spread: vec![], whitening: vec![], radius: 1.0 };
            if self.method == Method::Best {
                cloud.shape(&(own * (1.0 - POOLING) + &pooled * POOLING))?;
            }
            let mut distances: Vec<f64> = rows.iter().map(|row| cloud.squared_distance(row).sqrt()).collect();
            distances.sort_by(f64::total_cmp);
            cloud.radius = Some(distances[distances.len() / 2]).filter(|&median| median > 1e-6).unwrap_or(1.0);
            Some(cloud)
        });
        clouds.collect::<Option<_>>().map(View)
    }

    /// The mean, and the covariance if the method uses one.
    fn moments(&self, rows: &[&[f64]]) -> Option<(DVector<f64>, DMatrix<f64>)> {
        let size = rows.first()?.len();
        let mean = DVector::from_fn(size, |i, _| rows.iter().map(|row| row[i]).sum::<f64>() / rows.len() as f64);
        let size = if self.method == Method::Best { size } else { 0 };
        let centred: Vec<Vec<f64>> = (0..size).map(|i| rows.iter().map(|row| row[i] - mean[i]).collect()).collect();
        let product = |i: usize, j: usize| centred[i].iter().zip(&centred[j]).map(|(a, b)| a * b).sum::<f64>();
        Some((mean, DMatrix::from_fn(size, size, product) / (rows.len().max(2) - 1) as f64))
    }
}

impl Cloud {
    fn shape(&mut self, covariance: &DMatrix<f64>) -> Option<()> {
        let size = covariance.nrows();
        let steady =
            covariance.map_with_location(|i, j, value| if i == j { value + MIN_VARIANCE } else { value * CORRELATION });
        self.spread = steady.diagonal().iter().map(|variance| variance.sqrt()).collect();
        let inverse = steady.cholesky()?.l().solve_lower_triangular(&DMatrix::identity(size, size))?;
        self.whitening = (0..size).map(|i| (0..=i).map(|j| inverse[(i, j)]).collect()).collect();
        Some(())
    }

    fn squared_distance(&self, values: &[f64]) -> f64 {
        let offsets = || values.iter().zip(&self.centre).map(|(value, centre)| value - centre);
        if self.whitening.is_empty() {
            return offsets().map(|offset| offset * offset).sum();
        }
        self.whitening.iter().map(|row| row.iter().zip(offsets()).map(|(a, b)| a * b).sum::<f64>().powi(2)).sum()
    }

    /// Lower is likelier.
    fn surprise(&self, squared_distance: f64) -> f64 {
        let tightness: f64 = self.whitening.iter().filter_map(|row| row.last()).map(|scale| scale.ln()).sum();
        (FREEDOM + self.centre.len() as f64) * (squared_distance / FREEDOM).ln_1p() - 2.0 * tightness
    }
}

impl View {
    pub fn judge(&self, values: &[f64]) -> Verdict {
        let squared: Vec<f64> = self.0.iter().map(|cloud| cloud.squared_distance(values)).collect();
        let surprises = self.0.iter().zip(&squared).map(|(cloud, &squared)| cloud.surprise(squared));
        Verdict {
            style: surprises.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(style, _)| style),
            distances: self.0.iter().zip(squared).map(|(cloud, squared)| squared.sqrt() / cloud.radius).collect(),
        }
    }
}

impl Styles {
    /// Learns a style for each class. Tracks with no class, or too short to measure, are passed over.
    pub fn learn(tracks: &[Track], method: Method) -> Result<Self, Diagnostic> {
        let corpus = Corpus::new(tracks, method)?;
        let cases = corpus.cases(None);
        let whole = corpus.fit(&cases).ok_or_else(|| {
            Diagnostic::error("style::not_finite", "the tracks give features that are not finite")
                .with_help("check that times are in seconds and positions in metres")
        })?;
        let styles = corpus.names.iter().enumerate().map(|(style, name)| {
            let paths = || corpus.paths.iter().filter(|path| path.0 == style);
            let steps = paths().map(|path| path.1.len() - 1).max().unwrap_or(0);
            let examples = if method == Method::Best { examples(&corpus, &cases, &whole, style) } else { vec![] };
            Style { name: name.clone(), tracks: paths().count(), longest: steps as f64 * corpus.interval, examples }
        });
        let styles = styles.collect();
        let windows =
            corpus.windows().filter_map(|window| Some((window, corpus.fit(&corpus.cases(Some(window)))?))).collect();
        Ok(Self(Learned {
            method,
            interval: corpus.interval,
            features: method.feature_names(),
            styles,
            whole,
            windows,
        }))
    }

    /// How the styles were learned.
    pub fn method(&self) -> Method {
        self.0.method
    }

    /// The seconds between the points that are measured, and between an imitator's steps.
    pub fn interval(&self) -> f64 {
        self.0.interval
    }

    /// The shortest track or window that can be classified, in seconds.
    pub fn shortest(&self) -> f64 {
        (MIN_POINTS - 1) as f64 * self.0.interval
    }

    /// The styles, in order of name.
    pub fn styles(&self) -> &[Style] {
        &self.0.styles
    }

    /// The index of the style with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, Diagnostic> {
        let names: Vec<&str> = self.styles().iter().map(|style| style.name.as_str()).collect();
        names.iter().position(|known| *known == name.to_lowercase()).ok_or_else(|| {
            let help = did_you_mean(name, &names, &format!("the styles are {}", names.join(", ")));
            Diagnostic::error("style::unknown", format!("no style named `{name}` was learned")).with_help(help)
        })
    }

    /// The same classifier, choosing only among the named styles.
    pub fn among(&self, names: &[String]) -> Result<Self, Diagnostic> {
        let kept = names.iter().map(|name| self.find(name)).collect::<Result<BTreeSet<_>, _>>()?;
        let mut learned = self.0.clone();
        if !kept.is_empty() {
            learned.styles = kept.iter().map(|&style| self.0.styles[style].clone()).collect();
            for view in learned.windows.iter_mut().map(|(_, view)| view).chain([&mut learned.whole]) {
                view.0 = kept.iter().map(|&style| view.0[style].clone()).collect();
            }
        }
        Ok(Self(learned))
    }

    /// The verdict on a whole track, or `None` if it is too short.
    pub fn classify(&self, track: &Track) -> Option<Verdict> {
        self.verdicts(track, None, &self.0.whole).pop()
    }

    /// The verdict on each full `window` seconds of a track, by what was learned of windows nearest that length.
    pub fn classify_windows(&self, track: &Track, window: f64) -> Vec<Verdict> {
        let mismatch = |length: f64| (length / window).ln().abs();
        let nearest = self.0.windows.iter().min_by(|a, b| mismatch(a.0).total_cmp(&mismatch(b.0)));
        self.verdicts(track, Some(window), nearest.map_or(&self.0.whole, |(_, view)| view))
    }

    fn verdicts(&self, track: &Track, window: Option<f64>, view: &View) -> Vec<Verdict> {
        let (path, interval) = (track.resampled(self.interval()), self.interval());
        pieces(&path, interval, window).map(|piece| view.judge(&self.method().measure(piece, interval))).collect()
    }
}

/// Tracks spread over the more typical half of a style.
fn examples(corpus: &Corpus, cases: &[Case], view: &View, style: usize) -> Vec<Example> {
    let members = cases.iter().filter(|case| case.style == style);
    let mut judged: Vec<_> = members.map(|case| (view.judge(&case.values), case)).collect();
    if judged.iter().any(|(verdict, _)| verdict.style == style) {
        judged.retain(|(verdict, _)| verdict.style == style);
    }
    judged.sort_by(|a, b| a.0.distances[style].total_cmp(&b.0.distances[style]));
    judged.truncate(judged.len().div_ceil(2));
    let chosen = judged.iter().step_by(judged.len().div_ceil(MAX_EXAMPLES).max(1));
    chosen
        .map(|(_, case)| Example { features: case.values.clone(), steps: phrases::steps(&corpus.paths[case.track].1) })
        .collect()
}
