//! Turning a scenario's random values and `$variables` into plain values, for one trial.
//!
//! Invariant: each value draws from a stream named by its keys, so a condition that changes one value leaves
//! every other draw as it was.

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use rand::Rng;
use rand_distr::StandardNormal;

use super::{Item, Node};
use crate::Seed;

/// Values that refer to each other can double in size with every line; this many are enough for any file.
const MOST_COPIED: usize = 1_000_000;

/// What values may depend on.
#[derive(Clone, Copy)]
pub(crate) struct Draws<'a> {
    /// The trial's number, from 0.
    pub trial: usize,
    /// The agent's place in its group, from 0, inside a group's table.
    pub member: Option<usize>,
    /// The values of the `[draw]` table.
    pub shared: &'a IndexMap<String, Node>,
    /// The variables that describe one agent.
    pub own: &'a [(&'static str, Item)],
}

impl Draws<'_> {
    /// A copy of `node` with every random value drawn and every variable filled in.
    pub fn settle(&self, node: &Node, seed: Seed) -> Result<Node, Diagnostic> {
        self.settle_within(node, seed, &mut { MOST_COPIED })
    }

    fn settle_within(&self, node: &Node, seed: Seed, room: &mut usize) -> Result<Node, Diagnostic> {
        Ok(node.with(match &node.item {
            Item::Text(text) if text.contains('$') => {
                let filled = self.fill(node, text)?;
                *room = room.checked_sub(size(&filled)).ok_or_else(|| too_large(node))?;
                return Ok(filled);
            }
            Item::List(items) => {
                let items = items.iter().zip(0..).map(|(item, index)| self.settle_within(item, seed.nth(index), room));
                Item::List(items.collect::<Result<_, _>>()?)
            }
            Item::Table(entries) => {
                let mut settled = IndexMap::with_capacity(entries.len());
                for (key, value) in entries {
                    settled.insert(key.clone(), self.settle_within(value, seed.of(key), room)?);
                }
                match settled.first().filter(|_| settled.len() == 1) {
                    Some((how, from)) => self.draw(how, from, seed)?.unwrap_or(Item::Table(settled)),
                    None => Item::Table(settled),
                }
            }
            plain => plain.clone(),
        }))
    }

    fn draw(&self, how: &str, from: &Node, seed: Seed) -> Result<Option<Item>, Diagnostic> {
        let Item::List(choices) = &from.item else { return Ok(None) };
        let pick = |index: usize| match index.checked_rem(choices.len()) {
            Some(index) => Ok(choices[index].item.clone()),
            None => Err(from.expected("at least one value to choose from")),
        };
        let ends = || match from.numbers()? {
            [low, high] if low <= high => Ok((low, high)),
            _ => Err(from.fault("the range runs backwards", "put the smaller number first")),
        };
        Ok(Some(match how {
            "choose" => pick(seed.stream().random::<u32>() as usize)?,
            "cycle" => pick(self.trial)?,
            "each" => pick(self.member.ok_or_else(|| {
                from.fault("`each` gives one value to each agent of a group", "use it under `[agents.NAME]`")
            })?)?,
            "uniform" => ends().map(|(low, high)| Item::Number(seed.stream().random_range(low..=high)))?,
            "integer" => {
                ends().map(|(low, high)| Item::Integer(seed.stream().random_range(low as i64..=high as i64)))?
            }
            "normal" => match from.numbers()? {
                [_, spread] if spread < 0.0 => return Err(from.expected("a standard deviation of 0 or more")),
                [mean, spread] => Item::Number(mean + spread * seed.stream().sample::<f64, _>(StandardNormal)),
            },
            _ => return Ok(None),
        }))
    }

    /// `"$name"` is the variable's value, whatever its type; `${name}` inside text is its spelling.
    fn fill(&self, node: &Node, text: &str) -> Result<Node, Diagnostic> {
        if let Some(name) = text.strip_prefix('$').filter(|name| !name.starts_with('{')) {
            return self.variable(node, name);
        }
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let (name, after) = after.split_once('}').ok_or_else(|| node.fault("`${` is never closed", "add a `}`"))?;
            filled += before;
            match self.variable(node, name)?.item {
                Item::Text(text) => filled += &text,
                Item::Integer(number) => filled += &number.to_string(),
                Item::Number(number) => filled += &number.to_string(),
                _ => {
                    return Err(node
                        .fault(format!("`{name}` is neither text nor a number"), format!("write \"${name}\" alone")));
                }
            }
            if filled.len() > MOST_COPIED {
                return Err(too_large(node));
            }
            rest = after;
        }
        Ok(node.with(Item::Text(filled + rest)))
    }

    fn variable(&self, node: &Node, path: &str) -> Result<Node, Diagnostic> {
        let mut keys = path.split('.');
        let name = keys.next().unwrap_or_default();
        if let Some(value) = self.shared.get(name) {
            return keys.try_fold(value, Node::require).cloned();
        }
        match self.own.iter().find(|(own, _)| *own == path) {
            Some((_, item)) => Ok(node.with(item.clone())),
            None if path == "trial" => Ok(node.with(Item::Integer(self.trial as i64 + 1))),
            None => {
                let known = self.shared.keys().map(String::as_str).chain(self.own.iter().map(|(own, _)| *own));
                Err(node.unknown("variable", path, known.chain(["trial"])))
            }
        }
    }
}

fn size(node: &Node) -> usize {
    1 + match &node.item {
        Item::Text(text) => text.len() / 16,
        Item::List(items) => items.iter().map(size).sum(),
        Item::Table(entries) => entries.values().map(size).sum(),
        _ => 0,
    }
}

fn too_large(node: &Node) -> Diagnostic {
    node.fault("the variables here add up to more than a million values", "refer to fewer or smaller variables")
}
