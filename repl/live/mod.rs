//! Pages that are in touch with a running program: a game, a task for a person, and the debugger's view.
//!
//! Each is the replay's own player, behind one `server`.

mod game;
mod participant;
mod pilot;
mod player;
mod server;
mod signals;

pub use game::Game;
pub use participant::{Desk, Participant, is_asked_for};
pub use server::{Event, Server};
