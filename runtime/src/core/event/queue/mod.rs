//! The event queue: what happens next, and when.
//!
//! Invariant: events leave by time, then priority, then arrival. Nothing here reads a clock or holds a
//! closure, so a cloned queue has the same future as its original. Nothing here knows what an event does.
//!
//! Each mind has a short sorted lane of its own, and a heap orders the lanes by their first events. A run of
//! events in one mind therefore never touches the heap, however many minds there are. A lane that has nothing to do
//! for a while waits in a wheel, so that the heap holds little besides the lanes of the present millisecond.

mod event;
mod lane;
mod wheel;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

pub(in crate::core) use self::event::Kind;
pub use self::event::{Detail, Event, EventId, FIRST, LAST, Priority};
use self::event::{arrival_of, key, time_of};
pub(in crate::core) use self::lane::LaneCopy;
pub use self::lane::Wait;
use self::lane::{Lane, NEVER};
use self::wheel::Wheel;
use crate::core::{Millis, MindId};
use crate::lisp::Symbol;
use crate::support::Spare;

#[derive(Clone, Debug)]
pub(in crate::core) struct Queue<K> {
    pub now: Millis,
    arrivals: u64,
    lanes: Vec<Lane<K>>,
    /// The lane that last gave an event. Every other lane's first event is in `heads`, among stale entries, or its
    /// time is in `wheel`.
    active: usize,
    heads: BinaryHeap<Reverse<(u128, usize)>>,
    /// Made once there are several lanes to wait in it.
    wheel: Option<Box<Wheel>>,
    /// Among many lanes, those that have left the wheel since this was last emptied.
    pub woken: Vec<u32>,
    /// No key in `heads` or `wheel` is less than this.
    rival: u128,
    /// Whether the running event is a turn, and nothing but a turn has been scheduled since it came up.
    is_undisturbed: bool,
    spent: Spare<Vec<Box<Event<K>>>>,
}

/// No turn has a higher priority.
const MAX_TURN_PRIORITY: Priority = 0;

/// The most boxes of spent events that are kept for new ones.
const MAX_SPENT: usize = 4096;

/// Up to this many lanes, the heap alone is as quick.
const FEW_LANES: usize = 8;

/// Beyond this many, their minds outgrow the cache.
const MANY_LANES: usize = 200;

/// What runs next.
#[derive(Clone, Copy)]
pub(in crate::core) struct Next {
    pub time: Millis,
    pub mind: MindId,
    /// Whether it is a turn in its lane's own place.
    pub is_turn: bool,
}

impl<K: Kind> Default for Queue<K> {
    fn default() -> Self {
        let (lanes, heads, spent) = (vec![Lane::default()], BinaryHeap::new(), Spare::default());
        Self {
            now: 0,
            arrivals: 0,
            lanes,
            active: 0,
            heads,
            wheel: None,
            woken: Vec::new(),
            rival: NEVER,
            is_undisturbed: false,
            spent,
        }
    }
}

#[cold]
fn blank_event<K: Kind>() -> Box<Event<K>> {
    Box::new(K::blank())
}

impl<K: Kind> Queue<K> {
    /// Goes back to time zero, with no events.
    pub fn reset(&mut self) {
        (self.now, self.arrivals, self.rival) = (0, 0, NEVER);
        self.heads.clear();
        self.wheel.iter_mut().for_each(|wheel| **wheel = Wheel::default());
        self.lanes.iter_mut().for_each(Lane::clear);
    }

    /// Gives a mind an empty lane.
    pub fn open_lane(&mut self, mind: MindId) {
        self.lanes.resize_with(self.lanes.len().max(mind.index() + 1), Lane::default);
        self.lanes[mind.index()].clear();
        if self.lanes.len() > FEW_LANES {
            self.wheel.get_or_insert_default();
        }
    }

    /// A count that rises whenever an event is scheduled or cancelled.
    #[inline]
    pub fn arrivals(&self) -> u64 {
        self.arrivals
    }

    /// A copy of a lane that was empty when the count of arrivals was `since`.
    pub fn copy_lane(&self, mind: MindId, since: u64) -> LaneCopy<K> {
        LaneCopy { lane: self.lanes[mind.index()].clone(), arrivals: [since, self.arrivals] }
    }

    /// Fills a lane from a copy. False, with nothing done, if its events would not get the same numbers now.
    pub fn restore_lane(&mut self, mind: MindId, copy: &LaneCopy<K>) -> bool {
        let lane = &mut self.lanes[mind.index()];
        if self.arrivals != copy.arrivals[0] || lane.first_key() != NEVER || !lane.waiting.is_empty() {
            return false;
        }
        self.arrivals = copy.arrivals[1];
        lane.fill_from(&copy.lane);
        self.note_head(mind.index());
        true
    }

    /// Enters a lane's first event among the rivals of the active lane.
    #[inline]
    fn note_head(&mut self, index: usize) {
        if index != self.active {
            self.note_rival(index);
        }
    }

    #[inline(never)]
    fn note_rival(&mut self, index: usize) {
        let first = self.lanes[index].first_key();
        if first != NEVER {
            self.heads.push(Reverse((first, index)));
            self.rival = self.rival.min(first);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, mind: MindId, time: Millis, priority: Priority, mut event: Event<K>) -> EventId {
        let id = EventId(self.arrivals + 1);
        (event.id, event.mind) = (id, mind);
        self.insert(time, priority, event);
        id
    }

    /// Schedules an event that has its id and mind already.
    #[inline(always)]
    pub fn insert(&mut self, time: Millis, priority: Priority, mut event: Event<K>) {
        (self.arrivals, self.is_undisturbed) = (self.arrivals + 1, false);
        event.key = key(time, priority, self.arrivals);
        let (index, module, maintenance) = (event.mind.index(), event.module, event.maintenance);
        let event = self.boxed(event);
        let lane = &mut self.lanes[index];
        let overtakes = index != self.active && event.key < lane.first_key();
        lane.place(event);
        let moves_turn = !maintenance && time < lane.turn_follows;
        if moves_turn || lane.has_followers() || overtakes {
            self.settle(index, time, module, maintenance);
        }
    }

    #[inline(always)]
    fn boxed(&mut self, event: Event<K>) -> Box<Event<K>> {
        let mut place = self.spent.0.pop().unwrap_or_else(blank_event);
        *place = event;
        place
    }

    /// Keeps the box of an event that has run, for a later one.
    #[inline(always)]
    pub fn recycle(&mut self, event: Box<Event<K>>) {
        if self.spent.0.len() < MAX_SPENT {
            self.spent.0.push(event);
        }
    }

    /// Does what follows from an event's having been scheduled at `time`.
    #[inline(never)]
    fn settle(&mut self, index: usize, time: Millis, module: Symbol, maintenance: bool) {
        self.note_head(index);
        if self.lanes[index].has_followers() {
            self.release(index, time, module, maintenance);
        } else if !maintenance && time < self.lanes[index].turn_follows {
            self.place_turn(index, time, LAST, time);
        }
    }

    #[inline(always)]
    fn place_turn(&mut self, index: usize, time: Millis, priority: Priority, follows: Millis) {
        self.arrivals += 1;
        let lane = &mut self.lanes[index];
        (lane.turn.0.key, lane.turn_follows) = (key(time, priority, self.arrivals), follows);
        if lane.has_followers() {
            let module = lane.turn.0.module;
            self.release(index, time, module, false);
        }
        self.note_head(index);
    }

    /// Makes an event a mind's turn. False if the turn is taken.
    #[inline(always)]
    fn claim_turn(&mut self, mind: MindId, event: &Event<K>) -> bool {
        let lane = &mut self.lanes[mind.index()];
        let free = !lane.is_turn_taken();
        if free {
            let turn = &mut lane.turn.0;
            (turn.id, turn.mind, turn.kind) = (EventId(self.arrivals + 1), mind, event.kind);
            (turn.module, turn.detail) = (event.module, event.detail);
            (turn.data, turn.arguments[0]) = (event.data, event.arguments[0]);
        }
        free
    }

    /// As [`Queue::add`], for a turn.
    #[inline(always)]
    pub fn add_turn(&mut self, mind: MindId, time: Millis, priority: Priority, event: Event<K>) {
        debug_assert!(priority <= MAX_TURN_PRIORITY);
        if self.claim_turn(mind, &event) {
            self.place_turn(mind.index(), time, priority, Millis::MIN);
        } else {
            self.add_beside_turn(mind, time, priority, event);
        }
    }

    #[cold]
    fn add_beside_turn(&mut self, mind: MindId, time: Millis, priority: Priority, event: Event<K>) {
        self.add(mind, time, priority, event);
    }

    /// As [`Queue::add_after`], for a turn that follows any change.
    #[inline(always)]
    pub fn add_turn_after_change(&mut self, mind: MindId, event: Event<K>) -> EventId {
        let id = EventId(self.arrivals + 1);
        if !self.claim_turn(mind, &event) {
            return self.add_after(mind, self.lanes[mind.index()].turn.1, event);
        }
        match self.lanes[mind.index()].next_change() {
            Some(time) => self.place_turn(mind.index(), time, LAST, time),
            None => (self.arrivals, self.lanes[mind.index()].turn_follows) = (id.0, Millis::MAX),
        }
        id
    }

    #[inline(never)]
    pub fn add_after(&mut self, mind: MindId, wait: Wait, mut event: Event<K>) -> EventId {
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
        self.lanes[mind.index()].time_awaited(wait)
    }

    fn follow(&mut self, time: Millis, event: Event<K>, wait: Wait) {
        let (id, lane) = (event.id, event.mind.index());
        self.insert(time, LAST, event);
        if wait.dynamic && time > self.now {
            self.lanes[lane].movable.push((id, time, wait));
        }
    }

    /// Schedules the events that were waiting for one like that just added at `time`, the turn among them: first those
    /// that move up and then those that had no time yet, each in the order in which they came to wait.
    #[cold]
    fn release(&mut self, index: usize, time: Millis, module: Symbol, maintenance: bool) {
        let mut moved = Vec::new();
        while let Some(at) =
            self.lanes[index].movable.iter().position(|&(_, due, wait)| time < due && wait.accepts(module, maintenance))
        {
            let (id, _, wait) = self.lanes[index].movable.remove(at);
            moved.extend(self.take(index, id).map(|event| (event, wait)));
        }
        let scheduled = moved.len();
        moved.extend(self.lanes[index].waiting.extract_if(.., |(_, wait)| wait.accepts(module, maintenance)));
        let lane = &mut self.lanes[index];
        if !maintenance && time < lane.turn_follows {
            // From here on, none of the others can move it ahead of its place.
            lane.turn_follows = time;
            let rank = |event: &Event<K>, is_scheduled| {
                if is_scheduled { (0, arrival_of(event.key)) } else { (1, event.id.0) }
            };
            let own = rank(&lane.turn.0, lane.turn.0.key != NEVER);
            let ahead =
                moved.iter().enumerate().take_while(|(at, (event, _))| rank(event, *at < scheduled) < own).count();
            moved.drain(..ahead).for_each(|(event, wait)| self.follow(time, event, wait));
            self.place_turn(index, time, LAST, time);
        }
        moved.into_iter().for_each(|(event, wait)| self.follow(time, event, wait));
    }

    fn take(&mut self, index: usize, id: EventId) -> Option<Event<K>> {
        let lane = &mut self.lanes[index];
        let event = if lane.turn.0.id == id && lane.is_turn_taken() {
            let turn = lane.turn.0.clone();
            lane.end_turn();
            turn
        } else {
            *lane.remove(id)?
        };
        self.note_head(index);
        Some(event)
    }

    /// Removes an event, looking in the lane of `likeliest` first.
    pub fn cancel(&mut self, likeliest: MindId, id: EventId) -> bool {
        self.arrivals += 1;
        std::iter::once(likeliest.index()).chain(0..self.lanes.len()).any(|index| {
            let lane = &mut self.lanes[index];
            lane.movable.retain(|&(movable, ..)| movable != id);
            let waited = lane.waiting.extract_if(.., |(event, _)| event.id == id).count() > 0;
            waited || self.take(index, id).is_some()
        })
    }

    /// Finds the next event, which [`Queue::head`] and [`Queue::pop`] then give.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Next> {
        loop {
            let lane = &self.lanes[self.active];
            let next = |key, is_turn| Some(Next { time: time_of(key), mind: MindId(self.active as u32), is_turn });
            if lane.is_turn_first() {
                if lane.turn.0.key < self.rival {
                    return next(lane.turn.0.key, true);
                }
            } else if lane.front < self.rival {
                return next(lane.front, false);
            }
            if self.rival == NEVER {
                return None;
            }
            self.change_lane();
        }
    }

    /// The next event.
    pub fn peek(&mut self) -> Option<&Event<K>> {
        self.next().and_then(|_| self.head())
    }

    /// The least key that a lane in the wheel could have.
    #[inline(always)]
    fn wheel_bound(&self) -> u128 {
        let earliest = self.wheel.as_ref().map(|wheel| wheel.earliest()).filter(|&time| time != Millis::MAX);
        earliest.map_or(NEVER, |time| key(time, FIRST, 0))
    }

    /// Takes one step towards the lane with the next event: makes it active, or raises `rival`.
    #[inline(never)]
    fn change_lane(&mut self) {
        let (left, own) = (self.active, self.lanes[self.active].first_key());
        let least = |heads: &BinaryHeap<Reverse<(u128, usize)>>| heads.peek().map_or(NEVER, |top| top.0.0);
        let mut bound = self.wheel_bound();
        if let Some(wheel) = self.wheel.as_mut().filter(|_| bound < least(&self.heads)) {
            self.woken.clear();
            wheel.take_earliest(|index| {
                if self.lanes.len() > MANY_LANES {
                    crate::support::prefetch::fetch(&self.lanes[index]);
                    self.woken.push(index as u32);
                }
                let first = self.lanes[index].first_key();
                if first != NEVER {
                    self.heads.push(Reverse((first, index)));
                }
            });
            bound = self.wheel_bound();
        }
        if let Some(mut top) = self.heads.peek_mut().filter(|top| top.0.0 <= own.min(bound)) {
            let Reverse((key, index)) = *top;
            let is_fresh = index != left && self.lanes[index].first_key() == key;
            let file = |wheel: &mut Box<Wheel>| wheel.file(left, time_of(own), self.now);
            if is_fresh && own != NEVER && !self.wheel.as_mut().is_some_and(file) {
                *top = Reverse((own, left));
            } else {
                PeekMut::pop(top);
            }
            self.active = if is_fresh { index } else { left };
        }
        self.rival = least(&self.heads).min(self.wheel_bound());
    }

    /// Whether an event of this priority, scheduled now, might have to wait for another.
    #[inline(always)]
    pub fn is_due_before(&self, priority: Priority) -> bool {
        if self.is_undisturbed && priority > MAX_TURN_PRIORITY {
            return false;
        }
        let (lane, own) = (&self.lanes[self.active], key(self.now, priority, self.arrivals));
        lane.front <= own || self.rival <= own || lane.turn.0.key <= own
    }

    /// Moves the clock to `time`, as if a turn had been scheduled for then and come up, provided that the mind has
    /// nothing that waits and no event of any mind is due by then.
    #[inline(always)]
    pub fn skip_to(&mut self, mind: MindId, time: Millis) -> bool {
        let lane = &self.lanes[self.active];
        let is_clear = time < time_of(lane.front).min(time_of(self.rival))
            && mind.index() == self.active
            && !(lane.is_turn_taken() || lane.has_followers());
        if is_clear {
            (self.now, self.arrivals, self.is_undisturbed) = (time, self.arrivals + 1, true);
        }
        is_clear
    }

    /// Uses up an id, as if an event had been scheduled for now and come up, provided that the mind has nothing that
    /// waits and no event of any mind comes first.
    #[inline(always)]
    pub fn skip_event(&mut self, mind: MindId, priority: Priority) -> bool {
        let lane = &self.lanes[self.active];
        let is_clear = mind.index() == self.active
            && lane.turn_follows == Millis::MIN
            && !(lane.has_followers() || self.is_due_before(priority));
        self.arrivals += u64::from(is_clear);
        is_clear
    }

    #[inline(always)]
    pub fn head(&self) -> Option<&Event<K>> {
        let lane = &self.lanes[self.active];
        if lane.is_turn_first() { Some(&lane.turn.0) } else { lane.first() }
    }

    /// The id of [`Queue::head`]. It cannot panic, so that it costs nothing where it goes unused.
    #[inline(always)]
    pub fn head_id(&self) -> Option<EventId> {
        let lane = self.lanes.get(self.active)?;
        if lane.is_turn_first() { Some(lane.turn.0.id) } else { lane.first().map(|event| event.id) }
    }

    /// Removes the next event, which is a turn.
    #[inline(always)]
    pub fn pop_turn(&mut self) -> &Event<K> {
        let lane = &mut self.lanes[self.active];
        lane.end_turn();
        self.is_undisturbed = true;
        &lane.turn.0
    }

    /// Removes the next event if it is this mind's turn, has this `data` and is due now. Says whether it was.
    #[inline(always)]
    pub fn pop_turn_if(&mut self, mind: MindId, data: u32) -> bool {
        let lane = &mut self.lanes[self.active];
        let is_next = lane.is_turn_first()
            && lane.turn.0.key < self.rival
            && lane.turn.0.time() == self.now
            && lane.turn.0.data == data
            && mind.index() == self.active;
        if is_next {
            lane.end_turn();
            self.is_undisturbed = true;
        }
        is_next
    }

    /// Removes the next event, which is no turn.
    #[inline(always)]
    pub fn pop_queued(&mut self) -> Option<Box<Event<K>>> {
        let lane = &mut self.lanes[self.active];
        let event = lane.pop()?;
        self.is_undisturbed = false;
        if !lane.movable.is_empty() {
            lane.movable.retain(|&(id, ..)| id != event.id);
        }
        Some(event)
    }

    /// Removes the next event, whatever it is.
    pub fn pop(&mut self) -> Option<Box<Event<K>>> {
        let lane = &self.lanes[self.active];
        if !lane.is_turn_first() {
            return self.pop_queued();
        }
        let turn = self.boxed(lane.turn.0.clone());
        self.pop_turn();
        Some(turn)
    }

    /// Returns an event that was popped but did not run to its place.
    pub fn put_back(&mut self, event: Box<Event<K>>) {
        self.lanes[event.mind.index()].place(event);
    }

    /// Every scheduled event, in no useful order.
    pub fn events(&self) -> impl Iterator<Item = &Event<K>> {
        self.lanes.iter().flat_map(Lane::scheduled)
    }

    /// One mind's scheduled events, in order.
    pub fn events_of(&self, mind: MindId) -> impl Iterator<Item = &Event<K>> {
        self.lanes[mind.index()].queued()
    }

    pub fn scheduled(&self) -> Vec<&Event<K>> {
        let mut events: Vec<_> = self.events().collect();
        events.sort_by_key(|event| event.key);
        events
    }

    pub fn waiting(&self) -> impl Iterator<Item = &(Event<K>, Wait)> {
        self.lanes.iter().flat_map(Lane::unscheduled)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    impl Kind for () {
        const BLANK: Self = ();
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn events_leave_by_time_then_priority_then_arrival(
            steps in prop::collection::vec((0..6_u8, 0..12_u32, 0..10_usize, 0..5_usize), 0..300),
        ) {
            let mut queue = Queue::<()>::default();
            let mut expected = Vec::new();
            for (action, mind, delay, pick) in steps {
                (queue.lanes.len() as u32..=mind).for_each(|new| queue.open_lane(MindId(new)));
                expected.sort_unstable();
                match action {
                    0 | 1 if !expected.is_empty() => {
                        let (time, Reverse(priority), id) = expected.remove(0);
                        queue.peek();
                        let event = queue.pop().unwrap();
                        prop_assert_eq!((event.time(), event.priority(), event.id.0), (time, priority, id));
                        queue.now = time;
                    }
                    2 if pick == 0 => prop_assert_eq!(queue.next().map(|it| it.time), expected.first().map(|it| it.0)),
                    2 if pick < expected.len() => {
                        prop_assert!(queue.cancel(MindId(mind), EventId(expected.remove(pick).2)));
                    }
                    _ => {
                        let delay = [0, 0, 1, 1, 2, 63, 500, 1023, 1024, 3000][delay];
                        let (time, priority) = (queue.now + delay, [LAST, -5, 0, 10, FIRST][pick]);
                        expected.push((time, Reverse(priority), queue.add(MindId(mind), time, priority, <()>::blank()).0));
                    }
                }
            }
        }
    }
}
