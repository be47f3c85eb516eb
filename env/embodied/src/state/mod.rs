//! What the embodied modules keep from tick to tick, and the skills that turn requests into orders.

pub(crate) mod action;
mod activity;
mod body_control;
mod embodiment;
mod mailbox;
mod perception;
mod weapon_control;

pub(crate) use embodiment::Embodiment;
pub use embodiment::keep_out_of_memory;
pub(crate) use perception::HeldSound;
pub(crate) use weapon_control::PlannedAttack;
