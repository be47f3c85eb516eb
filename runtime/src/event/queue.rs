//! The event queue: what happens next, and when.
//!
//! Invariant: events leave by time, then priority, then arrival. Nothing here reads a clock or holds a
//! closure, so a cloned queue has the same future as its original.
//!
//! Each mind has a short sorted lane of its own, and a heap orders the lanes by their first events. A run of
//! events in one mind therefore never touches the heap, however many minds there are.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Event, EventId, LAST, Priority};
use crate::{Millis, MindId, Symbol};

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
    fn accepts(self, module: Symbol, maintenance: bool) -> bool {
        (self.maintenance || !maintenance) && self.module.is_none_or(|wanted| wanted == module)
    }
}

#[derive(Clone, Debug, Default)]
struct Lane {
    events: VecDeque<Event>,
    waiting: Vec<(Event, Wait)>,
    /// Scheduled events that may still move up, with their present times.
    movable: Vec<(EventId, Millis, Wait)>,
}

/// A mind's events as they stood at some moment of a reset, with the count of arrivals before and after them.
#[derive(Clone, Debug)]
pub(crate) struct LaneCopy {
    lane: Lane,
    arrivals: [u64; 2],
}

impl LaneCopy {
    pub fn visit_values(&self, visit: &mut dyn FnMut(crate::Value)) {
        let waiting = self.lane.waiting.iter().map(|(event, _)| event);
        self.lane.events.iter().chain(waiting).for_each(|event| event.visit_values(visit));
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Queue {
    pub now: Millis,
    arrivals: u64,
    lanes: Vec<Lane>,
    /// The lane that last gave an event. Every other lane's first event is in `heads`, among stale entries.
    active: usize,
    heads: BinaryHeap<Reverse<(u128, usize)>>,
}

impl Default for Queue {
    fn default() -> Self {
        Self { now: 0, arrivals: 0, lanes: vec![Lane::default()], active: 0, heads: BinaryHeap::new() }
    }
}

impl Queue {
    /// Goes back to time zero, with no events.
    pub fn reset(&mut self) {
        (self.now, self.arrivals) = (0, 0);
        self.heads.clear();
        (0..self.lanes.len()).for_each(|lane| self.open_lane(MindId(lane as u32)));
    }

    /// Gives a mind an empty lane.
    pub fn open_lane(&mut self, mind: MindId) {
        self.lanes.resize_with(self.lanes.len().max(mind.index() + 1), Lane::default);
        let lane = &mut self.lanes[mind.index()];
        lane.events.clear();
        lane.waiting.clear();
        lane.movable.clear();
    }

    pub fn arrivals(&self) -> u64 {
        self.arrivals
    }

    /// A copy of a lane that was empty when the count of arrivals was `since`.
    pub fn copy_lane(&self, mind: MindId, since: u64) -> LaneCopy {
        LaneCopy { lane: self.lanes[mind.index()].clone(), arrivals: [since, self.arrivals] }
    }

    /// Fills a lane from a copy. False, with nothing done, if its events would not get the same numbers now.
    pub fn restore_lane(&mut self, mind: MindId, copy: &LaneCopy) -> bool {
        let lane = &mut self.lanes[mind.index()];
        if self.arrivals != copy.arrivals[0] || !lane.events.is_empty() || !lane.waiting.is_empty() {
            return false;
        }
        self.arrivals = copy.arrivals[1];
        lane.events.extend(copy.lane.events.iter().cloned());
        lane.waiting.extend_from_slice(&copy.lane.waiting);
        lane.movable.extend_from_slice(&copy.lane.movable);
        if mind.index() != self.active {
            self.heads.extend(lane.events.front().map(|first| Reverse((first.key, mind.index()))));
        }
        true
    }

    #[inline]
    pub fn add(&mut self, mind: MindId, time: Millis, priority: Priority, mut event: Event) -> EventId {
        let id = EventId(self.arrivals + 1);
        (event.id, event.mind) = (id, mind);
        self.insert(time, priority, event);
        id
    }

    /// Schedules an event that has its id and mind already.
    #[inline]
    pub fn insert(&mut self, time: Millis, priority: Priority, mut event: Event) {
        self.arrivals += 1;
        event.key = super::key(time, priority, self.arrivals);
        let (index, key, module, maintenance) = (event.mind.index(), event.key, event.module, event.maintenance);
        let lane = &mut self.lanes[index];
        let leads = lane.events.front().is_none_or(|first| key < first.key);
        if leads {
            lane.events.push_front(event);
        } else if lane.events.back().is_some_and(|last| last.key < key) {
            lane.events.push_back(event);
        } else {
            lane.events.insert(lane.events.partition_point(|other| other.key < key), event);
        }
        let awaited = !lane.waiting.is_empty() || lane.movable.iter().any(|&(_, due, _)| time < due);
        if leads && index != self.active {
            self.heads.push(Reverse((key, index)));
        }
        if awaited {
            self.release(index, time, module, maintenance);
        }
    }

    #[inline]
    pub fn add_after(&mut self, mind: MindId, wait: Wait, mut event: Event) -> EventId {
        let id = EventId(self.arrivals + 1);
        (event.id, event.mind) = (id, mind);
        match self.time_awaited(mind, wait) {
            Some(time) => self.follow(time, event, wait),
            None => {
                self.arrivals += 1;
                self.lanes[mind.index()].waiting.push((event, wait));
            }
        }
        id
    }

    /// The time of the mind's first scheduled event that `wait` accepts.
    #[inline]
    pub fn time_awaited(&self, mind: MindId, wait: Wait) -> Option<Millis> {
        self.lanes[mind.index()].events.iter().find(|it| wait.accepts(it.module, it.maintenance)).map(Event::time)
    }

    #[inline]
    fn follow(&mut self, time: Millis, event: Event, wait: Wait) {
        let (id, lane) = (event.id, event.mind.index());
        self.insert(time, LAST, event);
        if wait.dynamic && time > self.now {
            self.lanes[lane].movable.push((id, time, wait));
        }
    }

    /// Schedules the events that were waiting for one like that just added at `time`.
    fn release(&mut self, index: usize, time: Millis, module: Symbol, maintenance: bool) {
        let mut moved = smallvec::SmallVec::<[(Event, Wait); 1]>::new();
        while let Some(at) =
            self.lanes[index].movable.iter().position(|&(_, due, wait)| time < due && wait.accepts(module, maintenance))
        {
            let (id, _, wait) = self.lanes[index].movable.remove(at);
            moved.extend(self.take(index, id).map(|event| (event, wait)));
        }
        moved.extend(self.lanes[index].waiting.extract_if(.., |(_, wait)| wait.accepts(module, maintenance)));
        for (event, wait) in moved {
            self.follow(time, event, wait);
        }
    }

    fn take(&mut self, index: usize, id: EventId) -> Option<Event> {
        let events = &mut self.lanes[index].events;
        let at = events.iter().position(|event| event.id == id)?;
        let event = events.remove(at);
        if at == 0 && index != self.active {
            self.heads.extend(events.front().map(|first| Reverse((first.key, index))));
        }
        event
    }

    /// Removes an event, looking in the lane of `likeliest` first.
    pub fn cancel(&mut self, likeliest: MindId, id: EventId) -> bool {
        std::iter::once(likeliest.index()).chain(0..self.lanes.len()).any(|index| {
            let lane = &mut self.lanes[index];
            lane.movable.retain(|&(movable, ..)| movable != id);
            let waited = lane.waiting.extract_if(.., |(event, _)| event.id == id).count() > 0;
            waited || self.take(index, id).is_some()
        })
    }

    /// Finds the next event, which [`Queue::head`] and [`Queue::pop`] then give.
    #[inline]
    pub fn peek(&mut self) -> Option<&Event> {
        if let Some(&Reverse((rival, _))) = self.heads.peek()
            && self.head().is_none_or(|own| rival < own.key)
        {
            self.change_lane();
        }
        self.head()
    }

    fn change_lane(&mut self) {
        let own = self.head().map(|event| event.key);
        while let Some(&Reverse((key, index))) = self.heads.peek().filter(|top| own.is_none_or(|own| top.0.0 < own)) {
            self.heads.pop();
            if self.lanes[index].events.front().is_some_and(|first| first.key == key) {
                self.heads.extend(own.map(|own| Reverse((own, self.active))));
                self.active = index;
                return;
            }
        }
    }

    /// Whether an event of this priority, scheduled now, might have to wait for another.
    #[inline]
    pub fn is_due_before(&self, priority: Priority) -> bool {
        let last = super::key(self.now, priority, self.arrivals);
        self.head().is_some_and(|own| own.key <= last) || self.heads.peek().is_some_and(|rival| rival.0.0 <= last)
    }

    #[inline]
    pub fn head(&self) -> Option<&Event> {
        self.lanes[self.active].events.front()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Event> {
        let lane = &mut self.lanes[self.active];
        let event = lane.events.pop_front()?;
        if !lane.movable.is_empty() {
            lane.movable.retain(|&(id, ..)| id != event.id);
        }
        Some(event)
    }

    /// Returns an event that was popped but did not run to its place.
    pub fn put_back(&mut self, event: Event) {
        let (index, key) = (event.mind.index(), event.key);
        let events = &mut self.lanes[index].events;
        events.insert(events.partition_point(|other| other.key < key), event);
    }

    /// Every scheduled event, in no useful order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.lanes.iter().flat_map(|lane| &lane.events)
    }

    pub fn scheduled(&self) -> Vec<&Event> {
        let mut events: Vec<_> = self.events().collect();
        events.sort_by_key(|event| event.key);
        events
    }

    pub fn waiting(&self) -> impl Iterator<Item = &(Event, Wait)> {
        self.lanes.iter().flat_map(|lane| &lane.waiting)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::event::{Detail, EventKind, FIRST, nothing};
    use crate::sym;

    static MARK: EventKind = EventKind::new(sym::NONE, "MARK", Detail::Low, nothing);

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn events_leave_by_time_then_priority_then_arrival(
            steps in prop::collection::vec((0..6_u8, 0..4_u32, 0..4_i64, 0..5_usize), 0..120),
        ) {
            let mut queue = Queue::default();
            queue.open_lane(MindId(3));
            let mut expected = Vec::new();
            for (action, mind, delay, pick) in steps {
                expected.sort_unstable();
                match action {
                    0 | 1 if !expected.is_empty() => {
                        let (time, Reverse(priority), id) = expected.remove(0);
                        queue.peek();
                        let event = queue.pop().unwrap();
                        prop_assert_eq!((event.time(), event.priority(), event.id.0), (time, priority, id));
                        queue.now = time;
                    }
                    2 if pick < expected.len() => {
                        prop_assert!(queue.cancel(MindId(mind), EventId(expected.remove(pick).2)));
                    }
                    _ => {
                        let (time, priority) = (queue.now + delay, [LAST, -5, 0, 10, FIRST][pick]);
                        expected.push((time, Reverse(priority), queue.add(MindId(mind), time, priority, MARK.event()).0));
                    }
                }
            }
        }
    }
}
