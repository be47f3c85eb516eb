//! The observations in a percept, and how likely each is at a frame of a run.
//!
//! Likelihoods are relative to a perfect match, and none is zero: no run is the truth itself.

use std::collections::HashMap;

use mindfield_world::{DoorId, RoomId, Segment, SoundKind, Vec2};

use super::run::Run;
use crate::intent::knowledge::Knowledge;
use crate::intent::senses::{Percept, Sighted};
use crate::intent::settings::Settings;

/// Seconds of walking by which a true run is expected to miss a sighting, and a sound.
const SIGHT_MISS: f64 = 0.35;
const SOUND_MISS: f64 = 0.9;
/// The power to which a likelihood of places is raised, because the misses of successive steps are not independent.
const FRESHNESS: f64 = 0.6;
/// The likelihood of a sound from where an opponent is, if the run has no such sound.
const UNPROMPTED: f64 = 0.1;
/// The likelihoods of someone in view who was not seen, of a sound that was not heard, of a door in the wrong state,
/// and of each agent that is wrongly up or down.
const OVERLOOKED: f64 = 0.3;
const UNHEARD: f64 = 0.3;
const WRONG_DOOR: f64 = 0.5;
const WRONG_LOSS: f64 = 0.3;
/// Seconds of wandering that an unlisted behaviour is allowed besides those since the last news.
const WANDER: f64 = 1.5;
/// The likelihood of a place that is nowhere near.
const ASTRAY: f64 = 1e-4;
/// The side of the squares for which it is worked out whether they are in view, in seconds of walking.
const SQUARE: f32 = 0.25;

/// A kind of observation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::intent) enum Topic {
    Sighting,
    Sound(SoundKind),
    /// The ground in view held nobody else.
    Empty,
    /// Nothing else was heard.
    Silence,
    Doors,
    /// Who is up, on either side.
    Losses,
}

/// What was observed, where and by whom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::intent) struct Subject {
    pub topic: Topic,
    pub room: Option<RoomId>,
    pub by: Option<usize>,
    pub is_reported: bool,
}

/// One observation.
pub(super) struct Clue<'a> {
    pub subject: Subject,
    /// For news of the opponents, its likelihood if they only wander.
    pub if_unlisted: Option<f64>,
    percept: &'a Percept,
    known: &'a Knowledge,
    settings: &'a Settings,
    in_view: HashMap<[i32; 2], bool>,
}

/// The likelihood of missing by a distance. Its long tail lets the nearer of two bad runs win.
fn closeness(distance: f32, scale: f64) -> f64 {
    (1.0 + (f64::from(distance) / scale).powi(2) / 2.0).powi(-2)
}

impl<'a> Clue<'a> {
    /// Those of a percept. `gap` is the seconds between it and the news before.
    pub fn all(percept: &'a Percept, gap: f64, known: &'a Knowledge, settings: &'a Settings) -> Vec<Self> {
        let (map, pace) = (settings.ground.map(), settings.pace());
        let clue = |topic, news: Option<(Vec2, Option<usize>, f64)>| {
            let reach = (pace * (gap + WANDER)).powi(2).min(f64::from(map.size().element_product()) / 3.0);
            let subject = Subject {
                topic,
                room: news.and_then(|(at, ..)| map.room_at(at)),
                by: news.and_then(|(_, by, _)| by).or(percept.reporter),
                is_reported: percept.reporter.is_some(),
            };
            let if_unlisted = news.map(|(.., scale)| (1.0 + reach / (2.0 * scale * scale)).powf(-FRESHNESS));
            Self { subject, if_unlisted, percept, known, settings, in_view: HashMap::new() }
        };
        let mut clues = Vec::new();
        if let Some(first) = telling(percept, known).next() {
            clues.push(clue(Topic::Sighting, Some((first.seen.position, first.by, sight_scale(first, pace)))));
        }
        for noise in percept.noises.iter().filter(|noise| !noise.is_repeat) {
            let topic = Topic::Sound(noise.sound.kind);
            if clues.iter().all(|clue| clue.subject.topic != topic) {
                clues.push(clue(topic, Some((noise.sound.position, Some(noise.by), SOUND_MISS * pace))));
            }
        }
        let is_watching = !percept.watchers.bodies().is_empty();
        let others = [
            (Topic::Empty, is_watching && percept.has_looked && percept.sightings.len() < settings.contacts.len()),
            (Topic::Silence, is_watching),
            (Topic::Doors, !percept.doors.is_empty()),
            (Topic::Losses, percept.reporter.is_none()),
        ];
        clues.extend(others.into_iter().filter(|(_, applies)| *applies).map(|(topic, _)| clue(topic, None)));
        clues
    }

    /// Its likelihood, had the opponents been at this frame of the run when it was made.
    pub fn likelihood(&mut self, run: &Run, number: usize) -> f64 {
        let Self { percept, known, settings, .. } = *self;
        let (frame, pace) = (run.frame(number), settings.pace());
        // Those who wait to set out do not stand between two frames.
        let around = if number == 0 { [0, 0] } else { [number - 1, number + 1] }.map(|number| run.frame(number));
        match self.subject.topic {
            Topic::Sighting => together(telling(percept, known).map(|sighted| {
                let here = frame.poses[sighted.unit].position;
                let [before, after] = around.map(|other| other.poses[sighted.unit].position);
                let from = if sighted.seen.time < percept.time - 1e-6 { before } else { here.midpoint(before) };
                let miss = Segment::new(from, here.midpoint(after)).distance(sighted.seen.position);
                closeness(miss, sight_scale(sighted, pace))
            })),
            Topic::Sound(kind) => together(percept.noises.iter().filter(|it| it.sound.kind == kind).map(|noise| {
                let near = |at: Vec2| closeness(at.distance(noise.sound.position), SOUND_MISS * pace);
                let sounds = [around[0], frame, around[1]].into_iter().flat_map(|frame| &frame.sounds);
                let alike = sounds.filter(|sound| sound.kind == kind).map(|sound| near(sound.position));
                let makers = frame.poses.iter().filter(|pose| pose.up).map(|pose| UNPROMPTED * near(pose.position));
                alike.chain(makers).fold(0.0, f64::max)
            })),
            Topic::Empty => {
                let is_unseen = |unit: &usize| percept.sightings.iter().all(|sighted| sighted.unit != *unit);
                let unseen = (0..frame.poses.len()).filter(is_unseen).map(|unit| frame.poses[unit]);
                let exposed = unseen.filter(|pose| pose.up).filter(|pose| {
                    let square = (pose.position / (SQUARE * pace as f32)).floor().as_ivec2().to_array();
                    *self.in_view.entry(square).or_insert_with(|| percept.shows(pose.position))
                });
                OVERLOOKED.powi(exposed.take(2).count() as i32)
            }
            Topic::Silence => {
                let lately = known.recent.iter().rev().map(|other| &**other);
                let lately = lately.filter(|other| (other.time - percept.time).abs() < 2.5 * settings.prior.step);
                let was_heard = |kind| lately.clone().flat_map(|it| &it.noises).any(|noise| noise.sound.kind == kind);
                let is_missed = frame.sounds.iter().any(|sound| percept.carries(sound) && !was_heard(sound.kind));
                if is_missed { UNHEARD } else { 1.0 }
            }
            Topic::Doors => {
                let is_theirs = |door: DoorId| known.doors[door.index()].is_none_or(|known| !known.is_ours);
                let is_wrong = |(door, open): &(DoorId, bool)| frame.doors[door.index()] != *open && is_theirs(*door);
                if percept.doors.iter().any(is_wrong) { WRONG_DOOR } else { 1.0 }
            }
            Topic::Losses => {
                let theirs = (0..frame.poses.len()).filter(|unit| frame.poses[*unit].up != known.is_up(*unit));
                let ours = known.own.iter().zip(&frame.own).filter(|(own, is_up)| {
                    own.as_ref().is_some_and(|(then, member)| *then == known.time && member.body.alive() != **is_up)
                });
                WRONG_LOSS.powi((theirs.count() + ours.count()).min(2) as i32)
            }
        }
    }
}

/// The sightings that say something new of where the opponents are going.
fn telling<'a>(percept: &'a Percept, known: &'a Knowledge) -> impl Iterator<Item = &'a Sighted> {
    percept.sightings.iter().filter(|sighted| !sighted.is_repeat && known.is_up(sighted.unit))
}

fn sight_scale(sighted: &Sighted, pace: f64) -> f64 {
    (SIGHT_MISS * pace).hypot(sighted.error.into())
}

/// The likelihood of several places at once. A team's misses go together, so they count as one.
fn together(each: impl Iterator<Item = f64>) -> f64 {
    let logarithm = crate::mean::mean(each.map(|likelihood| (likelihood + ASTRAY).ln()));
    (FRESHNESS * logarithm.unwrap_or(0.0)).exp()
}
