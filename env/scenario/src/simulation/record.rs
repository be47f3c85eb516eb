//! Gathering a [`Recording`] while a simulation runs. Recording never changes the run.

use std::collections::HashSet;

use mindfield_embodied::{Facts, Message, Place, symbol_of};
use mindfield_runtime::Symbol;
use mindfield_world::{Event, FireMode, Stance};

use super::recorder::{MindRecorder, Recorder};
use super::state::Simulation;
use crate::recording::{Action, AgentView, Frame, MapView, Point, RecordedEvent, Recording, VERSION, rules};

/// Past this many poses, every second frame is dropped.
const MAX_POSES: usize = 300_000;
/// The most minds that are recorded, and the most buffer changes and firings of all of them together.
const MAX_MINDS: usize = 32;
const MAX_ENTRIES: usize = 200_000;
/// The buffers whose requests are orders.
const ACTING: &[Symbol] = &[Symbol::of("BODY"), Symbol::of("WEAPON"), Symbol::of("SIGNAL")];

impl Simulation {
    /// Starts recording. In a trial of several engagements, each starts the recording afresh.
    pub fn record(&mut self) {
        self.record_minds(&[]);
    }

    /// As [`Self::record`], with only these agents' minds, which share the room. With none, it takes all, or an even
    /// sample of a crowd.
    pub fn record_minds(&mut self, minds: &[usize]) {
        self.recorder = Some(Box::new(Recorder { asked_for: minds.to_vec(), ..Recorder::default() }));
        let count = self.agents().len();
        let sample: Vec<_> = (0..count).step_by(count.div_ceil(MAX_MINDS).max(1)).collect();
        let minds = if minds.is_empty() { &sample } else { minds };
        let room = MAX_ENTRIES / minds.len().max(1);
        for (index, agent) in self.agents_mut().iter_mut().enumerate() {
            agent.recorder = minds.contains(&index).then(|| Box::new(MindRecorder::new(room, ACTING)));
        }
        self.record_frame();
    }

    /// Whether [`Self::record`] has been called.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    fn frame(&self) -> Frame {
        let bodies = self.world().bodies().iter().map(|body| {
            let stance = [Stance::Standing, Stance::Crouching].iter().position(|own| *own == body.stance).unwrap_or(2);
            let health = if body.alive() { body.health.max(0.01) } else { 0.0 };
            [body.position().x, body.position().y, body.heading, health, body.suppression, stance as f32]
                .map(hundredths)
        });
        Frame { time: self.time(), bodies: bodies.collect() }
    }

    fn record_frame(&mut self) {
        let frame = self.frame();
        let Some(recorder) = &mut self.recorder else { return };
        if recorder.frames.len() * frame.bodies.len().max(1) > MAX_POSES {
            let all = std::mem::take(&mut recorder.frames);
            all.iter().step_by(2).for_each(|frame| _ = recorder.frames.push(frame.clone()));
            recorder.thinning += 1;
        }
        recorder.frames.push(frame);
    }

    pub(super) fn record_tick(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        for event in self.world().events() {
            let (by, action) = match *event {
                Event::Shot { shooter, from, to, mode, .. } => {
                    (shooter, Action::Shot { line: [point(from), point(to)], aimed: mode == FireMode::Aimed })
                }
                Event::Hit { by, victim, killed, .. } => (by, Action::Hit { victim: victim.index(), fatal: killed }),
                Event::Thrown { thrower, from, to } => (thrower, Action::Throw { line: [point(from), point(to)] }),
                Event::Blast { thrower, at, radius } => (thrower, Action::Blast { at: point(at), radius }),
                Event::Door { door, by, open } => (by, Action::Door { door: door.index(), open }),
                _ => continue,
            };
            recorder.events.push(RecordedEvent { time: self.time(), by: by.index(), action });
        }
        recorder.ticks += 1;
        let is_due = recorder.ticks.trailing_zeros() >= recorder.thinning;
        self.recorder = Some(recorder);
        if is_due {
            self.record_frame();
        }
    }

    pub(super) fn record_signal(&mut self, by: usize, to: Vec<usize>, message: &Message) {
        let time = self.time() + self.tick();
        let Some(recorder) = &mut self.recorder else { return };
        let how = message.facts.get("how").map(ToString::to_string).unwrap_or_default();
        let said = message.facts.0.iter().filter(|(slot, _)| !["from", "how", "to"].contains(&slot.as_str()));
        let text = Facts(said.cloned().collect()).to_string();
        recorder.events.push(RecordedEvent { time, by, action: Action::Signal { how, to, text } });
    }

    /// The run so far, if it is being recorded.
    pub fn recording(&self, title: &str) -> Option<Recording> {
        let recorder = self.recorder.as_ref()?;
        let agents = self.agents().iter().zip(self.world().bodies()).map(|(agent, body)| AgentView {
            name: agent.name().to_owned(),
            side: agent.side(),
            kind: body.kind.name.to_string(),
            radius: body.kind.radius,
            field_of_view: body.kind.field_of_view,
            sight_range: body.kind.sight_range,
            flies: body.kind.flies,
            rules: agent.template().sources().iter().map(|source| source.name().to_owned()).collect(),
            played: agent.controller.is_some(),
            mind: (agent.recorder.as_ref().filter(|_| agent.controller.is_none()))
                .map(|recorder| recorder.log(agent.session(), agent.epoch())),
        });
        let recorded = self.agents().iter().filter(|agent| agent.recorder.is_some());
        let earlier = recorder.frames.iter().filter(|frame| frame.time < self.time()).cloned();
        Some(Recording {
            version: VERSION,
            title: title.to_owned(),
            map: MapView::of(self),
            sides: self.sides().iter().map(|side| side.name.clone()).collect(),
            agents: agents.collect(),
            frames: earlier.chain([self.frame()]).collect(),
            events: recorder.events.iter().cloned().collect(),
            layers: self.running_extensions().flat_map(|extension| extension.replay(self)).collect(),
            metrics: self.metrics(),
            productions: rules::productions(recorded.flat_map(|agent| agent.template().sources())),
        })
    }
}

impl MapView {
    /// What one side may be shown of it at the start. A route is where someone will be, and so is a set of the scenario's
    /// places if another side starts at one of them.
    pub fn for_side(simulation: &Simulation, side: usize) -> Self {
        /// How near a place those stand who start at it, in metres.
        const AT: f32 = 3.0;
        let (ground, own) = (simulation.ground(), symbol_of(&simulation.sides()[side].name));
        let others = (0..simulation.agents().len()).filter(|&agent| simulation.agents()[agent].side() != side);
        let others: Vec<_> = others.map(|agent| simulation.position(agent)).collect();
        let is_secret = |place: &&Place| match place.side {
            Some(side) => side != own,
            None if ground.map().marks().get(&place.name) == Some(&place.position) => false,
            None => others.iter().any(|other| other.distance(place.position) < AT),
        };
        let secret: HashSet<_> = ground.places().values().filter(is_secret).map(|place| &place.set).collect();
        let mut map = Self { routes: Vec::new(), ..Self::of(simulation) };
        map.places
            .retain(|(name, _)| ground.places().get(&symbol_of(name)).is_some_and(|it| !secret.contains(&it.set)));
        map
    }

    /// The map of a simulation.
    pub fn of(simulation: &Simulation) -> Self {
        let (ground, map) = (simulation.ground(), simulation.ground().map());
        let ends = |segment: &mindfield_world::Segment| [point(segment.a), point(segment.b)];
        let outline = |corners: &[mindfield_world::Vec2]| corners.iter().copied().map(point).collect::<Vec<_>>();
        let places = ground.places().values().filter(|place| place.slots.get("route").is_none());
        let routes = ground.routes().values().map(|route| {
            let points = route.points.iter().chain(route.points.first().filter(|_| route.closed));
            (route.name.clone(), points.copied().map(point).collect())
        });
        let terrain = map.terrain_patches().iter().map(|(kind, patch)| (kind.name().to_owned(), outline(patch)));
        Self {
            bounds: [point(map.bounds().0), point(map.bounds().1)],
            frame: outline(&map.frame()),
            walls: map.walls().iter().map(ends).collect(),
            solids: map.solids().iter().map(|solid| outline(solid)).collect(),
            cover: map.cover().iter().map(ends).collect(),
            doors: map.doors().iter().map(|door| (ends(&door.span), door.open)).collect(),
            windows: map.windows().iter().map(ends).collect(),
            terrain: terrain.chain(map.blueprint().pits.iter().map(|pit| ("water".to_owned(), outline(pit)))).collect(),
            rooms: map.rooms().iter().map(|room| (room.name.clone(), point(room.centre))).collect(),
            places: places.map(|place| (place.name.clone(), point(place.position))).collect(),
            routes: routes.collect(),
        }
    }
}

/// To the nearest centimetre, which keeps pages small.
fn point(position: mindfield_world::Vec2) -> Point {
    position.to_array().map(hundredths)
}

fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
