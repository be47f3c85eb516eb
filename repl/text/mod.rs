//! Text for a person to read, which the command line and the debugger share. Nothing here prints.

mod diagnostics;
mod trial;

pub(crate) use diagnostics::paint;
pub use diagnostics::{render, render_briefly};
pub(crate) use mindfield_study::layout;
pub use trial::{final_states, trial_text, trial_title};
