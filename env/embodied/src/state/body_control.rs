//! The body's skills: walking to a point, keeping station, fleeing, and turning to look.
//!
//! Legs and gaze work side by side, and a new order to either replaces its last. Skills steer by what the agent
//! perceives, never by where others really are.

use std::f32::consts::TAU;

use mindfield_runtime::{Session, Symbol};
use mindfield_world::{Facing, Motion, Pace, Refusal, Vec2, direction, heading_of, wrap_angle};

use super::action::{Action, Gaze, Legs};
use super::activity;
use crate::orders::{DoorOrder, Movement, Orders};
use crate::percepts::Refusals;
use crate::situation::{STILL, Situation, Target};
use crate::words::*;

/// Seconds ahead of its station that a follower aims, which is also how fast it closes a gap.
const LOOK_AHEAD: f32 = 1.0;
/// Metres that a fleeing agent plans at a time.
const DASH: f32 = 8.0;
/// Radians within which a turn counts as made.
const FACED: f32 = 0.03;

/// Carries out one agent's `body` requests.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyControl {
    /// Requests that are being prepared, each with the time at which it is ready.
    waiting: Vec<(u64, Action)>,
    legs: Legs,
    gaze: Gaze,
    /// The point that the world was last told to walk to.
    heading_for: Option<Vec2>,
    /// The next step that the module to which the legs are lent has asked for.
    pub steering: Option<Movement>,
    must_halt: bool,
    pub arrived: bool,
    pub failed: bool,
}

impl BodyControl {
    pub fn order(&mut self, ready_at: u64, action: Action) {
        self.failed = false;
        self.arrived &= !matches!(action, Action::Go(..));
        self.waiting.push((ready_at, action));
    }

    /// Whether it is doing something that will come to an end.
    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty()
            || matches!(self.legs, Legs::Move { .. } | Legs::Flee { .. } | Legs::Travel { .. } | Legs::Lent(_))
            || matches!(self.gaze, Gaze::Turn(_) | Gaze::Scan { repeat: false, .. })
    }

    /// What the legs have been told last, even if that is still being prepared.
    fn latest_legs(&self) -> Legs {
        let next = self.waiting.iter().rev().find_map(|(_, action)| match action {
            Action::Go(legs, _) => Some(*legs),
            Action::Stop => Some(Legs::Still),
            _ => None,
        });
        next.unwrap_or(self.legs)
    }

    /// What the legs and the gaze are doing, in words.
    pub fn activity(&self, session: &Session) -> Option<String> {
        let parts: Vec<_> = activity::of_legs(session, self.latest_legs())
            .into_iter()
            .chain(activity::of_gaze(session, self.gaze))
            .collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }

    /// What the legs are doing, or are about to.
    pub fn doing(&self) -> Symbol {
        match self.latest_legs() {
            Legs::Still => NOTHING,
            Legs::Move { .. } => MOVE,
            Legs::Follow { .. } => FOLLOW,
            Legs::Flee { .. } => FLEE,
            Legs::Travel { .. } => TRAVEL,
            Legs::Lent(doing) => doing,
        }
    }

    /// Whether the legs are lent for this, and no request that would change that is being prepared.
    pub fn is_lent(&self, doing: Symbol) -> bool {
        self.legs == Legs::Lent(doing)
            && !self.waiting.iter().any(|(_, next)| matches!(next, Action::Go(..) | Action::Stop))
    }

    pub fn finish(&mut self, arrived: bool) {
        (self.legs, self.heading_for, self.must_halt) = (Legs::Still, None, true);
        (self.arrived, self.failed) = (arrived && self.waiting.is_empty(), !arrived && self.waiting.is_empty());
    }

    /// Gives up what the world would not do. Gives the fixed place that it has found no route to, if that is why.
    pub fn take_refusals(&mut self, refusals: Refusals) -> Option<Vec2> {
        self.failed |= refusals.door.is_some();
        let (refusal, goal) = refusals.movement.zip(self.heading_for)?;
        let is_fixed = matches!(self.legs, Legs::Travel { .. } | Legs::Move { to: Target::Point(_), .. });
        self.finish(false);
        (is_fixed && refusal == Refusal::NoRoute).then_some(goal)
    }

    /// Notices what the last tick accomplished.
    pub fn review(&mut self, situation: &Situation) {
        let (here, motion) = (situation.own.position, situation.own.motion);
        let got_there = self.heading_for.is_some() && motion == Motion::Arrived;
        let gap = |target| situation.locate(target).map(|point| point.distance(here));
        match &mut self.legs {
            Legs::Still | Legs::Lent(_) => {}
            Legs::Follow { station, within, .. } => {
                self.arrived = self.waiting.is_empty() && gap(*station).is_some_and(|gap| gap <= *within)
            }
            _ if self.heading_for.is_some() && motion == Motion::Blocked => self.finish(false),
            Legs::Move { to, within, .. } if got_there || gap(*to).is_some_and(|gap| gap <= *within) => {
                self.finish(true)
            }
            Legs::Flee { from, until, .. } if gap(*from).is_none_or(|gap| gap >= *until) => self.finish(true),
            Legs::Flee { .. } if got_there || self.heading_for.is_some_and(|goal| goal.distance(here) < 1.0) => {
                self.heading_for = None
            }
            Legs::Travel { route, next, reverse, within, .. } => {
                let Some(path) = situation.ground.routes().get(&*route) else { return self.finish(false) };
                if got_there || path.points[*next].distance(here) <= *within {
                    let (count, last) = (path.points.len(), if *reverse { 0 } else { path.points.len() - 1 });
                    let is_over = *next == last && !path.closed;
                    *next = (*next + if *reverse { count - 1 } else { 1 }) % count;
                    self.heading_for = None;
                    if is_over {
                        self.finish(true);
                    }
                }
            }
            Legs::Move { .. } | Legs::Flee { .. } => {}
        }
        let faces = |heading: f32| wrap_angle(heading - situation.own.heading).abs() < FACED;
        match &mut self.gaze {
            Gaze::Turn(heading) if faces(*heading) => {
                self.gaze = Gaze::Watch { target: Target::Point(here + direction(*heading) * 1e5), kept: false }
            }
            Gaze::Scan { centre, arc, step, repeat } if faces(sweep(*centre, *arc, *step)) => {
                *step += 1;
                if *step == SWEEP.len() as u32 && !*repeat {
                    self.gaze = Gaze::Ahead;
                } else if *repeat && situation.own.velocity.length() > STILL {
                    *centre = heading_of(situation.own.velocity);
                }
            }
            _ => {}
        }
    }

    /// Adds this tick's orders to the legs, the gaze, the stance and doors.
    pub fn act(&mut self, situation: &Situation, now: u64, orders: &mut Orders) {
        orders.movement = self.steering.take();
        let ready = self.waiting.iter().take_while(|(ready_at, _)| *ready_at <= now).count();
        if ready > 0 {
            (0..ready).for_each(|index| self.begin(self.waiting[index].1, orders));
            self.waiting.drain(..ready);
        }
        if std::mem::take(&mut self.must_halt) && self.legs == Legs::Still {
            orders.movement = Some(Movement::Stop);
        }
        if self.walk(situation, orders).is_none() {
            self.finish(false);
        }
        if self.gaze != Gaze::Ahead || ready > 0 {
            orders.facing = self.facing(situation).filter(|facing| *facing != situation.own.facing);
        }
    }

    fn facing(&self, situation: &Situation) -> Option<Facing> {
        Some(match self.gaze {
            Gaze::Ahead => Facing::Travel,
            Gaze::Turn(heading) => Facing::Heading(heading),
            Gaze::Watch { target, .. } => Facing::Point(situation.locate(target)?),
            Gaze::Scan { centre, arc, step, .. } => Facing::Heading(sweep(centre, arc, step)),
        })
    }

    fn begin(&mut self, action: Action, orders: &mut Orders) {
        match action {
            Action::Go(legs, face) => {
                (self.legs, self.heading_for, self.arrived) = (legs, None, false);
                let is_kept = matches!(self.gaze, Gaze::Watch { kept: true, .. } | Gaze::Scan { repeat: true, .. });
                let otherwise = if is_kept { self.gaze } else { Gaze::Ahead };
                self.gaze = face.map_or(otherwise, |target| Gaze::Watch { target, kept: false });
            }
            Action::Look(gaze) => self.gaze = gaze,
            Action::Stance(stance) => orders.stance = Some(stance),
            Action::Door(at, open) => {
                orders.doors.push(DoorOrder { at, open });
                self.failed = false;
            }
            Action::Stop => {
                (self.legs, self.gaze, self.heading_for, self.must_halt) = (Legs::Still, Gaze::Ahead, None, true)
            }
        }
    }

    /// Steers the legs; `None` if they cannot go on.
    fn walk(&mut self, situation: &Situation, orders: &mut Orders) -> Option<()> {
        let here = situation.own.position;
        let (goal, pace) = match self.legs {
            Legs::Still | Legs::Lent(_) => return Some(()),
            Legs::Move { to, pace, .. } => (situation.locate(to)?, pace),
            Legs::Travel { route, next, pace, .. } => (situation.ground.routes().get(&route)?.points[next], pace),
            Legs::Flee { from, pace, .. } => match self.heading_for {
                Some(_) => return Some(()),
                None => (refuge(situation, situation.locate(from)?)?, pace),
            },
            Legs::Follow { station, fastest, .. } => {
                let leader = station.agent().and_then(|agent| situation.figure(agent));
                let drift = leader
                    .filter(|leader| leader.known_at == situation.now)
                    .map_or(Vec2::ZERO, |leader| leader.velocity);
                let goal = situation.locate(station)? + drift * LOOK_AHEAD;
                if drift.length() <= STILL && goal.distance(here) < 0.15 {
                    self.heading_for.take().inspect(|_| orders.movement = Some(Movement::Stop));
                    return Some(());
                }
                let needed = (goal.distance(here) / LOOK_AHEAD / situation.own.speed_factor.max(0.01)).max(0.5);
                self.heading_for = None;
                (goal, Pace::Speed(needed.min(fastest.unwrap_or(situation.kind_of(situation.me).run_speed))))
            }
        };
        if self.heading_for != Some(goal) {
            orders.movement = Some(Movement::GoTo { goal, pace });
            self.heading_for = Some(goal);
        }
        Some(())
    }
}

/// A scan's headings in turn, as shares of its arc. Each step is short enough to be taken the right way round.
const SWEEP: [f32; 8] = [0.25, 0.5, 0.25, 0.0, -0.25, -0.5, -0.25, 0.0];

fn sweep(centre: f32, arc: f32, step: u32) -> f32 {
    centre + arc * SWEEP[step as usize % SWEEP.len()]
}

/// The point within one straight dash that lies furthest from a threat, unless the agent is cornered.
fn refuge(situation: &Situation, threat: Vec2) -> Option<Vec2> {
    let (map, here) = (situation.ground.map(), situation.own.position);
    let away = heading_of(here - threat);
    let headings = (0..16).map(|step| away + step as f32 * TAU / 16.0).filter(|heading| (heading - away).cos() > -0.2);
    let points =
        headings.map(|heading| here + direction(heading) * (map.ray(here, heading, DASH + 0.5) - 0.5).max(0.0));
    let best = points.max_by(|a, b| a.distance(threat).total_cmp(&b.distance(threat)))?;
    (best.distance(threat) > here.distance(threat) + 0.3).then_some(best)
}
