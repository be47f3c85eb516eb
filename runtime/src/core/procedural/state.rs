//! The procedural module's state in one mind.

use super::conflict_set::Contender;
use super::index::Index;
use super::matching::Near;
use super::parameters::Tuning;
use super::plan::Plan;
use super::production::{ProductionId, ProductionParameters, Productions};
use super::program::Program;
use super::rule::Rule;
use crate::core::Millis;
use crate::core::event::EventId;
use crate::lisp::{Symbol, Value};
use crate::support::prefetch::{fetch, fetch_start};
use crate::support::{Shared, Spare};

/// The procedural module.
#[derive(Clone, Default)]
pub struct Procedural {
    pub(super) productions: Shared<Productions>,
    pub(super) parameters: Shared<Vec<ProductionParameters>>,
    pub(super) tuning: Tuning,
    /// The variables of the productions being matched, one after another. Once a production is selected, its own
    /// come first.
    pub(super) bindings: Vec<Value>,
    pub(super) contenders: Vec<Contender>,
    /// For each contender, the values that matched only by being similar. Empty unless every production was tested.
    pub(super) near_misses: Spare<Vec<Vec<Near>>>,
    pub(super) orders: Spare<super::search::Orders>,
    /// The production that has been selected and has not fired.
    pub(super) selected: Option<ProductionId>,
    pub(super) last_fired: Option<ProductionId>,
    /// The conflict resolution that is waiting for something to change.
    pub(super) waiting: Option<EventId>,
    /// The selections since the last reward.
    pub(super) unrewarded: Vec<(ProductionId, Millis)>,
}

impl Procedural {
    /// The productions, in order of definition.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ProductionId> + '_ {
        (0..self.parameters.len() as u32).map(ProductionId).filter(|id| !self.parameters(*id).removed)
    }

    /// The production with this name.
    pub fn find(&self, name: Symbol) -> Option<ProductionId> {
        self.productions.by_name.get(&name).copied()
    }

    /// A production as it was written, with the queries that strict safety added.
    #[inline]
    pub fn rule(&self, id: ProductionId) -> &Rule {
        &self.productions.all[id.index()].rule
    }

    /// The buffers that a production clears without saying so: those that it harvests or makes requests of.
    pub fn implicit_clearings(&self, id: ProductionId) -> &[crate::core::buffer::BufferId] {
        &self.program(id).implicit_clearings
    }

    /// A production's utility and other settings.
    #[inline]
    pub fn parameters(&self, id: ProductionId) -> &ProductionParameters {
        &self.parameters[id.index()]
    }

    /// The same, to change.
    #[inline]
    pub fn parameters_mut(&mut self, id: ProductionId) -> &mut ProductionParameters {
        &mut self.parameters[id.index()]
    }

    /// The production that has been selected and has not fired.
    pub fn selected(&self) -> Option<ProductionId> {
        self.selected
    }

    /// The productions that matched in the last conflict resolution, each with the utility that it drew.
    pub(crate) fn conflict_set(&self) -> impl Iterator<Item = (Symbol, f32)> {
        let active = self.contenders.iter().filter(|it| self.parameters(it.id).is_active());
        active.map(|it| (self.rule(it.id).name, it.utility))
    }

    /// The production that is firing, or else that fired last.
    pub fn last_fired(&self) -> Option<ProductionId> {
        self.last_fired
    }

    /// The variables of the production that is firing, with their values.
    pub fn firing_values(&self, id: ProductionId) -> impl Iterator<Item = (Symbol, Value)> {
        self.program(id).variables.iter().copied().zip(self.bindings.iter().copied())
    }

    /// The slots of each buffer that `declare-buffer-usage` has said that a task sets or reads.
    pub(in crate::core) fn declared_usage(&self) -> &[(crate::core::buffer::BufferId, Vec<Symbol>)] {
        &self.productions.declared_usage
    }

    /// Becomes a copy of another, in the storage that it has.
    pub(in crate::core) fn refill(&mut self, other: &Self) {
        let Self {
            productions,
            parameters,
            tuning,
            bindings,
            contenders,
            near_misses: _,
            orders: _,
            selected,
            last_fired,
            waiting,
            unrewarded,
        } = other;
        (self.tuning, self.selected, self.last_fired, self.waiting) = (*tuning, *selected, *last_fired, *waiting);
        self.productions.clone_from(productions);
        self.parameters.refill(parameters);
        self.bindings.clone_from(bindings);
        self.contenders.clone_from(contenders);
        self.unrewarded.clone_from(unrewarded);
    }

    /// Asks the processor for what a cycle will read, as far as that is the mind's own.
    #[inline]
    pub(in crate::core) fn fetch_parts(&self) {
        fetch(&*self.parameters);
        fetch(&self.bindings[..]);
        fetch(&self.contenders[..]);
    }

    /// Among many productions, asks for what each contender would write while their utilities are still being drawn.
    #[inline(always)]
    pub(super) fn fetch_contenders(&self) {
        let plans = &self.productions.plans;
        if self.contenders.len() > 1 && self.parameters.len() > 100 {
            self.contenders.iter().for_each(|contender| fetch_start(plans.writes(plans.of(contender.id))));
        }
    }

    /// Asks for the productions' parameters, unless there are so many that most would go unread.
    #[inline]
    pub(in crate::core) fn fetch_parameters(&self) {
        if self.parameters.len() <= 16 {
            fetch(&self.parameters[..]);
        }
    }

    /// Removes a production.
    pub fn remove(&mut self, id: ProductionId) {
        let name = self.rule(id).name;
        self.productions.by_name.remove(&name);
        self.parameters_mut(id).removed = true;
    }

    #[inline]
    pub(super) fn program(&self, id: ProductionId) -> &Program {
        &self.productions.all[id.index()].program
    }

    #[inline(always)]
    pub(super) fn plan(&self, id: ProductionId) -> &Plan {
        self.productions.plans.of(id)
    }

    /// Files the productions anew, if more than `tolerated` were added since that was last done.
    #[inline(always)]
    pub(super) fn refresh_index(&mut self, tolerated: usize) {
        if self.parameters.len() - self.productions.index.covers > tolerated {
            self.rebuild_index();
        }
    }

    /// Whether another mind's productions, with their index, could stand in for these.
    pub(super) fn is_twin_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&*self.productions, &*other.productions);
        (&own.all, &own.declared_usage) == (&theirs.all, &theirs.declared_usage)
            && theirs.index.covers == own.all.len()
            && self.ids().eq(other.ids())
    }

    #[cold]
    pub(super) fn rebuild_index(&mut self) {
        self.productions.index = Shared::new(Index::build(self));
    }
}
