//! A hypothesis as a small simulation: its minds persist, and its bodies snap to what was observed.

use std::sync::Arc;

use mindfield_anticipation::geometry::{Point, Vector};
use mindfield_embodied::{Facts, Senses, concerns_strangers};
use mindfield_grammar::Diagnostic;
use mindfield_world::{BodyId, UnitKind, Vec2, direction};

use crate::intent::prediction::{Evidence, warnings_of};
use crate::intent::settings::{Combination, Settings};
use crate::plane::{in_plane, on_map};
use crate::simulation::{Cast, Recruit, Simulation};

/// Seconds that minds get to act on a new goal before they are compared with anything.
const WARM_UP: f64 = 1.0;
/// Seconds that a hypothesis is run to see what formation its rules take up.
const FORMING_TIME: f64 = 30.0;

/// Where a group's units stand at the start of a rollout.
pub(super) struct Scene<'a> {
    pub settings: &'a Settings,
    pub evidence: &'a Evidence<'a>,
    pub kind: &'a Arc<UnitKind>,
    pub positions: Vec<Point>,
    /// The way that they face, in radians.
    pub course: f32,
}

/// What may differ between rollouts of one hypothesis.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Guess {
    /// The unit of the scene that has each rank.
    pub order: Vec<usize>,
    /// The value of each of [`Settings::estimates`].
    pub values: Vec<f64>,
}

/// The units of one hypothesis in order of rank, and after them any of the predicting side that they could notice.
#[derive(Clone)]
pub(super) struct Rollout {
    simulation: Simulation,
    /// The values of the varied slots that its minds have taken in.
    values: Option<Vec<f64>>,
}

impl Rollout {
    /// Fresh minds, whose goal has the slots of `aim` too.
    pub fn new(scene: &Scene, combination: &Combination, aim: &Facts) -> Result<Self, Diagnostic> {
        let settings = scene.settings;
        let mut cast = Cast::new(Arc::clone(&settings.ground), settings.seed.nth(scene.evidence.time.to_bits()));
        (cast.tick, cast.timings) = (settings.tick, settings.timings);
        let (theirs, ours) = (cast.side("observed"), cast.side("observing"));
        cast.set_hostile(theirs, ours);
        let goal = aim.0.iter().fold(combination.goal.clone(), |goal, (slot, value)| goal.with(slot, value.clone()));
        let free = |at: Vec2, kind: &UnitKind| settings.ground.map().nearest_free(at, kind.radius).unwrap_or(at);
        for (position, rank) in scene.positions.iter().zip(1..) {
            cast.recruits.push(Recruit {
                position: free(on_map(*position), scene.kind),
                side: theirs,
                goal: Some(goal.clone()).filter(|goal| !goal.0.is_empty()),
                memories: combination.memories.clone(),
                parameters: combination.parameters.clone(),
                senses: Senses { linked: true, ..Senses::default() },
                ..Recruit::new(&format!("observed-{rank}"), "observed", scene.kind.clone(), combination.mind.clone())
            });
        }
        let mut given = std::iter::once(&goal).chain(&combination.memories).flat_map(Facts::words);
        let notices_strangers = combination.mind.needs.senses.sight || given.any(concerns_strangers);
        for own in settings.own.iter().filter(|_| notices_strangers) {
            cast.recruits.push(Recruit {
                position: free((scene.evidence.own)(own.agent).0, &own.kind),
                side: ours,
                ..Recruit::new(&own.name, "observing", own.kind.clone(), settings.idle.clone())
            });
        }
        Ok(Self { simulation: cast.build()?, values: None })
    }

    /// What its minds have warned of.
    pub fn warnings(&self) -> impl Iterator<Item = (String, &'static str)> {
        warnings_of(&self.simulation)
    }

    fn snap(&mut self, scene: &Scene, guess: &Guess) {
        let units = guess.order.iter().map(|unit| (on_map(scene.positions[*unit]), scene.course, true));
        let own = scene.settings.own.iter().map(|own| (scene.evidence.own)(own.agent));
        for (agent, (position, heading, is_up)) in (0..self.simulation.agents().len()).zip(units.chain(own)) {
            self.simulation.place(agent, position, heading);
            // What wore a body down in the last rollout never happened.
            let body = self.simulation.world_mut().body_mut(BodyId(agent as u32));
            (body.health, body.fatigue, body.suppression) = (f32::from(is_up), 0.0, 0.0);
            body.speed_factor = guess.values[0] as f32;
        }
    }

    /// Runs on from the scene for at least `seconds`. Gives each unit's path, with a point for every tick.
    pub fn run(&mut self, scene: &Scene, guess: &Guess, seconds: f64) -> Result<Vec<Vec<Point>>, Diagnostic> {
        let (tick, values) = (scene.settings.tick, &guess.values[1..]);
        if self.values.as_deref() != Some(values) {
            self.values = Some(values.to_vec());
            let slots = scene.settings.varied.iter().zip(values);
            let goal = Facts(slots.map(|(slot, value)| (slot.clone(), (*value as f32).into())).collect());
            for agent in self.simulation.agents_mut()[..guess.order.len()].iter_mut().filter(|_| !values.is_empty()) {
                agent.give_goal(&goal);
            }
            self.snap(scene, guess);
            self.simulation.run_for(WARM_UP.max(2.0 * tick))?;
        }
        self.snap(scene, guess);
        let ticks = (seconds / tick - 1e-6).ceil() as usize;
        let mut paths = vec![Vec::new(); guess.order.len()];
        for step in 0..=ticks {
            if step > 0 {
                self.simulation.step()?;
            }
            for (rank, unit) in guess.order.iter().enumerate() {
                paths[*unit].push(in_plane(self.simulation.position(rank)));
            }
        }
        Ok(paths)
    }
}

/// The formation that a hypothesis's own rules bring its units into.
#[derive(Clone, Default)]
pub(super) struct Formation {
    /// For each rank, the offset ahead of and to the left of the leader.
    pub stations: Vec<Vector>,
    /// When to try again. A leader that has come to rest gives no sure direction, and one on the move does.
    pub again_at: f64,
}

impl Formation {
    pub fn run(mut rollout: Rollout, scene: &Scene, guess: &Guess) -> Result<Self, Diagnostic> {
        rollout.run(scene, guess, FORMING_TIME)?;
        let (simulation, leader) = (&rollout.simulation, &rollout.simulation.world().bodies()[0]);
        let station = |rank| direction(-leader.heading).rotate(simulation.position(rank) - leader.position());
        let stations = (0..guess.order.len()).map(|rank| in_plane(station(rank)).coords).collect();
        let is_sure = leader.velocity.length() > leader.kind.walk_speed / 2.0;
        Ok(Self { stations, again_at: if is_sure { f64::INFINITY } else { scene.evidence.time + FORMING_TIME } })
    }
}
