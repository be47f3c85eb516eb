//! The reader for ACT-R model files: text to syntax with spans, and diagnostics.
//!
//! This crate knows no semantics. It also owns the one way in which any user's file becomes text
//! ([`Source::read`]), text becomes a [`table`], and the one shape of every message about such a file ([`Diagnostic`]).

mod balance;
mod diagnostic;
mod file;
mod lookalike;
mod mend;
mod reader;
mod source;
mod suggest;
pub mod table;
mod token;

pub use diagnostic::{Details, Diagnostic, Label, Severity, Undefined};
pub use file::{MAX_FILE_BYTES, read_bytes};
pub use mend::mend;
pub use reader::{MAX_NESTING, Syntax, is_unfinished, read, read_one};
pub use source::{Source, Span};
pub use suggest::{did_you_mean, nearest};
pub use token::{CHARACTER_NAMES, Kind, Token, character, string_contents};
