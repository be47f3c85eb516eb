//! Stances, and what each does to height, speed and exposure.

use serde::{Deserialize, Serialize};

/// How a body holds itself. Lower is slower, steadier and harder to see and to hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    /// Upright.
    #[default]
    Standing,
    /// Low, but able to see over low cover.
    Crouching,
    /// Flat on the ground: low cover hides it, and blinds it.
    Prone,
}

impl Stance {
    /// The height of the eyes, in metres.
    pub fn height(self) -> f32 {
        [1.7, 1.1, 0.3][self as usize]
    }

    pub(crate) fn speed(self) -> f32 {
        [1.0, 0.6, 0.25][self as usize]
    }

    /// A factor on how far away it is seen, and on the chance that a shot on its line hits it.
    pub(crate) fn exposure(self) -> f32 {
        [1.0, 0.75, 0.4][self as usize]
    }

    pub(crate) fn spread(self) -> f32 {
        [1.0, 0.85, 0.7][self as usize]
    }
}
