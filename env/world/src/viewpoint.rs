//! What ground is in view from a pose. It takes a map alone, so a mind can work it out from its percepts.

use std::f32::consts::PI;

use crate::geometry::{Segment, Vec2, direction};
use crate::ids::DoorId;
use crate::kind::UnitKind;
use crate::map::{Map, Terrain};
use crate::stance::Stance;

/// A cone of view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub eye: Vec2,
    ahead: Vec2,
    /// The cosine of half the cone's width.
    edge: f32,
    pub range: f32,
}

impl Cone {
    pub fn new(kind: &UnitKind, eye: Vec2, heading: f32, terrain: Terrain) -> Self {
        let half = kind.field_of_view / 2.0;
        let edge = if half >= PI - 0.005 { -2.0 } else { half.cos() };
        Self { eye, ahead: direction(heading), edge, range: kind.sight_range * kind.terrain_sight.on(terrain) }
    }

    #[inline]
    pub fn spans(&self, x: f32, y: f32) -> bool {
        let (x, y) = (x - self.eye.x, y - self.eye.y);
        let range = (x * x + y * y).sqrt();
        (range <= self.range) & (x * self.ahead.x + y * self.ahead.y >= self.edge * range)
    }

    /// The lower left and upper right corners of a box around the cone.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        let spread = (1.0 - self.edge * self.edge).max(0.0).sqrt();
        // The cone reaches furthest along an axis on that axis if it holds it, and otherwise at its nearer edge.
        let reach = |along: f32, across: f32| {
            let share = if along >= self.edge { 1.0 } else { (along * self.edge + across.abs() * spread).max(0.0) };
            (share + 0.01) * self.range + 0.01
        };
        let (Vec2 { x, y }, eye) = (self.ahead, self.eye);
        (eye - Vec2::new(reach(-x, y), reach(-y, x)), eye + Vec2::new(reach(x, y), reach(y, x)))
    }
}

/// The view of one body that is in action.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint<'a> {
    map: &'a Map,
    cone: Cone,
    height: f32,
    flies: bool,
}

impl<'a> Viewpoint<'a> {
    /// The view that a body of this kind has from a pose on a map.
    pub fn new(map: &'a Map, kind: &UnitKind, position: Vec2, heading: f32, stance: Stance) -> Self {
        let cone = Cone::new(kind, position, heading, map.terrain_at(position));
        Self { map, cone, height: kind.eye_height(stance), flies: kind.flies }
    }

    /// Where the body is.
    pub fn position(&self) -> Vec2 {
        self.cone.eye
    }

    /// How far it sees from the ground that it is on.
    pub fn range(&self) -> f32 {
        self.cone.range
    }

    /// Whether it would see a person who stood at a point on open ground.
    pub fn sees_point(&self, point: Vec2, is_closed: impl Fn(DoorId) -> bool) -> bool {
        let (map, line) = (self.map, Segment::new(self.cone.eye, point));
        let meets_door = || map.door_spans.crossings(line).any(|(door, _)| is_closed(DoorId(door as u32)));
        self.cone.spans(point.x, point.y)
            && (self.flies || !(map.screens.cross(line) || !map.doors().is_empty() && meets_door()))
            && map.over_the_ground((line.a, self.height), (point, Stance::Standing.height()))
    }
}
