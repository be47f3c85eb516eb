//! A sweep's rows in long form: one for each trial, where a run's result lists its trials.
//!
//! The first number in a result's name is its trial: `value_3_rt` and `rt_3` are both `rt` in trial 3.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use super::table::{Row, Table};
use crate::cell::{Cell, Results, UNNAMED};
use crate::format::field;

const TRIAL: &str = "trial";

/// A result's trial, and its name without that.
fn split(name: &str) -> (Option<usize>, String) {
    let mut parts: Vec<_> = name.split('_').collect();
    let Some(at) = parts.iter().skip(1).position(|part| part.parse::<usize>().is_ok_and(|trial| trial > 0)) else {
        return (None, name.to_owned());
    };
    let trial = parts.remove(at + 1).parse().ok();
    let is_named = parts[0] == UNNAMED && parts.get(1).is_some_and(|part| part.parse::<usize>().is_err());
    (trial, parts[usize::from(is_named)..].join("_"))
}

/// A table's results, by name and by trial.
pub(super) struct Long<'a> {
    table: &'a Table,
    names: IndexSet<String>,
    /// For each of the table's columns, its trial and the place of its name.
    places: Vec<(Option<usize>, usize)>,
    /// For each name, whether it is only ever `t` or `nil`, so that `nil` means no.
    flags: Vec<bool>,
}

impl<'a> Long<'a> {
    pub fn of(table: &'a Table) -> Self {
        let mut names = IndexSet::new();
        let places =
            table.columns.keys().map(|name| split(name)).map(|(trial, name)| (trial, names.insert_full(name).0));
        let mut long = Self { table, places: places.collect(), names, flags: Vec::new() };
        let (mut has_yes, mut has_other) = (vec![false; long.names.len()], vec![false; long.names.len()]);
        for (cell, (_, name)) in table.rows.values().flat_map(|row| long.given(row)) {
            has_yes[name] |= matches!(cell, Cell::Flag(_));
            has_other[name] |= !cell.is_yes_or_no();
        }
        long.flags = has_yes.into_iter().zip(has_other).map(|(yes, other)| yes && !other).collect();
        long
    }

    /// The cells that a run gave, each with its trial and the place of its name.
    fn given<'r>(&self, row: &'r Row) -> impl Iterator<Item = (&'r Cell, (Option<usize>, usize))> {
        let columns = self.table.columns.values().zip(&self.places);
        columns.filter_map(|(column, place)| Some((row.cell(*column)?, *place)))
    }

    /// A run's trials, each with a cell for every name. A result of the whole run stands in all of them.
    fn trials(&self, row: &Row) -> IndexMap<usize, Vec<Cell>> {
        let read = |cell: &Cell, name: usize| match cell {
            Cell::Nil if self.flags[name] => Cell::Flag(false),
            cell => cell.clone(),
        };
        let mut shared = vec![Cell::Nil; self.names.len()];
        let of_the_run = self.given(row).filter(|(_, (trial, _))| trial.is_none());
        of_the_run.for_each(|(cell, (_, name))| shared[name] = read(cell, name));
        let mut trials = IndexMap::new();
        for (cell, (trial, name)) in self.given(row) {
            if let Some(trial) = trial {
                trials.entry(trial).or_insert_with(|| shared.clone())[name] = read(cell, name);
            }
        }
        // A file does not tell a trial that a shorter run lacked from one without any value.
        trials.sort_keys();
        while trials.last().is_some_and(|(_, cells)| *cells == shared) {
            trials.pop();
        }
        if trials.is_empty() && row.error.is_empty() {
            trials.insert(1, shared);
        }
        trials
    }

    pub fn headings(&self) -> Vec<String> {
        let first: Vec<_> = self.table.keys.iter().cloned().chain(["run", "seed", TRIAL].map(str::to_owned)).collect();
        let apart = |name: &String| if first.contains(name) { format!("result_{name}") } else { name.clone() };
        first.iter().cloned().chain(self.names.iter().map(apart)).collect()
    }

    /// Every trial of every run that ended well, under [`Self::headings`].
    pub fn cells(&self) -> impl Iterator<Item = Vec<Cell>> {
        self.table.rows.iter().flat_map(|((values, run), row)| {
            self.trials(row).into_iter().map(move |(trial, cells)| {
                let numbers = [*run as i64, row.seed as i64, trial as i64].map(Cell::Integer);
                values.iter().map(|value| Cell::parse(value)).chain(numbers).chain(cells).collect()
            })
        })
    }

    /// Yes and no are spelt as R and pandas read them, and only what is missing is empty.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let spell = |cell: &Cell| match cell {
            Cell::Flag(flag) => flag.to_string().to_uppercase(),
            cell => field(cell),
        };
        let headings = self.headings().into_iter().map(Cell::Text).collect();
        let mut lines = std::iter::once(headings).chain(self.cells());
        lines
            .try_for_each(|cells: Vec<Cell>| writeln!(out, "{}", cells.iter().map(spell).collect::<Vec<_>>().join(",")))
    }

    /// The same runs, each with the means of its trials. Where a result is only ever `t` or `nil`, that is a share.
    pub fn means(&self) -> Table {
        let mut means = self.table.emptied();
        for (id, row) in &self.table.rows {
            let trials = self.trials(row);
            let mean = |(at, name): (usize, &String)| {
                let value = |cell: &Cell| match cell {
                    Cell::Flag(flag) if self.flags[at] => Some(f64::from(*flag)),
                    cell => cell.number(),
                };
                let values: Vec<_> = trials.values().filter_map(|cells| value(&cells[at])).collect();
                (!values.is_empty())
                    .then(|| (name.clone(), Cell::Number(values.iter().sum::<f64>() / values.len() as f64)))
            };
            let results: Results = self.names.iter().enumerate().filter_map(mean).collect();
            let result = if row.error.is_empty() { Ok(results) } else { Err(row.error.clone()) };
            means.add(id.clone(), row.seed, result, Default::default());
        }
        means
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_number_in_a_name_is_its_trial() {
        let cases = [("value_3_rt", "3 rt"), ("rt_12", "12 rt"), ("value_2", "2 value"), ("value_2_1", "2 value_1")];
        for (name, expected) in cases.into_iter().chain([("trials_1_key", "1 trials_key"), ("hits", "0 hits")]) {
            let (trial, name) = split(name);
            assert_eq!(format!("{} {name}", trial.unwrap_or(0)), expected);
        }
    }
}
