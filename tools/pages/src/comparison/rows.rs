//! Cards with one labelled row for each condition, on one shared axis: intervals and histograms.
//!
//! Places along a row are percentages, so a card fills any width and its text keeps its size.

use maud::{Markup, html};
use mindfield_study::Estimate;
use mindfield_study::format::number;

use crate::axis::Axis;
use crate::figure::counted_interval;
use crate::html::{Html, card};
use crate::palette::Colour;

/// About how many bars a histogram has.
const BARS: u32 = 24;

/// What one row shows.
pub(super) struct Row<T> {
    pub label: String,
    pub colour: Colour,
    /// For a difference, whether its interval leaves out zero. If not, it has no colour.
    pub is_clear: Option<bool>,
    pub value: T,
}

impl<T> Row<T> {
    fn markup(&self, figures: &str, marks: &Markup) -> Markup {
        let (is_clear, is_unclear) = (self.is_clear == Some(true), self.is_clear == Some(false));
        html! {
            div.row.(self.colour.class())[!is_unclear].clear[is_clear].unclear[is_unclear]
                style=[self.colour.style().filter(|_| !is_unclear)]
            {
                span { (self.label) }
                span.figures { (figures) }
                svg aria-hidden="true" { (marks) }
            }
        }
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn scale(axis: &Axis, ticks: impl Iterator<Item = (f64, String)>) -> Markup {
    html! { svg.scale aria-hidden="true" { @for (at, label) in ticks { text x=(percent(axis.share(at))) y="13" { (label) } } } }
}

/// Means with their intervals, on an axis that holds zero. A mean of fewer than `trials` values says of how many.
pub(super) fn intervals(title: &str, rows: &[Row<Estimate>], trials: usize) -> Html {
    let ends = rows.iter().flat_map(|row| [row.value.low, row.value.mean, row.value.high]).flatten();
    let axis = Axis::over(ends.chain([0.0]), 4);
    let x = |value: f64| percent(axis.share(value));
    let marks = |estimate: &Estimate| {
        html! {
            @for (at, _) in axis.ticks() {
                @let is_zero = axis.low < 0.0 && at.abs() < axis.step / 2.0;
                line class=(if is_zero { "zero" } else { "rule" }) x1=(x(at)) x2=(x(at)) y2="100%" {}
            }
            line.rule x2="100%" y1="50%" y2="50%" {}
            @if let Some((low, high)) = estimate.low.zip(estimate.high) {
                line.span x1=(x(low)) x2=(x(high)) y1="50%" y2="50%" {}
            }
            @if let Some(mean) = estimate.mean { circle.dot cx=(x(mean)) cy="50%" r="4.5" {} }
        }
    };
    let body = html! {
        @for row in rows { (row.markup(&counted_interval(&row.value, trials), &marks(&row.value))) }
        (scale(&axis, axis.ticks()))
    };
    card("intervals", title, &body)
}

/// A histogram of each row's values, in the same bins and to the same height.
pub(super) fn histograms(title: &str, rows: &[Row<Vec<f64>>]) -> Html {
    let all = || rows.iter().flat_map(|row| &row.value).copied();
    let mut bins = Axis::over(all(), BARS);
    // Each whole number gets a bar of its own, centred on it.
    let is_count = bins.step == 1.0 && all().all(|value| value.fract() == 0.0);
    let ticks = Axis::over([bins.low, bins.high], 5).ticks().filter(move |(at, _)| (bins.low..=bins.high).contains(at));
    if is_count {
        bins = Axis { low: bins.low - 0.5, high: bins.high + 0.5, ..bins };
    }
    let range = |bin: usize| {
        let from = bins.low + bin as f64 * bins.step;
        if is_count {
            bins.label(from + 0.5)
        } else {
            format!("{} to {}", bins.label(from), bins.label(from + bins.step))
        }
    };
    let counts: Vec<_> = rows.iter().map(|row| counts(&bins, &row.value)).collect();
    let share = |count: usize, row: &Row<Vec<f64>>| count as f64 / row.value.len().max(1) as f64;
    let shares = rows.iter().zip(&counts).flat_map(|(row, counts)| counts.iter().map(|count| share(*count, row)));
    let tallest = shares.fold(0.0, f64::max);
    let bars = |row: &Row<Vec<f64>>, counts: &[usize]| {
        let step = 1.0 / counts.len() as f64;
        let width = (step * 0.88).min(0.14);
        html! {
            line.rule x2="100%" y1="100%" y2="100%" {}
            @for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                @let (left, height) = ((bin as f64 + 0.5) * step - width / 2.0, (share(count, row) / tallest).max(0.03));
                rect x=(percent(left)) width=(percent(width)) y=(percent(1.0 - height)) height=(percent(height)) rx="1.5" {
                    title { (range(bin)) ": " (number(Some(share(count, row) * 100.0))) "%, " (count) " of " (row.value.len()) }
                }
            }
        }
    };
    let body = html! {
        @for (row, counts) in rows.iter().zip(&counts) {
            @let figures = median(&row.value).map(|median| format!("median {}", number(Some(median))));
            (row.markup(figures.as_deref().unwrap_or("no value"), &bars(row, counts)))
        }
        (scale(&bins, ticks))
    };
    card("histograms", title, &body)
}

/// How many of the values fall in each step of an axis.
fn counts(bins: &Axis, values: &[f64]) -> Vec<usize> {
    let mut counts = vec![0; bins.steps().max(1)];
    for value in values {
        let bin = ((bins.share(*value) * counts.len() as f64 + 1e-9) as usize).min(counts.len() - 1);
        counts[bin] += 1;
    }
    counts
}

fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_histogram_says(values: &[f64], parts: &[&str]) {
        let row = Row { label: String::new(), colour: Colour(0), is_clear: None, value: values.to_vec() };
        let card = histograms("", &[row]).to_string();
        assert!(parts.iter().all(|part| card.contains(part)), "{card}");
    }

    #[test]
    fn counts_get_a_bar_each_and_other_values_share_bins() {
        assert_histogram_says(&[0.0, 2.0, 2.0, 3.0], &[">0: 25.0%, 1 of 4", ">2: 50.0%", ">3: 25.0%", "median 2.00"]);
        assert_histogram_says(&[0.5, 1.5, 47.9, 48.0], &[">0 to 2: 50.0%", ">46 to 48: 50.0%"]);
        assert_histogram_says(&[], &["no value"]);
    }

    #[test]
    fn small_values_and_rare_ones_are_not_shown_as_zero() {
        assert_histogram_says(&[1.2e-6, 3.5e-6], &[">1.2e−6 to 1.3e−6: 50.0%"]);
        assert_histogram_says(&[vec![0.0; 9999], vec![1.0]].concat(), &[">1: 0.01", "1 of 10000"]);
    }
}
