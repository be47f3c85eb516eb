//! The `[map]`, `[places]` and `[routes]` of one trial.

use std::collections::HashSet;
use std::sync::Arc;

use mindfield_embodied::{Ground, Path, Place, stream, symbol_of};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Seed, Symbol};
use mindfield_world::{Blueprint, Map, MapError, ReadOptions, Vec2, direction, generate};
use rand::Rng;

use super::placement::{Placer, Rotation};
use super::settings::check_name;
use crate::file::{Draws, Item, Node};
use crate::minds::Library;

/// The most places in one set, and in all, with the map's marks and the waypoints of routes.
const LARGEST_SET: usize = 10_000;
const MAX_PLACES: usize = 100_000;
const SOURCES: [&str; 5] = ["file", "grid", "text", "size", "generate"];
const COMMON: [&str; 5] = ["rotate", "scale", "seed", "cell", "wall_layer"];

/// Whether every trial has the same map, given the table before its values are drawn.
pub(super) fn is_fixed(table: &Node) -> bool {
    fn is_plain(node: &Node) -> bool {
        match &node.item {
            Item::Table(_) => false,
            Item::Text(text) => !text.starts_with('$') && !text.contains("${") && text != "random",
            Item::List(items) => items.iter().all(is_plain),
            _ => true,
        }
    }
    let is_new_each_trial = table.get("generate").is_some() && table.get("seed").is_none();
    !is_new_each_trial && table.table().is_ok_and(|entries| entries.values().all(is_plain))
}

pub(super) fn map(table: &Node, library: &Library, seed: Seed) -> Result<(Arc<Map>, Rotation), Diagnostic> {
    let given: Vec<_> = table.table()?.iter().filter(|(key, _)| SOURCES.contains(&key.as_str())).collect();
    if table.get("generate").is_none() {
        table.only(&[SOURCES, COMMON].concat())?;
    }
    let [(how, value)] = given[..] else {
        let place = given.get(1).map_or(table, |(_, second)| second);
        let help = "give one of `file`, `grid`, `text`, `size` and `generate`; a condition replaces a map with `map = { ... }`";
        return Err(place.key().fault("a map comes from exactly one source", help));
    };
    let scale = table.number_or("scale", 0.01..=1e3, 1.0)? as f32;
    let fixed = table.optional("seed", |_| table.count_or("seed", 0..=u32::MAX as usize, 0))?;
    let build = || {
        let map = unturned(table, how, value, library, fixed.map_or(seed.0, |seed| seed as u64))?;
        if scale == 1.0 { Ok(map) } else { map.scaled(scale).map_err(|fault| value.fault(fault.cause, fault.help)) }
    };
    let map = if how == "generate" && fixed.is_none() {
        Arc::new(build()?)
    } else {
        let entries = table.table()?.iter().filter(|(key, _)| *key != "rotate");
        let key: String = entries.map(|(key, value)| format!("{key}={};", value.fingerprint())).collect();
        library.cached(&key, build)?
    };
    let angle = match table.get("rotate") {
        None => return Ok((map, Rotation::default())),
        Some(node) if node.text() == Ok("random") => stream(seed.of("rotate")).random_range(0.0..std::f32::consts::TAU),
        Some(_) => table.number_or("rotate", -360.0..=360.0, 0.0)?.to_radians() as f32,
    };
    let turned = map.rotated(angle);
    let shift = turned.frame()[0] - direction(angle).rotate(map.frame()[0]);
    Ok((Arc::new(turned), Rotation { angle, shift }))
}

fn unturned(table: &Node, how: &str, value: &Node, library: &Library, seed: u64) -> Result<Map, Diagnostic> {
    let here = |fault: MapError| match fault.line {
        Some(line) => value.fault(format!("{} (line {line} of the map)", fault.cause), fault.help),
        None => table.blamed_by(&fault.cause).unwrap_or(value).fault(fault.cause, fault.help),
    };
    let options = || {
        let cell = table.optional("cell", |_| table.number_or("cell", 0.1..=1e3, 1.0))?;
        let wall_layer = table.optional("wall_layer", Node::text)?.map(str::to_owned);
        Ok::<_, Diagnostic>(ReadOptions { wall_layer, cell: cell.map(|cell| cell as f32) })
    };
    match how {
        "file" => {
            let source = library.files().named_by(value)?;
            let open = |path: &str| library.files().linked_from(&source, path).map(|linked| linked.text().to_owned());
            let (plan, warnings) =
                Blueprint::parse_linked(source.text(), &options()?, &open).map_err(|fault| in_file(&source, fault))?;
            warnings.into_iter().for_each(|warning| library.warn(value.doubt(warning.cause, warning.help)));
            plan.build().map_err(|fault| in_file(&source, fault))
        }
        "text" => Map::parse(value.text()?, &options()?).map_err(here),
        "grid" => Map::parse(&format!("mindfield-map 1\ngrid\n{}", value.text()?), &options()?).map_err(|fault| {
            here(MapError { line: fault.line.filter(|line| *line > 2).map(|line| line - 2), ..fault })
        }),
        "size" => value.numbers().and_then(|[width, height]| Map::open(width as f32, height as f32).map_err(here)),
        _ => {
            let mut plan = table.clone();
            for key in ["generate", "rotate", "scale", "seed"] {
                plan.take(key);
            }
            match value.text()? {
                "floor" => {
                    // One number of rooms is a range with equal ends.
                    if let Item::Table(entries) = &mut plan.item
                        && let Some(rooms) = entries.get_mut("rooms").filter(|rooms| rooms.number().is_ok())
                    {
                        rooms.item = Item::List(vec![rooms.clone(); 2]);
                    }
                    generate::floor(seed, &plan.parse()?)
                }
                "maze" => generate::maze(seed, &plan.parse()?),
                "town" => generate::town(seed, &plan.parse()?),
                other => return Err(value.unknown("generator", other, ["floor", "maze", "town"])),
            }
            .map_err(here)
        }
    }
}

fn in_file(source: &Source, fault: MapError) -> Diagnostic {
    let span = source.line_span(fault.line.unwrap_or(1));
    Diagnostic::error("map::unreadable", fault.cause).at(source, span, "").with_help(fault.help)
}

fn check_room(places: usize, node: &Node) -> Result<(), Diagnostic> {
    if places <= MAX_PLACES {
        return Ok(());
    }
    Err(node.key().too_large(format!("with these, there are over {MAX_PLACES} places"), "name fewer"))
}

/// Refuses two marks that differ only in letter case, which rule files cannot tell apart. In version 1 of the format
/// the later one has the name, and a warning says so.
pub(super) fn check_marks(table: &Node, ground: &Ground, library: &Library) -> Result<(), Diagnostic> {
    let later = |name: &str| ground.places().get(&symbol_of(name)).map(|place| &place.name).filter(|it| *it != name);
    let Some((name, later)) = ground.map().marks().keys().find_map(|name| Some((name, later(name)?))) else {
        return Ok(());
    };
    let message = format!("the map's `{later}` hides its mark `{name}`, since letter case does not count in a name");
    let doubt = table.key().doubt(message, "rename one of them");
    if table.version() > 1 {
        return Err(doubt.into_error());
    }
    library.warn(doubt);
    Ok(())
}

/// Refuses a name that one of the scenario's own places already has. It may move a mark of the map.
fn claim_name(taken: &mut HashSet<Symbol>, name: &str, node: &Node) -> Result<(), Diagnostic> {
    if taken.insert(symbol_of(name)) {
        return Ok(());
    }
    let help = "rename one of them; the members of a set and the waypoints of a route are `NAME-1`, `NAME-2` and so on";
    Err(node.key().fault(format!("there is already a place named `{name}`"), help))
}

/// Adds the scenario's places, then its routes, to the ground. Each may refer to those before it.
pub(super) fn name_places(
    root: &Node,
    draws: &Draws,
    seed: Seed,
    turn: Rotation,
    library: &Library,
    ground: &mut Ground,
) -> Result<(), Diagnostic> {
    let mut taken = HashSet::new();
    for (name, unsettled) in root.entries("places")? {
        check_name(name, unsettled)?;
        let seed = seed.of("places").of(name);
        let settle = |index| Draws { member: Some(index), ..*draws }.settle(unsettled, seed.nth(index as u64));
        let first = settle(0)?;
        let is_set = first.get("count").is_some();
        let mut positions: Vec<Vec2> = Vec::new();
        let count = first.count_or("count", 0..=LARGEST_SET, 1)?;
        check_room(ground.places().len() + count, unsettled)?;
        for index in 0..count {
            let node = settle(index)?;
            let is_table = is_set || node.get("at").is_some();
            let at =
                if is_table { node.only(&["at", "count", "apart", "slots", "side"])?.require("at")? } else { &node };
            let apart = node.number_or("apart", 0.0..=1e6, 0.0)? as f32;
            let is_apart = |point: Vec2| apart == 0.0 || positions.iter().all(|other| other.distance(point) >= apart);
            let radius = Some(mindfield_world::PERSON_RADIUS);
            let placer = Placer { ground, turn, library, bodies: &[], empty_groups: &[], radius, member: index };
            let position = placer.point_where(at, &mut stream(seed.nth(index as u64).of("where")), &is_apart)?;
            positions.push(position);
            let own_name = if is_set { format!("{name}-{}", index + 1) } else { name.clone() };
            claim_name(&mut taken, &own_name, unsettled)?;
            let slots = node.optional("slots", Node::facts)?.unwrap_or_default();
            let side = node.optional("side", |side| side.text().map(symbol_of))?;
            ground.add_place(Place { name: own_name, set: name.clone(), position, slots, side });
        }
    }
    for (name, node) in root.entries("routes")? {
        check_name(name, node)?;
        let seed = seed.of("routes").of(name);
        let node = draws.settle(node, seed)?;
        let listed = node.only(&["points", "closed"])?.require("points")?;
        check_room(ground.places().len() + listed.list().len(), &node)?;
        let placer = Placer { ground, turn, library, bodies: &[], empty_groups: &[], radius: None, member: 0 };
        let mut random = stream(seed.of("where"));
        let points =
            listed.list().iter().map(|point| placer.point(point, &mut random)).collect::<Result<Vec<_>, _>>()?;
        if points.len() < 2 {
            return Err(listed.expected("a list of at least two places"));
        }
        (1..=points.len()).try_for_each(|number| claim_name(&mut taken, &format!("{name}-{number}"), &node))?;
        ground.add_route(Path {
            name: name.clone(),
            points,
            closed: node.optional("closed", Node::flag)? == Some(true),
        });
    }
    Ok(())
}
