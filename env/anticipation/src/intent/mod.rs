//! The arithmetic of predicting intent by simulation, after Butler's thesis on simulation-theoretic prediction.
//!
//! Whoever has a forward model rolls each hypothesis out over a window of time. These functions say who moves
//! together ([`groups`]), who plays which part ([`castings`]), which parameters are worth a rollout ([`Headings`],
//! [`cluster_paths`], [`ParameterEstimate`]), how well a rollout matched ([`confidence`], [`misfit`]), and what the windows add
//! up to ([`RecentMean`], [`Switching`]).
//!
//! ```
//! use mindfield_anticipation::geometry::Vector;
//! use mindfield_anticipation::intent::{RecentMean, confidence};
//!
//! let observed = Vector::new(8.0, 0.0);
//! let scores = [Vector::new(10.0, 0.0), Vector::new(0.0, 8.0)].map(|predicted| Some(confidence(observed, predicted)));
//! assert_eq!(RecentMean::new(20.0).add(5.0, &scores), [Some(0.8), Some(0.0)]);
//! ```

mod estimate;
mod evidence;
mod headings;
mod parts;
mod region;
mod score;
mod spectral;
mod track;

pub use estimate::ParameterEstimate;
pub use evidence::{RecentMean, Switching, UNEXPLAINED};
pub use headings::{Headings, Sector};
pub use parts::{castings, groups};
pub use region::Region;
pub use score::{Tolerance, confidence, misfit};
pub use spectral::cluster_paths;
pub use track::{Motion, Sample, position_at};

#[cfg(test)]
mod tests;
