//! Pages that are in touch with a running program: a game, a task for a person, and the debugger's view.
//!
//! Each is the replay's own player, behind one `server`.

mod participant;
mod server;

pub use participant::{Desk, Participant, is_asked_for};
pub use server::{Event, Server};
