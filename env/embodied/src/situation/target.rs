//! From a request's slots to a point: a named thing or coordinates, a spot beside it, and an offset.

use mindfield_runtime::{Symbol, Value};
use mindfield_world::{Bend, Hand, Opening, OpeningId, RoomId, Vec2, direction, heading_of};

use super::knowledge::Situation;
use crate::ground::Landmark;
use crate::request::{Refusal, Request};
use crate::words::*;

/// Metres between a body that hugs a wall and the wall.
const HUG: f32 = 0.45;

/// Something to go to, look at or shoot at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A fixed point.
    Point(Vec2),
    /// An agent, and an offset ahead of and to the left of its course.
    Agent(usize, Vec2),
}

impl Target {
    /// The agent, if it is one.
    pub fn agent(self) -> Option<usize> {
        if let Self::Agent(agent, _) = self { Some(agent) } else { None }
    }
}

impl Situation {
    /// Where the agent believes a target to be.
    pub fn locate(&self, target: Target) -> Option<Vec2> {
        match target {
            Target::Point(point) => Some(point),
            Target::Agent(agent, offset) => {
                self.figure(agent).map(|figure| figure.position + direction(figure.course).rotate(offset))
            }
        }
    }

    /// What a name stands for: an agent, a place, a room or a part of one, a sound or a spot.
    pub fn target_called(&self, name: Value) -> Option<Target> {
        match self.agent_called(name) {
            Some(agent) if agent == self.me => return Some(Target::Point(self.own.position)),
            Some(agent) => return Some(Target::Agent(agent, Vec2::ZERO)),
            None => {}
        }
        let (name, map) = (name.symbol()?, self.ground.map());
        let point = self.place_called(name).map(|place| place.position);
        let point = point.or_else(|| self.sounds.iter().find(|(own, _)| *own == name).map(|(_, point)| *point));
        point.or_else(|| self.named_spot(name)).map(Target::Point).or_else(|| {
            Some(Target::Point(match self.ground.landmark(name)? {
                Landmark::Room(room) => map.room(room).centre,
                Landmark::Opening(opening) => map.opening(opening).centre(),
                Landmark::Corner(room, index) => map.room(room).corners[index],
                Landmark::Bend(room, index) => map.room(room).bends[index].middle,
                Landmark::Wall(index) => map.walls()[index].nearest(self.own.position),
            }))
        })
    }

    /// Where the agent believes a named thing to be.
    pub fn point_called(&self, name: Value) -> Option<Vec2> {
        self.locate(self.target_called(name)?)
    }

    /// The target of a request: the thing named in the slot `key`, or `x` and `y`, or else the agent itself; moved
    /// by `spot`, `ahead`, `aside`, `bearing` and `distance`.
    pub fn target(&self, ask: &Request, key: Symbol) -> Result<Target, Refusal> {
        let side = ask.choice(SIDE, &[LEFT, RIGHT, NEAR, FAR], "left, right, near or far")?;
        let mut offset = Vec2::new(ask.number(AHEAD)?.unwrap_or(0.0), ask.number(ASIDE)?.unwrap_or(0.0));
        offset += direction(ask.number(BEARING)?.unwrap_or(0.0).to_radians()) * ask.number(DISTANCE)?.unwrap_or(0.0);
        offset *= ask.number(SPACING)?.unwrap_or(1.0) * Vec2::new(1.0, if side == Some(RIGHT) { -1.0 } else { 1.0 });
        let name = ask.get(key);
        let base = match (name.filled(), ask.number(X)?, ask.number(Y)?) {
            (Some(name), ..) => self.target_called(name).ok_or_else(|| self.unknown(name, key))?,
            (None, Some(x), Some(y)) => Target::Point(Vec2::new(x, y)),
            (None, None, None) if offset != Vec2::ZERO => Target::Point(self.own.position),
            _ => return Err(Refusal::Malformed(key, "a name, unless `x` and `y` or an offset is given")),
        };
        let point = match base {
            Target::Agent(agent, _) => return Ok(Target::Agent(agent, offset)),
            Target::Point(point) => point,
        };
        let spot = ask.choice(SPOT, &[STACK, THRESHOLD, ENTRY, POST], "stack, threshold, entry or post")?;
        let along = ask.number(ALONG)?;
        let (point, heading) = match spot.zip(name.symbol().and_then(|name| self.ground.landmark(name))) {
            Some((spot, Landmark::Opening(opening))) => self.at_opening(opening, spot, side, along, ask.get(ROOM))?,
            Some((spot, Landmark::Bend(room, index))) => {
                self.at_bend(&self.ground.map().room(room).bends[index], spot, side, along.unwrap_or(0.4))
            }
            _ if spot.is_some() => return Err(Refusal::Malformed(key, "an opening or a bend when `spot` is given")),
            _ if point == self.own.position => (point, self.own.heading),
            _ => (point, heading_of(point - self.own.position)),
        };
        Ok(Target::Point(point + direction(heading).rotate(offset)))
    }

    /// A name that has merely lapsed fails quietly; one that never meant anything is a slip.
    pub(crate) fn unknown(&self, name: Value, key: Symbol) -> Refusal {
        let lapsed = |name: Symbol| name == THREAT || [SOUND_N, SPOT_N].contains(&name.numbered(1));
        if name.symbol().is_some_and(lapsed) {
            Refusal::Cannot
        } else {
            Refusal::Malformed(key, "the name of an agent, a place or a part of the map")
        }
    }

    /// Which of an opening's two rooms the agent is in, or else would reach first.
    pub(crate) fn own_side_of(&self, opening: &Opening) -> RoomId {
        let Some(here) = self.room() else { return opening.rooms[0] };
        let steps = |room| {
            if room == here { 0 } else { self.ground.map().room_path(here, room).map_or(usize::MAX, |path| path.len()) }
        };
        if opening.rooms[0] == here || opening.rooms[1] != here && steps(opening.rooms[0]) <= steps(opening.rooms[1]) {
            opening.rooms[0]
        } else {
            opening.rooms[1]
        }
    }

    /// Which side of an opening the agent is on, for someone who faces it from `room`.
    pub(crate) fn near_hand(&self, opening: &Opening, room: RoomId) -> Hand {
        let through = -opening.normal_into(room);
        if through.perp_dot(self.own.position - opening.centre()) >= 0.0 { Hand::Left } else { Hand::Right }
    }

    /// A spot at an opening that is approached from `from`, and the heading through it.
    fn at_opening(
        &self,
        id: OpeningId,
        spot: Symbol,
        side: Option<Symbol>,
        along: Option<f32>,
        from: Value,
    ) -> Result<(Vec2, f32), Refusal> {
        let (map, opening) = (self.ground.map(), self.ground.map().opening(id));
        let room = match from.filled() {
            None => self.own_side_of(opening),
            Some(name) => {
                let room = name.symbol().and_then(|name| self.ground.room_called(name));
                room.filter(|room| opening.rooms.contains(room))
                    .ok_or(Refusal::Malformed(ROOM, "one of the opening's two rooms"))?
            }
        };
        let hand = match (side, self.near_hand(opening, room)) {
            (Some(LEFT), _) | (Some(FAR), Hand::Right) => Hand::Left,
            (Some(RIGHT), _) | (Some(FAR), Hand::Left) => Hand::Right,
            (_, near) => near,
        };
        let point = match spot {
            STACK => map.beside(id, room, hand, along.unwrap_or(0.5)),
            THRESHOLD => map.threshold(id, room, along.unwrap_or(0.7)),
            ENTRY => map.entry_point(id, opening.other(room), hand),
            _ => *map.covering_points(id, room).first().ok_or(Refusal::Cannot)?,
        };
        Ok((point, heading_of(-opening.normal_into(room))))
    }

    /// Which of a bend's two legs the agent is in.
    pub(crate) fn own_leg(&self, bend: &Bend) -> usize {
        let offset = self.own.position - bend.middle;
        usize::from(offset.dot(bend.legs[1]) > offset.dot(bend.legs[0]))
    }

    /// A spot at a bend, and the heading round it. The near wall is the one with the jutting corner.
    fn at_bend(&self, bend: &Bend, spot: Symbol, side: Option<Symbol>, along: f32) -> (Vec2, f32) {
        let leg = self.own_leg(bend);
        let (back, onward) = (bend.legs[leg], bend.legs[1 - leg]);
        let turns_left = (-back).perp_dot(onward) > 0.0;
        let towards_corner = match side {
            None => 0.0,
            Some(side) if side == NEAR || side == if turns_left { LEFT } else { RIGHT } => 1.0,
            Some(_) => -1.0,
        };
        let reach = |leg: usize| (bend.widths[leg] / 2.0 - HUG).max(0.0) * towards_corner;
        let point = match spot {
            ENTRY => bend.middle + back * reach(1 - leg),
            _ => bend.middle + back * (bend.widths[1 - leg] / 2.0 + along) + onward * reach(leg),
        };
        (point, heading_of(onward))
    }
}
