//! The predictor in whole simulations, with the bundled rule files.

use mindfield_embodied::symbol_of;
use mindfield_grammar::{Diagnostic, Source};

use super::prediction::Prediction;
use super::{Intent, hypotheses};
use crate::file::Files;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// `red` starts in the west. `near` and `far` lie due east of it, and `north` does not.
const FIELD: &str = r#"
version = 2
tick = 0.25
map.size = [400, 400]
places = { near = [200, 100], far = [380, 100], north = [20, 380] }
sides.blue = { enemies = "red", observe = { everywhere = true, noise = 0.5, every = 0.5 } }
metrics = { accuracy = "intent.accuracy", correct = "intent.correct", saved = "intent.saved" }
end.time = 1000

[agents.red]
rules = ["bundled:rules/intent/unit.lisp", "bundled:rules/intent/go-to.lisp"]
at = [20, 100]
goal = { task = "go-to", target = "near" }

[intent]
side = "blue"
targets = ["near", "far", "north"]
rules = "bundled:rules/intent/unit.lisp"
models.manoeuvre.go-to = { rules = "bundled:rules/intent/go-to.lisp", goal = { task = "go-to" }, target = true }
"#;

fn begin(mut scenario: Scenario, condition: Option<&str>, changes: &[&str]) -> Result<Simulation, Diagnostic> {
    changes.iter().try_for_each(|change| scenario.set(change))?;
    let simulation = scenario.start(scenario.condition(condition)?, 1, 0)?;
    assert_eq!(scenario.library().warnings().iter().map(Diagnostic::one_line).collect::<Vec<_>>(), [""; 0]);
    Ok(simulation)
}

/// The field with some keys changed, and with `own.lisp` at hand.
fn field(changes: &[&str], own: &str) -> Result<Simulation, Diagnostic> {
    let files = Files::holding([Source::new("own.lisp", own)]);
    begin(Scenario::read(Source::new("field.toml", FIELD), files)?, None, changes)
}

fn bundled(name: &str, condition: &str, changes: &[&str]) -> Result<Simulation, Diagnostic> {
    begin(Scenario::open(name)?, Some(condition), changes)
}

fn after(seconds: f64, simulation: Result<Simulation, Diagnostic>) -> Simulation {
    let run = simulation.and_then(|mut simulation| simulation.run_for(seconds).map(|()| simulation));
    let simulation = run.unwrap_or_else(|fault| panic!("{}", fault.one_line()));
    assert_eq!(simulation.outcome().warnings, [""; 0]);
    simulation
}

fn predictions(simulation: &Simulation) -> Vec<Prediction> {
    simulation.extension::<Intent>().expect("there is a section").sides[0].predictor.current().cloned().collect()
}

/// The first line of `hypotheses` for each group.
fn verdicts(simulation: &Simulation) -> Vec<String> {
    let text = hypotheses(simulation).expect("there is a section");
    text.lines().filter(|line| !line.starts_with(' ')).map(str::to_owned).collect()
}

fn metric(simulation: &Simulation, name: &str) -> f64 {
    simulation.metrics()[name].expect("it has a value")
}

#[test]
fn opponents_who_move_alike_but_hold_different_goals_get_identical_predictions() {
    for how in ["intent.method='best'", "intent.method='published'", "intent.search='clustered'"] {
        let [mut near, mut far] =
            ["near", "far"].map(|target| after(0.0, field(&[how, &format!("agents.red.goal.target='{target}'")], "")));
        for _ in 0..12 {
            [&mut near, &mut far].into_iter().for_each(|one| one.run_for(2.5).expect("the rules are sound"));
            assert_eq!(near.position(0), far.position(0));
            assert_eq!((predictions(&near), hypotheses(&near)), (predictions(&far), hypotheses(&far)));
        }
        let goal = |simulation: &Simulation| simulation.agents()[0].goal_slot(symbol_of("target"));
        assert_ne!(goal(&near), goal(&far));
        assert_eq!(predictions(&near)[0].named().collect::<Vec<_>>(), [0, 1], "{how}");
    }
}

#[test]
fn a_change_of_intent_is_noticed_sooner_than_by_the_published_method() {
    let changes = ["draw.out='column'", "draw.back='line'", "orders.turn.at=41"];
    let [best, published] = ["best", "published"].map(|method| after(49.0, bundled("intent", method, &changes)));
    assert!(verdicts(&best)[0].ends_with(": retreat line"), "{:?}", hypotheses(&best));
    assert!(verdicts(&published)[0].contains(": attack column, to target-"), "{:?}", hypotheses(&published));
    assert!(verdicts(&after(26.0, Ok(published)))[0].ends_with(": retreat line"));
}

#[test]
fn leader_speed_and_spacing_are_inferred() {
    let changes = ["draw.out='wedge'", "draw.spacing=5.8", "agents.red.speed=0.92"];
    let found = predictions(&after(30.0, bundled("intent", "best", &changes))).remove(0);
    assert!(found.leader == 0 && (found.values[0] - 0.92).abs() < 0.04 && (found.values[1] - 5.8).abs() < 0.2);
}

#[test]
fn a_behaviour_that_no_hypothesis_has_is_unknown() {
    assert!(metric(&after(40.0, bundled("intent", "unlisted", &[])), "unknown") > 0.7);
}

#[test]
fn units_are_regrouped_when_they_part() {
    let changes = ["agents.red.count=2", "agents.red.goal.target={ each = ['near', 'north'] }"];
    let together = after(4.0, field(&changes, ""));
    assert_eq!(verdicts(&together), ["red-1 red-2: unknown"]);
    let apart = verdicts(&after(20.0, Ok(together)));
    assert!(apart.len() == 2 && apart[1] == "red-2: go-to, to north", "{apart:?}");
}

#[test]
fn a_users_rule_file_becomes_a_hypothesis_by_being_listed() {
    let own = "(p head-south =goal> doing nil ==> =goal> doing move +body> isa move x 20 y 1)";
    let plays = "agents.red.rules=['bundled:rules/intent/unit.lisp', 'own.lisp']";
    let plays = [plays, "agents.red.goal={}"];
    assert_eq!(verdicts(&after(10.0, field(&plays, own))), ["red-1: unknown"]);
    let listed = after(20.0, field(&[plays[0], plays[1], "intent.models.manoeuvre.south.rules='own.lisp'"], own));
    assert!(verdicts(&listed) == ["red-1: south"] && metric(&listed, "accuracy") > 0.8);
}

#[test]
fn a_slip_in_a_hypothesis_is_reported() {
    let own = "(p dawdle =goal> doing nil ==> =goal> doing move +body> isa move x 20 y 1 speed -1)";
    let mut simulation = field(&["intent.models.manoeuvre.slow.rules='own.lisp'"], own).expect("it loads");
    simulation.run_for(10.0).expect("a malformed request is no error");
    let warnings = simulation.outcome().warnings;
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("in a hypothesis:") && only.contains("`speed`")),
        "{warnings:?}"
    );
}

#[test]
fn the_buffer_says_what_a_unit_does_and_where_it_will_be() {
    let own = "(define-model asker (chunk-type notes step what whither later) (goal-focus (isa notes step 1))
        (p ask =goal> step 1 ?intent> state free - buffer full ==> +intent> kind group known t :ahead 10)
        (p note =goal> step 1 =intent> manoeuvre =what target =place y =y ==> =goal> step 2 what =what whither =place later =y))";
    let changes = ["agents.blue={ rules = 'own.lisp', at = [300, 300] }", "agents.red.goal.target='north'"];
    let simulation = after(14.0, field(&changes, own));
    let noted = |slot| simulation.agents()[1].goal_slot(symbol_of(slot));
    assert!(noted("what").is(symbol_of("go-to")) && noted("whither").is(symbol_of("north")));
    assert!((noted("later").float().expect("it was noted") - simulation.position(0).y).abs() < 4.0);

    let mut unserved = field(&["agents.green={ rules = 'own.lisp', at = [300, 300] }"], own).expect("it is sound");
    unserved.run_for(1.0).expect("a failed request is no error");
    assert!(unserved.outcome().warnings[0].contains("there is no predictor"));
}

#[test]
fn every_search_names_a_target_that_then_falls() {
    for search in ["all-paths", "clustered", "headings"] {
        let search = format!("intent.search='{search}'");
        let simulation = after(25.0, field(&[&search, "intent.reach=5", "places.near=[50, 90]"], ""));
        assert_eq!((metric(&simulation, "correct"), metric(&simulation, "saved")), (1.0, 2.0 / 3.0), "{search}");
    }
}

#[test]
fn a_clone_predicts_the_same_and_the_replay_shows_it() {
    let mut simulation = after(0.0, bundled("intent", "best", &[]));
    simulation.record();
    let simulation = after(4.0, Ok(simulation));
    let [a, b] = [simulation.clone(), simulation].map(|one| after(5.0, Ok(one)));
    assert_eq!(predictions(&a), predictions(&b));
    let layers = a.recording("").expect("it was recorded").layers;
    assert_eq!((layers[0].frames.len(), layers[0].frames[2].shapes.len(), layers[1].series.len()), (3, 6, 9));
}

#[test]
fn observers_and_guards_act_on_predictions() {
    for attention in ["round-robin", "threat"] {
        assert!(predictions(&after(70.0, bundled("observers", attention, &[]))).len() >= 3, "{attention}");
    }
    assert_eq!(metric(&after(600.0, bundled("counter", "radar-anticipating", &[])), "stopped"), 1.0);
}

#[test]
fn faulty_sections_are_explained() {
    for (change, expected) in [
        ("intent.method='bset'", "there is no method `bset`"),
        ("intent.targets='nera'", "there is no place `nera`"),
        ("intent.targets=[]", "there are no targets to try"),
        ("intent.budget=2", "does not cover 3 hypotheses"),
        ("intent.window=0.2", "does not suit sightings"),
        ("intent.speed=[0, 1]", "factors from 0.01 to 100"),
        ("intent.vary.spacing=[6, 4]", "runs backwards"),
        ("intent.vary.spasing=[4, 6]", "`spasing`"),
        ("intent.models={}", "there are no models"),
    ] {
        let fault = field(&[change], "").err().map(|fault| fault.one_line()).unwrap_or_default();
        assert!(fault.contains(expected), "{change}: {fault}");
    }
}
