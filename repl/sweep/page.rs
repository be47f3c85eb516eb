//! The report of a sweep.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::figure::Series;
use mindfield_study::Estimate;
use mindfield_study::cell::number;
use mindfield_study::format::interval;
use mindfield_study::sweep::Summary;

use crate::pages::{self, Chart, Html, Page};

const MAX_ROWS: usize = 500;
const MAX_MEASURES: usize = 48;
const MAX_CURVES: usize = 8;

/// The report, which says that `command` made it.
pub fn page(summary: &Summary, command: &str) -> String {
    Report(summary).page(command)
}

struct Report<'a>(&'a Summary);

impl Report<'_> {
    fn page(&self, command: &str) -> String {
        let facts = [("runs", self.0.runs), ("combinations", self.0.combinations.len()), ("failed", self.0.failed())];
        let facts = facts.map(|(name, count)| (name, count.to_string()));
        let mut page = Page::new(&format!("Sweep of {}", self.0.name), "")
            .facts(facts.into_iter().chain([("seed", self.0.seed.to_string())]));
        if !self.0.failures.is_empty() {
            let note = format!("{} of {} runs failed. The means are of the others.", self.0.failed(), self.0.runs);
            page = page.section("Failures", &note, pages::table(&["runs", "cause"], self.0.causes()));
        }
        if let Some((note, plots)) = self.plots() {
            page = page.section("Plots", &note, pages::grid(plots));
        }
        let (mut table, cut) = self.0.table(MAX_ROWS, MAX_MEASURES, interval);
        let headings = table.remove(0);
        page = page.section("Means", &format!("With 95% intervals{cut}."), pages::table(&headings, table));
        page.command(command).finish()
    }

    /// The values that the key of that place takes.
    fn values(&self, key: usize) -> IndexSet<&str> {
        self.0.combinations.keys().map(|values| values[key].as_str()).collect()
    }

    /// A plot of each measure: curves along the key with the most values, or a heat map if they would be too many.
    fn plots(&self) -> Option<(String, Vec<Html>)> {
        let mut varied: Vec<_> = (0..self.0.keys.len()).filter(|&key| self.values(key).len() > 1).collect();
        varied.sort_by_key(|&key| self.values(key).len());
        let (&across, others) = varied.split_last()?;
        let measures = 0..self.0.measures.len().min(MAX_MEASURES);
        match others.last().filter(|_| self.0.combinations.len() > MAX_CURVES * self.values(across).len()) {
            Some(&up) => {
                let note = if others.len() > 1 { "Means, averaged over the other keys." } else { "Means." };
                Some((note.to_owned(), measures.map(|measure| self.heat(measure, across, up)).collect()))
            }
            None => {
                let charts = measures.map(|measure| self.curves(measure, across, others)).collect();
                Some(("Means with 95% intervals.".to_owned(), charts))
            }
        }
    }

    fn curves(&self, measure: usize, across: usize, others: &[usize]) -> Html {
        let names = self.values(across);
        let is_numeric = names.iter().all(|name| number(name).is_some());
        let mut curves = IndexMap::<String, Vec<(f64, Estimate)>>::new();
        for (values, combination) in &self.0.combinations {
            let label: Vec<_> = others.iter().map(|&key| format!("{} {}", self.0.keys[key], values[key])).collect();
            let place = names.get_index_of(values[across].as_str()).unwrap_or_default() as f64;
            let x = number(&values[across]).filter(|_| is_numeric).unwrap_or(place);
            curves.entry(label.join(", ")).or_default().push((x, combination.estimates[measure]));
        }
        let chart = Chart::new(&self.0.measures[measure], &self.0.keys[across], "mean");
        let chart = if is_numeric { chart } else { chart.categories(names.iter().map(|&it| it.to_owned()).collect()) };
        let add = |chart: Chart, (label, points)| match is_numeric {
            true => chart.line(series(label, points)),
            false => chart.scatter(series(label, points)),
        };
        curves.into_iter().fold(chart, add).html()
    }

    fn heat(&self, measure: usize, across: usize, up: usize) -> Html {
        let [columns, rows] = [across, up].map(|key| self.values(key));
        let mut cells = vec![vec![Vec::new(); columns.len()]; rows.len()];
        for (values, combination) in &self.0.combinations {
            let [column, row] = [(&columns, across), (&rows, up)]
                .map(|(names, key)| names.get_index_of(values[key].as_str()).unwrap_or_default());
            cells[row][column].extend(combination.estimates[measure].mean);
        }
        let means = |row: &Vec<Vec<f64>>| row.iter().map(|values| Estimate::of(values).mean).collect();
        let [columns, rows] = [columns, rows].map(|names| names.into_iter().map(str::to_owned).collect::<Vec<_>>());
        let cells: Vec<_> = cells.iter().map(means).collect();
        pages::heat(&self.0.measures[measure], (&self.0.keys[across], &columns), (&self.0.keys[up], &rows), &cells)
    }
}

/// The estimates that have a mean, from left to right.
pub(crate) fn series(label: String, mut points: Vec<(f64, Estimate)>) -> Series {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let known = points.iter().filter_map(|(x, estimate)| {
        let mean = estimate.mean?;
        Some(([*x, mean], [estimate.low.unwrap_or(mean), estimate.high.unwrap_or(mean)]))
    });
    let (points, intervals) = known.unzip();
    Series { label, points, intervals }
}
