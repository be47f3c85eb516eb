//! A fit in words and in rows of text, which the terminal and the page share.

use super::report::{Fit, Score};
use crate::format::{NO_RANGE, interval, number};
use crate::layout::{columns, count, words_then_numbers};

/// The headings of [`Fit::parameter_rows`].
pub const PARAMETERS: [&str; 3] = ["parameter", "best", "searched"];
/// The headings of [`Score::row`].
pub const SCORES: [&str; 4] = ["measure", "points", "RMSE", "correlation"];
/// The headings of [`Fit::pair_rows`].
pub const PAIRS: [&str; 6] = ["column", "at", "result", "rows", "data", "model"];
/// The most pairs that the text lists.
const MAX_PAIRS: usize = 60;
/// A model that is this many times larger or smaller than the data may be in another unit.
const OTHER_UNIT: f64 = 30.0;

impl Score {
    /// Its name, its number of points, its RMSE and its correlation.
    pub fn row(&self) -> Vec<String> {
        let correlation = self.correlation.map_or_else(|| "-".to_owned(), |it| format!("{it:.3}"));
        vec![self.name.clone(), self.points.len().to_string(), number(self.rmse), correlation]
    }

    fn is_on_another_scale(&self) -> bool {
        let sizes = self.points.iter().filter_map(|point| Some((point.data.abs(), point.model.mean?.abs())));
        let (data, model) = sizes.fold((0.0, 0.0), |sums, sizes| (sums.0 + sizes.0, sums.1 + sizes.1));
        data.min(model) > 0.0 && f64::max(data / model, model / data) > OTHER_UNIT
    }
}

impl Fit {
    /// Each key with its best value and its bounds.
    pub fn parameter_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.parameters.iter().zip(self.bounds.values()).map(|((key, value), [low, high])| {
            let best = value.map_or_else(|| "no effect".to_owned(), |value| value.to_string());
            vec![key.clone(), best, format!("{low} to {high}")]
        })
    }

    /// Each datum with its result.
    pub fn pair_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.pairing.iter().zip(self.points()).map(|(pair, point)| {
            let labels: Vec<_> = pair.labels.iter().map(|(heading, label)| format!("{heading} {label}")).collect();
            let (rows, data) = (pair.rows.to_string(), number(Some(point.data)));
            let is_partial = point.model.n > 0 && point.without_value > 0;
            let of = if is_partial { format!(" n={}", point.model.n) } else { String::new() };
            vec![pair.column.clone(), labels.join(", "), pair.result.clone(), rows, data, interval(&point.model) + &of]
        })
    }

    /// What of the table and of the results the fit did not use.
    pub fn left_out(&self) -> Vec<String> {
        let unused = &self.unused;
        applying([
            (!unused.columns.is_empty(), format!("Columns not used: {}.", unused.columns.join(", "))),
            (!unused.results.is_empty(), format!("Results without data: {}.", unused.results.join(", "))),
            (unused.missing_cells > 0, format!("Left out {}.", count(unused.missing_cells, "missing cell"))),
            (unused.filtered_rows > 0, format!("Left out {} by --where.", count(unused.filtered_rows, "row"))),
            (unused.lines_above_header > 0, format!("The header is on line {}.", unused.lines_above_header + 1)),
        ])
    }

    /// Of the results that have a mean, the one that the most runs gave no number for, and their percentage.
    fn most_without_value(&self) -> Option<(&str, f64)> {
        let partial = self.pairing.iter().zip(self.points()).filter(|(_, it)| it.model.n > 0 && it.without_value > 0);
        let shares = partial.map(|(pair, point)| {
            (pair.result.as_str(), 100.0 * point.without_value as f64 / (point.without_value + point.model.n) as f64)
        });
        shares.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// What a reader should know before trusting the figures.
    pub fn cautions(&self) -> Vec<String> {
        let (failed, elsewhere) = (self.failed_fresh_runs, self.failed_runs - self.failed_fresh_runs);
        let mut cautions = Vec::from_iter(self.failure.iter().map(|cause| {
            let (runs, share) = (count(failed, "fresh run"), 100.0 * self.fresh_failure_rate);
            format!("{runs} failed ({share:.0}%), and the figures are of the others. The first: {cause}")
        }));
        cautions.extend(self.most_without_value().map(|(result, share)| {
            format!("{share:.0}% of the fresh runs gave no number for `{result}`; each mean is of those that gave one.")
        }));
        cautions
            .extend(self.no_effect.iter().map(|key| format!("`{key}` has no effect on the results that have data.")));
        let flat = self.equally_good.iter();
        cautions.extend(flat.map(|(key, [low, high])| format!("`{key}` fits equally well from {low} to {high}.")));
        cautions
            .extend(self.at_bound.iter().map(|key| format!("`{key}` ended at a bound: a wider range may fit better.")));
        cautions.extend(self.measures.iter().filter(|score| score.is_on_another_scale()).map(|score| {
            format!("The data for `{}` seem to be in another unit: `--column NAME/1000` divides them.", score.name)
        }));
        let missing = self.points().filter(|point| point.model.mean.is_none()).count();
        let (keys, data) = (self.parameters.len() - self.no_effect.len(), self.pairing.len() - missing);
        cautions.extend(applying([
            (
                !self.settled && keys > 0,
                "The search had not settled: more --generations or --runs may fit better.".to_owned(),
            ),
            (
                keys > data,
                format!(
                    "{} cannot be told from {}: other values fit as well.",
                    count(keys, "key"),
                    count(data, "number")
                ),
            ),
            (
                elsewhere > 0,
                format!("In the search {} failed, which counted against those values.", count(elsewhere, "run")),
            ),
            (missing > 0, format!("The model gave no number for {missing} of the data; the figures leave them out.")),
            (self.points().any(|point| point.model.lacks_range()), NO_RANGE.to_owned()),
        ]));
        cautions
    }

    /// The best values, their scores and the pairing.
    pub fn text(&self) -> String {
        let headed = |headings: &[&str], rows: Vec<Vec<String>>| {
            [vec![headings.iter().map(|&heading| heading.to_owned()).collect()], rows].concat()
        };
        let Self { name, candidates, runs, seed, fresh_runs, .. } = self;
        let more = self.pairing.len().saturating_sub(MAX_PAIRS);
        let more = applying([(more > 0, format!("And {more} more, which --json and --report list."))]);
        let notes = [[more, self.left_out()].concat(), self.cautions()].into_iter().filter(|lines| !lines.is_empty());
        let failed = self.failure.iter().map(|_| format!(", of which {:.0}% failed", 100.0 * self.fresh_failure_rate));
        let without = self.most_without_value().map(|(result, share)| format!("; {share:.0}% gave no `{result}`"));
        format!(
            "{name}: {candidates} candidates of {} each, seed {seed}\n\n{}\non {fresh_runs} fresh runs{}\n\n{}\n{}{}",
            count(*runs, "run"),
            columns(&headed(&PARAMETERS, self.parameter_rows().collect())),
            failed.chain(without).collect::<String>(),
            columns(&headed(&SCORES, self.measures.iter().map(Score::row).collect())),
            words_then_numbers(&headed(&PAIRS, self.pair_rows().take(MAX_PAIRS).collect()), 3),
            notes.map(|lines| format!("\n{}\n", lines.join("\n"))).collect::<String>(),
        )
    }
}

fn applying<const N: usize>(notes: [(bool, String); N]) -> Vec<String> {
    notes.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
}
