//! One agent's percepts as a row of numbers from -1 to 1. Directions are relative to its heading.

use std::f32::consts::TAU;

use mindfield_embodied::{Atom, Channel, Percepts};
use mindfield_world::{Map, Motion, SoundKind, Stance, Vec2, direction};

use super::surroundings::{FIGURES, OPENINGS, Surroundings};
use crate::simulation::{Perceived, Relation};

const RAYS: usize = 8;
const SOUNDS: usize = 2;
/// The range in metres, and the speed in metres a second, that are observed as one half.
const HALF_RANGE: f32 = 5.0;
const HALF_SPEED: f32 = 2.0;
/// Metres beyond which a wall is not looked for.
const RAY_LENGTH: f32 = 30.0;

const OWN: [&str; 22] = [
    "up",
    "x",
    "y",
    "east",
    "north",
    "speed_ahead",
    "speed_left",
    "crouching",
    "prone",
    "suppression",
    "injury",
    "fatigue",
    "ammunition",
    "grenades",
    "weapon_busy",
    "moving",
    "arrived",
    "blocked",
    "door_refused",
    "movement_refused",
    "attack_refused",
    "time",
];
const FIGURE: [&str; 15] = [
    "near",
    "ahead",
    "left",
    "friend",
    "enemy",
    "neutral",
    "unknown",
    "up",
    "in_view",
    "speed_ahead",
    "speed_left",
    "faces_ahead",
    "faces_left",
    "crouching",
    "prone",
];
const OPENING: [&str; 5] = ["near", "ahead", "left", "open", "closed"];
const SOUND: [&str; 11] =
    ["near", "ahead", "left", "loudness", "friend", "muffled", "footsteps", "voice", "door", "shot", "blast"];
const CHANNELS: [&str; 4] = ["gesture", "voice", "radio", "order"];

/// The name of each number, given the words of messages.
pub(super) fn names(words: &[String]) -> Vec<String> {
    let slots = |kind: &'static str, count: usize, parts: &'static [&str]| {
        (1..=count).flat_map(move |slot| parts.iter().map(move |part| format!("{kind}{slot}.{part}")))
    };
    (OWN.iter().map(|part| format!("own.{part}")))
        .chain((0..RAYS).map(|ray| format!("wall.{}", ray * 360 / RAYS)))
        .chain(slots("figure", FIGURES, &FIGURE))
        .chain(slots("opening", OPENINGS, &OPENING))
        .chain(slots("sound", SOUNDS, &SOUND))
        .chain(CHANNELS.iter().map(|channel| format!("channel.{channel}")))
        .chain(words.iter().map(|word| format!("word.{word}")))
        .collect()
}

fn flag(is_set: bool) -> f32 {
    is_set.into()
}

/// Any number into -1 to 1, with `half` at one half.
fn squashed(value: f32, half: f32) -> f32 {
    value / (value.abs() + half)
}

/// What an agent's observation is made from.
pub(super) struct Sources<'a> {
    pub perceived: &'a Perceived,
    /// The sounds, messages and refusals of the whole step.
    pub passing: &'a Percepts,
    pub around: &'a Surroundings,
    pub map: &'a Map,
    pub words: &'a [String],
    pub is_up: bool,
    pub time: f32,
}

/// Fills a row that has a place for each of [`names`].
pub(super) fn write(Sources { perceived, passing, around, map, words, is_up, time }: Sources, row: &mut [f32]) {
    let Perceived { percepts, relations } = perceived;
    let (own, refused) = (&percepts.own, passing.refusals);
    let ahead = direction(own.heading);
    let turned = |vector: Vec2| Vec2::new(vector.dot(ahead), ahead.perp_dot(vector));
    let speeds = |velocity: Vec2| turned(velocity).to_array().map(|speed| squashed(speed, HALF_SPEED));
    let whereabouts = |point: Vec2| {
        let (way, range) = turned(point - own.position).normalize_and_length();
        [1.0 - squashed(range, HALF_RANGE), way.x, way.y]
    };
    let lowered = |stance: Stance| [flag(stance == Stance::Crouching), flag(stance == Stance::Prone)];
    let (low, high) = map.bounds();
    let place = (own.position - low) / (high - low) * 2.0 - 1.0;

    row.fill(0.0);
    let mut rest = &mut *row;
    let mut put = |width: usize, parts: &[&[f32]]| {
        let (slot, after) = std::mem::take(&mut rest).split_at_mut(width);
        slot.iter_mut().zip(parts.iter().copied().flatten()).for_each(|(own, value)| *own = value.clamp(-1.0, 1.0));
        rest = after;
    };
    put(
        OWN.len(),
        &[
            &[flag(is_up), place.x, place.y, ahead.x, ahead.y],
            &speeds(own.velocity),
            &lowered(own.stance),
            &own.strain,
            &[squashed(own.ammunition as f32, 30.0), squashed(own.grenades as f32, 1.0), flag(own.weapon_busy)],
            &[Motion::Moving, Motion::Arrived, Motion::Blocked].map(|motion| flag(own.motion == motion)),
            &[refused.door, refused.movement, refused.attack].map(|refusal| flag(refusal.is_some())),
            &[squashed(time, 60.0)],
        ],
    );
    let wall = |ray: usize| map.ray(own.position, own.heading + ray as f32 * TAU / RAYS as f32, RAY_LENGTH);
    put(RAYS, &[&std::array::from_fn::<_, RAYS, _>(|ray| 1.0 - squashed(wall(ray), HALF_RANGE))]);
    for &index in &around.figures {
        let seen = &percepts.sightings[index];
        let kinds = [Relation::Friend, Relation::Enemy, Relation::Neutral, Relation::Unknown];
        put(
            FIGURE.len(),
            &[
                &whereabouts(seen.position),
                &kinds.map(|relation| flag(relations[index] == relation)),
                &[flag(seen.up), flag(seen.in_view)],
                &speeds(seen.velocity),
                &turned(direction(seen.heading)).to_array(),
                &lowered(seen.stance),
            ],
        );
    }
    put(FIGURE.len() * (FIGURES - around.figures.len()), &[]);
    for opening in around.openings.iter().map(|opening| map.opening(*opening)) {
        let seen = |door| percepts.doors.iter().find(|(own, _)| *own == door).map(|(_, open)| *open);
        let is_open = opening.door.map_or(Some(true), seen);
        put(OPENING.len(), &[&whereabouts(opening.centre()), &[true, false].map(|state| flag(is_open == Some(state)))]);
    }
    put(OPENING.len() * (OPENINGS - around.openings.len()), &[]);
    let mut sounds: smallvec::SmallVec<[_; 8]> = passing.sounds.iter().collect();
    sounds.sort_by(|a, b| a.friend.cmp(&b.friend).then(b.loudness.total_cmp(&a.loudness)));
    for heard in sounds.iter().take(SOUNDS) {
        let kinds = [SoundKind::Footsteps, SoundKind::Voice, SoundKind::Door, SoundKind::Shot, SoundKind::Blast];
        let quality = [heard.loudness, flag(heard.friend), flag(heard.muffled)];
        put(SOUND.len(), &[&whereabouts(heard.position), &quality, &kinds.map(|kind| flag(heard.kind == kind))]);
    }
    put(SOUND.len() * SOUNDS.saturating_sub(sounds.len()), &[]);
    let channels = [Channel::Gesture, Channel::Voice, Channel::Radio, Channel::Order];
    put(CHANNELS.len(), &[&channels.map(|channel| flag(passing.messages.iter().any(|it| it.channel == channel)))]);
    for word in words {
        let is_word = |said: &Atom| matches!(said, Atom::Name(said) if said.eq_ignore_ascii_case(word));
        put(1, &[&[flag(passing.messages.iter().any(|it| it.facts.get("message").is_some_and(is_word)))]]);
    }
}
