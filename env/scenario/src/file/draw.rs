//! Turning a scenario's random values and `$variables` into plain values, for one trial.
//!
//! Invariant: each value draws from a stream named by its keys, so a condition that changes one value leaves
//! every other draw as it was.

use std::cell::Cell;

use indexmap::IndexMap;
use mindfield_embodied::stream;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use rand::Rng;
use rand_distr::StandardNormal;

use super::node::{Item, Node};

/// The most values that are drawn or copied for one engagement. Variables that refer to each other can double in size
/// with every line, and a group's values are copied for each of its agents.
pub(crate) const MAX_VALUES: usize = 3_000_000;
/// How deep the lists and tables of a variable may nest.
const DEEPEST: usize = 100;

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
    /// How many of [`MAX_VALUES`] are left.
    pub room: &'a Cell<usize>,
}

impl Draws<'_> {
    /// A copy of `node` with every random value drawn and every variable filled in.
    pub fn settle(&self, node: &Node, seed: Seed) -> Result<Node, Diagnostic> {
        self.spend(node, if matches!(node.item, Item::Text(_)) { node.size() } else { 1 })?;
        Ok(node.with(match &node.item {
            Item::Text(text) if text.contains('$') => return self.fill(node, text),
            Item::List(items) => {
                let items = items.iter().zip(0..).map(|(item, index)| self.settle(item, seed.nth(index)));
                Item::List(items.collect::<Result<_, _>>()?)
            }
            Item::Table(entries) => {
                if let Some(picked) = self.pick_alone(entries, seed)? {
                    return Ok(node.with(picked.item));
                }
                let mut settled = IndexMap::with_capacity(entries.len());
                for (key, value) in entries {
                    settled.insert(key.clone(), self.settle(value, seed.of(key))?);
                }
                match settled.first().filter(|_| settled.len() == 1) {
                    Some((how, from)) => self.draw(how, from, seed)?.unwrap_or(Item::Table(settled)),
                    None => Item::Table(settled),
                }
            }
            plain => plain.clone(),
        }))
    }

    /// The same for some keys of a table, without the rest.
    pub fn settle_some(&self, table: &Node, keys: &[&str], seed: Seed) -> Result<Node, Diagnostic> {
        let wanted = table.table()?.iter().filter(|(key, _)| keys.contains(&key.as_str()));
        let settled = wanted.map(|(key, value)| Ok((key.clone(), self.settle(value, seed.of(key))?)));
        Ok(table.with(Item::Table(settled.collect::<Result<_, Diagnostic>>()?)))
    }

    /// Which of `count` values a draw from a list takes, if `how` is such a draw.
    fn pick(&self, how: &str, from: &Node, count: usize, seed: Seed) -> Result<Option<usize>, Diagnostic> {
        let turn = match how {
            "choose" => stream(seed).random::<u32>() as usize,
            "cycle" => self.trial,
            "each" => self.member.ok_or_else(|| {
                from.fault("`each` gives one value to each agent of a group", "use it under `[agents.NAME]`")
            })?,
            _ => return Ok(None),
        };
        turn.checked_rem(count).map(Some).ok_or_else(|| from.expected("at least one value to choose from"))
    }

    /// A draw from a list, without copying the rest of it. The group's first member has checked all of that.
    fn pick_alone(&self, table: &IndexMap<String, Node>, seed: Seed) -> Result<Option<Node>, Diagnostic> {
        let Some((how, from)) = table.first().filter(|_| table.len() == 1 && self.member > Some(0)) else {
            return Ok(None);
        };
        let variable = if let Item::Text(text) = &from.item { text.strip_prefix('$') } else { None };
        let variable = variable.and_then(|name| self.shared.get(name));
        let Item::List(choices) = &variable.unwrap_or(from).item else { return Ok(None) };
        let Some(index) = self.pick(how, from, choices.len(), seed)? else { return Ok(None) };
        Ok(Some(match variable {
            Some(_) => self.spend(from, choices[index].size()).map(|()| choices[index].clone())?,
            None => self.settle(&choices[index], seed.of(how).nth(index as u64))?,
        }))
    }

    fn draw(&self, how: &str, from: &Node, seed: Seed) -> Result<Option<Item>, Diagnostic> {
        let Item::List(choices) = &from.item else { return Ok(None) };
        if let Some(index) = self.pick(how, from, choices.len(), seed)? {
            return Ok(Some(choices[index].item.clone()));
        }
        let ends = || match from.numbers()? {
            [low, high] if low <= high => Ok((low, high)),
            _ => Err(from.fault("the range runs backwards", "put the smaller number first")),
        };
        Ok(Some(match how {
            "uniform" => ends().map(|(low, high)| Item::Number(stream(seed).random_range(low..=high)))?,
            "integer" => match ends().map(|(low, high)| low.ceil() as i64..=high.floor() as i64)? {
                range if range.is_empty() => {
                    return Err(from.fault("no whole number lies in this range", "widen it, or draw with `uniform`"));
                }
                range => Item::Integer(stream(seed).random_range(range)),
            },
            "normal" => match from.numbers()? {
                [_, spread] if spread < 0.0 => return Err(from.expected("a standard deviation of 0 or more")),
                [mean, spread] => Item::Number(mean + spread * stream(seed).sample::<f64, _>(StandardNormal)),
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
            rest = after;
        }
        Ok(node.with(Item::Text(filled + rest)))
    }

    fn variable(&self, node: &Node, path: &str) -> Result<Node, Diagnostic> {
        let mut keys = path.split('.');
        let name = keys.next().unwrap_or_default();
        if let Some(value) = self.shared.get(name) {
            let value = keys.try_fold(value, Node::require)?;
            if value.depth() > DEEPEST {
                let message = format!("`{path}` is over {DEEPEST} lists or tables deep");
                return Err(node.too_large(message, "put fewer variables inside each other"));
            }
            return self.spend(node, value.size()).map(|()| value.clone());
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

    fn spend(&self, node: &Node, values: usize) -> Result<(), Diagnostic> {
        let left = self.room.get().checked_sub(values).ok_or_else(|| {
            let message =
                format!("the scenario comes to over {MAX_VALUES} values, counting each agent's and variable's");
            node.too_large(
                message,
                "use fewer or smaller variables, or move what all agents share into their rule file",
            )
        })?;
        self.room.set(left);
        Ok(())
    }
}
