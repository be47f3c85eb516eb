//! ACT-R's modules, each behind the [`Module`](crate::Module) trait.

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
pub(crate) mod scripted;
pub mod speech;
pub mod stages;
pub mod temporal;
pub mod vision;
pub mod window;

use crate::{Result, Session};

fn install_core(session: &mut Session) -> Result {
    session.install::<central::Central>()?;
    session.install::<properties::Properties>()?;
    declarative::install(session)?;
    session.install::<goal::Goal>()?;
    session.install::<compilation::Compilation>()?;
    session.install::<procedural::Procedural>()
}

fn install_workspace(session: &mut Session) -> Result {
    session.install::<imaginal::Imaginal>()?;
    session.install::<temporal::Temporal>()
}

/// The modules that think.
pub(crate) fn install_cognitive(session: &mut Session) -> Result {
    install_core(session)?;
    install_workspace(session)
}

/// Every standard module, in the order that makes buffers list as ACT-R's do.
pub(crate) fn install_standard(session: &mut Session) -> Result {
    install_core(session)?;
    session.install::<history::History>()?;
    session.install::<device::Devices>()?;
    session.install::<vision::Vision>()?;
    session.install::<window::Viewer>()?;
    session.install::<motor::Motor>()?;
    session.install::<audio::Audio>()?;
    session.install::<speech::Speech>()?;
    install_workspace(session)
}
