//! What the text of one cell spells: a number, a truth value, or that there is no value.

use unicode_normalization::UnicodeNormalization;

/// What R, pandas, SPSS, PsychoPy, jsPsych, E-Prime, spreadsheets and people write where there is no value.
const MISSING: [&str; 17] = [
    "",
    "na",
    "n/a",
    "nan",
    "<na>",
    "nat",
    "null",
    "none",
    "undefined",
    "#n/a",
    "#div/0!",
    "#null!",
    "[]",
    ".",
    "?",
    "-",
    "--",
];

/// Whether a cell says that it has no value.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The truth value that a cell spells, in R, Python, JavaScript, a spreadsheet or Lisp.
pub fn truth(cell: &str) -> Option<bool> {
    let is_among = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    (is_among(["true", "t"]) || is_among(["false", "nil"])).then(|| is_among(["true", "t"]))
}

/// What names share that differ only by a slip: in letter case, the width of their letters or a final stop.
pub fn look_of(name: &str) -> String {
    name.nfkc().collect::<String>().trim_end_matches(['.', ',', ';']).to_lowercase()
}

/// Whether a cell holds a measurement, or the lack of one, and so cannot be a word for a column.
pub(super) fn is_value(cell: &str) -> bool {
    let digits = cell.strip_suffix('%').unwrap_or(cell).trim_end();
    // `t` is also the usual name of a column of times.
    is_missing(cell) || cell.len() > 1 && truth(cell).is_some() || number(digits, '.').or(number(digits, ',')).is_some()
}

/// Drops padding, and the quotes that padding hides from the CSV reader.
pub(super) fn clean(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0'));
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// The value of `text` where `decimal` is the decimal mark and any other mark groups thousands.
pub(super) fn number(text: &str, decimal: char) -> Option<f64> {
    let finite = |text: &str| text.parse::<f64>().ok().filter(|value| value.is_finite());
    if decimal == '.'
        && let Some(value) = finite(text)
    {
        return Some(value);
    }
    let unsigned = text.strip_prefix(['-', '\u{2212}', '\u{2013}', '+']).unwrap_or(text);
    let sign = if unsigned.len() < text.len() && !text.starts_with('+') { "-" } else { "" };
    let (whole, fraction) = unsigned.split_once(decimal).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let grouping = |c: char| matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace();
    if whole.contains(grouping) {
        let mut groups = whole.split(grouping);
        let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        if !leads || !groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
    }
    let whole = whole.replace(grouping, "");
    finite(&fraction.map_or_else(|| format!("{sign}{whole}"), |fraction| format!("{sign}{whole}.{fraction}")))
}
