//! The debugger: a model or a scenario that can be explained and rewound.
//!
//! Invariant: nothing here writes to a terminal or exits. A command gives a [`Reply`], what happens on the way reaches
//! the [`Link`] as [`Message`]s, and a [`Renderer`] turns both into text.
//!
//! `history` moves through a run, `saved` stores one, and `commands` holds the table of commands.
//!
//! ```
//! use mindfield::debugger::{Debugger, Link, Options, Reply};
//!
//! let mut debugger = Debugger::open(Some("hallway"), Options::default(), Link::new(|_message| ()))?;
//! debugger.execute("step 5")?;
//! let Reply::Stopped(stop) = debugger.execute("back 2")? else { unreachable!() };
//! assert_eq!(stop.position.firings, 3);
//! # Ok::<(), mindfield_grammar::Diagnostic>(())
//! ```

mod commands;
mod describe;
mod fault;
mod game;
mod history;
mod link;
mod origin;
mod render;
pub mod reply;
mod saved;
mod script;
mod state;

pub use commands::{Completion, Completions};
pub use game::GameFile;
pub use history::MAX_CHECKPOINTS;
pub use link::Link;
pub use origin::Options;
pub use render::{Renderer, Text};
pub use reply::{Message, Reply};
pub use state::Debugger;
