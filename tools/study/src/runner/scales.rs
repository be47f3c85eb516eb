//! What kind of quantity each result is, which its interval depends on.
//!
//! A scenario's metric has the scale of its definition. A model's result has that of `--range`, or else is a yes or
//! no if it is only ever `t` or `nil`, or else has the scale that its name gives it, unless a value belies the name.

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use mindfield_scenario::Definition;

use super::{Runner, condition_at};
use crate::cell::{Cell, stem};
use crate::{Estimate, Result, Scale};

/// Scales by the name of their result.
pub(crate) type Scales = IndexMap<String, Scale>;

/// Reads the values of `--range`.
pub(super) fn declared(ranges: &[String]) -> Result<Scales> {
    let read = |text: &str| {
        let (name, ends) = text.split_once('=')?;
        let (low, high) = ends.split_once(':')?;
        let scale = Scale::between(low.trim().parse().ok()?, high.trim().parse().ok()?);
        (scale.low < scale.high).then(|| (name.trim().trim_start_matches(':').to_owned(), scale))
    };
    let scales = ranges.iter().map(|text| {
        read(text).ok_or_else(|| {
            Diagnostic::error("usage::range", format!("`{text}` does not give a result a lower and a higher end"))
                .with_help("write `hits=0:20`, or `cost=0:inf`")
        })
    });
    scales.collect()
}

/// How the cells of one result are averaged.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    /// Whether `t` is 1 and `nil` is 0. Otherwise both are left out.
    pub is_yes_or_no: bool,
    /// Its scale, unless a scenario defines that.
    scale: Option<Scale>,
    /// Whether nothing but its values tells how far it can go.
    is_open_ended: bool,
}

impl Column {
    /// The mean of some of its cells, given the scales of the metrics that they came from.
    pub fn estimate<'a>(self, name: &str, metrics: &Scales, cells: impl Iterator<Item = &'a Cell>) -> Estimate {
        let value =
            |cell: &Cell| if self.is_yes_or_no { Some((*cell == Cell::Flag(true)).into()) } else { cell.number() };
        let defined = || metrics.get(name).or_else(|| metrics.get(name.strip_prefix("result_")?)).copied();
        let scale = self.scale.or_else(defined).unwrap_or(Scale::ANY);
        let values: Vec<_> = cells.filter_map(value).collect();
        let estimate = Estimate::on(scale, &values);
        // A count that stays at 0 is known to be one of rare events. Any other constant could jump by any amount.
        let is_rare_count = scale == Scale::COUNT && estimate.mean == Some(0.0);
        if self.is_open_ended && !is_rare_count && values.iter().all(|value| *value == values[0]) {
            return Estimate { low: None, high: None, ..estimate };
        }
        estimate
    }
}

impl Runner {
    /// How to average a result, given all its cells.
    pub(crate) fn column<'a>(&self, name: &str, mut cells: impl Iterator<Item = &'a Cell> + Clone) -> Column {
        let declared = self.ranges.get(name).or_else(|| self.ranges.get(stem(name))).copied();
        if self.scenario().is_some() {
            return Column { is_yes_or_no: false, scale: declared, is_open_ended: false };
        }
        let (named, numbers) = (Scale::named(name), cells.clone().filter_map(Cell::number));
        // A latency that is always `nil` was never measured, where a hit that is always `nil` never happened.
        let may_be_share = declared.unwrap_or(named) != Scale::AMOUNT;
        if cells.clone().all(Cell::is_yes_or_no) && (may_be_share || cells.any(|cell| *cell != Cell::Nil)) {
            return Column { is_yes_or_no: true, scale: Some(Scale::YES_OR_NO), is_open_ended: false };
        }
        let fitting = Some(named).filter(|scale| numbers.clone().all(|number| scale.holds(number)));
        // That the values are whole never narrows an interval, and never cuts one.
        let step = numbers.clone().all(|number| number.fract() == 0.0).into();
        let scale = Scale { step, ..declared.or(fitting).unwrap_or(Scale::ANY) };
        Column {
            is_yes_or_no: false,
            scale: Some(scale),
            is_open_ended: declared.is_none() && scale.high.is_infinite(),
        }
    }

    /// The scales of a scenario's metrics under some values. A model has none.
    pub(crate) fn metric_scales(&self, point: &[(String, String)]) -> Scales {
        let condition = self.scenario().and_then(|scenario| condition_at(scenario, point).ok());
        condition.map(|condition| condition.scales()).unwrap_or_default()
    }

    /// What a scenario's metrics mean under some values. A model has none.
    pub(crate) fn metric_definitions(&self, point: &[(String, String)]) -> Option<IndexMap<String, Definition>> {
        Some(condition_at(self.scenario()?, point).ok()?.definitions())
    }

    /// The names that `--range` gives, but that no result has.
    pub(crate) fn idle_ranges<'a>(&'a self, results: &'a [&str]) -> impl Iterator<Item = &'a String> {
        self.ranges.keys().filter(|name| !results.iter().any(|result| result == name || stem(result) == *name))
    }

    /// The mean of a result over some runs that had these values.
    pub fn estimate(&self, point: &[(String, String)], name: &str, cells: &[&Cell]) -> Estimate {
        self.column(name, cells.iter().copied()).estimate(name, &self.metric_scales(point), cells.iter().copied())
    }
}
