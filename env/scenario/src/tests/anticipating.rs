//! The `patrol` and `belief` buffers, and the scenarios that use them.

use super::{FLOOR, IDENTIFY, goal, metric, run, scenario, start};
use crate::figure::Shape;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// A guard who walks a 10 m square in 20 s, and a watcher to the south of it.
const SQUARE: &str = "map.size = [40, 40]
    routes.beat = { points = [[15, 15], [25, 15], [25, 25], [15, 25]], closed = true }
    agents.a = { rules = 'a.lisp', at = [20, 2], facing = 90 }
    agents.b = { rules = 'b.lisp', at = 'beat-1' }\n";
const WALK: &str = "(p walk =goal> step 1 ==> =goal> step 2 +body> isa travel route beat speed 2 within 0.1)";

/// Rules that make `requests` in turn once `step` is 2, and note two slots of the last one's answer.
fn asking(buffer: &str, requests: &[&str], [note, other]: [&str; 2]) -> String {
    let ask = |(request, step): (&&str, usize)| {
        format!("(p ask-{step} =goal> step {step} ==> =goal> step {} +{buffer}> {request})\n", step + 1)
    };
    let last = requests.len() + 2;
    requests.iter().zip(2..).map(ask).collect::<String>()
        + &format!(
            "(p note =goal> step {last} ={buffer}> {note} =note {other} =other ==> =goal> note =note other =other)
             (p fail =goal> step {last} note nil ?{buffer}> buffer failure state error ==> =goal> note 0 other 0)"
        )
}

/// Lines that set the first agent's `step` to 2 at `time`, and end a second later.
fn asked_at(time: u32) -> String {
    format!("orders.ask = {{ to = 'a-1', at = {time}, goal = {{ step = 2 }} }}\nend.time = {}\n", time + 1)
}

fn noted(simulation: &Simulation) -> [String; 2] {
    ["note", "other"].map(|slot| goal(simulation, 0, slot))
}

fn near(found: &str, wanted: f64, within: f64) -> bool {
    found.parse::<f64>().is_ok_and(|found| (found - wanted).abs() <= within)
}

const FAILED: [&str; 2] = ["0", "0"];

fn patrol_answer(text: &str, time: u32, request: &str, slots: [&str; 2]) -> [String; 2] {
    noted(&run(&format!("{text}{}", asked_at(time)), &[&asking("patrol", &[request], slots), WALK]))
}

#[test]
fn a_watched_route_is_learned_and_foreseen() {
    assert_eq!(patrol_answer(SQUARE, 10, "kind habit", ["name", "verdict"]), ["b-1", "undecided"]);
    assert_eq!(patrol_answer(SQUARE, 10, "kind forecast after 5", ["x", "y"]), FAILED);
    let [verdict, period] = patrol_answer(SQUARE, 60, "kind habit about b-1", ["verdict", "period"]);
    assert!(verdict == "periodic" && near(&period, 20.0, 0.5), "{verdict} {period}");

    let [x, y] = patrol_answer(SQUARE, 60, "kind forecast after 7", ["x", "y"]);
    let truth = run(&format!("{SQUARE}end.time = 67"), &["", WALK]).position(1);
    assert!(near(&x, truth.x.into(), 0.5) && near(&y, truth.y.into(), 0.5), "{x} {y} against {truth}");
}

#[test]
fn a_route_is_learned_only_from_what_the_agent_or_its_side_saw() {
    let turned_away = SQUARE.replace("facing = 90", "facing = -90");
    assert_eq!(patrol_answer(&turned_away, 60, "kind habit", ["name", "verdict"]), FAILED);
    let helped = turned_away + "sides.a.observe = {}\nagents.c = { side = 'a', at = [2, 20] }\n";
    assert_eq!(patrol_answer(&helped, 60, "kind habit", ["name", "verdict"]), ["b-1", "periodic"]);
}

#[test]
fn plans_depend_on_the_agents_speed_and_on_what_guards_see() {
    let after = |request| patrol_answer(SQUARE, 60, request, ["after", "spare"])[0].parse::<f64>().expect("a time");
    assert!(after("kind first-meeting pace run") < after("kind first-meeting pace creep"));
    assert!(
        patrol_answer(SQUARE, 60, "kind best-meeting spare 9", ["spare", "x"])[0].parse::<f64>().expect("a time")
            >= 9.0
    );

    let crossing =
        |slots| patrol_answer(SQUARE, 60, &format!("kind crossing x 20 y 38 pace run {slots}"), ["guards", "y"]);
    assert_eq!(crossing("sight 3"), ["1", "38.0"]);
    assert_eq!([crossing("sight 30 arc 360"), crossing("sight 3 guards 2")], [FAILED; 2]);
}

fn belief_answer(text: &str, time: u32, requests: &[&str], slots: [&str; 2], other: &str) -> [String; 2] {
    noted(&run(&format!("{}{text}", asked_at(time)), &[&asking("belief", requests, slots), other]))
}

#[test]
fn reports_move_a_belief_and_sight_rules_ground_out() {
    let text = format!("belief.speed = 0.2\nagents.a = {{ rules = 'a.lisp', at = 'A' }}\n{FLOOR}");
    let ask = |requests: &[&str], slots| belief_answer(&text, 0, requests, slots, "");
    let room_at = |mark| {
        let simulation = start(&text, &[""]);
        let map = simulation.ground().map();
        map.room(map.mark(mark).and_then(|at| map.room_at(at)).expect("a room")).name.clone()
    };
    let (b, c, likeliest) = (room_at("B"), room_at("C"), "kind room probability highest");
    assert_eq!(ask(&["kind likeliest"], ["x", "y"]), FAILED);
    assert_eq!(ask(&["kind sighting about spy at b", likeliest], ["name", "probability"]), [&b, "1.0"]);
    assert_eq!(
        ask(&[&format!("kind sighting about spy room {c}"), "kind next-look about spy"], ["room", "about"]),
        [&c, "spy"]
    );
    let not_there = ["kind sighting about spy", &format!("kind empty-room room {c}"), &format!("kind room name {c}")];
    assert_eq!(ask(&not_there, ["name", "probability"]), [&c, "0.0"]);
    assert_eq!(ask(&["kind sighting about spy", "kind abandon about spy", "kind quarry"], ["name", "age"]), FAILED);

    // The agent looks east along the hall, so the hall loses out to the rooms that it cannot see.
    let hall = format!("kind room name {}", room_at("A"));
    let [at_once, later] = [0, 12].map(|pauses| {
        let requests = [vec!["kind sighting about spy"; 1 + pauses], vec![&hall]].concat();
        ask(&requests, ["probability", "name"])[0].parse::<f64>().expect("a chance")
    });
    assert!(later < 0.7 * at_once, "{later} against {at_once}");
}

#[test]
fn a_belief_follows_what_is_heard_and_not_where_the_quarry_truly_is() {
    // `b` crosses behind `a`, who saw it only at the start.
    let text = "map.size = [60, 60]\nbelief.speed = 1.5\nkinds.k = { like = 'soldier', noise = NOISE }
        agents.a = { rules = 'a.lisp', at = [30, 30] }\nagents.b = { rules = 'b.lisp', kind = 'k', at = [34, 38] }\n";
    let go = "(p go =goal> step 1 ==> =goal> step 2 +body> isa move x 14 y 20)";
    let gap = |noise| {
        let rules = [&asking("belief", &["kind quarry visible nil"], ["x", "y"]), go];
        let simulation = run(&(text.replace("NOISE", noise) + &asked_at(15)), &rules);
        let [x, y] = noted(&simulation).map(|value| value.parse().expect("a place"));
        simulation.position(1).distance([x, y].into())
    };
    assert!(gap("40") < 4.0 && gap("0") > 8.0, "{} and {}", gap("40"), gap("0"));
}

#[test]
fn only_a_possible_enemy_is_missed() {
    let rules = format!("{IDENTIFY} (p miss =goal> note nil ?belief> lost t ==> =goal> note t)");
    let text = "map.size = [60, 60]\nend.time = 10\nagents.a = { rules = 'a.lisp', at = [30, 30] }
                agents.b = { rules = 'b.lisp', at = [36, 33] }\n";
    let go = "(p go =goal> step 1 ==> =goal> step 2 +body> isa move x 20 y 36)";
    let missed = |sides| goal(&run(&format!("{text}{sides}"), &[&rules, go]), 0, "note");
    assert_eq!([missed("sides.a.enemies = 'b'"), missed("")], ["t", "nil"]);
}

#[test]
fn a_teammates_goal_sends_a_searcher_elsewhere() {
    let text = "map.size = [80, 20]\nkinds.k = { like = 'soldier', sight_range = 5 }
                agents.a = { rules = 'a.lisp', kind = 'k', at = [38, 10], count = 1 }\n";
    let known = ["kind sighting about one x 10 y 10", "kind sighting about two x 70 y 10"];
    let x = |more: &[&str]| belief_answer(text, 0, &[&known, more, &["kind next-look"]].concat(), ["x", "y"], "");
    assert!(near(&x(&[])[0], 10.0, 3.0));
    assert!(near(&x(&["kind teammate-goal from self x 10 y 10"])[0], 70.0, 3.0));
}

#[test]
fn faulty_requests_and_sections_are_explained() {
    let requests = [
        ("patrol", "kind room", "habit, forecast"),
        ("patrol", "kind forecast about b-1 after -1", "its `after` is `-1`"),
        ("patrol", "kind forecast about beat-1", "its `about` is `beat-1`"),
        ("belief", "kind sighting x 1 y 1", "its `about` is `nil`"),
        ("belief", "kind sighting about b-1 trust 2", "its `trust` is `2`"),
        ("belief", "kind empty-room room b-1", "its `room` is `b-1`"),
    ];
    for (buffer, request, expected) in requests {
        let rules = format!("(define-chunks room b-1 beat-1) {}", asking(buffer, &[request], ["x", "y"]));
        let scenario = scenario(&format!("{SQUARE}{}", asked_at(1)), &[&rules, WALK]).expect("it reads");
        let mut simulation = scenario.start(scenario.condition(None).expect("one"), 1, 0).expect("it starts");
        simulation.run().expect("a faulty request only warns");
        let warnings = simulation.outcome().warnings.join("\n").to_lowercase();
        assert!(warnings.contains(expected) && noted(&simulation) == FAILED, "{request}: {warnings}");
    }
    let sections = [
        ("patrol.edges = 2", "from 3 to 1000"),
        ("patrol.score = { watcher = 'a', guard = 'everyone', route = 'beat' }", "one agent"),
        ("patrol.score = { watcher = 'a', guard = 'b', route = 'bet' }", "route"),
        ("belief.spacing = 0.001", "found 0.001"),
        ("belief.detial = 0.1", "detial"),
    ];
    for (line, expected) in sections {
        let started =
            scenario(&format!("{SQUARE}{line}"), &["", WALK]).and_then(|it| it.start(it.condition(None)?, 1, 0));
        let fault = started.err().expect("it is refused").one_line();
        assert!(fault.contains(expected), "{line}: {fault}");
    }
}

fn bundled(name: &str, condition: &str, settings: &[&str], trial: usize) -> Simulation {
    let mut scenario = Scenario::open(name).expect("it is bundled");
    settings.iter().for_each(|setting| scenario.set(setting).expect("the key exists"));
    scenario.start(scenario.condition(Some(condition)).expect("it exists"), 1, trial).expect("it starts")
}

/// A metric's mean over a bundled scenario's first trials, which run without a warning.
fn mean(name: &str, condition: &str, trials: usize, measure: &str) -> f64 {
    let trial = |trial| {
        let mut simulation = bundled(name, condition, &[], trial);
        simulation.run().expect("the rules are sound");
        assert_eq!(simulation.outcome().warnings, [""; 0]);
        metric(&simulation, measure).expect("it has a value")
    };
    (0..trials).map(trial).sum::<f64>() / trials as f64
}

#[test]
fn forecasts_are_scored_against_the_truth_and_tracks_are_drawn() {
    let scored = |horizon| {
        let mut simulation = bundled("patrol", "w", &["end.time=300", horizon], 0);
        simulation.record();
        simulation.run().expect("the rules are sound");
        let recording = simulation.recording("").expect("it was recorded");
        let shapes = &recording.layers[0].frames.last().expect("a track").shapes;
        assert_eq!(shapes.iter().filter(|shape| matches!(shape, Shape::Circle { .. })).count(), 20);
        ["reliability", "uncertainty", "period_error"].map(|name| metric(&simulation, name).expect("it has a value"))
    };
    let [reliability, uncertainty, period_error] = scored("patrol.score.horizon=1");
    assert!(reliability >= 0.95 && uncertainty <= 0.05 && period_error <= 0.02);
    assert!(scored("patrol.score.horizon=30")[1] > 2.0 * uncertainty);
}

#[test]
fn anticipation_catches_and_slips_past_guards() {
    assert_eq!(mean("intercept", "anticipating", 6, "caught"), 1.0);
    assert!(mean("intercept", "pursuit", 6, "caught") < 1.0);
    assert_eq!(mean("infiltrate", "anticipating", 4, "unseen"), 1.0);
    assert!(mean("infiltrate", "blind", 4, "unseen") < 1.0);
}

#[test]
fn the_best_ambush_is_just_round_a_corner() {
    for trial in 0..3 {
        let mut simulation = bundled("ambush", "best", &[], trial);
        simulation.run().expect("the rules are sound");
        let (corners, end) = (simulation.ground().places_called("beat"), simulation.position(0));
        assert!(corners.iter().any(|corner| corner.position.distance(end) < 4.0), "{end}");
        assert_eq!(metric(&simulation, "caught"), Some(1.0));
    }
}

#[test]
fn a_belief_finds_a_hider_sooner_than_chance_and_on_few_nodes() {
    assert!(mean("search", "hierarchical", 4, "time_to_find") < mean("search", "random", 4, "time_to_find"));
    let [flat, layered] = ["flat", "hierarchical"].map(|condition| {
        let mut simulation = bundled("search", condition, &["end.time=10"], 0);
        simulation.record();
        simulation.run_for(5.0).expect("the rules are sound");
        let mut fork = simulation.clone();
        simulation.run().and_then(|()| fork.run()).expect("the rules are sound");
        assert_eq!(simulation.outcome(), fork.outcome());
        (
            metric(&simulation, "active_nodes").expect("it was updated"),
            simulation.recording("").expect("recorded").layers,
        )
    });
    assert!(layered.0 <= flat.0 / 5.0);
    assert_eq!([flat.1.len(), layered.1.len()], [1, 2], "a flat belief has heat and no levels");
}

#[test]
fn attackers_hunt_a_defender_who_fled() {
    let hunts = (0..20).any(|trial| {
        let mut simulation = bundled("floors", "reactive", &["end.time=120"], trial);
        simulation.run().expect("the rules are sound");
        metric(&simulation, "hunts").is_some_and(|hunts| hunts > 0.0)
    });
    assert!(hunts);
}

#[test]
fn a_patrol_request_about_a_place_is_told_to_name_an_agent() {
    let rules = asking("patrol", &["kind forecast about beat-1"], ["x", "y"]);
    let mut simulation = start(&format!("{SQUARE}{}", asked_at(0)), &[&rules, WALK]);
    simulation.run().expect("a bad request does not stop the run");
    let warnings = simulation.outcome().warnings;
    assert!(matches!(&warnings[..], [only] if only.ends_with("(give the name of an agent)")), "{warnings:?}");
}

#[test]
fn a_crowd_that_a_buffer_cannot_hold_is_warned_of() {
    let text = "map.size = [60, 60]\nend.time = 0.3\nagents.a = { rules = 'a.lisp', at = [2, 30] }
                agents.b = { count = 70, at = { region = [30, 10, 58, 50] } }";
    for buffer in ["patrol", "belief"] {
        let mut simulation = start(text, &[&asking(buffer, &["kind room"], ["x", "y"])]);
        simulation.run().expect("the rules are sound");
        let warnings = simulation.outcome().warnings;
        assert!(matches!(&warnings[..], [only] if only.contains("at most")), "{warnings:?}");
    }
}
