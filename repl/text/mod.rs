//! Text for a person to read, which the command line and the debugger share. Nothing here prints.

mod diagnostics;

pub use diagnostics::render;
pub(crate) use diagnostics::{paint, render_briefly};
pub(crate) use mindfield_study::layout;
