//! Cards with one labelled row for each condition, on one shared axis: intervals and histograms.
//!
//! Places along a row are percentages, so a card fills any width and its text keeps its size.

use mindfield_scenario::Estimate;

use super::axis::Axis;
use super::html::{Html, Text, card, markup};
use crate::results::{interval, number};

/// About how many bars a histogram has.
const BARS: u32 = 24;

/// What one row shows.
pub struct Row<T> {
    pub label: String,
    /// The classes that colour it.
    pub class: String,
    pub value: T,
}

impl<T> Row<T> {
    fn html(&self, figures: &str, marks: &Html) -> Html {
        markup!(
            "<div class=\"row {}\"><span>{}</span><span class=\"figures\">{}</span><svg aria-hidden=\"true\">{marks}</svg></div>",
            self.class,
            Text(&self.label),
            Text(figures),
        )
    }
}

fn percent(axis: &Axis, value: f64) -> String {
    format!("{:.2}%", axis.share(value) * 100.0)
}

fn scale(axis: &Axis, ticks: impl Iterator<Item = (f64, String)>) -> Html {
    let labels: Html =
        ticks.map(|(at, label)| markup!("<text x=\"{}\" y=\"13\">{label}</text>", percent(axis, at))).collect();
    markup!("<svg class=\"scale\" aria-hidden=\"true\">{labels}</svg>")
}

/// Means with their intervals, on an axis that holds zero. A mean of fewer than `trials` values says of how many.
pub fn intervals(title: &str, rows: &[Row<Estimate>], trials: usize) -> Html {
    let ends = rows.iter().flat_map(|row| [row.value.low, row.value.mean, row.value.high]).flatten();
    let axis = Axis::over(ends.chain([0.0]), 4);
    let rule = |(at, _): (f64, String)| {
        let class = if axis.low < 0.0 && at.abs() < axis.step / 2.0 { "zero" } else { "rule" };
        markup!("<line class=\"{class}\" x1=\"{0}\" x2=\"{0}\" y2=\"100%\"/>", percent(&axis, at))
    };
    let rules: Html =
        axis.ticks().map(rule).chain([markup!("<line class=\"rule\" x2=\"100%\" y1=\"50%\" y2=\"50%\"/>")]).collect();
    let lines = rows.iter().map(|row| {
        let Estimate { mean, low, high, n } = row.value;
        let whisker = low.zip(high).map(|(low, high)| {
            markup!(
                "<line class=\"span\" x1=\"{}\" x2=\"{}\" y1=\"50%\" y2=\"50%\"/>",
                percent(&axis, low),
                percent(&axis, high)
            )
        });
        let dot =
            mean.map(|mean| markup!("<circle class=\"dot\" cx=\"{}\" cy=\"50%\" r=\"4.5\"/>", percent(&axis, mean)));
        let figures = match n {
            0 => "no value".to_owned(),
            _ if n < trials => format!("{} n={n}", interval(&row.value)),
            _ => interval(&row.value),
        };
        row.html(&figures, &[rules.clone()].into_iter().chain(whisker).chain(dot).collect())
    });
    card("intervals", title, &lines.chain([scale(&axis, axis.ticks())]).collect())
}

/// A histogram of each row's values, in the same bins and to the same height.
pub fn histograms(title: &str, rows: &[Row<Vec<f64>>]) -> Html {
    let all = || rows.iter().flat_map(|row| &row.value).copied();
    let mut bins = Axis::over(all(), BARS);
    // Each whole number gets a bar of its own, centred on it.
    let counted = bins.step == 1.0 && all().all(|value| value.fract() == 0.0);
    let ticks = Axis::over([bins.low, bins.high], 5).ticks().filter(move |(at, _)| (bins.low..=bins.high).contains(at));
    if counted {
        bins = Axis { low: bins.low - 0.5, high: bins.high + 0.5, ..bins };
    }
    let shares: Vec<_> = rows.iter().map(|row| shares(&bins, &row.value)).collect();
    let tallest = shares.iter().flatten().copied().fold(0.0, f64::max);
    let lines = rows.iter().zip(&shares).map(|(row, shares)| {
        let width = 100.0 / shares.len() as f64;
        let bars = shares.iter().zip(0..).filter(|(share, _)| **share > 0.0).map(|(share, bin)| {
            let (from, height) = (bins.low + f64::from(bin) * bins.step, (share / tallest * 100.0).max(3.0));
            let range = if counted { bins.label(from + 0.5) } else { format!("{} to {}", bins.label(from), bins.label(from + bins.step)) };
            let bar = (width * 0.88).min(14.0);
            markup!(
                "<rect x=\"{:.2}%\" width=\"{bar:.2}%\" y=\"{:.1}%\" height=\"{height:.1}%\" rx=\"1.5\"><title>{range}: {:.1}% of trials</title></rect>",
                (f64::from(bin) + 0.5) * width - bar / 2.0,
                100.0 - height,
                share * 100.0,
            )
        });
        let floor = markup!("<line class=\"rule\" x2=\"100%\" y1=\"100%\" y2=\"100%\"/>");
        let figures = median(&row.value).map_or_else(|| "no value".to_owned(), |median| format!("median {}", number(Some(median))));
        row.html(&figures, &[floor].into_iter().chain(bars).collect())
    });
    card("histograms", title, &lines.chain([scale(&bins, ticks)]).collect())
}

/// The share of the values that falls in each step of an axis.
fn shares(bins: &Axis, values: &[f64]) -> Vec<f64> {
    let mut shares = vec![0.0; bins.steps().max(1)];
    for value in values {
        let bin = ((bins.share(*value) * shares.len() as f64 + 1e-9) as usize).min(shares.len() - 1);
        shares[bin] += 1.0 / values.len() as f64;
    }
    shares
}

fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(values: &[f64]) -> String {
        histograms("", &[Row { label: String::new(), class: String::new(), value: values.to_vec() }]).to_string()
    }

    #[test]
    fn counts_get_a_bar_each_and_other_values_share_bins() {
        let counts = histogram(&[0.0, 2.0, 2.0, 3.0]);
        assert!(
            [">0: 25.0%", ">2: 50.0%", ">3: 25.0%", "median 2.00"].iter().all(|part| counts.contains(part)),
            "{counts}"
        );
        let times = histogram(&[0.5, 1.5, 47.9, 48.0]);
        assert!([">0 to 2: 50.0%", ">46 to 48: 50.0%"].iter().all(|part| times.contains(part)), "{times}");
        assert!(histogram(&[]).contains("no value"));
    }
}
