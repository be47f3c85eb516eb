//! Minds: the ACT-R 7 architecture, its Lisp evaluator and its command table.
//!
//! A [`Session`] owns everything and is a plain value: clone it, and the clone runs on to the same future.
//!
//! ```
//! use mindfield_runtime::Session;
//!
//! let mut session = Session::new();
//! session.eval(
//!     "(define-model counter
//!        (sgp :v nil)
//!        (chunk-type tally count)
//!        (p tick =goal> count =n !bind! =next (1+ =n) ==> =goal> count =next)
//!        (goal-focus (count 0)))",
//! )?;
//! let mut fork = session.clone();
//! fork.eval("(run 1)")?;
//! assert_eq!(fork.eval("(buffer-slot-value 'goal 'count)")?.int(), Some(20));
//! assert_eq!(session.now(), 0);
//! # Ok::<(), mindfield_runtime::Error>(())
//! ```
//!
//! To give minds a new faculty, see [`module`].

pub mod buffer;
pub mod chunk;
pub mod command;
mod console;
mod error;
pub mod event;
pub mod lint;
pub mod lisp;
mod logarithm;
mod mind;
mod model;
pub mod module;
pub mod modules;
mod monitor;
mod output;
pub mod parameter;
mod prefetch;
mod random;
pub mod registry;
mod run;
mod session;
mod shared;
mod stall;
mod standard;
pub mod sym;
mod symbol;
pub mod time;
pub mod trace;
mod value;

pub use console::{Console, Host};
pub use error::{Error, Result};
pub use lisp::{FileAccess, FileKind, Inputs};
pub use mind::{Mind, MindId, Settings};
pub use mindfield_grammar::{Diagnostic, Source};
pub use module::Module;
pub use random::{Random, Seed};
pub use run::{Run, Stop};
pub use session::{Options, Session};
pub use shared::{Layered, Paged, Shared};
pub use symbol::{Symbol, Symbols};
pub use time::Millis;
pub use value::{Handle, Text, Value};
