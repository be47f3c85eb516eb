//! What a mind keeps of its productions.

use super::index::Index;
use super::plan::Plans;
use super::program::Program;
use super::rule::Rule;
use crate::core::Millis;
use crate::lisp::{Symbol, Value};
use crate::support::{Layered, Shared};

/// A production of one mind. It stays valid, until a reset, even if the production is replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProductionId(pub(super) u32);

impl ProductionId {
    /// Its place in the order of definition.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(PartialEq)]
pub(super) struct Production {
    pub rule: Rule,
    pub program: Program,
}

#[derive(Clone, Default)]
pub(super) struct Productions {
    pub all: Vec<std::sync::Arc<Production>>,
    pub plans: Plans,
    pub by_name: Layered<Symbol, ProductionId>,
    pub index: Shared<Index>,
    /// What `declare-buffer-usage` has said that a task sets or reads.
    pub declared_usage: Vec<(crate::core::buffer::BufferId, Vec<Symbol>)>,
}

/// A production's utility and other settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProductionParameters {
    /// `:u`, its utility without noise: a number.
    pub u: Value,
    /// `:utility`, its utility with noise when it last matched.
    pub last_utility: Option<f32>,
    /// `:at`, the time from its selection to its firing.
    pub action_time: Millis,
    /// `:reward`: a number, `t` to end the history without one, or `nil`.
    pub reward: Value,
    /// `:fixed-utility`: whether rewards leave it alone.
    pub fixed: bool,
    /// Whether `pdisable` has turned it off.
    pub disabled: bool,
    /// Whether `pbreak` stops the run at its selection.
    pub breaks: bool,
    /// Whether compilation made it.
    pub is_learned: bool,
    pub(super) removed: bool,
}

impl ProductionParameters {
    pub(super) fn new(u: Value, action_time: Millis) -> Self {
        let (fixed, disabled, breaks, removed) = (false, false, false, false);
        Self {
            u,
            last_utility: None,
            action_time,
            reward: Value::Nil,
            fixed,
            disabled,
            breaks,
            is_learned: false,
            removed,
        }
    }

    /// Its utility without noise.
    #[inline]
    pub fn learned(&self) -> f32 {
        match self.u {
            Value::Float(u) => u.get(),
            Value::Int(u) => u as f64 as f32,
            _ => self.unusual_utility(),
        }
    }

    #[cold]
    fn unusual_utility(&self) -> f32 {
        self.u.float().unwrap_or_default()
    }

    /// Moves its utility a part of the way to a target, and gives the result.
    #[inline(always)]
    pub(super) fn approach(&mut self, target: f32, rate: f32) -> f32 {
        let old = self.learned();
        let new = old + rate * (target - old);
        self.u = new.into();
        new
    }

    #[inline]
    pub(super) fn is_active(&self) -> bool {
        !(self.disabled | self.removed)
    }
}
