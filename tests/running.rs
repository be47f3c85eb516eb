//! `mindfield run`: its options, its warnings, and how it ends.

mod variables;

use crate::support::{Printed, mindfield, run_text as run, stdout_of};

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn printed(model: &str, options: &[&str]) -> String {
    run(model, options).printed()
}

fn complaint(model: &str, options: &[&str]) -> String {
    run(model, options).said(1)
}

#[test]
fn a_bundled_model_runs_by_its_name() {
    assert!(stdout_of(&["run", "counting"]).contains("PRODUCTION-FIRED FINISH"));
}

#[test]
fn a_warning_gives_its_place_and_a_suggestion_and_strict_makes_it_an_error() {
    let model = "(define-model m\n  (sgp :anss 0.3))\n(princ 'went-on)";
    let lenient = run(model, &[]).success();
    let warning = text(&lenient.get_output().stderr);
    assert!(warning.contains("model.lisp:2:8") && warning.contains("did you mean `:ans`?"), "{warning}");
    assert_eq!(text(&lenient.get_output().stdout), "WENT-ON");
    assert!(complaint(model, &["--strict"]).contains("there is no parameter `:anss`"));
}

#[test]
fn set_overrides_the_model_and_survives_reset() {
    let model =
        "(define-model m (sgp :esc t :ans 0.1)) (reset) (reset) (sgp :ans 0.2) (princ (get-parameter-value :ans))";
    assert_eq!(printed(model, &["--set", ":ans=0.3"]), "0.3");
    assert!(complaint(model, &["--set", ":ans=-1"]).contains("a number above 0"));
    assert!(complaint(model, &["--set", ":nas=1"]).contains("did you mean"));
}

#[test]
fn trace_json_has_a_line_for_each_event_even_with_the_trace_off() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("trace.jsonl");
    mindfield().args(["run", "counting", "--set", ":v=nil", "--trace-json"]).arg(&file).assert().success();
    let lines = std::fs::read_to_string(file).unwrap();
    let events: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = events.iter().find(|event| event["event"] == "production-fired").unwrap();
    let expected = serde_json::json!({
        "time": 0.05, "model": "counting", "module": "procedural", "event": "production-fired",
        "details": "PRODUCTION-FIRED RECALL-NEXT", "level": "low",
    });
    assert_eq!(*first, expected);
}

#[test]
fn a_loop_that_takes_no_time_is_stopped_and_its_rules_are_named() {
    let model = "(define-model m (sgp :v nil :dat 0) (chunk-type g at)
        (p ping =goal> at 1 ==> =goal> at 2) (p pong =goal> at 2 ==> =goal> at 1) (goal-focus (at 1))) (run 1)";
    assert!(complaint(model, &[]).contains("repeat without end: `ping`, `pong`"));
}

#[test]
fn timeout_bounds_lisp_and_runs_alike() {
    for model in ["(loop)", "(define-model m (sgp :v nil) (p spin ==>)) (run 1e9)"] {
        assert!(complaint(model, &["--timeout", "0.2"]).contains("--timeout"));
    }
}

#[test]
fn a_run_inside_a_run_is_refused() {
    let model = "(define-model m (p again ==> !eval! (run 1))) (run 1)";
    assert!(complaint(model, &[]).contains("cannot start inside another run"));
}

#[test]
fn every_fault_of_a_production_is_reported_and_the_model_goes_on_without_it() {
    let model = "(define-model m (chunk-type g a)\n(p bad =gaol> a 1 ==> +retrieval> :recently-retreived nil))
        (princ (all-productions))";
    let outcome = run(model, &[]).success();
    let warnings = text(&outcome.get_output().stderr);
    assert!(warnings.contains("did you mean `goal`?") && warnings.contains("`:recently-retrieved`"), "{warnings}");
    assert_eq!(text(&outcome.get_output().stdout), "NIL");
}

#[test]
fn the_bold_response_is_act_rs_to_within_a_rounding() {
    let case = "tests/conformance/extensions/module-demand.lisp";
    let table = stdout_of(&["run", case, "--eval", "(predict-bold-response)"]);
    let row = table.lines().find(|line| line.trim_start().starts_with("6.750")).unwrap();
    let ours: Vec<f64> = row.split_whitespace().map(|cell| cell.parse().unwrap()).collect();
    let theirs = [6.75, 0.568, 0.081, 0.0, 0.049, 0.414];
    assert!(ours.len() == 6 && ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() < 0.0015), "{row}");
}

#[test]
fn a_model_gives_the_same_run_however_it_was_saved() {
    let folder = tempfile::Builder::new().prefix("my étude ").tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    let model = format!("; café\n{}\n(princ \"é\")\n", include_str!("../models/counting.lisp"));
    let run = |saved: &[u8]| {
        let [task, model] = ["task.lisp", "parts/modèle 1.lisp"].map(|name| folder.path().join(name));
        std::fs::write(&task, "(load \"parts/modèle 1.lisp\")").and(std::fs::write(model, saved)).unwrap();
        mindfield().arg("run").arg(task).assert().stderr("").printed().to_lowercase()
    };
    let expected = run(model.as_bytes());
    assert!(expected.contains("production-fired finish") && expected.ends_with('é'), "{expected}");
    for saved in [
        model.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{}", model.trim_end().replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{model}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        model.chars().map(|letter| letter as u8).collect(),
        model.replace("  ", "\t").to_uppercase().into_bytes(),
    ] {
        assert_eq!(run(&saved), expected);
    }
}
