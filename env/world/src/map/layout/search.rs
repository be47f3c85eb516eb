//! How much of each room has been looked at, judged at sample points.
//!
//! Invariant: a person can walk to every sample from the middle of its room, so every room can be searched to the end.

use std::sync::Arc;

use crate::geometry::{PERSON_RADIUS, extent};
use crate::{Map, RoomId, Vec2};

/// Metres between samples, unless that would give a room more than the second figure.
const SPACING: f32 = 1.5;
const MAX_SAMPLES: f32 = 4000.0;
/// Metres within which ground counts as looked at.
const SEARCH_RANGE: f32 = 20.0;
/// How far a searcher goes on past the point from which a sample first shows, so as to see what lies round it too.
const OVERSHOOT: f32 = 2.0;
/// The most routes that are compared in looking for the nearest sample.
const MAX_ROUTES: usize = 48;

/// What a search has yet to see.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The samples left in each room that has been entered.
    unseen: Vec<Option<Arc<Vec<Vec2>>>>,
}

impl Search {
    /// Notes what of its own room is in line of sight from `eye`, and `is_noticed`.
    pub fn look(&mut self, map: &Map, eye: Vec2, is_noticed: impl Fn(Vec2) -> bool) {
        let Some(room) = map.room_at(eye) else { return };
        self.unseen.resize(map.rooms().len(), None);
        let unseen = self.unseen[room.index()].get_or_insert_with(|| Arc::new(map.samples(room).to_vec()));
        let shows = |at: &Vec2| {
            let range = at.distance(eye);
            range < SEARCH_RANGE && (range < 1.0 || is_noticed(*at)) && map.line_of_sight(eye, *at)
        };
        if unseen.iter().any(shows) {
            Arc::make_mut(unseen).retain(|at| !shows(at));
        }
    }

    /// Whether a room has been entered.
    pub fn has_entered(&self, room: RoomId) -> bool {
        self.left(room).is_some()
    }

    /// Whether a room has been entered, and all of it seen.
    pub fn has_covered(&self, room: RoomId) -> bool {
        self.left(room).is_some_and(<[Vec2]>::is_empty)
    }

    fn left(&self, room: RoomId) -> Option<&[Vec2]> {
        self.unseen.get(room.index())?.as_ref().map(|unseen| unseen.as_slice())
    }

    /// Where someone at `from` should go to see the nearest unseen ground of a room, and that ground.
    pub fn next(&self, map: &Map, room: RoomId, from: Vec2) -> Option<(Vec2, Vec2)> {
        let mut samples = self.left(room).unwrap_or_else(|| map.samples(room)).to_vec();
        samples.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        let mut best: Option<crate::Route> = None;
        for sample in samples.into_iter().take(MAX_ROUTES) {
            let shortest = best.as_ref().map_or(f32::INFINITY, |route| route.length);
            if sample.distance(from) >= shortest {
                break;
            }
            best = map.route(from, sample, PERSON_RADIUS).filter(|route| route.length < shortest).or(best);
        }
        let points = best?.points;
        let [.., bend, sample] = points[..] else { return None };
        let onward = if points.len() > 2 { OVERSHOOT } else { 0.0 };
        let stand = bend.move_towards(sample, onward.max(bend.distance(sample) - SEARCH_RANGE / 2.0));
        let serves =
            map.room_at(stand) == Some(room) && map.line_of_sight(stand, sample) && !map.is_behind_cover(sample, stand);
        Some((if serves { stand } else { sample }, sample))
    }
}

impl Map {
    /// The corners of a room, both sides of its low cover, and the points of a lattice over it that turns with the map.
    fn samples(&self, id: RoomId) -> &[Vec2] {
        self.layout().samples[id.index()].get_or_init(|| {
            let (room, [origin, east, ..]) = (self.room(id), self.frame());
            let (low, high) = extent(room.outline.iter().map(|corner| self.local(*corner)));
            let spacing = SPACING.max(((high - low).element_product() / MAX_SAMPLES).sqrt());
            let size = ((high - low) / spacing).round().max(Vec2::ONE);
            let cells = (0..size.y as u32).flat_map(|y| (0..size.x as u32).map(move |x| Vec2::new(x as f32, y as f32)));
            let east = (east - origin).normalize();
            let lattice = cells.map(|cell| origin + east.rotate(low + (cell + 0.5) / size * (high - low)));
            let mut reached = self.nearest_free(room.centre, PERSON_RADIUS).unwrap_or(room.centre);
            let is_reached = |at: &Vec2| {
                let is_joined = self.room_at(*at) == Some(id)
                    && self.is_free(*at, PERSON_RADIUS + 0.02)
                    && self.legs(reached, *at, PERSON_RADIUS).is_some();
                reached = if is_joined { *at } else { reached };
                is_joined
            };
            let cover = self.low_cover.index.near(room.centre, (high - low).length()).map(|i| self.low_cover.all[i]);
            let sheltered = cover.flat_map(|it| [0.6, -0.6].map(|out| it.middle() + it.direction().perp() * out));
            lattice.chain(room.corners.iter().copied()).chain(sheltered).filter(is_reached).collect()
        })
    }
}
