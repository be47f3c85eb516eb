//! One agent on its way in a style: the imitator's steps become orders to its body.
//!
//! The imitator is always told where the body really is, so a body that is tired, hurt or held up is not misled.

use std::sync::Arc;

use mindfield_anticipation::style::{Imitator, Styles};
use mindfield_embodied::{Movement, Situation, stream};
use mindfield_grammar::Diagnostic;
use mindfield_world::{Map, Pace, Vec2};
use rand::Rng;

use super::buffer::{Order, StyleModule};
use crate::plane::{in_plane, on_map};
use crate::simulation::Simulation;

/// Absorbs rounding in seconds.
const INSTANT: f64 = 1e-6;
/// Metres within which an imitator has nothing left to do.
const UPON: f32 = 0.06;

/// An agent that imitates, and its latest trip.
#[derive(Clone)]
pub(super) struct Mover {
    agent: usize,
    imitator: Imitator,
    interval: f64,
    alpha: f64,
    /// The style, as an index into the learned ones.
    pub style: usize,
    goal: Vec2,
    within: f32,
    /// When the next step is to be chosen; `None` once the trip is over.
    due: Option<f64>,
    /// When the trip began, and when it reached its goal.
    pub began: f64,
    pub arrived: Option<f64>,
}

impl Mover {
    /// Begins a trip. In the same style and at the same weight as the last, it is the same individual who goes on.
    pub fn set_out(
        last: Option<Box<Self>>,
        styles: &Arc<Styles>,
        order: Order,
        alpha: f64,
        agent: usize,
        simulation: &mut Simulation,
    ) -> Result<Self, Diagnostic> {
        let seed = simulation.seed().of("style").of(simulation.agents()[agent].name());
        let style = order.style.unwrap_or_else(|| stream(seed.of("own")).random_range(0..styles.styles().len()));
        let imitator = match last.filter(|last| (last.style, last.alpha) == (style, alpha)) {
            Some(last) => last.imitator,
            None => Imitator::new(Arc::clone(styles), &styles.styles()[style].name, alpha, seed.0)?,
        };
        let (began, interval, within) = (simulation.time(), styles.interval(), order.within.max(UPON));
        let mut mover = Self {
            agent,
            imitator,
            interval,
            alpha,
            style,
            goal: order.goal,
            within,
            due: Some(began),
            began,
            arrived: None,
        };
        let (map, radius) = mover.surroundings(simulation);
        if mover.plan(&map, simulation.position(agent), radius).is_none() {
            mover.finish(simulation, false);
        }
        Ok(mover)
    }

    /// Orders the next step, if one is due.
    pub fn steer(&mut self, simulation: &mut Simulation) {
        if !StyleModule::has_legs(&simulation.agents()[self.agent]) || !simulation.is_up(self.agent) {
            self.due = None;
        }
        let (now, tick) = (simulation.time(), simulation.tick());
        let Some(mut due) = self.due.filter(|due| *due <= now + INSTANT) else { return };
        let (here, (map, radius)) = (simulation.position(self.agent), self.surroundings(simulation));
        let mut next = Some(here);
        // A tick that is longer than a step takes several steps at once.
        while due <= now + INSTANT {
            next = next.and_then(|from| self.step(&map, from, radius));
            due += self.interval;
        }
        self.due = Some(due);
        let seconds = ((due - now) / tick - INSTANT).ceil() * tick;
        let pace = |next: Vec2| Pace::Speed(here.distance(next) / seconds as f32);
        let Some(goal) = next else { return self.finish(simulation, false) };
        let movement = if goal == here { Movement::Stop } else { Movement::GoTo { goal, pace: pace(goal) } };
        mindfield_embodied::steer_legs(simulation.agents_mut()[self.agent].session_mut(), movement);
    }

    /// Notices an arrival, or a step that the body could not take.
    pub fn review(&mut self, simulation: &mut Simulation) {
        let is_there = self.due.is_some() && simulation.position(self.agent).distance(self.goal) <= self.within;
        let agent = &simulation.agents()[self.agent];
        if (is_there || agent.refusals.movement.is_some()) && StyleModule::has_legs(agent) {
            self.finish(simulation, is_there);
        }
    }

    /// The map that the agent goes by, and its body's radius.
    fn surroundings(&self, simulation: &Simulation) -> (Arc<Map>, f32) {
        let situation = Situation::of(simulation.agents()[self.agent].session());
        (Arc::clone(situation.ground.map()), situation.kind_of(self.agent).radius)
    }

    fn plan(&mut self, map: &Map, from: Vec2, radius: f32) -> Option<()> {
        let route = map.route(from, self.goal, radius)?;
        // A goal in a wall stands for the nearest free point.
        self.goal = *route.points.last()?;
        self.imitator.go(&route.points[1..].iter().copied().map(in_plane).collect::<Vec<_>>());
        Some(())
    }

    fn step(&mut self, map: &Map, from: Vec2, radius: f32) -> Option<Vec2> {
        if from.distance(self.goal) <= self.within {
            return Some(from);
        }
        let clear = |a, b| map.can_walk(on_map(a), on_map(b), radius);
        // Making way for someone can put a wall between the body and its next waypoint.
        let next = self.imitator.step(in_plane(from), clear).or_else(|| {
            self.plan(map, from, radius)?;
            self.imitator.step(in_plane(from), clear)
        });
        // A body that is pressed against a wall has no clear line at all, but the world can route it.
        let onward = || Some(from.move_towards(map.route(from, self.goal, radius)?.points[1], radius));
        next.map(on_map).or_else(onward)
    }

    fn finish(&mut self, simulation: &mut Simulation, arrived: bool) {
        (self.due, self.arrived) = (None, arrived.then(|| simulation.time()));
        StyleModule::finish(&mut simulation.agents_mut()[self.agent], arrived);
    }
}
