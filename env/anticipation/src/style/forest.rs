//! A second opinion: a random forest over measures that no imitator sees.
//!
//! It shares nothing with [`Styles`](super::Styles) but the even sampling. Its measures are quantiles, the
//! lengths of pauses and bouts, and the rhythm of speed, which need the whole track.

use mindfield_grammar::Diagnostic;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::features::Method;
use super::model::Corpus;
use super::tracks::STILL;
use super::tracks::{MIN_POINTS, Track};
use crate::geometry::{Point, Vector};

const TREES: usize = 100;
const MAX_DEPTH: usize = 16;
/// How many measures are tried at each fork.
const TRIED: usize = 5;
/// The most tracks of each style that one tree sees.
const MAX_DRAWN: usize = 500;

type Measured = (usize, Vec<f64>);

/// A classifier of another kind than the one that guides an imitator.
#[derive(Clone, Debug)]
pub struct Forest {
    interval: f64,
    names: Vec<String>,
    trees: Vec<Tree>,
}

#[derive(Clone, Debug)]
enum Tree {
    Leaf(usize),
    Fork { measure: usize, threshold: f64, sides: Box<[Tree; 2]> },
}

impl Forest {
    /// Grows the trees, each on an equal number of tracks drawn from every class.
    pub fn learn(tracks: &[Track], seed: u64) -> Result<Self, Diagnostic> {
        let Corpus { interval, names, paths, .. } = Corpus::new(tracks, Method::Best)?;
        let mut members = vec![Vec::new(); names.len()];
        paths.iter().for_each(|(style, path)| members[*style].push((*style, measure(path, interval))));
        let each = members.iter().map(Vec::len).min().unwrap_or(0).clamp(10, MAX_DRAWN);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let tree = |_| {
            let draws = members.iter().flat_map(|cases| std::iter::repeat_n(cases, each));
            let mut drawn: Vec<&Measured> = draws.map(|cases| &cases[random.random_range(0..cases.len())]).collect();
            Tree::grow(&mut drawn, names.len(), MAX_DEPTH, &mut random)
        };
        let trees = (0..TREES).map(tree).collect();
        Ok(Self { interval, names, trees })
    }

    /// The class that most trees vote for, or `None` if the track is too short.
    pub fn classify(&self, track: &Track) -> Option<&str> {
        let path = Some(track.resampled(self.interval)).filter(|path| path.len() >= MIN_POINTS)?;
        let values = measure(&path, self.interval);
        let votes = tally(self.trees.iter().map(|tree| tree.vote(&values)), self.names.len());
        Some(&self.names[commonest(&votes)])
    }
}

impl Tree {
    fn grow(cases: &mut [&Measured], styles: usize, depth: usize, random: &mut Pcg64Mcg) -> Self {
        let counts = tally(cases.iter().map(|case| case.0), styles);
        let leaf = commonest(&counts);
        if depth == 0 || counts[leaf] == cases.len() {
            return Self::Leaf(leaf);
        }
        // The least Gini impurity is the greatest sum of this over the two sides.
        let purity = |counts: &[usize], total: usize| counts.iter().map(|n| n * n).sum::<usize>() as f64 / total as f64;
        let mut best: Option<(f64, usize, f64)> = None;
        for _ in 0..TRIED {
            let measure = random.random_range(0..cases[0].1.len());
            cases.sort_by(|a, b| a.1[measure].total_cmp(&b.1[measure]));
            let (mut below, mut above) = (vec![0; styles], counts.clone());
            for (i, pair) in cases.windows(2).enumerate() {
                below[pair[0].0] += 1;
                above[pair[0].0] -= 1;
                let (low, high) = (pair[0].1[measure], pair[1].1[measure]);
                let score = purity(&below, i + 1) + purity(&above, cases.len() - i - 1);
                if high - low > 1e-6 * high.abs().max(1.0) && best.is_none_or(|best| score > best.0) {
                    best = Some((score, measure, low.midpoint(high)));
                }
            }
        }
        let Some((_, measure, threshold)) = best else { return Self::Leaf(leaf) };
        cases.sort_by_key(|case| case.1[measure] > threshold);
        let (below, above) = cases.split_at_mut(cases.partition_point(|case| case.1[measure] <= threshold));
        Self::Fork {
            measure,
            threshold,
            sides: Box::new([below, above].map(|side| Self::grow(side, styles, depth - 1, random))),
        }
    }

    fn vote(&self, values: &[f64]) -> usize {
        match self {
            Self::Leaf(style) => *style,
            Self::Fork { measure, threshold, sides } => sides[usize::from(values[*measure] > *threshold)].vote(values),
        }
    }
}

fn tally(votes: impl Iterator<Item = usize>, styles: usize) -> Vec<usize> {
    let mut counts = vec![0; styles];
    votes.for_each(|style| counts[style] += 1);
    counts
}

fn commonest(counts: &[usize]) -> usize {
    (0..counts.len()).max_by_key(|&style| counts[style]).unwrap_or(0)
}

fn measure(path: &[Point], interval: f64) -> Vec<f64> {
    let velocities: Vec<Vector> = path.windows(2).map(|pair| (pair[1] - pair[0]) / interval).collect();
    let speeds: Vec<f64> = velocities.iter().map(Vector::norm).collect();
    let headings: Vec<&Vector> = velocities.iter().filter(|velocity| velocity.norm() > STILL).collect();
    let runs = |moving: bool| {
        let runs = speeds.chunk_by(|a, b| (*a > STILL) == (*b > STILL)).filter(|run| (run[0] > STILL) == moving);
        runs.map(|run| run.len() as f64 * interval).collect()
    };
    let mut values = Vec::new();
    let mut quantiles = |mut all: Vec<f64>, levels: &[f64]| {
        all.sort_by(f64::total_cmp);
        values.extend(levels.iter().map(|level| all.get((level * all.len() as f64) as usize).copied().unwrap_or(0.0)));
    };
    quantiles(speeds.clone(), &[0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95]);
    quantiles(velocities.windows(2).map(|pair| (pair[1] - pair[0]).norm()).collect(), &[0.5, 0.8, 0.95]);
    quantiles(headings.windows(2).map(|pair| pair[0].angle(pair[1])).collect(), &[0.5, 0.8, 0.95]);
    quantiles(runs(false), &[0.5, 0.9]);
    quantiles(runs(true), &[0.5, 0.9]);
    for lag in [2.0, 6.0].map(|seconds| (seconds / interval).ceil() as usize) {
        let changes = speeds.windows(lag + 1).map(|span| (span[lag] - span[0]).abs());
        values.push(changes.sum::<f64>() / speeds.len().saturating_sub(lag).max(1) as f64);
    }
    let length = speeds.iter().sum::<f64>() * interval;
    values.push((path[path.len() - 1] - path[0]).norm() / length.max(1e-9));
    values
}
