//! The report of a comparison.

mod losses;
mod removals;
mod rows;

use maud::html;
use mindfield_study::{Comparison, ConditionResult, Pairings};

use crate::figure::{counted_interval, figure, heat};
use crate::html::{Html, grid, table};
use crate::metrics;
use crate::page::Page;
use crate::palette::Colour;
pub use removals::{Example, TrialLink, examples};
use rows::Row;

const MAX_WARNINGS: usize = 20;

/// The page that `compare --report` writes. `command` is shown as the way to reproduce it, and `links` lead to
/// the trials of its [`examples`].
pub fn report(comparison: &Comparison, command: &str, links: &[TrialLink]) -> String {
    let names = comparison.metric_names();
    let trials = comparison.conditions.first().map_or(0, |condition| condition.trials);
    let means = names.iter().map(|name| {
        rows::intervals(
            &with_unit(comparison, name),
            &by_condition(comparison, |condition| condition.metrics.get(*name).copied()),
            trials,
        )
    });
    let spreads = names.iter().map(|name| {
        let values =
            |condition: &ConditionResult| condition.metrics.get(*name).map(|_| condition.values(name).collect());
        rows::histograms(&with_unit(comparison, name), &by_condition(comparison, values))
    });
    let conditions: Vec<_> = comparison.conditions.iter().map(|condition| condition.name.clone()).collect();
    let definitions: Vec<_> = comparison.conditions.iter().map(|it| (it.name.clone(), &it.definitions)).collect();
    let facts = [
        ("conditions", comparison.conditions.len().to_string()),
        ("trials of each", trials.to_string()),
        ("seed", comparison.seed.to_string()),
    ];
    Page::new(&comparison.scenario, &comparison.description)
        .facts(facts)
        .section("Warnings", "What the minds warned of while they ran.", warnings(comparison))
        .section(
            "Without",
            "Each twin less its whole condition. A trial shows a difference of typical size among those that go the \
             mean's way.",
            removals::without(comparison, links),
        )
        .section(
            "Ablation",
            "Each group and production, taken out alone. The intervals are widened so that all of them hold together \
             with a chance of 95%, and one in colour leaves out zero.",
            removals::ablation(comparison, links, trials),
        )
        .section(
            "Pairings",
            "Each mean, with its 95% interval. Within a table, a stronger shade is a higher mean.",
            grid(names.iter().filter_map(|name| pairings(comparison, name, trials))),
        )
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
            grid(comparison.figures.iter().map(|one| figure(one, &conditions))),
        )
        .section("Distributions", "Of the trials that have a value, the share at each.", grid(spreads))
        .section(
            "Where losses fell",
            "All trials together. A circle's area grows with the number who fell there.",
            losses::maps(comparison),
        )
        .section("Metrics", metrics::NOTE, metrics::table(names.iter().copied(), &definitions))
        .section("Table", "The means and intervals again, for copying.", numbers(comparison, trials))
        .command(command)
        .finish()
}

fn with_unit(comparison: &Comparison, metric: &str) -> String {
    metrics::with_unit(metric, comparison.conditions.iter().map(|it| &it.definitions))
}

/// A row for each condition that has a value.
fn by_condition<T>(comparison: &Comparison, value: impl Fn(&ConditionResult) -> Option<T>) -> Vec<Row<T>> {
    let rows = comparison.conditions.iter().enumerate().filter_map(|(index, condition)| {
        Some(Row { label: condition.name.clone(), colour: Colour(index), is_clear: None, value: value(condition)? })
    });
    rows.collect()
}

fn differences(comparison: &Comparison, metric: &str, trials: usize) -> Html {
    let rows = comparison.differences.iter().filter_map(|pair| {
        let value = *pair.metrics.get(metric)?;
        let index = comparison.conditions.iter().position(|condition| condition.name == pair.condition)?;
        let label = format!("{} − {}", pair.condition, pair.baseline);
        Some(Row { label, colour: Colour(index), is_clear: Some(value.excludes_zero()), value })
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() { Html::default() } else { rows::intervals(&with_unit(comparison, metric), &rows, trials) }
}

fn pairings(comparison: &Comparison, metric: &str, trials: usize) -> Option<Html> {
    let table = Pairings::of(comparison, metric)?;
    Some(heat(
        &with_unit(comparison, metric),
        (&table.across, &table.columns),
        (&table.down, &table.rows),
        &table.cells,
        trials,
    ))
}

fn numbers(comparison: &Comparison, trials: usize) -> Html {
    let conditions = &comparison.conditions;
    let headings: Vec<_> = ["metric"].into_iter().chain(conditions.iter().map(|condition| &*condition.name)).collect();
    let rows = comparison.metric_names().into_iter().map(|name| {
        let estimates = conditions.iter().map(|condition| condition.metrics.get(name).copied().unwrap_or_default());
        let cells = estimates.map(|estimate| counted_interval(&estimate, trials));
        [name.to_owned()].into_iter().chain(cells).collect()
    });
    table(&headings, rows)
}

fn warnings(comparison: &Comparison) -> Html {
    let warnings = comparison.warnings();
    Html::of(html! {
        @if !warnings.is_empty() {
            ul.card.warnings {
                @for warning in warnings.iter().take(MAX_WARNINGS) { li { (warning) } }
                @if warnings.len() > MAX_WARNINGS { li { "and " (warnings.len() - MAX_WARNINGS) " more" } }
            }
        }
    })
}
