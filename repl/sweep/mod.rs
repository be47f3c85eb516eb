//! Sweeps: a model or a scenario, run at every combination of some values, with one row for each run.
//!
//! Invariant: the rows do not depend on which thread, shard or machine did a run, nor on when.

pub mod grid;
mod job;
mod ledger;
pub mod measures;
mod sheet;
mod subject;
mod summary;
mod trials;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::Seed;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::grid::{Axis, Point, Shard};
pub use self::job::{Batch, work};
use self::job::{Job, Task};
use self::ledger::Ledger;
use self::measures::Measures;
pub use self::sheet::{FORMAT_VERSION, Row, RowId, Sheet, line};
pub use self::subject::{CONDITION, Recipe, Subject};
pub use self::summary::Summary;
pub(crate) use self::summary::series;
pub use self::trials::{Request, Trials};
use crate::output::{self, Outcome, OutputFile};
use crate::workers::{Brake, Progress};

/// The most runs in one sweep, over all its shards.
pub const MOST_RUNS: usize = 10_000_000;

/// A sweep, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    /// What to run.
    #[command(flatten)]
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The values of a :parameter, a Lisp *variable* or a key of the scenario: A,B or FROM:TO:STEP
    #[arg(long, value_name = "KEY=VALUES")]
    pub vary: Vec<String>,
    /// For a scenario: run only these conditions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub condition: Vec<String>,
    /// Runs at each combination of values
    #[arg(long, value_name = "N", default_value = "1")]
    pub runs: std::num::NonZeroUsize,
    /// Write one row for each run, as it finishes
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Keep the rows that the CSV file has, and do only the other runs
    #[arg(long, requires = "csv")]
    pub resume: bool,
    /// Do only the Ith of N equal shares of the runs, with I from 1
    #[arg(long, value_name = "I/N", value_parser = |text: &str| Shard::try_from(text.to_owned()))]
    pub shard: Option<Shard>,
}

/// A sweep under way.
pub struct Sweep {
    design: Design,
    subject: Subject,
    axes: Vec<Axis>,
    sheet: Mutex<Sheet>,
}

/// What a worker sends back.
#[derive(Serialize, Deserialize)]
struct Reply {
    /// A run has no result if it may have failed for want of a file that the job did not carry.
    runs: Vec<(usize, Option<Result<Measures, String>>)>,
    warnings: Vec<String>,
}

impl Sweep {
    /// Checks everything that can be checked before the runs, and takes up earlier rows if the design asks for that.
    pub fn open(design: Design, brake: Brake) -> Outcome<Self> {
        output::claim(design.csv.as_ref())?;
        let sweep = Self::holding(design, Vec::new(), brake)?;
        for axis in &sweep.axes {
            axis.values.iter().try_for_each(|value| sweep.subject.check_value(&axis.key, value))?;
        }
        sweep.check_keys()?;
        sweep.spare_inputs(&None)?;
        if let Some(path) = sweep.design.csv.clone() {
            let ledger = sweep.take_up(&path)?;
            sweep.sheet().keep_in(ledger);
        }
        Ok(sweep)
    }

    fn holding(mut design: Design, sources: Vec<Source>, brake: Brake) -> Outcome<Self> {
        let subject = Subject::open(design.recipe, sources, brake)?;
        design.recipe = subject.recipe().clone();
        let axes = axes_of(&design, &subject)?;
        let sheet = Sheet::new(axes.iter().map(|axis| axis.key.clone()).collect(), fingerprint(&subject));
        Ok(Self { design, subject, axes, sheet: Mutex::new(sheet) })
    }

    /// A misspelt key spoils every combination, where a value that the model cannot load with spoils only its own.
    fn check_keys(&self) -> Outcome {
        let last = self.total() / self.design.runs - 1;
        let check = |number| self.subject.check(&grid::point(&self.axes, number));
        check(0).or_else(|fault| check(last).or_else(|_| check(last / 2)).map_err(|_| fault))
    }

    /// Reads the rows that are there already. Without `--resume` they only decide whether their file is worth keeping.
    fn take_up(&self, path: &Path) -> Outcome<Ledger> {
        let (file, part) = (OutputFile::claim(path)?, Ledger::part_of(path));
        if file.is_stream() {
            return Ledger::new(path, false);
        }
        let read = |path: &Path| {
            let mut sheet = self.sheet();
            sheet.clear();
            if path.is_file() { sheet.read(path, &self.axes) } else { Ok(()) }.map(|()| !sheet.rows.is_empty())
        };
        let has_part = read(&part) == Ok(true);
        let has_rows = if has_part { Ok(true) } else { read(path) };
        if self.design.resume {
            return has_rows.and_then(|_| Ledger::new(path, has_part));
        }
        if has_rows == Ok(true) && !self.pending().is_empty() {
            let (unfinished, kept) = (if has_part { &part } else { path }, path.with_added_extension("bak"));
            OutputFile::claim(&kept)?.write_with(|out| io::copy(&mut File::open(unfinished)?, out).map(drop))?;
            let (unfinished, kept) = (unfinished.display(), kept.display());
            output::note(&format!(
                "`{unfinished}` held part of this sweep, which --resume would use; it is kept as `{kept}`"
            ));
        }
        self.sheet().clear();
        Ledger::new(path, has_part || path.metadata().is_ok_and(|earlier| earlier.len() > 0))
    }

    /// Checks that the CSV file and a report would replace neither each other nor a file that the runs read.
    pub fn spare_inputs(&self, report: &Option<OutputFile>) -> Outcome {
        let csv = output::claim(self.design.csv.as_ref())?;
        output::keep_apart(&[&csv, report], self.subject.sources().iter().map(Source::name))
    }

    /// What it runs.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// The rows so far.
    pub fn sheet(&self) -> MutexGuard<'_, Sheet> {
        self.sheet.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts the rows in order, in the file too, and sums them up.
    pub fn finish(&self) -> Outcome<Summary> {
        let mut sheet = self.sheet();
        sheet.finish(&self.axes)?;
        Ok(Summary::of(&sheet, &self.subject))
    }

    fn total(&self) -> usize {
        size(&self.axes, self.design.runs.get())
    }

    fn place(&self, number: usize) -> (Point, usize) {
        (grid::point(&self.axes, number / self.design.runs), number % self.design.runs)
    }

    fn id(&self, number: usize) -> RowId {
        let (point, run) = self.place(number);
        (point.into_iter().map(|(_, value)| value).collect(), run + 1)
    }

    /// A run's result, or else an error if it was cut short by the brake and so has none.
    fn attempt(&self, number: usize) -> Outcome<Outcome<Measures>> {
        let (point, run) = self.place(number);
        let result = self.subject.run(&point, self.design.recipe.seed, run);
        if result.is_err() {
            self.subject.brake().check()?;
        }
        Ok(result)
    }

    fn record(&self, number: usize, result: Result<Measures, String>, progress: &Progress) -> Outcome {
        let id = self.id(number);
        let seed = self.subject.seed_of(self.design.recipe.seed, id.1 - 1);
        self.sheet().add(id, seed, result).inspect(|()| progress.advance())
    }

    fn reply(&self, numbers: &[usize]) -> Outcome<Reply> {
        let lacks_file = |fault: &Diagnostic| fault.code.starts_with("file::") || fault.message.contains("no file");
        let attempt = |&number: &usize| {
            let result = Some(self.attempt(number)?).filter(|result| !result.as_ref().is_err_and(lacks_file));
            Ok((number, result.map(|result| result.map_err(|fault| cause(&fault)))))
        };
        Ok(Reply { runs: numbers.iter().map(attempt).collect::<Outcome<_>>()?, warnings: self.subject.warnings() })
    }
}

impl Batch for Sweep {
    fn pending(&self) -> Vec<usize> {
        let sheet = self.sheet();
        let own = (0..self.total()).filter(|&number| self.design.shard.is_none_or(|shard| shard.holds(number)));
        own.filter(|&number| sheet.rows.is_empty() || !sheet.rows.contains_key(&self.id(number))).collect()
    }

    fn run(&self, numbers: &[usize], progress: &Progress) -> Outcome {
        // A bridge hands the runs out in order, so that the file fills from its start.
        numbers
            .iter()
            .par_bridge()
            .try_for_each(|&number| self.record(number, self.attempt(number)?.map_err(|fault| cause(&fault)), progress))
    }

    fn job(&self, numbers: &[usize]) -> String {
        Job::text(Task::Sweep(self.design.clone()), &self.subject.sources(), numbers)
    }

    fn accept(&self, reply: &str, progress: &Progress) -> Outcome {
        let reply: Reply = job::read(reply)?;
        self.subject.adopt_warnings(reply.warnings);
        reply.runs.into_iter().try_for_each(|(number, result)| match result {
            Some(result) => self.record(number, result, progress),
            None => self.run(&[number], progress),
        })
    }
}

/// A scenario's conditions, and then the keys that are varied.
fn axes_of(design: &Design, subject: &Subject) -> Outcome<Vec<Axis>> {
    let fault = |message: String, help: &str| Err(Diagnostic::error("usage::vary", message).with_help(help));
    let mut axes = Vec::new();
    if let Some(scenario) = subject.scenario() {
        let mut kept = scenario.clone();
        kept.keep(&design.condition)?;
        let values = kept.conditions().iter().map(|condition| condition.name.clone()).collect();
        axes.push(Axis { key: CONDITION.to_owned(), values });
    } else if !design.condition.is_empty() {
        return fault("a model has no conditions".to_owned(), "vary a *variable* of its task instead");
    }
    let counts = design.vary.iter().map(|text| Axis::count(text)).collect::<Outcome<Vec<_>>>()?;
    if counts.into_iter().fold(size(&axes, design.runs.get()), usize::saturating_mul) > MOST_RUNS {
        return fault(format!("this makes over {MOST_RUNS} runs"), "use fewer values or runs, or `mindfield fit`");
    }
    for text in &design.vary {
        let axis = Axis::parse(text)?;
        let key = subject.key(&axis.key);
        if axes.iter().any(|earlier| earlier.key == key) {
            return fault(format!("`{key}` is varied twice"), "give its values once; conditions go after --condition");
        }
        if key == ":seed" {
            return fault("`:seed` cannot be varied".to_owned(), "use --runs: each run has a seed of its own");
        }
        axes.push(Axis { key, ..axis });
    }
    Ok(axes)
}

fn size(axes: &[Axis], runs: usize) -> usize {
    axes.iter().fold(runs, |size, axis| size.saturating_mul(axis.values.len()))
}

/// Stands for all that a row depends on besides its own values. The grid is left out, so that it can be extended.
fn fingerprint(subject: &Subject) -> u32 {
    // A scenario reads its rules and maps only as it starts. Any fault in that shows when it is run.
    for condition in subject.scenario().into_iter().flat_map(|scenario| scenario.conditions()) {
        let _ = subject.check(&[(CONDITION.to_owned(), condition.name.clone())]);
    }
    let (recipe, sources) = (subject.recipe(), subject.sources());
    let mut texts: IndexSet<_> = sources.iter().map(Source::text).collect();
    texts.sort_unstable();
    let parts = texts.into_iter().chain(recipe.eval.iter().chain(&recipe.set).map(String::as_str));
    parts.fold(Seed(recipe.seed), Seed::of).0 as u32
}

/// Why a run failed, in words that are the same wherever its files are.
fn cause(fault: &Diagnostic) -> String {
    let place = fault.place().filter(|_| fault.code != "run::timeout").map(|(file, line, _)| {
        format!(" ({}:{line})", Path::new(file).file_name().unwrap_or_default().to_string_lossy())
    });
    let message = if fault.message.is_empty() { fault.code } else { &fault.message };
    message.replace('\n', " ") + &place.unwrap_or_default()
}
