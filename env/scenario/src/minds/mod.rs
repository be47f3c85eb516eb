//! Loading minds from rule files, once for all the agents and trials that can share them.

mod behaviour;
mod library;
mod template;

pub use behaviour::Behaviour;
pub(crate) use behaviour::{change_thread, goals, renew_threads};
pub use library::Library;
pub use template::Template;
