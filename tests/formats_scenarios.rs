//! Scenarios of every released version open.
//!
//! Beside each sample lies what the release that wrote it printed for `sim --trial 2 --set end.time=30 --json`.

use serde_json::Value;

use crate::support::{Printed, mindfield};

const FOLDER: &str = "tests/formats/scenarios/v1";

fn sim(name: &str) -> assert_cmd::assert::Assert {
    mindfield()
        .args(["sim", &format!("{FOLDER}/{name}.toml"), "--trial", "2", "--set", "end.time=30", "--json"])
        .assert()
}

#[test]
fn a_version_1_scenario_runs_as_it_did() {
    for name in ["hallway", "floors", "mixed"] {
        let then = std::fs::read_to_string(format!("{}/{FOLDER}/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let [then, now] = [then, sim(name).printed()].map(|text| serde_json::from_str::<Value>(&text).unwrap());
        for part in ["metrics", "losses", "agents"] {
            assert_eq!(now[part], then[part], "{name}");
        }
    }
}

#[test]
fn its_migration_says_which_bundled_files_it_uses() {
    let said = sim("mixed").said(0);
    let used = said.lines().filter_map(|line| line.split_once("so `bundled:")?.1.strip_suffix("` is used"));
    assert_eq!(used.collect::<Vec<_>>(), ["maps/hallway.map", "rules/lookout.lisp"]);
}
