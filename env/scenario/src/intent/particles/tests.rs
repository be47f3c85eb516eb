//! The particles in whole simulations, on a map of three rooms in a row and a closet.

use mindfield_embodied::symbol_of;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_world::{BodyId, Vec2};

use crate::figure::Shape;
use crate::file::Files;
use crate::intent::hypotheses;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// `red` walks from `west` to `east`, or to the `closet`. `blue` stands in the middle room, facing its western door.
const ROW: &str = r#"
version = 2
map.grid = """
######################
#......#......#......#
#......#......#......#
#....................#
#......#......#......#
#......#......#......#
###.##################
#......#.............#
#......#.............#
######################
"""
places = { west = [1.5, 6.5], east = [19.5, 6.5], closet = [1.5, 1.5] }
sides.blue.enemies = "red"
end.time = 100

[agents]
red = { rules = ["walker.lisp", "east.lisp"], at = "west" }
blue = { at = [12.5, 4.5], facing = 160 }

[intent]
side = "blue"
at = "west"
horizon = 4
particles = 8
models.plan.east.rules = ["walker.lisp", "east.lisp"]
models.plan.closet.rules = ["walker.lisp", "closet.lisp"]
"#;

const WALKER: &str = "(define-model walker (chunk-type errand step) (goal-focus (isa errand step 1)))";

fn start(changes: &[&str], own: &str) -> Result<Simulation, Diagnostic> {
    let errand = |place| format!("(p go =goal> step 1 ==> =goal> step 2 +body> isa move to {place})");
    let texts = [("walker", WALKER), ("east", &errand("east")), ("closet", &errand("closet")), ("own", own)];
    let files = Files::holding(texts.map(|(name, text)| Source::new(&format!("{name}.lisp"), text)));
    let mut scenario = Scenario::read(Source::new("row.toml", ROW), files)?;
    changes.iter().try_for_each(|change| scenario.set(change))?;
    scenario.start(scenario.condition(None)?, 1, 0)
}

fn after(seconds: f64, changes: &[&str], own: &str) -> Simulation {
    let run = start(changes, own).and_then(|mut simulation| simulation.run_for(seconds).map(|()| simulation));
    let simulation = run.unwrap_or_else(|fault| panic!("{}", fault.one_line()));
    assert_eq!(simulation.outcome().warnings, [""; 0]);
    simulation
}

fn text(simulation: &Simulation) -> String {
    hypotheses(simulation).expect("there is a section")
}

fn metric(simulation: &Simulation, name: &str) -> Option<f64> {
    simulation.extension_metric(0, name)
}

fn room_of(simulation: &Simulation, x: f32, y: f32) -> String {
    let map = simulation.ground().map();
    map.room(map.room_at(Vec2::new(x, y)).expect("it is on the floor")).name.clone()
}

#[test]
fn what_the_side_cannot_perceive_changes_no_prediction() {
    let latest = |simulation: &Simulation| {
        let predictor =
            &simulation.extension::<crate::intent::Intent>().expect("there is a section").sides[0].predictor;
        (predictor.latest.clone(), text(simulation))
    };
    let team =
        ["agents.red.count=2", "agents.red.at={ each = ['west', [10.5, 1.5]] }", "agents.blue.rules='walker.lisp'"];
    let team = [&team[..], &["agents.red.goal.step={ each = [1, 2] }", "agents.green.at=[19.5, 1.5]"]].concat();
    let changed = |change| after(0.0, &[&team[..], &[change]].concat(), "");
    let mut usual = after(0.0, &team, "");
    let mut others = [
        "agents.red.at={ each = ['west', [18.5, 2.5]] }",
        "agents.red.speed={ each = [1, 3] }",
        "agents.red.grenades=7",
        "agents.red.senses.near=9",
        "agents.red.parameters.rt=3",
        "agents.red.rules=['walker.lisp', 'east.lisp', 'own.lisp']",
        "agents.green.at=[9.5, 2.5]",
    ]
    .map(changed);
    others[0].world_mut().body_mut(BodyId(1)).health = 0.0;
    let mut perceived = changed("agents.red.speed={ each = [1.3, 1] }");
    for _ in 0..8 {
        for simulation in others.iter_mut().chain([&mut usual, &mut perceived]) {
            simulation.run_for(1.0).expect("the rules are sound");
        }
        others.iter().enumerate().for_each(|(index, other)| assert!(latest(other) == latest(&usual), "change {index}"));
    }
    assert!(metric(&usual, "alerted_at").is_some() && latest(&perceived) != latest(&usual));
}

#[test]
fn a_sighting_names_the_plan_and_the_account_says_so() {
    assert!(text(&after(1.0, &[], "")).starts_with("red-1: unknown"));
    let simulation = after(7.0, &[], "");
    let (said, east) = (text(&simulation), room_of(&simulation, 19.5, 6.5));
    assert!(said.starts_with("red-1: east") && said.contains(&format!("into {east} (")), "{said}");
    assert!(said.lines().any(|line| line.contains("blue-1 saw them") && line.contains(": east +0.")), "{said}");
}

#[test]
fn ground_that_stays_empty_counts_against_a_plan() {
    let said = text(&after(9.0, &["agents.red.rules=['walker.lisp', 'closet.lisp']"], ""));
    let leader = said.lines().nth(2).expect("the hypotheses are listed");
    assert!(leader.ends_with("closet") && said.contains("found the ground in view empty: closet +"), "{said}");
}

#[test]
fn a_start_or_a_speed_outside_its_range_is_still_recognised() {
    let late = ["agents.red.goal.step=0", "orders.go={ to = 'red', at = 6, goal = { step = 1 } }"];
    for (seconds, changes) in [(14.0, &late[..]), (7.0, &["agents.red.speed=1.4"]), (12.0, &["agents.red.speed=0.6"])] {
        let simulation = after(seconds, changes, "");
        assert_eq!(metric(&simulation, "recognised"), Some(1.0), "{changes:?}: {}", text(&simulation));
    }
}

#[test]
fn a_behaviour_that_no_hypothesis_has_is_unknown() {
    let pacing = "(p out =goal> step 1 ?body> state free ==> =goal> step 2 +body> isa move x 1.5 y 8.5 pace run)
        (p back =goal> step 2 ?body> state free ==> =goal> step 1 +body> isa move x 6.5 y 8.5 pace run)";
    let changes = ["agents.red.rules=['walker.lisp', 'own.lisp']", "sides.blue.observe.everywhere=true"];
    assert!(metric(&after(15.0, &changes, pacing), "unknown") > Some(0.7));
}

#[test]
fn a_hypothesis_that_lacks_one_of_the_rule_files_is_not_the_truth() {
    let more = ["agents.red.rules=['walker.lisp', 'east.lisp', 'own.lisp']"];
    let simulation = after(7.0, &more, "(p rest =goal> step 2 ==> =goal> step 3)");
    assert!(text(&simulation).starts_with("red-1: east") && metric(&simulation, "recognised") == Some(0.0));
}

#[test]
fn a_question_that_reaches_past_the_horizon_is_refused() {
    let asker = "(define-model asker (p ask ?intent> state free buffer empty ==> +intent> kind room :ahead 60))";
    let mut simulation = start(&["agents.blue.rules='own.lisp'"], asker).expect("the rules are sound");
    simulation.run_for(1.0).expect("a refusal is no fault");
    assert!(simulation.outcome().warnings.iter().any(|line| line.contains("intent.horizon")));
}

#[test]
fn a_reporters_percepts_arrive_only_by_radio() {
    let talker = "(define-model talker (p report ?signal> state free ==> +signal> isa radio message report))";
    let alerted = |changes: &[&str]| metric(&after(8.0, changes, talker), "alerted_at");
    let direct = alerted(&[]).expect("it is seen");
    assert_eq!(alerted(&["intent.reporters='blue'"]), None);
    let reported = alerted(&["intent.reporters='blue'", "agents.blue.rules='own.lisp'"]).expect("it is reported");
    assert!((1.0..=2.5).contains(&(reported - direct)), "{direct} {reported}");
}

#[test]
fn the_buffer_answers_in_rooms_and_openings() {
    let asker = "(define-model asker (chunk-type notes step next door soon way) (goal-focus (isa notes step 1))
        (p ask =goal> step 1 ?intent> state free - buffer full ==> +intent> kind group known t > x 10 > chance 0.8)
        (p note =goal> step 1 =intent> beyond =room opening =door eta =eta
           ==> =goal> step 2 next =room door =door soon =eta +intent> kind room name =room > chance 0.8)
        (p check =goal> step 2 =intent> opening =door ==> =goal> step 3 +intent> kind opening name =door)
        (p end =goal> step 3 =intent> room =room ==> =goal> step 4 way =room))";
    let simulation = after(9.0, &["agents.blue.rules='own.lisp'"], asker);
    let noted = |slot| simulation.agents()[1].goal_slot(symbol_of(slot));
    assert!(noted("next").is(symbol_of(&room_of(&simulation, 19.5, 6.5))), "{}", text(&simulation));
    assert!(noted("way").is(symbol_of(&room_of(&simulation, 10.5, 6.5))));
    assert!(noted("soon").float().is_some_and(|seconds| (1.5..=4.0).contains(&seconds)));
}

#[test]
fn an_option_is_run_ahead_with_the_sides_own_rules() {
    let asker = "(define-model asker (chunk-type notes step order hold fire) (goal-focus (isa notes step 1))
        (p ask =goal> step 1 ?visual> unknown t ==> =goal> step 2 +intent> kind outcome :ahead 6)
        (p ask-again =goal> step 2 =intent> felled =n ==> =goal> step 3 hold =n +intent> kind outcome order t :ahead 6)
        (p note =goal> step 3 =intent> felled =n ==> =goal> step 4 fire =n)
        (p shoot =goal> order t ?weapon> state free ==> +weapon> isa fire at threat mode aimed))";
    let simulation = after(8.0, &["agents.blue.rules='own.lisp'"], asker);
    let [hold, fire] = ["hold", "fire"].map(|slot| simulation.agents()[1].goal_slot(symbol_of(slot)).float());
    assert!(hold == Some(0.0) && fire > Some(0.7) && simulation.hits().is_empty(), "{hold:?} {fire:?}");
}

#[test]
fn both_sides_predict_and_each_has_its_cloud() {
    let second =
        ["intent.red={ particles = 8, horizon = 2, models.plan.still.rules = [] }", "metrics.own='intent.red.unknown'"];
    let mut simulation = after(0.0, &second, "");
    simulation.record();
    simulation.run_for(8.0).expect("the rules are sound");
    assert!(text(&simulation).contains("as red see it\nblue-1: still") && simulation.metrics()["own"] < Some(1.0));
    let layers = simulation.recording("").expect("it was recorded").layers;
    for (name, agent) in [("particles of blue", 0), ("particles of red", 1)] {
        let shapes = layers.iter().find(|layer| layer.name == name).and_then(|layer| layer.frames.last());
        let Some(Shape::Cloud { points, .. }) = shapes.and_then(|frame| frame.shapes.first()) else { panic!("{name}") };
        let heaviest = points.iter().max_by(|a, b| a[2].total_cmp(&b[2])).expect("there are points");
        assert!(Vec2::new(heaviest[0], heaviest[1]).distance(simulation.position(agent)) < 2.0, "{name}: {points:?}");
    }
}

#[test]
fn rooms_and_openings_can_be_targets() {
    let unit = "['bundled:rules/intent/unit.lisp', 'bundled:rules/intent/go-to.lisp']";
    let section = format!(
        "intent={{ side = 'blue', targets = ['rooms', 'openings'], models.task.go = {{ rules = {unit}, goal.task = 'go-to', target = true }} }}"
    );
    let simulation = after(7.0, &[&section, "sides.blue.observe.everywhere=true"], "");
    let (said, east) = (text(&simulation), room_of(&simulation, 19.5, 6.5));
    assert!(said.lines().skip(2).take(3).any(|line| line.ends_with(&format!("to {east}"))), "{said}");
    assert!(said.contains("to opening-"), "{said}");
}

#[test]
fn faulty_keys_are_explained() {
    for (change, expected) in [
        ("intent.at='wets'", "there is no place or room `wets`"),
        ("intent.start=[9, 3]", "the earliest and the latest"),
        ("intent.particles=1", "do not cover 2 hypotheses"),
        ("intent.reporters='red'", "`red-1` is not of the side that predicts"),
        ("intent.vary={ ':dta' = [0.04, 0.06] }", "there is no parameter `dta`"),
        ("intent.blue.models={}", "has a predictor already"),
    ] {
        let fault = start(&[change], "").err().map(|fault| fault.one_line()).unwrap_or_default();
        assert!(fault.contains(expected), "{change}: {fault}");
    }
}
