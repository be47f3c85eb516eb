//! What one agent knows of where it is and who is about, and what names and requests come to in the light of that.

mod knowledge;
mod layout;
mod target;

pub use knowledge::{Figure, Situation};
pub(crate) use knowledge::{STILL, stance_name};
pub use target::Target;
