//! Likelihoods, fits to trials and recoveries, whose trial may be a Python function.

use std::path::PathBuf;
use std::sync::Arc;

use mindfield::cli::Progress;
use mindfield::pages;
use mindfield_runtime::{Diagnostic, Session};
use mindfield_study::fit::{Foreign, TrialStudy};
use mindfield_study::output::{OutputFile, claim};
use mindfield_study::{Batch, Cancellation, on_threads};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::raise;
use crate::session::Core;
use crate::study::{from_json, interruptibly};

/// Wraps a `mindfield._trial.Trial`.
fn foreign(trial: Option<&Bound<PyAny>>) -> PyResult<Option<Foreign>> {
    let Some(trial) = trial else { return Ok(None) };
    let (fingerprint, trial) = (trial.call_method0("label")?.extract()?, trial.clone().unbind());
    let function = move |session: &mut Session, request: &str| {
        let reply = Python::attach(|py| {
            let lent = trial.bind(py).getattr("lent")?.cast_into::<Core>()?;
            Core::lend(&lent, session, || trial.bind(py).call1((request,))?.extract::<String>())
        });
        reply.map_err(|cause| Diagnostic::error("python::exception", cause.to_string()))
    };
    Ok(Some(Foreign { function: Arc::new(function), fingerprint }))
}

/// A study of trials under way.
#[pyclass(frozen, module = "mindfield._native")]
pub struct Trials {
    study: TrialStudy,
    cancellation: Cancellation,
    progress: Progress,
    report: Option<OutputFile>,
}

impl Trials {
    fn on_threads<T: Send>(
        &self,
        py: Python,
        threads: Option<u16>,
        work: impl FnOnce() -> mindfield_study::Result<T> + Send,
    ) -> PyResult<T> {
        interruptibly(py, &self.cancellation, || on_threads(threads, work))
            .inspect_err(|_| self.cancellation.withdraw())
    }
}

#[pymethods]
impl Trials {
    #[new]
    fn new(
        py: Python,
        spec: &str,
        trial: Option<&Bound<PyAny>>,
        report: Option<PathBuf>,
        progress: bool,
    ) -> PyResult<Self> {
        let (spec, foreign, report) = (from_json(spec)?, foreign(trial)?, claim(report).map_err(raise)?);
        let cancellation = Cancellation::default();
        let study =
            interruptibly(py, &cancellation, || TrialStudy::open(spec, foreign, report.clone(), cancellation.clone()))?;
        let progress = if progress { Progress::new(study.pending().len(), "fits") } else { Progress::hidden() };
        Ok(Self { study, cancellation, progress, report })
    }

    /// Does a job that another made, and gives the reply.
    #[staticmethod]
    fn work(py: Python, job: &str, trial: Option<&Bound<PyAny>>) -> PyResult<String> {
        let (cancellation, foreign) = (Cancellation::default(), foreign(trial)?);
        interruptibly(py, &cancellation, || {
            on_threads(Some(1), || TrialStudy::work(job, foreign, cancellation.clone()))
        })
    }

    fn pending(&self) -> Vec<usize> {
        self.study.pending()
    }

    fn run(&self, py: Python, numbers: Vec<usize>, threads: Option<u16>) -> PyResult<()> {
        self.on_threads(py, threads, || self.study.run(&numbers, &self.progress))
    }

    fn job(&self, numbers: Vec<usize>) -> String {
        self.study.job(&numbers)
    }

    fn accept(&self, py: Python, reply: &str) -> PyResult<()> {
        self.on_threads(py, Some(1), || self.study.accept(reply, &self.progress))
    }

    /// The log likelihood at some values, its standard error, and the warnings so far.
    fn evaluate(
        &self,
        py: Python,
        values: Vec<(String, f64)>,
        seed: u64,
        threads: Option<u16>,
    ) -> PyResult<(f64, f64, Vec<String>)> {
        let fit = self.on_threads(py, threads, || self.study.evaluate(&values, seed))?;
        let cautions = fit.groups.into_iter().flat_map(|group| group.cautions);
        Ok((fit.log_likelihood, fit.standard_error, cautions.chain(self.study.warnings()).collect()))
    }

    /// Writes the files, and gives the result as JSON. The report says that `command` made it.
    fn finish(&self, py: Python, command: &str, threads: Option<u16>) -> PyResult<String> {
        self.on_threads(py, threads, || {
            let findings = self.study.finish()?;
            let page = pages::likelihood_report(&findings, command);
            self.report.iter().try_for_each(|file| file.write(&page))?;
            let failure = findings.fault().map(|fault| fault.one_line());
            let warnings = [self.study.warnings(), findings.cautions(), Vec::from_iter(failure)].concat();
            let result = json!({
                "text": findings.text(), "warnings": warnings, "summary": findings,
                "groups": self.study.group_table(), "trials": self.study.trial_table()?,
            });
            Ok(json!([page, result]).to_string())
        })
    }
}
