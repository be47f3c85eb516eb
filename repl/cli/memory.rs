//! What happens when the machine's memory runs out: a message and exit status 1, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

/// An allocator that ends the process with a message when the one inside it fails.
pub struct ExitWhenExhausted<A>(pub A);

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() { exhausted() } else { block }
}

/// Allocates nothing. It keeps standard error locked, so that only one thread speaks.
#[cold]
fn exhausted() -> ! {
    let mut errors = std::io::stderr().lock();
    let _ = errors.write_all(
        b"error: mindfield ran out of memory\n      = look for a loop that makes chunks, names or events without end, \
        or use fewer `--threads`\n",
    );
    std::process::exit(1)
}

// SAFETY: each call goes to the inner allocator as it came, and its result comes back as it was. Nothing unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ExitWhenExhausted<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(block, layout) }
    }
}
