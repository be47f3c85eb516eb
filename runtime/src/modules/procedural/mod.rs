//! The procedural module.

use crate::module::BufferSpec;
use crate::{Mind, Module};

/// The procedural module.
#[derive(Clone, Default)]
pub struct Procedural;

impl Module for Procedural {
    const NAME: &'static str = "PROCEDURAL";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("PRODUCTION").unguarded()];

    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        Some(&mind.procedural)
    }

    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        Some(&mut mind.procedural)
    }
}

impl crate::event::Event {
    /// The production that this event fires, if it is a firing.
    pub fn fired(&self) -> Option<crate::Symbol> {
        None
    }
}

impl crate::Session {
    pub(crate) fn last_production_place(&self) -> Option<crate::lisp::Place> {
        None
    }
}
