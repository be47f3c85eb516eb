//! Shots and grenades.

use super::*;

/// The share of 3,000 single shots from 8 m that hit.
fn hit_rate(lines: &str, mode: FireMode, prepare: impl Fn(&mut World)) -> f32 {
    let mut start = world_with(typed(&format!("size 20 9\n{lines}")), &[at(2.0, 5.0), at(10.0, 5.0)]);
    prepare(&mut start);
    let hits = |&seed: &u64| {
        let mut world = start.clone();
        world.reseed(seed);
        world.fire(A, Target::Body(B), mode).unwrap();
        run(&mut world, 2.0);
        world.body(B).health < 1.0
    };
    (0..3000).filter(hits).count() as f32 / 3000.0
}

#[test]
fn care_cover_and_suppression_change_the_odds() {
    // The chance that a normal error of 0.03, 0.12 or 0.097 rad stays within 0.25 m at 8 m. Suppression has fallen to
    // three quarters by the time of the shot.
    let near = |rate: f32, expected: f32| assert!((rate - expected).abs() < 0.03, "{rate} is not {expected}");
    near(hit_rate("", FireMode::Aimed, |_| {}), 0.70);
    near(hit_rate("", FireMode::Hasty, |_| {}), 0.21);
    near(hit_rate("", FireMode::Aimed, |world| world.body_mut(A).suppression = 1.0), 0.25);
    near(hit_rate("cover 9 0 9 9", FireMode::Aimed, |_| {}), 0.70 * 0.45);
}

#[test]
fn walls_stop_shots_and_ammunition_runs_out() {
    let mut world = world_with(typed("size 20 9\nwall 6 0 6 9"), &[at(2.0, 5.0), at(6.5, 5.0)]);
    assert_eq!(world.fire(A, Target::Body(B), FireMode::Aimed), Err(Refusal::Obstructed));
    world.body_mut(A).ammunition = 1;
    let fire = |world: &mut World| world.fire(A, Target::Point(at(6.5, 5.0)), FireMode::Aimed);
    assert_eq!((fire(&mut world), fire(&mut world)), (Ok(()), Err(Refusal::Busy)));
    assert!(matches!(run(&mut world, 1.0)[..], [Event::Shot { to, hit: None, .. }] if (to.x - 6.0).abs() < 0.01));
    assert_eq!((fire(&mut world), world.body(B).suppression), (Err(Refusal::NoAmmunition), 0.0));
}

#[test]
fn shots_of_one_step_fall_together() {
    let mut world = world_with(Map::open(9.0, 9.0).unwrap(), &[at(2.0, 5.0), at(3.0, 5.0)]);
    for (id, other) in [(A, B), (B, A)] {
        world.body_mut(id).health = 0.1;
        world.body_mut(id).heading = id.0 as f32 * std::f32::consts::PI;
        world.fire(id, Target::Body(other), FireMode::Aimed).unwrap();
    }
    run(&mut world, 0.5);
    assert!(!world.body(A).alive() && !world.body(B).alive());
    assert_eq!(world.go_to(A, at(5.0, 5.0), Pace::Walk), Err(Refusal::Dead));
}

#[test]
fn one_body_s_shots_do_not_depend_on_another_s() {
    let shots = |other_fires: bool| {
        let mut world = world_with(typed("size 20 20\nwall 0 10 20 10"), &[at(2.0, 15.0), at(2.0, 5.0)]);
        let mut events = Vec::new();
        for _ in 0..5 {
            for id in [A, B].into_iter().skip(usize::from(!other_fires)) {
                world.fire(id, Target::Point(at(19.0, world.body(id).position().y)), FireMode::Hasty).unwrap();
            }
            events.extend(run(&mut world, 1.0));
        }
        events.retain(|event| matches!(event, Event::Shot { shooter: B, .. }));
        events
    };
    assert_eq!((shots(false).len(), shots(false)), (5, shots(true)));
}

#[test]
fn a_grenade_goes_through_a_doorway_and_spares_those_behind_the_wall() {
    let map = typed("size 20 9\nwall 10 0 10 4\nwall 10 5 10 9");
    let mut world = world_with(map, &[at(9.0, 4.5), at(13.0, 5.0), at(9.6, 6.0)]);
    world.throw_grenade(A, at(13.0, 4.5)).unwrap();
    run(&mut world, 1.0);
    world.go_to(A, at(9.5, 2.5), Pace::Run).unwrap();
    assert_eq!((world.grenades().len(), world.body(A).grenades), (1, 1));
    run(&mut world, 2.0);
    assert_eq!(world.bodies().iter().map(|body| body.injury() > 0.5).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(world.body(BodyId(2)).suppression, 0.0);
}
