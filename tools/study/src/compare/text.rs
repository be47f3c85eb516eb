//! A comparison as text.

use super::comparison::Comparison;
use crate::format::interval;
use crate::layout::{columns, count};

/// With more conditions than this, they become the table's rows.
const MAX_COLUMNS: usize = 4;

/// A comparison: means with their intervals, then paired differences.
pub fn comparison_text(comparison: &Comparison) -> String {
    let names = comparison.metric_names();
    let trials = comparison.conditions.first().map_or(0, |condition| condition.trials);
    let table = |headings: Vec<String>, cell: &dyn Fn(usize, &str) -> Option<String>| {
        let mut rows = vec![std::iter::once(String::new()).chain(headings.iter().cloned()).collect::<Vec<_>>()];
        for name in &names {
            let cells = (0..headings.len()).map(|index| cell(index, name).unwrap_or_else(|| "-".to_owned()));
            rows.push(std::iter::once((*name).to_owned()).chain(cells).collect());
        }
        if headings.len() > MAX_COLUMNS.max(names.len()) {
            rows = (0..=headings.len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect();
        }
        columns(&rows)
    };
    let (scenario, seed) = (&comparison.scenario, comparison.seed);
    let mut text =
        format!("{scenario}: {} of each condition, seed {seed}; means with 95% intervals\n\n", count(trials, "trial"));
    text += &table(comparison.conditions.iter().map(|condition| condition.name.clone()).collect(), &|index, name| {
        let estimate = comparison.conditions[index].metrics.get(name)?;
        Some(
            interval(estimate)
                + &if (1..trials).contains(&estimate.n) { format!(" n={}", estimate.n) } else { String::new() },
        )
    });
    if !comparison.differences.is_empty() {
        text += "\npaired differences; * marks an interval that leaves out zero\n\n";
        let headings = comparison.differences.iter().map(|pair| format!("{} - {}", pair.condition, pair.baseline));
        text += &table(headings.collect(), &|index, name| {
            let estimate = comparison.differences[index].metrics.get(name)?;
            Some(interval(estimate) + if estimate.excludes_zero() { " *" } else { "" })
        });
    }
    text
}
