//! Whether a column's labels stand in one order, which can then be taken for that of a list.

use super::frame::{Column, loose_number};

/// A reason why the order in which labels first appear may not be the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disorder {
    NotRising,
    Shuffled,
    Alphabetical,
    Words,
}

impl Disorder {
    pub fn of(column: &Column, rows: &[usize]) -> Option<Self> {
        let levels = column.levels_in(rows);
        let labels: Vec<_> = levels.iter().map(|&level| column.levels[level].as_str()).collect();
        if let Some(numbers) = numbers(&labels) {
            return (!numbers.is_sorted()).then_some(Self::NotRising);
        }
        let places: Vec<_> = rows.iter().filter_map(|&row| levels.get_index_of(&column.level_of[row]?)).collect();
        let runs: Vec<_> = places.chunk_by(PartialEq::eq).collect();
        let cycles = runs.iter().enumerate().all(|(at, run)| run[0] == at % levels.len() && run.len() == runs[0].len());
        if !cycles && runs.len() > levels.len() {
            return Some(Self::Shuffled);
        }
        // R and pandas sort the groups that they sum up. Two labels are as often in that order by chance.
        let are_words = labels.iter().any(|label| label.chars().count() > 1);
        (labels.len() > 2 && are_words && labels.is_sorted()).then_some(Self::Alphabetical)
    }

    /// What it says of the labels.
    pub fn complaint(self) -> &'static str {
        match self {
            Self::NotRising => "do not first appear in rising order",
            Self::Shuffled => "come in more than one order",
            Self::Alphabetical => "are in alphabetical order, as a program would sort them",
            Self::Words => "are words that the model does not give",
        }
    }
}

/// Whether the labels of some rows are words, which have no order of their own as numbers have.
pub fn are_words(column: &Column, rows: &[usize]) -> bool {
    numbers(&Vec::from_iter(column.levels_in(rows).iter().map(|&level| column.levels[level].as_str()))).is_none()
}

/// The labels of some rows in their likeliest order, to suggest.
pub fn likely_order<'a>(column: &'a Column, rows: &[usize]) -> Vec<&'a str> {
    let labels: Vec<_> = column.levels_in(rows).iter().map(|&level| column.levels[level].as_str()).collect();
    let Some(numbers) = numbers(&labels) else { return labels };
    let mut both: Vec<_> = numbers.into_iter().zip(labels).collect();
    both.sort_by(|a, b| a.0.total_cmp(&b.0));
    both.into_iter().map(|(_, label)| label).collect()
}

/// The numbers of labels that differ in nothing else, such as `4`, `four`, `size 4` or `4 items`.
fn numbers(labels: &[&str]) -> Option<Vec<f64>> {
    const SPELT: &str = "zero one two three four five six seven eight nine ten eleven twelve";
    let is_digit = |it: char| it.is_ascii_digit();
    let split = |label: &&str| {
        if let Some((_, number)) = SPELT.split(' ').zip(0..).find(|(word, _)| word == label) {
            return Some((String::new(), f64::from(number)));
        }
        let (start, end) = (label.find(is_digit)?, label.rfind(is_digit)? + 1);
        let start = if label[..start] == *"-" { 0 } else { start };
        let around = [&label[..start], label[end..].trim_end_matches('s')].concat();
        Some((around, loose_number(&label[start..end])?))
    };
    let (around, numbers): (Vec<_>, _) = labels.iter().map(split).collect::<Option<_>>()?;
    around.windows(2).all(|pair| pair[0] == pair[1]).then_some(numbers)
}
