//! The intervals that `compare` and `sweep` give.

use serde_json::Value;

use super::*;

fn compare(folder: &TempDir, words: &str) -> Value {
    serde_json::from_str(&command(folder, &format!("compare {words} --json")).assert().printed()).unwrap()
}

fn ends(estimate: &Value) -> [f64; 2] {
    ["low", "high"].map(|end| estimate[end].as_f64().unwrap())
}

/// The report of a sweep.
fn page(folder: &TempDir, words: &str, more: &[&str]) -> String {
    sweep(folder, &format!("{words} --report page.html"), more).success();
    read(folder, "page.html")
}

#[test]
fn the_paired_interval_of_a_rare_event_has_width_and_covers_it() {
    let folder = folder();
    let interval = |seed| {
        ends(&compare(&folder, &format!("rare.toml --trials 20 --seed {seed}"))["differences"][0]["metrics"]["won"])
    };
    let intervals: Vec<_> = (1..=40).map(interval).collect();
    assert!(intervals.iter().all(|[low, high]| high - low > 0.1));
    assert!(intervals.iter().filter(|[low, high]| (low..=high).contains(&&0.05)).count() >= 36);
}

#[test]
fn a_metrics_range_does_not_come_from_the_sample() {
    let comparison = compare(&folder(), "coin.toml --seed 2 --trials 3");
    assert_eq!(ends(&comparison["conditions"][0]["metrics"]["secs"])[1], 1.05);
}

#[test]
fn a_sweep_gives_the_intervals_of_a_comparison() {
    let (folder, shared) = (folder(), "coin.toml --set metrics.shots={shots='a'} --seed 2");
    let page = page(&folder, shared, &["--runs", "12"]);
    let text = command(&folder, &format!("compare {shared} --trials 12")).assert().printed();
    let means = text.split("paired").next().unwrap().split("  ").map(str::trim).filter(|cell| cell.contains('['));
    let means: Vec<_> = means.map(|cell| cell.lines().next().unwrap()).collect();
    assert!(means.len() == 6 && means.iter().all(|mean| page.contains(mean)), "{means:?}");
}

#[test]
fn a_models_results_have_the_range_of_their_type_their_name_or_the_option() {
    let form =
        "(list :accuracy (- 1 (expt (random 1.0) 20)) :lapse nil :errors 0 :hits 20 :size 1.2e-6 :cost 0 :rt 0.5)";
    let page = page(&folder(), "model.lisp --runs 10 --range hits=0:20", &["--eval", form]);
    for wanted in [
        ", 1.00]<",
        "0.000 [0.000, 0.278]",
        "0.000 [0.000, 0.384]",
        ", 20.00]<",
        ">1.20e-6</td><td>0.00</td><td>0.500<",
    ] {
        assert!(page.contains(wanted), "{wanted}");
    }
}

#[test]
fn a_comparison_plots_metrics_over_a_varied_key_and_over_engagements() {
    let folder = folder();
    let words = "coin.toml --condition two --trials 4 --set engagements=2 --vary agents.a.count=1,3";
    let figures = compare(&folder, words)["figures"].as_array().unwrap().clone();
    let curve = |title: &str| figures.iter().find(|figure| figure["title"] == title).unwrap()["series"][0].clone();
    assert_eq!(curve("up by agents.a.count")["points"], serde_json::json!([[1.0, 1.0], [3.0, 3.0]]));
    let learning = curve("up by engagement");
    assert_eq!(learning["points"], serde_json::json!([[1.0, 1.0], [2.0, 1.0]]));
    // In one engagement it is a yes or no, with Wilson's interval for four of four.
    assert!((learning["intervals"][0][0].as_f64().unwrap() - 0.510).abs() < 1e-3);
}

#[test]
fn a_comparison_averages_the_figures_of_its_trials() {
    let folder = folder();
    let comparison = compare(&folder, "patrol --trials 2 --set end.time=200");
    let figures = comparison["figures"].as_array().unwrap();
    let curves = figures.iter().find(|figure| figure["title"] == "reliability by lap").unwrap()["series"].as_array();
    let mut ends =
        curves.unwrap().iter().filter_map(|it| it["intervals"].as_array()).flatten().flat_map(|it| [&it[0], &it[1]]);
    assert!(ends.clone().count() > 0 && ends.all(|end| (0.0..=1.0).contains(&end.as_f64().unwrap())));
}

#[test]
fn a_fit_says_how_many_runs_gave_no_number() {
    let folder = folder();
    write(&folder, "data.csv", "rt\n0.3\n");
    let mut fit = command(&folder, "fit task.lisp --data data.csv --vary *x*=0:1 --runs 8 --generations 5");
    let printed = fit.args(["--eval", "(list :rt (and (< (random 1.0) 0.5) *x*))"]).assert().printed();
    assert!(printed.contains("% gave no `rt`") && printed.contains(" n=") && printed.contains("--range"), "{printed}");
}
