//! A table of data as groups of trials.

use indexmap::IndexMap;
use mindfield_grammar::Source;
use mindfield_grammar::table::{Row, Table, truth};
use serde::Serialize;

use super::super::data::Frame;
use super::spec::{TrialSpec, misuse};
use crate::{Cell, Result};

/// Times of which most are longer than this many seconds are taken for a mistake of units.
const MAX_USUAL_TIME: f64 = 100.0;
const MIN_TIME: f64 = 0.001;

/// One row.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Trial {
    /// A missing cell is [`Cell::Nil`], and Lisp's `nil` is a false flag.
    pub cells: Vec<Cell>,
    pub is_held_out: bool,
    /// Where it starts in the file.
    #[serde(skip)]
    offset: u32,
}

/// The trials of one person.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Group {
    pub name: String,
    pub trials: Vec<Trial>,
}

/// What the columns are for.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Layout {
    pub headings: Vec<String>,
    pub responses: Vec<usize>,
    /// The column of times, which are in seconds.
    pub time: Option<usize>,
    #[serde(skip)]
    pub by: Vec<usize>,
    #[serde(skip)]
    pub correct: Option<usize>,
    #[serde(skip)]
    pub across: Option<usize>,
    /// For each response, those that the data have, the commonest first.
    pub alternatives: Vec<Vec<Cell>>,
    given_alternatives: Option<usize>,
    pub longest_time: f64,
    #[serde(skip)]
    pub source: Source,
}

impl Layout {
    /// The columns that the model gives: the responses, then the time.
    pub fn outputs(&self) -> impl Iterator<Item = usize> + '_ {
        self.responses.iter().copied().chain(self.time)
    }

    pub fn time_of(&self, trial: &Trial) -> Option<f64> {
        trial.cells[self.time?].number()
    }

    /// Whether anything is known of what the person did.
    pub fn is_observed(&self, trial: &Trial) -> bool {
        self.outputs().any(|column| trial.cells[column] != Cell::Nil)
    }

    /// The chance that a blind guess, at any time up to the longest, is what the person did.
    pub fn guessing(&self, trial: &Trial) -> f64 {
        let known = self.responses.iter().zip(&self.alternatives).filter(|(at, _)| trial.cells[**at] != Cell::Nil);
        let count = known.map(|(_, all)| all.len().max(2) as f64).reduce(|a, b| a * b);
        let count = count.map_or(1.0, |count| self.given_alternatives.map_or(count, |given| given as f64));
        1.0 / count / self.time_of(trial).map_or(1.0, |_| self.longest_time)
    }

    /// Refuses to simulate blind guesses unless the data show what those could be.
    pub fn check_guesses(&self) -> Result {
        let counts = || self.alternatives.iter().map(Vec::len);
        let is_short = counts().any(|count| count < 2)
            || self.given_alternatives.is_some_and(|it| it != counts().product::<usize>());
        let (lacks, help) = match self.time {
            _ if is_short => {
                ("the responses that a guess chooses among", "put each response in some row, and no others")
            }
            Some(_) if self.longest_time <= MIN_TIME => {
                ("how long a guess can take", "put the longest time in some row")
            }
            _ => return Ok(()),
        };
        Err(misuse(format!("lapses cannot be simulated, since `{}` does not show {lacks}", self.source.name()), help))
    }

    /// Where a trial stands, for a message.
    pub fn place(&self, trial: &Trial) -> String {
        format!("row {} of `{}`", self.source.line_and_column(trial.offset).0, self.source.name())
    }

    /// What the person did, for a message.
    pub fn deed(&self, trial: &Trial) -> String {
        let part = |at: usize| format!("{} `{}`", self.headings[at], shown(&trial.cells[at]));
        self.outputs().filter(|&at| trial.cells[at] != Cell::Nil).map(part).collect::<Vec<_>>().join(" and ")
    }
}

/// A cell as text, in which `nil` is not the same as a missing one.
pub(super) fn shown(cell: &Cell) -> String {
    if *cell == Cell::Flag(false) { "nil".to_owned() } else { cell.to_string() }
}

/// Reads the trials, in groups that come in the order of their first rows.
pub(super) fn read(source: &Source, spec: &TrialSpec) -> Result<(Layout, Vec<Group>)> {
    let (table, options) = (Table::parse(source, &[])?, &spec.options);
    let frame = Frame::new(source.name(), &table, &spec.filters)?;
    let columns = |names: &[String]| names.iter().map(|name| frame.column(name)).collect::<Result<Vec<_>>>();
    let optional = |name: &Option<String>| name.as_ref().map(|name| frame.column(name)).transpose();
    let (responses, by) = (columns(&options.response)?, columns(&options.by)?);
    let time = options.time.as_ref().map(|text| time_column(&frame, text)).transpose()?;
    let held_out = options.hold_out.as_ref().map(|test| frame.test(test)).transpose()?.map(|(_, passes)| passes);
    let mut groups = IndexMap::<Vec<String>, Vec<Trial>>::new();
    for (at, row) in frame.rows.iter().enumerate() {
        let cells = (0..frame.columns.len()).map(|column| cell(&frame, at, column));
        let mut cells = cells.collect::<Result<Vec<_>>>()?;
        if let Some(&column) = by.iter().find(|&&column| cells[column] == Cell::Nil) {
            return Err(row.cell_fault(column, "names no group").with_help("fill it in, or delete the row"));
        }
        if let Some((column, divisor)) = time {
            cells[column] = seconds(row, column, divisor)?;
        }
        for &column in responses.iter().filter(|_| options.missing_is_nil) {
            if cells[column] == Cell::Nil {
                cells[column] = Cell::Flag(false);
            }
        }
        let trial = Trial { cells, is_held_out: held_out.as_ref().is_some_and(|all| all[at]), offset: row.offset() };
        groups.entry(by.iter().map(|&column| row.label(column)).collect()).or_default().push(trial);
    }
    let all = || groups.values().flatten();
    let times: Vec<f64> = time.iter().flat_map(|&(at, _)| all().filter_map(move |it| it.cells[at].number())).collect();
    if 2 * times.iter().filter(|&&time| time > MAX_USUAL_TIME).count() > times.len() {
        let help = format!("for milliseconds, write --time {}/1000", options.time.as_deref().unwrap_or_default());
        return Err(frame.fault(&format!("has response times of which most are over {MAX_USUAL_TIME} seconds"), &help));
    }
    if held_out.is_some_and(|all| all.iter().all(|passes| *passes == all[0])) {
        return Err(frame.fault("has all or none of its rows held out", "give --hold-out a test that some rows pass"));
    }
    let layout = Layout {
        headings: frame.columns.iter().map(|column| column.name.clone()).collect(),
        alternatives: responses.iter().map(|&column| commonest_first(all().map(|it| &it.cells[column]))).collect(),
        given_alternatives: options.alternatives,
        longest_time: times.into_iter().fold(MIN_TIME, f64::max),
        time: time.map(|(column, _)| column),
        correct: optional(&options.correct)?,
        across: optional(&options.across)?,
        source: source.clone(),
        responses,
        by,
    };
    let named: Vec<_> = layout.outputs().chain(layout.by.iter().copied()).collect();
    if let Some(at) = (0..named.len()).find(|&at| named[..at].contains(&named[at])) {
        let message = format!("the column `{}` is named twice", layout.headings[named[at]]);
        return Err(misuse(message, "give --response, --time and --by different columns"));
    }
    if spec.recovery.is_none() && !all().any(|trial| layout.is_observed(trial)) {
        return Err(frame.fault("has no response that is not missing", "name another column with --response"));
    }
    let name = |labels: Vec<String>| if labels.is_empty() { "all".to_owned() } else { labels.join(" ") };
    Ok((layout, groups.into_iter().map(|(labels, trials)| Group { name: name(labels), trials }).collect()))
}

fn time_column(frame: &Frame, text: &str) -> Result<(usize, f64)> {
    let divided = text.rsplit_once('/').and_then(|(name, divisor)| Some((name, divisor.trim().parse::<f64>().ok()?)));
    let (name, divisor) = divided.filter(|(_, divisor)| divisor.is_normal() && *divisor > 0.0).unwrap_or((text, 1.0));
    Ok((frame.column(name)?, divisor))
}

fn seconds(row: &Row, column: usize, divisor: f64) -> Result<Cell> {
    match row.measurement(column)? {
        Some(time) if time <= 0.0 => Err(row
            .cell_fault(column, "is no response time")
            .with_help("leave the cell empty if there was no response")),
        time => Ok(time.map_or(Cell::Nil, |time| Cell::Number(time / divisor))),
    }
}

fn cell(frame: &Frame, at: usize, column: usize) -> Result<Cell> {
    let (row, about) = (&frame.rows[at], &frame.columns[column]);
    let text = row.text(column);
    if about.level_of[at].is_none() {
        return Ok(Cell::Nil);
    }
    if let Some(truth) = truth(text) {
        return Ok(Cell::Flag(truth));
    }
    let has_word = text.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter));
    let may_be_number = !has_word && text.contains(|it: char| it.is_ascii_digit());
    let is_number = may_be_number && (about.is_numeric || crate::cell::number(text).is_some() || text.starts_with('['));
    Ok(match is_number.then(|| row.measurement(column)) {
        Some(Ok(Some(number))) if number.fract() == 0.0 && number.abs() < 1e15 => Cell::Integer(number as i64),
        Some(Ok(Some(number))) => Cell::Number(number),
        Some(Err(fault)) if about.is_numeric => return Err(fault),
        _ => Cell::Text(row.label(column)),
    })
}

fn commonest_first<'a>(cells: impl Iterator<Item = &'a Cell>) -> Vec<Cell> {
    let mut counts = IndexMap::<String, (&Cell, usize)>::new();
    for cell in cells.filter(|cell| **cell != Cell::Nil) {
        counts.entry(shown(cell).to_lowercase()).or_insert((cell, 0)).1 += 1;
    }
    counts.sorted_by(|_, a, _, b| b.1.cmp(&a.1)).map(|(_, (cell, _))| cell.clone()).collect()
}
