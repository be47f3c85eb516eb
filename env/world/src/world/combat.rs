//! Shots and grenades, with a game's abstract effects.
//!
//! Invariant: all the shots of a step are fired before any takes effect, so the order of the bodies favours
//! nobody. A shot takes a fixed number of draws from its shooter's stream, whoever else is about.

use std::f32::consts::{FRAC_PI_2, TAU};

use rand::Rng;
use rand_distr::StandardNormal;

use super::{Body, Event, Motion, Sound, SoundKind, World};
use crate::error::Refusal;
use crate::geometry::{Segment, Vec2, direction, least};
use crate::ids::BodyId;
use crate::kind::Weapon;
use crate::stance::Stance;

/// A shooter fires past allies who are closer than this.
const SHOULDER_TO_SHOULDER: f32 = 2.0;
/// A shot that passes this close suppresses, by up to the second figure.
const NEAR_MISS: f32 = 1.5;
const NEAR_MISS_SHOCK: f32 = 0.3;
/// A factor on the chance of being hit, and on a blast's damage, behind low cover.
const COVERED: f32 = 0.45;
/// Radians within which a body faces its target.
const ON_TARGET: f32 = 0.15;
const THROW_RANGE: f32 = 25.0;
const THROW_TIME: f32 = 0.8;
/// The standard deviation of where a grenade lands, as a share of the distance thrown.
const THROW_SPREAD: f32 = 0.06;
/// How many directions a thrower tries, to get a grenade round a wall.
const WAYS: u8 = 32;
const FUSE: f32 = 2.0;
/// A blast's damage falls from the first figure to nothing at the second. It suppresses twice as far.
const BLAST_DAMAGE: f32 = 1.5;
const BLAST_RADIUS: f32 = 4.0;
const BLAST_NOISE: f32 = 250.0;

/// How much care a shot gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FireMode {
    /// Slow and accurate.
    Aimed,
    /// Quick and wild.
    Hasty,
}

/// What to fire at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A body, followed for as long as nothing hides it.
    Body(BodyId),
    /// A fixed point.
    Point(Vec2),
}

/// A grenade on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grenade {
    /// Who threw it.
    pub thrower: BodyId,
    /// Where it lies.
    pub position: Vec2,
    /// The seconds until it goes off.
    pub fuse: f32,
}

/// A shot or a throw that is being lined up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Attack {
    pub at: Vec2,
    follows: Option<BodyId>,
    /// `None` for a throw.
    shot: Option<(FireMode, Weapon)>,
}

/// What a shot or a blast is about to do to one body.
struct Blow {
    by: BodyId,
    victim: BodyId,
    damage: f32,
    shock: f32,
}

impl World {
    /// Orders one shot. The body turns to the target, takes the time that the mode needs, and fires.
    pub fn fire(&mut self, id: BodyId, target: Target, mode: FireMode) -> Result<(), Refusal> {
        let (at, follows) = match target {
            Target::Body(other) => (self.body(other).position, Some(other)),
            Target::Point(point) => (point, None),
        };
        let body = self.able(id, at.is_finite())?;
        let weapon = body.kind.weapon.ok_or(Refusal::Unarmed)?;
        if follows.is_some_and(|other| other == id || !self.exposed(body, self.body(other))) {
            return Err(Refusal::Obstructed);
        }
        let care = if mode == FireMode::Aimed { weapon.aimed_time } else { weapon.hasty_time };
        let swing = weapon.swing_time * (body.bearing_to(at).abs() - ON_TARGET).max(0.0) / FRAC_PI_2;
        let delay = care + swing;
        self.begin(id, Attack { at, follows, shot: Some((mode, weapon)) }, delay)
    }

    /// Orders a grenade thrown at a point. It drops at the first wall or closed door that the thrower cannot reach round.
    pub fn throw_grenade(&mut self, id: BodyId, at: Vec2) -> Result<(), Refusal> {
        self.able(id, at.is_finite())?;
        self.begin(id, Attack { at, follows: None, shot: None }, THROW_TIME)
    }

    fn begin(&mut self, id: BodyId, attack: Attack, delay: f32) -> Result<(), Refusal> {
        let body = self.body_mut(id);
        let (stock, range) = attack.shot.map_or((body.grenades, THROW_RANGE), |(_, gun)| (body.ammunition, gun.range));
        match () {
            () if stock == 0 => return Err(Refusal::NoAmmunition),
            () if body.weapon_busy() => return Err(Refusal::Busy),
            () if body.position.distance(attack.at) > range => return Err(Refusal::OutOfRange),
            () => (body.attack, body.weapon_delay) = (Some(attack), delay),
        }
        Ok(())
    }

    pub(super) fn fight(&mut self, dt: f32) {
        let mut blows = Vec::new();
        self.grenades.iter_mut().for_each(|grenade| grenade.fuse -= dt);
        for grenade in self.grenades.extract_if(.., |grenade| grenade.fuse < 1e-4).collect::<Vec<_>>() {
            self.explode(grenade, &mut blows);
        }
        for id in (0..self.bodies.len() as u32).map(BodyId) {
            if self.body(id).weapon_busy() {
                self.work_weapon(id, dt, &mut blows);
            }
        }
        blows.into_iter().for_each(|blow| self.suffer(blow));
    }

    fn work_weapon(&mut self, id: BodyId, dt: f32, blows: &mut Vec<Blow>) {
        let body = self.body_mut(id);
        let slowing = body.attack.and_then(|attack| attack.shot).map_or(0.0, |(_, weapon)| weapon.suppressed_time);
        let left = body.weapon_delay - dt / (1.0 + slowing * body.suppression);
        body.weapon_delay = if left < 1e-4 { 0.0 } else { left };
        let Some(mut attack) = body.attack else { return };
        // Judged before the aim moves on, so that a target which keeps moving can still be fired at.
        let ready = body.weapon_delay == 0.0 && body.turn_left().abs() < ON_TARGET;
        if let Some(target) = attack.follows.map(|other| self.body(other))
            && self.exposed(self.body(id), target)
        {
            attack.at = target.position;
        }
        self.body_mut(id).attack = (!ready).then_some(attack);
        match attack.shot {
            _ if !ready => {}
            Some((mode, weapon)) => self.shoot(id, attack, mode, &weapon, blows),
            None => self.throw(id, attack.at),
        }
    }

    /// The share of a line that lies before the first wall or closed door.
    fn unwalled_share(&self, line: Segment) -> f32 {
        self.map.screens.open_share(line).min(self.closed_door(line).map_or(1.0, |(_, share)| share))
    }

    fn shoot(&mut self, id: BodyId, attack: Attack, mode: FireMode, weapon: &Weapon, blows: &mut Vec<Blow>) {
        let drift = attack.follows.map_or(Vec2::ZERO, |target| self.body(target).velocity);
        let body = self.body_mut(id);
        (body.ammunition, body.weapon_delay) = (body.ammunition.saturating_sub(1), weapon.recovery);
        let (error, luck, force): (f32, f32, f32) =
            (body.rng.sample(StandardNormal), body.rng.random(), body.rng.random());
        let unsteady = 1.0
            + body.velocity.length() / body.kind.run_speed * 2.0
            + body.suppression * weapon.suppressed_spread
            + body.injury() / 2.0
            + body.fatigue / 2.0;
        let spread = if mode == FireMode::Aimed { weapon.aimed_spread } else { weapon.hasty_spread };
        let offset = attack.at - body.position;
        // The radians a second at which the target crosses the line of fire.
        let crossing = offset.perp_dot(drift) / offset.length_squared().max(1.0);
        let deviation = (spread * unsteady * body.stance.spread()).hypot(crossing * weapon.lead_error);
        let way = direction(body.heading + body.bearing_to(attack.at) + error * deviation);

        let body = self.body(id);
        let from = body.position;
        let skyward = attack.follows.filter(|&other| self.body(other).kind.flies);
        let mut line = Segment::new(from, from + way * weapon.range);
        if skyward.is_none() && !body.kind.flies {
            line.b = line.at(self.unwalled_share(line));
        }
        let mut passed = Vec::new();
        self.crowd.near(&self.bodies, line.middle(), line.length() / 2.0 + NEAR_MISS + self.crowd.widest, |other| {
            let in_play = match skyward {
                Some(target) => other.id == target && other.alive(),
                None => can_strike(body, other),
            };
            let miss = line.distance(other.position) - other.kind.radius;
            if in_play && miss < NEAR_MISS && way.dot(other.position - from) >= 0.0 {
                passed.push((other, miss));
            }
        });
        passed.sort_unstable_by_key(|(other, _)| other.id);
        let struck = passed
            .iter()
            .filter(|&&(other, miss)| miss <= 0.0 && luck < self.exposure(other, from) && self.exposed(body, other));
        let hit = least(struck.map(|&(other, _)| other), |other| other.position.distance(from));
        line.b = hit.map_or(line.b, |victim| line.nearest(victim.position));
        let hit = hit.map(|victim| victim.id);
        for (other, _) in passed {
            let nearest = line.nearest(other.position).move_towards(from, 0.05);
            let miss = (nearest.distance(other.position) - other.kind.radius).max(0.0);
            let damage = if hit == Some(other.id) { weapon.damage * (0.5 + force) } else { 0.0 };
            if damage > 0.0 || (miss < NEAR_MISS && other.side != body.side && self.unwalled(nearest, other.position)) {
                blows.push(Blow {
                    by: id,
                    victim: other.id,
                    damage,
                    shock: NEAR_MISS_SHOCK * (1.0 - miss / NEAR_MISS),
                });
            }
        }
        self.coming.events.push(Event::Shot { shooter: id, from, to: line.b, mode, hit });
        self.make_sound(id, SoundKind::Shot, weapon.noise);
    }

    /// The share of a body that its stance and any low cover leave open to a shot or a blast from a point.
    fn exposure(&self, body: &Body, from: Vec2) -> f32 {
        let closeness = (1.0 - body.position.distance(from) / body.kind.close_range).max(0.0);
        let open = body.stance.exposure() + (1.0 - body.stance.exposure()) * closeness;
        open * if self.behind_cover(body.id, from) { COVERED } else { 1.0 }
    }

    /// Where something that flies straight comes down.
    fn flight(&self, from: Vec2, to: Vec2) -> Vec2 {
        match self.unwalled_share(Segment::new(from, to)) {
            share if share < 1.0 => from.lerp(to, share).move_towards(from, 0.2),
            _ => to,
        }
    }

    /// Where a throw at a point lands. If a wall is in the way, the thrower reaches round it and throws to the nearest
    /// ground that has no wall between it and the point.
    fn landing(&self, from: Vec2, at: Vec2, reach: f32) -> Vec2 {
        let straight = self.flight(from, at);
        if straight == at || reach == 0.0 {
            return straight;
        }
        let ways = || (0..WAYS).map(|step| direction(f32::from(step) * TAU / f32::from(WAYS)));
        let hands = ways().map(|way| from + way * reach).filter(|hand| self.unwalled(from, *hand));
        let throws = hands.flat_map(|hand| {
            let aims = ways().map(move |way| hand + way * way.dot(at - hand).max(0.0));
            aims.chain([at]).map(move |aim| self.flight(hand, aim))
        });
        least(throws.filter(|landing| self.unwalled(*landing, at)), |landing| landing.distance(at)).unwrap_or(straight)
    }

    fn throw(&mut self, id: BodyId, at: Vec2) {
        let body = self.body_mut(id);
        body.grenades = body.grenades.saturating_sub(1);
        let (from, error) =
            (body.position, Vec2::new(body.rng.sample(StandardNormal), body.rng.sample(StandardNormal)));
        let (reach, noise) = (body.kind.throw_reach, body.kind.grenade_noise);
        let scatter = error * THROW_SPREAD * from.distance(at);
        // The throw goes where it is aimed and the grenade then rolls, so one aimed through a door gets through.
        let landing = self.landing(from, at, reach);
        let to = self.flight(landing, landing + scatter);
        self.grenades.push(Grenade { thrower: id, position: to, fuse: FUSE });
        self.coming.events.push(Event::Thrown { thrower: id, from, to });
        self.coming.sounds.push(Sound { source: id, kind: SoundKind::Grenade, position: to, range: noise });
    }

    fn explode(&mut self, Grenade { thrower, position, .. }: Grenade, blows: &mut Vec<Blow>) {
        let first = blows.len();
        self.crowd.near(&self.bodies, position, 2.0 * BLAST_RADIUS, |body| {
            if body.alive() && !body.kind.flies && self.unwalled(position, body.position) {
                let share = position.distance(body.position) / BLAST_RADIUS;
                let damage = BLAST_DAMAGE * (1.0 - share).max(0.0) * self.exposure(body, position);
                blows.push(Blow { by: thrower, victim: body.id, damage, shock: (2.0 - share).min(1.0) });
            }
        });
        blows[first..].sort_unstable_by_key(|blow| blow.victim);
        self.coming.events.push(Event::Blast { thrower, at: position, radius: BLAST_RADIUS });
        self.coming.sounds.push(Sound { source: thrower, kind: SoundKind::Blast, position, range: BLAST_NOISE });
    }

    fn suffer(&mut self, Blow { by, victim, damage, shock }: Blow) {
        let body = &mut self.bodies[victim.index()];
        let exposure = body.kind.terrain_damage.on(body.terrain);
        let damage = (damage * exposure / body.kind.health).min(body.health);
        body.suppression = (body.suppression + shock / body.kind.health.max(1.0)).min(1.0);
        if damage > 0.0 {
            body.health -= damage;
            self.coming.events.push(Event::Hit { by, victim, damage, killed: !body.alive() });
            if !body.alive() {
                (body.attack, body.stance) = (None, Stance::Prone);
                body.halt(Motion::Idle);
            }
        }
    }
}

/// Whether a level shot from `shooter` could hit `other`.
fn can_strike(shooter: &Body, other: &Body) -> bool {
    let beside = other.side == shooter.side && other.position.distance(shooter.position) < SHOULDER_TO_SHOULDER;
    other.alive() && !other.kind.flies && !beside
}
