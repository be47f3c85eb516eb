//! A scenario in real time, with people in the place of some agents.
//!
//! Invariant: real time decides only in which tick an order falls. Every order is kept with its tick, so the game
//! repeats exactly.

use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_pages::Replay;
use mindfield_scenario::{Moves, Simulation};

use super::pilot::Command;
use super::player::Player;

/// How often a game looks at its pages between two ticks.
const NAP: Duration = Duration::from_millis(3);

/// Why the clock is not running, though every page is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hold {
    /// An engagement has yet to begin.
    Start,
    Pause,
}

/// A game in progress.
pub struct Game {
    simulation: Simulation,
    title: String,
    players: Vec<Player>,
    moves: Moves,
    hold: Option<Hold>,
    has_quit: bool,
}

impl Game {
    /// Serves a page for each of the agents with these names, in a simulation that has not begun.
    pub fn new(mut simulation: Simulation, title: &str, names: &[String]) -> Result<Self, Diagnostic> {
        let mut players = Vec::new();
        for name in names {
            let agent = simulation.player_called(name)?;
            if simulation.is_controlled(agent) {
                let message = format!("`{}` is given twice", simulation.agents()[agent].name());
                return Err(Diagnostic::error("live::player", message).with_help("give each player their own agent"));
            }
            players.push(Player::join(&mut simulation, agent)?);
        }
        let moves = Moves { players: players.iter().map(|player| player.name.clone()).collect(), orders: Vec::new() };
        Ok(Self { simulation, title: title.to_owned(), players, moves, hold: Some(Hold::Start), has_quit: false })
    }

    /// Each player's agent, and the address of their page. Each address has a secret of its own.
    pub fn addresses(&self) -> impl Iterator<Item = (&str, String)> {
        self.players.iter().map(|player| (player.name.as_str(), player.server.address()))
    }

    /// The simulation as it stands.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The orders so far.
    pub fn moves(&self) -> &Moves {
        &self.moves
    }

    /// Plays until the trial is over, a player ends the game, or `is_stopped` says so.
    pub fn play(&mut self, is_stopped: impl Fn() -> bool) -> Result<(), Diagnostic> {
        let (mut due, mut engagement) = (Instant::now(), None);
        while !self.simulation.is_over() && !self.has_quit && !is_stopped() {
            // Between two engagements, this starts the next.
            self.simulation.perceived(self.players[0].agent())?;
            if engagement.replace(self.simulation.engagement()) != Some(self.simulation.engagement()) {
                self.hold = Some(Hold::Start);
                self.players.iter_mut().try_for_each(|player| player.enter(&mut self.simulation, &self.title))?;
            }
            self.players.iter_mut().try_for_each(|player| player.perceive(&mut self.simulation))?;
            // With every player down there is nothing to see, so the rest is not waited for.
            if self.players.iter().any(|player| self.simulation.is_up(player.agent())) {
                let tick = Duration::from_secs_f64(self.simulation.tick());
                while !(self.listen() && Instant::now() + self.lead(tick) >= due) {
                    if self.has_quit || is_stopped() {
                        return Ok(());
                    }
                    std::thread::sleep(NAP);
                }
                // A tick that comes late is not made up for, or the game would race after a pause.
                due = (due + tick).max(Instant::now() + tick / 2);
            }
            for (place, player) in self.players.iter_mut().enumerate() {
                let orders = player.act(&mut self.simulation);
                self.moves.orders.extend(orders.map(|orders| (self.simulation.turn(), place, orders)));
            }
            self.simulation.step()?;
        }
        Ok(())
    }

    /// How early a tick may run, so that a new order shows sooner. The next is due no earlier for it.
    fn lead(&self, tick: Duration) -> Duration {
        if self.players.iter().any(Player::has_new_order) { tick / 2 } else { Duration::ZERO }
    }

    /// Takes the pages' commands, and says whether the next tick may run.
    fn listen(&mut self) -> bool {
        let is_awaited = |player: &&Player| !player.server.is_open() && self.simulation.is_up(player.agent());
        let absent: Vec<_> = self.players.iter().filter(is_awaited).map(|player| player.name.clone()).collect();
        for player in &mut self.players {
            for command in player.listen(&self.simulation, &self.title) {
                let was_held = self.hold.is_some() || !absent.is_empty();
                self.has_quit |= command == Command::Quit;
                self.hold = match (self.hold, &command) {
                    (None, Command::Pause) => Some(Hold::Pause),
                    (Some(Hold::Pause), Command::Pause) => None,
                    (Some(Hold::Start), _) if command.is_deliberate() && absent.is_empty() => None,
                    (hold, _) => hold,
                };
                // The click that starts a game is no shot, but one that sends the player somewhere counts.
                let is_first_move = command == Command::Go && self.hold.is_none() && absent.is_empty();
                if !was_held || is_first_move || matches!(command, Command::Steer(_)) {
                    player.take(&self.simulation, command);
                }
            }
        }
        let waiting = format!("Waiting for {} to open the page", absent.join(" and "));
        for player in &mut self.players {
            player.announce(match self.hold {
                _ if !absent.is_empty() => &waiting,
                Some(Hold::Start) => "Walk or click to begin",
                Some(Hold::Pause) => "Paused: press P to go on",
                None if !self.simulation.is_up(player.agent()) => "You are down",
                None => "",
            });
        }
        absent.is_empty() && self.hold.is_none() && !self.has_quit
    }

    /// Turns every page into the whole replay, and stops serving them.
    pub fn finish(self, replay: &Replay) {
        for player in self.players {
            player.server.send(format!(r#"{{"agent":{},"replay":{}}}"#, player.agent(), replay.json()));
        }
    }
}
