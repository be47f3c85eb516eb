//! The report of a comparison.

use mindfield_scenario::{Comparison, ConditionResult};

use super::html::{Html, Page, Text, grid, markup, table};
use super::palette::COLOURS;
use super::rows::{self, Row};
use super::{chart, losses};
use crate::results::interval;

const MOST_WARNINGS: usize = 20;

/// The page that `compare --report` writes. `command` is shown as the way to reproduce it.
pub fn report(comparison: &Comparison, command: &str) -> String {
    let names = comparison.metric_names();
    let trials = comparison.conditions.first().map_or(0, |condition| condition.trials);
    let means = names.iter().map(|name| {
        rows::intervals(name, &by_condition(comparison, |condition| condition.metrics.get(*name).copied()), trials)
    });
    let spreads = names.iter().map(|name| {
        let values =
            |condition: &ConditionResult| condition.metrics.get(*name).map(|_| condition.values(name).collect());
        rows::histograms(name, &by_condition(comparison, values))
    });
    let conditions: Vec<_> = comparison.conditions.iter().map(|condition| condition.name.clone()).collect();
    let facts = [
        ("conditions", comparison.conditions.len().to_string()),
        ("trials of each", trials.to_string()),
        ("seed", comparison.seed.to_string()),
    ];
    Page::new(&comparison.scenario, &comparison.description)
        .facts(facts)
        .section("Warnings", "What the minds warned of while they ran.", warnings(comparison))
        .section(
            "Means",
            "Each metric's mean over the trials in which it has a value, with its 95% interval.",
            grid(means),
        )
        .section(
            "Paired differences",
            "One condition less another, trial by trial on the same seeds. An interval in colour leaves out zero; \
             no correction is made for the number of comparisons.",
            grid(names.iter().map(|name| differences(comparison, name, trials))),
        )
        .section(
            "Figures",
            "Averaged over trials. A band is a 95% interval.",
            grid(comparison.figures.iter().map(|figure| chart::figure_among(figure, &conditions))),
        )
        .section("Distributions", "The share of trials at each value.", grid(spreads))
        .section(
            "Where losses fell",
            "All trials together. A circle's area grows with the number who fell there.",
            losses::maps(comparison),
        )
        .section("Table", "The means and intervals again, for copying.", numbers(comparison))
        .command(command)
        .finish()
}

/// A row for each condition that has a value.
fn by_condition<T>(comparison: &Comparison, value: impl Fn(&ConditionResult) -> Option<T>) -> Vec<Row<T>> {
    let rows = comparison.conditions.iter().enumerate().filter_map(|(index, condition)| {
        Some(Row { label: condition.name.clone(), class: format!("c{}", index % COLOURS), value: value(condition)? })
    });
    rows.collect()
}

fn differences(comparison: &Comparison, metric: &str, trials: usize) -> Html {
    let rows = comparison.differences.iter().filter_map(|pair| {
        let value = *pair.metrics.get(metric)?;
        let index = comparison.conditions.iter().position(|condition| condition.name == pair.condition)?;
        let class = if value.excludes_zero() { format!("c{} clear", index % COLOURS) } else { "unclear".to_owned() };
        Some(Row { label: format!("{} − {}", pair.condition, pair.baseline), class, value })
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() { Html::default() } else { rows::intervals(metric, &rows, trials) }
}

fn numbers(comparison: &Comparison) -> Html {
    let conditions = &comparison.conditions;
    let headings: Vec<_> = ["metric"].into_iter().chain(conditions.iter().map(|condition| &*condition.name)).collect();
    let rows = comparison.metric_names().into_iter().map(|name| {
        let cells =
            conditions.iter().map(|condition| interval(&condition.metrics.get(name).copied().unwrap_or_default()));
        [name.to_owned()].into_iter().chain(cells).collect()
    });
    table(&headings, rows)
}

fn warnings(comparison: &Comparison) -> Html {
    let warnings = comparison.warnings();
    let items: Html =
        warnings.iter().take(MOST_WARNINGS).map(|warning| markup!("<li>{}</li>", Text(warning))).collect();
    if warnings.is_empty() { items } else { markup!("<ul class=\"card warnings\">{items}</ul>") }
}
