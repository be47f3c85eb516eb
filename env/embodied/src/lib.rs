//! The embodied buffers: percepts in, orders out.
//!
//! A mind gets a map with its names ([`Ground`]) and who is who ([`Roster`]) once. In each tick it then gets its
//! [`Percepts`], runs, and gives its [`Orders`]. Both are plain, serialisable values, so anything that can fill the one
//! and obey the other can be its world. `docs/world/buffers.md` is the reference for modellers.
//!
//! ```
//! use std::sync::Arc;
//! use mindfield_embodied::{self as embodied, BodySetup, Ground, Movement, Needs, Percepts, Profile, Roster};
//! use mindfield_world::{Map, Pace, UnitKind, Vec2};
//!
//! let mut mind = embodied::session();
//! mind.eval("(define-model scout (p go ?body> doing nothing ==> +body> isa move ahead 3))")?;
//! let ground = Arc::new(Ground::new(Arc::new(Map::open(20.0, 20.0).unwrap())));
//! let scout = Profile { name: "scout-1", group: "scout", side: 0, kind: &Arc::new(UnitKind::soldier()) };
//! let roster = Arc::new(Roster::new([scout], [("blue", &[][..])], []));
//! embodied::learn_names(&mut mind, &ground, &roster);
//! let needs = Needs::of(&mind, false);
//! embodied::embody(&mut mind, &needs, BodySetup::new(0, ground, roster));
//!
//! let mut percepts = Percepts::default();
//! percepts.own.position = Vec2::new(5.0, 5.0);
//! embodied::perceive(&mut mind, &percepts);
//! mind.run_observed(100, |_, _| true)?;
//! let orders = embodied::take_orders(&mut mind);
//! assert_eq!(orders.movement, Some(Movement::GoTo { goal: Vec2::new(8.0, 5.0), pace: Pace::Walk }));
//! # Ok::<(), mindfield_runtime::Error>(())
//! ```

mod buffers;
mod facts;
mod ground;
mod message;
mod mind;
mod needs;
mod orders;
mod percepts;
mod request;
mod roster;
mod settings;
mod situation;
mod state;
mod stream;
#[cfg(test)]
mod tests;
mod tick;
pub mod words;

pub use buffers::answer::{answer, contents_of};
pub use buffers::body::{borrow_legs, legs_are_lent, legs_doing, return_legs, steer_legs};
pub use buffers::request_state::RequestState;
pub use facts::{Atom, Facts, symbol_of};
pub use ground::{Ground, Path, Place};
pub use message::{Channel, Message};
pub use mind::{
    BodySetup, active_senses, change_body, embody, expect, go_by_ground, has_body, is_subscribed, learn_names,
    open_senses, session, subscribe,
};
pub use needs::{ActiveSenses, Needs, concerns_strangers};
pub use orders::{Attack, DoorOrder, Movement, Orders};
pub use percepts::{OwnBody, Percepts, Refusals, Sighting, Sound};
pub use request::{Refusal, Request, Slots, degrees, metres};
pub use roster::{Profile, Roster};
pub use settings::{Moderators, Senses, Timings};
pub use situation::{Figure, Situation, Target};
pub use state::keep_out_of_memory;
pub use stream::{Stream, stream};
pub use tick::{perceive, prefetch, take_orders};
