//! The player's pages: the replay of a scenario or of a model, and the page that a server feeds.

use std::sync::Arc;

use indexmap::IndexSet;
use maud::{PreEscaped, html};
use mindfield_runtime::modules::replay::{Record, RunLog, keyboard};
use mindfield_scenario::recording::Recording;
use serde::Serialize;

use crate::html::document_with_policy;
use crate::palette::side_colours;

/// The version of a model's recording.
const MODEL_VERSION: u32 = 1;

#[derive(Serialize)]
struct ScenarioData<'a> {
    #[serde(flatten)]
    recording: &'a Recording,
    colours: Vec<usize>,
    command: &'a str,
}

#[derive(Serialize)]
struct RunData<'a> {
    #[serde(flatten)]
    log: &'a RunLog,
    /// Each production's name, and the place of its text.
    productions: Vec<(&'a str, usize)>,
}

#[derive(Serialize)]
struct ModelData<'a> {
    format: &'static str,
    version: u32,
    title: &'a str,
    command: &'a str,
    runs: Vec<RunData<'a>>,
    texts: IndexSet<Arc<str>>,
    full_at: Option<(u64, f64)>,
    keyboard: Vec<(&'static str, u8, u8)>,
}

/// What the player shows of a run.
pub struct Replay {
    title: String,
    json: String,
}

impl Replay {
    fn new(title: &str, data: &impl Serialize) -> Self {
        let json = serde_json::to_string(data).expect("a recording is plain data with text for keys");
        Self { title: title.to_owned(), json }
    }

    /// The replay of a scenario. `command` is what made it, and may be empty.
    pub fn of_scenario(recording: &Recording, command: &str) -> Self {
        Self::new(&recording.title, &ScenarioData { recording, colours: side_colours(&recording.sides), command })
    }

    /// The replay of laboratory models. `command` is what made it, and may be empty.
    pub fn of_models(title: &str, record: &Record, command: &str) -> Self {
        let mut texts = IndexSet::new();
        let runs = record.runs.iter().map(|log| {
            let productions = log.productions.iter().map(|(name, text)| (&**name, texts.insert_full(text.clone()).0));
            RunData { log, productions: productions.collect() }
        });
        let (runs, format, version) = (runs.collect(), "mindfield-models", MODEL_VERSION);
        let full_at = record.full_at;
        Self::new(title, &ModelData { format, version, title, command, runs, texts, full_at, keyboard: keyboard() })
    }

    /// Its data.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// It as one file that fetches nothing.
    pub fn page(&self) -> String {
        player(&self.title, &self.json, "")
    }
}

fn player(title: &str, json: &str, allowed: &str) -> String {
    let body = html! {
        (PreEscaped(include_str!("../player/body.html")))
        // Without a `<`, nothing in the data can end its element or open a comment.
        script id="recording" type="application/json" { (PreEscaped(json.replace('<', "\\u003c"))) }
        "\n"
        script type="module" { (PreEscaped(include_str!("../generated/player.min.js"))) }
    };
    let style = concat!(include_str!("../style/replay.css"), include_str!("../style/live.css"));
    document_with_policy(title, style, &body, allowed)
}

/// The page that `sim --replay` writes.
pub fn replay(recording: &Recording) -> String {
    Replay::of_scenario(recording, "").page()
}

/// The page of a `game`, a `task` or the debugger's `view`. It holds no data, and may talk only to its own server.
pub fn live_page(kind: &str) -> String {
    player(&format!("mindfield {kind}"), &serde_json::json!({ "live": kind }).to_string(), "; connect-src 'self'")
}
