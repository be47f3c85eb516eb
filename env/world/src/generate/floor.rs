//! Floor plans: an L-shaped hall, rooms along it, and inner rooms reached only through others.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::plot::{Plot, metres};
use crate::error::MapError;
use crate::geometry::{Segment, Vec2, least, rectangle};
use crate::map::{Blueprint, Door, Map};

/// The width of the hall and the least width of a room, in decimetres.
const HALL: i32 = 20;
const NARROWEST: i32 = 33;
/// The chance that two neighbouring rooms get a door that neither needs.
const SIDE_DOOR: f64 = 0.15;
/// The metres of open ground round a floor that has entrances or windows.
const GROUNDS: f32 = 4.0;

/// What sort of floor to draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FloorPlan {
    /// The fewest and the most rooms, not counting the hall.
    pub rooms: (u32, u32),
    /// The share of doorways that have a closed door.
    pub doors: f32,
    /// The share of rooms that have a piece of low cover.
    pub cover: f32,
    /// How many closed doors lead in from outside: the two ends of the hall, and then rooms.
    pub entrances: u32,
    /// The share of rooms on the outer wall that have a window.
    pub windows: f32,
}

impl Default for FloorPlan {
    fn default() -> Self {
        Self { rooms: (6, 20), doors: 0.3, cover: 0.3, entrances: 0, windows: 0.0 }
    }
}

struct Floor {
    whole: Plot,
    /// The two legs of the hall. The first starts at the building's edge.
    hall: [Plot; 2],
    rooms: Vec<Plot>,
}

/// Draws one floor of a building. The mark `start` is at one end of the hall, `end` is at the other, and `far` is in
/// the room furthest from `start`. Outside each entrance is a mark `entrance-N`, and `start` is then at the first.
pub fn floor(seed: u64, plan: &FloorPlan) -> Result<Map, MapError> {
    MapError::unless_within("rooms", plan.rooms.0 as f32, 4.0, 200.0)?;
    MapError::unless_within("rooms", plan.rooms.1 as f32, plan.rooms.0 as f32, 200.0)?;
    MapError::unless_within("doors", plan.doors, 0.0, 1.0)?;
    MapError::unless_within("cover", plan.cover, 0.0, 1.0)?;
    MapError::unless_within("entrances", plan.entrances as f32, 0.0, 4.0)?;
    MapError::unless_within("windows", plan.windows, 0.0, 1.0)?;
    let rng = &mut Pcg32::seed_from_u64(seed);
    let count = rng.random_range(plan.rooms.0..=plan.rooms.1) as usize;
    // Nearly every attempt works, and each that fails leaves the next more space.
    let mut area = 2500.0 * count as f32 + 4000.0;
    let (floor, doorways) = loop {
        if let Some(floor) = Floor::divide(area, count, rng)
            && let Some(doorways) = floor.connect(rng)
        {
            break (floor, doorways);
        }
        area *= 1.02;
    };

    let size = metres(floor.whole.high);
    let mut drawn = Blueprint::sized(size.x, size.y);
    // A stream of their own keeps the inside the same, whatever the outer wall has.
    let (entrances, windows) = floor.pierce(plan, &mut Pcg32::seed_from_u64(!seed));
    let gaps = [&doorways[..], &entrances, &windows].concat();
    drawn.walls.extend(floor.rooms.iter().chain([&floor.whole]).flat_map(|room| room.walls(&gaps)));
    drawn.doors.extend(entrances.iter().map(|gap| Door { span: gap.segment(), open: false }));
    drawn.windows.extend(windows.iter().map(Plot::segment));
    let closed = doorways.iter().filter(|_| rng.random::<f32>() < plan.doors);
    drawn.doors.extend(closed.map(|gap| Door { span: gap.segment(), open: false }));
    for room in &floor.rooms {
        let (axis, hand) = (Vec2::AXES[room.long_axis()], if rng.random() { 1.0 } else { -1.0 });
        let middle = room.centre() + axis * hand * room.length() as f32 / 60.0;
        let piece = Segment::new(middle - axis.perp() * 0.6, middle + axis.perp() * 0.6);
        drawn.cover.extend((rng.random::<f32>() < plan.cover).then_some(piece));
    }
    let start = Vec2::new(1.0, floor.hall[0].centre().y);
    let far = least(floor.rooms.iter().map(Plot::centre), |centre| -centre.distance(start)).unwrap_or(start);
    let end = Vec2::new(floor.hall[1].centre().x, size.y - 1.0);
    drawn.marks.extend([("start".into(), start), ("end".into(), end), ("far".into(), far)]);
    for (index, entrance) in entrances.iter().enumerate() {
        let across = Vec2::AXES[1 - entrance.long_axis()];
        let before = entrance.centre() + across * (entrance.centre() - size / 2.0).signum() * 0.6 * GROUNDS;
        drawn.marks.insert(format!("entrance-{}", index + 1), before);
        drawn.marks.extend((index == 0).then(|| ("start".into(), before)));
    }

    // Mirror it, so that the hall turns left as often as right.
    let (margin, mirrored) = (if entrances.len() + windows.len() > 0 { GROUNDS } else { 0.0 }, rng.random());
    let drawn = drawn.transformed(|at| margin + if mirrored { Vec2::new(at.x, size.y - at.y) } else { at });
    Blueprint { frame: rectangle(Vec2::ZERO, size + 2.0 * margin), ..drawn }.build()
}

impl Floor {
    /// Lays the hall across a building of about this area, and cuts the rest into `count` rooms.
    fn divide(area: f32, count: usize, rng: &mut Pcg32) -> Option<Self> {
        let width = (area * rng.random_range(1.0..1.6)).sqrt() as i32;
        let height = area as i32 / width;
        let mut wing = |across: i32| rng.random_range(NARROWEST + 3..=(across / 3).max(NARROWEST + 12));
        let (south, east) = (wing(height), width - wing(width));
        let (north, west) = (south + HALL, east - HALL);
        let mut rooms =
            vec![Plot::new(0, 0, east, south), Plot::new(east, 0, width, height), Plot::new(0, north, west, height)];
        while rooms.len() < count {
            let divisible = (0..rooms.len()).filter(|&room| rooms[room].length() >= 2 * NARROWEST);
            let largest =
                divisible.max_by_key(|&room| rooms[room].length() * (rooms[room].extent(0) + rooms[room].extent(1)))?;
            let halves = rooms.swap_remove(largest).split(NARROWEST, rng);
            rooms.extend(halves);
        }
        let shapely = |room: &Plot| {
            let short = room.extent(1 - room.long_axis());
            short >= NARROWEST && room.length() < 3 * short
        };
        let hall = [Plot::new(0, south, east, north), Plot::new(west, south, east, height)];
        rooms.iter().all(shapely).then_some(Self { whole: Plot::new(0, 0, width, height), hall, rooms })
    }

    /// The entrances and the windows in the outer wall. No room has more than one of them.
    fn pierce(&self, plan: &FloorPlan, rng: &mut Pcg32) -> (Vec<Plot>, Vec<Plot>) {
        let hall_ends = [self.hall[0].sides()[3], self.hall[1].sides()[2]].map(Plot::middle_doorway);
        let in_outer_wall = |room: &Plot| {
            let walls: Vec<_> = self.whole.sides().iter().filter_map(|side| side.shared_wall(room)).collect();
            walls.choose(rng).map(|wall| wall.doorway(rng))
        };
        let mut gaps: Vec<_> = self.rooms.iter().filter_map(in_outer_wall).collect();
        gaps.shuffle(rng);
        let mut gaps = gaps.into_iter();
        let entrances = hall_ends.into_iter().chain(&mut gaps).take(plan.entrances as usize).collect();
        (entrances, gaps.filter(|_| rng.random::<f32>() < plan.windows).collect())
    }

    /// Doorways that join every room to the hall, at least one of them only by way of another room.
    fn connect(&self, rng: &mut Pcg32) -> Option<Vec<Plot>> {
        let count = self.rooms.len();
        let hall_walls = |room: &Plot| self.hall.iter().filter_map(|leg| leg.shared_wall(room)).collect::<Vec<_>>();
        let inner = rng.random_range(0..count as u32) as usize;
        let all_on_hall = self.rooms.iter().all(|room| !hall_walls(room).is_empty());
        let (mut doorways, mut reached) = (Vec::new(), vec![false; count]);
        for room in (0..count).filter(|&room| !(all_on_hall && room == inner)) {
            if let Some(wall) = hall_walls(&self.rooms[room]).choose(rng) {
                doorways.push(wall.doorway(rng));
                reached[room] = true;
            }
        }
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut walls: Vec<_> =
            pairs.filter_map(|(a, b)| Some((a, b, self.rooms[a].shared_wall(&self.rooms[b])?))).collect();
        while reached.contains(&false) {
            // A whole layer of rooms at a time, which keeps the chains of inner rooms short.
            let before = reached.clone();
            for room in (0..count).filter(|&room| !before[room]) {
                let leads_in = |&(a, b, _): &(usize, usize, Plot)| (a == room && before[b]) || (b == room && before[a]);
                let ways: Vec<_> = (0..walls.len()).filter(|&wall| leads_in(&walls[wall])).collect();
                if let Some(&way) = ways.choose(rng) {
                    doorways.push(walls.remove(way).2.doorway(rng));
                    reached[room] = true;
                }
            }
            if reached == before {
                return None;
            }
        }
        for (_, _, wall) in walls {
            if rng.random_bool(SIDE_DOOR) {
                doorways.push(wall.doorway(rng));
            }
        }
        Some(doorways)
    }
}
