//! The equations on worked cases, and the searches on cases whose answer is plain.

use std::f64::consts::TAU;

use super::*;
use crate::geometry::{Point, Vector};

fn ray(degrees: f64) -> Vec<Point> {
    let (sin, cos) = degrees.to_radians().sin_cos();
    vec![Point::origin(), Point::new(cos, sin) * 500.0]
}

fn sorted(mut clusters: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
    clusters
}

#[test]
fn confidence_follows_direction_and_length() {
    let score = |x, y| confidence(Vector::new(4.0, 0.0), Vector::new(x, y));
    assert_eq!([score(4.0, 0.0), score(8.0, 0.0), score(0.0, 4.0), score(-2.0, 0.0)], [1.0, 0.5, 0.0, -0.5]);
    assert_eq!(score(0.0, 0.0), 0.0);
    assert_eq!(confidence(Vector::new(0.5, 0.0), Vector::new(-0.5, 0.0)), 1.0);
}

#[test]
fn misfit_counts_in_tolerances() {
    let seen = [(10.0, Point::origin()), (10.5, Point::new(1.0, 2.0)), (11.0, Point::new(2.0, 2.0))];
    let path = [Point::origin(), Point::new(2.0, 0.0)];
    assert_eq!(misfit(&seen, &path, 1.0, Tolerance { fixed: 1.0, drift: 0.0 }), 2.0);
}

#[test]
fn a_line_is_fitted_to_the_samples_in_reach() {
    let samples: Vec<_> = (0..9).map(f64::from).map(|time| (time, Point::new(2.0 * time.min(4.0), 1.0))).collect();
    let fit = |time, reach| Motion::fit(&samples, time, reach).unwrap();
    assert_eq!((fit(2.0, 2.0).at(10.0), fit(7.0, 2.0).velocity), (Point::new(20.0, 1.0), Vector::zeros()));
    assert_eq!(fit(1.2, 0.0).at(1.2), Point::new(2.0, 1.0));
    assert_eq!(Motion::fit(&[], 0.0, 1.0), None);
}

#[test]
fn the_mean_takes_three_windows_to_turn_and_the_filter_one() {
    let (mut mean, mut filter) = (RecentMean::new(20.0), Switching::new(60.0));
    let mut turned = [None; 2];
    for window in 1..=30 {
        let (time, changed) = (f64::from(window) * 5.0, window > 20);
        let means = mean.add(time, &if changed { [Some(0.0), Some(1.0)] } else { [Some(1.0), Some(0.0)] });
        let (odds, _) = filter.add(time, &if changed { [Some(9.0), Some(1.0)] } else { [Some(1.0), Some(9.0)] });
        for (turned, scores) in turned.iter_mut().zip([means, odds]) {
            *turned = turned.or((scores[1] > scores[0]).then_some(window));
        }
    }
    assert_eq!(turned, [Some(23), Some(21)]);
}

#[test]
fn the_filter_prefers_no_hypothesis_to_bad_ones() {
    let (each, unknown) = Switching::new(60.0).add(5.0, &[Some(1e6), None, Some(6.0)]);
    assert!(unknown > 0.99 && each[1].is_none(), "{each:?}");
}

#[test]
fn an_estimate_finds_any_value_in_its_range() {
    for truth in [4.0, 4.3, 5.0, 5.9] {
        let mut estimate = ParameterEstimate::new(4.0, 6.0);
        for _ in 0..5 {
            let misfit = |value: f64| 1.0 + (value - truth).powi(2);
            assert!(estimate.probes().iter().all(|probe| (4.0..=6.0).contains(probe)));
            estimate.learn(misfit(estimate.value()), estimate.probes().map(misfit));
        }
        assert!((estimate.value() - truth).abs() < 0.03, "{truth} {estimate:?}");
    }
}

#[test]
fn sectors_cover_the_circle_and_home_in_again_after_a_turn() {
    for segments in 3..8 {
        let mut headings = Headings::new(segments, 3).unwrap();
        for truth in [1.0, 4.0] {
            for _ in 0..8 {
                let sectors = headings.sectors();
                assert!((sectors.iter().map(|sector| sector.width).sum::<f64>() - TAU).abs() < 1e-9);
                assert_eq!(sectors.iter().filter(|sector| sector.gap(truth) < 0.0).count(), 1);
                headings.refine(&sectors.iter().map(|sector| (sector.heading - truth).cos()).collect::<Vec<_>>());
            }
            let holder = headings.sectors().into_iter().find(|sector| sector.gap(truth) < 0.0).unwrap();
            assert!(segments == 3 || (holder.width - TAU / segments as f64 * 0.216).abs() < 1e-9, "{headings:?}");
        }
    }
    assert!(Headings::new(1, 2).is_err());
}

#[test]
fn clustering_picks_its_own_number() {
    let clusters =
        |angles: &[f64], most| cluster_paths(&angles.iter().map(|at| ray(*at)).collect::<Vec<_>>(), 25.0, most);
    assert_eq!(clusters(&[0.0, 2.0, 4.0], 9), [[1, 0, 2]]);
    assert_eq!(sorted(clusters(&[0.0, 90.0, 2.0, 92.0, 200.0, 1.0], 9)), [vec![0, 2, 5], vec![1, 3], vec![4]]);
    assert_eq!(clusters(&[0.0, 60.0, 120.0, 180.0], 9).len(), 4);
    assert!(clusters(&[0.0, 60.0, 120.0, 180.0], 2).len() <= 2);
    assert_eq!((clusters(&[], 9).len(), clusters(&[5.0], 9).len()), (0, 1));
}

#[test]
fn groups_are_chains_of_neighbours() {
    let places = [0.0, 50.0, 8.0, 16.0f64];
    assert_eq!(groups(4, |a, b| (places[a] - places[b]).abs() < 10.0), [vec![0, 2, 3], vec![1]]);
}

#[test]
fn a_shuffled_and_stretched_formation_is_cast_in_order() {
    let stations = [(0.0, 0.0), (-1.0, 1.0), (-1.0, -1.0), (-2.0, 2.0), (-2.0, -2.0)].map(|(x, y)| Vector::new(x, y));
    let positions = [3, 0, 4, 2, 1].map(|rank| Point::new(40.0, 7.0) + stations[rank] * 1.2);
    let all = castings(&positions, &stations);
    assert_eq!((all.len(), &all[0].1[..]), (5, &[1, 4, 3, 0, 2][..]));
}

#[test]
fn a_crowd_is_cast_without_trying_every_leader() {
    let stations: Vec<_> = (0..1000).map(|rank| Vector::new(-f64::from(rank / 25), f64::from(rank % 25))).collect();
    let positions: Vec<_> = stations.iter().rev().map(|station| Point::new(40.0, 7.0) + station).collect();
    let all = castings(&positions, &stations);
    assert_eq!((all.len(), all[0].0, all[0].1[0]), (16, 0.0, 999));
}
