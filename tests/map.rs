//! `mindfield map info` and `mindfield map route`.

use serde_json::Value;

use crate::support::{Printed, mindfield, stdout_of};

fn json_of(arguments: &[&str]) -> Value {
    serde_json::from_str(&stdout_of(arguments)).expect("the output is JSON")
}

fn saved(folder: &tempfile::TempDir, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, contents).expect("the folder is writable");
    path.display().to_string()
}

fn complaint(arguments: &[&str], code: i32) -> String {
    mindfield().args(arguments).assert().said(code)
}

#[test]
fn scen_rows_get_grid_lengths_that_cut_no_corner() {
    let folder = tempfile::tempdir().unwrap();
    let map = saved(&folder, "é a.map", "type octile\r\nheight 3\r\nwidth 5\r\nmap\r\n.@.@.\r\n...@.\r\n...@.");
    let rows = "version 1\n0\ta b.map\t5\t3\t0\t0\t2\t0\t4\n0\ta\t5\t3\t0\t1\t1\t2\t1.41\n0\ta\t5\t3\t0\t0\t4\t0\t0\n";
    let found = json_of(&["map", "route", &map, "--scen", &saved(&folder, "a.scen", rows), "--json"]);
    assert_eq!(found, serde_json::json!({ "lengths": [4.0, std::f64::consts::SQRT_2, null] }));
    assert!(complaint(&["map", "route", &map, "--scen", &saved(&folder, "c.scen", "")], 1).contains("no rows"));
    let astray = saved(&folder, "b.scen", "version 1\n0 a 5 3 0 0 9 0 4\n");
    assert!(complaint(&["map", "route", &map, "--scen", &astray], 1).contains("cell (9, 0) is off the map"));
}

#[test]
fn a_route_joins_named_places_and_a_slip_is_corrected() {
    let found = json_of(&["map", "route", "floor", "--from", "start", "--to", "end", "--rotate", "-30", "--json"]);
    assert_eq!(found["points"].as_array().unwrap().len(), 3, "the hall has one bend");
    assert!(
        complaint(&["map", "route", "floor", "--from", "strat", "--to", "end"], 1).contains("did you mean `start`")
    );
}

#[test]
fn info_lists_the_layers_of_a_tiled_map_that_has_no_walls() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"<map version="1.8" orientation="orthogonal" width="4" height="4" tilewidth="8" tileheight="8">
        <objectgroup name="Rocks"><object id="1" x="8" y="8" width="8" height="8"/></objectgroup></map>"#;
    let map = saved(&folder, "a.tmx", text);
    assert!(complaint(&["map", "info", &map], 0).contains("the layers are `Rocks`"));
    assert!(complaint(&["map", "info", &map, "--walls", "rock"], 1).contains("the layers are `Rocks`"));
    assert_eq!(json_of(&["map", "info", &map, "--walls", "rocks", "--json"])["walls"], 4);
}

#[test]
fn tilesets_are_read_from_beside_the_map_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"<map orientation="orthogonal" width="4" height="4" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="parts.tsx"/>
        <objectgroup name="walls"><object gid="1" x="8" y="16" width="8" height="8"/></objectgroup></map>"#;
    let map = saved(&folder, "a.tmx", text);
    assert!(complaint(&["map", "info", &map], 0).contains("the tileset `parts.tsx` cannot be opened"));
    let tileset = saved(&folder, "parts.tsx", r#"<tileset><tile id="0" type="door"/></tileset>"#);
    assert!(complaint(&["map", "info", &map, "--svg", &tileset], 1).contains("would replace"));
    assert_eq!(json_of(&["map", "info", &map, "--json"])["doors"], 1);
}

#[test]
fn names_stay_text_in_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let map = saved(&folder, "a.txt", "mindfield-map 1\nsize 9 9\nmark </svg>& 1 1\n");
    let picture = saved(&folder, "a.svg", "");
    stdout_of(&["map", "info", &map, "--svg", &picture]);
    assert!(std::fs::read_to_string(picture).unwrap().contains(">&lt;/svg&gt;&amp;</text>"));
}
