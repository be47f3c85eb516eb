//! What each embodied buffer does for a rule file.

use mindfield_embodied::symbol_of;
use mindfield_world::{BodyId, Vec2};

use super::{FLOOR, IDENTIFY, goal, metric, run, start};
use crate::simulation::Simulation;

const YARD: &str = "[map]\nsize = [200, 200]\n";
const FOES: &str = "[sides.a]\nenemies = 'b'\n";

/// Productions that make the requests one after another, each when the body is free.
fn in_turn(requests: &[&str]) -> String {
    let rule = |(request, step): (&&str, usize)| {
        format!("(p do-{step} =goal> step {step} ?body> state free ==> =goal> step {} {request})\n", step + 1)
    };
    requests.iter().zip(1..).map(rule).collect()
}

/// Productions that ask `space`, and then act with the name found as `=it`.
fn with_found(request: &str, action: &str) -> String {
    format!(
        "(p ask =goal> step 1 ==> =goal> step 2 +space> {request})
         (p use =goal> step 2 =space> name =it ==> =goal> step 3 note =it {action})"
    )
}

fn alone(rules: &str) -> Simulation {
    run(&format!("{FLOOR}[agents.a]\nrules = 'a.lisp'\nat = 'A'\n[end]\ntime = 25"), &[rules])
}

fn room(simulation: &Simulation, point: Vec2) -> Option<mindfield_world::RoomId> {
    simulation.world().map().room_at(point)
}

fn mark(simulation: &Simulation, name: &str) -> Vec2 {
    simulation.ground().places_called(name)[0].position
}

#[test]
fn a_move_goes_through_a_closed_door_and_then_frees_the_body() {
    let simulation = alone(&in_turn(&["+body> isa move to b", "+body> isa turn heading 180"]));
    assert!(simulation.position(0).distance(mark(&simulation, "B")) < 0.1);
    assert!(simulation.world().body(BodyId(0)).heading.cos() < -0.99);
    assert_eq!(goal(&simulation, 0, "step"), "3");
}

#[test]
fn only_its_own_side_knows_of_a_place_that_has_one() {
    let groups = "[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\n[agents.b]\nrules = 'a.lisp'\nat = [9, 9]\n";
    let scenario = format!("{YARD}[places]\nden = {{ at = [20, 5], side = 'b' }}\n{groups}[end]\ntime = 1");
    for request in ["kind place type den", "name den"] {
        let mut simulation = start(&scenario, &[&with_found(request, "")]);
        simulation.run().unwrap();
        assert_eq!([0, 1].map(|agent| goal(&simulation, agent, "step")), ["2", "3"]);
    }
}

#[test]
fn spots_at_an_opening_lie_on_the_side_asked_for() {
    let end = |spot: &str| {
        let simulation = alone(&with_found("kind opening closed t", &format!("+body> isa move to =it spot {spot}")));
        let (at, door) = (simulation.position(0), mark(&simulation, "B"));
        (room(&simulation, at) == room(&simulation, door), at.x < door.x)
    };
    let ends = ["stack side near", "stack side far", "entry side left", "entry side right"].map(end);
    assert_eq!(ends, [(false, true), (false, false), (true, true), (true, false)]);
}

#[test]
fn a_stack_at_a_bend_stops_short_of_the_turn_along_either_wall() {
    let end = |spot: &str| alone(&with_found("kind bend", &format!("+body> isa move to =it spot {spot}"))).position(0);
    let (near, far, turned) = (end("stack side near"), end("stack side far"), end("entry side far"));
    assert!(near.x < 12.5 && far.x < 12.5 && near.y + 0.5 < far.y && turned.x > 13.5, "{near} {far} {turned}");
}

#[test]
fn unattended_searches_go_through_each_thing_once_and_then_fail() {
    let simulation = alone(
        "(p next ?space> state free buffer empty ==> +space> kind opening :attended nil)
         (p found =space> beyond =room ==> -space>)",
    );
    assert_eq!(simulation.agents()[0].times_fired(symbol_of("found")), 2);
}

#[test]
fn every_kind_of_thing_can_be_found_and_walked_to() {
    for kind in ["room shape room", "corner", "post", "wall", "place name c", "hiding :from d", "self"] {
        let rules = with_found(&format!("kind {kind}"), "+body> isa move to =it");
        let simulation = alone(&(rules + "(p there =goal> step 3 ?body> arrived t ==> =goal> step 4)"));
        assert_eq!(goal(&simulation, 0, "step"), "4", "{kind}");
    }
}

#[test]
fn a_figure_is_a_stranger_until_attended_to_and_is_then_followed_until_lost() {
    let watcher = format!(
        "{IDENTIFY}
         (p seen =goal> step 1 =visual> relation enemy range =range ==> =goal> step 2 note =range =visual>)
         (p receded =goal> step 2 =visual> > range 11 ==> =goal> step 3 =visual>)
         (p lost =goal> step 3 ?visual> state error ==> =goal> step 4)"
    );
    let text = format!(
        "{FLOOR}{FOES}[agents.a]\nrules = 'a.lisp'\nat = 'A'\n[agents.b]\nrules = 'b.lisp'\nat = [6, 6]
         [metrics]\nseen = {{ time_of = {{ firings = 'seen' }} }}\nlooks = {{ firings = 'identify' }}\n[end]\ntime = 20"
    );
    let simulation = run(&text, &[&watcher, &in_turn(&["+body> isa move to d"])]);
    assert_eq!((goal(&simulation, 0, "step").as_str(), metric(&simulation, "looks")), ("4", Some(1.0)));
    assert_eq!(metric(&simulation, "seen"), Some(0.2), "a firing, 85 ms of attention, and a firing");
}

#[test]
fn mistakes_turn_a_neutral_into_an_enemy() {
    let rules = format!("{IDENTIFY} (p judge =visual> relation =relation =goal> ==> =goal> note =relation)");
    let judged = |mistakes| {
        let text = format!(
            "{YARD}[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\nsenses.mistakes = {mistakes}
             [agents.b]\nkind = 'civilian'\nat = [9, 5]\n[end]\ntime = 1"
        );
        goal(&run(&text, &[&rules]), 0, "note")
    };
    assert_eq!([judged(0), judged(1)], ["neutral", "enemy"]);
}

#[test]
fn a_shot_from_behind_is_heard_and_made_out() {
    let listener = "(p notice =aural-location> ?aural> state free ==> +aural> isa sound event =aural-location)
                    (p heard =goal> =aural> kind =kind name =it ==> =goal> note =kind +body> isa turn to =it)";
    let text = format!(
        "{YARD}[agents.a]\nrules = 'a.lisp'\nat = [50, 50]\n[agents.b]\nrules = 'b.lisp'\nat = [30, 50]\n[end]\ntime = 5"
    );
    let simulation = run(&text, &[listener, &in_turn(&["+weapon> isa fire x 30 y 90 mode hasty"])]);
    assert_eq!(goal(&simulation, 0, "note"), "shot");
    assert!(simulation.world().body(BodyId(0)).heading.cos() < -0.9);
}

#[test]
fn firing_fells_an_enemy_and_stops_when_the_rounds_run_out() {
    let rules =
        format!("{IDENTIFY} (p fire ?visual> enemy t ?weapon> state free loaded t ==> +weapon> isa fire at threat)");
    let counts = |rounds| {
        let text = format!(
            "{YARD}{FOES}[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\nammunition = {rounds}\n[agents.b]\nat = [8, 5]
             [metrics]\nshots = {{ shots = 'a' }}\nfelled = {{ felled = 'b', by = 'a' }}\n[end]\ntime = 10"
        );
        let simulation = run(&text, &[&rules]);
        (metric(&simulation, "shots"), metric(&simulation, "felled"), simulation.outcome().losses.len())
    };
    assert_eq!([counts(1), counts(50)], [(Some(1.0), Some(0.0), 0), (Some(2.0), Some(1.0), 1)]);
}

#[test]
fn each_channel_reaches_only_those_it_should() {
    let reader = "(p read =inbox> message =what from =who =goal> ==> =goal> note =what other =who)";
    let reached = |how| {
        let text = format!(
            "{YARD}[agents.a]\nrules = 'a.lisp'\nat = [50, 50]
             [agents.mates]\nside = 'a'\ncount = 3\nrules = 'b.lisp'\nat = {{ each = [[45, 50], [55, 50], [150, 50]] }}
             [agents.stranger]\nrules = 'b.lisp'\nat = [47, 50]\n[end]\ntime = 3"
        );
        let simulation = run(&text, &[&in_turn(&[&format!("+signal> isa {how} message go")]), reader]);
        assert_eq!(goal(&simulation, 1, "other"), "a-1");
        [1, 2, 3, 4].map(|agent| goal(&simulation, agent, "note") == "go")
    };
    let expected = [[true, false, false, false], [true, true, false, false], [true, true, true, false]];
    assert_eq!(["gesture", "say", "radio"].map(reached), expected);
}

#[test]
fn followers_keep_a_wedge_on_a_moving_leader() {
    let rules = "(p who =goal> step 1 ==> =goal> step 2 +space> kind self)
                 (p lead =space> rank 1 ==> +body> isa move x 50 y 190)
                 (p join =space> > rank 1 file =file flank =flank
                    ==> +body> isa follow to leader bearing 135 distance =file side =flank spacing 3)";
    let text =
        format!("{YARD}[agents.a]\ncount = 5\nrules = 'a.lisp'\nat = [50, 20]\nsenses.linked = true\n[end]\ntime = 30");
    let simulation = run(&text, &[rules]);
    let step = 3.0 / 2f32.sqrt();
    for (agent, wanted) in [(1, [-1.0, -1.0]), (2, [1.0, -1.0]), (3, [-2.0, -2.0]), (4, [2.0, -2.0])] {
        let offset = simulation.position(agent) - simulation.position(0);
        assert!(offset.distance(Vec2::from(wanted) * step) < 0.3, "{agent} is at {offset}");
    }
}

#[test]
fn fleeing_gains_distance_and_fails_in_a_corner() {
    let rules = in_turn(&["+body> isa flee from peril distance 20"])
        + "(p cornered =goal> step 2 ?body> state error ==> =goal> note t)";
    let flee = |size| {
        let text = format!(
            "[map]\nsize = [{size}, {size}]\n[places]\nperil = [2, 2]\n[agents.a]\nrules = 'a.lisp'\nat = [4, 4]\n[end]\ntime = 15"
        );
        let simulation = run(&text, &[&rules]);
        (simulation.position(0).distance(Vec2::splat(2.0)) >= 20.0, goal(&simulation, 0, "note"))
    };
    assert_eq!([flee(100), flee(10)], [(true, "nil".to_owned()), (false, "t".to_owned())]);
}

#[test]
fn a_closed_route_is_walked_round_and_round() {
    let text = format!(
        "{YARD}[routes.beat]\npoints = [[10, 10], [20, 10], [20, 20], [10, 20]]\nclosed = true
         [agents.a]\nrules = 'a.lisp'\nat = 'beat'\n[end]\ntime = 50
         [metrics]\nwalked = {{ travelled = 'a' }}\nfurthest = {{ highest = {{ distance = 'a', to = 'beat-1' }} }}"
    );
    let simulation = run(&text, &[&in_turn(&["+body> isa travel route beat speed 2"])]);
    assert!(metric(&simulation, "walked") > Some(90.0) && metric(&simulation, "furthest") < Some(14.2));
}

#[test]
fn a_malformed_request_is_explained_and_leaves_the_module_in_error() {
    let rules =
        in_turn(&["+body> isa move to nowhere"]) + "(p failed =goal> step 2 ?body> state error ==> =goal> step 3)";
    let mut simulation = start(&format!("{YARD}[agents.a]\nrules = 'a.lisp'\nat = [5, 5]"), &[&rules]);
    simulation.run_for(1.0).expect("a bad request does not stop the run");
    assert_eq!(goal(&simulation, 0, "step"), "3");
    let warnings = simulation.outcome().warnings;
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("a.lisp:2:") && only.contains("`to` is `nowhere`")),
        "{warnings:?}"
    );
}

#[test]
fn injury_lengthens_the_action_time_by_what_the_scenario_says() {
    let firings = |health| {
        let text =
            format!("{YARD}[moderators]\ninjury = {{ dat = 0.1, egs = 1 }}\n[agents.a]\nrules = 'a.lisp'\nat = [5, 5]");
        let mut simulation = start(&text, &["(p think =goal> ==> =goal>)"]);
        simulation.world_mut().body_mut(BodyId(0)).health = health;
        simulation.run_for(10.0).expect("the rules are sound");
        assert_eq!(simulation.outcome().warnings, [""; 0]);
        (simulation.agents()[0].firings(), simulation.agents()[0].session().float_parameter(symbol_of(":egs")))
    };
    assert_eq!([firings(1.0), firings(0.5)], [(200, 0.0), (100, 0.5)]);
}
