//! Noticing breakpoints and watches in a run.

use std::collections::HashMap;

use mindfield_runtime::buffer::Change;
use mindfield_runtime::event::Event;
use mindfield_runtime::{Millis, Mind, MindId, Session, Symbol, Value};

use super::moment::Target;
use crate::debugger::describe;
use crate::debugger::reply::{Cause, Message, Time, Watched};

/// The buffers that take requests and never hold a chunk, so that a request is all that can happen to them.
const ORDERED: [Symbol; 5] =
    [Symbol::of("MANUAL"), Symbol::of("VOCAL"), Symbol::of("BODY"), Symbol::of("WEAPON"), Symbol::of("SIGNAL")];

/// What a point looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Firing(Symbol),
    Time(Millis),
    /// A buffer's change, or that of one of its slots.
    Change(Symbol, Option<Symbol>),
    Failure,
}

/// A breakpoint or a watch.
#[derive(Clone)]
pub struct Point {
    pub number: usize,
    /// The command that set it.
    pub text: String,
    pub trigger: Trigger,
    /// The agents that it is for, if not all.
    pub agents: Option<Vec<usize>>,
    pub stops: bool,
}

impl Point {
    fn is_for(&self, agent: usize) -> bool {
        self.agents.as_ref().is_none_or(|agents| agents.binary_search(&agent).is_ok())
    }
}

/// The number of a breakpoint that has been reached, and what happened.
pub type Hit = (usize, Cause);

/// A buffer's last change, and the value of the slot that is watched.
type BufferState = (Option<Change>, Value);

fn buffer_state(mind: &Mind, buffer: Symbol, slot: Option<Symbol>) -> BufferState {
    let Some(buffer) = mind.buffers.iter().find(|it| it.name == buffer) else { return BufferState::default() };
    (buffer.change, buffer.chunk.zip(slot).map(|(chunk, slot)| mind.chunks[chunk].get(slot)).unwrap_or_default())
}

/// Checks the points during one movement.
#[derive(Default)]
pub struct PointChecker {
    points: Vec<Point>,
    seen: HashMap<(usize, usize, MindId), BufferState>,
    /// Why to stop at the next chance.
    due: Option<Hit>,
    /// The agent at the last breakpoint.
    pub stopped_agent: Option<usize>,
}

impl PointChecker {
    pub fn new(points: &[Point], target: &Target) -> Self {
        let mut seen = HashMap::new();
        for point in points {
            let Trigger::Change(buffer, slot) = point.trigger else { continue };
            for (agent, session) in (0..target.count()).map(|agent| (agent, target.session(agent))) {
                let states = session.models().map(|(_, id)| (id, buffer_state(session.mind_of(id), buffer, slot)));
                seen.extend(states.map(|(id, state)| ((point.number, agent, id), state)));
            }
        }
        Self { points: points.to_vec(), seen, ..Self::default() }
    }

    pub fn take_due(&mut self) -> Option<Hit> {
        self.due.take()
    }

    /// The earliest breakpoint from one time to another.
    pub fn time_within(&self, from: Millis, to: Millis) -> Option<(Millis, Hit)> {
        let times = self
            .points
            .iter()
            .filter_map(|it| if let Trigger::Time(time) = it.trigger { Some((time, it)) } else { None });
        let (time, point) = times.filter(|(time, _)| (from..=to).contains(time)).min_by_key(|(time, _)| *time)?;
        Some((time, (point.number, Cause::Time { time: Time(time) })))
    }

    pub fn firing(&mut self, agent: usize, session: &Session, event: &Event) -> Option<Hit> {
        let rule = event.fired()?;
        let point = self.points.iter().find(|it| it.trigger == Trigger::Firing(rule) && it.is_for(agent))?;
        self.stopped_agent = Some(agent);
        Some((point.number, Cause::Firing { production: session.shown(rule), time: Time(event.time()) }))
    }

    /// Sees an event that will run.
    pub fn note_event(&mut self, agent: usize, session: &Session, event: &Event) {
        let asked = ORDERED.into_iter().find(|it| event.kind.name == "MODULE-REQUEST" && event.arguments[0].is(*it));
        if let Some(buffer) = asked
            && let Some(point) = self
                .points
                .iter()
                .find(|it| it.stops && it.trigger == Trigger::Change(buffer, None) && it.is_for(agent))
        {
            let buffer = session.shown(buffer);
            let explanation = format!("`{buffer}` has been given a request.");
            (self.due, self.stopped_agent) = (Some((point.number, Cause::Change { buffer, explanation })), Some(agent));
        }
        if let Some(point) = self.points.iter().find(|it| it.trigger == Trigger::Failure && it.is_for(agent))
            && event.retrieved().is_some_and(|retrieved| retrieved.chunk.is_none())
        {
            (self.due, self.stopped_agent) = (Some((point.number, Cause::RetrievalFailure)), Some(agent));
        }
    }

    /// Sees what the last event did to the buffers of the mind that it happened to.
    pub fn look(&mut self, agent: usize, session: &Session, notes: &mut Vec<(usize, Message)>) {
        for point in self.points.iter().filter(|point| point.is_for(agent)) {
            let Trigger::Change(name, slot) = point.trigger else { continue };
            let now = buffer_state(&session.mind, name, slot);
            let before = self.seen.insert((point.number, agent, session.mind.id), now).unwrap_or_default();
            let is_changed = if slot.is_some() { !session.same(before.1, now.1) } else { before.0 != now.0 };
            let (Some(buffer), Some(change)) = (session.find_buffer(name), now.0.filter(|_| is_changed)) else {
                continue;
            };
            let name = session.shown(name);
            if point.stops {
                let cause = Cause::Change { buffer: name, explanation: session.last_change_text(buffer) };
                (self.due, self.stopped_agent) = (Some((point.number, cause)), Some(agent));
                continue;
            }
            let seen = match slot {
                Some(slot) => Watched::Slot {
                    slot: session.shown(slot),
                    value: session.shown(now.1),
                    before: session.shown(before.1),
                },
                None => Watched::Buffer { contents: describe::contents(session, buffer) },
            };
            notes.push((agent, Message::Watch { agent: None, time: Time(change.time), buffer: name, seen }));
        }
    }
}
