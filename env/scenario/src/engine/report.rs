//! What an engine tells of one body in one tick. Lengths are metres, and angles radians anticlockwise from east.

use std::sync::Arc;

use mindfield_embodied::{Message, Refusals};
use mindfield_grammar::Diagnostic;
use mindfield_world::{Facing, MAX_COORDINATE, Motion, SoundKind, Stance};
use serde::{Deserialize, Serialize};

use super::json::{bad_field, read_json};

/// The most sightings, and the most sounds, in one report.
const MAX_ITEMS: usize = 20_000;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One body's percepts. Only `position` and `heading` must be there. What is `None` is worked out on the mind's side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `position` and `heading`")]
pub struct Report {
    /// Whose they are, where there is more than one mind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    /// Where it is.
    pub position: [f32; 2],
    /// Which way it faces.
    pub heading: f32,
    /// How it moves, in metres a second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: Option<[f32; 2]>,
    /// How it holds itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// Whether it is out of action. Its mind then does not run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallen: bool,
    /// From 0 to 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suppression: f32,
    /// From 0 to 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub injury: f32,
    /// From 0 to 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fatigue: f32,
    /// Rounds left.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ammunition: Option<u32>,
    /// Grenades left.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grenades: Option<u32>,
    /// Those whom it sees.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sightings: Vec<Seen>,
    /// What it heard in the last tick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sounds: Vec<Heard>,
    /// The doors that it sees, each by its place among the map's doors from 0, and whether each is open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doors: Vec<(u32, bool)>,
    /// The closed doors that bound its view. Only the `belief` module reads them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub screening_doors: Vec<u32>,
    /// How its last `movement` stands, from an engine that finds its own routes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: Option<Motion>,
    /// Which way it was last told to look.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Option<Facing>,
    /// Whether an `attack` is under way, from an engine that does its own aiming.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weapon_busy: Option<bool>,
    /// Which of its last orders the engine did not take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refusals: Option<Refusals>,
    /// The messages that have reached it, from an engine that passes them itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub messages: Option<Vec<Arc<Message>>>,
    /// Whether the run ends with this tick's reports. They say what came of the last orders, and no mind runs on them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last: bool,
    /// In a log, a digest of what the mind had ordered so far, by which a playback notices that its rules have changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: Option<u32>,
}

/// What an engine knows someone by.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "a whole number or text is needed")]
pub enum Id {
    /// A number.
    Number(i64),
    /// A name.
    Name(String),
}

/// Someone in view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `id` and `position`")]
pub struct Seen {
    /// The engine's own name or number for it, or without a `group` its name in the scenario.
    pub id: Id,
    /// The group that it truly belongs to, such as `enemy`. The mind learns that only by attending to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// Where it is.
    pub position: [f32; 2],
    /// How it moves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: [f32; 2],
    /// Which way it faces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: f32,
    /// How it holds itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// Whether it is out of action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallen: bool,
    /// Whether it is only known of over a link, and not seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub linked: bool,
}

/// A sound, as the listener places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `kind` and `position`")]
pub struct Heard {
    /// What made it.
    pub kind: SoundKind,
    /// Where it came from.
    pub position: [f32; 2],
    /// A number that is the same for sounds of one maker.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: u32,
    /// Whether the listener's own side made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub friend: bool,
    /// How far away it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: Option<f32>,
    /// From 1, the default, down to 0 at the limit of hearing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loudness: Option<f32>,
    /// Whether it came through a wall.
    #[serde(default, skip_serializing_if = "is_default")]
    pub muffled: bool,
}

impl Report {
    /// The reports on one line, which holds one or a list of them, and whether it holds a list.
    pub(super) fn read(line: &str) -> Result<(Vec<Self>, bool), Diagnostic> {
        match line.trim_start().starts_with('[') {
            true => Ok((read_json(line)?, true)),
            false => Ok((vec![read_json(line)?], false)),
        }
    }

    pub(super) fn are_last(reports: &[Self]) -> bool {
        reports.iter().any(|report| report.last)
    }

    /// Checks its numbers, on a map with so many doors.
    pub(super) fn check(&self, doors: usize) -> Result<(), Diagnostic> {
        const FAR: [f32; 2] = [-3.0 * MAX_COORDINATE, 3.0 * MAX_COORDINATE];
        // Most headings in degrees lie beyond two turns, so that mistake shows at once.
        const TURNS: [f32; 2] = [-2.0 * std::f32::consts::TAU, 2.0 * std::f32::consts::TAU];
        const SHARE: [f32; 2] = [0.0, 1.0];
        let within = |field: std::fmt::Arguments, values: &[f32], [low, high]: [f32; 2]| {
            let Some(value) = values.iter().find(|value| !(low..=high).contains(*value)) else { return Ok(()) };
            let help = match [low, high] == TURNS {
                true => "give radians anticlockwise from east, within two turns of zero".to_owned(),
                false => format!("give a number from {low} to {high}"),
            };
            Err(bad_field(&field.to_string(), format_args!("{value} is out of range"), help))
        };
        within(format_args!("position"), &self.position, FAR)?;
        within(format_args!("heading"), &[self.heading], TURNS)?;
        within(format_args!("velocity"), &self.velocity.unwrap_or_default(), FAR)?;
        for (field, level) in [("suppression", self.suppression), ("injury", self.injury), ("fatigue", self.fatigue)] {
            within(format_args!("{field}"), &[level], SHARE)?;
        }
        for (field, count) in [("sightings", self.sightings.len()), ("sounds", self.sounds.len())] {
            if count > MAX_ITEMS {
                return Err(bad_field(field, format_args!("there are over {MAX_ITEMS}"), "report only the nearest"));
            }
        }
        for (index, seen) in self.sightings.iter().enumerate() {
            within(format_args!("sightings[{index}].position"), &seen.position, FAR)?;
            within(format_args!("sightings[{index}].velocity"), &seen.velocity, FAR)?;
            within(format_args!("sightings[{index}].heading"), &[seen.heading], TURNS)?;
        }
        for (index, heard) in self.sounds.iter().enumerate() {
            within(format_args!("sounds[{index}].position"), &heard.position, FAR)?;
            within(format_args!("sounds[{index}].range"), heard.range.as_slice(), [0.0, FAR[1]])?;
            within(format_args!("sounds[{index}].loudness"), heard.loudness.as_slice(), SHARE)?;
        }
        let seen_doors = self.doors.iter().map(|(door, _)| ("doors", *door));
        let mut named = seen_doors.chain(self.screening_doors.iter().map(|door| ("screening_doors", *door)));
        named.find(|(_, door)| *door as usize >= doors).map_or(Ok(()), |(field, door)| {
            Err(bad_field(
                field,
                format_args!("there is no door {door}"),
                format!("the map has {doors}, counted from 0"),
            ))
        })
    }
}
