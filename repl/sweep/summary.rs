//! A sweep summed up: the mean of each measure at each combination of values, as text and as a page.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::Estimate;
use mindfield_scenario::figure::Series;

use super::measures::{is_yes_or_no, number, numbers};
use super::{Row, Sheet, Subject};
use crate::output::layout::count;
use crate::pages::{self, Chart, Html, Page};
use crate::results;

const MOST_LINES_OF_TEXT: usize = 60;
const MOST_COLUMNS_OF_TEXT: usize = 6;
const MOST_ROWS_ON_PAGE: usize = 500;
const MOST_MEASURES_ON_PAGE: usize = 48;
const MOST_CURVES: usize = 8;
const MOST_CAUSES: usize = 10;

/// The means of a sweep.
pub struct Summary {
    name: String,
    seed: u64,
    keys: Vec<String>,
    /// The measures that have numbers.
    measures: Vec<String>,
    /// For each combination of values, an estimate of each measure.
    means: IndexMap<Vec<String>, Vec<Estimate>>,
    /// How many rows there are.
    pub runs: usize,
    /// How many runs failed, by cause.
    pub failures: IndexMap<String, usize>,
}

impl Summary {
    pub(super) fn of(sheet: &Sheet, subject: &Subject) -> Self {
        let (mut groups, mut failures) = (IndexMap::<_, Vec<&Row>>::new(), IndexMap::new());
        for ((values, _), row) in &sheet.rows {
            let group = groups.entry(values).or_default();
            match row.error.is_empty() {
                true => group.push(row),
                false => *failures.entry(row.error.clone()).or_default() += 1,
            }
        }
        let cells = |column: usize| sheet.rows.values().map(move |row| row.cells[column].as_str());
        let columns = (0..sheet.measures.len()).map(|column| (column, is_yes_or_no(cells(column))));
        let columns: Vec<_> =
            columns.filter(|&(at, yes_or_no)| yes_or_no || cells(at).any(|it| number(it).is_some())).collect();
        let shares: Vec<_> =
            columns.iter().map(|&(at, _)| cells(at).all(|it| ["", "t", "0", "1"].contains(&it))).collect();
        let estimates = |rows: Vec<&Row>| {
            let estimates = columns.iter().zip(&shares).map(|(&(column, yes_or_no), &is_share)| {
                let values = numbers(rows.iter().map(|row| row.cells[column].as_str()), yes_or_no);
                if is_share {
                    Estimate::on(mindfield_scenario::Scale::YES_OR_NO, &values)
                } else {
                    Estimate::of(&values)
                }
            });
            estimates.collect()
        };
        Self {
            name: subject.name().to_owned(),
            seed: subject.recipe().seed,
            keys: sheet.keys.clone(),
            measures: columns.iter().map(|&(column, _)| sheet.measures[column].clone()).collect(),
            means: groups.into_iter().map(|(values, rows)| (values.clone(), estimates(rows))).collect(),
            runs: sheet.rows.len(),
            failures,
        }
    }

    /// How many runs failed.
    pub fn failed(&self) -> usize {
        self.failures.values().sum()
    }

    /// The first rows and columns of the table of means, below its headings, and a remark on what is left out.
    fn table(&self, rows: usize, columns: usize, cell: fn(&Estimate) -> String) -> (Vec<Vec<String>>, String) {
        let headings = self.keys.iter().chain(self.measures.iter().take(columns)).cloned().collect();
        let lines = self.means.iter().take(rows).map(|(values, estimates)| {
            values.iter().cloned().chain(estimates.iter().take(columns).map(cell)).collect()
        });
        let cut = [(rows, self.means.len(), "combinations"), (columns, self.measures.len(), "measures")];
        let cut = cut.iter().filter(|(most, all, _)| all > most);
        let remark = cut.map(|(most, all, what)| format!("; the first {most} of {all} {what}")).collect();
        (std::iter::once(headings).chain(lines).collect(), remark)
    }

    /// The table of means, and the commonest causes of failure.
    pub fn text(&self) -> String {
        let (table, cut) = self.table(MOST_LINES_OF_TEXT, MOST_COLUMNS_OF_TEXT, |it| results::number(it.mean));
        let mut text = format!("{}: {}, seed {}; means{cut}\n\n", self.name, count(self.runs, "run"), self.seed);
        text += &results::columns(&table);
        if !self.failures.is_empty() {
            text += &format!("\n{} failed\n{}", count(self.failed(), "run"), results::columns(&self.causes()));
        }
        text
    }

    fn causes(&self) -> Vec<Vec<String>> {
        let causes = self.failures.clone().sorted_by(|_, a, _, b| b.cmp(a));
        causes.take(MOST_CAUSES).map(|(cause, count)| vec![count.to_string(), cause]).collect()
    }

    /// The report, which says that `command` made it.
    pub fn page(&self, command: &str) -> String {
        let facts = [("runs", self.runs), ("combinations", self.means.len()), ("failed", self.failed())];
        let facts = facts.map(|(name, count)| (name, count.to_string()));
        let mut page = Page::new(&format!("Sweep of {}", self.name), "")
            .facts(facts.into_iter().chain([("seed", self.seed.to_string())]));
        if let Some((note, plots)) = self.plots() {
            page = page.section("Plots", &note, pages::grid(plots));
        }
        let (mut table, cut) = self.table(MOST_ROWS_ON_PAGE, MOST_MEASURES_ON_PAGE, results::interval);
        let headings = table.remove(0);
        page = page.section("Means", &format!("With 95% intervals{cut}."), pages::table(&headings, table));
        if !self.failures.is_empty() {
            page = page.section("Failures", "", pages::table(&["runs", "cause"], self.causes()));
        }
        page.command(command).finish()
    }

    /// The values that the key of that place takes.
    fn values(&self, key: usize) -> IndexSet<&str> {
        self.means.keys().map(|values| values[key].as_str()).collect()
    }

    /// A plot of each measure: curves along the key with the most values, or a heat map if they would be too many.
    fn plots(&self) -> Option<(String, Vec<Html>)> {
        let mut varied: Vec<_> = (0..self.keys.len()).filter(|&key| self.values(key).len() > 1).collect();
        varied.sort_by_key(|&key| self.values(key).len());
        let (&across, others) = varied.split_last()?;
        let measures = 0..self.measures.len().min(MOST_MEASURES_ON_PAGE);
        match others.last().filter(|_| self.means.len() > MOST_CURVES * self.values(across).len()) {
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
        for (values, estimates) in &self.means {
            let label: Vec<_> = others.iter().map(|&key| format!("{} {}", self.keys[key], values[key])).collect();
            let place = names.get_index_of(values[across].as_str()).unwrap_or_default() as f64;
            let x = number(&values[across]).filter(|_| is_numeric).unwrap_or(place);
            curves.entry(label.join(", ")).or_default().push((x, estimates[measure]));
        }
        let chart = Chart::new(&self.measures[measure], &self.keys[across], "mean");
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
        for (values, estimates) in &self.means {
            let [column, row] = [(&columns, across), (&rows, up)]
                .map(|(names, key)| names.get_index_of(values[key].as_str()).unwrap_or_default());
            cells[row][column].extend(estimates[measure].mean);
        }
        let means = |row: &Vec<Vec<f64>>| row.iter().map(|values| Estimate::of(values).mean).collect();
        let [columns, rows] = [columns, rows].map(|names| names.into_iter().map(str::to_owned).collect::<Vec<_>>());
        let cells: Vec<_> = cells.iter().map(means).collect();
        pages::heat(&self.measures[measure], (&self.keys[across], &columns), (&self.keys[up], &rows), &cells)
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
