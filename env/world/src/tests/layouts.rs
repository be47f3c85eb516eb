//! Rooms and openings, and the places that tactics ask for.

use super::*;

const HOUSE: &str = "grid
    ##################
    #.....#.....#....#
    #.....#..b../....#
    #..a..#.....#..c.#
    ###.####++########
    #...........######
    #...........######
    ##########..######
    ##########..#....#
    ##########.......#
    ##########..#..d.#
    ##################";

fn names(map: &Map) -> Vec<(&str, Vec<RoomId>)> {
    map.rooms().iter().map(|room| (room.name.as_str(), map.neighbours(room.id).map(|way| way.1).collect())).collect()
}

fn count(map: &Map, kind: RoomKind) -> usize {
    map.rooms().iter().filter(|room| room.kind == kind).count()
}

#[test]
fn a_generated_floor_is_found_as_drawn_at_any_rotation() {
    for seed in seeds(150) {
        let rooms = 6 + seed as u32 % 15;
        let plan = |doors| generate::FloorPlan { rooms: (rooms, rooms), doors, cover: 0.0, ..Default::default() };
        let (bare, with_doors) =
            (generate::floor(seed, &plan(0.0)).unwrap(), generate::floor(seed, &plan(1.0)).unwrap());
        let map = bare.rotated(rng(seed).random_range(0.0..6.3));
        let found = [RoomKind::Room, RoomKind::Hall, RoomKind::Outside].map(|kind| count(&map, kind));
        assert_eq!(found, [rooms as usize, 1, 0], "seed {seed}");
        assert_eq!(map.openings().len(), with_doors.doors().len(), "seed {seed}");
        assert_eq!(names(&map), names(&with_doors), "seed {seed}");
        assert_eq!(map.walls().len(), bare.walls().len(), "seed {seed}");
        let hall = map.room(map.room_at(map.mark("start").unwrap()).unwrap());
        assert_eq!((hall.kind, hall.bends.len()), (RoomKind::Hall, 1), "seed {seed}");
        let depth = |room: &Room| map.room_path(hall.id, room.id).unwrap().len();
        assert!(map.rooms().iter().map(depth).max() >= Some(2), "seed {seed} has no inner room");
        for room in map.rooms() {
            assert_eq!(map.room_at(room.centre), Some(room.id), "seed {seed}");
            assert_eq!(room.corners.len(), if room.id == hall.id { 5 } else { 4 }, "seed {seed}");
        }
    }
}

#[test]
fn thick_walls_give_one_opening_a_doorway() {
    for angle in [0.0, 0.4, 2.0] {
        let map = typed(HOUSE).rotated(angle);
        assert_eq!((count(&map, RoomKind::Room), count(&map, RoomKind::Hall), map.openings().len()), (4, 1, 4));
        let room = |mark| map.room_at(map.mark(mark).unwrap()).unwrap();
        assert_eq!(map.room_path(room("a"), room("c")).unwrap().len(), 3);
        assert_eq!(map.openings().iter().filter(|opening| opening.door.is_some()).count(), 2);
        let hall = map.rooms().iter().find(|room| room.kind == RoomKind::Hall).unwrap();
        assert_eq!(hall.bends.len(), 1);
        assert!(map.local(hall.bends[0].middle).distance(at(11.0, 6.0)) < 0.01);
    }
}

#[test]
fn pillars_part_nothing_and_passages_end_at_their_mouths() {
    let pillared = typed("size 7 7\nwall 0 0 7 0 7 7 0 7 0 0\nblock 1.5 1.5 2.5 2.5\nblock 4 1.5 5 2.5");
    assert_eq!((pillared.rooms().len(), pillared.openings().len()), (1, 0));
    let dug = typed(
        "grid\n##################\n#....########....#\n#................#\n#....########....#\n##################",
    );
    assert_eq!((count(&dug, RoomKind::Room), count(&dug, RoomKind::Hall), dug.openings().len()), (2, 1, 2));
}

#[test]
fn measured_walls_give_the_same_rooms() {
    let differs = |&seed: &u64| {
        let (truth, rng) = (turned_floor(seed), &mut rng(seed));
        let mut blur = |Segment { a, b }| {
            let [a, b] = [a, b].map(|end| end + at(rng.random_range(-0.1..0.1), rng.random_range(-0.1..0.1)));
            Segment { a, b }
        };
        let walls: Vec<_> = truth.walls().iter().copied().map(&mut blur).collect();
        let doors: Vec<_> = truth.openings().iter().map(|opening| blur(opening.span)).collect();
        let map = Map::from_segments(&walls, &doors).unwrap();
        (map.rooms().len(), map.openings().len()) != (truth.rooms().len() + 1, doors.len())
    };
    // At seed 771, a wall stops short of another by just the distance that is welded.
    assert_eq!(seeds(40).chain([771]).find(differs), None);
}

#[test]
fn tactical_points_lie_in_their_room_and_to_their_hand() {
    for map in seeds(25).map(turned_floor).chain([typed(HOUSE)]) {
        for (opening, room) in map.openings().iter().flat_map(|opening| opening.rooms.map(|room| (opening, room))) {
            let (id, inward) = (opening.id, opening.normal_into(room));
            let leftward = |ahead: Vec2, point: Vec2| ahead.perp_dot(point - opening.centre());
            let [left, right] = [Hand::Left, Hand::Right].map(|hand| map.beside(id, room, hand, 0.5));
            assert!(leftward(-inward, left) > leftward(-inward, right) + 0.5);
            let entries = [Hand::Left, Hand::Right].map(|hand| map.entry_point(id, room, hand));
            assert!(leftward(inward, entries[0]) > leftward(inward, entries[1]) + 0.5);
            let covering = map.covering_points(id, room);
            assert!(!covering.is_empty());
            for point in [left, right, map.threshold(id, room, 50.0)].into_iter().chain(entries).chain(covering) {
                assert!(map.is_free(point, PERSON_RADIUS) && map.room_at(point) == Some(room));
            }
        }
    }
}

#[test]
fn hidden_points_are_behind_the_block() {
    let map = typed("size 20 20\nblock 9 8 11 12");
    let hidden = map.hidden_points(at(2.0, 10.0), at(12.0, 14.0), 5.0);
    assert!(hidden.len() > 2 && hidden.iter().all(|point| point.x > 11.0 && (point.y - 10.0).abs() < 5.0));
}

#[test]
fn every_piece_of_a_tangle_of_walls_bounds_free_space() {
    for seed in seeds(60) {
        let rng = &mut rng(seed);
        let mut point = || at(rng.random_range(0.0..8.0), rng.random_range(0.0..8.0));
        let walls = (0..25).map(|_| Segment::new(point(), point())).collect();
        let Map { mesh, barriers, .. } = Blueprint { walls, ..Blueprint::sized(8.0, 8.0) }.build().unwrap();
        let sides = (0..mesh.edges.len()).filter(|&edge| mesh.edges[edge].line.is_some());
        let sides: Vec<_> = sides.map(|edge| mesh.segment(edge)).collect();
        assert!(barriers.all.iter().all(|piece| sides.contains(piece)), "seed {seed}");
    }
}
