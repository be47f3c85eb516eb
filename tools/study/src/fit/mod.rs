//! Fitting: a search for the values with which a model or a scenario comes closest to some data.
//!
//! A [`Search`] minimises any [`Objective`]. A [`Fitting`] pairs a table with the results, searches for the least
//! squared error, and gives a [`Fit`].

mod data;
mod fitting;
mod objective;
mod report;
mod search;
mod spec;
mod squared_error;
mod text;
mod trial_runs;

pub(crate) use self::data::read as read_data;
pub use self::data::{Selection, Unused};
pub use self::fitting::Fitting;
pub use self::objective::{Objective, Sample};
pub use self::report::{Fit, Pair, Prediction, Score};
pub use self::search::{BestValue, Optimum, Search, read_bounds};
pub use self::spec::{Bounds, FitSpec};
pub use self::text::{PAIRS, PARAMETERS, SCORES};
