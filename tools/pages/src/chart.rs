//! Curves and scatter plots, as static SVG.

use indexmap::IndexSet;
use maud::{Markup, html};
use mindfield_scenario::figure::Series;
use mindfield_study::Estimate;
use mindfield_study::format::{interval, number};

use crate::axis::Axis;
use crate::html::{Html, card, legend};
use crate::palette::Colour;

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 260.0;
/// The room to the right of the plot, above it and below it, and the least to its left.
const RIGHT: f64 = 16.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 40.0;
const MIN_LEFT: f64 = 54.0;
/// A curve with more points than this is drawn without dots.
const MAX_DOTS: usize = 30;
/// Series that share places on the horizontal axis are set this far apart, and no further than this in all.
const DODGE: f64 = 5.0;
const MAX_DODGE: f64 = 22.0;
/// Curves that run together show through each other's gaps.
const DASHES: [&str; 4] = ["none", "7 4", "2 4", "10 3 2 3"];
/// Names that do not fit side by side are slanted, if there are no more than this.
const MAX_SLANTED: usize = 28;
/// The width of a letter in a label.
const LETTER: f64 = 6.5;

/// Series on shared axes. Points that are not finite are left out, and a curve breaks there.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    title: String,
    labels: [String; 2],
    /// Each series, and whether its points are joined.
    series: Vec<(Series, bool)>,
    diagonal: bool,
    categories: Vec<String>,
    /// Labels that take the first colours, whether or not a series has them.
    reserved: Vec<String>,
}

impl Chart {
    /// A chart with a heading and the names of its axes.
    pub fn new(title: &str, x: &str, y: &str) -> Self {
        Self { title: title.to_owned(), labels: [x, y].map(str::to_owned), ..Self::default() }
    }

    /// Adds a curve, with a band for its intervals.
    #[must_use]
    pub fn line(mut self, series: Series) -> Self {
        self.series.push((series, true));
        self
    }

    /// Adds dots, with whiskers for their intervals. Series with the same label share a colour.
    #[must_use]
    pub fn scatter(mut self, series: Series) -> Self {
        self.series.push((series, false));
        self
    }

    /// Gives both axes the same range, and draws the line on which they are equal.
    #[must_use]
    pub fn diagonal(self) -> Self {
        Self { diagonal: true, ..self }
    }

    /// Names the places 0, 1, 2 and so on of the horizontal axis.
    #[must_use]
    pub fn categories(self, categories: Vec<String>) -> Self {
        Self { categories, ..self }
    }

    /// Gives the first colours to these labels, as other parts of the page do.
    pub(crate) fn reserving(self, labels: &[String]) -> Self {
        Self { reserved: labels.to_vec(), ..self }
    }

    /// The chart as a card, with a legend.
    pub fn html(&self) -> Html {
        let plot = self.plot();
        let names: IndexSet<_> = self.series.iter().map(|(series, _)| series.label.as_str()).collect();
        let order: IndexSet<_> = self.reserved.iter().map(String::as_str).chain(names.iter().copied()).collect();
        let colour = |label: &str| Colour(order.get_index_of(label).unwrap_or_default());
        let body = html! {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT + plot.slant) } role="img" aria-label=(self.title) {
                (self.frame(&plot))
                @for (at, (series, is_joined)) in self.series.iter().enumerate() {
                    @let colour = colour(&series.label);
                    @let shift = self.dodge(&plot, at).map(|shift| format!("translate({shift} 0)"));
                    @let dashes = DASHES[if self.is_overlaid(at) { at % DASHES.len() } else { 0 }];
                    g class=(colour.class()) style=[colour.style()] transform=[shift] {
                        (self.marks(&plot, series, is_joined.then_some(dashes)))
                    }
                }
            }
            (legend(names.iter().filter(|name| !name.is_empty()).map(|name| (name, colour(name)))))
        };
        card("", &self.title, &body)
    }

    /// How far sideways a series is drawn, so that dots and whiskers at a named place do not cover each other.
    fn dodge(&self, plot: &Plot, at: usize) -> Option<f64> {
        let gaps = self.series.len().checked_sub(1).filter(|gaps| *gaps > 0 && !self.categories.is_empty())? as f64;
        let room = MAX_DODGE.min((WIDTH - plot.left - RIGHT) / self.categories.len() as f64 * 0.6);
        Some(tenths((at as f64 - gaps / 2.0) * (2.0 * DODGE).min(room.max(DODGE) / gaps * 2.0)))
    }

    /// Whether a curve runs through a point of an earlier one.
    fn is_overlaid(&self, at: usize) -> bool {
        let earlier = || self.series[..at].iter().filter(|(_, is_joined)| *is_joined);
        let shares =
            |other: &Series| other.points.iter().zip(&self.series[at].0.points).filter(|(a, b)| a == b).count() > 1;
        earlier().any(|(other, _)| shares(other))
    }

    fn plot(&self) -> Plot {
        let all = || self.series.iter().flat_map(|(series, _)| samples(series)).flatten();
        let (xs, ys) =
            (|| all().map(|sample| sample.x), || all().flat_map(|sample| [sample.y, sample.low, sample.high]));
        let (x, y) = match self.categories.len() {
            _ if self.diagonal => [Axis::over(xs().chain(ys()), 5); 2].into(),
            0 => (Axis::over(xs(), 6), Axis::over(ys(), 5)),
            count => (Axis { low: -0.5, high: count as f64 - 0.5, step: 1.0 }, Axis::over(ys(), 5)),
        };
        // A label that ran under the axis's name could lose its sign.
        let left = MIN_LEFT.max(22.0 + widest(y.ticks().map(|(_, label)| label)));
        let (count, longest) = (self.categories.len(), widest(self.categories.iter().map(|name| shortened(name))));
        let is_crowded = (longest + LETTER) * count as f64 > WIDTH - left - RIGHT && count <= MAX_SLANTED;
        let slant = if is_crowded { tenths(longest * std::f64::consts::FRAC_1_SQRT_2) } else { 0.0 };
        Plot { x, y, left: left.max(slant), slant }
    }

    /// The grid, the ticks and the axes' names.
    fn frame(&self, plot: &Plot) -> Markup {
        let (left, right, top, bottom) = (plot.left, WIDTH - RIGHT, TOP, HEIGHT - BOTTOM);
        let ticks: Vec<_> = match self.categories.is_empty() {
            true => plot.x.ticks().collect(),
            false => self.categories.iter().zip(0..).map(|(name, n)| (f64::from(n), shortened(name))).collect(),
        };
        let each = if plot.slant > 0.0 { 0.0 } else { widest(ticks.iter().map(|(_, label)| label)) + LETTER };
        let needed = each * ticks.len() as f64;
        html! {
            @for (value, label) in plot.y.ticks() {
                @let y = plot.down(value);
                path.rule d=(format!("M{left} {y}H{right}")) {}
                text.end x=(left - 7.0) y=(tenths(y + 3.5)) { (label) }
            }
            @for (value, label) in ticks.iter().step_by((needed / (right - left)).ceil().max(1.0) as usize) {
                @let x = plot.across(*value);
                path.rule d=(format!("M{x} {bottom}v4")) {}
                @if plot.slant > 0.0 {
                    text.end transform=(format!("translate({} {}) rotate(-45)", x + 3.0, bottom + 13.0)) { (label) }
                } @else {
                    text x=(x) y=(bottom + 17.0) { (label) }
                }
            }
            @if self.diagonal { path.zero d=(format!("M{left} {bottom}L{right} {top}")) {} }
            text.name x=(left.midpoint(right)) y=(HEIGHT + plot.slant - 4.0) { (self.labels[0]) }
            text.name transform=(format!("translate(10 {}) rotate(-90)", top.midpoint(bottom))) { (self.labels[1]) }
        }
    }

    /// A series as dots, which are joined if there are `dashes` to join them with.
    fn marks(&self, plot: &Plot, series: &Series, dashes: Option<&str>) -> Markup {
        let samples: Vec<_> = samples(series).collect();
        let stretches = samples.split(Option::is_none).map(|stretch| stretch.iter().flatten().collect::<Vec<_>>());
        let at = |x, y| format!("{},{} ", plot.across(x), plot.down(y));
        html! {
            @for stretch in stretches {
                @let is_curve = dashes.is_some() && stretch.len() > 1;
                @if is_curve {
                    @let highs = stretch.iter().map(|sample| at(sample.x, sample.high));
                    @let lows = stretch.iter().rev().map(|sample| at(sample.x, sample.low));
                    @if !series.intervals.is_empty() { polygon.band points=(highs.chain(lows).collect::<String>()) {} }
                    polyline.curve stroke-dasharray=[dashes.filter(|it| *it != DASHES[0])] points=(stretch.iter().map(|sample| at(sample.x, sample.y)).collect::<String>()) {
                        title { (series.label) }
                    }
                }
                @for sample in stretch.iter().filter(|_| !is_curve || samples.len() <= MAX_DOTS) {
                    @if sample.high > sample.low && !is_curve {
                        path.whisker d={ "M" (at(sample.x, sample.low)) "L" (at(sample.x, sample.high)) } {}
                    }
                    circle.dot cx=(plot.across(sample.x)) cy=(plot.down(sample.y)) r=(if is_curve { 3 } else { 4 }) {
                        title { (self.tooltip(&series.label, sample)) }
                    }
                }
            }
        }
    }

    fn tooltip(&self, label: &str, &Sample { x, y, low, high }: &Sample) -> String {
        // A place on the horizontal axis is a setting, which rounding could make into its neighbour.
        let category = self.categories.get(x as usize).filter(|_| x >= 0.0 && x.fract() == 0.0);
        let place = category.cloned().unwrap_or_else(|| setting(x));
        let estimate = Estimate { mean: Some(y), low: Some(low), high: Some(high), ..Estimate::default() };
        let value = if high > low { interval(&estimate) } else { number(Some(y)) };
        format!("{label} {place}, {value}").trim().to_owned()
    }
}

/// A curve through estimates, from left to right. It has a gap where there is no mean.
pub(crate) fn series(label: String, mut points: Vec<(f64, Estimate)>) -> Series {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let each = points.iter().map(|(x, estimate)| {
        let mean = estimate.mean.unwrap_or(f64::NAN);
        ([*x, mean], [estimate.low.unwrap_or(mean), estimate.high.unwrap_or(mean)])
    });
    let (points, intervals) = each.unzip();
    Series { label, points, intervals }
}

/// A number as it would be typed: to ten significant digits, less the zeros at the end.
fn setting(value: f64) -> String {
    let rounded = format!("{value:.9e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e10).contains(&f64::abs(rounded)) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn widest(labels: impl Iterator<Item = impl AsRef<str>>) -> f64 {
    labels.map(|label| label.as_ref().chars().count()).max().unwrap_or(0) as f64 * LETTER
}

fn shortened(name: &str) -> String {
    name.char_indices().nth(18).map_or_else(|| name.to_owned(), |(end, _)| format!("{}…", &name[..end]))
}

fn tenths(place: f64) -> f64 {
    (place * 10.0).round() / 10.0
}

/// A point and its interval, which may have no width.
struct Sample {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
}

/// Each point of a series, or none where it is not finite.
fn samples(series: &Series) -> impl Iterator<Item = Option<Sample>> {
    let is_finite = |pair: &[f64; 2]| pair.iter().all(|value| value.is_finite());
    series.points.iter().enumerate().map(move |(index, point @ &[x, y])| {
        let [low, high] = series.intervals.get(index).copied().filter(is_finite).unwrap_or([y, y]);
        is_finite(point).then_some(Sample { x, y, low, high })
    })
}

struct Plot {
    x: Axis,
    y: Axis,
    left: f64,
    /// The further room below it for slanted names.
    slant: f64,
}

impl Plot {
    fn across(&self, x: f64) -> f64 {
        tenths(self.left + self.x.share(x) * (WIDTH - self.left - RIGHT))
    }

    fn down(&self, y: f64) -> f64 {
        tenths(HEIGHT - BOTTOM - self.y.share(y) * (HEIGHT - TOP - BOTTOM))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(label: &str, points: &[[f64; 2]]) -> Series {
        Series { label: label.to_owned(), points: points.to_vec(), ..Series::default() }
    }

    fn drawn(points: &[[f64; 2]]) -> String {
        Chart::new("", "", "").line(curve("", points)).html().to_string()
    }

    #[test]
    fn labels_stay_text_and_values_that_are_not_finite_are_left_out() {
        let hostile = "</svg><b>\"x";
        let points = [[0.0, 1.0], [1.0, f64::NAN], [f64::INFINITY, 2.0], [2.0, 3.0]];
        let series = Series { intervals: vec![[0.5, f64::NAN]], ..curve(hostile, &points) };
        let chart = Chart::new(hostile, hostile, hostile).categories(vec![hostile.to_owned()]);
        let page = chart.line(series.clone()).scatter(series).html().to_string();
        assert_eq!(page.matches("<circle").count(), 4);
        assert!(!["<b>", "\"x", "NaN", "inf"].iter().any(|bad| page.contains(bad)), "{page}");
    }

    #[test]
    fn a_curve_is_not_drawn_through_a_missing_value() {
        let page = drawn(&[[0.0, 1.0], [1.0, 2.0], [2.0, f64::NAN], [3.0, 1.0], [4.0, 2.0]]);
        assert_eq!(page.matches("<polyline").count(), 2);
    }

    #[test]
    fn small_values_and_close_settings_keep_their_digits() {
        let page = drawn(&[[0.1234, 1.2e-6], [0.1235, 2.4e-6]]);
        let tips = page.split("<title>").filter_map(|rest| rest.split_once("</title>")?.0.split_once(", "));
        let tips: Vec<_> = tips.map(|(x, y)| [x, y].map(|text| text.parse::<f64>().unwrap())).collect();
        assert_eq!(tips, [[0.1234, 1.2e-6], [0.1235, 2.4e-6]]);
        assert!(page.contains(">1.2e−6<"), "{page}");
    }

    #[test]
    fn every_named_place_keeps_its_label_and_equal_series_stay_apart() {
        let names: Vec<_> = (0..12).map(|n| format!("condition-number-{n}")).collect();
        let points = [[0.0, 1.0], [1.0, 2.0]];
        let page = Chart::default()
            .categories(names)
            .scatter(curve("a", &points))
            .scatter(curve("b", &points))
            .html()
            .to_string();
        assert_eq!(page.matches("rotate(-45)").count(), 12);
        assert!(page.contains("translate(-5 0)") && page.contains("translate(5 0)"), "{page}");
        let page = Chart::default().line(curve("a", &points)).line(curve("b", &points)).html().to_string();
        assert_eq!(page.matches("stroke-dasharray").count(), 1);
    }

    #[test]
    fn no_two_labels_share_a_colour() {
        let chart = (0..20).fold(Chart::default(), |chart, n| chart.line(curve(&n.to_string(), &[[0.0, 0.0]])));
        let page = chart.html().to_string();
        let keys: IndexSet<_> = page.split("<li ").skip(1).map(|key| key.split('>').next()).collect();
        assert_eq!(keys.len(), 20);
    }
}
