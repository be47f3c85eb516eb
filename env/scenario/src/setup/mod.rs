//! From a condition's settings to one trial, ready to run.

mod groups;
mod placement;
mod terrain;

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;

use crate::extension::PLUGINS;
use crate::file::{Draws, MOST_VALUES};
use crate::simulation::{Script, Series};
use crate::{Cast, FORMAT_VERSION, Ground, Item, Library, MOST_TRIALS, Moderators, Node, Seed, Simulation, Timings};

/// The keys whose values are drawn once for the whole trial.
const SHARED: [&str; 9] =
    ["tick", "track_interval", "map", "sides", "kinds", "timings", "moderators", "end", "metrics"];
const OTHERS: [&str; 10] =
    ["version", "description", "trials", "engagements", "draw", "places", "routes", "parameters", "agents", "orders"];

/// The first engagement of a trial.
pub(crate) fn start(
    settings: &Node,
    library: &Arc<Library>,
    seed: Seed,
    trial: usize,
) -> Result<Simulation, Diagnostic> {
    let sections = PLUGINS.iter().map(|plugin| plugin.section);
    settings.only(&SHARED.into_iter().chain(OTHERS).chain(sections).collect::<Vec<_>>())?;
    settings.count_or("version", 1..=FORMAT_VERSION, 1)?;
    settings.count_or("trials", 1..=MOST_TRIALS, 1)?;
    for key in ["places", "routes", "sides", "kinds", "agents"] {
        settings.optional(key, Node::named_entries)?;
    }
    let mut simulation = engagement(settings, library, seed, trial)?;
    let count = settings.count_or("engagements", 1..=100_000, 1)?;
    if count > 1 {
        let (settings, library) = (Arc::new(settings.clone()), Arc::clone(library));
        simulation.continue_with(Series { settings, library, seed, trial, count, finished: Vec::new() });
    }
    Ok(simulation)
}

/// One engagement, with fresh minds.
pub(crate) fn engagement(root: &Node, library: &Library, seed: Seed, trial: usize) -> Result<Simulation, Diagnostic> {
    let (mut shared, room) = (IndexMap::new(), &Cell::new(MOST_VALUES));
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
    cast.timings = settled.optional("timings", Timings::read)?.unwrap_or_default();
    cast.moderators = settled.optional("moderators", Moderators::read)?.unwrap_or_default();
    groups::recruit(root, &settled, &draws, turn, library, &mut cast)?;
    let mut simulation = cast.build().map_err(|mut fault| {
        if let Some(agents) = root.get("agents").filter(|_| fault.source.is_none()) {
            fault = agents.fault(fault.message.clone(), fault.help.take().unwrap_or_default());
        }
        fault
    })?;

    let empty = root.with(Item::Table(IndexMap::new()));
    for plugin in PLUGINS {
        if let Some(section) =
            settled.get(plugin.section).or_else(|| (plugin.is_implied)(&simulation).then_some(&empty))
        {
            let extension = (plugin.start)(section, &mut simulation, library)?;
            simulation.extend_with(extension);
        }
    }
    let script = Script::read(&settled, &simulation, library, terrain::is_fixed(root.require("map")?))?;
    simulation.follow(script);
    Ok(simulation)
}

/// Refuses a name that a rule file could not write as a symbol.
fn check_name(name: &str, node: &Node) -> Result<(), Diagnostic> {
    let is_odd = |c: char| c.is_whitespace() || "()'\"`,;|#\\:".contains(c);
    if name.is_empty() || name.contains(is_odd) || name.parse::<i64>().is_ok() || name.eq_ignore_ascii_case("nil") {
        return Err(node
            .key()
            .fault(format!("rule files could not refer to `{name}`"), "use letters, digits and hyphens"));
    }
    Ok(())
}
