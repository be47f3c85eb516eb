//! Clustering the paths to many targets, so that one rollout stands for all that start alike (Butler 5.4).
//!
//! The number of clusters is chosen as Zelnik-Manor and Perona do: it is the number of leading eigenvectors of the
//! normalised affinity matrix that can best be rotated so that each item lies along one axis.

use nalgebra::{DMatrix, SymmetricEigen};

use super::parts::by_label;
use crate::geometry::{Point, Vector, between, distance};

/// Into how many steps a path's first stretch is cut, and how many steps are compared in all.
const STEPS_IN_REACH: f64 = 5.0;
const STEPS: usize = 15;
/// The path distance at which affinity has fallen to `1/e`: that of straight paths about 9 degrees apart.
const SCALE: f64 = 0.15;
/// An eigenvalue above the first marks a part that is cut off from the rest; one below the second marks no part.
const CUT_OFF: f64 = 0.98;
const JOINED: f64 = 0.5;
/// More clusters win if their rotation's cost is within this of the best.
const SLACK: f64 = 0.01;

/// The first steps along a polyline, as fractions of a full stride.
fn steps(path: &[Point], stride: f64) -> Vec<Vector> {
    let mut marks: Vec<Point> = path.first().copied().into_iter().collect();
    let mut walked = 0.0;
    for leg in path.windows(2) {
        let length = distance(leg[0], leg[1]);
        while marks.len() <= STEPS && marks.len() as f64 * stride <= walked + length {
            marks.push(between(leg[0], leg[1], (marks.len() as f64 * stride - walked) / length));
        }
        walked += length;
    }
    marks.extend(path.last().filter(|_| marks.len() <= STEPS));
    marks.windows(2).map(|pair| (pair[1] - pair[0]) / stride).collect()
}

/// Butler's equation 5.5: a weighted sum of the differences between two paths' steps, up to the end of the shorter.
///
/// A step is a fifth of the reach long, and the weights fall by `1/e` over the reach and add up to about 1. So for
/// straight paths at a small angle, it is that angle in radians.
fn step_distance(a: &[Vector], b: &[Vector]) -> f64 {
    let decay = (-1.0 / STEPS_IN_REACH).exp();
    a.iter().zip(b).zip(0..).map(|((a, b), index)| (1.0 - decay) * decay.powi(index) * (a - b).norm()).sum()
}

/// At most `most` clusters of paths from one start, each with its most central path first. `reach` is how far a
/// mover gets in one window.
pub fn cluster_paths(paths: &[Vec<Point>], reach: f64, most: usize) -> Vec<Vec<usize>> {
    let steps: Vec<_> = paths.iter().map(|path| steps(path, reach.max(1e-6) / STEPS_IN_REACH)).collect();
    spectral_clusters(paths.len(), most, &|a, b| (-(step_distance(&steps[a], &steps[b]) / SCALE).powi(2)).exp())
}

/// At most `most` clusters of `count` items, whose `affinity` runs from 0 to 1 and is symmetric. Each cluster
/// starts with the item that is most akin to the rest of it.
fn spectral_clusters(count: usize, most: usize, affinity: &dyn Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    // The floor keeps the eigenvalue iteration clear of subnormal numbers, and turns NaN into a number.
    let affinities = DMatrix::from_fn(count, count, |a, b| if a == b { 1.0 } else { affinity(a, b).max(1e-12) });
    let mut clusters = by_label(labels(&affinities, most.max(1)).unwrap_or_else(|| vec![0; count]));
    for cluster in &mut clusters {
        let kinship = |index: &usize| cluster.iter().map(|other| affinities[(cluster[*index], *other)]).sum::<f64>();
        let centre = (0..cluster.len()).rev().max_by(|a, b| kinship(a).total_cmp(&kinship(b))).unwrap_or(0);
        cluster[..=centre].rotate_right(1);
    }
    clusters
}

fn labels(affinities: &DMatrix<f64>, most: usize) -> Option<Vec<usize>> {
    let count = Some(affinities.nrows()).filter(|count| *count > 1)?;
    let degrees: Vec<f64> = affinities.column_iter().map(|column| column.sum()).collect();
    let normalised = DMatrix::from_fn(count, count, |a, b| affinities[(a, b)] / (degrees[a] * degrees[b]).sqrt());
    let eigen = SymmetricEigen::try_new(normalised, 1e-12, 1000 * count)?;
    let mut leading: Vec<_> = (0..count).collect();
    leading.sort_by(|a, b| eigen.eigenvalues[*b].total_cmp(&eigen.eigenvalues[*a]));
    let above = |bound: f64| eigen.eigenvalues.iter().filter(|value| **value > bound).count().clamp(1, most);
    let rotations: Vec<_> = (above(CUT_OFF)..=above(JOINED))
        .map(|axes| {
            let row = |item| leading[..axes].iter().map(|axis| eigen.eigenvectors[(item, *axis)]).collect();
            align((0..count).map(row).collect())
        })
        .collect();
    let best = rotations.iter().map(|rows| cost(rows)).reduce(f64::min)?;
    let rows = rotations.iter().rev().find(|rows| cost(rows) <= best + SLACK)?;
    rows.iter().map(|row| (0..row.len()).max_by(|a, b| row[*a].abs().total_cmp(&row[*b].abs()))).collect()
}

/// How far the rows are from lying along one axis each: 0 if they all do, and below 1 always.
fn cost(rows: &[Vec<f64>]) -> f64 {
    let stray = |row: &Vec<f64>| {
        let squares = row.iter().map(|value| value * value);
        (squares.clone().sum::<f64>() / squares.fold(1e-300, f64::max) - 1.0).max(0.0) / row.len() as f64
    };
    rows.iter().map(stray).sum::<f64>() / rows.len() as f64
}

fn turn(rows: &mut [Vec<f64>], a: usize, b: usize, angle: f64) {
    let (sin, cos) = angle.sin_cos();
    rows.iter_mut().for_each(|row| (row[a], row[b]) = (cos * row[a] + sin * row[b], cos * row[b] - sin * row[a]));
}

/// Rotates the rows to lower their [`cost`]: first the longest that is left onto each axis, then by descent.
fn align(mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let axes = rows[0].len();
    for axis in 0..axes {
        let left = |item: &usize| rows[*item][axis..].iter().map(|value| value * value).sum::<f64>();
        let pivot = (0..rows.len()).max_by(|a, b| left(a).total_cmp(&left(b))).unwrap_or(0);
        for other in axis + 1..axes {
            let angle = rows[pivot][other].atan2(rows[pivot][axis]);
            turn(&mut rows, axis, other, angle);
        }
    }
    let mut least = cost(&rows);
    for angle in [0.2, -0.2, 0.1, -0.1, 0.05, -0.05, 0.02, -0.02] {
        for (a, b) in (0..axes).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if least < SLACK / 10.0 {
                return rows;
            }
            turn(&mut rows, a, b, angle);
            match cost(&rows) {
                lower if lower < least => least = lower,
                _ => turn(&mut rows, a, b, -angle),
            }
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn early_differences_between_paths_count_for_more() {
        let ray = |degrees: f64| {
            [Point::origin(), Point::new(degrees.to_radians().cos(), degrees.to_radians().sin()) * 500.0]
        };
        let from_straight = |path: &[Point]| step_distance(&steps(&ray(0.0), 5.0), &steps(path, 5.0));
        let gap = |at: f64| from_straight(&[Point::origin(), Point::new(at, 0.0), Point::new(at, 500.0)]);
        assert!(gap(5.0) > 2.0 * gap(30.0) && gap(30.0) > 0.0 && gap(100.0) < 1e-9);
        assert!((from_straight(&ray(10.0)) - 0.166).abs() < 0.001);
    }
}
