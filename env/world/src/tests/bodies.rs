//! Moving, seeing and hearing.

use proptest::prelude::{ProptestConfig, any, prop, prop_assert, proptest};
use proptest::test_runner::RngSeed;

use super::*;

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_body_crosses_a_wall_or_a_closed_door(
        clutter in prop::collection::vec(prop::array::uniform4(0f32..12.0), 0..14),
        seed in any::<u64>(),
        dt in 0.02f32..1.5,
    ) {
        let mut lines: Vec<_> = clutter.iter().map(|&[a, b, c, d]| Segment::new(at(a, b), at(c, d))).collect();
        let doors = lines.pop().map(|span| Door { span, open: false }).into_iter().collect();
        let map = Blueprint { walls: lines.clone(), doors, ..Blueprint::sized(12.0, 12.0) }.build().unwrap();
        let rng = &mut rng(seed);
        let places: Vec<_> = (0..8).filter_map(|_| map.random_point(rng, PERSON_RADIUS)).collect();
        let mut world = world_with(map, &places);
        for _ in 0..150 {
            let id = BodyId(rng.random_range(0..places.len() as u32));
            let _ = match rng.random_range(0..4) {
                0 => world.go_along(id, rng.random_range(-4.0..4.0), Pace::Run),
                1 => world.set_door(id, DoorId(0), false),
                _ => world.go_to(id, at(rng.random_range(-2.0..14.0), rng.random_range(-2.0..14.0)), Pace::Run),
            };
            let before = world.clone();
            world.step(dt);
            for (old, new) in before.bodies().iter().zip(world.bodies()) {
                prop_assert!(world.map().is_free(new.position(), PERSON_RADIUS - 0.02));
                // A long step may turn corners, so follow the waypoints that it passed.
                let passed = old.waypoints().take(old.waypoints().count() - new.waypoints().count());
                let mut trail: Vec<_> = std::iter::once(old.position()).chain(passed).collect();
                if new.motion() == Motion::Arrived && trail.len() > 1 {
                    trail.pop();
                }
                trail.push(new.position());
                let closed = world.map().doors().iter().filter(|_| !world.door_open(DoorId(0))).map(|door| &door.span);
                for barrier in lines.iter().chain(closed) {
                    prop_assert!(trail.windows(2).all(|leg| Segment::new(leg[0], leg[1]).crossing(barrier).is_none()));
                }
            }
        }
    }
}

#[test]
fn crowds_get_through_a_doorway_both_ways() {
    for seed in seeds(100) {
        let (map, rng) = (turned_floor(seed), &mut rng(seed));
        let rooms = map.openings()[seed as usize % map.openings().len()].rooms;
        let places: Vec<_> = (0..10).map(|i| map.random_point_in(rooms[i % 2], rng, PERSON_RADIUS).unwrap()).collect();
        let mut world = world_with(map, &places);
        let mut longest: f32 = 0.0;
        for i in 0..10 {
            world.go_to(BodyId(i as u32), places[i ^ 1], Pace::Walk).unwrap();
            longest = longest.max(world.map().route(places[i], places[i ^ 1], PERSON_RADIUS).unwrap().length);
        }
        run(&mut world, longest / 1.5 * 1.5 + 6.0);
        for (i, body) in world.bodies().iter().enumerate() {
            assert!(body.motion() == Motion::Arrived && body.position().distance(places[i ^ 1]) < 0.8, "seed {seed}");
        }
    }
}

#[test]
fn bodies_that_meet_head_on_step_round_each_other() {
    let mut world = world_with(Map::open(20.0, 10.0).unwrap(), &[at(5.0, 5.0), at(15.0, 5.0)]);
    world.go_to(A, at(15.0, 5.0), Pace::Walk).unwrap();
    world.go_to(B, at(5.0, 5.0), Pace::Walk).unwrap();
    for _ in 0..75 {
        world.step(0.1);
        assert!(world.body(A).position().distance(world.body(B).position()) > 0.4);
    }
    assert_eq!(world.body(A).position(), at(15.0, 5.0));
}

#[test]
fn speed_follows_terrain_stance_and_fatigue() {
    let distance = |terrain: &str, stance, pace, seconds| {
        let mut world = world_with(typed(&format!("size 2000 9\nterrain {terrain} 0 0 2000 9")), &[at(1.0, 5.0)]);
        world.set_stance(A, stance);
        world.go_along(A, 0.0, pace).unwrap();
        run(&mut world, seconds);
        (world.body(A).position().x - 1.0).round()
    };
    assert_eq!(distance("open", Stance::Standing, Pace::Walk, 10.0), 15.0);
    assert_eq!(distance("forest", Stance::Standing, Pace::Walk, 10.0), 9.0);
    assert_eq!(distance("open", Stance::Crouching, Pace::Speed(1.0), 10.0), 6.0);
    assert_eq!(distance("open", Stance::Standing, Pace::Run, 240.0), 714.0);
}

#[test]
fn a_move_along_a_heading_ends_at_the_wall() {
    let mut world = world_with(typed("size 20 9\nwall 10 0 10 9"), &[at(1.0, 5.0)]);
    world.go_along(A, 0.0, Pace::Run).unwrap();
    run(&mut world, 5.0);
    assert_eq!(world.body(A).motion(), Motion::Blocked);
    assert!((9.4..9.76).contains(&world.body(A).position().x));
    assert_eq!(world.go_to(A, at(15.0, 5.0), Pace::Walk), Err(Refusal::NoRoute));
    assert_eq!(world.go_to(A, at(f32::NAN, 5.0), Pace::Walk), Err(Refusal::NotFinite));
}

#[test]
fn a_closed_door_hides_and_muffles_until_someone_walks_through() {
    let map = typed("size 20 9\nwall 10 0 10 4\nwall 10 5 10 9\ndoor 10 4 10 5");
    let mut world = world_with(map, &[at(7.0, 4.5), at(15.0, 4.5)]);
    let call = |range| Sound { source: B, kind: SoundKind::Voice, position: at(15.0, 4.5), range };
    assert!(!world.sees(A, B) && world.hears(A, &call(10.0)).is_none() && world.hears(A, &call(20.0)).unwrap().muffled);
    world.go_to(A, at(12.0, 4.5), Pace::Walk).unwrap();
    let events = run(&mut world, 4.5);
    assert_eq!(events, [Event::Door { door: DoorId(0), by: A, open: true }, Event::Arrived { body: A }]);
    world.place(A, at(7.0, 4.5), 0.0).unwrap();
    assert!(world.sees(A, B) && !world.sees(B, A) && !world.hears(A, &call(10.0)).unwrap().muffled);
}

#[test]
fn forest_and_low_cover_hide_but_walls_do_not_hide_from_the_air() {
    let map = typed("size 100 20\nterrain forest 50 0 100 20\ncover 9 0 9 20\nwall 0 15 40 15");
    let mut world = world_with(map, &[at(1.0, 5.0), at(10.0, 5.0), at(45.0, 5.0), at(55.0, 5.0)]);
    let seen = |world: &World, id| world.look(id, &mut SightCache::default()).map(|body| body.id.0).collect::<Vec<_>>();
    assert_eq!(seen(&world, A), [1, 2]);
    world.set_stance(B, Stance::Prone);
    assert_eq!(seen(&world, A), [2]);
    let observer = world.spawn(Arc::new(UnitKind::aerial()), 0, at(12.0, 18.0), 0.0).unwrap();
    assert_eq!(seen(&world, observer), [0, 1, 2]);
}

#[test]
fn a_crowd_sees_through_its_grid_what_it_sees_pair_by_pair_and_a_clone_has_the_same_future() {
    let (map, rng) = (generate::town(3, &Default::default()).unwrap(), &mut rng(3));
    let places: Vec<_> = (0..200).map(|_| map.random_point(rng, PERSON_RADIUS).unwrap()).collect();
    let mut world = world_with(map, &places);
    (0..200).for_each(|i| world.go_to(BodyId(i), places[199 - i as usize], Pace::Run).unwrap());
    run(&mut world, 3.0);
    for id in (0..200).map(BodyId) {
        let seen: Vec<_> = world.look(id, &mut SightCache::default()).map(|body| body.id).collect();
        assert!(seen.iter().copied().eq((0..200).map(BodyId).filter(|&other| world.sees(id, other))));
        if let Some(other) = seen.first() {
            let _ = world.fire(id, Target::Body(*other), FireMode::Aimed);
        }
    }
    let mut twin = world.clone();
    let events = run(&mut world, 3.0);
    assert!(events.iter().any(|event| matches!(event, Event::Hit { .. })));
    assert_eq!(events, run(&mut twin, 3.0));
    assert_eq!(world.bodies(), twin.bodies());
}

#[test]
fn unit_kinds_are_checked() {
    UnitKind::NAMES.iter().for_each(|name| UnitKind::named(name).unwrap().check().unwrap());
    let fault = UnitKind { walk_speed: f32::NAN, ..UnitKind::soldier() }.check().unwrap_err();
    assert_eq!(fault, "`walk_speed` cannot be NaN: give a value from 0.01 to 1000");
}
