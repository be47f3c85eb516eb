//! Fitting: a search for the values with which a model or a scenario comes closest to some data.
//!
//! `data` pairs a table with the results, `objective` scores a candidate's runs, and `search` finds the best
//! candidate. `report` holds what was found, which `text` and `page` lay out.

mod data;
mod objective;
mod page;
mod problem;
mod report;
mod search;
mod text;
mod trial_runs;

pub use self::data::{Selection, Unused};
pub use self::problem::Problem;
pub use self::report::{Fit, Pair, Prediction, Score};
pub use self::search::Search;
