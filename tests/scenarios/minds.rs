//! A scenario's minds draw independently, perceive whatever their rules need, and change no file.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Printed, mindfield, stdout_of};

const FOLDER: &str = "tests/scenarios/files";

fn metrics(scenario: &str, options: &[&str]) -> Value {
    let json = stdout_of(&[&["sim", &format!("{FOLDER}/{scenario}.toml"), "--json"], options].concat());
    serde_json::from_str::<Value>(&json).unwrap()["metrics"].take()
}

#[test]
fn every_agent_trial_and_seed_has_draws_of_its_own() {
    for rules in ["draws-in-a-rule.lisp", "draws-on-loading.lisp", "draws-under-a-seed.lisp"] {
        let [a, b] = ["a", "b"].map(|group| format!("agents.{group}.rules={rules}"));
        let draws = |seed, trial| metrics("two-agents", &["--set", &a, "--set", &b, "--seed", seed, "--trial", trial]);
        let runs = [draws("1", "1"), draws("1", "2"), draws("2", "1")];
        let values = runs.iter().flat_map(|run| run.as_object().unwrap().values());
        let distinct: BTreeSet<_> = values.map(|value| value.as_f64().unwrap().to_bits()).collect();
        assert_eq!(distinct.len(), 12, "{rules}: {runs:?}");
        assert_eq!(draws("1", "2"), runs[1], "{rules}");
    }
}

#[test]
fn a_comment_changes_nothing_that_an_agent_perceives() {
    for condition in ["plain", "remark"] {
        let walked = metrics("senses", &["--condition", condition])["walked"].as_f64().unwrap();
        assert!((walked - 14.55).abs() < 0.01, "{condition}: {walked}");
    }
}

#[test]
fn a_mind_writes_and_deletes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["sent.toml", "deleter.lisp"] {
        fs::copy(format!("{}/{FOLDER}/{name}", env!("CARGO_MANIFEST_DIR")), folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let forms = "(with-open-file (s \"new.txt\" :direction :output) (print 1 s)) (delete-file \"sent.toml\")";
    let order = format!("orders.o={{ to = 'a', at = 0, eval = '{forms}' }}");
    for command in [&["check", "sent.toml"][..], &["sim", "sent.toml", "--set", &order], &["compare", "sent.toml"]] {
        mindfield().current_dir(folder.path()).args(command).assert().printed();
        assert_eq!(folder.path().read_dir().unwrap().count(), 3, "{command:?}");
    }
}

#[test]
fn an_empty_range_of_whole_numbers_is_refused() {
    let said = mindfield().args(["sim", &format!("{FOLDER}/no-integer.toml")]).assert().said(1);
    assert!(said.contains("no whole number lies in this range"), "{said}");
}

#[test]
fn a_building_is_not_cleared_while_a_defender_stands_outside() {
    let with = |defenders| {
        metrics("outside", &["--set", &format!("agents.defenders.count={defenders}"), "--set", "end.time=12"])
    };
    assert!(with(1)["cleared"] == 0.0 && with(1)["defenders_up"] == 1.0 && with(0)["cleared"] == 1.0);
}
