//! The one interface behind every faculty of a mind, from declarative memory to a body.
//!
//! A module is a [`Description`], which [`Session::add_module`](crate::Session::add_module) takes. There are three
//! ways to make one, and the session cannot tell them apart: build it from closures, implement the [`Module`] trait,
//! or call `define-module` from Lisp or Python. `runtime/examples/oven.rs` adds the same module in Rust and in Lisp.

mod callback;
mod description;
mod hook;
mod state;
mod typed;

pub(super) use description::Query;
pub use description::{BufferDescription, Description, Multi, ParameterDescription, state_is, status_line};
pub(super) use hook::Hooks;
pub use hook::{Hook, Moment};
pub(super) use state::{AnyState, States};
pub use state::{Instance, State};
pub use typed::{BufferSpec, Module};
