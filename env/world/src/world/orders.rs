//! Orders to move, turn and work doors. They are carried out by the steps that follow.

use super::{Body, Event, Facing, Motion, Pace, SoundKind, World};
use crate::error::Refusal;
use crate::geometry::{Segment, Vec2, direction, wrap_angle};
use crate::ids::{BodyId, DoorId};
use crate::map::route::SLACK;
use crate::stance::Stance;

/// How far away a door can be worked from.
const ARMS_REACH: f32 = 2.0;
/// How far a door is heard.
const DOOR_NOISE: f32 = 10.0;
/// A goal that shifts by less than this keeps its route, if the last leg is still clear.
const SMALL_SHIFT: f32 = 1.0;

/// A route that was found ahead of the order to take it.
#[derive(Clone, Debug)]
pub struct PlannedRoute {
    body: BodyId,
    from: Vec2,
    goal: Vec2,
    path: smallvec::SmallVec<[Vec2; 4]>,
}

impl World {
    /// The body, if it can take orders and the numbers in this one are `usable`.
    pub(super) fn able(&self, id: BodyId, usable: bool) -> Result<&Body, Refusal> {
        match self.body(id) {
            body if !body.alive() => Err(Refusal::Dead),
            _ if !usable => Err(Refusal::NotFinite),
            body => Ok(body),
        }
    }

    /// Puts a body at the free point nearest to `position`. A move to a point goes on from there.
    pub fn place(&mut self, id: BodyId, position: Vec2, heading: f32) -> Result<(), Refusal> {
        if !position.is_finite() || !heading.is_finite() {
            return Err(Refusal::NotFinite);
        }
        let position = self.spot(&self.body(id).kind, position).ok_or(Refusal::InWall)?;
        self.crowd.clear();
        let body = &mut self.bodies[id.index()];
        let (goal, pace, onward) = (body.goal, body.pace, body.path.last().map(|&next| next - body.position));
        (body.position, body.heading) = (position, wrap_angle(heading));
        body.feel_ground(&self.map);
        let Some(onward) = onward else { return Ok(()) };
        body.halt(Motion::Blocked);
        // A refusal leaves the body blocked, which is how its owner learns of it.
        let _ = match goal {
            Some(goal) => self.go_to(id, goal, pace),
            None => self.go_along(id, onward.to_angle(), pace),
        };
        Ok(())
    }

    /// Sends a body to a point by the shortest route, opening doors on the way. A point in a wall stands for
    /// the nearest free one. Repeating the order costs next to nothing.
    pub fn go_to(&mut self, id: BodyId, goal: Vec2, pace: Pace) -> Result<(), Refusal> {
        self.go_by(id, goal, pace, None)
    }

    /// The same, but spared the search if `way` leads to this goal from where the body still is.
    pub fn go_by(&mut self, id: BodyId, goal: Vec2, pace: Pace, way: Option<PlannedRoute>) -> Result<(), Refusal> {
        let body = self.able(id, goal.is_finite() && usable(pace))?;
        if body.goal != Some(goal) {
            let way = way.filter(|way| (way.body, way.from, way.goal) == (id, body.position, goal));
            self.body_mut(id).path = way.map_or_else(|| self.plan_route(id, goal), Ok)?.path;
        }
        let body = self.body_mut(id);
        (body.goal, body.pace, body.motion) = (Some(goal), pace, Motion::Moving);
        Ok(())
    }

    /// The route that [`Self::go_to`] would take now. Many bodies can look for theirs at once.
    pub fn plan_route(&self, id: BodyId, goal: Vec2) -> Result<PlannedRoute, Refusal> {
        let body = self.able(id, goal.is_finite())?;
        let end = self.spot(&body.kind, goal).ok_or(Refusal::InWall)?;
        let clear = |from: Vec2| self.map.is_plain_way(Segment::new(from, end), body.kind.radius - SLACK / 2.0);
        let path = match body.path[..] {
            _ if body.kind.flies || clear(body.position) => smallvec::smallvec![end],
            [old, bend, ..] if old.distance(end) < SMALL_SHIFT && clear(bend) => {
                std::iter::once(end).chain(body.path[1..].iter().copied()).collect()
            }
            _ => {
                let points = self.map.legs(body.position, end, body.kind.radius).ok_or(Refusal::NoRoute)?;
                points[1..].iter().rev().copied().collect()
            }
        };
        Ok(PlannedRoute { body: id, from: body.position, goal, path })
    }

    /// Sends a body straight along a heading, until it is stopped or a wall blocks it.
    pub fn go_along(&mut self, id: BodyId, heading: f32, pace: Pace) -> Result<(), Refusal> {
        let body = self.able(id, heading.is_finite() && usable(pace))?;
        let (from, way) = (body.position, direction(heading));
        let end = if body.kind.flies {
            let (low, high) = self.map.bounds();
            let edge = Vec2::select(way.cmpgt(Vec2::ZERO), high, low);
            from + way * ((edge - from).abs() / way.abs().max(Vec2::splat(1e-6))).min_element()
        } else {
            let reach = |length: f32| {
                self.map.barriers.admit(Segment::new(from, from + way * length), body.kind.radius - SLACK)
            };
            let (mut clear, mut blocked) = (0.0, self.map.ray(from, heading, f32::INFINITY));
            let mut guess = (blocked - 2.0 * body.kind.radius).max(0.0);
            while blocked - clear > 2.0 * body.kind.radius.min(0.02 + 0.02 * clear) + SLACK {
                *(if reach(guess) { &mut clear } else { &mut blocked }) = guess;
                guess = (clear + blocked) / 2.0;
            }
            from + way * (clear - SLACK).max(0.0)
        };
        let body = self.body_mut(id);
        (body.path, body.goal, body.pace, body.motion) = (smallvec::smallvec![end], None, pace, Motion::Moving);
        Ok(())
    }

    /// Ends a move.
    pub fn stop(&mut self, id: BodyId) {
        self.body_mut(id).halt(Motion::Idle);
    }

    /// Says which way a body looks from now on, moving or not. A number that is not finite is ignored.
    pub fn face(&mut self, id: BodyId, facing: Facing) {
        match facing {
            Facing::Heading(heading) if !heading.is_finite() => {}
            Facing::Point(point) if !point.is_finite() => {}
            _ => self.body_mut(id).facing = facing,
        }
    }

    /// Changes a body's stance.
    pub fn set_stance(&mut self, id: BodyId, stance: Stance) {
        if self.body(id).alive() {
            self.body_mut(id).stance = stance;
        }
    }

    /// Opens or closes a door within two metres. It cannot be closed on someone.
    pub fn set_door(&mut self, id: BodyId, door: DoorId, open: bool) -> Result<(), Refusal> {
        let from = self.able(id, true)?.position;
        let span = self.map.doors().get(door.index()).ok_or(Refusal::NoDoor)?.span;
        if span.distance(from) > ARMS_REACH {
            return Err(Refusal::OutOfRange);
        }
        let in_the_way =
            |body: &Body| body.alive() && !body.kind.flies && span.distance(body.position) < body.kind.radius;
        if !open && self.door_open(door) && self.bodies.iter().any(in_the_way) {
            return Err(Refusal::Obstructed);
        }
        self.swing(id, door, open);
        Ok(())
    }

    pub(super) fn swing(&mut self, by: BodyId, door: DoorId, open: bool) {
        if std::mem::replace(&mut self.open_doors[door.index()], open) != open {
            self.coming.events.push(Event::Door { door, by, open });
            self.make_sound(by, SoundKind::Door, DOOR_NOISE);
        }
    }
}

fn usable(pace: Pace) -> bool {
    !matches!(pace, Pace::Speed(speed) if !(speed >= 0.0 && speed.is_finite()))
}
