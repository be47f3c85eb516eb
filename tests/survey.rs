//! `mindfield map survey`.

use crate::support::{mindfield, stdout_of};

const FLOOR: [&str; 7] = ["map", "survey", "floor", "--seed", "3", "--rotate", "-37"];

#[test]
fn a_turned_floor_is_found_and_drawn_the_same_each_time() {
    let report: serde_json::Value = serde_json::from_str(&stdout_of(&[&FLOOR[..], &["--json"]].concat())).unwrap();
    for figure in ["wall_recall", "wall_precision", "door_recall", "door_precision"] {
        assert!(report[figure].as_f64().unwrap() >= 0.95, "{figure}");
    }
    let picture = stdout_of(&FLOOR);
    assert!(picture.starts_with("<svg") && picture.contains("found door"));
    assert_eq!(picture, stdout_of(&FLOOR));
}

#[test]
fn impossible_noise_is_refused() {
    for option in [["--jitter", "NaN"], ["--wrong", "-1"]] {
        mindfield().args(FLOOR).args(option).assert().code(1);
    }
}
