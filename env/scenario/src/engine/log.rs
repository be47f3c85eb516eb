//! A run's log as a scenario. Its minds run again on the logged percepts, so `sim`, replays and the debugger all work on it.

use std::collections::HashSet;
use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};

use super::bodies::Bodies;
use super::report::Report;
use super::start::{GROUPS, Start};
use crate::file::Files;
use crate::scenario::Scenario;
use crate::simulation::{Playback, Simulation};

struct Log {
    source: Source,
    /// Each tick's line number and reports.
    ticks: Vec<(usize, Vec<Report>)>,
}

fn on_line(source: &Source, line: usize, fault: Diagnostic) -> Diagnostic {
    if fault.source.is_some() { fault } else { fault.at(source, source.line_span(line), "") }
}

#[derive(Clone)]
struct Player {
    log: Arc<Log>,
    bodies: Bodies,
    /// The tick whose percepts the minds have.
    tick: usize,
    has_departed: bool,
}

impl Player {
    fn feed(&mut self, simulation: &mut Simulation) -> Result<bool, Diagnostic> {
        let Some((line, reports)) = self.log.ticks.get(self.tick) else { return Ok(false) };
        self.bodies.take_in(simulation, reports).map_err(|fault| on_line(&self.log.source, *line, fault))?;
        Ok(!Report::are_last(reports))
    }

    /// Puts each figure where it will first be seen, so that a replay shows none at a place that means nothing.
    fn place_figures(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let (mut scout, mut ahead, mut placed) = (self.clone(), simulation.clone(), HashSet::new());
        while scout.tick < self.log.ticks.len() {
            scout.feed(&mut ahead)?;
            for (agent, sighting) in ahead.given_sightings() {
                if placed.insert(agent) {
                    simulation.place(agent, sighting.position, sighting.heading);
                }
            }
            scout.tick += 1;
        }
        Ok(())
    }
}

impl Playback for Player {
    fn boxed(&self) -> Box<dyn Playback> {
        Box::new(self.clone())
    }

    fn advance(&mut self, simulation: &mut Simulation) -> Result<bool, Diagnostic> {
        self.bodies.answer(simulation);
        let Some((line, reports)) = self.log.ticks.get(self.tick) else { return Ok(false) };
        let differs = |(report, digest): (&Report, u32)| report.digest.is_some_and(|logged| logged != digest);
        if !self.has_departed && reports.iter().zip(self.bodies.digests()).any(differs) {
            self.has_departed = true;
            let message = format!(
                "{}:{line}: from {:.1} s on, the minds do not give the orders that they gave in the engine, and the bodies \
                 move as they did then: the rules or their settings have changed",
                self.log.source.name(),
                simulation.time()
            );
            simulation.warn(message, "engine::departed");
        }
        self.tick += 1;
        self.feed(simulation)
    }
}

/// Whether a file of this name is a log.
pub fn is_log(name: &str) -> bool {
    name.to_lowercase().ends_with(".jsonl")
}

/// The scenario that plays a log back. Its seed and trial are the log's own.
pub(crate) fn open_log(source: Source, files: Files) -> Result<Scenario, Diagnostic> {
    let mut lines = source.text().lines().zip(1..).filter(|(text, _)| !text.trim().is_empty());
    let (text, first) = lines.next().unwrap_or(("", 1));
    let start = Start::read(text).map_err(|fault| on_line(&source, first, fault))?;
    let read = |(text, line)| Ok((line, Report::read(text).map_err(|fault| on_line(&source, line, fault))?.0));
    let ticks: Vec<(usize, Vec<Report>)> = lines.map(read).collect::<Result<_, Diagnostic>>()?;
    if ticks.first().is_none_or(|(_, reports)| Report::are_last(reports)) {
        let fault = Diagnostic::error("engine::empty_log", "the log ends before its first tick");
        return Err(on_line(&source, first, fault.with_help("hand the minds some percepts first")));
    }
    if let Some([_, (line, _)]) = ticks.windows(2).find(|pair| Report::are_last(&pair[0].1)) {
        let fault = Diagnostic::error("engine::bad_line", "this comes after the `last` report");
        return Err(on_line(&source, *line, fault.with_help("keep each run in a log of its own")));
    }
    let sightings = || ticks.iter().flat_map(|(_, reports)| reports).flat_map(|report| &report.sightings);
    let most = start.others()?;
    let counts = GROUPS.map(|group| {
        let members = sightings().filter(|seen| seen.group.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(group)));
        members.map(|seen| &seen.id).collect::<HashSet<_>>().len().min(most)
    });
    let (scenario, trial) =
        start.scenario(source.name(), files, counts).map_err(|fault| on_line(&source, first, fault))?;
    let log = Arc::new(Log { source: source.clone(), ticks });
    Ok(scenario.played_back(source, (start.seed, trial), move |simulation| {
        simulation.leave_bodies_to_engine();
        let mut player = Player { log: Arc::clone(&log), bodies: Bodies::default(), tick: 0, has_departed: false };
        player.place_figures(simulation)?;
        player.feed(simulation)?;
        simulation.restart_records();
        simulation.play_back(Box::new(player));
        Ok(())
    }))
}
