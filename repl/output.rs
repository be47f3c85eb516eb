//! Names that `cli::output`, `text` and `mindfield_study` hold.
#![allow(unused_imports)]

pub use mindfield_study::Result as Outcome;
pub use mindfield_study::output::*;

pub(crate) use crate::cli::output::*;
pub use crate::text::render;
pub(crate) use crate::text::{layout, render_briefly};
