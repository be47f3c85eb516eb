//! Places worth standing in: by an opening, facing one, or out of sight.
//!
//! Invariant: a person fits at every point given here, and a point asked for in a room is in that room.

use std::f32::consts::TAU;

use crate::geometry::{PERSON_RADIUS, Segment, Vec2, direction, least};
use crate::ids::{OpeningId, RoomId};
use crate::map::Map;

/// How far from a wall one stands when standing by it.
const BY_THE_WALL: f32 = 0.4;

/// A side, as seen by someone who faces an opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hand {
    /// To the left.
    Left,
    /// To the right.
    Right,
}

impl Hand {
    /// The other side.
    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    /// The unit vector to this side of one that points `ahead`.
    pub fn of(self, ahead: Vec2) -> Vec2 {
        if self == Self::Left { ahead.perp() } else { -ahead.perp() }
    }
}

impl Map {
    fn stands_in(&self, room: RoomId, point: Vec2) -> bool {
        self.is_free(point, PERSON_RADIUS + 0.02) && self.room_at(point) == Some(room)
    }

    /// The furthest point of a room, on the way from `from` to `to`, that can be reached in a straight line.
    fn as_far_as(&self, room: RoomId, from: Vec2, to: Vec2) -> Option<Vec2> {
        let line = Segment::new(from, to);
        let (open, steps) = (self.barriers.open_share(line), (line.length() / 0.1).clamp(1.0, 200.0).ceil());
        (0..=steps as u32).rev().map(|step| line.at(open * step as f32 / steps)).find(|&at| self.stands_in(room, at))
    }

    /// The point `depth` metres straight into `room` from the middle of an opening, or as far as one can go.
    pub fn threshold(&self, opening: OpeningId, room: RoomId, depth: f32) -> Vec2 {
        let opening = self.opening(opening);
        let inside = opening.centre() + opening.normal_into(room) * depth.clamp(0.05, 1000.0);
        self.as_far_as(room, opening.centre(), inside).unwrap_or(self.room(room).centre)
    }

    /// The point `out` metres from the wall of an opening and `along` metres past its jamb, or as far as one can go.
    fn past_jamb(&self, opening: OpeningId, room: RoomId, way: Vec2, along: f32, out: f32) -> Vec2 {
        let reach = self.opening(opening).width() / 2.0;
        // An opening lies in the middle of its wall, so first get clear of the wall's thickness.
        let clear = |&depth: &f32| {
            let from = self.threshold(opening, room, depth);
            self.can_walk(from, from + way * (reach + 0.05), BY_THE_WALL - 0.05)
        };
        let depth = (0..9).map(|step| BY_THE_WALL + 0.1 * step as f32).find(clear).unwrap_or(2.0 * BY_THE_WALL);
        let from = self.threshold(opening, room, depth - BY_THE_WALL + out);
        self.as_far_as(room, from, from + way * (reach + along.clamp(0.0, 1000.0))).unwrap_or(from)
    }

    /// A place by the wall in `room`, `along` metres past the jamb, to the `hand` of someone who faces the opening.
    pub fn beside(&self, opening: OpeningId, room: RoomId, hand: Hand, along: f32) -> Vec2 {
        self.past_jamb(opening, room, hand.of(-self.opening(opening).normal_into(room)), along, BY_THE_WALL)
    }

    /// Where one stands after entering `room` and turning to one `hand`: a step off the wall and two along it.
    pub fn entry_point(&self, opening: OpeningId, room: RoomId, hand: Hand) -> Vec2 {
        self.past_jamb(opening, room, hand.of(self.opening(opening).normal_into(room)), 1.2, 0.7)
    }

    /// The opening by which a person at `from` would walk into `room`; none if they are in it or cannot get there.
    pub fn way_in(&self, from: Vec2, room: RoomId) -> Option<OpeningId> {
        if self.room_at(from) == Some(room) {
            return None;
        }
        let route = self.route(from, self.room(room).centre, PERSON_RADIUS)?;
        route.points.windows(2).find_map(|leg| {
            let passed = |&id: &OpeningId| Some((id, Segment::new(leg[0], leg[1]).crossing(&self.opening(id).span)?));
            least(self.room(room).openings.iter().filter_map(passed), |&(_, share)| share).map(|(id, _)| id)
        })
    }

    /// Places in `room` that command an opening, best first: behind low cover, off the line that someone coming
    /// through looks along, and about five metres away. They are at least a metre apart.
    pub fn covering_points(&self, opening: OpeningId, room: RoomId) -> Vec<Vec2> {
        let (gap, inward) = (self.threshold(opening, room, 0.1), self.opening(opening).normal_into(room));
        let fan = (-4..=4).map(|step| direction(step as f32 * 0.3).rotate(inward));
        let far = fan.filter_map(|way| self.as_far_as(room, gap, gap + way * 7.0));
        let shielded = self.low_cover.index.near(gap, 15.0).map(|cover| {
            let middle = self.low_cover.all[cover].middle();
            middle + (middle - gap).normalize_or_zero() * 0.6
        });
        let usable = |at: &Vec2| at.distance(gap) > 1.0 && self.stands_in(room, *at) && self.line_of_sight(*at, gap);
        let cost = |at: Vec2| {
            let cover = if self.low_cover.cross(Segment::new(at, gap)) { 3.0 } else { 0.0 };
            0.3 * (at.distance(gap) - 5.0).abs() + 2.0 * (at - gap).normalize().dot(inward).powi(4) - cover
        };
        let all = self.room(room).corners.iter().copied().chain(shielded).chain(far);
        spaced(all.filter(usable).collect(), cost)
    }

    /// Places within `within` metres of `near`, and joined to it, where a whole person is hidden from `threat`;
    /// nearest first and at least a metre apart.
    pub fn hidden_points(&self, threat: Vec2, near: Vec2, within: f32) -> Vec<Vec2> {
        let ring = |ring: u32| {
            (0..6 * ring)
                .map(move |i| near + direction(i as f32 * TAU / (6 * ring) as f32) * within * ring as f32 / 6.0)
        };
        let hidden = |at: &Vec2| {
            let shoulder = (*at - threat).normalize_or_zero().perp() * PERSON_RADIUS;
            [Vec2::ZERO, shoulder, -shoulder].iter().all(|&edge| !self.line_of_sight(threat, *at + edge))
                && self.is_free(*at, PERSON_RADIUS + 0.02)
                && self.connected(near, *at)
        };
        // A place behind a wall is further off than it looks.
        let cost = |at: Vec2| at.distance(near) + if self.can_walk(near, at, 0.0) { 0.0 } else { within };
        spaced(std::iter::once(near).chain((1..=6).flat_map(ring)).filter(hidden).collect(), cost)
    }
}

/// The points in order of cost, without those that are within a metre of a better one.
fn spaced(points: Vec<Vec2>, cost: impl Fn(Vec2) -> f32) -> Vec<Vec2> {
    let mut ranked: Vec<_> = points.into_iter().map(|point| (cost(point), point)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut kept: Vec<Vec2> = Vec::new();
    for (_, point) in ranked {
        if kept.iter().all(|better| better.distance(point) >= 1.0) {
            kept.push(point);
        }
    }
    kept
}
