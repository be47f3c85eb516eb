//! Tests of the `style` buffer, of its judges, and of the bundled scenarios that use them.

use mindfield_anticipation::style::{Method, Styles, WINDOWS, read_tracks};
use mindfield_grammar::{Diagnostic, Source};

use crate::file::Files;
use crate::outcome::Outcome;
use crate::scenario::Scenario;
use crate::tests::{FLOOR, curve_mean, goal, mean, metric, outcomes, run, scenario, start};

const YARD: &str = "map.size = [100, 20]\nplaces.far = [65, 10]\nend = { time = 200, when = 'style.arrived' }
                    style = { from = 'bundled:tracks/passers-by.csv', judge = 'a' }\nagents.a = { rules = 'a.lisp', at = [5, 10] }
                    metrics = { time = 'time', both = 'style.both' }\n";

/// Rules that make one request, and note how it ended.
fn asking(request: &str) -> String {
    format!(
        "(define-chunks shopper jogger commuter dancer there failed)
         (p ask =goal> step 1 ==> =goal> step 2 +style> isa imitate {request})
         (p arrive =goal> step 2 ?style> state free ?body> arrived t ==> =goal> step 3 note there)
         (p fail =goal> step 2 ?style> state error ==> =goal> step 3 note failed)"
    )
}

/// Some trials of each condition of a bundled scenario.
fn compare(name: &str, changes: &[&str], trials: usize) -> Vec<Vec<Outcome>> {
    let mut scenario = Scenario::open(name).expect("it is bundled");
    changes.iter().for_each(|change| scenario.set(change).expect("it is an assignment"));
    (0..scenario.conditions().len()).map(|condition| outcomes(&scenario, condition, 3, trials)).collect()
}

#[test]
fn a_style_sets_the_pace_and_alpha_trades_it_for_haste() {
    let seconds = |request, tick| {
        let simulation = run(&format!("tick = {tick}\n{YARD}"), &[&asking(request)]);
        metric(&simulation, "time").expect("time passes")
    };
    for tick in [0.1, 0.3, 2.0] {
        assert!((35.0..50.0).contains(&seconds("to far style commuter", tick)), "{tick}");
    }
    assert!(seconds("to far style shopper", 0.1) > 70.0);
    assert!(seconds("to far style \"Shopper\" alpha 0", 0.1) < 25.0);
}

#[test]
fn an_imitator_finds_its_way_through_doors_and_its_rules_hear_of_the_arrival() {
    let text =
        format!("style.from = 'bundled:tracks/passers-by.csv'\nagents.a = {{ rules = 'a.lisp', at = 'B' }}\n{FLOOR}");
    for style in ["shopper", "jogger", "nil"] {
        let simulation = run(&text, &[&asking(&format!("to d style {style}"))]);
        assert_eq!(goal(&simulation, 0, "note"), "there", "{style}");
        let end = simulation.ground().map().mark("D").expect("the floor has this mark");
        assert!(simulation.position(0).distance(end) < 0.8, "{style}");
    }
}

#[test]
fn a_request_to_the_body_takes_the_legs_back() {
    let stop = "(p stop =goal> other nil ?body> doing imitate moving t ==> =goal> other t +body> isa stop)";
    let simulation = run(YARD, &[&(asking("to far style jogger") + stop)]);
    assert!(simulation.position(0).x < 6.5);
    assert_eq!((goal(&simulation, 0, "other").as_str(), metric(&simulation, "both")), ("t", Some(0.0)));
}

#[test]
fn a_request_that_cannot_be_met_fails_and_a_malformed_one_is_explained() {
    let walled =
        "map.grid = '''\n#######\n#A.#.B#\n#######'''\nagents.a = { rules = 'a.lisp', at = 'A' }\nend.time = 2\n";
    let learned = format!("{walled}style.from = 'bundled:tracks/passers-by.csv'");
    for (text, request, warning) in [
        (learned.as_str(), "to b", ""),
        (&learned, "to a style dancer", "no style named `dancer`"),
        (&learned, "to a alpha 2", "its `alpha` is `2`"),
        (&learned, "style jogger", "its `to` is `nil`"),
        (walled, "to a", "no style has been learned"),
    ] {
        let mut simulation = start(text, &[&asking(request)]);
        simulation.run().expect("a failed request is no fault");
        let warnings = simulation.outcome().warnings.join("\n");
        assert_eq!(goal(&simulation, 0, "note"), "failed", "{request}");
        assert!(warnings.contains(warning) && warnings.is_empty() == warning.is_empty(), "{warnings}");
    }
}

#[test]
fn a_faulty_section_is_refused_with_its_cause() {
    for (section, cause) in [
        ("from = 'bundled:imitate.toml'", "cannot itself learn styles"),
        ("from = 'bundled:tracks/passers-by.csv', alpha = 1.5", "a number from 0 to 1"),
        ("from = 'bundled:tracks/passers-by.csv', trade_off = 0.5", "nobody is judged"),
        ("from = 'bundled:tracks/passers-by.csv', method = 'bets'", "bets"),
        ("judge = 'everyone'", "`from` is missing"),
    ] {
        let started = scenario(&format!("map.size = [9, 9]\nstyle = {{ {section} }}"), &[])
            .and_then(|scenario| scenario.start(scenario.condition(None)?, 1, 0));
        let fault = started.err().map(|fault| fault.one_line()).unwrap_or_default();
        assert!(fault.contains(cause), "{section}: {fault}");
    }
}

#[test]
fn a_style_file_serves_as_its_tracks_do() {
    let table = Files::default().open("bundled:tracks/passers-by.csv", "csv").expect("it is bundled");
    let styles = read_tracks(&table).and_then(|tracks| Styles::learn(&tracks, Method::Best)).expect("they are sound");
    let metrics = |change| {
        let files = Files::holding([Source::new("saved.json", &styles.to_json())]);
        let mut scenario = Scenario::read(files.open("civilians", "toml")?, files)?;
        [change, "end.time=40"].into_iter().try_for_each(|change| scenario.set(change))?;
        Ok::<_, Diagnostic>(outcomes(&scenario, 0, 1, 1).remove(0).metrics)
    };
    let from_tracks = metrics("style.method=best").expect("the scenario is sound");
    assert!(from_tracks["in_style"] > Some(0.8) && from_tracks["errands"] > Some(0.0));
    assert_eq!(metrics("style.from=saved.json"), Ok(from_tracks));
}

#[test]
fn each_posture_takes_each_of_sixty_routes_once() {
    let scenario = Scenario::open("crossing").expect("it is bundled");
    let crossings = (0..300).map(|trial| {
        let simulation = scenario.start(&scenario.conditions()[0], 1, trial).expect("it is sound");
        let body = &simulation.world().bodies()[0];
        format!("{:?} {} {:.2}", simulation.agents()[0].class(), body.position(), body.heading)
    });
    assert_eq!(crossings.collect::<std::collections::BTreeSet<_>>().len(), 300);
}

#[test]
fn postures_are_told_apart_on_unseen_routes() {
    let trials = &compare("postures", &["style.trials=40"], 10)[0];
    assert!(mean(trials, "accuracy") >= 0.85 && mean(trials, "published_accuracy") < 0.7);
    let [short, long] = [0, 4].map(|window| curve_mean(trials, "best classifier", WINDOWS[window]));
    assert!(short + 0.1 < long);
}

#[test]
fn the_best_imitator_passes_for_each_posture_on_time_unless_it_hurries() {
    let conditions = compare("imitate", &["style.trials=30", "style.trade_off=0"], 5);
    let (published, best) = (&conditions[0], &conditions[1]);
    assert!(mean(best, "both") >= 0.9 && mean(best, "second_opinion") >= 0.8);
    assert!(mean(published, "both") <= 0.6);
    assert!(curve_mean(best, "on time", 0.0) == 1.0 && curve_mean(best, "in style", 0.0) <= 0.4);
}
