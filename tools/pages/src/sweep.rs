//! The report of a sweep.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::figure::Series;
use mindfield_study::Estimate;
use mindfield_study::cell::number;
use mindfield_study::format::{NO_RANGE, interval};
use mindfield_study::sweep::Summary;

use crate::chart::{Chart, series};
use crate::figure::heat;
use crate::html::{Html, grid, table};
use crate::metrics;
use crate::page::Page;

const MAX_ROWS: usize = 500;
const MAX_MEASURES: usize = 48;
const MAX_CURVES: usize = 8;
const MAX_DOTS: usize = 600;

/// The page that `sweep --report` writes. `command` is shown as the way to reproduce it.
pub fn sweep_report(summary: &Summary, command: &str) -> String {
    let facts = [("runs", summary.runs), ("combinations", summary.combinations.len()), ("failed", summary.failed())];
    let facts = facts.map(|(name, count)| (name, count.to_string()));
    let mut page = Page::new(&format!("Sweep of {}", summary.name), "")
        .facts(facts.into_iter().chain([("seed", summary.seed.to_string())]))
        .cautions(summary.caution());
    if !summary.failures.is_empty() {
        let note = format!("{} of {} runs failed. The means are of the others.", summary.failed(), summary.runs);
        page = page.section("Failures", &note, table(&["runs", "cause"], summary.causes()));
    }
    if let Some((note, plots)) = plots(summary) {
        page = page.section("Plots", note, plots);
    }
    let (mut rows, cut) = summary.table(MAX_ROWS, MAX_MEASURES, interval);
    let headings = rows.remove(0);
    let lacks_range = summary.combinations.values().flat_map(|it| &it.estimates).any(|it| it.lacks_range());
    let note = format!("With 95% intervals{cut}. {}", if lacks_range { NO_RANGE } else { "" });
    let cases: Vec<_> = summary.definitions.iter().map(|(point, definitions)| (point.clone(), definitions)).collect();
    page.section("Means", note.trim_end(), table(&headings, rows))
        .section("Metrics", metrics::NOTE, metrics::table(summary.measures.iter().map(String::as_str), &cases))
        .command(command)
        .finish()
}

fn title(summary: &Summary, measure: usize) -> String {
    metrics::with_unit(&summary.measures[measure], summary.definitions.values())
}

/// The values that the key of that place takes.
fn values_of(summary: &Summary, key: usize) -> IndexSet<&str> {
    summary.combinations.keys().map(|values| values[key].as_str()).collect()
}

/// A plot of each measure, and how to read them: curves along the key with the most values, or a heat map if they
/// would be too many.
fn plots(summary: &Summary) -> Option<(&'static str, Html)> {
    if summary.designed.len() > 1 {
        let pairs =
            (0..summary.measures.len()).flat_map(|measure| summary.designed.clone().map(move |key| (measure, key)));
        let note = "The mean at each row of the design, against one of its keys. The others vary too.";
        return Some((note, grid(pairs.take(MAX_MEASURES).map(|(measure, key)| cloud(summary, measure, key)))));
    }
    let count = |key: usize| values_of(summary, key).len();
    let mut varied: Vec<_> = (0..summary.keys.len()).filter(|&key| count(key) > 1).collect();
    varied.sort_by_key(|&key| count(key));
    let (&across, others) = varied.split_last()?;
    let measures = 0..summary.measures.len().min(MAX_MEASURES);
    Some(match others.last().filter(|_| summary.combinations.len() > MAX_CURVES * count(across)) {
        Some(&up) => {
            let note = if others.len() > 1 { "Means, averaged over the other keys." } else { "Means." };
            (note, grid(measures.map(|measure| heat_map(summary, measure, across, up))))
        }
        None => ("Means with 95% intervals.", grid(measures.map(|measure| curves(summary, measure, across, others)))),
    })
}

/// A measure along one key, as a series for each combination of the `others`. Returns whether the key has numbers.
fn along(summary: &Summary, measure: usize, across: usize, others: &[usize]) -> (Chart, Vec<Series>, bool) {
    let names = values_of(summary, across);
    let is_numeric = names.iter().all(|name| number(name).is_some());
    let mut curves = IndexMap::<String, Vec<(f64, Estimate)>>::new();
    for (values, combination) in &summary.combinations {
        let label: Vec<_> = others.iter().map(|&key| format!("{} {}", summary.keys[key], values[key])).collect();
        let place = names.get_index_of(values[across].as_str()).unwrap_or_default() as f64;
        let x = number(&values[across]).filter(|_| is_numeric).unwrap_or(place);
        curves.entry(label.join(", ")).or_default().push((x, combination.estimates[measure]));
    }
    let chart = Chart::new(&title(summary, measure), &summary.keys[across], "mean");
    let chart = chart.categories(names.into_iter().filter(|_| !is_numeric).map(str::to_owned).collect());
    (chart, curves.into_iter().map(|(label, points)| series(label, points)).collect(), is_numeric)
}

fn curves(summary: &Summary, measure: usize, across: usize, others: &[usize]) -> Html {
    let (chart, all, is_numeric) = along(summary, measure, across, others);
    all.into_iter().fold(chart, if is_numeric { Chart::line } else { Chart::scatter }).html()
}

/// A dot for each combination, or for evenly chosen ones among very many.
fn cloud(summary: &Summary, measure: usize, across: usize) -> Html {
    let is_other = |key: &usize| !summary.designed.contains(key) && values_of(summary, *key).len() > 1;
    let others: Vec<_> = (0..summary.keys.len()).filter(is_other).collect();
    let (chart, all, _) = along(summary, measure, across, &others);
    let stride = summary.combinations.len().div_ceil(MAX_DOTS);
    let thinned =
        |it: Series| Series { points: it.points.into_iter().step_by(stride).collect(), intervals: Vec::new(), ..it };
    all.into_iter().map(thinned).fold(chart, Chart::scatter).html()
}

fn heat_map(summary: &Summary, measure: usize, across: usize, up: usize) -> Html {
    let [columns, rows] = [across, up].map(|key| values_of(summary, key));
    let mut cells = vec![vec![Vec::new(); columns.len()]; rows.len()];
    for (values, combination) in &summary.combinations {
        let [column, row] = [(&columns, across), (&rows, up)]
            .map(|(names, key)| names.get_index_of(values[key].as_str()).unwrap_or_default());
        cells[row][column].push(combination.estimates[measure].mean);
    }
    // An average over only some values of the other keys could not be compared with its neighbours.
    let mean = |means: &Vec<Option<f64>>| {
        means.iter().copied().sum::<Option<f64>>().filter(|_| !means.is_empty()).map(|sum| sum / means.len() as f64)
    };
    let cells: Vec<_> = cells
        .iter()
        .map(|row| row.iter().map(|means| Estimate { mean: mean(means), ..Estimate::default() }).collect())
        .collect();
    let [columns, rows] = [columns, rows].map(|names| names.into_iter().map(str::to_owned).collect::<Vec<_>>());
    heat(&title(summary, measure), (&summary.keys[across], &columns), (&summary.keys[up], &rows), &cells, 0)
}
