//! What one mind has learned of the routes of others.
//!
//! Invariant: it is fed from the agent's [`Situation`] or from its side's record.

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_anticipation::patrol::{Patrol, Settings};
use mindfield_embodied::words::{FRIEND, NEUTRAL, UNKNOWN};
use mindfield_embodied::{RequestState, Situation};
use mindfield_runtime::Millis;
use mindfield_runtime::event::EventId;
use mindfield_world::{UnitKind, Vec2};

use crate::plane::in_plane;

/// The most guards that one mind follows. A newcomer replaces one who has been gone for [`LONG_GONE`] seconds.
pub(super) const MAX_GUARDS: usize = 64;
const LONG_GONE: f64 = 60.0;

/// Someone who is being watched.
#[derive(Clone, Debug)]
pub(super) struct Guard {
    pub patrol: Patrol,
    pub kind: Arc<UnitKind>,
    /// Whether it was last identified as neutral.
    pub is_harmless: bool,
}

/// The state of one mind's `patrol` module.
#[derive(Clone, Debug)]
pub(super) struct Learner {
    settings: Settings,
    /// Whether its side's record feeds it, in place of its own eyes.
    pub(super) is_briefed: bool,
    /// Whether it has passed someone over for lack of room, and has yet to say so.
    pub(super) has_overflowed: bool,
    pub(super) guards: IndexMap<usize, Guard>,
    pub(super) request: RequestState,
    /// When the last answer calls for another look, and the event that wakes the mind then.
    pub(super) due: Option<(Millis, EventId)>,
}

impl Learner {
    pub(super) fn new(settings: Settings, is_briefed: bool) -> Self {
        Self {
            settings,
            is_briefed,
            has_overflowed: false,
            guards: IndexMap::new(),
            request: RequestState::default(),
            due: None,
        }
    }

    /// Takes in the figures that are in view.
    pub fn perceive(&mut self, situation: &Situation) {
        for figure in situation.figures().iter().filter(|figure| figure.in_view && figure.relation != FRIEND) {
            if !self.is_briefed {
                let position = figure.up.then_some(figure.position);
                self.note(figure.agent, situation.kind_of(figure.agent), situation.seconds(), position);
            }
            if let Some(guard) = self.guards.get_mut(&figure.agent).filter(|_| figure.relation != UNKNOWN) {
                guard.is_harmless = figure.relation == NEUTRAL;
            }
        }
    }

    /// Takes a sighting. One without a position is of an agent who has fallen.
    pub(super) fn note(&mut self, agent: usize, kind: &Arc<UnitKind>, time: f64, position: Option<Vec2>) {
        let Some(position) = position else { return drop(self.guards.shift_remove(&agent)) };
        if !self.guards.contains_key(&agent) {
            if self.guards.len() == MAX_GUARDS {
                let is_gone = |guard: &Guard| guard.patrol.last_seen().is_none_or(|(then, _)| time - then > LONG_GONE);
                let Some(gone) = self.guards.values().position(is_gone) else {
                    self.has_overflowed = true;
                    return;
                };
                self.guards.shift_remove_index(gone);
            }
            let patrol = Patrol::new(self.settings).expect("the section's ranges are the learner's");
            self.guards.insert(agent, Guard { patrol, kind: Arc::clone(kind), is_harmless: false });
        }
        // Only a time or a place beyond any scenario's limits is refused.
        _ = self.guards[&agent].patrol.observe(time, in_plane(position));
    }
}
