//! What stands between a body and a person or a learner that drives it from outside.
//!
//! Invariant: a controller learns no more, and no sooner, than a mind in its place could. Strangers go by numbers that say
//! nothing of their side, identifying one takes attention and may go wrong, and a message takes time to send.

use std::collections::VecDeque;

use mindfield_embodied::words::ENEMY;
use mindfield_embodied::{Attack, Channel, Message, Orders, Percepts, Roster, Senses, Stream, Timings, stream};
use mindfield_runtime::{Millis, Seed};
use rand::Rng;
use serde::Serialize;

/// Milliseconds out of sight after which a stranger has to be identified again.
const GLIMPSE: Millis = 1000;
/// The most messages that wait to be sent.
const MAX_WAITING: usize = 16;

/// What another agent is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// One of its own side, which shows at a glance.
    Friend,
    /// One of a side that it is at war with.
    Enemy,
    /// One of any other side.
    Neutral,
    /// A stranger who has not been identified yet.
    Unknown,
}

/// All that an agent under outside control knows of one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Perceived {
    /// What every sense reports. Its own side are known by their indices. Strangers are numbered from the count of
    /// agents up, in the order in which they were first seen.
    pub percepts: Percepts,
    /// What each of the sightings is taken for.
    pub relations: Vec<Relation>,
}

#[derive(Clone)]
struct Stranger {
    agent: usize,
    seen_at: Millis,
    relation: Relation,
}

/// Who is perceiving, and when.
pub(super) struct Observer<'a> {
    pub agent: usize,
    pub sides: &'a dyn Fn(usize) -> usize,
    pub agents: usize,
    pub roster: &'a Roster,
    pub senses: Senses,
    pub timings: Timings,
    pub now: Millis,
}

#[derive(Clone)]
pub(super) struct Controller {
    pub perceived: Perceived,
    /// The time that `perceived` is of.
    pub sensed_at: Option<Millis>,
    /// In the order first seen.
    strangers: Vec<Stranger>,
    /// The stranger that attention is moving to, and when it gets there.
    attending: Option<(usize, Millis)>,
    orders: Orders,
    /// Each message, with the time at which it will have been sent.
    outgoing: VecDeque<(Message, Millis)>,
    random: Stream,
}

impl Controller {
    pub fn new(seed: Seed) -> Self {
        let (perceived, sensed_at, strangers, attending, orders, outgoing) = Default::default();
        Self { perceived, sensed_at, strangers, attending, orders, outgoing, random: stream(seed) }
    }

    /// Takes out of freshly filled percepts what only the world knows, and adds what has been identified.
    pub fn conceal(&mut self, observer: &Observer) {
        let Observer { agent, sides, agents, now, .. } = *observer;
        let percepts = &mut self.perceived.percepts;
        let here = percepts.own.position;
        // The world's order is that of the agents, and so of their sides.
        percepts.sounds.iter_mut().for_each(|sound| sound.source = 0);
        percepts.sounds.sort_by(|a, b| a.range.total_cmp(&b.range));
        percepts.sightings.sort_by(|a, b| a.position.distance(here).total_cmp(&b.position.distance(here)));
        for sighting in percepts.sightings.iter_mut().filter(|sighting| sides(sighting.agent) != sides(agent)) {
            let number = self.strangers.iter().position(|known| known.agent == sighting.agent).unwrap_or_else(|| {
                self.strangers.push(Stranger { agent: sighting.agent, seen_at: now, relation: Relation::Unknown });
                self.strangers.len() - 1
            });
            let stranger = &mut self.strangers[number];
            if now - std::mem::replace(&mut stranger.seen_at, now) > GLIMPSE {
                stranger.relation = Relation::Unknown;
            }
            sighting.agent = agents + number;
        }
        self.attend(observer);
        let Perceived { percepts, relations } = &mut self.perceived;
        percepts.sightings.sort_unstable_by_key(|sighting| sighting.agent);
        let relation =
            |number: usize| number.checked_sub(agents).map_or(Relation::Friend, |n| self.strangers[n].relation);
        relations.clear();
        relations.extend(percepts.sightings.iter().map(|sighting| relation(sighting.agent)));
    }

    /// Finishes identifying one stranger, if it is time, and turns to the nearest that is still unknown.
    fn attend(&mut self, observer: &Observer) {
        let Observer { agent, agents, roster, senses, timings, now, .. } = *observer;
        let percepts = &self.perceived.percepts;
        if let Some((number, _)) = self.attending.take_if(|(_, done)| *done <= now)
            && let stranger = &mut self.strangers[number]
            && stranger.seen_at == now
        {
            let is_mistaken = self.random.random::<f32>() < senses.mistakes * (1.0 + 2.0 * percepts.own.strain[0]);
            let is_enemy = (roster.relation(agent, stranger.agent) == ENEMY) != is_mistaken;
            stranger.relation = if is_enemy { Relation::Enemy } else { Relation::Neutral };
        }
        if self.attending.is_none() {
            let mut numbers = percepts.sightings.iter().filter_map(|sighting| sighting.agent.checked_sub(agents));
            let next = numbers.find(|number| self.strangers[*number].relation == Relation::Unknown);
            self.attending = next.map(|number| (number, now + Millis::from(timings.attention)));
        }
    }

    /// Adds to this tick's orders. False if there is no room for their message.
    pub fn accept(&mut self, orders: Orders, agents: usize, timings: Timings, now: Millis) -> bool {
        let Orders { stance, doors, movement, facing, mut attack, message } = orders;
        if let Some(message) = message {
            if self.outgoing.len() == MAX_WAITING {
                return false;
            }
            let duration = match message.channel {
                Channel::Gesture => timings.gesture,
                Channel::Voice => timings.say,
                Channel::Radio | Channel::Order => timings.radio,
            };
            let start = self.outgoing.back().map_or(now, |(_, done)| now.max(*done));
            self.outgoing.push_back((message, start + Millis::from(duration)));
        }
        if let Some(Attack::Fire { agent: target, .. }) = &mut attack {
            let sightings = &self.perceived.percepts.sightings;
            let seen = target.filter(|number| sightings.iter().any(|it| it.agent == *number && it.in_view));
            *target = seen.map(|number| number.checked_sub(agents).map_or(number, |n| self.strangers[n].agent));
        }
        let own = &mut self.orders;
        own.doors.extend(doors);
        (own.stance, own.movement) = (stance.or(own.stance), movement.or(own.movement));
        (own.facing, own.attack) = (facing.or(own.facing), attack.or(own.attack));
        true
    }

    /// The orders of the tick that ends at `until`.
    pub fn take_orders(&mut self, until: Millis) -> Orders {
        let message = self.outgoing.pop_front_if(|(_, done)| *done <= until).map(|(message, _)| message);
        Orders { message, ..std::mem::take(&mut self.orders) }
    }
}
