//! A comparison as text.

use super::ablation::Ablation;
use super::comparison::Comparison;
use super::pairings::Pairings;
use crate::format::{interval, number};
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
    for effect in comparison.without.iter().map(|effect| &effect.removal) {
        let taken = if effect.productions.is_empty() { "nothing".to_owned() } else { effect.productions.join(", ") };
        text += &format!("\n{}: takes out {taken}\n", effect.twin);
    }
    text.extend(Pairings::of(comparison, &comparison.metric).map(|table| pairings_text(&table, &comparison.metric)));
    text.extend(comparison.ablation.as_ref().map(ablation_text));
    text
}

fn pairings_text(table: &Pairings, metric: &str) -> String {
    let mut rows = vec![[String::new()].into_iter().chain(table.columns.iter().cloned()).collect::<Vec<_>>()];
    for (name, cells) in table.rows.iter().zip(&table.cells) {
        rows.push([name.clone()].into_iter().chain(cells.iter().map(interval)).collect());
    }
    format!("\n{metric}, for each {} and each {}\n\n{}", table.down, table.across, columns(&rows))
}

fn ablation_text(ablation: &Ablation) -> String {
    let Ablation { who, metric, comparisons, .. } = ablation;
    let mut text = format!(
        "\nthe change in {metric} without each group or production of {who}, largest first\n\
         all {} hold together with a chance of 95%; * marks one that leaves out zero\n",
        count(*comparisons, "interval")
    );
    for (condition, never_fired) in &ablation.never_fired {
        let mut rows = vec![[condition, "firings a trial", metric, "shown by trial"].map(str::to_owned).to_vec()];
        for effect in ablation.effects.iter().filter(|effect| effect.removal.condition == *condition) {
            let change = effect.metrics.get(metric).copied().unwrap_or_default();
            rows.push(vec![
                effect.removal.label(),
                number(effect.firings),
                interval(&change) + if change.excludes_zero() { " *" } else { "" },
                effect.examples.get(metric).map_or("-".to_owned(), usize::to_string),
            ]);
        }
        let idle = if never_fired.is_empty() { "none".to_owned() } else { never_fired.join(", ") };
        text += &format!("\n{}\nnever fired: {idle}\n", columns(&rows));
    }
    text
}
