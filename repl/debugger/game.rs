//! A game as a saved run: a scenario's files and seed, and the players' orders.

use std::path::PathBuf;
use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use mindfield_scenario::{Moves, Simulation};
use mindfield_study::output::OutputFile;

use super::fault::{Result, usage_error};
use super::link::Link;
use super::origin::{Options, Played};
use super::saved;
use super::state::Debugger;
use crate::text::final_states;

/// A scenario that is about to be played, or a game that has been saved.
pub struct GameFile(Debugger);

impl GameFile {
    /// Opens a scenario or a saved game.
    pub fn open(name: &str, options: Options, link: Arc<Link>) -> Result<Self> {
        let debugger = Debugger::open(Some(name), options, link)?;
        if debugger.world().is_err() {
            let help = "give a .toml file or a bundled scenario, such as `hallway`; `mindfield run` lets you do a \
                        model's task";
            return Err(usage_error(format!("`{name}` is no scenario"), help));
        }
        if debugger.timeline.step() > 0 || !debugger.timeline.journal.is_empty() {
            return Err(usage_error(format!("`{name}` was saved by the debugger"), "open it with `mindfield repl`"));
        }
        Ok(Self(debugger))
    }

    /// The scenario, the condition, the seed and the trial.
    pub fn title(&self) -> String {
        self.0.origin.title()
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.0.origin.inputs()
    }

    /// The simulation at its start, which keeps a recording and everyone's tracks.
    pub fn start(&self) -> Result<Simulation> {
        let mut simulation = self.0.world()?.clone();
        simulation.keep_tracks();
        Ok(simulation)
    }

    /// Saves the game that has been played from [`Self::start`] to `end`.
    pub fn save(&self, moves: Moves, end: &Simulation, file: &OutputFile) -> Result {
        let mut origin = self.0.origin.clone();
        origin.game = Some(Played { moves: Arc::new(moves), end: end.turn(), agents: final_states(end) });
        saved::pack(&origin, &self.0.timeline)?.0.write(file)
    }

    /// Runs a saved game to where it ended, and checks that it ends the same.
    pub fn repeat(&self) -> Result<Simulation> {
        let mut simulation = self.start()?;
        let Some(Played { moves, end, agents }) = &self.0.origin.game else {
            let names: Vec<_> = simulation.agents().iter().take(6).map(|agent| agent.name()).collect();
            let help = format!("add `--as` and one of {}", names.join(", "));
            return Err(usage_error("say whom you want to play", &help));
        };
        let first = moves.players.first().map_or("", String::as_str);
        while simulation.turn() < *end && !simulation.is_over() {
            let before = simulation.turn();
            // Between two engagements this starts the next, where the game may have ended.
            simulation.perceived(simulation.player_called(first)?)?;
            if simulation.turn() == before {
                simulation.step()?;
            }
        }
        if simulation.turn() == *end && final_states(&simulation) == *agents {
            return Ok(simulation);
        }
        Err(Diagnostic::error("repl::diverged", "the game has not come out as it was played").with_help(
            "repeat it with the version of mindfield that its `program` names, and leave the file unchanged",
        ))
    }
}
