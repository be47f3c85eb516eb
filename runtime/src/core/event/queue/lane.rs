//! One mind's events, in order.
//!
//! A mind always has exactly one *turn* outstanding: an event of its cycle that is due, or is waiting for a change.
//! These are half of all events, so the lane keeps that one in a place of its own, where scheduling it writes little
//! besides its key.

use std::collections::VecDeque;

use super::event::{Event, EventId, Kind};
use crate::core::Millis;
use crate::lisp::{Symbol, Value};

/// The key of a turn that is not scheduled, which is later than any event's.
pub(super) const NEVER: u128 = u128::MAX;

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

/// The fields that every event touches come first, so that they share as few lines of the cache as they can.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Lane<K> {
    /// The key of `first`.
    pub front: u128,
    /// The first event besides the turn. Events are boxed, so that one is written once and its storage then serves
    /// whichever mind schedules next.
    first: Option<Box<Event<K>>>,
    /// The turn moves up behind any change that is scheduled before this time.
    pub turn_follows: Millis,
    /// The turn, with what it waits for whenever it does.
    pub turn: (Event<K>, Wait),
    later: VecDeque<Box<Event<K>>>,
    pub waiting: Vec<(Event<K>, Wait)>,
    /// Scheduled events that may still move up, with their present times.
    pub movable: Vec<(EventId, Millis, Wait)>,
}

impl<K: Kind> Default for Lane<K> {
    fn default() -> Self {
        let turn = (Event { key: NEVER, ..K::blank() }, Wait { dynamic: true, ..Wait::default() });
        Self {
            first: None,
            later: VecDeque::new(),
            front: NEVER,
            turn,
            turn_follows: Millis::MIN,
            waiting: vec![],
            movable: vec![],
        }
    }
}

impl<K: Kind> Lane<K> {
    pub fn clear(&mut self) {
        self.first = None;
        self.later.clear();
        self.waiting.clear();
        self.movable.clear();
        self.front = NEVER;
        self.end_turn();
    }

    /// Takes on another lane's events, in storage of its own.
    pub fn fill_from(&mut self, other: &Self) {
        self.first.clone_from(&other.first);
        self.later.clone_from(&other.later);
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
        (self.turn.0.key >> 64) as u64 != u64::MAX || self.turn_follows != Millis::MIN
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
    pub fn place(&mut self, event: Box<Event<K>>) {
        if self.first.is_none() {
            (self.front, self.first) = (event.key, Some(event));
        } else {
            self.place_among_others(event);
        }
    }

    #[inline(never)]
    fn place_among_others(&mut self, event: Box<Event<K>>) {
        if event.key < self.front {
            self.front = event.key;
            self.first.replace(event).into_iter().for_each(|second| self.later.push_front(second));
        } else if self.later.back().is_none_or(|last| last.key < event.key) {
            self.later.push_back(event);
        } else {
            self.later.insert(self.later.partition_point(|other| other.key < event.key), event);
        }
    }

    /// The first event besides the turn.
    #[inline(always)]
    pub fn first(&self) -> Option<&Event<K>> {
        self.first.as_deref()
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Box<Event<K>>> {
        let second = self.later.pop_front();
        self.front = second.as_ref().map_or(NEVER, |second| second.key);
        std::mem::replace(&mut self.first, second)
    }

    /// Removes an event besides the turn.
    pub fn remove(&mut self, id: EventId) -> Option<Box<Event<K>>> {
        if self.first()?.id == id {
            return self.pop();
        }
        self.later.remove(self.later.iter().position(|event| event.id == id)?)
    }

    /// The scheduled events besides the turn, in order.
    #[inline]
    pub fn queued(&self) -> impl Iterator<Item = &Event<K>> {
        self.first.iter().chain(&self.later).map(|event| &**event)
    }

    /// The scheduled events, the turn last.
    pub fn scheduled(&self) -> impl Iterator<Item = &Event<K>> {
        self.queued().chain(Some(&self.turn.0).filter(|turn| turn.key != NEVER))
    }

    pub fn unscheduled(&self) -> impl Iterator<Item = &(Event<K>, Wait)> {
        Some(&self.turn).filter(|_| self.turn_follows == Millis::MAX).into_iter().chain(&self.waiting)
    }

    /// The time of the first scheduled event that `wait` accepts.
    pub fn time_awaited(&self, wait: Wait) -> Option<Millis> {
        let accepted = |event: &&Event<K>| event.key != NEVER && wait.accepts(event.module, event.maintenance);
        self.queued().find(accepted).into_iter().chain(Some(&self.turn.0).filter(accepted)).map(Event::time).min()
    }

    /// The time of the first event besides the turn that is not housekeeping.
    #[inline]
    pub fn next_change(&self) -> Option<Millis> {
        let first = self.first()?;
        if first.maintenance {
            self.later.iter().find(|it| !it.maintenance).map(|it| it.time())
        } else {
            Some(first.time())
        }
    }
}

/// A mind's events as they stood at some moment of a reset, with the count of arrivals before and after them.
#[derive(Clone, Debug)]
pub(in crate::core) struct LaneCopy<K> {
    pub(super) lane: Lane<K>,
    pub(super) arrivals: [u64; 2],
}

impl<K: Kind> LaneCopy<K> {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let waiting = self.lane.waiting.iter().map(|(event, _)| event);
        self.lane.queued().chain(waiting).for_each(|event| event.visit_values(visit));
    }
}
