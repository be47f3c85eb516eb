//! The replay page: a recording as JSON, and the player that shows it.

use maud::{PreEscaped, html};
use mindfield_scenario::recording::Recording;
use serde::Serialize;

use crate::html::document;
use crate::palette::side_colours;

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
    let body = html! {
        (PreEscaped(include_str!("../player/body.html")))
        // Without a `<`, nothing in the data can end its element or open a comment.
        script id="recording" type="application/json" { (PreEscaped(json.replace('<', "\\u003c"))) }
        "\n"
        script type="module" { (PreEscaped(include_str!("../generated/player.min.js"))) }
    };
    document(&recording.title, include_str!("../style/replay.css"), &body)
}
