//! A model that has settled into its cycle asks for no memory, however long it runs.
//!
//! This has a binary of its own because it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use mindfield_runtime::Session;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps this function's contract, which is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `alloc` above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_steady_cycle_does_not_allocate() {
    let mut session = Session::new();
    let model = "(define-model ring
        (sgp :v nil :style-warnings nil :model-warnings nil :esc t :bll 0.5 :ans 0.2 :egs 0.2 :ul t :lf 0.01 :rt -50)
        (chunk-type link from to) (chunk-type walk at step turns)
        (add-dm (from 0 to 1) (from 1 to 2) (from 2 to 0))
        (p ask =goal> step ask at =here ==> =goal> step wait +retrieval> from =here)
        (p note =goal> step wait turns =turns =retrieval> to =there !bind! =more (mod (+ =turns 1) 1000)
           ==> =goal> step ask at =there turns =more +imaginal> at =there)
        (spp note :reward 1)
        (goal-focus (step ask at 0 turns 0)))";
    session.eval(model).unwrap();
    session.run_until(100_000).unwrap();
    let before = ALLOCATIONS.get();
    let run = session.run_until(10_000_000).unwrap();
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert!(run.events > 500_000, "only {} events ran", run.events);
}
