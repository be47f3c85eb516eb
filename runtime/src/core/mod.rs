//! The core: chunks, buffers, events, the module interface, and the modules that every mind has.
//!
//! It names nothing in `modules`, and those can use only what is `pub` here, as any other crate can.

pub mod buffer;
pub(crate) mod central;
pub mod chunk;
pub mod command;
mod console;
pub mod declarative;
pub mod event;
pub(crate) mod goal;
pub mod guide;
pub(crate) mod imaginal;
mod kernel;
pub mod lint;
mod listing;
mod mind;
mod mind_id;
mod model;
pub mod module;
mod monitor;
mod options;
mod output;
pub mod parameter;
pub mod procedural;
pub mod registry;
mod run;
mod stall;
pub mod sym;
pub mod time;
pub mod trace;

pub use self::console::{Console, Host};
pub use self::mind::{Mind, Settings};
pub use self::mind_id::MindId;
pub use self::module::Module;
pub use self::options::Options;
pub use self::run::{Run, Stop};
pub use self::time::Millis;
