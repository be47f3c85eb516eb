//! The sessions that come with modules: which modules those are, and in what order.

use crate::core::module::{Hook, Moment};
use crate::core::{central, declarative, goal, imaginal, lint, procedural, sym};
use crate::lisp::{Result, Session, Symbol};
use crate::modules::{
    audio, compilation, device, extras, history, motor, properties, speech, temporal, vision, window,
};

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl Session {
    /// A session with ACT-R's standard modules and no model.
    pub fn new() -> Self {
        assemble(&[install_memories, install_laboratory, install_workspace])
    }

    /// A session whose minds think but have no eyes, ears, hands or voice, for a program that brings its own.
    pub fn cognitive() -> Self {
        assemble(&[install_memories, install_workspace])
    }
}

/// The order of the modules is the one that makes buffers list as ACT-R's do.
fn assemble(parts: &[fn(&mut Session) -> Result]) -> Session {
    let mut session = Session::without_modules();
    session.add_commands(Symbol::of("MODELS"), extras::COMMANDS);
    parts.iter().try_for_each(|install| install(&mut session)).expect("the built-in modules fit an empty session");
    session
}

fn install_memories(session: &mut Session) -> Result {
    session.install::<central::Central>()?;
    session.install::<properties::Properties>()?;
    session.install::<declarative::Declarative>()?;
    session.install::<goal::Goal>()?;
    session.install::<compilation::Compilation>()?;
    session.install::<procedural::Procedural>()?;
    session.add_hook(
        sym::PROCEDURAL,
        Hook::at(Moment::FirstDefined, |session| {
            lint::warn_of_style(session);
            Ok(())
        }),
    );
    Ok(())
}

fn install_laboratory(session: &mut Session) -> Result {
    session.install::<history::History>()?;
    session.install::<device::Devices>()?;
    session.install::<vision::Vision>()?;
    session.install::<window::Viewer>()?;
    session.install::<motor::Motor>()?;
    session.install::<audio::Audio>()?;
    session.install::<speech::Speech>()?;
    session.install::<crate::modules::replay::Replay>()?;
    for interface in [speech::INTERFACE, motor::INTERFACE, vision::INTERFACE] {
        device::add_interface(session, interface);
    }
    for driver in [motor::CURSOR_DRIVER, speech::DRIVER, motor::KEYBOARD_DRIVER, window::DRIVER, vision::OBJECT_CREATOR]
    {
        device::add_driver(session, driver);
    }
    Ok(())
}

fn install_workspace(session: &mut Session) -> Result {
    session.install::<imaginal::Imaginal>()?;
    session.install::<temporal::Temporal>()
}
