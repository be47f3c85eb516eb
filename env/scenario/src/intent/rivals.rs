//! The simplest ways of naming the lead's room some seconds ahead, on the same percepts as the particles.

use mindfield_anticipation::belief::{self, Belief, Evidence, Gait, Searcher, TargetId, Whom};
use mindfield_world::{BodyId, RoomId, RoomKind, Vec2, heading_of};

use super::knowledge::Knowledge;
use super::settings::Settings;
use crate::places::Places;
use crate::plane::{in_plane, on_map};

/// The rivals, in the order of their guesses.
pub(super) const NAMES: [&str; 4] = ["last_seen", "straight", "belief", "hub"];
/// Seconds of walking between the changes of course that the belief map expects, and by which news may be off the lead.
const RUN: f64 = 3.0;
const NEWS_ERROR: f64 = 1.0;
/// The chance that news of any opponent is news of the lead's whereabouts.
const TRUST: f64 = 0.95;
/// The most places for which the belief map keeps its finest level everywhere.
const MAX_FLAT: usize = 2000;

#[derive(Clone)]
pub(super) struct Rivals {
    belief: Option<(Belief, TargetId)>,
    /// The time of the last update, and of the last news that the belief took in.
    updated: f64,
    informed: Option<f64>,
}

/// The latest news of the lead, or of its team: when, where, and who was seen.
fn latest(known: &Knowledge) -> Option<(f64, Vec2, Option<usize>)> {
    let seen = known.seen.iter().rev().flatten().filter(|sighted| sighted.seen.up);
    let seen = seen.map(|sighted| (sighted.seen.time, sighted.seen.position, Some(sighted.unit)));
    known.heard.map(|(time, at)| (time, at, None)).into_iter().chain(seen).max_by(|a, b| a.0.total_cmp(&b.0))
}

impl Rivals {
    pub fn new(settings: &Settings) -> Self {
        let belief = settings.ground.derived::<Places>().over(settings.ground.map(), None).and_then(|hierarchy| {
            let usual = belief::Settings { flat: hierarchy.places() <= MAX_FLAT, ..belief::Settings::default() };
            let mut belief = Belief::new(hierarchy, usual).ok()?;
            let lead = belief.add_target(Gait { speed: settings.pace(), run: RUN * settings.pace() }).ok()?;
            Some((belief, lead))
        });
        Self { belief, updated: 0.0, informed: None }
    }

    /// Brings the belief map up to date, and gives each rival's guess for `seconds` from now.
    pub fn guess(&mut self, seconds: f64, known: &Knowledge, settings: &Settings) -> [Option<RoomId>; 4] {
        let (map, news) = (settings.ground.map(), latest(known));
        let straight = news.map(|(_, from, unit)| {
            let to = unit.and_then(|unit| known.straight(unit)).map_or(from, |it| on_map(it.at(known.time + seconds)));
            from.move_towards(to, (map.ray(from, heading_of(to - from), from.distance(to) + 1.0) - 0.3).max(0.0))
        });
        let indoors = map.rooms().iter().filter(|room| room.kind != RoomKind::Outside);
        let hub = indoors.max_by_key(|room| room.openings.len()).map(|room| room.id);
        let [last_seen, straight] = [news.map(|(_, at, _)| at), straight].map(|at| map.room_at(at?));
        [last_seen, straight, self.believe(seconds, known, settings), hub]
    }

    fn believe(&mut self, seconds: f64, known: &Knowledge, settings: &Settings) -> Option<RoomId> {
        let (belief, lead) = self.belief.as_mut()?;
        let watchers = &known.recent.iter().rfind(|percept| percept.reporter.is_none())?.watchers;
        let searcher = |body: &mindfield_world::Body| Searcher {
            position: in_plane(body.position()),
            range: body.kind.sight_range.into(),
        };
        let searchers: Vec<_> = watchers.bodies().iter().map(searcher).collect();
        let passed = known.time - std::mem::replace(&mut self.updated, known.time);
        belief.update(passed, &searchers, |index, at| watchers.sees_point(BodyId(index as u32), on_map(at))).ok()?;
        if let Some((time, at, unit)) = latest(known).filter(|news| self.informed < Some(news.0)) {
            self.informed = Some(time);
            let (position, age) = (in_plane(at), known.time - time);
            match unit == known.lead() && age < settings.gap {
                true => belief.seen(*lead, position).ok()?,
                false => belief
                    .weigh(*lead, Evidence::Near { position, error: NEWS_ERROR * settings.pace(), age }, TRUST)
                    .ok()?,
            }
        }
        let mut later = belief.clone();
        later.update(seconds, &[], |_, _| false).ok()?;
        later.rooms(Whom::Any).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(room, _)| RoomId(room))
    }
}
