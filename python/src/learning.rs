//! Tasks and episodes for `mindfield.learning`. Rows of numbers cross as bytes, which NumPy wraps without a copy.

use std::sync::Arc;

use mindfield::{pages, text};
use mindfield_runtime::Diagnostic;
use mindfield_scenario::engine::read_json;
use mindfield_scenario::learning::{self, Status};
use mindfield_scenario::recording::MapView;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::errors::raise;

type Metrics = Vec<(String, Option<f64>)>;

/// A learning problem.
#[pyclass(module = "mindfield._native", frozen)]
pub struct Task(Arc<learning::Task>);

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python, spec: &str) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| learning::Task::new(read_json(spec)?)).map_err(raise)?)))
    }

    fn __getnewargs__(&self) -> (String,) {
        (serde_json::json!(self.0.carried()).to_string(),)
    }

    fn agents(&self) -> Vec<String> {
        self.0.agents().to_vec()
    }

    fn observed(&self) -> Vec<String> {
        self.0.observed().to_vec()
    }

    fn choices(&self) -> Vec<(String, Vec<String>)> {
        self.0.choices().to_vec()
    }

    fn step_seconds(&self) -> f64 {
        self.0.step_seconds()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.scenario().library().warnings().iter().map(Diagnostic::one_line).collect()
    }
}

/// The observations of some episodes, as 32-bit floats.
fn observations<'py>(py: Python<'py>, episodes: &[learning::Episode]) -> PyResult<Bound<'py, PyByteArray>> {
    let size = episodes.first().map_or(0, |first| size_of_val(first.observations()));
    PyByteArray::new_with(py, size * episodes.len(), |bytes| {
        for (episode, bytes) in episodes.iter().zip(bytes.chunks_mut(size)) {
            let places = bytes.as_chunks_mut().0.iter_mut();
            places.zip(episode.observations()).for_each(|(place, value)| *place = value.to_ne_bytes());
        }
        Ok(())
    })
}

/// The metrics, and what the minds have warned of.
fn outcome(simulation: &mindfield_scenario::Simulation) -> (Metrics, Vec<String>) {
    let outcome = simulation.outcome();
    (outcome.metrics.into_iter().collect(), outcome.warnings)
}

/// One trial with a learner in it. It pickles as its seed, its trial and its actions.
#[pyclass(module = "mindfield._native")]
pub struct Episode {
    task: Py<Task>,
    inner: learning::Episode,
}

#[pymethods]
impl Episode {
    #[new]
    fn new(py: Python, task: Py<Task>, seed: u64, trial: usize, history: &[u8]) -> PyResult<Self> {
        let shared = Arc::clone(&task.get().0);
        let start = || {
            let mut episode = learning::Episode::new(shared, seed, trial, false)?;
            episode.repeat(history).map(|()| episode)
        };
        Ok(Self { inner: py.detach(start).map_err(raise)?, task })
    }

    fn __getnewargs__(&self, py: Python) -> (Py<Task>, u64, usize, &[u8]) {
        let (seed, trial) = self.inner.origin();
        (self.task.clone_ref(py), seed, trial, self.inner.history())
    }

    fn __deepcopy__(&self, py: Python, _memo: &Bound<PyAny>) -> Self {
        Self { task: self.task.clone_ref(py), inner: self.inner.clone() }
    }

    /// The observations, and each agent's reward and whether it is terminated and truncated.
    #[allow(clippy::type_complexity)]
    fn results<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyByteArray>, Vec<(f64, bool, bool)>)> {
        let flags = |(reward, status)| (reward, status == Status::Terminated, status == Status::Truncated);
        Ok((observations(py, std::slice::from_ref(&self.inner))?, self.inner.results().map(flags).collect()))
    }

    #[allow(clippy::type_complexity)]
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: Vec<Vec<i64>>,
    ) -> PyResult<(Bound<'py, PyByteArray>, Vec<(f64, bool, bool)>)> {
        let (inner, parts) = (&mut self.inner, self.task.get().0.choices().len());
        if let Some(row) = actions.iter().find(|row| row.len() != parts) {
            return Err(PyValueError::new_err(format!("an action has {parts} parts, not {}", row.len())));
        }
        py.detach(|| inner.step(&actions.concat())).map_err(raise)?;
        self.results(py)
    }

    fn outcome(&self) -> (Metrics, Vec<String>) {
        outcome(self.inner.simulation())
    }

    fn played_out(&self, py: Python) -> PyResult<(Metrics, Vec<String>)> {
        Ok(outcome(&py.detach(|| self.inner.played_out()).map_err(raise)?))
    }

    /// The map, the doors that are closed, and each body's place, heading, radius, side and whether it is up.
    fn scene(&self) -> String {
        let (simulation, world) = (self.inner.simulation(), self.inner.simulation().world());
        let bodies =
            world.bodies().iter().map(|it| (it.position().to_array(), it.heading, it.kind.radius, it.side, it.alive()));
        serde_json::json!((MapView::of(simulation), self.inner.closed_doors(), bodies.collect::<Vec<_>>())).to_string()
    }

    fn replay(&self, py: Python) -> PyResult<Option<String>> {
        let (task, (seed, trial)) = (self.inner.task(), self.inner.origin());
        let replay = || -> Result<_, Diagnostic> {
            let mut episode = learning::Episode::new(Arc::clone(task), seed, trial, true)?;
            episode.repeat(self.inner.history())?;
            let title = text::trial_title(task.scenario(), &task.condition()?.name, seed, trial + 1);
            Ok(episode.simulation().recording(&title).map(|recording| pages::replay(&recording)))
        };
        py.detach(replay).map_err(raise)
    }
}

/// Many episodes that step together.
#[pyclass(module = "mindfield._native")]
pub struct Episodes {
    task: Py<Task>,
    inner: Vec<learning::Episode>,
}

#[pymethods]
impl Episodes {
    #[new]
    fn new(py: Python, task: Py<Task>, starts: Vec<(u64, usize, Vec<u8>)>) -> PyResult<Self> {
        let inner = py.detach(|| learning::start_all(&task.get().0, &starts)).map_err(raise)?;
        Ok(Self { task, inner })
    }

    #[allow(clippy::type_complexity)]
    fn __getnewargs__(&self, py: Python) -> (Py<Task>, Vec<(u64, usize, &[u8])>) {
        let starts = self.inner.iter().map(|episode| (episode.origin().0, episode.origin().1, episode.history()));
        (self.task.clone_ref(py), starts.collect())
    }

    /// Each copy's seed and trial.
    fn origins(&self) -> Vec<(u64, usize)> {
        self.inner.iter().map(learning::Episode::origin).collect()
    }

    fn copy(&self, py: Python, index: usize) -> Option<Episode> {
        Some(Episode { task: self.task.clone_ref(py), inner: self.inner.get(index)?.clone() })
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        observations(py, &self.inner)
    }

    /// Takes 64-bit choices. Gives each copy's mean reward as a 64-bit float, and for those that have ended their
    /// number, whether that was for lack of time, and their outcome.
    #[allow(clippy::type_complexity)]
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: &[u8],
    ) -> PyResult<(Bound<'py, PyByteArray>, Vec<(usize, bool, (Metrics, Vec<String>))>)> {
        let actions: Vec<_> = actions.as_chunks().0.iter().copied().map(i64::from_ne_bytes).collect();
        let inner = &mut self.inner;
        py.detach(|| learning::step_all(inner, &actions)).map_err(raise)?;
        let mean = |it: &learning::Episode| {
            it.results().map(|(reward, _)| reward).sum::<f64>() / it.task().agents().len() as f64
        };
        let rewards: Vec<_> = inner.iter().flat_map(|episode| mean(episode).to_ne_bytes()).collect();
        let ended = inner.iter().enumerate().filter(|(_, episode)| episode.is_done()).map(|(index, episode)| {
            (index, episode.results().any(|(_, status)| status == Status::Truncated), outcome(episode.simulation()))
        });
        Ok((PyByteArray::new(py, &rewards), ended.collect()))
    }
}
