//! Reading measures from a scenario file.

use indexmap::{IndexMap, IndexSet};
use mindfield_embodied::symbol_of;
use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_runtime::Symbol;
use mindfield_world::Vec2;

use super::evaluate::{Fold, Id, Measure, Measures, holds};
use super::rooms::Rooms;
use super::spatial::Who;
use crate::file::{Item, Node};
use crate::minds::{Library, Template};
use crate::simulation::Simulation;

type Formula = fn(&[Option<f64>]) -> Option<f64>;

/// The most agents and places that all measures and orders name, counting repeats.
const MAX_MENTIONS: usize = 10_000_000;

/// The key that names each kind of measure, and the other keys that it takes.
pub(super) const KINDS: &[(&str, &[&str])] = &[
    ("standing", &[]),
    ("losses", &[]),
    ("shots", &[]),
    ("signals", &[]),
    ("travelled", &[]),
    ("chunks", &[]),
    ("hits", &["by"]),
    ("felled", &["by"]),
    ("friendly_fire", &[]),
    ("firings", &["by", "optional"]),
    ("utility", &["by", "optional"]),
    ("goal", &["of", "is"]),
    ("arrived", &["at", "within"]),
    ("distance", &["to"]),
    ("seen", &["by"]),
    ("rooms_entered", &[]),
    ("rooms_cleared", &[]),
    ("time_of", &[]),
    ("ever", &[]),
    ("highest", &[]),
    ("lowest", &[]),
    ("mean", &[]),
    ("all", &[]),
    ("any", &[]),
    ("not", &[]),
    ("sum", &[]),
    ("product", &[]),
    ("difference", &[]),
    ("ratio", &[]),
    ("value", &[]),
];

/// Keys that any measure takes, in the order in which they apply. Each combines it with a second measure.
const MODIFIERS: [(&str, Formula); 8] = [
    ("out_of", |parts| Some(parts[0]? / parts[1]?)),
    ("above", |parts| Some((parts[0]? > parts[1]?).into())),
    ("below", |parts| Some((parts[0]? < parts[1]?).into())),
    ("at_least", |parts| Some((parts[0]? >= parts[1]?).into())),
    ("at_most", |parts| Some((parts[0]? <= parts[1]?).into())),
    ("equals", |parts| Some((parts[0]? == parts[1]?).into())),
    ("only_if", |parts| parts[0].filter(|_| holds(&parts[1]))),
    ("otherwise", |parts| parts[0].or(parts[1])),
];

/// Builds the list of measures.
pub(crate) struct Reader<'a> {
    pub simulation: &'a Simulation,
    /// Where warnings go.
    pub library: &'a Library,
    pub measures: Measures,
    /// The metrics that have been read so far.
    pub named: IndexMap<String, Id>,
    /// How many agents and places have been named so far, counting repeats.
    pub mentions: usize,
}

impl Reader<'_> {
    fn push(&mut self, measure: Measure) -> Id {
        let is_live = matches!(measure, Measure::OverTime(..) | Measure::Rooms(_));
        self.measures.list.push(measure);
        self.measures.live.push(false);
        let id = self.measures.list.len() - 1;
        if is_live {
            self.measures.keep_live(id);
        }
        id
    }

    /// Counts agents or places that a measure or an order keeps a list of.
    pub fn mention(&mut self, count: usize, node: &Node) -> Result<(), Diagnostic> {
        self.mentions += count;
        if self.mentions <= MAX_MENTIONS {
            return Ok(());
        }
        let message = format!("the measures and orders name over {MAX_MENTIONS} agents, counting repeats");
        Err(node.too_large(message, "give a measure that is needed again a name, and refer to that"))
    }

    /// Reads a measure that is needed at every tick.
    pub fn live(&mut self, node: &Node) -> Result<Id, Diagnostic> {
        self.measure(node).inspect(|id| self.measures.keep_live(*id))
    }

    pub fn measure(&mut self, node: &Node) -> Result<Id, Diagnostic> {
        let entries = match &node.item {
            Item::Text(name) => return self.by_name(node, name),
            Item::Table(entries) => entries,
            Item::Flag(flag) => return Ok(self.push(Measure::Constant((*flag).into()))),
            _ => {
                let number =
                    node.number().map_err(|_| node.expected("a measure, such as `{ losses = \"attackers\" }`"))?;
                return Ok(self.push(Measure::Constant(number)));
            }
        };
        let Some((kind, extras)) = entries.keys().find_map(|key| KINDS.iter().find(|(kind, _)| kind == key)) else {
            let (key, place) = entries.first().map_or(("", node.clone()), |(key, value)| (key, value.key()));
            return Err(place.unknown("measure", key, KINDS.iter().map(|(kind, _)| kind)));
        };
        node.only(&[&[*kind], *extras, &MODIFIERS.map(|(key, _)| key)].concat())?;
        let measure = self.of_kind(kind, &entries[*kind], node)?;
        self.mention(measure.mentions(), node)?;
        let mut id = self.push(measure);
        for (key, formula) in MODIFIERS {
            if let Some(second) = node.optional(key, |second| self.measure(second))? {
                id = self.push(Measure::Formula(vec![id, second], formula));
            }
        }
        Ok(id)
    }

    fn by_name(&mut self, node: &Node, name: &str) -> Result<Id, Diagnostic> {
        let offered = || self.simulation.extension_metrics();
        let measure = match (self.named.get(name), name) {
            (Some(id), _) => return Ok(*id),
            (_, "time") => Measure::Time,
            (_, "timed_out") => Measure::TimedOut,
            _ => offered()
                .find(|(full, ..)| full == name)
                .map(|(_, index, own)| Measure::Extension(index, own))
                .ok_or_else(|| {
                    let known = self.named.keys().cloned().chain(["time", "timed_out"].map(str::to_owned));
                    node.unknown("earlier metric or measure", name, known.chain(offered().map(|(full, ..)| full)))
                })?,
        };
        Ok(self.push(measure))
    }

    fn of_kind(&mut self, kind: &str, value: &Node, node: &Node) -> Result<Measure, Diagnostic> {
        let simulation = self.simulation;
        let who = || simulation.select(value);
        let others = |key| {
            Ok::<Who, Diagnostic>(
                node.optional(key, |who| simulation.select(who))?
                    .unwrap_or_else(|| (0..simulation.agents().len()).collect()),
            )
        };
        Ok(match kind {
            "standing" => Measure::Total(who()?, |simulation, agent| simulation.is_up(agent).into()),
            "losses" => Measure::Total(who()?, |simulation, agent| (!simulation.is_up(agent)).into()),
            "shots" => Measure::Total(who()?, |simulation, agent| simulation.agents()[agent].tally.shots.into()),
            "signals" => Measure::Total(who()?, |simulation, agent| simulation.agents()[agent].tally.signals.into()),
            "travelled" => Measure::Total(who()?, |simulation, agent| simulation.agents()[agent].tally.travelled),
            "chunks" => Measure::Total(who()?, |simulation, agent| simulation.agents()[agent].memory_size() as f64),
            "hits" | "felled" => {
                Measure::Hits { on: who()?, by: others("by")?, same_side: false, fatal: kind == "felled" }
            }
            "friendly_fire" => Measure::Hits { on: who()?, by: others("by")?, same_side: true, fatal: false },
            "firings" => {
                others("by").and_then(|by| Ok(Measure::Firings(by.clone(), self.productions(value, node, &by)?)))?
            }
            "utility" => {
                let by = others("by")?;
                self.productions(value, node, &by)?;
                if value.text()?.contains('*') {
                    let message = "`utility` takes no `*`, so this has no value";
                    self.library.warn(value.doubt(message, "give one production's whole name"));
                }
                Measure::Utility(by, symbol_of(value.text()?))
            }
            "goal" => {
                let of = others("of")?;
                Measure::Goal { slot: self.slot(value, &of)?, of, is: node.optional("is", Node::atom)? }
            }
            "arrived" | "distance" => {
                let (points, others) =
                    self.whereabouts(node.require(if kind == "arrived" { "at" } else { "to" })?)?;
                let within = Some(node.number_or("within", 0.0..=1e6, 1.0)? as f32).filter(|_| kind == "arrived");
                Measure::Near { who: who()?, points, others, within }
            }
            "seen" => Measure::Seen { who: who()?, by: others("by")? },
            "rooms_entered" | "rooms_cleared" => {
                let (rooms, doubts) = Rooms::new(self.simulation, who()?, kind == "rooms_cleared", value);
                doubts.into_iter().for_each(|doubt| self.library.warn(doubt));
                Measure::Rooms(rooms)
            }
            "time_of" => Measure::OverTime(self.measure(value)?, Fold::FirstTime),
            "highest" => Measure::OverTime(self.measure(value)?, Fold::Highest),
            "lowest" => Measure::OverTime(self.measure(value)?, Fold::Lowest),
            "mean" => Measure::OverTime(self.measure(value)?, Fold::Mean),
            "ever" => {
                let first = Measure::OverTime(self.measure(value)?, Fold::FirstTime);
                Measure::Formula(vec![self.push(first)], |parts| Some(parts[0].is_some().into()))
            }
            _ => self.formula(kind, value)?,
        })
    }

    fn formula(&mut self, kind: &str, value: &Node) -> Result<Measure, Diagnostic> {
        let (formula, count): (Formula, _) = match kind {
            "all" => (|parts| Some(parts.iter().all(holds).into()), None),
            "any" => (|parts| Some(parts.iter().any(holds).into()), None),
            "sum" => (|parts| parts.iter().copied().sum(), None),
            "product" => (|parts| parts.iter().copied().product(), None),
            "difference" => (|parts| Some(parts[0]? - parts[1]?), Some(2)),
            "ratio" => (|parts| Some(parts[0]? / parts[1]?), Some(2)),
            "not" => (|parts| Some((!holds(&parts[0])).into()), Some(1)),
            _ => (|parts| parts[0], Some(1)),
        };
        if count.is_some_and(|count| count != value.list().len()) {
            return Err(value.expected(if count == Some(1) { "one measure" } else { "a list of two measures" }));
        }
        Ok(Measure::Formula(value.list().iter().map(|part| self.measure(part)).collect::<Result<_, _>>()?, formula))
    }

    /// The places that a name stands for, or else the agents.
    fn whereabouts(&self, node: &Node) -> Result<(Vec<Vec2>, Who), Diagnostic> {
        let ground = self.simulation.ground();
        let name = node.text().map_err(|_| node.expected("the name of a place or of some agents"))?;
        let points: Vec<_> = ground.places_called(name).iter().map(|place| place.position).collect();
        if !points.is_empty() {
            return Ok((points, Vec::new()));
        }
        self.simulation.select(node).map(|who| (Vec::new(), who)).map_err(|_| {
            let places = ground.places().values().map(|place| place.set.as_str());
            node.unknown(
                "place, agent, group or side",
                name,
                places.chain(self.simulation.names()).collect::<IndexSet<_>>(),
            )
        })
    }

    /// The minds that some agents started as, without most repeats.
    fn minds(&self, who: &Who) -> Vec<&Template> {
        let mut minds: Vec<_> = who.iter().map(|agent| &**self.simulation.agents()[*agent].template()).collect();
        minds.dedup_by(|a, b| std::ptr::eq(*a, *b));
        minds
    }

    /// A slot of some agents' goals. One that they do not declare may yet be added as they run.
    fn slot(&self, name: &Node, of: &Who) -> Result<Symbol, Diagnostic> {
        let (text, minds) = (name.text()?, self.minds(of));
        let slot = symbol_of(text);
        if let Some(first) = minds.first()
            && !minds.iter().any(|mind| mind.session.mind.types.allows(None, slot))
        {
            let known = first.session.mind.types.slots().map(|slot| first.session.symbols.lower(slot));
            let help = did_you_mean(text, known, "name a slot of their goal");
            self.library.warn(name.doubt(format!("these agents' rule files have no slot `{text}`"), help));
        }
        Ok(slot)
    }

    /// The productions of `by` that match some names, in which `*` stands for any run of characters.
    fn productions(&self, names: &Node, node: &Node, by: &Who) -> Result<Vec<Symbol>, Diagnostic> {
        let known: IndexSet<_> = self.minds(by).into_iter().flat_map(Template::productions).collect();
        let patterns =
            names.list().iter().map(|name| Ok(name.text()?.to_lowercase())).collect::<Result<Vec<_>, Diagnostic>>()?;
        let matching = known.iter().filter(|name| patterns.iter().any(|pattern| fits(pattern, name)));
        let found: Vec<_> = matching.map(|name| symbol_of(name)).collect();
        if node.optional("optional", Node::flag)? == Some(true) || known.is_empty() {
            return Ok(found);
        }
        if found.is_empty() {
            let mut fault = names.unknown("production", &patterns.join("` or `"), known);
            fault.help = fault.help.take().map(|help| help + " (`optional = true` allows rule files without it)");
            return Err(fault);
        }
        let is_idle = |(_, pattern): &(&Node, &String)| !known.iter().any(|name| fits(pattern, name));
        if let Some((name, pattern)) = names.list().iter().zip(&patterns).find(is_idle) {
            let help = did_you_mean(pattern, &known, "add `optional = true` if some rule files do without it");
            self.library.warn(name.doubt(format!("there is no production `{pattern}`"), help));
        }
        Ok(found)
    }
}

pub(crate) fn fits(pattern: &str, name: &str) -> bool {
    let Some(((start, _), (before_end, end))) = pattern.split_once('*').zip(pattern.rsplit_once('*')) else {
        return pattern == name;
    };
    let middle = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
    middle.is_some_and(|middle| {
        before_end.split('*').skip(1).try_fold(0, |from, part| Some(from + after(&middle[from..], part)?)).is_some()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_any_run_of_characters() {
        let fitting = ["enter-left", "enter-*", "*-left", "*", "e*r*t", "enter", "*right", "enter-left*t"];
        assert_eq!(
            fitting.map(|pattern| super::fits(pattern, "enter-left")),
            [true, true, true, true, true, false, false, false]
        );
    }
}
