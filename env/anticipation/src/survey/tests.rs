//! Surveys of a small floor, turned to many angles.

use nalgebra::Isometry2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::segment::towards;
use super::*;
use crate::geometry::Vector;

/// An L-shaped hall, two rooms off it, and an inner room with a slanting wall.
const WALLS: [&[(f64, f64)]; 6] = [
    &[(0.0, 0.0), (14.0, 0.0), (14.0, 12.0), (3.0, 12.0), (0.0, 9.0), (0.0, 0.0)],
    &[(0.0, 2.5), (2.0, 2.5)],
    &[(3.0, 2.5), (11.5, 2.5), (11.5, 5.0)],
    &[(11.5, 6.2), (11.5, 12.0)],
    &[(6.0, 2.5), (6.0, 12.0)],
    &[(0.0, 7.0), (4.6, 7.0)],
];
const STUB: [(f64, f64); 2] = [(5.6, 7.0), (6.0, 7.0)];
const DOORS: [&[(f64, f64)]; 3] = [&[(2.0, 2.5), (3.0, 2.5)], &[(11.5, 5.0), (11.5, 6.2)], &[(4.6, 7.0), (5.6, 7.0)]];

fn placed(lines: &[&[(f64, f64)]], place: &Isometry2<f64>) -> Vec<Segment> {
    let at = |(x, y): (f64, f64)| place * Point::new(x, y);
    lines.iter().flat_map(|line| line.windows(2)).map(|pair| Segment::new(at(pair[0]), at(pair[1]))).collect()
}

fn crosses(wall: &Segment, from: Point, to: Point) -> bool {
    let side = |a: Point, b: Point, c: Point| (b - a).perp(&(c - a)) > 0.0;
    side(wall.a, wall.b, from) != side(wall.a, wall.b, to) && side(from, to, wall.a) != side(from, to, wall.b)
}

fn survey(place: &Isometry2<f64>, seed: u64) -> (Survey, Score) {
    let walls = [placed(&WALLS, place), placed(&[&STUB], place)].concat();
    let probe = Noise::default().probe(seed, |from, to| !walls.iter().any(|wall| crosses(wall, from, to)));
    let found = Survey::explore(place * Point::new(1.0, 1.0), probe);
    let score = found.score(&walls, &placed(&DOORS, place));
    (found, score)
}

#[test]
fn walls_and_doors_are_found_at_any_angle() {
    for seed in 0..12 {
        let (found, score) = survey(&Isometry2::new(Vector::new(-500.0, 70.0), seed as f64 * 0.53), seed);
        assert!(found.complete && score.wall_recall > 0.97 && score.wall_precision > 0.97, "{seed}: {score:?}");
        assert_eq!((score.door_recall, score.door_precision), (1.0, 1.0), "{seed}");
    }
}

#[test]
fn a_room_is_bounded_by_its_own_walls_and_doors() {
    let (found, _) = survey(&Isometry2::identity(), 1);
    let bounds = found.bsp().bounds(Point::new(9.0, 8.0));
    let doors: Vec<_> = bounds.iter().filter(|boundary| matches!(boundary, Boundary::Door(_))).collect();
    assert!(matches!(doors[..], [&Boundary::Door(door)] if found.doors[door].distance(Point::new(11.5, 5.6)) < 0.1));
    assert_eq!(bounds.len(), 6, "four walls, one of them parted by the door");
}

#[test]
fn a_score_counts_what_is_missing_and_what_is_invented() {
    let lines = |lines: &[&[(f64, f64)]]| placed(lines, &Isometry2::identity());
    let mut found = Survey::explore(Point::origin(), |_, _| false);
    found.walls = lines(&[&[(0.0, 0.0), (4.0, 0.0)], &[(0.0, 1.0), (12.0, 1.0)]]);
    found.doors = lines(&[DOORS[0], DOORS[0]]);
    let score = found.score(&lines(&[&[(0.0, 0.0), (4.0, 0.0), (4.0, 4.0)]]), &lines(&DOORS[..2]));
    let figures = [score.wall_recall, score.wall_precision, score.door_recall, score.door_precision];
    assert_eq!(figures.map(|share| (share * 100.0).round()), [50.0, 25.0, 50.0, 50.0]);
}

#[test]
fn the_tree_finds_the_same_first_wall_as_trying_them_all() {
    let mut random = Pcg64Mcg::seed_from_u64(4);
    let mut point = || Point::new(random.random_range(0.0..20.0), random.random_range(0.0..20.0));
    let doors: Vec<Segment> = (0..40).map(|_| Segment::new(point(), point())).collect();
    let tree = Bsp::new(&[], &doors);
    for ray in 0..300 {
        let (from, direction) = (point(), towards(f64::from(ray)));
        let (struck, range) = tree.cast(from, direction).map_or((None, 100.0), |hit| (Some(hit.0), hit.1));
        assert!(!doors.iter().any(|door| crosses(door, from, from + direction * (range - 1e-6))));
        if let Some(Boundary::Door(door)) = struck {
            assert!(crosses(&doors[door], from, from + direction * (range + 1e-6)));
        }
    }
}
