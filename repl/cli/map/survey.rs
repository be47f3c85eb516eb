//! `mindfield map survey`: maps a map by reachability probes alone, and draws found against true.

use std::io::IsTerminal;
use std::path::PathBuf;

use mindfield_anticipation::survey::{Noise, Segment, Survey};
use mindfield_grammar::Diagnostic;
use mindfield_scenario::surveying::MapSurvey;
use mindfield_study::Result;
use serde_json::{Value, json};

use super::input::MapArgs;
use super::json::rounded;
use crate::cli::output;

/// Find a map's walls and doors by probing, and draw found against true
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield map survey floor --seed 7 --rotate 25 --svg survey.svg")]
pub struct Args {
    #[command(flatten)]
    map: MapArgs,
    /// The standard deviation of a probe's aim
    #[arg(long, value_name = "METRES", default_value_t = Noise::default().jitter())]
    jitter: f64,
    /// The share of answers that are wrong
    #[arg(long, value_name = "SHARE", default_value_t = Noise::default().wrong())]
    wrong: f64,
    /// Where to write the picture [default: standard output, unless that is a terminal]
    #[arg(long, short = 'o', alias = "output", value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print the scores, walls and doors as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result {
    let noise = Noise::new(args.jitter, args.wrong)?;
    let file = mindfield_study::output::claim(args.svg.as_ref())?;
    let survey = MapSurvey::new(&args.map.load(&file)?, noise, args.map.seed)?;
    let found = &survey.found;
    if !found.complete {
        let help = format!(
            "it stands in at most {} places, within {} m of its start; use a smaller map, or a smaller --cell",
            Survey::MAX_STATIONS,
            Survey::MAX_RADIUS
        );
        output::report(
            &Diagnostic::warning("survey::incomplete", "the explorer did not see the whole map").with_help(help),
        );
    }
    file.map(|file| file.write(survey.to_svg())).transpose()?;
    if args.json {
        let [wall_recall, wall_precision, door_recall, door_precision] = survey.shares().map(|(_, share)| share);
        let report = json!({
            "wall_recall": wall_recall, "wall_precision": wall_precision,
            "door_recall": door_recall, "door_precision": door_precision,
            "stations": found.stations.len(), "probes": found.probes, "complete": found.complete,
            "walls": spans(&found.walls), "doors": spans(&found.doors),
        });
        return output::print(&format!("{report}\n"));
    }
    let summary = format!(
        "Wall faces: {}. Doors: {}. Stations: {}. Probes: {}.\n{}",
        found.walls.len(),
        found.doors.len(),
        found.stations.len(),
        found.probes,
        survey.summary()
    );
    match args.svg {
        Some(_) => output::print(&(summary + "\n")),
        None if std::io::stdout().is_terminal() => output::print(&(summary + "\nAdd `--svg FILE` for the picture.\n")),
        None => {
            output::note(&summary);
            output::print(&survey.to_svg())
        }
    }
}

fn spans(segments: &[Segment]) -> Value {
    segments.iter().map(|span| json!([span.a, span.b].map(|end| [end.x, end.y].map(|at| rounded(at as f32))))).collect()
}
