//! The rows of a table that `--where` keeps, and the different values in each of its columns.

use indexmap::IndexSet;
use mindfield_grammar::table::{Row, Table, is_missing, truth};
use mindfield_grammar::{Diagnostic, did_you_mean};

use super::names::{Role, is_person, some};

/// One column.
pub struct Column {
    /// Its heading, or `column 1` if it has none.
    pub name: String,
    pub role: Role,
    /// Its different values in order of appearance: numbers in one spelling, and words in lower case.
    pub levels: IndexSet<String>,
    /// The level of each row, unless its cell is missing.
    pub level_of: Vec<Option<usize>>,
    /// Whether it is meant to hold numbers or truth values, though some cells may be faulty.
    pub is_numeric: bool,
}

impl Column {
    fn new(index: usize, heading: &str, rows: &[Row]) -> Self {
        let numbers: Option<Vec<_>> = rows.iter().map(|row| row.measurement(index).ok()).collect();
        let numbers = numbers.filter(|numbers| numbers.iter().any(Option::is_some));
        let mut levels = IndexSet::new();
        let level = |(at, row): (usize, &Row)| {
            let text = Some(row.text(index)).filter(|text| !is_missing(text) || is_word(text) && numbers.is_none())?;
            let number = numbers.as_ref().and_then(|numbers| numbers[at]).filter(|_| truth(text).is_none());
            Some(levels.insert_full(number.map_or_else(|| row.label(index).to_lowercase(), |it| it.to_string())).0)
        };
        let level_of: Vec<_> = rows.iter().enumerate().map(level).collect();
        let like_numbers = level_of.iter().flatten().filter(|&&level| loose_number(&levels[level]).is_some()).count();
        let is_numeric = like_numbers > 0 && 2 * like_numbers >= level_of.iter().flatten().count();
        let are_people = levels.len() > 1 && levels.iter().all(|it| it.contains(char::is_numeric) && is_person(it));
        let role = if are_people { Role::Participant } else { Role::of(heading) };
        Self { name: name_of(index, heading), role, levels, level_of, is_numeric }
    }

    /// The levels that some rows have, in order of appearance.
    pub fn levels_in(&self, rows: &[usize]) -> IndexSet<usize> {
        rows.iter().filter_map(|&row| self.level_of[row]).collect()
    }

    /// A row's value, or nothing if it is missing.
    pub fn label(&self, row: usize) -> &str {
        self.level_of[row].map_or("", |level| &self.levels[level])
    }

    /// Whether it holds just a run of whole numbers, as a counter does. Many zeros and ones are answers.
    pub fn is_consecutive(&self) -> bool {
        let numbers = self.levels.iter().map(|level| level.parse().ok());
        let Some(mut numbers) = numbers.collect::<Option<Vec<i64>>>() else { return false };
        numbers.sort_unstable();
        let are_answers = self.role == Role::Response || numbers == [0, 1] && self.level_of.len() > 2;
        numbers.len() > 1 && numbers.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1) && !are_answers
    }

    pub fn has_fractions(&self) -> bool {
        self.levels.iter().any(|level| loose_number(level).is_some_and(|number| number.fract() != 0.0))
    }
}

/// Among words, `none` names a condition, where among numbers it is Python's missing value.
fn is_word(text: &str) -> bool {
    text.eq_ignore_ascii_case("none")
}

fn name_of(index: usize, heading: &str) -> String {
    if heading.is_empty() { format!("column {}", index + 1) } else { heading.to_owned() }
}

/// The number that a text looks like, for comparing labels. Data go through [`Row::measurement`].
pub fn loose_number(text: &str) -> Option<f64> {
    let plain = text.trim_end_matches('%').trim().replace(',', ".").parse::<f64>().ok().filter(|it| it.is_finite());
    plain.map(|number| if text.ends_with('%') { number / 100.0 } else { number }).or(truth(text).map(f64::from))
}

/// Whether two labels are the same word or the same number.
pub fn is_same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase() || loose_number(a).is_some_and(|a| Some(a) == loose_number(b))
}

/// A table's rows and columns.
pub struct Frame<'a> {
    name: &'a str,
    table: &'a Table,
    pub rows: Vec<Row<'a>>,
    pub columns: Vec<Column>,
    /// The columns that `--where` looked at.
    pub filtered_by: Vec<usize>,
    /// How many rows it left out.
    pub filtered_rows: usize,
}

impl<'a> Frame<'a> {
    pub fn new(name: &'a str, table: &'a Table, filters: &[String]) -> Result<Self, Diagnostic> {
        let rows = table.rows().collect::<Result<Vec<_>, _>>()?;
        let mut frame = Self { name, table, rows, columns: Vec::new(), filtered_by: Vec::new(), filtered_rows: 0 };
        if frame.rows.is_empty() {
            return Err(frame.fault("has no rows", "put the data below the headings"));
        }
        let mut is_kept = vec![true; frame.rows.len()];
        for filter in filters {
            let (column, passes) = frame.test(filter)?;
            is_kept.iter_mut().zip(passes).for_each(|(is_kept, passes)| *is_kept &= passes);
            frame.filtered_by.push(column);
        }
        frame.filtered_rows = is_kept.iter().filter(|is_kept| !**is_kept).count();
        frame.rows = frame.rows.drain(..).zip(is_kept).filter_map(|(row, is_kept)| is_kept.then_some(row)).collect();
        if frame.rows.is_empty() {
            return Err(frame.fault("has no row that passes --where", "loosen it, or leave it out"));
        }
        let headings = table.headings().iter().enumerate();
        frame.columns = headings.map(|(index, heading)| Column::new(index, heading, &frame.rows)).collect();
        Ok(frame)
    }

    /// The column of a filter such as `correct=1`, `block!=practice` or `rt<3`, and which rows pass.
    pub fn test(&self, filter: &str) -> Result<(usize, Vec<bool>), Diagnostic> {
        let unreadable = || {
            Diagnostic::error("usage::where", format!("`{filter}` does not compare a column with a value"))
                .with_help("write `correct=1`, `block!=practice,warm-up` or `rt<3`")
        };
        let (name, rest) = filter.split_at(filter.find(['=', '!', '<', '>']).ok_or_else(unreadable)?);
        let (column, given) = (self.column(name)?, rest.trim_start_matches(['=', '!', '<', '>']));
        let has = |row: &Row, value: &str| {
            is_same(&row.label(column), value) || is_missing(value) && !is_word(value) && is_missing(row.text(column))
        };
        let values: Vec<_> = given.split(',').map(str::trim).collect();
        let is_listed = |row| values.iter().any(|value| has(row, value));
        let compare: fn(&f64, &f64) -> bool = match &rest[..rest.len() - given.len()] {
            "=" | "==" => {
                if let Some(absent) = values.iter().find(|value| !self.rows.iter().any(|row| has(row, value))) {
                    let present: IndexSet<_> = self.rows.iter().map(|row| row.text(column)).collect();
                    let help = did_you_mean(absent, &present, &format!("it has: {}", some(&present)));
                    return Err(self.fault(&format!("has no `{absent}` under `{}`", name.trim()), &help));
                }
                return Ok((column, self.rows.iter().map(is_listed).collect()));
            }
            "!=" => return Ok((column, self.rows.iter().map(|row| !is_listed(row)).collect())),
            "<" => f64::lt,
            "<=" => f64::le,
            ">" => f64::gt,
            ">=" => f64::ge,
            _ => return Err(unreadable()),
        };
        let limit = loose_number(given).filter(|_| values.len() == 1).ok_or_else(unreadable)?;
        let passes = |row: &Row| Ok(row.measurement(column)?.is_some_and(|value| compare(&value, &limit)));
        Ok((column, self.rows.iter().map(passes).collect::<Result<_, Diagnostic>>()?))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.table.headings().iter().enumerate().map(|(index, heading)| name_of(index, heading))
    }

    /// The one column of that name, in any letter case if none has it exactly.
    pub fn column(&self, name: &str) -> Result<usize, Diagnostic> {
        let name = name.trim();
        let is_exact = self.names().any(|it| it == name);
        let is_it = |it: &str| if is_exact { it == name } else { it.to_lowercase() == name.to_lowercase() };
        match self.names().enumerate().filter(|(_, it)| is_it(it)).collect::<Vec<_>>()[..] {
            [(column, _)] => Ok(column),
            [] => {
                let help = did_you_mean(name, self.names(), &format!("it has: {}", some(self.names())));
                Err(self.fault(&format!("has no column `{name}`"), &help))
            }
            _ => Err(self.fault(&format!("has more than one column `{name}`"), "rename or remove all but one")),
        }
    }

    /// Some columns' names in quotes, for a message.
    pub fn quoted(&self, columns: &[usize]) -> String {
        some(columns.iter().map(|&column| format!("`{}`", self.columns[column].name)))
    }

    /// An error about the whole table.
    pub fn fault(&self, complaint: &str, help: &str) -> Diagnostic {
        Diagnostic::error("fit::data", format!("`{}` {complaint}", self.name)).with_help(help)
    }

    /// An error about a table that can be paired with the results in more than one way.
    pub fn doubt(&self, question: &str, help: &str) -> Diagnostic {
        Diagnostic::error("fit::ambiguous", format!("in `{}`, {question}", self.name)).with_help(help)
    }
}
