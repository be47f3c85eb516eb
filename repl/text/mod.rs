//! Text for a person to read, which the command line and the debugger share. Nothing here prints.

mod diagnostics;
pub(crate) mod layout;

pub use diagnostics::render;
pub(crate) use diagnostics::{paint, render_briefly};
