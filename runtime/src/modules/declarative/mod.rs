//! The declarative module.

use crate::module::BufferSpec;
use crate::{Mind, Module};

/// The declarative module.
#[derive(Clone, Default)]
pub struct Declarative;

impl Module for Declarative {
    const NAME: &'static str = "DECLARATIVE";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("RETRIEVAL").unguarded()];

    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        Some(&mind.declarative)
    }

    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        Some(&mut mind.declarative)
    }
}
