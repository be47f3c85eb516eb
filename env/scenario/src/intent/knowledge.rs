//! What a side's briefings have added up to.

use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_anticipation::intent::{Motion, Sample};
use mindfield_world::{SoundKind, Vec2};

use super::senses::{Briefing, Percept, STALE, Sighted};
use super::settings::Settings;
use crate::plane::in_plane;
use crate::simulation::Member;

/// Seconds of sightings that a straight line is fitted to.
const STRAIGHT_SPAN: f64 = 5.0;

/// What was last known of a door.
#[derive(Clone, Copy, Debug)]
pub(super) struct KnownDoor {
    pub is_open: bool,
    pub time: f64,
    /// Whether the side has worked it, so that its state says nothing of the opponents.
    pub is_ours: bool,
}

/// All that the side knows, and nothing that it infers.
#[derive(Clone)]
pub(super) struct Knowledge {
    pub time: f64,
    /// Each of the side's agents as last known, and when that was.
    pub own: Vec<Option<(f64, Arc<Member>)>>,
    /// Each contact's latest sighting, and where it was seen at the very start.
    pub seen: Vec<Option<Sighted>>,
    pub origins: Vec<Option<Vec2>>,
    /// The latest sound's time and place.
    pub heard: Option<(f64, Vec2)>,
    pub doors: Vec<Option<KnownDoor>>,
    /// The percepts of the last seconds, oldest first.
    pub recent: VecDeque<Arc<Percept>>,
    /// When it first learned of anything seen or heard.
    pub alerted_at: Option<f64>,
    tracks: Vec<Vec<Sample>>,
}

impl Knowledge {
    pub fn new(settings: &Settings) -> Self {
        let contacts = settings.contacts.len();
        Self {
            time: 0.0,
            own: vec![None; settings.own.len()],
            seen: vec![None; contacts],
            origins: vec![None; contacts],
            heard: None,
            doors: vec![None; settings.ground.map().doors().len()],
            recent: VecDeque::new(),
            alerted_at: None,
            tracks: vec![Vec::new(); contacts],
        }
    }

    /// Takes in all of a briefing but its percepts, which it gives back.
    pub fn open(&mut self, briefing: Briefing, settings: &Settings) -> Vec<Arc<Percept>> {
        self.time = briefing.time;
        for member in briefing.members {
            let index = settings.own.partition_point(|own| own.agent < member.body.id.index());
            self.own[index] = Some((self.time, Arc::new(member)));
        }
        for (door, is_open) in briefing.worked {
            self.doors[door.index()] = Some(KnownDoor { is_open, time: self.time, is_ours: true });
        }
        self.recent.retain(|percept| briefing.time - percept.time <= STALE);
        briefing.percepts
    }

    pub fn add(&mut self, percept: &Arc<Percept>) {
        for sighted in &percept.sightings {
            let (unit, seen) = (sighted.unit, sighted.seen);
            if self.seen[unit].is_none_or(|known| known.seen.time < seen.time) {
                self.seen[unit] = Some(*sighted);
                self.tracks[unit].retain(|(then, _)| seen.time - then <= STRAIGHT_SPAN + 1e-6);
                self.tracks[unit].push((seen.time, in_plane(seen.position)));
            }
            self.origins[unit] = self.origins[unit].or((seen.time == 0.0).then_some(seen.position));
        }
        if let Some(noise) = percept.noises.last().filter(|_| self.heard.is_none_or(|(then, _)| then <= percept.time)) {
            self.heard = Some((percept.time, noise.sound.position));
        }
        for &(door, is_open) in &percept.doors {
            let known = &mut self.doors[door.index()];
            if known.is_none_or(|known| known.time <= percept.time) {
                *known = Some(KnownDoor { is_open, time: percept.time, is_ours: known.is_some_and(|it| it.is_ours) });
            }
        }
        self.alerted_at = self.alerted_at.or(percept.has_news().then_some(self.time));
        self.recent.insert(self.recent.partition_point(|other| other.time <= percept.time), Arc::clone(percept));
    }

    /// Whether a contact has not been seen to fall.
    pub fn is_up(&self, unit: usize) -> bool {
        self.seen[unit].is_none_or(|sighted| sighted.seen.up)
    }

    /// The first contact that has not been seen to fall.
    pub fn lead(&self) -> Option<usize> {
        (0..self.seen.len()).find(|unit| self.is_up(*unit))
    }

    /// When a contact was last seen on its feet, or anything was heard.
    pub fn latest_news(&self) -> Option<f64> {
        let seen = self.seen.iter().flatten().filter(|sighted| sighted.seen.up).map(|sighted| sighted.seen.time);
        seen.chain(self.heard.map(|(time, _)| time)).reduce(f64::max)
    }

    /// Whether a shot or a blast has been heard lately.
    pub fn is_fighting(&self) -> bool {
        let mut noises = self.recent.iter().flat_map(|percept| &percept.noises);
        noises.any(|noise| matches!(noise.sound.kind, SoundKind::Shot | SoundKind::Blast))
    }

    /// The side's agents, less any reporter that has long been silent.
    pub fn members(&self) -> impl Iterator<Item = Option<&Member>> {
        self.own.iter().map(|own| own.as_ref().filter(|(then, _)| self.time - then <= STALE).map(|(_, it)| &**it))
    }

    /// A contact's motion at constant velocity when it was last seen.
    pub fn straight(&self, unit: usize) -> Option<Motion> {
        Motion::fit(&self.tracks[unit], self.tracks[unit].last()?.0, STRAIGHT_SPAN)
    }
}
