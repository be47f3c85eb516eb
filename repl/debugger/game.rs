//! What a saved run holds of a game: the players' orders, and where they led.

use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use mindfield_scenario::{Moves, Simulation, Turn};
use serde::{Deserialize, Serialize};

use super::fault::Result;

/// A game that has been played.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedGame {
    pub(super) moves: Arc<Moves>,
    /// The tick before which it ended.
    end: Turn,
    /// Everyone's place, state and firings then, which tell whether it has come out the same.
    agents: Vec<serde_json::Value>,
}

impl SavedGame {
    pub(super) fn new(moves: Moves, simulation: &Simulation) -> Self {
        Self { moves: Arc::new(moves), end: simulation.turn(), agents: crate::text::final_states(simulation) }
    }

    /// Runs the game's simulation from its start to where the game ended, and checks that it ends the same.
    pub fn run_again(&self, simulation: &mut Simulation) -> Result {
        while simulation.turn() < self.end && !simulation.is_over() {
            let (before, first) = (simulation.turn(), simulation.player_called(self.moves.players.first().map_or("", String::as_str))?);
            // Between two engagements this starts the next, where the game may have ended.
            simulation.perceived(first)?;
            if simulation.turn() == before {
                simulation.step()?;
            }
        }
        if simulation.turn() == self.end && crate::text::final_states(simulation) == self.agents {
            return Ok(());
        }
        Err(Diagnostic::error("repl::diverged", "the game has not come out as it was played")
            .with_help("repeat it with the version of mindfield that its `program` names, and leave the file unchanged"))
    }
}
