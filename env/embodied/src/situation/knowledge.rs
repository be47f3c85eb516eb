//! What one agent knows of where it is and who is about.
//!
//! Invariant: it is made from percepts alone. Every embodied module answers from it, so
//! no request can reveal what the agent could not perceive.

use std::sync::Arc;

use mindfield_runtime::{Symbol, Value};
use mindfield_world::{DoorId, RoomId, Search, Stance, UnitKind, Vec2, direction, heading_of};
use smallvec::{SmallVec, smallvec};

use crate::ground::Ground;
use crate::percepts::{OwnBody, Percepts, Sighting};
use crate::request::{Slots, degrees, metres};
use crate::roster::Roster;
use crate::settings::{Senses, Timings};
use crate::words::*;

/// Milliseconds out of sight after which a figure counts as a new arrival.
const GLIMPSE: u64 = 1000;
/// Metres a second below which a body counts as still.
pub(crate) const STILL: f32 = 0.1;
/// How many unnamed spots keep their `spot-N` names.
const SPOTS: usize = 256;

/// Another agent, as last perceived.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Its index in the roster.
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
    pub(crate) seen_at: Option<u64>,
    pub(crate) arrived_at: u64,
    pub(crate) attended_at: Option<u64>,
    pub(crate) announced: bool,
}

/// What one agent knows of its surroundings. Modules reach it with [`Situation::of`].
#[derive(Clone, Debug)]
pub struct Situation {
    /// The agent's index in the roster.
    pub me: usize,
    /// The map and names that it goes by.
    pub ground: Arc<Ground>,
    /// Its own body.
    pub own: OwnBody,
    /// Everyone whom it perceives or lately did, in order of index.
    pub(crate) figures: Vec<Figure>,
    /// The mind's time at the start of this tick, in milliseconds.
    pub now: u64,
    pub(crate) roster: Arc<Roster>,
    pub(crate) senses: Senses,
    /// How long its modules take.
    pub timings: Timings,
    /// Members of its group whom it has seen fall. Unlike figures, these are not forgotten.
    pub(crate) fallen: Vec<usize>,
    /// The doors of its room that it can see, and whether each is open.
    pub(crate) doors: Vec<(DoorId, bool)>,
    /// Where the sounds that it remembers came from, by name.
    pub(crate) sounds: Vec<(Symbol, Vec2)>,
    /// What it has looked at since it first asked what is unseen.
    pub(crate) search: Option<Search>,
    spots: Vec<Vec2>,
    spots_named: usize,
    /// Where in `figures` those are that were perceived in this tick, in order. Most figures are only remembered, and
    /// a tick need not touch those.
    present: SmallVec<[u32; 16]>,
    /// No figure was last perceived before this.
    oldest: u64,
}

impl Situation {
    pub(crate) fn new(me: usize, ground: Arc<Ground>, roster: Arc<Roster>, senses: Senses, timings: Timings) -> Self {
        Self {
            me,
            ground,
            own: OwnBody::default(),
            figures: Vec::new(),
            now: 0,
            roster,
            senses,
            timings,
            fallen: Vec::new(),
            doors: Vec::new(),
            sounds: Vec::new(),
            search: None,
            spots: Vec::new(),
            spots_named: 0,
            present: SmallVec::new(),
            oldest: 0,
        }
    }

    /// Takes in one tick's percepts. A sighting of itself, or of nobody on the roster, is passed over.
    pub(crate) fn perceive(&mut self, percepts: &Percepts, now: u64) {
        let has_moved = (self.own.position, self.own.heading) != (percepts.own.position, percepts.own.heading);
        (self.now, self.own) = (now, percepts.own);
        if has_moved && self.search.is_some() {
            self.look_over_ground();
        }
        self.doors.clone_from(&percepts.doors);
        // Those who are perceived now mostly were a tick ago, which saves searching for them.
        let mut before = self.lose_sight().into_iter().map(|index| index as usize).peekable();
        let (me, agents) = (self.me, self.roster.members.len());
        for sighting in percepts.sightings.iter().filter(|sighting| sighting.agent != me && sighting.agent < agents) {
            let agent_at = |index: &usize| self.figures.get(*index).map(|figure| figure.agent);
            while before.next_if(|index| agent_at(index) < Some(sighting.agent)).is_some() {}
            let index = before.next_if(|index| agent_at(index) == Some(sighting.agent));
            let index = index.unwrap_or_else(|| self.admit(sighting));
            self.update(index, sighting);
        }
    }

    /// Adds the ground in view to its search, which begins if it has not.
    pub(crate) fn look_over_ground(&mut self) {
        let (eye, ahead) = (self.own.position, direction(self.own.heading));
        let edge = (self.kind_of(self.me).field_of_view / 2.0).cos() - 1e-4;
        let map = self.ground.map();
        // Someone may be lying behind low cover.
        let shows = |at: Vec2| (at - eye).dot(ahead) >= edge * at.distance(eye) && !map.is_behind_cover(at, eye);
        self.search.get_or_insert_default().look(map, eye, shows);
    }

    /// Starts a tick with nobody in view, and forgets those who have been gone too long. Gives the last `present`.
    fn lose_sight(&mut self) -> SmallVec<[u32; 16]> {
        let before = std::mem::take(&mut self.present);
        let span = ((self.senses.memory * 1e3) as u64).max(GLIMPSE);
        if self.now - self.oldest <= span {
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

    /// Its part of [`crate::prefetch`].
    pub(crate) fn prefetch(&self) {
        let read = |all, (_, figure): (_, &Figure)| all ^ figure.seen_at.unwrap_or(0) ^ u64::from(figure.in_view);
        std::hint::black_box((self.perceived().fold(0, read), self.sounds.first().copied()));
    }

    /// The figures that were perceived in this tick, by sight or otherwise, each with its place in `figures`.
    pub(crate) fn perceived(&self) -> impl Iterator<Item = (usize, &Figure)> {
        self.present.iter().map(|index| (*index as usize, &self.figures[*index as usize]))
    }

    /// The figures that are in view, each with its place in `figures`.
    pub(crate) fn in_view(&self) -> impl Iterator<Item = (usize, &Figure)> {
        self.perceived().filter(|(_, figure)| figure.in_view)
    }

    /// What an agent is taken for before it has been attended to.
    fn at_a_glance(&self, agent: usize) -> Symbol {
        if self.roster.members[agent].side == self.roster.members[self.me].side { FRIEND } else { UNKNOWN }
    }

    /// An agent's place in `figures`, which is made if it has none.
    fn admit(&mut self, sighting: &Sighting) -> usize {
        let (Sighting { agent, position, velocity, heading, stance, .. }, now) = (*sighting, self.now);
        self.figures.binary_search_by_key(&agent, |figure| figure.agent).unwrap_or_else(|index| {
            let figure = Figure {
                agent,
                position,
                velocity,
                heading,
                course: heading,
                stance,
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
            let later = self.present.iter_mut().rev().take_while(|place| **place as usize >= index);
            later.for_each(|place| *place += 1);
            index
        })
    }

    /// Brings the figure at a place in `figures` up to date.
    fn update(&mut self, index: usize, sighting: &Sighting) {
        let (Sighting { agent, position, velocity, heading, stance, up, in_view: seen }, now) = (*sighting, self.now);
        if self.present.last() < Some(&(index as u32)) {
            self.present.push(index as u32);
        } else if let Err(at) = self.present.binary_search(&(index as u32)) {
            self.present.insert(at, index as u32);
        }
        if !up && self.is_teammate(agent) && !self.fallen.contains(&agent) {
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
        if velocity != figure.velocity && velocity.length() > STILL {
            figure.course = heading_of(velocity);
        }
        (figure.position, figure.velocity, figure.heading) = (position, velocity, heading);
        (figure.stance, figure.up, figure.known_at) = (stance, up, now);
    }

    /// The agent's own name.
    pub fn name(&self) -> Symbol {
        self.name_of(self.me)
    }

    /// The name that rule files know an agent by.
    pub fn name_of(&self, agent: usize) -> Symbol {
        self.roster.members[agent].name
    }

    /// An agent's kind of body, which anyone who sees it can tell.
    pub fn kind_of(&self, agent: usize) -> &Arc<UnitKind> {
        self.roster.kind(agent)
    }

    /// The mind's time at the start of this tick, in seconds.
    pub fn seconds(&self) -> f64 {
        self.now as f64 / 1e3
    }

    /// Everyone whom it perceives or lately did, in order of index.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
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
            name => self.roster.agent_called(name),
        }
    }

    /// The room that it stands in.
    pub fn room(&self) -> Option<RoomId> {
        self.ground.map().room_at(self.own.position)
    }

    /// The members of its group, itself included, in order of rank.
    fn team(&self) -> &[usize] {
        self.roster.team(self.me)
    }

    fn is_teammate(&self, other: usize) -> bool {
        self.roster.members[other].group == self.roster.members[self.me].group
    }

    /// Whether a name stands for someone, or for a place in its group, that only sight would tell it of.
    pub(crate) fn must_see(&self, name: Symbol) -> bool {
        let agent = if [SELF, LEADER].contains(&name) { Some(self.me) } else { self.roster.agent_called(name) };
        agent.is_some_and(|agent| !self.is_teammate(agent) || !self.senses.linked && self.team().len() > 1)
    }

    /// The same, less those that it knows to have fallen.
    pub(crate) fn standing_team(&self) -> impl Iterator<Item = usize> + Clone {
        self.team().iter().copied().filter(|member| !self.fallen.contains(member))
    }

    /// How many of those come before it.
    pub(crate) fn rank(&self) -> usize {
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
    pub(crate) fn sees_any(&self, relation: Symbol) -> bool {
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

    pub(crate) fn named_spot(&self, name: Symbol) -> Option<Vec2> {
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

    /// The slots of an answer of some kind that is a point, under a name that `body` accepts.
    pub fn spot_slots(&mut self, kind: Symbol, point: Vec2) -> Slots {
        let mut slots = self.whereabouts(point);
        slots.extend([(NAME, self.name_spot(point).into()), (KIND, kind.into())]);
        slots
    }

    /// The name of the room that holds a point.
    pub fn room_name(&self, point: Vec2) -> Value {
        self.ground.map().room_at(point).map(|room| self.ground.room_symbol(room)).into()
    }
}

pub(crate) fn stance_name(stance: Stance) -> Symbol {
    match stance {
        Stance::Standing => STANDING,
        Stance::Crouching => CROUCHING,
        Stance::Prone => PRONE,
    }
}
