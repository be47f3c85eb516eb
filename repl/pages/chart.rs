//! Curves, scatter plots and heat tables, as static SVG and HTML.

use indexmap::IndexSet;
use mindfield_scenario::figure::{Figure, Series};

use super::axis::Axis;
use super::html::{Html, Text, bare_table, card, legend, markup};
use super::palette::COLOURS;
use crate::results::number;

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 260.0;
/// The room around the plot: left, right, top and bottom.
const MARGINS: [f64; 4] = [54.0, 16.0, 10.0, 40.0];
/// A curve with more points than this is drawn without dots.
const MOST_DOTS: usize = 30;
/// The width of a letter in a label.
const LETTER: f64 = 6.5;

/// Series on shared axes. Values that are not finite are left out.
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

    /// The chart as a card, with a legend.
    pub fn html(&self) -> Html {
        let plot = self.plot();
        let names: IndexSet<_> = self.series.iter().map(|(series, _)| series.label.as_str()).collect();
        let order: IndexSet<_> = self.reserved.iter().map(String::as_str).chain(names.iter().copied()).collect();
        let place = |label: &str| order.get_index_of(label).unwrap_or_default();
        let marks = self.series.iter().map(|(series, joined)| {
            let index = place(&series.label);
            let dashed = if index / COLOURS % 2 == 1 { " dashed" } else { "" };
            markup!("<g class=\"c{}{dashed}\">{}</g>", index % COLOURS, plot.marks(series, *joined))
        });
        let keys = names.iter().filter(|name| !name.is_empty()).map(|name| (*name, place(name) % COLOURS));
        let body = markup!(
            "<svg class=\"chart\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{}\">{}{}</svg>{}",
            Text(&self.title),
            self.frame(&plot),
            marks.collect::<Html>(),
            legend(keys),
        );
        card("", &self.title, &body)
    }

    fn plot(&self) -> Plot {
        let all = || self.series.iter().flat_map(|(series, _)| samples(series));
        let (xs, ys) =
            (|| all().map(|sample| sample.x), || all().flat_map(|sample| [sample.y, sample.low, sample.high]));
        if self.diagonal {
            let both = Axis::over(xs().chain(ys()), 5);
            return Plot { x: both, y: both };
        }
        let x = match self.categories.len() {
            0 => Axis::over(xs(), 6),
            count => Axis { low: -0.5, high: count as f64 - 0.5, step: 1.0 },
        };
        Plot { x, y: Axis::over(ys(), 5) }
    }

    /// The grid, the ticks and the axes' names.
    fn frame(&self, plot: &Plot) -> Html {
        let ([left, right], [bottom, top]) =
            ([plot.x.low, plot.x.high].map(|x| plot.across(x)), [plot.y.low, plot.y.high].map(|y| plot.down(y)));
        let levels = plot.y.ticks().map(|(value, label)| {
            let y = plot.down(value);
            markup!("<path class=\"rule\" d=\"M{left} {y:.1}H{right}\"/><text class=\"end\" x=\"{}\" y=\"{:.1}\">{label}</text>", left - 7.0, y + 3.5)
        });
        let ticks: Vec<_> = match self.categories.is_empty() {
            true => plot.x.ticks().collect(),
            false => self.categories.iter().zip(0..).map(|(name, n)| (f64::from(n), shortened(name))).collect(),
        };
        let widest = ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0) as f64 + 1.0;
        let every = (widest * LETTER * ticks.len() as f64 / (right - left)).ceil().max(1.0) as usize;
        let ticks = ticks.iter().step_by(every).map(|(value, label)| {
            let x = plot.across(*value);
            markup!(
                "<path class=\"rule\" d=\"M{x:.1} {bottom}v4\"/><text x=\"{x:.1}\" y=\"{}\">{}</text>",
                bottom + 17.0,
                Text(label)
            )
        });
        let diagonal = self.diagonal.then(|| markup!("<path class=\"zero\" d=\"M{left} {bottom}L{right} {top}\"/>"));
        let names = markup!(
            "<text class=\"name\" x=\"{}\" y=\"{}\">{}</text><text class=\"name\" transform=\"translate(10 {}) rotate(-90)\">{}</text>",
            left.midpoint(right),
            HEIGHT - 4.0,
            Text(&self.labels[0]),
            top.midpoint(bottom),
            Text(&self.labels[1]),
        );
        levels.chain(ticks).chain(diagonal).chain([names]).collect()
    }
}

fn shortened(name: &str) -> String {
    name.char_indices().nth(18).map_or_else(|| name.to_owned(), |(end, _)| format!("{}…", &name[..end]))
}

/// A point and its interval, which may have no width.
struct Sample {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
}

fn samples(series: &Series) -> impl Iterator<Item = Sample> {
    let is_finite = |pair: &&[f64; 2]| pair.iter().all(|value| value.is_finite());
    series.points.iter().enumerate().filter(move |(_, point)| is_finite(point)).map(move |(index, &[x, y])| {
        let [low, high] = series.intervals.get(index).filter(is_finite).copied().unwrap_or([y, y]);
        Sample { x, y, low, high }
    })
}

struct Plot {
    x: Axis,
    y: Axis,
}

impl Plot {
    fn across(&self, x: f64) -> f64 {
        MARGINS[0] + self.x.share(x) * (WIDTH - MARGINS[0] - MARGINS[1])
    }

    fn down(&self, y: f64) -> f64 {
        HEIGHT - MARGINS[3] - self.y.share(y) * (HEIGHT - MARGINS[2] - MARGINS[3])
    }

    fn marks(&self, series: &Series, joined: bool) -> Html {
        let samples: Vec<_> = samples(series).collect();
        let joined = joined && samples.len() > 1;
        let at = |x, y| format!("{:.1},{:.1} ", self.across(x), self.down(y));
        let curve = joined.then(|| {
            let highs = samples.iter().map(|sample| at(sample.x, sample.high));
            let lows = samples.iter().rev().map(|sample| at(sample.x, sample.low));
            let band: String = highs.chain(lows).filter(|_| !series.intervals.is_empty()).collect();
            let line: String = samples.iter().map(|sample| at(sample.x, sample.y)).collect();
            markup!("<polygon class=\"band\" points=\"{band}\"/><polyline class=\"curve\" points=\"{line}\"><title>{}</title></polyline>", Text(&series.label))
        });
        let dots = samples.iter().filter(|_| !joined || samples.len() <= MOST_DOTS).map(|&Sample { x, y, low, high }| {
            let mut tip = format!("{} {}, {}", series.label, number(Some(x)), number(Some(y)));
            let mut whisker = Html::default();
            if high > low {
                tip += &format!(" [{}, {}]", number(Some(low)), number(Some(high)));
            }
            if high > low && !joined {
                whisker = markup!("<path class=\"whisker\" d=\"M{}L{}\"/>", at(x, low), at(x, high));
            }
            let (cx, cy, radius) = (self.across(x), self.down(y), if joined { 3 } else { 4 });
            markup!("{whisker}<circle class=\"dot\" cx=\"{cx:.1}\" cy=\"{cy:.1}\" r=\"{radius}\"><title>{}</title></circle>", Text(tip.trim()))
        });
        curve.into_iter().chain(dots).collect()
    }
}

/// A value for each pair of two lists, shaded by size. Each axis is a name and its values; `cells` has a row for each
/// value of `y`.
pub fn heat(title: &str, x: (&str, &[String]), y: (&str, &[String]), cells: &[Vec<Option<f64>>]) -> Html {
    let axis = Axis::over(cells.iter().flatten().flatten().copied(), 20);
    let cell = |value: &Option<f64>| {
        let value = value.filter(|value| value.is_finite());
        markup!(
            "<td style=\"--heat:{:.0}%\">{}</td>",
            value.map_or(0.0, |value| 4.0 + 56.0 * axis.share(value)),
            number(value)
        )
    };
    let head: Html = x.1.iter().map(|name| markup!("<th scope=\"col\">{}</th>", Text(name))).collect();
    let rows = y.1.iter().zip(cells).map(|(name, row)| {
        markup!("<tr><th scope=\"row\">{}</th>{}</tr>\n", Text(name), row.iter().map(cell).collect::<Html>())
    });
    let body = markup!(
        "<div class=\"scroll\" tabindex=\"0\"><table class=\"heat\"><thead><tr><td></td><th colspan=\"{}\">{}</th></tr>\
         <tr><th>{}</th>{head}</tr></thead><tbody>{}</tbody></table></div>",
        x.1.len().max(1),
        Text(x.0),
        Text(y.0),
        rows.collect::<Html>(),
    );
    card(width_for(x.1.len()), title, &body)
}

/// A table of many columns takes a whole line of a grid.
fn width_for(columns: usize) -> &'static str {
    if columns > 4 { "wide" } else { "" }
}

/// A module's figure, as a card.
pub fn figure(figure: &Figure) -> Html {
    figure_among(figure, &[])
}

/// The same, in a report whose conditions have these names. Curves that are named for them keep their colours.
pub(super) fn figure_among(figure: &Figure, conditions: &[String]) -> Html {
    match figure {
        Figure::Curves { title, x, y, series } => {
            let by_condition = series.iter().all(|series| conditions.contains(&series.label));
            let reserved = if by_condition { conditions.to_vec() } else { Vec::new() };
            series.iter().cloned().fold(Chart { reserved, ..Chart::new(title, x, y) }, Chart::line).html()
        }
        Figure::Table { title, columns, rows } => {
            let headings: Vec<_> = std::iter::once("").chain(columns.iter().map(String::as_str)).collect();
            let rows = rows.iter().map(|(label, cells)| {
                let cells = cells.iter().map(|cell| number(Some(*cell).filter(|cell| cell.is_finite())));
                std::iter::once(label.clone()).chain(cells).collect()
            });
            card(width_for(columns.len()), title, &bare_table(&headings, rows))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "</svg><b>\"x'";

    #[test]
    fn labels_stay_text_and_values_that_are_not_finite_are_left_out() {
        let points = vec![[0.0, 1.0], [1.0, f64::NAN], [f64::INFINITY, 2.0], [2.0, 3.0]];
        let series = Series { label: HOSTILE.into(), points, intervals: vec![[0.5, f64::NAN]] };
        let names = [HOSTILE.to_owned()];
        let chart =
            Chart::new(HOSTILE, HOSTILE, HOSTILE).categories(names.to_vec()).line(series.clone()).scatter(series);
        let table = Figure::Table {
            title: HOSTILE.into(),
            columns: names.to_vec(),
            rows: vec![(HOSTILE.into(), vec![f64::NAN])],
        };
        let shaded = heat(HOSTILE, (HOSTILE, &names), (HOSTILE, &names), &[vec![Some(f64::NAN)]]);
        let page = Html::from_iter([chart.html(), figure(&table), shaded]).to_string();
        assert_eq!(page.matches("<circle").count(), 4);
        assert!(!["<b>", "\"x'", "NaN", "inf"].iter().any(|bad| page.contains(bad)), "{page}");
    }
}
