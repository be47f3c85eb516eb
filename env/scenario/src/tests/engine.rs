//! Minds whose bodies are in another engine.

use mindfield_grammar::Diagnostic;
use mindfield_world::Vec2;
use serde_json::{Value, json};

use crate::engine::{Minds, Reply, Report, Start, read_json, rehearse, survey};
use crate::scenario::Scenario;
use crate::simulation::Simulation;

const ATTACKER: [&str; 2] = ["bundled:rules/attacker.lisp", "bundled:rules/lookout.lisp"];

fn start(mut keys: Value) -> Start {
    keys["version"] = 1.into();
    Start::read(&keys.to_string()).unwrap()
}

fn attacker() -> Minds {
    Minds::new(start(json!({ "rules": ATTACKER, "map": { "file": "bundled:maps/hallway.map" } }))).unwrap()
}

/// An engine that does as it is told, with one figure of this group in view. It gives the replies and the log.
fn drive(minds: &mut Minds, group: Option<&str>, ticks: usize) -> (Vec<Reply>, String) {
    let seen = Vec::from_iter(group.map(|group| json!({ "id": 7, "group": group, "position": [8, 6.5] })));
    let mut body: Report =
        read_json(&json!({ "position": [1, 6], "heading": 0, "sightings": seen }).to_string()).unwrap();
    let mut log = vec![minds.log_line()];
    let replies = (0..ticks).map(|_| {
        let reply = minds.step(vec![body.clone()]).unwrap().remove(0);
        let velocity = reply.walk.map_or(Vec2::ZERO, |walk| walk.velocity.into());
        (body.position, body.heading) = ((Vec2::from(body.position) + velocity * 0.1).into(), reply.heading);
        log.push(minds.log_line());
        reply
    });
    (replies.collect(), log.join("\n"))
}

fn played(scenario: Scenario) -> Simulation {
    let mut simulation = scenario.start(scenario.condition(None).unwrap(), 1, 0).unwrap();
    simulation.run().unwrap();
    simulation
}

#[test]
fn our_own_world_as_the_engine_gives_the_plain_run() {
    for (scenario, condition) in [("hallway", Some("doctrinal")), ("hallway", Some("civilians")), ("patrol", None)] {
        let start = start(json!({ "scenario": scenario, "condition": condition, "seed": 3, "set": ["end.time=30"] }));
        let mut minds = Minds::new(start.clone()).unwrap();
        let run = rehearse(&start, |line| minds.answer(line)).unwrap();
        assert_eq!((run.departed_at, run.ticks > 50), (None, true), "{scenario} {condition:?}");
    }
}

#[test]
fn minds_of_another_seed_do_not_give_the_plain_run() {
    let mut minds = Minds::new(start(json!({ "scenario": "hallway", "seed": 2 }))).unwrap();
    let run = rehearse(&start(json!({ "scenario": "hallway", "set": ["end.time=30"] })), |line| minds.answer(line));
    assert!(run.unwrap().departed_at.is_some());
}

#[test]
fn an_engine_that_only_moves_is_taken_through_every_room_and_never_through_a_wall() {
    let rules = json!({ "rules": ATTACKER, "map": { "file": "bundled:maps/hallway.map" },
                        "metrics": { "entered": { "rooms_entered": "me" } } });
    let mut minds = Minds::new(start(rules)).unwrap();
    let (replies, log) = drive(&mut minds, None, 1800);
    let places: Vec<Vec2> =
        log.lines().skip(1).map(|line| read_json::<Report>(line).unwrap().position.into()).collect();
    assert!(places.iter().all(|place| minds.simulation().ground().map().is_free(*place, 0.2)));
    assert!(replies.iter().any(|reply| reply.doors.iter().any(|door| door.open)));
    assert_eq!(minds.simulation().metrics()["entered"], Some(1.0));
}

#[test]
fn it_fires_on_an_enemy_by_the_engines_own_id_and_on_nobody_else() {
    let shots = |group| drive(&mut attacker(), Some(group), 30).0.into_iter().filter_map(|reply| reply.fire);
    let shot = shots("enemy").next().unwrap();
    assert_eq!((shot.at, json!(shot.target)), ([8.0, 6.5], json!(7)));
    assert_eq!([shots("neutral").count(), shots("friend").count()], [0, 0]);
}

#[test]
fn a_bad_report_names_its_field_and_changes_nothing() {
    let (mut minds, own) = (attacker(), r#""position": [1, 6], "heading": 0"#);
    let cases = [
        (r#""heading": 0"#.to_owned(), "missing field `position`"),
        (r#""position": [1, "6"], "heading": 0"#.to_owned(), "`position[1]`"),
        (r#""position": [1, 6], "heading": 90"#.to_owned(), "`heading`: 90 is out of range"),
        (r#""position": [1e39, 6], "heading": 0"#.to_owned(), "`position"),
        (format!(r#"{own}, "sigthings": []"#), "`sigthings`"),
        (format!(r#"{own}, "injury": 50"#), "`injury`"),
        (format!(r#"{own}, "doors": [[9, true]]"#), "`doors`: there is no door 9"),
        (format!(r#"{own}, "agent": "you""#), "`agent`"),
        (format!(r#"{own}, "sounds": [{{"kind": "bang", "position": [1, 1]}}]"#), "`sounds[0].kind`"),
        (format!(r#"{own}, "sightings": [{{"id": 1, "position": [1, 1]}}]"#), "`sightings[0].group`"),
        (format!(r#"{own}, "sightings": [{{"id": 1, "group": "foe", "position": [1, 1]}}]"#), "no group `foe`"),
        (format!(r#"{own}, "sightings": [{{"id": "me-1", "position": [1, 1]}}]"#), "`sightings[0].id`"),
        (format!(r#"{own}, "sightings": [{0}, {0}]"#, r#"{"id": 1, "group": "enemy", "position": [1, 1]}"#), "[1].id`"),
    ];
    for (fields, wanted) in cases {
        let message = minds.answer(&format!("{{{fields}}}")).unwrap_err().message.clone();
        assert!(message.contains(wanted), "{fields}: {message}");
    }
    assert_eq!(drive(&mut minds, Some("enemy"), 20), drive(&mut attacker(), Some("enemy"), 20));
    assert!(Start::read(r#"{"version": 2}"#).unwrap_err().message.contains("`version`"));
}

#[test]
fn a_log_plays_back_with_the_same_firings_and_says_when_the_minds_have_changed() {
    let mut minds = attacker();
    let (_, log) = drive(&mut minds, Some("enemy"), 60);
    let again = played(minds.playback(&log).unwrap());
    assert_eq!(again.outcome().warnings, [""; 0]);
    assert_eq!(again.agents()[0].firings(), minds.simulation().agents()[0].firings());
    let mut slow = minds.playback(&log).unwrap();
    slow.set(":dat=0.3").unwrap();
    assert!(played(slow).outcome().warnings[0].contains("do not give the orders"));
}

#[test]
fn a_survey_finds_walls_and_passes_on_the_fault_of_its_test() {
    let inside = |_, [x, y]: [f32; 2]| Ok::<_, Diagnostic>(x.abs() < 3.0 && y.abs() < 2.0);
    let lengths = survey([0.0, 0.0], inside).unwrap().walls.into_iter().map(|[a, b, c, d]| (c - a).hypot(d - b));
    assert!((lengths.sum::<f32>() - 20.0).abs() < 0.2);
    let broken = survey([0.0, 0.0], |_, _| Err(Diagnostic::error("engine::test", "no answer")));
    assert_eq!(broken.unwrap_err().message, "no answer");
}
