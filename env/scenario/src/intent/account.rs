//! The particles for people: what comes next and which observation moved which hypothesis as text, and the cloud as shapes.

use indexmap::IndexMap;
use mindfield_world::SoundKind;

use super::display::label;
use super::outlook::Who;
use super::particles::{Entry, Subject, Topic};
use super::predictor::Predictor;
use super::settings::Settings;
use crate::figure::Shape;
use crate::frames::rough;
use crate::simulation::Simulation;

/// The least change in a probability that is listed.
const LISTED: f64 = 0.02;
/// Seconds of walking within which particles are drawn as one point.
const GRAIN: f64 = 0.2;

/// The lines that follow the hypotheses, if there are particles.
pub(super) fn describe(predictor: &Predictor, simulation: &Simulation) -> Option<String> {
    let (settings, time, filter) = (&*predictor.settings, simulation.time(), predictor.filter()?);
    let (map, later, mut text) = (settings.ground.map(), time + settings.horizon, String::new());
    if let Some(outlook) = predictor.outlook(time).filter(|_| map.rooms().len() > 1) {
        let room =
            |time| outlook.room(Who::Lead, time).map(|(room, chance)| format!("{} ({chance:.2})", map.room(room).name));
        let rooms = room(time).zip(room(later));
        text.extend(
            rooms.map(|(now, then)| format!("the lead is in {now}, and in {} s in {then}\n", settings.horizon)),
        );
        if let Some((passage, prospect)) = outlook.next_passage(Who::Lead, [time, later], map) {
            let (opening, room) = (&map.opening(passage.opening).name, &map.room(passage.into).name);
            text +=
                &format!("it goes next by {opening} into {room} ({:.2}), in {:.1} s\n", prospect.chance, prospect.eta);
        }
    }
    let names: Vec<_> = filter.hypotheses().map(|one| label(one, settings)).chain(["unknown".to_owned()]).collect();
    text.extend(filter.account().next().map(|_| "what moved the hypotheses:\n"));
    for Entry { subject, from, until, changes } in filter.account() {
        let mut moved: Vec<_> = names.iter().zip(changes).filter(|(_, change)| change.abs() >= LISTED).collect();
        moved.sort_by(|a, b| b.1.total_cmp(a.1));
        let moved: Vec<_> = moved.iter().map(|(name, change)| format!("{name} {change:+.2}")).collect();
        let when = if until > from { format!("{from:.1} to {until:.1}") } else { format!("{from:.1}") };
        text += &format!("  at {when} s, {}: {}\n", in_words(subject, settings, simulation), moved.join("; "));
    }
    Some(text)
}

fn in_words(subject: &Subject, settings: &Settings, simulation: &Simulation) -> String {
    let who = subject.by.map_or("the side", |agent| simulation.agents()[agent].name());
    let what = match subject.topic {
        Topic::Sighting => "saw them",
        Topic::Sound(SoundKind::Footsteps) => "heard footsteps",
        Topic::Sound(SoundKind::Voice) => "heard a voice",
        Topic::Sound(SoundKind::Door) => "heard a door",
        Topic::Sound(SoundKind::Shot) => "heard a shot",
        Topic::Sound(SoundKind::Blast) => "heard a blast",
        Topic::Sound(SoundKind::Grenade) => "heard a grenade land",
        Topic::Empty => "found the ground in view empty",
        Topic::Silence => "did not hear what was expected",
        Topic::Doors => "saw which doors are open",
        Topic::Losses => "counted the fallen",
    };
    let place = subject.room.map(|room| format!(" in {}", settings.ground.map().room(room).name)).unwrap_or_default();
    format!("{who} {what}{place}{}", if subject.is_reported { " (by radio)" } else { "" })
}

/// Where the particles have the opponents at a time: a cloud for each combination.
pub(super) fn clouds(predictor: &Predictor, time: f64) -> Vec<Shape> {
    let settings = &*predictor.settings;
    let Some(outlook) = predictor.filter().and_then(|_| predictor.outlook(time)) else { return Vec::new() };
    let grain = (GRAIN * settings.pace()) as f32;
    let mut clouds = vec![IndexMap::<_, f64>::new(); settings.combinations.len()];
    for (future, frame) in outlook.at(time) {
        for pose in frame.poses.iter().filter(|pose| pose.up) {
            let point = (pose.position / grain).round().as_ivec2().to_array();
            *clouds[future.combination].entry(point).or_default() += future.weight;
        }
    }
    let drawn = clouds.into_iter().zip(&settings.combinations).filter(|(cloud, _)| !cloud.is_empty());
    let metres = |steps: i32| f64::from(steps) * f64::from(grain);
    let point = |([x, y], weight): ([i32; 2], f64)| [metres(x), metres(y), weight.min(1.0)].map(rough);
    drawn
        .map(|(cloud, of)| Shape::Cloud { points: cloud.into_iter().map(point).collect(), label: of.label() })
        .collect()
}
