//! Doorways: gaps in line with a wall that can be passed through, with wider space on both sides.
//!
//! The last condition tells a door from the mouth of a corridor, or the turn of a hall.

use super::bsp::Bsp;
use super::buckets::Buckets;
use super::segment::Segment;
use super::walls::{GAP, Hits, MAX_DOOR_WIDTH};
use crate::geometry::{Point, Vector};

/// The thickest wall through which a gap is a door and not a passage.
const THICKEST: f64 = 1.3;
/// How far from a gap, and by how much, the space must have widened.
const WIDENING: f64 = 0.4;

pub(super) fn find(walls: &[Segment], hits: &Hits, mut passable: impl FnMut(&Segment) -> bool) -> Vec<Segment> {
    let (tree, index) = (Bsp::new(walls, &[]), Buckets::of_segments(walls));
    let mut sightings: Vec<Vec<Segment>> = Vec::new();
    for wall in walls {
        for (end, onward) in [(wall.a, -wall.direction()), (wall.b, wall.direction())] {
            let Some(gap) = gap_from(end, onward, hits) else { continue };
            let widens = |depth: f64| {
                let at = gap.middle() + wall.normal() * depth;
                let width = |way| tree.cast(at, way).map_or(f64::INFINITY, |(_, range)| range);
                width(onward) + width(-onward) > gap.length() + WIDENING
            };
            let resumes =
                |other: &Segment| other.direction().dot(&wall.direction()) > 0.95 && other.distance(gap.b) < 0.3;
            let turns = |other: &Segment| {
                other.length() > WIDENING && other.corner_with(wall).is_some() && other.distance(end) < 0.3
            };
            let near = |at: Point| index.near(at, 0.3).map(|other| &walls[other]);
            let runs_across = |other: &Segment| {
                other.normal().dot(&onward) < -0.5 && other.length() > 1.0 && other.extended(-0.4).distance(gap.b) < 0.2
            };
            // Where a wall turns a corner and does not resume, the space ahead is a bend in the way.
            let parts_spaces = match near(gap.b).any(resumes) && !near(gap.b).any(runs_across) {
                true => widens(-WIDENING) || widens(-THICKEST),
                false => widens(-WIDENING) && !near(end).any(turns),
            };
            if parts_spaces && widens(WIDENING) && passable(&gap) {
                match sightings.iter_mut().find(|door| is_same_door(&door[0], &gap)) {
                    Some(door) => door.push(gap),
                    None => sightings.push(vec![gap]),
                }
            }
        }
    }
    sightings.iter().map(|door| mean(door)).collect()
}

/// The gap from a wall's end to the next solid thing in line with it, if it is as wide as a door.
fn gap_from(end: Point, onward: Vector, hits: &Hits) -> Option<Segment> {
    let mut points = hits.on(&Segment::new(end, end + onward * (MAX_DOOR_WIDTH + GAP)));
    // The jamb's own points scatter a little past the end, and one point alone may be a stray.
    points.retain(|point| point.0 > GAP / 2.0);
    let width = points.windows(3).find(|three| three[2].0 - three[0].0 < GAP / 2.0)?[1].0;
    (GAP..=MAX_DOOR_WIDTH).contains(&width).then(|| Segment::new(end, end + onward * width))
}

/// A door is seen from each jamb, on each face of its wall.
fn is_same_door(a: &Segment, b: &Segment) -> bool {
    let offset = b.middle() - a.middle();
    a.direction().dot(&b.direction()).abs() > 0.9
        && offset.dot(&a.direction()).abs() < a.length().max(b.length()) / 2.0
        && offset.dot(&a.normal()).abs() < THICKEST
}

fn mean(gaps: &[Segment]) -> Segment {
    let ends =
        |gap: &Segment| if gap.direction().dot(&gaps[0].direction()) > 0.0 { [gap.a, gap.b] } else { [gap.b, gap.a] };
    let [a, b] = [0, 1].map(|end| gaps.iter().map(|gap| ends(gap)[end].coords).sum::<Vector>() / gaps.len() as f64);
    Segment::new(a.into(), b.into())
}
