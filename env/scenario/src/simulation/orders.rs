//! The world's side of the boundary, outwards: carrying out one agent's orders.

use std::sync::Arc;

use mindfield_embodied::{Attack, Channel, DoorOrder, Message, Movement, Orders, Refusals, symbol_of};
use mindfield_world::{BodyId, DoorId, PlannedRoute, Refusal, Sound, SoundKind, Target, World};

use super::state::Simulation;

/// Metres that a spoken message carries in the open.
const VOICE_RANGE: f32 = 20.0;
/// Metres from the middle of a doorway within which a door hangs in it.
const IN_DOORWAY: f32 = 0.5;

fn work_door(world: &mut World, id: BodyId, DoorOrder { at, open }: DoorOrder) -> Result<(), Refusal> {
    match world.map().doors().iter().position(|door| door.span.distance(at) < IN_DOORWAY) {
        Some(door) => world.set_door(id, DoorId(door as u32), open),
        None if open => Ok(()),
        None => Err(Refusal::NoDoor),
    }
}

impl Simulation {
    /// Hands an agent's orders to the world. `route` spares the search for its movement.
    pub(super) fn carry_out(&mut self, agent: usize, orders: Orders, route: Option<PlannedRoute>) {
        let (world, id) = (&mut self.world, BodyId(agent as u32));
        orders.stance.inspect(|stance| world.set_stance(id, *stance));
        let door = orders.doors.into_iter().fold(None, |_, order| work_door(world, id, order).err());
        let movement = orders.movement.and_then(|movement| match movement {
            Movement::Stop => {
                world.stop(id);
                None
            }
            Movement::GoTo { goal, pace } => world.go_by(id, goal, pace, route).err(),
        });
        orders.facing.inspect(|facing| world.face(id, *facing));
        let attack = orders.attack.and_then(|attack| match attack {
            Attack::Fire { at, agent, mode } => {
                world.fire(id, agent.map_or(Target::Point(at), |agent| Target::Body(BodyId(agent as u32))), mode).err()
            }
            Attack::Throw { at } => world.throw_grenade(id, at).err(),
        });
        let refusals = Refusals { door, movement, attack };
        // In a crowd, even this one write would wait for memory that the tick has finished with.
        if refusals != Refusals::default() {
            self.agents[agent].refusals = refusals;
        }
        if let Some(message) = orders.message {
            self.send(agent, Arc::new(message));
        }
    }

    /// Passes a message to those that it is for and that it can reach.
    pub(super) fn send(&mut self, sender: usize, message: Arc<Message>) {
        let (source, position, side) = (BodyId(sender as u32), self.position(sender), self.agents[sender].side());
        let to = symbol_of(message.to.as_ref().unwrap_or(&self.sides()[side].name));
        let voice = Sound { source, kind: SoundKind::Voice, position, range: VOICE_RANGE };
        let reaches = |other: usize| match message.channel {
            Channel::Gesture => {
                let (there, near) = (self.position(other), self.agents[other].senses().near);
                self.world.sees(BodyId(other as u32), source)
                    || there.distance(position) <= near && self.world.line_of_sight(there, position)
            }
            Channel::Voice => self.world.hears(BodyId(other as u32), &voice).is_some(),
            Channel::Radio | Channel::Order => self.agents[other].side() == side,
        };
        let addressed = (0..self.agents.len())
            .filter(|other| *other != sender && self.constants.roster.includes(to, *other) && self.is_up(*other));
        let reached: Vec<_> = addressed.filter(|other| reaches(*other)).collect();
        reached.iter().for_each(|other| self.agents[*other].receive(Arc::clone(&message)));
        if message.channel == Channel::Voice {
            self.world.make_sound(source, SoundKind::Voice, VOICE_RANGE);
        }
        self.agents[sender].tally.signals += 1;
        self.agents[sender].tally.radioed += u32::from(message.channel == Channel::Radio);
        self.record_signal(sender, reached, &message);
    }
}
