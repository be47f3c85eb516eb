//! ACT-R's remote protocol: other programs call commands, add their own and monitor any, over a socket on this machine.
//!
//! `protocol` reads and writes messages, `connections` moves them between sockets and one queue, and `dispatcher`
//! answers them from one session. `tape` lets a debugger replay all that without the clients.
//!
//! Invariant: only the thread that holds the session waits for a client, and it answers other requests meanwhile.

mod connections;
mod dispatcher;
mod host;
mod methods;
mod peer;
pub mod protocol;
mod tape;
mod values;

pub use connections::{Listener, MAX_CLIENTS};
pub use dispatcher::{ANSWER_FORM, MAX_NESTING, Server};
pub use peer::is_same_user;
