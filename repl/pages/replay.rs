//! The replay page: a recording as JSON, and the player that shows it.

use mindfield_scenario::recording::Recording;
use serde::Serialize;

use super::html::{document, markup};
use super::palette::side_colours;

/// The player's modules, each after those that it imports. They share one scope in the page, where their imports,
/// each of which must fit on one line, are left out.
const PLAYER: [&str; 15] = [
    include_str!("player/colours.js"),
    include_str!("player/upgrade.js"),
    include_str!("player/dom.js"),
    include_str!("player/run.js"),
    include_str!("player/camera.js"),
    include_str!("player/pen.js"),
    include_str!("player/ground.js"),
    include_str!("player/layers.js"),
    include_str!("player/action.js"),
    include_str!("player/inspector.js"),
    include_str!("player/timeline.js"),
    include_str!("player/plot.js"),
    include_str!("player/panels.js"),
    include_str!("player/controls.js"),
    include_str!("player/main.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    recording: &'a Recording,
    colours: Vec<usize>,
}

/// The page that `sim --replay` writes.
pub fn replay(recording: &Recording) -> String {
    let data = Data { recording, colours: side_colours(&recording.sides) };
    let json = serde_json::to_string(&data).expect("a recording is plain data with text for keys");
    // Without a `<`, nothing in the data can end its element or open a comment.
    let json = json.replace('<', "\\u003c");
    let lines = PLAYER.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script: String = lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
    let body = markup!(
        "{}<script id=\"recording\" type=\"application/json\">{json}</script>\n<script type=\"module\">\n{script}</script>",
        include_str!("player/body.html"),
    );
    document(&recording.title, include_str!("style/replay.css"), &body)
}
