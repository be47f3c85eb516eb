//! The minds of one run in another engine, tick by tick.

use mindfield_grammar::{Diagnostic, Source};

use super::bodies::Bodies;
use super::json::bad_field;
use super::log::open_log;
use super::reply::Reply;
use super::report::Report;
use super::start::Start;
use crate::file::Files;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// Minds that take their percepts from another engine. Like a [`Simulation`], it is a plain value.
#[derive(Clone)]
pub struct Minds {
    start: Start,
    scenario: Scenario,
    simulation: Simulation,
    bodies: Bodies,
    /// The reports of the last tick, with their digests. There are none before the first.
    latest: Option<Vec<Report>>,
    /// How many of the minds' warnings the engine has been told of.
    warned: usize,
}

impl Minds {
    /// Loads the minds. A map that is to be surveyed must have been: see [`Start::survey`].
    pub fn new(start: Start) -> Result<Self, Diagnostic> {
        let (scenario, trial) = start.scenario("first line", Files::default(), [start.others()?; 3])?;
        let simulation = start.begin(&scenario, trial)?;
        Ok(Self { start: start.anchored(), scenario, simulation, bodies: Bodies::default(), latest: None, warned: 0 })
    }

    /// Seconds in a tick.
    pub fn tick(&self) -> f64 {
        self.simulation.tick()
    }

    /// The scenario that the start came down to, whose library holds what loading warned of.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The minds, in a world that mirrors what has been reported.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The same, to trace minds or give them goals. Leave stepping it to [`Self::step`]. A log holds no such change.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The names of the agents that have rules.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.simulation.agents().iter().filter(|agent| !agent.template().sources().is_empty()).map(|agent| agent.name())
    }

    /// Runs each reported body's mind for one tick, and gives their replies in the same order. A report that is refused
    /// changes nothing.
    pub fn step(&mut self, mut reports: Vec<Report>) -> Result<Vec<Reply>, Diagnostic> {
        if self.latest.as_deref().is_some_and(Report::are_last) {
            return Err(bad_field("last", "an earlier report has ended the run", "start new minds for a new run"));
        }
        self.bodies.take_in(&mut self.simulation, &reports)?;
        // A tick ends when the engine has said what came of it.
        match self.latest {
            Some(_) => self.simulation.end_tick()?,
            None => self.simulation.restart_records(),
        }
        while !Report::are_last(&reports) && !self.simulation.think(|_, _, _| true)? {}
        let mut replies = self.bodies.answer(&mut self.simulation);
        if let Some(first) = replies.first_mut() {
            first.warnings.extend(self.simulation.warnings.keys().skip(self.warned).cloned());
            self.warned = self.simulation.warnings.len();
        }
        reports.iter_mut().zip(self.bodies.digests()).for_each(|(report, digest)| report.digest = Some(digest));
        self.latest = Some(reports);
        Ok(replies)
    }

    /// As [`Self::step`], from a line of JSON to a line of JSON: an object for an object, and a list for a list.
    pub fn answer(&mut self, line: &str) -> Result<String, Diagnostic> {
        let (reports, is_list) = Report::read(line)?;
        let replies = self.step(reports)?;
        Ok(if is_list { to_line(&replies) } else { to_line(&replies[0]) })
    }

    /// The latest line of the run's log, without its end: the start, and after each step its reports.
    pub fn log_line(&self) -> String {
        match self.latest.as_deref() {
            None => to_line(&self.start),
            Some([report]) => to_line(report),
            Some(reports) => to_line(&reports),
        }
    }

    /// The scenario that plays back a log of these minds, with their rule files as they were when they were loaded.
    pub fn playback(&self, log: &str) -> Result<Scenario, Diagnostic> {
        let anchored = self.scenario.library().files().sources().into_iter().flat_map(|source| {
            let whole =
                std::path::absolute(source.name()).map(|path| Source::new(&path.to_string_lossy(), source.text()));
            whole.into_iter().chain([source])
        });
        open_log(Source::new("run.jsonl", log), Files::holding(anchored))
    }
}

pub(super) fn to_line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the format has only text for keys")
}
