//! Finds the lines that may be openings, from the shape of the walls alone.
//!
//! In order of trust: the map's doors and windows; the gap ahead of a wall's loose end, thin or thick; and the mouth of a
//! passage, where a wall turns away and its line carries on across a narrow space. No test depends on which
//! way the map is turned.

use crate::geometry::{Index, Segment, Vec2, least};
use crate::ids::DoorId;
use crate::map::Map;
use crate::map::mesh::Corner;
use crate::segments::Segments;

/// The widest opening between two wall ends or corners.
const WIDEST: f32 = 2.7;
/// The widest opening between a wall's end and the face of another wall.
const WIDEST_TO_FACE: f32 = 2.1;
/// The widest opening between two stubs.
const DOOR_SIZED: f32 = 1.45;
/// Anything narrower is a crack that nobody fits through.
const NARROWEST: f32 = 0.5;
/// The thickest wall whose end counts as an end, and not as a wall of its own.
const THICKEST: f32 = 1.45;
/// An outline no longer than this is a pillar.
pub(super) const PILLAR: f32 = 6.1;

#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub span: Segment,
    pub door: Option<DoorId>,
    pub window: bool,
    /// Whether the map says that this is an opening.
    pub given: bool,
}

/// Where a wall stops, and the way that it would go on.
struct End {
    at: Vec2,
    onward: Vec2,
    /// Whether it is the end of a wall, and not of a stub or a pillar.
    proper: bool,
    /// Whether its wall is long enough to part two rooms by itself.
    sturdy: bool,
}

/// The possible openings of a map. No two cross or lie side by side.
pub(super) fn find(map: &Map) -> Vec<Gap> {
    let seat = |end: Vec2| map.barriers.nearest(end).filter(|wall| wall.distance(end) < 0.6).unwrap_or(end);
    let seated = |span: &Segment| Segment::new(seat(span.a), seat(span.b));
    let given = |span: &Segment, door| Gap { span: seated(span), door, window: false, given: true };
    let doors = map.doors().iter().zip(0..).map(|(door, id)| given(&door.span, Some(DoorId(id))));
    let mut gaps: Vec<_> = doors.chain(map.blueprint().doorways.iter().map(|span| given(span, None))).collect();
    gaps.extend(map.windows().iter().map(|span| Gap { window: true, ..given(span, None) }));
    let (ends, corners) = features(map);
    add(&mut gaps, ahead_of_ends(map, &ends, &corners));
    let found = mouths(map, &corners, &Segments::new(gaps.iter().map(|gap| gap.span).collect()));
    add(&mut gaps, found);
    gaps
}

/// The loose ends of walls, and the other corners that jut out.
fn features(map: &Map) -> (Vec<End>, Vec<Corner>) {
    let (mut ends, mut others) = (Vec::new(), Vec::new());
    for (_, ring) in map.mesh.outlines() {
        let pillar = ring.iter().map(|corner| corner.sides[1].length()).sum::<f32>() <= PILLAR;
        let butt = |i: usize| {
            let (first, second) = (&ring[i % ring.len()], &ring[(i + 1) % ring.len()]);
            let square = [first, second].iter().all(|corner| (-2.3..-0.9).contains(&corner.turn));
            square && first.turn + second.turn < -2.6 && first.sides[1].length() <= THICKEST
        };
        for (i, corner) in ring.iter().enumerate() {
            let [arrive, leave] = corner.sides;
            if corner.turn <= -2.3 {
                let onward = (arrive.direction() - leave.direction()).normalize_or_zero();
                let proper = corner.shorter_side() > 0.35;
                ends.push(End { at: corner.at, onward, proper, sturdy: proper && !pillar });
            } else if butt(i) {
                ends.push(End {
                    at: leave.middle(),
                    onward: leave.direction().perp(),
                    proper: !pillar,
                    sturdy: !pillar,
                });
            } else if corner.turn < -0.7 && !butt(i + ring.len() - 1) {
                others.push(*corner);
            }
        }
    }
    (ends, others)
}

/// The line from `from` to `to` without its very ends, which lie on walls.
fn between(from: Vec2, to: Vec2) -> Segment {
    let inset = (to - from).normalize_or_zero() * 0.05;
    Segment::new(from + inset, to - inset)
}

/// Where the line onward from a point on a wall first meets any of `sets`, if it does within `most`.
fn strike(sets: &[&Segments], from: Vec2, onward: Vec2, most: f32) -> Option<Vec2> {
    let line = Segment::new(from + onward * 0.05, from + onward * most);
    let share = sets.iter().map(|set| set.open_share(line)).fold(1.0, f32::min);
    (share < 1.0).then(|| line.at(share))
}

/// The line to a wall's face, unless that wall is only the edge of the map.
fn to_face(map: &Map, from: Vec2, onward: Vec2) -> Option<Segment> {
    strike(&[&map.screens], from, onward, WIDEST_TO_FACE).map(|face| Segment::new(from, face))
}

fn ahead_of_ends(map: &Map, ends: &[End], corners: &[Corner]) -> Vec<Segment> {
    let places: Vec<_> = ends.iter().map(|end| end.at).chain(corners.iter().map(|corner| corner.at)).collect();
    let index = Index::new(places.iter().map(|&place| [place]));
    let ahead = |end: &End| {
        let faces = |&other: &usize| {
            let span = Segment::new(end.at, places[other]);
            let fits = match ends.get(other) {
                None => end.sturdy,
                Some(other) if end.proper => other.onward.dot(end.onward) < 0.3,
                Some(other) => other.onward.dot(end.onward) < -0.95 && span.length() < DOOR_SIZED,
            };
            fits && span.length() <= WIDEST
                && span.direction().dot(end.onward) > 0.9
                && !map.barriers.cross(between(span.a, span.b))
        };
        let pairs = index.near(end.at, WIDEST).filter(faces).map(|other| (Segment::new(end.at, places[other]), 0.0));
        let face = to_face(map, end.at, end.onward).filter(|_| end.sturdy).map(|span| (span, 0.2));
        least(pairs.chain(face), |(span, handicap)| span.length() + handicap).map(|(span, _)| span)
    };
    ends.iter().filter_map(ahead).collect()
}

fn mouths(map: &Map, corners: &[Corner], known: &Segments) -> Vec<Segment> {
    let index = Index::new(corners.iter().map(|corner| [corner.at]));
    let onward = |corner: &Corner| [corner.sides[0].direction(), -corner.sides[1].direction()];
    let aims_at = |from: &Corner, to: &Corner| {
        onward(from).iter().any(|way| way.dot((to.at - from.at).normalize_or_zero()) > 0.98)
    };
    let mut found = Vec::new();
    for corner in corners.iter().filter(|corner| corner.shorter_side() > 0.9) {
        let facing = index.near(corner.at, WIDEST).map(|other| &corners[other]).filter(|other| {
            other.at.distance(corner.at) <= WIDEST
                && other.sides.iter().chain(&corner.sides).any(|side| side.length() > THICKEST)
                && aims_at(corner, other)
                && aims_at(other, corner)
                && !map.barriers.cross(between(corner.at, other.at))
        });
        found.extend(facing.map(|other| Segment::new(corner.at, other.at)));
        // A passage that leaves a room along one of its walls differs from a bend in a hall only by its width.
        let [first, second] = onward(corner);
        for (across, into) in [(first, second), (second, first)] {
            let wide = |span: &Segment| {
                let most = (1.7 * span.length()).max(2.9);
                corner.shorter_side() > THICKEST && strike(&[&map.barriers, known], corner.at, into, most).is_none()
            };
            found.extend(to_face(map, corner.at, across).filter(wide));
        }
    }
    found
}

/// Adds candidates, narrowest first, unless they cross or repeat a gap that is already there.
fn add(gaps: &mut Vec<Gap>, mut candidates: Vec<Segment>) {
    candidates.retain(|span| span.length() >= NARROWEST);
    candidates.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let all = Segments::new(gaps.iter().map(|gap| gap.span).chain(candidates).collect());
    let mut taken = vec![true; gaps.len()];
    for span in &all.all[gaps.len()..] {
        let clashes = |other: &Segment| {
            between(span.a, span.b).crossing(&between(other.a, other.b)).is_some()
                || (other.distance(span.middle()) < 0.6 && other.direction().dot(span.direction()).abs() > 0.8)
        };
        let free =
            !all.index.along(*span, 0.6).any(|other| taken.get(other) == Some(&true) && clashes(&all.all[other]));
        taken.push(free);
        gaps.extend(free.then_some(Gap { span: *span, door: None, window: false, given: false }));
    }
}
