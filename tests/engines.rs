//! `mindfield mind`, and its logs in `sim` and the debugger.

use serde_json::Value;

use crate::support::{Printed, mindfield, stdout_of};

const LOG: &str = "tests/formats/engine-v1.jsonl";

#[test]
fn our_own_world_through_json_lines_gives_the_run_of_sim_and_a_log_that_plays_back() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("run.jsonl").display().to_string();
    assert!(stdout_of(&["mind", "--world", "hallway", "--seed", "2", "--log", &log]).starts_with("The same run"));
    let metrics = |arguments: &[&str]| serde_json::from_str::<Value>(&stdout_of(arguments)).unwrap()["metrics"].take();
    let (plain, logged) = (metrics(&["sim", "hallway", "--seed", "2", "--json"]), metrics(&["sim", &log, "--json"]));
    for name in ["duration", "entries", "entered_left", "withdrawals", "attacker_losses", "cleared"] {
        assert_eq!((&logged[name], plain[name].is_null()), (&plain[name], false), "{name}");
    }
    assert!(logged["friendly_fire"].is_null());
}

#[test]
fn each_line_is_answered_until_a_bad_one_which_is_named() {
    let lines = std::fs::read_to_string(LOG).unwrap() + "{\"position\": [1], \"heading\": 0}\n";
    let run = mindfield().arg("mind").write_stdin(lines.clone()).assert();
    let answers = String::from_utf8_lossy(&run.get_output().stdout).into_owned();
    assert_eq!(answers.lines().count(), lines.lines().count());
    assert!(answers.contains("\"fire\":{") && answers.lines().last().unwrap().starts_with("{\"error\":\"`position`"));
    assert!(run.said(1).contains(&format!("line {} of the input: `position`", lines.lines().count())));
}

#[test]
fn the_debugger_steps_through_a_log_and_back() {
    let commands = "break find-stranger\nbreak identify\nrun\nback\nrun\n";
    let printed = mindfield().args(["repl", LOG]).write_stdin(commands).assert().printed();
    assert!(printed.matches("identify is selected").count() == 2, "{printed}");
    let played = stdout_of(&["sim", LOG]);
    assert!(played.contains("down at 1.4 s") && played.contains("felled  1"), "{played}");
}
