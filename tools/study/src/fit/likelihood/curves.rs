//! What a report plots: each person's responses beside those of the fitted models' simulated runs.

use indexmap::IndexSet;

use super::effort::{deviation, mean};
use super::task::is_same;
use super::trials::{Layout, Trial, shown};
use crate::{Cell, Estimate};

/// How many times a fitted model does a person's trials.
pub(super) const SIMULATED_RUNS: usize = 20;
const MAX_PLACES: usize = 12;

/// One measure of one person, or of everyone, along the trials or a column.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Whose it is.
    pub name: String,
    /// What is measured.
    pub measure: String,
    /// What it is plotted along.
    pub across: String,
    /// The places along that, as numbers or as words.
    pub places: Vec<Cell>,
    /// The person's mean at each.
    pub data: Vec<Option<f64>>,
    /// Each model's name, and at each place its mean with the range of 95% of its runs.
    pub models: Vec<(String, Vec<Estimate>)>,
}

/// The sums and counts of each measure at each place, in one set of trials or several together.
#[derive(Clone)]
pub(super) struct Tally(Vec<Vec<(f64, f64)>>);

impl Tally {
    pub fn add(mut self, other: &Self) -> Self {
        let pairs = self.0.iter_mut().flatten().zip(other.0.iter().flatten());
        pairs.for_each(|(own, other)| *own = (own.0 + other.0, own.1 + other.1));
        self
    }

    fn mean(&self, measure: usize, place: usize) -> Option<f64> {
        Some(self.0[measure][place]).filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum / count)
    }
}

/// What is plotted along what.
pub(super) struct Axes<'a> {
    layout: &'a Layout,
    /// Words, or the middles of ranges of numbers.
    places: Vec<Cell>,
}

impl<'a> Axes<'a> {
    pub fn new(layout: &'a Layout, people: &[&[Trial]]) -> Self {
        let cells = people.iter().flat_map(|trials| trials.iter().enumerate().map(|(at, it)| position(layout, at, it)));
        let words: IndexSet<String> = cells.filter(|cell| *cell != Cell::Nil).map(|cell| shown(&cell)).collect();
        let places = match words.iter().map(|word| crate::cell::number(word)).collect::<Option<Vec<_>>>() {
            Some(mut numbers) => {
                numbers.sort_by(f64::total_cmp);
                numbers
                    .chunks(numbers.len().div_ceil(MAX_PLACES).max(1))
                    .map(|range| Cell::Number(mean(range)))
                    .collect()
            }
            None => words.into_iter().take(3 * MAX_PLACES).map(Cell::Text).collect(),
        };
        Self { layout, places }
    }

    fn place_of(&self, cell: &Cell) -> Option<usize> {
        let Some(Cell::Number(_)) = self.places.first() else {
            return self.places.iter().position(|place| place.to_string() == shown(cell));
        };
        let distances = self.places.iter().map(|place| Some((place.number()? - cell.number()?).abs()));
        distances.collect::<Option<Vec<_>>>()?.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    fn measures(&self) -> Vec<String> {
        let Layout { headings, responses, alternatives, correct, time, .. } = self.layout;
        let response = |(at, &column): (usize, &usize)| match correct.filter(|_| at == 0) {
            Some(_) => "share right".to_owned(),
            None => {
                format!("share with {} {}", headings[column], alternatives[at].first().map_or(String::new(), shown))
            }
        };
        responses
            .iter()
            .enumerate()
            .map(response)
            .chain(time.map(|column| format!("mean {}", headings[column])))
            .collect()
    }

    /// Tallies a person's trials, or a run of them, wherever the person's own are known.
    pub fn tally(&self, person: &[Trial], run: &[Trial]) -> Tally {
        let layout = self.layout;
        let mut sums = vec![vec![(0.0, 0.0); self.places.len()]; layout.outputs().count()];
        for (at, (own, trial)) in person.iter().zip(run).enumerate() {
            let Some(place) = self.place_of(&position(layout, at, own)) else { continue };
            for (measure, column) in layout.outputs().enumerate().filter(|(_, column)| own.cells[*column] != Cell::Nil)
            {
                let is = |target: &Cell| f64::from(is_same(&trial.cells[column], target));
                let value = match (layout.alternatives.get(measure), layout.correct.filter(|_| measure == 0)) {
                    (None, _) => trial.cells[column].number(),
                    (_, Some(correct)) => Some(is(&own.cells[correct])),
                    (Some(all), None) => all.first().map(is),
                };
                let sum = &mut sums[measure][place];
                *sum = value.map_or(*sum, |value| (sum.0 + value, sum.1 + 1.0));
            }
        }
        Tally(sums)
    }

    /// A curve for each measure, from the person's tally and those of each model's runs.
    pub fn curves(&self, name: &str, data: &Tally, models: &[(String, Vec<Tally>)]) -> Vec<Curve> {
        let places = || 0..self.places.len();
        let curve = |(at, measure): (usize, String)| {
            let most = if at < self.layout.responses.len() { 1.0 } else { f64::INFINITY };
            let spread = |runs: &[Tally], place: usize| {
                let means: Vec<_> = runs.iter().filter_map(|run| run.mean(at, place)).collect();
                let end = |by: f64| (means.len() > 1).then(|| (mean(&means) + by * deviation(&means)).clamp(0.0, most));
                Estimate { mean: end(0.0), low: end(-1.96), high: end(1.96), n: means.len() }
            };
            Curve {
                name: name.to_owned(),
                across: self.layout.across.map_or("trial", |column| &self.layout.headings[column]).to_owned(),
                places: self.places.clone(),
                data: places().map(|place| data.mean(at, place)).collect(),
                models: models
                    .iter()
                    .map(|(name, runs)| (name.clone(), places().map(|it| spread(runs, it)).collect()))
                    .collect(),
                measure,
            }
        };
        self.measures().into_iter().enumerate().map(curve).collect()
    }
}

fn position(layout: &Layout, number: usize, trial: &Trial) -> Cell {
    layout.across.map_or(Cell::Integer(number as i64 + 1), |column| trial.cells[column].clone())
}
