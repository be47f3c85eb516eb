//! Where an agent that is out of sight may be: a dynamic hierarchical occupancy map, after Teufel.
//!
//! [`Ground`] is a graph of places. A [`Hierarchy`] groups them into cliques, level upon level, and never changes. A
//! [`Belief`] holds probabilities on a cut through it: fine around searchers and wherever a target is likely, coarse
//! elsewhere. An update moves probability at the target's pace and culls what the searchers see.
//!
//! ```
//! use std::sync::Arc;
//! use mindfield_anticipation::belief::{Belief, Gait, Ground, Hierarchy, Searcher, Settings, Site, Whom};
//! use mindfield_anticipation::geometry::{Bounds, Point, distance};
//!
//! let field = Bounds { min: Point::new(0.0, 0.0), max: Point::new(200.0, 200.0) };
//! let ground = Ground::grid(field, 2.0, |_| Some(Site::default()), |_, _| true)?;
//! let mut belief = Belief::new(Arc::new(Hierarchy::new(&ground)), Settings::default())?;
//! let hider = belief.add_target(Gait::default())?;
//! belief.seen(hider, Point::new(50.0, 50.0))?;
//! let searcher = Searcher { position: Point::new(150.0, 50.0), range: 15.0 };
//! belief.update(5.0, &[searcher], |_searcher, _point| true)?;
//! let spot = belief.likeliest(Whom::One(hider)).expect("there is a target");
//! assert!(distance(spot.position, Point::new(50.0, 50.0)) < 8.0);
//! # Ok::<(), mindfield_anticipation::Invalid>(())
//! ```

mod cliques;
mod cut;
mod evidence;
mod ground;
mod hierarchy;
mod query;
mod spread;
mod state;

pub use evidence::Evidence;
pub use ground::{Ground, MAX_PLACES, Site};
pub use hierarchy::Hierarchy;
pub use query::{HeatCell, Spot, Whom};
pub use state::{Belief, Gait, Searcher, Settings, TargetId};

#[cfg(test)]
mod tests;
