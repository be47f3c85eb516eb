//! Sweeps, comparisons and fits: long work on other threads or other machines.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use mindfield::fit::Search;
use mindfield::output::{Outcome, OutputFile, claim};
use mindfield::sweep::{Batch, Sweep, Trials};
use mindfield::workers::{Brake, Progress, on_threads};
use mindfield::{pages, results};
use pyo3::prelude::*;
use serde_json::json;

use crate::{PATIENCE, from_json, raise};

/// Does work on another thread while this one looks for Ctrl-C, which pulls the brake.
fn interruptibly<T: Send>(py: Python, brake: &Brake, work: impl FnOnce() -> Outcome<T> + Send) -> PyResult<T> {
    let (waiter, is_done) = (std::thread::current(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let result = work();
            is_done.store(true, Ordering::Release);
            waiter.unpark();
            result
        });
        let mut signals = Ok(());
        while signals.is_ok() && !is_done.load(Ordering::Acquire) && !worker.is_finished() {
            py.detach(|| std::thread::park_timeout(PATIENCE));
            signals = py.check_signals().inspect_err(|_| brake.pull());
        }
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        signals.and_then(|()| result.map_err(raise))
    })
}

fn bar(shown: bool, total: usize) -> Progress {
    if shown { Progress::new(total, "runs") } else { Progress::hidden() }
}

enum Kind {
    Sweep(Box<Sweep>),
    Compare(Box<Trials>),
}

impl Kind {
    fn batch(&self) -> &dyn Batch {
        match self {
            Self::Sweep(sweep) => &**sweep,
            Self::Compare(trials) => &**trials,
        }
    }
}

/// A sweep or a comparison under way.
#[pyclass(frozen, module = "mindfield._native")]
pub struct Study {
    kind: Kind,
    brake: Brake,
    progress: Progress,
    report: Option<OutputFile>,
}

#[pymethods]
impl Study {
    #[new]
    fn new(py: Python, is_sweep: bool, design: &str, report: Option<PathBuf>, progress: bool) -> PyResult<Self> {
        let (brake, report) = (Brake::default(), claim(report).map_err(raise)?);
        let kind = if is_sweep {
            let design = from_json(design)?;
            let sweep = interruptibly(py, &brake, || Sweep::open(design, brake.clone()))?;
            sweep.spare_inputs(&report).map_err(raise)?;
            Kind::Sweep(Box::new(sweep))
        } else {
            let request = from_json(design)?;
            let trials = interruptibly(py, &brake, || Trials::open(request, brake.clone()))?;
            trials.spare_inputs(&report).map_err(raise)?;
            Kind::Compare(Box::new(trials))
        };
        Ok(Self { progress: bar(progress, kind.batch().pending().len()), kind, brake, report })
    }

    fn pending(&self) -> Vec<usize> {
        self.kind.batch().pending()
    }

    fn run(&self, py: Python, numbers: Vec<usize>, threads: Option<u16>) -> PyResult<()> {
        interruptibly(py, &self.brake, || on_threads(threads, || self.kind.batch().run(&numbers, &self.progress)))
    }

    fn job(&self, numbers: Vec<usize>) -> String {
        self.kind.batch().job(&numbers)
    }

    fn accept(&self, py: Python, reply: &str) -> PyResult<()> {
        interruptibly(py, &self.brake, || self.kind.batch().accept(reply, &self.progress))
    }

    /// Writes the files, and gives the result as JSON. The report says that `command` made it.
    fn finish(&self, py: Python, command: &str) -> PyResult<String> {
        let finish = || -> Outcome<String> {
            let (page, result) = match &self.kind {
                Kind::Sweep(sweep) => {
                    let (summary, sheet) = (sweep.finish()?, sweep.sheet());
                    let rows: Vec<_> = std::iter::once(sheet.headings()).chain(sheet.records()).collect();
                    let (text, warnings) = (summary.text(), sweep.subject().warnings());
                    let result =
                        json!({ "text": text, "warnings": warnings, "rows": rows, "failed": summary.failed() });
                    (summary.page(command), result)
                }
                Kind::Compare(trials) => {
                    let comparison = trials.finish()?;
                    let metrics = comparison
                        .conditions
                        .iter()
                        .map(|condition| condition.outcomes.iter().map(|outcome| &outcome.metrics).collect::<Vec<_>>());
                    let mut warnings = trials.warnings();
                    warnings.extend(comparison.warnings().into_iter().map(str::to_owned));
                    let result = json!({
                        "text": results::comparison_text(&comparison), "warnings": warnings,
                        "summary": comparison, "trials": metrics.collect::<Vec<_>>(),
                    });
                    (pages::report(&comparison, command), result)
                }
            };
            self.report.iter().try_for_each(|file| file.write(&page))?;
            Ok(json!([page, result]).to_string())
        };
        py.detach(finish).map_err(raise)
    }
}

/// Does a job that a [`Study`] made, and gives the reply.
#[pyfunction]
pub fn work(py: Python, job: &str) -> PyResult<String> {
    let brake = Brake::default();
    interruptibly(py, &brake, || mindfield::sweep::work(job, brake.clone()))
}

/// Searches for a fit, and gives it as JSON.
#[pyfunction]
pub fn fit(
    py: Python,
    problem: &str,
    threads: Option<u16>,
    report: Option<PathBuf>,
    progress: bool,
    command: &str,
) -> PyResult<String> {
    let (problem, report, brake) = (from_json(problem)?, claim(report).map_err(raise)?, Brake::default());
    interruptibly(py, &brake, || {
        let search = Search::open(problem, brake.clone())?;
        search.spare_inputs(&report)?;
        let fit = on_threads(threads, || search.run(&bar(progress, search.most_runs())))?;
        let page = fit.page(command);
        report.iter().try_for_each(|file| file.write(&page))?;
        Ok(json!([page, { "text": fit.text(), "warnings": search.subject().warnings(), "summary": fit }]).to_string())
    })
}
