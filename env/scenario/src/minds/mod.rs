//! Loading minds from rule files, once for all the agents and trials that can share them.

mod library;
mod template;

pub use library::Library;
pub use template::Template;
