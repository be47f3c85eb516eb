//! Carries a body along its path for one step.
//!
//! Invariant: the way from a body to its next waypoint is clear of walls. Routes start out so, and a sidestep
//! is taken only if it stays so. Hence no body crosses a wall, and a plain step asks nothing of the walls.
//! Other bodies slow a body down but never stop it, so there is no deadlock.

use super::{Body, Event, Motion, SoundKind, World};
use crate::geometry::{Segment, Vec2, least, wrap_angle};
use crate::ids::{BodyId, DoorId};
use crate::map::route::SLACK;

/// The seconds that it takes to open a door in passing.
const DOOR_TIME: f32 = 0.5;
/// The seconds that it takes to climb into a window.
const WINDOW_TIME: f32 = 3.0;
/// How far ahead of itself a body makes way for another, in metres.
const FORESIGHT: f32 = 0.9;
/// Factors on speed while squeezing past someone, and while climbing over low cover.
const SQUEEZE: f32 = 0.5;
const CLIMB: f32 = 0.4;
/// The seconds of running that exhaust a body, and the seconds of rest that restore it.
const ENDURANCE: f32 = 240.0;
const RECOVERY: f32 = 300.0;
/// The seconds between the sounds of a moving body.
const STRIDE: f32 = 1.0;

impl World {
    pub(super) fn advance(&mut self, id: BodyId, dt: f32) {
        let from = self.body(id).position;
        if self.body(id).motion == Motion::Moving {
            self.walk(id, dt);
        }
        let body = self.body_mut(id);
        let most = body.kind.turn_rate * dt;
        body.heading = wrap_angle(body.heading + body.turn_left().clamp(-most, most));
        body.velocity = (body.position - from) / dt;

        // From 0 at a walk to 1 at a run, and below 0 for less than a walk.
        let (walk, speed) = (body.kind.walk_speed, if body.position == from { 0.0 } else { body.ordered_speed() });
        let effort = (speed - walk) / (body.kind.run_speed - walk).max(0.01);
        if body.kind.tires {
            let change = if effort > 0.0 { effort * effort / ENDURANCE } else { -1.0 / RECOVERY };
            body.fatigue = (body.fatigue + change * dt).clamp(0.0, 1.0);
        }
        if speed > 0.6 * walk && body.kind.noise > 0.0 {
            body.stride -= dt;
            if body.stride <= 0.0 {
                body.stride = STRIDE;
                let range = body.kind.noise * (1.0 + 2.0 * effort.max(0.0));
                self.make_sound(id, SoundKind::Footsteps, range);
            }
        }
    }

    fn speed(body: &Body) -> f32 {
        let fitness = (1.0 - 0.4 * body.injury()) * (1.0 - 0.3 * body.fatigue) * body.speed_factor;
        let ground = body.kind.terrain_speed.on(body.terrain);
        (body.ordered_speed() * body.stance.speed() * fitness * ground * if body.climbing { CLIMB } else { 1.0 })
            .max(0.0)
    }

    fn walk(&mut self, id: BodyId, dt: f32) {
        let mut budget = Self::speed(self.body(id)) * dt;
        while let Some(&next) = self.body(id).path.last() {
            let body = self.body(id);
            let (from, left) = (body.position, body.position.distance(next));
            let way = (next - from).normalize_or_zero();
            if !body.kind.flies && left > 0.0 {
                let ahead =
                    if left > budget + body.kind.radius { from + way * (budget + body.kind.radius) } else { next };
                if let Some((door, _)) = self.closed_door(Segment::new(from, ahead)) {
                    return self.work_door(id, door, dt);
                }
                let window = self.map.window_on(Segment::new(from, ahead));
                if window.is_some() && window != body.in_window {
                    return self.climb(id, window, dt);
                }
                self.bodies[id.index()].in_window = window;
                let body = self.body(id);
                if let Some(other) = self.in_the_way(body, way, left) {
                    let touching = other.position.distance(from) < body.kind.radius + other.kind.radius;
                    let taken = other.motion != Motion::Moving && other.position.distance(next) < other.kind.radius;
                    if touching && taken && body.path.len() == 1 {
                        return self.arrive(id);
                    }
                    if !taken
                        && left > budget + body.kind.radius
                        && let Some(aside) = self.sidestep(body, other, next, budget)
                    {
                        return self.body_mut(id).position = aside;
                    }
                    budget *= if touching { SQUEEZE } else { 1.0 };
                }
            }
            let body = self.body_mut(id);
            body.at_door = 0.0;
            if left > budget {
                return body.position = from + way * budget;
            }
            body.position = next;
            body.path.pop();
            budget -= left;
        }
        self.arrive(id);
    }

    fn arrive(&mut self, id: BodyId) {
        if self.body(id).goal.is_none() {
            return self.body_mut(id).halt(Motion::Blocked);
        }
        self.body_mut(id).halt(Motion::Arrived);
        self.coming.events.push(Event::Arrived { body: id });
    }

    fn work_door(&mut self, id: BodyId, door: DoorId, dt: f32) {
        let body = self.body_mut(id);
        body.at_door += dt;
        if body.at_door >= DOOR_TIME - 1e-4 {
            body.at_door = 0.0;
            self.swing(id, door, true);
        }
    }

    /// Climbing takes both hands, so it waits while the weapon is in use.
    fn climb(&mut self, id: BodyId, window: Option<u32>, dt: f32) {
        let body = self.body_mut(id);
        body.at_door += if body.weapon_busy() { 0.0 } else { dt };
        if body.at_door >= WINDOW_TIME - 1e-4 {
            (body.at_door, body.in_window) = (0.0, window);
        }
    }

    /// The closed doors on a line, each with the share of the way at which it lies.
    pub(super) fn closed_doors(&self, line: Segment) -> impl Iterator<Item = (usize, f32)> {
        self.map.door_spans.crossings(line).filter(|&(door, _)| !self.open_doors[door])
    }

    /// The first of them.
    pub(super) fn closed_door(&self, line: Segment) -> Option<(DoorId, f32)> {
        if self.open_doors.is_empty() {
            return None;
        }
        least(self.closed_doors(line), |&(_, share)| share).map(|(door, share)| (DoorId(door as u32), share))
    }

    /// The nearest body that this one is about to walk into, within the `left` metres to its waypoint.
    fn in_the_way(&self, body: &Body, way: Vec2, left: f32) -> Option<&Body> {
        let mut nearest: Option<(f32, &Body)> = None;
        // The crowd was sorted before this step, so allow for what others have moved since.
        let reach = body.kind.radius + self.crowd.widest + FORESIGHT + 1.0;
        self.crowd.near(&self.bodies, body.position, reach, |other| {
            let (offset, width) = (other.position - body.position, body.kind.radius + other.kind.radius);
            let ahead = offset.dot(way);
            if other.id != body.id
                && (ahead > 0.0 || (offset == Vec2::ZERO && other.id < body.id))
                && ahead < width + FORESIGHT.min(left)
                && way.perp_dot(offset).abs() < width
                && other.alive()
                && !other.kind.flies
                && (ahead < width || other.velocity.dot(way) < 0.8 * body.velocity.length().max(0.1))
                && nearest.is_none_or(|(best, known)| (ahead, other.id) < (best, known.id))
                && self.unwalled(body.position, other.position)
            {
                nearest = Some((ahead, other));
            }
        });
        nearest.map(|(_, other)| other)
    }

    /// A step of `length` that veers round `other`, if the walls leave room. Head on, both keep right.
    fn sidestep(&self, body: &Body, other: &Body, next: Vec2, length: f32) -> Option<Vec2> {
        let way = (next - body.position).normalize();
        let hand = if way.perp_dot(other.position - body.position) < -0.02 { 1.0 } else { -1.0 };
        let step = Segment::new(body.position, body.position + (way * 0.8 + way.perp() * 0.6 * hand) * length);
        let clear = |line: Segment| self.map.is_plain_way(line, body.kind.radius - SLACK / 2.0);
        (clear(step) && clear(Segment::new(step.b, next)) && self.closed_door(step).is_none()).then_some(step.b)
    }
}
