//! Learning and imitating point-mass versions of Fryer's five postures (appendix B.2) on his 60 routes.

use std::sync::Arc;

use mindfield_grammar::Source;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::geometry::{Point, Vector, distance};

const POSTURES: [&str; 5] = ["aware", "careless", "combat", "safe", "stealth"];
const TICK: f64 = 0.5;

/// Twelve places round a square of 150 m, each joined to the five farthest round from it.
fn route(index: usize) -> (Point, Point) {
    let place = |i: usize| {
        let (x, y) =
            [(0, 0), (0, 1), (0, 2), (0, 3), (1, 3), (2, 3), (3, 3), (3, 2), (3, 1), (3, 0), (2, 0), (1, 0)][i % 12];
        Point::new(325.0 + 50.0 * f64::from(x), 2100.0 + 50.0 * f64::from(y))
    };
    (place(index / 5), place(index / 5 + 4 + index % 5))
}

/// A leg of movement: its speed, its seconds, how far off course it may be, and the seconds of the pause after it.
fn leg(posture: &str, alerted: bool, random: &mut Pcg64Mcg) -> (f64, f64, f64, f64) {
    match (posture, alerted) {
        ("careless", _) | ("safe", false) => (1.2, 10.0, 0.1, 0.0),
        ("aware", false) => (2.2, 14.0, 0.2, 1.0),
        ("aware" | "safe", true) => (2.8, 6.0, 0.5, 2.5),
        ("combat", false) => (3.6, 4.0, 0.6, 3.5),
        ("combat", true) => (3.0, 3.0, 0.7, 5.0),
        _ if random.random_bool(0.15) => (3.8, 3.0, 0.4, 6.0),
        _ => (0.6, 12.0, 0.6, if alerted { 7.0 } else { 3.0 }),
    }
}

fn run(posture: &str, index: usize, random: &mut Pcg64Mcg) -> Track {
    let ((mut at, goal), opponent) = (route(index), Point::new(400.0, 2175.0));
    let (pace, patience) = (random.random_range(0.85..1.15), random.random_range(0.7..1.3));
    let (mut points, mut alerted) = (vec![at], false);
    while at != goal {
        alerted |= distance(at, opponent) < 65.0;
        let (speed, seconds, veer, pause) = leg(posture, alerted, random);
        let turn = nalgebra::Rotation2::new(random.random_range(-veer..veer));
        let step: Vector = turn * (goal - at).normalize() * speed * pace * TICK;
        for _ in 0..(seconds * random.random_range(0.6..1.4) / TICK) as usize {
            at = if distance(at, goal) < 2.0 { goal } else { at + step };
            points.push(at);
        }
        points.extend(vec![at; (pause * patience * random.random_range(0.5..1.5) / TICK) as usize]);
    }
    points.truncate(points.iter().position(|&at| at == goal).unwrap() + 1);
    Track::even(&format!("{posture}-{index}"), Some(posture), TICK, points)
}

fn postures(routes: impl Iterator<Item = usize>, seed: u64) -> Vec<Track> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    routes.flat_map(|index| POSTURES.map(|posture| run(posture, index, &mut random))).collect()
}

/// The shares of trials that are both in style and on time, and that convince the forest; and the mean seconds.
fn imitate(styles: &Arc<Styles>, forest: &Forest, style: usize, alpha: f64, trials: usize) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for trial in 0..trials {
        let (start, goal) = route(trial * 7);
        let mut imitator = Imitator::new(styles.clone(), POSTURES[style], alpha, trial as u64).unwrap();
        imitator.go(&[goal]);
        let steps = (1.5 * styles.styles()[style].longest / styles.interval()) as usize;
        let onward = |&at: &Point| imitator.step(at, |_, _| true).filter(|_| distance(at, goal) > 2.0);
        let path: Vec<Point> = std::iter::successors(Some(start), onward).take(steps).collect();
        let arrived = path.len() < steps;
        let track = Track::even("imitator", None, styles.interval(), path);
        sums[0] += f64::from(arrived && styles.classify(&track).unwrap().style == style);
        sums[1] += f64::from(forest.classify(&track) == Some(POSTURES[style]));
        sums[2] += track.duration();
    }
    sums.map(|sum| sum / trials as f64)
}

#[test]
fn postures_are_told_apart_on_other_routes() {
    let (seen, unseen) = (postures((0..60).step_by(2), 1), postures((1..60).step_by(2), 2));
    let accuracy = |method| {
        let styles = Styles::learn(&seen, method).unwrap();
        let right =
            |track: &&Track| Some(&styles.styles()[styles.classify(track).unwrap().style].name) == track.class.as_ref();
        unseen.iter().filter(right).count() as f64 / unseen.len() as f64
    };
    assert!(accuracy(Method::Best) > 0.95 && accuracy(Method::Published) < 0.8);
    let windows = assess(&seen, Method::Best).unwrap().windows;
    assert!(windows[0].balanced_accuracy + 0.1 < windows[4].balanced_accuracy);
}

#[test]
fn every_posture_is_imitated_on_time_and_convinces_another_judge() {
    let styles = Arc::new(Styles::learn(&postures(0..60, 1), Method::Best).unwrap());
    let forest = Forest::learn(&postures(0..60, 2), 3).unwrap();
    for (style, posture) in POSTURES.iter().enumerate() {
        let [both, second_opinion, seconds] =
            imitate(&styles, &forest, style, Imitator::default_alpha(Method::Best), 20);
        assert!(both >= 0.9 && second_opinion >= 0.8, "{posture}: {both} {second_opinion}");
        assert!(imitate(&styles, &forest, style, 0.0, 5)[2] < 0.6 * seconds);
    }
}

#[test]
fn the_published_agent_arrives_when_it_ignores_style() {
    let styles = Arc::new(Styles::learn(&postures(0..12, 1), Method::Published).unwrap());
    let forest = Forest::learn(&postures(0..4, 2), 3).unwrap();
    let seconds = |alpha| imitate(&styles, &forest, 4, alpha, 3)[2];
    assert!(seconds(0.0) < 45.0 && seconds(1.0) > 200.0);
}

#[test]
fn an_imitator_keeps_to_a_narrow_corridor_and_stops_at_a_blocked_one() {
    let styles = Arc::new(Styles::learn(&postures(0..12, 1), Method::Best).unwrap());
    let corners = [(0.0, 0.0), (40.0, 0.0), (40.0, 30.0), (10.0, 30.0), (10.0, 70.0)].map(|(x, y)| Point::new(x, y));
    let inside =
        |at: Point| corners.windows(2).any(|leg| crate::geometry::distance_to_segment(at, leg[0], leg[1]) < 0.8);
    let clear = |a: Point, b: Point| (0..=40).all(|i| inside(a + (b - a) * f64::from(i) / 40.0));
    for posture in POSTURES {
        let mut imitator = Imitator::new(styles.clone(), posture, 0.9, 5).unwrap();
        imitator.go(&corners[1..]);
        let path: Vec<Point> =
            std::iter::successors(Some(corners[0]), |&at| imitator.step(at, clear)).take(2000).collect();
        assert!(path.windows(2).all(|step| clear(step[0], step[1])));
        assert!(distance(path[path.len() - 1], corners[4]) < 0.1, "{posture}");
        imitator.go(&corners[..1]);
        assert_eq!(imitator.step(corners[4], clear), None);
    }
}

#[test]
fn a_style_file_reads_back_and_a_damaged_one_is_refused() {
    for method in [Method::Best, Method::Published] {
        let styles = Styles::learn(&postures(0..3, 1), method).unwrap();
        let read = |text: String| Styles::from_json(&Source::new("s.json", &text)).map_err(|fault| fault.code);
        assert_eq!(read(styles.to_json()), Ok(styles.clone()));
        assert_eq!(read(styles.to_json().replace("\"version\":1", "\"version\":2")), Err("style::version"));
        assert_eq!(read(styles.to_json().replace("\"centre\":[", "\"centre\":[1,")), Err("style::invalid_file"));
    }
}
