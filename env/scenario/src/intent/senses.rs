//! What a side perceives, gathered from the true world in steps: the one way in which that reaches the particles.
//!
//! Invariant: a [`Briefing`] holds only what the side's agents saw and heard, and their own minds and bodies. What a
//! reporter perceives is held back until it has sent a message by radio.

use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_world::{Body, BodyId, DoorId, Event, Sound, Vec2, World};

use super::settings::Settings;
use crate::simulation::{Member, Observation, Simulation};

/// Seconds after which a percept is too old to report, and a silent reporter is given up.
pub(super) const STALE: f64 = 12.0;
/// Metres before a door at which it must be in view for its state to be known.
const BEFORE_DOOR: f32 = 0.2;

/// One opponent, seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighted {
    pub unit: usize,
    pub seen: Observation,
    /// The standard deviation of the error in each coordinate.
    pub error: f32,
    /// Who saw it; nobody if the side sees everywhere.
    pub by: Option<usize>,
    /// Whether it is a reporter's, and others have told of it already.
    pub is_repeat: bool,
}

/// One sound that is not of the side's own making.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    /// It has no source.
    pub sound: Sound,
    pub by: usize,
    pub is_repeat: bool,
}

/// What some agents perceived in one step.
#[derive(Clone, Debug)]
pub(super) struct Percept {
    /// The step's end.
    pub time: f64,
    /// The latest of each opponent.
    pub sightings: Vec<Sighted>,
    pub noises: Vec<Noise>,
    /// The doors in view, and whether each is open.
    pub doors: Vec<(DoorId, bool)>,
    /// Those agents alone, among doors that are as the map has them unless in view. It tells what they would have
    /// seen and heard.
    pub watchers: World,
    /// Whether they looked in this step.
    pub has_looked: bool,
    pub reporter: Option<usize>,
}

impl Percept {
    /// Whether anything of the opponents was seen or heard.
    pub fn has_news(&self) -> bool {
        !self.sightings.is_empty() || !self.noises.is_empty()
    }

    /// Whether someone who stood at a point would have been seen.
    pub fn shows(&self, point: Vec2) -> bool {
        self.has_looked && self.watchers.bodies().iter().any(|body| self.watchers.sees_point(body.id, point))
    }

    /// Whether a sound would have been heard.
    pub fn carries(&self, sound: &Sound) -> bool {
        self.watchers.bodies().iter().any(|body| self.watchers.hears(body.id, &anonymous(sound)).is_some())
    }
}

fn anonymous(sound: &Sound) -> Sound {
    Sound { source: BodyId(u32::MAX), ..*sound }
}

/// What reaches the predictor at the end of a step.
pub(super) struct Briefing {
    pub time: f64,
    /// Reports first, and each source's oldest first.
    pub percepts: Vec<Arc<Percept>>,
    /// Those of the side whose present state is known.
    pub members: Vec<Member>,
    /// The doors that the side has worked itself, and whether each is open.
    pub worked: Vec<(DoorId, bool)>,
}

/// Agents whose percepts arrive together: one reporter, or all the others.
#[derive(Clone, Default)]
struct Source {
    agents: Vec<usize>,
    reporter: Option<usize>,
    sightings: Vec<Sighted>,
    noises: Vec<Noise>,
    worked: Vec<(DoorId, bool)>,
    waiting: VecDeque<Arc<Percept>>,
    /// How many messages the reporter had sent by radio at the last step.
    radioed: u32,
}

/// One side's senses.
#[derive(Clone)]
pub(super) struct Senses {
    /// The first is the one without a reporter.
    sources: Vec<Source>,
    steps: usize,
}

impl Senses {
    pub fn new(settings: &Settings) -> Self {
        let reporters = &settings.prior.reporters;
        let others = settings.own.iter().map(|own| own.agent).filter(|agent| !reporters.contains(agent));
        let alone = |agent: &usize| Source { agents: vec![*agent], reporter: Some(*agent), ..Source::default() };
        let direct = Source { agents: others.collect(), ..Source::default() };
        Self { sources: [direct].into_iter().chain(reporters.iter().map(alone)).collect(), steps: 0 }
    }

    /// Takes in the tick that has just ended, or the start. Gives a briefing if a step ends with it.
    pub fn gather(&mut self, settings: &Settings, simulation: &Simulation) -> Option<Briefing> {
        self.look(settings, simulation);
        self.listen(settings, simulation.world());
        let time = simulation.time();
        if time + 1e-6 < self.steps as f64 * settings.prior.step {
            return None;
        }
        let mut briefing = Briefing { time, percepts: Vec::new(), members: Vec::new(), worked: Vec::new() };
        for source in self.sources.iter_mut().rev() {
            source.close_step(settings, simulation);
            let mut until = time;
            if let Some(reporter) = source.reporter.filter(|_| self.steps > 0) {
                let radioed = simulation.agents()[reporter].tally.radioed;
                if std::mem::replace(&mut source.radioed, radioed) == radioed {
                    continue;
                }
                until -= f64::from(simulation.timings().radio) / 1e3;
            }
            let told = std::iter::from_fn(|| source.waiting.pop_front_if(|percept| percept.time <= until + 1e-6));
            briefing.percepts.extend(told);
            briefing.members.extend(source.agents.iter().map(|agent| simulation.member(*agent)));
            briefing.worked.append(&mut source.worked);
        }
        self.steps += 1;
        Some(briefing)
    }

    fn look(&mut self, settings: &Settings, simulation: &Simulation) {
        for side in settings.coarse.into_iter().chain([settings.side]) {
            let Some(record) = simulation.observations(side) else { continue };
            let (watch, is_coarse) = (record.watch(), side != settings.side);
            for (agent, seen) in record.fresh() {
                let Some(unit) = settings.unit_of(agent) else { continue };
                let sighted = Sighted { unit, seen, error: watch.variance().sqrt() as f32, by: None, is_repeat: false };
                if watch.everywhere || is_coarse {
                    self.sources[0].note(sighted);
                    continue;
                }
                let sees = |own: &usize| simulation.world().sees(BodyId(*own as u32), BodyId(agent as u32));
                let mut is_repeat = false;
                for source in &mut self.sources {
                    if let Some(by) = source.agents.iter().copied().find(sees) {
                        source.note(Sighted { by: Some(by), is_repeat, ..sighted });
                        is_repeat |= source.reporter.is_none();
                    }
                }
            }
        }
    }

    fn listen(&mut self, settings: &Settings, world: &World) {
        for sound in world.sounds().iter().filter(|sound| usize::from(world.body(sound.source).side) != settings.side) {
            let hears = |own: &usize| world.hears(BodyId(*own as u32), sound).is_some();
            let mut is_repeat = false;
            for source in &mut self.sources {
                if let Some(by) = source.agents.iter().copied().find(hears) {
                    source.noises.push(Noise { sound: anonymous(sound), by, is_repeat });
                    is_repeat |= source.reporter.is_none();
                }
            }
        }
        for event in world.events() {
            if let Event::Door { door, by, open } = *event
                && let Some(source) = self.sources.iter_mut().find(|source| source.agents.contains(&by.index()))
            {
                source.worked.push((door, open));
            }
        }
    }
}

impl Source {
    fn note(&mut self, sighted: Sighted) {
        match self.sightings.iter_mut().find(|known| known.unit == sighted.unit) {
            Some(known) if sighted.error <= known.error => *known = sighted,
            Some(_) => {}
            None => self.sightings.push(sighted),
        }
    }

    /// Makes a percept of what has been noted.
    fn close_step(&mut self, settings: &Settings, simulation: &Simulation) {
        let (world, time) = (simulation.world(), simulation.time());
        let bodies = || self.agents.iter().map(|agent| &world.bodies()[*agent]).filter(|body| body.alive());
        let mut watchers = World::new(Arc::clone(world.map()), 0);
        for body in bodies() {
            if let Ok(id) = watchers.spawn(Arc::clone(&body.kind), body.side, body.position(), body.heading) {
                watchers.set_stance(id, body.stance);
            }
        }
        let mut doors = Vec::new();
        for (door, id) in world.map().doors().iter().zip((0..).map(DoorId)) {
            let sees =
                |body: &Body| world.sees_point(body.id, door.span.middle().move_towards(body.position(), BEFORE_DOOR));
            if bodies().any(sees) {
                doors.push((id, world.door_open(id)));
                watchers.put_door(id, world.door_open(id));
            }
        }
        let looked_at = simulation.observations(settings.side).and_then(|record| record.taken_at());
        let (sightings, noises) = (std::mem::take(&mut self.sightings), std::mem::take(&mut self.noises));
        let has_looked = looked_at.is_some_and(|then| time - then < settings.prior.step - 1e-6);
        let percept = Percept { time, sightings, noises, doors, watchers, has_looked, reporter: self.reporter };
        self.waiting.pop_front_if(|oldest| time - oldest.time > STALE);
        self.waiting.push_back(Arc::new(percept));
    }
}
