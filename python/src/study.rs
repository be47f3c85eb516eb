//! Sweeps, comparisons and fits: long work on other threads or other machines.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use mindfield::cli::{Progress, comparison_page};
use mindfield::pages;
use mindfield_study::fit::Fitting;
use mindfield_study::output::{OutputFile, claim};
use mindfield_study::{Batch, Cancellation, Sweep, SweepSpec, Trials, comparison_text, on_threads};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::raise;
use crate::signals::POLL_INTERVAL;
use crate::task::task_of;

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    let value = serde_json::from_str(text).and_then(serde_json::from_value);
    value.map_err(|cause| PyValueError::new_err(cause.to_string()))
}

/// Does work on another thread while this one looks for Ctrl-C, which cancels the work.
fn interruptibly<T: Send>(
    py: Python,
    cancellation: &Cancellation,
    work: impl FnOnce() -> mindfield_study::Result<T> + Send,
) -> PyResult<T> {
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
            py.detach(|| std::thread::park_timeout(POLL_INTERVAL));
            signals = py.check_signals().inspect_err(|_| _ = cancellation.request());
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
    cancellation: Cancellation,
    progress: Progress,
    report: Option<OutputFile>,
}

#[pymethods]
impl Study {
    #[new]
    fn new(
        py: Python,
        is_sweep: bool,
        spec: &str,
        report: Option<PathBuf>,
        progress: bool,
        task: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let (cancellation, report) = (Cancellation::default(), claim(report).map_err(raise)?);
        let kind = if is_sweep {
            let mut spec: SweepSpec = from_json(spec)?;
            spec.run.task = task_of(task)?;
            let sweep = interruptibly(py, &cancellation, || Sweep::open(spec, report.clone(), cancellation.clone()))?;
            Kind::Sweep(Box::new(sweep))
        } else {
            let request = from_json(spec)?;
            let trials = interruptibly(py, &cancellation, || Trials::open(request, cancellation.clone()))?;
            trials.runner().protect(&[&report]).map_err(raise)?;
            Kind::Compare(Box::new(trials))
        };
        Ok(Self { progress: bar(progress, kind.batch().pending().len()), kind, cancellation, report })
    }

    fn pending(&self) -> Vec<usize> {
        self.kind.batch().pending()
    }

    fn run(&self, py: Python, numbers: Vec<usize>, threads: Option<u16>) -> PyResult<()> {
        interruptibly(py, &self.cancellation, || {
            on_threads(threads, || self.kind.batch().run(&numbers, &self.progress))
        })
    }

    fn job(&self, numbers: Vec<usize>) -> String {
        self.kind.batch().job(&numbers)
    }

    fn accept(&self, py: Python, reply: &str) -> PyResult<()> {
        interruptibly(py, &self.cancellation, || self.kind.batch().accept(reply, &self.progress))
    }

    /// Lets go of a sweep's file, which a traceback that holds the study would otherwise keep from the next sweep.
    fn close(&self) {
        if let Kind::Sweep(sweep) = &self.kind {
            sweep.close();
        }
    }

    /// A sweep's rows in long form, as JSON.
    fn trials(&self) -> Option<String> {
        if let Kind::Sweep(sweep) = &self.kind { Some(json!(sweep.trial_cells()).to_string()) } else { None }
    }

    /// Writes the files, and gives the result as JSON. The report says that `command` made it.
    fn finish(&self, py: Python, command: &str) -> PyResult<String> {
        let finish = || -> mindfield_study::Result<String> {
            let (page, result) = match &self.kind {
                Kind::Sweep(sweep) => {
                    let (summary, (columns, rows)) = (sweep.finish()?, sweep.cells());
                    let mut warnings = [sweep.runner().warnings(), sweep.notes()].concat();
                    warnings.extend(sweep.check_sources().err().map(|fault| fault.one_line()));
                    let result = json!({
                        "text": summary.text(), "warnings": warnings,
                        "columns": columns, "rows": rows, "failed": summary.failed(),
                    });
                    (pages::sweep_report(&summary, command), result)
                }
                Kind::Compare(trials) => {
                    trials.runner().protect(&[&self.report])?;
                    let comparison = trials.finish()?;
                    let metrics = comparison
                        .conditions
                        .iter()
                        .map(|condition| condition.outcomes.iter().map(|outcome| &outcome.metrics).collect::<Vec<_>>());
                    let mut warnings = trials.runner().warnings();
                    warnings.extend(comparison.warnings().into_iter().map(str::to_owned));
                    let result = json!({
                        "text": comparison_text(&comparison), "warnings": warnings,
                        "summary": comparison, "trials": metrics.collect::<Vec<_>>(),
                    });
                    (comparison_page(trials, &comparison, command, self.report.as_ref())?, result)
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
pub fn work(py: Python, job: &str, task: Option<&Bound<PyAny>>) -> PyResult<String> {
    let (cancellation, task) = (Cancellation::default(), task_of(task)?);
    interruptibly(py, &cancellation, || mindfield_study::work(job, task, cancellation.clone()))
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
    let (problem, report, cancellation) = (from_json(problem)?, claim(report).map_err(raise)?, Cancellation::default());
    interruptibly(py, &cancellation, || {
        let fitting = Fitting::open(problem, report.clone(), cancellation.clone())?;
        let fit = on_threads(threads, || fitting.run(&bar(progress, fitting.max_runs())))?;
        let page = pages::fit_report(&fit, command);
        report.iter().try_for_each(|file| file.write(&page))?;
        Ok(json!([page, { "text": fit.text(), "warnings": fitting.runner().warnings(), "summary": fit }]).to_string())
    })
}
