//! What every selection and firing reads of a production, kept side by side for all of them.
//!
//! A [`Program`] is spread over several allocations. Among hundreds of productions or minds, fetching those costs
//! more than the work that they describe.

use super::ProductionId;
use super::operand::Slot;
use super::program::{Action, Entry, Program};
use crate::core::buffer::{BufferId, Edit};
use crate::core::sym;
use crate::lisp::{Session, Symbol};

/// The outline of one production.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub name: Symbol,
    /// Where its writes begin and end.
    writes: [u32; 2],
    pub actions: u32,
    pub variables: Slot,
    pub forewarns: bool,
    pub has_scripts: bool,
    pub stops: bool,
    /// Whether every action is a fixed list of slots, with nothing to work out as it is scheduled.
    pub is_fixed: bool,
    /// Whether Lisp gives the value of any write.
    computes: bool,
}

/// One slot of one of a production's first actions, for as long as those only set slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub entry: Entry,
    pub buffer: BufferId,
    /// How many writes its action has.
    pub count: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plans {
    plans: Vec<Plan>,
    writes: Vec<Write>,
}

impl Plans {
    /// Adds the next production.
    pub fn add(&mut self, name: Symbol, program: &Program) {
        let (first, actions) = (self.writes.len(), &program.actions);
        for action in actions.iter().take_while(|action| action.only_writes()) {
            let (buffer, count) = (action.buffer, action.entries.len() as u32);
            self.writes.extend(action.entries.iter().map(|&entry| Write { entry, buffer, count }));
        }
        self.plans.push(Plan {
            name,
            writes: [first as u32, self.writes.len() as u32],
            actions: actions.len() as u32,
            variables: program.variable_count(),
            forewarns: actions.iter().any(|action| action.forewarns),
            has_scripts: !program.scripts.is_empty(),
            stops: program.stops,
            is_fixed: actions.iter().all(Action::is_fixed),
            computes: self.writes[first..].iter().any(|write| write.entry.computed),
        });
    }

    #[inline(always)]
    pub fn of(&self, id: ProductionId) -> &Plan {
        &self.plans[id.index()]
    }

    #[inline(always)]
    pub fn writes(&self, plan: &Plan) -> &[Write] {
        &self.writes[plan.writes[0] as usize..plan.writes[1] as usize]
    }
}

/// Writes a production's first modifications straight into the buffers' own chunks, if their values need no looking
/// at. Gives how many actions that took care of.
#[inline(always)]
pub(super) fn write_slots(session: &mut Session, id: ProductionId) -> usize {
    let (queue, mind) = (&session.kernel.queue, &mut *session.mind);
    let (procedural, chunks, buffers) = (&mind.procedural, &mut mind.chunks, &mut mind.buffers);
    let plan = procedural.plan(id);
    let (bindings, mut writes, mut done) = (&procedural.bindings[..], procedural.productions.plans.writes(plan), 0);
    if chunks.has_aliases() || plan.computes && writes.iter().any(|write| write.entry.is_doubtful(bindings)) {
        return 0;
    }
    while let Some(first) = writes.first() {
        let buffer = &mut buffers[first.buffer.index()];
        let Some(chunk) = buffer.chunk.and_then(|held| chunks.reusable_mut(held)) else { break };
        buffer.note(Edit::Modified, queue.now, sym::PROCEDURAL, Some(plan.name));
        chunk.copied_from = None;
        let (own, later) = writes.split_at(first.count as usize);
        own.iter().for_each(|write| chunk.slots.set(write.entry.slot, write.entry.value.value(bindings)));
        (writes, done) = (later, done + 1);
    }
    done
}
