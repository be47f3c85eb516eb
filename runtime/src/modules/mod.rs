//! ACT-R's modules, each behind the [`Module`](crate::Module) trait.

mod articulation;
pub mod audio;
pub mod blending;
pub mod central;
pub mod compilation;
pub mod declarative;
pub mod device;
mod effector;
pub mod goal;
pub mod history;
pub mod imaginal;
mod listing;
pub mod motor;
pub mod procedural;
pub mod properties;
pub mod speech;
pub mod stages;
pub mod temporal;
pub mod vision;
pub mod window;

pub(crate) fn install_declarative(session: &mut crate::Session) -> crate::Result {
    declarative::install(session)
}
