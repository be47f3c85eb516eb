//! What the buffers that anticipate have in common: a request that is answered after a moment's thought.

use mindfield_anticipation::geometry::Point;
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::EventId;
use mindfield_runtime::module::state_is;
use mindfield_runtime::{Millis, Session, Symbol, Value};

use super::words::{KIND, NAME};
use super::{Ask, Refusal, Situation, Slots, answer, millis};
use crate::plane::on_map;

/// The state of a buffer's latest request.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inquiry {
    answer: Option<EventId>,
    ready_at: Millis,
    failed: bool,
}

impl Inquiry {
    /// Replaces this request with one that came to `outcome`: a chunk, nothing to say, or a failure. The buffer's
    /// module has the buffer's name.
    pub fn then(
        self,
        session: &mut Session,
        buffer: Symbol,
        request: &Spec,
        outcome: Result<Option<Slots>, Refusal>,
    ) -> Self {
        if let Some(event) = self.answer.filter(|_| session.now() < self.ready_at) {
            session.cancel(event);
        }
        let outcome = outcome.inspect_err(|refusal| refusal.report(session, buffer, request));
        let failed = outcome.is_err();
        let found = match outcome {
            Ok(None) => return Self::default(),
            Ok(found) => found,
            Err(_) => None,
        };
        let (delay, event) = (millis(Situation::of(session).timings.space), answer(session, buffer, buffer, found));
        Self { answer: Some(session.schedule(delay, 0, event)), ready_at: session.now() + delay, failed }
    }

    /// The answer to a `state` query.
    pub fn is(self, session: &Session, state: Value) -> bool {
        let is_busy = session.now() < self.ready_at;
        state_is(state, is_busy, self.failed && !is_busy)
    }
}

impl Ask<'_> {
    /// The number given for a slot, if any, which may not be negative.
    pub(crate) fn amount(&self, name: Symbol) -> Result<Option<f64>, Refusal> {
        match self.number(name)? {
            Some(number) if number < 0.0 => Err(Refusal::Malformed(name, "zero or more")),
            number => Ok(number.map(f64::from)),
        }
    }
}

impl Situation {
    /// The slots of an answer of some kind that is a point, under a name that `body` accepts.
    pub(crate) fn spot_slots(&mut self, kind: Symbol, point: Point) -> Slots {
        let mut slots = self.whereabouts(on_map(point));
        slots.extend([(NAME, self.name_spot(on_map(point)).into()), (KIND, kind.into())]);
        slots
    }

    /// The mind's time at the start of this tick, in seconds.
    pub(crate) fn seconds(&self) -> f64 {
        self.now as f64 / 1e3
    }
}
