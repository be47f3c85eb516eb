//! What a person touches: the command line, the debugger, the reports and the replay page.

pub mod cli;
pub mod output;
