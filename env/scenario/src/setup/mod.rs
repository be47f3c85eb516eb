//! From a condition's settings to one trial, ready to run.

mod engagement;
mod groups;
mod placement;
mod settings;
mod terrain;

pub(crate) use engagement::start;
pub(crate) use settings::senses;
