//! One mind's events, in order.
//!
//! The procedural module always has exactly one event outstanding: a firing, or a conflict resolution that is
//! due or is waiting for a change. These are half of all events, so the lane keeps that one in a place of its own,
//! the *turn*, where scheduling it writes only its key.

use std::collections::VecDeque;

use super::{Event, EventId};
use crate::modules::procedural::resolution;
use crate::{Millis, Symbol, Value};

/// The key of a turn that is not scheduled, which is later than any event's.
pub(crate) const NEVER: u128 = u128::MAX;

/// Which events a waiting event follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wait {
    /// Only this module's, or any module's.
    pub module: Option<Symbol>,
    /// Whether housekeeping counts.
    pub maintenance: bool,
    /// Whether, once scheduled, it moves up when an earlier such event is scheduled.
    pub dynamic: bool,
}

impl Wait {
    #[inline]
    pub(super) fn accepts(self, module: Symbol, maintenance: bool) -> bool {
        (self.maintenance || !maintenance) && self.module.is_none_or(|wanted| wanted == module)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub events: VecDeque<Event>,
    /// The key of the first of `events`.
    pub front: u128,
    /// The turn, with what it waits for whenever it does.
    pub turn: (Event, Wait),
    /// The turn moves up behind any change that is scheduled before this time.
    pub turn_follows: Millis,
    pub waiting: Vec<(Event, Wait)>,
    /// Scheduled events that may still move up, with their present times.
    pub movable: Vec<(EventId, Millis, Wait)>,
}

impl Default for Lane {
    fn default() -> Self {
        let turn = (Event { key: NEVER, ..resolution() }, Wait { dynamic: true, ..Wait::default() });
        Self {
            events: VecDeque::new(),
            front: NEVER,
            turn,
            turn_follows: Millis::MIN,
            waiting: vec![],
            movable: vec![],
        }
    }
}

impl Lane {
    pub fn clear(&mut self) {
        self.events.clear();
        self.waiting.clear();
        self.movable.clear();
        self.front = NEVER;
        self.end_turn();
    }

    /// Takes on another lane's events, in storage of its own.
    pub fn fill_from(&mut self, other: &Self) {
        self.events.clone_from(&other.events);
        self.waiting.clone_from(&other.waiting);
        self.movable.clone_from(&other.movable);
        (self.front, self.turn, self.turn_follows) = (other.front, other.turn.clone(), other.turn_follows);
    }

    /// The key of whatever comes first.
    #[inline]
    pub fn first_key(&self) -> u128 {
        self.front.min(self.turn.0.key)
    }

    #[inline]
    pub fn is_turn_first(&self) -> bool {
        self.turn.0.key < self.front
    }

    #[inline]
    pub fn is_turn_taken(&self) -> bool {
        self.turn.0.key != NEVER || self.turn_follows != Millis::MIN
    }

    #[inline]
    pub fn end_turn(&mut self) {
        (self.turn.0.key, self.turn_follows) = (NEVER, Millis::MIN);
    }

    #[inline]
    pub fn has_followers(&self) -> bool {
        !(self.waiting.is_empty() && self.movable.is_empty())
    }

    #[inline(always)]
    pub fn place(&mut self, event: Event) {
        if event.key < self.front {
            self.front = event.key;
            self.events.push_front(event);
        } else {
            self.place_behind(event);
        }
    }

    fn place_behind(&mut self, event: Event) {
        if self.events.back().is_none_or(|last| last.key < event.key) {
            self.events.push_back(event);
        } else {
            self.events.insert(self.events.partition_point(|other| other.key < event.key), event);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, at: usize) -> Option<Event> {
        let event = if at == 0 { self.events.pop_front() } else { self.events.remove(at) };
        self.front = self.events.front().map_or(NEVER, |first| first.key);
        event
    }

    /// The scheduled events, the turn last.
    pub fn scheduled(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().chain(Some(&self.turn.0).filter(|turn| turn.key != NEVER))
    }

    pub fn unscheduled(&self) -> impl Iterator<Item = &(Event, Wait)> {
        Some(&self.turn).filter(|_| self.turn_follows == Millis::MAX).into_iter().chain(&self.waiting)
    }

    /// The time of the first scheduled event that `wait` accepts.
    #[inline]
    pub fn time_awaited(&self, wait: Wait) -> Option<Millis> {
        let accepted = |event: &&Event| event.key != NEVER && wait.accepts(event.module, event.maintenance);
        self.events.iter().find(accepted).into_iter().chain(Some(&self.turn.0).filter(accepted)).map(Event::time).min()
    }
}

/// A mind's events as they stood at some moment of a reset, with the count of arrivals before and after them.
#[derive(Clone, Debug)]
pub(crate) struct LaneCopy {
    pub(super) lane: Lane,
    pub(super) arrivals: [u64; 2],
}

impl LaneCopy {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let waiting = self.lane.waiting.iter().map(|(event, _)| event);
        self.lane.events.iter().chain(waiting).for_each(|event| event.visit_values(visit));
    }
}
