//! Found against true: walls by length, doors by count.

use super::Survey;
use super::buckets::Buckets;
use super::segment::Segment;
use crate::geometry::{between, distance};

/// A stretch of wall is matched by one within this many metres.
const WALL_TOLERANCE: f64 = 0.15;
/// Matching walls and doors run within this many degrees of each other.
const ANGLE_TOLERANCE: f64 = 10.0;
/// A door is matched by one whose middle, and whose width, are within this many metres.
const DOOR_TOLERANCE: f64 = 0.4;
/// The length of the stretches in which walls are compared.
const STRETCH: f64 = 0.1;

/// How well a survey matches the truth. A share of nothing counts as 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The share of true wall, by length, that was found.
    pub wall_recall: f64,
    /// The share of found wall, by length, that is true.
    pub wall_precision: f64,
    /// The share of true doors that were found.
    pub door_recall: f64,
    /// The share of found doors that are true.
    pub door_precision: f64,
    /// The stretches of true wall that were not found.
    pub missed_walls: Vec<Segment>,
    /// The stretches of found wall that are not true.
    pub false_walls: Vec<Segment>,
    /// The true doors that were not found.
    pub missed_doors: Vec<Segment>,
    /// The found doors that are not true.
    pub false_doors: Vec<Segment>,
}

impl Score {
    pub(super) fn new(found: &Survey, walls: &[Segment], doors: &[Segment]) -> Self {
        let (missed_walls, false_walls) = (unmatched(walls, &found.walls), unmatched(&found.walls, walls));
        let (mut missed_doors, mut false_doors) = (doors.to_vec(), found.doors.clone());
        missed_doors.retain(|door| {
            let matches = |other: &Segment| {
                distance(door.middle(), other.middle()) < DOOR_TOLERANCE
                    && (door.length() - other.length()).abs() < DOOR_TOLERANCE
                    && aligned(door, other)
            };
            false_doors.iter().position(matches).map(|index| false_doors.remove(index)).is_none()
        });
        let share = |wrong: f64, all: f64| if all > 0.0 { (1.0 - wrong / all).max(0.0) } else { 1.0 };
        let length = |segments: &[Segment]| segments.iter().map(Segment::length).sum();
        Self {
            wall_recall: share(length(&missed_walls), length(walls)),
            wall_precision: share(length(&false_walls), length(&found.walls)),
            door_recall: share(missed_doors.len() as f64, doors.len() as f64),
            door_precision: share(false_doors.len() as f64, found.doors.len() as f64),
            missed_walls,
            false_walls,
            missed_doors,
            false_doors,
        }
    }
}

fn aligned(a: &Segment, b: &Segment) -> bool {
    a.direction().dot(&b.direction()).abs() > ANGLE_TOLERANCE.to_radians().cos()
}

/// The stretches of `these` that none of `those` matches.
fn unmatched(these: &[Segment], those: &[Segment]) -> Vec<Segment> {
    let index = Buckets::of_segments(those);
    let mut left = Vec::new();
    for wall in these {
        let mut near: Vec<usize> = index.along(wall, WALL_TOLERANCE).collect();
        near.sort_unstable();
        near.dedup();
        near.retain(|&other| aligned(wall, &those[other]));
        let count = (wall.length() / STRETCH).ceil();
        let at = |stretches: f64| between(wall.a, wall.b, stretches / count);
        let alone = |&i: &u32| near.iter().all(|&other| those[other].distance(at(f64::from(i) + 0.5)) > WALL_TOLERANCE);
        let missing: Vec<u32> = (0..count as u32).filter(alone).collect();
        let runs = missing.chunk_by(|a, b| a + 1 == *b);
        left.extend(runs.map(|run| Segment::new(at(f64::from(run[0])), at(f64::from(run[run.len() - 1] + 1)))));
    }
    left
}
