//! A comparison's figures: learning curves, curves over a varied key, and modules' figures averaged over trials.

use indexmap::IndexMap;
use mindfield_scenario::figure::{Figure, Series};
use mindfield_scenario::{Condition, Scale};

use super::condition::ConditionResult;
use crate::Estimate;

/// The scale and the values at each x (as bits) of one curve.
type Curve = IndexMap<u64, (Scale, Vec<f64>)>;

/// Each labelled row of a table, as each trial gave it.
type Rows<'a> = IndexMap<&'a str, Vec<&'a [f64]>>;

/// Curves by (title, x axis, y axis).
#[derive(Default)]
struct Curves(IndexMap<[String; 3], IndexMap<String, Curve>>);

impl Curves {
    fn add(&mut self, figure: [&str; 3], label: &str, scale: Scale, [x, y]: [f64; 2]) {
        let curves = self.0.entry(figure.map(str::to_owned)).or_default();
        curves.entry(label.to_owned()).or_default().entry(x.to_bits()).or_insert((scale, Vec::new())).1.push(y);
    }

    fn averaged(self) -> impl Iterator<Item = Figure> {
        self.0.into_iter().map(|([title, x, y], samples)| Figure::Curves {
            title,
            x,
            y,
            series: samples.into_iter().map(averaged).collect(),
        })
    }
}

fn averaged((label, mut samples): (String, Curve)) -> Series {
    samples.sort_by(|a, _, b, _| f64::from_bits(*a).total_cmp(&f64::from_bits(*b)));
    let mut series = Series { label, ..Series::default() };
    for (x, (scale, values)) in samples {
        let estimate = Estimate::on(scale, &values);
        let mean = estimate.mean.unwrap_or_default();
        series.points.push([f64::from_bits(x), mean]);
        series.intervals.push([estimate.low.unwrap_or(mean), estimate.high.unwrap_or(mean)]);
    }
    series
}

pub(super) fn gather(conditions: &[Condition], results: &[ConditionResult]) -> Vec<Figure> {
    let mut curves = Curves::default();
    let mut tables: IndexMap<(String, &[String]), Rows> = IndexMap::new();
    for (condition, result) in conditions.iter().zip(results) {
        let qualified = |label: &str| match (results.len(), label) {
            (1, _) => label.to_owned(),
            (_, "") => result.name.clone(),
            _ => format!("{}: {label}", result.name),
        };
        over_varied_key(condition, result, &mut curves);
        let scales = condition.engagement_scales();
        for outcome in &result.outcomes {
            for (metrics, number) in outcome.engagements.iter().zip(1..) {
                for (name, value) in metrics.iter().filter_map(|(name, value)| Some((name, (*value)?))) {
                    let title = format!("{name} by engagement");
                    let scale = scales.get(name).copied().unwrap_or(Scale::ANY);
                    curves.add([&title, "engagement", name], &result.name, scale, [f64::from(number), value]);
                }
            }
            for figure in &outcome.figures {
                match figure {
                    Figure::Curves { title, x, y, series } => series.iter().for_each(|series| {
                        series.points.iter().for_each(|point| {
                            curves.add([title, x, y], &qualified(&series.label), Scale::named(y), *point)
                        });
                    }),
                    Figure::Table { title, columns, rows } => {
                        let table = tables.entry((qualified(title), columns)).or_default();
                        rows.iter().for_each(|(label, cells)| table.entry(label).or_default().push(cells));
                    }
                }
            }
        }
    }
    let tables = tables.into_iter().map(|((title, columns), rows)| {
        let mean = |trials: &[&[f64]], column| {
            trials.iter().filter_map(|cells| cells.get(column)).sum::<f64>() / trials.len() as f64
        };
        let rows = rows.iter().map(|(label, trials)| {
            ((*label).to_owned(), (0..columns.len()).map(|column: usize| mean(trials, column)).collect())
        });
        Figure::Table { title, columns: columns.to_vec(), rows: rows.collect() }
    });
    curves.averaged().chain(tables).collect()
}

/// Plots every metric against the key that was varied last, if its values are numbers.
fn over_varied_key(condition: &Condition, result: &ConditionResult, curves: &mut Curves) {
    let Some(((key, value), earlier)) = condition.varied.split_last() else { return };
    let Ok(x) = value.parse() else { return };
    let label = earlier.iter().fold(condition.base.clone(), |label, (key, value)| format!("{label} {key}={value}"));
    for name in result.metrics.keys() {
        let title = format!("{name} by {key}");
        result.values(name).for_each(|y| curves.add([&title, key, name], &label, result.scale(name), [x, y]));
    }
}
