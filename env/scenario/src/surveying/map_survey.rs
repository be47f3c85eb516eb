//! Surveying a world's map: the explorer's questions go to the true walls, and its result is scored against them.

use mindfield_anticipation::survey::{Noise, Score, Segment, Survey};
use mindfield_grammar::Diagnostic;
use mindfield_world::{self as world, Map, MapError, PERSON_RADIUS};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::plane::{in_plane, on_map};

/// How far to the side of a wall the floor is looked for, in metres.
const BESIDE: f32 = 0.05;

/// A survey of a map, beside the truth.
#[derive(Clone, Debug)]
pub struct MapSurvey {
    /// What the explorer found.
    pub found: Survey,
    /// The true walls and edges of the part of the map that the explorer started in.
    pub walls: Vec<Segment>,
    /// The true doorways: the openings between rooms.
    pub doors: Vec<Segment>,
    /// How well they match.
    pub score: Score,
}

impl MapSurvey {
    /// Explores a map with its doors open, from its mark `start` or else from a random free place.
    pub fn new(map: &Map, noise: Noise, seed: u64) -> Result<Self, Diagnostic> {
        let marked = map.mark("start").and_then(|start| map.nearest_free(start, PERSON_RADIUS));
        let start = marked.or_else(|| map.random_point(&mut Pcg64Mcg::seed_from_u64(seed), PERSON_RADIUS)).ok_or_else(
            || {
                Diagnostic::error("survey::no_floor", "the map has nowhere to stand")
                    .with_help("give it some floor, or check its scale")
            },
        )?;
        let found =
            Survey::explore(in_plane(start), noise.probe(seed, |from, to| map.can_walk(on_map(from), on_map(to), 0.0)));
        let segment = |span: &world::Segment| Segment::new(in_plane(span.a), in_plane(span.b));
        let in_reach = |span: &&world::Segment| {
            let aside = (span.b - span.a).normalize_or_zero().perp() * BESIDE;
            let places = [0.1, 0.3, 0.5, 0.7, 0.9].map(|share| span.a.lerp(span.b, share));
            places.iter().any(|&at| map.connected(start, at + aside) || map.connected(start, at - aside))
        };
        let walls: Vec<_> = map.walls().iter().chain(&bare_edges(map)).filter(in_reach).map(segment).collect();
        let doors: Vec<_> = map.openings().iter().map(|opening| &opening.span).filter(in_reach).map(segment).collect();
        Ok(Self { score: found.score(&walls, &doors), found, walls, doors })
    }

    /// The four figures in words.
    pub fn summary(&self) -> String {
        let [wall_recall, wall_precision, door_recall, door_precision] =
            self.shares().map(|(_, share)| share.map_or("-".to_owned(), |share| format!("{share:.3}")));
        format!(
            "Walls: recall {wall_recall}, precision {wall_precision}. Doors: recall {door_recall}, precision {door_precision}."
        )
    }

    /// The recall and precision of walls and of doors, by name. A share of nothing has no value.
    pub fn shares(&self) -> [(&'static str, Option<f64>); 4] {
        let Score { wall_recall, wall_precision, door_recall, door_precision, .. } = self.score;
        [
            ("wall_recall", wall_recall, &self.walls),
            ("wall_precision", wall_precision, &self.found.walls),
            ("door_recall", door_recall, &self.doors),
            ("door_precision", door_precision, &self.found.doors),
        ]
        .map(|(name, share, whole)| (name, (!whole.is_empty()).then_some(share)))
    }

    /// The map that the explorer believes in.
    pub fn believed_map(&self) -> Result<Map, MapError> {
        let spans = |all: &[Segment]| {
            all.iter().map(|one| world::Segment::new(on_map(one.a), on_map(one.b))).collect::<Vec<_>>()
        };
        Map::from_segments(&spans(&self.found.walls), &spans(&self.found.doors))
    }
}

/// The map's edge, metre by metre, where no wall stands on it. It stops a probe as a wall does.
fn bare_edges(map: &Map) -> Vec<world::Segment> {
    let (frame, mut edges) = (map.frame(), Vec::new());
    for side in 0..4 {
        let (a, b) = (frame[side], frame[(side + 1) % 4]);
        let (count, across) = (a.distance(b).ceil(), (b - a).normalize_or_zero().perp() * BESIDE);
        let pieces = (0..count as u32)
            .map(|i| world::Segment::new(a.lerp(b, i as f32 / count), a.lerp(b, (i + 1) as f32 / count)));
        edges.extend(pieces.filter(|piece| map.line_of_sight(piece.middle() + across, piece.middle() - across)));
    }
    edges
}

#[cfg(test)]
mod tests {
    use mindfield_world::generate;

    use super::*;

    #[test]
    fn turned_floors_are_surveyed_through_noise() {
        for seed in 0..6 {
            let map = generate::floor(seed, &Default::default()).unwrap().rotated(seed as f32 * 0.9);
            let Score { wall_recall, wall_precision, door_recall, door_precision, .. } =
                MapSurvey::new(&map, Noise::default(), seed).unwrap().score;
            let figures = [wall_recall, wall_precision, door_recall, door_precision];
            assert!(figures.iter().all(|&figure| figure >= 0.95), "floor {seed}: {figures:?}");
        }
    }

    #[test]
    fn the_believed_map_has_the_true_rooms_and_routes() {
        let map = generate::floor(2, &Default::default()).unwrap().rotated(0.4);
        let believed = MapSurvey::new(&map, Noise::default(), 1).unwrap().believed_map().unwrap();
        let [start, far] = ["start", "far"].map(|name| map.mark(name).unwrap());
        let [truth, belief] = [&map, &believed].map(|map| map.route(start, far, PERSON_RADIUS).unwrap().length);
        assert!((belief / truth - 1.0).abs() < 0.05);
        let rooms: std::collections::BTreeSet<_> =
            map.rooms().iter().filter_map(|room| believed.room_at(room.centre)).collect();
        assert_eq!(rooms.len(), map.rooms().len());
    }

    #[test]
    fn the_edge_of_open_ground_counts_as_wall() {
        let score = MapSurvey::new(&Map::open(12.0, 9.0).unwrap(), Noise::default(), 1).unwrap().score;
        assert!(score.wall_precision > 0.97 && score.wall_recall > 0.97 && score.false_doors.is_empty());
    }
}
