//! For other modules' buffers: a request that is answered after a moment's thought.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::EventId;
use mindfield_runtime::module::state_is;
use mindfield_runtime::{Millis, Session, Symbol, Value};

use super::answer::answer;
use crate::request::{Refusal, Slots};
use crate::situation::Situation;

/// The state of a buffer's latest request.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestState {
    answer: Option<EventId>,
    ready_at: Millis,
    failed: bool,
}

impl RequestState {
    /// Replaces this request with one that came to `outcome`: a chunk, nothing to say, or a failure. The buffer's
    /// module has the buffer's name.
    #[must_use]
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
        let (delay, event) = (i64::from(Situation::of(session).timings.space), answer(session, buffer, buffer, found));
        Self { answer: Some(session.schedule(delay, 0, event)), ready_at: session.now() + delay, failed }
    }

    /// The answer to a `state` query.
    pub fn is(self, session: &Session, state: Value) -> bool {
        let is_busy = session.now() < self.ready_at;
        state_is(state, is_busy, self.failed && !is_busy)
    }
}
