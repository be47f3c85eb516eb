//! `sim`, `compare` and `new`, as a user calls them.

mod inputs;
mod minds;

use crate::support::{Printed, mindfield, stdout_of};

#[test]
fn a_seed_repeats_a_run_and_another_changes_it() {
    let run = |seed| stdout_of(&["sim", "hallway", "--seed", seed]).split_once('\n').map(|(_, rest)| rest.to_owned());
    assert_eq!(run("1"), run("1"));
    assert_ne!(run("1"), run("2"));
}

#[test]
fn compare_gives_the_same_bytes_on_one_thread_and_on_two() {
    let run = |threads| stdout_of(&["compare", "hallway", "--trials", "4", "--json", "--threads", threads]);
    let json = run("1");
    assert_eq!(json, run("2"));
    let result: serde_json::Value = serde_json::from_str(&json).expect("it is JSON");
    let (first, duration) = (&result["conditions"][0], &result["conditions"][0]["metrics"]["duration"]);
    assert!(first["trials"] == 4 && first["name"].is_string());
    assert!(
        duration["low"].as_f64() <= duration["mean"].as_f64() && duration["mean"].as_f64() <= duration["high"].as_f64()
    );
}

#[test]
fn a_copied_scenario_runs_as_the_bundled_one_and_is_never_overwritten() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let study = folder.path().join("my étude").display().to_string();
    stdout_of(&["new", &study, "--from", "hallway"]);
    assert_eq!(stdout_of(&["sim", &format!("{study}/hallway.toml")]), stdout_of(&["sim", "hallway"]));
    mindfield().args(["new", &study]).assert().code(1);
}

#[test]
fn trials_and_tracks_are_written_as_inert_csv() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = |name: &str| folder.path().join(name).display().to_string();
    let text = "version = 1\r\nmap.size = [9, 9]\r\nagents.a = { at = [2, 3], class = '@home' }\r\nend.time = 0.5\r\n[conditions.'=1+1']";
    std::fs::write(path("s.toml"), format!("\u{feff}{text}")).expect("the folder is writable");
    stdout_of(&[
        "compare",
        &path("s.toml"),
        "--trials",
        "1",
        "--csv",
        &path("rows.csv"),
        "--tracks",
        &path("tracks.csv"),
    ]);
    let read = |name| std::fs::read_to_string(path(name)).expect("it was written");
    assert_eq!(read("rows.csv"), "condition,seed,trial,duration\n'=1+1,1,1,0.5\n");
    assert_eq!(
        read("tracks.csv"),
        "track,class,t,x,y\n'=1+1/1/a-1,'@home,0.0,2.0,3.0\n'=1+1/1/a-1,'@home,0.5,2.0,3.0\n"
    );
}

#[test]
fn a_slip_on_the_command_line_gets_the_nearest_name() {
    for (arguments, expected) in [
        (&["sim", "halway"][..], "did you mean `hallway`?"),
        (&["sim", "hallway", "--condition", "emty"], "did you mean `empty`?"),
        (&["compare", "hallway", "--set", "end.tmie=3"], "did you mean `time`?"),
        (&["compare", "hallway", "--vary", ":esg=1,2"], "did you mean `egs`?"),
        (&["compare", "hallway", "--csv", "no/such/folder.csv"], "cannot write"),
    ] {
        assert!(mindfield().args(arguments).assert().stdout("").said(1).contains(expected), "{arguments:?}");
    }
}
