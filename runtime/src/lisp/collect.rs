//! The garbage collector, and the limit on memory.

use super::arena::Bits;
use super::heap::{Allowance, CELL_BYTES};
use super::object::{Function, Object};
use super::{Lisp, fault};
use crate::lisp::{Embedding, Result, Session, Value};

/// How much memory a session's Lisp data may take.
pub const MAX_HEAP_BYTES: usize = 384 << 20;
/// The least that is allocated between two collections.
pub(super) const MIN_ALLOWANCE: usize = 1 << 20;
/// The same near the limit, where each collection is slow.
const LAST_ALLOWANCE: usize = 48 << 20;

impl Lisp {
    /// Refuses to build something of `count` parts, each of `size` bytes, that could not fit.
    pub(super) fn check_room(&self, count: usize, size: usize) -> Result {
        if count.saturating_mul(size) > MAX_HEAP_BYTES.saturating_sub(self.heap.live) { Err(full()) } else { Ok(()) }
    }

    /// Collects at every chance from now on. It is slow, and shows up values that a command failed to protect.
    pub fn collect_constantly(&mut self) {
        (self.heap.stressed, self.heap.allowance) = (true, Allowance::new(0));
    }

    /// How many bytes the data took at the last collection, and what has been allocated since.
    pub fn heap_bytes(&self) -> usize {
        self.heap.live + self.heap.fresh
    }
}

fn full() -> crate::lisp::Error {
    let message = format!("the Lisp data would take more than {} MiB", MAX_HEAP_BYTES >> 20);
    fault::limit(
        "lisp::memory",
        message,
        "look for a list or a string that grows without end, or write results to a file",
    )
}

impl Session {
    /// Collects garbage if enough has built up. The run loop calls it between events.
    #[inline]
    pub(crate) fn collect_if_due(&mut self) {
        if self.lisp.heap.is_due() && self.lisp.compiling == 0 {
            self.collect();
        }
    }

    /// The same, refusing to go on if the heap is full.
    #[cold]
    pub(super) fn make_room(&mut self) -> Result {
        self.collect_if_due();
        if self.lisp.heap_bytes() > MAX_HEAP_BYTES { Err(full()) } else { Ok(()) }
    }

    fn lisp_roots(&mut self) -> Vec<Value> {
        let lisp = &mut self.lisp;
        if lisp.compiled.iter().any(|code| code.strong_count() == 0) {
            lisp.compiled.retain(|code| code.strong_count() > 0);
        }
        let mut roots = [&lisp.stack[..], &lisp.values, &lisp.leaving].concat();
        roots.extend(lisp.bindings.iter().map(|&(_, value)| value));
        roots.extend(lisp.fixed.iter().map(|fixed| fixed.value));
        roots.extend(lisp.pausing.held_values());
        roots.extend(lisp.unflushed.iter().map(|&stream| Value::Object(stream)));
        roots.extend(
            lisp.globals.iter().flat_map(|global| [global.value, global.function, global.properties, global.class]),
        );
        roots.extend(lisp.compiled.iter().filter_map(std::sync::Weak::upgrade).map(|form| form.function));
        roots
    }

    #[cold]
    pub(super) fn collect(&mut self) {
        let mut pending = self.lisp_roots();
        let mut held = pending.len();
        self.visit_held_values(&mut |value| {
            held += 1;
            if matches!(value, Value::Cons(_) | Value::Object(_)) {
                pending.push(value);
            }
        });
        let (heap, mut codes) = (&mut self.lisp.heap, Bits::default());
        let (mut cells, mut objects, mut live) = (Bits::default(), Bits::default(), 0);
        while let Some(mut value) = pending.pop() {
            while let Value::Cons(cell) = value
                && cells.set(cell)
            {
                live += CELL_BYTES;
                let first;
                (first, value) = *heap.cells.get(cell);
                if matches!(first, Value::Cons(_) | Value::Object(_)) {
                    pending.push(first);
                }
            }
            if let Value::Object(handle) = value
                && objects.set(handle)
            {
                let object = heap.objects.get(handle);
                live += object.bytes();
                object.add_children(&mut pending);
                if let Object::Function(Function::Closure(closure)) = object
                    && codes.set(closure.code)
                {
                    let code = self.lisp.codes.get(closure.code);
                    live += code.bytes();
                    pending.extend(&code.constants);
                }
            }
        }
        heap.ends = heap.ends.map(|end| end.filter(|(list, _)| cells.get(list.0 as usize)));
        heap.places.retain(|cell| cells.get(cell));
        self.lisp.codes.keep(codes);
        heap.cells.keep(cells, heap.stressed);
        heap.objects.keep(objects, true);
        // Allowing as much as this collection had to visit keeps the total time linear.
        let proportionate = (live + held * size_of::<Value>()).max(MIN_ALLOWANCE);
        let allowance = proportionate.min(MAX_HEAP_BYTES.saturating_sub(live).max(LAST_ALLOWANCE));
        (heap.live, heap.fresh, heap.allowance) = (live, 0, Allowance::new(if heap.stressed { 0 } else { allowance }));
    }
}
