//! Interception, ambush and infiltration, played out against the guards' true walks.

use super::*;
use crate::patrol::{Cone, Crossing, ambush, pursue, reynolds};

/// Whether a hunter at 2 m/s gets within a metre of a guard who circles at 3 m/s, in six laps.
fn caught(seed: u64, anticipating: bool) -> bool {
    let mut guard = Guard::new(&circle(15.0), 3.0, 6, NOISY, seed);
    let mut hunter = Point::origin() + guard.scatter(4.0);
    let (mut patrol, mut meeting) = (learner(), None);
    ticks(0.0, guard.end()).any(|now| {
        guard.show(&mut patrol, now);
        if anticipating && meeting.is_none_or(|(time, _)| now > time + 2.0) {
            let plan = pursue(&patrol, now, |point| Some(distance(hunter, point) / 2.0));
            meeting = plan.map(|meeting| (meeting.time, meeting.forecast.position));
        }
        let chase = reynolds(hunter, guard.at(now), patrol.velocity(), 0.1);
        hunter += (meeting.map_or(chase, |(_, place)| place) - hunter).cap_magnitude(2.0 * TICK);
        distance(hunter, guard.at(now)) < 1.0
    })
}

#[test]
fn anticipation_catches_a_faster_guard_that_pursuit_cannot() {
    let [pursuit, anticipating] = [false, true].map(|way| (0..100).filter(|&seed| caught(seed, way)).count());
    println!("caught of 100: pursuit {pursuit}, anticipating {anticipating}");
    assert!(anticipating >= 95 && pursuit <= 50);
}

#[test]
fn an_ambush_is_laid_at_the_best_place_that_can_be_reached() {
    let mut guard = Guard::new(&circle(15.0), 3.0, 8, NOISY, 3);
    let (patrol, cover) = (guard.watched(120.0), Point::new(0.0, 17.0));
    let travel = |point: Point| Some(point.coords.norm() / 2.0);
    let meeting = ambush(&patrol, 120.0, 5.0, travel, |meeting| -distance(meeting.forecast.position, cover)).unwrap();
    assert!(meeting.wait >= 5.0 && distance(meeting.forecast.position, cover) < 3.0);
    assert!(distance(guard.at(meeting.time), meeting.forecast.position) <= meeting.forecast.radius);
    assert!(pursue(&patrol, 120.0, travel).unwrap().time <= meeting.time);
    assert_eq!(pursue(&patrol, 120.0, |_| None), None);
    assert_eq!(pursue(&learner(), 120.0, travel), None);
}

const CONE: Cone = Cone { range: 12.0, half_angle: 1.0, touch: 1.5 };
const PATH: [Point; 2] = [Point::new(0.0, -25.0), Point::new(0.0, 25.0)];

fn crossing(now: f64) -> Crossing<'static> {
    Crossing { path: &PATH, speed: 3.0, earliest: now, latest: now + 1.0, margin: 0.3, cone: CONE }
}

/// Whether a walker gets across unseen: at a random moment, and at the moment that it chooses.
fn unseen(seed: u64) -> [bool; 2] {
    let beats = [route(&[(-20., -8.), (20., -8.), (20., -4.), (-20., -4.)]), route(&[(-16., 8.), (16., 8.)])];
    let mut guards = [0, 1].map(|n| Guard::new(&beats[n], 1.5, 20, NOISY, 2 * seed + n as u64));
    let blind = guards[0].rng.random_range(0.0..400.0);
    let mut patrols = [learner(), learner()];
    let chosen = ticks(0.0, 600.0).enumerate().find_map(|(tick, now)| {
        guards.iter_mut().zip(&mut patrols).for_each(|(guard, patrol)| guard.show(patrol, now));
        (tick % 10 == 0).then(|| crossing(now).departure(&[&patrols[0], &patrols[1]], |_, _| true).unwrap())?
    });
    let sees = |guard: &Guard, time: f64, walker: Point| {
        let (facing, towards) = (guard.at(time + 0.01) - guard.at(time), walker - guard.at(time));
        towards.norm() <= CONE.touch || towards.norm() <= CONE.range && facing.angle(&towards) <= CONE.half_angle
    };
    let walker = |after: f64| PATH[0] + Vector::y() * (3.0 * after);
    let safe =
        |start| !ticks(0.0, 50.0 / 3.0).any(|after| guards.iter().any(|g| sees(g, start + after, walker(after))));
    [safe(blind), chosen.is_some_and(safe)]
}

#[test]
fn ground_that_two_guards_patrol_is_crossed_unseen() {
    let trials: Vec<_> = (0..100).map(unseen).collect();
    let [blind, anticipating] = [0, 1].map(|way| trials.iter().filter(|trial| trial[way]).count());
    println!("unseen of 100: blind {blind}, anticipating {anticipating}");
    assert!(anticipating >= 95 && blind <= 60);
}

#[test]
fn a_crossing_needs_known_guards_and_counts_on_walls() {
    assert_eq!(crossing(0.0).departure(&[&learner()], |_, _| true), Ok(None));
    let patrol = Guard::new(&circle(4.0), 1.5, 6, NOISY, 1).watched(80.0);
    let watchful = Crossing { cone: Cone { half_angle: TAU, ..CONE }, latest: 140.0, ..crossing(80.0) };
    assert_eq!(watchful.departure(&[&patrol], |_, _| true), Ok(None));
    assert_eq!(watchful.departure(&[&patrol], |_, _| false), Ok(Some(80.0)));
    assert!(Crossing { speed: 0.0, ..watchful }.departure(&[], |_, _| true).is_err());
}
