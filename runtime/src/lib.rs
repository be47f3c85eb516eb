//! Minds: the ACT-R 7 architecture, its Lisp evaluator and its command table.

pub mod command;
mod console;
mod error;
pub mod lisp;
mod session;
mod shared;
pub mod sym;
mod symbol;
mod value;

pub use console::{Console, Host};
pub use error::{Error, Result};
pub use mindfield_grammar::{Diagnostic, Source};
pub use session::Session;
pub use shared::{Paged, Shared};
pub use symbol::{Symbol, Symbols};
pub use value::{Handle, Text, Value};
