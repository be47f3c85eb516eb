//! `mindfield fit`: what it recovers, and the shapes of data that it reads.

mod pairing;
mod samples;

use assert_cmd::assert::Assert;
use serde_json::Value;

use crate::support::{Printed, mindfield, stdout_of};

#[test]
fn known_parameters_of_the_bundled_memory_model_are_recovered() {
    let folder = tempfile::tempdir().unwrap();
    let [data, page] = ["data.csv", "fit.html"].map(|name| folder.path().join(name).display().to_string());
    let truth = [(":rt", -0.7, [-3.0, 1.0]), (":ans", 0.45, [0.0, 1.0]), (":lf", 0.8, [0.1, 2.0])];
    let set = truth.map(|(name, value, _)| format!("--set={name}={value}"));
    let making = ["sweep", "forgetting", "--eval", "(experiment 300)", "--seed", "99", "--csv", &data];
    mindfield().args(making).args(set).assert().success();

    let vary = truth.map(|(name, _, [low, high])| format!("--vary={name}={low}:{high}"));
    let fitting = ["fit", "forgetting", "--eval", "(experiment 60)", "--runs", "1", "--generations", "20", "--json"];
    let arguments = fitting.into_iter().chain(["--data", &data, "--report", &page]).chain(vary.iter().map(|it| &**it));
    let fit: Value = serde_json::from_str(&stdout_of(&arguments.collect::<Vec<_>>())).unwrap();
    for (name, value, [low, high]) in truth {
        assert!((fit["parameters"][name].as_f64().unwrap() - value).abs() < 0.1 * (high - low), "{fit:#}");
    }
    assert!(fit["rmse"].as_f64().unwrap() < 0.1 && fit["correlation"].as_f64().unwrap() > 0.98, "{fit:#}");
    assert!(std::fs::read_to_string(page).unwrap().contains("latency: model against data"));
}

/// Fits `*a*`, between 0 and 10, in a file that defines no model.
fn fit(form: &str, data: &str, more: &[&str]) -> Assert {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("line.lisp"), "(defvar *a* 0) (defvar *x* 1)").unwrap();
    std::fs::write(folder.path().join("data.csv"), data).unwrap();
    let mut command = mindfield();
    command.current_dir(folder.path()).args(["fit", "line.lisp", "--data", "data.csv", "--runs", "1", "--eval", form]);
    if !more.contains(&"--generations") {
        command.args(["--generations", "20"]);
    }
    command.args(["--vary", "*a*=0:10"]).args(more).assert()
}

fn found(form: &str, data: &str, more: &[&str]) -> Value {
    serde_json::from_slice(&fit(form, data, &[more, &["--json"]].concat()).success().get_output().stdout).unwrap()
}

#[test]
fn data_of_every_shape_are_matched_with_the_results() {
    let (list, named) = ("(list *a* (* 2 *a*))", "(list :near *a* :far (* 2 *a*))");
    for (form, data, more) in [
        (list, "distance,seconds\nnear,3\nfar,6\n", &[][..]),
        (list, "seconds\n3\n6\n", &[]),
        (list, "x,y\n1,3\n2,6\n", &[]),
        (list, "mean,sd\n3,1\n6,1\n", &["--column", "Mean"]),
        (list, "\u{feff}distance;seconds\r\nnear;3,0\r\nfar;6,0\r\n", &[]),
        (list, "subject,distance,value\n1,near,2\n1,far,5\n2,near,4\n2,far,7\n3,near,NA\n3,far,\n", &[]),
        (named, "Far,Near\n5,2\n7,4\n", &[]),
        (named, "measure,mean\nfar,6\nnear,3\n", &[]),
        ("(* *a* *x*)", "*x*,seconds\n2,6\n1,3\n", &[]),
    ] {
        let fit = found(form, data, more);
        assert!((fit["parameters"]["*a*"].as_f64().unwrap() - 3.0).abs() < 0.1, "{data}: {fit:#}");
    }
}

#[test]
fn the_result_does_not_depend_on_the_threads_and_failed_runs_are_steered_round() {
    let form = "(if (> *a* 6) (error \"too much\") (+ *a* (random 0.1)))";
    let [one, two] = ["1", "2"].map(|threads| found(form, "value\n4\n", &["--threads", threads]));
    assert_eq!(one, two);
    assert!(one["failed_runs"].as_u64() > Some(0) && (one["parameters"]["*a*"].as_f64().unwrap() - 4.0).abs() < 0.2);
}

#[test]
fn a_step_keeps_values_on_it_and_a_bound_that_is_reached_is_reported() {
    let fit = found("(list *a* (length (make-list *x*)))", "value\n12\n4\n", &["--vary", "*x*=1:9:1"]);
    assert_eq!((fit["parameters"]["*x*"].as_f64(), &fit["at_bound"]), (Some(4.0), &serde_json::json!(["*a*"])));
}

#[test]
fn data_that_do_not_go_with_the_model_are_refused() {
    for (data, more, expected) in [
        ("seconds\n1\n2\n4\n", &[][..], "3 rows of `seconds` for 2 results"),
        ("seconds\n1\nslow\n", &[], "slow"),
        ("seconds\n1\ninf\n", &[], "inf"),
        ("seconds\n1\n3\n", &["--report", "data.csv"], "would replace"),
        ("seconds\n", &[], "data.csv"),
        ("seconds\n1\n2\n", &["--column", "second"], "did you mean `seconds`?"),
        ("seconds\n1\n2\n", &["--vary", ":rt=1:0"], "a lower and a higher bound"),
        ("seconds\n1\n2\n", &["--vary", ":ans=-1:1"], "`:ans` cannot be"),
    ] {
        let said = fit("(list *a* 1)", data, more).said(1);
        assert!(said.contains(expected), "{data}: {said}");
    }
}

#[test]
fn a_key_without_an_effect_gets_no_value() {
    let more = ["--vary", "*x*=0:1"];
    let form = "(list :used *a* :other *x*)";
    let result = found(form, "used\n3\n", &more);
    assert_eq!((&result["parameters"]["*x*"], &result["no_effect"]), (&Value::Null, &serde_json::json!(["*x*"])));
    assert!((result["parameters"]["*a*"].as_f64().unwrap() - 3.0).abs() < 0.1, "{result:#}");
    assert_eq!(result["at_bound"], serde_json::json!([]));
    assert!(fit(form, "used\n3\n", &more).printed().contains("`*x*` has no effect"));
    assert_eq!(found("1", "value\n3\n", &[])["settled"], false);
}

#[test]
fn a_stretch_over_which_a_key_changes_nothing_is_reported() {
    let result = found("(max *a* 5.5)", "value\n5.5\n", &[]);
    let [low, high] = [0, 1].map(|end| result["equally_good"]["*a*"][end].as_f64().unwrap());
    assert!(low < 0.1 && (5.0..=5.5).contains(&high), "{result:#}");
}

#[test]
fn a_result_that_is_always_nil_is_false_unless_it_is_a_number_elsewhere() {
    let result = found("(list :rt *a* :lapse (> *a* 20))", "rt,lapse\n3,0\n", &[]);
    assert_eq!(result["measures"][1]["points"][0]["model"]["mean"], 0.0, "{result:#}");
    let result = found("(list :recalled (> *a* 2))", "recalled\nFALSE\n", &[]);
    assert!(result["parameters"]["*a*"].as_f64().unwrap() <= 2.0 && result["rmse"] == 0.0, "{result:#}");
    // No answer is not an answer in no time.
    let result = found("(list :rt (if (> *a* 6) (/ *a* 10)))", "rt\n0.1\n", &[]);
    assert!((6.0..6.5).contains(&result["parameters"]["*a*"].as_f64().unwrap()), "{result:#}");
}

#[test]
fn a_fit_whose_runs_mostly_fail_says_so_and_fails() {
    let form = "(if (< (random 1.0) 0.8) (error \"no answer\") *a*)";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.lisp"), "(defvar *a* 0)").unwrap();
    std::fs::write(folder.path().join("a.csv"), "value\n3\n").unwrap();
    let arguments = ["fit", "a.lisp", "--eval", form, "--data", "a.csv", "--vary", "*a*=0:9", "--generations", "1"];
    let ended = mindfield().current_dir(folder.path()).args(arguments).assert();
    assert!(String::from_utf8_lossy(&ended.get_output().stdout).contains("fresh runs, of which"));
    assert!(ended.said(1).contains("most runs fail"));
}

#[test]
fn a_scenario_s_columns_are_its_keys_or_its_metrics() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.lisp"), "(define-model m)").unwrap();
    let scenario = "version = 1\nmap.size = [9, 9]\nend.time = 1\nagents.a = { rules = 'a.lisp', at = [2, 3] }\n\
                    [metrics]\n'run.length' = 'time'";
    std::fs::write(folder.path().join("s.toml"), scenario).unwrap();
    let fit = |data: &str| {
        std::fs::write(folder.path().join("a.csv"), data).unwrap();
        let arguments = ["fit", "s.toml", "--data", "a.csv", "--vary", "end.time=1:5:1", "--runs", "1", "--json"];
        mindfield().current_dir(folder.path()).args(arguments).args(["--generations", "3"]).assert()
    };
    let result: Value = serde_json::from_str(&fit("agents.a.count,run.length\n1,3\n2,3\n").printed()).unwrap();
    assert_eq!(
        (&result["parameters"]["end.time"], &result["pairing"][1]["labels"]["agents.a.count"]),
        (&3.0.into(), &"2".into())
    );
    assert!(fit("agents.a.cuont,run.length\n1,3\n2,3\n").said(1).contains("cuont"));
}
