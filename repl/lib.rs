//! What a person touches: the command line and the debugger.

pub mod agreement;
pub mod check;
pub mod cli;
pub mod debugger;
pub mod live;
pub mod text;

pub use mindfield_pages as pages;
