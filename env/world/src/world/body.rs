//! A body: where it is, how it fares, and what it has been told to do.

use std::sync::Arc;

use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::combat::Attack;
use crate::geometry::{Vec2, heading_of, serde_point, wrap_angle};
use crate::ids::BodyId;
use crate::kind::UnitKind;
use crate::map::{Map, Terrain};
use crate::stance::Stance;

/// How fast to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pace {
    /// Half a walk, and silent.
    Creep,
    /// The kind's walking speed.
    #[default]
    Walk,
    /// The kind's running speed.
    Run,
    /// Metres a second, up to the kind's running speed.
    Speed(f32),
}

/// Which way to look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Facing {
    /// The way the body moves.
    #[default]
    Travel,
    /// A fixed heading.
    Heading(f32),
    /// Towards a point.
    Point(#[serde(with = "serde_point")] Vec2),
}

/// How the last order to move stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// There is none, or it was stopped.
    #[default]
    Idle,
    /// It is under way.
    Moving,
    /// The body got there.
    Arrived,
    /// A wall ended a move along a heading, or no route was left after the body was placed elsewhere.
    Blocked,
}

/// One unit in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// Its handle.
    pub id: BodyId,
    /// What it can do.
    pub kind: Arc<UnitKind>,
    /// Bodies with the same side are allies.
    pub side: u8,
    /// The way it faces.
    pub heading: f32,
    /// Its mean velocity over the last step.
    pub velocity: Vec2,
    /// How it holds itself.
    pub stance: Stance,
    /// From 1, unhurt, down to 0, out of action.
    pub health: f32,
    /// From 0 to 1. Near misses and blasts raise it, and it fades.
    pub suppression: f32,
    /// From 0 to 1. Running raises it, and rest lowers it.
    pub fatigue: f32,
    /// The rounds left.
    pub ammunition: u32,
    /// The grenades left.
    pub grenades: u32,
    /// A factor on every speed.
    pub speed_factor: f32,
    pub(super) position: Vec2,
    /// The ground at its position, which every look from it or at it needs.
    pub(super) terrain: Terrain,
    /// Whether it is astride low cover there.
    pub(super) climbing: bool,
    pub(super) motion: Motion,
    /// The points still to reach, last first. The way to the next is always straight and clear of walls.
    pub(super) path: SmallVec<[Vec2; 4]>,
    /// The point that the move was ordered to, or `None` for a move along a heading.
    pub(super) goal: Option<Vec2>,
    pub(super) pace: Pace,
    pub(super) facing: Facing,
    /// The seconds spent so far on opening the door ahead, or on climbing into the window.
    pub(super) at_door: f32,
    /// The window that it has climbed into and not yet left.
    pub(super) in_window: Option<u32>,
    /// The seconds of movement until the next sound of it.
    pub(super) stride: f32,
    pub(super) attack: Option<Attack>,
    /// The seconds until the weapon's next stage.
    pub(super) weapon_delay: f32,
    pub(super) rng: Pcg32,
}

impl Body {
    pub(super) fn new(id: BodyId, kind: Arc<UnitKind>, side: u8, position: Vec2, heading: f32, seed: u64) -> Self {
        Self {
            id,
            side,
            heading: wrap_angle(heading),
            velocity: Vec2::ZERO,
            stance: Stance::Standing,
            health: 1.0,
            suppression: 0.0,
            fatigue: 0.0,
            ammunition: kind.weapon.map_or(0, |weapon| weapon.ammunition),
            grenades: kind.grenades,
            speed_factor: 1.0,
            position,
            terrain: Terrain::Open,
            climbing: false,
            motion: Motion::Idle,
            path: SmallVec::new(),
            goal: None,
            pace: Pace::Walk,
            facing: Facing::Travel,
            at_door: 0.0,
            in_window: None,
            stride: 0.0,
            attack: None,
            weapon_delay: 0.0,
            rng: Self::stream(seed, id),
            kind,
        }
    }

    /// A body's own random stream, which no other body draws from.
    pub(super) fn stream(seed: u64, id: BodyId) -> Pcg32 {
        Pcg32::seed_from_u64(seed ^ u64::from(id.0 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Where it is.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Whether it is still in action.
    pub fn alive(&self) -> bool {
        self.health > 0.0
    }

    /// From 0, unhurt, to 1.
    pub fn injury(&self) -> f32 {
        1.0 - self.health
    }

    /// How its last order to move stands.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// The points that it has still to pass, in order.
    pub fn waypoints(&self) -> impl Iterator<Item = Vec2> {
        self.path.iter().rev().copied()
    }

    /// Which way it was last told to look.
    pub fn facing(&self) -> Facing {
        self.facing
    }

    /// Notes what is underfoot. Call it whenever the position has changed.
    pub(super) fn feel_ground(&mut self, map: &Map) {
        let (cover, radius) = (&map.low_cover, self.kind.radius);
        let astride = |i: usize| cover.all[i].distance(self.position) < radius;
        self.climbing =
            !cover.all.is_empty() && !self.kind.flies && cover.index.near(self.position, radius).any(astride);
        self.terrain = map.terrain_at(self.position);
    }

    /// Whether a shot or a throw is under way, or the weapon is recovering from one.
    pub fn weapon_busy(&self) -> bool {
        self.attack.is_some() || self.weapon_delay > 0.0
    }

    /// The angle from its heading to a point, positive to the left.
    pub(super) fn bearing_to(&self, point: Vec2) -> f32 {
        if point == self.position { 0.0 } else { wrap_angle(heading_of(point - self.position) - self.heading) }
    }

    /// The angle that it has still to turn through. A weapon in use decides where it looks.
    pub(super) fn turn_left(&self) -> f32 {
        match (self.attack, self.facing) {
            (Some(Attack { at, .. }), _) | (None, Facing::Point(at)) => self.bearing_to(at),
            (None, Facing::Heading(heading)) => wrap_angle(heading - self.heading),
            (None, Facing::Travel) => self.path.last().map_or(0.0, |&next| self.bearing_to(next)),
        }
    }

    /// The height of its eyes above the ground.
    pub(super) fn height(&self) -> f32 {
        if self.alive() { self.kind.eye_height(self.stance) } else { self.stance.height() }
    }

    /// The speed that it was told to keep.
    pub(super) fn ordered_speed(&self) -> f32 {
        match self.pace {
            Pace::Creep => self.kind.walk_speed / 2.0,
            Pace::Walk => self.kind.walk_speed,
            Pace::Run => self.kind.run_speed,
            Pace::Speed(speed) => speed.min(self.kind.run_speed.max(self.kind.walk_speed)),
        }
    }

    pub(super) fn halt(&mut self, motion: Motion) {
        self.path.clear();
        (self.motion, self.goal, self.at_door) = (motion, None, 0.0);
    }
}
