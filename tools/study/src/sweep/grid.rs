//! The grid of a sweep: the values of each key, every combination of them, and the share of one shard.

use indexmap::IndexSet;
use mindfield_grammar::Diagnostic;
use serde::{Deserialize, Serialize};

use super::design::Design;
use crate::assignment::{halves, range, spell};
use crate::{MAX_RUNS, Point, Result};

/// A key and the values that it takes.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    /// The key, such as `:rt`.
    pub key: String,
    /// Its values as text, each once.
    pub values: IndexSet<String>,
}

impl Axis {
    /// Reads `KEY=A,B`, where any item may be a range `FROM:TO:STEP` that includes its end.
    pub fn parse(text: &str) -> Result<Self> {
        let (key, items) = items(text)?;
        let mut values = IndexSet::new();
        for item in items {
            match item {
                Item::Value(value) => values.extend([value.to_owned()]),
                Item::Range { from, step, count } => {
                    values.extend((0..count).map(|index| spell(from + index as f64 * step, step.abs() * 1e-6)));
                }
            }
        }
        Ok(Self { key: key.to_owned(), values })
    }

    /// How many values the text lists, found without spelling them out.
    pub(super) fn count(text: &str) -> Result<usize> {
        Ok(items(text)?.1.iter().map(|item| if let Item::Range { count, .. } = item { *count } else { 1 }).sum())
    }
}

enum Item<'a> {
    Value(&'a str),
    Range { from: f64, step: f64, count: usize },
}

/// The key of `KEY=A,B`, and what stands between its commas.
fn items(text: &str) -> Result<(&str, Vec<Item<'_>>)> {
    let fault = |message: String| {
        Diagnostic::error("usage::vary", message).with_help("write `:ans=0.1,0.2` or `:rt=-2:0:0.5` (from:to:step)")
    };
    let (key, values) = halves(text).ok_or_else(|| fault(format!("`{text}` does not give a key values")))?;
    let items = mindfield_scenario::split_values(values).into_iter().map(|item| match range(item).as_deref() {
        _ if item.is_empty() => Err(fault(format!("`{text}` has an empty value"))),
        None => Ok(Item::Value(item)),
        Some(&[from, to, step]) => match ((to - from) / step + 1e-9).floor() {
            steps if (0.0..MAX_RUNS as f64).contains(&steps) && step.is_finite() => {
                Ok(Item::Range { from, step, count: steps as usize + 1 })
            }
            _ => Err(fault(format!("the range `{item}` does not reach its end within {MAX_RUNS} steps"))),
        },
        Some(_) => Err(fault(format!("the range `{item}` needs a start, an end and a step, or else --sobol"))),
    });
    Ok((key, items.collect::<Result<_>>()?))
}

/// Every combination of a design's rows and the other keys' values.
#[derive(Default)]
pub(super) struct Grid {
    /// Every key, the design's among them.
    pub axes: Vec<Axis>,
    design: Design,
    /// The place of the design's first key. The others follow it.
    designed_from: usize,
}

impl Grid {
    /// Adds the keys of the one design, given in their one spelling.
    pub fn add_design(&mut self, design: Design) {
        self.designed_from = self.axes.len();
        for (at, key) in design.keys.iter().enumerate() {
            self.axes.push(Axis { key: key.clone(), values: design.rows.iter().map(|row| row[at].clone()).collect() });
        }
        self.design = design;
    }

    /// The places of the keys that go together.
    pub fn designed(&self) -> std::ops::Range<usize> {
        self.designed_from..self.designed_from + self.design.keys.len()
    }

    /// The places of the keys that change on their own. The design's first stands for all of its own.
    fn factors(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.axes.len()).filter(|at| *at == self.designed_from || !self.designed().contains(at))
    }

    fn levels(&self, factor: usize) -> usize {
        if self.designed().contains(&factor) { self.design.rows.len() } else { self.axes[factor].values.len() }
    }

    /// How many combinations there are.
    pub fn size(&self) -> usize {
        self.factors().map(|factor| self.levels(factor)).fold(1, usize::saturating_mul)
    }

    /// The combination of that number, in which the last key changes fastest.
    pub fn point(&self, mut number: usize) -> Point {
        let mut values = Vec::new();
        for factor in self.factors().rev() {
            let level = number % self.levels(factor);
            number /= self.levels(factor);
            match self.designed().contains(&factor) {
                true => values.extend(self.design.rows[level].iter().rev()),
                false => values.push(&self.axes[factor].values[level]),
            }
        }
        self.axes.iter().zip(values.into_iter().rev()).map(|(axis, value)| (axis.key.clone(), value.clone())).collect()
    }

    /// What puts combinations in the grid's order, with values that lie outside it last.
    pub fn places(&self, values: &[String]) -> Vec<std::result::Result<usize, Vec<String>>> {
        let place = |factor| match self.designed().contains(&factor) {
            true => {
                self.design.rows.get_index_of(&values[self.designed()]).ok_or_else(|| values[self.designed()].to_vec())
            }
            false => self.axes[factor].values.get_index_of(&values[factor]).ok_or_else(|| vec![values[factor].clone()]),
        };
        self.factors().map(place).collect()
    }
}

/// One of several equal shares of a sweep's runs, written `I/N` with `I` from 1 to `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether the run of that number is in this share. Neighbours go to different shards, which evens out the work.
    pub fn holds(self, run: usize) -> bool {
        run % self.count == self.index - 1
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let read = |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(read).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("write a shard as I/N, with I from 1 to N, such as 2/10")
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.index, shard.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Option<String> {
        Some(Vec::from_iter(Axis::parse(text).ok()?.values).join(" "))
    }

    #[test]
    fn ranges_include_their_end_and_carry_no_rounding_error() {
        assert_eq!(values(":rt=-2:0:0.5").unwrap(), "-2 -1.5 -1 -0.5 0");
        assert_eq!(values(":ans=nil,0.1:0.3:0.1,0.2").unwrap(), "nil 0.1 0.2 0.3");
        assert_eq!(values("n=0.3:-0.1:-0.1").unwrap(), "0.3 0.2 0.1 0 -0.1");
        assert_eq!(values("at=[1, 2],[3, 4]").unwrap(), "[1, 2] [3, 4]");
    }

    #[test]
    fn ranges_that_never_end_are_refused() {
        for text in ["a=0:1:0", "a=1:0:1", "a=0:inf:1", "a=0:1:inf", "a=nan:1:1", "a=0:1e9:1", "a=0:1", "a=1,,2", "a="]
        {
            assert_eq!(values(text), None, "{text}");
        }
    }
}
