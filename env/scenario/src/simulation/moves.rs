//! The orders that players gave in a game, which are all that it takes to repeat it.

use std::sync::Arc;

use mindfield_embodied::Orders;
use mindfield_grammar::Diagnostic;
use serde::{Deserialize, Serialize};

use super::extension::Extension;
use super::state::Simulation;
use crate::file::Node;
use crate::minds::Library;

/// An engagement, counted from 0, and a tick in it.
pub type Turn = (usize, i64);

/// What some agents were ordered to do from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moves {
    /// The names of those agents.
    pub players: Vec<String>,
    /// Each turn in which one of them was given orders, its place among the players, and the orders. In order of time.
    pub orders: Vec<(Turn, usize, Orders)>,
}

#[derive(Clone)]
struct Repeating(Arc<Moves>);

impl Extension for Repeating {
    const SECTION: &'static str = "moves";

    fn start(_: &Node, _: &mut Simulation, _: &Library) -> Result<Self, Diagnostic> {
        Ok(Self(Arc::default()))
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let (Moves { players, orders }, now) = (&*self.0, simulation.turn());
        let due = orders[orders.partition_point(|(turn, ..)| *turn < now)..].iter();
        for (_, player, orders) in due.take_while(|(turn, ..)| *turn == now) {
            let agent = simulation.player_called(players.get(*player).map_or("", String::as_str))?;
            simulation.order(agent, orders.clone())?;
        }
        Ok(())
    }
}

impl Simulation {
    /// The tick that is next to run.
    pub fn turn(&self) -> Turn {
        (self.engagement(), self.ticks)
    }

    /// The one agent that a name stands for: its own, or that of a group or a side with no other member.
    pub fn player_called(&self, name: &str) -> Result<usize, Diagnostic> {
        match self.select_named(name)?[..] {
            [agent] => Ok(agent),
            ref members => {
                let names: Vec<_> = members.iter().take(4).map(|&agent| self.agents[agent].name()).collect();
                let help = match names.is_empty() {
                    true => "choose an agent that is in this condition".to_owned(),
                    false => format!("choose one, such as {}", names.join(" or ")),
                };
                let message = format!("`{name}` is {} agents, and a player is one", members.len());
                Err(Diagnostic::error("scenario::player", message).with_help(help))
            }
        }
    }

    /// Has the players of a game do again what they did, in a simulation that has not begun.
    pub fn repeat(&mut self, moves: Arc<Moves>) -> Result<(), Diagnostic> {
        for name in &moves.players {
            self.control(self.player_called(name)?);
        }
        self.extend(Repeating(moves));
        Ok(())
    }

    /// Goes on with the game, if any, that the last engagement was repeating.
    pub(super) fn inherit_moves(&mut self, last: &Self) {
        last.extension::<Repeating>().into_iter().for_each(|moves| self.extend(moves.clone()));
    }

    /// A copy that looks ahead must not know what the players will do: while they played, it did not.
    pub(super) fn forget_moves(&mut self) {
        self.extensions.retain(|place| place.as_ref().is_none_or(|it| it.names().0 != Repeating::SECTION));
    }
}
