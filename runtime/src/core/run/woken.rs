//! Asking the processor for the memory of minds that are about to run.
//!
//! Hundreds of minds do not fit in its cache, and one that wakes finds each of its parts only after waiting for the
//! part that points there. Fetched for all the minds of a millisecond, one level at a time, those waits overlap.

use crate::core::MindId;
use crate::lisp::Session;
use crate::support::prefetch::fetch;

/// Fetches the minds whose lanes have just left the queue's wheel.
#[inline(never)]
pub(super) fn fetch_minds(session: &mut Session) {
    let woken = || session.kernel.queue.woken.iter().map(|&lane| MindId(lane));
    for id in woken() {
        fetch(session.mind_of(id));
        session.kernel.queue.events_of(id).next().inspect(|&event| fetch(event));
    }
    for mind in woken().map(|id| session.mind_of(id)) {
        let mut used = mind.used_buffers;
        while let Some(buffer) = mind.buffers.get(used.trailing_zeros() as usize).filter(|_| used != 0) {
            fetch(buffer);
            used &= used - 1;
        }
        mind.fetch_parts();
    }
    woken().for_each(|id| session.mind_of(id).fetch_details());
    session.kernel.queue.woken.clear();
}
