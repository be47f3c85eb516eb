//! The report of a fit.

use mindfield_study::Estimate;
use mindfield_study::cell::number;
use mindfield_study::fit::{Fit, PAIRS, PARAMETERS, Prediction, SCORES, Score};

use crate::chart::{Chart, series};
use crate::html::{Html, grid, table};
use crate::page::Page;

/// The report, which says that `command` made it.
pub fn fit_report(fit: &Fit, command: &str) -> String {
    let facts = [("candidates", fit.candidates), ("runs of each", fit.runs), ("fresh runs", fit.fresh_runs)];
    let facts = facts.map(|(name, count)| (name, count.to_string()));
    Page::new(&format!("Fit of {}", fit.name), "")
        .facts(facts.into_iter().chain([("seed", fit.seed.to_string())]))
        .cautions(fit.cautions())
        .section("Best values", "", table(&PARAMETERS, fit.parameter_rows()))
        .section("Goodness of fit", "On fresh seeds.", table(&SCORES, fit.measures.iter().map(Score::row)))
        .section("Model and data", "The model's means have 95% intervals.", grid(fit.measures.iter().flat_map(charts)))
        .section("Pairing", &fit.left_out().join(" "), table(&PAIRS, fit.pair_rows()))
        .command(command)
        .finish()
}

/// The model and the data along their labels, and one against the other.
fn charts(score: &Score) -> [Html; 2] {
    let places: Option<Vec<_>> = score.points.iter().map(|point| number(&point.label)).collect();
    let x = |at: usize| places.as_ref().map_or(at as f64, |places| places[at]);
    let along = |label: &str, y: fn(&Prediction) -> Estimate| {
        series(label.to_owned(), score.points.iter().enumerate().map(|(at, point)| (x(at), y(point))).collect())
    };
    let mut data = along("data", |point| Estimate::of(&[point.data]));
    data.intervals.clear();
    let mut both =
        Chart::new(&score.name, &score.across, &score.name).line(along("model", |it| it.model)).scatter(data);
    if places.is_none() {
        both = both.categories(score.points.iter().map(|point| point.label.clone()).collect());
    }
    let pairs = series(String::new(), score.points.iter().map(|point| (point.data, point.model)).collect());
    let title = format!("{}: model against data", score.name);
    [both.html(), Chart::new(&title, "data", "model").scatter(pairs).diagonal().html()]
}
