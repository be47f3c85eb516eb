//! The rows of a sweep, and how CSV spells them.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::fingerprint::{FileHashes, Stamp};
use super::grid::{Axis, Grid};
use crate::cancellation::TIMED_OUT;
use crate::cell::{Cell, MAX_RESULTS, Results, number};
use crate::format::field;
use crate::runner::RESERVED;

/// The field of a result that its run did not give, in a column where an empty one would mean no.
const ABSENT: &str = "\"\"";

/// Which run a row is of: the value of each key, and its number from 1.
pub(super) type RowId = (Vec<String>, usize);

/// What a run came to.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// The seed that repeats it.
    pub seed: u64,
    /// Its results, each at its column's slot.
    cells: Vec<Option<Cell>>,
    /// Why it failed; empty if it did not.
    pub error: String,
    stamp: Stamp,
}

impl Row {
    pub fn cell(&self, column: Column) -> Option<&Cell> {
        self.cells.get(column.slot)?.as_ref()
    }

    /// Whether it failed for want of time or of a file, so that another try may end otherwise.
    pub fn is_worth_retrying(&self) -> bool {
        self.error.ends_with(TIMED_OUT) || lacks_file(&self.error)
    }
}

/// Whether a run's error is that a file could not be read or written.
pub(super) fn lacks_file(error: &str) -> bool {
    ["no file", "cannot read `", "cannot write `"].iter().any(|words| error.contains(words))
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    /// Its place in order of arrival, so that a new column moves no cell of the earlier rows.
    slot: usize,
    /// Whether it has held only `t` and `nil`.
    is_yes_or_no: bool,
}

/// The rows so far.
#[derive(Clone)]
pub(super) struct Table {
    /// The keys that are varied.
    pub keys: Vec<String>,
    /// Every result that any row has, from left to right.
    pub columns: IndexMap<String, Column>,
    pub rows: IndexMap<RowId, Row>,
}

impl Table {
    pub fn new(axes: &[Axis]) -> Self {
        let keys = axes.iter().map(|axis| axis.key.clone()).collect();
        Self { keys, columns: IndexMap::new(), rows: IndexMap::new() }
    }

    /// A table with the same keys, and no rows.
    pub fn emptied(&self) -> Self {
        Self { keys: self.keys.clone(), columns: IndexMap::new(), rows: IndexMap::new() }
    }

    /// Whether a run has a row that another try would not change.
    pub fn is_done(&self, id: &RowId) -> bool {
        self.rows.get(id).is_some_and(|row| !row.is_worth_retrying())
    }

    /// Adds a row unless its run is done, and gives its place.
    pub fn add(&mut self, id: RowId, seed: u64, result: Result<Results, String>, stamp: Stamp) -> Option<usize> {
        if self.is_done(&id) {
            return None;
        }
        let mut row = Row { seed, cells: Vec::new(), error: String::new(), stamp };
        match result.and_then(|results| self.widen(&results).map(|()| results)) {
            Ok(results) => {
                row.cells.resize(self.columns.len(), None);
                for (name, cell) in results {
                    let column = &mut self.columns[&name];
                    column.is_yes_or_no &= cell.is_yes_or_no();
                    row.cells[column.slot] = Some(cell);
                }
            }
            Err(error) => row.error = error,
        }
        Some(self.rows.insert_full(id, row).0)
    }

    /// Gives each new result a column, after the one that comes before it in its run. Among columns that its run
    /// lacks it goes by its name, and not by which run finished first.
    pub fn widen<T>(&mut self, results: &IndexMap<String, T>) -> Result<(), String> {
        let columns = &mut self.columns;
        if columns.len() + results.keys().filter(|name| !columns.contains_key(*name)).count() > MAX_RESULTS {
            return Err(format!("the runs give over {MAX_RESULTS} different results"));
        }
        let mut next = 0;
        for name in results.keys() {
            next = 1 + columns.get_index_of(name).unwrap_or_else(|| {
                while columns.get_index(next).is_some_and(|(other, _)| other < name && !results.contains_key(other)) {
                    next += 1;
                }
                columns.shift_insert(next, name.clone(), Column { slot: columns.len(), is_yes_or_no: true });
                next
            });
        }
        Ok(())
    }

    /// Puts the rows in the grid's order, with any that lie outside it last.
    pub fn sort(&mut self, grid: &Grid) {
        self.rows.sort_by_cached_key(|(values, run), _| (grid.places(values), *run));
    }

    /// Has every row depend on these files.
    pub fn share_files(&mut self, files: &FileHashes) {
        self.rows.values_mut().for_each(|row| row.stamp.files.clone_from(files));
    }

    /// Whether any run ended well.
    pub fn has_results(&self) -> bool {
        self.rows.values().any(|row| row.error.is_empty())
    }

    pub fn headings(&self) -> Vec<String> {
        let (before, after) = RESERVED.split_at(2);
        let keys = self.keys.iter().map(String::as_str).chain(before.iter().copied());
        keys.chain(self.columns.keys().map(String::as_str)).chain(after.iter().copied()).map(str::to_owned).collect()
    }

    /// The line of the headings.
    pub fn heading_line(&self) -> String {
        self.headings().iter().map(|heading| label(heading)).collect::<Vec<_>>().join(",") + "\n"
    }

    /// The line of the row at a place.
    pub fn line(&self, place: usize) -> String {
        let ((values, run), row) = self.rows.get_index(place).expect("the place is a row's");
        let cell = |column: &Column| match row.cell(*column) {
            None if column.is_yes_or_no && row.error.is_empty() => ABSENT.to_owned(),
            cell => cell.map(field).unwrap_or_default(),
        };
        let before = values.iter().map(|value| label(value)).chain([run.to_string(), row.seed.to_string()]);
        let after = [label(&row.error), label(&row.stamp.to_string())];
        before.chain(self.columns.values().map(cell)).chain(after).collect::<Vec<_>>().join(",") + "\n"
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.heading_line().as_bytes())?;
        (0..self.rows.len()).try_for_each(|place| out.write_all(self.line(place).as_bytes()))
    }

    /// Every row's cells, under [`Self::headings`]. In the columns that `is_yes_or_no`, `nil` is a no.
    pub fn cells(&self, is_yes_or_no: &[bool]) -> Vec<Vec<Cell>> {
        let text = |text: String| if text.is_empty() { Cell::Nil } else { Cell::Text(text) };
        let rows = self.rows.iter().map(|((values, run), row)| {
            let results = self.columns.values().zip(is_yes_or_no).map(|(column, is_flag)| match row.cell(*column) {
                Some(Cell::Nil) if *is_flag => Cell::Flag(false),
                cell => cell.cloned().unwrap_or_default(),
            });
            let numbers = [Cell::Integer(*run as i64), Cell::parse(&row.seed.to_string())];
            let before = values.iter().map(|value| Cell::parse(value)).chain(numbers);
            before.chain(results).chain([row.error.clone(), row.stamp.to_string()].map(text)).collect()
        });
        rows.collect()
    }
}

/// The field of a heading or of a key's value, which is spelt as it was given.
fn label(text: &str) -> String {
    if text == "t" || number(text).is_some() { text.to_owned() } else { field(&Cell::Text(text.to_owned())) }
}
