//! One player of a game: their page, their controls, and what they are told.
//!
//! Invariant: until the game is over, a page is sent only the map, its own side's names and signals, and what its agent
//! perceives.

use std::time::Duration;

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;
use mindfield_scenario::recording::MapView;
use mindfield_scenario::{Attack, Message, Orders, Perceived, Simulation};
use mindfield_world::Vec2;
use serde_json::json;

use super::pilot::{Command, Footing, Pilot};
use super::server::{Event, Server};
use super::signals::vocabulary;

pub(super) struct Player {
    pub name: String,
    pub server: Server,
    agent: usize,
    pilot: Pilot,
    perceived: Perceived,
    /// Which doors it last saw open.
    doors: Vec<bool>,
    /// What the page has yet to be told.
    messages: Vec<String>,
    remark: Option<String>,
    /// Where the last shot was aimed.
    target: Option<Vec2>,
    banner: Option<String>,
}

/// A message as who sent it, how, and what it says.
fn in_words(message: &Message, sender: &str) -> String {
    let said = message.facts.0.iter().filter(|(slot, _)| !["from", "how", "to"].contains(&slot.as_str()));
    let said = said.map(|(slot, value)| if slot == "message" { value.to_string() } else { format!("{slot} {value}") });
    let sender = message.facts.get("from").map_or(sender.to_owned(), ToString::to_string);
    format!("{sender}: {}", said.collect::<Vec<_>>().join(", "))
}

impl Player {
    /// Takes an agent over, and serves its page.
    pub fn join(simulation: &mut Simulation, agent: usize) -> Result<Self, Diagnostic> {
        simulation.control(agent);
        let (name, server) =
            (simulation.agents()[agent].name().to_owned(), Server::start(mindfield_pages::live_page("game"))?);
        let (pilot, perceived, doors, messages, remark, target, banner) = Default::default();
        Ok(Self { name, server, agent, pilot, perceived, doors, messages, remark, target, banner })
    }

    pub fn agent(&self) -> usize {
        self.agent
    }

    /// Starts an engagement.
    pub fn enter(&mut self, simulation: &mut Simulation, title: &str) -> Result<(), Diagnostic> {
        self.agent = simulation.player_called(&self.name)?;
        self.doors = simulation.ground().map().doors().iter().map(|door| door.open).collect();
        (self.pilot, self.target) = Default::default();
        self.brief(simulation, title);
        Ok(())
    }

    fn brief(&mut self, simulation: &Simulation, title: &str) {
        let (kind, side) = (&simulation.world().bodies()[self.agent].kind, simulation.agents()[self.agent].side());
        let team = simulation.agents().iter().enumerate().filter(|(_, other)| other.side() == side);
        let map = MapView::for_side(simulation, side);
        let briefing = json!({
            "title": title, "map": map, "tick": simulation.tick(), "signals": vocabulary(simulation, self.agent),
            "team": team.map(|(index, other)| (index, other.name())).collect::<IndexMap<_, _>>(),
            "own": {
                "name": self.name, "radius": kind.radius, "field_of_view": kind.field_of_view,
                "sight_range": kind.sight_range, "flies": kind.flies,
            },
        });
        self.server.send(json!({ "briefing": briefing }).to_string());
        self.banner = None;
    }

    /// Takes in the tick that starts now, and sends it to the page.
    pub fn perceive(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let rounds = self.perceived.percepts.own.ammunition;
        self.perceived = simulation.perceived(self.agent)?.clone();
        let percepts = &self.perceived.percepts;
        percepts.doors.iter().for_each(|(door, open)| self.doors[door.index()] = *open);
        self.messages.extend(percepts.messages.iter().map(|message| in_words(message, "orders")));
        let refusal = percepts.refusals.attack.or(percepts.refusals.door).or(percepts.refusals.movement);
        self.remark = refusal.map(|refusal| refusal.to_string()).or(self.remark.take());
        self.show(simulation, self.target.filter(|_| percepts.own.ammunition < rounds));
        Ok(())
    }

    fn show(&mut self, simulation: &Simulation, fired_at: Option<Vec2>) {
        let turn = json!({
            "time": simulation.time(), "up": simulation.is_up(self.agent), "doors": self.doors,
            "percepts": self.perceived.percepts, "relations": self.perceived.relations,
            "messages": std::mem::take(&mut self.messages), "remark": self.remark.take(),
            "fired_at": fired_at.map(|at| at.to_array()),
        });
        self.server.send(json!({ "turn": turn }).to_string());
    }

    /// Shows a line over the map, or with empty text none.
    pub fn announce(&mut self, text: &str) {
        if self.banner.as_deref() != Some(text) {
            self.server.send(json!({ "banner": self.banner.insert(text.to_owned()) }).to_string());
        }
    }

    /// Takes what the page has sent, and gives the commands among it.
    pub fn listen(&mut self, simulation: &Simulation, title: &str) -> Vec<Command> {
        let mut commands = Vec::new();
        while let Some(event) = self.server.receive(Duration::ZERO) {
            match event {
                Event::Opened => {
                    self.pilot.release();
                    self.brief(simulation, title);
                    self.show(simulation, None);
                }
                Event::Message(text) => commands.extend(serde_json::from_str::<Command>(&text)),
            }
        }
        commands
    }

    fn with_footing<T>(&mut self, simulation: &Simulation, work: impl FnOnce(&mut Pilot, &Footing) -> T) -> T {
        let (kind, own) = (&simulation.world().bodies()[self.agent].kind, self.perceived.percepts.own);
        let (map, pace) = (simulation.ground().map(), kind.run_speed * simulation.tick() as f32);
        work(&mut self.pilot, &Footing { own, radius: kind.radius, pace, map, doors: &self.doors })
    }

    pub fn take(&mut self, simulation: &Simulation, command: Command) {
        let refusal = self.with_footing(simulation, |pilot, footing| pilot.take(command, footing)).err();
        self.remark = refusal.or(self.remark.take());
    }

    pub fn has_new_order(&self) -> bool {
        self.pilot.has_new_order()
    }

    /// Hands the simulation this tick's orders, and gives them if it took any.
    pub fn act(&mut self, simulation: &mut Simulation) -> Option<Orders> {
        let orders = self.with_footing(simulation, Pilot::orders);
        if orders.is_empty() || !simulation.is_up(self.agent) {
            return None;
        }
        if let Err(refusal) = simulation.order(self.agent, orders.clone()) {
            self.remark = Some(refusal.message.clone());
            return None;
        }
        if let Some(Attack::Fire { at, .. }) = orders.attack {
            self.target = Some(at);
        }
        self.messages.extend(orders.message.iter().map(|message| in_words(message, "you")));
        Some(orders)
    }
}
