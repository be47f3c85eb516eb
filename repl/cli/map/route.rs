//! `mindfield map route`: a body's route between two places, or grid lengths for a Moving AI scenario file.

use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_study::Result;
use mindfield_world::{GridRouter, GridTask, MapError, PERSON_RADIUS};
use rayon::prelude::*;
use serde_json::json;

use super::input::{MapArgs, finite};
use super::json::{pair, rounded};
use crate::cli::output;

/// Find the shortest route between two places, or for each row of a Moving AI .scen file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mindfield map route floor --from start --to room-2 --svg route.svg\n  \
    mindfield map route den312d.map --scen den312d.map.scen --json")]
pub struct Args {
    #[command(flatten)]
    map: MapArgs,
    /// Where to start: X,Y in metres, or the name of a mark, a room or an opening
    #[arg(long, value_name = "PLACE", required_unless_present = "scen", allow_hyphen_values = true)]
    from: Option<String>,
    /// Where to end
    #[arg(long, value_name = "PLACE", required_unless_present = "scen", allow_hyphen_values = true)]
    to: Option<String>,
    /// The radius of the body that must fit
    #[arg(long, value_name = "METRES", default_value_t = PERSON_RADIUS, value_parser = radius)]
    radius: f32,
    /// Give the shortest eight-way grid length, in cells, for each row of this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "radius", "svg", "rotate"])]
    scen: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Draw the route on the map
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub fn run(args: Args) -> Result {
    if let Some(tasks) = &args.scen {
        return grid_lengths(&args, tasks);
    }
    let picture = mindfield_study::output::claim(args.svg.as_ref())?;
    let map = args.map.load(&picture)?;
    let [from, to] = [&args.from, &args.to].map(|name| name.as_deref().unwrap_or_default());
    let route = map.route(map.free_place(from)?, map.free_place(to)?, args.radius).ok_or_else(|| {
        let cause = format!("no route from `{from}` to `{to}` has room for a body of radius {} m", args.radius);
        Diagnostic::error("map::no_route", cause).with_help("`mindfield map info` with --svg shows the openings")
    })?;
    picture.map_or(Ok(()), |file| file.write(map.to_svg(&route.points)))?;
    if args.json {
        let points: Vec<_> = route.points.iter().copied().map(pair).collect();
        return output::print(&format!("{}\n", json!({ "length": rounded(route.length), "points": points })));
    }
    let points: String = route.points.iter().map(|point| format!("  {:.2}, {:.2}\n", point.x, point.y)).collect();
    output::print(&format!("{:.2} m, by way of\n{points}", route.length))
}

fn grid_lengths(args: &Args, tasks: &Path) -> Result {
    let grid = args.map.read(&None, |plan| {
        plan.grid.ok_or_else(|| MapError {
            line: None,
            cause: "there is no grid of cells for --scen to refer to".into(),
            help: "use --from and --to on a map that is made of segments".into(),
        })
    })?;
    let source = Source::read(tasks)?;
    let tasks = GridTask::parse_all(source.text(), &grid).map_err(|fault| fault.in_file(&source))?;
    let router = GridRouter::new(&grid);
    let lengths: Vec<_> = tasks.par_iter().map(|&task| router.length(task)).collect();
    if args.json {
        return output::print(&format!("{}\n", json!({ "lengths": lengths })));
    }
    let line = |length: &Option<f64>| length.map_or("no route\n".into(), |length| format!("{length:.4}\n"));
    output::print(&lengths.iter().map(line).collect::<String>())
}

fn radius(text: &str) -> std::result::Result<f32, &'static str> {
    finite(text).ok().filter(|radius| (0.0..=5.0).contains(radius)).ok_or("expected a number from 0 to 5")
}
