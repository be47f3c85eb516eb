//! The result of a fit: as JSON, as text and as a page.

use indexmap::IndexMap;
use mindfield_scenario::Estimate;
use serde::Serialize;

use crate::output::layout::count;
use crate::pages::{self, Chart, Html, Page};
use crate::results::{self, columns, interval};
use crate::sweep::measures::number;
use crate::sweep::series;

/// What the model gives for one datum.
#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    /// What the data call it.
    pub label: String,
    /// The datum.
    pub data: f64,
    /// The model's mean over the fresh runs.
    pub model: Estimate,
}

impl Prediction {
    pub(super) fn new(label: &str, data: f64, model: Estimate) -> Self {
        Self { label: label.to_owned(), data, model }
    }
}

/// How close the model comes to the data of one kind.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The kind.
    pub name: String,
    /// What the labels are of.
    pub across: String,
    /// The root of the mean squared error, in the data's units.
    pub rmse: Option<f64>,
    /// Pearson's correlation, where both sides vary.
    pub correlation: Option<f64>,
    /// Each datum beside the model.
    pub points: Vec<Prediction>,
}

impl Score {
    pub(super) fn new(name: &str, across: &str, points: Vec<Prediction>) -> Self {
        let pairs: Vec<_> = points.iter().filter_map(|point| Some([point.data, point.model.mean?])).collect();
        let mean = |of: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
        let centre = [0, 1].map(|side| mean(&|pair| pair[side]));
        let moment = |a: usize, b: usize| mean(&|pair| (pair[a] - centre[a]) * (pair[b] - centre[b]));
        let [rmse, correlation] =
            [mean(&|[data, model]| (data - model).powi(2)).sqrt(), moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()]
                .map(|figure| Some(figure).filter(|figure| figure.is_finite()));
        Self { name: name.to_owned(), across: across.to_owned(), rmse, correlation, points }
    }

    fn row(&self) -> Vec<String> {
        let correlation = self.correlation.map_or_else(|| "-".to_owned(), |it| format!("{it:.3}"));
        vec![self.name.clone(), self.points.len().to_string(), results::number(self.rmse), correlation]
    }

    /// The model and the data along their labels, and one against the other.
    fn charts(&self) -> [Html; 2] {
        let places: Option<Vec<_>> = self.points.iter().map(|point| number(&point.label)).collect();
        let x = |at: usize| places.as_ref().map_or(at as f64, |places| places[at]);
        let along = |label: &str, y: fn(&Prediction) -> Estimate| {
            series(label.to_owned(), self.points.iter().enumerate().map(|(at, point)| (x(at), y(point))).collect())
        };
        let mut data = along("data", |point| Estimate::of(&[point.data]));
        data.intervals.clear();
        let mut both =
            Chart::new(&self.name, &self.across, &self.name).line(along("model", |it| it.model)).scatter(data);
        if places.is_none() {
            both = both.categories(self.points.iter().map(|point| point.label.clone()).collect());
        }
        let pairs = series(String::new(), self.points.iter().map(|point| (point.data, point.model)).collect());
        let title = format!("{}: model against data", self.name);
        [both.html(), Chart::new(&title, "data", "model").scatter(pairs).diagonal().html()]
    }
}

/// The best values, and how well they do on fresh seeds. It serialises to what `fit --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fit {
    /// The version of this format.
    pub version: u32,
    /// The model's or the scenario's name.
    pub name: String,
    /// The seed of the search.
    pub seed: u64,
    /// The best value of each key.
    pub parameters: IndexMap<String, f64>,
    /// The bounds of each key.
    pub bounds: IndexMap<String, [f64; 2]>,
    /// The keys whose best value lies at a bound.
    pub at_bound: Vec<String>,
    /// The root of the mean squared error over all data.
    pub rmse: Option<f64>,
    /// The correlation over all data.
    pub correlation: Option<f64>,
    /// The same for each kind of data.
    pub measures: Vec<Score>,
    /// How many candidates were tried.
    pub candidates: usize,
    /// Whether the search ended before its last generation.
    pub settled: bool,
    /// The runs of each candidate.
    pub runs: usize,
    /// The runs that the figures come from.
    pub fresh_runs: usize,
    /// The seed with which a sweep does those runs.
    pub fresh_seed: u64,
    /// How many runs failed, and were left out.
    pub failed_runs: usize,
}

const PARAMETERS: [&str; 3] = ["parameter", "best", "searched"];
const SCORES: [&str; 4] = ["measure", "points", "RMSE", "correlation"];

impl Fit {
    pub(super) fn of(measures: Vec<Score>) -> Self {
        let all = Score::new("", "", measures.iter().flat_map(|score| score.points.clone()).collect());
        Self { version: 1, rmse: all.rmse, correlation: all.correlation, measures, ..Self::default() }
    }

    fn parameter_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let keys = self.parameters.iter().zip(self.bounds.values());
        keys.map(|((key, value), [low, high])| vec![key.clone(), value.to_string(), format!("{low} to {high}")])
    }

    /// What a reader should know before trusting the figures.
    pub fn cautions(&self) -> Vec<String> {
        let missing = self.measures.iter().flat_map(|score| &score.points).filter(|it| it.model.mean.is_none()).count();
        let at_bound =
            self.at_bound.iter().map(|key| format!("`{key}` ended at a bound: a wider range may fit better."));
        let others = [
            (!self.settled, "The search had not settled: more --generations or --runs may fit better.".to_owned()),
            (self.failed_runs > 0, format!("The figures leave out {} that failed.", count(self.failed_runs, "run"))),
            (missing > 0, format!("The model gave no number for {missing} of the data; the figures leave them out.")),
        ];
        at_bound.chain(others.into_iter().filter_map(|(applies, text)| applies.then_some(text))).collect()
    }

    /// The best values and their scores.
    pub fn text(&self) -> String {
        let headed = |headings: &[&str], rows: Vec<Vec<String>>| {
            columns(&[vec![headings.iter().map(|&heading| heading.to_owned()).collect()], rows].concat())
        };
        let Self { name, candidates, runs, seed, fresh_runs, .. } = self;
        format!(
            "{name}: {candidates} candidates of {} each, seed {seed}\n\n{}\non {fresh_runs} fresh runs\n\n{}{}",
            count(*runs, "run"),
            headed(&PARAMETERS, self.parameter_rows().collect()),
            headed(&SCORES, self.measures.iter().map(Score::row).collect()),
            self.cautions().iter().map(|caution| format!("\n{caution}\n")).collect::<String>(),
        )
    }

    /// The report, which says that `command` made it.
    pub fn page(&self, command: &str) -> String {
        let facts = [("candidates", self.candidates), ("runs of each", self.runs), ("fresh runs", self.fresh_runs)];
        let facts = facts.map(|(name, count)| (name, count.to_string()));
        let points = self.measures.iter().flat_map(|score| {
            score.points.iter().map(|point| {
                vec![score.name.clone(), point.label.clone(), results::number(Some(point.data)), interval(&point.model)]
            })
        });
        Page::new(&format!("Fit of {}", self.name), "")
            .facts(facts.into_iter().chain([("seed", self.seed.to_string())]))
            .section("Best values", &self.cautions().join(" "), pages::table(&PARAMETERS, self.parameter_rows()))
            .section("Goodness of fit", "On fresh seeds.", pages::table(&SCORES, self.measures.iter().map(Score::row)))
            .section(
                "Model and data",
                "The model's means have 95% intervals.",
                pages::grid(self.measures.iter().flat_map(Score::charts)),
            )
            .section("Numbers", "", pages::table(&["measure", "point", "data", "model"], points))
            .command(command)
            .finish()
    }
}
