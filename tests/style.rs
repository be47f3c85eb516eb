//! `mindfield style`, on `tracks/gaits.csv`: made-up tracks of three gaits.

use std::fs;

use serde_json::Value;

use crate::support::{Printed, mindfield, stdout_of};

const GAITS: &str = "tests/tracks/gaits.csv";
const TEXT: &str = include_str!("tracks/gaits.csv");

/// A folder that holds the styles learned from the gaits, and a file with this text.
fn folder_with(tracks: &str) -> (tempfile::TempDir, [String; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["style.json", "my tracks.csv"].map(|name| folder.path().join(name).display().to_string());
    stdout_of(&["style", "learn", GAITS, "-o", &paths[0]]);
    fs::write(&paths[1], tracks).unwrap();
    (folder, paths)
}

fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&stdout_of(&[&["style"], arguments, &["--json"]].concat())).unwrap()
}

#[test]
fn learning_cross_validates_and_ranks_features() {
    let report = json(&["learn", GAITS, "--classes", "Stroll,sneak"]);
    assert_eq!(report["confusion"], serde_json::json!([[6, 0], [0, 6]]));
    assert_eq!(report["balanced_accuracy"], 1.0);
    assert!(report["features"][0]["bhattacharyya"].as_f64().unwrap() < 0.01);
    let published = json(&["learn", GAITS, "--classes", "stroll,sneak", "--method", "published"]);
    assert_eq!(published["features"].as_array().unwrap().len(), 44);
    assert_eq!(published["balanced_accuracy"], report["published_balanced_accuracy"]);
}

#[test]
fn a_spreadsheet_s_copy_is_classified_the_same() {
    let (header, rows) = TEXT.split_once('\n').unwrap();
    let rows = rows.lines().rev().collect::<Vec<_>>().join("\r\n\r\n");
    let saved = format!("\u{feff}Gaits\r\n{}\r\n{rows}", header.to_uppercase()).replace(',', ";").replace('.', ",");
    let (_folder, [styles, tracks]) = folder_with(&saved);
    assert_eq!(json(&["classify", &styles, &tracks]), json(&["classify", &styles, GAITS]));
    let windows = json(&["classify", &styles, &tracks, "--window", "10", "--classes", "jog,stroll"]);
    assert_eq!(windows["confusion"], serde_json::json!([[12, 0], [0, 12]]));
}

#[test]
fn unlabelled_tracks_are_labelled_and_short_ones_counted() {
    let steps = (0..20).map(|t| format!("runner,{t},{},0\nrocket,{t},{},0\n", f64::from(t) * 2.8, t * 30));
    let (_folder, [styles, tracks]) = folder_with(&format!("track,t,x,y\nblip,0,0,0\n{}", steps.collect::<String>()));
    let report = json(&["classify", &styles, &tracks]);
    let [rocket, runner] = [0, 1].map(|track| &report["tracks"][track]);
    assert_eq!((&report["too_short"], &runner["label"]), (&1.into(), &"jog".into()));
    assert!(rocket["believability"].as_f64() > runner["believability"].as_f64());
    assert!(stdout_of(&["style", "classify", &styles, &tracks]).contains("Left out 1 track: too short"));
}

#[test]
fn iso_times_give_the_same_labels_and_a_missing_position_is_reported() {
    let (header, rows) = TEXT.split_once('\n').unwrap();
    let time = header.split(',').position(|name| name == "t").unwrap();
    let dated = rows.lines().map(|row| {
        let mut cells: Vec<_> = row.split(',').map(str::to_owned).collect();
        let seconds: f64 = cells[time].parse().unwrap();
        cells[time] = format!("2024-01-31T10:{:02}:{:06.3}Z", (seconds / 60.0).floor(), seconds % 60.0);
        cells.join(",") + "\n"
    });
    let text = format!("{header}\n{}lost,jog,2024-01-31T10:00:00Z,NA,NA\n", dated.collect::<String>());
    let (_folder, [styles, tracks]) = folder_with(&text);
    let mut report = json(&["classify", &styles, &tracks]);
    assert_eq!(std::mem::replace(&mut report["incomplete_rows"], 0.into()), 1);
    assert_eq!(report, json(&["classify", &styles, GAITS]));
    assert!(mindfield().args(["style", "learn", &tracks]).assert().said(0).contains("left out 1 row"));
}

#[test]
fn faults_say_what_to_change() {
    let (_folder, [styles, tracks]) = folder_with("track,t,x,y\na,0,0,0\na,1,far,0\n");
    for (arguments, expected) in [
        (&["classify", &styles, &tracks][..], "row 3, column `x`: `far` is not a finite number"),
        (&["classify", GAITS, &styles], "is not a style file"),
        (&["classify", &styles, GAITS, "--window", "500"], "use a shorter `--window`"),
        (&["learn", GAITS, "--classes", "sneek"], "did you mean `sneak`?"),
        (&["learn", &tracks, "-o", &tracks], "would replace"),
    ] {
        assert!(mindfield().arg("style").args(arguments).assert().said(1).contains(expected), "{expected}");
    }
}
