//! `mindfield play`, with a script at the controls.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::{Running, Tab};
use crate::support::{Printed, mindfield};

const YARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/yard.toml");

fn start(options: &[&str]) -> (TempDir, Running) {
    let folder = tempfile::tempdir().unwrap();
    let running = Running::start(folder.path(), &[&["play", YARD, "--seed", "1", "--json"], options].concat());
    (folder, running)
}

fn begin(tab: &mut Tab) {
    tab.until(|message| message["banner"] == "Walk or click to begin");
    tab.send(json!("door"));
    tab.until(|message| message["banner"] == "");
}

fn time_of(message: &Value) -> f64 {
    message["turn"]["time"].as_f64().unwrap_or(-1.0)
}

/// All that blue's page is sent before the game is over.
fn told(red: &str) -> Vec<Value> {
    let (_folder, mut running) = start(&["--as", "blue-1", "--set", "end.time=0.5", "--set", red]);
    let mut tab = Tab::open(&running.address());
    let mut all = Vec::new();
    while let Some(message) = tab.next().filter(|message| message["replay"].is_null()) {
        match message["banner"].as_str() {
            Some("Walk or click to begin") => tab.send(json!("door")),
            // What a tab is sent again as it opens depends on real time.
            None if !all.contains(&message) => all.push(message),
            _ => {}
        }
    }
    all.sort_by(|a, b| time_of(a).total_cmp(&time_of(b)));
    all
}

#[test]
fn a_page_is_sent_the_same_wherever_an_unseen_opponent_is() {
    let behind_the_wall = told("agents.red.at=[14, 2.5]");
    assert_eq!(behind_the_wall.len(), 6);
    assert!(!json!(behind_the_wall).to_string().contains("red-1"));
    assert_eq!(told("agents.red.at=[17, 4]"), behind_the_wall);
    assert_eq!(told("agents.red.at=[1.5, 2.5]"), behind_the_wall, "red is at blue's back");
    let in_view = told("agents.red.at=[8, 2.5]").pop().unwrap();
    assert_eq!(in_view["turn"]["percepts"]["sightings"][0]["position"], json!([8.0, 2.5]));
    assert_eq!(in_view["turn"]["relations"], json!(["enemy"]));
}

#[test]
fn a_page_is_not_sent_the_places_of_another_side_or_where_it_starts() {
    let places = ["den=[14, 2.5]", "cache={at=[6, 2], side='red'}", "post={at=[8, 2], side='blue'}", "well=[7, 2]"];
    let changes = places.map(|place| format!("--set=places.{place}"));
    let mut options = vec!["--as", "blue-1", "--set", "agents.red.at='den'"];
    options.extend(changes.iter().map(String::as_str));
    let (_folder, mut running) = start(&options);
    let briefing = Tab::open(&running.address()).until(|message| message["briefing"].is_object());
    assert_eq!(briefing["briefing"]["map"]["places"], json!([["post", [8.0, 2.0]], ["well", [7.0, 2.0]]]));
}

#[test]
fn a_game_of_two_waits_for_a_closed_tab_and_repeats_exactly() {
    let (folder, mut running) =
        start(&["--as", "blue-1", "--as", "red-1", "--set", "end.time=600", "--tracks", "a.csv"]);
    let addresses = [running.address(), running.address()];
    let mut blue = Tab::open(&addresses[0]);
    assert_eq!(blue.until(|it| it["briefing"].is_object())["briefing"]["signals"], json!(["say message coming"]));
    blue.until(|message| message["banner"] == "Waiting for red-1 to open the page");
    let mut red = Tab::open(&addresses[1]);
    begin(&mut blue);
    blue.send(json!({ "steer": { "walk": [1, 0], "run": true, "aim": [7.0, 4.0] } }));
    blue.send(json!({ "signal": "radio message come x ? y ?" }));
    blue.send(json!({ "fire": { "mode": "hasty" } }));
    red.send(json!({ "stance": "prone" }));
    red.until(|message| message["turn"]["percepts"]["own"]["stance"] == "prone");
    drop(red);
    blue.until(|message| message["banner"] == "Waiting for red-1 to open the page");
    let mut red = Tab::open(&addresses[1]);
    assert!(time_of(&red.until(|message| message["turn"].is_object())) > 0.0);
    blue.until(|message| message["turn"]["messages"] == json!(["mate-1: coming"]));
    blue.until(|message| message["turn"]["percepts"]["own"]["position"][0].as_f64() > Some(8.5));
    blue.send(json!("quit"));
    let replay = blue.until(|message| message["replay"].is_object());
    assert_eq!(replay["replay"]["agents"][1]["mind"]["firings"][0][1], "obey");

    let played = running.printed();
    let ended: Value = serde_json::from_str(&played).unwrap();
    assert!((8.0..9.0).contains(&ended["agents"][0]["x"].as_f64().unwrap()), "blue stops at the wall: {played}");
    let again = || {
        let mut command = mindfield();
        command.current_dir(&folder).args(["play", "yard-game-1.json", "--json", "--tracks", "b.csv"]).assert()
    };
    assert_eq!(again().printed(), played);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("a.csv") == read("b.csv") && read("a.csv").contains("\nblue-1,player,0.0,3.0,2.5"));
    assert!(read("yard-game-1.html").contains("mindfield play yard-game-1.json"));
    let mut debugger = mindfield();
    debugger.current_dir(&folder).args(["repl", "yard-game-1.json"]).write_stdin("step\nback\nstep\n");
    assert!(debugger.assert().printed().contains("obey"));

    fs::write(folder.path().join("yard-game-1.json"), read("yard-game-1.json").replace("\"run\"", "\"creep\""))
        .unwrap();
    assert!(again().said(1).contains("has not come out as it was played"));
}

#[test]
fn a_game_that_is_ended_early_or_has_several_engagements_repeats_too() {
    let (folder, mut running) = start(&["--as", "blue-1", "--set", "end.time=1", "--set", "engagements=9"]);
    let mut tab = Tab::open(&running.address());
    for _ in 0..2 {
        tab.until(|message| message["banner"] == "Walk or click to begin");
        tab.send(json!({ "steer": { "walk": [0, 1], "run": false } }));
    }
    tab.until(|message| time_of(message) > 0.1);
    tab.send(json!("quit"));
    tab.until(|message| message["replay"].is_object());
    let again = mindfield().current_dir(&folder).args(["play", "yard-game-1.json", "--json"]).assert().printed();
    assert!(again == running.printed() && again.contains("\"finished\": false"), "{again}");
}

#[test]
fn a_game_of_version_3_repeats() {
    let printed = mindfield().args(["play", "tests/formats/runs/v3-game.json"]).assert().printed();
    assert!(printed.contains("mate-1"), "{printed}");
}

#[test]
fn a_wrong_start_is_explained() {
    for (words, hint) in [
        (&["hallway"][..], "add `--as` and one of attackers-1"),
        (&["hallway", "--as", "attackers"], "attackers-1 or attackers-2"),
        (&["hallway", "--as", "atackers-1"], "attackers-1"),
        (&["hallway", "--as", "attackers-1,attackers-1"], "given twice"),
        (&["counting", "--as", "a"], "is no scenario"),
        (&["hallway", "--as", "attackers-1", "--save", "README.md"], "exists"),
    ] {
        let said = mindfield().arg("play").args(words).assert().said(1);
        assert!(said.contains(hint), "{said}");
    }
}
