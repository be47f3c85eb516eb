//! What is learned from routes that cross themselves, go out of view, change, or never repeat.

use proptest::prelude::*;
use rand::Rng;

use super::*;
use crate::geometry::Bounds;
use crate::patrol::Verdict;

#[derive(Debug)]
struct Score {
    reliability: f64,
    uncertainty: f64,
    period_error: f64,
}

/// Watches `guard` whenever `visible`, and scores forecasts `ahead` seconds on from lap `from`. No forecast is a miss.
fn score(mut guard: Guard, ahead: f64, from: f64, mut visible: impl FnMut(f64, Point) -> bool) -> Score {
    let diagonal = Bounds::of(guard.stops.iter().map(|stop| stop.1)).unwrap().diagonal();
    let mut patrol = learner();
    let (mut asked, mut inside, mut radii) = (0.0, 0.0, 0.0);
    for (tick, time) in ticks(0.0, guard.end() - ahead).enumerate() {
        if visible(time, guard.at(time)) {
            guard.show(&mut patrol, time);
        }
        assert!(patrol.edges().len() <= 20);
        if time >= from * guard.period && tick % 5 == 0 {
            asked += 1.0;
            if let Some(forecast) = patrol.forecast(time + ahead) {
                inside += f64::from(distance(forecast.position, guard.at(time + ahead)) <= forecast.radius);
                radii += forecast.radius;
            }
        }
    }
    let period_error = patrol.period().map_or(1.0, |period| (period / guard.period - 1.0).abs());
    Score { reliability: inside / asked, uncertainty: radii / asked / diagonal, period_error }
}

/// The means over `seeds` trials.
fn mean(seeds: u32, trial: impl Fn(u64) -> Score) -> Score {
    let scores: Vec<Score> = (0..seeds.into()).map(trial).collect();
    let mean = |part: fn(&Score) -> f64| scores.iter().map(part).sum::<f64>() / f64::from(seeds);
    let score = Score {
        reliability: mean(|score| score.reliability),
        uncertainty: mean(|score| score.uncertainty),
        period_error: mean(|score| score.period_error),
    };
    println!("{score:.4?}");
    score
}

#[test]
fn noisy_routes_that_cross_themselves_are_predicted_from_the_third_lap() {
    for route in [eight(), w()] {
        let score = mean(10, |seed| score(Guard::new(&route, 2.0, 50, NOISY, seed), 1.0, 2.0, |_, _| true));
        assert!(score.reliability >= 0.95 && score.uncertainty <= 0.05 && score.period_error <= 0.02, "{score:?}");
    }
}

#[test]
fn the_radius_holds_a_lap_ahead_and_under_heavy_noise() {
    let heavy = Noise { corner: 0.4, sighting: 0.3, pace: 0.1 };
    for route in [eight(), w()] {
        for (noise, ahead) in [(NOISY, 60.0), (heavy, 1.0)] {
            let score = mean(6, |seed| score(Guard::new(&route, 2.0, 12, noise, seed), ahead, 2.0, |_, _| true));
            assert!(score.reliability >= 0.93 && score.uncertainty <= 0.3 && score.period_error <= 0.02, "{score:?}");
        }
    }
}

#[test]
fn routes_of_any_shape_size_and_steadiness_are_learned() {
    let exact = Noise { corner: 0.0, sighting: 0.0, pace: 0.0 };
    for (size, speed, noise) in [(30.0, 2.0, exact), (30.0, 2.0, NOISY), (6.0, 3.0, exact), (60.0, 1.4, NOISY)] {
        let score = mean(8, |seed| {
            let mut rng = Pcg64::seed_from_u64(seed);
            let corners = (0..3 + seed % 7).map(|_| Point::new(rng.random(), rng.random()) * size).collect::<Vec<_>>();
            score(Guard::new(&corners, speed, 8, noise, seed), 1.0, 2.0, |_, _| true)
        });
        assert!(score.reliability >= 0.95 && score.uncertainty <= 0.08 && score.period_error <= 0.02, "{score:?}");
    }
}

#[test]
fn a_route_is_learned_through_gaps() {
    let guard = |seed| Guard::new(&eight(), 2.0, 15, NOISY, seed);
    let behind_a_wall = mean(8, |seed| score(guard(seed), 1.0, 4.0, |_, at| at.x < 5.0));
    let through_a_door = mean(8, |seed| score(guard(seed), 1.0, 4.0, |_, at| at.x < -11.0));
    let now_and_then = mean(8, |seed| score(guard(seed), 1.0, 5.0, |time, _| time % 17.0 < 10.0));
    let in_glances = mean(8, |seed| score(guard(seed), 1.0, 4.0, |time, _| (time + 0.01) % 1.5 < TICK));
    for score in [&behind_a_wall, &through_a_door, &now_and_then, &in_glances] {
        assert!(score.reliability >= 0.93 && score.period_error <= 0.02, "{score:?}");
    }
    assert!(now_and_then.uncertainty < 0.1, "{now_and_then:?}");
}

#[test]
fn pauses_retraced_steps_and_laps_within_laps_keep_their_true_period() {
    let corridor = route(&[(0., 0.), (25., 0.)]);
    let square = [(0., 0.), (10., 0.), (10., 10.), (0., 10.)];
    let twice_then_away = route(&[&square[..], &square, &[(0., 0.), (-15., 0.), (-15., -15.)]].concat());
    for route in [corridor, twice_then_away] {
        let score = mean(6, |seed| score(Guard::new(&route, 2.0, 10, NOISY, seed), 1.0, 4.0, |_, _| true));
        assert!(score.reliability >= 0.93 && score.period_error <= 0.02, "{score:?}");
    }
    let with_pauses = |seed| {
        let mut guard = Guard::new(&route(&square), 2.0, 12, NOISY, seed);
        let stops = guard.stops.iter().zip(0..).map(|(&(time, at), n)| (time + 3.0 * f64::from(n), at));
        guard.stops = stops.flat_map(|(time, at)| [(time, at), (time + 3.0, at)]).collect();
        guard.period += 12.0;
        guard
    };
    let score = mean(6, |seed| score(with_pauses(seed), 1.0, 2.0, |_, _| true));
    assert!(score.reliability >= 0.93 && score.period_error <= 0.02, "{score:?}");
}

#[test]
fn a_new_route_replaces_the_old() {
    for seed in 0..6 {
        let mut guard = Guard::new(&eight(), 2.0, 4, NOISY, seed);
        let change = guard.end();
        guard.walk(w().iter().cycle().take(8), 2.0, NOISY);
        let settled = guard.end();
        guard.walk(w().iter().cycle().take(16), 2.0, NOISY);
        let mut patrol = guard.watched(change);
        assert_eq!(patrol.verdict(), Verdict::Periodic);
        ticks(change, settled).for_each(|time| guard.show(&mut patrol, time));
        assert_eq!((patrol.verdict(), patrol.forecast(settled)), (Verdict::Strayed, None));
        ticks(settled, guard.end()).for_each(|time| guard.show(&mut patrol, time));
        assert!((patrol.period().unwrap() / ((guard.end() - settled) / 2.0) - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_guard_who_was_held_up_is_picked_up_within_half_a_lap() {
    let mut guard = Guard::new(&eight(), 2.0, 6, NOISY, 1);
    let (time, at) = guard.stops[96];
    guard.stops[96..].iter_mut().for_each(|stop| stop.0 += 20.0);
    guard.stops.insert(96, (time, at));
    let now = time + 20.0 + guard.period / 2.0;
    let forecast = guard.watched(now).forecast(now + 5.0).unwrap();
    assert!(distance(forecast.position, guard.at(now + 5.0)) < 1.5);
}

#[test]
fn wanderers_sentries_and_passers_by_are_not_periodic() {
    for seed in 0..6 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let wander = (0..200).map(|_| Point::new(rng.random_range(0.0..20.0), rng.random_range(0.0..20.0)));
        let mut guard = Guard::new(&wander.collect::<Vec<_>>(), 2.0, 1, NOISY, seed);
        match seed {
            0 => guard.stops = vec![(0.0, Point::origin()), (700.0, Point::origin())],
            1 => guard.stops = vec![(0.0, Point::origin()), (700.0, Point::new(900.0, 0.0))],
            _ => {}
        }
        let mut patrol = learner();
        for time in ticks(0.0, 610.0) {
            guard.show(&mut patrol, time);
            assert_eq!(patrol.period(), None, "seed {seed} at {time}");
        }
        assert_eq!(patrol.verdict(), Verdict::NotPeriodic);
    }
}

#[test]
fn unusable_values_are_refused() {
    let error = Patrol::new(Settings { edges: 1, ..Settings::default() }).unwrap_err();
    assert_eq!(error.to_string(), "the number of edges is 1, but must be from 3 to 1000");
    assert!(learner().observe(f64::NAN, Point::origin()).is_err());
    assert!(learner().observe(0.0, Point::new(f64::INFINITY, 0.0)).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(8), ..Default::default() })]

    /// Any cycle of jumps and waits, however unlike a walk, gives finite forecasts from a bounded ring.
    #[test]
    fn forecasts_stay_finite(
        cycle in prop::collection::vec((prop_oneof![0.0..0.3_f64, 0.0..20.0_f64], -3..3_i32, -3..3_i32), 2..12),
        edges in 3..30_usize,
    ) {
        let mut patrol = Patrol::new(Settings { edges, ..Settings::default() }).unwrap();
        let mut time = 0.0;
        for &(wait, x, y) in cycle.iter().cycle().take(200) {
            time += wait;
            patrol.observe(time, Point::new(x.into(), y.into())).unwrap();
            prop_assert!(patrol.edges().len() <= edges);
            if let Some(forecast) = patrol.forecast(time + 7.0) {
                prop_assert!((forecast.position.x + forecast.velocity.y + forecast.radius).is_finite());
            }
        }
    }
}
