//! Pages that open in a browser: the replay of a run, and reports.
//!
//! Invariant: a page is one file that fetches nothing, and users' text reaches it only as text. Nothing here runs a
//! model, prints, or touches a file.

mod axis;
mod chart;
mod comparison;
mod figure;
mod fit;
mod html;
mod likelihood;
mod metrics;
mod page;
mod palette;
mod replay;
mod sweep;

pub use chart::Chart;
pub use comparison::{Example, TrialLink, examples, report};
pub use fit::fit_report;
pub use html::{Html, grid, table};
pub use likelihood::likelihood_report;
pub use page::Page;
pub use replay::{Replay, live_page, replay};
pub use sweep::sweep_report;
