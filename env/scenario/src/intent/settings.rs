//! Reading `[intent]`: how to predict, and the hypotheses, which take one model from each category.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mindfield_anticipation::intent::{Headings, ParameterEstimate, Tolerance};
use mindfield_embodied::{Facts, Ground, Place, Timings, symbol_of};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::UnitKind;

use super::prediction::Hypothesis;
use super::prior::{self, Prior};
use crate::file::{Item, Node};
use crate::minds::{Library, Template};
use crate::simulation::Simulation;

/// The keys of every method, and those that only the judging of windows reads.
const KEYS: [&str; 15] = [
    "side",
    "coarse",
    "method",
    "targets",
    "reach",
    "window",
    "horizon",
    "delay",
    "speed",
    "vary",
    "rules",
    "goal",
    "memories",
    "parameters",
    "models",
];
const WINDOW_KEYS: [&str; 8] = ["search", "segments", "levels", "span", "range", "tick", "budget", "tolerance"];
const MAX_COMBINATIONS: usize = 256;
const MAX_TARGETS: usize = 100;
const MAX_CONTACTS: usize = 1000;

/// How hypotheses are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Published,
    Windows,
    Particles,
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
    /// The factor on speed, and then each slot or `:parameter` of `vary`.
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
    pub prior: Prior,
}

/// Whether a key of `[intent]` is a setting, and not the name of a side that has settings of its own.
pub(super) fn is_key(key: &str) -> bool {
    all_keys().contains(&key)
}

/// A side's table, unless it has an unknown key.
pub(super) fn checked(section: &Node) -> Result<&Node, Diagnostic> {
    section.only(&all_keys())
}

fn all_keys() -> Vec<&'static str> {
    [&KEYS[..], &WINDOW_KEYS, &prior::KEYS].concat()
}

impl Settings {
    pub fn read(
        section: &Node,
        side: usize,
        simulation: &mut Simulation,
        library: &Library,
    ) -> Result<Self, Diagnostic> {
        checked(section)?;
        let coarse = section.optional("coarse", |node| simulation.select_side(node))?;
        coarse.inspect(|side| _ = simulation.observations_mut(*side));
        let watch = simulation.observations_mut(side).watch();
        let enemies = &simulation.sides()[side].enemies;
        let contacts =
            contacts_on(simulation, |other| other != side && (enemies.is_empty() || enemies.contains(&other)));
        if contacts.len() > MAX_CONTACTS {
            let message = format!("the predictor follows at most {MAX_CONTACTS} opponents");
            return Err(section.key().fault(message, "give its side fewer `enemies`"));
        }
        let method = method(section, &contacts, simulation, library)?;
        let window = match method {
            Method::Published => 5.0,
            Method::Windows => 2.5,
            Method::Particles => 2.0,
        };
        let window = section.number_or("window", 0.1..=600.0, window)?;
        let every = watch.every.max(simulation.tick());
        if method != Method::Particles && (window < every || watch.keep < window + 2.0 * every) {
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
        let mut varied = Vec::new();
        let mut estimates =
            vec![section.optional("speed", |node| estimate(node, 0.01))?.unwrap_or(ParameterEstimate::new(0.85, 1.15))];
        for (name, node) in section.entries("vary")? {
            if name.starts_with(':') && method != Method::Particles {
                library.warn(node.key().doubt("only particles vary a parameter", "set `method` to \"particles\""));
                continue;
            }
            varied.push(name.to_lowercase());
            estimates.push(estimate(node, f64::MIN)?);
        }
        let targets = section.optional("targets", |node| targets(node, simulation.ground()))?.unwrap_or_default();
        let idle = library.mind(&[])?;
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
                fixed: (1.3 * watch.variance() + 0.05).sqrt(),
                drift: section.number_or("tolerance", 0.0..=10.0, 0.1)?,
            },
            gap: (2.0 * every).max(1.0),
            estimates,
            varied,
            combinations: combinations(section, &search, !targets.is_empty(), library)?,
            search,
            targets,
            contacts,
            own: contacts_on(simulation, |other| other == side),
            prior: Prior::read(section, side, simulation, &idle, method == Method::Particles)?,
            idle,
            ground: Arc::clone(simulation.ground()),
            timings: simulation.timings(),
            seed: simulation.seed().of("intent"),
        };
        match method {
            Method::Particles => settings.check_particles(section)?,
            Method::Published | Method::Windows => settings.check_budget(section)?,
        }
        Ok(settings)
    }

    /// An agent's index among the contacts, if it is one.
    pub fn unit_of(&self, agent: usize) -> Option<usize> {
        self.contacts.binary_search_by_key(&agent, |contact| contact.agent).ok()
    }

    /// Every hypothesis that applies to a group of some size.
    pub fn hypotheses(&self, size: usize) -> Vec<Hypothesis> {
        let applying = self.combinations.iter().enumerate().filter(|(_, one)| one.sizes.contains(&size));
        let aims = applying.flat_map(|(combination, &Combination { aimed, .. })| {
            let targets = 0..if aimed { self.targets.len() } else { 1 };
            targets.map(move |target| Hypothesis { combination, target: aimed.then_some(target) })
        });
        aims.collect()
    }

    /// The opponents' walking speed, by which distances between them and a forecast are judged.
    pub fn pace(&self) -> f64 {
        self.contacts.first().map_or(1.0, |contact| contact.kind.walk_speed.max(0.1).into())
    }

    /// The number of a particle's frames in some seconds.
    pub fn frames(&self, seconds: f64) -> usize {
        (seconds / self.prior.step).round() as usize
    }

    /// How many frames a forecast needs, to reach `horizon` ahead until the next one is known.
    pub fn frames_ahead(&self) -> usize {
        self.frames(self.horizon + self.delay).max(1)
    }

    fn check_particles(&self, section: &Node) -> Result<(), Diagnostic> {
        match self.hypotheses(self.contacts.len()).len() {
            0 => Err(section.require("models")?.key().fault(
                format!("no model applies to a team of {}", self.contacts.len()),
                "lower a model's `least`, or give the side opponents",
            )),
            needed if needed > self.prior.particles => Err(section.get("particles").unwrap_or(section).fault(
                format!("{} particles do not cover {needed} hypotheses", self.prior.particles),
                format!("set `particles` to {needed} or more, and best to ten times that"),
            )),
            _ => Ok(()),
        }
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

/// The method that is named. `best` is the particles, unless units have orders of their own: a target to be searched for,
/// a formation that depends on who moves with whom, or simply no one team. Warns of keys that the method does not read.
fn method(
    section: &Node,
    contacts: &[Contact],
    simulation: &Simulation,
    library: &Library,
) -> Result<Method, Diagnostic> {
    let categories = section.require("models")?.table()?.values();
    let mut models = categories.filter_map(|models| models.table().ok()).flat_map(IndexMap::values);
    let is_order =
        |model: &Node| model.get("least").is_some() || model.get("target").is_some_and(|it| it.flag() == Ok(true));
    let groups: IndexSet<_> = contacts.iter().map(|contact| simulation.agents()[contact.agent].group()).collect();
    let are_apart = groups.len() > 1 || section.get("range").is_some() || models.any(is_order);
    let is_team = !are_apart || prior::KEYS.iter().any(|key| section.get(key).is_some());
    let best = if is_team && !contacts.is_empty() { Method::Particles } else { Method::Windows };
    let methods = [best, Method::Particles, Method::Windows, Method::Published];
    let method = methods[choice(section, "method", &["best", "particles", "windows", "published"])?];
    let (unread, name) = match method {
        Method::Particles => (&WINDOW_KEYS[..], "windows"),
        Method::Published | Method::Windows => (&prior::KEYS[..], "particles"),
    };
    for (key, node) in unread.iter().filter(|_| !contacts.is_empty()).filter_map(|key| Some((key, section.get(key)?))) {
        let help = format!("remove it, or set `method` to \"{name}\"");
        library.warn(node.key().doubt(format!("`{key}` has no effect with this method"), help));
    }
    Ok(method)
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
        let places = places_called(name.text()?, ground);
        if places.is_empty() {
            let sets: IndexSet<_> = ground.places().values().map(|place| place.set.as_str()).collect();
            return Err(name.unknown("place", name.text()?, sets.into_iter().chain(["rooms", "openings"])));
        }
        found.extend(places.into_iter().map(|place| (place.name.clone(), place)));
    }
    if found.len() > MAX_TARGETS {
        return Err(node.fault(format!("there are more than {MAX_TARGETS} targets"), "name a smaller set of places"));
    }
    Ok(found.into_values().collect())
}

/// The places of a name or a set, or else the rooms and openings of that name, or all `rooms` or `openings`.
fn places_called(name: &str, ground: &Ground) -> Vec<Place> {
    let places: Vec<_> = ground.places_called(name).into_iter().cloned().collect();
    if !places.is_empty() {
        return places;
    }
    let rooms = ground.map().rooms().iter().map(|room| (&room.name, "rooms", room.centre));
    let openings = ground.map().openings().iter().map(|opening| (&opening.name, "openings", opening.centre()));
    let called =
        rooms.chain(openings).filter(|(own, set, _)| [own.as_str(), set].map(symbol_of).contains(&symbol_of(name)));
    called
        .map(|(own, set, position)| Place {
            name: own.clone(),
            set: set.to_owned(),
            position,
            slots: Facts::default(),
            side: None,
        })
        .collect()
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
    for (name, node) in section.entries("vary")? {
        match name.strip_prefix(':') {
            Some(name) => node
                .list()
                .iter()
                .try_for_each(|end| mind.check_parameter(name, &(end.number()? as f32).into(), node))?,
            None => has_slot(name, node)?,
        }
    }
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
