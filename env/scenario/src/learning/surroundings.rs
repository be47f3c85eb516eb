//! The figures and openings that fill an observation's slots. Actions name them by slot, so both go by this one choice.

use mindfield_world::{Map, OpeningId, RoomId, Vec2};
use smallvec::SmallVec;

use crate::simulation::{Perceived, Relation};

pub(super) const FIGURES: usize = 6;
pub(super) const OPENINGS: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Surroundings {
    /// Places among the sightings: enemies who are up, then the unknown, then others who are up, then the fallen,
    /// and within each the nearest first.
    pub figures: SmallVec<[usize; 8]>,
    pub room: Option<RoomId>,
    /// The openings of its room, nearest first.
    pub openings: SmallVec<[OpeningId; 8]>,
}

impl Surroundings {
    pub fn of(Perceived { percepts, relations }: &Perceived, map: &Map) -> Self {
        // The bits of numbers that are not negative are in their order.
        let range = |point: Vec2| point.distance_squared(percepts.own.position).to_bits();
        let mut figures: SmallVec<[_; 8]> = (0..relations.len()).collect();
        figures.sort_by_key(|&index| {
            let (seen, relation) = (&percepts.sightings[index], relations[index]);
            (!seen.up, relation != Relation::Enemy, relation != Relation::Unknown, range(seen.position))
        });
        figures.truncate(FIGURES);
        let room = map.room_at(percepts.own.position);
        let mut openings: SmallVec<[_; 8]> = room.iter().flat_map(|room| &map.room(*room).openings).copied().collect();
        openings.sort_by_key(|opening| range(map.opening(*opening).centre()));
        openings.truncate(OPENINGS);
        Self { figures, room, openings }
    }
}
