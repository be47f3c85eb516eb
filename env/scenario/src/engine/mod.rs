//! Minds whose bodies are in another engine. `docs/world/engines.md` is the reference.
//!
//! [`Minds`] takes a [`Report`] of each body in every tick and answers with a [`Reply`]. All three of Rust, Python and
//! `mindfield mind` go through it, and its log opens as a [`Scenario`](crate::Scenario) that plays the run back.
//!
//! ```
//! # fn main() -> Result<(), mindfield_grammar::Diagnostic> {
//! use mindfield_scenario::engine::{Minds, Report, Start};
//!
//! let start = Start::read(r#"{"version": 1, "map": {"file": "bundled:maps/hallway.map"},
//!                            "rules": ["bundled:rules/attacker.lisp", "bundled:rules/lookout.lisp"]}"#)?;
//! let mut minds = Minds::new(start)?;
//! let mut body = Report { position: [1.0, 6.0], ..Report::default() };
//! for _ in 0..200 {
//!     let reply = minds.step(vec![body.clone()])?.remove(0);
//!     body.heading = reply.heading;
//!     if let Some(walk) = reply.walk {
//!         body.position = [0, 1].map(|axis| body.position[axis] + walk.velocity[axis] * minds.tick() as f32);
//!     }
//! }
//! assert!(body.position != [1.0, 6.0]);
//! # Ok(())
//! # }
//! ```

mod bodies;
mod json;
mod log;
mod minds;
mod own_world;
mod pilot;
mod reply;
mod report;
mod start;

pub use json::read_json;
pub use log::is_log;
pub(crate) use log::open_log;
pub use minds::Minds;
pub use own_world::{Rehearsal, rehearse};
pub use reply::{Fire, Reply, Walk};
pub use report::{Heard, Id, Report, Seen};
pub use start::{Start, SurveyedMap, VERSION, survey};
