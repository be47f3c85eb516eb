//! Intervals against published values, and their coverage in seeded simulations.

use mindfield_runtime::Seed;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg as Stream;

use super::*;

const STUDIES: usize = 500;
/// The least coverage to accept: 95%, less three standard errors of that many studies.
const LEAST_COVERAGE: f64 = 0.92;
/// The same for up to five trials, where Student's interval itself covers only 92% of a flat distribution.
const LEAST_WITH_FEW: f64 = 0.89;
const SIZES: [usize; 5] = [3, 5, 10, 20, 60];

type Draw<T> = fn(&mut Stream) -> T;

fn ends(estimate: Estimate) -> [f64; 2] {
    [estimate.low, estimate.high].map(|end| (end.expect("there is an interval") * 1e3).round() / 1e3)
}

fn chance(stream: &mut Stream, of: f64) -> f64 {
    stream.random_bool(of).into()
}

/// Checks, at each size, how many of the intervals that are given hold the truth.
fn check<T>(name: &str, truth: f64, draw: Draw<T>, estimate: impl Fn(&[T]) -> Estimate) {
    for size in SIZES {
        let mut stream = Stream::seed_from_u64(Seed(1).of(name).nth(size as u64).0);
        let studies = (0..STUDIES).map(|_| estimate(&(0..size).map(|_| draw(&mut stream)).collect::<Vec<_>>()));
        let covered = studies.filter(|it| (it.low.unwrap()..=it.high.unwrap()).contains(&truth)).count();
        let least = if size > 5 { LEAST_COVERAGE } else { LEAST_WITH_FEW };
        assert!(covered as f64 >= least * STUDIES as f64, "{name}, {size} trials: {covered} of {STUDIES}");
    }
}

#[test]
fn intervals_agree_with_the_tables() {
    assert_eq!(ends(Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0])), [1.037, 4.963]);
    assert_eq!(ends(Estimate::on(Scale::YES_OR_NO, &[1.0; 10])), [0.722, 1.0]);
    assert_eq!(ends(Estimate::on(Scale::YES_OR_NO, &[[1.0; 5], [0.0; 5]].concat())), [0.237, 0.763]);
    assert_eq!(ends(Estimate::on(Scale::COUNT, &[0.0; 10])), [0.0, 0.384]);
    // With no pair that differs, Tango's interval is ±z² / (n + z²).
    assert_eq!(ends(Estimate::of_difference([Scale::YES_OR_NO; 2], &[[1.0; 2]; 20])), [-0.161, 0.161]);
}

#[test]
fn intervals_of_a_share_cover_it_whatever_it_is() {
    for size in SIZES {
        let intervals = (0..=size).map(|ones| [vec![1.0; ones], vec![0.0; size - ones]].concat());
        let intervals: Vec<_> = intervals.map(|values| Estimate::on(Scale::YES_OR_NO, &values)).collect();
        let coverages = (1..200).map(|step| {
            let share = f64::from(step) / 200.0;
            let binomial = statrs::distribution::Binomial::new(share, size as u64).unwrap();
            let covering = intervals.iter().zip(0..).filter(|(it, _)| (it.low..=it.high).contains(&Some(share)));
            covering.map(|(_, ones)| statrs::distribution::Discrete::pmf(&binomial, ones)).sum::<f64>()
        });
        let coverages: Vec<_> = coverages.collect();
        assert!(coverages.iter().all(|coverage| *coverage > 0.91), "{size}: {coverages:?}");
        assert!(coverages.iter().sum::<f64>() > 0.95 * 199.0, "{size}");
    }
}

#[test]
fn intervals_of_means_cover_them() {
    let squad = Scale { high: 4.0, ..Scale::COUNT };
    let cases: [(_, _, _, Draw<f64>); 10] = [
        ("normal", Scale::ANY, 3.0, |s| 3.0 + s.sample::<f64, _>(StandardNormal)),
        ("just over 1", Scale::AMOUNT, 1.025, |s| s.random_range(0.9..1.15)),
        ("waiting times", Scale::AMOUNT, 1.0, |s| -s.random::<f64>().ln()),
        ("a time limit that is seldom beaten", Scale::AMOUNT, 58.0, |s| 60.0 - 40.0 * chance(s, 0.05)),
        ("a rare count", Scale::COUNT, 0.06, |s| (0..6).map(|_| chance(s, 0.01)).sum()),
        ("a common count", Scale::COUNT, 2.0, |s| (0..20).map(|_| chance(s, 0.1)).sum()),
        ("a squad that is seldom lost, but then whole", squad, 0.2, |s| 4.0 * chance(s, 0.05)),
        ("accuracy near its ceiling", Scale::SHARE, 0.99, |s| (0..20).map(|_| chance(s, 0.99)).sum::<f64>() / 20.0),
        ("a share that seldom collapses", Scale::SHARE, 0.855, |s| chance(s, 0.95) * s.random_range(0.85..0.95)),
        ("a share that is all or nothing", Scale::SHARE, 0.05, |s| chance(s, 0.05)),
    ];
    for (name, scale, truth, draw) in cases {
        check(name, truth, draw, |values| Estimate::on(scale, values));
    }
}

#[test]
fn intervals_of_paired_differences_cover_them() {
    let cases: [(_, _, _, Draw<[f64; 2]>); 7] = [
        ("rare against never", Scale::YES_OR_NO, 0.05, |s| [chance(s, 0.05), 0.0]),
        ("two coins", Scale::YES_OR_NO, 0.0, |s| [chance(s, 0.5), chance(s, 0.5)]),
        ("common against rare", Scale::YES_OR_NO, 0.8, |s| [chance(s, 0.9), chance(s, 0.1)]),
        ("rare counts", Scale::COUNT, 0.04, |s| [chance(s, 0.05), chance(s, 0.01)]),
        ("shares that seldom differ", Scale::SHARE, 0.025, |s| [0.4 + 0.5 * chance(s, 0.05), 0.4]),
        ("times that seldom differ", Scale::AMOUNT, -2.0, |s| [60.0 - 40.0 * chance(s, 0.05), 60.0]),
        ("times", Scale::AMOUNT, 1.0, |s| [s.random_range(5.0..9.0), s.random_range(4.0..8.0)]),
    ];
    for (name, scale, truth, draw) in cases {
        check(name, truth, draw, |pairs| Estimate::of_difference([scale; 2], pairs));
    }
}

#[test]
fn an_interval_is_cut_by_the_scale_and_not_by_the_sample() {
    let values = [0.9, 0.4, 0.95];
    assert_eq!(ends(Estimate::on(Scale::SHARE, &values)), [0.0, 1.0]);
    assert!(ends(Estimate::on(Scale::AMOUNT, &values))[1] > 1.5);
    assert_eq!(ends(Estimate::of(&values)), [-0.006, 1.506]);
    assert!(ends(Estimate::on(Scale::SHARE, &[90.0, 40.0, 95.0]))[1] > 150.0);
    assert_eq!(ends(Estimate::on(Scale::exactly(2.0), &[2.0; 3])), [2.0, 2.0]);
}

#[test]
fn values_that_show_no_spread_give_no_interval() {
    assert_eq!(Estimate::of(&[]), Estimate::default());
    assert_eq!(Estimate::of(&[2.0]), Estimate { mean: Some(2.0), low: None, high: None, n: 1 });
    assert_eq!(Estimate::of(&[0.1; 7]).low, None);
}
