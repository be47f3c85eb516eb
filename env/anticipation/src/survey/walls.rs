//! From struck points to the faces of walls, by a Hough transform.
//!
//! Each point votes for the lines `r = x cos θ + y sin θ` through it whose normal faces the station that saw
//! it. The line with most votes is cut into runs of points, and each run is fitted by least squares, which
//! gives a finer angle than the bins. Its points then withdraw their votes, so a short wall is not drowned out
//! by chance alignments among the long ones.

use std::collections::BinaryHeap;

use super::buckets::Buckets;
use super::explorer::Hit;
use super::segment::{Segment, towards};
use crate::geometry::{Bounds, Point, Vector, distance};

const ANGLES: usize = 180;
/// The width of a bin of `r`, in metres.
const BIN: f64 = 0.15;
/// A point this near a line, in metres, lies on it.
pub(super) const ON_LINE: f64 = 0.13;
/// A gap wider than a body is a real gap.
pub(super) const GAP: f64 = 0.5;
/// The widest gap that is a door, in metres.
pub(super) const MAX_DOOR_WIDTH: f64 = 2.2;
/// The fewest points, and the least length, that make a wall.
const MIN_POINTS: usize = 5;
const MIN_LENGTH: f64 = 0.55;
/// The least length of a stub that is in line with a longer wall.
const MIN_STUB: f64 = 0.15;
/// A wall that ends this near another is taken to meet it.
const SNAP: f64 = 0.35;

/// The struck points, indexed by place.
pub(super) struct Hits {
    pub all: Vec<Hit>,
    index: Buckets,
}

impl Hits {
    pub fn new(all: Vec<Hit>) -> Self {
        let mut index = Buckets::default();
        all.iter().enumerate().for_each(|(i, hit)| index.insert(hit.at, i));
        Self { all, index }
    }

    /// The points on a segment, each with its distance along it, in order.
    pub fn on(&self, line: &Segment) -> Vec<(f64, usize)> {
        let (direction, length) = (line.direction(), line.length());
        let placed = self.index.along(line, ON_LINE).filter_map(|i| {
            let offset = self.all[i].at - line.a;
            let along = direction.dot(&offset);
            (direction.perp(&offset).abs() < ON_LINE && (0.0..=length).contains(&along)).then_some((along, i))
        });
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed
    }

    /// The unbroken runs of points that are on a segment, were seen from its left, and are `wanted`.
    fn runs(&self, line: &Segment, wanted: impl Fn(usize) -> bool) -> Vec<(Segment, Vec<usize>)> {
        let (direction, normal) = (line.direction(), line.normal());
        let mut placed = self.on(line);
        placed.retain(|&(_, i)| wanted(i) && self.all[i].back.dot(&normal) > 0.0);
        let run = |run: &[(f64, usize)]| {
            let ends = [run[0].0, run[run.len() - 1].0].map(|along| line.a + direction * along);
            (Segment::new(ends[0], ends[1]), run.iter().map(|point| point.1).collect())
        };
        placed.chunk_by(|a, b| b.0 - a.0 < GAP).map(run).collect()
    }

    /// The segment moved onto the line that passes nearest these points.
    fn fitted(&self, rough: &Segment, points: &[usize]) -> Segment {
        let centre = Point::from(points.iter().map(|&i| self.all[i].at.coords).sum::<Vector>() / points.len() as f64);
        let doubled =
            |offset: Vector| Vector::new(offset.x * offset.x - offset.y * offset.y, 2.0 * offset.x * offset.y);
        let moment: Vector = points.iter().map(|&i| doubled(self.all[i].at - centre)).sum();
        let direction = towards(moment.y.atan2(moment.x) / 2.0);
        let onto = |end: Point| centre + direction * direction.dot(&(end - centre));
        Segment::new(onto(rough.a), onto(rough.b))
    }

    /// Fits a run of unclaimed points and follows it in both directions until it stops growing.
    fn grown(&self, mut run: (Segment, Vec<usize>), claimed: &[bool]) -> (Segment, Vec<usize>) {
        loop {
            let line = self.fitted(&run.0, &run.1);
            let longer = self.runs(&line.extended(line.length().max(1.0)), |i| !claimed[i]).into_iter();
            match longer.filter(|other| other.0.distance(line.middle()) < GAP).max_by_key(|other| other.1.len()) {
                Some(longer) if longer.1.len() > run.1.len() => run = longer,
                _ => return (line, run.1),
            }
        }
    }
}

struct Accumulator {
    centre: Point,
    radius: f64,
    bins: usize,
    normals: Vec<[f64; 2]>,
    votes: Vec<u32>,
}

impl Accumulator {
    fn new(bounds: Bounds) -> Self {
        let radius = bounds.diagonal() / 2.0 + BIN;
        let bins = (2.0 * radius / BIN) as usize + 1;
        let normals = (0..ANGLES).map(|i| towards(std::f64::consts::TAU * i as f64 / ANGLES as f64).into()).collect();
        Self {
            centre: Segment::new(bounds.min, bounds.max).middle(),
            radius,
            bins,
            normals,
            votes: vec![0; ANGLES * bins],
        }
    }

    fn vote(&mut self, hit: &Hit, change: i32) {
        let ([x, y], [back_x, back_y]): ([f64; 2], [f64; 2]) = ((hit.at - self.centre).into(), hit.back.into());
        for (votes, [cos, sin]) in self.votes.chunks_exact_mut(self.bins).zip(&self.normals) {
            if back_x * cos + back_y * sin > 0.0 {
                let bin = &mut votes[((x * cos + y * sin + self.radius) / BIN) as usize];
                *bin = bin.wrapping_add_signed(change);
            }
        }
    }

    fn line(&self, cell: usize) -> Segment {
        let normal = Vector::from(self.normals[cell / self.bins]);
        let foot = self.centre + normal * (((cell % self.bins) as f64 + 0.5) * BIN - self.radius);
        let half = Vector::new(normal.y, -normal.x) * self.radius;
        Segment::new(foot - half, foot + half)
    }
}

/// The faces of walls, each with its free side to the left.
pub(super) fn find(hits: &Hits) -> Vec<Segment> {
    let Some(bounds) = Bounds::of(hits.all.iter().map(|hit| hit.at)) else { return Vec::new() };
    let mut accumulator = Accumulator::new(bounds);
    hits.all.iter().for_each(|hit| accumulator.vote(hit, 1));
    let enough = |&(votes, _): &(u32, usize)| votes as usize >= MIN_POINTS;
    let mut peaks: BinaryHeap<(u32, usize)> = accumulator.votes.iter().copied().zip(0..).filter(enough).collect();
    let (mut walls, mut claimed) = (Vec::new(), vec![false; hits.all.len()]);
    while let Some((votes, cell)) = peaks.pop() {
        if accumulator.votes[cell] < votes {
            peaks.extend(Some((accumulator.votes[cell], cell)).filter(enough));
            continue;
        }
        let is_wall = |run: &(Segment, Vec<usize>), claimed: &[bool]| {
            run.1.len() >= MIN_POINTS && run.0.length() >= MIN_LENGTH && run.1.iter().all(|&i| !claimed[i])
        };
        for run in hits.runs(&accumulator.line(cell), |i| !claimed[i]) {
            let grown = is_wall(&run, &claimed).then(|| hits.grown(run, &claimed));
            let Some((wall, points)) = grown.filter(|run| is_wall(run, &claimed) && is_thin(hits, run)) else {
                continue;
            };
            // Strays just off the wall would otherwise line up as a second wall beside it.
            let beside = hits.index.along(&wall, 2.0 * ON_LINE).filter(|&i| {
                let hit = &hits.all[i];
                wall.extended(-ON_LINE).distance(hit.at) < 1.6 * ON_LINE && hit.back.dot(&wall.normal()) > 0.0
            });
            for i in beside.chain(points) {
                if !std::mem::replace(&mut claimed[i], true) {
                    accumulator.vote(&hits.all[i], -1);
                }
            }
            walls.push(wall);
        }
    }
    let stubs = stubs(&walls, hits, &mut claimed);
    walls.extend(stubs);
    joined(&walls)
}

/// Whether the points hug their line. Those of a line that cuts across a corner fill its whole band.
fn is_thin(hits: &Hits, (wall, points): &(Segment, Vec<usize>)) -> bool {
    let squared: f64 = points.iter().map(|&i| wall.normal().dot(&(hits.all[i].at - wall.a)).powi(2)).sum();
    (squared / points.len() as f64).sqrt() < 0.09 * wall.length()
}

/// Walls too short to show a direction of their own, such as that between a door and a corner.
fn stubs(walls: &[Segment], hits: &Hits, claimed: &mut [bool]) -> Vec<Segment> {
    let mut stubs = Vec::new();
    for wall in walls {
        for (stub, points) in hits.runs(&wall.extended(MAX_DOOR_WIDTH + 1.0), |i| !claimed[i]) {
            if points.len() >= 3 && stub.length() >= MIN_STUB {
                points.into_iter().for_each(|i| claimed[i] = true);
                stubs.push(stub);
            }
        }
    }
    stubs
}

/// Moves the ends of walls to the corners that they nearly make.
fn joined(walls: &[Segment]) -> Vec<Segment> {
    let index = Buckets::of_segments(walls);
    let join = |wall: &Segment| {
        let [a, b] = [wall.a, wall.b].map(|end| {
            let others = index.near(end, 2.0 * SNAP).map(|other| &walls[other]);
            let corners =
                others.filter_map(|other| wall.corner_with(other).filter(|&corner| other.distance(corner) < SNAP));
            let nearest = corners.min_by(|&p, &q| distance(p, end).total_cmp(&distance(q, end)));
            nearest.filter(|&corner| distance(corner, end) < SNAP).unwrap_or(end)
        });
        if (b - a).dot(&wall.direction()) > MIN_STUB { Segment::new(a, b) } else { *wall }
    };
    walls.iter().map(join).collect()
}
