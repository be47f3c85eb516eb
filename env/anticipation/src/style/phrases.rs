//! The moves that an imitator draws on: typical tracks of a style, kept as steps towards a destination.
//!
//! A step is stored as metres ahead and metres to the left, where "ahead" is where its mover was going. So
//! the same step can be taken towards any other goal.

use serde::{Deserialize, Serialize};

use super::model::{Case, Corpus, View};
use crate::geometry::{Point, Vector, distance};

const EXAMPLES: usize = 8;
const MAX_STEPS: usize = 1200;
/// A mover is taken to be going to where it will be after this many more metres.
const DESTINATION_METRES: f64 = 20.0;

/// One individual of a style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Example {
    /// The features of its whole track.
    pub features: Vec<f64>,
    /// Metres ahead and to the left, for each step.
    pub steps: Vec<[f64; 2]>,
}

/// Tracks spread over the more typical half of a style.
pub(super) fn examples(corpus: &Corpus, cases: &[Case], view: &View, style: usize) -> Vec<Example> {
    let members = cases.iter().filter(|case| case.style == style);
    let mut judged: Vec<_> = members.map(|case| (view.judge(&case.values), case)).collect();
    if judged.iter().any(|(verdict, _)| verdict.style == style) {
        judged.retain(|(verdict, _)| verdict.style == style);
    }
    judged.sort_by(|a, b| a.0.distances[style].total_cmp(&b.0.distances[style]));
    judged.truncate(judged.len().div_ceil(2));
    let chosen = judged.iter().step_by(judged.len().div_ceil(EXAMPLES).max(1));
    chosen
        .map(|(_, case)| Example { features: case.values.clone(), steps: steps(&corpus.paths[case.track].1) })
        .collect()
}

fn steps(path: &[Point]) -> Vec<[f64; 2]> {
    let mut travelled = vec![0.0];
    path.windows(2).for_each(|pair| travelled.push(travelled[travelled.len() - 1] + distance(pair[0], pair[1])));
    let mut ahead = Vector::x();
    let step = |i: usize| {
        let destination = travelled.partition_point(|&far| far < travelled[i] + DESTINATION_METRES).min(path.len() - 1);
        ahead = (path[destination] - path[i]).try_normalize(1e-6).unwrap_or(ahead);
        let step = path[i + 1] - path[i];
        [ahead.dot(&step), ahead.perp(&step)].map(|metres| (metres * 1e3).round() / 1e3)
    };
    (0..(path.len() - 1).min(MAX_STEPS)).map(step).collect()
}
