//! The skills that our own world gives a body, for an engine that has none: following a route, turning, and lining up a shot.
//!
//! Invariant: it steers from where the engine says that the body is, so pushes, slides and momentum do no harm.

use mindfield_embodied::{Attack, DoorOrder, Movement, Orders, Percepts, Refusals};
use mindfield_world::{
    Facing, FireMode, Map, Motion, Pace, Refusal, Segment, Stance, UnitKind, Vec2, heading_of, wrap_angle,
};

use super::reply::Walk;

/// Metres from the end of a route at which a body has arrived, and from a bend at which it makes for the next.
const ARRIVED: f32 = 0.15;
const AT_BEND: f32 = 0.08;
/// A body that has not got this many metres further in so many seconds is blocked.
const PROGRESS: f32 = 0.1;
const PATIENCE: f32 = 3.0;
/// Metres ahead at which a door on the way is opened.
const REACH: f32 = 1.5;
/// Metres by which a shot may be off at its target, and the radians that are always close enough.
const AIM_WIDTH: f32 = 0.2;
const AIM_ANGLE: f32 = 0.02;

/// One body's orders that are under way.
#[derive(Clone, Debug, Default)]
pub(super) struct Pilot {
    pub motion: Motion,
    pub facing: Facing,
    pub stance: Stance,
    pub refusals: Refusals,
    goal: Option<(Vec2, Pace)>,
    /// Where it last made progress, and the seconds since.
    progress: (Vec2, f32),
    /// The attack that is being lined up, and the seconds that it has taken.
    attack: Option<(Attack, f32)>,
    recovery: f32,
}

/// What the body does in one tick.
pub(super) struct Steering {
    pub walk: Option<Walk>,
    pub heading: f32,
    pub attack: Option<Attack>,
    pub doors: Vec<DoorOrder>,
}

impl Pilot {
    pub fn weapon_is_busy(&self) -> bool {
        self.attack.is_some() || self.recovery > 0.0
    }

    /// Takes a tick's new orders, and steers for `tick` seconds.
    pub fn steer(
        &mut self,
        orders: &Orders,
        percepts: &Percepts,
        (map, kind): (&Map, &UnitKind),
        tick: f32,
    ) -> Steering {
        let own = &percepts.own;
        self.refusals = Refusals::default();
        self.stance = orders.stance.unwrap_or(own.stance);
        self.facing = orders.facing.unwrap_or(self.facing);
        match orders.movement {
            Some(Movement::GoTo { goal, pace }) => {
                if self.goal.is_none() {
                    self.progress = (own.position, 0.0);
                }
                (self.goal, self.motion) = (Some((goal, pace)), Motion::Moving);
            }
            Some(Movement::Stop) => (self.goal, self.motion) = (None, Motion::Idle),
            None => {}
        }
        if let Some(attack) = orders.attack {
            self.refusals.attack = self.refusal_of(attack, percepts, kind);
            self.attack = self.attack.or(self.refusals.attack.is_none().then_some((attack, 0.0)));
        }
        let walk = self.walk(percepts, (map, kind), tick);
        let (aim, attack) = self.aim(percepts, kind, tick).unzip();
        let towards = |point: Vec2| if point == own.position { own.heading } else { heading_of(point - own.position) };
        let heading = match (aim, self.facing) {
            (Some(point), _) | (None, Facing::Point(point)) => towards(point),
            (None, Facing::Heading(heading)) => wrap_angle(heading),
            (None, Facing::Travel) => walk.map_or(own.heading, |walk| towards(walk.to.into())),
        };
        let mut doors = orders.doors.clone();
        if let Some(walk) = walk {
            let ahead = Segment::new(own.position, own.position.move_towards(walk.to.into(), REACH));
            let is_open = |index: usize| percepts.doors.iter().any(|(door, open)| *open && door.index() == index);
            let crossed = map.doors().iter().enumerate().filter(|(_, door)| ahead.crossing(&door.span).is_some());
            let closed = crossed.filter(|(index, _)| !is_open(*index));
            doors.extend(closed.map(|(_, door)| DoorOrder { at: door.span.middle(), open: true }));
        }
        Steering { walk, heading, attack: attack.flatten(), doors }
    }

    fn refusal_of(&self, attack: Attack, percepts: &Percepts, kind: &UnitKind) -> Option<Refusal> {
        let own = &percepts.own;
        match (attack, kind.weapon) {
            (Attack::Fire { .. }, None) => Some(Refusal::Unarmed),
            (Attack::Fire { .. }, _) if own.ammunition == 0 => Some(Refusal::NoAmmunition),
            (Attack::Throw { .. }, _) if own.grenades == 0 => Some(Refusal::NoAmmunition),
            _ if self.weapon_is_busy() => Some(Refusal::Busy),
            (Attack::Fire { at, .. }, Some(weapon)) if at.distance(own.position) > weapon.range => {
                Some(Refusal::OutOfRange)
            }
            _ => None,
        }
    }

    fn walk(&mut self, percepts: &Percepts, (map, kind): (&Map, &UnitKind), tick: f32) -> Option<Walk> {
        let ((goal, pace), here) = (self.goal?, percepts.own.position);
        let route = if kind.flies { Some(vec![goal]) } else { map.route(here, goal, kind.radius).map(|it| it.points) };
        let has_moved = here.distance(self.progress.0) > PROGRESS;
        self.progress = if has_moved { (here, 0.0) } else { (self.progress.0, self.progress.1 + tick) };
        let Some((&end, bends)) = route.as_ref().and_then(|points| points.split_last()) else {
            (self.goal, self.motion, self.refusals.movement) = (None, Motion::Blocked, Some(Refusal::NoRoute));
            return None;
        };
        let has_arrived = here.distance(end) < ARRIVED;
        if has_arrived || self.progress.1 > PATIENCE {
            (self.goal, self.motion) = (None, if has_arrived { Motion::Arrived } else { Motion::Blocked });
            return None;
        }
        let to = bends.iter().skip(1).copied().find(|bend| bend.distance(here) > AT_BEND).unwrap_or(end);
        let speed = match pace {
            Pace::Creep => kind.walk_speed / 2.0,
            Pace::Walk => kind.walk_speed,
            Pace::Run => kind.run_speed,
            Pace::Speed(speed) => speed.min(kind.run_speed.max(kind.walk_speed)),
        };
        let velocity = ((to - here) / tick).clamp_length_max(speed * percepts.own.speed_factor);
        Some(Walk { to: to.to_array(), velocity: velocity.to_array() })
    }

    /// The point that the weapon is on, and the attack if it is to go off now.
    fn aim(&mut self, percepts: &Percepts, kind: &UnitKind, tick: f32) -> Option<(Vec2, Option<Attack>)> {
        self.recovery -= tick.min(self.recovery);
        let (attack, taken) = self.attack.as_mut()?;
        let (own, weapon) = (&percepts.own, kind.weapon.unwrap_or_default());
        let (at, needed) = match attack {
            Attack::Fire { at, agent, mode } => {
                let seen = percepts.sightings.iter().find(|seen| seen.in_view && Some(seen.agent) == *agent);
                *at = seen.map_or(*at, |seen| seen.position);
                (*at, if *mode == FireMode::Aimed { weapon.aimed_time } else { weapon.hasty_time })
            }
            Attack::Throw { at } => (*at, weapon.aimed_time),
        };
        *taken += tick;
        let offset = at - own.position;
        let is_on =
            wrap_angle(heading_of(offset) - own.heading).abs() < AIM_WIDTH.atan2(offset.length()).max(AIM_ANGLE);
        // An engine may turn too coarsely ever to get there.
        let is_due = *taken >= needed - 1e-4 && is_on || *taken > needed + PATIENCE;
        let attack = self.attack.take_if(|_| is_due).map(|(attack, _)| attack);
        attack.inspect(|_| self.recovery = weapon.recovery);
        Some((at, attack))
    }
}
