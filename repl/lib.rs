//! What a person touches: the command line, the debugger, the reports and the replay page.

pub mod agreement;
pub mod check;
pub mod cli;
pub mod debugger;
pub mod model;
pub mod output;
pub mod pages;
pub mod results;
pub mod text;
pub mod tidy;
