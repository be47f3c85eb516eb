//! ACT-R's modules of perception, action, time and learning, and its extras.
//!
//! They use only the public interface of the core, so a module in another crate can do whatever these do.

mod articulation;
pub(crate) mod audio;
pub mod blending;
pub(crate) mod compilation;
pub mod device;
mod effector;
pub mod extras;
pub mod history;
pub(crate) mod motor;
pub(crate) mod properties;
pub mod replay;
pub(crate) mod speech;
pub mod stages;
pub(crate) mod temporal;
pub(crate) mod vision;
pub mod window;
