//! `mindfield map info`: what a map holds, and the rooms and openings found in it.

use std::path::PathBuf;

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;
use mindfield_study::layout::columns;
use mindfield_study::output::OutputFile;
use mindfield_world::{Map, RoomKind, Vec2};
use serde_json::{Value, json};

use super::input::MapArgs;
use super::json::{pair, rounded};
use crate::cli::output;

/// The most rows of a table that the text shows.
const MAX_ROWS: usize = 40;

/// List a map's rooms, openings, marks and routes, and draw it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield map info floor --seed 7 --svg floor.svg")]
pub struct Args {
    #[command(flatten)]
    map: MapArgs,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Draw the map with its rooms and openings
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub fn run(args: Args) -> Result {
    let picture = mindfield_study::output::claim(args.svg.as_ref())?;
    let map = args.map.load(&picture).or_else(|fault| without_walls(&args.map, &picture, fault))?;
    picture.map_or(Ok(()), |file| file.write(map.to_svg(&[])))?;
    output::print(&if args.json { format!("{}\n", as_json(&map)) } else { as_text(&map) })
}

/// A Tiled map with no layer named `walls` is still described, since that is how one learns which to name.
fn without_walls(args: &MapArgs, picture: &Option<OutputFile>, fault: Diagnostic) -> Result<Map> {
    let Some(Ok(map)) = args.without_walls().map(|bare| bare.load(picture)) else { return Err(fault) };
    output::report(
        &Diagnostic::warning("map::no_walls", &fault.message).with_help(fault.help.clone().unwrap_or_default()),
    );
    Ok(map)
}

fn as_text(map: &Map) -> String {
    let count = |kind| map.rooms().iter().filter(|room| room.kind == kind).count();
    let at = |point: Vec2| format!("{:.1}, {:.1}", point.x, point.y);
    let mut text = format!("size      {:.1} by {:.1} m\n", map.size().x, map.size().y);
    if !map.blueprint().layers.is_empty() {
        text += &format!("layers    {}\n", map.blueprint().layers.join(", "));
    }
    for (name, count) in [
        ("walls", map.walls().len()),
        ("doors", map.doors().len()),
        ("windows", map.windows().len()),
        ("cover", map.cover().len()),
        ("rooms", count(RoomKind::Room)),
        ("halls", count(RoomKind::Hall)),
        ("openings", map.openings().len()),
    ] {
        text += &format!("{name:<10}{count}\n");
    }
    let rooms = map.rooms().iter().map(|room| {
        let mut next: Vec<_> = map.neighbours(room.id).map(|(_, other)| other).collect();
        next.sort_unstable();
        next.dedup();
        let mut next: Vec<_> = next.into_iter().map(|other| map.room(other).name.as_str()).collect();
        if next.len() > 12 {
            next.splice(12.., ["..."]);
        }
        [room.name.clone(), room.purpose.clone(), at(room.centre), format!("{:.1}", room.area), next.join(" ")]
    });
    text += &table(["room", "kind", "centre", "area", "leads to"], rooms);
    let openings = map.openings().iter().map(|opening| {
        let [a, b] = opening.rooms.map(|room| &map.room(room).name);
        let door = if opening.door.is_some() {
            " (door)"
        } else if opening.window {
            " (window)"
        } else {
            ""
        };
        [opening.name.clone(), at(opening.centre()), format!("{:.1}", opening.width()), format!("{a} {b}{door}")]
    });
    text += &table(["opening", "centre", "width", "joins"], openings);
    let marks = map.marks().iter().map(|(name, &point)| {
        [name.clone(), at(point), map.room_at(point).map_or("a wall", |room| &map.room(room).name).to_owned()]
    });
    text += &table(["mark", "at", "in"], marks);
    let routes = map.routes().iter().map(|(name, points)| {
        let length: f32 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        [name.clone(), points.len().to_string(), format!("{length:.1}")]
    });
    text + &table(["route", "points", "length"], routes)
}

/// A table after a blank line, or nothing if it has no rows.
fn table<const N: usize>(heading: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    let more = match rows.len() {
        0 => return String::new(),
        1..=MAX_ROWS => String::new(),
        all => format!("and {} more, which --json lists\n", all - MAX_ROWS),
    };
    let rows = std::iter::once(heading.map(String::from)).chain(rows.take(MAX_ROWS));
    format!("\n{}{more}", columns(&rows.map(Vec::from).collect::<Vec<_>>()))
}

fn as_json(map: &Map) -> Value {
    let points = |points: &[Vec2]| points.iter().copied().map(pair).collect::<Vec<_>>();
    let rooms = map.rooms().iter().map(|room| {
        let openings: Vec<_> = room.openings.iter().map(|&opening| &map.opening(opening).name).collect();
        let mut entry = json!({
            "name": room.name, "kind": room.kind.name(), "centre": pair(room.centre), "area": rounded(room.area),
            "outline": points(&room.outline), "openings": openings,
        });
        if room.purpose != room.kind.name() {
            entry["type"] = json!(room.purpose);
        }
        entry
    });
    let openings = map.openings().iter().map(|opening| {
        let mut entry = json!({
            "name": opening.name, "span": points(&[opening.span.a, opening.span.b]), "door": opening.door.is_some(),
            "rooms": opening.rooms.map(|room| &map.room(room).name),
        });
        if opening.window {
            entry["window"] = json!(true);
        }
        entry
    });
    json!({
        "width": rounded(map.size().x),
        "height": rounded(map.size().y),
        "layers": map.blueprint().layers,
        "walls": map.walls().len(),
        "doors": map.doors().len(),
        "windows": map.windows().len(),
        "cover": map.cover().len(),
        "rooms": rooms.collect::<Value>(),
        "openings": openings.collect::<Value>(),
        "marks": map.marks().iter().map(|(name, &at)| (name.as_str(), json!(pair(at)))).collect::<Value>(),
        "routes": map.routes().iter().map(|(name, line)| (name.as_str(), json!(points(line)))).collect::<Value>(),
    })
}
