//! The conflict set: the productions that match, with the values of their variables.
//!
//! Invariant: they are listed in order of definition, however they were found.

use std::hint::cold_path;

use super::matching::{self, Near, View};
use super::program::Check;
use super::{Procedural, ProductionId};
use crate::lisp::{Result, Session, Value};

/// A production that matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contender {
    pub id: ProductionId,
    /// Where its variables start on the stack of bindings.
    pub base: u32,
    pub utility: f32,
    /// Whether only Lisp can say that it matches, and has not been asked yet.
    doubtful: bool,
}

impl Contender {
    fn new(id: ProductionId, base: usize, doubtful: bool) -> Self {
        Self { id, base: base as u32, utility: 0.0, doubtful }
    }
}

/// Makes the productions that match now the contenders. Without hooks, ones that are not active may be among them.
#[inline(always)]
pub(super) fn find<const HAS_HOOKS: bool>(session: &mut Session) -> Result {
    if HAS_HOOKS {
        let Procedural { tuning, near_misses, orders, .. } = &mut session.mind.procedural;
        orders.0.clear();
        near_misses.0.clear();
        if tuning.mismatch_scale.is_some() || tuning.trace_matching || tuning.trace_conflict_set {
            return test_all(session);
        }
    }
    if look_up(session) || HAS_HOOKS {
        cold_path();
        settle_doubts(session)?;
    }
    session.mind.procedural.fetch_contenders();
    Ok(())
}

/// The values that the contender in this place matched only by being similar.
pub(super) fn near_misses(session: &Session, at: usize) -> &[Near] {
    session.mind.procedural.near_misses.0.get(at).map_or(&[], Vec::as_slice)
}

/// Moves the values of a contender's variables to the bottom of the stack, where its firing reads them.
#[inline(always)]
pub(super) fn keep_bindings(procedural: &mut Procedural, Contender { id, base, .. }: Contender) {
    if base > 0 {
        let (base, variables) = (base as usize, usize::from(procedural.plan(id).variables));
        let own = &mut procedural.bindings[..base + variables];
        (base..own.len()).for_each(|at| own[at - base] = own[at]);
    }
}

/// The matches that have been found so far.
struct Found {
    contenders: Vec<Contender>,
    bindings: Vec<Value>,
    /// How many of the bindings belong to those.
    bound: usize,
    any_doubtful: bool,
}

impl Found {
    #[inline(always)]
    fn consider(&mut self, view: &mut View, id: ProductionId, checks: &[Check], variables: u16) {
        let end = self.bound + usize::from(variables);
        if self.bindings.len() < end {
            cold_path();
            self.bindings.resize(end, Value::Nil);
        }
        let doubtful = match view.run(checks, &mut self.bindings[self.bound..]).first() {
            Some(check) if !check.needs_lisp() => return,
            open => open.is_some(),
        };
        self.contenders.push(Contender::new(id, self.bound, doubtful));
        self.any_doubtful |= doubtful;
        self.bound = end;
    }

    /// Considers the productions that are newer than the index.
    #[inline(never)]
    fn consider_newer(&mut self, session: &Session) {
        let procedural = &session.mind.procedural;
        for id in (procedural.productions.index.covers as u32..procedural.parameters.len() as u32).map(ProductionId) {
            let program = procedural.program(id);
            self.consider(&mut View::new(session), id, &program.checks, program.variable_count());
        }
    }
}

/// Asks the index for the productions that match as far as can be told without Lisp, disabled or not.
/// True if any needs it.
#[inline(always)]
fn look_up(session: &mut Session) -> bool {
    let procedural = &mut session.mind.procedural;
    let has_newer = procedural.productions.index.covers < procedural.productions.all.len();
    if has_newer {
        cold_path();
        procedural.refresh_index(8 + procedural.parameters.len() / 16);
    }
    let (contenders, bindings) = (std::mem::take(&mut procedural.contenders), std::mem::take(&mut procedural.bindings));
    let mut found = Found { contenders, bindings, bound: 0, any_doubtful: false };
    found.contenders.clear();
    let index = &session.mind.procedural.productions.index;
    index.offer(
        &mut View::new(session),
        #[inline(always)]
        |view, id, checks, variables| found.consider(view, id, checks, variables),
    );
    if has_newer {
        cold_path();
        found.consider_newer(session);
    }
    if found.contenders.len() > 1 && !found.contenders.is_sorted_by_key(|contender| contender.id) {
        found.contenders.sort_unstable_by_key(|contender| contender.id);
    }
    let procedural = &mut session.mind.procedural;
    // What stood in for these is empty, and dropping it would cost a test in every cycle.
    std::mem::forget(std::mem::replace(&mut procedural.contenders, found.contenders));
    std::mem::forget(std::mem::replace(&mut procedural.bindings, found.bindings));
    found.any_doubtful
}

/// Runs the Lisp in the contenders' conditions, in order of definition, and keeps the active ones that pass.
#[inline(never)]
fn settle_doubts(session: &mut Session) -> Result {
    let mut kept = 0;
    for at in 0..session.mind.procedural.contenders.len() {
        let contender = session.mind.procedural.contenders[at];
        let Contender { id, base, doubtful, .. } = contender;
        let is_active = session.mind.procedural.parameters(id).is_active();
        if is_active && (!doubtful || matching::test(session, id, base as usize, &mut Vec::new())?.is_none()) {
            session.mind.procedural.contenders[kept] = contender;
            kept += 1;
        }
    }
    session.mind.procedural.contenders.truncate(kept);
    Ok(())
}

/// Tests every production in turn, as partial matching and the diagnostic traces need.
#[cold]
fn test_all(session: &mut Session) -> Result {
    let mut base = 0;
    session.mind.procedural.contenders.clear();
    for id in (0..session.mind.procedural.parameters.len() as u32).map(ProductionId) {
        if !session.mind.procedural.parameters(id).is_active() {
            continue;
        }
        let mut near = Vec::new();
        match matching::test(session, id, base, &mut near)? {
            Some(at) if session.mind.procedural.tuning.trace_matching => session.model_output(|session| {
                let name = session.shown(session.mind.procedural.rule(id).name);
                format!("  {name} does not match: {}", matching::mismatch(session, id, at, base).reason)
            })?,
            Some(_) => {}
            None => {
                let procedural = &mut session.mind.procedural;
                procedural.contenders.push(Contender::new(id, base, false));
                base += procedural.program(id).variables.len();
                procedural.near_misses.0.push(near);
            }
        }
    }
    Ok(())
}
