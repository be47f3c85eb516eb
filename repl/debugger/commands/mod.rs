//! The commands. Each takes its words and gives a reply, and all are declared in one `table`.

mod completion;
mod conflict;
mod execute;
mod files;
mod lisp;
mod looking;
mod map;
mod moving;
mod names;
mod pages;
mod points;
mod table;
mod why;
mod words;
mod world;

pub use completion::{Completion, Completions};
