//! Maps and recordings of every released version open.

use std::path::{Path, PathBuf};

use mindfield_scenario::recording::Recording;
use serde_json::Value;

use crate::support::stdout_of;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).expect("it is JSON")
}

/// Beside each map is what the release that it comes from said of it.
#[test]
fn a_map_of_version_1_is_described_as_it_was() {
    for name in ["maps/1-typed.map", "maps/1-moving-ai.map", "maps/1-tiled.tmx"] {
        let map = sample(name);
        let (then, now) = (
            json(&std::fs::read_to_string(map.with_extension("json")).unwrap()),
            json(&stdout_of(&["map", "info", map.to_str().unwrap(), "--json"])),
        );
        for (key, value) in then.as_object().unwrap() {
            assert_eq!(&now[key], value, "`{key}` of {name}");
        }
    }
}

/// The browser's tests check what the page then shows.
#[test]
fn a_recording_of_version_1_reaches_the_replay_whole() {
    for name in ["recordings/1-targets.json", "recordings/1-intent.json"] {
        let text = std::fs::read_to_string(sample(name)).unwrap();
        let page = mindfield::pages::replay(&serde_json::from_str::<Recording>(&text).unwrap());
        let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
        let shown = json(data.split_once("</script>").unwrap().0);
        for (key, value) in json(&text).as_object().unwrap() {
            assert!(&shown[key] == value, "`{key}` of {name}");
        }
    }
}
