//! Turning a player's keys and mouse into the orders that a mind could give.
//!
//! Invariant: it works from the agent's own body and the map alone, so that no order can tell of anything unseen.

use mindfield_scenario::{Attack, DoorOrder, Movement, Orders, OwnBody};
use mindfield_world::{Facing, FireMode, Map, Pace, Stance, Vec2};
use serde::Deserialize;

use super::signals::compose;

/// Metres ahead to which a held key sends the body, at least.
const STRIDE: f32 = 0.8;
/// Metres ahead at which a player with no mouse points.
const AHEAD: f32 = 8.0;

/// How the legs and the eyes are being steered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) struct Steering {
    /// East and north, each -1, 0 or 1.
    walk: [i8; 2],
    run: bool,
    aim: Option<[f32; 2]>,
}

/// What a game's page sends.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Command {
    Steer(Steering),
    /// To where the player points.
    Go,
    Fire {
        mode: FireMode,
        agent: Option<usize>,
    },
    Throw,
    Door,
    /// Takes this stance, or stands up from it.
    Stance(Stance),
    Signal(String),
    Pause,
    Quit,
}

impl Command {
    /// Whether it is more than a movement of the mouse, or a key's coming up.
    pub fn is_deliberate(&self) -> bool {
        !matches!(self, Self::Steer(Steering { walk: [0, 0], .. }))
    }
}

/// An agent's body and surroundings, as far as steering needs them.
pub(super) struct Footing<'a> {
    pub own: OwnBody,
    pub radius: f32,
    /// The most metres that the body covers in a tick.
    pub pace: f32,
    pub map: &'a Map,
    /// Which doors it last saw open.
    pub doors: &'a [bool],
}

/// One player's controls.
#[derive(Default)]
pub(super) struct Pilot {
    steering: Steering,
    /// A way that was pressed since the last tick, so that a tap between two ticks is still a step.
    tapped: [i8; 2],
    /// The way that the last tick went.
    walked: [i8; 2],
    orders: Orders,
}

impl Pilot {
    fn aim(&self, own: &OwnBody) -> Vec2 {
        let aim = self.steering.aim.map(Vec2::from).filter(|aim| aim.is_finite());
        aim.unwrap_or(own.position + Vec2::from_angle(own.heading) * AHEAD)
    }

    fn pace(&self) -> Pace {
        if self.steering.run { Pace::Run } else { Pace::Walk }
    }

    fn walk(&self) -> [i8; 2] {
        if self.steering.walk == [0, 0] { self.tapped } else { self.steering.walk }
    }

    /// Whether the coming tick has more to do than carry on and look about.
    pub fn has_new_order(&self) -> bool {
        !self.orders.is_empty() || self.walk() != self.walked
    }

    /// Lets go of every key.
    pub fn release(&mut self) {
        (self.steering.walk, self.tapped) = Default::default();
    }

    /// Takes a command for the coming tick, or says why it cannot.
    pub fn take(&mut self, command: Command, Footing { own, map, doors, .. }: &Footing) -> Result<(), String> {
        let at = self.aim(own);
        match command {
            Command::Steer(steering) => {
                self.steering = steering;
                self.tapped = if steering.walk == [0, 0] { self.tapped } else { steering.walk };
            }
            Command::Go => self.orders.movement = Some(Movement::GoTo { goal: at, pace: self.pace() }),
            Command::Fire { mode, agent } => self.orders.attack = Some(Attack::Fire { at, agent, mode }),
            Command::Throw if own.grenades == 0 => return Err("you have no grenades".into()),
            Command::Throw => self.orders.attack = Some(Attack::Throw { at }),
            Command::Door => {
                let gaps = map.doors().iter().map(|door| door.span.distance(own.position)).enumerate();
                let (door, _) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).ok_or("there is no door here")?;
                let span = map.doors()[door].span;
                self.orders.doors = vec![DoorOrder { at: span.a.midpoint(span.b), open: !doors[door] }];
            }
            Command::Stance(stance) => {
                self.orders.stance = Some(if own.stance == stance { Stance::Standing } else { stance });
            }
            Command::Signal(words) => self.orders.message = Some(compose(&words, map, own.position, at)?),
            Command::Pause | Command::Quit => {}
        }
        Ok(())
    }

    /// The orders for the tick that starts now.
    pub fn orders(&mut self, footing: &Footing) -> Orders {
        let mut orders = std::mem::take(&mut self.orders);
        let was_walking = self.walked != [0, 0];
        (self.walked, self.tapped) = (self.walk(), [0, 0]);
        let way = Vec2::from(self.walked.map(f32::from)).try_normalize();
        orders.movement = match way {
            Some(way) => {
                Some(footing.step(way).map_or(Movement::Stop, |goal| Movement::GoTo { goal, pace: self.pace() }))
            }
            None => orders.movement.or(was_walking.then_some(Movement::Stop)),
        };
        let facing = self.steering.aim.map_or(Facing::Travel, |_| Facing::Point(self.aim(&footing.own)));
        orders.facing = Some(facing).filter(|facing| *facing != footing.own.facing);
        orders
    }
}

impl Footing<'_> {
    /// A point ahead that can be reached in a straight line. Against a wall, it slides along.
    fn step(&self, way: Vec2) -> Option<Vec2> {
        let (from, stride) = (self.own.position, STRIDE.max(2.0 * self.pace));
        let lengths = [stride, stride / 2.0, self.radius / 2.0];
        let goals = lengths.into_iter().filter_map(|length| self.map.nearest_free(from + way * length, self.radius));
        goals
            .into_iter()
            .find(|&goal| (goal - from).dot(way) > 0.01 && self.map.can_walk(from, goal, self.radius / 2.0))
    }
}
