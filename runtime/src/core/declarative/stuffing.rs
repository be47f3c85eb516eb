//! Stuffing: the most active chunk enters the `retrieval` buffer without a request.

use super::activation::Scorer;
use super::best::Best;
use super::retrieval::delivery;
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind, FIRST, LAST};
use crate::core::sym;
use crate::lisp::{Result, Session};

static CHECK_STUFFING: EventKind =
    EventKind::new(sym::DECLARATIVE, "CHECK-DECLARATIVE-STUFFING", Detail::Low, check_stuffing).maintenance();

static STUFF: EventKind = EventKind::new(sym::DECLARATIVE, "STUFFING-CHUNK", Detail::Low, stuff);

/// Makes the first attempt at stuffing, as the model starts.
pub(super) fn begin(session: &mut Session) {
    if session.mind.declarative.tuning.stuffing.is_some() {
        session.schedule(0, 0, CHECK_STUFFING.event());
    }
}

/// Takes up stuffing again, once the result of a request has left the buffer.
#[inline(always)]
pub(super) fn resume(session: &mut Session) {
    let memory = &session.mind.declarative;
    if memory.tuning.stuffing.is_some() && memory.stuffing.is_none() {
        check_now(session);
    }
}

#[cold]
fn check_now(session: &mut Session) {
    session.mind.declarative.stuffing = Some(session.schedule(0, LAST, CHECK_STUFFING.event()));
}

fn check_later(session: &mut Session) {
    let period = session.mind.declarative.tuning.stuffing;
    session.mind.declarative.stuffing = period.map(|period| session.schedule(period, 0, CHECK_STUFFING.event()));
}

fn check_stuffing(session: &mut Session, _: &mut Event) -> Result {
    let (everything, anything, mut best) = (session.mind.declarative.all(), Spec::default(), Best::default());
    let mut scorer = Scorer::new(session, &anything);
    best.choose(session, &everything, |session, best| {
        everything.iter().try_for_each(|&id| scorer.aside(session, id).map(|parts| best.offer(id, parts.total())))
    })?;
    let threshold = session.mind.declarative.tuning.threshold;
    match best.outcome(session, threshold).chunk() {
        Some(name) => {
            let event = session.schedule(best.latency(session, threshold), 0, STUFF.event().with(name));
            session.mind.declarative.stuffing = Some(event);
        }
        None => check_later(session),
    }
    Ok(())
}

fn stuff(session: &mut Session, event: &mut Event) -> Result {
    session.schedule(0, FIRST, delivery(event).flag(false));
    check_later(session);
    Ok(())
}
