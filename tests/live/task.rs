//! A laboratory task with a script in a person's place, and with nobody there.

use serde_json::json;

use super::client::{Running, Tab};
use crate::support::{Printed, mindfield, run_text};

pub const LETTERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/letters.lisp");

#[test]
fn responses_reach_the_monitors_and_the_table_with_the_times_that_the_page_gives() {
    let folder = tempfile::tempdir().unwrap();
    let trials = "(progn (trial \"K\" t) (trial \"D\" t))";
    let mut running = Running::start(folder.path(), &["run", LETTERS, "--eval", trials, "--responses", "r.csv"]);
    let mut tab = Tab::open(&running.address());
    for (letter, key, after) in [("K", "k", 70_000), ("D", "space", 20_000)] {
        let shown = tab.until(|message| message["windows"][0]["items"][0]["text"] == letter);
        tab.send(json!({ "screen": 1000, "after": 0, "key": "unshown" }));
        tab.send(json!({ "screen": shown["screen"], "after": after, "key": key }));
        let shown = tab.until(|message| message["windows"][0]["items"][0]["shape"] == "button");
        tab.send(json!({ "screen": shown["screen"], "after": 0, "click": ["Letters", [510, 550]] }));
    }
    assert_eq!(std::iter::from_fn(|| tab.next()).count(), 0);
    let printed = running.printed();
    let times: Vec<f64> = printed.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    assert!(printed.starts_with("K k ") && printed.contains("\nD space "), "{printed}");
    assert_eq!(times.iter().map(|time| (time / 1e4).round()).collect::<Vec<_>>(), [7.0, 2.0]);
    let table = std::fs::read_to_string(folder.path().join("r.csv")).unwrap();
    let without_time = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        [&cells[..2], &cells[3..]].concat().join(",")
    };
    let rows = ["1,,key,k,,", "1,,click,index,510,550", "2,,key,space,,", "2,,click,index,510,550"];
    assert!(table.starts_with("run,model,time,kind,response,x,y\n"));
    assert_eq!(table.lines().skip(1).map(without_time).collect::<Vec<_>>(), rows);
}

#[test]
fn a_task_that_waits_for_nobody_is_stopped() {
    for wait in ["(while t (process-events))", "(let ((start (get-time nil))) (while (= start (get-time nil))))"] {
        let said = run_text(&format!("(open-exp-window \"t\") {wait}"), &[]).said(1);
        assert!(said.contains("waits for a person, and none is there") && said.contains("model.lisp"), "{said}");
    }
    let unseen = run_text("(open-exp-window \"t\" :visible nil) (while t (process-events))", &["--person"]);
    assert!(unseen.said(1).contains("shows them nothing"));
    assert!(run_text("(visible-virtuals-available?)", &[]).said(0).contains("no person is there"));
    let mut sweep = mindfield();
    sweep.args(["sweep", LETTERS, "--eval", "(trial \"K\" t)", "--runs", "1"]).env("MINDFIELD_PERSON", "1");
    assert!(String::from_utf8_lossy(&sweep.output().unwrap().stderr).contains("waits for a person"));
}

#[test]
fn a_model_that_runs_between_calls_is_left_alone() {
    let task = "(define-model m (sgp :v nil)) (open-exp-window \"t\")
                (dotimes (i 3) (dotimes (j 40000) (process-events)) (run-full-time 1))";
    run_text(task, &[]).success();
}
