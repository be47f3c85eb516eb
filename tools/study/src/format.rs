//! How numbers, intervals and CSV cells are spelt, wherever they are shown.

use std::borrow::Cow;

use crate::{Cell, Estimate, cell};

/// What to say beside an estimate that [lacks a range](Estimate::lacks_range).
pub const NO_RANGE: &str =
    "A result that was the same in every run has no interval, unless --range says what it can be.";

/// A number to about three significant digits, or a dash for none.
pub fn number(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(value) if value != 0.0 && !(1e-4..1e15).contains(&value.abs()) => format!("{value:.2e}"),
        Some(value) => format!("{value:.*}", decimals(value)),
    }
}

fn decimals(size: f64) -> usize {
    match size.abs() {
        0.0 => 2,
        0.01..1.0 => 3,
        size => (2.0 - size.log10().floor()).clamp(1.0, 6.0) as usize,
    }
}

/// A mean with its interval.
pub fn interval(estimate: &Estimate) -> String {
    match (estimate.mean, estimate.low, estimate.high) {
        (Some(mean), Some(low), Some(high)) => {
            let places = decimals(low.abs().max(high.abs())).max(2);
            // An interval much narrower than its mean needs more places to show.
            let needed = if high > low { -(high - low).log10().floor() } else { 0.0 };
            let places = places.max(needed.clamp(0.0, 6.0) as usize);
            let spell = |value: f64| match value.abs() {
                size if size > 0.0 && size < 10f64.powi(-(places as i32)) || size >= 1e15 => number(Some(value)),
                _ if low.abs().max(high.abs()) < 1e-4 => number(Some(value)),
                _ => format!("{value:.places$}"),
            };
            format!("{} [{}, {}]", spell(mean), spell(low), spell(high))
        }
        (mean, ..) => number(mean),
    }
}

/// Text for a CSV cell that no spreadsheet will take for a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

/// A cell as a field of CSV, in which numbers stay numbers and text stays text.
pub fn field(cell: &Cell) -> String {
    let Cell::Text(text) = cell else { return cell.to_string() };
    let is_numeric = cell::number(text).is_some();
    let safe = if is_numeric { text.into() } else { inert(text) };
    // Quotes tell a text from the number or the `t` that it spells.
    if is_numeric || text == "t" || text.contains([',', '"', '\n', '\r']) {
        return format!("\"{}\"", safe.replace('"', "\"\""));
    }
    safe.into_owned()
}

/// The cell that [`field`] spelt so, given without the quotes that it may have had.
pub(crate) fn cell_of_field(text: &str, was_quoted: bool) -> Cell {
    match text {
        "" => Cell::Nil,
        "t" if !was_quoted => Cell::Flag(true),
        _ if !was_quoted && cell::number(text).is_some() => Cell::parse(text),
        _ => Cell::Text(plain(text).to_owned()),
    }
}

/// A text as it was before [`inert`].
pub(crate) fn plain(field: &str) -> &str {
    field.strip_prefix('\'').filter(|text| inert(text) == field && cell::number(text).is_none()).unwrap_or(field)
}

/// A line of CSV.
pub fn line<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> String {
    cells.into_iter().map(field).collect::<Vec<_>>().join(",") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_but_zero_prints_as_zero() {
        let printed = [0.0, 0.000_001_2, -0.000_123, 0.5, 12.34].map(|value| number(Some(value)));
        assert_eq!(printed, ["0.00", "1.20e-6", "-0.000123", "0.500", "12.3"]);
        let spelt = |[mean, low, high]: [f64; 3]| {
            interval(&Estimate { mean: Some(mean), low: Some(low), high: Some(high), n: 9 })
        };
        assert_eq!(spelt([1.2e-6, 1e-6, 1.4e-6]), "1.20e-6 [1.00e-6, 1.40e-6]");
        assert_eq!(spelt([1.2e-6, 0.0, 0.161]), "1.20e-6 [0.000, 0.161]");
        assert_eq!(spelt([60.0002, 60.0001, 60.0003]), "60.0002 [60.0001, 60.0003]");
    }
}
