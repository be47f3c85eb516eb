//! The world: bodies on a map, and the step that moves time on.
//!
//! Invariant: a world is a plain value. A clone shares only the map and the unit kinds, and given the same
//! orders it has the same future. Each body draws from its own random stream.

mod body;
mod combat;
mod crowd;
mod hearing;
mod motion;
mod orders;
mod sight;

use std::sync::Arc;

use rayon::prelude::*;

pub use body::{Body, Facing, Motion, Pace};
pub use combat::{FireMode, Grenade, Target};
use crowd::Crowd;
pub use hearing::{Heard, Sound, SoundKind};
pub use orders::PlannedRoute;
pub use sight::SightCache;

use crate::{BodyId, DoorId, Map, Refusal, UnitKind, Vec2};

/// Suppression halves in this many seconds.
const SUPPRESSION_HALF_LIFE: f32 = 3.0;
/// The fewest bodies that are worth handing to another thread.
const SHARE: usize = 100;

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A shot was fired.
    Shot {
        /// Who fired it.
        shooter: BodyId,
        /// Where it started.
        from: Vec2,
        /// Where it stopped.
        to: Vec2,
        /// How it was fired.
        mode: FireMode,
        /// Whom it hit.
        hit: Option<BodyId>,
    },
    /// A shot or a blast hurt a body.
    Hit {
        /// Who fired or threw.
        by: BodyId,
        /// Who was hurt.
        victim: BodyId,
        /// The health lost, where 1 is all of it.
        damage: f32,
        /// Whether this put the victim out of action.
        killed: bool,
    },
    /// A grenade was thrown.
    Thrown {
        /// Who threw it.
        thrower: BodyId,
        /// Where from.
        from: Vec2,
        /// Where it landed.
        to: Vec2,
    },
    /// A grenade went off.
    Blast {
        /// Who threw it.
        thrower: BodyId,
        /// Where it lay.
        at: Vec2,
        /// How far its damage reaches.
        radius: f32,
    },
    /// A door was opened or closed.
    Door {
        /// The door.
        door: DoorId,
        /// Who moved it.
        by: BodyId,
        /// Whether it is now open.
        open: bool,
    },
    /// A body reached the end of its route.
    Arrived {
        /// The body.
        body: BodyId,
    },
}

#[derive(Clone, Debug, Default)]
struct StepLog {
    events: Vec<Event>,
    sounds: Vec<Sound>,
}

/// Bodies, doors and grenades on a map.
#[derive(Clone, Debug)]
pub struct World {
    map: Arc<Map>,
    seed: u64,
    bodies: Vec<Body>,
    open_doors: Vec<bool>,
    grenades: Vec<Grenade>,
    crowd: Crowd,
    /// What the last step brought, and what has happened since.
    last: StepLog,
    coming: StepLog,
}

impl World {
    /// A world with nobody in it yet.
    pub fn new(map: Arc<Map>, seed: u64) -> Self {
        Self {
            open_doors: map.doors().iter().map(|door| door.open).collect(),
            map,
            seed,
            bodies: Vec::new(),
            grenades: Vec::new(),
            crowd: Crowd::default(),
            last: StepLog::default(),
            coming: StepLog::default(),
        }
    }

    /// The map.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// Gives every body a fresh random stream, derived from `seed` and its handle.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.bodies.iter_mut().for_each(|body| body.rng = Body::stream(seed, body.id));
    }

    /// Gives one body a fresh random stream, derived from `seed` alone.
    pub fn reseed_body(&mut self, id: BodyId, seed: u64) {
        self.body_mut(id).rng = Body::stream(seed, BodyId(0));
    }

    /// Adds a body. One that only brushes a wall is moved clear of it; one that is in a solid is refused.
    pub fn spawn(&mut self, kind: Arc<UnitKind>, side: u8, position: Vec2, heading: f32) -> Result<BodyId, Refusal> {
        if !position.is_finite() || !heading.is_finite() {
            return Err(Refusal::NotFinite);
        }
        let near = |at: &Vec2| at.distance(position) <= 1.5 * kind.radius + 0.05;
        let position = self.spot(&kind, position).filter(near).ok_or(Refusal::InWall)?;
        let id = BodyId(self.bodies.len() as u32);
        self.crowd.clear();
        self.crowd.widest = self.crowd.widest.max(kind.radius);
        self.bodies.push(Body::new(id, kind, side, position, heading, self.seed));
        self.bodies[id.index()].feel_ground(&self.map);
        Ok(id)
    }

    /// The place nearest to `point` where a body of this kind can be.
    fn spot(&self, kind: &UnitKind, point: Vec2) -> Option<Vec2> {
        if !kind.flies {
            return self.map.nearest_free(point, kind.radius);
        }
        let (low, high) = self.map.bounds();
        Some(point.clamp(low, high))
    }

    /// Every body, the fallen too.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Every body, with neighbours mostly in a row. Work on a crowd in this order finds its walls in the cache.
    pub fn bodies_by_place(&self) -> impl Iterator<Item = &Body> {
        let sorted = self.crowd.members();
        sorted.iter().map(|member| self.body(member.id)).chain(&self.bodies[sorted.len()..])
    }

    /// Calls `visit` with each body within `reach` of a point, in no useful order.
    pub fn bodies_near<'a>(&'a self, point: Vec2, reach: f32, mut visit: impl FnMut(&'a Body)) {
        let is_near = |body: &Body| body.position.distance(point) <= reach;
        self.crowd.near(&self.bodies, point, reach * 1.001, |body| _ = is_near(body).then(|| visit(body)));
    }

    /// Files the bodies by place, as each step does. After some were added or placed, it keeps a question about a
    /// crowd from going through all of it. It changes no answer.
    pub fn settle(&mut self) {
        if !self.crowd.is_sorted() {
            self.crowd.sort(&self.bodies);
        }
    }

    /// The body with this handle.
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id.index()]
    }

    /// The body with this handle, to change how it fares.
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id.index()]
    }

    /// Takes a body from another world on the same map, in place of the one that has its handle.
    pub fn replace_body(&mut self, body: Body) {
        self.crowd.clear();
        self.crowd.widest = self.crowd.widest.max(body.kind.radius);
        let index = body.id.index();
        self.bodies[index] = body;
    }

    /// Has a door be open or closed, without anyone's working it.
    pub fn put_door(&mut self, door: DoorId, open: bool) {
        self.open_doors[door.index()] = open;
    }

    /// Whether a door is open.
    pub fn door_open(&self, door: DoorId) -> bool {
        self.open_doors.get(door.index()) == Some(&true)
    }

    /// The grenades that have landed and not yet gone off.
    pub fn grenades(&self) -> &[Grenade] {
        &self.grenades
    }

    /// What happened in the last step, and through the orders given just before it.
    pub fn events(&self) -> &[Event] {
        &self.last.events
    }

    /// The sounds of the last step.
    pub fn sounds(&self) -> &[Sound] {
        &self.last.sounds
    }

    /// Moves time on by `dt` seconds: bodies move and turn, then all shots and blasts fall at once.
    pub fn step(&mut self, dt: f32) {
        if !(dt > 0.0 && dt.is_finite()) {
            return;
        }
        self.settle();
        for index in 0..self.bodies.len() {
            let body = &mut self.bodies[index];
            body.velocity = Vec2::ZERO;
            if !body.alive() {
                body.attack = None;
                body.halt(Motion::Idle);
                continue;
            }
            if body.suppression > 0.0 {
                let faded = body.suppression * 0.5f32.powf(dt / SUPPRESSION_HALF_LIFE);
                body.suppression = if faded < 0.001 { 0.0 } else { faded };
            }
            self.advance(BodyId(index as u32), dt);
        }
        let feel = |body: &mut Body| {
            if body.velocity != Vec2::ZERO {
                body.feel_ground(&self.map);
            }
        };
        if self.bodies.len() < 2 * SHARE {
            self.bodies.iter_mut().for_each(feel);
        } else {
            self.bodies.par_iter_mut().with_min_len(SHARE).for_each(feel);
        }
        self.crowd.sort(&self.bodies);
        self.fight(dt);
        std::mem::swap(&mut self.last, &mut self.coming);
        self.coming.events.clear();
        self.coming.sounds.clear();
    }
}
