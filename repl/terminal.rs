//! Time limits, which `mindfield_study` holds.

pub use mindfield_study::timed_out;
