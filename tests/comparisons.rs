//! `compare --without`, `--ablate`, and tables of pairings.

use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use crate::support::{Printed, mindfield};

const WALK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/comparisons/walk.toml");

fn run(command: &str, words: &str) -> Assert {
    mindfield().args([command, WALK]).args(words.split(' ')).assert()
}

fn compared(words: &str) -> Value {
    serde_json::from_str(&run("compare", &format!("{words} --json")).printed()).unwrap()
}

fn all<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn each_condition_is_followed_by_its_twin_on_the_same_seeds() {
    let result = compared("--without walker:GO-*,idle --without walker:idle");
    let names = ["plain", "plain without walker:GO-*,idle", "plain without walker:idle", "still"];
    assert_eq!(all(&result["conditions"], "name")[..4], names);
    let metres = |at: usize| &result["conditions"][at]["metrics"]["metres"];
    assert_eq!(metres(0), &compared("--condition plain")["conditions"][0]["metrics"]["metres"]);
    assert_eq!((&metres(1)["mean"], metres(2)), (&json!(0.0), metres(0)));
    assert_eq!(result["differences"][0]["metrics"]["moved"]["mean"], -1.0);
    assert_eq!(
        all(&result["without"], "productions"),
        [&json!(["go-east", "idle"]), &json!(["idle"]), &json!([]), &json!([])]
    );
}

#[test]
fn an_ablation_ranks_groups_and_productions_and_lists_what_never_fired() {
    let result = compared("--condition plain --ablate walker --metric metres");
    let ablation = &result["ablation"];
    let patterns = ["going", "decide", "go-east", "idle"].map(|name| json!([name]));
    assert_eq!(all(&ablation["effects"], "patterns"), patterns.each_ref());
    assert_eq!(all(&ablation["effects"], "firings"), [2.0, 1.0, 1.0, 1.0]);
    assert_eq!((&ablation["never_fired"], &ablation["comparisons"]), (&json!({"plain": ["unreachable"]}), &json!(4)));
    assert_eq!(result["conditions"], compared("--condition plain")["conditions"]);

    let (shared, alone) = (&ablation["effects"][1]["metrics"], compared("--condition plain --without walker:decide"));
    for metric in ["moved", "metres"] {
        let alone = &alone["differences"][0]["metrics"][metric];
        assert_eq!(shared[metric]["mean"], alone["mean"]);
        assert!(shared[metric]["high"].as_f64() > alone["high"].as_f64(), "{shared} {alone}");
    }
}

#[test]
fn a_report_links_a_difference_to_replays_and_to_commands_that_show_it() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("my report.html");
    let words =
        ["compare", WALK, "--condition", "plain", "--vary", "end.time=2", "--without", "walker:going", "--report"];
    mindfield().args(words).arg(&report).assert().printed();
    let page = std::fs::read_to_string(report).unwrap().replace("&quot;", "\"");
    assert!(page.contains("href=\"my%20report%2Ereplays/2.html\""), "{page}");
    assert!(page.contains("the distance moved by walker is above 1") && page.contains("metres (metres)"), "{page}");
    assert!(folder.path().join("my report.replays/2.html").is_file());
    let moved = page.split("<code>mindfield sim ").skip(1).take(2).map(|rest| {
        let words = shlex::split(rest.split_once(" --replay").unwrap().0).unwrap();
        serde_json::from_str::<Value>(&mindfield().args(["sim", "--json"]).args(words).assert().printed()).unwrap()
                ["metrics"]["moved"]
                .clone()
    });
    assert_eq!(moved.collect::<Vec<_>>(), [1.0, 0.0]);
}

#[test]
fn a_name_that_takes_nothing_out_is_refused() {
    for (command, words, cause) in [
        ("compare", "--without walker:decde", "did you mean `decide`"),
        ("compare", "--without walkr:decide", "did you mean `walker`"),
        ("compare", "--without decide", "WHO:PATTERN"),
        ("compare", "--condition still --ablate walker", "has no productions"),
        ("compare", "--ablate walker --metric meters", "did you mean `metres`"),
        ("sim", "--set without.walker=goign", "did you mean `going`"),
    ] {
        let said = run(command, words).said(1);
        assert!(said.contains(cause), "{words}: {said}");
    }
}

#[test]
fn conditions_that_are_split_by_a_key_make_a_table() {
    let text = run("compare", "--vary end.time=0.1,3").printed();
    let table: Vec<Vec<_>> = text
        .lines()
        .rev()
        .take(3)
        .map(|line| line.split_whitespace().filter(|it| !it.ends_with([',', ']'])).collect())
        .collect();
    assert_eq!(table, [vec!["still", "0.000", "0.000"], vec!["plain", "0.000", "1.00"], vec!["0.1", "3"]], "{text}");
}
