//! What every selection and firing reads of a production, kept side by side for all of them.
//!
//! A [`Program`] is spread over several allocations. Among hundreds of productions or minds, fetching those costs
//! more than the work that they describe.

use super::ProductionId;
use super::code::Slot;
use super::program::{Entry, Program};
use crate::Symbol;
use crate::buffer::BufferId;

/// The outline of one production.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub name: Symbol,
    /// Where its writes begin and end.
    writes: [u32; 2],
    pub steps: u32,
    pub variables: Slot,
    pub forewarns: bool,
    pub has_scripts: bool,
    /// Whether every step is a fixed list of slots, so that it may run without being scheduled.
    pub is_simple: bool,
    /// Whether every step only changes slots.
    pub is_local: bool,
    /// Whether Lisp gives the value of any write.
    pub computes: bool,
}

/// One slot of one of a production's first steps, for as long as those only set slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub entry: Entry,
    pub buffer: BufferId,
    /// How many writes its step has.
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
        let (first, steps) = (self.writes.len(), &program.steps);
        for step in steps.iter().take_while(|step| step.only_writes()) {
            let (buffer, count) = (step.buffer, step.entries.len() as u32);
            self.writes.extend(step.entries.iter().map(|&entry| Write { entry, buffer, count }));
        }
        self.plans.push(Plan {
            name,
            writes: [first as u32, self.writes.len() as u32],
            steps: steps.len() as u32,
            variables: program.variable_count(),
            forewarns: !program.forewarned.is_empty(),
            has_scripts: !program.scripts.is_empty(),
            is_simple: !program.stops && steps.iter().all(|step| step.is_fixed()),
            is_local: steps.iter().all(|step| step.sign == super::Sign::Chunk),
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
