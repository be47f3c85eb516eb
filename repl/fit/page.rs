//! A fit as a page of HTML.

use mindfield_study::Estimate;

use super::report::{Fit, Prediction, Score};
use super::text::{PAIRS, PARAMETERS, SCORES};
use crate::pages::{self, Chart, Html, Page};
use crate::sweep::measures::number;
use crate::sweep::series;

impl Score {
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

impl Fit {
    /// The report, which says that `command` made it.
    pub fn page(&self, command: &str) -> String {
        let facts = [("candidates", self.candidates), ("runs of each", self.runs), ("fresh runs", self.fresh_runs)];
        let facts = facts.map(|(name, count)| (name, count.to_string()));
        Page::new(&format!("Fit of {}", self.name), "")
            .facts(facts.into_iter().chain([("seed", self.seed.to_string())]))
            .section("Best values", &self.cautions().join(" "), pages::table(&PARAMETERS, self.parameter_rows()))
            .section("Goodness of fit", "On fresh seeds.", pages::table(&SCORES, self.measures.iter().map(Score::row)))
            .section(
                "Model and data",
                "The model's means have 95% intervals.",
                pages::grid(self.measures.iter().flat_map(Score::charts)),
            )
            .section("Pairing", &self.left_out().join(" "), pages::table(&PAIRS, self.pair_rows()))
            .command(command)
            .finish()
    }
}
