//! Reading `[intent]`: how to predict, and the hypotheses, which take one model from each category.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mindfield_anticipation::intent::{Headings, ParameterEstimate, Tolerance};
use mindfield_embodied::{Facts, Ground, Place, Timings};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::UnitKind;

use crate::file::{Item, Node};
use crate::minds::{Library, Template};
use crate::simulation::Simulation;

const KEYS: [&str; 23] = [
    "side",
    "coarse",
    "method",
    "search",
    "segments",
    "levels",
    "targets",
    "reach",
    "window",
    "span",
    "horizon",
    "delay",
    "range",
    "tick",
    "budget",
    "tolerance",
    "speed",
    "vary",
    "rules",
    "goal",
    "memories",
    "parameters",
    "models",
];
const MAX_COMBINATIONS: usize = 256;
const MAX_TARGETS: usize = 100;
const MAX_CONTACTS: usize = 1000;

/// How rollouts are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Published,
    Best,
}

/// Which rollouts stand for the targets.
#[derive(Clone, Debug)]
pub(super) enum Search {
    AllPaths,
    Clustered,
    Headings(Headings),
}

/// An agent, as far as anyone who sees it can tell.
pub(super) struct Contact {
    pub agent: usize,
    pub name: String,
    pub kind: Arc<UnitKind>,
}

/// One entry of `[intent.models.CATEGORY]`.
struct Model<'a> {
    category: &'a str,
    name: &'a str,
    node: &'a Node,
    least: usize,
}

/// One model from each category, loaded as one mind.
pub(super) struct Combination {
    /// Each category, and the model that is taken from it.
    pub choices: Vec<(String, String)>,
    pub mind: Arc<Template>,
    pub parameters: Facts,
    pub memories: Vec<Facts>,
    /// The whole goal, and the part of it that the models give, which tells this combination from the others.
    pub goal: Facts,
    pub marks: Facts,
    /// Whether the goal's `target` is searched for.
    pub aimed: bool,
    /// The sizes of group that it applies to.
    pub sizes: Range<usize>,
}

impl Combination {
    pub fn label(&self) -> String {
        self.choices.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// All that the predictor knows before it has observed anything. Times are in seconds and lengths in metres.
pub(super) struct Settings {
    pub side: usize,
    /// The side whose observations say roughly where everyone is.
    pub coarse: Option<usize>,
    pub method: Method,
    pub search: Search,
    pub targets: Vec<Place>,
    pub reach: Option<f32>,
    pub window: f64,
    pub span: f64,
    pub horizon: f64,
    pub delay: f64,
    pub range: f64,
    pub tick: f64,
    pub budget: usize,
    pub tolerance: Tolerance,
    /// The longest break in a track that still counts as watching.
    pub gap: f64,
    /// The factor on speed, and then each slot of `vary`.
    pub estimates: Vec<ParameterEstimate>,
    pub varied: Vec<String>,
    pub combinations: Vec<Combination>,
    pub contacts: Vec<Contact>,
    /// The side's own agents, and the mind without rules that they have in a rollout.
    pub own: Vec<Contact>,
    pub idle: Arc<Template>,
    pub ground: Arc<Ground>,
    pub timings: Timings,
    pub seed: Seed,
}

impl Settings {
    pub fn read(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let side = simulation.select_side(section.only(&KEYS)?.require("side")?)?;
        let coarse = section.optional("coarse", |node| simulation.select_side(node))?;
        coarse.inspect(|side| _ = simulation.observations_mut(*side));
        let watch = simulation.observations_mut(side).watch();
        let method = [Method::Best, Method::Published][choice(section, "method", &["best", "published"])?];
        let window = section.number_or("window", 0.1..=600.0, if method == Method::Best { 2.5 } else { 5.0 })?;
        let every = watch.every.max(simulation.tick());
        if window < every || watch.keep < window + 2.0 * every {
            return Err(section.get("window").unwrap_or(section).fault(
                format!(
                    "a window of {window} s does not suit sightings every {every} s that are kept {} s",
                    watch.keep
                ),
                "make `window` at least the side's `observe.every`, and its `observe.keep` longer than both",
            ));
        }
        let headings = Headings::new(section.count_or("segments", 2..=360, 4)?, section.count_or("levels", 0..=20, 2)?);
        let headings = headings.map_err(|invalid| section.fault(invalid.to_string(), "change that value"))?;
        let search = match choice(section, "search", &["all-paths", "clustered", "headings"])? {
            0 => Search::AllPaths,
            1 => Search::Clustered,
            _ => Search::Headings(headings),
        };
        let mut estimates =
            vec![section.optional("speed", |node| estimate(node, 0.01))?.unwrap_or(ParameterEstimate::new(0.85, 1.15))];
        for (_, node) in section.entries("vary")? {
            estimates.push(estimate(node, f64::MIN)?);
        }
        let enemies = &simulation.sides()[side].enemies;
        let contacts =
            contacts_on(simulation, |other| other != side && (enemies.is_empty() || enemies.contains(&other)));
        if contacts.len() > MAX_CONTACTS {
            let message = format!("the predictor follows at most {MAX_CONTACTS} opponents");
            return Err(section.key().fault(message, "give its side fewer `enemies`"));
        }
        let targets = section.optional("targets", |node| targets(node, simulation.ground()))?.unwrap_or_default();
        let noise = f64::from(watch.noise).powi(2) + f64::from(watch.quantum).powi(2) / 12.0;
        let settings = Self {
            side,
            coarse,
            method,
            reach: section.optional("reach", |_| Ok(section.number_or("reach", 0.0..=1e6, 0.0)? as f32))?,
            window,
            span: section.number_or("span", 0.1..=1e4, 20.0)?,
            horizon: section.number_or("horizon", 0.0..=600.0, 20.0)?,
            delay: section.number_or("delay", 0.0..=600.0, 0.5)?,
            range: section.number_or("range", 0.0..=1e6, 20.0)?,
            tick: (section.number_or("tick", 0.01..=10.0, 0.5)? * 1e3).round() / 1e3,
            budget: section.count_or("budget", 1..=10_000, 48)?,
            // A rollout starts from a smoothed sighting, which adds its own error to that of each later one.
            tolerance: Tolerance {
                fixed: (1.3 * noise + 0.05).sqrt(),
                drift: section.number_or("tolerance", 0.0..=10.0, 0.1)?,
            },
            gap: (2.0 * every).max(1.0),
            estimates,
            varied: section.entries("vary")?.map(|(slot, _)| slot.to_lowercase()).collect(),
            combinations: combinations(section, &search, !targets.is_empty(), library)?,
            search,
            targets,
            contacts,
            own: contacts_on(simulation, |other| other == side),
            idle: library.mind(&[])?,
            ground: Arc::clone(simulation.ground()),
            timings: simulation.timings(),
            seed: simulation.seed().of("intent"),
        };
        settings.check_budget(section)?;
        Ok(settings)
    }

    /// Every hypothesis gets one rollout in each window, so the budget must cover that.
    fn check_budget(&self, section: &Node) -> Result<(), Diagnostic> {
        let aims = match &self.search {
            Search::AllPaths => self.targets.len(),
            Search::Clustered => 1,
            Search::Headings(headings) => headings.sectors().len(),
        };
        let needed = |size: usize| {
            let applying = self.combinations.iter().filter(|combination| combination.sizes.contains(&size));
            applying.map(|combination| if combination.aimed { aims } else { 1 }).sum::<usize>()
        };
        match self.combinations.iter().map(|combination| needed(combination.sizes.start)).max() {
            Some(needed) if needed > self.budget => Err(section.get("budget").unwrap_or(section).fault(
                format!("a budget of {} rollouts does not cover {needed} hypotheses", self.budget),
                format!("set `budget` to {needed} or more, or `search` to \"clustered\""),
            )),
            _ => Ok(()),
        }
    }
}

/// The index of the word under `key`; the first is the default.
fn choice(section: &Node, key: &str, words: &[&str]) -> Result<usize, Diagnostic> {
    let Some(node) = section.get(key) else { return Ok(0) };
    let word = node.text()?;
    words.iter().position(|known| *known == word).ok_or_else(|| node.unknown(key, word, words))
}

fn estimate(node: &Node, least: f64) -> Result<ParameterEstimate, Diagnostic> {
    match node.numbers()? {
        [low, high] if low > high => Err(node.fault("the range runs backwards", "put the smaller number first")),
        [low, high] if least > 0.0 && (low < least || high > 100.0) => Err(node.expected("factors from 0.01 to 100")),
        [low, high] => Ok(ParameterEstimate::new(low, high)),
    }
}

fn contacts_on(simulation: &Simulation, is_wanted: impl Fn(usize) -> bool) -> Vec<Contact> {
    let agents =
        simulation.agents().iter().zip(simulation.world().bodies()).filter(|(agent, _)| is_wanted(agent.side()));
    agents
        .map(|(agent, body)| Contact { agent: body.id.index(), name: agent.name().to_owned(), kind: body.kind.clone() })
        .collect()
}

fn targets(node: &Node, ground: &Ground) -> Result<Vec<Place>, Diagnostic> {
    let mut found = IndexMap::new();
    for name in node.list() {
        let places = ground.places_called(name.text()?);
        if places.is_empty() {
            let sets: IndexSet<_> = ground.places().values().map(|place| &place.set).collect();
            return Err(name.unknown("place", name.text()?, sets));
        }
        found.extend(places.into_iter().map(|place| (&place.name, place)));
    }
    if found.len() > MAX_TARGETS {
        return Err(node.fault(format!("there are more than {MAX_TARGETS} targets"), "name a smaller set of places"));
    }
    Ok(found.into_values().cloned().collect())
}

/// Butler's algorithm 2, for each band of group sizes to which the same models apply.
fn combinations(
    section: &Node,
    search: &Search,
    has_targets: bool,
    library: &Library,
) -> Result<Vec<Combination>, Diagnostic> {
    let listed = section.require("models")?;
    let mut categories = Vec::new();
    for (category, models) in listed.table()? {
        let mut read = Vec::new();
        for (name, node) in models.table()? {
            node.only(&["rules", "goal", "memories", "target", "least"])?;
            if let Some(flag) = node.get("target").filter(|flag| flag.flag() == Ok(true) && !has_targets) {
                return Err(flag.fault("there are no targets to try", "name a set of places in `intent.targets`"));
            }
            read.push(Model { category, name, node, least: node.count_or("least", 1..=MAX_CONTACTS, 1)? });
        }
        categories.push(read);
    }
    let mut bands: Vec<_> = categories.iter().flatten().map(|model| model.least).chain([usize::MAX]).collect();
    bands.sort_unstable();
    bands.dedup();
    let mut all = Vec::new();
    for band in bands.windows(2) {
        let mut picks: Vec<Vec<&Model>> = vec![Vec::new()];
        for models in &categories {
            let applying: Vec<_> = models.iter().filter(|model| model.least <= band[0]).collect();
            if all.len() + picks.len() * applying.len() > MAX_COMBINATIONS {
                let message = format!("these models combine in more than {MAX_COMBINATIONS} ways");
                return Err(listed.key().fault(message, "list fewer models or categories"));
            }
            if !applying.is_empty() {
                let with_each = |pick: &Vec<_>| applying.iter().map(|model| [&pick[..], &[*model]].concat()).collect();
                picks = picks.iter().flat_map::<Vec<_>, _>(with_each).collect();
            }
        }
        for pick in picks {
            all.push(combine(section, &pick, band[0]..band[1], search, library)?);
        }
    }
    if all.is_empty() {
        return Err(listed.key().fault("there are no models", "add one, as in `[intent.models.CATEGORY.NAME]`"));
    }
    Ok(all)
}

fn combine(
    section: &Node,
    models: &[&Model],
    sizes: Range<usize>,
    search: &Search,
    library: &Library,
) -> Result<Combination, Diagnostic> {
    let tables = || [section].into_iter().chain(models.iter().map(|model| model.node));
    let rules: Vec<_> = tables().flat_map(|table| table.items("rules")).cloned().collect();
    let (mind, parameters) = library.mind_with(&rules, section.get("parameters").as_slice())?;
    let has_slot = |slot: &str, node: &Node| {
        let table = IndexMap::from([(slot.to_owned(), node.with(Item::Flag(false)))]);
        mind.check_chunk(&node.with(Item::Table(table))).map(drop)
    };
    section.entries("vary")?.try_for_each(|(slot, node)| has_slot(slot, node))?;
    let mut goal = section.optional("goal", |node| mind.check_chunk(node))?.unwrap_or_default();
    let (mut marks, mut aimed) = (Facts::default(), false);
    for model in models {
        for (slot, value) in model.node.optional("goal", |node| mind.check_chunk(node))?.unwrap_or_default().0 {
            goal = goal.with(&slot, value.clone());
            marks = if slot == "isa" { marks } else { marks.with(&slot, value) };
        }
        if model.node.optional("target", Node::flag)? == Some(true) {
            aimed = true;
            let slots: &[_] = if matches!(search, Search::Headings(_)) { &["x", "y"] } else { &["target"] };
            slots.iter().try_for_each(|slot| has_slot(slot, model.node.require("target")?))?;
        }
    }
    let memories = tables().flat_map(|table| table.items("memories")).map(|node| mind.check_chunk(node));
    let memories = memories.collect::<Result<_, _>>()?;
    let choices = models.iter().map(|model| (model.category.to_owned(), model.name.to_owned())).collect();
    Ok(Combination { choices, mind, parameters, memories, goal, marks, aimed, sizes })
}
