//! Minds in another engine, for `mindfield.engine`. Everything crosses as the lines that `mindfield mind` reads and writes.

use mindfield::pages;
use mindfield_runtime::Diagnostic;
use mindfield_scenario::engine::{self, Start};
use pyo3::prelude::*;

use crate::errors::raise;

/// Why a survey stopped: a fault of its own, or an exception in the caller's test.
struct Failure(PyErr);

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self(raise(fault))
    }
}

/// The map that an explorer finds, as JSON.
#[pyfunction]
pub fn survey(start: [f32; 2], reachable: &Bound<PyAny>) -> PyResult<String> {
    let ask = |[ax, ay]: [f32; 2], [bx, by]: [f32; 2]| reachable.call1(((ax, ay), (bx, by)))?.is_truthy();
    let map = engine::survey(start, |from, to| ask(from, to).map_err(Failure)).map_err(|Failure(error)| error)?;
    serde_json::to_string(&map).map_err(|cause| crate::errors::Error::new_err(cause.to_string()))
}

/// What `mindfield.engine.Minds` wraps.
#[pyclass(module = "mindfield._native")]
#[derive(Clone)]
pub struct Minds(engine::Minds);

#[pymethods]
impl Minds {
    #[new]
    fn new(py: Python, start: &str) -> PyResult<Self> {
        py.detach(|| engine::Minds::new(Start::read(start)?)).map(Self).map_err(raise)
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.clone()
    }

    fn tick(&self) -> f64 {
        self.0.tick()
    }

    fn agents(&self) -> Vec<&str> {
        self.0.agents().collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.scenario().library().warnings().iter().map(Diagnostic::one_line).collect()
    }

    /// The reply, and what the traced minds have printed.
    fn answer(&mut self, py: Python, line: &str) -> PyResult<(String, String)> {
        let reply = py.detach(|| self.0.answer(line)).map_err(raise)?;
        Ok((reply, self.0.simulation_mut().take_text()))
    }

    fn log_line(&self) -> String {
        self.0.log_line()
    }

    fn metrics(&self) -> Vec<(String, Option<f64>)> {
        self.0.simulation().metrics().into_iter().collect()
    }

    fn trace(&mut self, who: &str) -> PyResult<()> {
        self.0.simulation_mut().trace(who).map_err(raise)
    }

    fn replay(&self, py: Python, log: &str) -> PyResult<Option<String>> {
        let replay = || -> Result<_, Diagnostic> {
            let scenario = self.0.playback(log)?;
            let mut simulation = scenario.start(scenario.condition(None)?, 1, 0)?;
            simulation.record();
            simulation.run()?;
            Ok(simulation.recording("A run in another engine").map(|recording| pages::replay(&recording)))
        };
        py.detach(replay).map_err(raise)
    }
}
