//! The report of a sweep, which `mindfield_pages` makes.

pub use mindfield_pages::{series, sweep_report as page};
