//! Checking model files and scenarios without running them, and answering an [`editor`] about them.
//!
//! Invariant: text goes in and data comes out. Nothing here prints, and nothing that it evaluates changes a file.
//!
//! ```
//! use mindfield_grammar::Source;
//!
//! let task = Source::new("task.lisp", r#"(load "model.lisp")"#);
//! let unsaved = Source::new("model.lisp", "(define-model m (p wait =gaol> ==>))");
//! let report = mindfield_language::check(&task, &[unsaved]);
//! assert_eq!(report.findings[0].code, "buffer::unknown");
//! ```

mod buffers;
mod check;
pub mod editor;
mod flow;
mod graph;
mod lint;
mod loading;
mod outline;
mod report;
mod sessions;

pub use check::{check, check_quickly};
pub use report::Report;
pub use sessions::session_for;
