//! Learning a patrol by watching it, after Labbé, Sigaud and Codognet.
//!
//! A [`Patrol`] takes sightings of one guard. It keeps a bounded trail of them, and looks in it for a lag at which
//! the guard repeats itself. The last lap then becomes a ring of [`Edge`]s, which every later sighting refines.
//! [`pursue`], [`ambush`] and [`Crossing`] plan against the forecasts.
//!
//! ```
//! use mindfield_anticipation::geometry::{Point, distance};
//! use mindfield_anticipation::patrol::{Patrol, Settings};
//!
//! let guard = |time: f64| Point::new(10.0 * (time / 5.0).cos(), 10.0 * (time / 5.0).sin());
//! let mut patrol = Patrol::new(Settings::default())?;
//! for tick in 0..1000 {
//!     let time = f64::from(tick) / 10.0;
//!     patrol.observe(time, guard(time))?;
//! }
//! let forecast = patrol.forecast(120.0).expect("three laps are enough");
//! assert!(distance(forecast.position, guard(120.0)) < forecast.radius);
//! # Ok::<(), mindfield_anticipation::Invalid>(())
//! ```

mod drift;
mod learner;
mod period;
mod plan;
mod ring;
mod track;
mod trail;

pub use learner::{Patrol, Settings, Verdict};
pub use plan::{Cone, Crossing, Meeting, ambush, pursue, reynolds};
pub use ring::Edge;
pub use track::Forecast;

#[cfg(test)]
mod tests;
