//! The event that stops a run.

use crate::core::event::{Detail, Event, EventKind};

crate::lisp::symbols! { BREAK_MODULE = "------" }

static BREAK: EventKind = EventKind::new(BREAK_MODULE, "BREAK-EVENT", Detail::Hidden, |session, event| {
    session.request_stop();
    // A break belongs to no model, so ACT-R lets the newest one's `:trace-filter` decide whether it shows.
    if let Some((_, newest)) = session.models().last() {
        session.switch_mind(newest);
        session.kernel.tracing.current = Some(event.clone());
        let shown = session.is_displayed(Detail::Low, event.id);
        session.switch_mind(event.mind);
        if !shown? {
            return Ok(());
        }
    }
    session
        .output_to_all(|session| session.line_start(session.now(), "------", "------") + &session.event_details(event))
})
.maintenance();

impl Event {
    /// Stops the run, with its first argument as the reason in the trace.
    pub fn stop() -> Self {
        BREAK.event()
    }
}
