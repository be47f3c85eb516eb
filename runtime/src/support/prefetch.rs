//! Asking the processor for memory that is about to be read.

const LINE_BYTES: usize = 64;
/// No more than this is asked for of any one thing.
const MAX_BYTES: usize = 2048;

/// Asks for a value's own bytes. It changes nothing but the time that reading them takes.
#[inline(always)]
pub(crate) fn fetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let ahead = start.addr() % LINE_BYTES;
    for offset in (0..ahead + size_of_val(value).min(MAX_BYTES)).step_by(LINE_BYTES) {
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
