//! Asking the processor for the memory of minds that are about to run.
//!
//! Hundreds of minds do not fit in its cache, and one that wakes finds each of its parts only after waiting for the
//! part that points there. Fetched for all the minds of a millisecond, one level at a time, those waits overlap.

use crate::{MindId, Session};

const LINE_BYTES: usize = 64;
/// No more than this is asked for of any one thing.
const MOST_BYTES: usize = 2048;

/// Asks for a value's own bytes. It changes nothing but the time that reading them takes.
#[inline(always)]
pub(crate) fn fetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let ahead = start.addr() % LINE_BYTES;
    for offset in (0..ahead + size_of_val(value).min(MOST_BYTES)).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_sub(ahead).wrapping_add(offset));
    }
}

/// Asks for the first two lines of a list, with no branch on its length.
#[inline(always)]
pub(crate) fn fetch_start<T>(list: &[T]) {
    for offset in [0, LINE_BYTES] {
        branches::prefetch_read_data::<u8, 0>(list.as_ptr().cast::<u8>().wrapping_add(offset));
    }
}

impl Session {
    /// Fetches the minds whose lanes have just left the queue's wheel.
    #[inline(never)]
    pub(crate) fn fetch_woken_minds(&mut self) {
        let woken = || self.queue.woken.iter().map(|&lane| MindId(lane));
        for id in woken() {
            fetch(self.mind_of(id));
            self.queue.events_of(id).next().inspect(|&event| fetch(event));
        }
        for mind in woken().map(|id| self.mind_of(id)) {
            let mut used = mind.used_buffers;
            while let Some(buffer) = mind.buffers.get(used.trailing_zeros() as usize).filter(|_| used != 0) {
                fetch(buffer);
                used &= used - 1;
            }
            mind.chunks.fetch_parts();
            mind.procedural.fetch_parts();
            mind.declarative.fetch_parts();
        }
        for mind in woken().map(|id| self.mind_of(id)) {
            mind.chunks.fetch_slots();
            mind.procedural.fetch_standings();
        }
        self.queue.woken.clear();
    }
}
