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
//!
//! The source has five layers, and each uses only those before it: `support`, `lisp`, `core`, `modules`, `standard`.

mod core;
pub mod lisp;
pub mod modules;
mod standard;
mod support;

pub use mindfield_grammar::{Diagnostic, Source};

pub use self::core::{
    Console, Evaluation, Host, Millis, Mind, MindId, Module, Options, Run, Settings, Stop, buffer, chunk, command,
    declarative, event, guide, lint, module, parameter, procedural, registry, sym, time, trace,
};
pub use self::lisp::{
    Error, FileAccess, FileKind, Handle, Inputs, Result, Session, Symbol, Symbols, Text, Value, Word,
};
pub use self::support::{Layered, Paged, Particles, Random, Seed, Shared};
