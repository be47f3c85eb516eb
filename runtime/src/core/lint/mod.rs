//! The lints that `:style-warnings` turns on, and what any lint starts from: a model's use of its buffers.
//!
//! Every lint is a hint, since a task may do to the buffers what no production does. Where a value could come from
//! a variable, from a task or from a module, the lints assume that it does, and say nothing.

mod linter;
mod style;
mod usage;

pub use linter::{Linter, productions};
pub(crate) use style::warn_of_style;
pub use usage::{Given, Usage, is_workspace, needs_value, plain_slot, writes};
