//! The engine's bodies as a simulation knows them: reports become percepts, and orders become replies.
//!
//! Invariant: a report that is refused changes nothing, so the engine may mend it and send it again.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use mindfield_embodied::{Attack, Orders, OwnBody, Percepts, Sighting, Sound};
use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_runtime::Seed;
use mindfield_world::{DoorId, FireMode, Vec2, wrap_angle};

use super::json::bad_field;
use super::pilot::Pilot;
use super::reply::{Fire, Reply};
use super::report::{Id, Report, Seen};
use crate::simulation::{Given, Simulation};

/// One mind's body.
#[derive(Clone, Default)]
struct Body {
    pilot: Pilot,
    /// What it was last reported to perceive.
    percepts: Option<Percepts>,
    digest: u32,
}

/// Which agent stands for each of the engine's figures, with the one that was seen longest ago first.
#[derive(Clone, Default)]
struct Names(IndexMap<(String, Id), usize>);

impl Names {
    /// The agent that a sighting is of. Of the latest figures, `in_view` must keep their agents.
    fn agent(
        &mut self,
        seen: &Seen,
        simulation: &Simulation,
        in_view: usize,
    ) -> Result<usize, (&'static str, String, String)> {
        let agents = simulation.agents();
        let Some(group) = &seen.group else {
            let (Id::Name(name), help) = (&seen.id, "give its `group` too, such as \"enemy\", or an agent's name")
            else {
                return Err(("group", "it is missing".to_owned(), "give a group, such as \"enemy\"".to_owned()));
            };
            return simulation.agent_called(name).ok_or(("id", format!("there is no agent `{name}`"), help.to_owned()));
        };
        let key = (group.to_lowercase(), seen.id.clone());
        let agent = self.0.shift_remove(&key).map(Ok).unwrap_or_else(|| {
            let is_mindless = |agent: &usize| agents[*agent].template().sources().is_empty();
            let open = || (0..agents.len()).filter(is_mindless);
            let mut members = open().filter(|agent| agents[*agent].group().eq_ignore_ascii_case(group)).peekable();
            if members.peek().is_none() {
                let mut groups: Vec<_> = open().map(|agent| agents[agent].group()).collect();
                groups.dedup();
                let help = did_you_mean(group, &groups, &format!("choose from: {}", groups.join(", ")));
                return Err(("group", format!("there is no group `{group}` without rules"), help));
            }
            if let Some(unused) = members.find(|agent| !self.0.values().any(|used| used == agent)) {
                return Ok(unused);
            }
            let stalest = self.0.keys().take(self.0.len().saturating_sub(in_view)).position(|(own, _)| *own == key.0);
            stalest.and_then(|index| self.0.shift_remove_index(index)).map(|(_, agent)| agent).ok_or_else(|| {
                let help = "raise `others`, or in a scenario the group's `count`".to_owned();
                ("group", format!("more of `{group}` are in view than it has members"), help)
            })
        })?;
        self.0.insert(key, agent);
        Ok(agent)
    }

    fn id(&self, agent: usize, simulation: &Simulation) -> Id {
        let known = self.0.iter().find(|(_, own)| **own == agent).map(|((_, id), _)| id.clone());
        known.unwrap_or_else(|| Id::Name(simulation.agents()[agent].name().to_owned()))
    }
}

#[derive(Clone, Default)]
pub(super) struct Bodies {
    bodies: BTreeMap<usize, Body>,
    names: Names,
    /// The agents that reported in this tick, in the engine's order.
    reporting: Vec<usize>,
    are_last: bool,
}

impl Bodies {
    /// Gives the simulation the percepts of its next tick.
    pub fn take_in(&mut self, simulation: &mut Simulation, reports: &[Report]) -> Result<(), Diagnostic> {
        let (mut names, mut all) = (self.names.clone(), Vec::<(usize, bool, Given)>::new());
        let mut in_view = HashSet::new();
        for (place, report) in reports.iter().enumerate() {
            let mut read = || {
                report.check(simulation.ground().map().doors().len())?;
                let agent = reporter(report, simulation)?;
                if all.iter().any(|(other, ..)| *other == agent) {
                    return Err(bad_field("agent", "this agent is reported twice", "give each one report in a tick"));
                }
                let (mut sightings, mut present) = (Vec::new(), HashSet::from([agent]));
                for (index, seen) in report.sightings.iter().enumerate() {
                    let other = names.agent(seen, simulation, in_view.len());
                    let other = other
                        .map_err(|(key, cause, help)| bad_field(&format!("sightings[{index}].{key}"), cause, help))?;
                    if !present.insert(other) {
                        let help = "list each figure once, and leave out the body itself";
                        return Err(bad_field(&format!("sightings[{index}].id"), "it is already in this report", help));
                    }
                    in_view.extend(seen.group.is_some().then_some(other));
                    sightings.push(sighting(other, seen));
                }
                sightings.sort_by_key(|sighting| sighting.agent);
                let percepts = Percepts { sightings, ..self.percepts(agent, report, simulation) };
                Ok((agent, !report.fallen, Given { percepts, has_messages: report.messages.is_some() }))
            };
            let given = read().map_err(|mut fault: Diagnostic| {
                if reports.len() > 1 {
                    fault.message = fault.message.replacen('`', &format!("`[{place}]."), 1);
                }
                fault
            })?;
            all.push(given);
        }
        (self.names, self.reporting) = (names, all.iter().map(|(agent, ..)| *agent).collect());
        for (agent, _, given) in &all {
            self.bodies.entry(*agent).or_default().percepts = Some(given.percepts.clone());
        }
        self.are_last = Report::are_last(reports);
        simulation.give_percepts(all);
        Ok(())
    }

    /// A report's percepts but for its sightings, with what it leaves out filled in.
    fn percepts(&self, agent: usize, report: &Report, simulation: &Simulation) -> Percepts {
        let (fresh, mirror) = (Body::default(), &simulation.world().bodies()[agent]);
        let Body { pilot, percepts: last, .. } = self.bodies.get(&agent).unwrap_or(&fresh);
        let position = Vec2::from(report.position);
        let moved = last.as_ref().map_or(Vec2::ZERO, |last| position - last.own.position);
        let own = OwnBody {
            position,
            heading: if report.heading.abs() > std::f32::consts::PI {
                wrap_angle(report.heading)
            } else {
                report.heading
            },
            velocity: report.velocity.map_or(moved / simulation.tick() as f32, Vec2::from),
            stance: report.stance.unwrap_or(if last.is_some() { pilot.stance } else { mirror.stance }),
            strain: [report.suppression, report.injury, report.fatigue],
            ammunition: report.ammunition.unwrap_or(mirror.ammunition),
            grenades: report.grenades.unwrap_or(mirror.grenades),
            speed_factor: mirror.speed_factor,
            motion: report.motion.unwrap_or(pilot.motion),
            facing: report.facing.unwrap_or(pilot.facing),
            weapon_busy: report.weapon_busy.unwrap_or(pilot.weapon_is_busy()),
        };
        let sounds = report.sounds.iter().map(|heard| Sound {
            kind: heard.kind,
            source: heard.source as usize,
            friend: heard.friend,
            position: heard.position.into(),
            range: heard.range.unwrap_or(position.distance(heard.position.into())),
            loudness: heard.loudness.unwrap_or(1.0),
            muffled: heard.muffled,
        });
        let mut screening_doors: Vec<_> = report.screening_doors.iter().copied().map(DoorId).collect();
        screening_doors.sort_unstable();
        Percepts {
            own,
            refusals: report.refusals.unwrap_or(pilot.refusals),
            sounds: sounds.collect(),
            doors: report.doors.iter().map(|(door, open)| (DoorId(*door), *open)).collect(),
            screening_doors,
            messages: report.messages.clone().unwrap_or_default(),
            ..Percepts::default()
        }
    }

    /// The replies of the minds that have just run, in the order of their reports.
    pub fn answer(&mut self, simulation: &mut Simulation) -> Vec<Reply> {
        let mut given: BTreeMap<_, _> = simulation.take_remote_orders().into_iter().collect();
        for (agent, orders) in &given {
            orders.message.iter().for_each(|message| simulation.pass_on(*agent, message.clone()));
        }
        let reporting = self.reporting.clone();
        reporting
            .into_iter()
            .map(|agent| self.reply(agent, given.remove(&agent).unwrap_or_default(), simulation))
            .collect()
    }

    fn reply(&mut self, agent: usize, mut orders: Orders, simulation: &mut Simulation) -> Reply {
        let is_last = self.are_last;
        let Body { pilot, percepts, digest } = self.bodies.entry(agent).or_default();
        if is_last || !simulation.is_up(agent) {
            *pilot = Pilot::default();
        }
        let (percepts, kind) = (percepts.get_or_insert_default(), &simulation.world().bodies()[agent].kind);
        let steering = pilot.steer(&orders, percepts, (simulation.ground().map(), kind), simulation.tick() as f32);
        let (mut fire, mut throw, mut target) = (None, None, None);
        let mirror = simulation.world_mut().body_mut(mindfield_world::BodyId(agent as u32));
        match steering.attack {
            Some(Attack::Fire { at, agent: other, mode }) => {
                mirror.ammunition = mirror.ammunition.saturating_sub(1);
                simulation.note_shot(agent, at, mode == FireMode::Aimed);
                fire = Some(Fire { at: at.to_array(), target: other.map(|it| self.names.id(it, simulation)), mode });
            }
            Some(Attack::Throw { at }) => {
                (mirror.grenades, throw) = (mirror.grenades.saturating_sub(1), Some(at.to_array()))
            }
            None => {}
        }
        // An agent's index means nothing to the engine.
        if let Some(Attack::Fire { agent: other, .. }) = &mut orders.attack {
            target = other.take().map(|other| self.names.id(other, simulation));
        }
        if !orders.is_empty() {
            *digest = Seed((*digest).into()).of(&serde_json::json!(orders).to_string()).0 as u32;
        }
        Reply {
            agent: simulation.agents()[agent].name().to_owned(),
            walk: steering.walk,
            heading: steering.heading,
            fire,
            throw,
            stance: pilot.stance,
            doors: steering.doors,
            orders,
            target,
            warnings: Vec::new(),
        }
    }

    /// For each report of this tick, a digest of all that its mind has ordered so far.
    pub fn digests(&self) -> impl Iterator<Item = u32> {
        self.reporting.iter().map(|agent| self.bodies[agent].digest)
    }
}

/// The agent that a report is of.
fn reporter(report: &Report, simulation: &Simulation) -> Result<usize, Diagnostic> {
    let agents = simulation.agents();
    let minds = || (0..agents.len()).filter(|agent| !agents[*agent].template().sources().is_empty());
    let found = match &report.agent {
        Some(name) => simulation.agent_called(name),
        None => minds().next().filter(|_| minds().nth(1).is_none()),
    };
    found.ok_or_else(|| {
        let names: Vec<_> = minds().take(40).map(|agent| agents[agent].name()).collect();
        let cause =
            report.agent.as_ref().map_or("it is missing".to_owned(), |name| format!("there is no agent `{name}`"));
        bad_field("agent", cause, format!("choose from: {}", names.join(", ")))
    })
}

fn sighting(agent: usize, seen: &Seen) -> Sighting {
    Sighting {
        agent,
        position: seen.position.into(),
        velocity: seen.velocity.into(),
        heading: seen.heading,
        stance: seen.stance.unwrap_or_default(),
        up: !seen.fallen,
        in_view: !seen.linked,
    }
}
