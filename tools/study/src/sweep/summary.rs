//! A sweep summed up: the mean of each result at each combination of values, and its failures.

use indexmap::IndexMap;
use mindfield_scenario::Definition;

use super::plan::Plan;
use super::table::{Row, Table};
use crate::cell::stem;
use crate::format::number;
use crate::layout::{columns, count};
use crate::runner::Column;
use crate::{Cell, Estimate, Runner};

const MAX_LINES_OF_TEXT: usize = 60;
const MAX_COLUMNS_OF_TEXT: usize = 6;
const MAX_CAUSES: usize = 10;
const MAX_DEFINED: usize = 64;

/// The runs at one combination of values.
#[derive(Clone, Debug, PartialEq)]
pub struct Combination {
    /// How many there are.
    pub runs: usize,
    /// How many of them failed.
    pub failed: usize,
    /// The mean of each of the summary's measures, over the runs that gave it.
    pub estimates: Vec<Estimate>,
}

/// The means of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The model's or the scenario's name.
    pub name: String,
    /// The seed that the runs derive from.
    pub seed: u64,
    /// The keys that are varied.
    pub keys: Vec<String>,
    /// The results that can be averaged.
    pub measures: Vec<String>,
    /// What a scenario's metrics mean, by the values of the keys, at the first combinations.
    pub definitions: IndexMap<String, IndexMap<String, Definition>>,
    /// The runs, by the value of each key.
    pub combinations: IndexMap<Vec<String>, Combination>,
    /// How many rows there are.
    pub runs: usize,
    /// How many of the sweep's runs have no row, as when this is one shard of it.
    pub missing: usize,
    /// The places of the keys that a design or a sample varies together.
    pub designed: std::ops::Range<usize>,
    /// How many runs failed, by cause.
    pub failures: IndexMap<String, usize>,
}

/// How to average each of a table's results, if it can be.
pub(super) fn averaging(table: &Table, runner: &Runner) -> Vec<Option<Column>> {
    let lists: Vec<_> =
        table.columns.keys().map(|name| stem(name)).filter(|it| table.columns.contains_key(*it)).collect();
    let columns = table.columns.iter().map(|(name, column)| {
        let mut cells = table.rows.values().filter_map(|row| row.cell(*column));
        // `nil` is also the empty list, beside the items that other runs gave.
        let is_list = || lists.iter().filter(|list| *list == name).count() > 1;
        if cells.clone().all(|cell| *cell == Cell::Nil) && is_list() {
            return None;
        }
        let averaging = runner.column(name, cells.clone());
        (cells.clone().all(Cell::is_yes_or_no) || cells.any(|cell| cell.number().is_some())).then_some(averaging)
    });
    columns.collect()
}

impl Summary {
    pub(super) fn of(table: &Table, plan: &Plan) -> Self {
        let runner = &plan.runner;
        let (mut groups, mut failures) = (IndexMap::<_, Vec<&Row>>::new(), IndexMap::new());
        for ((values, _), row) in &table.rows {
            groups.entry(values).or_default().push(row);
            if !row.error.is_empty() {
                *failures.entry(row.error.clone()).or_default() += 1;
            }
        }
        let columns = table.columns.iter().zip(averaging(table, runner));
        let columns: Vec<_> =
            columns.filter_map(|((name, column), averaging)| Some((name, *column, averaging?))).collect();
        let point = |values: &[String]| table.keys.iter().cloned().zip(values.to_vec()).collect::<Vec<_>>();
        let defined = groups.keys().take(MAX_DEFINED);
        let definitions =
            defined.filter_map(|values| Some((values.join(" "), runner.metric_definitions(&point(values))?))).collect();
        let combinations = groups.into_iter().map(|(values, rows)| {
            let scales = runner.metric_scales(&point(values));
            let estimates = columns.iter().map(|(name, column, averaging)| {
                averaging.estimate(name, &scales, rows.iter().filter_map(|row| row.cell(*column)))
            });
            let failed = rows.iter().filter(|row| !row.error.is_empty()).count();
            (values.clone(), Combination { runs: rows.len(), failed, estimates: estimates.collect() })
        });
        Self {
            name: runner.name().to_owned(),
            seed: runner.spec().seed,
            keys: table.keys.clone(),
            measures: columns.iter().map(|(name, ..)| (*name).clone()).collect(),
            definitions,
            combinations: combinations.collect(),
            runs: table.rows.len(),
            missing: match plan.spec.shard {
                Some(_) => (0..plan.size()).filter(|number| !table.rows.contains_key(&plan.id(*number))).count(),
                None => 0,
            },
            designed: plan.grid.designed(),
            failures,
        }
    }

    /// How many runs failed.
    pub fn failed(&self) -> usize {
        self.failures.values().sum()
    }

    /// What to say if these are not all of the sweep's runs.
    pub fn caution(&self) -> Option<String> {
        let others = count(self.missing, "run");
        (self.missing > 0)
            .then(|| format!("This is only part of the sweep: other shards have {others} that these means lack."))
    }

    /// The table of means, and the commonest causes of failure.
    pub fn text(&self) -> String {
        let (table, cut) = self.table(MAX_LINES_OF_TEXT, MAX_COLUMNS_OF_TEXT, |estimate| number(estimate.mean));
        let (name, runs, seed) = (&self.name, count(self.runs, "run"), self.seed);
        let text = match self.failed() {
            0 => format!("{name}: {runs}, seed {seed}; means{cut}\n\n{}", columns(&table)),
            failed => format!(
                "{name}: {runs}, of which {failed} failed, seed {seed}; means of the other {}{cut}\n\n{}\n{} failed\n{}",
                self.runs - failed,
                columns(&table),
                count(failed, "run"),
                columns(&self.causes()),
            ),
        };
        text + &self.caution().map_or(String::new(), |caution| format!("\n{caution}\n"))
    }

    /// The commonest causes of failure, each as a count and its words.
    pub fn causes(&self) -> Vec<Vec<String>> {
        let causes = self.failures.clone().sorted_by(|_, a, _, b| b.cmp(a));
        causes.take(MAX_CAUSES).map(|(cause, count)| vec![count.to_string(), cause]).collect()
    }

    /// The first rows and columns of the table of means, below its headings, and a remark on what is left out. Failures
    /// have a column if there are any, and a mean that lacks some runs says how many it has.
    pub fn table(&self, rows: usize, columns: usize, spell: fn(&Estimate) -> String) -> (Vec<Vec<String>>, String) {
        let if_failures = |cell: String| (!self.failures.is_empty()).then_some(cell);
        let keys = self.keys.iter().cloned().chain(if_failures("failed".to_owned()));
        let headings = keys.chain(self.measures.iter().take(columns).cloned()).collect();
        let lines = self.combinations.iter().take(rows).map(|(values, Combination { runs, failed, estimates })| {
            let means = estimates.iter().take(columns).map(|estimate| match estimate.n {
                n if (1..*runs).contains(&n) => format!("{} n={n}", spell(estimate)),
                _ => spell(estimate),
            });
            values.iter().cloned().chain(if_failures(format!("{failed} of {runs}"))).chain(means).collect()
        });
        let cut = [(rows, self.combinations.len(), "combinations"), (columns, self.measures.len(), "measures")];
        let cut = cut.iter().filter(|(most, all, _)| all > most);
        let remark = cut.map(|(most, all, what)| format!("; the first {most} of {all} {what}")).collect();
        (std::iter::once(headings).chain(lines).collect(), remark)
    }
}
