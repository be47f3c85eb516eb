//! Sweeps: a model or a scenario, run at every combination of some values, with one row for each run.
//!
//! Invariant: the rows do not depend on which thread, shard or machine did a run, nor on when.

mod design;
mod earlier;
mod fingerprint;
mod grid;
mod long;
mod plan;
mod row_writer;
mod rows;
mod summary;
mod table;

use std::sync::Mutex;

use mindfield_grammar::{Diagnostic, Source};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::fingerprint::{FileHashes, hashes};
use self::long::Long;
pub use self::plan::SweepSpec;
use self::plan::{Plan, RunResult};
use self::rows::Rows;
pub use self::summary::{Combination, Summary};
use crate::batch::{Job, read_json};
use crate::output::OutputFile;
use crate::{Batch, Cancellation, Cell, Progress, Result, Runner, lock};

/// A sweep under way.
pub struct Sweep {
    plan: Plan,
    rows: Mutex<Rows>,
}

/// What a worker sends back.
#[derive(Serialize, Deserialize)]
struct Reply {
    runs: Vec<(usize, RunResult, FileHashes)>,
    /// The runs that lacked a file or met a fault of the whole sweep, and so are for the sender to do.
    returned: Vec<usize>,
    warnings: Vec<String>,
}

impl Sweep {
    /// Checks everything that can be checked before the runs, and takes up earlier rows if the spec asks for that.
    /// The caller means to write `report`, which like the rows must not replace a file that any run reads.
    pub fn open(spec: SweepSpec, report: Option<OutputFile>, cancellation: Cancellation) -> Result<Self> {
        let plan = Plan::new(spec, Vec::new(), cancellation)?;
        plan.check_values()?;
        Ok(Self { rows: Mutex::new(Rows::open(&plan, report)?), plan })
    }

    /// What does the runs.
    pub fn runner(&self) -> &Runner {
        &self.plan.runner
    }

    /// How many runs have a row.
    pub fn count(&self) -> usize {
        lock(&self.rows).table.rows.len()
    }

    /// The headings of the columns, and every row's cells.
    pub fn cells(&self) -> (Vec<String>, Vec<Vec<Cell>>) {
        let table = &lock(&self.rows).table;
        let averaging = summary::averaging(table, self.runner());
        let flags: Vec<_> = averaging.iter().map(|column| column.is_some_and(|it| it.is_yes_or_no)).collect();
        (table.headings(), table.cells(&flags))
    }

    /// The headings of the long form, and the cells of every trial.
    pub fn trial_cells(&self) -> (Vec<String>, Vec<Vec<Cell>>) {
        let table = &lock(&self.rows).table;
        let long = Long::of(table);
        (long.headings(), long.cells().collect())
    }

    /// What has been done with earlier files and rows, for the user to know.
    pub fn notes(&self) -> Vec<String> {
        lock(&self.rows).notes()
    }

    /// Lets go of the file, so that another sweep may have it.
    pub fn close(&self) {
        lock(&self.rows).close();
    }

    /// Puts the rows in order, in the file too, and sums them up.
    pub fn finish(&self) -> Result<Summary> {
        let mut rows = lock(&self.rows);
        rows.finish(&self.plan)?;
        let means = self.plan.spec.long.is_some().then(|| Long::of(&rows.table).means());
        let table = means.as_ref().unwrap_or(&rows.table);
        let names: Vec<_> = table.columns.keys().map(String::as_str).collect();
        for name in self.runner().idle_ranges(&names).filter(|_| !names.is_empty()) {
            self.runner().warn(format!("`--range` names `{name}`, but no run gave that result"));
        }
        Ok(Summary::of(table, &self.plan))
    }

    /// Refuses to take the rows for those of the files as they now are, if one was edited during the sweep.
    pub fn check_sources(&self) -> Result {
        let Some(changed) = self.runner().changed_sources().into_iter().next() else { return Ok(()) };
        let message = format!("`{}` changed during the sweep, and every row is of its earlier text", changed.display());
        Err(Diagnostic::error("sweep::changed", message).with_help("run the sweep again for rows of the new text"))
    }

    fn run_here(&self, number: usize, progress: &dyn Progress) -> Result {
        let (result, read) = self.plan.attempt(number)?;
        let mut rows = lock(&self.rows);
        let later = hashes(read.iter().filter(|source| !rows.fingerprint.covers(source.name())));
        rows.add(&self.plan, number, result, later).inspect(|()| progress.advance())
    }
}

impl Batch for Sweep {
    fn pending(&self) -> Vec<usize> {
        lock(&self.rows).pending(&self.plan)
    }

    fn run(&self, numbers: &[usize], progress: &dyn Progress) -> Result {
        // A bridge hands the runs out in order, so that the file fills from its start.
        let done = numbers.iter().par_bridge().try_for_each(|&number| self.run_here(number, progress));
        // The first fault is the one to report, and the rows are in the file even if this fails.
        done.inspect_err(|_| _ = lock(&self.rows).pause())
    }

    fn job(&self, numbers: &[usize]) -> String {
        Job::text(SweepSpec { csv: None, long: None, ..self.plan.spec.clone() }, &self.runner().sources(), numbers)
    }

    fn accept(&self, reply: &str, progress: &dyn Progress) -> Result {
        let reply: Reply = read_json(reply)?;
        reply.warnings.into_iter().for_each(|warning| self.runner().warn(warning));
        for (number, result, read) in reply.runs {
            lock(&self.rows).add(&self.plan, number, result, read)?;
            progress.advance();
        }
        reply.returned.into_iter().try_for_each(|number| self.run_here(number, progress))
    }
}

/// Does some runs for another machine.
pub(crate) fn work(
    spec: SweepSpec,
    sources: Vec<Source>,
    numbers: &[usize],
    cancellation: Cancellation,
) -> Result<String> {
    let plan = Plan::new(spec, sources, cancellation)?;
    let (mut runs, mut returned) = (Vec::new(), Vec::new());
    for &number in numbers {
        match plan.attempt(number) {
            Ok((result, read)) if !result.as_ref().is_err_and(|error| table::lacks_file(error)) => {
                runs.push((number, result, hashes(&read)));
            }
            _ => returned.push(number),
        }
        plan.runner.cancellation().check()?;
    }
    Ok(serde_json::json!(Reply { runs, returned, warnings: plan.runner.warnings() }).to_string())
}
