//! One whole simulation, with the frames that it has been through.
//!
//! Invariant: running on from the latest checkpoint before a frame leads to exactly that frame.

use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use mindfield_world::DoorId;

use crate::intent::outlook::{Frame, Pose};
use crate::intent::settings::Settings;
use crate::simulation::Simulation;

/// Frames between checkpoints.
const CHECKPOINT_EVERY: usize = 8;

/// Frames are numbered from the moment at which the opponents set out, and the oldest are dropped.
#[derive(Clone)]
pub(super) struct Run {
    first: usize,
    frames: Vec<Arc<Frame>>,
    checkpoints: Vec<(usize, Arc<Simulation>)>,
    /// The simulation at the last frame.
    head: Arc<Simulation>,
}

impl Run {
    /// A run whose only frame has the number `first`.
    pub fn new(first: usize, simulation: Simulation, settings: &Settings) -> Self {
        let (frames, head) = (vec![Arc::new(frame_of(&simulation, settings))], Arc::new(simulation));
        Self { first, frames, checkpoints: vec![(first, Arc::clone(&head))], head }
    }

    /// This run up to a frame, where `simulation` takes over.
    pub fn branch(&self, at: usize, simulation: Simulation, settings: &Settings) -> Self {
        let mut own = Self::new(at, simulation, settings);
        Arc::make_mut(&mut own.frames[0]).sounds.clone_from(&self.frame(at).sounds);
        own.frames.splice(..0, self.frames[..at - self.first].iter().cloned());
        own.checkpoints.splice(..0, self.checkpoints.iter().filter(|(number, _)| *number < at).cloned());
        Self { first: self.first, ..own }
    }

    pub fn first(&self) -> usize {
        self.first
    }

    pub fn last(&self) -> usize {
        self.first + self.frames.len() - 1
    }

    /// The frame of this number, or the nearest that it has.
    pub fn frame(&self, number: usize) -> &Arc<Frame> {
        &self.frames[number.clamp(self.first, self.last()) - self.first]
    }

    /// Runs on to a frame. Gives how many frames that took.
    pub fn extend(&mut self, until: usize, settings: &Settings) -> Result<usize, Diagnostic> {
        let count = until.saturating_sub(self.last());
        for _ in 0..count {
            self.frames.push(Arc::new(step(Arc::make_mut(&mut self.head), settings)?));
            if self.last().is_multiple_of(CHECKPOINT_EVERY) {
                self.checkpoints.push((self.last(), Arc::clone(&self.head)));
            }
        }
        Ok(count)
    }

    /// The simulation at one of its frames.
    pub fn state_at(&self, number: usize, settings: &Settings) -> Result<Simulation, Diagnostic> {
        let (from, checkpoint) = &self.checkpoints[self.checkpoint_before(number)];
        let mut simulation = Simulation::clone(checkpoint);
        (*from..number).try_for_each(|_| step(&mut simulation, settings).map(drop))?;
        Ok(simulation)
    }

    fn checkpoint_before(&self, number: usize) -> usize {
        self.checkpoints.partition_point(|(own, _)| *own <= number) - 1
    }

    /// Drops what comes before a frame.
    pub fn forget(&mut self, before: usize) {
        let first = before.clamp(self.first, self.last());
        self.checkpoints.drain(..self.checkpoint_before(first));
        self.frames.drain(..first - self.first);
        self.first = first;
    }

    /// What its minds have warned of.
    pub fn warnings(&self) -> impl Iterator<Item = (String, &'static str)> {
        crate::intent::prediction::warnings_of(&self.head)
    }
}

/// Runs a simulation to its next frame. Once the opponents are all down, there is nothing left to run.
pub(super) fn step(simulation: &mut Simulation, settings: &Settings) -> Result<Frame, Diagnostic> {
    let mut sounds = Vec::new();
    if settings.contacts.iter().any(|contact| simulation.is_up(contact.agent)) {
        for _ in 0..(settings.prior.step / simulation.tick()).round() as usize {
            simulation.step()?;
            let world = simulation.world();
            sounds.extend(world.sounds().iter().filter(|it| usize::from(world.body(it.source).side) != settings.side));
        }
    }
    Ok(Frame { sounds, ..frame_of(simulation, settings) })
}

fn frame_of(simulation: &Simulation, settings: &Settings) -> Frame {
    let (world, map) = (simulation.world(), settings.ground.map());
    let pose = |agent: usize| {
        let position = simulation.position(agent);
        Pose { position, room: map.room_at(position), up: simulation.is_up(agent) }
    };
    Frame {
        poses: settings.contacts.iter().map(|contact| pose(contact.agent)).collect(),
        sounds: Vec::new(),
        doors: (0..map.doors().len() as u32).map(|door| world.door_open(DoorId(door))).collect(),
        own: settings.own.iter().map(|own| simulation.is_up(own.agent)).collect(),
    }
}
