//! The parts of an option such as `KEY=LOW:HIGH`, and how the numbers in between are spelt.

/// The two sides of `KEY=VALUES`, if neither is empty.
pub fn halves(text: &str) -> Option<(&str, &str)> {
    let halves = text.split_once('=').map(|(key, values)| (key.trim(), values.trim()));
    halves.filter(|(key, values)| !key.is_empty() && !values.is_empty())
}

/// The numbers of a text that is two or more of them with colons between.
pub fn range(text: &str) -> Option<Vec<f64>> {
    let numbers: Option<Vec<f64>> = text.split(':').map(|part| part.trim().parse().ok()).collect();
    numbers.filter(|numbers| numbers.len() > 1)
}

/// A number without the digits that are finer than `precision`, so that three tenths are `0.3`.
pub fn spell(value: f64, precision: f64) -> String {
    let places = (-precision.log10()).ceil().clamp(0.0, 30.0) as usize;
    // Adding zero turns a negative zero into a positive one.
    (format!("{value:.places$}").parse().unwrap_or(value) + 0.0).to_string()
}
