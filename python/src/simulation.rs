//! One trial of a scenario, to step through and to steer.

use std::sync::Arc;
use std::time::Instant;

use mindfield::{pages, text};
use mindfield_runtime::lisp::External;
use mindfield_runtime::{Diagnostic, Session, Source};
use mindfield_scenario::{Agent, Atom, Facts, Node, Scenario};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::errors::raise;
use crate::signals::POLL_INTERVAL;
use crate::slots::Slots;
use crate::values::{self, Owner};

/// What `mindfield.Simulation` wraps.
#[pyclass(module = "mindfield._native")]
#[derive(Clone)]
pub struct Simulation {
    inner: mindfield_scenario::Simulation,
    #[pyo3(get)]
    title: String,
    /// What loading the rule files warned of.
    #[pyo3(get)]
    warnings: Vec<String>,
    /// One for each agent, up to the last whose mind has been used.
    owners: Vec<AgentOwner>,
}

#[derive(Clone, Default)]
struct AgentOwner(Slots<()>);

impl Owner for AgentOwner {
    fn objects(&self) -> &Slots<()> {
        &self.0
    }

    /// An agent's mind runs on any thread, and takes none.
    fn function(&self, _: &Bound<PyAny>) -> Option<Arc<dyn External>> {
        None
    }
}

impl Simulation {
    fn agent(&mut self, index: usize) -> PyResult<&mut Agent> {
        self.inner.agents_mut().get_mut(index).ok_or_else(|| PyIndexError::new_err("there is no such agent"))
    }

    /// Works in an agent's mind, and undoes the work if it took the mind out of its body or ahead of its world.
    fn in_mind<T>(&mut self, index: usize, work: impl FnOnce(&mut Session, &AgentOwner) -> PyResult<T>) -> PyResult<T> {
        let before = self.agent(index)?.session().clone();
        self.owners.resize_with(self.owners.len().max(index + 1), AgentOwner::default);
        let agent = &mut self.inner.agents_mut()[index];
        let result = work(agent.session_mut(), &self.owners[index]);
        let in_step = match agent.session().now() > before.now() {
            true => Err(Diagnostic::error("python::agent_run", "one agent cannot be run by itself")
                .with_help("use the simulation's `run` or `step`")),
            false => agent.check(),
        };
        in_step.inspect_err(|_| *agent.session_mut() = before).map_err(raise).and(result)
    }
}

fn table(toml: &str) -> PyResult<Node> {
    Node::read(&Source::new("<python>", toml)).map_err(raise)
}

/// The same facts, with a string in each of these slots. In a table, a single word can only be a name.
fn with_strings(mut facts: Facts, strings: Vec<(String, String)>) -> Facts {
    for (slot, text) in strings {
        let values = facts.0.iter_mut().filter(|(name, _)| name.eq_ignore_ascii_case(&slot));
        values.for_each(|(_, value)| *value = Atom::Text(text.clone()));
    }
    facts
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python,
        file: &str,
        set: Vec<String>,
        condition: Option<&str>,
        seed: u64,
        trial: std::num::NonZeroUsize,
        record: bool,
    ) -> PyResult<Self> {
        let start = || -> Result<Self, Diagnostic> {
            let mut scenario = Scenario::open(file)?;
            set.iter().try_for_each(|assignment| scenario.set(assignment))?;
            let condition = scenario.condition(condition)?;
            let mut inner = scenario.start(condition, seed, trial.get() - 1)?;
            inner.keep_tracks();
            if record {
                inner.record();
            }
            let title = text::trial_title(&scenario, &condition.name, seed, trial.get());
            let warnings = scenario.library().warnings().iter().map(|it| it.one_line()).collect();
            Ok(Self { inner, title, warnings, owners: Vec::new() })
        };
        py.detach(start).map_err(raise)
    }

    fn fork(&self) -> Self {
        self.clone()
    }

    /// Runs that many ticks, unless the trial ends first.
    fn run(&mut self, py: Python, mut ticks: u64) -> PyResult<()> {
        let inner = &mut self.inner;
        while ticks > 0 && !inner.is_over() {
            let start = Instant::now();
            let steps = || -> Result<(), Diagnostic> {
                while ticks > 0 && !inner.is_over() && start.elapsed() < POLL_INTERVAL {
                    ticks -= 1;
                    inner.step()?;
                }
                Ok(())
            };
            py.detach(steps).map_err(raise)?;
            py.check_signals()?;
        }
        Ok(())
    }

    /// The time, the length of a tick, and whether the trial is over.
    fn clock(&self) -> (f64, f64, bool) {
        (self.inner.time(), self.inner.tick(), self.inner.is_over())
    }

    fn outcome(&self) -> String {
        serde_json::json!(self.inner.outcome()).to_string()
    }

    fn metrics(&self) -> Vec<(String, Option<f64>)> {
        self.inner.outcome().metrics.into_iter().collect()
    }

    fn states(&self) -> String {
        serde_json::json!(text::final_states(&self.inner)).to_string()
    }

    fn replay(&self, call: &str) -> Option<String> {
        self.inner.recording(&self.title).map(|recording| pages::Replay::of_scenario(&recording, call).page())
    }

    fn select(&self, who: &str) -> PyResult<Vec<(usize, &str)>> {
        let chosen = self.inner.select_named(who).map_err(raise)?;
        Ok(chosen.into_iter().map(|index| (index, self.inner.agents()[index].name())).collect())
    }

    fn trace(&mut self, who: &str) -> PyResult<()> {
        self.inner.trace(who).map_err(raise)
    }

    fn take_text(&mut self) -> String {
        self.inner.take_text()
    }

    /// Where an agent is, and whether it is up.
    fn body(&mut self, index: usize) -> PyResult<([f32; 2], bool)> {
        self.agent(index)?;
        Ok((self.inner.position(index).to_array(), self.inner.is_up(index)))
    }

    fn eval<'py>(&mut self, py: Python<'py>, index: usize, text: &str) -> PyResult<Bound<'py, PyList>> {
        self.in_mind(index, |session, owner| values::evaluate(py, session, owner, |session| session.eval(text)))
    }

    fn call<'py>(&mut self, index: usize, name: &str, arguments: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        self.in_mind(index, |session, owner| values::call(session, name, arguments, owner))
    }

    fn parameter_name(&mut self, index: usize, name: String) -> PyResult<String> {
        values::parameter_name(self.agent(index)?.session_mut(), name)
    }

    /// Lets an agent's parameter be set, though the scenario has fixed it.
    fn release(&mut self, index: usize, name: &str) -> PyResult<()> {
        let session = self.agent(index)?.session_mut();
        let name = session.symbols.read(name);
        session.release_override(name);
        Ok(())
    }

    /// What an agent's mind has printed and warned of since it was last asked.
    fn take_output(&mut self, index: usize) -> PyResult<(String, Vec<String>)> {
        let console = &mut self.agent(index)?.session_mut().console;
        Ok((console.take_text(), console.take_warnings().iter().map(|warning| warning.one_line()).collect()))
    }

    fn give_goal(&mut self, index: usize, slots: &str, strings: Vec<(String, String)>) -> PyResult<()> {
        let agent = self.agent(index)?;
        let goal = agent.template().check_chunk(&table(slots)?).map_err(raise)?;
        agent.give_goal(&with_strings(goal, strings));
        Ok(())
    }

    fn remember(&mut self, index: usize, slots: &str, strings: Vec<(String, String)>) -> PyResult<()> {
        let agent = self.agent(index)?;
        let memory = agent.template().check_chunk(&table(slots)?).map_err(raise)?;
        agent.remember(&with_strings(memory, strings)).map_err(raise)
    }

    fn tell(&mut self, index: usize, slots: &str, strings: Vec<(String, String)>) -> PyResult<()> {
        self.agent(index)?.tell(&with_strings(table(slots)?.facts().map_err(raise)?, strings));
        Ok(())
    }
}
