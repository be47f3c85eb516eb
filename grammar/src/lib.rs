//! The reader for ACT-R model files: text to syntax with spans, and diagnostics.
//!
//! This crate knows no semantics. It also owns the one way in which any user's file becomes text
//! ([`Source::read`]) and the one shape of every message about such a file ([`Diagnostic`]).

mod balance;
mod diagnostic;
mod lookalike;
mod reader;
mod source;
mod suggest;
mod token;

pub use diagnostic::{Details, Diagnostic, Label, Severity};
pub use reader::{MAX_NESTING, MAX_TOKENS, Syntax, is_unfinished, read, read_one};
pub use source::{MAX_FILE_BYTES, Source, Span};
pub use suggest::{did_you_mean, nearest};
pub use token::{CHARACTER_NAMES, Kind, Token, character, string_contents};
