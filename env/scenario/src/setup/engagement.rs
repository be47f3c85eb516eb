//! Setting up each engagement of a trial.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_embodied::Ground;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;

use super::{groups, settings, terrain};
use crate::file::{Draws, FORMAT_VERSION, Item, MAX_TRIALS, MAX_VALUES, Node};
use crate::minds::Library;
use crate::simulation::{Agent, Cast, Plugin, Series, Simulation};
use crate::{script, without};

/// The keys whose values are drawn once for the whole trial.
const SHARED: [&str; 10] =
    ["tick", "track_interval", "map", "sides", "kinds", "timings", "moderators", "end", "metrics", "without"];
const OTHERS: [&str; 10] =
    ["version", "description", "trials", "engagements", "draw", "places", "routes", "parameters", "agents", "orders"];

/// The first engagement of a trial.
pub(crate) fn start(
    settings: &Node,
    library: &Arc<Library>,
    plugins: &'static [Plugin],
    seed: Seed,
    trial: usize,
) -> Result<Simulation, Diagnostic> {
    let sections = plugins.iter().map(|plugin| plugin.section);
    settings.only(&SHARED.into_iter().chain(OTHERS).chain(sections).collect::<Vec<_>>())?;
    settings.count_or("version", 1..=FORMAT_VERSION, 1)?;
    settings.count_or("trials", 1..=MAX_TRIALS, 1)?;
    for key in ["places", "routes", "sides", "kinds", "agents"] {
        settings.optional(key, Node::named_entries)?;
    }
    let mut simulation = engagement(settings, library, plugins, seed, trial, Vec::new())?;
    let count = settings.count_or("engagements", 1..=100_000, 1)?;
    if count > 1 {
        let (settings, library) = (settings.clone(), Arc::clone(library));
        let start = Arc::new(move |number: usize, veterans| {
            engagement(&settings, &library, plugins, seed.of("engagement").nth(number as u64), trial, veterans)
        });
        simulation.series = Some(Box::new(Series { start, count, finished: Vec::new() }));
    }
    Ok(simulation)
}

/// One engagement, with fresh minds but for those that `veterans` hand on.
fn engagement(
    root: &Node,
    library: &Library,
    plugins: &'static [Plugin],
    seed: Seed,
    trial: usize,
    veterans: Vec<Agent>,
) -> Result<Simulation, Diagnostic> {
    let (mut shared, room) = (IndexMap::new(), &Cell::new(MAX_VALUES));
    for (name, node) in root.entries("draw")? {
        let value =
            Draws { trial, member: None, shared: &shared, own: &[], room }.settle(node, seed.of("draw").of(name))?;
        shared.insert(name.clone(), value);
    }
    let draws = Draws { trial, member: None, shared: &shared, own: &[], room };
    let mut settled = IndexMap::new();
    for (key, node) in root.table()?.iter().filter(|(key, _)| !OTHERS.contains(&key.as_str()) || *key == "orders") {
        settled.insert(key.clone(), draws.settle(node, seed.of(key))?);
    }
    let settled = root.with(Item::Table(settled));

    let (map, turn) = terrain::map(settled.require("map")?, library, seed.of("terrain"))?;
    let mut ground = Ground::new(map);
    terrain::check_marks(settled.require("map")?, &ground, library)?;
    terrain::name_places(root, &draws, seed, turn, library, &mut ground)?;

    let mut cast = Cast::new(Arc::new(ground), seed);
    cast.tick = settled.number_or("tick", 0.001..=10.0, cast.tick)?;
    let whole = (cast.tick * 1e3).round() / 1e3;
    if let Some(node) = settled.get("tick").filter(|_| (whole - cast.tick).abs() > 1e-9) {
        library.warn(node.doubt(format!("a tick is taken as {whole} s"), "give a whole number of milliseconds"));
    }
    cast.timings = settled.optional("timings", settings::timings)?.unwrap_or_default();
    cast.moderators = settled.optional("moderators", settings::moderators)?.unwrap_or_default();
    groups::recruit(root, &settled, &draws, turn, library, &mut cast)?;
    let mut simulation = cast.build().map_err(|mut fault| {
        if let Some(agents) = root.get("agents").filter(|_| fault.source.is_none()) {
            fault = agents.fault(fault.message.clone(), fault.help.take().unwrap_or_default());
        }
        fault
    })?;
    simulation.inherit(veterans)?;
    without::apply(root, &settled, library.files(), &mut simulation)?;
    (simulation.plugins, simulation.has_fixed_map) = (plugins, terrain::is_fixed(root.require("map")?));

    let empty = root.with(Item::Table(IndexMap::new()));
    for plugin in plugins {
        if let Some(section) =
            settled.get(plugin.section).or_else(|| (plugin.is_implied)(&simulation).then_some(&empty))
        {
            let extension = (plugin.start)(section, &mut simulation, library)?;
            simulation.extend_with(extension);
        }
    }
    script::attach(&settled, &mut simulation, library)?;
    Ok(simulation)
}
