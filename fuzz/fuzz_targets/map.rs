//! Any text, as a map in any of the formats, is refused or else yields rooms, routes and a walk between two points.
#![no_main]

use std::sync::Arc;

use mindfield_grammar::Source;
use mindfield_world::{BodyId, Hand, Map, PERSON_RADIUS, Pace, ReadOptions, UnitKind, World};

fn explore(map: Map) {
    let (low, high) = map.bounds();
    drop(map.to_svg(&[]));
    for opening in map.openings().iter().take(4) {
        map.entry_point(opening.id, opening.rooms[0], Hand::Left);
        map.covering_points(opening.id, opening.rooms[1]);
        map.room_path(opening.rooms[0], map.rooms()[0].id);
    }
    let spots = [0.1, 0.9].map(|share| map.nearest_free(low.lerp(high, share), PERSON_RADIUS));
    let [Some(from), Some(to)] = spots else { return };
    map.hidden_points(from, to, 20.0);
    let mut world = World::new(Arc::new(map), 1);
    for (kind, start, goal) in [(UnitKind::soldier(), from, to), (UnitKind::vehicle(), to, from)] {
        if let Ok(id) = world.spawn(Arc::new(kind), 0, start, 0.0) {
            _ = world.go_to(id, goal, Pace::Run).or_else(|_| world.go_along(id, 1.0, Pace::Run));
        }
    }
    for _ in 0..10 {
        world.step(0.5);
        for id in (0..world.bodies().len() as u32).map(BodyId) {
            assert!(world.body(id).position().is_finite());
            world.look(id, &mut Default::default()).count();
            world.listen(id, |_| true).count();
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(map) = Map::parse(Source::decode("fuzz.map", bytes).text(), &ReadOptions::default()) {
        explore(map);
    }
});
