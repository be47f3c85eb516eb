//! The rows of a sweep, and how CSV spells them.
//!
//! Each row ends in a stamp, the format's version and a fingerprint of what was run, so a cut row is known as one.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, Source};

use super::grid::Axis;
use super::ledger::Ledger;
use super::measures::{MOST_MEASURES, Measures, number};
use crate::output::Outcome;
use crate::results::inert;

/// The version of the CSV format.
pub const FORMAT_VERSION: u32 = 1;
/// The headings of the columns that every sweep has: two ahead of the measures, and two after them.
pub(super) const RESERVED: [&str; 4] = ["run", "seed", "error", "sweep"];

/// Which run a row is of: the value of each key, and its number from 1.
pub type RowId = (Vec<String>, usize);

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Row {
    /// The seed that reproduces it.
    pub seed: u64,
    /// One for each of the sheet's measures.
    pub cells: Vec<String>,
    /// Why it failed; empty if it did not.
    pub error: String,
}

/// The rows so far.
pub struct Sheet {
    /// The keys that are varied.
    pub keys: Vec<String>,
    /// The name of every measure that any row has.
    pub measures: IndexSet<String>,
    /// The rows.
    pub rows: IndexMap<RowId, Row>,
    stamp: String,
    ledger: Option<Ledger>,
}

impl Sheet {
    pub(super) fn new(keys: Vec<String>, fingerprint: u32) -> Self {
        let stamp = format!("v{FORMAT_VERSION}-{fingerprint:08x}");
        Self { keys, measures: IndexSet::new(), rows: IndexMap::new(), stamp, ledger: None }
    }

    /// Keeps the rows in a file from the next one on.
    pub(super) fn keep_in(&mut self, ledger: Ledger) {
        self.ledger = Some(ledger);
    }

    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.measures.clear();
    }

    /// Takes up the rows of a file, or of several that were joined end to end.
    pub(super) fn read(&mut self, path: &Path, axes: &[Axis]) -> Outcome {
        let name = path.display();
        let refuse = |message: String, help: &str| Diagnostic::error("sweep::resume", message).with_help(help);
        let bytes = std::fs::read(path).map_err(|cause| refuse(format!("cannot read `{name}`: {cause}"), AFRESH))?;
        let source = Source::decode("", &bytes);
        let mut table =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(source.text().as_bytes());
        let mut measures: Option<Vec<String>> = None;
        let spellings: Vec<_> = axes.iter().map(Spellings::of).collect();
        for record in table.records().flatten() {
            let record: Vec<String> = record.iter().map(plain).collect();
            let (values, rest) = record.split_at(self.keys.len().min(record.len()));
            match (rest, &measures) {
                ([run, seed, names @ .., error, stamp], _)
                    if values == self.keys && [run, seed, error, stamp] == RESERVED =>
                {
                    measures = Some(names.to_vec());
                }
                (_, None) => {
                    let message = format!("`{name}` is not from a sweep that varies [{}]", self.keys.join(", "));
                    let first: String = self.keys.iter().map(|key| format!("{key},")).collect();
                    let help = format!("its first line must read `{first}run,seed,...,error,sweep`; {AFRESH}");
                    return Err(refuse(message, &help));
                }
                ([run, seed, cells @ .., error, stamp], Some(names)) if *stamp == self.stamp => {
                    if let (Ok(run), Ok(seed), true) = (run.parse(), seed.parse(), cells.len() == names.len()) {
                        let cells = names.iter().cloned().zip(cells.iter().cloned()).collect();
                        let result = if error.is_empty() { Ok(cells) } else { Err(error.clone()) };
                        let values = spellings.iter().zip(values).map(|(axis, value)| axis.own(value).clone());
                        self.add((values.collect(), run), seed, result)?;
                    }
                }
                _ => match record.last().and_then(|stamp| version_of(stamp)) {
                    Some(FORMAT_VERSION) => {
                        let message = format!("`{name}` has rows from other sources, forms, settings or seed");
                        return Err(refuse(message, AFRESH));
                    }
                    Some(version) => {
                        let message = format!("`{name}` is in version {version} of the format");
                        return Err(refuse(message, "install a newer mindfield"));
                    }
                    None => {}
                },
            }
        }
        Ok(())
    }

    /// Adds a row, unless that run has one already, and writes it out.
    pub(super) fn add(&mut self, id: RowId, seed: u64, result: Result<Measures, String>) -> Outcome {
        if self.rows.contains_key(&id) {
            return Ok(());
        }
        let row = match result.and_then(|measures| self.widen(&measures).map(|()| measures)) {
            Ok(mut measures) => {
                let cells = self.measures.iter().map(|name| measures.swap_remove(name).unwrap_or_default()).collect();
                Row { seed, cells, error: String::new() }
            }
            Err(error) => Row { seed, cells: vec![String::new(); self.measures.len()], error },
        };
        let (at, _) = self.rows.insert_full(id, row);
        self.with_ledger(|sheet, ledger| {
            let (id, row) = sheet.rows.get_index(at).expect("it has just been added");
            ledger.add(line(&sheet.record(id, row)), |out| sheet.write(out))
        })
    }

    /// Gives each new measure a column, after the one that comes before it in its run. Among columns that its run
    /// lacks it goes by its name, and not by which run finished first.
    fn widen(&mut self, measures: &Measures) -> Result<(), String> {
        if self.measures.len() + measures.keys().filter(|name| !self.measures.contains(*name)).count() > MOST_MEASURES {
            return Err(format!("the runs give over {MOST_MEASURES} different measures"));
        }
        let mut next = 0;
        for name in measures.keys() {
            next = 1 + self.measures.get_index_of(name).unwrap_or_else(|| {
                while self.measures.get_index(next).is_some_and(|other| other < name && !measures.contains_key(other)) {
                    next += 1;
                }
                self.measures.shift_insert(next, name.clone());
                self.rows.values_mut().for_each(|row| row.cells.insert(next, String::new()));
                self.ledger.iter_mut().for_each(Ledger::outdate);
                next
            });
        }
        Ok(())
    }

    /// Puts the rows in the grid's order, with any that lie outside it last, and writes them so.
    pub(super) fn finish(&mut self, axes: &[Axis]) -> Outcome {
        self.rows.sort_by_cached_key(|(values, run), _| {
            let place = |(axis, value): (&Axis, &String)| axis.values.get_index_of(value).ok_or_else(|| value.clone());
            (axes.iter().zip(values).map(place).collect::<Vec<_>>(), *run)
        });
        self.with_ledger(|sheet, ledger| ledger.finish(|out| sheet.write(out)))
    }

    fn with_ledger(&mut self, work: impl FnOnce(&Self, &mut Ledger) -> Outcome) -> Outcome {
        let Some(mut ledger) = self.ledger.take() else { return Ok(()) };
        let outcome = work(self, &mut ledger);
        self.ledger = Some(ledger);
        outcome
    }

    /// The headings of the columns.
    pub fn headings(&self) -> Vec<String> {
        let (before, after) = RESERVED.split_at(2);
        let keys = self.keys.iter().map(String::as_str).chain(before.iter().copied());
        keys.chain(self.measures.iter().map(String::as_str)).chain(after.iter().copied()).map(str::to_owned).collect()
    }

    /// Every row's cells, under [`Self::headings`].
    pub fn records(&self) -> impl Iterator<Item = Vec<String>> {
        self.rows.iter().map(|(id, row)| self.record(id, row))
    }

    fn record(&self, (values, run): &RowId, row: &Row) -> Vec<String> {
        let (before, after) = ([run.to_string(), row.seed.to_string()], [row.error.clone(), self.stamp.clone()]);
        [values, &before[..], &row.cells, &after].concat()
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        std::iter::once(self.headings()).chain(self.records()).try_for_each(|record| out.write_all(&line(&record)?))
    }
}

/// An axis's numbers as it spells them, since a spreadsheet saves `0.50` as `0.5`.
struct Spellings<'a>(&'a Axis, HashMap<u64, &'a String>);

impl<'a> Spellings<'a> {
    fn of(axis: &'a Axis) -> Self {
        Self(axis, axis.values.iter().filter_map(|value| Some((number(value)?.to_bits(), value))).collect())
    }

    fn own(&self, cell: &'a String) -> &'a String {
        let same = || self.1.get(&number(cell)?.to_bits()).copied();
        self.0.values.get(cell).or_else(same).unwrap_or(cell)
    }
}

const AFRESH: &str = "give the options that it was started with, or leave out --resume to start afresh";

/// A line of CSV in which numbers stay numbers and text stays text.
pub fn line(cells: &[String]) -> io::Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    for cell in cells {
        table.write_field(&*if number(cell).is_some() { cell.into() } else { inert(cell) })?;
    }
    table.write_record(None::<&[u8]>)?;
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A cell as it was before [`line`] wrote it.
fn plain(cell: &str) -> String {
    cell.strip_prefix('\'').filter(|text| inert(text) == cell && number(text).is_none()).unwrap_or(cell).to_owned()
}

/// The version in a whole stamp.
fn version_of(stamp: &str) -> Option<u32> {
    stamp.strip_prefix('v')?.split_once('-').filter(|(_, fingerprint)| fingerprint.len() == 8)?.0.parse().ok()
}
