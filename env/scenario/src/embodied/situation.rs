//! What one agent knows of where it is and who is about.
//!
//! Invariant: the world enters a mind only through [`Situation::perceive`] and the sounds and messages that reach
//! it. Every embodied module answers from this, so no request can reveal what the agent could not perceive.

use std::sync::Arc;

use mindfield_runtime::{Symbol, Value};
use mindfield_world::{BodyId, DoorId, Lookout, RoomId, Stance, Vec2, World, heading_of};
use smallvec::{SmallVec, smallvec};

use super::find::{Slots, degrees, metres};
use super::words::*;
use crate::simulation::Roster;
use crate::{Ground, Senses, Timings};

/// Milliseconds out of sight after which a figure counts as a new arrival.
const GLIMPSE: u64 = 1000;
/// Metres a second below which a body counts as still.
pub(super) const STILL: f32 = 0.1;
/// Metres before an opening at which it counts as seen, since a door in a thick wall lies in a recess.
pub(super) const DOORSTEP: f32 = 0.6;
/// How many unnamed spots keep their `spot-N` names.
const SPOTS: usize = 256;

/// Another agent, as last perceived.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Its index among the simulation's agents.
    pub agent: usize,
    /// Where it was.
    pub position: Vec2,
    /// How it was moving.
    pub velocity: Vec2,
    /// Which way it faced.
    pub heading: f32,
    /// Which way it last moved, or faced if it never has.
    pub course: f32,
    /// Its stance.
    pub stance: Stance,
    /// Whether it had not fallen.
    pub up: bool,
    /// Whether it is in view now.
    pub in_view: bool,
    /// `friend`, `enemy` or `neutral` once identified, and `unknown` before.
    pub relation: Symbol,
    /// When it was last perceived in any way, in the mind's milliseconds.
    pub known_at: u64,
    pub(super) seen_at: Option<u64>,
    pub(super) arrived_at: u64,
    pub(super) attended_at: Option<u64>,
    pub(super) announced: bool,
}

/// An agent's own body, as it feels it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Posture {
    /// Where it is.
    pub position: Vec2,
    /// Which way it faces, in radians.
    pub heading: f32,
    /// How it moves.
    pub velocity: Vec2,
    /// Whether it crouches or lies.
    pub stance: Option<Stance>,
    /// Its suppression, injury and fatigue, each from 0 to 1.
    pub strain: [f32; 3],
    /// Rounds left.
    pub ammunition: u32,
    /// Grenades left.
    pub grenades: u32,
}

/// What one agent knows of its surroundings. Modules reach it with [`Situation::of`].
#[derive(Clone, Debug)]
pub struct Situation {
    /// The agent's index among the simulation's agents.
    pub me: usize,
    /// The map and names that it goes by.
    pub ground: Arc<Ground>,
    /// Its own body.
    pub own: Posture,
    /// Everyone whom it perceives or lately did, in order of index.
    pub figures: Vec<Figure>,
    /// The mind's time at the start of this tick, in milliseconds.
    pub now: u64,
    pub(crate) roster: Arc<Roster>,
    pub(crate) senses: Senses,
    pub(crate) timings: Timings,
    /// Members of its group whom it has seen fall. Unlike figures, these are not forgotten.
    pub(super) fallen: Vec<usize>,
    /// The doors of its room that it can see, and whether each is open.
    pub(super) doors: Vec<(DoorId, bool)>,
    /// Where the sounds that it remembers came from, by name.
    pub(super) sounds: Vec<(Symbol, Vec2)>,
    spots: Vec<Vec2>,
    spots_named: usize,
    lookout: Lookout,
    /// Where in `figures` those are that were perceived in this tick, in order; unknown if a module may have changed
    /// them. Most figures are only remembered, and a tick need not touch those.
    present: Option<SmallVec<[u32; 16]>>,
    /// No figure was last perceived before this.
    oldest: u64,
}

impl Situation {
    pub(crate) fn new(me: usize, ground: Arc<Ground>, roster: Arc<Roster>, senses: Senses, timings: Timings) -> Self {
        Self {
            me,
            ground,
            own: Posture::default(),
            figures: Vec::new(),
            now: 0,
            roster,
            senses,
            timings,
            fallen: Vec::new(),
            doors: Vec::new(),
            sounds: Vec::new(),
            spots: Vec::new(),
            spots_named: 0,
            lookout: Lookout::default(),
            present: None,
            oldest: 0,
        }
    }

    /// Takes in the world. An agent that never `looks` still sees the `minded` ones that it follows or watches.
    pub(super) fn perceive(&mut self, world: &World, now: u64, looks: bool, minded: [Option<usize>; 2]) {
        let id = BodyId(self.me as u32);
        let body = world.body(id);
        self.now = now;
        self.own = Posture {
            position: body.position(),
            heading: body.heading,
            velocity: body.velocity,
            stance: Some(body.stance).filter(|stance| *stance != Stance::Standing),
            strain: [body.suppression, body.injury(), body.fatigue],
            ammunition: body.ammunition,
            grenades: body.grenades,
        };
        let before = self.lose_sight();
        if looks {
            // Those who are in view now mostly were a tick ago, which saves searching for them.
            let mut before = before.into_iter().map(|index| index as usize).peekable();
            for other in world.look(id, &mut self.lookout).map(|other| other.id.index()) {
                let agent_at = |index: &usize| self.figures.get(*index).map(|figure| figure.agent);
                while before.next_if(|index| agent_at(index) < Some(other)).is_some() {}
                let index = before.next_if(|index| agent_at(index) == Some(other));
                let index = index.unwrap_or_else(|| self.admit(world, other));
                self.update(world, index, true);
            }
        } else {
            self.glance(world, minded);
        }
        if self.senses.near > 0.0 {
            let (here, mut close) = (self.own.position, SmallVec::<[usize; 16]>::new());
            world.bodies_near(here, self.senses.near, |other| {
                if other.side == body.side && other.id != id && world.line_of_sight(here, other.position()) {
                    close.push(other.id.index());
                }
            });
            close.sort_unstable();
            close.into_iter().for_each(|other| self.note(world, other, true));
        }
        if self.senses.linked {
            for rank in 0..self.team().len() {
                let other = self.team()[rank];
                if other != self.me {
                    self.note(world, other, false);
                }
            }
        }
    }

    /// Starts a tick with nobody in view, and forgets those who have been gone too long. Gives the last `present`.
    fn lose_sight(&mut self) -> SmallVec<[u32; 16]> {
        let before = self.present.replace(SmallVec::new());
        let span = ((self.senses.memory * 1e3) as u64).max(GLIMPSE);
        if let Some(before) = before.filter(|_| self.now - self.oldest <= span) {
            before.iter().for_each(|index| self.figures[*index as usize].in_view = false);
            return before;
        }
        self.oldest = self.now;
        self.figures.retain_mut(|figure| {
            let is_kept = self.now - figure.known_at <= span;
            figure.in_view = false;
            self.oldest = if is_kept { self.oldest.min(figure.known_at) } else { self.oldest };
            is_kept
        });
        SmallVec::new()
    }

    /// Its part of [`super::fetch`].
    pub(super) fn fetch(&self) {
        self.lookout.fetch();
        let read = |all, (_, figure): (_, &Figure)| all ^ figure.seen_at.unwrap_or(0) ^ u64::from(figure.in_view);
        std::hint::black_box((self.present().fold(0, read), self.sounds.first().copied()));
    }

    /// Lets `figures` be changed in any way before the next tick.
    pub(super) fn unsettle(&mut self) {
        self.present = None;
    }

    /// The figures that were perceived in this tick, each with its place in `figures`, and perhaps others.
    fn present(&self) -> impl Iterator<Item = (usize, &Figure)> {
        let (listed, unlisted) = self.present.as_ref().map_or((&[][..], self.figures.len()), |listed| (listed, 0));
        listed.iter().map(|index| *index as usize).chain(0..unlisted).map(|index| (index, &self.figures[index]))
    }

    /// The figures that are in view, each with its place in `figures`.
    pub(super) fn in_view(&self) -> impl Iterator<Item = (usize, &Figure)> {
        self.present().filter(|(_, figure)| figure.in_view)
    }

    /// The figures that were perceived in this tick, by sight or otherwise.
    pub(super) fn perceived(&self) -> impl Iterator<Item = &Figure> {
        self.present().map(|(_, figure)| figure).filter(|figure| figure.known_at == self.now)
    }

    /// Looks for particular agents only.
    pub(super) fn glance(&mut self, world: &World, minded: [Option<usize>; 2]) {
        for other in minded.into_iter().flatten() {
            let is_linked = self.senses.linked && self.is_teammate(other);
            if !is_linked && world.sees(BodyId(self.me as u32), BodyId(other as u32)) {
                self.note(world, other, true);
            }
        }
    }

    /// Notes which doors of the agent's room are in sight.
    pub(super) fn look_at_doors(&mut self, world: &World) {
        self.doors.clear();
        let Some(room) = world.map().room_at(self.own.position) else { return };
        for opening in world.map().room(room).openings.iter().map(|opening| world.map().opening(*opening)) {
            let before = world.map().threshold(opening.id, room, DOORSTEP);
            let is_near = before.distance(self.own.position) < 2.0;
            if let Some(door) = opening.door.filter(|_| is_near || world.sees_point(BodyId(self.me as u32), before)) {
                self.doors.push((door, world.door_open(door)));
            }
        }
    }

    fn note(&mut self, world: &World, agent: usize, seen: bool) {
        let index = self.admit(world, agent);
        self.update(world, index, seen);
    }

    /// What an agent is taken for before it has been attended to.
    fn at_a_glance(&self, agent: usize) -> Symbol {
        if self.roster.members[agent].side == self.roster.members[self.me].side { FRIEND } else { UNKNOWN }
    }

    /// An agent's place in `figures`, which is made if it has none.
    fn admit(&mut self, world: &World, agent: usize) -> usize {
        self.figures.binary_search_by_key(&agent, |figure| figure.agent).unwrap_or_else(|index| {
            let (body, now) = (world.body(BodyId(agent as u32)), self.now);
            let figure = Figure {
                agent,
                position: body.position(),
                velocity: body.velocity,
                heading: body.heading,
                course: body.heading,
                stance: body.stance,
                up: true,
                in_view: false,
                relation: self.at_a_glance(agent),
                known_at: now,
                seen_at: None,
                arrived_at: now,
                attended_at: None,
                announced: true,
            };
            self.figures.insert(index, figure);
            let later = self.present.iter_mut().flatten().rev().take_while(|place| **place as usize >= index);
            later.for_each(|place| *place += 1);
            index
        })
    }

    /// Brings the figure at a place in `figures` up to date.
    fn update(&mut self, world: &World, index: usize, seen: bool) {
        let (agent, now) = (self.figures[index].agent, self.now);
        let body = world.body(BodyId(agent as u32));
        match &mut self.present {
            Some(present) if present.last() < Some(&(index as u32)) => present.push(index as u32),
            Some(present) => _ = present.binary_search(&(index as u32)).map_err(|at| present.insert(at, index as u32)),
            None => {}
        }
        if !body.alive() && self.is_teammate(agent) && !self.fallen.contains(&agent) {
            self.fallen.push(agent);
        }
        let has_arrived = seen && self.figures[index].seen_at.is_none_or(|last| now - last > GLIMPSE);
        let first_impression = has_arrived.then(|| self.at_a_glance(agent));
        let figure = &mut self.figures[index];
        if let Some(relation) = first_impression {
            (figure.arrived_at, figure.attended_at, figure.relation, figure.announced) = (now, None, relation, false);
        }
        if seen {
            (figure.in_view, figure.seen_at) = (true, Some(now));
        }
        if body.velocity != figure.velocity && body.velocity.length() > STILL {
            figure.course = heading_of(body.velocity);
        }
        (figure.position, figure.velocity, figure.heading) = (body.position(), body.velocity, body.heading);
        (figure.stance, figure.up, figure.known_at) = (body.stance, body.alive(), now);
    }

    /// The agent's own name.
    pub fn name(&self) -> Symbol {
        self.name_of(self.me)
    }

    /// The name that rule files know an agent by.
    pub fn name_of(&self, agent: usize) -> Symbol {
        self.roster.members[agent].name
    }

    /// What it knows of an agent.
    pub fn figure(&self, agent: usize) -> Option<&Figure> {
        self.figures.binary_search_by_key(&agent, |figure| figure.agent).ok().map(|index| &self.figures[index])
    }

    /// The agent that a value names: by its name, or as `self`, `leader` or `threat`.
    pub fn agent_called(&self, name: Value) -> Option<usize> {
        match name.symbol()? {
            SELF => Some(self.me),
            LEADER => self.standing_team().next(),
            THREAT => self.threat().map(|figure| figure.agent),
            name => self.roster.by_name.get(&name).copied(),
        }
    }

    /// The room that it stands in.
    pub fn room(&self) -> Option<RoomId> {
        self.ground.map().room_at(self.own.position)
    }

    /// The members of its group, itself included, in order of rank.
    pub(super) fn team(&self) -> &[usize] {
        &self.roster.groups[self.roster.members[self.me].group].1
    }

    fn is_teammate(&self, other: usize) -> bool {
        self.roster.members[other].group == self.roster.members[self.me].group
    }

    /// Whether a name stands for someone, or for a place in its group, that only sight would tell it of.
    pub(super) fn must_see(&self, name: Symbol) -> bool {
        let agent = if [SELF, LEADER].contains(&name) { Some(&self.me) } else { self.roster.by_name.get(&name) };
        agent.is_some_and(|agent| !self.is_teammate(*agent) || !self.senses.linked && self.team().len() > 1)
    }

    /// The same, less those that it knows to have fallen.
    pub(super) fn standing_team(&self) -> impl Iterator<Item = usize> + Clone {
        self.team().iter().copied().filter(|member| !self.fallen.contains(member))
    }

    /// How many of those come before it.
    pub(super) fn rank(&self) -> usize {
        self.standing_team().position(|member| member == self.me).unwrap_or(0)
    }

    /// The enemy that matters most: of those seen most lately the nearest, or failing any an unidentified figure.
    pub fn threat(&self) -> Option<&Figure> {
        let candidates = self.figures.iter().filter(|figure| figure.up && [ENEMY, UNKNOWN].contains(&figure.relation));
        let rank = |figure: &&Figure| {
            (
                self.now - figure.known_at,
                figure.relation != ENEMY,
                figure.position.distance(self.own.position).to_bits(),
            )
        };
        candidates.min_by_key(rank)
    }

    /// Whether a figure that is up and stands in this relation to the agent is in view.
    pub(super) fn sees_any(&self, relation: Symbol) -> bool {
        self.in_view().any(|(_, figure)| figure.up && figure.relation == relation)
    }

    /// A name for a point, which `body` and `weapon` accept as a target. The latest 256 stay valid.
    pub fn name_spot(&mut self, point: Vec2) -> Symbol {
        let index = self.spots.iter().position(|known| *known == point).unwrap_or_else(|| {
            let index = self.spots_named % SPOTS;
            self.spots_named += 1;
            self.spots.resize(self.spots_named.min(SPOTS), point);
            self.spots[index] = point;
            index
        });
        SPOT_N.numbered(index as u32 + 1)
    }

    pub(super) fn named_spot(&self, name: Symbol) -> Option<Vec2> {
        let number = name.number().filter(|number| name == SPOT_N.numbered(*number))?;
        self.spots.get((number as usize).checked_sub(1)?).copied()
    }

    /// The slots that say where a point is: `bearing`, `range`, `x` and `y`.
    pub fn whereabouts(&self, point: Vec2) -> Slots {
        let offset = point - self.own.position;
        let bearing = if offset == Vec2::ZERO { 0.0 } else { heading_of(offset) - self.own.heading };
        smallvec![
            (BEARING, degrees(bearing)),
            (RANGE, metres(offset.length())),
            (X, metres(point.x)),
            (Y, metres(point.y))
        ]
    }

    /// The name of the room that holds a point.
    pub fn room_name(&self, point: Vec2) -> Value {
        self.ground.map().room_at(point).map(|room| self.ground.room_symbol(room)).into()
    }
}

pub(super) fn stance_name(stance: Stance) -> Symbol {
    match stance {
        Stance::Standing => STANDING,
        Stance::Crouching => CROUCHING,
        Stance::Prone => PRONE,
    }
}
