//! What an editor asks about a file, in bytes and plain data. The protocol is the server's business.
//!
//! Navigation goes by syntax alone, so it works in text that does not load. Completion and hover add what a check has
//! learned by loading it.

mod complete;
mod fixes;
mod hover;
mod index;
mod navigate;
mod tree;
mod workspace;

pub use self::complete::{Completion, complete};
pub use self::fixes::{Fix, fix};
pub use self::hover::hover;
pub use self::index::{Heading, Role};
pub use self::navigate::{Location, Target};
pub use self::workspace::Workspace;
